#include "types/rows.h"

#include "types/internal.h"

Module *resolve_type_row(Module *module, MdToken type, MdToken *row) {
    HOLD_LOADER(module->loader);
    const Definition *definition = module_definition_if_any(module, type);
    if (!definition)
        return NULL;
    *row = definition->token;
    return definition->module;
}

Module *resolve_member_row(Module *module, MdToken reference, Module *parent_module, MdToken parent, MdToken *row) {
    HOLD_LOADER(module->loader);
    Definition *definition = module_definition_if_any(parent_module, parent);
    MemberRow member;
    Error ignored;
    if (!definition || !definition_prepare(definition, &ignored) ||
        !find_referenced_member(module, reference, definition, &member, &ignored))
        return NULL;
    *row = member.token;
    return member.owner->module;
}
