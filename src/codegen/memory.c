/* Loads, stores, copies, atomics and the write barrier.
 *
 * Optimised code marks reference loads `unordered`, so that LLVM neither splits nor repeats them. The quick tier runs
 * no pass that would, and its instruction selector gives up on a block at the first atomic access. */
#include "codegen/emitter.h"

#include "gc/inline.h"

#include <string.h>

enum { WORD = TARGET_POINTER_SIZE, LARGEST_INLINE_BARRIER_COPY = 8 * WORD };
enum { MEMORY_ONLY_INACCESSIBLE = 3 << 2 };

LLVMValueRef emit_index(Emitter *emitter, LLVMValueRef pointer, LLVMValueRef bytes) {
    return LLVMBuildGEP2(emitter->builder, emitter->unit->int8, pointer, &bytes, 1, "");
}

LLVMValueRef emit_offset(Emitter *emitter, LLVMValueRef pointer, int64_t offset) {
    return offset ? emit_index(emitter, pointer, unit_int64(emitter->unit, offset)) : pointer;
}

LLVMValueRef emit_load(Emitter *emitter, LLVMTypeRef type, LLVMValueRef pointer, int64_t offset, unsigned alias) {
    LLVMValueRef load = LLVMBuildLoad2(emitter->builder, type, emit_offset(emitter, pointer, offset), "");
    unit_set_alias(emitter->unit, load, alias, (int32_t)offset);
    return load;
}

LLVMValueRef emit_store(Emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, int64_t offset, unsigned alias) {
    LLVMValueRef store = LLVMBuildStore(emitter->builder, value, emit_offset(emitter, pointer, offset));
    unit_set_alias(emitter->unit, store, alias, (int32_t)offset);
    return store;
}

void emit_assembly(Emitter *emitter, const char *text, LLVMValueRef operand) {
    /* The assembler gives a line to whatever is emitted next, and that may be data in another section. */
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(emitter->builder);
    LLVMSetCurrentDebugLocation2(emitter->builder, NULL);
    const Unit *unit = emitter->unit;
    unsigned count = operand != NULL;
    LLVMTypeRef parameter = operand ? LLVMTypeOf(operand) : NULL;
    LLVMTypeRef type = LLVMFunctionType(unit->void_type, &parameter, count, false);
    LLVMValueRef code =
        LLVMGetInlineAsm(type, text, strlen(text), "r", count, true, false, LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, code, &operand, count, "");
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(unit, "nounwind", 0));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(unit, "willreturn", 0));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                             unit_attribute(unit, "memory", MEMORY_ONLY_INACCESSIBLE));
    LLVMSetCurrentDebugLocation2(emitter->builder, location);
}

/* Keeps the value in a register or on the stack up to here, without hindering any memory access. */
static void keep_alive(Emitter *emitter, LLVMValueRef value) {
    emit_assembly(emitter, "", value);
}

/* The second half of the barrier of gc/inline.h. The store is volatile, or LLVM would drop one of two. */
static void mark_card(Emitter *emitter, LLVMValueRef place, LLVMValueRef stored) {
    Unit *unit = emitter->unit;
    LLVMValueRef address = emit_reinterpret(emitter, place, unit->int64);
    LLVMValueRef card = LLVMBuildLShr(emitter->builder, address, unit_int64(unit, GC_CARD_SHIFT), "");
    card = LLVMBuildAnd(emitter->builder, card, unit_int64(unit, GC_CARD_COUNT - 1), "");
    LLVMValueRef byte = emit_index(emitter, unit_data(unit, "gc_cards"), card);
    LLVMSetVolatile(emit_store(emitter, LLVMConstInt(unit->int8, 1, false), byte, 0, ALIAS_COLLECTOR), true);
    keep_alive(emitter, stored);
}

static void store_with_barrier(Emitter *emitter, LLVMValueRef value, LLVMValueRef pointer, int64_t offset,
                               IrAlias alias) {
    if (!emitter->has_fast_paths) {
        emit_runtime_call(emitter, "compiled_store_reference", ATTRIBUTE_NO_THROW, emitter->unit->void_type,
                          ARGUMENTS(emit_offset(emitter, pointer, offset), value));
        return;
    }
    LLVMValueRef store = emit_store(emitter, value, pointer, offset, alias);
    LLVMSetOrdering(store, LLVMAtomicOrderingRelease);
    mark_card(emitter, LLVMGetOperand(store, 1), value);
}

static bool is_slot(const Emitter *emitter, IrValue value) {
    return ir_value(emitter->function, value)->kind == VALUE_SLOT;
}

static bool is_pinned(const Emitter *emitter, IrValue value) {
    return is_slot(emitter, value) && ir_value(emitter->function, value)->slot.is_pinned;
}

static void fence(Emitter *emitter, LLVMAtomicOrdering ordering) {
    LLVMBuildFence(emitter->builder, ordering, false, "");
}

/* An unaligned access cannot be atomic, so its order comes from a fence. */
static void fence_if_unaligned(Emitter *emitter, const IrInstruction *instruction, LLVMAtomicOrdering ordering) {
    if (instruction->flags & IR_UNALIGNED && instruction->flags & IR_VOLATILE)
        fence(emitter, ordering);
}

