/* The records in which Microsoft's JIT keeps a method's counts, in a .mibc and in a ReadyToRun image alike.
 * A record is a mask, the fields that the mask selects, and then `count` values. */
#pragma once

#include "profile/profile.h"

/* In the order of a record, and of the bits of its mask. One that is left out keeps its last value. */
typedef enum RecordField { RECORD_OFFSET, RECORD_KIND, RECORD_COUNT, RECORD_OTHER, RECORD_FIELD_COUNT } RecordField;

enum { RECORD_WHOLE_MASK = (1 << RECORD_FIELD_COUNT) - 1 };

/* A kind is a meaning, and in its low four bits the form of its values. The two bits between are an alignment. */
typedef enum RecordForm { FORM_NONE, FORM_INT32, FORM_INT64, FORM_TYPE, FORM_METHOD, FORM_MASK = 0xF } RecordForm;

typedef enum RecordMeaning {
    MEANING_END = 0,
    MEANING_BLOCK = 0x40,
    MEANING_CALLS = 0x80,      /* of the site whose targets come next */
    MEANING_TARGETS = 0xC0,    /* a sample of them */
    MEANING_EDGE = 0x180,      /* to the block at RECORD_OTHER */
    MEANING_LIKELIEST = 0x1C0, /* one target, with its percentage in the low byte of RECORD_OTHER */
} RecordMeaning;

static inline RecordMeaning record_meaning(const uint32_t *record) {
    return record[RECORD_KIND] & ~0x3Fu;
}

static inline RecordForm record_form(const uint32_t *record) {
    return record[RECORD_KIND] & FORM_MASK;
}

/* Counters of 32 bits are unsigned, and stored as if they were not. */
static inline uint64_t record_counter(const uint32_t *record, int64_t value) {
    return record_form(record) == FORM_INT32 ? (uint32_t)value : (uint64_t)MAX(value, 0);
}

/* Takes an integer value of the record, if it counts a block or an edge. */
static inline void record_add_count(Arena *arena, ProfileEntry *entry, const uint32_t *record, int64_t value) {
    uint64_t count = record_counter(record, value);
    if (record_meaning(record) == MEANING_BLOCK) {
        ARRAY_PUSH(arena, &entry->blocks, (ProfileBlock){record[RECORD_OFFSET], count});
    } else if (record_meaning(record) == MEANING_EDGE) {
        ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){record[RECORD_OFFSET], record[RECORD_OTHER], count});
        entry->edges_are_sparse = true;
    }
}
