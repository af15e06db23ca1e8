/* What the files of the importer share. It runs each reachable IL block once over a model of the evaluation stack,
 * typing values as RyuJIT does, which accepts more than ECMA-335 calls correct.
 *
 * The first failure is remembered and ends the import after the current instruction. Until then the functions here
 * give harmless stand-ins, so only a NULL from import_type and its kin has to be tested. */
#pragma once

#include "ir/il/flow.h"
#include "ir/il/source.h"
#include "ir/supplied.h"
#include "support/map.h"

/* Memory that is known to exist: its null check is done. */
typedef struct Place {
    IrValue base;
    int32_t offset;
    uint8_t alias; /* IrAlias */
    uint8_t flags; /* IR_VOLATILE and IR_UNALIGNED */
} Place;

/* Loading a struct only notes where it is. It is copied when something is about to change that memory. */
typedef enum EntryKind {
    ENTRY_SCALAR,           /* `place.base` is the value, which may be a variable's own register */
    ENTRY_ADDRESS,          /* a byref to the `type` at `place` */
    ENTRY_TEMPORARY_STRUCT, /* a `type` at `place`, which nothing changes */
    ENTRY_VARIABLE_STRUCT,  /* in a variable whose address is never taken */
    ENTRY_MEMORY_STRUCT,    /* anywhere else */
} EntryKind;

/* A value on the evaluation stack. */
typedef struct Entry {
    uint8_t kind;     /* EntryKind */
    uint8_t narrowed; /* a Scalar whose range an IR_INT32 is known to be in, or SCALAR_NONE */
    Place place;
    Type *type;
    Type *known_type; /* these two as in IrOperand */
    Field *known_field;
    Method *known_method; /* it is the entry point that `ldftn` or `ldvirtftn` gave for this */
    bool is_dispatched;   /* by `ldvirtftn` */
    bool is_unfilled;     /* a RuntimeFieldHandle that the next instruction is not expected to read */
} Entry;

typedef struct Variable {
    Type *type;    /* NULL for `this` */
    Scalar scalar; /* SCALAR_NONE for a struct */
    IrValue value; /* a register, or where it lies; a local has none until it is used */
    bool is_in_memory;
    bool is_exposed; /* its address is taken */
    bool is_assigned;
    bool is_pinned;
} Variable;

typedef struct BlockState {
    IrBlock *block; /* NULL until it is reached */
    Entry *stack;
    uint32_t depth;
} BlockState;

typedef struct ClauseState {
    IrRegion *region; /* NULL until its try block is reached */
    IrValue exception;
    /* A finally handler ends by going to the successor of `exit` that `continuation` selects. */
    IrValue continuation;
    IrBlock *exit;
} ClauseState;

/* For each entry of the stack at the start of a block, the IrType that it had to be widened to, or IR_VOID. */
typedef struct MergedTypes {
    uint8_t *types;
    uint32_t count;
} MergedTypes;

/* What one attempt at the method hands to the next; see control.c. */
typedef struct Attempts {
    MergedTypes *merged; /* by IL block */
    uint64_t work_left;
    bool must_repeat;
} Attempts;

typedef struct Importer {
    const IrEnvironment *environment;
    const IlSource *source;
    const IlFlow *flow;
    Loader *loader;
    Method *method;
    const Signature *signature;
    Arena *arena; /* lasts for the import */
    Attempts *attempts;
    Error *error;
    bool has_failed;

    IrFunction *function;
    IrBuilder builder;
    Variable *arguments;
    uint32_t argument_count;
    Variable *locals;
    uint32_t local_count;
    BlockState *blocks;
    ClauseState *clauses;
    ARRAY(uint32_t) waiting_blocks;
    ARRAY(uint32_t) waiting_clauses;
    Map finally_calls;     /* by clause and continuation */
    IrValue monitor;       /* what a Synchronized method locks */
    IrRegion *body_region; /* which unlocks it */

    const IlBlock *il_block;
    IlInstruction instruction;
    Entry *stack;
    uint32_t depth;
    uint32_t max_depth;
    uint32_t settled_depth; /* no entry below it is an ENTRY_MEMORY_STRUCT */
} Importer;

static inline bool entry_is_struct(const Entry *entry) {
    return entry->kind >= ENTRY_TEMPORARY_STRUCT;
}

/* import.c */
void import_invalid(Importer *importer, const char *rule);
void import_fail(Importer *importer, const Error *error);
void import_fail_with(Importer *importer, ErrorKind kind, const char *message);
/* For what fails only when the instruction runs. What follows is imported into a block that nothing enters. */
void import_throw_here(Importer *importer, const Error *error);
/* Counts work that is not proportional to the IL's size, and fails the method when there has been too much. */
void import_spend(Importer *importer, uint32_t work);
/* Decodes the instruction that follows `previous`; false when the block ends first. */
bool import_peek(const Importer *importer, const IlInstruction *previous, IlInstruction *next);
/* Skips ahead: `last`, which import_peek gave, and all before it count as translated. */
void import_consume(Importer *importer, const IlInstruction *last);

/* tokens.c. NULL after a failure. */
Type *import_type(Importer *importer, MdToken token); /* one that values can have */
Type *import_operand_type(Importer *importer);        /* by the instruction's token, or else by its opcode */
Method *import_method(Importer *importer, MdToken token, const Signature **signature);
Field *import_field(Importer *importer, MdToken token); /* with its `type` */
bool import_check_signature(Importer *importer, const Signature *signature);
/* Fails for a method or, when `signature` is NULL, for a field. */
void import_missing_member(Importer *importer, Type *owner, const char *name, const Signature *signature);
Method *import_core_method(Importer *importer, const char *type, const char *name, const char *parameters);
/* Of a field in a CoreLib type, counted from the first field. */
int32_t import_core_field_offset(Importer *importer, KnownType type, const char *name);
void import_string(Importer *importer);
void import_token(Importer *importer);
void import_fill_field_handle(Importer *importer, const Entry *handle);

