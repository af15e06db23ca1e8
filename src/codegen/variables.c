/* Registers and slots. A register that never outlives a block is an LLVM value directly. Any other gets stack memory,
 * and LLVM builds its SSA form, which is right across landing pads too. */
#include "codegen/emitter.h"

#include "runtime/exceptions/exception.h"
#include "types/sharing.h"

/* More would make LLVM realign the frame. Memory accesses never claim more than a word's alignment. */
enum { STACK_ALIGNMENT = 16 };

static void note_use(Emitter *emitter, const IrBlock *block, IrValue value) {
    Variable *variable = &emitter->variables[value];
    IrValueKind kind = ir_value(emitter->function, value)->kind;
    if (kind != VALUE_REGISTER && kind != VALUE_SLOT)
        return;
    variable->is_used = true;
    if (variable->defined_in != block->index + 1)
        variable->needs_home = true;
}

static void note_definition(Emitter *emitter, const IrBlock *block, IrValue value) {
    Variable *variable = &emitter->variables[value];
    variable->defined_in = block->index + 1;
    variable->definitions = MIN(variable->definitions + 1, 2);
}

/* LLVM builds SSA form with a copy of all reassigned variables for each branch, which in a generated method takes
 * gigabytes. Past this product they are volatile, which keeps them out of it. */
static void limit_promotion(Emitter *emitter) {
    enum { MOST_VARIABLES_TIMES_BLOCKS = 8 << 20, FEWEST_VARIABLES = 64 };
    const IrFunction *function = emitter->function;
    uint32_t allowed = MAX(MOST_VARIABLES_TIMES_BLOCKS / function->blocks.count, FEWEST_VARIABLES), count = 0;
    for (uint32_t i = 0; !emitter->is_optimised && i < function->values.count; i++) {
        Variable *variable = &emitter->variables[i];
        variable->stays_in_memory = variable->needs_home && variable->definitions > 1 && ++count > allowed;
    }
}

static void share(Emitter *emitter, IrValue value) {
    Variable *variable = &emitter->variables[value];
    if (!variable->needs_home || variable->is_shared)
        return;
    const IrValueInfo *info = ir_value(emitter->function, value);
    variable->is_shared = true;
    variable->offset = (uint32_t)align_up(emitter->record_size, info->kind == VALUE_SLOT ? STACK_ALIGNMENT : 8);
    emitter->record_size = variable->offset + (info->kind == VALUE_SLOT ? info->slot.size : 8);
}

IrValue context_parameter(const IrFunction *function) {
    bool is_this = method_context_kind(function->method) == CONTEXT_THIS;
    return function->parameters[is_this ? 0 : function->shape->parameter_count - 1];
}

static void share_with_filters(Emitter *emitter) {
    const IrFunction *function = emitter->function;
    IR_EACH_BLOCK (block, function) {
        if (!block->filter_of)
            continue;
        emitter->record_size = MAX(emitter->record_size, sizeof(FrameRecord));
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                share(emitter, instruction->operands[i]);
            share(emitter, instruction->results[0]);
            share(emitter, instruction->results[1]);
            if (instruction->operation == IR_LOOKUP)
                share(emitter, context_parameter(function));
        }
    }
}

void variables_analyse(Emitter *emitter) {
    const IrFunction *function = emitter->function;
    emitter->variables = ARENA_ARRAY(&emitter->arena, Variable, function->values.count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                note_use(emitter, block, instruction->operands[i]);
            if (instruction->operation == IR_LOOKUP)
                note_use(emitter, block, context_parameter(function));
            note_definition(emitter, block, instruction->results[0]);
            note_definition(emitter, block, instruction->results[1]);
        }
    }
    share_with_filters(emitter);
    limit_promotion(emitter);
    /* Parameters are never assigned, so their incoming values serve everywhere. */
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        Variable *parameter = &emitter->variables[function->parameters[i]];
        parameter->needs_home = parameter->is_shared;
    }
}

LLVMValueRef emit_stack_memory(Emitter *emitter, LLVMTypeRef type, unsigned alignment) {
    LLVMBasicBlockRef current = LLVMGetInsertBlock(emitter->builder);
    LLVMPositionBuilderAtEnd(emitter->builder, emitter->prologue);
    LLVMValueRef memory = LLVMBuildAlloca(emitter->builder, type, "");
    LLVMSetAlignment(memory, MIN(alignment, STACK_ALIGNMENT));
    LLVMPositionBuilderAtEnd(emitter->builder, current);
    return memory;
}

