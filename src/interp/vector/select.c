/* Bytecode for IR_VECTOR, and for copies of vectors: a word-by-word copy would stall the helper that next reads it. */
#include "interp/translator.h"
#include "interp/vector/helpers.h"

#include <string.h>

VectorHelper *interp_vector_helpers[VECTOR_OPERATION_COUNT * LANE_COUNT];

/* An operand is a word plus a small offset, which is enough to reach a slot. */
static WordIndex read_operand(Translator *translator, IrValue value, uint16_t *offset) {
    const IrValueInfo *info = ir_value(translator->function, value);
    int64_t distance = 0;
    if (info->kind == VALUE_SLOT || info->kind == VALUE_CONSTANT) {
        WordIndex base = translator_read_address(translator, value, &distance);
        if (distance >= 0 && distance <= UINT16_MAX) {
            *offset = (uint16_t)distance;
            return base;
        }
    }
    return translator_read(translator, value);
}

/* The opcode for 16 bytes that needs no helper, or OP_NONE. */
static Opcode own_opcode(VectorOperation operation, Lane lane) {
    bool ignores_lanes =
        operation == VECTOR_MOVE || operation == VECTOR_AND || operation == VECTOR_OR || operation == VECTOR_XOR;
    if (ignores_lanes)
        lane = LANE_UINT64;
    switch (VECTOR_KEY(operation, lane_is_float(lane) ? lane : lane_bits(lane))) {
#define AS_CASE(id, lane, ...)                 \
    case VECTOR_KEY(VECTOR_##id, LANE_##lane): \
        return OP_VECTOR_##id##_##lane##_16;
        VECTOR_OPCODES(AS_CASE)
    default:
        return OP_NONE;
    }
}

/* The result's address, when it is a vector, and then the sources. */
typedef struct Operands {
    WordIndex words[MOST_VECTOR_OPERANDS];
    uint16_t offsets[MOST_VECTOR_OPERANDS];
} Operands;

static void emit_long_form(Translator *translator, const IrInstruction *source, const Operands *operands) {
    const WordIndex *words = operands->words;
    Instruction instruction = {.opcode = OP_VECTOR_LONG, .b = words[0], .c = words[1]};
    instruction.vector_helper = interp_vector_helper(source->vector_operation, source->lane);
    instruction.a = translator_write(translator, source->results[0]);
    translator_emit(translator, instruction);
    Instruction rest = {.opcode = OP_VECTOR_OPERANDS, .a = words[2], .b = words[3], .c = (WordIndex)source->offset};
    memcpy(rest.offsets, operands->offsets, sizeof rest.offsets);
    translator_emit(translator, rest);
}

static void emit_short_form(Translator *translator, const IrInstruction *source, const Operands *operands,
                            bool gives_vector) {
    const WordIndex *words = operands->words;
    bool is_wide = source->offset > VECTOR_BLOCK_SIZE;
    uint32_t key = VECTOR_KEY(source->vector_operation, source->lane);
    Instruction instruction = {.opcode = gives_vector ? OP_VECTOR : OP_VECTOR_TO_SCALAR, .b = words[1], .c = words[2]};
    instruction.a = gives_vector ? words[0] : translator_write(translator, source->results[0]);
    instruction.vector.form = (uint16_t)(2 * key + is_wide);
    memcpy(instruction.vector.offsets, operands->offsets, sizeof instruction.vector.offsets);
    Opcode opcode = own_opcode(source->vector_operation, source->lane);
    if (opcode == OP_NONE)
        STORE_RELEASE(interp_vector_helpers[key], interp_vector_helper(source->vector_operation, source->lane));
    else
        instruction.opcode = opcode + is_wide;
    /* The handlers of those opcodes may read two sources. */
    if (source->vector_operation == VECTOR_MOVE) {
        instruction.c = instruction.b;
        instruction.vector.offsets[2] = instruction.vector.offsets[1];
    }
    translator_emit(translator, instruction);
}

void translator_select_vector(Translator *translator, const IrInstruction *source) {
    Operands operands = {.words = {WORD_ZERO, WORD_ZERO, WORD_ZERO, WORD_ZERO}};
    bool gives_vector = ir_gives_vector(source);
    uint32_t end = !gives_vector;
    for (uint32_t i = 0; i < source->operand_count; i++, end++)
        operands.words[end] = read_operand(translator, source->operands[i], &operands.offsets[end]);
    if (end < MOST_VECTOR_OPERANDS && (source->offset == VECTOR_BLOCK_SIZE || source->offset == LARGEST_VECTOR_SIZE))
        emit_short_form(translator, source, &operands, gives_vector);
    else
        emit_long_form(translator, source, &operands);
}

void translator_select_vector_copy(Translator *translator, const IrInstruction *copy) {
    IrInstruction move = *copy;
    move.operation = IR_VECTOR;
    move.vector_operation = VECTOR_MOVE;
    move.lane = LANE_UINT64;
    move.offset = (int32_t)copy->type->value_size;
    translator_select_vector(translator, &move);
}
