/* The words of all stacks and registers, sorted, to tell which memory outside the heap the threads point into. */
#include "gc/internal.h"

enum { LOWEST_ADDRESS = 1 << 16 };

static GcList words;

static void add_words(const Mutator *mutator, void *const *start, void *const *end) {
    for (; start < end; start++) {
        uint8_t *word = *start;
        bool is_in_stack = word >= mutator->stack.low && word < mutator->stack.high;
        if ((uintptr_t)word >= LOWEST_ADDRESS && !is_in_stack && !heap_contains(word))
            gc_list_push(&words, word);
    }
}

static void sift_down(size_t parent, size_t count) {
    void *word = words.items[parent];
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && (uintptr_t)words.items[child + 1] > (uintptr_t)words.items[child];
        if ((uintptr_t)words.items[child] <= (uintptr_t)word)
            break;
        words.items[parent] = words.items[child];
    }
    words.items[parent] = word;
}

/* A heap sort, as qsort may call malloc. */
static void sort_words(void) {
    for (size_t i = words.count / 2; i > 0; i--)
        sift_down(i - 1, words.count);
    for (size_t count = words.count; count > 1; count--) {
        void *largest = words.items[0];
        words.items[0] = words.items[count - 1];
        words.items[count - 1] = largest;
        sift_down(0, count - 1);
    }
}

void gc_index_stacks(void) {
    for (const Mutator *mutator = gc_mutators; mutator; mutator = mutator->next) {
        const GcNativeState *published = &mutator->published;
        add_words(mutator, published->words, published->words + published->word_count);
        const Suspension *suspension = mutator->suspension;
        if (suspension)
            add_words(mutator, suspension->registers, suspension->registers + suspension->register_count);
        add_words(mutator, published->stack_top, (void *const *)mutator->stack.high);
    }
    sort_words();
}

bool gc_stacks_point_into(const void *start, size_t size) {
    size_t low = 0, high = words.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)words.items[middle] < (uintptr_t)start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < words.count && (uintptr_t)words.items[low] - (uintptr_t)start < size;
}

void gc_forget_stacks(void) {
    words.count = 0;
    gc_list_trim(&words);
}
