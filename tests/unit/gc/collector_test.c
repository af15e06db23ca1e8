/* Objects are made in functions that are not inlined, and watched through weak handles, so that the stack of a test
 * does not keep them alive. */
#include "common/fixtures.h"
#include "gc/objects.h"

#include <string.h>
#include <sys/mman.h>

#define MEGABYTE ((size_t)1 << 20)

static void **roots;
static GcHandle watched[3];
static int finalizer_signals;

static void *watch(size_t index, void *object) {
    gc_handle_set(watched[index], object);
    return object;
}

static NO_INLINE bool is_alive(size_t index) {
    return *watched[index] != NULL;
}

static NO_INLINE uint64_t take_finalizable(void) {
    Node *node = (Node *)gc_next_finalizable();
    return node ? node->value : 0;
}

static void note_finalizers(void) {
    finalizer_signals++;
}

static int reset(UNUSED void **state) {
    memset(roots, 0, 4 * sizeof *roots);
    gc_configure((GcSettings){.finalizers_ready = note_finalizers});
    do
        COLLECT(2);
    while (take_finalizable());
    finalizer_signals = 0;
    return 0;
}

static void every_size_is_cleared_and_apart(UNUSED void **state) {
    for (int round = 0; round < 2; round++) {
        for (uint32_t length = 0; length < 70000; length += 1 + length / 64) {
            Vector *first = new_vector(&byte_vector_type, length), *second = new_vector(&byte_vector_type, length);
            uint8_t *bytes = first->bytes, *others = second->bytes, any = 0;
            memset(bytes, 0xFF, length);
            for (uint32_t i = 0; i < length; i++)
                any |= others[i];
            assert_int_equal(any, 0);
            assert_int_equal(second->length, length);
            assert_ptr_equal(second->type, &byte_vector_type);
        }
        COLLECT(2);
    }
}

static NO_INLINE void root_by_offset(uint32_t length, size_t offset) {
    roots[0] = (uint8_t *)watch(0, new_vector(&byte_vector_type, length)) + offset;
    watch(1, new_vector(&byte_vector_type, length));
}

static void inner_and_end_pointers_keep_just_their_array(UNUSED void **state) {
    static const uint32_t lengths[] = {0, 8, 240, 1008, 16368, 32752, 49136, 1000000};
    for (size_t i = 0; i < 2 * COUNT_OF(lengths); i++) {
        root_by_offset(lengths[i / 2], ARRAY_DATA_OFFSET + lengths[i / 2] / (1 + i % 2));
        COLLECT(0);
        assert_true(is_alive(0));
        assert_false(is_alive(1));
    }
}

static uintptr_t hidden;

static NO_INLINE void make_dead_beside_living(void) {
    roots[0] = new_node(1);
    hidden = ~(uintptr_t)new_node_of(&node_type, 2);
}

static void a_pointer_to_the_dead_revives_nothing(UNUSED void **state) {
    make_dead_beside_living();
    COLLECT(2);
    uint64_t in_use = gc_figures().in_use;
    roots[1] = (void *)~hidden;
    COLLECT(2);
    assert_int_equal(gc_figures().in_use, in_use);
}

static NO_INLINE void make_holders(void) {
    roots[0] = new_node(0);
    roots[1] = new_vector(&node_vector_type, 100000);
    roots[2] = new_vector(&pair_vector_type, 1000);
}

static NO_INLINE void store_young(size_t index) {
    static Node outside = {.type = &node_type};
    gc_store(&((Node *)roots[0])->left, &outside);
    gc_store(&((Node *)roots[0])->right, watch(0, new_node(1)));
    Node *copied[] = {NULL, watch(1, new_node(2))};
    Node **nodes = ((Vector *)roots[1])->nodes;
    gc_copy_references(nodes + index * 99, copied, sizeof copied);
    Pair *pairs = ((Vector *)roots[2])->pairs;
    gc_store(&pairs[index].node, watch(2, new_node(3)));
}

