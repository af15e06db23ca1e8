/* IL moves structs by way of its stack, so one that is too large to split is often copied into a slot only to be
 * copied out again, or to have a field read. */
#include "ir/vector/operations.h"
#include "opt/passes.h"

enum { LONGEST_SEARCH = 32 };

typedef struct Read {
    IrInstruction *instruction;
    uint32_t operand;
} Read;

static bool reads_from(Read read, const IrInstruction *copy) {
    const IrInstruction *instruction = read.instruction;
    if (instruction->operands[read.operand] != copy->operands[0] || (instruction->flags & IR_VOLATILE))
        return false;
    if (instruction->operation == IR_VECTOR)
        return vector_operand_kind(instruction, read.operand) == 'v' && type_has(copy->type, TRAIT_MACHINE_VECTOR);
    if (instruction->operation == IR_COPY)
        return read.operand == 1 && instruction->type == copy->type;
    return instruction->operation == IR_LOAD && instruction->offset >= 0 &&
           instruction->offset + scalar_size(instruction->scalar) <= copy->type->value_size;
}

/* Whether the instruction may change what is at `source`. Writing another slot cannot, unless the source is a
 * pointer that may lead into it. */
static bool may_change(const IrFunction *function, const IrInstruction *instruction, IrValue source,
                       const bool *is_exposed) {
    if (!(ir_operations[instruction->operation].effects & IR_WRITES))
        return instruction->flags & IR_VOLATILE;
    if (instruction->operation == IR_VECTOR && !ir_gives_vector(instruction))
        return vector_signature(instruction->vector_operation)[0] == '-';
    if (instruction->operation != IR_COPY && instruction->operation != IR_STORE && instruction->operation != IR_CLEAR &&
        instruction->operation != IR_VECTOR)
        return true;
    IrValue target = instruction->operands[0];
    return target == source || ir_value(function, target)->kind != VALUE_SLOT ||
           (is_exposed[target] && ir_value(function, source)->kind != VALUE_SLOT);
}

/* Another thread may change the source between two reads, which must then not disagree. */
static bool read_anything_twice(const Read *reads, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            const IrInstruction *a = reads[i].instruction, *b = reads[j].instruction;
            if (a->operation != IR_LOAD || b->operation != IR_LOAD || a->offset == b->offset)
                return true;
        }
    }
    return false;
}

/* Redirects the reads of the copy's slot, when all `read_count` of them follow closely. */
static bool forward(const IrFunction *function, const IrInstruction *copy, uint32_t read_count,
                    const bool *is_exposed) {
    Read reads[LONGEST_SEARCH * MOST_VECTOR_OPERANDS];
    uint32_t found = 0, count = 0;
    for (IrInstruction *next = copy->next; found < read_count; next = next->next) {
        if (!next || count++ == LONGEST_SEARCH)
            return false;
        for (uint32_t i = 0; i < next->operand_count; i++) {
            if (reads_from((Read){next, i}, copy))
                reads[found++] = (Read){next, i};
        }
        if (found < read_count && may_change(function, next, copy->operands[1], is_exposed))
            return false;
    }
    if (ir_value(function, copy->operands[1])->kind != VALUE_SLOT && read_anything_twice(reads, found))
        return false;
    for (uint32_t i = 0; i < found; i++) {
        reads[i].instruction->operands[reads[i].operand] = copy->operands[1];
        reads[i].instruction->flags |= copy->flags & IR_UNALIGNED;
    }
    return true;
}

/* Has an operation write its vector where that was next to be copied. */
static bool redirect_result(const IrFunction *function, const IrInstruction *copy, const uint32_t *uses) {
    IrInstruction *producer = copy->previous;
    IrValue source = copy->operands[1];
    if (!producer || !ir_gives_vector(producer) || producer->operands[0] != source || uses[source] != 2 ||
        ir_value(function, source)->kind != VALUE_SLOT || !type_has(copy->type, TRAIT_MACHINE_VECTOR) ||
        (uint32_t)producer->offset != copy->type->value_size)
        return false;
    producer->operands[0] = copy->operands[0];
    return true;
}

static bool is_address_operand(const IrInstruction *instruction, uint32_t index) {
    IrOperation operation = instruction->operation;
    if (operation == IR_VECTOR)
        return vector_operand_kind(instruction, index) == 'v' || vector_operand_kind(instruction, index) == 'd';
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
            if (redirect_result(function, copy, uses)) {
                ir_remove(block, copy);
                continue;
            }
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
