#include "ir/evaluate.h"

#include <math.h>
#include <string.h>

/* A constant, seen in each of the ways that operations take it. */
typedef struct Number {
    IrType type;
    int64_t as_signed;
    uint64_t as_unsigned;
    double as_float;
} Number;

static Number number_of(const IrValueInfo *constant) {
    Number number = {.type = constant->type, .as_signed = (int64_t)constant->bits, .as_unsigned = constant->bits};
    if (constant->type == IR_INT32) {
        number.as_unsigned = (uint32_t)constant->bits;
    } else if (constant->type == IR_FLOAT32) {
        uint32_t bits = (uint32_t)constant->bits;
        float value;
        memcpy(&value, &bits, sizeof value);
        number.as_float = value;
    } else if (constant->type == IR_FLOAT64) {
        memcpy(&number.as_float, &constant->bits, sizeof number.as_float);
    }
    return number;
}

uint64_t ir_float_bits(IrType type, double value) {
    if (type == IR_FLOAT32) {
        float narrow = (float)value;
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        return bits;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* These operations on floats give the same result when they are done on doubles and rounded again. */
static bool evaluate_float(IrOperation operation, const Number *n, uint64_t *bits) {
    uint64_t sign = n[0].type == IR_FLOAT32 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
    double a = n[0].as_float, b = n[1].as_float, c = n[2].as_float, result;
    // clang-format off
    switch (operation) {
    case IR_NEGATE:        *bits = n[0].as_unsigned ^ sign; return true;
    case IR_ABSOLUTE:      *bits = n[0].as_unsigned & ~sign; return true;
    case IR_ADD:           result = a + b; break;
    case IR_SUBTRACT:      result = a - b; break;
    case IR_MULTIPLY:      result = a * b; break;
    case IR_DIVIDE:        result = a / b; break;
    case IR_REMAINDER:     result = fmod(a, b); break;
    case IR_SQUARE_ROOT:   result = sqrt(a); break;
    case IR_FLOOR:         result = floor(a); break;
    case IR_CEILING:       result = ceil(a); break;
    case IR_ROUND_TO_EVEN: result = nearbyint(a); break;
    case IR_ROUND_TO_ZERO: result = trunc(a); break;
    case IR_FUSED_MULTIPLY_ADD:
        result = n[0].type == IR_FLOAT32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
        break;
    default: return false;
    }
    // clang-format on
    *bits = ir_float_bits(n[0].type, result);
    return !isnan(result); /* which NaN it is depends on the processor that computes it */
}

static bool evaluate_checked(IrOperation operation, Number a, Number b, uint64_t *bits) {
    int64_t as_signed = 0;
    uint64_t as_unsigned = 0;
    bool wraps;
    // clang-format off
    switch (operation) {
    case IR_CHECKED_ADD:               wraps = __builtin_add_overflow(a.as_signed, b.as_signed, &as_signed); break;
    case IR_CHECKED_SUBTRACT:          wraps = __builtin_sub_overflow(a.as_signed, b.as_signed, &as_signed); break;
    case IR_CHECKED_MULTIPLY:          wraps = __builtin_mul_overflow(a.as_signed, b.as_signed, &as_signed); break;
    case IR_CHECKED_ADD_UNSIGNED:      wraps = __builtin_add_overflow(a.as_unsigned, b.as_unsigned, &as_unsigned); break;
    case IR_CHECKED_SUBTRACT_UNSIGNED: wraps = __builtin_sub_overflow(a.as_unsigned, b.as_unsigned, &as_unsigned); break;
    case IR_CHECKED_MULTIPLY_UNSIGNED: wraps = __builtin_mul_overflow(a.as_unsigned, b.as_unsigned, &as_unsigned); break;
    default: return false;
    }
    // clang-format on
    *bits = (uint64_t)as_signed | as_unsigned;
    return !wraps && (a.type != IR_INT32 || (as_signed == (int32_t)as_signed && as_unsigned <= UINT32_MAX));
}

static bool evaluate_division(IrOperation operation, Number a, Number b, uint64_t *bits) {
    if (b.as_unsigned == 0)
        return false;
    if (operation == IR_DIVIDE_UNSIGNED || operation == IR_REMAINDER_UNSIGNED) {
        *bits = operation == IR_DIVIDE_UNSIGNED ? a.as_unsigned / b.as_unsigned : a.as_unsigned % b.as_unsigned;
        return true;
    }
    if (b.as_signed == -1 && a.as_signed == (a.type == IR_INT32 ? INT32_MIN : INT64_MIN))
        return false;
    *bits = (uint64_t)(operation == IR_DIVIDE ? a.as_signed / b.as_signed : a.as_signed % b.as_signed);
    return true;
}

static bool evaluate_integer(IrOperation operation, Number a, Number b, uint64_t *bits) {
    unsigned width = a.type == IR_INT32 ? 32 : 64;
    uint64_t x = a.as_unsigned, y = b.as_unsigned;
    // clang-format off
    switch (operation) {
    case IR_ADD:                    *bits = x + y; return true;
    case IR_SUBTRACT:               *bits = x - y; return true;
    case IR_MULTIPLY:               *bits = x * y; return true;
    case IR_MULTIPLY_HIGH:          *bits = (uint64_t)((__int128)a.as_signed * b.as_signed >> 64); return true;
    case IR_MULTIPLY_HIGH_UNSIGNED: *bits = (uint64_t)((unsigned __int128)x * y >> 64); return true;
    case IR_AND:                    *bits = x & y; return true;
    case IR_OR:                     *bits = x | y; return true;
    case IR_XOR:                    *bits = x ^ y; return true;
    case IR_SHIFT_LEFT:             *bits = x << y % width; return true;
    case IR_SHIFT_RIGHT:            *bits = (uint64_t)(a.as_signed >> y % width); return true;
    case IR_SHIFT_RIGHT_UNSIGNED:   *bits = x >> y % width; return true;
    case IR_NEGATE:                 *bits = -x; return true;
    case IR_POPULATION_COUNT:       *bits = (uint64_t)__builtin_popcountll(x); return true;
    case IR_LEADING_ZEROS:          *bits = x ? __builtin_clzll(x) - (64 - width) : width; return true;
    case IR_TRAILING_ZEROS:         *bits = x ? (unsigned)__builtin_ctzll(x) : width; return true;
    case IR_BYTE_SWAP:              *bits = __builtin_bswap64(x) >> (64 - width); return true;
    case IR_DIVIDE: case IR_REMAINDER: case IR_DIVIDE_UNSIGNED: case IR_REMAINDER_UNSIGNED:
        return evaluate_division(operation, a, b, bits);
    default: return evaluate_checked(operation, a, b, bits);
    }
    // clang-format on
}

static uint64_t narrow(Scalar scalar, uint64_t bits) {
    switch (scalar) {
    case SCALAR_INT8:
        return (uint64_t)(int8_t)bits;
    case SCALAR_UINT8:
        return (uint8_t)bits;
    case SCALAR_INT16:
        return (uint64_t)(int16_t)bits;
    case SCALAR_UINT16:
        return (uint16_t)bits;
    default:
        return bits;
    }
}

static uint64_t saturate_signed(double value, IrType result) {
    uint64_t limit = result == IR_INT32 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
    if (isnan(value))
        return 0;
    if (value >= (double)limit)
        return limit - 1;
    return value <= -(double)limit ? -limit : (uint64_t)(int64_t)value;
}

static uint64_t saturate_unsigned(double value, IrType result) {
    if (!(value > 0))
        return 0;
    return value >= (result == IR_INT32 ? 0x1p32 : 0x1p64) ? UINT64_MAX : (uint64_t)value;
}

static bool evaluate_conversion(const IrInstruction *instruction, Number a, IrType result, uint64_t *bits) {
    switch (instruction->operation) {
    case IR_NARROW:
        *bits = narrow(instruction->scalar, a.as_unsigned);
        return true;
    case IR_MOVE:
    case IR_SIGN_EXTEND:
    case IR_TRUNCATE:
        *bits = (uint64_t)a.as_signed;
        return true;
    case IR_ZERO_EXTEND:
    case IR_REINTERPRET:
        *bits = a.as_unsigned;
        return true;
    case IR_INTEGER_TO_FLOAT:
        *bits = ir_float_bits(result, result == IR_FLOAT32 ? (float)a.as_signed : (double)a.as_signed);
        return true;
    case IR_UNSIGNED_TO_FLOAT:
        *bits = ir_float_bits(result, result == IR_FLOAT32 ? (float)a.as_unsigned : (double)a.as_unsigned);
        return true;
    case IR_FLOAT_TO_INTEGER:
        *bits = saturate_signed(a.as_float, result);
        return true;
    case IR_FLOAT_TO_UNSIGNED:
        *bits = saturate_unsigned(a.as_float, result);
        return true;
    case IR_FLOAT_CONVERT:
        *bits = ir_float_bits(result, a.as_float);
        return true;
    default:
        return false;
    }
}

bool ir_evaluate(const IrFunction *function, const IrInstruction *instruction, IrType result, uint64_t *bits) {
    IrOperation operation = instruction->operation;
    if (operation == IR_COMPARE) {
        bool holds = false;
        bool known = ir_evaluate_condition(function, instruction->condition, instruction->operands[0],
                                           instruction->operands[1], &holds);
        *bits = holds;
        return known;
    }
    if (instruction->operand_count == 0 || instruction->operand_count > 3)
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (ir_value(function, instruction->operands[i])->kind != VALUE_CONSTANT)
            return false;
    }
    Number numbers[3] = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        numbers[i] = number_of(ir_value(function, instruction->operands[i]));
    bool known = evaluate_conversion(instruction, numbers[0], result, bits) ||
                 (ir_type_is_float(numbers[0].type) ? evaluate_float(operation, numbers, bits)
                                                    : evaluate_integer(operation, numbers[0], numbers[1], bits));
    if (known && result == IR_INT32)
        *bits = (uint64_t)(int64_t)(int32_t)*bits;
    else if (known && result == IR_FLOAT32)
        *bits = (uint32_t)*bits;
    return known;
}

static bool is_unsigned(IrCondition condition) {
    return condition >= IR_LESS_UNSIGNED;
}

/* `order` is negative, zero or positive. */
static bool order_satisfies(IrCondition condition, int order) {
    switch (condition) {
    case IR_EQUAL:
        return order == 0;
    case IR_NOT_EQUAL:
        return order != 0;
    case IR_LESS:
    case IR_LESS_UNSIGNED:
        return order < 0;
    case IR_LESS_OR_EQUAL:
    case IR_LESS_OR_EQUAL_UNSIGNED:
        return order <= 0;
    case IR_GREATER:
    case IR_GREATER_UNSIGNED:
        return order > 0;
    default:
        return order >= 0;
    }
}

static bool compare_numbers(IrCondition condition, Number a, Number b) {
    if (!ir_type_is_float(a.type))
        return order_satisfies(condition, is_unsigned(condition) ? ORDER(a.as_unsigned, b.as_unsigned)
                                                                 : ORDER(a.as_signed, b.as_signed));
    if (isnan(a.as_float) || isnan(b.as_float))
        return condition == IR_NOT_EQUAL || is_unsigned(condition);
    return order_satisfies(condition, ORDER(a.as_float, b.as_float));
}

bool ir_is_not_null(const IrFunction *function, IrValue value) {
    const IrValueInfo *info = ir_value(function, value);
    if (info->kind == VALUE_REGISTER)
        return info->is_not_null;
    return info->kind != VALUE_CONSTANT || info->bits != 0;
}

bool ir_same_value(const IrFunction *function, IrValue a, IrValue b) {
    const IrValueInfo *x = ir_value(function, a), *y = ir_value(function, b);
    if (a == b)
        return true;
    if (x->kind != y->kind || x->type != y->type)
        return false;
    if (x->kind == VALUE_CONSTANT)
        return x->bits == y->bits;
    return x->kind == VALUE_HANDLE && ir_handles_equal(x->handle, y->handle);
}

static bool is_zero(const IrValueInfo *info) {
    return info->kind == VALUE_CONSTANT && info->bits == 0;
}

/* Types and interned strings are unique. Two methods may share an entry point, and two fields their data. */
static bool are_distinct_handles(const IrValueInfo *a, const IrValueInfo *b) {
    return a->kind == VALUE_HANDLE && b->kind == VALUE_HANDLE && a->handle->kind == b->handle->kind &&
           (a->handle->kind == HANDLE_TYPE || a->handle->kind == HANDLE_STRING);
}

bool ir_evaluate_condition(const IrFunction *function, IrCondition condition, IrValue a, IrValue b, bool *holds) {
    const IrValueInfo *x = ir_value(function, a), *y = ir_value(function, b);
    if (x->kind == VALUE_CONSTANT && y->kind == VALUE_CONSTANT) {
        *holds = compare_numbers(condition, number_of(x), number_of(y));
        return true;
    }
    if (ir_type_is_float(x->type))
        return false;
    if (ir_same_value(function, a, b)) {
        *holds = order_satisfies(condition, 0);
        return true;
    }
    bool is_equality = condition == IR_EQUAL || condition == IR_NOT_EQUAL;
    if (is_equality && are_distinct_handles(x, y)) {
        *holds = condition == IR_NOT_EQUAL;
        return true;
    }
    if ((!is_zero(x) && !is_zero(y)) || (!is_equality && !is_unsigned(condition)))
        return false;
    /* Without a sign, whatever is not zero is above it. */
    *holds = order_satisfies(condition, is_zero(y) ? 1 : -1);
    return ir_is_not_null(function, is_zero(y) ? a : b) || *holds == order_satisfies(condition, 0);
}
