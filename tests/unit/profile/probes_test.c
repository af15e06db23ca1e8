/* The counts that `kiln profile record` gives for a program whose every path is known. */
#include "common/fixtures.h"
#include "platform/file.h"
#include "platform/process.h"
#include "profile/formats/kiln_format.h"

#include <string.h>

enum { TURNS = 20000, FIXTURE_STATUS = 3 };

static Profile profile;

static int record(UNUSED void **state) {
    Arena arena = {0};
    Error error;
    const char *directory = file_make_temporary_directory(&arena, &error);
    const char *path = path_join(&arena, directory, "recorded.kprof");
    const char *command[] = {
        "build/bin/kiln", "profile", "record", "-o", path, fixture_program("cli/recorded.cs"), "--", "emit", NULL};
    Text output = {0};
    int status = 0;
    bool is_read = process_run(command, &output, &status, &error) && status == FIXTURE_STATUS &&
                   profile_read_kiln_format(&profile, fixture_map(path), &error);
    file_remove(directory);
    text_free(&output);
    arena_free(&arena);
    return !is_read;
}

/* Its place in first-use order, or -1. */
static int position_of(const char *name) {
    for (uint32_t i = 0; i < profile.entries.count; i++)
        if (!strcmp(profile.entries.items[i]->method->name, name))
            return (int)i;
    return -1;
}

static const ProfileEntry *entry_of(const char *name) {
    assert_true(position_of(name) >= 0);
    return profile.entries.items[position_of(name)];
}

static void test_methods_come_in_first_use_order(UNUSED void **state) {
    const char *const names[] = {"<Main>$", "StartUp", "Work", "Sides", "Twice", "Choose"};
    for (size_t i = 1; i < COUNT_OF(names); i++)
        assert_in_range(position_of(names[i - 1]), 0, position_of(names[i]) - 1);
    assert_int_equal(position_of("Late"), -1);
    assert_int_equal(position_of("Emitted"), -1);
    assert_string_equal(entry_of("Work")->method->arguments.items[0]->name, "Int64");
}

static void test_inlined_calls_are_counted(UNUSED void **state) {
    assert_int_equal(entry_of("Work")->calls, 1);
    assert_int_equal(entry_of("Choose")->calls, TURNS);
    assert_int_equal(entry_of("Twice")->calls, TURNS / 2);
}

/* The test, the increment that every fifth call takes, and the return. */
static void test_blocks_and_edges(UNUSED void **state) {
    const ProfileEntry *entry = entry_of("Choose");
    const uint64_t blocks[] = {TURNS, TURNS / 5, TURNS};
    const ProfileEdge edges[] = {{0, 1, TURNS / 5}, {0, 2, TURNS - TURNS / 5}, {1, 2, TURNS / 5}};
    assert_int_not_equal(entry->il_hash, 0);
    assert_int_equal(entry->blocks.count, COUNT_OF(blocks));
    assert_int_equal(entry->edges.count, COUNT_OF(edges));
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        assert_int_equal(entry->blocks.items[i].count, blocks[i]);
        assert_int_equal(entry->edges.items[i].from, entry->blocks.items[edges[i].from].offset);
        assert_int_equal(entry->edges.items[i].to, entry->blocks.items[edges[i].to].offset);
        assert_int_equal(entry->edges.items[i].count, edges[i].count);
    }
}

static uint64_t target_count(const ProfileEntry *entry, const char *name) {
    uint64_t count = 0;
    ARRAY_EACH (target, &entry->targets)
        if (!strcmp(target->type ? target->type->name : target->method ? target->method->name : "", name))
            count += target->count;
    return count;
}

static void test_receivers_and_delegate_targets(UNUSED void **state) {
    const ProfileEntry *entry = entry_of("Work");
    assert_int_equal(target_count(entry, "Circle"), TURNS * 3 / 4);
    assert_int_equal(target_count(entry, "Square"), TURNS / 4);
    assert_int_equal(target_count(entry, "Twice"), TURNS / 2);
    assert_int_equal(target_count(entry, "Grow"), TURNS / 2);
    assert_int_equal(target_count(entry, ""), 0);
    assert_int_equal(target_count(entry_of("<Main>$"), ""), 1); /* the dynamic method */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_methods_come_in_first_use_order),
        cmocka_unit_test(test_inlined_calls_are_counted),
        cmocka_unit_test(test_blocks_and_edges),
        cmocka_unit_test(test_receivers_and_delegate_targets),
    };
    return cmocka_run_group_tests(tests, record, NULL);
}
