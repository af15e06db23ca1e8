/* The opcodes of ECMA-335 partition III. Opcodes that differ only in an encoding, a type, a condition or an operation
 * share an action, and `detail` holds the difference. */
#pragma once

#include "support/base.h"

typedef enum IlOperand {
    IL_OPERAND_NONE,
    IL_OPERAND_INT8,
    IL_OPERAND_UINT8,
    IL_OPERAND_UINT16,
    IL_OPERAND_INT32,
    IL_OPERAND_UINT32, /* a token, or the bits of a float32 */
    IL_OPERAND_INT64,
    IL_OPERAND_TARGET8,
    IL_OPERAND_TARGET32,
    IL_OPERAND_TARGETS,
} IlOperand;

typedef enum IlPrefix {
    IL_UNALIGNED = 1 << 0,
    IL_VOLATILE = 1 << 1,
    IL_TAIL = 1 << 2,
    IL_CONSTRAINED = 1 << 3,
    IL_READONLY = 1 << 4,
} IlPrefix;

/* The comments say what `detail` is. */
typedef enum IlAction {
    IL_UNDEFINED, /* invalid only where control reaches it */
    IL_PREFIX,    /* an IlPrefix */
    IL_NOTHING,
    IL_DUPLICATE,
    IL_POP,

    IL_LOAD_ARGUMENT, /* these seven: the operand, in a form that has none */
    IL_STORE_ARGUMENT,
    IL_ARGUMENT_ADDRESS,
    IL_LOAD_LOCAL,
    IL_STORE_LOCAL,
    IL_LOCAL_ADDRESS,
    IL_INT32,
    IL_INT64,
    IL_FLOAT32,
    IL_FLOAT64,
    IL_NULL,
    IL_STRING,
    IL_TOKEN,
    IL_SIZE_OF,

    IL_BINARY, /* these two: an IrOperation */
    IL_SHIFT,
    IL_COMPARE, /* an IrCondition */
    IL_CONVERT, /* these three: a KnownType */
    IL_CONVERT_CHECKED,
    IL_CONVERT_CHECKED_UNSIGNED,
    IL_UNSIGNED_TO_FLOAT,
    IL_NEGATE,
    IL_NOT,
    IL_CHECK_FINITE,

    IL_LOAD_INDIRECT, /* these four: a KnownType, in a form that has no token */
    IL_STORE_INDIRECT,
    IL_LOAD_ELEMENT,
    IL_STORE_ELEMENT,
    IL_ELEMENT_ADDRESS,
    IL_LENGTH,
    IL_NEW_VECTOR,
    IL_COPY_OBJECT,
    IL_CLEAR_OBJECT,
    IL_COPY_BLOCK,
    IL_FILL_BLOCK,
    IL_STACK_ALLOCATE,
    IL_LOAD_FIELD,
    IL_STORE_FIELD,
    IL_FIELD_ADDRESS,
    IL_LOAD_STATIC,
    IL_STORE_STATIC,
    IL_STATIC_ADDRESS,

    IL_BOX,
    IL_UNBOX,
    IL_UNBOX_ANY,
    IL_CAST,
    IL_IS_INSTANCE,
    IL_MAKE_TYPED_REFERENCE,
    IL_TYPED_REFERENCE_VALUE,
    IL_TYPED_REFERENCE_TYPE,

    IL_CALL,
    IL_CALL_VIRTUAL,
    IL_CALL_INDIRECT,
    IL_NEW_OBJECT,
    IL_FUNCTION,
    IL_VIRTUAL_FUNCTION,
    IL_ARGUMENT_LIST,

    IL_BRANCH_ON_VALUE, /* these two: an IrCondition */
    IL_BRANCH_COMPARING,
    IL_SWITCH,
    IL_BRANCH,
    IL_LEAVE,
    IL_RETURN,
    IL_JUMP_TO_METHOD,
    IL_THROW,
    IL_RETHROW,
    IL_END_FINALLY,
    IL_END_FILTER,
    IL_ACTION_COUNT,
} IlAction;

typedef struct IlOpcode {
    const char *text; /* NULL for a code that ECMA-335 leaves unused */
    uint8_t operand;  /* IlOperand */
    uint8_t action;   /* IlAction */
    int16_t detail;
} IlOpcode;

/* A two-byte opcode is at 0x100 plus its second byte. */
enum { IL_OPCODE_LIMIT = 0x123 };
extern const IlOpcode il_opcodes[IL_OPCODE_LIMIT];

/* The encodings of those that kiln itself writes. */
enum {
    OPCODE_NOP = 0x00,
    OPCODE_LDNULL = 0x14,
    OPCODE_LDC_I4_0 = 0x16,
    OPCODE_LDC_I4 = 0x20,
    OPCODE_LDC_I8 = 0x21,
    OPCODE_LDC_R8 = 0x23,
    OPCODE_POP = 0x26,
    OPCODE_RET = 0x2A,
    OPCODE_LDSTR = 0x72,
    OPCODE_LDTOKEN = 0xD0,
};
