#include "platform/private_file.h"

#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool has_trusted_owner(const struct stat *status) {
    return status->st_uid == geteuid() || status->st_uid == 0;
}

bool private_folder_claim(const char *path, Error *error) {
    mode_t usual = umask(S_IRWXG | S_IRWXO);
    bool is_made = file_make_directories(path, error);
    umask(usual);
    struct stat status;
    if (!is_made)
        return false;
    if (stat(path, &status) != 0)
        return error_set(error, ERROR_IO, "cannot read '%s': %s", path, strerror(errno));
    if (!has_trusted_owner(&status))
        return error_set(error, ERROR_IO, "'%s' belongs to another user", path);
    /* This fails on a read-only disk, and each file is checked anyway. */
    if (status.st_mode & (S_IRWXG | S_IRWXO))
        (void)chmod(path, status.st_mode & S_IRWXU);
    return true;
}

static bool read_whole(int descriptor, size_t size, Text *out) {
    text_truncate(out, 0);
    char *data = text_extend(out, size);
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, data + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool private_file_read(const char *path, Text *out) {
    enum { SECONDS_WORTH_A_WRITE = 600, LARGEST_SIZE = INT32_MAX };
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool is_read = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && has_trusted_owner(&status) &&
                   !(status.st_mode & S_IWOTH) && status.st_size <= LARGEST_SIZE &&
                   read_whole(descriptor, (size_t)status.st_size, out);
    if (is_read && llabs(time(NULL) - status.st_mtime) > SECONDS_WORTH_A_WRITE)
        (void)futimens(descriptor, NULL);
    close(descriptor);
    return is_read;
}

FileUsage file_usage(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? (FileUsage){(uint64_t)status.st_size, status.st_mtime} : (FileUsage){0};
}
