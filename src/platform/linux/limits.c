/* The limits of the process's control group, in version 1 or 2, as mounted at the usual place. */
#include "platform/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define UNLIMITED UINT64_MAX
enum { TEXT_SIZE = 4096 };

const char *limits_root = "";

typedef struct Group {
    char folder[PATH_MAX];
    size_t root_length; /* of the part of `folder` that is the mount point */
    bool is_unified;    /* version 2 */
} Group;

/* The start of a file; empty when it cannot be read. */
static void read_text(const char *folder, const char *name, char text[TEXT_SIZE]) {
    int saved_errno = errno;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s/%s", limits_root, folder, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
    errno = saved_errno;
}

/* The number that follows `label` in a file, or UNLIMITED. */
static uint64_t read_number(const char *folder, const char *name, const char *label) {
    char text[TEXT_SIZE];
    read_text(folder, name, text);
    const char *at = strstr(text, label);
    if (!at)
        return UNLIMITED;
    at += strlen(label);
    at += strspn(at, " ");
    return *at >= '0' && *at <= '9' ? strtoull(at, NULL, 10) : UNLIMITED;
}

static bool list_has(char *list, const char *wanted) {
    for (const char *item; (item = strsep(&list, ","));)
        if (!strcmp(item, wanted))
            return true;
    return false;
}

/* Each line of /proc/self/cgroup is "number:controllers:path", and version 2's has no controllers. */
static void find_group(const char *controller, Group *group) {
    char text[TEXT_SIZE];
    read_text("/proc/self", "cgroup", text);
    const char *path = "";
    group->is_unified = true;
    for (char *rest = text, *line; group->is_unified && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line && (!*controllers || list_has(controllers, controller))) {
            group->is_unified = !*controllers;
            path = strcmp(line, "/") ? line : "";
        }
    }
    snprintf(group->folder, sizeof group->folder, "/sys/fs/cgroup/%s%s", group->is_unified ? "." : controller, path);
    group->root_length = strlen("/sys/fs/cgroup/") + (group->is_unified ? 1 : strlen(controller));
}

/* Limits are inherited, and a container may see its own group at the root whatever its path says. */
static bool move_to_parent(Group *group) {
    char *slash = strrchr(group->folder + group->root_length, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static uint64_t machine_memory(void) {
    struct sysinfo machine;
    return sysinfo(&machine) == 0 ? (uint64_t)machine.totalram * machine.mem_unit : UNLIMITED;
}

MemoryLimits limits_memory(void) {
    Group group;
    find_group("memory", &group);
    uint64_t machine = machine_memory();
    uint64_t total = machine;
    do {
        uint64_t limit = read_number(group.folder, group.is_unified ? "memory.max" : "memory.limit_in_bytes", "");
        total = MIN(total, limit);
    } while (move_to_parent(&group));
    return (MemoryLimits){.total = total, .is_restricted = total < machine};
}

static uint64_t group_memory_in_use(void) {
    Group group;
    find_group("memory", &group);
    do {
        uint64_t used = read_number(group.folder, group.is_unified ? "memory.current" : "memory.usage_in_bytes", "");
        if (used == UNLIMITED)
            continue;
        uint64_t cached = read_number(group.folder, "memory.stat", "inactive_file ");
        return cached < used ? used - cached : used;
    } while (move_to_parent(&group));
    return 0;
}

uint64_t limits_memory_in_use(MemoryLimits limits) {
    if (limits.is_restricted)
        return group_memory_in_use();
    uint64_t available_kilobytes = read_number("/proc", "meminfo", "MemAvailable:");
    return available_kilobytes < limits.total / 1024 ? limits.total - available_kilobytes * 1024 : 0;
}

uint32_t limits_processor_count(void) {
    Group group;
    find_group("cpu", &group);
    cpu_set_t allowed;
    uint64_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint64_t)CPU_COUNT(&allowed) : 1;
    do {
        uint64_t quota = read_number(group.folder, group.is_unified ? "cpu.max" : "cpu.cfs_quota_us", "");
        if (quota == UNLIMITED)
            continue;
        uint64_t period = group.is_unified ? read_number(group.folder, "cpu.max", " ")
                                           : read_number(group.folder, "cpu.cfs_period_us", "");
        if (period && period != UNLIMITED)
            count = MIN(count, (quota + period - 1) / period);
    } while (move_to_parent(&group));
    return (uint32_t)MAX(count, 1);
}
