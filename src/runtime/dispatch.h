/* Virtual calls and casts at run time. These are the slow paths of generated code, and the whole of the interpreter's.
 * Objects are not null unless a comment allows it. */
#pragma once

#include "runtime/object.h"

/* A type's cache of answers, keyed by an interface or generic virtual Method, giving an entry point, or by a Type,
 * giving 1 or 0 for whether the type casts to it. Generated code looks only at the entry that lies
 * `key->hash & byte_mask` bytes into `entries`, and reads its key first, acquiring. An entry never changes while its
 * key can be asked for; a table that grows is replaced. To save a dependent load it takes the mask from
 * Type.dispatch_mask, which it reads before the table and which is written after it, so that it is never too wide. */
typedef struct DispatchEntry {
    const void *key;
    void *value;
} DispatchEntry;

typedef struct DispatchTable {
    uint64_t byte_mask; /* (capacity - 1) * sizeof(DispatchEntry) */
    uint64_t count;
    DispatchEntry entries[];
} DispatchTable;

/* What every type starts with: a DispatchTable of one empty entry, never written. */
extern const uint64_t runtime_empty_dispatch_table[4];

/* Gives a type that has just been loaded its vtable, dispatch table and dictionary. */
void runtime_prepare_dispatch(Type *type);
/* `hash` is the key's. The first finds NULL when there is no answer yet, and takes no lock. */
const DispatchEntry *runtime_dispatch_find(const Type *type, const void *key, uint64_t hash);
void runtime_dispatch_add(Type *type, const void *key, uint64_t hash, void *value);
/* Removes the keys whose lifetimes are over. */
void runtime_dispatch_forget_unloaded(void);

/* The declared method that a call of any virtual method reaches, IDynamicInterfaceCastable's choice included. */
Method *runtime_resolve_virtual(Object *object, Method *method);
void *runtime_find_dynamic(Object *object, Method *method);
/* A vtable slot that has not been called yet holds a stub, which passes its slot number here in the scratch register.
 * The slot is then filled and the call goes on. So what a slot holds may be called, but is no function pointer. */
void runtime_slot_stub_entry(void);
void *runtime_find_virtual(Object *object, uint32_t slot);

/* type_casts_to with a cache, except that a T is taken for a Nullable<T>, as its box is one. */
bool runtime_casts_to(Type *from, Type *to);
_Noreturn void runtime_throw_invalid_cast(Type *from, Type *to);

/* `object` may be null for the first two and the last. */
int32_t runtime_is_instance(Object *object, Type *type);
void runtime_check_cast(Object *object, Type *type);
void runtime_check_unbox(Object *object, Type *type);
void runtime_check_element(Array *array, Object *object);
