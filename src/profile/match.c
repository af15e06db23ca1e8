#include "profile/match.h"

#include "profile/lookup.h"
#include "profile/naming.h"
#include "profile/tally.h"
#include "types/sharing.h"

/* The entries that share one body of code. */
typedef struct Group {
    Method *method;
    ARRAY(const ProfileEntry *) entries;
    MethodCounts counts;
} Group;

static void add_entry(ProfileMatch *match, Method *method, const ProfileEntry *entry) {
    Method *canonical = method_canonical(method);
    Group *group = map_get(&match->by_canonical, POINTER_KEY(canonical));
    if (!group) {
        group = ARENA_NEW(&match->arena, Group);
        group->method = method;
        map_put(&match->by_canonical, POINTER_KEY(canonical), group);
    }
    if (entry->il_hash && entry->il_hash != profile_hash_il(method))
        match->stale++;
    else
        ARRAY_PUSH(&match->arena, &group->entries, entry);
}

void profile_match(Loader *loader, const Profile *profile, ProfileMatch *match) {
    *match = (ProfileMatch){0};
    Arena scratch = {0};
    Map listed = {0};
    FoundNames found = profile_look_up(&scratch, loader, profile);
    ARRAY_EACH (entry, &profile->entries) {
        Method *method = found.methods[(*entry)->method->index];
        ++*(method ? &match->matched : &match->unmatched);
        if (!method)
            continue;
        if (!map_get(&listed, POINTER_KEY(method)))
            ARRAY_PUSH(&match->arena, &match->methods, (MatchedMethod){method, *entry});
        map_put(&listed, POINTER_KEY(method), method);
        add_entry(match, method, *entry);
    }
    MAP_EACH (item, &match->by_canonical) {
        Group *group = item->value;
        group->counts = tally_entries(&match->arena, group->method, group->entries.items, group->entries.count, found,
                                      &match->stale);
    }
    map_free(&listed);
    arena_free(&scratch);
}

void profile_match_free(ProfileMatch *match) {
    map_free(&match->by_canonical);
    arena_free(&match->arena);
}

const MethodCounts *profile_counts(const ProfileMatch *match, Method *method) {
    const Group *group =
        match->methods.count ? map_get(&match->by_canonical, POINTER_KEY(method_canonical(method))) : NULL;
    return group ? &group->counts : NULL;
}
