/* Conversions between the loader's values and managed ones. */
#include "corelib/reflection/internal.h"

#include "runtime/statics.h"
#include "support/unicode.h"

#include <string.h>

BIND_METHOD(string_equals, "System.String", "Equals", "String,String,StringComparison");
BIND_METHOD(pointer_box, "System.Reflection.Pointer", "Box", "Void*,Type");

void *reflection_scratch(size_t size) {
    return array_data(runtime_new_vector_of(runtime_known(KNOWN_UINT8), (int64_t)MAX(size, 1)));
}

const char *reflection_keep_text(Text *text) {
    char *copy = memcpy(reflection_scratch(text->size + 1), text_string(text), text->size);
    text_free(text);
    return copy;
}

const char *reflection_utf8(const uint16_t *utf16) {
    if (!utf16)
        return NULL;
    Text text = {0};
    runtime_append_utf16z(&text, utf16);
    return reflection_keep_text(&text);
}

const uint16_t *reflection_utf16(const char *utf8) {
    return runtime_string_from_utf8(utf8)->characters;
}

static uint8_t fold_ascii(uint8_t character) {
    return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
}

bool reflection_equal_ignoring_case(Bytes left, Bytes right) {
    enum { ORDINAL_IGNORE_CASE = 5 };
    for (size_t i = 0; i < MIN(left.size, right.size); i++) {
        if ((left.data[i] | right.data[i]) >= 0x80) {
            int32_t (*equals)(String *, String *, int32_t) = bound_entry(&string_equals);
            return equals(runtime_string_from_bytes(left), runtime_string_from_bytes(right), ORDINAL_IGNORE_CASE);
        }
        if (fold_ascii(left.data[i]) != fold_ascii(right.data[i]))
            return false;
    }
    return left.size == right.size;
}

Array *reflection_byte_array(Bytes bytes) {
    Array *array = runtime_new_vector_of(runtime_known(KNOWN_UINT8), (int64_t)bytes.size);
    if (bytes.size)
        memcpy(array->data, bytes.data, bytes.size);
    return array;
}

void reflection_set_element(Array *array, uint32_t index, const void *object) {
    gc_store((Object **)array->data + index, object);
}

void reflection_throw_bad_image(void) {
    runtime_throw_new("System.BadImageFormatException", NULL);
}

void reflection_enter_module(const Type *type) {
    static _Thread_local const Module *last_entered;
    if (type->module == last_entered)
        return;
    /* Few modules have any global method, and asking the loader takes its lock. */
    if (md_methods(module_metadata(type->module), md_token(MD_TABLE_TYPE_DEF, GLOBAL_TYPE_ROW)).count)
        runtime_initialize_module(type->module);
    last_entered = type_has(type, TRAIT_COLLECTIBLE) ? NULL : type->module;
}

Object *reflection_type_object(Type *type) {
    return runtime_type_object(runtime_load(type));
}

Array *reflection_type_array(TypeList types, KnownType element) {
    Array *array = runtime_new_vector_of(runtime_known(element), types.count);
    for (uint32_t i = 0; i < types.count; i++)
        reflection_set_element(array, i, reflection_type_object(types.items[i]));
    return array;
}

TypeList reflection_types_from_handles(void *const *handles, int32_t count) {
    if (count == 0)
        return (TypeList){0};
    Type **types = reflection_scratch((size_t)count * sizeof *types);
    for (int32_t i = 0; i < count; i++) {
        if (!handles[i])
            runtime_throw_resource(ARGUMENT_EXCEPTION, "Arg_InvalidHandle", NULL);
        types[i] = type_from_handle(handles[i]);
    }
    return (TypeList){types, (uint32_t)count};
}

TypeList reflection_type_arguments(const Type *type) {
    return type->kind == TYPE_NAMED ? (TypeList){type->arguments, type->argument_count} : (TypeList){0};
}

Type *reflection_defined_type(Module *module, MdToken token) {
    return runtime_load(OR_THROW(type_from_definition, module, token));
}

bool reflection_is_exported(const MdImage *image, MdToken type) {
    /* The bound ends a circle of nesting. */
    for (uint32_t left = md_row_count(image, MD_TABLE_TYPE_DEF); left > 0; left--) {
        uint32_t visibility = md_get(image, type, MD_TYPE_DEF_FLAGS) & MD_TYPE_VISIBILITY_MASK;
        if (visibility != MD_TYPE_NESTED_PUBLIC)
            return visibility == MD_TYPE_PUBLIC;
        type = md_enclosing_type(image, type);
    }
    return false;
}

Object *reflection_box(Type *type, const void *value) {
    if (type->kind == TYPE_POINTER) {
        Object *(*box)(void *, Object *) = bound_entry(&pointer_box);
        return box(*(void *const *)value, runtime_type_object(type));
    }
    return runtime_box(type->kind == TYPE_FUNCTION_POINTER ? runtime_known(KNOWN_NATIVE_INT) : type, value);
}
