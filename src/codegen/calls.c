/* Calls and returns. */
#include "codegen/emitter.h"

#include "runtime/image_format.h"
#include "types/sharing.h"

#include <string.h>

enum { MOST_RUNTIME_ARGUMENTS = 6 };

bool marks_positions(const IrFunction *function) {
    return !method_module(function->method)->is_framework && function->method->kind == METHOD_DECLARED;
}

/* COFF's linker sorts the parts of a section by what follows the dollar sign, and aot/image/assembly.c adds the ends.
 */
const char *codegen_positions_section(const Target *target) {
    static const char *const sections[] = {
        [OBJECT_ELF] = IMAGE_POSITIONS_SECTION ",\"aR\",@progbits",
        [OBJECT_COFF] = ".rdata$" IMAGE_POSITIONS_SECTION "_m,\"dr\"",
        [OBJECT_MACH_O] = ("__TEXT," IMAGE_POSITIONS_SECTION),
    };
    return sections[target->object_format];
}

static void mark_position(Emitter *emitter) {
    /* Inline assembly writes a dollar sign twice. */
    const char *section = codegen_positions_section(emitter->unit->options.target);
    const char *rest = section + strcspn(section, "$");
    emit_assembly(emitter,
                  arena_format(&emitter->arena, "1:\n.pushsection %.*s%s\n.balign 4\n.long 1b-.,%u\n.popsection",
                               (int)(rest - section) + (*rest == '$'), section, rest, emitter->il_offset),
                  NULL);
}

/* Other calls must keep their caller's frame, for stack traces and for the methods that look at their caller. */
static LLVMValueRef call_or_invoke(Emitter *emitter, LLVMTypeRef type, LLVMValueRef callee, LLVMValueRef *arguments,
                                   size_t count, bool may_throw) {
    LLVMBasicBlockRef pad = may_throw ? emit_landing_pad(emitter) : NULL;
    if (!pad) {
        LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, callee, arguments, (unsigned)count, "");
        LLVMSetTailCallKind(call, LLVMTailCallKindNoTail);
        return call;
    }
    LLVMBasicBlockRef next = emit_new_block(emitter);
    LLVMMoveBasicBlockAfter(next, LLVMGetInsertBlock(emitter->builder));
    LLVMValueRef invoke = LLVMBuildInvoke2(emitter->builder, type, callee, arguments, (unsigned)count, next, pad, "");
    LLVMPositionBuilderAtEnd(emitter->builder, next);
    return invoke;
}

/* A marked call must stay behind its mark, so LLVM may not merge it with a like one. */
static LLVMValueRef place_call(Emitter *emitter, LLVMTypeRef type, LLVMValueRef callee, LLVMValueRef *arguments,
                               size_t count, bool may_throw) {
    bool is_marked = may_throw && emitter->il_offset != UINT32_MAX;
    if (is_marked)
        mark_position(emitter);
    LLVMValueRef call = call_or_invoke(emitter, type, callee, arguments, count, may_throw);
    if (is_marked)
        LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(emitter->unit, "nomerge", 0));
    return call;
}

LLVMValueRef emit_runtime_call(Emitter *emitter, const char *name, unsigned attributes, LLVMTypeRef result,
                               LLVMValueRef *arguments, size_t count) {
    LLVMTypeRef parameters[MOST_RUNTIME_ARGUMENTS];
    ASSERT(count <= COUNT_OF(parameters));
    for (size_t i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, (unsigned)count, false);
    LLVMValueRef function = unit_runtime_function(emitter->unit, name, type, attributes);
    return place_call(emitter, type, function, arguments, count, !(attributes & ATTRIBUTE_NO_THROW));
}