static void receive_parameters(Emitter *emitter) {
    const IrFunction *function = emitter->function;
    uint32_t first = unit_first_parameter(function->shape);
    if (function->shape->buffer == BUFFER_IN_OWN_REGISTER)
        LLVMAddAttributeAtIndex(emitter->target, 1, unit_result_address(emitter->unit));
    if (first) {
        emitter->float_results = emit_stack_memory(emitter, unit_float_results(emitter->unit), 8);
        emit_assign(emitter, function->parameters[0], emitter->float_results);
    }
    for (uint32_t i = first; i < function->shape->parameter_count; i++) {
        LLVMValueRef value = LLVMGetParam(emitter->target, i - first);
        Scalar scalar = function->shape->parameters[i].scalar;
        bool is_packed = LLVMTypeOf(value) == emitter->unit->int8 || LLVMTypeOf(value) == emitter->unit->int16;
        emit_assign(emitter, function->parameters[i], is_packed ? emit_extension(emitter, scalar, value) : value);
    }
}

void variables_allocate(Emitter *emitter) {
    const IrFunction *function = emitter->function;
    if (emitter->filter)
        emitter->record = LLVMGetParam(emitter->target, 0);
    else if (emitter->record_size)
        emitter->record =
            emit_stack_memory(emitter, LLVMArrayType2(emitter->unit->int8, emitter->record_size), STACK_ALIGNMENT);
    for (uint32_t i = 0; i < function->values.count; i++) {
        Variable *variable = &emitter->variables[i];
        variable->home = variable->is_shared ? emit_offset(emitter, emitter->record, variable->offset) : NULL;
    }
    if (!emitter->filter)
        receive_parameters(emitter);
}

static LLVMValueRef home_of(Emitter *emitter, IrValue value) {
    Variable *variable = &emitter->variables[value];
    const IrValueInfo *info = ir_value(emitter->function, value);
    if (variable->home)
        return variable->home;
    if (info->kind == VALUE_SLOT)
        variable->home = emit_stack_memory(emitter, LLVMArrayType2(emitter->unit->int8, info->slot.size),
                                           MAX(info->slot.alignment, 8));
    else
        variable->home = emit_stack_memory(emitter, unit_type(emitter->unit, info->type), 8);
    return variable->home;
}

static LLVMValueRef constant_of(const Unit *unit, const IrValueInfo *info) {
    LLVMTypeRef type = unit_type(unit, info->type);
    bool is_narrow = info->type == IR_INT32 || info->type == IR_FLOAT32;
    LLVMValueRef bits = is_narrow ? unit_int32(unit, (int64_t)info->bits) : unit_int64(unit, (int64_t)info->bits);
    return type == unit->pointer ? LLVMConstIntToPtr(bits, type) : LLVMConstBitCast(bits, type);
}

LLVMValueRef emit_value(Emitter *emitter, IrValue value) {
    const IrValueInfo *info = ir_value(emitter->function, value);
    LLVMTypeRef type = unit_type(emitter->unit, info->type);
    switch ((IrValueKind)info->kind) {
    case VALUE_REGISTER:
        if (emitter->variables[value].needs_home)
            return LLVMBuildLoad2(emitter->builder, type, home_of(emitter, value), "");
        return emitter->variables[value].current;
    case VALUE_CONSTANT:
        return constant_of(emitter->unit, info);
    case VALUE_SLOT:
        return home_of(emitter, value);
    case VALUE_HANDLE:
        return emit_reinterpret(emitter, unit_handle(emitter->unit, info->handle), type);
    }
    UNREACHABLE();
}

LLVMValueRef emit_pointer(Emitter *emitter, IrValue value) {
    const IrValueInfo *info = ir_value(emitter->function, value);
    if (info->kind == VALUE_HANDLE)
        return unit_handle(emitter->unit, info->handle);
    return emit_reinterpret(emitter, emit_value(emitter, value), emitter->unit->pointer);
}

void emit_assign(Emitter *emitter, IrValue destination, LLVMValueRef value) {
    Variable *variable = &emitter->variables[destination];
    if (!variable->is_used)
        return;
    value = emit_reinterpret(emitter, value, unit_type(emitter->unit, ir_value(emitter->function, destination)->type));
    if (variable->needs_home)
        LLVMSetVolatile(LLVMBuildStore(emitter->builder, value, home_of(emitter, destination)),
                        variable->stays_in_memory);
    else
        variable->current = value;
}
