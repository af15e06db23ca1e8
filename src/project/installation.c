#include "project/installation.h"

#include "platform/file.h"
#include "platform/process.h"

#include <ctype.h>
#include <string.h>

Version version_parse(const char *text) {
    Version version = {0};
    for (size_t i = 0; i < COUNT_OF(version.numbers) && isdigit((unsigned char)*text); i++) {
        char *end;
        version.numbers[i] = (uint32_t)strtoul(text, &end, 10);
        text = *end == '.' ? end + 1 : end;
    }
    version.prerelease = *text == '-' ? text : "";
    return version;
}

int version_compare(Version a, Version b) {
    for (size_t i = 0; i < COUNT_OF(a.numbers); i++) {
        if (a.numbers[i] != b.numbers[i])
            return a.numbers[i] < b.numbers[i] ? -1 : 1;
    }
    if (!*a.prerelease || !*b.prerelease)
        return !*a.prerelease - !*b.prerelease;
    return strverscmp(a.prerelease, b.prerelease);
}

/* The newest subfolder of the right major version that holds `marker`: uninstalling leaves empty ones behind. */
static const char *newest_version(Arena *arena, const char *folder, const char *marker) {
    const char *newest = NULL;
    Names names = file_list(arena, folder);
    ARRAY_EACH (name, &names) {
        Version version = version_parse(*name);
        if (version.numbers[0] == DOTNET_MAJOR_VERSION &&
            (!newest || version_compare(version, version_parse(newest)) > 0) &&
            file_exists(arena_format(arena, "%s/%s/%s", folder, *name, marker)))
            newest = *name;
    }
    return newest ? path_resolve(arena, path_join(arena, folder, newest)) : NULL;
}

static const char *newest_framework(Arena *arena, const char *root, const char *name) {
    const char *folder = arena_format(arena, "%s/shared/%s", root, name);
    return newest_version(arena, folder, arena_format(arena, "%s.deps.json", name));
}

static bool satisfies(Arena *arena, const char *root, InstallationNeed need) {
    if (!root)
        return false;
    if (need == INSTALLATION_RUNTIME)
        return newest_framework(arena, root, BASE_FRAMEWORK) != NULL;
    return newest_version(arena, path_join(arena, root, "sdk"), "dotnet.dll") != NULL;
}

/* A wrapper script gives no hint of where it leads, so ask it. It prints "NAME VERSION [ROOT/shared/NAME]". */
static const char *root_behind_wrapper(Arena *arena, const char *wrapper) {
    Text output = {0};
    Error error; /* the other candidates remain */
    int status;
    const char *root = NULL;
    if (process_run((const char *[]){wrapper, "--list-runtimes", NULL}, &output, &status, &error)) {
        const char *line = strstr(text_string(&output), BASE_FRAMEWORK " ");
        const char *start = line ? strchr(line, '[') : NULL;
        const char *end = start ? strstr(start, "/shared/" BASE_FRAMEWORK "]") : NULL;
        if (end)
            root = arena_substring(arena, start + 1, (size_t)(end - start - 1));
    }
    text_free(&output);
    return root;
}

static const char *root_on_path(Arena *arena) {
    const char *program = process_find_program(arena, "dotnet");
    const char *real = program ? path_resolve(arena, program) : NULL;
    if (!real)
        return NULL;
    const char *folder = path_directory(arena, real);
    return file_is_directory(path_join(arena, folder, "host/fxr")) ? folder : root_behind_wrapper(arena, program);
}

static const char *registered_root(Arena *arena) {
    Bytes file;
    Error error; /* most installations have no such file */
    if (!file_map("/etc/dotnet/install_location", &file, &error))
        return NULL;
    char *root = arena_substring(arena, file.data, file.size);
    file_unmap(file);
    root[strcspn(root, "\r\n")] = '\0';
    return root;
}

static const char *under_variable(Arena *arena, const char *variable, const char *path) {
    const char *value = getenv(variable);
    return value && *value ? path_join(arena, value, path) : NULL;
}

static const char *usual_root(Arena *arena, InstallationNeed need) {
    const char *const roots[] = {
        registered_root(arena),
        "/usr/share/dotnet",
        "/usr/lib/dotnet",
        "/usr/lib64/dotnet",
        "/usr/local/share/dotnet",
        "/opt/dotnet",
        under_variable(arena, "HOME", ".dotnet"),
        /* Where scripts/setup installs one. */
        under_variable(arena, "XDG_DATA_HOME", "kiln/dotnet/lib/dotnet"),
        under_variable(arena, "HOME", ".local/share/kiln/dotnet/lib/dotnet"),
    };
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (satisfies(arena, roots[i], need))
            return roots[i];
    }
    return NULL;
}

static void name_other_versions(Arena *arena, const char *root, InstallationNeed need, Error *error) {
    Names names = file_list(arena, path_join(arena, root, need == INSTALLATION_SDK ? "sdk" : "shared/" BASE_FRAMEWORK));
    const char *list = NULL;
    ARRAY_EACH (name, &names)
        if (isdigit((unsigned char)**name) && version_parse(*name).numbers[0] != DOTNET_MAJOR_VERSION)
            list = list ? arena_format(arena, "%s, %s", list, *name) : *name;
    if (list)
        error_set_detail(error, "kiln cannot use %s", list);
}

const char *installation_find(Arena *arena, InstallationNeed need, Error *error) {
    const char *what = need == INSTALLATION_SDK ? "SDK" : "runtime";
    const char *other_remedy = need == INSTALLATION_SDK ? ", or give kiln the built .dll" : "";
    const char *root = getenv("DOTNET_ROOT");
    if (root && file_is_directory(root)) {
        if (satisfies(arena, root, need))
            return root;
        error_set(error, ERROR_TOOL, "DOTNET_ROOT is '%s', which has no .NET %d %s; install it there or unset that%s",
                  root, DOTNET_MAJOR_VERSION, what, other_remedy);
        name_other_versions(arena, root, need, error);
        return NULL;
    }
    const char *on_path = root_on_path(arena);
    root = satisfies(arena, on_path, need) ? on_path : usual_root(arena, need);
    if (!root)
        error_set(error, ERROR_TOOL, "the .NET %d %s was not found; install it, or set DOTNET_ROOT to its folder%s",
                  DOTNET_MAJOR_VERSION, what, other_remedy);
    if (!root && on_path)
        name_other_versions(arena, on_path, need, error);
    return root;
}

const char *installation_find_framework(Arena *arena, const char *root, const char *name, const char *minimum,
                                        Error *error) {
    Version wanted = version_parse(minimum);
    if (wanted.numbers[0] > DOTNET_MAJOR_VERSION) {
        error_set(error, ERROR_BAD_PROJECT, "it needs %s %s, and kiln implements .NET %d; build it for net%d.0", name,
                  minimum, DOTNET_MAJOR_VERSION, DOTNET_MAJOR_VERSION);
        return NULL;
    }
    const char *folder = newest_framework(arena, root, name);
    if (folder && version_compare(version_parse(path_name(folder)), wanted) >= 0)
        return folder;
    error_set(error, ERROR_BAD_PROJECT, "it needs %s %d (%s or newer), which is not in '%s'; install that framework",
              name, DOTNET_MAJOR_VERSION, minimum, root);
    return NULL;
}
