/* The interpreter must compute what the optimiser folds, whether an operand is a register or a constant. */
#include "common/fixtures.h"
#include "interp/bytecode.h"
#include "ir/builder.h"
#include "ir/evaluate.h"

#include <inttypes.h>
#include <math.h>

static const int64_t integers[] = {0,  1,  -1,  2,      7,         -7,        31,         32,        33,
                                   63, 64, 255, -32769, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
static const double floats[COUNT_OF(integers)] = {0,    -0.0,   0.5,     -0.5,   1.5,    2.5,    -1,        3,   1e-40,
                                                  1e10, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, -INFINITY, NAN, 1e300};

static IrValue sample(IrFunction *function, IrType type, size_t index) {
    if (type == IR_FLOAT32 || type == IR_FLOAT64)
        return ir_float(function, type, floats[index]);
    return type == IR_INT32 ? ir_int32(function, (int32_t)integers[index]) : ir_int64(function, integers[index]);
}

typedef struct Case {
    IrInstruction prototype;
    IrType result;
    IrType operand;
    uint32_t operand_count;
} Case;

typedef enum Form { FORM_REGISTERS, FORM_LAST_CONSTANT, FORM_BRANCH_AWAY, FORM_BRANCH_NEXT } Form;

static void emit_return(IrBuilder *builder, IrValue value) {
    ir_insert(builder, (IrInstruction){.operation = IR_RETURN}, IR_OPERANDS(value));
}

/* A comparison as a branch, with either of its successors next. */
static void emit_branch(IrBuilder *builder, const Case *test, const IrValue *operands, bool is_taken_next) {
    IrBlock *blocks[2];
    blocks[!is_taken_next] = ir_block_beside(builder);
    blocks[is_taken_next] = ir_block_beside(builder);
    ir_branch(builder, test->prototype.condition, operands[0], operands[1], blocks[0], blocks[1]);
    for (int i = 0; i < 2; i++) {
        builder->block = blocks[i];
        emit_return(builder, ir_int32(builder->function, !i));
    }
}

/* Returns false when the operation would throw or trap. */
static bool check_samples(const Case *test, size_t first, size_t second, Form form) {
    static const Shape shape = {.result_count = 1, .results = {SCALAR_INT64}};
    IrFunction *function = ir_function_new(NULL, &shape);
    IrBuilder builder = {function, function->blocks.items[0], NULL, 0};
    bool shifts = test->prototype.operation >= IR_SHIFT_LEFT && test->prototype.operation <= IR_SHIFT_RIGHT_UNSIGNED;
    IrValue operands[3] = {sample(function, test->operand, first),
                           sample(function, shifts ? IR_INT32 : test->operand, second),
                           sample(function, test->operand, 4)};
    IrInstruction folded = test->prototype;
    folded.operands = operands;
    folded.operand_count = test->operand_count;
    uint64_t expected;
    bool has_value = ir_evaluate(function, &folded, test->result, &expected);
    if (has_value) {
        for (uint32_t i = 0; i < test->operand_count - (form == FORM_LAST_CONSTANT); i++) {
            IrValue copy = ir_register(function, ir_type(function, operands[i]));
            ir_move(&builder, copy, operands[i]);
            operands[i] = copy;
        }
        if (form >= FORM_BRANCH_AWAY)
            emit_branch(&builder, test, operands, form == FORM_BRANCH_NEXT);
        else
            emit_return(&builder, ir_emit(&builder, test->result, test->prototype, operands, test->operand_count));
        Bytecode *bytecode = interp_translate(function, 0);
        Word actual = interp_execute(bytecode, NULL, NULL, NULL).first;
        if (test->result == IR_FLOAT32 ? actual.u32 != (uint32_t)expected : actual.u != expected)
            fail_msg("%s of type %d, samples %zu and %zu, form %d: %" PRIx64 " instead of %" PRIx64,
                     ir_operations[test->prototype.operation].text, test->operand, first, second, form, actual.u,
                     expected);
        free(bytecode);
    }
    ir_function_free(function);
    return has_value;
}

static void check(Case test) {
    Form last = test.prototype.operation == IR_COMPARE ? FORM_BRANCH_NEXT : FORM_LAST_CONSTANT;
    size_t checked = 0;
    for (size_t first = 0; first < COUNT_OF(integers); first++) {
        for (size_t second = 0; second < (test.operand_count > 1 ? COUNT_OF(integers) : 1); second++) {
            for (Form form = FORM_REGISTERS; form <= last; form++)
                checked += check_samples(&test, first, second, form);
        }
    }
    assert_true(checked > 0);
}

static void check_range(IrOperation first, IrOperation last, IrType result, IrType operand) {
    for (IrOperation operation = first; operation <= last; operation++)
        check((Case){{.operation = operation}, result, operand, ir_operations[operation].operand_count});
}

static void test_integers(UNUSED void **state) {
    for (IrType type = IR_INT32; type <= IR_INT64; type++) {
        check_range(IR_ADD, IR_REMAINDER_UNSIGNED, type, type);
        check_range(IR_AND, IR_BYTE_SWAP, type, type);
    }
    check_range(IR_MULTIPLY_HIGH, IR_MULTIPLY_HIGH_UNSIGNED, IR_INT64, IR_INT64);
}

static void test_floats(UNUSED void **state) {
    for (IrType type = IR_FLOAT32; type <= IR_FLOAT64; type++) {
        check_range(IR_ADD, IR_REMAINDER, type, type);
        check_range(IR_NEGATE, IR_NEGATE, type, type);
        check_range(IR_SQUARE_ROOT, IR_FUSED_MULTIPLY_ADD, type, type);
    }
}

static void test_conditions(UNUSED void **state) {
    for (IrType type = IR_INT32; type <= IR_FLOAT64; type++) {
        for (IrCondition condition = IR_EQUAL; condition <= IR_GREATER_OR_EQUAL_UNSIGNED; condition++)
            check((Case){{.operation = IR_COMPARE, .condition = condition}, IR_INT32, type, 2});
    }
}

static void test_conversions(UNUSED void **state) {
    for (Scalar scalar = SCALAR_INT8; scalar <= SCALAR_UINT16; scalar++)
        check((Case){{.operation = IR_NARROW, .scalar = scalar}, IR_INT32, IR_INT32, 1});
    check_range(IR_SIGN_EXTEND, IR_ZERO_EXTEND, IR_INT64, IR_INT32);
    check_range(IR_TRUNCATE, IR_TRUNCATE, IR_INT32, IR_INT64);
    for (IrType integer = IR_INT32; integer <= IR_INT64; integer++) {
        for (IrType real = IR_FLOAT32; real <= IR_FLOAT64; real++) {
            check_range(IR_INTEGER_TO_FLOAT, IR_UNSIGNED_TO_FLOAT, real, integer);
            check_range(IR_FLOAT_TO_INTEGER, IR_FLOAT_TO_UNSIGNED, integer, real);
        }
    }
    check_range(IR_FLOAT_CONVERT, IR_FLOAT_CONVERT, IR_FLOAT32, IR_FLOAT64);
    check_range(IR_FLOAT_CONVERT, IR_FLOAT_CONVERT, IR_FLOAT64, IR_FLOAT32);
    check_range(IR_REINTERPRET, IR_REINTERPRET, IR_INT32, IR_FLOAT32);
    check_range(IR_REINTERPRET, IR_REINTERPRET, IR_FLOAT32, IR_INT32);
    check_range(IR_REINTERPRET, IR_REINTERPRET, IR_INT64, IR_FLOAT64);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_integers),
        cmocka_unit_test(test_floats),
        cmocka_unit_test(test_conditions),
        cmocka_unit_test(test_conversions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
