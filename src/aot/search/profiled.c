#include "aot/search/profiled.h"

#include "metadata/tables.h"

enum { LEEWAY_OF_RECORDED_PATH = 3 };

static bool is_listed(const Guide *guide, Method *method) {
    return guide_first_use(guide, method) != GUIDE_NOT_LISTED;
}

/* Other tools' profiles list no stubs. */
bool profiled_wants(const Guide *guide, Method *method, uint8_t leeway) {
    if (leeway || is_listed(guide, method))
        return true;
    switch (method->kind) {
    case METHOD_UNBOXING:
    case METHOD_INSTANTIATING:
    case METHOD_CALLBACK:
        return is_listed(guide, method_variant(method, METHOD_DECLARED));
    default:
        return method->kind == METHOD_DELEGATE_OPEN;
    }
}

uint8_t profiled_leeway(const IrFunction *function, const IrBlock *block, uint8_t leeway) {
    if (block->last->operation == IR_UNREACHABLE)
        return 0;
    if (ir_has_runs(function))
        return block->runs > 0 ? LEEWAY_OF_RECORDED_PATH : 0;
    return leeway ? leeway - 1 : 0;
}

bool profiled_may_be_reflected_on(const Method *method) {
    if (!method_module(method)->is_framework)
        return true;
    uint32_t flags = md_get(module_metadata(method_module(method)), method->owner->token, MD_TYPE_DEF_FLAGS);
    uint32_t visibility = flags & MD_TYPE_VISIBILITY_MASK;
    return method_is_constructor(method) || ((method->attributes & MD_ACCESS_MASK) == MD_ACCESS_PUBLIC &&
                                             (visibility == MD_TYPE_PUBLIC || visibility == MD_TYPE_NESTED_PUBLIC));
}
