/* Definitions that every other file may assume. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MUST_USE __attribute__((warn_unused_result))
#define COLD __attribute__((cold, noinline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as qsort wants. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Publication between threads: a reader that acquires a value sees all that was written before its release. */
#define LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE_RELEASE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
/* Stores a pointer where there is NULL, unless another thread is first. Gives what is there afterwards. */
#define PUBLISH_FIRST(place, value)                                                                           \
    ({                                                                                                        \
        __typeof__(place) offered_ = (value), earlier_ = NULL;                                                \
        __atomic_compare_exchange_n(&(place), &earlier_, offered_, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) \
            ? offered_                                                                                        \
            : earlier_;                                                                                       \
    })

/* For broken invariants, never for bad input. Stays on in every build. */
#define ASSERT(condition) (LIKELY(condition) ? (void)0 : fatal("%s:%d: %s failed", __FILE__, __LINE__, #condition))
#define UNREACHABLE() fatal("%s:%d: unreachable code was reached", __FILE__, __LINE__)

/* Borrowed bytes. */
typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

bool bytes_equal(Bytes a, Bytes b);

/* Prints one line on standard error and aborts. Does not allocate. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

/* The C heap, zeroed, and fatal when exhausted. Release with `free`. */
void *memory_allocate(size_t size) __attribute__((returns_nonnull));
/* Added bytes are not zeroed. */
void *memory_resize(void *memory, size_t size) __attribute__((returns_nonnull));

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}