static void old_objects_keep_young_ones(UNUSED void **state) {
    make_holders();
    COLLECT(0);
    for (size_t index = 0; index < 1000; index += 9) {
        store_young(index);
        COLLECT(index % 10 ? 0 : 2);
        assert_true(is_alive(0) && is_alive(1) && is_alive(2));
    }
    memset(roots, 0, 3 * sizeof *roots);
    COLLECT(0);
    assert_true(is_alive(0));
    COLLECT(2);
    assert_false(is_alive(0) || is_alive(1) || is_alive(2));
}

static void copies_may_overlap(UNUSED void **state) {
    for (size_t count = 0; count < 8; count++) {
        for (size_t to = 0; to < 7; to++) {
            uintptr_t words[16], expected[16];
            for (size_t i = 0; i < 16; i++)
                words[i] = expected[i] = i;
            gc_copy_references(words + to, words + 3, count * sizeof *words);
            memmove(expected + to, expected + 3, count * sizeof *words);
            assert_memory_equal(words, expected, sizeof words);
        }
    }
}

static void generations_count_survivals(UNUSED void **state) {
    Object *object = (Object *)new_node(0);
    uint64_t young_count = gc_collection_count(0), full_count = gc_collection_count(2);
    for (int32_t generation = 0; generation <= 2; generation++) {
        assert_int_equal(gc_generation_of(object), generation);
        COLLECT(generation * 2 % 4);
    }
    assert_int_equal(gc_collection_count(0) - young_count, 3);
    assert_int_equal(gc_collection_count(2) - full_count, 1);
}

static NO_INLINE void make_finalizables(GcHandle tracking) {
    new_node_of(&critical_type, 9);
    Node *node = watch(0, new_node_of(&finalizable_type, 1));
    gc_store(&node->left, new_node(5));
    gc_handle_set(tracking, (Object *)node->left);
    gc_suppress_finalizer((Object *)new_node_of(&finalizable_type, 2));
}

static NO_INLINE void restore_next(void) {
    Node *node = (Node *)gc_next_finalizable();
    assert_int_equal(node->value + node->left->value, 6);
    gc_restore_finalizer((Object *)node);
}

static NO_INLINE bool holds(GcHandle handle) {
    return *handle != NULL;
}

static void finalizers_resurrect_and_critical_ones_come_last(UNUSED void **state) {
    GcHandle tracking = gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, NULL);
    make_finalizables(tracking);
    COLLECT(0);
    assert_int_equal(finalizer_signals, 1);
    assert_false(is_alive(0));
    COLLECT(2);
    assert_true(holds(tracking));
    restore_next();
    assert_int_equal(take_finalizable(), 9);
    assert_int_equal(take_finalizable(), 0);
    COLLECT(2);
    assert_int_equal(take_finalizable(), 1);
    COLLECT(2);
    assert_false(holds(tracking));
    assert_false(gc_has_finalizable());
}

static NO_INLINE GcHandle make_weak_reference(void) {
    GcHandle handle = gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, NULL);
    ((uintptr_t *)gc_allocate(&weak_reference_type, 16))[1] = (uintptr_t)handle | 1;
    return handle;
}

static void a_dead_weak_reference_loses_its_handle(UNUSED void **state) {
    GcHandle handle = make_weak_reference();
    COLLECT(0);
    assert_false(gc_has_finalizable());
    assert_ptr_equal(gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, NULL), handle);
}

/* Each dependent is the next target, and the last refers back to the first. */
static NO_INLINE GcHandle make_dependent_chain(void) {
    Node *first = watch(0, new_node(0)), *target = first;
    GcHandle strong = gc_handle_new(GC_HANDLE_STRONG, (Object *)first);
    for (int i = 0; i < 1000; i++) {
        GcHandle handle = gc_handle_new(GC_HANDLE_DEPENDENT, (Object *)target);
        target = watch(1, new_node(0));
        gc_handle_set_dependent(handle, (Object *)target);
    }
    gc_store(&target->left, first);
    return strong;
}

static void dependents_live_as_long_as_their_targets(UNUSED void **state) {
    GcHandle strong = make_dependent_chain();
    COLLECT(0);
    COLLECT(2);
    assert_true(is_alive(1));
    gc_handle_free(strong);
    COLLECT(2);
    assert_false(is_alive(0) || is_alive(1));
}

