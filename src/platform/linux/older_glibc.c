/* For `--sysroot`, whose link sends these calls here. Before 2.33, glibc had them only as macros. On 64-bit systems
 * its `struct stat` is the kernel's. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int __wrap_stat(const char *path, struct stat *status) {
    return (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
}

int __wrap_lstat(const char *path, struct stat *status) {
    return (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int __wrap_fstat(int file, struct stat *status) {
    return (int)syscall(SYS_fstat, file, status);
}
