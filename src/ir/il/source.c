#include "ir/il/source.h"

#include "ir/il/decode.h"

static bool bad_token(Error *error, const char *message) {
    return error_set(error, ERROR_BAD_IMAGE, "%s", message);
}

static bool read_signature_blob(const IlSource *source, MdToken token, Bytes *blob, Error *error) {
    const MdImage *image = module_metadata(source->scope.module);
    if (md_token_table(token) != MD_TABLE_STAND_ALONE_SIG || !md_is_valid(image, token))
        return bad_token(error, "Bad signature token.");
    *blob = md_get_blob(image, token, MD_STAND_ALONE_SIG_SIGNATURE);
    return true;
}

static bool read_locals(const IlSource *source, Local **locals, uint32_t *count, Error *error) {
    Bytes blob;
    *count = 0;
    return !source->body.locals || (read_signature_blob(source, source->body.locals, &blob, error) &&
                                    resolve_locals(source->scope, blob, source->arena, locals, count, error));
}

static IlTokenKind read_token_kind(const IlSource *source, MdToken token) {
    MdTable table = md_token_table(token);
    if (table == MD_TABLE_TYPE_DEF || table == MD_TABLE_TYPE_REF || table == MD_TABLE_TYPE_SPEC)
        return IL_TOKEN_TYPE;
    return token_is_field(source->scope.module, token) ? IL_TOKEN_FIELD : IL_TOKEN_METHOD;
}

static Type *read_type(const IlSource *source, MdToken token, Error *error) {
    return resolve_type(source->scope.module, token, source->scope.context, error);
}

static Method *read_method(const IlSource *source, MdToken token, Error *error) {
    return resolve_method(source->scope.module, token, source->scope.context, error);
}

static Field *read_field(const IlSource *source, MdToken token, Error *error) {
    return resolve_field(source->scope.module, token, source->scope.context, error);
}

static const Signature *read_signature(const IlSource *source, MdToken token, Error *error) {
    Bytes blob;
    return read_signature_blob(source, token, &blob, error)
               ? resolve_method_signature(source->scope, blob, source->arena, error)
               : NULL;
}

static bool read_string(const IlSource *source, MdToken token, Bytes *utf16, Error *error) {
    *utf16 = md_user_string(module_metadata(source->scope.module), token);
    return utf16->data || bad_token(error, "No string associated with token.");
}

bool il_source_of_method(Method *method, IlSource *source, Error *error) {
    if (method->kind == METHOD_DYNAMIC)
        return ((const IlProvider *)method_dynamic_payload(method))->read_source(method, source, error);
    Module *module = method_module(method);
    *source = (IlSource){
        .scope = {.loader = module->loader, .module = module, .context = method_context(method)},
        .locals = read_locals,
        .token_kind = read_token_kind,
        .type = read_type,
        .method = read_method,
        .field = read_field,
        .signature = read_signature,
        .string = read_string,
    };
    return md_method_body(module_metadata(module), method->token, &source->body, error);
}

bool il_has_tail_call(Method *method) {
    MdBody body;
    Error error;
    if (method->kind != METHOD_DECLARED ||
        !md_method_body(module_metadata(method_module(method)), method->token, &body, &error))
        return false;
    IlInstruction instruction = {0};
    while (instruction.next < body.il.size && il_decode(body.il, instruction.next, &instruction, &error))
        if (instruction.prefixes & IL_TAIL)
            return true;
    return false;
}
