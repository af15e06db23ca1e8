/* The one intermediate form that both engines start from.
 *
 * A function is a graph of blocks of instructions over scalar registers and stack slots. Registers may be assigned
 * more than once, though most are not. Structs, and variables whose address is taken, live in slots, and calls are
 * already flattened by types/abi.h, so no instruction takes a struct. Checks are instructions of their own: a load, a
 * store or a division never throws.
 *
 * A function, and all that it points to but the loader's objects, lives in its own arena. */
#pragma once

#include "ir/helpers.h"
#include "ir/operations.h"
#include "support/array.h"
#include "types/abi.h"

/* A native int, an unmanaged pointer and a pointer to one of kiln's own structures are all IR_INT64. */
typedef enum IrType { IR_VOID, IR_INT32, IR_INT64, IR_FLOAT32, IR_FLOAT64, IR_REFERENCE, IR_BYREF } IrType;

/* A C function of the runtime, called in the managed convention. It may throw. */
typedef struct NativeFunction {
    const char *symbol;
    void (*address)(void);
} NativeFunction;

/* Something that has an address only at run time. */
typedef enum IrHandleKind {
    HANDLE_TYPE,              /* IR_INT64: the Type */
    HANDLE_METHOD,            /* IR_INT64: the Method, fit to be a generic context */
    HANDLE_ENTRY,             /* IR_INT64: the method's entry point, which takes no context argument */
    HANDLE_CONSTRAINED_ENTRY, /* IR_INT64: the entry point of type_dispatch(type, method); only ever looked up */
    HANDLE_STATICS,           /* IR_BYREF: the type's statics, whether or not it is initialized */
    HANDLE_FIELD_DATA,        /* IR_BYREF: the bytes of a FIELD_DATA field */
    HANDLE_STRING,            /* IR_REFERENCE: the interned string of these UTF-16 bytes */
    HANDLE_FUNCTION,          /* IR_INT64: a NativeFunction's address */
    HANDLE_COUNTERS,          /* IR_INT64: the method's Counters, while a profile is recorded; see profile/probes.h */
} IrHandleKind;

typedef struct IrHandle {
    IrHandleKind kind;
    Type *type;
    union {
        Method *method;
        Field *field;
        const NativeFunction *function;
        Bytes text; /* lives as long as the loader; need not be aligned */
    };
} IrHandle;

typedef enum IrValueKind {
    VALUE_REGISTER, /* undefined until it is assigned */
    VALUE_CONSTANT,
    VALUE_SLOT,   /* IR_BYREF: the address of stack memory, which is undefined until it is stored to */
    VALUE_HANDLE, /* a handle that contains a placeholder may only be the operand of IR_LOOKUP */
} IrValueKind;

/* An index into IrFunction.values. */
typedef uint32_t IrValue;
enum { IR_NO_VALUE = 0 };

typedef struct IrSlot {
    uint32_t size; /* a multiple of 8 */
    uint16_t alignment;
    bool is_pinned; /* every store to it must happen, and last: it keeps an object alive for unmanaged pointers */
} IrSlot;

typedef struct IrValueInfo {
    uint8_t kind; /* IrValueKind */
    uint8_t type; /* IrType */
    union {
        /* A register that is assigned once, or is a parameter that is never assigned, may carry facts. */
        struct {
            Type *static_type; /* of an IR_REFERENCE: the object, if there is one, casts to it; may be NULL */
            bool is_exact;     /* the object's type is static_type itself */
            bool is_not_null;
        };
        uint64_t bits; /* a constant: an IR_INT32 is sign-extended, and an IR_FLOAT32 is the float's own 32 bits */
        IrSlot slot;
        const IrHandle *handle;
    };
} IrValueInfo;

/* The unsigned forms are, for floats, also true when an operand is NaN; so is IR_NOT_EQUAL. */
typedef enum IrCondition {
    IR_EQUAL,
    IR_NOT_EQUAL,
    IR_LESS,
    IR_LESS_OR_EQUAL,
    IR_GREATER,
    IR_GREATER_OR_EQUAL,
    IR_LESS_UNSIGNED,
    IR_LESS_OR_EQUAL_UNSIGNED,
    IR_GREATER_UNSIGNED,
    IR_GREATER_OR_EQUAL_UNSIGNED,
} IrCondition;

