/* Each test runs on an assembly as the compiler wrote it, and again after stripping. */
#include "metadata/attribute.h"
#include "metadata/body.h"
#include "metadata/identity.h"
#include "metadata/look_up.h"
#include "metadata/pdb.h"
#include "metadata/strip.h"

#include <string.h>

static void assert_bytes(Bytes bytes, const char *expected) {
    assert_int_equal(bytes.size, strlen(expected));
    assert_memory_equal(bytes.data, expected, bytes.size);
}

static void reads_the_identity(void **state) {
    const MdImage *image = *state;
    MdAssemblyName name = md_assembly_name(image);
    Text text = {0};
    md_append_display_name(&text, &name);
    assert_string_equal(text_string(&text), "shapes, Version=1.2.3.4, Culture=neutral, PublicKeyToken=null");

    text_truncate(&text, 0);
    MdToken runtime = look_up_row(md_all_rows(image, MD_TABLE_ASSEMBLY_REF), MD_ASSEMBLY_REF_NAME, "System.Runtime");
    name = md_assembly_ref_name(image, runtime);
    name.name = "a,b's";
    md_append_display_name(&text, &name);
    assert_string_equal(text_string(&text),
                        "\"a\\,b\\'s\", Version=10.0.0.0, Culture=neutral, PublicKeyToken=b03f5f7f11d50a3a");
    text_free(&text);
    assert_int_equal(md_entry_point(image), look_up_method(image, "Program", "Main"));
    assert_memory_not_equal(md_mvid(image).bytes, (MdGuid){0}.bytes, sizeof(MdGuid));
}

static void relates_a_type_to_its_parts(void **state) {
    const MdImage *image = *state;
    MdToken box = look_up_type(image, "Box`1"), lid = look_up_type(image, "Lid"), hinge = look_up_type(image, "Hinge");
    assert_string_equal(md_type_name(image, box).namespace_name, "Shapes");
    assert_string_equal(md_type_name(image, md_get(image, box, MD_TYPE_DEF_EXTENDS)).name, "Object");
    assert_int_equal(md_enclosing_type(image, lid), box);
    assert_int_equal(md_enclosing_type(image, box), 0);
    assert_int_equal(md_next_nested_type(image, box, 0), lid);
    assert_int_equal(md_next_nested_type(image, box, lid), hinge);
    assert_int_equal(md_next_nested_type(image, box, hinge), 0);
    assert_int_equal(md_interface_impls(image, box).count, 1);
    assert_int_equal(md_method_impls(image, box).count, 1);

    MdToken parameter = look_up_row(md_generic_params(image, box), MD_GENERIC_PARAM_NAME, "T");
    assert_int_equal(md_get(image, parameter, MD_GENERIC_PARAM_FLAGS), MD_GENERIC_DEFAULT_CONSTRUCTOR);
    assert_int_equal(md_generic_constraints(image, parameter).count, 1);

    MdToken property = look_up_row(md_properties(image, box), MD_PROPERTY_NAME, "Content");
    assert_int_equal(md_method_semantics(image, property).count, 2);
    assert_int_equal(md_owner(image, property), box);
    assert_int_equal(md_owner(image, look_up_row(md_events(image, box), MD_EVENT_NAME, "Opened")), box);

    MdToken limit = md_constant(image, look_up_row(md_fields(image, box), MD_FIELD_NAME, "Limit"));
    assert_int_equal(md_get(image, limit, MD_CONSTANT_TYPE), MD_ELEMENT_I4);
    assert_int_equal(md_get_blob(image, limit, MD_CONSTANT_VALUE).data[0], 42);
}

static void reads_layout_and_imports(void **state) {
    const MdImage *image = *state;
    MdToken overlay = look_up_type(image, "Overlay");
    assert_int_equal(md_get(image, md_class_layout(image, overlay), MD_CLASS_LAYOUT_CLASS_SIZE), 24);
    assert_int_equal(md_get(image, md_class_layout(image, overlay), MD_CLASS_LAYOUT_PACKING_SIZE), 2);
    MdToken value = md_range_at(md_fields(image, overlay), 0), flag = md_range_at(md_fields(image, overlay), 1);
    assert_int_equal(md_get(image, md_field_layout(image, value), MD_FIELD_LAYOUT_OFFSET), 6);
    assert_false(md_field_marshal(image, value));
    assert_true(md_field_marshal(image, flag));

    MdToken import = md_impl_map(image, look_up_method(image, "Program", "ProcessId"));
    assert_string_equal(md_get_string(image, import, MD_IMPL_MAP_IMPORT_NAME), "getpid");
    assert_true(md_get(image, import, MD_IMPL_MAP_FLAGS) & MD_PINVOKE_SET_LAST_ERROR);
    assert_string_equal(md_get_string(image, md_get(image, import, MD_IMPL_MAP_IMPORT_SCOPE), MD_MODULE_REF_NAME),
                        "libc");
}

static void reads_attributes(void **state) {
    const MdImage *image = *state;
    MdToken box = look_up_type(image, "Box`1");
    assert_true(md_find_attribute(image, box, "Shapes", "TagAttribute`1"));
    assert_false(md_find_attribute(image, box, "System", "NoteAttribute"));
    MdReader reader = md_attribute_arguments(image, md_find_attribute(image, box, "Shapes", "NoteAttribute"));
    assert_bytes(md_read_attribute_string(&reader), "boxed");
    MdNamedArgument weight;
    assert_false(md_find_named_argument(reader, "Weigh", &weight));
    assert_true(md_find_named_argument(reader, "Weight", &weight));
    assert_int_equal(weight.type, MD_ELEMENT_I4);
    assert_int_equal(md_read_u32(&weight.value), 7);
}