static LLVMValueRef *operand_values(Emitter *emitter, const IrInstruction *instruction, uint32_t count) {
    LLVMValueRef *values = ARENA_ARRAY(&emitter->arena, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = emit_value(emitter, instruction->operands[i]);
    return values;
}

static void call_helper(Emitter *emitter, const IrInstruction *instruction) {
    const Unit *unit = emitter->unit;
    const IrHelperInfo *helper = &ir_helpers[instruction->helper];
    char letter = helper->signature[0];
    LLVMTypeRef result = unit_type(unit, ir_helper_result(instruction->helper));
    LLVMValueRef *arguments = operand_values(emitter, instruction, instruction->operand_count);
    emit_assign(emitter, instruction->results[0],
                emit_runtime_call(emitter, helper->symbol, letter == 'n' ? ATTRIBUTE_NO_RETURN | ATTRIBUTE_COLD : 0,
                                  result, arguments, instruction->operand_count));
}

/* Whether the callee needs nothing that lies in the caller's frame. */
static bool travels_in_registers(const Target *target, const Shape *shape) {
    uint32_t floats = 0;
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        if (shape->parameters[i].copy_size)
            return false;
        floats += scalar_is_float(shape->parameters[i].scalar);
    }
    if (target->native_convention == NATIVE_CONVENTION_WINDOWS_X64)
        return shape->parameter_count <= target->integer_argument_registers;
    return floats <= target->float_argument_registers &&
           shape->parameter_count - floats <= target->integer_argument_registers;
}

static void return_values(Emitter *emitter, LLVMValueRef *values, uint32_t count) {
    if (count == 0)
        LLVMBuildRetVoid(emitter->builder);
    else if (count == 1)
        LLVMBuildRet(emitter->builder, values[0]);
    else
        LLVMBuildAggregateRet(emitter->builder, values, count);
}

static LLVMValueRef shape_parameters(Unit *unit, const Shape *shape) {
    LLVMValueRef bytes = LLVMConstStringInContext2(unit->context, (const char *)shape->parameters,
                                                   shape->parameter_count * sizeof(ShapeParameter), true);
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, _Alignof(ShapeParameter));
    return global;
}

/* See runtime/tail_call.h. */
static void dispatch_tail_call(Emitter *emitter, const Shape *shape, LLVMValueRef callee, LLVMValueRef *arguments) {
    Unit *unit = emitter->unit;
    LLVMValueRef words = emit_stack_memory(emitter, LLVMArrayType2(unit->int64, shape->parameter_count), 8);
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        emit_store(emitter, arguments[i], words, i * sizeof(uint64_t), ALIAS_ANY);
    LLVMValueRef result = emit_stack_memory(emitter, LLVMArrayType2(unit->int8, sizeof(CallResult)), 8);
    LLVMValueRef caller = emit_intrinsic(emitter, "llvm.returnaddress", NULL, 0, ARGUMENTS(unit_int32(unit, 0)));
    emit_runtime_call(emitter, "runtime_tail_call", 0, unit->void_type,
                      ARGUMENTS(callee, shape_parameters(unit, shape), unit_int32(unit, shape->parameter_count), words,
                                result, caller));

    const Shape *own = emitter->function->shape;
    size_t next_offset[] = {offsetof(CallResult, integers), offsetof(CallResult, floats)};
    LLVMValueRef values[2] = {0};
    for (uint32_t i = 0; i < own->result_count; i++) {
        size_t *offset = &next_offset[scalar_is_float(own->results[i])];
        values[i] = emit_load(emitter, unit_type(unit, ir_type_of_scalar(own->results[i])), result, (int64_t)*offset,
                              ALIAS_ANY);
        *offset += sizeof(uint64_t);
    }
    return_values(emitter, values, own->result_count);
}

