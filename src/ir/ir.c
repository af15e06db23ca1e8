#include "ir/ir.h"

#include "ir/builder.h"
#include "ir/vector/operations.h"
#include "support/hash.h"

#include <string.h>

#define AS_INFO(id, text, operands, effects) {text, operands, effects},
const IrOperationInfo ir_operations[IR_OPERATION_COUNT] = {IR_OPERATIONS(AS_INFO)};
#undef AS_INFO

#define AS_INFO(id, function, signature) {#function, signature},
const IrHelperInfo ir_helpers[IR_HELPER_COUNT] = {IR_HELPERS(AS_INFO)};
#undef AS_INFO

IrFunction *ir_function_new(Method *method, const Shape *shape) {
    IrFunction *function = memory_allocate(sizeof *function);
    function->method = method;
    function->shape = shape;
    ARRAY_PUSH(&function->arena, &function->values, (IrValueInfo){0}); /* IR_NO_VALUE */
    function->parameters = ARENA_ARRAY(&function->arena, IrValue, shape->parameter_count);
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        function->parameters[i] = ir_register(function, ir_type_of_scalar(shape->parameters[i].scalar));
    ir_block_new(function, NULL, NULL);
    return function;
}

void ir_function_free(IrFunction *function) {
    if (!function)
        return;
    arena_free(&function->arena);
    free(function);
}

bool ir_handle_has_placeholder(const IrHandle *handle) {
    switch (handle->kind) {
    case HANDLE_TYPE:
    case HANDLE_STATICS:
        return type_has(handle->type, TRAIT_PLACEHOLDER);
    case HANDLE_METHOD:
    case HANDLE_ENTRY:
        return handle->method->traits & TRAIT_PLACEHOLDER;
    case HANDLE_CONSTRAINED_ENTRY:
        return type_has(handle->type, TRAIT_PLACEHOLDER) || (handle->method->traits & TRAIT_PLACEHOLDER);
    default:
        return false;
    }
}

bool ir_handles_equal(const IrHandle *a, const IrHandle *b) {
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case HANDLE_TYPE:
    case HANDLE_STATICS:
        return a->type == b->type;
    case HANDLE_METHOD:
    case HANDLE_ENTRY:
    case HANDLE_COUNTERS:
        return a->method == b->method;
    case HANDLE_CONSTRAINED_ENTRY:
        return a->type == b->type && a->method == b->method;
    case HANDLE_FIELD_DATA:
        return a->field == b->field;
    case HANDLE_STRING:
        return bytes_equal(a->text, b->text);
    case HANDLE_FUNCTION:
        return !strcmp(a->function->symbol, b->function->symbol);
    }
    UNREACHABLE();
}

static uint64_t subject_hash(const IrHandle *handle) {
    switch (handle->kind) {
    case HANDLE_TYPE:
    case HANDLE_STATICS:
        return handle->type->hash;
    case HANDLE_METHOD:
    case HANDLE_ENTRY:
    case HANDLE_COUNTERS:
        return handle->method->hash;
    case HANDLE_CONSTRAINED_ENTRY:
        return hash_combine(handle->type->hash, handle->method->hash);
    case HANDLE_FIELD_DATA:
        return hash_combine(handle->field->owner->hash, handle->field->token);
    case HANDLE_STRING:
        return hash_bytes(handle->text.data, handle->text.size);
    case HANDLE_FUNCTION:
        return hash_string(handle->function->symbol);
    }
    UNREACHABLE();
}

uint64_t ir_handle_hash(const IrHandle *handle) {
    return hash_combine(subject_hash(handle), handle->kind);
}

bool ir_has_operand(const IrInstruction *instruction, IrValue value) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i] == value)
            return true;
    }
    return false;
}

bool ir_gives_vector(const IrInstruction *instruction) {
    return instruction->operation == IR_VECTOR && vector_signature(instruction->vector_operation)[0] == 'v';
}

bool ir_may_throw(const IrInstruction *instruction) {
    return (ir_operations[instruction->operation].effects & IR_THROWS) && !(instruction->flags & IR_NATIVE);
}

IrType ir_helper_result(IrHelper helper) {
    char letter = ir_helpers[helper].signature[0];
    return letter == 'i'   ? IR_INT32
           : letter == 'l' ? IR_INT64
           : letter == 'r' ? IR_REFERENCE
           : letter == 'b' ? IR_BYREF
                           : IR_VOID;
}