static void set_access_mode(const IrInstruction *instruction, LLVMValueRef access, LLVMAtomicOrdering ordering) {
    if (instruction->flags & IR_UNALIGNED) {
        LLVMSetAlignment(access, 1);
        LLVMSetVolatile(access, (instruction->flags & IR_VOLATILE) != 0);
    } else if (instruction->flags & IR_VOLATILE) {
        LLVMSetOrdering(access, ordering);
    }
}

static void load(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    LLVMValueRef value =
        emit_load(emitter, unit_scalar_type(unit, instruction->scalar), emit_pointer(emitter, instruction->operands[0]),
                  instruction->offset, instruction->alias);
    /* Through a byref it may be a local's, which LLVM can only promote if the load is plain. */
    if (emitter->is_optimised && instruction->scalar == SCALAR_REFERENCE && instruction->alias != ALIAS_ANY &&
        !(instruction->flags & IR_UNALIGNED))
        LLVMSetOrdering(value, LLVMAtomicOrderingUnordered);
    set_access_mode(instruction, value, LLVMAtomicOrderingAcquire);
    fence_if_unaligned(emitter, instruction, LLVMAtomicOrderingAcquire);
    if (emitter->is_optimised && instruction->alias == ALIAS_HEADER && instruction->scalar == SCALAR_INT32 &&
        instruction->offset == OBJECT_LENGTH_OFFSET &&
        ir_value(emitter->function, instruction->operands[0])->type == IR_REFERENCE) {
        LLVMMetadataRef range[] = {LLVMValueAsMetadata(unit_int32(unit, 0)),
                                   LLVMValueAsMetadata(unit_int32(unit, INT32_MIN))};
        unit_set_metadata(unit, value, "range", range, COUNT_OF(range));
    }
    emit_assign(emitter, instruction->results[0], emit_extension(emitter, instruction->scalar, value));
}

static LLVMValueRef stored_value(Emitter *emitter, const IrInstruction *instruction, uint32_t operand) {
    LLVMValueRef value = emit_value(emitter, instruction->operands[operand]);
    if (scalar_size(instruction->scalar) >= 4)
        return value;
    return LLVMBuildTrunc(emitter->builder, value, unit_scalar_type(emitter->unit, instruction->scalar), "");
}

static bool needs_barrier(const Emitter *emitter, const IrInstruction *instruction) {
    return !(instruction->flags & IR_NO_BARRIER) && !is_slot(emitter, instruction->operands[0]);
}

static void store(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef pointer = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef value = stored_value(emitter, instruction, 1);
    if (instruction->scalar == SCALAR_REFERENCE && needs_barrier(emitter, instruction) &&
        (!LLVMIsNull(value) || (instruction->flags & IR_VOLATILE))) {
        store_with_barrier(emitter, value, pointer, instruction->offset, instruction->alias);
        return;
    }
    fence_if_unaligned(emitter, instruction, LLVMAtomicOrderingRelease);
    LLVMValueRef access = emit_store(emitter, value, pointer, instruction->offset, instruction->alias);
    /* Another thread must see an object's fields no later than the static that publishes it. */
    if (emitter->is_optimised && instruction->scalar == SCALAR_REFERENCE && instruction->alias == ALIAS_STATIC)
        LLVMSetOrdering(access, LLVMAtomicOrderingRelease);
    set_access_mode(instruction, access, LLVMAtomicOrderingRelease);
    if (is_pinned(emitter, instruction->operands[0]))
        LLVMSetVolatile(access, true);
}

static void copy_words(Emitter *emitter, const Type *type, LLVMValueRef destination, LLVMValueRef source) {
    uint32_t next_reference = 0;
    for (uint32_t offset = 0; offset < type->value_size; offset += WORD) {
        bool is_reference = next_reference < type->reference_count && type->reference_offsets[next_reference] == offset;
        LLVMValueRef word =
            emit_load(emitter, is_reference ? emitter->unit->pointer : emitter->unit->int64, source, offset, ALIAS_ANY);
        if (is_reference)
            store_with_barrier(emitter, word, destination, offset, ALIAS_ANY);
        else
            emit_store(emitter, word, destination, offset, ALIAS_ANY);
        next_reference += is_reference;
    }
}

static void copy(Emitter *emitter, const IrInstruction *instruction) {
    const Type *type = instruction->type;
    LLVMValueRef destination = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef source = emit_pointer(emitter, instruction->operands[1]);
    LLVMValueRef size = unit_int64(emitter->unit, type->value_size);
    if (instruction->flags & IR_VOLATILE)
        fence(emitter, LLVMAtomicOrderingRelease);
    if (type_has(type, TRAIT_MACHINE_VECTOR))
        emit_vector_copy(emitter, type, destination, source);
    else if (!type_holds_references(type) || !needs_barrier(emitter, instruction))
        unit_set_alias(emitter->unit, LLVMBuildMemCpy(emitter->builder, destination, 1, source, 1, size), ALIAS_ANY, 0);
    else if (emitter->has_fast_paths && type->value_size <= LARGEST_INLINE_BARRIER_COPY && type->value_size % WORD == 0)
        copy_words(emitter, type, destination, source);
    else
        emit_runtime_call(emitter, "gc_copy_references", ATTRIBUTE_NO_THROW, emitter->unit->void_type,
                          ARGUMENTS(destination, source, size));
    if (instruction->flags & IR_VOLATILE)
        fence(emitter, LLVMAtomicOrderingAcquire);
}

