/* Builds source with the .NET SDK. */
#pragma once

#include "project/project.h"

/* Builds a project, a project's folder or a single .cs file. Returns the path of its assembly, or NULL.
 * Fills in the project's roots for trimming. */
const char *sdk_build(Project *project, const ProjectOptions *options, Error *error);
