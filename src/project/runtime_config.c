#include "project/runtime_config.h"

#include "project/json_file.h"

#include <float.h>
#include <string.h>

const char *project_setting(const Project *project, const char *name) {
    ARRAY_EACH (setting, &project->settings) {
        if (!strcmp(setting->name, name))
            return setting->value;
    }
    return NULL;
}

void runtime_config_add_default(Project *project, const char *name, const char *value) {
    Arena *arena = &project->arena;
    if (!project_setting(project, name))
        ARRAY_PUSH(arena, &project->settings, (Setting){arena_string(arena, name), arena_string(arena, value)});
}

/* With the fewest digits that lose nothing, so that 0.1 stays 0.1. The caller frees it. */
static char *write_value(const json_t *value) {
    for (int digits = DBL_DIG;; digits++) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(digits));
        ASSERT(text);
        if (!json_is_real(value) || digits == DBL_DECIMAL_DIG || strtod(text, NULL) == json_real_value(value))
            return text;
        free(text);
    }
}

/* A program sees every setting as a string; one that is not a string in the file, as its JSON text. */
static void read_settings(Project *project, json_t *properties) {
    const char *name;
    json_t *value;
    json_object_foreach (properties, name, value) {
        char *text = write_value(value);
        runtime_config_add_default(project, name, json_is_string(value) ? json_string_value(value) : text);
        free(text);
    }
}

static bool read_framework(Arena *arena, const json_t *framework, RuntimeConfig *config) {
    const char *name = json_file_string(framework, "name"), *version = json_file_string(framework, "version");
    if (!name || !version)
        return false;
    ARRAY_PUSH(arena, &config->frameworks,
               (FrameworkReference){arena_string(arena, name), arena_string(arena, version)});
    return true;
}

static bool read_frameworks(Arena *arena, const json_t *options, RuntimeConfig *config) {
    const json_t *single = json_object_get(options, "framework");
    const json_t *included = json_object_get(options, "includedFrameworks");
    const json_t *list = included ? included : json_object_get(options, "frameworks");
    config->is_self_contained |= included != NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_framework(arena, json_array_get(list, i), config))
            return false;
    }
    return !single || read_framework(arena, single, config);
}

static void read_probing_paths(Arena *arena, const json_t *paths, RuntimeConfig *config) {
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (path)
            ARRAY_PUSH(arena, &config->probing_paths, arena_string(arena, path));
    }
}

bool runtime_config_read(Project *project, const char *path, RuntimeConfig *config, Error *error) {
    if (!file_exists(path))
        return true;
    json_t *root = json_file_load(path, error);
    if (!root)
        return false;
    const json_t *options = json_object_get(root, "runtimeOptions");
    read_settings(project, json_object_get(options, "configProperties"));
    read_probing_paths(&project->arena, json_object_get(options, "additionalProbingPaths"), config);
    bool is_valid = read_frameworks(&project->arena, options, config);
    json_decref(root);
    return is_valid ||
           error_set(error, ERROR_BAD_PROJECT,
                     "a framework in '%s' lacks its name or version; correct it, or build the program again", path);
}
