/* Puts the executable in place, with its content beside it.
 *
 * The folder may hold the user's own files. So a record beside the executable lists each copy with a hash of it, and
 * only a file that still has that hash is ever replaced or removed. Everything is written under a temporary name
 * first, and nothing is renamed until all of it is there. */
#include "aot/compilation.h"

#include "platform/file.h"
#include "project/content.h"
#include "project/json_file.h"
#include "support/hash.h"

#include <string.h>

typedef struct Staged {
    const char *temporary;
    const char *path;
} Staged;

typedef struct Deployment {
    Compilation *compilation;
    Arena *arena;
    const char *folder;
    const char *record_path;
    json_t *earlier; /* from a relative path to a hash, as the last build recorded it; NULL if none did */
    json_t *record;  /* the same, for this build */
    ARRAY(Staged) staged;
    Names new_folders; /* parents first */
} Deployment;

static void warn(const Deployment *deployment, const Error *warning) {
    compilation_warn(deployment->compilation, deployment->compilation->options->output, warning);
}

static const char *hash_file(Arena *arena, const char *path, Error *error) {
    Bytes bytes;
    if (!file_map(path, &bytes, error))
        return NULL;
    Digest digest = hash_digest(bytes.data, bytes.size);
    file_unmap(bytes);
    return digest_name(arena, digest);
}

static bool has_hash(Arena *arena, const char *path, const char *hash) {
    Error unreadable;
    const char *actual = hash ? hash_file(arena, path, &unreadable) : NULL;
    return actual && !strcmp(actual, hash);
}

static bool is_own_copy(const Deployment *deployment, const char *name) {
    const char *path = path_join(deployment->arena, deployment->folder, name);
    return file_kind(path) == FILE_KIND_REGULAR &&
           has_hash(deployment->arena, path, json_file_string(deployment->earlier, name));
}

/* NULL when it is missing or damaged, and then no file counts as kiln's. */
static json_t *load_record(const char *path) {
    Error ignored;
    return json_file_load(path, &ignored);
}

/* Executables in one folder may share a library. */
static bool is_recorded_by_another(const Deployment *deployment, const Names *records, const char *name) {
    bool is_found = false;
    ARRAY_EACH (path, records) {
        json_t *record = strcmp(*path, deployment->record_path) != 0 ? load_record(*path) : NULL;
        is_found |= json_object_get(record, name) != NULL;
        json_decref(record);
    }
    return is_found;
}

static Names list_records(const Deployment *deployment) {
    Names records = {0}, names = file_list(deployment->arena, deployment->folder);
    ARRAY_EACH (name, &names) {
        if (path_has_extension(*name, CONTENT_RECORD_SUFFIX))
            ARRAY_PUSH(deployment->arena, &records, path_join(deployment->arena, deployment->folder, *name));
    }
    return records;
}

static bool make_folder(Deployment *deployment, const char *path, Error *error) {
    if (file_is_directory(path))
        return true;
    if (!make_folder(deployment, path_directory(deployment->arena, path), error) || !file_make_directories(path, error))
        return false;
    ARRAY_PUSH(deployment->arena, &deployment->new_folders, path);
    return true;
}

/* Returns the name to write it under. */
static const char *stage(Deployment *deployment, const char *path) {
    Staged staged = {file_temporary_name(deployment->arena, path), path};
    ARRAY_PUSH(deployment->arena, &deployment->staged, staged);
    return staged.temporary;
}

static bool stage_copy(Deployment *deployment, const ProjectFile *file, const Names *records, Error *error) {
    Arena *arena = deployment->arena;
    const char *path = path_join(arena, deployment->folder, file->name);
    const char *hash = hash_file(arena, file->path, error);
    if (!hash)
        return false;
    bool is_current = has_hash(arena, path, hash);
    bool is_own = file_kind(path) == FILE_KIND_NONE || is_own_copy(deployment, file->name) ||
                  (is_current && is_recorded_by_another(deployment, records, file->name));
    if (is_own)
        json_object_set_new_nocheck(deployment->record, file->name, json_string(hash));
    if (is_current)
        return true;
    if (is_own)
        return make_folder(deployment, path_directory(arena, path), error) &&
               file_copy(file->path, stage(deployment, path), error);
    Error warning;
    error_set(&warning, ERROR_IO,
              "'%s' differs from the application's file, and is not a copy made for this executable, so it was kept; "
              "remove it to have the application's",
              path);
    warn(deployment, &warning);
    return true;
}

