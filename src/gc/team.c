#include "gc/team.h"

#include "platform/lock.h"
#include "platform/memory.h"
#include "platform/thread.h"

enum { LARGEST_TEAM = 8, HELPER_STACK_SIZE = 256 << 10, LARGEST_GIFT = 4096, SPIN_COUNT = 1000 };

/* Read by every member all the time, so it shares its cache line with nothing that is written more often. */
_Alignas(64) bool gc_team_is_hungry;

static struct {
    _Alignas(64) Lock lock;
    GcList spare;
    bool is_open;
    uint32_t busy_count;
    uint32_t hungry_count;
    uint32_t opening_count; /* idle helpers sleep on this */
    uint32_t news_count;    /* and hungry members on this */
    uint32_t helper_count;
    void (*work)(GcList *own);
} team;

static void announce(uint32_t *count) {
    __atomic_add_fetch(count, 1, __ATOMIC_RELEASE);
    thread_wake(count, INT32_MAX);
}

static bool join(void) {
    lock_acquire(&team.lock);
    bool is_open = team.is_open;
    team.busy_count += is_open;
    lock_release(&team.lock);
    return is_open;
}

static void *run_helper(UNUSED void *argument) {
    thread_set_name(thread_id(), "kiln marker");
    GcList own = {0};
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(team.opening_count);
        if (join())
            team.work(&own);
        gc_list_trim(&own);
        thread_wait(&team.opening_count, seen, NO_DEADLINE);
    }
    return NULL;
}

void gc_team_start(void (*work)(GcList *own)) {
    if (team.work)
        return;
    team.work = work;
    uint32_t processor_count = limits_processor_count();
    while (team.helper_count + 1 < MIN(processor_count, LARGEST_TEAM) &&
           thread_start(run_helper, NULL, HELPER_STACK_SIZE))
        team.helper_count++;
}

bool gc_team_open(void) {
    if (!team.helper_count)
        return false;
    lock_acquire(&team.lock);
    team.is_open = true;
    team.busy_count = 1;
    lock_release(&team.lock);
    announce(&team.opening_count);
    return true;
}

static void update_hunger(void) {
    __atomic_store_n(&gc_team_is_hungry, team.is_open && team.hungry_count && !team.spare.count, __ATOMIC_RELAXED);
}

/* The oldest items go, as they tend to lead to the most. */
void gc_team_give(GcList *own) {
    size_t count = MIN(own->count / 2, LARGEST_GIFT);
    lock_acquire(&team.lock);
    for (size_t i = 0; i < count; i++) {
        gc_list_push(&team.spare, own->items[i]);
        own->items[i] = gc_list_pop(own);
    }
    update_hunger();
    lock_release(&team.lock);
    announce(&team.news_count);
}

/* Releases the lock meanwhile. */
static void await_news(void) {
    uint32_t seen = LOAD_ACQUIRE(team.news_count);
    team.hungry_count++;
    update_hunger();
    lock_release(&team.lock);
    for (int i = 0; i < SPIN_COUNT && LOAD_ACQUIRE(team.news_count) == seen; i++)
        thread_pause();
    if (LOAD_ACQUIRE(team.news_count) == seen)
        thread_wait(&team.news_count, seen, NO_DEADLINE);
    lock_acquire(&team.lock);
    team.hungry_count--;
}

bool gc_team_take(GcList *own) {
    lock_acquire(&team.lock);
    team.busy_count--;
    while (!team.spare.count && team.busy_count)
        await_news();
    size_t share = (team.spare.count + team.hungry_count) / (team.hungry_count + 1);
    for (size_t i = 0; i < share; i++)
        gc_list_push(own, gc_list_pop(&team.spare));
    bool closes = !share && team.is_open;
    team.busy_count += share != 0;
    team.is_open = share != 0;
    update_hunger();
    lock_release(&team.lock);
    if (closes)
        announce(&team.news_count);
    return share != 0;
}
