/* Each mutex is a robust pthread mutex in a mapped file. Every user of the file holds a shared flock on it, so whoever
 * can lock it exclusively is alone, and an exclusive flock on the folder orders opening and closing. */
#include "platform/shared_mutex.h"

#include "platform/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct Contents {
    pthread_mutex_t mutex;
    bool is_abandoned;
} Contents;

struct SharedMutex {
    Contents *contents;
    int file;
    bool is_user_only;
    char folder[64];
    char name[NAME_MAX + 2];
};

static void close_keeping_errno(int file) {
    int saved_errno = errno;
    close(file);
    errno = saved_errno;
}

static bool lock_file(int file, int operation) {
    while (flock(file, operation) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

/* The last user of a folder removes it, so the one that was opened may be gone by the time that it is locked. */
static int lock_folder(const SharedMutex *mutex) {
    mode_t mode = mutex->is_user_only ? 0700 : 0777;
    for (;;) {
        bool is_new = mkdir(mutex->folder, mode) == 0;
        if (!is_new && errno != EEXIST)
            return -1;
        int folder = open(mutex->folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0 && errno == ENOENT)
            continue;
        if (folder < 0)
            return -1;
        struct stat status;
        bool is_usable =
            (!is_new || fchmod(folder, mode) == 0) && lock_file(folder, LOCK_EX) && !fstat(folder, &status);
        if (is_usable && mutex->is_user_only && (status.st_uid != geteuid() || status.st_mode & 0077)) {
            errno = EACCES;
            is_usable = false;
        }
        if (is_usable && status.st_nlink)
            return folder;
        close_keeping_errno(folder);
        if (!is_usable)
            return -1;
    }
}

static void unlock_folder(const SharedMutex *mutex, int folder) {
    int saved_errno = errno;
    rmdir(mutex->folder);
    lock_file(folder, LOCK_UN); /* a child between fork and exec shares the descriptor */
    close(folder);
    errno = saved_errno;
}

static void initialize(Contents *contents, bool starts_locked) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&contents->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    if (starts_locked)
        pthread_mutex_lock(&contents->mutex);
}

/* A file that nobody has locked is the remains of a process that ended without closing it. Replacing it, rather than
 * using it again, means that only a file made here is ever resized. */
static int open_file(const SharedMutex *mutex, int folder, bool may_create, bool *was_created) {
    int file = openat(folder, mutex->name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    *was_created = false;
    if (file >= 0 ? !lock_file(file, LOCK_EX | LOCK_NB) : errno != ENOENT)
        return file;
    if (file >= 0) {
        unlinkat(folder, mutex->name, 0);
        close(file);
    }
    errno = ENOENT;
    if (!may_create)
        return -1;
    mode_t mode = mutex->is_user_only ? 0600 : 0666;
    file = openat(folder, mutex->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0 && (fchmod(file, mode) != 0 || ftruncate(file, sizeof(Contents)) != 0)) {
        close_keeping_errno(file);
        return -1;
    }
    *was_created = true;
    return file;
}

static bool map_file(SharedMutex *mutex, int folder, bool may_create, bool *was_created) {
    mutex->file = open_file(mutex, folder, may_create, was_created);
    if (mutex->file < 0)
        return false;
    mutex->contents = MAP_FAILED;
    if (lseek(mutex->file, 0, SEEK_END) != sizeof(Contents))
        errno = EBADF;
    else if (lock_file(mutex->file, LOCK_SH))
        mutex->contents = mmap(NULL, sizeof(Contents), PROT_READ | PROT_WRITE, MAP_SHARED, mutex->file, 0);
    if (mutex->contents == MAP_FAILED)
        close_keeping_errno(mutex->file);
    return mutex->contents != MAP_FAILED;
}

SharedMutex *shared_mutex_open(SharedMutexName name, bool may_create, bool starts_locked, bool *was_created) {
    SharedMutex *mutex = memory_allocate(sizeof *mutex);
    mutex->is_user_only = name.is_user_only;
    snprintf(mutex->name, sizeof mutex->name, "%s", name.name); /* one that is cut short is still too long */
    snprintf(mutex->folder, sizeof mutex->folder, "/tmp/.kiln-mutexes-%s%u-session%d",
             name.is_user_only ? "user" : "all", name.is_user_only ? geteuid() : 0, name.is_global ? -1 : getsid(0));
    int folder = lock_folder(mutex);
    bool is_open = folder >= 0 && map_file(mutex, folder, may_create, was_created);
    if (is_open && *was_created)
        initialize(mutex->contents, starts_locked);
    if (folder >= 0)
        unlock_folder(mutex, folder);
    if (is_open)
        return mutex;
    free(mutex);
    return NULL;
}

void shared_mutex_close(SharedMutex *mutex) {
    munmap(mutex->contents, sizeof(Contents));
    int folder = lock_folder(mutex);
    if (folder >= 0 && lock_file(mutex->file, LOCK_EX | LOCK_NB))
        unlinkat(folder, mutex->name, 0);
    close(mutex->file);
    if (folder >= 0)
        unlock_folder(mutex, folder);
    free(mutex);
}

/* Only glibc can wait for a mutex by the monotonic clock. */
static int lock_until(pthread_mutex_t *mutex, uint64_t deadline) {
    enum { NANOSECONDS_PER_SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t now = clock_now(), nanoseconds = (uint64_t)until.tv_nsec + (MAX(deadline, now) - now);
    until.tv_sec += (time_t)(nanoseconds / NANOSECONDS_PER_SECOND);
    until.tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND);
    return pthread_mutex_timedlock(mutex, &until);
}

SharedMutexResult shared_mutex_lock(SharedMutex *mutex, uint64_t deadline) {
    Contents *contents = mutex->contents;
    int result =
        deadline == NO_DEADLINE ? pthread_mutex_lock(&contents->mutex) : lock_until(&contents->mutex, deadline);
    if (result == ETIMEDOUT)
        return SHARED_MUTEX_TIMED_OUT;
    if (result == EOWNERDEAD)
        pthread_mutex_consistent(&contents->mutex);
    bool was_abandoned = result != 0 || contents->is_abandoned;
    contents->is_abandoned = false;
    return was_abandoned ? SHARED_MUTEX_ABANDONED : SHARED_MUTEX_LOCKED;
}

void shared_mutex_unlock(SharedMutex *mutex, bool abandons) {
    mutex->contents->is_abandoned = abandons;
    pthread_mutex_unlock(&mutex->contents->mutex);
}
