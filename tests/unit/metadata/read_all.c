#include "metadata/read_all.h"

#include "common/fixtures.h"
#include "metadata/attribute.h"
#include "metadata/body.h"
#include "metadata/identity.h"
#include "metadata/prune.h"
#include "metadata/signature.h"
#include "metadata/strip.h"

#include <string.h>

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
        assert_inside(image, string_bytes(string));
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

void read_all_of_pdb(const MdImage *image, MdPdb *pdb) {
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

bool read_all_of_assembly(Bytes file) {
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
    read_all_of_pdb(image, md_pdb_open_embedded(image));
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
