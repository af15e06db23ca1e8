#include "aot/search/interop.h"

#include "ir/marshal/plan.h"

#include <string.h>

typedef enum InteropUse { USE_STRUCTS = 1 << 0, USE_CALLBACKS = 1 << 1, USE_NATIVE_DELEGATES = 1 << 2 } InteropUse;

static const struct {
    const char *symbol;
    InteropUse use;
} functions[] = {
    {"corelib_find_struct_marshalling", USE_STRUCTS},
    {"corelib_function_for_delegate", USE_CALLBACKS},
    {"corelib_delegate_for_function", USE_NATIVE_DELEGATES},
};

static bool needs_struct_stub(Type *type) {
    Arena arena = {0};
    Error ignored;
    const StructLayout *layout = marshal_layout(&(Planner){.arena = &arena}, type, &ignored);
    bool needs = layout && !layout->is_blittable && !layout->refused;
    arena_free(&arena);
    return needs;
}

static void reach_stubs(const InteropStubs *stubs, Type *type, unsigned uses) {
    if (!type_has(type, TRAIT_DELEGATE)) {
        if ((uses & USE_STRUCTS) && needs_struct_stub(type))
            stubs->reach(stubs->context, method_of_struct_marshalling(type));
        return;
    }
    Method *invoke = type_find_method(type, "Invoke", NULL);
    if (invoke && (uses & USE_CALLBACKS))
        stubs->reach(stubs->context, method_variant(invoke, METHOD_CALLBACK));
    if (invoke && (uses & USE_NATIVE_DELEGATES))
        stubs->reach(stubs->context, method_variant(invoke, METHOD_DELEGATE_NATIVE));
}

void interop_note_function(InteropStubs *stubs, const NativeFunction *function) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if ((stubs->uses & functions[i].use) || strcmp(function->symbol, functions[i].symbol) != 0)
            continue;
        stubs->uses |= functions[i].use;
        MAP_EACH (entry, &stubs->types)
            reach_stubs(stubs, entry->value, functions[i].use);
    }
}

/* Marshal refuses generic types. The framework's own are marshalled by generated code, but programs borrow Action. */
static bool is_candidate(const Type *type) {
    if (type->kind != TYPE_NAMED || type->argument_count)
        return false;
    if (type->module->is_framework)
        return type_has(type, TRAIT_DELEGATE) && type_is_core(type, "System", "Action");
    return type_has(type, TRAIT_DELEGATE) || marshal_has_layout(type);
}

void interop_note_type(InteropStubs *stubs, Type *type) {
    if (!is_candidate(type) || !map_mark(&stubs->types, type))
        return;
    reach_stubs(stubs, type, stubs->uses);
}

void interop_free(InteropStubs *stubs) {
    map_free(&stubs->types);
}
