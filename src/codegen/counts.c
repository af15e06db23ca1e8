/* The probes of a program that records its own profile; see profile/probes.h. */
#include "codegen/emitter.h"

/* Returns the count as it was. */
static LLVMValueRef increment(Emitter *emitter, LLVMValueRef counters, int32_t offset) {
    Unit *unit = emitter->unit;
    LLVMValueRef count = emit_load(emitter, unit->int64, counters, offset, ALIAS_COLLECTOR);
    LLVMValueRef next = LLVMBuildAdd(emitter->builder, count, unit_int64(unit, 1), "");
    /* LLVM would keep a loop's counts in registers, where a profile that is written meanwhile misses them. */
    LLVMSetVolatile(emit_store(emitter, next, counters, offset, ALIAS_COLLECTOR), true);
    return count;
}

static void count_call(Emitter *emitter, LLVMValueRef counters) {
    Unit *unit = emitter->unit;
    LLVMValueRef earlier_calls = increment(emitter, counters, 0);
    LLVMBasicBlockRef done = emit_new_block(emitter);
    emit_exit_if(emitter, LLVMBuildIsNotNull(emitter->builder, earlier_calls, ""), done);
    emit_runtime_call(emitter, "recorder_note_first_call", ATTRIBUTE_COLD | ATTRIBUTE_NO_THROW, unit->void_type,
                      ARGUMENTS(counters));
    LLVMBuildBr(emitter->builder, done);
    LLVMMoveBasicBlockAfter(done, LLVMGetInsertBlock(emitter->builder));
    LLVMPositionBuilderAtEnd(emitter->builder, done);
}

void emit_count(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef counters = emit_pointer(emitter, instruction->operands[0]);
    if (instruction->operation == IR_COUNT) {
        increment(emitter, counters, instruction->offset);
    } else if (instruction->operation == IR_COUNT_CALL) {
        count_call(emitter, counters);
    } else {
        const char *name = instruction->operation == IR_COUNT_TYPE ? "recorder_note_type" : "recorder_note_delegate";
        emit_runtime_call(emitter, name, ATTRIBUTE_NO_THROW, emitter->unit->void_type,
                          ARGUMENTS(emit_offset(emitter, counters, instruction->offset),
                                    emit_pointer(emitter, instruction->operands[1])));
    }
}
