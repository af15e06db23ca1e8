/* Damaged files are refused, or read within their bounds. Each copy ends at a page that cannot be read. */
#include "common/fixtures.h"
#include "metadata/read_all.h"
#include "support/hash.h"

#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 20, ROUNDS = 4000 };

static Bytes original;
static uint8_t *guard;

static uint8_t *guarded_copy(Bytes bytes) {
    return memcpy(guard - bytes.size, bytes.data, bytes.size);
}

static Bytes damaged_copy(Bytes bytes, uint64_t seed) {
    uint8_t *copy = guarded_copy(bytes);
    for (uint64_t i = 0; i <= seed % 32; i++) {
        uint64_t random = hash_combine(seed, i);
        copy[(random >> 16) % bytes.size] = random & 0x300 ? (uint8_t)random : 0xFF;
    }
    return (Bytes){copy, bytes.size};
}

static void every_truncation_is_refused(UNUSED void **state) {
    for (size_t size = 0; size <= original.size; size++) {
        Bytes copy = {guarded_copy((Bytes){original.data, size}), size};
        assert_int_equal(read_all_of_assembly(copy), size == original.size);
    }
}

static void random_damage_stays_in_bounds(UNUSED void **state) {
    uint32_t opened = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++)
        opened += read_all_of_assembly(damaged_copy(original, seed));
    /* Both outcomes must be common for the test to mean anything. */
    assert_in_range(opened, ROUNDS / 2, ROUNDS - ROUNDS / 20);
}

static void a_damaged_pdb_stays_in_bounds(UNUSED void **state) {
    const char *dll = fixture_program("metadata/separate_pdb.cs");
    Text path = {0};
    text_format(&path, "%.*spdb", (int)strlen(dll) - 3, dll);
    Bytes file = fixture_map(text_string(&path));
    Error error;
    MdImage *image = md_open(fixture_map(dll), &error);
    uint32_t opened = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        MdPdb *pdb = md_pdb_open(image, damaged_copy(file, seed));
        opened += pdb != NULL;
        read_all_of_pdb(image, pdb);
    }
    assert_in_range(opened, ROUNDS / 2, ROUNDS - 1);
    md_close(image);
    text_free(&path);
}

static int prepare(UNUSED void **state) {
    original = fixture_map(fixture_program("metadata/shapes.cs"));
    uint8_t *pages = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guard = pages + ROOM;
    return mprotect(pages, ROOM, PROT_READ | PROT_WRITE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(random_damage_stays_in_bounds),
        cmocka_unit_test(a_damaged_pdb_stays_in_bounds),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