static void fill(Emitter *emitter, IrValue destination, LLVMValueRef byte, LLVMValueRef size) {
    byte = LLVMBuildTrunc(emitter->builder, byte, emitter->unit->int8, "");
    LLVMValueRef call = LLVMBuildMemSet(emitter->builder, emit_pointer(emitter, destination), byte, size, 1);
    unit_set_alias(emitter->unit, call, ALIAS_ANY, 0);
    if (is_pinned(emitter, destination))
        LLVMSetOperand(call, 3, LLVMConstAllOnes(emitter->unit->int1));
}

static void copy_bytes(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef destination = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef source = emit_pointer(emitter, instruction->operands[1]);
    LLVMValueRef size = emit_value(emitter, instruction->operands[2]);
    unit_set_alias(emitter->unit, LLVMBuildMemMove(emitter->builder, destination, 1, source, 1, size), ALIAS_ANY, 0);
}

static void stack_allocate(Emitter *emitter, const IrInstruction *instruction) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef size = emit_value(emitter, instruction->operands[0]);
    LLVMValueRef memory = LLVMBuildArrayAlloca(builder, emitter->unit->int8, size, "");
    LLVMSetAlignment(memory, 16);
    LLVMValueRef none = LLVMConstNull(emitter->unit->pointer);
    emit_assign(emitter, instruction->results[0],
                LLVMBuildSelect(builder, LLVMBuildIsNull(builder, size, ""), none, memory, ""));
}

static void atomic(Emitter *emitter, const IrInstruction *instruction) {
    const LLVMAtomicOrdering full = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef place = emit_offset(emitter, emit_pointer(emitter, instruction->operands[0]), instruction->offset);
    LLVMValueRef value = stored_value(emitter, instruction, 1);
    LLVMValueRef old;
    if (instruction->operation == IR_COMPARE_EXCHANGE) {
        LLVMValueRef expected = stored_value(emitter, instruction, 2);
        old = LLVMBuildExtractValue(builder, LLVMBuildAtomicCmpXchg(builder, place, expected, value, full, full, false),
                                    0, "");
    } else {
        LLVMAtomicRMWBinOp operation =
            instruction->operation == IR_EXCHANGE ? LLVMAtomicRMWBinOpXchg : LLVMAtomicRMWBinOpAdd;
        old = LLVMBuildAtomicRMW(builder, operation, place, value, full, false);
    }
    if (!emitter->unit->options.target->has_fencing_atomics)
        fence(emitter, full);
    if (instruction->scalar == SCALAR_REFERENCE && needs_barrier(emitter, instruction))
        mark_card(emitter, place, value);
    emit_assign(emitter, instruction->results[0], emit_extension(emitter, instruction->scalar, old));
}

static void offset(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef base = emit_pointer(emitter, instruction->operands[0]);
    emit_assign(emitter, instruction->results[0],
                emit_index(emitter, base, emit_value(emitter, instruction->operands[1])));
}

bool emit_memory(Emitter *emitter, const IrInstruction *instruction) {
    const IrValue *operands = instruction->operands;
    switch (instruction->operation) {
    case IR_OFFSET:
        offset(emitter, instruction);
        return true;
    case IR_LOAD:
        load(emitter, instruction);
        return true;
    case IR_STORE:
        store(emitter, instruction);
        return true;
    case IR_COPY:
        copy(emitter, instruction);
        return true;
    case IR_CLEAR:
        fill(emitter, operands[0], unit_int32(emitter->unit, 0), unit_int64(emitter->unit, ir_moved_size(instruction)));
        return true;
    case IR_COPY_BYTES:
        copy_bytes(emitter, instruction);
        return true;
    case IR_FILL_BYTES: {
        LLVMValueRef byte = emit_value(emitter, operands[1]);
        fill(emitter, operands[0], byte, emit_value(emitter, operands[2]));
        return true;
    }
    case IR_STACK_ALLOCATE:
        stack_allocate(emitter, instruction);
        return true;
    case IR_EXCHANGE:
    case IR_COMPARE_EXCHANGE:
    case IR_FETCH_ADD:
        atomic(emitter, instruction);
        return true;
    case IR_FENCE:
        fence(emitter, instruction->flags & IR_VOLATILE ? LLVMAtomicOrderingAcquireRelease
                                                        : LLVMAtomicOrderingSequentiallyConsistent);
        return true;
    case IR_KEEP_ALIVE:
        keep_alive(emitter, emit_value(emitter, operands[0]));
        return true;
    default:
        return false;
    }
}
