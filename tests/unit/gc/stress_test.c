/* Threads that are stopped anywhere, with the heap checked at every collection. */
#include "common/fixtures.h"
#include "gc/objects.h"
#include "platform/thread.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREAD_COUNT = 4, SLOT_COUNT = 3000, STEP_COUNT = 100000 };

static Node **slots;
static uint32_t fault_count;

static void expect(bool condition) {
    if (!condition)
        __atomic_add_fetch(&fault_count, 1, __ATOMIC_RELAXED);
}

/* A node's value is the length of the vector on its right, whose bytes all repeat the low byte of that. */
static Node *make_entry(uint32_t length) {
    Vector *vector = new_vector(&byte_vector_type, length);
    uint8_t *bytes = vector->bytes;
    memset(bytes, (uint8_t)length, length);
    Node *node = new_node(length);
    gc_store(&node->right, vector);
    return node;
}

static void check_entry(const Node *node) {
    if (!node)
        return;
    const Vector *vector = (const Vector *)node->right;
    const uint8_t *bytes = vector->bytes;
    expect(node->type == &node_type && vector->length == node->value && bytes[node->value - 1] == (uint8_t)node->value);
}

/* The entry is held by nothing but a register or this frame, and the system call must not be interrupted. */
static void call_out_and_back(void) {
    Node *outer = make_entry(10);
    gc_enter_native();
    expect(poll(NULL, 0, 1) == 0);
    GcNativeState saved;
    gc_suspend_native(&saved);
    Node *inner = make_entry(20);
    gc_enter_native();
    thread_yield();
    gc_leave_native();
    check_entry(inner);
    gc_resume_native(&saved);
    expect(poll(NULL, 0, 1) == 0);
    gc_leave_native();
    check_entry(outer);
}

static void *mutate(void *argument) {
    gc_attach_thread();
    unsigned seed = (unsigned)(uintptr_t)argument;
    for (int step = 0; step < STEP_COUNT; step++) {
        size_t from = rand_r(&seed) % (SLOT_COUNT - 64), to = rand_r(&seed) % (SLOT_COUNT - 64);
        Node *node = LOAD_ACQUIRE(slots[from]);
        check_entry(node);
        check_entry(node ? LOAD_ACQUIRE(node->left) : NULL);
        gc_store(&slots[to], make_entry(1 + rand_r(&seed) % (step % 500 ? 400 : 70000)));
        if (node)
            gc_store(&node->left, make_entry(1));
        if (step % 64 == 0)
            gc_copy_references(slots + to, slots + from, 64 * sizeof *slots);
        if (step % 1000 == 0)
            call_out_and_back();
    }
    gc_detach_thread();
    return NULL;
}

static void threads_share_a_changing_graph(UNUSED void **state) {
    slots = new_vector(&node_vector_type, SLOT_COUNT)->nodes;
    gc_add_roots(&slots, sizeof slots);
    pthread_t threads[THREAD_COUNT];
    for (uintptr_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, mutate, (void *)i), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(fault_count, 0);
    assert_true(gc_collection_count(2) > 10);
}

static void forget_the_barrier(void) {
    gc_start();
    Node *old = new_node(0);
    COLLECT(0);
    /* Hidden until the frames that made it are gone. */
    static volatile uintptr_t hidden;
    for (;;) {
        hidden = ~(uintptr_t)new_node(1);
        gc_clear_dead_stack();
        old->left = (Node *)~hidden;
        COLLECT(0);
    }
}

static void the_heap_check_finds_a_missing_barrier(UNUSED void **state) {
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        alarm(20);
        forget_the_barrier();
    }
    close(ends[1]);
    waitpid(child, &status, 0);
    char message[512] = "";
    assert_true(read(ends[0], message, sizeof message - 1) > 0);
    assert_non_null(strstr(message, "without the write barrier"));
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

static int start(UNUSED void **state) {
    gc_start();
    return 0;
}

int main(void) {
    setenv("KILN_GC_STRESS", "5000", true);
    /* The first forks, so it comes before there is any other thread. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_check_finds_a_missing_barrier),
        cmocka_unit_test_setup(threads_share_a_changing_graph, start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
