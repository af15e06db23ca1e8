#include "common/fixtures.h"
#include "platform/file.h"
#include "platform/memory.h"
#include "support/text.h"

#include <sched.h>
#include <string.h>

static Arena arena;

static int make_root(UNUSED void **state) {
    Error error;
    limits_root = file_make_temporary_directory(&arena, &error);
    return limits_root == NULL;
}

static int remove_root(UNUSED void **state) {
    file_remove(limits_root);
    return 0;
}

static int allowed_processors(void) {
    cpu_set_t allowed;
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    return CPU_COUNT(&allowed);
}

static void put(const char *name, const char *text) {
    Error error;
    const char *path = path_join(&arena, limits_root, name);
    assert_true(file_make_directories(path_directory(&arena, path), &error));
    assert_true(file_write(path, string_bytes(text), FILE_PLAIN, &error));
}

static void version_2_inherits_the_lowest_limit(UNUSED void **state) {
    put("proc/self/cgroup", "0::/outer/inner\n");
    put("sys/fs/cgroup/outer/memory.max", "50000000\n");
    put("sys/fs/cgroup/outer/cpu.max", "50000 100000\n");
    put("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    put("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/outer/inner/memory.current", "9000\n");
    put("sys/fs/cgroup/outer/inner/memory.stat", "anon 1\ninactive_file 2000\n");
    MemoryLimits limits = limits_memory();
    assert_true(limits.is_restricted);
    assert_int_equal(limits.total, 50000000);
    assert_int_equal(limits_memory_in_use(limits), 7000);
    assert_int_equal(limits_processor_count(), 1);
}

static void version_1_is_found_at_the_root_of_a_container(UNUSED void **state) {
    put("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/1\n3:cpuacct,cpu:/docker/1\n0::/\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "60000000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(limits_memory().total, 60000000);
    assert_int_equal(limits_processor_count(), MIN(allowed_processors(), 2));
}

static void no_group_means_the_machine(UNUSED void **state) {
    put("proc/meminfo", "MemTotal: 1 kB\nMemAvailable:     1000 kB\n");
    MemoryLimits limits = limits_memory();
    assert_false(limits.is_restricted);
    assert_int_equal(limits_memory_in_use(limits), limits.total - 1024000);
    assert_int_equal(limits_processor_count(), allowed_processors());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(version_2_inherits_the_lowest_limit),
        TEST(version_1_is_found_at_the_root_of_a_container),
        TEST(no_group_means_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
