/* A blob, read as each kind of signature in the scope of a method. */
#include "fuzz.h"
#include "metadata/body.h"
#include "metadata/signature.h"
#include "types/cast.h"
#include "types/name.h"

static void seed(Module *module, MdToken method) {
    const MdImage *image = module_metadata(module);
    fuzz_add_seed(module, method, md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE));
    MdToken specification = md_token(MD_TABLE_TYPE_SPEC, md_token_row(method));
    fuzz_add_seed(module, method, md_get_blob(image, specification, MD_TYPE_SPEC_SIGNATURE));
    MdBody body;
    Error error;
    if (md_method_body(image, method, &body, &error))
        fuzz_add_seed(module, method, md_get_blob(image, body.locals, MD_STAND_ALONE_SIG_SIGNATURE));
}

int LLVMFuzzerInitialize(UNUSED int *count, UNUSED char ***arguments) {
    fuzz_each_method(seed);
    return 0;
}

static void use_type(Type *type, Type *other) {
    Text name = {0};
    type_write_name(&name, type, NAME_NAMESPACE | NAME_FULL_INSTANTIATION | NAME_ASSEMBLY);
    text_free(&name);
    Error error;
    if (type_check_constraints(type, &error))
        type_may_cast_to(type, other);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes blob = {data, size};
    Method *method = fuzz_choose_method(&blob);
    if (!method)
        return 0;
    Module *module = method_module(method);
    SignatureScope scope = {module->loader, module, method_context(method), false};
    MdReader reader = md_reader(blob);
    md_skip_type(&reader);
    signature_blobs_match(module, blob, module,
                          md_get_blob(module_metadata(module), method->token, MD_METHOD_DEF_SIGNATURE));
    signature_blobs_match(module, blob, module->loader->corelib, blob);

    Arena arena = {0};
    Error error;
    const Signature *signature = resolve_method_signature(scope, blob, &arena, &error);
    for (uint32_t i = 0; signature && i < signature->parameters.count; i++)
        use_type(signature->parameters.items[i], signature->result);
    Local *locals;
    uint32_t count;
    if (resolve_locals(scope, blob, &arena, &locals, &count, &error))
        for (uint32_t i = 0; i < count; i++)
            use_type(locals[i].type, locals[0].type);
    Type *type = resolve_type_signature(scope, &blob, &error);
    if (type)
        use_type(type, method->owner);
    arena_free(&arena);
    return 0;
}
