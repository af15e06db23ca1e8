/* IL moves structs by way of its stack, so one that is too large to split is often copied into a slot only to be
 * copied out again, or to have a field read. */
#include "opt/passes.h"

enum { LONGEST_SEARCH = 32 };

static bool reads_from(const IrInstruction *instruction, const IrInstruction *copy) {
    if (instruction->flags & IR_VOLATILE)
        return false;
    if (instruction->operation == IR_COPY)
        return instruction->operands[1] == copy->operands[0] && instruction->type == copy->type;
    return instruction->operation == IR_LOAD && instruction->operands[0] == copy->operands[0] &&
           instruction->offset >= 0 && instruction->offset + scalar_size(instruction->scalar) <= copy->type->value_size;
}

/* Whether the instruction may change what is at `source`. Writing another slot cannot, unless the source is a
 * pointer that may lead into it. */
static bool may_change(const IrFunction *function, const IrInstruction *instruction, IrValue source,
                       const bool *is_exposed) {
    if (!(ir_operations[instruction->operation].effects & IR_WRITES))
        return instruction->flags & IR_VOLATILE;
    if (instruction->operation != IR_COPY && instruction->operation != IR_STORE && instruction->operation != IR_CLEAR)
        return true;
    IrValue target = instruction->operands[0];
    return target == source || ir_value(function, target)->kind != VALUE_SLOT ||
           (is_exposed[target] && ir_value(function, source)->kind != VALUE_SLOT);
}

/* Another thread may change the source between two reads, which must then not disagree. */
static bool read_anything_twice(IrInstruction *const *reads, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (reads[i]->operation == IR_COPY || reads[j]->operation == IR_COPY ||
                reads[i]->offset == reads[j]->offset)
                return true;
        }
    }
    return false;
}

/* Redirects the reads of the copy's slot, when all `read_count` of them follow closely. */
static bool forward(const IrFunction *function, const IrInstruction *copy, uint32_t read_count,
                    const bool *is_exposed) {
    IrInstruction *reads[LONGEST_SEARCH];
    uint32_t found = 0, count = 0;
    for (IrInstruction *next = copy->next; found < read_count; next = next->next) {
        if (!next || count++ == LONGEST_SEARCH)
            return false;
        if (reads_from(next, copy))
            reads[found++] = next;
        if (found < read_count && may_change(function, next, copy->operands[1], is_exposed))
            return false;
    }
    if (ir_value(function, copy->operands[1])->kind != VALUE_SLOT && read_anything_twice(reads, found))
        return false;
    for (uint32_t i = 0; i < found; i++) {
        reads[i]->operands[reads[i]->operation == IR_COPY ? 1 : 0] = copy->operands[1];
        reads[i]->flags |= copy->flags & IR_UNALIGNED;
    }
    return true;
}

static bool is_address_operand(const IrInstruction *instruction, uint32_t index) {
    IrOperation operation = instruction->operation;
    return operation == IR_COPY ||
           (index == 0 && (operation == IR_LOAD || operation == IR_STORE || operation == IR_CLEAR));
}

bool pass_forward_copies(Pass *pass) {
    IrFunction *function = pass->function;
    uint32_t *uses = ARENA_ARRAY(&pass->scratch, uint32_t, function->values.count);
    bool *is_exposed = ARENA_ARRAY(&pass->scratch, bool, function->values.count); /* a register may hold its address */
    bool has_copies = false;
    IR_EACH_BLOCK (block, function) {
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            has_copies |= instruction->operation == IR_COPY;
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                uses[instruction->operands[i]]++;
                is_exposed[instruction->operands[i]] |= !is_address_operand(instruction, i);
            }
        }
    }
    if (!has_copies)
        return false;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (copy, block) {
            if (copy->operation != IR_COPY || (copy->flags & IR_VOLATILE))
                continue;
            IrValue slot = copy->operands[0];
            const IrValueInfo *info = ir_value(function, slot);
            if (info->kind != VALUE_SLOT || info->slot.is_pinned || is_exposed[slot] ||
                !forward(function, copy, uses[slot] - 1, is_exposed))
                continue;
            uses[copy->operands[1]] += uses[slot] - 2;
            ir_remove(block, copy);
        }
    }
    return false;
}
