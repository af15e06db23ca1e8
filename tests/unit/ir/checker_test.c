/* Hand-made and damaged IL. It stands in for the body of `static int Math.Max(int, int)` or of other real methods. */
#include "corelib/corelib.h"
#include "ir/import.h"
#include "ir/text.h"
#include "metadata/tables.h"
#include "support/hash.h"
#include "types/framework.h"

#include <string.h>

enum {
    NOP = 0x00,
    LDARG_0 = 0x02,
    LDLOC_0 = 0x06,
    LDNULL = 0x14,
    LDC_0 = 0x16,
    LDC_1 = 0x17,
    LDC_S = 0x1F,
    DUP = 0x25,
    POP = 0x26,
    CALL = 0x28,
    RET = 0x2A,
    BR_S = 0x2B,
    BRTRUE_S = 0x2D,
    SWITCH = 0x45,
    AND = 0x5F,
    CONV_I8 = 0x6A,
    CONV_R8 = 0x6C,
    THROW = 0x7A,
    UNUSED_OPCODE = 0xA6,
    ENDFINALLY = 0xDC,
    LEAVE_S = 0xDE,
    ESCAPE = 0xFE, /* before each of the rest */
    LOCALLOC = 0x0F,
    ENDFILTER = 0x11,
    VOLATILE = 0x13,
    RETHROW = 0x1A,
};

#define IL(...) {(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})}
#define FINALLY(try_start, try_end, start, end) \
    {MD_CLAUSE_FINALLY, try_start, try_end - try_start, start, end - start, {0}}

typedef struct Case {
    const char *detail; /* how the failure's detail starts; NULL when the IL is valid */
    Bytes il;
    MdClause clauses[2];
} Case;

static const char *no_setting(UNUSED void *context, UNUSED const char *name) {
    return NULL;
}

static const IrEnvironment environment = {.find_native = corelib_find_native, .find_setting = no_setting};

/* Whatever the IL, the result must be valid IR. */
static IrFunction *import_verified(Method *method, const IlSource *source) {
    Error error;
    IrFunction *function = ir_import_source(&environment, method, source);
    if (!ir_verify(function, &error))
        fail_msg("%s: %s", test_method_name(method), error.message);
    return function;
}

static void check_case(const Case *given) {
    Method *method = test_method(test_type(NULL, "System.Math"), "Max", "Int32,Int32");
    IlSource source;
    Error error;
    assert_true(il_source_of_method(method, &source, &error));
    source.body = (MdBody){.il = given->il, .max_stack = 1000, .has_fat_clauses = true};
    source.body.clauses = (const uint8_t *)given->clauses;
    source.body.clause_count = (given->clauses[0].kind != 0) + (given->clauses[1].kind != 0);
    IrFunction *function = import_verified(method, &source);
    const char *detail = function->failure ? function->failure->detail : NULL;
    if (given->detail ? !detail || strncmp(detail, given->detail, strlen(given->detail)) != 0 : detail != NULL)
        fail_msg("expected \"%s\" but got \"%s\"", given->detail ? given->detail : "", detail ? detail : "");
    ir_function_free(function);
}

static void check_cases(const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        check_case(&cases[i]);
}

