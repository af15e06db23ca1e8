#include "platform/temporary.h"

#include "platform/file.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define WATCH_PREFIX "kiln-build-"
/* Folders, each ended by a zero byte. It is empty until it is locked. */
#define JOURNAL "folders"

static struct {
    Arena arena;
    const char *folder; /* NULL unless there is a watch; its name is the mark */
    int journal;
    const char *last_noted;
} watch;

static const char *system_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static const char *make_folder(Arena *arena, const char *parent, const char *prefix, Error *error) {
    const char *path = mkdtemp(arena_format(arena, "%s/%sXXXXXX", parent, prefix));
    if (!path || !(path = path_resolve(arena, path)))
        error_set(error, ERROR_IO, "cannot make a temporary folder in '%s': %s", parent, strerror(errno));
    return path;
}

const char *file_make_temporary_directory(Arena *arena, Error *error) {
    return make_folder(arena, watch.folder ? watch.folder : system_folder(), "kiln-", error);
}

static bool note(const char *folder) {
    return write(watch.journal, folder, strlen(folder) + 1) > 0;
}

const char *file_temporary_name(Arena *arena, const char *path) {
    static unsigned counter;
    unsigned number = __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
    /* Containers that share a folder may use the same process numbers. */
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    if (!watch.folder)
        return arena_format(arena, "%s.%d-%u-%lx.tmp", path, getpid(), number, now.tv_nsec);
    const char *folder = path_directory(arena, path);
    if (!watch.last_noted || strcmp(folder, watch.last_noted) != 0) {
        const char *absolute = path_resolve(arena, folder);
        watch.last_noted = absolute && note(absolute) ? arena_string(&watch.arena, folder) : NULL;
    }
    return path_join(arena, folder, arena_format(arena, ".%s.%d-%u.tmp", path_name(watch.folder), getpid(), number));
}

static void remove_marked(const char *folder, const char *mark) {
    Arena arena = {0};
    Names names = file_list(&arena, folder);
    ARRAY_EACH (name, &names)
        if (**name == '.' && starts_with(*name + 1, mark))
            file_remove(path_join(&arena, folder, *name));
    arena_free(&arena);
}

static void remove_noted_files(Arena *arena, const char *watch_folder) {
    Bytes journal;
    Error unreadable;
    if (!file_map(path_join(arena, watch_folder, JOURNAL), &journal, &unreadable))
        return;
    Names done = {0};
    const char *end = (const char *)journal.data + journal.size;
    for (const char *folder = (const char *)journal.data; memchr(folder, 0, (size_t)(end - folder));
         folder += strlen(folder) + 1) {
        bool is_done = false;
        ARRAY_EACH (other, &done)
            is_done |= !strcmp(*other, folder);
        if (is_done)
            continue;
        ARRAY_PUSH(arena, &done, folder);
        remove_marked(folder, path_name(watch_folder));
    }
    file_unmap(journal);
}

static void clean_if_abandoned(Arena *arena, const char *folder) {
    struct stat status;
    if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    int journal = open(path_join(arena, folder, JOURNAL), O_RDWR | O_CLOEXEC);
    if (journal < 0)
        return;
    if (fstat(journal, &status) == 0 && status.st_size && flock(journal, LOCK_EX | LOCK_NB) == 0) {
        remove_noted_files(arena, folder);
        file_remove(folder);
    }
    close(journal);
}

bool temporary_start_watch(Error *error) {
    Arena *arena = &watch.arena;
    Names names = file_list(arena, system_folder());
    ARRAY_EACH (name, &names)
        if (starts_with(*name, WATCH_PREFIX))
            clean_if_abandoned(arena, path_join(arena, system_folder(), *name));
    if (!(watch.folder = make_folder(arena, system_folder(), WATCH_PREFIX, error)))
        return false;
    const char *path = path_join(arena, watch.folder, JOURNAL);
    watch.journal = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    /* Where there are no locks, nothing is ever taken for abandoned. */
    (void)flock(watch.journal, LOCK_EX);
    if (watch.journal >= 0 && note(""))
        return true;
    error_set(error, ERROR_IO, "cannot write '%s': %s", path, strerror(errno));
    temporary_end_watch(true);
    return false;
}

void temporary_end_watch(bool is_tidy) {
    if (!is_tidy)
        remove_noted_files(&watch.arena, watch.folder);
    file_remove(watch.folder);
    close(watch.journal);
    arena_free(&watch.arena);
    watch.folder = watch.last_noted = NULL;
}
