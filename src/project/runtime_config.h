/* NAME.runtimeconfig.json: the frameworks that a program needs, and its settings. */
#pragma once

#include "platform/file.h"
#include "project/project.h"

typedef struct FrameworkReference {
    const char *name;
    const char *version;
} FrameworkReference;

typedef struct RuntimeConfig {
    ARRAY(FrameworkReference) frameworks;
    bool is_self_contained; /* the frameworks are in the application's own folder */
    Names probing_paths;    /* folders of packages */
} RuntimeConfig;

/* Adds to `config`, and to the project's settings. A file that does not exist adds nothing. */
MUST_USE bool runtime_config_read(Project *project, const char *path, RuntimeConfig *config, Error *error);
/* Does nothing when the setting has a value already. */
void runtime_config_add_default(Project *project, const char *name, const char *value);
