/* Builds source with the .NET SDK. */
#pragma once

#include "project/project.h"

bool sdk_is_project_file(const char *path);
/* Builds the project's input, which is a project file, its folder or a single .cs file, and sets `source`,
 * `chosen_framework` and the roots for trimming. Returns the path of the assembly, or NULL. `log` may be NULL; it gets
 * the output of a failure. */
const char *sdk_build(Project *project, Text *log, Error *error);
/* Publishes what sdk_build has built, as it is, into `folder`. */
MUST_USE bool sdk_publish(const Project *project, const char *folder, Error *error);
