/* From the tokens of IL to types, methods and fields. */
#include "metadata/signature.h"
#include "types/cast.h"
#include "types/internal.h"

typedef void *Resolver(SignatureScope scope, MdToken token, Error *error);

static void *find_type(SignatureScope scope, MdToken token, Error *error) {
    Type *type = identify_type_token(scope, token, error);
    if (!type || !type_load(type, error))
        return NULL;
    return scope.module->is_framework || type_verify(type, error) ? type : NULL;
}

/* The type that a MemberRef looks in. A ModuleRef stands for the global members of a module. */
static Type *find_parent(SignatureScope scope, MdToken reference, Error *error) {
    MdToken parent = md_get(module_metadata(scope.module), reference, MD_MEMBER_REF_CLASS);
    return find_type(scope, md_token_table(parent) == MD_TABLE_MODULE_REF ? MD_GLOBAL_TYPE : parent, error);
}

/* Replaces a MemberRef by the row that it names, and returns the ancestor of `parent` that declares it. */
static Type *find_row(SignatureScope scope, Type *parent, MdToken *token, Error *error) {
    if (parent->kind != TYPE_NAMED)
        parent = parent->parent ? parent->parent : parent;
    if (parent->kind != TYPE_NAMED) {
        fail_missing_member(error, parent, scope.module, *token);
        return NULL;
    }
    MemberRow row;
    if (!find_referenced_member(scope.module, *token, definition_of(parent), &row, error))
        return NULL;
    *token = row.token;
    return type_ancestor_of(parent, row.owner);
}

static Method *find_declared_method(SignatureScope scope, MdToken token, Error *error) {
    Type *owner = find_type(scope, md_owner(module_metadata(scope.module), token), error);
    return owner ? method_from_definition(owner, token, error) : NULL;
}

static Method *find_referenced_method(SignatureScope scope, MdToken token, Error *error) {
    const MdImage *image = module_metadata(scope.module);
    MdToken vararg_target = md_get(image, token, MD_MEMBER_REF_CLASS);
    if (md_token_table(vararg_target) == MD_TABLE_METHOD_DEF)
        return find_declared_method(scope, vararg_target, error);
    Type *parent = find_parent(scope, token, error);
    if (!parent)
        return NULL;
    MdReader reader = md_reader(md_get_blob(image, token, MD_MEMBER_REF_SIGNATURE));
    MdMethodHeader header;
    if (type_is_array(parent) && md_read_method_header(&reader, &header)) {
        Method *method =
            array_find_method(parent, md_get_string(image, token, MD_MEMBER_REF_NAME), header.parameter_count);
        if (method)
            return method;
    }
    Type *owner = find_row(scope, parent, &token, error);
    return owner ? method_from_definition(owner, token, error) : NULL;
}

static Method *instantiate(SignatureScope scope, Method *generic, Bytes blob, Error *error) {
    MdReader reader = md_reader(blob);
    if (md_read_u8(&reader) != MD_SIGNATURE_INSTANTIATION || md_read_compressed(&reader) != generic->argument_count) {
        fail_bad_image(error, "a MethodSpec does not fit its method");
        return NULL;
    }
    blob = md_reader_rest(&reader);
    uint32_t mark = scratch_mark(scope.loader);
    for (uint32_t i = 0; i < generic->argument_count; i++) {
        Type *argument = resolve_type_signature(scope, &blob, error);
        if (!argument) {
            scratch_pop(scope.loader, mark);
            return NULL;
        }
        scratch_push(scope.loader, argument);
    }
    /* The arguments are loaded, so nothing is pushed over them while they are in use. */
    Method *method = method_instantiate(generic, scratch_pop(scope.loader, mark), error);
    bool needs_check = method && !scope.module->is_framework && !(method->traits & CONTAINED_TRAITS);
    return !needs_check || method_check_constraints(method, error) ? method : NULL;
}

static void *find_method(SignatureScope scope, MdToken token, Error *error) {
    const MdImage *image = module_metadata(scope.module);
    switch (md_token_table(token)) {
    case MD_TABLE_METHOD_DEF:
        return find_declared_method(scope, token, error);
    case MD_TABLE_MEMBER_REF:
        return find_referenced_method(scope, token, error);
    default: {
        MdToken generic_token = md_get(image, token, MD_METHOD_SPEC_METHOD);
        Method *generic = resolve_method(scope.module, generic_token, scope.context, error);
        return generic ? instantiate(scope, generic, md_get_blob(image, token, MD_METHOD_SPEC_INSTANTIATION), error)
                       : NULL;
    }
    }
}

static void *find_field(SignatureScope scope, MdToken token, Error *error) {
    Type *owner;
    if (md_token_table(token) == MD_TABLE_FIELD)
        owner = find_type(scope, md_owner(module_metadata(scope.module), token), error);
    else if ((owner = find_parent(scope, token, error)))
        owner = find_row(scope, owner, &token, error);
    if (!owner)
        return NULL;
    Field *field = type_field(owner, token);
    if (!field) {
        fail_bad_image(error, "a field belongs to no type");
        return NULL;
    }
    bool has_offset = field->storage == FIELD_STATIC || field->storage == FIELD_THREAD_STATIC;
    return !has_offset || type_statics_layout(owner, error) ? field : NULL;
}

/* A token that resolves with no context means the same in every context. */
static void *resolve(Resolver *resolver, bool is_right_kind, Module *module, MdToken token, GenericContext context,
                     Error *error) {
    IN_ATTEMPTS(module->loader, resolve(resolver, is_right_kind, module, token, context, error));
    if (!is_right_kind || !md_is_valid(module_metadata(module), token)) {
        fail_bad_image(error, "a token is out of range, or of the wrong kind");
        return NULL;
    }
    void *result = map_get(&module->details->resolved, token);
    if (result)
        return result;
    result = resolver((SignatureScope){module->loader, module, context, false}, token, error);
    MdTable table = md_token_table(token);
    bool may_use_context = table == MD_TABLE_TYPE_SPEC || table == MD_TABLE_MEMBER_REF || table == MD_TABLE_METHOD_SPEC;
    if (result && (!may_use_context || (!context.type_arguments.count && !context.method_arguments.count)))
        map_put(&module->details->resolved, token, result);
    return result;
}

Type *resolve_type(Module *module, MdToken token, GenericContext context, Error *error) {
    MdTable table = md_token_table(token);
    bool is_type = table == MD_TABLE_TYPE_DEF || table == MD_TABLE_TYPE_REF || table == MD_TABLE_TYPE_SPEC;
    return resolve(find_type, is_type, module, token, context, error);
}

Method *resolve_method(Module *module, MdToken token, GenericContext context, Error *error) {
    MdTable table = md_token_table(token);
    bool is_method = table == MD_TABLE_METHOD_DEF || table == MD_TABLE_METHOD_SPEC ||
                     (table == MD_TABLE_MEMBER_REF && !token_is_field(module, token));
    return resolve(find_method, is_method, module, token, context, error);
}

Field *resolve_field(Module *module, MdToken token, GenericContext context, Error *error) {
    return resolve(find_field, token_is_field(module, token), module, token, context, error);
}

bool token_is_field(Module *module, MdToken token) {
    if (md_token_table(token) != MD_TABLE_MEMBER_REF)
        return md_token_table(token) == MD_TABLE_FIELD;
    MdReader reader = md_reader(md_get_blob(module_metadata(module), token, MD_MEMBER_REF_SIGNATURE));
    return md_peek_u8(&reader) == MD_SIGNATURE_FIELD;
}
