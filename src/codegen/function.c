/* A function's outline: its blocks, their terminators, and a further LLVM function for each filter. */
#include "codegen/emitter.h"

#include "types/sharing.h"

LLVMBasicBlockRef emit_new_block(Emitter *emitter) {
    return LLVMAppendBasicBlockInContext(emitter->unit->context, emitter->target, "");
}

void emit_exit_if(Emitter *emitter, LLVMValueRef condition, LLVMBasicBlockRef target) {
    LLVMBasicBlockRef next = emit_new_block(emitter);
    LLVMMoveBasicBlockAfter(next, LLVMGetInsertBlock(emitter->builder));
    LLVMBuildCondBr(emitter->builder, condition, target, next);
    LLVMPositionBuilderAtEnd(emitter->builder, next);
}

static LLVMBasicBlockRef successor(const Emitter *emitter, uint32_t index) {
    return emitter->blocks[emitter->block->successors.items[index]->index];
}

/* LLVM has a switch's default first. */
static void weigh(Emitter *emitter, const IrInstruction *instruction, LLVMValueRef terminator) {
    const IrHint *hint = instruction->hint;
    if (!hint || !emitter->is_optimised)
        return;
    uint32_t *weights = ARENA_ARRAY(&emitter->arena, uint32_t, hint->count);
    for (uint32_t i = 0; i < hint->count; i++)
        weights[(i + (instruction->operation == IR_SWITCH)) % hint->count] = hint->outcomes[i].weight;
    unit_set_weights(emitter->unit, terminator, weights, hint->count);
}

static void emit_switch(Emitter *emitter, const IrInstruction *instruction) {
    uint32_t cases = emitter->block->successors.count - 1;
    LLVMValueRef choice = LLVMBuildSwitch(emitter->builder, emit_value(emitter, instruction->operands[0]),
                                          successor(emitter, cases), cases);
    for (uint32_t i = 0; i < cases; i++)
        LLVMAddCase(choice, unit_int32(emitter->unit, i), successor(emitter, i));
    weigh(emitter, instruction, choice);
}

static void emit_instruction(Emitter *emitter, const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_CHECK:
        emit_fault_if(emitter, emit_condition(emitter, instruction), instruction->fault);
        break;
    case IR_CATCH:
        emit_catch(emitter, instruction);
        break;
    case IR_VECTOR:
        emit_vector(emitter, instruction);
        break;
    case IR_COUNT:
    case IR_COUNT_CALL:
    case IR_COUNT_TYPE:
    case IR_COUNT_DELEGATE:
        emit_count(emitter, instruction);
        break;
    case IR_JUMP:
        LLVMBuildBr(emitter->builder, successor(emitter, 0));
        break;
    case IR_BRANCH:
        weigh(emitter, instruction,
              LLVMBuildCondBr(emitter->builder, emit_condition(emitter, instruction), successor(emitter, 0),
                              successor(emitter, 1)));
        break;
    case IR_SWITCH:
        emit_switch(emitter, instruction);
        break;
    case IR_RETURN:
        emit_return(emitter, instruction);
        break;
    case IR_END_FILTER:
        LLVMBuildRet(emitter->builder, emit_value(emitter, instruction->operands[0]));
        break;
    case IR_UNREACHABLE:
        LLVMBuildUnreachable(emitter->builder);
        break;
    default: {
        bool is_known = emit_memory(emitter, instruction) || emit_call(emitter, instruction) ||
                        emit_object_operation(emitter, instruction) || emit_arithmetic(emitter, instruction);
        ASSERT(is_known);
    }
    }
}

bool never_ran(const IrFunction *function, const IrBlock *block) {
    return block->runs == 0 && ir_has_runs(function);
}

static void emit_block(Emitter *emitter, const IrBlock *block) {
    emitter->block = block;
    emitter->has_fast_paths = emitter->is_optimised && !never_ran(emitter->function, block);
    LLVMPositionBuilderAtEnd(emitter->builder, emitter->blocks[block->index]);
    IR_EACH_INSTRUCTION (instruction, block) {
        emitter->il_offset = marks_positions(emitter->function) ? instruction->il_offset : UINT32_MAX;
        debug_locate(emitter, instruction);
        emit_instruction(emitter, instruction);
        if (instruction->flags & IR_TAIL)
            break; /* it has returned */
    }
}

