#include "aot/search/delegate_targets.h"

#include "support/array.h"
#include "support/hash.h"
#include "types/sharing.h"

#include <string.h>

typedef ARRAY(Method *) Methods;

static uint64_t signature_key(Method *method) {
    Error ignored;
    const Signature *signature = method_signature(method, &ignored);
    uint64_t key = signature ? signature->result->hash : 0;
    for (uint32_t i = 0; signature && i < signature->parameters.count; i++)
        key = hash_combine(key, signature->parameters.items[i]->hash);
    return key;
}

/* The address of shared code does not tell which instantiation a delegate calls. */
void delegate_targets_add(DelegateTargets *targets, Method *method) {
    if (method->kind != METHOD_DECLARED || method_is_static(method) || type_has(method->owner, TRAIT_VALUE_TYPE) ||
        method_context_kind(method) != CONTEXT_NONE || !map_mark(&targets->seen, method))
        return;
    uint64_t key = signature_key(method);
    Methods *methods = map_get(&targets->by_signature, key);
    if (!methods) {
        methods = ARENA_NEW(&targets->arena, Methods);
        map_put(&targets->by_signature, key, methods);
    }
    ARRAY_PUSH(&targets->arena, methods, method);
}

uint32_t delegate_targets_list(const DelegateTargets *targets, Type *delegate, Method **methods, uint32_t capacity) {
    Method *invoke = type_find_method(delegate, "Invoke", NULL);
    const Methods *found = invoke ? map_get(&targets->by_signature, signature_key(invoke)) : NULL;
    if (!found || found->count > capacity)
        return 0;
    memcpy(methods, found->items, found->count * sizeof(Method *));
    return found->count;
}

void delegate_targets_free(DelegateTargets *targets) {
    map_free(&targets->by_signature);
    map_free(&targets->seen);
    arena_free(&targets->arena);
}
