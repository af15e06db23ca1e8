/* Arithmetic, comparisons and conversions (ECMA-335 III.1.5). */
#include "ir/import/importer.h"

#include <math.h>

static bool is_address_type(IrType type) {
    return type == IR_REFERENCE || type == IR_BYREF;
}

static IrValue constant_like(Importer *importer, IrValue model, int64_t bits) {
    return ir_constant(importer->function, ir_type(importer->function, model), (uint64_t)bits);
}

static bool may_equal(const Importer *importer, IrValue value, int64_t bits) {
    const IrValueInfo *info = ir_value(importer->function, value);
    return info->kind != VALUE_CONSTANT || info->bits == (uint64_t)bits;
}

static IrValue widen(Importer *importer, IrValue value, IrType type, bool is_unsigned) {
    if (is_unsigned && type == IR_INT64 && ir_type(importer->function, value) == IR_INT32)
        return ir_unary(&importer->builder, IR_ZERO_EXTEND, IR_INT64, value);
    return import_coerce(importer, value, type);
}

/* Gives both the narrowest type of number that holds either. */
static IrType unify(Importer *importer, IrValue *a, IrValue *b, bool is_unsigned) {
    IrType first = ir_type(importer->function, *a), second = ir_type(importer->function, *b);
    IrType type = first == second && !is_address_type(first) ? first : ir_type_is_float(first) ? IR_FLOAT64 : IR_INT64;
    *a = widen(importer, *a, type, is_unsigned);
    *b = widen(importer, *b, type, is_unsigned);
    return type;
}

static IrValue pop_number(Importer *importer) {
    IrValue value = import_pop(importer);
    return is_address_type(ir_type(importer->function, value)) ? import_coerce(importer, value, IR_INT64) : value;
}

static IrValue pop_integer(Importer *importer) {
    IrValue value = import_pop(importer);
    return ir_type(importer->function, value) == IR_INT32 ? value : import_coerce(importer, value, IR_INT64);
}

void import_pop_comparands(Importer *importer, IrCondition condition, IrValue *a, IrValue *b) {
    *b = import_pop(importer);
    *a = import_pop(importer);
    bool is_unsigned = condition == IR_NOT_EQUAL || condition >= IR_LESS_UNSIGNED;
    if (ir_type(importer->function, *a) == ir_type(importer->function, *b))
        return;
    /* Even there, the JIT lets a constant keep its sign. */
    IrValue narrow = ir_type(importer->function, *a) == IR_INT32 ? *a : *b;
    is_unsigned &= ir_value(importer->function, narrow)->kind != VALUE_CONSTANT;
    unify(importer, a, b, is_unsigned && importer->instruction.action == IL_BRANCH_COMPARING);
}

void import_compare(Importer *importer) {
    IrCondition condition = importer->instruction.opcode->detail;
    IrValue a, b;
    import_pop_comparands(importer, condition, &a, &b);
    import_push_flag(importer, ir_compare(&importer->builder, condition, a, b));
}

static void check_division(Importer *importer, IrValue a, IrValue b, bool is_signed) {
    IrBuilder *builder = &importer->builder;
    ir_check(builder, IR_EQUAL, b, constant_like(importer, b, 0), FAULT_DIVIDE_BY_ZERO);
    int64_t minimum = ir_type(importer->function, a) == IR_INT32 ? INT32_MIN : INT64_MIN;
    if (!is_signed || !may_equal(importer, a, minimum) || !may_equal(importer, b, -1))
        return;
    IrValue zero_if_minimum = ir_binary(builder, IR_XOR, a, constant_like(importer, a, minimum));
    IrValue zero_if_minus_one = ir_binary(builder, IR_ADD, b, constant_like(importer, b, 1));
    IrValue zero_if_both = ir_binary(builder, IR_OR, zero_if_minimum, zero_if_minus_one);
    ir_check(builder, IR_EQUAL, zero_if_both, constant_like(importer, a, 0), FAULT_OVERFLOW);
}

static IrValue numeric_binary(Importer *importer, IrOperation operation, IrValue a, IrValue b) {
    bool is_unsigned = operation == IR_CHECKED_ADD_UNSIGNED || operation == IR_CHECKED_SUBTRACT_UNSIGNED ||
                       operation == IR_CHECKED_MULTIPLY_UNSIGNED;
    bool is_signed_division = operation == IR_DIVIDE || operation == IR_REMAINDER;
    if (ir_type_is_float(unify(importer, &a, &b, is_unsigned))) {
        if (!is_signed_division && operation != IR_ADD && operation != IR_SUBTRACT && operation != IR_MULTIPLY) {
            import_invalid(importer, "the instruction takes only integers");
            return a;
        }
    } else if (is_signed_division || operation == IR_DIVIDE_UNSIGNED || operation == IR_REMAINDER_UNSIGNED) {
        check_division(importer, a, b, is_signed_division);
    }
    return ir_binary(&importer->builder, operation, a, b);
}

