#include "metadata/tables.h"

#include "metadata/internal.h"

#include <string.h>

/* An unoptimised image may list members through a table of pointers, so that an editor could insert them. */
static MdColumn pointer_column(MdTable table) {
    switch (table) {
    case MD_TABLE_FIELD:
        return MD_FIELD_PTR_FIELD;
    case MD_TABLE_METHOD_DEF:
        return MD_METHOD_PTR_METHOD;
    case MD_TABLE_PARAM:
        return MD_PARAM_PTR_PARAM;
    case MD_TABLE_EVENT:
        return MD_EVENT_PTR_EVENT;
    default:
        ASSERT(table == MD_TABLE_PROPERTY);
        return MD_PROPERTY_PTR_PROPERTY;
    }
}

static uint32_t pointer_count(const MdImage *image, MdTable table) {
    return table == MD_TABLE_LOCAL_VARIABLE ? 0 : md_row_count(image, md_column_table(pointer_column(table)));
}

MdToken md_range_at(MdRange range, uint32_t index) {
    if (index >= range.count)
        return 0;
    uint32_t position = range.start + index;
    if (!range.is_indirect)
        return md_token(range.table, position);
    if (range.order)
        return md_token(range.table, range.order[position - 1]);
    MdColumn pointer = pointer_column(range.table);
    return md_get(range.image, md_token(md_column_table(pointer), position), pointer);
}

MdRange md_all_rows(const MdImage *image, MdTable table) {
    return (MdRange){.image = image, .table = table, .start = 1, .count = md_row_count(image, table)};
}

/* A list runs to where the next row's starts. */
MdRange md_list(const MdImage *image, MdToken owner, MdColumn list) {
    MdTable table = md_column_target(list);
    if (image->builder)
        return md_builder_group(image, table, owner);
    uint32_t pointers = pointer_count(image, table);
    uint32_t limit = (pointers ? pointers : md_row_count(image, table)) + 1;
    uint32_t start = md_get(image, owner, list);
    uint32_t end = md_is_valid(image, owner + 1) ? MIN(md_get(image, owner + 1, list), limit) : limit;
    uint32_t count = start && start < end ? end - start : 0;
    return (MdRange){.image = image, .table = table, .start = start, .count = count, .is_indirect = pointers != 0};
}

/* The first row after `previous` whose `column` holds `token`. */
static MdToken scan(const MdImage *image, MdColumn column, MdToken token, MdToken previous) {
    MdTable table = md_column_table(column);
    uint32_t wanted = md_encode_token(column, token), count = md_row_count(image, table);
    for (uint32_t row = md_token_row(previous) + 1; wanted && row <= count; row++) {
        if (md_get_raw(image, row, column) == wanted)
            return md_token(table, row);
    }
    return 0;
}

