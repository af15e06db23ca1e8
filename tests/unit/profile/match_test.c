/* What the names and counts of each format come to in a loaded program. */
#include "profile/match.h"

#include "ir/il/flow.h"
#include "ir/il/source.h"
#include "profile/embedded.h"
#include "profile/formats/mono_names.h"
#include "profile/naming.h"
#include "support/hash.h"
#include "types/framework.h"

#include <string.h>

static Module *program(void) {
    static Module *module;
    return module = module ? module : test_program("profile/named.cs");
}

/* A method as an .aotprofile has it. Its arguments, if any, are classes of the same assembly or of CoreLib. */
typedef struct MonoName {
    const char *owner;
    const char *argument;
    const char *name;
    const char *signature;
    const char *assembly;
} MonoName;

static const char *matched_name(MonoName mono) {
    Profile profile = {0};
    const ProfileType *parts[2] = {
        mono_read_class(&profile, mono.assembly ? mono.assembly : program()->name, mono.owner)};
    ProfileMethod method = {.owner = parts[0], .name = mono.name};
    if (mono.argument) {
        parts[1] =
            mono_read_class(&profile, strstr(mono.argument, "System.") ? "mscorlib" : program()->name, mono.argument);
        method.owner = profile_add_type(&profile, (ProfileType){.kind = PROFILE_TYPE_INSTANCE, .parts = {parts, 2}});
    }
    ProfileTypeArray signature = {0};
    assert_true(mono_read_signature(&profile, mono.signature, &signature));
    method.signature = profile_type_list(signature);
    profile_add_entry(&profile, profile_add_method(&profile, method));
    ProfileMatch match;
    profile_match(test_loader(), &profile, &match);
    static Text text;
    text_free(&text);
    if (match.matched)
        profile_write_method_name(&text, profile_name_method(&profile, match.methods.items[0].method));
    ARRAY_FREE(&signature);
    profile_match_free(&match);
    profile_free(&profile);
    return text_string(&text);
}

#define ASSERT_MATCHES(expected, ...) assert_string_equal(matched_name((MonoName){.owner = __VA_ARGS__}), expected)
#pragma clang diagnostic ignored "-Wmissing-field-initializers"

static void substituted_signatures_find_their_overloads(void **state UNUSED) {
    ASSERT_MATCHES("System.Void Shop.Box`1<System.String>::Put(!0)", "Shop.Box`1", "System.String", "Put",
                   "void(string)");
    ASSERT_MATCHES("System.Void Shop.Box`1<System.String>::Put(System.Int32)", "Shop.Box`1", "System.String", "Put",
                   "void(int)");
    ASSERT_MATCHES("", "Shop.Box`1", "System.String", "Put", "void(long)");
    ASSERT_MATCHES("System.Void Shop.Box`1<System.Byte>::Fill(System.Collections.Generic.List`1<!0>, !0[]&)",
                   "Shop.Box`1", "System.Byte", "Fill", "void(System.Collections.Generic.List`1<byte>,byte[]&)");
}

static void what_is_shared_or_missing_falls_back_to_canon(void **state UNUSED) {
    ASSERT_MATCHES("System.Void Shop.Box`1<__Canon>::Put(!0)", "Shop.Box`1", NULL, "Put", "void(T_REF)");
    ASSERT_MATCHES("!!0 Shop.Box`1<System.Int32>::Map<__Canon>(!0)", "Shop.Box`1", "System.Int32", "Map", "U_REF(int)");
    ASSERT_MATCHES("System.Void Shop.Box`1<__Canon>::Put(!0)", "Shop.Box`1", "Shop.Gone", "Put", "void(Shop.Gone)");
    ASSERT_MATCHES("System.Void Shop.Shelf`1<__Canon>::Stock(!0)", "Shop.Shelf`1", "System.Object", "Stock",
                   "void(object)");
    ASSERT_MATCHES("", "Shop.Shelf`1", "System.Int32", "Stock", "void(int)");
    ASSERT_MATCHES("", "Shop.Cell`1", NULL, "Clear", "void()");
    ASSERT_MATCHES("", "Shop.Cell`1", "Shop.Gone", "Clear", "void()");
}

