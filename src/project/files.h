/* Gathers the files of a project, and settles which one a name means. */
#pragma once

#include "metadata/image.h"
#include "project/project.h"

typedef struct MappedAssembly {
    Bytes file;
    MdImage *image;
} MappedAssembly;

MUST_USE bool files_map_assembly(const char *path, MappedAssembly *out, Error *error);
void files_unmap_assembly(MappedAssembly *assembly);

/* The first assembly that is added is the main one. An assembly is known by the name of its file. */
void files_add_assembly(Project *project, const char *path, bool is_framework);
void files_add_native_library(Project *project, const char *name, const char *path);
/* Adds a file of a framework if it is an assembly or a native shim; the others are the runtime that kiln replaces. */
void files_add_framework_file(Project *project, const char *path);
void files_add_framework(Project *project, const char *directory);
/* From a runtime pack's native folder, whose other libraries are CoreCLR's own. */
void files_add_shims(Project *project, const char *directory);
/* For an application with no deps.json: each assembly in its folder whose name is not taken. */
void files_add_local_assemblies(Project *project);
/* What the runtime finds by probing, whatever deps.json says: satellites, and native libraries in the folder. */
void files_add_probed(Project *project);
/* Sorts, and leaves one file for each name. */
void files_finish(Project *project);
