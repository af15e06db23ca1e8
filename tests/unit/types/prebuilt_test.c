/* Types and methods that come from an executable have no details, and the loader must work with them all the same. */
#include "support/map.h"
#include "types/abi.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/framework.h"
#include "types/sharing.h"

static const char *const DICTIONARY = "System.Collections.Generic.Dictionary`2[System.String,System.DateTime]";

static Map types;
static Method *prebuilt_method;
static Loader *loader;
static uint32_t announced;

static void remember(void *context UNUSED, Type *type) {
    /* The host hears of a type once, after those that its vtable comes from. */
    assert_null(map_get(&types, type->hash));
    assert_true(!type->parent || map_get(&types, type->parent->hash));
    assert_true(type->canonical == type || map_get(&types, type->canonical->hash));
    assert_int_not_equal(type->state, TYPE_STATE_LOADED);
    map_put(&types, type->hash, type);
}

static void count(void *context UNUSED, Type *type) {
    assert_null(map_get(&types, type->hash));
    announced++;
}

static Type *find_type(void *context UNUSED, uint64_t hash) {
    return map_get(&types, hash);
}

/* Answers every hash alike, as a collision would. */
static Method *find_method(void *context UNUSED, uint64_t hash UNUSED) {
    return prebuilt_method;
}

/* Starts the loader again, keeping of its first life only what an executable would. */
static int build_ahead(void **state UNUSED) {
    static Loader first_life;
    loader = test_new_loader((LoaderHost){.type_loaded = remember});
    prebuilt_method = test_method(test_type(loader->corelib, DICTIONARY), "TryGetValue", NULL);
    test_type(loader->corelib, "System.Nullable`1[System.Double]");
    test_type(loader->corelib, "System.Span`1[System.String]");
    test_type(loader->corelib, "System.String[]");
    MAP_EACH (entry, &types)
        ((Type *)entry->value)->details = NULL;
    prebuilt_method->details = NULL;
    loader->corelib->details = NULL;
    first_life = *loader;
    LoaderHost host = first_life.host;
    host.find_prebuilt_type = find_type;
    host.find_prebuilt_method = find_method;
    host.type_loaded = count;
    Error error;
    return !loader_start(loader, first_life.target, host, &error);
}

static Type *find(const char *name) {
    return test_type(loader->corelib, name);
}

static void identifying_finds_what_was_prebuilt(void **state UNUSED) {
    Type *dictionary = find(DICTIONARY);
    assert_ptr_equal(dictionary, prebuilt_method->owner);
    assert_int_equal(announced, 0);
    assert_ptr_equal(test_method(dictionary, "TryGetValue", NULL), prebuilt_method);
    assert_ptr_not_equal(test_method(dictionary, "Clear", NULL), prebuilt_method);
}

static void hashes_are_the_same_in_another_loader(void **state UNUSED) {
    Type *again = test_type(NULL, DICTIONARY);
    assert_int_equal(again->hash, prebuilt_method->owner->hash);
    assert_int_equal(test_method(again, "TryGetValue", NULL)->hash, prebuilt_method->hash);
}

static void layouts_are_made_again(void **state UNUSED) {
    assert_int_equal(type_find_field(find("System.Nullable`1[System.Double]"), "value")->offset, 8);
    assert_int_equal(abi_classify(find("System.Nullable`1[System.Double]")).parts[1].scalar, SCALAR_FLOAT64);
    assert_true(type_holds_byrefs(find("System.Span`1[System.String]")));
    assert_int_equal(type_find_field(find(DICTIONARY), "_count")->offset,
                     type_find_field(test_type(NULL, DICTIONARY), "_count")->offset);
}

static void slots_and_signatures_are_made_again(void **state UNUSED) {
    Error error;
    Type *interface = find("System.Collections.Generic.IReadOnlyDictionary`2[System.String,System.DateTime]");
    assert_ptr_equal(type_dispatch(find(DICTIONARY), test_method(interface, "TryGetValue", NULL), &error),
                     prebuilt_method);
    assert_ptr_equal(type_slot_method(find(DICTIONARY), method_slot(prebuilt_method), &error), prebuilt_method);
    assert_string_equal(test_type_name(method_signature(prebuilt_method, &error)->parameters.items[1]),
                        "System.DateTime&");
    assert_ptr_equal(method_canonical(prebuilt_method)->owner, find(DICTIONARY)->canonical);
    assert_string_equal(test_method_name(method_definition(prebuilt_method)),
                        "System.Collections.Generic.Dictionary`2[TKey,TValue].TryGetValue");
}

static void new_types_build_on_prebuilt_ones(void **state UNUSED) {
    Type *other = find("System.Collections.Generic.Dictionary`2[System.Version,System.DateTime]");
    assert_ptr_equal(other->canonical, find(DICTIONARY)->canonical);
    assert_int_equal(other->data_size, other->canonical->data_size);
    assert_true(type_casts_to(find("System.String[]"), find("System.Collections.Generic.IList`1[System.Object]")));
    assert_true(announced > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identifying_finds_what_was_prebuilt),
        cmocka_unit_test(hashes_are_the_same_in_another_loader),
        cmocka_unit_test(layouts_are_made_again),
        cmocka_unit_test(slots_and_signatures_are_made_again),
        cmocka_unit_test(new_types_build_on_prebuilt_ones),
    };
    return cmocka_run_group_tests(tests, build_ahead, NULL);
}
