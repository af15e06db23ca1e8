/* Regions, landing pads and faults, in the form that runtime/exceptions/exception.h describes. */
#include "codegen/emitter.h"

#include "codegen/symbols.h"
#include "runtime/exceptions/exception.h"

static LLVMValueRef region_address(const Emitter *emitter, const IrRegion *region) {
    LLVMValueRef offset = unit_int64(emitter->unit, (int64_t)(region->index * sizeof(CompiledRegion)));
    return LLVMConstGEP2(emitter->unit->int8, emitter->regions, &offset, 1);
}

static LLVMValueRef distance(const Unit *unit, LLVMValueRef to, LLVMValueRef from) {
    return LLVMConstTrunc(LLVMConstSub(LLVMConstPtrToInt(to, unit->int64), LLVMConstPtrToInt(from, unit->int64)),
                          unit->int32);
}

_Static_assert(offsetof(CompiledRegion, subject) == 0 && offsetof(CompiledRegion, index) == 4 &&
                   offsetof(CompiledRegion, parent) == 6 && offsetof(CompiledRegion, kind) == 8 &&
                   offsetof(CompiledRegion, unwraps) == 9 && sizeof(CompiledRegion) == 12,
               "emit_region_table writes these members in this order");

void emit_region_table(Emitter *emitter, LLVMValueRef const *filters) {
    Unit *unit = emitter->unit;
    uint32_t count = emitter->function->regions.count;
    if (!count)
        return;
    LLVMTypeRef members[] = {unit->int32, unit->int16, unit->int16, unit->int8, unit->int8};
    LLVMTypeRef row_type = LLVMStructTypeInContext(unit->context, members, COUNT_OF(members), false);
    emitter->regions = LLVMAddGlobal(unit->module, LLVMArrayType2(row_type, count), "");
    LLVMValueRef *rows = ARENA_ARRAY(&emitter->arena, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) {
        const IrRegion *region = emitter->function->regions.items[i];
        LLVMValueRef subject =
            region->kind == IR_REGION_CATCH ? unit_data(unit, symbol_of_type(region->type).name) : filters[i];
        LLVMValueRef row[] = {
            subject ? distance(unit, subject, region_address(emitter, region)) : unit_int32(unit, 0),
            LLVMConstInt(unit->int16, i, false),
            LLVMConstInt(unit->int16, region->parent ? region->parent->index : NO_PARENT_REGION, false),
            LLVMConstInt(unit->int8, region->kind, false),
            LLVMConstInt(unit->int8, region->unwraps, false),
        };
        rows[i] = LLVMConstStructInContext(unit->context, row, COUNT_OF(row), false);
    }
    LLVMSetInitializer(emitter->regions, LLVMConstArray2(row_type, rows, count));
    LLVMSetGlobalConstant(emitter->regions, true);
    LLVMSetLinkage(emitter->regions, LLVMPrivateLinkage);
}

/* A landing pad's clause must be a whole global, and not a place inside one. */
static LLVMValueRef region_symbol(const Emitter *emitter, const IrRegion *region) {
    if (region->index == 0)
        return emitter->regions;
    LLVMValueRef alias =
        LLVMAddAlias2(emitter->unit->module, emitter->unit->int8, 0, region_address(emitter, region), "");
    LLVMSetLinkage(alias, LLVMPrivateLinkage);
    return alias;
}

static LLVMValueRef record_chain(Emitter *emitter) {
    return unit_thread_local(emitter->unit, "runtime_frame_records");
}

/* The collector may follow the chain at any time. */
static void store_in_order(Emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, int64_t offset) {
    LLVMSetVolatile(emit_store(emitter, value, pointer, offset, ALIAS_ANY), true);
}

void emit_link_record(Emitter *emitter) {
    if (!emitter->record_size || emitter->filter)
        return;
    LLVMValueRef previous = emit_load(emitter, emitter->unit->pointer, record_chain(emitter), 0, ALIAS_ANY);
    store_in_order(emitter, previous, emitter->record, offsetof(FrameRecord, previous));
    store_in_order(emitter, unit_int64(emitter->unit, RECORD_FILTERS), emitter->record, offsetof(FrameRecord, kind));
    store_in_order(emitter, emitter->record, record_chain(emitter), 0);
}

void emit_unlink_record(Emitter *emitter) {
    if (!emitter->record_size)
        return;
    LLVMValueRef previous =
        emit_load(emitter, emitter->unit->pointer, emitter->record, offsetof(FrameRecord, previous), ALIAS_ANY);
    emit_store(emitter, previous, record_chain(emitter), 0, ALIAS_ANY);
}

static void make_exception_homes(Emitter *emitter) {
    if (emitter->exception_home)
        return;
    emitter->exception_home = emit_stack_memory(emitter, emitter->unit->pointer, 8);
    emitter->token_home = emit_stack_memory(emitter, emitter->unit->int64, 8);
}

