/* Identity, names, limits and members. */
#include "metadata/flags.h"
#include "types/framework.h"
#include "types/name.h"

#include <pthread.h>

#define CORELIB "System.Private.CoreLib, Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e"

static Type *type(const char *name) {
    return test_type(NULL, name);
}

static void assert_name(const Type *named, uint32_t format, const char *expected) {
    Text text = {0};
    type_write_name(&text, named, format);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static void names_are_those_of_reflection(void **state UNUSED) {
    Type *nested = type("System.Collections.Generic.List`1+Enumerator[System.Int32[,]][*]&");
    assert_name(nested, 0, "Enumerator[*]&");
    assert_name(nested, NAME_NAMESPACE, "System.Collections.Generic.List`1+Enumerator[System.Int32[,]][*]&");
    assert_name(nested, NAME_NAMESPACE | NAME_FULL_INSTANTIATION | NAME_ASSEMBLY,
                "System.Collections.Generic.List`1+Enumerator[[System.Int32[,], " CORELIB "]][*]&, " CORELIB);
    assert_name(type("System.Func`2"), NAME_NAMESPACE, "System.Func`2[T,TResult]");
    assert_name(type("System.Func`2"), NAME_NAMESPACE | NAME_FULL_INSTANTIATION, "System.Func`2");
}

static void arrays_and_nullables_are_as_corelib_reads_them(void **state UNUSED) {
    Type *strings = type("System.String[]");
    assert_int_equal(strings->flags, 0x810A0008);
    assert_int_equal(strings->interface_count, 6);
    assert_int_equal(type("System.Guid[,,]")->flags, 0x80080010);
    assert_int_equal(type("System.Guid[,,]")->base_size, 48);
    Type *pointer = type("System.Int32*");
    assert_int_equal((uintptr_t)type_to_handle(pointer) & 2, 2);
    assert_ptr_equal(type_from_handle(type("System.Int32*[]")->element_handle), pointer);
    Type *nullable = type("System.Nullable`1[System.Int16]");
    assert_int_equal(nullable->flags & 0xF0030, 0x50010);
    assert_ptr_equal(**nullable->per_instantiation, type("System.Int16"));
    assert_int_equal(nullable->nullable.value_offset, 2);
    assert_int_equal(nullable->nullable.value_size, 2);
}

static void references_are_listed_in_order(void **state UNUSED) {
    Type *repeated = test_type(test_program("types/layouts.cs"), "ThreeReferences");
    assert_int_equal(repeated->reference_count, 3);
    assert_memory_equal(repeated->reference_offsets, ((uint32_t[]){0, 16, 32}), 3 * sizeof(uint32_t));
    assert_int_equal(test_type(test_program("types/layouts.cs"), "SharedWord")->reference_count, 1);
}

static void forwarders_are_followed_but_not_for_ever(void **state UNUSED) {
    Error error;
    assert_ptr_equal(module_find_type(test_module("netstandard"), "System", "String", &error), type("System.String"));
    assert_null(module_find_type(test_program("types/forwarding_loop.il"), "Nowhere", "Lost", &error));
    assert_int_equal(error.kind, ERROR_TYPE_LOAD);
}

static void impossible_types_are_refused(void **state UNUSED) {
    Error error;
    assert_null(type_make(TYPE_VECTOR, type("System.Int32&"), 0, &error));
    assert_null(type_make(TYPE_BYREF, type("System.Int32&"), 0, &error));
    assert_null(type_make(TYPE_VECTOR, type("System.Void"), 0, &error));
    assert_null(type_make(TYPE_ARRAY, type("System.Int32"), 33, &error));
    assert_false(type_load(test_identify(NULL, "System.Span`1[System.Byte][]"), &error));
    assert_string_equal(error.message,
                        "Could not create array type 'System.Span`1[System.Byte][]' from assembly '" CORELIB
                        "' because the element type is ByRef-like.");
}

static void nesting_is_deep_but_ends(void **state UNUSED) {
    Error error;
    Type *nested = type("System.String");
    Type *wrapper = type("System.ValueTuple`1");
    uint32_t depth = 0;
    while ((nested = type_instantiate(wrapper, (TypeList){&nested, 1}, &error)) && type_load(nested, &error))
        depth++;
    assert_in_range(depth, 1000, 1024);
    assert_int_equal(error.kind, ERROR_TYPE_LOAD);
}

static void raw_handles_need_trust(void **state UNUSED) {
    struct __attribute__((packed)) {
        uint8_t elements[2];
        void *handle;
    } signature = {{MD_ELEMENT_SZARRAY, MD_ELEMENT_INTERNAL}, type_to_handle(type("System.Guid"))};
    SignatureScope scope = {.loader = test_loader(), .module = test_loader()->corelib};
    Error error;
    assert_null(resolve_type_signature(scope, &(Bytes){signature.elements, sizeof signature}, &error));
    assert_int_equal(error.kind, ERROR_BAD_IMAGE);
    scope.trusted = true;
    assert_ptr_equal(resolve_type_signature(scope, &(Bytes){signature.elements, sizeof signature}, &error),
                     type("System.Guid[]"));
}

static void methods_are_found_by_their_parameters(void **state UNUSED) {
    Type *list = type("System.Collections.Generic.List`1[System.String]");
    assert_ptr_not_equal(test_method(list, "CopyTo", "T[]"), test_method(list, "CopyTo", "T[],Int32"));
    assert_null(type_find_method(list, "CopyTo", "T"));
    assert_null(type_find_method(list, "CopyTo", ""));
    assert_ptr_equal(test_method(list, ".ctor", ""), type_default_constructor(list));
    assert_non_null(test_method(type("System.Array"), "Resize", "T[]&,Int32"));
}

static void *load_numbers(void *loader) {
    Error error;
    Type *vector = loader_core_type(loader, "System.Runtime.Intrinsics.Vector128`1", &error);
    Type *last = NULL;
    for (KnownType known = KNOWN_INT8; known <= KNOWN_NATIVE_UINT; known++) {
        last = type_instantiate(vector, (TypeList){(Type *[]){loader_known(loader, known)}, 1}, &error);
        if (!type_load(last, &error) || last->value_size != 16 || last->interfaces[0]->state != TYPE_STATE_LOADED)
            return NULL;
    }
    return last;
}

static void threads_get_the_same_types(void **state UNUSED) {
    Loader *loader = test_new_loader((LoaderHost){0});
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, load_numbers, loader), 0);
    void *expected = load_numbers(loader);
    assert_non_null(expected);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_ptr_equal(result, expected);
    }
    loader_free(loader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_those_of_reflection),
        cmocka_unit_test(arrays_and_nullables_are_as_corelib_reads_them),
        cmocka_unit_test(references_are_listed_in_order),
        cmocka_unit_test(forwarders_are_followed_but_not_for_ever),
        cmocka_unit_test(impossible_types_are_refused),
        cmocka_unit_test(nesting_is_deep_but_ends),
        cmocka_unit_test(raw_handles_need_trust),
        cmocka_unit_test(methods_are_found_by_their_parameters),
        cmocka_unit_test(threads_get_the_same_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
