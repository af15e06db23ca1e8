/* Vtables and dispatch tables. Both start out knowing nothing, and learn from the calls that are made. */
#include "runtime/dispatch.h"

#include "platform/call.h"
#include "platform/trampoline.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/exceptions/exception.h"
#include "runtime/image.h"
#include "runtime/method.h"
#include "support/array.h"
#include "types/cast.h"
#include "types/dispatch.h"

#include <string.h>

enum {
    SMALLEST_TABLE = 4,
    /* A key that is not in its own entry costs a call each time, so a table may grow this sparse to avoid that. */
    MOST_ENTRIES_PER_KEY = 16,
};

const uint64_t runtime_empty_dispatch_table[4];

BIND_METHOD(get_interface_implementation, "System.Runtime.InteropServices.DynamicInterfaceCastableHelpers",
            "GetInterfaceImplementation", NULL);

/* By slot number. It grows under the loader's lock. */
static ARRAY(void *) slot_stubs;

/* An entry whose key may be unloaded before the type that has it. */
typedef struct Guest {
    Type *host;
    const void *key;
    const Lifetime *lifetime; /* the key's */
} Guest;

static Lock table_lock;
static ARRAY(Guest) guests;

static void **new_vtable(const Type *type) {
    uint32_t slot_count = type->slot_count;
    while (slot_stubs.count < slot_count) {
        void *stub = image_slot_stub(slot_stubs.count);
        if (!stub) // NOLINTNEXTLINE(performance-no-int-to-ptr): the value of this trampoline is a number
            stub = trampoline_new(runtime_slot_stub_entry, (void *)(uintptr_t)slot_stubs.count);
        ARRAY_PUSH(NULL, &slot_stubs, stub);
    }
    size_t size = slot_count * sizeof(void *);
    return memcpy(runtime_allocate(type_lifetime(type), size), slot_stubs.items, size);
}

static void **vtable_for(Type *type) {
    if (type->canonical != type && type->canonical->vtable)
        return type->canonical->vtable;
    if (type_is_array(type) && type->parent->vtable)
        return type->parent->vtable;
    bool can_have_objects = !type_has(type, TRAIT_INTERFACE | TRAIT_BYREF_LIKE);
    return can_have_objects && type->slot_count ? new_vtable(type) : NULL;
}

static void **dictionary_for(Type *type) {
    uint32_t size = type->canonical->dictionary_size;
    if (size > (type->parent ? type->parent->canonical->dictionary_size : 0))
        return runtime_allocate(type_lifetime(type), size * sizeof(void *));
    return type->parent ? type->parent->dictionary : NULL;
}

void runtime_prepare_dispatch(Type *type) {
    type->dispatch = (DispatchTable *)runtime_empty_dispatch_table;
    if (type_has(type, TRAIT_OPEN | TRAIT_PLACEHOLDER))
        return;
    type->vtable = vtable_for(type);
    type->dictionary = dictionary_for(type);
}

