/* AssemblyBuilder and ModuleBuilder: a dynamic assembly, and the tokens by which it refers to things. */
#include "corelib/emit/internal.h"

#include "corelib/loading/loading.h"
#include "runtime/collectible.h"

#include <string.h>

BIND_METHOD(new_guid, "System.Guid", "NewGuid", "");

/* In a collectible context the assembly lasts as long as the context, whatever its access. */
void emit_create_assembly(Object **context, const AssemblyNameParts *parts, uint32_t hash_algorithm, int32_t access,
                          Object **result) {
    enum { SHA1 = 0x8004, COLLECT = 0x8, USUAL_SIZE = 16 << 10 };
    MdAssemblyName name = reflection_name_from_parts(parts);
    if (!*name.name)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "ArgumentNull_AssemblyNameName", NULL);
    for (size_t i = 0; i < COUNT_OF(name.version); i++)
        if (name.version[i] == UINT16_MAX)
            name.version[i] = 0;
    MdGuid mvid;
    runtime_invoke(bound_method(&new_guid), NULL, &mvid);

    MdImage *image = md_create(&name, hash_algorithm ? hash_algorithm : SHA1, "RefEmit_InMemoryManifestModule", mvid);
    Module *module = loading_new_dynamic(md_assembly_name(image).name, *context, access & COLLECT);
    module_open_emitted(module, image);
    *result = runtime_assembly_object(module);
    if (loading_has_own_lifetime(module))
        gc_group_release(module->lifetime->group, NULL);
    runtime_add_pressure(module->lifetime, USUAL_SIZE);
    loading_add_dynamic(module);
}

uint32_t emit_name(Module *module, const uint16_t *name) {
    return name ? md_add_string(module_emitted_image(module), reflection_utf8(name)) : 0;
}

uint32_t emit_blob(Module *module, const uint8_t *data, uint32_t size) {
    return md_add_blob(module_emitted_image(module), (Bytes){data, size});
}

/* Type.FullName puts a backslash before each character that means something in the name of a type. */
static const char *unescape(const char *name) {
    char *plain = reflection_scratch(strlen(name) + 1);
    for (char *out = plain; *name; *out++ = *name++)
        if (name[0] == '\\' && name[1] && strchr(",[]&*+\\", name[1]))
            name++;
    return plain;
}

MdToken emit_type_token(QCALL_MODULE(module), const uint16_t *full_name, QCALL_MODULE(home), MdToken enclosing) {
    if (!full_name)
        runtime_throw_resource("System.ArgumentNullException", "ArgumentNull_String", NULL);
    loading_depend_on_lifetime(module, home->lifetime);
    MdTypeName name = reflection_split_name(unescape(reflection_utf8(full_name)));
    return OR_THROW(module_import_type, module, home, emit_token_or_none(enclosing), name);
}

MdToken emit_member_token(QCALL_MODULE(module), QCALL_MODULE(home), MdToken parent, MdToken member) {
    return OR_THROW(module_import_member, module, parent, home, member);
}

MdToken emit_method_token(QCALL_MODULE(module), MdToken parent, Method *method) {
    if (method_module(method) == module)
        return method->token;
    return OR_THROW(module_import_member, module, parent, method_module(method), method->token);
}

MdToken emit_field_token(QCALL_MODULE(module), MdToken parent, QCALL_TYPE(owner), MdToken field) {
    if (md_token_table(parent) == MD_TABLE_TYPE_DEF)
        return field;
    return OR_THROW(module_import_member, module, parent, type_from_handle(owner)->module, field);
}

MdToken emit_described_member_token(QCALL_MODULE(module), MdToken parent, const uint16_t *name,
                                    const uint8_t *signature, uint32_t size) {
    return md_add_unique_row(module_emitted_image(module), MD_TABLE_MEMBER_REF,
                             MD_ROW([MD_MEMBER_REF_CLASS] = parent, [MD_MEMBER_REF_NAME] = emit_name(module, name),
                                    [MD_MEMBER_REF_SIGNATURE] = emit_blob(module, signature, size)));
}

MdToken emit_type_spec_token(QCALL_MODULE(module), const uint8_t *signature, uint32_t size) {
    return md_add_unique_row(module_emitted_image(module), MD_TABLE_TYPE_SPEC,
                             MD_ROW([MD_TYPE_SPEC_SIGNATURE] = emit_blob(module, signature, size)));
}

MdToken emit_method_spec_token(QCALL_MODULE(module), MdToken method, const uint8_t *arguments, uint32_t size) {
    return md_add_unique_row(
        module_emitted_image(module), MD_TABLE_METHOD_SPEC,
        MD_ROW([MD_METHOD_SPEC_METHOD] = method, [MD_METHOD_SPEC_INSTANTIATION] = emit_blob(module, arguments, size)));
}

MdToken emit_signature_token(QCALL_MODULE(module), const uint8_t *signature, uint32_t size) {
    return md_add_unique_row(module_emitted_image(module), MD_TABLE_STAND_ALONE_SIG,
                             MD_ROW([MD_STAND_ALONE_SIG_SIGNATURE] = emit_blob(module, signature, size)));
}

MdToken emit_string_token(QCALL_MODULE(module), const uint16_t *characters, uint32_t length) {
    Bytes utf16 = {(const uint8_t *)characters, length * sizeof *characters};
    MdToken token = md_add_user_string(module_emitted_image(module), utf16);
    if (!token)
        runtime_throw_new("System.BadImageFormatException", "No logical space left to create more user strings.");
    return token;
}

// clang-format off
ENTRY_POINT_AREA(module_builder,
    QCALL("AppDomain_CreateDynamicAssembly", emit_create_assembly),
    QCALL("ModuleBuilder_GetTypeRef", emit_type_token),
    QCALL("ModuleBuilder_GetMemberRef", emit_member_token),
    QCALL("ModuleBuilder_GetMemberRefOfMethodInfo", emit_method_token),
    QCALL("ModuleBuilder_GetMemberRefOfFieldInfo", emit_field_token),
    QCALL("ModuleBuilder_GetMemberRefFromSignature", emit_described_member_token),
    QCALL("ModuleBuilder_GetArrayMethodToken", emit_described_member_token),
    QCALL("ModuleBuilder_GetTokenFromTypeSpec", emit_type_spec_token),
    QCALL("TypeBuilder_DefineMethodSpec", emit_method_spec_token),
    QCALL("TypeBuilder_GetTokenFromSig", emit_signature_token),
    QCALL("ModuleBuilder_GetStringConstant", emit_string_token));
// clang-format on