/* `filter` is NULL for the function's own body. */
static void emit_body(Emitter *emitter, LLVMValueRef target, const IrRegion *filter) {
    const IrFunction *function = emitter->function;
    unit_prepare_definition(emitter->unit, target, function->variables != NULL);
    emitter->target = target;
    emitter->filter = filter;
    debug_start_function(emitter);
    emitter->exception_home = emitter->token_home = NULL;
    emitter->region_blocks = ARENA_ARRAY(&emitter->arena, RegionBlocks, function->regions.count + 1);
    emitter->prologue = emit_new_block(emitter);
    IR_EACH_BLOCK (block, function)
        emitter->blocks[block->index] = block->filter_of == filter ? emit_new_block(emitter) : NULL;

    LLVMPositionBuilderAtEnd(emitter->builder, emitter->prologue);
    /* Apple's compact tables cannot say this no-op, so the function keeps a row of its own, in DWARF. */
    if (emitter->unit->options.target->object_format == OBJECT_MACH_O)
        emit_assembly(emitter, ".cfi_escape 0", NULL);
    variables_allocate(emitter);
    emit_link_record(emitter);
    IR_EACH_BLOCK (block, function)
        if (block->filter_of == filter)
            emit_block(emitter, block);
    LLVMPositionBuilderAtEnd(emitter->builder, emitter->prologue);
    debug_declare_variables(emitter);
    LLVMBuildBr(emitter->builder, emitter->blocks[filter ? filter->filter->index : 0]);
}

static LLVMValueRef emit_filter(Emitter *emitter, const IrRegion *region) {
    Unit *unit = emitter->unit;
    LLVMTypeRef parameters[] = {unit->pointer, unit->pointer};
    LLVMValueRef filter =
        LLVMAddFunction(unit->module, "kiln.filter", LLVMFunctionType(unit->int32, parameters, 2, false));
    LLVMSetLinkage(filter, LLVMInternalLinkage);
    emit_body(emitter, filter, region);
    return filter;
}

/* This lets LLVM load a field of `this` ahead of a loop that may not reach the load. */
static void describe_this(const Unit *unit, const IrFunction *function, LLVMValueRef target) {
    const Method *method = function->method;
    if (method->kind != METHOD_DECLARED || method_is_static(method) || !method->owner->data_size ||
        type_has(method->owner, TRAIT_VALUE_TYPE | TRAIT_INTERFACE) || function->shape->parameter_count == 0 ||
        function->shape->parameters[0].scalar != SCALAR_REFERENCE)
        return;
    uint64_t size = OBJECT_DATA_OFFSET + method->owner->data_size;
    LLVMAddAttributeAtIndex(target, 1, unit_attribute(unit, "dereferenceable_or_null", size));
    LLVMAddAttributeAtIndex(target, 1, unit_attribute(unit, "align", 8));
}

LLVMValueRef emit_declaration(Unit *unit, const IrFunction *function) {
    return unit_code(unit, method_canonical(function->method), unit_function_type(unit, function->shape, false));
}

void emit_function(Unit *unit, const IrFunction *function) {
    Emitter emitter = {
        .unit = unit,
        .builder = unit->builder,
        .function = function,
        .is_optimised = unit->options.tier == TIER_OPTIMISED,
    };
    emitter.blocks = ARENA_ARRAY(&emitter.arena, LLVMBasicBlockRef, function->blocks.count);
    variables_analyse(&emitter);

    LLVMValueRef *filters = ARENA_ARRAY(&emitter.arena, LLVMValueRef, function->regions.count);
    ARRAY_EACH (region, &function->regions)
        if ((*region)->kind == IR_REGION_FILTER)
            filters[(*region)->index] = emit_filter(&emitter, *region);
    emit_region_table(&emitter, filters);

    LLVMValueRef target = emit_declaration(unit, function);
    if (emitter.is_optimised)
        describe_this(unit, function, target);
    emit_body(&emitter, target, NULL);
    arena_free(&emitter.arena);
}