void import_binary(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    IrOperation operation = importer->instruction.opcode->detail;
    IrValue b = import_pop(importer);
    IrValue a = import_pop(importer);
    bool a_is_address = is_address_type(ir_type(importer->function, a));
    bool b_is_address = is_address_type(ir_type(importer->function, b));
    bool adds = operation == IR_ADD || operation == IR_CHECKED_ADD || operation == IR_CHECKED_ADD_UNSIGNED;
    bool subtracts =
        operation == IR_SUBTRACT || operation == IR_CHECKED_SUBTRACT || operation == IR_CHECKED_SUBTRACT_UNSIGNED;
    bool gives_byref = adds ? a_is_address != b_is_address : subtracts && a_is_address && !b_is_address;
    if (!gives_byref) {
        import_push(importer, numeric_binary(importer, operation, a, b));
    } else if (operation == IR_ADD || operation == IR_SUBTRACT) {
        IrValue distance = import_coerce(importer, a_is_address ? b : a, IR_INT64);
        if (subtracts)
            distance = ir_unary(builder, IR_NEGATE, IR_INT64, distance);
        import_push(importer, ir_binary(builder, IR_OFFSET, a_is_address ? a : b, distance));
    } else {
        import_push(importer, import_coerce(importer, numeric_binary(importer, operation, a, b), IR_BYREF));
    }
}

void import_shift(Importer *importer) {
    IrValue count = import_pop_as(importer, IR_INT32);
    IrValue value = pop_integer(importer);
    import_push(importer, ir_binary(&importer->builder, importer->instruction.opcode->detail, value, count));
}

static IrValue pop_finite(Importer *importer) {
    IrValue value = import_pop(importer);
    if (!ir_type_is_float(ir_type(importer->function, value)))
        value = import_coerce(importer, value, IR_FLOAT64);
    IrType type = ir_type(importer->function, value);
    ir_check(&importer->builder, IR_GREATER_OR_EQUAL_UNSIGNED, ir_unary(&importer->builder, IR_ABSOLUTE, type, value),
             ir_float(importer->function, type, INFINITY), FAULT_OVERFLOW);
    return value;
}

void import_unary(Importer *importer) {
    IrBuilder *builder = &importer->builder;
    if (importer->instruction.action == IL_NEGATE) {
        IrValue value = pop_number(importer);
        import_push(importer, ir_unary(builder, IR_NEGATE, ir_type(importer->function, value), value));
    } else if (importer->instruction.action == IL_NOT) {
        IrValue value = pop_integer(importer);
        import_push(importer, ir_binary(builder, IR_XOR, value, constant_like(importer, value, -1)));
    } else {
        import_push(importer, pop_finite(importer));
    }
}

/* What a conversion makes. */
typedef struct Number {
    Scalar scalar;
    bool is_unsigned;
} Number;

static Number conversion_target(const Importer *importer) {
    static const Number numbers[KNOWN_TYPE_COUNT] = {
        [KNOWN_INT8] = {SCALAR_INT8, false},        [KNOWN_UINT8] = {SCALAR_UINT8, true},
        [KNOWN_INT16] = {SCALAR_INT16, false},      [KNOWN_UINT16] = {SCALAR_UINT16, true},
        [KNOWN_INT32] = {SCALAR_INT32, false},      [KNOWN_UINT32] = {SCALAR_INT32, true},
        [KNOWN_INT64] = {SCALAR_INT64, false},      [KNOWN_UINT64] = {SCALAR_INT64, true},
        [KNOWN_NATIVE_INT] = {SCALAR_INT64, false}, [KNOWN_NATIVE_UINT] = {SCALAR_INT64, true},
        [KNOWN_FLOAT32] = {SCALAR_FLOAT32, false},  [KNOWN_FLOAT64] = {SCALAR_FLOAT64, false},
    };
    return numbers[importer->instruction.opcode->detail];
}

