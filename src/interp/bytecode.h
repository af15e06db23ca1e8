/* Register bytecode, and what the files of interp/ ask of each other.
 *
 * A frame lies on the native stack, where the collector finds it: a Frame, its words, and then the function's slots.
 * An operand is the index of a word. Bytecode lasts as long as its method, and changes only where an instruction
 * resolves itself. */
#pragma once

#include "interp/opcodes.h"
#include "interp/vector/helpers.h"
#include "runtime/exceptions/frames.h"
#include "types/lifetime.h"

typedef union Word {
    uint64_t u;
    int64_t i;
    uint32_t u32;
    int32_t i32;
    float f32;
    double f64;
    void *pointer;
    uint8_t *bytes;
} Word;

typedef uint16_t WordIndex;

/* With the first two, a slot and an absolute address are accessed like any other memory. */
enum { WORD_SLOTS, WORD_ZERO, WORD_DISCARD, WORD_FIRST_PARAMETER, WORD_LIMIT = UINT16_MAX };

typedef struct Results {
    Word first;
    Word second;
} Results;

enum { SIMPLE_CALL_ARGUMENTS = 6 };

typedef struct CallSite {
    Method *method;   /* NULL unless the call is direct */
    const void *code; /* what runs it, unless it is called from here without leaving the interpreter */
    const Shape *shape;
    uint64_t layout;      /* see interp_layout_of */
    const void *selector; /* of a virtual call; see interp/callee.h */
    const struct Callee *first_callee;
    Lifetime *lifetime;    /* of the method that it is in */
    uint8_t flags;         /* IrFlag */
    bool is_simple;        /* all arguments and results are integers, and travel in registers */
    bool has_copies;       /* an argument points at a struct in the caller's frame */
    WordIndex arguments[]; /* one for each parameter, and at least SIMPLE_CALL_ARGUMENTS */
} CallSite;

/* interp/opcodes.h says which members each opcode uses. */
typedef struct Instruction {
    uint16_t opcode;
    WordIndex a;
    union {
        struct {
            WordIndex b;
            WordIndex c;
        };
        int32_t k;
    };
    union {
        Word wide;
        CallSite *site;
        VectorHelper *vector_helper;
        uint16_t offsets[MOST_VECTOR_OPERANDS];
        struct {
            uint16_t offsets[MOST_VECTOR_OPERANDS - 1];
            uint16_t form; /* twice the VECTOR_KEY, plus 1 for 32 bytes */
        } vector;
        const struct LoopEntry *loop_entry;
        struct {
            WordIndex d;
            uint8_t scalar;
        };
        /* What a branch does first. */
        struct {
            int16_t y; /* the branch's own, as a word's index or a constant */
            WordIndex word;
            int32_t value;
        } fused;
    };
} Instruction;

_Static_assert(sizeof(Instruction) == INTERPRETED_INSTRUCTION_SIZE, "the unwinder indexes instructions");

enum { HOT_HEAT = 1000 };

typedef struct Bytecode {
    InterpretedCode code;
    const Shape *shape;
    const IrHandle *handles; /* for OP_RESOLVE */
    uint32_t parameter_count;
    uint32_t word_count;
    uint32_t instruction_count;
    uint64_t size;        /* of all this, in bytes */
    uint64_t frame_size;  /* in bytes, with the Frame and the slots */
    uint64_t fingerprint; /* of its IR */
    uint64_t heat;        /* counted without synchronisation, so roughly */
    bool is_guarded;
    bool has_failed; /* it only throws, as the method could not be imported */
    bool is_hot;     /* it is, or is being replaced by, the method's final translation */
    _Alignas(16) Instruction instructions[];
} Bytecode;

typedef struct Frame {
    InterpretedFrame head;
    const void *return_address; /* NULL when the interpreter made the call itself */
    _Alignas(16) Word words[];
} Frame;

typedef enum TranslationOption {
    TRANSLATE_COUNTING = 1 << 0, /* calls and loops add to `heat` */
    /* With the first: for a method's first translation, which gives way to a hot one. It also clears its frames, so
     * that in code that runs seldom no object stays alive because of what earlier calls left on the stack. */
    TRANSLATE_QUICK = 1 << 1,
} TranslationOption;

/* Hot bytecode that takes over from a quick frame in the middle of a loop. */
typedef struct LoopEntry {
    const Bytecode *bytecode;
    const WordIndex *arguments; /* in the quick frame */
} LoopEntry;

/* `function` has no placeholder, and is only fit to be freed afterwards. NULL when it needs more words than an
 * instruction can name. */
Bytecode *interp_translate(IrFunction *function, unsigned options);
/* Tells apart the results of importing one method at different times. */
uint64_t interp_fingerprint(const IrFunction *function);
/* Edits a function to start at one of its blocks. Returns the words of its unedited translation that are now its
 * arguments, which the caller frees. */
WordIndex *interp_enter_at_loop(IrFunction *function, uint32_t header_index);
void interp_write_bytecode(Text *text, const Bytecode *bytecode);

/* Runs a call whose arguments are words[arguments[0]] and so on. */
Results interp_execute(const Bytecode *bytecode, const Word *words, const WordIndex *arguments,
                       const void *return_address);
InterpretedFilter interp_run_filter;
/* By VECTOR_KEY; filled as bytecode comes to need them. */
extern VectorHelper *interp_vector_helpers[VECTOR_OPERATION_COUNT * LANE_COUNT];

/* The bytecode of a method that is taken to be exact, translated on first use. These four preserve errno. */
Bytecode *interp_bytecode_of(Method *method);
/* The method's translation with inlining, which its later calls use. NULL while another thread is making it.
 * After a failure it is another quick translation instead, and NULL if that fails too. */
const Bytecode *interp_promote(Bytecode *quick);
/* NULL when it cannot be translated. */
const LoopEntry *interp_new_loop_entry(const Bytecode *quick, uint32_t header_index);
/* Decides how a direct call is made: sets `code`, or translates the method. */
void interp_resolve_site(CallSite *site);

/* Calls what is not bytecode. */
Results interp_call_code(const CallSite *site, const void *code, const Word *words);
Results interp_call_native(const CallSite *site, const void *code, const Word *words);
/* The frame must be unlinked, and must return the results at once. `code` is NULL for the site's method. */
Results interp_tail_call_code(CallSite *site, const void *code, const Frame *frame);

static inline Word word_64(uint64_t value) {
    return (Word){.u = value};
}

static inline Word word_32(uint32_t value) {
    return (Word){.i = (int32_t)value};
}

static inline Word word_f64(double value) {
    return (Word){.f64 = value};
}

/* The whole word is written, as a later read of it all would otherwise stall. */
static inline Word word_f32(float value) {
    return word_64((Word){.f32 = value}.u32);
}

/* From a register or memory whose bits beyond the scalar's are undefined. */
static inline Word word_of_scalar(Scalar scalar, uint64_t bits) {
    switch (scalar) {
    case SCALAR_INT8:
        return word_64((int8_t)bits);
    case SCALAR_UINT8:
        return word_64((uint8_t)bits);
    case SCALAR_INT16:
        return word_64((int16_t)bits);
    case SCALAR_UINT16:
        return word_64((uint16_t)bits);
    case SCALAR_INT32:
        return word_32(bits);
    default:
        return word_64(bits);
    }
}