static void lost_namespaces_and_old_assemblies_are_found(void **state UNUSED) {
    ASSERT_MATCHES("System.Void Shop.Outer/Middle/Inner::Deep(Shop.Outer/Middle/Inner)", ".Middle/Inner", NULL, "Deep",
                   "void(Shop.Outer/Middle/Inner)");
    ASSERT_MATCHES("System.Void Shop.Box`1<Shop.Outer/Middle/Inner>::Put(!0)", "Shop.Box`1", ".Middle/Inner", "Put",
                   "void(Shop.Outer/Middle/Inner)");
    ASSERT_MATCHES("", ".Middle/Twin", NULL, "Run", "void()");
    ASSERT_MATCHES("System.String System.String::Trim()", "System.String", NULL, "Trim", "string()", "mscorlib");
}

/* Counts. */

typedef struct Counted {
    Profile profile;
    ProfileEntry *entry;
    Method *method;
    IlFlow flow;
    ProfileMatch match;
} Counted;

static void start_counting(Counted *counted, Method *method) {
    *counted = (Counted){.method = method};
    counted->entry = profile_add_entry(&counted->profile, profile_name_method(&counted->profile, method));
    IlSource source;
    Error error;
    assert_true(il_source_of_method(method, &source, &error) &&
                il_analyze_flow(&counted->profile.arena, &source.body, &counted->flow, &error));
}

static Method *flow_method(const char *name) {
    return test_method(test_type(program(), "Shop.Flow"), name, NULL);
}

static void add_sparse_edge(Counted *counted, uint32_t from_block, uint32_t to_block, uint64_t count) {
    const IlBlock *blocks = counted->flow.blocks;
    counted->entry->edges_are_sparse = true;
    ARRAY_PUSH(&counted->profile.arena, &counted->entry->edges,
               (ProfileEdge){blocks[from_block].start, blocks[to_block].start, count});
}

static const MethodCounts *finish_counting(Counted *counted) {
    profile_match(test_loader(), &counted->profile, &counted->match);
    return profile_counts(&counted->match, counted->method);
}

static void free_counted(Counted *counted) {
    profile_match_free(&counted->match);
    profile_free(&counted->profile);
}

/* Two calls of 40 turns. The blocks: the start, the `if`, its body, the increment, the loop's test, and the return. */
static const uint64_t sum_blocks[] = {2, 80, 20, 80, 82, 2};

static void assert_sum_is_solved(Counted *counted) {
    const MethodCounts *counts = finish_counting(counted);
    assert_int_equal(counts->calls, 2);
    assert_int_equal(counts->block_count, COUNT_OF(sum_blocks));
    for (size_t i = 0; i < COUNT_OF(sum_blocks); i++)
        assert_int_equal(counts->blocks[i].count, sum_blocks[i]);
    assert_int_equal(counts_edge(counts, counts->blocks[1].start, counts->blocks[3].start), 60);
    assert_int_equal(counts_edge(counts, counts->blocks[4].start, counts->blocks[1].start), 80);
    free_counted(counted);
}

static void sparse_edges_are_solved(void **state UNUSED) {
    Counted counted;
    start_counting(&counted, flow_method("Sum"));
    add_sparse_edge(&counted, 2, 3, 20);
    add_sparse_edge(&counted, 3, 4, 80);
    add_sparse_edge(&counted, 5, 0, 2);
    assert_sum_is_solved(&counted);
}

static void blocks_alone_give_edges(void **state UNUSED) {
    Counted counted;
    start_counting(&counted, flow_method("Sum"));
    for (size_t i = 0; i < COUNT_OF(sum_blocks); i++)
        ARRAY_PUSH(&counted.profile.arena, &counted.entry->blocks,
                   (ProfileBlock){counted.flow.blocks[i].start, sum_blocks[i]});
    assert_sum_is_solved(&counted);
}

