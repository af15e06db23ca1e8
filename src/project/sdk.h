/* Builds source with the .NET SDK. */
#pragma once

#include "project/project.h"

/* Builds a project, a project's folder or a single .cs file. Returns the path of its assembly, or NULL. */
const char *sdk_build(Arena *arena, const ProjectOptions *options, Error *error);