static NO_INLINE size_t fill_heap(uint32_t length) {
    size_t size = 0;
    for (Vector *vector; (vector = new_vector(&node_vector_type, length)); size += length * sizeof(Node *)) {
        gc_store(vector->nodes, roots[0]);
        roots[0] = vector;
    }
    return size;
}

static void the_hard_limit_holds_and_recovers(UNUSED void **state) {
    gc_configure((GcSettings){.hard_limit = 32 * MEGABYTE});
    for (uint32_t length = 20; length < 100000; length *= 60) {
        assert_in_range(fill_heap(length), 24 * MEGABYTE, 32 * MEGABYTE);
        assert_non_null(new_vector(&byte_vector_type, 999)); /* room for the exception */
        roots[0] = NULL;
        COLLECT(2);
    }
    assert_null(gc_allocate_sequence(&byte_vector_type, (size_t)1 << 50, 0));
}

static NO_INLINE void touch_large_array(size_t size) {
    uint8_t *bytes = new_vector(&byte_vector_type, (uint32_t)size)->bytes;
    memset(bytes, 1, size);
    hidden = ~align_up((uintptr_t)bytes + size / 2, MEGABYTE);
}

static NO_INLINE bool is_resident(void) {
    unsigned char page;
    assert_int_equal(mincore((void *)~hidden, 1, &page), 0);
    return page & 1;
}

static void free_memory_goes_back_to_the_system(UNUSED void **state) {
    touch_large_array(200 * MEGABYTE);
    assert_true(is_resident());
    COLLECT(2);
    assert_false(is_resident());
}

static void garbage_does_not_grow_the_heap_and_is_counted(UNUSED void **state) {
    gc_collect(2, true);
    uint64_t before = gc_allocated_by_this_thread();
    for (size_t i = 0; i < 256 * MEGABYTE / sizeof(Node); i++)
        new_node(i);
    assert_int_equal(gc_allocated_by_this_thread() - before, 256 * MEGABYTE);
    assert_true(gc_figures().latest.committed < 40 * MEGABYTE);
}

static void a_region_has_no_collection_until_it_is_exceeded(UNUSED void **state) {
    assert_true(gc_start_region(64 * MEGABYTE));
    uint64_t count = gc_collection_count(0);
    for (int i = 0; i < 64 * 1024; i++)
        new_vector(&byte_vector_type, 1000);
    assert_int_equal(gc_collection_count(0), count);
    for (int i = 0; i < 64 * 1024; i++)
        new_vector(&byte_vector_type, 1000);
    assert_false(gc_end_region());
}

static void native_memory_brings_on_a_full_collection(UNUSED void **state) {
    uint64_t count = gc_collection_count(2);
    int64_t added = 0;
    for (; gc_collection_count(2) == count && added < INT64_MAX / 2; added += MEGABYTE)
        gc_add_pressure(MEGABYTE);
    gc_add_pressure(-added);
    assert_int_equal(gc_collection_count(2), count + 1);
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void) {
    gc_start();
    roots = gc_allocate_roots(4 * sizeof *roots);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        watched[i] = gc_handle_new(GC_HANDLE_WEAK, NULL);
    const struct CMUnitTest tests[] = {
        TEST(every_size_is_cleared_and_apart),
        TEST(inner_and_end_pointers_keep_just_their_array),
        TEST(a_pointer_to_the_dead_revives_nothing),
        TEST(old_objects_keep_young_ones),
        TEST(copies_may_overlap),
        TEST(generations_count_survivals),
        TEST(finalizers_resurrect_and_critical_ones_come_last),
        TEST(a_dead_weak_reference_loses_its_handle),
        TEST(dependents_live_as_long_as_their_targets),
        TEST(the_hard_limit_holds_and_recovers),
        TEST(free_memory_goes_back_to_the_system),
        TEST(garbage_does_not_grow_the_heap_and_is_counted),
        TEST(a_region_has_no_collection_until_it_is_exceeded),
        TEST(native_memory_brings_on_a_full_collection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
