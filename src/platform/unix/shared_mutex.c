/* Each mutex is a RobustLock in a mapped file. Every user of the file holds a shared flock on it, so whoever
 * can lock it exclusively is alone, and an exclusive flock on the folder orders opening and closing. */
#include "platform/shared_mutex.h"

#include "platform/thread.h"
#include "platform/unix/robust_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Contents {
    RobustLock lock;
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
        robust_lock_initialize(&mutex->contents->lock, starts_locked);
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

SharedMutexResult shared_mutex_lock(SharedMutex *mutex, uint64_t deadline) {
    Contents *contents = mutex->contents;
    SharedMutexResult result = robust_lock_acquire(&contents->lock, deadline);
    if (result == SHARED_MUTEX_TIMED_OUT)
        return result;
    bool was_abandoned = result == SHARED_MUTEX_ABANDONED || contents->is_abandoned;
    contents->is_abandoned = false;
    return was_abandoned ? SHARED_MUTEX_ABANDONED : SHARED_MUTEX_LOCKED;
}

void shared_mutex_unlock(SharedMutex *mutex, bool abandons) {
    mutex->contents->is_abandoned = abandons;
    robust_lock_release(&mutex->contents->lock);
}