static void tail_call(Emitter *emitter, const Shape *shape, LLVMValueRef callee, LLVMValueRef *arguments) {
    emit_unlink_record(emitter);
    LLVMTypeRef type = unit_function_type(emitter->unit, shape, false);
    LLVMTypeRef own_result = LLVMGetReturnType(LLVMGlobalGetValueType(emitter->target));
    if (!travels_in_registers(emitter->unit->options.target, shape) || LLVMGetReturnType(type) != own_result) {
        dispatch_tail_call(emitter, shape, callee, arguments);
        return;
    }
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, callee, arguments, shape->parameter_count, "");
    LLVMSetTailCallKind(call, LLVMTailCallKindTail);
    return_values(emitter, &call, shape->result_count != 0);
}

/* On a packed stack, a small integer has its own type. */
static void narrow_arguments(Emitter *emitter, LLVMTypeRef function_type, LLVMValueRef *arguments) {
    unsigned count = LLVMCountParamTypes(function_type);
    LLVMTypeRef *types = ARENA_ARRAY(&emitter->arena, LLVMTypeRef, count);
    LLVMGetParamTypes(function_type, types);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMBuildTruncOrBitCast(emitter->builder, arguments[i], types[i], "");
}

static void call(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    const Shape *shape = instruction->shape;
    bool is_native = instruction->flags & IR_NATIVE;
    /* Only there can one call suit a function whether it is variadic or not. */
    LLVMTypeRef type = unit_function_type(
        unit, shape, is_native && unit->options.target->native_convention == NATIVE_CONVENTION_SYSTEM_V);
    LLVMValueRef *arguments = operand_values(emitter, instruction, shape->parameter_count);
    LLVMValueRef callee = instruction->operation == IR_CALL
                              ? unit_code(unit, method_canonical(instruction->method), type)
                              : emit_pointer(emitter, instruction->operands[shape->parameter_count]);
    if (instruction->flags & IR_TAIL) {
        tail_call(emitter, shape, callee, arguments);
        return;
    }
    if (instruction->flags & IR_TRANSITION)
        emit_runtime_call(emitter, "gc_enter_native", ATTRIBUTE_NO_THROW, unit->void_type, NULL, 0);
    if (shape->buffer)
        arguments[0] = emit_pointer(emitter, instruction->operands[0]);
    uint32_t first = unit_first_parameter(shape);
    if (unit->options.target->packs_stack)
        narrow_arguments(emitter, type, arguments + first);
    LLVMValueRef result =
        place_call(emitter, type, callee, arguments + first, shape->parameter_count - first, !is_native);
    if (shape->buffer == BUFFER_IN_OWN_REGISTER)
        LLVMAddCallSiteAttribute(result, 1, unit_result_address(unit));
    else if (shape->buffer == BUFFER_OF_FLOAT_REGISTERS)
        emit_store(emitter, result, arguments[0], 0, ALIAS_ANY);
    if (instruction->flags & IR_TRANSITION)
        emit_runtime_call(emitter, "gc_leave_native", ATTRIBUTE_NO_THROW, unit->void_type, NULL, 0);
    for (uint32_t i = 0; i < shape->result_count; i++)
        emit_assign(emitter, instruction->results[i],
                    shape->result_count == 1 ? result : LLVMBuildExtractValue(emitter->builder, result, i, ""));
}

bool emit_call(Emitter *emitter, const IrInstruction *instruction) {
    if (instruction->operation == IR_CALL_HELPER)
        call_helper(emitter, instruction);
    else if (instruction->operation == IR_CALL || instruction->operation == IR_CALL_INDIRECT)
        call(emitter, instruction);
    else
        return false;
    return true;
}

void emit_return(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef *values = operand_values(emitter, instruction, instruction->operand_count);
    emit_unlink_record(emitter);
    if (emitter->float_results)
        LLVMBuildRet(emitter->builder,
                     emit_load(emitter, unit_float_results(emitter->unit), emitter->float_results, 0, ALIAS_ANY));
    else
        return_values(emitter, values, instruction->operand_count);
}

bool codegen_needs_optimised_tier(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        if (block->last->previous && (block->last->previous->flags & IR_TAIL))
            return true;
    return false;
}
