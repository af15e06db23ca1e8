/* Dispatch tables, as generated code reads them. */
#include "common/fixtures.h"
#include "runtime/dispatch.h"
#include "support/hash.h"

#include <pthread.h>

enum { KEY_COUNT = 2000, FEW_KEYS = 6 };

static Method keys[KEY_COUNT];

static Type fresh_type(void) {
    return (Type){.dispatch = (DispatchTable *)runtime_empty_dispatch_table};
}

static void add(Type *type, Method *key) {
    runtime_dispatch_add(type, key, key->hash, &key->entry);
}

static bool has(const Type *type, Method *key) {
    const DispatchEntry *entry = runtime_dispatch_find(type, key, key->hash);
    return entry && entry->value == &key->entry;
}

static bool inline_code_finds(const Type *type, const Method *key) {
    const DispatchTable *table = type->dispatch;
    return table->entries[(key->hash & table->byte_mask) / sizeof(DispatchEntry)].key == key;
}

static int hash_keys(UNUSED void **state) {
    for (size_t i = 0; i < KEY_COUNT; i++)
        keys[i].hash = hash_combine(1, i);
    return 0;
}

static void inline_code_finds_nearly_every_key(UNUSED void **state) {
    size_t found = 0, count = 0;
    for (size_t first = 0; first + FEW_KEYS <= KEY_COUNT; first += FEW_KEYS) {
        Type type = fresh_type();
        for (size_t i = 0; i < FEW_KEYS; i++)
            add(&type, &keys[first + i]);
        for (size_t i = 0; i < FEW_KEYS; i++, count++)
            found += inline_code_finds(&type, &keys[first + i]);
    }
    assert_true(found * 100 >= count * 93);
}

static void keys_with_one_hash_are_kept_in_a_bounded_table(UNUSED void **state) {
    static Method same[64];
    Type type = fresh_type();
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_false(has(&type, &same[i]));
        add(&type, &same[i]);
        add(&type, &same[i]);
    }
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_true(has(&type, &same[i]));
    assert_int_equal(type.dispatch->count, COUNT_OF(same));
    assert_true(type.dispatch->byte_mask / sizeof(DispatchEntry) < 16 * COUNT_OF(same));
}

/* Returns the type if a key that it had added was ever missing. */
static void *add_all(void *type) {
    for (size_t i = 0; i < KEY_COUNT; i++) {
        add(type, &keys[i]);
        if (!has(type, &keys[i]) || !has(type, &keys[i / 2]))
            return type;
    }
    return NULL;
}

static void no_key_is_lost_while_other_threads_grow_the_table(UNUSED void **state) {
    Type type = fresh_type();
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_all, &type), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failure;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    assert_int_equal(type.dispatch->count, KEY_COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(inline_code_finds_nearly_every_key),
                                       cmocka_unit_test(keys_with_one_hash_are_kept_in_a_bounded_table),
                                       cmocka_unit_test(no_key_is_lost_while_other_threads_grow_the_table)};
    return cmocka_run_group_tests(tests, hash_keys, NULL);
}