/* What a memory access can touch. Two accesses of different classes never overlap, unless one is ALIAS_ANY. */
typedef enum IrAlias {
    ALIAS_ANY,     /* through a byref, a pointer or a slot, or in a class that is used for type punning */
    ALIAS_HEADER,  /* an object's type, an array's length and bounds, a string's length: never change */
    ALIAS_FIELD,   /* a field of a class at `offset` from the object, and no other offset */
    ALIAS_ELEMENT, /* an array's element or a string's character that is not a reference */
    ALIAS_REFERENCE_ELEMENT,
    ALIAS_STATIC,
    ALIAS_RUNTIME, /* kiln's own structures */
} IrAlias;

typedef enum IrFlag {
    IR_VOLATILE = 1 << 0, /* an acquiring load or a releasing store */
    IR_UNALIGNED = 1 << 1,
    IR_NO_BARRIER = 1 << 2,  /* the destination is known to be a stack or statics, or the value needs no marking */
    IR_TAIL = 1 << 3,        /* must not grow the stack; IR_RETURN of its results follows at once */
    IR_NATIVE = 1 << 4,      /* calls C code that cannot throw, and may be variadic */
    IR_TRANSITION = 1 << 5,  /* with IR_NATIVE: the collector may run meanwhile without stopping this thread */
    IR_DISPENSABLE = 1 << 6, /* a call that may be removed when its result is unused */
} IrFlag;

/* One way that an instruction went in a recorded run. Only the ratios among its weights have a meaning. */
typedef struct IrOutcome {
    uint32_t weight;
    Type *receiver; /* of a virtual call: exact and loaded, though it need not suit the call */
    Method *target; /* of a delegate, likewise */
} IrOutcome;

/* What a profile says of an instruction. A branch or a switch has an outcome for each successor. An indirect call has
 * its targets, the likeliest first, and perhaps one with no target for all the rest. Hints never change what code
 * means. They are immutable, and outlive the function and its copies. */
typedef struct IrHint {
    uint32_t count;
    IrOutcome outcomes[];
} IrHint;

typedef struct IrInstruction {
    struct IrInstruction *previous;
    struct IrInstruction *next;
    uint8_t operation; /* IrOperation */
    uint8_t flags;     /* IrFlag */
    union {
        uint8_t condition; /* IrCondition */
        uint8_t scalar;    /* Scalar: what a memory access reads or writes */
        uint8_t lane;      /* Lane */
    };
    union {
        uint8_t alias;            /* IrAlias */
        uint8_t fault;            /* IrFault */
        uint8_t helper;           /* IrHelper */
        uint8_t vector_operation; /* VectorOperation */
    };
    int32_t offset;     /* see ir/operations.h */
    uint32_t il_offset; /* in the function's own method; inlined code has its call's */
    uint32_t operand_count;
    IrValue *operands;
    IrValue results[2]; /* registers, or IR_NO_VALUE; either may also be an operand */
    /* What is known statically of the instruction's subject. Either may contain placeholders. */
    Type *type;
    Method *method;
    const Shape *shape; /* of a call */
    const IrHint *hint; /* or NULL */
} IrInstruction;

/* A finally clause has no kind of its own. Its blocks are entered by a jump that sets a register to say where to go
 * next, and by an IR_REGION_FAULT's handler that sets it to the block that resumes unwinding. */
typedef enum IrRegionKind { IR_REGION_CATCH, IR_REGION_FILTER, IR_REGION_FAULT } IrRegionKind;

/* One clause. An exception tries a block's region and then each parent. Clauses that protect the same code are a
 * chain of regions, the first innermost, whose handlers all lie outside the chain. */
typedef struct IrRegion {
    struct IrRegion *parent;
    IrRegionKind kind;
    uint32_t index;          /* in IrFunction.regions */
    bool unwraps;            /* sees the object inside a RuntimeWrappedException that the runtime made */
    Type *type;              /* IR_REGION_CATCH; a type with a placeholder is tested by a filter instead */
    struct IrBlock *filter;  /* IR_REGION_FILTER; starts with IR_CATCH, and is never jumped to */
    struct IrBlock *handler; /* starts with IR_CATCH, and is never jumped to */
} IrRegion;