static void rejects_broken_instructions(UNUSED void **state) {
    const Case cases[] = {
        {"IL_0000: control runs off", {NULL, 0}, {{0}}},
        {"IL_0000: control runs off", IL(LDC_0), {{0}}},
        {"IL_0001: the instruction runs past", IL(NOP, CALL, 1, 0), {{0}}},
        {"IL_0001: the instruction runs past", IL(LDC_0, SWITCH, 0xFF, 0xFF, 0xFF, 0xFF, RET), {{0}}},
        {"IL_0000: the opcode is undefined", IL(ESCAPE, 0x99, RET), {{0}}},
        {"IL_0000: the opcode is undefined", IL(UNUSED_OPCODE, LDC_0, RET), {{0}}},
        {"IL_0000: the prefix does not apply", IL(ESCAPE, VOLATILE, LDC_0, RET), {{0}}},
        {"IL_0000: the branch leaves", IL(BR_S, 0xF0), {{0}}},
        {"IL_0003: a branch leads into", IL(BR_S, 1, LDC_S, RET, RET), {{0}}},
        {"IL_0000: there is no such local", IL(LDLOC_0, RET), {{0}}},
        {"IL_0000", IL(CALL, 0xFF, 0xFF, 0xFF, 0x06, RET), {{0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void rejects_broken_stacks(UNUSED void **state) {
    const Case cases[] = {
        {"IL_0000: the instruction needs more", IL(RET), {{0}}},
        {"IL_0002: values are left", IL(LDC_0, DUP, RET), {{0}}},
        {"IL_0004: paths meet", IL(LDC_0, LDARG_0, BRTRUE_S, 1, DUP, RET), {{0}}},
        {"IL_0003: the instruction takes only", IL(LDC_0, CONV_R8, DUP, AND, RET), {{0}}},
        {"IL_0002: the stack holds other", IL(LDC_0, LDC_1, ESCAPE, LOCALLOC, POP, RET), {{0}}},
        {"IL_0000: `rethrow` is not", IL(ESCAPE, RETHROW), {{0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void rejects_broken_clauses(UNUSED void **state) {
    const Bytes il = IL(LEAVE_S, 1, ENDFINALLY, LDC_0, RET);
    const Case cases[] = {
        {NULL, il, {FINALLY(0, 2, 2, 3)}},
        {"IL_0002: an exception clause runs past", il, {FINALLY(0, 2, 2, 9)}},
        {"IL_0000: an exception clause starts or ends inside", il, {FINALLY(0, 1, 2, 3)}},
        {"IL_0002: a part of an exception clause is empty", il, {FINALLY(0, 2, 2, 2)}},
        {"IL_0002: a handler does not lie beside", il, {FINALLY(0, 3, 2, 3)}},
        {"IL_0002: exception clauses overlap", il, {FINALLY(0, 3, 2, 4)}},
        {"IL_0000: control enters a handler", il, {FINALLY(0, 2, 2, 5)}},
        {"IL_0002: `endfinally` is not", il, {{0}}},
        {"IL_0000: control escapes", IL(BR_S, 1, ENDFINALLY, LDC_0, RET), {FINALLY(0, 2, 2, 3)}},
        {"IL_0001: the method returns from inside", IL(LDC_0, RET, ENDFINALLY), {FINALLY(0, 2, 2, 3)}},
        {"IL_0000: the stack is not empty", IL(LDNULL, THROW, ENDFINALLY), {FINALLY(1, 2, 2, 3)}},
        {"IL_0001: `endfilter` must be", IL(LDC_0, ESCAPE, ENDFILTER), {{0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

static void accepts_what_is_only_unusual(UNUSED void **state) {
    const Case cases[] = {
        {NULL, IL(LDC_0, RET, UNUSED_OPCODE, POP, RET), {{0}}},
        {NULL, IL(LDC_1, BRTRUE_S, 5, CALL, 0xFF, 0xFF, 0xFF, 0x06, LDC_0, RET), {{0}}},
        {NULL, IL(LDC_0, LDARG_0, BRTRUE_S, 1, CONV_I8, RET), {{0}}},
        {NULL, IL(BR_S, 0xFE), {{0}}},
    };
    check_cases(cases, COUNT_OF(cases));
}

/* A deep stack carried over many branches would take time in proportion to their product. */
static void gives_up_on_quadratic_work(UNUSED void **state) {
    enum { DEPTH = 900, BRANCHES = 4000 };
    Text il = {0};
    memset(text_extend(&il, DEPTH), LDC_0, DEPTH);
    for (int i = 0; i < BRANCHES; i++)
        text_append_bytes(&il, (const uint8_t[]){LDARG_0, BRTRUE_S, 0}, 3);
    text_append_char(&il, THROW);
    check_case(&(Case){.detail = "IL_", .il = {(const uint8_t *)il.data, il.size}});
    text_free(&il);
}

static void accepts_calls_on_a_deep_stack(UNUSED void **state) {
    enum { DEPTH = 900, CALLS = 20000 };
    MdToken callee = test_method(test_type(NULL, "System.GC"), "Collect", "")->token;
    Text il = {0};
    memset(text_extend(&il, DEPTH), LDC_0, DEPTH);
    for (int i = 0; i < CALLS; i++) {
        text_append_char(&il, CALL);
        text_append_bytes(&il, &callee, sizeof callee);
    }
    text_append_char(&il, THROW);
    check_case(&(Case){.il = {(const uint8_t *)il.data, il.size}});
    text_free(&il);
}

static void import_damaged_copies(Method *method, uint64_t *random) {
    enum { COPIES = 24 };
    IlSource source;
    Error error;
    if (!il_source_of_method(method, &source, &error))
        return;
    Bytes whole = source.body.whole;
    uint8_t *copy = memory_allocate(whole.size);
    for (int i = 0; i < COPIES; i++) {
        memcpy(copy, whole.data, whole.size);
        for (int changes = 1 + i % 3; changes > 0; changes--) {
            *random = hash_combine(*random, whole.size);
            copy[(*random >> 8) % whole.size] = (uint8_t)*random;
        }
        if (md_parse_body((Bytes){copy, whole.size}, &source.body, &error))
            ir_function_free(import_verified(method, &source));
    }
    free(copy);
}

static void survives_damage_to_real_methods(UNUSED void **state) {
    static const char *const types[] = {"System.String",
                                        "System.Decimal",
                                        "System.Array",
                                        "System.TimeZoneInfo",
                                        "System.TypedReference",
                                        "System.Threading.Tasks.Task",
                                        "System.Span`1[System.Guid]",
                                        "System.Collections.Generic.Dictionary`2[$0,System.Decimal]"};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Type *type = test_type(NULL, types[i]);
        MD_EACH (row, md_methods(module_metadata(type->module), type->token)) {
            Error error;
            Method *method = method_from_definition(type, row, &error);
            assert_non_null(method);
            if (method->argument_count == 0)
                import_damaged_copies(method, &random);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rejects_broken_instructions),     cmocka_unit_test(rejects_broken_stacks),
        cmocka_unit_test(rejects_broken_clauses),          cmocka_unit_test(accepts_what_is_only_unusual),
        cmocka_unit_test(gives_up_on_quadratic_work),      cmocka_unit_test(accepts_calls_on_a_deep_stack),
        cmocka_unit_test(survives_damage_to_real_methods),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
