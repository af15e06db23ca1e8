#include "runtime/type_name.h"

#include "metadata/tables.h"
#include "types/name.h"

void runtime_write_class_name(Text *text, const Type *type) {
    MdTypeName name = md_type_name(module_metadata(type->module), type->token);
    md_append_type_name(text, name);
}

static void write_array_name(Text *text, const Type *array) {
    runtime_write_type_name(text, type_element(array));
    text_append(text, array->kind == TYPE_ARRAY && array->number == 1 ? "[*" : "[");
    for (uint32_t i = 1; array->kind == TYPE_ARRAY && i < array->number; i++)
        text_append_char(text, ',');
    text_append_char(text, ']');
}

void runtime_write_type_name(Text *text, const Type *type) {
    if (type_is_array(type)) {
        write_array_name(text, type);
    } else if (type->kind == TYPE_NAMED) {
        runtime_write_class_name(text, type);
        for (uint32_t i = 0; i < type->argument_count; i++) {
            text_append_char(text, i ? ',' : '[');
            type_write_name(text, type->arguments[i], NAME_NAMESPACE);
        }
        text_append(text, type->argument_count ? "]" : "");
    } else {
        type_write_name(text, type, NAME_NAMESPACE);
    }
}
