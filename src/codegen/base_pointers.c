/* Keeps objects visible to the collector while only a derived pointer is in use.
 *
 * LLVM may compute `a[i - low]` as `(a - low * size)[i]` and forget `a`, which leaves no pointer into the array. So
 * each pointer that is indexed outside the block that defines it is stored to a stack slot of its own, right where it
 * is defined. Doing this after the optimiser keeps the store out of the loops that the pointer was hoisted from, and
 * cannot hinder vectorisation. LLVM rearranges addresses like this only for a loop's sake. */
#include "codegen/emitter.h"

static bool has_variable_index(LLVMValueRef address) {
    for (int i = 1; i < LLVMGetNumOperands(address); i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(address, (unsigned)i)))
            return true;
    return false;
}

static LLVMValueRef base_of(LLVMValueRef pointer) {
    while (LLVMIsAGetElementPtrInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool may_be_managed(const Unit *unit, LLVMValueRef base) {
    if (LLVMIsALoadInst(base) && unit_has_alias(unit, base, ALIAS_RUNTIME))
        return false;
    return LLVMTypeOf(base) == unit->pointer && !LLVMIsAConstant(base) && !LLVMIsAAllocaInst(base) &&
           !LLVMIsAIntToPtrInst(base);
}

static LLVMValueRef first_ordinary(LLVMValueRef instruction) {
    while (LLVMIsAPHINode(instruction) || LLVMIsALandingPadInst(instruction) || LLVMIsAAllocaInst(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    return instruction;
}

/* An invoke's result that is used other than by a phi dominates the block that the invoke continues in. */
static LLVMValueRef place_after(LLVMValueRef function, LLVMValueRef base) {
    if (LLVMIsAArgument(base))
        return first_ordinary(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    if (LLVMIsAInvokeInst(base))
        return first_ordinary(LLVMGetFirstInstruction(LLVMGetNormalDest(base)));
    return first_ordinary(LLVMGetNextInstruction(base));
}

static void keep(const Unit *unit, LLVMValueRef function, LLVMValueRef base) {
    LLVMPositionBuilderBefore(unit->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef slot = LLVMBuildAlloca(unit->builder, unit->pointer, "");
    LLVMPositionBuilderBefore(unit->builder, place_after(function, base));
    LLVMSetVolatile(LLVMBuildStore(unit->builder, base, slot), true);
}

static bool is_used_elsewhere(LLVMValueRef value, LLVMBasicBlockRef block) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != block)
            return true;
    return false;
}

void keep_base_pointers(Unit *unit, LLVMValueRef function) {
    Map kept = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
            if (!LLVMIsAGetElementPtrInst(at) || !has_variable_index(at))
                continue;
            LLVMValueRef base = base_of(at);
            if (!may_be_managed(unit, base) || map_is_marked(&kept, base))
                continue;
            LLVMBasicBlockRef home =
                LLVMIsAArgument(base) ? LLVMGetEntryBasicBlock(function) : LLVMGetInstructionParent(base);
            if (home == block && !is_used_elsewhere(at, block))
                continue;
            keep(unit, function, base);
            map_mark(&kept, base);
        }
    }
    map_free(&kept);
}
