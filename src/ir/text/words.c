#include "ir/text/words.h"

#include "ir/vector/operations.h"

#define WORDS(name, ...)                                     \
    static const char *const name##_items[] = {__VA_ARGS__}; \
    const IrWords ir_##name##_words = {name##_items, COUNT_OF(name##_items)}
#define AS_WORD(id, ...) #id,

WORDS(type, "void", "i32", "i64", "f32", "f64", "ref", "byref");
WORDS(scalar, "none", "i8", "u8", "i16", "u16", "i32", "i64", "f32", "f64", "ref", "byref");
WORDS(condition, "eq", "ne", "lt", "le", "gt", "ge", "lt.un", "le.un", "gt.un", "ge.un");
WORDS(alias, "any", "header", "field", "element", "reference.element", "static", "runtime");
WORDS(fault, IR_FAULTS(AS_WORD));
WORDS(helper, IR_HELPERS(AS_WORD));
WORDS(lane, "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64");
WORDS(vector, VECTOR_OPERATIONS(AS_WORD));
WORDS(handle, "type", "method", "entry", "constrained", "statics", "data", "string", "function", "counters");
WORDS(region, "catch", "filter", "fault");
WORDS(method_kind, "declared", "get", "set", "address", "constructor", "unboxing", "instantiating", "open",
      "open.virtual", "multicast", "native", "callback", "dynamic");
WORDS(flag, "volatile", "unaligned", "no.barrier", "tail", "native", "transition", "dispensable", "flag.7");

const IrWords *ir_first_detail_words(IrOperation operation) {
    switch (operation) {
    case IR_COMPARE:
    case IR_CHECK:
    case IR_BRANCH:
        return &ir_condition_words;
    case IR_NARROW:
    case IR_LOAD:
    case IR_STORE:
    case IR_EXCHANGE:
    case IR_COMPARE_EXCHANGE:
    case IR_FETCH_ADD:
        return &ir_scalar_words;
    case IR_VECTOR:
        return &ir_lane_words;
    default:
        return NULL;
    }
}

const IrWords *ir_second_detail_words(IrOperation operation) {
    switch (operation) {
    case IR_LOAD:
    case IR_STORE:
        return &ir_alias_words;
    case IR_CHECK:
        return &ir_fault_words;
    case IR_CALL_HELPER:
        return &ir_helper_words;
    case IR_VECTOR:
        return &ir_vector_words;
    default:
        return NULL;
    }
}

bool ir_is_word_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_' || character == '.' || character == '`';
}
