/* The tables that the compiler writes into an executable and runtime/image.c reads. They are read-only and hold no
 * pointers, since each pointer costs a relocation at start-up. */
#pragma once

#include "support/hash.h"

/* The distance from this member to its target. */
typedef int32_t Relative;

static inline void *image_follow(const Relative *relative) {
    return (uint8_t *)relative + *relative;
}

/* The tables are open-addressed, and of any capacity. */
static inline uint64_t image_first_place(uint64_t hash, uint64_t capacity) {
    return (uint32_t)hash * capacity >> 32;
}

static inline uint64_t image_next_place(uint64_t place, uint64_t capacity) {
    return place + 1 < capacity ? place + 1 : 0;
}

/* A zero target ends a search. */
typedef struct ImageEntry {
    uint32_t check; /* the hash's upper half */
    Relative target;
} ImageEntry;

typedef struct ImageTable {
    const ImageEntry *entries;
    uint64_t capacity;
} ImageTable;

/* A key says how to ask the loader for a type or a method, which therefore need not be prebuilt. It is an index into
 * Image.keys, where these words lie, and 0 means none.
 *
 *     type:   kind | argument count << 8, number, module index, token, the arguments' keys
 *     method: kind | argument count << 8, the owner's key, token, the arguments' keys */
typedef uint32_t ImageKey;

enum { KEY_COUNT_SHIFT = 8, TYPE_KEY_WORDS = 4, METHOD_KEY_WORDS = 3 };

/* A compiled method, or the stub of an interpreted one that compiled code refers to. */
typedef struct ImageCode {
    uint64_t hash; /* of the canonical Method */
    Relative start;
    ImageKey method;
} ImageCode;

/* A place shortly before a call in the application's own code. Each object file adds its own to one section, in
 * the order of its code, and the linker marks the section's ends. */
typedef struct ImagePosition {
    Relative address;
    uint32_t il_offset;
} ImagePosition;

#define IMAGE_POSITIONS_SECTION "kiln_positions"

/* An entry of a generic dictionary, as an IrHandle with placeholders. */
typedef struct ImageLookup {
    uint32_t index;
    uint32_t kind;  /* IrHandleKind */
    ImageKey owner; /* the canonical type whose placeholders these are; 0 when they are a method's */
    ImageKey type;
    uint32_t member; /* a method's key, or the token of a field of `type` */
} ImageLookup;

/* The subject of a question is the hash of a canonical Type, unless a comment names another. */
typedef enum ImageQuestion {
    QUESTION_MAIN,              /* of 0: the Method */
    QUESTION_KNOWN_TYPE,        /* of a KnownType: the Type */
    QUESTION_BOUND_TYPE,        /* of a binding_hash: the Type, or the member's owner */
    QUESTION_BOUND_OFFSET,      /* likewise: Field.offset */
    QUESTION_BOUND_ENTRY,       /* likewise: the entry point */
    QUESTION_CLASS_CONSTRUCTOR, /* its code, which takes the exact type if it is shared */
    QUESTION_STATICS,           /* twice their size, and 1 more if they hold references; they start as zeros */
    QUESTION_THREAD_STATICS,    /* their size */
    QUESTION_INTERFACE_CALL,    /* of an image_call_subject: the entry point */
    QUESTION_LINKED_IMPORT,     /* of a P/Invoke's hash: its function, if `--link` has bound it */
} ImageQuestion;

/* Spares the loader a visit to metadata. Any answer may be missing. A zero hash ends a search. */
typedef struct ImageAnswer {
    uint64_t hash; /* see image_question_hash */
    Relative target;
    uint32_t number;
} ImageAnswer;

static inline uint64_t image_question_hash(ImageQuestion question, uint64_t subject) {
    return hash_combine(subject, question) | (uint64_t)1 << 63;
}

/* A call of the method `token` of the canonical type's interface number `index`. */
static inline uint64_t image_call_subject(uint64_t type_hash, uint32_t index, uint32_t token) {
    return hash_combine(type_hash, (uint64_t)index << 32 | token);
}

typedef struct Image {
    ImageTable types;                 /* Type */
    ImageTable methods;               /* Method */
    ImageTable literals;              /* String, by hash_bytes of its characters */
    ImageTable code;                  /* ImageCode */
    const ImageCode *code_by_address; /* the compiled ones, and then the stubs */
    uint32_t code_count;
    uint32_t compiled_count;
    uint32_t expects_interpreting; /* of more than the odd library method */
    uint32_t is_debuggable;        /* see runtime/debugger.h */
    const ImageCode *counters;     /* where each method's Counters start, in order */
    uint32_t counters_count;
    uint32_t is_instrumented;
    void *const *slot_stubs; /* also the vtable of each type that the compiler expects no objects of */
    uint32_t slot_stub_count;
    uint32_t cpu_level; /* see platform/cpu_level.h */
    const ImagePosition *positions;
    const ImagePosition *positions_end;
    const uint32_t *keys;
    const ImageAnswer *answers;
    uint64_t answer_capacity;
    uint8_t *roots; /* the statics that hold references */
    uint8_t *roots_end;
} Image;
