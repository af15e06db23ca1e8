/* Calls by Shape in both directions, trampolines and the dispatcher of tail calls. */
#include "common/fixtures.h"
#include "platform/trampoline.h"
#include "runtime/call.h"
#include "runtime/tail_call.h"

#include <stdio.h>
#include <string.h>

enum { WIDE_COUNT = 21 };

typedef struct Mixed {
    double real;
    int64_t integer;
} Mixed;

/* Integers and doubles in turn, more of each than there are registers. */
typedef Mixed Wide(int64_t, double, int64_t, double, int64_t, double, int64_t, double, int64_t, double, int64_t, double,
                   int64_t, double, int64_t, double, int64_t, double, int64_t, double, int64_t);

static const Shape *wide_shape(void) {
    static ShapeParameter parameters[WIDE_COUNT];
    static const Shape shape = {parameters, WIDE_COUNT, 2, .results = {SCALAR_FLOAT64, SCALAR_INT64}};
    for (size_t i = 0; i < WIDE_COUNT; i++)
        parameters[i].scalar = i % 2 ? SCALAR_FLOAT64 : SCALAR_INT64;
    return &shape;
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t wide_argument(size_t index) {
    return index % 2 ? bits_of((double)index) : index;
}

__attribute__((used)) static const void *receive_wide(IncomingCall *call) {
    uint64_t arguments[WIDE_COUNT];
    runtime_receive_arguments(call, wide_shape(), arguments);
    for (size_t i = 0; i < WIDE_COUNT; i++)
        assert_int_equal(arguments[i], wide_argument(i));
    *call_result_place(&call->result, wide_shape(), 0) = bits_of(2.5);
    *call_result_place(&call->result, wide_shape(), 1) = (uintptr_t)call->scratch;
    return NULL;
}

__attribute__((used)) static const void *pass_on(IncomingCall *call) {
    return call->scratch;
}

CALL_ENTRY_STUB(wide_stub, receive_wide)
CALL_ENTRY_STUB(passing_stub, pass_on)

static void test_calls_from_c_arrive(UNUSED void **state) {
    Wide *wide = trampoline_new(passing_stub, trampoline_new(wide_stub, (void *)77));
    Mixed result = wide(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
    assert_true(result.real == 2.5);
    assert_int_equal(result.integer, 77);
}

static void test_calls_by_shape_arrive(UNUSED void **state) {
    uint64_t arguments[WIDE_COUNT];
    for (size_t i = 0; i < WIDE_COUNT; i++)
        arguments[i] = wide_argument(i);
    CallResult result;
    runtime_call(trampoline_new(wide_stub, (void *)78), wide_shape(), arguments, &result);
    assert_int_equal(result.floats[0], bits_of(2.5));
    assert_int_equal(result.integers[0], 78);
}

static void test_variadic_callee(UNUSED void **state) {
    static const ShapeParameter parameters[] = {{SCALAR_INT64, 0}, {SCALAR_INT64, 0}, {SCALAR_FLOAT64, 0}};
    char text[16];
    uint64_t arguments[] = {(uintptr_t)text, (uintptr_t)"%.2f", bits_of(1.25)};
    runtime_call(sprintf, &(Shape){.parameters = parameters, .parameter_count = 3}, arguments, &(CallResult){0});
    assert_string_equal(text, "1.25");
}

static intptr_t subtract(intptr_t a, intptr_t b) {
    return a - b;
}

static void test_trampolines_outgrow_a_block(UNUSED void **state) {
    static BoundArgument bound[3 * TRAMPOLINE_BLOCK_SIZE / TRAMPOLINE_SIZE];
    for (size_t i = 0; i < COUNT_OF(bound); i++) {
        bound[i] = (BoundArgument){(void *)i, subtract};
        intptr_t (*entry)(intptr_t) = trampoline_new(trampoline_argument_handler(1), &bound[i]);
        assert_int_equal(entry(10000), 10000 - i);
        assert_ptr_equal(trampoline_data(entry)->value, &bound[i]);
        assert_null(trampoline_data((const uint8_t *)entry + 1));
    }
    assert_null(trampoline_data(subtract));
    assert_null(trampoline_argument_handler(CALL_INTEGER_REGISTERS));
}

/* Large enough that a dispatcher which began without it has no room for it. */
typedef struct Counts {
    uint64_t items[200];
} Counts;

static uint64_t count_with_struct(uint64_t left, Counts *counts);

static __attribute__((noinline)) uint64_t start_counting(uint64_t left, uint64_t total) {
    static const ShapeParameter parameters[] = {{SCALAR_INT64, 0}, {SCALAR_BYREF, sizeof(Counts)}};
    Counts counts = {.items[199] = total};
    CallResult result;
    runtime_tail_call(count_with_struct, parameters, 2, (uint64_t[]){left, (uintptr_t)&counts}, &result,
                      __builtin_return_address(0));
    return result.integers[0];
}

static __attribute__((noinline)) uint64_t count_in_registers(uint64_t left, uint64_t total) {
    static const ShapeParameter parameters[] = {{SCALAR_INT64, 0}, {SCALAR_INT64, 0}};
    CallResult result;
    runtime_tail_call(start_counting, parameters, 2, (uint64_t[]){left, total}, &result, __builtin_return_address(0));
    return result.integers[0];
}

static __attribute__((noinline)) uint64_t count_with_struct(uint64_t left, Counts *counts) {
    static const ShapeParameter parameters[] = {{SCALAR_INT64, 0}, {SCALAR_INT64, 0}};
    if (left == 0)
        return counts->items[199];
    CallResult result;
    runtime_tail_call(count_in_registers, parameters, 2, (uint64_t[]){left - 1, counts->items[199] + 2}, &result,
                      __builtin_return_address(0));
    return result.integers[0];
}

static void test_tail_calls_take_bounded_stack(UNUSED void **state) {
    assert_int_equal(count_in_registers(100000, 0), 200000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calls_from_c_arrive),
        cmocka_unit_test(test_calls_by_shape_arrive),
        cmocka_unit_test(test_variadic_callee),
        cmocka_unit_test(test_trampolines_outgrow_a_block),
        cmocka_unit_test(test_tail_calls_take_bounded_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
