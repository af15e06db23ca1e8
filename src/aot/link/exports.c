#include "aot/link/exports.h"

#include "ir/marshal/plan.h"
#include "metadata/attribute.h"
#include "types/name.h"

#include <string.h>

/* NULL unless the method is exported. */
static const char *exported_name(Arena *arena, const MdImage *image, MdToken method) {
    MdToken attribute =
        md_find_attribute(image, method, "System.Runtime.InteropServices", "UnmanagedCallersOnlyAttribute");
    MdNamedArgument argument;
    if (!attribute || !md_find_named_argument(md_attribute_arguments(image, attribute), "EntryPoint", &argument))
        return NULL;
    Bytes name = md_read_attribute_string(&argument.value);
    return name.data ? arena_substring(arena, name.data, name.size) : NULL;
}

static bool refuse(Arena *arena, const Export *export, const char *reason, Error *error) {
    reason = arena_string(arena, reason);
    Text method = {0};
    method_write_name(&method, export->method);
    error_set(error, ERROR_MARSHAL_DIRECTIVE, "%s cannot be exported as '%s': %s", text_string(&method), export->name,
              reason);
    text_free(&method);
    return false;
}

static bool check(Arena *arena, const Exports *earlier, const Export *export, Error *error) {
    Method *method = export->method;
    if (!c_is_identifier(export->name))
        return refuse(arena, export, "that is no name for a C function; change its EntryPoint", error);
    ARRAY_EACH (other, earlier)
        if (!strcmp(other->name, export->name))
            return refuse(arena, export, "another method has that EntryPoint; change one of them", error);
    if (!method_is_static(method) || method->traits & TRAIT_OPEN)
        return refuse(arena, export, "it must be static, and not generic", error);
    const Signature *signature = method_signature(method, error);
    if (!signature || !marshal_plan_callback(arena, method, signature, error))
        return refuse(arena, export, error->message, error);
    return true;
}

bool exports_find(Exports *exports, Arena *arena, Module *module, Error *error) {
    if (!module_open(module, error))
        return false;
    const MdImage *image = module_metadata(module);
    MD_EACH (token, md_all_rows(image, MD_TABLE_METHOD_DEF)) {
        Export export = {.name = exported_name(arena, image, token)};
        if (!export.name)
            continue;
        export.method = resolve_method(module, token, (GenericContext){0}, error);
        if (!export.method || !check(arena, exports, &export, error))
            return false;
        ARRAY_PUSH(arena, exports, export);
    }
    return exports->count || error_set(error, ERROR_BAD_PROJECT,
                                       "a library of it would export nothing; give a static method the attribute "
                                       "[UnmanagedCallersOnly(EntryPoint = \"name\")]");
}