/* How many rows have a value of at most `value` in an ascending column. */
static uint32_t count_up_to(const MdImage *image, MdColumn column, uint32_t value) {
    const MdTableData *table = &image->tables[md_column_table(column)];
    uint32_t low = 0, high = table->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (md_get_raw(image, table->order ? table->order[middle] : middle + 1, column) <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static MdRange rows_with_key(const MdImage *image, MdColumn key, MdToken token) {
    MdRange range = {.image = image, .table = md_column_table(key)};
    if (image->builder)
        return md_builder_group(image, range.table, token);
    uint32_t wanted = md_encode_token(key, token);
    if (!wanted)
        return range;
    const MdTableData *table = &image->tables[range.table];
    uint32_t first = count_up_to(image, key, wanted - 1), end = first;
    while (end < table->count && md_get_raw(image, table->order ? table->order[end] : end + 1, key) == wanted)
        end++;
    range.start = first + 1;
    range.count = end - first;
    range.is_indirect = table->order != NULL;
    range.order = table->order;
    return range;
}

static MdToken row_with_key(const MdImage *image, MdColumn key, MdToken token) {
    return md_range_at(rows_with_key(image, key, token), 0);
}

/* The pointers of a pruned image ascend. */
static MdToken find_pointer(const MdImage *image, MdToken member) {
    MdColumn pointer = pointer_column(md_token_table(member));
    MdToken likely = md_token(md_column_table(pointer), count_up_to(image, pointer, md_token_row(member)));
    return md_get(image, likely, pointer) == member ? likely : scan(image, pointer, member, 0);
}

static MdToken list_owner(const MdImage *image, MdToken member, MdColumn list) {
    MdTable table = md_token_table(member);
    MdToken position = pointer_count(image, table) ? find_pointer(image, member) : member;
    uint32_t row = position ? count_up_to(image, list, md_token_row(position)) : 0;
    return row ? md_token(md_column_table(list), row) : 0;
}

MdToken md_owner(const MdImage *image, MdToken member) {
    if (!md_is_valid(image, member))
        return 0;
    if (image->builder)
        return md_builder_owner(image->builder, member);
    switch (md_token_table(member)) {
    case MD_TABLE_FIELD:
        return list_owner(image, member, MD_TYPE_DEF_FIELD_LIST);
    case MD_TABLE_METHOD_DEF:
        return list_owner(image, member, MD_TYPE_DEF_METHOD_LIST);
    case MD_TABLE_PARAM:
        return list_owner(image, member, MD_METHOD_DEF_PARAM_LIST);
    case MD_TABLE_PROPERTY:
        return md_get(image, list_owner(image, member, MD_PROPERTY_MAP_PROPERTY_LIST), MD_PROPERTY_MAP_PARENT);
    case MD_TABLE_EVENT:
        return md_get(image, list_owner(image, member, MD_EVENT_MAP_EVENT_LIST), MD_EVENT_MAP_PARENT);
    default:
        return 0;
    }
}

MdRange md_fields(const MdImage *image, MdToken type) {
    return md_list(image, type, MD_TYPE_DEF_FIELD_LIST);
}

MdRange md_methods(const MdImage *image, MdToken type) {
    return md_list(image, type, MD_TYPE_DEF_METHOD_LIST);
}

MdRange md_params(const MdImage *image, MdToken method) {
    return md_list(image, method, MD_METHOD_DEF_PARAM_LIST);
}

const char *md_parameter_name(const MdImage *image, MdToken method, uint32_t index) {
    MD_EACH (parameter, md_params(image, method))
        if (md_get(image, parameter, MD_PARAM_SEQUENCE) == index + 1)
            return md_get_string(image, parameter, MD_PARAM_NAME);
    return "";
}

/* The row that holds a type's list. An image that grows has no such rows, and lists by the type itself. */
static MdToken map_row(const MdImage *image, MdColumn parent, MdToken type) {
    return image->builder ? type : scan(image, parent, type, 0);
}

MdRange md_properties(const MdImage *image, MdToken type) {
    return md_list(image, map_row(image, MD_PROPERTY_MAP_PARENT, type), MD_PROPERTY_MAP_PROPERTY_LIST);
}

MdRange md_events(const MdImage *image, MdToken type) {
    return md_list(image, map_row(image, MD_EVENT_MAP_PARENT, type), MD_EVENT_MAP_EVENT_LIST);
}

MdRange md_interface_impls(const MdImage *image, MdToken type) {
    return rows_with_key(image, MD_INTERFACE_IMPL_CLASS, type);
}

MdRange md_method_impls(const MdImage *image, MdToken type) {
    return rows_with_key(image, MD_METHOD_IMPL_CLASS, type);
}

MdRange md_custom_attributes(const MdImage *image, MdToken parent) {
    return rows_with_key(image, MD_CUSTOM_ATTRIBUTE_PARENT, parent);
}

MdRange md_generic_params(const MdImage *image, MdToken owner) {
    return rows_with_key(image, MD_GENERIC_PARAM_OWNER, owner);
}

MdRange md_generic_constraints(const MdImage *image, MdToken generic_param) {
    return rows_with_key(image, MD_GENERIC_PARAM_CONSTRAINT_OWNER, generic_param);
}

MdRange md_method_semantics(const MdImage *image, MdToken association) {
    return rows_with_key(image, MD_METHOD_SEMANTICS_ASSOCIATION, association);
}

MdToken md_class_layout(const MdImage *image, MdToken type) {
    return row_with_key(image, MD_CLASS_LAYOUT_PARENT, type);
}

MdToken md_field_layout(const MdImage *image, MdToken field) {
    return row_with_key(image, MD_FIELD_LAYOUT_FIELD, field);
}

MdToken md_field_rva(const MdImage *image, MdToken field) {
    return row_with_key(image, MD_FIELD_RVA_FIELD, field);
}

MdToken md_impl_map(const MdImage *image, MdToken method) {
    return row_with_key(image, MD_IMPL_MAP_MEMBER, method);
}

MdToken md_constant(const MdImage *image, MdToken parent) {
    return row_with_key(image, MD_CONSTANT_PARENT, parent);
}

MdToken md_field_marshal(const MdImage *image, MdToken parent) {
    return row_with_key(image, MD_FIELD_MARSHAL_PARENT, parent);
}

MdToken md_enclosing_type(const MdImage *image, MdToken type) {
    return md_get(image, row_with_key(image, MD_NESTED_CLASS_NESTED, type), MD_NESTED_CLASS_ENCLOSING);
}

MdToken md_next_nested_type(const MdImage *image, MdToken type, MdToken previous) {
    MdToken row = row_with_key(image, MD_NESTED_CLASS_NESTED, previous);
    if (previous && !row)
        return 0;
    while ((row = scan(image, MD_NESTED_CLASS_ENCLOSING, type, row))) {
        /* A damaged table may list a type twice, which must not send the caller round in a circle. */
        MdToken nested = md_get(image, row, MD_NESTED_CLASS_NESTED);
        if (row_with_key(image, MD_NESTED_CLASS_NESTED, nested) == row)
            return nested;
    }
    return 0;
}

Bytes md_field_data(const MdImage *image, MdToken field, size_t size) {
    uint32_t rva = md_get(image, md_field_rva(image, field), MD_FIELD_RVA_RVA);
    return md_reach(image, md_slice(md_rva_part(image, rva), 0, size));
}

bool md_constant_bits(const MdImage *image, MdToken field, size_t size, uint64_t *bits) {
    Bytes value = md_get_blob(image, md_constant(image, field), MD_CONSTANT_VALUE);
    if (value.size != size)
        return false;
    *bits = 0;
    memcpy(bits, value.data, size);
    return true;
}

MdImport md_import(const MdImage *image, MdToken row) {
    MdToken method = md_get(image, row, MD_IMPL_MAP_MEMBER);
    const char *library = md_get_string(image, md_get(image, row, MD_IMPL_MAP_IMPORT_SCOPE), MD_MODULE_REF_NAME);
    const char *symbol = md_get_string(image, row, MD_IMPL_MAP_IMPORT_NAME);
    return (MdImport){method, library, *symbol ? symbol : md_get_string(image, method, MD_METHOD_DEF_NAME)};
}

static MdTypeName read_name(const MdImage *image, MdToken type, MdColumn namespace_name, MdColumn name) {
    return (MdTypeName){md_get_string(image, type, namespace_name), md_get_string(image, type, name)};
}

MdTypeName md_type_name(const MdImage *image, MdToken type) {
    switch (md_token_table(type)) {
    case MD_TABLE_TYPE_REF:
        return read_name(image, type, MD_TYPE_REF_NAMESPACE, MD_TYPE_REF_NAME);
    case MD_TABLE_EXPORTED_TYPE:
        return read_name(image, type, MD_EXPORTED_TYPE_NAMESPACE, MD_EXPORTED_TYPE_NAME);
    default:
        return read_name(image, type, MD_TYPE_DEF_NAMESPACE, MD_TYPE_DEF_NAME);
    }
}

void md_append_type_name(Text *text, MdTypeName name) {
    text_format(text, "%s%s%s", name.namespace_name, *name.namespace_name ? "." : "", name.name);
}

bool md_type_is_trimmed(const MdImage *image, MdToken type) {
    return image->headers.is_pruned && !md_get(image, type, MD_TYPE_DEF_NAME);
}

void md_append_type_path(Text *text, const MdImage *image, MdToken type, char separator) {
    enum { MOST_SHOWN = 16 };
    MdToken path[MOST_SHOWN] = {type};
    size_t count = 1;
    while (count < MOST_SHOWN && (path[count] = md_enclosing_type(image, path[count - 1])))
        count++;
    while (count--) {
        md_append_type_name(text, md_type_name(image, path[count]));
        if (count)
            text_append_char(text, separator);
    }
}

MdToken md_find_resource(const MdImage *image, const char *name) {
    MD_EACH (resource, md_all_rows(image, MD_TABLE_MANIFEST_RESOURCE)) {
        if (!strcmp(md_get_string(image, resource, MD_MANIFEST_RESOURCE_NAME), name))
            return resource;
    }
    return 0;
}