static void reads_a_body(void **state) {
    const MdImage *image = *state;
    MdBody body;
    Error error;
    assert_false(md_method_body(image, look_up_method(image, "Program", "ProcessId"), &body, &error));
    assert_true(md_method_body(image, look_up_method(image, "Program", "Guarded"), &body, &error));
    assert_true(md_is_valid(image, body.locals));
    assert_int_equal(body.clause_count, 2);
    assert_int_equal(md_body_clause(&body, 0).kind, MD_CLAUSE_FILTER);
    MdClause finally = md_body_clause(&body, 1);
    assert_int_equal(finally.kind, MD_CLAUSE_FINALLY);

    enum { LDSTR = 0x72 };
    MdReader handler = md_reader(md_slice(body.il, finally.handler_offset, finally.handler_length));
    assert_int_equal(md_read_u8(&handler), LDSTR);
    Bytes literal = md_user_string(image, md_read_u32(&handler));
    assert_int_equal(literal.size, 14);
    assert_memory_equal(literal.data, u"déjà vu", literal.size);
}

static void reads_data_and_resources(void **state) {
    const MdImage *image = *state;
    Bytes primes =
        md_field_data(image, md_get(image, md_token(MD_TABLE_FIELD_RVA, 1), MD_FIELD_RVA_FIELD), 5 * sizeof(int64_t));
    const int64_t expected[] = {2, 3, 5, 7, 11};
    assert_true(primes.size >= sizeof expected);
    assert_memory_equal(primes.data, expected, sizeof expected);
    assert_int_equal((primes.data - md_file_bytes(image).data) % sizeof(int64_t), 0);
    assert_bytes(md_resource_bytes(image, md_find_resource(image, "greeting")), "Hello from a resource.");
    assert_null(md_resource_bytes(image, md_find_resource(image, "absent")).data);
}

static void accessors_are_total(void **state) {
    const MdImage *image = *state;
    MdToken past = md_token(MD_TABLE_TYPE_DEF, md_row_count(image, MD_TABLE_TYPE_DEF) + 1);
    const MdToken tokens[] = {0, md_token(MD_TABLE_TYPE_DEF, 0), past, 0x70FFFFFF, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        assert_false(md_is_valid(image, tokens[i]));
        assert_string_equal(md_get_string(image, tokens[i], MD_TYPE_DEF_NAME), "");
        assert_int_equal(md_methods(image, tokens[i]).count, 0);
        assert_int_equal(md_custom_attributes(image, tokens[i]).count, 0);
    }
    assert_int_equal(md_get(image, md_entry_point(image), MD_TYPE_DEF_FLAGS), 0);
}

static void reads_the_embedded_pdb(void **state) {
    const MdImage *image = *state;
    MdPdb *pdb = md_pdb_open_embedded(image);
    assert_non_null(pdb);
    MdSequencePoint first, last;
    assert_true(md_pdb_find_point(pdb, md_entry_point(image), 0, &first));
    assert_int_equal(first.line, 1000);
    assert_int_equal(first.column, 9);
    assert_true(md_pdb_find_point(pdb, md_entry_point(image), UINT32_MAX, &last));
    assert_int_equal(last.line, 901);
    Text path = {0};
    md_pdb_append_document(pdb, first.document, &path);
    assert_non_null(strstr(text_string(&path), "/tests/fixtures/metadata/shapes.cs"));
    text_free(&path);
    md_pdb_close(pdb);
}

static void takes_only_its_own_pdb(void **state) {
    const char *dll = fixture_program("metadata/separate_pdb.cs");
    Text path = {0};
    text_format(&path, "%.*spdb", (int)strlen(dll) - 3, dll);
    Bytes file = fixture_map(text_string(&path));
    assert_null(md_pdb_open(*state, file));

    MdImage *image = look_up_open(fixture_map(dll));
    assert_null(md_pdb_open_embedded(image));
    MdPdb *pdb = md_pdb_open(image, file);
    assert_non_null(pdb);
    MdSequencePoint point;
    assert_true(md_pdb_find_point(pdb, md_entry_point(image), 1, &point));
    assert_int_equal(point.line, 2);
    md_pdb_close(pdb);
    md_close(image);
    text_free(&path);
}

static int open_original(void **state) {
    *state = look_up_open(fixture_map(fixture_program("metadata/shapes.cs")));
    return 0;
}

static int open_stripped(void **state) {
    static Text stripped;
    open_original(state);
    md_strip(*state, &stripped);
    md_close(*state);
    *state = look_up_open(text_bytes(&stripped));
    return 0;
}

static int close_image(void **state) {
    md_close(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_identity),
        cmocka_unit_test(relates_a_type_to_its_parts),
        cmocka_unit_test(reads_layout_and_imports),
        cmocka_unit_test(reads_attributes),
        cmocka_unit_test(reads_a_body),
        cmocka_unit_test(reads_data_and_resources),
        cmocka_unit_test(accessors_are_total),
        cmocka_unit_test(reads_the_embedded_pdb),
        cmocka_unit_test(takes_only_its_own_pdb),
    };
    return cmocka_run_group_tests(tests, open_original, close_image) +
           cmocka_run_group_tests(tests, open_stripped, close_image);
}
