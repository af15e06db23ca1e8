/* A `#-` stream, with a table of pointers and an unsorted table. No compiler at hand writes one, so it is spelled out.
 */
#include "common/fixtures.h"
#include "metadata/internal.h"
#include "metadata/tables.h"

#define U16(value) (value), 0
#define U32(value) (value), 0, 0, 0
#define TYPE_DEF(first_field) U32(0), U16(0), U16(0), U16(0), U16(first_field), U16(1)
#define FIELD U16(0), U16(0), U16(0)

/* clang-format off */
static const uint8_t metadata[] = {
    'B', 'S', 'J', 'B', U32(1), U32(0), U32(4), 'v', '4', 0, 0, U16(0), U16(1),
    U32(36), U32(114), '#', '-', 0, 0,
    U32(0), 2, 0, 0x40, 1,
    0x1C, 0, 0x01, 0, U32(0), /* TypeDef, FieldPtr, Field and FieldLayout are present */
    U32(0), U32(0),           /* and none is sorted */
    U32(2), U32(3), U32(3), U32(3), U32(0),
    TYPE_DEF(1), TYPE_DEF(3),
    U16(3), U16(1), U16(2),
    FIELD, FIELD, FIELD,
    U32(30), U16(3), U32(10), U16(1), U32(20), U16(2),
};
/* clang-format on */

static void follows_pointers_and_searches_unsorted_rows(UNUSED void **state) {
    MdImage *image = memory_allocate(sizeof *image);
    Error error;
    assert_true(md_load_metadata(image, (Bytes){metadata, sizeof metadata}, &error));
    MdToken first = md_token(MD_TABLE_TYPE_DEF, 1), second = md_token(MD_TABLE_TYPE_DEF, 2);
    assert_int_equal(md_fields(image, first).count, 2);
    assert_int_equal(md_range_at(md_fields(image, first), 0), md_token(MD_TABLE_FIELD, 3));
    assert_int_equal(md_range_at(md_fields(image, second), 0), md_token(MD_TABLE_FIELD, 2));
    assert_int_equal(md_owner(image, md_token(MD_TABLE_FIELD, 3)), first);
    assert_int_equal(md_owner(image, md_token(MD_TABLE_FIELD, 2)), second);
    for (uint32_t row = 1; row <= 3; row++) {
        MdToken layout = md_field_layout(image, md_token(MD_TABLE_FIELD, row));
        assert_int_equal(md_get(image, layout, MD_FIELD_LAYOUT_OFFSET), 10 * row);
    }
    md_close(image);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_pointers_and_searches_unsorted_rows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