/* The blocks: the `try`, the handler, and the return. */
static void a_handler_is_entered_from_outside(void **state UNUSED) {
    Counted counted;
    start_counting(&counted, flow_method("Guarded"));
    add_sparse_edge(&counted, 1, 2, 3);
    add_sparse_edge(&counted, 2, 0, 10);
    const MethodCounts *counts = finish_counting(&counted);
    assert_int_equal(counts->block_count, 3);
    assert_true(counts->blocks[0].count == 7 && counts->blocks[1].count == 3 && counts->blocks[2].count == 10);
    free_counted(&counted);
}

static void edges_of_another_body_are_dropped(void **state UNUSED) {
    Counted counted;
    start_counting(&counted, flow_method("Sum"));
    add_sparse_edge(&counted, 1, 5, 20);
    assert_int_equal(finish_counting(&counted)->block_count, 0);
    assert_true(counted.match.matched == 1 && counted.match.stale == 1);
    free_counted(&counted);
}

/* `ldarga.s`, and then `constrained.` and its token before the call. */
static void a_site_goes_by_its_first_prefix(void **state UNUSED) {
    Counted counted;
    Type *text = test_type(NULL, "System.String");
    Error error;
    start_counting(&counted, method_instantiate(flow_method("Describe"), (TypeList){&text, 1}, &error));
    ARRAY_PUSH(&counted.profile.arena, &counted.entry->targets,
               (ProfileTarget){.offset = 8, .type = profile_name_type(&counted.profile, text), .count = 5});
    const CountedSite *site = counts_site_at(finish_counting(&counted), 2);
    assert_true(site && site->total == 5 && site->targets[0].type == text);
    free_counted(&counted);
}

static void the_hash_of_il_never_changes(void **state UNUSED) {
    static const char hashed[] = "\x72\0\0\0\0\x28\0\0\0\0\x2A"
                                 "\xE9\0\0"
                                 "get_Length";
    assert_int_equal(profile_hash_il(flow_method("Pinned")), hash_bytes(hashed, sizeof hashed));
    assert_int_equal(profile_hash_il(flow_method("Pinned")), 0x71BBF96F91813C12);
}

static void the_framework_has_counts_of_its_own(void **state UNUSED) {
    EmbeddedCounts *embedded = embedded_counts_create(test_loader());
    Method *add = test_method(test_type(NULL, "System.Collections.Generic.List`1[System.String]"), "Add", NULL);
    const MethodCounts *counts = embedded_counts(embedded, add);
    /* The test for room, the store, and the call that grows the list. */
    assert_true(counts && counts->block_count == 3);
    assert_true(counts->blocks[1].count > counts->blocks[2].count && counts->blocks[2].count > 0);
    assert_int_equal(counts->calls, counts->blocks[1].count + counts->blocks[2].count);

    Type *numbers = test_type(NULL, "System.Collections.Generic.List`1[System.Int32]");
    Type *boxes = test_type(program(), "System.Collections.Generic.List`1[Shop.Outer]");
    Type *twins = test_type(program(), "System.Collections.Generic.List`1[Shop.Outer+Middle+Twin]");
    assert_ptr_equal(embedded_counts(embedded, test_method(boxes, "Add", NULL)), counts);
    assert_ptr_not_equal(embedded_counts(embedded, test_method(numbers, "Add", NULL)), counts);
    assert_non_null(embedded_counts(embedded, test_method(twins, "Add", NULL)));
    assert_null(embedded_counts(embedded, flow_method("Sum")));
    embedded_counts_free(embedded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(substituted_signatures_find_their_overloads),
        cmocka_unit_test(what_is_shared_or_missing_falls_back_to_canon),
        cmocka_unit_test(lost_namespaces_and_old_assemblies_are_found),
        cmocka_unit_test(sparse_edges_are_solved),
        cmocka_unit_test(blocks_alone_give_edges),
        cmocka_unit_test(a_handler_is_entered_from_outside),
        cmocka_unit_test(edges_of_another_body_are_dropped),
        cmocka_unit_test(a_site_goes_by_its_first_prefix),
        cmocka_unit_test(the_hash_of_il_never_changes),
        cmocka_unit_test(the_framework_has_counts_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
