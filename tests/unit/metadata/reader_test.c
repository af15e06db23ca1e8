#include "common/fixtures.h"
#include "metadata/body.h"
#include "metadata/signature.h"

#include <string.h>

#define BYTES(...) ((Bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* The examples of ECMA-335 II.23.2. */
static void reads_compressed_integers(UNUSED void **state) {
    Bytes bytes = BYTES(0x03, 0x7F, 0x80, 0x80, 0xAE, 0x57, 0xC0, 0x00, 0x40, 0x00, 0xDF, 0xFF, 0xFF, 0xFF);
    const uint32_t expected[] = {0x03, 0x7F, 0x80, 0x2E57, 0x4000, 0x1FFFFFFF};
    MdReader reader = md_reader(bytes);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(md_read_compressed(&reader), expected[i]);
    assert_false(reader.failed);
}

static void reads_signed_integers(UNUSED void **state) {
    Bytes bytes = BYTES(0x06, 0x7B, 0x80, 0x80, 0x01, 0xC0, 0x00, 0x40, 0x00, 0x80, 0x01, 0xC0, 0x00, 0x00, 0x01);
    const int32_t expected[] = {3, -3, 64, -64, 8192, -8192, -268435456};
    MdReader reader = md_reader(bytes);
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(md_read_compressed_signed(&reader), expected[i]);
    assert_false(reader.failed);
}

static void a_failure_is_sticky(UNUSED void **state) {
    MdReader reader = md_reader(BYTES(1, 2, 3));
    assert_int_equal(md_read_u32(&reader), 0);
    assert_int_equal(md_read_u8(&reader), 0);
    assert_null(md_read_bytes(&reader, 0).data);
    assert_true(reader.failed);
}

static void skips_a_type_exactly(UNUSED void **state) {
    /* modopt(T) List<int[0...,], method void *(!0 &)>, and then a byte that is no part of it. */
    Bytes bytes = BYTES(MD_ELEMENT_CMOD_OPT, 0x05, MD_ELEMENT_GENERICINST, MD_ELEMENT_CLASS, 0x09, 2, MD_ELEMENT_ARRAY,
                        MD_ELEMENT_I4, 2, 0, 1, 0, MD_ELEMENT_FNPTR, 0, 1, MD_ELEMENT_VOID, MD_ELEMENT_BYREF,
                        MD_ELEMENT_VAR, 0, 0xAA);
    MdReader reader = md_reader(bytes);
    assert_true(md_skip_type(&reader));
    assert_int_equal(md_read_u8(&reader), 0xAA);
    for (size_t size = 0; size < bytes.size - 1; size++) {
        reader = md_reader(md_slice(bytes, 0, size));
        assert_false(md_skip_type(&reader));
    }
}

static void limits_nesting(UNUSED void **state) {
    static uint8_t arrays[1 << 20];
    memset(arrays, MD_ELEMENT_SZARRAY, sizeof arrays);
    arrays[sizeof arrays - 1] = MD_ELEMENT_I4;
    Bytes bytes = {arrays, sizeof arrays};
    MdReader deep = md_reader(bytes), shallow = md_reader(md_slice_from(bytes, bytes.size - MD_MAX_SIGNATURE_DEPTH));
    assert_false(md_skip_type(&deep));
    assert_true(md_skip_type(&shallow));
}

static void refuses_more_parameters_than_bytes(UNUSED void **state) {
    MdReader reader = md_reader(BYTES(0, 0xDF, 0xFF, 0xFF, 0xFF, MD_ELEMENT_VOID));
    MdMethodHeader header;
    assert_false(md_read_method_header(&reader, &header));
}

static void reads_fat_clauses_after_another_section(UNUSED void **state) {
    Bytes bytes = BYTES(0x1B, 0x30, 5, 0, 1, 0, 0, 0, 2, 0, 0, 0x11, /* the header */
                        0x2A, 0, 0, 0,                               /* ret, and padding */
                        0x82, 4, 0, 0,                               /* an empty section of another kind */
                        0x41, 28, 0, 0, 4, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0);
    MdBody body;
    Error error;
    assert_true(md_parse_body(bytes, &body, &error));
    assert_true(body.init_locals);
    assert_int_equal(body.max_stack, 5);
    assert_int_equal(body.locals, md_token(MD_TABLE_STAND_ALONE_SIG, 2));
    assert_int_equal(body.whole.size, bytes.size);
    assert_int_equal(body.clause_count, 1);
    MdClause clause = md_body_clause(&body, 0);
    assert_int_equal(clause.kind, MD_CLAUSE_FAULT);
    assert_int_equal(clause.try_length, 0x100);
    assert_int_equal(clause.handler_length, 0x10000);
    for (size_t size = 0; size < bytes.size; size++)
        assert_false(md_parse_body(md_slice(bytes, 0, size), &body, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_compressed_integers),
        cmocka_unit_test(reads_signed_integers),
        cmocka_unit_test(a_failure_is_sticky),
        cmocka_unit_test(skips_a_type_exactly),
        cmocka_unit_test(limits_nesting),
        cmocka_unit_test(refuses_more_parameters_than_bytes),
        cmocka_unit_test(reads_fat_clauses_after_another_section),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
