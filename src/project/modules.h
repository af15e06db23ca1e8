/* Hands a project to the type loader. Files are read when they are first needed. */
#pragma once

#include "project/project.h"
#include "types/loader.h"

/* A Module for each of the project's assemblies, in the same order. */
Module *project_make_modules(const Project *project, Loader *loader, Arena *arena);

/* A loader for tools that look at a program without running it. It must not move once it has started. */
typedef struct ProjectLoader {
    Loader loader;
    const Project *project;
    Module *modules;
    const Bytes *files; /* NULL unless they stand in for the project's */
    Arena arena;
} ProjectLoader;

/* Stop it only if it started. */
MUST_USE bool project_loader_start(ProjectLoader *loader, const Project *project, const Target *target, Error *error);
/* The same with a borrowed file in place of each assembly. One that is empty is not found. */
MUST_USE bool project_loader_start_with(ProjectLoader *loader, const Project *project, const Target *target,
                                        const Bytes *files, Error *error);
void project_loader_stop(ProjectLoader *loader);
/* Visits, opened, each assembly that a type's name mentions. */
void project_for_assemblies_in(ProjectLoader *loader, Bytes type_name, void (*visit)(void *context, Module *module),
                               void *context);
