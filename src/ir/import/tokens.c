/* Resolving the tokens that instructions name, and the instructions that push them. */
#include "ir/import/importer.h"
#include "types/access.h"
#include "types/cast.h"
#include "types/name.h"

#include <string.h>

static bool reject_open(Importer *importer, uint32_t traits) {
    if (traits & TRAIT_OPEN)
        import_invalid(importer, "a generic type or method is used without its arguments");
    return traits & TRAIT_OPEN;
}

/* A placeholder satisfies no constraint, so shared code leaves them to the exact instantiation. */
static bool can_check_constraints(const Importer *importer, uint32_t traits) {
    return !(traits & (TRAIT_PLACEHOLDER | TRAIT_OPEN | TRAIT_SHARED)) &&
           !method_module(importer->method)->is_framework;
}

static bool check_type(Importer *importer, Type *type, Error *error) {
    bool is_instantiation = type->kind == TYPE_NAMED && type->argument_count > 0;
    return !is_instantiation || !can_check_constraints(importer, type->traits) || type_check_constraints(type, error);
}

static Type *any_type(Importer *importer, MdToken token) {
    Error error;
    Type *type = importer->source->type(importer->source, token, &error);
    if (type && check_type(importer, type, &error))
        return type;
    import_fail(importer, &error);
    return NULL;
}

static Method *any_method(Importer *importer, MdToken token) {
    Error error;
    Method *method = importer->source->method(importer->source, token, &error);
    if (method && check_type(importer, method->owner, &error) &&
        (!method->argument_count || !can_check_constraints(importer, method->traits) ||
         method_check_constraints(method, &error)))
        return method;
    import_fail(importer, &error);
    return NULL;
}

static Field *any_field(Importer *importer, MdToken token) {
    Error error;
    Field *field = importer->source->field(importer->source, token, &error);
    if (field && check_type(importer, field->owner, &error) && field_type(field, &error))
        return field;
    import_fail(importer, &error);
    return NULL;
}

Type *import_type(Importer *importer, MdToken token) {
    Type *type = any_type(importer, token);
    if (!type || reject_open(importer, type->traits))
        return NULL;
    if (type_is(type, KNOWN_VOID)) {
        import_invalid(importer, "no value has the type void");
        return NULL;
    }
    return type;
}

/* CoreCLR checks where the type is needed at run time, and not where it only gives a size. */
static bool checks_access_to_type(IlAction action) {
    return action == IL_BOX || action == IL_UNBOX || action == IL_UNBOX_ANY || action == IL_CAST ||
           action == IL_IS_INSTANCE || action == IL_NEW_VECTOR || action == IL_MAKE_TYPED_REFERENCE;
}

Type *import_operand_type(Importer *importer) {
    const IlInstruction *instruction = &importer->instruction;
    if (instruction->opcode->operand == IL_OPERAND_NONE)
        return loader_known(importer->loader, instruction->opcode->detail);
    Error error;
    Type *type = import_type(importer, (MdToken)instruction->operand);
    if (type && checks_access_to_type(instruction->action) && !access_check_type(importer->method, type, &error))
        import_throw_here(importer, &error);
    return type;
}

bool import_check_signature(Importer *importer, const Signature *signature) {
    if (signature->convention == MD_SIGNATURE_VARARG)
        import_fail_with(importer, ERROR_INVALID_PROGRAM, "Vararg calling convention not supported.");
    import_spend(importer, signature->parameters.count);
    reject_open(importer, signature->result->traits);
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        Type *type = signature->parameters.items[i];
        if (!reject_open(importer, type->traits) && type->scalar == SCALAR_NONE && !type_is_struct(type))
            import_invalid(importer, "a parameter has the type void");
    }
    return !importer->has_failed;
}

Method *import_method(Importer *importer, MdToken token, const Signature **signature) {
    Method *method = any_method(importer, token);
    if (!method || reject_open(importer, method->traits))
        return NULL;
    Error error;
    if (!(*signature = method_signature(method, &error))) {
        import_fail(importer, &error);
        return NULL;
    }
    if (!access_check_method(importer->method, method, &error))
        import_throw_here(importer, &error);
    return import_check_signature(importer, *signature) ? method : NULL;
}

Field *import_field(Importer *importer, MdToken token) {
    Field *field = any_field(importer, token);
    if (!field || reject_open(importer, field->owner->traits))
        return NULL;
    Error error;
    if (!access_check_field(importer->method, field, &error))
        import_throw_here(importer, &error);
    return field;
}

static void write_signature_type(Text *text, const Type *type, const char *after) {
    type_write_name(text, type, type_has(type, TRAIT_PRIMITIVE) || type_is(type, KNOWN_VOID) ? 0 : NAME_NAMESPACE);
    text_append(text, after);
}

void import_missing_member(Importer *importer, Type *owner, const char *name, const Signature *signature) {
    Text text = {0};
    text_append(&text, signature ? "Method not found: '" : "Field not found: '");
    if (signature)
        write_signature_type(&text, signature->result, " ");
    type_write_name(&text, owner, NAME_NAMESPACE);
    text_format(&text, ".%s%s", name, signature ? "(" : "");
    for (uint32_t i = 0; signature && i < signature->parameters.count; i++)
        write_signature_type(&text, signature->parameters.items[i], i + 1 < signature->parameters.count ? ", " : "");
    text_append(&text, signature ? ")'." : "'.");
    import_fail_with(importer, signature ? ERROR_MISSING_METHOD : ERROR_MISSING_FIELD, text_string(&text));
    text_free(&text);
}