static bool stage_record(Deployment *deployment, Error *error) {
    char *text = json_dumps(deployment->record, JSON_INDENT(2) | JSON_SORT_KEYS);
    if (!text)
        return error_set(error, ERROR_IO, "a content file's name is not UTF-8; rename it");
    bool is_written = file_write(stage(deployment, deployment->record_path), string_bytes(text), FILE_PLAIN, error);
    free(text);
    return is_written;
}

static bool stage_content(Deployment *deployment, const Content *content, Error *error) {
    const char *executable = path_name(deployment->compilation->options->output);
    Names records = list_records(deployment);
    ARRAY_EACH (file, &content->files) {
        size_t length = strcspn(file->name, "/");
        bool takes_name = length == strlen(executable) && !strncmp(file->name, executable, length);
        if (takes_name && !file->name[length] && file_is_executable(file->path))
            continue; /* an earlier build */
        if (takes_name)
            return error_set(error, ERROR_IO, "the application has its own '%s'; give the executable another name",
                             executable);
        if (!stage_copy(deployment, file, &records, error))
            return false;
    }
    ARRAY_EACH (shim, &deployment->compilation->loose_shims)
        if (!json_object_get(deployment->record, shim->name) && !stage_copy(deployment, shim, &records, error))
            return false;
    return !json_object_size(deployment->record) || stage_record(deployment, error);
}

/* Removes the copies of files that the application no longer has, and the folders that this empties. */
static void remove_stale_copies(const Deployment *deployment) {
    Arena *arena = deployment->arena;
    Names records = list_records(deployment);
    const char *name;
    const json_t *hash;
    json_object_foreach (deployment->earlier, name, hash) {
        if (json_object_get(deployment->record, name) || !path_stays_inside(name) || !is_own_copy(deployment, name) ||
            is_recorded_by_another(deployment, &records, name))
            continue;
        file_remove(path_join(arena, deployment->folder, name));
        for (const char *parent = name; strchr(parent, '/');) {
            parent = path_directory(arena, parent);
            file_remove_if_empty(path_join(arena, deployment->folder, parent));
        }
    }
    if (deployment->earlier && !json_object_size(deployment->record))
        file_remove(deployment->record_path);
}

static bool commit(Deployment *deployment, const char *linked, Error *error) {
    if (!file_rename(linked, deployment->compilation->options->output, error))
        return false;
    ARRAY_EACH (staged, &deployment->staged) {
        if (!file_rename(staged->temporary, staged->path, error))
            return false;
    }
    remove_stale_copies(deployment);
    return true;
}

static void abandon(Deployment *deployment) {
    ARRAY_EACH (staged, &deployment->staged)
        file_remove(staged->temporary);
    while (deployment->new_folders.count)
        file_remove_if_empty(ARRAY_POP(&deployment->new_folders));
}

static void warn_of_withheld_file(const Deployment *deployment, const char *name) {
    Error warning;
    error_set(&warning, ERROR_IO,
              "the program reads '%s', which cannot lie in a web project's own folder; choose another folder with -o",
              name);
    warn(deployment, &warning);
}

bool deploy_output(Compilation *compilation, const char *linked, Error *error) {
    Arena *arena = &compilation->arena;
    const char *output = compilation->options->output;
    const char *folder = path_resolve(arena, path_directory(arena, output));
    if (!folder)
        return error_set(error, ERROR_IO, "the folder of '%s' has gone", output);
    const char *record_path =
        path_join(arena, folder, arena_format(arena, ".%s" CONTENT_RECORD_SUFFIX, path_name(output)));
    Deployment deployment = {
        compilation, arena, folder, record_path, .earlier = load_record(record_path), .record = json_object()};
    Content content;
    bool is_done = content_open(&content, compilation->project, folder, error) &&
                   stage_content(&deployment, &content, error) && commit(&deployment, linked, error);
    if (!is_done)
        abandon(&deployment);
    else if (content.withheld)
        warn_of_withheld_file(&deployment, content.withheld);
    content_close(&content);
    json_decref(deployment.earlier);
    json_decref(deployment.record);
    return is_done;
}
