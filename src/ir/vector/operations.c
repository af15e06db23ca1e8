#include "ir/vector/operations.h"

const char *vector_signature(VectorOperation operation) {
#define AS_SIGNATURE(id, signature, ...) [VECTOR_##id] = signature,
    static const char signatures[VECTOR_OPERATION_COUNT][MOST_VECTOR_OPERANDS + 1] = {
        VECTOR_LANE_OPERATIONS(AS_SIGNATURE) VECTOR_OTHER_OPERATIONS(AS_SIGNATURE) PROCESSOR_OPERATIONS(AS_SIGNATURE)};
    return vector_is_pattern(operation) ? "vvvk" : signatures[operation];
}

bool vector_is_pattern(VectorOperation operation) {
#define AS_TRUE(id, ...) [VECTOR_##id] = true,
    static const bool is_pattern[VECTOR_OPERATION_COUNT] = {VECTOR_PATTERNS(AS_TRUE)};
    return is_pattern[operation];
}

bool vector_operation_takes(VectorOperation operation, Lane lane) {
#define AS_FORM(lane, id) [VECTOR_##id][LANE_##lane] = true,
#define AS_FORMS(id, signature, lanes, ...) LANES_##lanes(AS_FORM, id)
#define AS_OWN_FORM(id, lane, ...) AS_FORM(lane, id)
    static const bool has_form[VECTOR_OPERATION_COUNT][LANE_COUNT] = {VECTOR_LANE_OPERATIONS(
        AS_FORMS) VECTOR_OTHER_OPERATIONS(AS_FORMS) X86_FORMS(AS_OWN_FORM) ARM_FORMS(AS_OWN_FORM)};
    return vector_is_pattern(operation) || has_form[operation][lane] ||
           (lane_is_signed(lane) && has_form[operation][lane_bits(lane)]);
}

void vector_pattern_sources(VectorOperation pattern, Lane lane, uint32_t size, uint8_t immediate, int8_t *sources) {
    int shift = __builtin_ctz(lane_size(lane));
    int count = (int)size >> shift, n = VECTOR_BLOCK_SIZE >> shift, k = immediate;
#define AS_CASE(id, source)                            \
    case VECTOR_##id:                                  \
        for (int i = 0; i < count; i++) {              \
            UNUSED int j = i & (n - 1), block = i - j; \
            sources[i] = (int8_t)(source);             \
        }                                              \
        break;
    switch (pattern) {
        VECTOR_PATTERNS(AS_CASE)
    default:
        UNREACHABLE();
    }
}

char vector_operand_kind(const IrInstruction *instruction, uint32_t index) {
    const char *signature = vector_signature(instruction->vector_operation);
    if (signature[0] != 'v')
        return signature[index + 1];
    return (char)(index ? signature[index] : 'd');
}

IrType vector_scalar_type(char letter, Lane lane) {
    switch (letter) {
    case 'i':
    case 'k':
        return IR_INT32;
    case 'l':
        return IR_INT64;
    case 's':
        return ir_type_of_scalar(lane_scalar(lane));
    default:
        return IR_VOID;
    }
}