typedef struct IrBlock {
    uint32_t index;    /* in IrFunction.blocks */
    float runs;        /* roughly how often a profile saw it run; see ir_has_runs */
    uint32_t il_start; /* straight after import: 1 more than the offset of the block of IL that it starts, or 0 */
    IrInstruction *first;
    IrInstruction *last; /* the one terminator */
    ARRAY(struct IrBlock *) successors;
    IrRegion *region; /* the innermost that protects it, or NULL */
    /* The region whose filter it is part of, or NULL. A filter runs in the middle of a throw, with the function's
     * registers and slots, and its blocks have no region: what escapes from it counts as a refusal. */
    IrRegion *filter_of;
} IrBlock;

typedef struct IrVariable {
    Type *type;
    IrValue slot; /* IR_NO_VALUE for a local that is never used */
} IrVariable;

/* The IL's arguments, `this` first, and then its locals. */
typedef struct IrVariables {
    uint32_t argument_count;
    uint32_t count;
    IrVariable items[];
} IrVariables;

typedef struct IrFunction {
    Arena arena;
    Method *method; /* exact, or with placeholders; NULL for one that was parsed from text */
    const Shape *shape;
    IrValue *parameters; /* a register for each of the shape's; the body never assigns them */
    ARRAY(IrValueInfo) values;
    ARRAY(IrBlock *) blocks; /* the first is the entry, and is never jumped to */
    ARRAY(IrRegion *) regions;
    /* Set when the IL is invalid or names what cannot be loaded. The body then only throws this. */
    const Error *failure;
    /* Set when a debugger is to see every line and variable. No pass then changes the function, or copies it. */
    const IrVariables *variables;
    const struct IrSource *source; /* see ir/source.h; NULL unless it is compiled with debug information */
    bool must_keep_frame; /* may not be inlined: NoInlining, a caller-sensitive method or its caller, and the like */
} IrFunction;

#define IR_EACH_BLOCK(block, function)                                                          \
    for (IrBlock *block = (function)->blocks.count ? (function)->blocks.items[0] : NULL; block; \
         block = block->index + 1 < (function)->blocks.count ? (function)->blocks.items[block->index + 1] : NULL)
/* The body may remove the instruction; what it inserts after it is skipped. */
#define IR_EACH_INSTRUCTION(instruction, block)                                        \
    for (IrInstruction *instruction = (block)->first, *following_##instruction = NULL; \
         instruction && (following_##instruction = instruction->next, true); instruction = following_##instruction)

static inline IrValueInfo *ir_value(const IrFunction *function, IrValue value) {
    return &function->values.items[value];
}

/* Without a profile, `runs` is 0 in every block and means nothing. */
static inline bool ir_has_runs(const IrFunction *function) {
    return function->blocks.items[0]->runs > 0;
}

static inline bool ir_type_is_float(IrType type) {
    return type == IR_FLOAT32 || type == IR_FLOAT64;
}

static inline bool ir_type_is_wide(IrType type) {
    return type != IR_INT32 && type != IR_FLOAT32;
}

/* The bytes that an IR_COPY or IR_CLEAR writes. */
static inline uint32_t ir_moved_size(const IrInstruction *instruction) {
    return instruction->type ? instruction->type->value_size : (uint32_t)instruction->offset;
}

static inline IrType ir_type_of_scalar(Scalar scalar) {
    static const uint8_t types[] = {IR_VOID,  IR_INT32,   IR_INT32,   IR_INT32,     IR_INT32, IR_INT32,
                                    IR_INT64, IR_FLOAT32, IR_FLOAT64, IR_REFERENCE, IR_BYREF};
    return (IrType)types[scalar];
}

/* With a register for each parameter and an empty entry block. */
IrFunction *ir_function_new(Method *method, const Shape *shape);
void ir_function_free(IrFunction *function);
bool ir_handle_has_placeholder(const IrHandle *handle);
bool ir_handles_equal(const IrHandle *a, const IrHandle *b);
uint64_t ir_handle_hash(const IrHandle *handle); /* structural: the same in every process */
bool ir_has_operand(const IrInstruction *instruction, IrValue value);
bool ir_gives_vector(const IrInstruction *instruction);
bool ir_may_throw(const IrInstruction *instruction);
IrType ir_helper_result(IrHelper helper);
