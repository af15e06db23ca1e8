/* System.Private.CoreLib: a large ReadyToRun image with wide indexes. */
#include "metadata/body.h"
#include "metadata/identity.h"
#include "metadata/look_up.h"
#include "metadata/signature.h"
#include "metadata/strip.h"

static void computes_the_key_token(void **state) {
    MdAssemblyName name = md_assembly_name(*state);
    Text text = {0};
    md_append_display_name(&text, &name);
    assert_string_equal(text_string(&text),
                        "System.Private.CoreLib, Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e");
    text_free(&text);
}

static void every_member_has_its_owner(void **state) {
    const MdImage *image = *state;
    uint32_t method_count = 0;
    MD_EACH (type, md_all_rows(image, MD_TABLE_TYPE_DEF)) {
        const MdRange ranges[] = {md_fields(image, type), md_methods(image, type), md_properties(image, type)};
        for (size_t i = 0; i < COUNT_OF(ranges); i++) {
            MD_EACH (member, ranges[i])
                assert_int_equal(md_owner(image, member), type);
        }
        method_count += md_methods(image, type).count;
    }
    assert_int_equal(method_count, md_row_count(image, MD_TABLE_METHOD_DEF));
}

static void every_signature_parses_to_its_end(void **state) {
    MD_EACH (method, md_all_rows(*state, MD_TABLE_METHOD_DEF)) {
        MdReader reader = md_reader(md_get_blob(*state, method, MD_METHOD_DEF_SIGNATURE));
        MdMethodHeader header;
        assert_true(md_read_method_header(&reader, &header));
        assert_int_equal(header.generic_count, md_generic_params(*state, method).count);
        for (uint32_t i = 0; i <= header.parameter_count; i++)
            assert_true(md_skip_type(&reader));
        assert_int_equal(md_reader_rest(&reader).size, 0);
    }
}

static void assert_same(Bytes a, Bytes b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

static void stripping_drops_only_native_code(void **state) {
    const MdImage *image = *state;
    Text file = {0};
    md_strip(image, &file);
    MdImage *stripped = look_up_open(text_bytes(&file));
    assert_true(md_headers(image)->is_ready_to_run);
    assert_false(md_headers(stripped)->is_ready_to_run);
    assert_true(file.size < md_file_bytes(image).size / 2);
    assert_same(md_metadata_bytes(image), md_metadata_bytes(stripped));
    MD_EACH (method, md_all_rows(image, MD_TABLE_METHOD_DEF)) {
        MdBody before, after;
        Error error;
        if (!md_get(image, method, MD_METHOD_DEF_RVA))
            continue;
        assert_true(md_method_body(image, method, &before, &error));
        assert_true(md_method_body(stripped, method, &after, &error));
        assert_same(before.whole, after.whole);
    }
    MD_EACH (resource, md_all_rows(image, MD_TABLE_MANIFEST_RESOURCE))
        assert_same(md_resource_bytes(image, resource), md_resource_bytes(stripped, resource));
    MD_EACH (row, md_all_rows(image, MD_TABLE_FIELD_RVA)) {
        MdToken field = md_get(image, row, MD_FIELD_RVA_FIELD);
        Bytes data = md_field_data(stripped, field, 1);
        assert_int_equal(data.data[0], md_field_data(image, field, 1).data[0]);
        assert_int_equal((data.data - md_file_bytes(stripped).data) % MD_STRIP_ALIGNMENT,
                         md_get(image, row, MD_FIELD_RVA_RVA) % MD_STRIP_ALIGNMENT);
    }
    md_close(stripped);
    text_free(&file);
}

static int open_corelib(void **state) {
    *state = look_up_open(fixture_map(fixture_framework_assembly("System.Private.CoreLib")));
    return 0;
}

static int close_corelib(void **state) {
    md_close(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(computes_the_key_token),
        cmocka_unit_test(every_member_has_its_owner),
        cmocka_unit_test(every_signature_parses_to_its_end),
        cmocka_unit_test(stripping_drops_only_native_code),
    };
    return cmocka_run_group_tests(tests, open_corelib, close_corelib);
}
