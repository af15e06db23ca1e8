/* Bytecode for IR_VECTOR, and for copies of vectors: a word-by-word copy would stall the helper that next reads it. */
#include "interp/translator.h"
#include "interp/vector/helpers.h"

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

void translator_select_vector(Translator *translator, const IrInstruction *source) {
    WordIndex words[MOST_VECTOR_OPERANDS] = {WORD_ZERO, WORD_ZERO, WORD_ZERO, WORD_ZERO};
    Instruction rest = {.opcode = OP_VECTOR_OPERANDS, .c = (WordIndex)source->offset};
    uint32_t first = vector_signature(source->vector_operation)[0] != 'v';
    for (uint32_t i = 0; i < source->operand_count; i++)
        words[first + i] = read_operand(translator, source->operands[i], &rest.offsets[first + i]);
    rest.a = words[2];
    rest.b = words[3];
    Instruction instruction = {.opcode = OP_VECTOR, .b = words[0], .c = words[1]};
    instruction.vector_helper = interp_vector_helper(source->vector_operation, source->lane);
    instruction.a = translator_write(translator, source->results[0]);
    translator_emit(translator, instruction);
    translator_emit(translator, rest);
}

void translator_select_vector_copy(Translator *translator, const IrInstruction *copy) {
    IrInstruction move = *copy;
    move.vector_operation = VECTOR_MOVE;
    move.lane = LANE_UINT64;
    move.offset = (int32_t)copy->type->value_size;
    translator_select_vector(translator, &move);
}
