/* Finds the bytecode behind a code address or a virtual call, and the exact method behind a canonical one. Answers are
 * kept in one table, which is read without a lock, and a call site remembers the first that lasts as long as it does.
 */
#pragma once

#include "interp/bytecode.h"
#include "support/hash.h"

/* The question is one of: a code address alone; a canonical Method and its context; a selector and a Type. */
typedef struct Callee {
    const void *subject;
    const void *context;
    Method *method;         /* NULL when the callee is not interpreted */
    uint64_t layout;        /* of the method, or LAYOUT_NONE */
    const void *code;       /* for a selector; NULL when each object answers for itself */
    bool needs_this;        /* the method is canonical, and `this` tells the exact one */
    Lifetime *lifetimes[2]; /* the answer is forgotten when either is over */
    struct Callee *next;
} Callee;

/* A selector names a vtable slot, or what IR_FIND_DYNAMIC looks for. Its tag sets it apart from a Method. */
enum { SELECTOR_SLOT = 1, SELECTOR_METHOD = 2, SELECTOR_TAG_BITS = 2 };

static inline const void *selector_of_slot(uint32_t slot) {
    return (const void *)((uintptr_t)slot << SELECTOR_TAG_BITS | SELECTOR_SLOT);
}

static inline const void *selector_of_method(const Method *method) {
    return (const uint8_t *)method + SELECTOR_METHOD;
}

enum { CALLEE_BUCKET_BITS = 13, LAYOUT_NONE = 0 };

extern Callee *interp_callees[1 << CALLEE_BUCKET_BITS];

/* Equal for shapes whose words the interpreter can pass from one to the other as they are. Never LAYOUT_NONE. */
uint64_t interp_layout_of(const Shape *shape);
/* What a call site starts with: the answer to no question. */
extern const Callee interp_no_callee;

/* These preserve errno. */
const Callee *interp_add_callee(const void *subject, const void *context);
const Callee *interp_add_override(const void *selector, Object *object);
const void *interp_select_code(const void *selector, Object *object);

void interp_forget_unloaded_callees(void);

static inline Callee **interp_callee_bucket(const void *subject, const void *context) {
    return &interp_callees[hash_spread((uintptr_t)subject + (uintptr_t)context, CALLEE_BUCKET_BITS)];
}

static inline const Callee *interp_find_callee(const void *subject, const void *context) {
    const Callee *callee = LOAD_ACQUIRE(*interp_callee_bucket(subject, context));
    while (callee && UNLIKELY(callee->subject != subject || callee->context != context))
        callee = LOAD_ACQUIRE(callee->next);
    return callee;
}

static inline const Callee *interp_callee(const void *subject, const void *context) {
    const Callee *callee = interp_find_callee(subject, context);
    return LIKELY(callee) ? callee : interp_add_callee(subject, context);
}

/* A site is written only once, so threads that see different callees do not fight over it. */
static inline const Callee *interp_remember(CallSite *site, const Callee *callee) {
    if (UNLIKELY(site->first_callee == &interp_no_callee) && lifetime_may_point(site->lifetime, callee->lifetimes[0]) &&
        lifetime_may_point(site->lifetime, callee->lifetimes[1]))
        STORE_RELEASE(site->first_callee, callee);
    return callee;
}

static inline const Callee *interp_override(CallSite *site, Object *object) {
    const Callee *callee = LOAD_ACQUIRE(site->first_callee);
    if (LIKELY(callee->context == object->type))
        return callee;
    callee = interp_find_callee(site->selector, object->type);
    return interp_remember(site, LIKELY(callee) ? callee : interp_add_override(site->selector, object));
}

/* NULL when the site has to call `address` as code. */
static inline const Bytecode *interp_bytecode_at(const void *address, CallSite *site, const Word *words) {
    const Callee *callee = LOAD_ACQUIRE(site->first_callee);
    if (UNLIKELY(callee->subject != address))
        callee = interp_remember(site, interp_callee(address, NULL));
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
