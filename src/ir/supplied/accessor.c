/* The bodies of `extern` methods that have an UnsafeAccessorAttribute. The target is the first parameter's type, or a
 * constructor's result, and only its own members are considered. */
#include "ir/supplied/stub.h"
#include "ir/supplied/type_name.h"
#include "metadata/attribute.h"
#include "types/name.h"

#include <string.h>

#define COMPILER_SERVICES "System.Runtime.CompilerServices"

/* UnsafeAccessorKind. */
typedef enum AccessorKind {
    ACCESSOR_CONSTRUCTOR,
    ACCESSOR_METHOD,
    ACCESSOR_STATIC_METHOD,
    ACCESSOR_FIELD,
    ACCESSOR_STATIC_FIELD,
} AccessorKind;

typedef struct Accessor {
    Stub *stub;
    uint32_t kind; /* AccessorKind */
    const char *name;
    Type **types; /* the result and the parameters, with those that attributes name by text in their places */
    uint32_t parameter_count;
    Type *target;
    Error error;
} Accessor;

MdToken accessor_attribute(Method *method) {
    const MdImage *image = module_metadata(method_module(method));
    if (md_get(image, method->token, MD_METHOD_DEF_RVA) != 0)
        return 0;
    return md_find_attribute(image, method->token, COMPILER_SERVICES, "UnsafeAccessorAttribute");
}

static bool misuse(Accessor *accessor) {
    return error_set(&accessor->error, ERROR_BAD_IMAGE, "Invalid usage of UnsafeAccessorAttribute.");
}

static bool report_missing(Accessor *accessor, ErrorKind kind) {
    Text owner = {0};
    type_write_name(&owner, type_definition(accessor->target), NAME_NAMESPACE | NAME_FULL_INSTANTIATION);
    error_set(&accessor->error, kind, "%s not found: '%s.%s'.", kind == ERROR_MISSING_FIELD ? "Field" : "Method",
              text_string(&owner), accessor->name);
    text_free(&owner);
    return false;
}

static bool read_attribute(Accessor *accessor, MdToken attribute) {
    Method *method = accessor->stub->method;
    MdReader reader = md_attribute_arguments(module_metadata(method_module(method)), attribute);
    accessor->kind = md_read_u32(&reader);
    MdNamedArgument argument;
    Bytes name =
        md_find_named_argument(reader, "Name", &argument) ? md_read_attribute_string(&argument.value) : (Bytes){0};
    bool is_constructor = accessor->kind == ACCESSOR_CONSTRUCTOR;
    if (name.data)
        accessor->name = arena_substring(&accessor->stub->builder.function->arena, name.data, name.size);
    else
        accessor->name = is_constructor ? ".ctor" : method_name(method);
    bool is_valid = !reader.failed && accessor->kind <= ACCESSOR_STATIC_FIELD && !(is_constructor && name.data);
    return (is_valid && method_is_static(method)) || misuse(accessor);
}

static bool replace_named_type(Accessor *accessor, uint32_t position, MdToken attribute) {
    Method *method = accessor->stub->method;
    MdReader reader = md_attribute_arguments(module_metadata(method_module(method)), attribute);
    Type *named = type_from_attribute_name(method_module(method), method_context(method),
                                           md_read_attribute_string(&reader), &accessor->error);
    if (!named)
        return false;
    bool is_static = accessor->kind == ACCESSOR_STATIC_METHOD || accessor->kind == ACCESSOR_STATIC_FIELD;
    if (named->scalar != accessor->types[position]->scalar && !(is_static && position == 1))
        return misuse(accessor);
    accessor->types[position] = named;
    return true;
}

static bool read_types(Accessor *accessor) {
    Stub *stub = accessor->stub;
    TypeList parameters = stub->signature->parameters;
    accessor->parameter_count = parameters.count;
    accessor->types = ARENA_ARRAY(&stub->builder.function->arena, Type *, parameters.count + 1);
    for (uint32_t i = 0; i <= parameters.count; i++)
        accessor->types[i] = i ? parameters.items[i - 1] : stub->signature->result;
    const MdImage *image = module_metadata(method_module(stub->method));
    MD_EACH (parameter, md_params(image, stub->method->token)) {
        uint32_t position = md_get(image, parameter, MD_PARAM_SEQUENCE);
        MdToken attribute = md_find_attribute(image, parameter, COMPILER_SERVICES, "UnsafeAccessorTypeAttribute");
        if (attribute && position <= parameters.count && !replace_named_type(accessor, position, attribute))
            return false;
    }
    return true;
}

static bool find_target(Accessor *accessor) {
    bool is_constructor = accessor->kind == ACCESSOR_CONSTRUCTOR;
    if (!is_constructor && accessor->parameter_count == 0)
        return misuse(accessor);
    Type *type = accessor->types[is_constructor ? 0 : 1];
    bool is_byref = type->kind == TYPE_BYREF;
    accessor->target = is_byref ? type_element(type) : type;
    bool needs_instance = accessor->kind == ACCESSOR_METHOD || accessor->kind == ACCESSOR_FIELD;
    if (accessor->target->kind != TYPE_NAMED || type_is(type, KNOWN_VOID) || (is_constructor && is_byref) ||
        (needs_instance && !is_byref && type_has(type, TRAIT_VALUE_TYPE)))
        return misuse(accessor);
    return true;
}