/* Makes the choices of the region and of those ancestors that have none yet. Moves the builder. */
static LLVMBasicBlockRef choice_of(Emitter *emitter, const IrRegion *innermost) {
    const Unit *unit = emitter->unit;
    LLVMBuilderRef builder = emitter->builder;
    for (const IrRegion *region = innermost; region && !emitter->region_blocks[region->index].choice;
         region = region->parent)
        emitter->region_blocks[region->index].choice = emit_new_block(emitter);
    for (const IrRegion *region = innermost; region; region = region->parent) {
        LLVMBasicBlockRef choice = emitter->region_blocks[region->index].choice;
        if (LLVMGetBasicBlockTerminator(choice))
            break;
        LLVMPositionBuilderAtEnd(builder, choice);
        LLVMBasicBlockRef handler = emitter->blocks[region->handler->index];
        if (!region->parent) {
            LLVMBuildBr(builder, handler);
            break;
        }
        LLVMValueRef token = LLVMBuildLoad2(builder, unit->int64, emitter->token_home, "");
        LLVMValueRef chosen = LLVMBuildICmp(builder, LLVMIntEQ, LLVMBuildTrunc(builder, token, unit->int16, ""),
                                            LLVMConstInt(unit->int16, region->index, false), "");
        LLVMBuildCondBr(builder, chosen, handler, emitter->region_blocks[region->parent->index].choice);
    }
    return emitter->region_blocks[innermost->index].choice;
}

static LLVMBasicBlockRef make_landing_pad(Emitter *emitter, const IrRegion *region) {
    Unit *unit = emitter->unit;
    LLVMBuilderRef builder = emitter->builder;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(builder);
    make_exception_homes(emitter);
    LLVMBasicBlockRef pad = emit_new_block(emitter);
    LLVMBasicBlockRef choice = choice_of(emitter, region);

    LLVMPositionBuilderAtEnd(builder, pad);
    LLVMValueRef personality =
        unit_runtime_function(unit, "runtime_personality", LLVMFunctionType(unit->void_type, NULL, 0, false), 0);
    LLVMTypeRef members[] = {unit->pointer, unit->int64};
    LLVMValueRef landing =
        LLVMBuildLandingPad(builder, LLVMStructTypeInContext(unit->context, members, 2, false), personality, 1, "");
    LLVMAddClause(landing, region_symbol(emitter, region));
    LLVMBuildStore(builder, LLVMBuildExtractValue(builder, landing, 0, ""), emitter->exception_home);
    LLVMBuildStore(builder, LLVMBuildExtractValue(builder, landing, 1, ""), emitter->token_home);
    LLVMBuildBr(builder, choice);
    LLVMPositionBuilderAtEnd(builder, current);
    return pad;
}

static RegionBlocks *current_region_blocks(const Emitter *emitter) {
    const IrRegion *region = emitter->block->region;
    return &emitter->region_blocks[region ? region->index : emitter->function->regions.count];
}

LLVMBasicBlockRef emit_landing_pad(Emitter *emitter) {
    RegionBlocks *blocks = current_region_blocks(emitter);
    if (!blocks->pad && emitter->block->region)
        blocks->pad = make_landing_pad(emitter, emitter->block->region);
    return blocks->pad;
}

void emit_fault_if(Emitter *emitter, LLVMValueRef condition, IrFault fault) {
    LLVMBasicBlockRef *block = &current_region_blocks(emitter)->faults[fault];
    uint32_t *il_offset = &current_region_blocks(emitter)->fault_offsets[fault];
    if (!*block || *il_offset != emitter->il_offset) {
        *il_offset = emitter->il_offset;
        LLVMBasicBlockRef current = LLVMGetInsertBlock(emitter->builder);
        *block = emit_new_block(emitter);
        LLVMPositionBuilderAtEnd(emitter->builder, *block);
        emit_runtime_call(emitter, ir_helpers[HELPER_THROW_FAULT].symbol, ATTRIBUTE_NO_RETURN | ATTRIBUTE_COLD,
                          emitter->unit->void_type, ARGUMENTS(unit_int32(emitter->unit, fault)));
        LLVMBuildUnreachable(emitter->builder);
        LLVMPositionBuilderAtEnd(emitter->builder, current);
    }
    emit_exit_if(emitter, condition, *block);
}

void emit_catch(Emitter *emitter, const IrInstruction *instruction) {
    const Unit *unit = emitter->unit;
    if (emitter->filter) {
        emit_assign(emitter, instruction->results[0], LLVMGetParam(emitter->target, 1));
        return;
    }
    make_exception_homes(emitter);
    emit_assign(emitter, instruction->results[0],
                LLVMBuildLoad2(emitter->builder, unit->pointer, emitter->exception_home, ""));
    emit_assign(emitter, instruction->results[1],
                LLVMBuildLoad2(emitter->builder, unit->int64, emitter->token_home, ""));
}
