/* The translation of one IrFunction, or of one of its filters, into an LLVM function. Private to this folder. */
#pragma once

#include "codegen/unit.h"

/* Where a register or a slot lives. */
typedef struct Variable {
    bool is_used;
    bool needs_home;      /* a register that some block reads before it writes it */
    bool is_shared;       /* a filter uses it, so it lies after the function's FrameRecord */
    uint32_t defined_in;  /* while that is worked out: the last block that wrote it, plus one */
    uint32_t offset;      /* from the FrameRecord, when it is shared */
    LLVMValueRef home;    /* the slot, or memory for the register that LLVM will promote */
    LLVMValueRef current; /* the value of a register with no home */
    uint8_t definitions;  /* counted up to 2 */
    bool stays_in_memory;
} Variable;

typedef struct RegionBlocks {
    LLVMBasicBlockRef pad;
    LLVMBasicBlockRef choice; /* goes to this region's handler, or on to its parent's choice */
    LLVMBasicBlockRef faults[IR_FAULT_COUNT];
    uint32_t fault_offsets[IR_FAULT_COUNT]; /* the `il_offset` that each was made for */
} RegionBlocks;

typedef struct Emitter {
    Unit *unit;
    LLVMBuilderRef builder;
    const IrFunction *function;
    bool is_optimised;
    Arena arena;
    Variable *variables;
    LLVMValueRef float_results; /* the function's own BUFFER_OF_FLOAT_REGISTERS, or NULL */
    uint32_t record_size;       /* 0 unless the function has filters */
    LLVMValueRef regions;       /* its CompiledRegions */

    /* Of the LLVM function at hand. */
    const IrRegion *filter;
    LLVMValueRef target;
    LLVMBasicBlockRef prologue;
    LLVMBasicBlockRef *blocks;
    RegionBlocks *region_blocks; /* by index; the last is for code outside every region */
    LLVMValueRef record;
    LLVMValueRef exception_home;
    LLVMValueRef token_home;
    const IrBlock *block;
    bool has_fast_paths;     /* the runtime's, inline */
    uint32_t il_offset;      /* UINT32_MAX in a function whose calls are not marked */
    LLVMMetadataRef *scopes; /* for each of its source's */
} Emitter;

#define ARGUMENTS(...) (LLVMValueRef[]){__VA_ARGS__}, sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)

/* function.c */
LLVMValueRef emit_declaration(Unit *unit, const IrFunction *function);
void emit_function(Unit *unit, const IrFunction *function);
/* Whether a profile saw the function run, and not the block. */
bool never_ran(const IrFunction *function, const IrBlock *block);
LLVMBasicBlockRef emit_new_block(Emitter *emitter);
/* Goes on in a new block, unless `condition` sends control to `target`. */
void emit_exit_if(Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef target);

/* variables.c */
/* The parameter that shared code gets its generic context from. */
IrValue context_parameter(const IrFunction *function);
void variables_analyse(Emitter *emitter);
void variables_allocate(Emitter *emitter);
LLVMValueRef emit_stack_memory(Emitter *emitter, LLVMTypeRef type, unsigned alignment);
LLVMValueRef emit_value(Emitter *emitter, IrValue value);
LLVMValueRef emit_pointer(Emitter *emitter, IrValue value); /* also of an IR_INT64 */
/* Converts between a pointer and an IR_INT64 as needed. Does nothing for IR_NO_VALUE. */
void emit_assign(Emitter *emitter, IrValue destination, LLVMValueRef value);

/* arithmetic.c */
LLVMValueRef emit_intrinsic(Emitter *emitter, const char *name, LLVMTypeRef *overloads, size_t overload_count,
                            LLVMValueRef *arguments, size_t count);
LLVMValueRef emit_condition(Emitter *emitter, const IrInstruction *instruction);
LLVMValueRef emit_extension(Emitter *emitter, Scalar scalar, LLVMValueRef value);
LLVMValueRef emit_reinterpret(Emitter *emitter, LLVMValueRef value, LLVMTypeRef type);
/* The four functions like this one return false for an operation that is not theirs. */
bool emit_arithmetic(Emitter *emitter, const IrInstruction *instruction);

/* memory.c */
LLVMValueRef emit_offset(Emitter *emitter, LLVMValueRef pointer, int64_t offset);
LLVMValueRef emit_index(Emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes);
LLVMValueRef emit_load(Emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer, int64_t offset, unsigned alias);
LLVMValueRef emit_store(Emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, int64_t offset, unsigned alias);
bool emit_memory(Emitter *emitter, const IrInstruction *instruction);

/* vector/vectors.c */
void emit_vector(Emitter *emitter, const IrInstruction *instruction);
void emit_vector_copy(Emitter *emitter, const Type *type, LLVMValueRef destination, LLVMValueRef source);

/* counts.c */
void emit_count(Emitter *emitter, const IrInstruction *instruction);

/* objects.c */
bool emit_object_operation(Emitter *emitter, const IrInstruction *instruction);

/* Assembly that touches no memory that LLVM knows of. `operand`, which may be NULL, goes to it in a register. */
void emit_assembly(Emitter *emitter, const char *text, LLVMValueRef operand);

/* calls.c */
/* Whether its calls get an ImagePosition. The framework has no PDBs to look them up in. */
bool marks_positions(const IrFunction *function);
LLVMValueRef emit_runtime_call(Emitter *emitter, const char *name, unsigned attributes, LLVMTypeRef result,
                               LLVMValueRef *arguments, size_t count);
bool emit_call(Emitter *emitter, const IrInstruction *instruction);
void emit_return(Emitter *emitter, const IrInstruction *instruction);

/* exceptions.c */
void emit_region_table(Emitter *emitter, LLVMValueRef const *filters);
void emit_link_record(Emitter *emitter);
void emit_unlink_record(Emitter *emitter);
/* Of the current block; NULL when it has no region. */
LLVMBasicBlockRef emit_landing_pad(Emitter *emitter);
void emit_fault_if(Emitter *emitter, LLVMValueRef condition, IrFault fault);
void emit_catch(Emitter *emitter, const IrInstruction *instruction);

/* base_pointers.c; runs after LLVM's optimiser. */
void keep_base_pointers(Unit *unit, LLVMValueRef function);

/* debug_code.c; for a function that has no `source`, these do nothing. */
void debug_start_function(Emitter *emitter);
/* Gives what is emitted next the instruction's line. */
void debug_locate(Emitter *emitter, const IrInstruction *instruction);
/* At the end of the prologue. */
void debug_declare_variables(Emitter *emitter);
/* For codegen_describe. */
void debug_describe(Text *description, const IrFunction *function);