/* stack.c */
void import_push_entry(Importer *importer, Entry entry);
void import_push(Importer *importer, IrValue scalar);
void import_push_flag(Importer *importer, IrValue zero_or_one);
void import_push_address(Importer *importer, Type *type, Place place);
/* A value as ir/calls.h gives it, which nothing else will change; nothing for void. */
void import_push_value(Importer *importer, Type *type, IrValue value);
Entry import_pop_entry(Importer *importer);
IrValue import_pop(Importer *importer); /* any scalar */
IrValue import_pop_as(Importer *importer, IrType type);
/* Pops an address and checks it. */
Place import_pop_place(Importer *importer);
IrType import_entry_type(const Importer *importer, const Entry *entry); /* IR_VOID for a struct */
IrValue import_scalar(Importer *importer, const Entry *entry);
/* The conversions that IL leaves implicit. */
IrValue import_coerce(Importer *importer, IrValue value, IrType type);
IrValue import_narrow(Importer *importer, const Entry *entry, Scalar scalar);
/* The entry as a `type`, in the form that ir/calls.h takes. */
IrValue import_value(Importer *importer, const Entry *entry, Type *type);
IrValue import_address(Importer *importer, Place place);
Entry import_load(Importer *importer, Type *type, Place place);
void import_store(Importer *importer, Type *type, Place place, const Entry *value);
/* Must precede whatever writes to memory or runs other code, so that the stack keeps the values that it loaded. */
void import_settle_memory(Importer *importer);
void import_settle_variable(Importer *importer, const Variable *variable);
/* Gives a new register its facts. A constant needs none. */
IrValue import_describe(Importer *importer, IrValue value, Type *static_type, bool is_exact, bool is_not_null);

/* variables.c */
void import_declare_variables(Importer *importer);
/* Sets IrFunction.variables, if the environment asks for them. */
void import_list_variables(Importer *importer);
Entry import_read_variable(Importer *importer, Variable *variable);
void import_variable(Importer *importer);

/* control.c */
/* These two hand the stack to the IL block at `offset`. The first ends the current block. */
void import_jump(Importer *importer, int64_t offset);
IrBlock *import_edge(Importer *importer, int64_t offset);
void import_branch_on_value(Importer *importer);
void import_branch_comparing(Importer *importer);
void import_switch(Importer *importer);
void import_return(Importer *importer);

/* regions.c */
IrBlock *import_block_in_range(Importer *importer, const IlRange *range);
void import_handler_entry(Importer *importer, uint32_t index); /* of a clause */
void import_enter_monitor(Importer *importer);
void import_exit_monitor(Importer *importer);
void import_finish_regions(Importer *importer);
void import_leave(Importer *importer);
void import_end_finally(Importer *importer);
void import_end_filter(Importer *importer);
void import_rethrow(Importer *importer);

/* arithmetic.c */
/* Pops two values and gives them one type. */
void import_pop_comparands(Importer *importer, IrCondition condition, IrValue *a, IrValue *b);
void import_binary(Importer *importer);
void import_shift(Importer *importer);
void import_unary(Importer *importer);
void import_compare(Importer *importer);
void import_convert(Importer *importer);
void import_convert_checked(Importer *importer);
void import_unsigned_to_float(Importer *importer);

/* memory.c */
uint8_t import_access_flags(const Importer *importer); /* of the instruction's prefixes */
void import_indirect(Importer *importer);
void import_block_operation(Importer *importer);
void import_stack_allocate(Importer *importer);
void import_element(Importer *importer);
void import_length(Importer *importer);
void import_new_vector(Importer *importer);

/* fields.c */
void import_initialize_on_entry(Importer *importer);
/* Runs the module initializer of the type's module, when that is not the method's own. */
void import_enter_module(Importer *importer, Type *type);
void import_field_access(Importer *importer);

/* casts.c */
IrValue import_box_value(Importer *importer, Type *type, const Entry *value);
IrValue import_is_instance_of(Importer *importer, IrValue object, Type *type);
void import_box(Importer *importer);
void import_unbox(Importer *importer);
void import_cast(Importer *importer);
void import_is_instance(Importer *importer);
void import_typed_reference(Importer *importer);

/* invoke.c */
/* The arguments of one call, `this` first when the signature has one. */
typedef struct Arguments {
    const Signature *signature;
    uint32_t count;
    Entry *entries;
    IrValue *values;
} Arguments;

/* Pops the parameters, and `this` unless the caller is going to supply it. */
Arguments import_pop_arguments(Importer *importer, const Signature *signature, bool pops_this);
/* Calls or expands `method`, not virtually, and pushes its result. */
void import_call_direct(Importer *importer, Method *method, const Arguments *arguments);
/* What `constrained.` makes of a static method: the Method if that is certain, and otherwise NULL and its `entry`. */
Method *import_constrain_static(Importer *importer, Method *method, IrValue *entry);
void import_call(Importer *importer);
void import_call_indirect(Importer *importer);
void import_jump_to_method(Importer *importer);

/* construct.c */
void import_new_object(Importer *importer);
void import_function(Importer *importer);
void import_virtual_function(Importer *importer);
