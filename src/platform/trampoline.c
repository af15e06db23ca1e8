/* Trampolines fill one reserved range from its start, and their data another that lies TRAMPOLINE_DATA_DISTANCE above
 * it, so that an address is recognised by one comparison. */
#include "platform/trampoline.h"

#include "platform/lock.h"
#include "platform/memory.h"
#include "platform/system.h"
#include "platform/trampoline_block.h"

extern const uint8_t trampoline_argument_handlers[CALL_INTEGER_REGISTERS][16];

_Static_assert(sizeof(TrampolineData) <= TRAMPOLINE_SIZE, "code and data advance together");

static Lock lock;
static uint8_t *range;
static size_t used;
static void *first_free; /* each links to the next through its value */

static void add_block(void) {
    if (!range)
        STORE_RELEASE(range, pages_reserve((size_t)2 * TRAMPOLINE_DATA_DISTANCE));
    if (!range)
        fatal("cannot reserve addresses for entry points");
    if (used == TRAMPOLINE_DATA_DISTANCE)
        fatal("the program has too many entry points");
    uint8_t *code = range + used;
    if (!trampoline_map_block(code) || !pages_commit(code + TRAMPOLINE_DATA_DISTANCE, TRAMPOLINE_BLOCK_SIZE))
        fatal("cannot map entry points: system error %d", last_error_get());
}

static TrampolineData *data_of(const void *trampoline) {
    return (TrampolineData *)((const uint8_t *)trampoline + TRAMPOLINE_DATA_DISTANCE);
}

void *trampoline_new(TrampolineHandler *handler, void *value) {
    int saved_error = last_error_get();
    lock_acquire(&lock);
    void *trampoline = first_free;
    if (trampoline) {
        first_free = data_of(trampoline)->value;
    } else {
        if (used % TRAMPOLINE_BLOCK_SIZE == 0)
            add_block();
        trampoline = range + used;
        STORE_RELEASE(used, used + TRAMPOLINE_SIZE);
    }
    *data_of(trampoline) = (TrampolineData){value, handler};
    lock_release(&lock);
    last_error_set(saved_error);
    return trampoline;
}

void trampoline_free(void *trampoline) {
    lock_acquire(&lock);
    *data_of(trampoline) = (TrampolineData){.value = first_free};
    first_free = trampoline;
    lock_release(&lock);
}

TrampolineData *trampoline_data(const void *address) {
    size_t size = LOAD_ACQUIRE(used);
    uintptr_t offset = (uintptr_t)address - (uintptr_t)LOAD_ACQUIRE(range);
    if (offset >= size || offset % TRAMPOLINE_SIZE != 0)
        return NULL;
    return data_of(address)->handler ? data_of(address) : NULL;
}

TrampolineHandler *trampoline_argument_handler(uint32_t index) {
    return index < CALL_INTEGER_REGISTERS ? (TrampolineHandler *)trampoline_argument_handlers[index] : NULL;
}