/* An argument that is declared as an object must really be what its attribute names. */
static void check_arguments(Accessor *accessor) {
    IrBuilder *builder = &accessor->stub->builder;
    bool ignores_first = accessor->kind == ACCESSOR_STATIC_METHOD || accessor->kind == ACCESSOR_STATIC_FIELD;
    for (uint32_t i = ignores_first; i < accessor->parameter_count; i++) {
        Type *type = accessor->types[1 + i];
        if (type != accessor->stub->signature->parameters.items[i] && type->scalar == SCALAR_REFERENCE)
            ir_on_object(builder, IR_CHECK_CAST, IR_VOID, accessor->stub->arguments[i], type);
    }
}

static IrValue checked_instance(Accessor *accessor) {
    IrBuilder *builder = &accessor->stub->builder;
    IrValue instance = accessor->stub->arguments[0];
    ir_check_null(builder, instance);
    if (accessor->types[1]->kind == TYPE_BYREF && !type_has(accessor->target, TRAIT_VALUE_TYPE)) {
        instance = ir_load(builder, SCALAR_REFERENCE, instance, 0, ALIAS_ANY);
        ir_check_null(builder, instance);
    }
    return instance;
}

static IrValue static_field_address(IrBuilder *builder, const Field *field) {
    Type *owner = field->owner;
    if (type_has(owner, TRAIT_CLASS_CONSTRUCTOR))
        ir_on_type(builder, IR_INITIALIZE, IR_VOID, owner);
    if (field->storage == FIELD_DATA)
        return ir_materialize(builder, (IrHandle){.kind = HANDLE_FIELD_DATA, .field = (Field *)field});
    IrValue base = field->storage == FIELD_THREAD_STATIC
                       ? ir_on_type(builder, IR_THREAD_STATICS, IR_BYREF, owner)
                       : ir_materialize(builder, (IrHandle){.kind = HANDLE_STATICS, .type = owner});
    return ir_offset(builder, base, field->offset);
}

static bool access_field(Accessor *accessor, IrValue *result) {
    if (accessor->parameter_count != 1 || accessor->types[0]->kind != TYPE_BYREF)
        return misuse(accessor);
    bool is_instance = accessor->kind == ACCESSOR_FIELD;
    Field *field = type_find_field(accessor->target, accessor->name);
    if (!field || field->storage == FIELD_LITERAL || (field->storage == FIELD_INSTANCE) != is_instance ||
        field_type(field, &accessor->error) != type_element(accessor->types[0]))
        return report_missing(accessor, ERROR_MISSING_FIELD);
    if (!is_instance && !type_statics_layout(accessor->target, &accessor->error))
        return false;
    IrBuilder *builder = &accessor->stub->builder;
    *result = is_instance
                  ? ir_offset(builder, checked_instance(accessor), stub_field_offset(accessor->target, accessor->name))
                  : static_field_address(builder, field);
    return true;
}

static bool signature_matches(const Accessor *accessor, const Signature *signature) {
    bool is_constructor = accessor->kind == ACCESSOR_CONSTRUCTOR;
    uint32_t skipped = is_constructor ? 0 : 1;
    if (signature->has_this == (accessor->kind == ACCESSOR_STATIC_METHOD) ||
        signature->parameters.count != accessor->parameter_count - skipped)
        return false;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        if (signature->parameters.items[i] != accessor->types[1 + skipped + i])
            return false;
    }
    return is_constructor || signature->result == accessor->types[0];
}

static Method *find_method(Accessor *accessor) {
    TypeList arguments = method_context(accessor->stub->method).method_arguments;
    const MdImage *image = module_metadata(accessor->target->module);
    MD_EACH (token, md_methods(image, accessor->target->token)) {
        if (strcmp(md_get_string(image, token, MD_METHOD_DEF_NAME), accessor->name) != 0)
            continue;
        Error ignored;
        Method *method = method_from_definition(accessor->target, token, &ignored);
        if (!method || method->argument_count != arguments.count)
            continue;
        if (arguments.count)
            method = method_instantiate(method, arguments, &ignored);
        const Signature *signature = method ? method_signature(method, &ignored) : NULL;
        if (signature && signature_matches(accessor, signature))
            return method;
    }
    return NULL;
}

static bool access_method(Accessor *accessor, IrValue *result) {
    Method *method = find_method(accessor);
    bool is_virtual_call = method && accessor->kind == ACCESSOR_METHOD && method_is_virtual(method) &&
                           !type_has(accessor->target, TRAIT_VALUE_TYPE);
    if (!method || (method_is_abstract(method) && !is_virtual_call))
        return report_missing(accessor, ERROR_MISSING_METHOD);
    IrBuilder *builder = &accessor->stub->builder;
    IrValue *arguments = accessor->stub->arguments;
    if (accessor->kind == ACCESSOR_CONSTRUCTOR) {
        *result = stub_construct(builder, method, arguments);
    } else if (accessor->kind == ACCESSOR_STATIC_METHOD) {
        *result = ir_call_direct(builder, method, arguments + 1, 0);
    } else {
        arguments[0] = checked_instance(accessor);
        *result = (is_virtual_call ? ir_call_virtual : ir_call_direct)(builder, method, arguments, 0);
    }
    return true;
}

IrFunction *accessor_body(Stub *stub, MdToken attribute) {
    Accessor accessor = {.stub = stub};
    if (!read_attribute(&accessor, attribute) || !read_types(&accessor) || !find_target(&accessor))
        return stub_throw(stub, &accessor.error);
    check_arguments(&accessor);
    IrValue result = IR_NO_VALUE;
    bool found = accessor.kind >= ACCESSOR_FIELD ? access_field(&accessor, &result) : access_method(&accessor, &result);
    return found ? stub_return(stub, result) : stub_throw(stub, &accessor.error);
}