/* A float goes to an integer of 8 or 16 bits by way of a signed one of 32. */
static IrValue float_to_integer(Importer *importer, IrValue value, Number target) {
    bool is_unsigned = target.is_unsigned && scalar_size(target.scalar) >= sizeof(int32_t);
    return ir_unary(&importer->builder, is_unsigned ? IR_FLOAT_TO_UNSIGNED : IR_FLOAT_TO_INTEGER,
                    ir_type_of_scalar(target.scalar), value);
}

void import_convert(Importer *importer) {
    Number target = conversion_target(importer);
    IrType type = ir_type_of_scalar(target.scalar);
    IrValue value = pop_number(importer);
    bool is_from_float = ir_type_is_float(ir_type(importer->function, value));
    if (is_from_float == ir_type_is_float(type))
        value = widen(importer, value, type, target.is_unsigned);
    else if (is_from_float)
        value = float_to_integer(importer, value, target);
    else
        value = ir_unary(&importer->builder, IR_INTEGER_TO_FLOAT, type, value);
    value = import_narrow(importer, &(Entry){.place.base = value}, target.scalar);
    import_push_entry(importer, (Entry){.place.base = value, .narrowed = target.scalar});
}

/* Before `conv.r4` it goes straight to a float32, which rounds once and not twice. */
void import_unsigned_to_float(Importer *importer) {
    IlInstruction next;
    bool is_single = import_peek(importer, &importer->instruction, &next) && next.action == IL_CONVERT &&
                     next.opcode->detail == KNOWN_FLOAT32;
    IrType type = is_single ? IR_FLOAT32 : IR_FLOAT64;
    IrValue value = pop_number(importer);
    if (ir_type_is_float(ir_type(importer->function, value)))
        import_push(importer, import_coerce(importer, value, type));
    else
        import_push(importer, ir_unary(&importer->builder, IR_UNSIGNED_TO_FLOAT, type, value));
}

/* How many bits hold the magnitude of the largest value. */
static uint32_t magnitude_bits(Number number) {
    return scalar_size(number.scalar) * 8 - !number.is_unsigned;
}

static void check_float_range(Importer *importer, IrValue value, Number target) {
    IrFunction *function = importer->function;
    double above = ldexp(1, (int)magnitude_bits(target));
    double minimum = target.is_unsigned ? 0 : -above;
    /* The fraction is dropped first, so what lies just below the minimum fits. No double lies just below -2^63. */
    IrCondition too_low = minimum - 1 == minimum ? IR_LESS_UNSIGNED : IR_LESS_OR_EQUAL_UNSIGNED;
    value = import_coerce(importer, value, IR_FLOAT64);
    ir_check(&importer->builder, too_low, value, ir_float(function, IR_FLOAT64, minimum - 1), FAULT_OVERFLOW);
    ir_check(&importer->builder, IR_GREATER_OR_EQUAL, value, ir_float(function, IR_FLOAT64, above), FAULT_OVERFLOW);
}

static void check_integer_range(Importer *importer, IrValue value, Number source, Number target) {
    IrBuilder *builder = &importer->builder;
    bool both_signed = !source.is_unsigned && !target.is_unsigned;
    if (magnitude_bits(target) < magnitude_bits(source)) {
        int64_t maximum = (int64_t)((UINT64_C(1) << magnitude_bits(target)) - 1);
        if (both_signed)
            ir_check(builder, IR_LESS, value, constant_like(importer, value, -maximum - 1), FAULT_OVERFLOW);
        ir_check(builder, both_signed ? IR_GREATER : IR_GREATER_UNSIGNED, value,
                 constant_like(importer, value, maximum), FAULT_OVERFLOW);
    } else if (!source.is_unsigned && target.is_unsigned) {
        ir_check(builder, IR_LESS, value, constant_like(importer, value, 0), FAULT_OVERFLOW);
    }
}

void import_convert_checked(Importer *importer) {
    Number target = conversion_target(importer);
    IrValue value = pop_number(importer);
    IrType from = ir_type(importer->function, value);
    if (ir_type_is_float(from)) {
        check_float_range(importer, value, target);
        value = float_to_integer(importer, value, target);
    } else {
        Number source = {from == IR_INT32 ? SCALAR_INT32 : SCALAR_INT64,
                         importer->instruction.action == IL_CONVERT_CHECKED_UNSIGNED};
        check_integer_range(importer, value, source, target);
        value = widen(importer, value, ir_type_of_scalar(target.scalar), source.is_unsigned);
    }
    import_push_entry(importer, (Entry){.place.base = value, .narrowed = target.scalar});
}
