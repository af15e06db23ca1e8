/* Lists what an executable with no IL might miss. */
#include "aot/image/image.h"

#include "metadata/attribute.h"
#include "metadata/body.h"
#include "types/name.h"
#include "types/rows.h"

static void warn_of_stub(const Compilation *compilation, const Method *method) {
    const MdImage *metadata = module_metadata(method_module(method));
    if (method->kind != METHOD_DECLARED || !md_get(metadata, method->token, MD_METHOD_DEF_RVA) ||
        md_body_is_trimmed(metadata, method->token))
        return;
    Error warning;
    error_set(&warning, ERROR_TRIMMED,
              "Compiled code refers to this method, which is not compiled and will throw with --no-interpreter.");
    compilation_warn_of_method(compilation, method, &warning);
}

/* The library marks what makes new code or new instantiations. */
static void warn_of_dynamic_code(const Compilation *compilation, Module *module, MdToken reference) {
    MdToken parent = 0, member = 0;
    Module *home = resolve_type_row(module, md_get(module_metadata(module), reference, MD_MEMBER_REF_CLASS), &parent);
    home = home ? resolve_member_row(module, reference, home, parent, &member) : NULL;
    if (!home || !md_find_attribute(module_metadata(home), member, "System.Diagnostics.CodeAnalysis",
                                    "RequiresDynamicCodeAttribute"))
        return;
    Text name = {0};
    md_append_type_path(&name, module_metadata(home), md_owner(module_metadata(home), member), '+');
    text_format(&name, ".%s", md_get_string(module_metadata(module), reference, MD_MEMBER_REF_NAME));
    Error warning;
    error_set(&warning, ERROR_TRIMMED,
              "This assembly calls this method, which may need code that is not compiled and then throws with "
              "--no-interpreter.");
    compilation_warn_of_member(compilation, module, text_string(&name), &warning);
    text_free(&name);
}

void image_warn_of_missing_code(const ImageWriter *writer) {
    const Compilation *compilation = writer->compilation;
    ARRAY_EACH (method, &writer->stubs.items)
        warn_of_stub(compilation, *method);
    ARRAY_EACH (module, &compilation->assemblies)
        if (!(*module)->is_framework)
            MD_EACH (reference, md_all_rows(module_metadata(*module), MD_TABLE_MEMBER_REF))
                warn_of_dynamic_code(compilation, *module, reference);
}