static void **writable_vtable(Type *type) {
    void **vtable = LOAD_ACQUIRE(type->vtable);
    if (!image_is_blank_vtable(vtable))
        return vtable;
    size_t size = type->slot_count * sizeof(void *);
    void **own = type->canonical == type ? memcpy(runtime_allocate(type_lifetime(type), size), vtable, size)
                                         : writable_vtable(type->canonical);
    bool is_first = __atomic_compare_exchange_n(&type->vtable, &vtable, own, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return is_first ? own : vtable;
}

/* The canonical form's method serves every type that shares the vtable, as it finds its context in the object. */
void *runtime_find_virtual(Object *object, uint32_t slot) {
    void **vtable = writable_vtable(object->type);
    /* A loop may go on using the blank vtable that it read before it began. */
    void *entry = LOAD_ACQUIRE(vtable[slot]), *stub = image_slot_stub(slot);
    if (stub && entry != stub)
        return entry;
    Method *method = OR_THROW(type_slot_method, object->type->canonical, slot);
    entry = runtime_entry(method_for_object(method));
    STORE_RELEASE(vtable[slot], entry);
    return entry;
}

static __attribute__((used)) const void *fill_slot(IncomingCall *call) {
    Object *object;
    memcpy((void *)&object, &call->registers.integers[0], sizeof(Object *));
    return runtime_find_virtual(object, (uint32_t)(uintptr_t)call->scratch);
}

CALL_ENTRY_STUB(runtime_slot_stub_entry, fill_slot)

static size_t capacity_of(const DispatchTable *table) {
    return table->byte_mask / sizeof(DispatchEntry) + 1;
}

static DispatchEntry *probe(DispatchTable *table, uint64_t hash, size_t step) {
    return &table->entries[((hash + step * sizeof(DispatchEntry)) & table->byte_mask) / sizeof(DispatchEntry)];
}

const DispatchEntry *runtime_dispatch_find(const Type *type, const void *key, uint64_t hash) {
    DispatchTable *table = LOAD_ACQUIRE(type->dispatch);
    for (size_t step = 0; step < capacity_of(table); step++) {
        const DispatchEntry *entry = probe(table, hash, step);
        const void *found = LOAD_ACQUIRE(entry->key);
        if (found == key)
            return entry;
        if (!found)
            break;
    }
    return NULL;
}

static void insert(DispatchTable *table, uint64_t hash, DispatchEntry entry) {
    size_t step = 0;
    while (probe(table, hash, step)->key)
        step++;
    probe(table, hash, step)->value = entry.value;
    STORE_RELEASE(probe(table, hash, step)->key, entry.key);
    table->count++;
}

/* Only a Type has 0 or 1 for its value. */
static bool is_cast(DispatchEntry entry) {
    return (uintptr_t)entry.value <= 1;
}

static uint64_t hash_of(DispatchEntry entry) {
    return is_cast(entry) ? ((const Type *)entry.key)->hash : ((const Method *)entry.key)->hash;
}

/* Readers take no lock, so the old table stays. All the old ones together are smaller than the last. */
static DispatchTable *doubled(const Type *type) {
    const DispatchTable *old = type->dispatch;
    size_t capacity = MAX(2 * capacity_of(old), (size_t)SMALLEST_TABLE);
    DispatchTable *table = memory_allocate(sizeof *table + capacity * sizeof(DispatchEntry));
    lifetime_adopt(type_lifetime(type), table, 0, free);
    table->byte_mask = (capacity - 1) * sizeof(DispatchEntry);
    for (size_t i = 0; i < capacity_of(old); i++)
        if (old->entries[i].key)
            insert(table, hash_of(old->entries[i]), old->entries[i]);
    return table;
}

static bool must_grow(DispatchTable *table, uint64_t hash) {
    size_t keys = table->count + 1;
    return capacity_of(table) < 2 * keys ||
           (probe(table, hash, 0)->key && 2 * capacity_of(table) <= MOST_ENTRIES_PER_KEY * keys);
}

void runtime_dispatch_add(Type *type, const void *key, uint64_t hash, void *value) {
    lock_acquire(&table_lock);
    if (!runtime_dispatch_find(type, key, hash)) {
        while (must_grow(type->dispatch, hash))
            STORE_RELEASE(type->dispatch, doubled(type));
        STORE_RELEASE(type->dispatch_mask, (uint32_t)type->dispatch->byte_mask);
        DispatchEntry entry = {key, value};
        insert(type->dispatch, hash, entry);
        const Lifetime *lifetime = is_cast(entry) ? type_lifetime(key) : method_lifetime(key);
        if (!lifetime_may_point(type_lifetime(type), lifetime))
            ARRAY_PUSH(NULL, &guests, (Guest){type, key, lifetime});
    }
    lock_release(&table_lock);
}

/* No reader is looking for this key. The hole may hide another, which is then found the slow way and added again. */
static void evict(DispatchTable *table, const void *key) {
    for (size_t i = 0; i < capacity_of(table); i++) {
        if (table->entries[i].key == key) {
            STORE_RELEASE(table->entries[i].key, NULL);
            table->count--;
        }
    }
}

void runtime_dispatch_forget_unloaded(void) {
    lock_acquire(&table_lock);
    uint32_t kept = 0;
    ARRAY_EACH (guest, &guests) {
        if (lifetime_is_over(guest->lifetime))
            evict(guest->host->dispatch, guest->key);
        else if (!lifetime_is_over(type_lifetime(guest->host)))
            guests.items[kept++] = *guest;
    }
    guests.count = kept;
    lock_release(&table_lock);
}

/* Calls keep the first object's answer for its whole type, as they do under CoreCLR. */
static bool object_chooses(Type *type, Method *method) {
    return type_has(type, TRAIT_DYNAMIC_CASTABLE) && type_has(method->owner, TRAIT_INTERFACE) &&
           !runtime_casts_to(type, method->owner);
}

Method *runtime_resolve_virtual(Object *object, Method *method) {
    Type *type = object->type;
    if (object_chooses(type, method)) {
        Object *(*choose)(Object *, Object *) = bound_entry(&get_interface_implementation);
        type = runtime_type_from_object(choose(object, runtime_type_object(method->owner)));
    }
    return OR_THROW(type_dispatch, type, method);
}

static void *find_prebuilt_call(const Type *type, const Method *method) {
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        if (interfaces.items[i] == method->owner && method->kind == METHOD_DECLARED)
            return image_ask(QUESTION_INTERFACE_CALL, image_call_subject(type->canonical->hash, i, method->token));
    return NULL;
}

void *runtime_find_dynamic(Object *object, Method *method) {
    const DispatchEntry *known = runtime_dispatch_find(object->type, method, method->hash);
    if (LIKELY(known))
        return known->value;
    void *entry = find_prebuilt_call(object->type, method);
    if (entry) {
        runtime_dispatch_add(object->type, method, method->hash, entry);
        return entry;
    }
    Method *target = runtime_resolve_virtual(object, method);
    entry = runtime_entry(method_for_object(target));
    /* What an object chose need not last as long as its type. */
    if (!method_lifetime(target) || !object_chooses(object->type, method))
        runtime_dispatch_add(object->type, method, method->hash, entry);
    return entry;
}
