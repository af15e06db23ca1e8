/* Finds the bytecode behind a code address, and the exact method behind a canonical one. Answers are kept for good in
 * one table, which is read without a lock. */
#pragma once

#include "interp/bytecode.h"

typedef struct Callee {
    const void *subject; /* a code address, or with a context a canonical Method */
    const void *context; /* a Type, a Method or NULL */
    Method *method;      /* NULL when the address must be called as code */
    uint64_t layout;     /* of the method, or LAYOUT_NONE */
    bool needs_this;     /* the method is canonical, and `this` tells the exact one */
    struct Callee *next;
} Callee;

enum { CALLEE_BUCKET_BITS = 13, LAYOUT_NONE = 0 };

extern Callee *interp_callees[1 << CALLEE_BUCKET_BITS];

/* Equal for shapes whose words the interpreter can pass from one to the other as they are. Never LAYOUT_NONE. */
uint64_t interp_layout_of(const Shape *shape);
/* Preserves errno. */
const Callee *interp_add_callee(const void *subject, const void *context);

static inline Callee **interp_callee_bucket(const void *subject, const void *context) {
    uint64_t hash = ((uintptr_t)subject + (uintptr_t)context) * 0x9E3779B97F4A7C15U;
    return &interp_callees[hash >> (64 - CALLEE_BUCKET_BITS)];
}

static inline const Callee *interp_callee(const void *subject, const void *context) {
    for (const Callee *callee = LOAD_ACQUIRE(*interp_callee_bucket(subject, context)); callee; callee = callee->next) {
        if (LIKELY(callee->subject == subject && callee->context == context))
            return callee;
    }
    return interp_add_callee(subject, context);
}

/* NULL when the site has to call `address` as code. */
static inline const Bytecode *interp_bytecode_at(const void *address, const CallSite *site, const Word *words) {
    const Callee *callee = interp_callee(address, NULL);
    if (callee->layout != site->layout)
        return NULL;
    if (callee->needs_this) {
        const Object *object = words[site->arguments[0]].pointer;
        if (!object)
            return NULL;
        callee = interp_callee(callee->method, object->type);
    }
    return LOAD_ACQUIRE(callee->method->bytecode);
}
