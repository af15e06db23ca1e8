#include "types/name.h"

#include "metadata/identity.h"
#include "types/internal.h"

#include <string.h>

/* A name doubles with each level of Pair<T, T>. */
enum { MAX_NAME_SIZE = 1 << 26 };

static const char *const variant_names[] = {
    [METHOD_UNBOXING] = "unboxing",
    [METHOD_INSTANTIATING] = "instantiating",
    [METHOD_DELEGATE_OPEN] = "open",
    [METHOD_DELEGATE_OPEN_VIRTUAL] = "open-virtual",
    [METHOD_DELEGATE_MULTICAST] = "multicast",
    [METHOD_DELEGATE_NATIVE] = "native",
    [METHOD_CALLBACK] = "callback",
    [METHOD_STRUCT_MARSHALLING] = "struct",
    [METHOD_DYNAMIC] = "dynamic",
};

static void write_escaped(Text *text, const char *name) {
    while (*name) {
        size_t plain = strcspn(name, ",[]&*+\\");
        text_append_bytes(text, name, plain);
        name += plain;
        if (*name)
            text_format(text, "\\%c", *name++);
    }
}

static void write_qualified(Text *text, const MdImage *image, MdToken token, uint32_t nesting) {
    MdToken enclosing = md_token_table(token) == MD_TABLE_TYPE_DEF ? md_enclosing_type(image, token) : 0;
    if (enclosing && nesting < MAX_NESTING) {
        write_qualified(text, image, enclosing, nesting + 1);
        text_append_char(text, '+');
    }
    MdTypeName name = md_type_name(image, token);
    if (*name.namespace_name) {
        write_escaped(text, name.namespace_name);
        text_append_char(text, '.');
    }
    write_escaped(text, name.name);
}

static void write_arguments(Text *text, TypeList arguments, uint32_t format) {
    bool is_full = format & NAME_FULL_INSTANTIATION;
    for (uint32_t i = 0; i < arguments.count; i++) {
        bool is_qualified = is_full && arguments.items[i]->kind != TYPE_PARAMETER;
        text_append(text, i ? "," : "[");
        text_append(text, is_qualified ? "[" : "");
        type_write_name(text, arguments.items[i],
                        is_qualified ? format | NAME_NAMESPACE | NAME_ASSEMBLY : NAME_NAMESPACE);
        text_append(text, is_qualified ? "]" : "");
    }
    text_append(text, arguments.count ? "]" : "");
}

static bool is_generic_definition(const Type *type) {
    const MdImage *image = module_metadata(type->module);
    for (uint32_t i = 0; i < type->argument_count; i++) {
        const Type *argument = type->arguments[i];
        if (argument->kind != TYPE_PARAMETER || argument->number != i || argument->module != type->module ||
            md_get(image, argument->token, MD_GENERIC_PARAM_OWNER) != type->token)
            return false;
    }
    return true;
}

static void write_named(Text *text, const Type *type, uint32_t format) {
    const MdImage *image = module_metadata(type->module);
    if (format & NAME_NAMESPACE)
        write_qualified(text, image, type->token, 0);
    else
        write_escaped(text, md_type_name(image, type->token).name);
    if (format & (NAME_NAMESPACE | NAME_ASSEMBLY) && !(format & NAME_FULL_INSTANTIATION && is_generic_definition(type)))
        write_arguments(text, type_arguments(type), format);
}

static void write_suffix(Text *text, const Type *type) {
    if (!type_is_array(type)) {
        text_append_char(text, type->kind == TYPE_POINTER ? '*' : '&');
        return;
    }
    text_append(text, type->kind == TYPE_ARRAY && type->number == 1 ? "[*" : "[");
    for (uint32_t i = 1; i < type->number; i++)
        text_append_char(text, ',');
    text_append_char(text, ']');
}

static void write_function_pointer(Text *text, const Type *type, uint32_t format) {
    type_write_name(text, type->arguments[0], format);
    text_append_char(text, '(');
    for (uint32_t i = 1; i < type->argument_count; i++) {
        text_append(text, i > 1 ? ", " : "");
        type_write_name(text, type->arguments[i], format);
    }
    text_append_char(text, ')');
}

void type_write_name(Text *text, const Type *type, uint32_t format) {
    if (text->size > MAX_NAME_SIZE)
        return;
    switch (type->kind) {
    case TYPE_NAMED:
        write_named(text, type, format);
        break;
    case TYPE_PARAMETER:
        write_escaped(text, md_get_string(module_metadata(type->module), type->token, MD_GENERIC_PARAM_NAME));
        return;
    case TYPE_PLACEHOLDER:
        text_format(text, "$%u", type->number);
        return;
    case TYPE_FUNCTION_POINTER:
        if (format & NAME_NAMESPACE)
            write_function_pointer(text, type, format & ~NAME_ASSEMBLY);
        return;
    default:
        type_write_name(text, type_element(type), format & ~NAME_ASSEMBLY);
        write_suffix(text, type);
    }
    if (format & NAME_ASSEMBLY) {
        text_append(text, ", ");
        module_write_display_name(text, type->module);
    }
}

void method_write_name(Text *text, const Method *method) {
    type_write_name(text, method->owner, NAME_NAMESPACE);
    text_format(text, ".%s", method_name(method));
    write_arguments(text, method_context(method).method_arguments, NAME_NAMESPACE);
    if (variant_names[method->kind])
        text_format(text, "{%s}", variant_names[method->kind]);
}

void module_write_display_name(Text *text, Module *module) {
    MdAssemblyName name = md_assembly_name(module_metadata(module));
    md_append_display_name(text, &name);
}
