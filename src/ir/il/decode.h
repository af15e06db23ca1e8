/* Reads one IL instruction, with its prefixes, from untrusted bytes. */
#pragma once

#include "ir/il/opcodes.h"
#include "metadata/token.h"
#include "support/error.h"

typedef struct IlInstruction {
    const IlOpcode *opcode;
    IlAction action;
    uint32_t offset; /* of its first prefix */
    uint32_t next;
    uint32_t prefixes; /* IlPrefix */
    MdToken constraint;
    /* The operand or, when there is none, the opcode's detail. A branch has its target, which is not checked, and a
     * switch its number of targets. */
    int64_t operand;
    const uint8_t *switch_table;
} IlInstruction;

/* `offset` is inside `il`. Fails when the instruction is cut short or has a prefix that does not suit it. */
MUST_USE bool il_decode(Bytes il, uint32_t offset, IlInstruction *out, Error *error);
/* Where it can branch to, not counting the next instruction. */
uint32_t il_target_count(const IlInstruction *instruction);
int64_t il_target(const IlInstruction *instruction, uint32_t index);
bool il_falls_through(IlAction action);
bool il_ends_block(IlAction action);

/* Sets ERROR_INVALID_PROGRAM with `dotnet`'s message; the offset and the rule are its detail. Returns false. */
bool il_invalid(Error *error, uint32_t offset, const char *rule);