Method *import_core_method(Importer *importer, const char *type_name, const char *name, const char *parameters) {
    Error error;
    Type *type = loader_core_type(importer->loader, type_name, &error);
    Method *method = type ? type_find_method(type, name, parameters) : NULL;
    if (method && method_signature(method, &error))
        return method;
    if (type && !method)
        error_set(&error, ERROR_MISSING_METHOD, "Method not found: '%s.%s'.", type_name, name);
    import_fail(importer, &error);
    return NULL;
}

int32_t import_core_field_offset(Importer *importer, KnownType type, const char *name) {
    Field *field = type_find_field(loader_known(importer->loader, type), name);
    if (!field)
        import_missing_member(importer, loader_known(importer->loader, type), name, NULL);
    return field ? (int32_t)field->offset : 0;
}

void import_string(Importer *importer) {
    IrHandle handle = {.kind = HANDLE_STRING};
    Error error;
    if (importer->source->string(importer->source, (MdToken)importer->instruction.operand, &handle.text, &error))
        import_push(importer, ir_handle(importer->function, handle));
    else
        import_fail(importer, &error);
}

/* The name of the CoreLib method that the next instruction calls, or "". */
static const char *next_core_call(Importer *importer, IlInstruction *next) {
    Error error;
    if (!import_peek(importer, &importer->instruction, next) || next->action != IL_CALL || next->prefixes)
        return "";
    Method *method = importer->source->method(importer->source, (MdToken)next->operand, &error);
    return method && method_module(method) == importer->loader->corelib ? method_name(method) : "";
}

/* Each kind of handle is a struct that holds one object. */
static Entry new_handle(Importer *importer, KnownType known) {
    Type *type = loader_known(importer->loader, known);
    return (Entry){.kind = ENTRY_TEMPORARY_STRUCT, .place.base = ir_slot_for(importer->function, type), .type = type};
}

static void fill_handle(Importer *importer, const Entry *handle, IrValue object) {
    ir_store(&importer->builder, SCALAR_REFERENCE, handle->place.base, 0, object, ALIAS_ANY);
}

static void push_type_handle(Importer *importer, Type *type) {
    IrValue object = ir_on_type(&importer->builder, IR_TYPE_OBJECT, IR_REFERENCE, type);
    import_describe(importer, object, loader_known(importer->loader, KNOWN_RUNTIME_TYPE), true, true);
    Entry entry = {.place.base = object};
    IlInstruction next;
    if (strcmp(next_core_call(importer, &next), "GetTypeFromHandle") == 0) {
        import_consume(importer, &next);
    } else {
        entry = new_handle(importer, KNOWN_RUNTIME_TYPE_HANDLE);
        fill_handle(importer, &entry, object);
    }
    entry.known_type = type;
    import_push_entry(importer, entry);
}

static void push_method_handle(Importer *importer, Method *method) {
    IrValue value = ir_materialize(&importer->builder, (IrHandle){.kind = HANDLE_METHOD, .method = method});
    Entry handle = new_handle(importer, KNOWN_RUNTIME_METHOD_HANDLE);
    fill_handle(importer, &handle, ir_call_helper(&importer->builder, HELPER_METHOD_OBJECT, IR_OPERANDS(value)));
    import_push_entry(importer, handle);
}

void import_fill_field_handle(Importer *importer, const Entry *handle) {
    const Field *field = handle->known_field;
    IrValue operands[] = {ir_type_value(&importer->builder, field->owner),
                          ir_int32(importer->function, (int32_t)field->token)};
    fill_handle(importer, handle,
                ir_call_helper(&importer->builder, HELPER_FIELD_OBJECT, operands, COUNT_OF(operands)));
}

/* The two calls that take initial data are nearly always expanded, and then need no object for the field. */
static void push_field_handle(Importer *importer, Field *field) {
    IlInstruction next;
    const char *callee = next_core_call(importer, &next);
    Entry handle = new_handle(importer, KNOWN_RUNTIME_FIELD_HANDLE);
    handle.known_field = field;
    handle.is_unfilled = strcmp(callee, "InitializeArray") == 0 || strcmp(callee, "CreateSpan") == 0;
    if (!handle.is_unfilled)
        import_fill_field_handle(importer, &handle);
    import_push_entry(importer, handle);
}

void import_token(Importer *importer) {
    MdToken token = (MdToken)importer->instruction.operand;
    IlTokenKind kind = importer->source->token_kind(importer->source, token);
    Type *type = kind == IL_TOKEN_TYPE ? any_type(importer, token) : NULL;
    Method *method = kind == IL_TOKEN_METHOD ? any_method(importer, token) : NULL;
    Field *field = kind == IL_TOKEN_FIELD ? any_field(importer, token) : NULL;
    if (type)
        push_type_handle(importer, type);
    else if (method)
        push_method_handle(importer, method);
    else if (field)
        push_field_handle(importer, field);
}
