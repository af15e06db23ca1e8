/* Adding counts up: within one entry, and across profiles. */
#include "profile/profile.h"

#include <string.h>

static int compare(uint32_t a, uint32_t b) {
    return ORDER(a, b);
}

static int compare_blocks(const void *a, const void *b) {
    return compare(((const ProfileBlock *)a)->offset, ((const ProfileBlock *)b)->offset);
}

static int compare_edges(const void *left, const void *right) {
    const ProfileEdge *a = left, *b = right;
    return a->from != b->from ? compare(a->from, b->from) : compare(a->to, b->to);
}

static int compare_targets(const void *left, const void *right) {
    const ProfileTarget *a = left, *b = right;
    if (a->offset != b->offset)
        return compare(a->offset, b->offset);
    if (a->type != b->type)
        return compare(a->type ? a->type->index + 1 : 0, b->type ? b->type->index + 1 : 0);
    return compare(a->method ? a->method->index + 1 : 0, b->method ? b->method->index + 1 : 0);
}

static int compare_callees(const void *a, const void *b) {
    return compare(((const ProfileCallee *)a)->method->index, ((const ProfileCallee *)b)->method->index);
}

#define SORT_AND_SUM(array, order, member)                                                             \
    do {                                                                                               \
        if ((array)->count < 2)                                                                        \
            break;                                                                                     \
        __typeof__((array)->items) first = (array)->items, last = first, end = first + (array)->count; \
        qsort(first, (array)->count, sizeof *first, order);                                            \
        for (__typeof__(first) next = first + 1; next < end; next++) {                                 \
            if (order(last, next) == 0)                                                                \
                last->member = profile_sum(last->member, next->member);                                \
            else                                                                                       \
                *++last = *next;                                                                       \
        }                                                                                              \
        (array)->count = (uint32_t)(last - first) + 1;                                                 \
    } while (0)

void profile_normalize(Profile *profile) {
    ARRAY_EACH (entry, &profile->entries) {
        SORT_AND_SUM(&(*entry)->blocks, compare_blocks, count);
        SORT_AND_SUM(&(*entry)->edges, compare_edges, count);
        SORT_AND_SUM(&(*entry)->targets, compare_targets, count);
        SORT_AND_SUM(&(*entry)->callees, compare_callees, samples);
    }
}

typedef struct Merger {
    Profile *profile;
    double weight;
    Arena arena;
    const ProfileType **types; /* the profile's own, by the other's index */
    const ProfileMethod **methods;
} Merger;

/* What ran still has, however small the weight. */
static uint64_t weigh(const Merger *merger, uint64_t count) {
    if (!count || merger->weight == 1)
        return count;
    double weighted = (double)count * merger->weight + 0.5;
    return weighted >= 0x1p64 ? UINT64_MAX : weighted >= 1 ? (uint64_t)weighted : 1;
}

static const ProfileType *translate_type(Merger *merger, const ProfileType *type);

static ProfileTypeList translate_list(Merger *merger, ProfileTypeList list) {
    const ProfileType **items = ARENA_ARRAY(&merger->arena, const ProfileType *, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        items[i] = translate_type(merger, list.items[i]);
    return (ProfileTypeList){items, list.count};
}

static const ProfileType *translate_type(Merger *merger, const ProfileType *type) {
    if (!merger->types[type->index]) {
        ProfileType wanted = *type;
        wanted.parts = translate_list(merger, type->parts);
        merger->types[type->index] = profile_add_type(merger->profile, wanted);
    }
    return merger->types[type->index];
}

static const ProfileMethod *translate_method(Merger *merger, const ProfileMethod *method) {
    ProfileMethod wanted = *method;
    wanted.owner = translate_type(merger, method->owner);
    wanted.signature = translate_list(merger, method->signature);
    wanted.arguments = translate_list(merger, method->arguments);
    return profile_add_method(merger->profile, wanted);
}

static void merge_names(Merger *merger, const Profile *other) {
    merger->types = ARENA_ARRAY(&merger->arena, const ProfileType *, other->types.count);
    merger->methods = ARENA_ARRAY(&merger->arena, const ProfileMethod *, other->methods.count);
    for (uint32_t i = 0; i < other->types.count; i++)
        translate_type(merger, other->types.items[i]);
    for (uint32_t i = 0; i < other->methods.count; i++)
        merger->methods[i] = translate_method(merger, other->methods.items[i]);
}

static bool has_offsets(const ProfileEntry *entry) {
    return entry->blocks.count || entry->edges.count || entry->targets.count;
}

/* Clears what the other's counts cannot be added to. False when it is those that must give way: counts that can be
 * checked against a body are worth more than counts that cannot. */
static bool make_room(ProfileEntry *entry, const ProfileEntry *other) {
    if (!other->il_hash && (entry->il_hash || !has_offsets(other)))
        return false;
    if (entry->il_hash == other->il_hash && entry->edges_are_sparse == other->edges_are_sparse)
        return true;
    if (entry->il_hash && entry->il_hash != other->il_hash)
        entry->calls = 0;
    entry->blocks.count = entry->edges.count = entry->targets.count = 0;
    entry->il_hash = other->il_hash;
    entry->edges_are_sparse = other->edges_are_sparse;
    return true;
}

static void merge_offsets(Merger *merger, ProfileEntry *entry, const ProfileEntry *other) {
    Arena *arena = &merger->profile->arena;
    ARRAY_EACH (block, &other->blocks)
        ARRAY_PUSH(arena, &entry->blocks, (ProfileBlock){block->offset, weigh(merger, block->count)});
    ARRAY_EACH (edge, &other->edges)
        ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){edge->from, edge->to, weigh(merger, edge->count)});
    ARRAY_EACH (target, &other->targets)
        ARRAY_PUSH(arena, &entry->targets,
                   (ProfileTarget){target->offset, target->type ? merger->types[target->type->index] : NULL,
                                   target->method ? merger->methods[target->method->index] : NULL,
                                   weigh(merger, target->count)});
}

static void merge_entry(Merger *merger, const ProfileEntry *other) {
    ProfileEntry *entry = profile_add_entry(merger->profile, merger->methods[other->method->index]);
    if (make_room(entry, other))
        merge_offsets(merger, entry, other);
    entry->calls = profile_sum(entry->calls, weigh(merger, other->calls));
    entry->samples = profile_sum(entry->samples, weigh(merger, other->samples));
    ARRAY_EACH (callee, &other->callees)
        ARRAY_PUSH(&merger->profile->arena, &entry->callees,
                   (ProfileCallee){merger->methods[callee->method->index], weigh(merger, callee->samples)});
}

void profile_merge(Profile *profile, const Profile *other, double weight) {
    Merger merger = {.profile = profile, .weight = weight};
    merge_names(&merger, other);
    ARRAY_EACH (entry, &other->entries)
        merge_entry(&merger, *entry);
    profile_normalize(profile);
    arena_free(&merger.arena);
}

void profile_merge_methods(Profile *profile, const Profile *other) {
    Merger merger = {.profile = profile};
    merger.types = ARENA_ARRAY(&merger.arena, const ProfileType *, other->types.count);
    ARRAY_EACH (entry, &other->entries)
        profile_add_entry(profile, translate_method(&merger, (*entry)->method));
    arena_free(&merger.arena);
}
