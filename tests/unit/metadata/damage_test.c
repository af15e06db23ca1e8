/* Damaged files are refused, or read within their bounds. Each copy ends at a page that cannot be read. */
#include "common/fixtures.h"
#include "metadata/attribute.h"
#include "metadata/body.h"
#include "metadata/identity.h"
#include "metadata/pdb.h"
#include "metadata/prune.h"
#include "metadata/signature.h"
#include "metadata/strip.h"
#include "support/hash.h"

#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 20, ROUNDS = 4000 };

static Bytes original;
static uint8_t *guard;

static uint8_t *guarded_copy(Bytes bytes) {
    return memcpy(guard - bytes.size, bytes.data, bytes.size);
}

static void assert_inside(const MdImage *image, Bytes bytes) {
    Bytes file = md_file_bytes(image);
    if (bytes.size)
        assert_true(bytes.data >= file.data && bytes.size <= (size_t)(file.data + file.size - bytes.data));
}

static void read_columns(const MdImage *image, MdToken token) {
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++) {
        if (!md_get(image, token, column))
            continue;
        const char *string = md_get_string(image, token, column);
        assert_inside(image, (Bytes){(const uint8_t *)string, strlen(string)});
        Bytes blob = md_get_blob(image, token, column);
        assert_inside(image, blob);
        MdReader reader = md_reader(blob);
        md_skip_type(&reader);
    }
}

static void read_relations(const MdImage *image, MdToken token) {
    const MdRange ranges[] = {md_fields(image, token),           md_methods(image, token),
                              md_params(image, token),           md_properties(image, token),
                              md_events(image, token),           md_generic_params(image, token),
                              md_custom_attributes(image, token)};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        MD_EACH (row, ranges[i])
            assert_int_equal(md_token_table(row), ranges[i].table);
    }
    MdToken owner = md_owner(image, token);
    assert_int_not_equal(owner, token);
    uint32_t nested_count = 0;
    for (MdToken nested = 0; (nested = md_next_nested_type(image, token, nested));)
        assert_true(++nested_count <= md_row_count(image, MD_TABLE_NESTED_CLASS));
}

static void read_contents(const MdImage *image, MdToken token) {
    assert_inside(image, md_field_data(image, token, sizeof(uint64_t)));
    assert_inside(image, md_resource_bytes(image, token));
    assert_inside(image, md_user_string(image, md_token(MD_TABLE_USER_STRING, md_token_row(token))));
    MdReader arguments = md_attribute_arguments(image, token);
    md_read_attribute_string(&arguments);
    MdNamedArgument named;
    assert_false(md_find_attribute(image, token, "Shapes", "Absent"));
    if (md_find_named_argument(arguments, "Weight", &named))
        assert_inside(image, named.name);
    MdBody body;
    Error error;
    if (!md_method_body(image, token, &body, &error))
        return;
    assert_inside(image, body.il);
    assert_inside(image, body.whole);
    for (uint32_t i = 0; i < body.clause_count; i++)
        md_body_clause(&body, i);
}

static void read_pdb(const MdImage *image, MdPdb *pdb) {
    Text path = {0};
    MD_EACH (method, md_all_rows(image, MD_TABLE_METHOD_DEF)) {
        MdSequencePoint point;
        if (pdb && md_pdb_find_point(pdb, method, UINT32_MAX, &point))
            md_pdb_append_document(pdb, point.document, &path);
    }
    text_free(&path);
    md_pdb_close(pdb);
}

static bool keeps_most(UNUSED void *image, MdToken token) {
    return token % 3 != 0;
}

static Bytes whole_body(void *image, MdToken method) {
    MdBody body;
    Error error;
    return md_method_body(image, method, &body, &error) ? body.whole : (Bytes){0};
}

/* Returns whether the file opened. */
static bool read_everything(Bytes file) {
    Error error;
    MdImage *image = md_open(file, &error);
    if (!image) {
        assert_int_equal(error.kind, ERROR_BAD_IMAGE);
        return false;
    }
    for (MdTable table = 0; table < MD_TABLE_COUNT; table++) {
        MD_EACH (token, md_all_rows(image, table)) {
            read_columns(image, token);
            read_relations(image, token);
            read_contents(image, token);
        }
    }
    read_pdb(image, md_pdb_open_embedded(image));
    Text text = {0};
    MdAssemblyName name = md_assembly_name(image);
    md_append_display_name(&text, &name);
    md_prune(image, &(MdPruning){image, keeps_most, whole_body, MD_BODY_TRIMMED, {0}}, &text);
    md_strip(image, &text);
    assert_true(text.size <= 8 * file.size);
    text_free(&text);
    md_close(image);
    return true;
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
        assert_int_equal(read_everything(copy), size == original.size);
    }
}

static void random_damage_stays_in_bounds(UNUSED void **state) {
    uint32_t opened = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++)
        opened += read_everything(damaged_copy(original, seed));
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
        read_pdb(image, pdb);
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
