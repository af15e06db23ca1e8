/* The state of one translation from IR to bytecode. words.c places values, select.c and memory.c choose instructions,
 * and translate.c lays out the blocks and assembles the result. */
#pragma once

#include "interp/bytecode.h"

typedef struct ValueUse {
    uint32_t reads;
    uint32_t writes;
    uint32_t remaining;  /* reads and writes that are still to be translated */
    uint32_t block;      /* where it first occurs */
    bool crosses_blocks; /* if not, it has its word only from its first write to its last read */
    bool is_placed;
    WordIndex word;
    IrValue shares_with; /* the register whose word it reads, or IR_NO_VALUE */
    uint64_t slot_offset;
} ValueUse;

typedef struct SlotPlace {
    IrValue slot;
    uint32_t offset;
} SlotPlace;

typedef struct Jump {
    uint32_t instruction;
    const IrBlock *target;
} Jump;

typedef struct Translator {
    Arena arena;
    const IrFunction *function;
    unsigned options; /* TranslationOption */
    bool is_guarded;

    ARRAY(SlotPlace) places; /* by IrValue, for a slot that is only a part of another */
    ValueUse *uses;          /* by IrValue */
    uint32_t word_count;
    uint64_t slots_size;
    ARRAY(WordIndex) free_words;
    ARRAY(WordIndex) released_words; /* free once the current instruction is complete */

    ARRAY(Instruction) instructions;
    ARRAY(InterpretedPosition) positions; /* by instruction */
    ARRAY(Jump) jumps;
    ARRAY(IrHandle) handles;
    ARRAY(uint32_t) calls; /* the instructions that have a site */

    const IrBlock *block;
    const IrBlock *next_block; /* in the order of the bytecode; may be NULL */
    uint32_t il_offset;
    uint32_t block_start; /* the latest instruction that may be jumped to */
} Translator;

/* The result is valid until the next instruction is added. */
Instruction *translator_emit(Translator *translator, Instruction instruction);
void translator_emit_jump(Translator *translator, Instruction instruction, const IrBlock *target);

void translator_emit_block(Translator *translator, const IrBlock *block);

/* These three edit the translator's function before it is surveyed. The last two are for one that has vectors. */
void translator_find_places(Translator *translator, IrFunction *function);
void translator_hoist_vectors(Translator *translator, IrFunction *function);
void translator_forward_vectors(Translator *translator, IrFunction *function);
/* From a VALUE_SLOT to the whole slot that it lies in, and back. */
SlotPlace translator_place(const Translator *translator, IrValue slot);
IrValue translator_value_of_place(Translator *translator, IrFunction *function, SlotPlace place);

/* Counts how values are used, and gives the parameters their words. */
void translator_survey(Translator *translator);
/* Whether the instruction's result has no use but as that operand of the next. */
bool translator_feeds(const Translator *translator, const IrInstruction *instruction, uint32_t operand);
/* The instruction or, when its result is only copied elsewhere, the one that does so: its result can be written. */
const IrInstruction *translator_last_writer(const Translator *translator, const IrInstruction *instruction);
/* False unless the value is known now. */
MUST_USE bool translator_constant(const Translator *translator, IrValue value, Word *constant);
/* A word that holds the value, which may take an instruction to fill. Each occurrence of a register in the IR is
 * passed to one of these four, unless an opcode covers both its write and its read. */
WordIndex translator_read(Translator *translator, IrValue value);
WordIndex translator_write(Translator *translator, IrValue result);
void translator_read_into(Translator *translator, WordIndex word, IrValue value);
void translator_pass_over(Translator *translator, IrValue value);
/* The word to which `offset` must be added, once this has adjusted it, to reach the address plus `offset`. */
WordIndex translator_read_address(Translator *translator, IrValue address, int64_t *offset);
/* When the instruction only copies a word that does not change while the copy is needed, makes its result another name
 * for that word, and returns true. */
bool translator_share_word(Translator *translator, const IrInstruction *copy);
/* Lets a block be translated once more. */
void translator_restart_block(Translator *translator, const IrBlock *block);
/* A word for the current instruction alone. */
WordIndex translator_scratch(Translator *translator);
void translator_end_instruction(Translator *translator);

/* Translates one instruction, or several that one opcode covers, and returns the first that is left. */
const IrInstruction *translator_select(Translator *translator, const IrInstruction *first);
/* The same for loads, stores and what leads up to them; NULL when `first` starts nothing of the kind. */
const IrInstruction *translator_select_memory(Translator *translator, const IrInstruction *first);
/* Like translator_emit_jump, but merges the branch with the instruction before it when one opcode covers both. */
void translator_emit_branch(Translator *translator, Instruction branch, const IrBlock *target);
void translator_select_vector(Translator *translator, const IrInstruction *source);
void translator_select_vector_copy(Translator *translator, const IrInstruction *copy);
bool translator_is_null_check(const Translator *translator, const IrInstruction *check);
/* Of an IR_STORE or an IR_COPY that writes references. */
bool translator_needs_barrier(const Translator *translator, const IrInstruction *store);

/* A function that was parsed from text may have no method. */
static inline Lifetime *translator_lifetime(const Translator *translator) {
    return translator->function->method ? method_lifetime(translator->function->method) : NULL;
}
