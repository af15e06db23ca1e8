/* Chooses the bytecode for loads and stores, taking in the checks and the address arithmetic that lead up to them. */
#include "interp/translator.h"
#include "ir/builder.h"

typedef enum Addressing {
    ADDRESSING_PLAIN,
    ADDRESSING_CHECKED,
    ADDRESSING_INDEXED,
    ADDRESSING_INDEXED_32,
    ADDRESSING_ELEMENT,
    ADDRESSING_COUNT,
} Addressing;

typedef struct MemoryOpcodes {
    uint16_t loads[ADDRESSING_COUNT];
    uint16_t stores[ADDRESSING_COUNT];
    uint16_t store_constant;
} MemoryOpcodes;

// clang-format off
#define BY_ADDRESSING(verb, id) \
    {OP_##verb##_##id, OP_##verb##_CHECKED_##id, OP_##verb##_INDEXED_##id, OP_##verb##_INDEXED_32_##id, \
     OP_##verb##_ELEMENT_##id}
#define MEMORY(id) {BY_ADDRESSING(LOAD, id), BY_ADDRESSING(STORE, id), OP_STORE_CONSTANT_##id}
static const MemoryOpcodes memory_opcodes[] = {
    [SCALAR_INT8] = MEMORY(INT8),       [SCALAR_UINT8] = MEMORY(UINT8),
    [SCALAR_INT16] = MEMORY(INT16),     [SCALAR_UINT16] = MEMORY(UINT16),
    [SCALAR_INT32] = MEMORY(INT32),     [SCALAR_INT64] = MEMORY(INT64),
    [SCALAR_FLOAT32] = MEMORY(INT32),   [SCALAR_FLOAT64] = MEMORY(INT64),
    [SCALAR_REFERENCE] = MEMORY(INT64), [SCALAR_BYREF] = MEMORY(INT64),
};
static const uint16_t barrier_stores[ADDRESSING_COUNT] = BY_ADDRESSING(STORE, REFERENCE);
// clang-format on

/* base + index * scale, and the checks that come first. */
typedef struct Address {
    Addressing addressing;
    IrValue base;
    IrValue index;
    uint64_t scale;
} Address;

static bool is_operation(const IrInstruction *instruction, IrOperation operation) {
    return instruction && instruction->operation == operation;
}

static bool constant_of(const Translator *translator, IrValue value, uint64_t *bits) {
    const IrValueInfo *info = ir_value(translator->function, value);
    *bits = info->bits;
    return info->kind == VALUE_CONSTANT;
}

bool translator_is_null_check(const Translator *translator, const IrInstruction *check) {
    uint64_t bits;
    return is_operation(check, IR_CHECK) && check->fault == FAULT_NULL_REFERENCE &&
           constant_of(translator, check->operands[1], &bits) &&
           ((check->condition == IR_EQUAL && bits == 0) ||
            (check->condition == IR_LESS_UNSIGNED && bits == IR_NULL_PAGE_SIZE));
}

static bool is_access(const IrInstruction *instruction) {
    return is_operation(instruction, IR_LOAD) || is_operation(instruction, IR_STORE);
}

/* The matchers return the first instruction after their pattern, or NULL. */

/* An optional check for null, the load of a length, and the check of an index against that. */
static const IrInstruction *match_index_check(const Translator *translator, const IrInstruction *first,
                                              Address *address) {
    const IrInstruction *load = translator_is_null_check(translator, first) ? first->next : first;
    if (!is_operation(load, IR_LOAD) || load->alias != ALIAS_HEADER || load->offset != OBJECT_LENGTH_OFFSET ||
        load->scalar != SCALAR_INT32 || load->operands[0] != first->operands[0])
        return NULL;
    const IrInstruction *check = load->next;
    if (!is_operation(check, IR_CHECK) || check->fault != FAULT_INDEX_OUT_OF_RANGE ||
        check->condition != IR_GREATER_OR_EQUAL_UNSIGNED || !translator_feeds(translator, load, 1))
        return NULL;
    *address = (Address){ADDRESSING_ELEMENT, .base = load->operands[0], .index = check->operands[0]};
    return check->next;
}

static bool scale_of(const Translator *translator, const IrInstruction *instruction, uint64_t *scale) {
    if ((!is_operation(instruction, IR_MULTIPLY) && !is_operation(instruction, IR_SHIFT_LEFT)) ||
        !constant_of(translator, instruction->operands[1], scale))
        return false;
    if (instruction->operation == IR_SHIFT_LEFT)
        *scale = UINT64_C(1) << (*scale & 63);
    return true;
}

static bool is_address_sum(const Translator *translator, const IrInstruction *instruction) {
    return is_operation(instruction, IR_OFFSET) ||
           (is_operation(instruction, IR_ADD) &&
            ir_value(translator->function, instruction->results[0])->type == IR_INT64);
}

/* An optional extension of an index, its optional scaling, and its sum with a base. Returns the sum itself. */
static const IrInstruction *match_sum(const Translator *translator, const IrInstruction *first, Address *address) {
    const IrInstruction *at = first;
    const IrInstruction *latest = NULL;
    *address = (Address){ADDRESSING_INDEXED, .scale = 1};
    if (at->operation == IR_ZERO_EXTEND || at->operation == IR_SIGN_EXTEND) {
        address->addressing = at->operation == IR_ZERO_EXTEND ? ADDRESSING_INDEXED_32 : ADDRESSING_INDEXED;
        latest = at;
        at = at->next;
    }
    uint64_t scale;
    if (scale_of(translator, at, &scale) && (!latest || translator_feeds(translator, latest, 0))) {
        address->scale = scale;
        latest = at;
        at = at->next;
    }
    if (!is_address_sum(translator, at) || (latest && !translator_feeds(translator, latest, 1)))
        return NULL;
    address->base = at->operands[0];
    address->index = latest ? first->operands[0] : at->operands[1];
    return ir_value(translator->function, address->index)->kind == VALUE_REGISTER ? at : NULL;
}

static void order_if_volatile(Translator *translator, const IrInstruction *access) {
    if (!CPU_KEEPS_MEMORY_ORDER && access->flags & IR_VOLATILE)
        translator_emit(translator, (Instruction){.opcode = OP_ORDER});
}

bool translator_needs_barrier(const Translator *translator, const IrInstruction *store) {
    return !(store->flags & IR_NO_BARRIER) && ir_value(translator->function, store->operands[0])->kind != VALUE_SLOT;
}

static void complete_store(Translator *translator, Instruction *store, const IrInstruction *access,
                           Addressing addressing) {
    const MemoryOpcodes *opcodes = &memory_opcodes[access->scalar];
    Word constant;
    bool is_constant = translator_constant(translator, access->operands[1], &constant);
    if (is_constant && addressing == ADDRESSING_PLAIN && store->wide.i == store->wide.i32) {
        *store =
            (Instruction){.opcode = opcodes->store_constant, .a = store->b, .k = store->wide.i32, .wide = constant};
        return;
    }
    bool has_barrier =
        access->scalar == SCALAR_REFERENCE && !is_constant && translator_needs_barrier(translator, access);
    store->opcode = has_barrier ? barrier_stores[addressing] : opcodes->stores[addressing];
    store->a = translator_read(translator, access->operands[1]);
}

/* Returns the first instruction that is left. */
static const IrInstruction *emit_access(Translator *translator, const IrInstruction *access, Address address) {
    Instruction instruction = {.wide.i = access->offset};
    if (address.addressing == ADDRESSING_PLAIN || address.addressing == ADDRESSING_INDEXED ||
        address.addressing == ADDRESSING_INDEXED_32)
        instruction.b = translator_read_address(translator, address.base, &instruction.wide.i);
    else
        instruction.b = translator_read(translator, address.base);
    if (address.index != IR_NO_VALUE)
        instruction.c = translator_read(translator, address.index);

    if (access->operation == IR_STORE) {
        complete_store(translator, &instruction, access, address.addressing);
        order_if_volatile(translator, access);
        translator_emit(translator, instruction);
        return access->next;
    }
    const IrInstruction *last = translator_last_writer(translator, access);
    instruction.opcode = memory_opcodes[access->scalar].loads[address.addressing];
    instruction.a = translator_write(translator, last->results[0]);
    translator_emit(translator, instruction);
    order_if_volatile(translator, access);
    return last->next;
}

static bool is_indexed_access(const Translator *translator, const IrInstruction *sum, const Address *address) {
    return is_access(sum->next) && translator_feeds(translator, sum, 0) &&
           scalar_size(sum->next->scalar) == address->scale;
}

/* An operand that an opcode covers twice is read once, so the other occurrences are passed over. */
static const IrInstruction *select_element(Translator *translator, const IrInstruction *first,
                                           const IrInstruction *rest, Address element) {
    if (first->operation == IR_CHECK)
        translator_pass_over(translator, element.base);
    Address address;
    const IrInstruction *sum = match_sum(translator, rest, &address);
    if (sum && address.base == element.base && address.index == element.index &&
        is_indexed_access(translator, sum, &address)) {
        translator_pass_over(translator, element.base);
        translator_pass_over(translator, element.index);
        return emit_access(translator, sum->next, element);
    }
    Instruction check = {.opcode = OP_CHECK_INDEX, .b = translator_read(translator, element.base)};
    check.c = translator_read(translator, element.index);
    translator_emit(translator, check);
    return rest;
}

static const IrInstruction *select_sum(Translator *translator, const IrInstruction *sum, Address address) {
    if (is_indexed_access(translator, sum, &address))
        return emit_access(translator, sum->next, address);
    const IrInstruction *last = translator_last_writer(translator, sum);
    Instruction add = {.opcode = address.addressing == ADDRESSING_INDEXED ? OP_SCALED_ADD : OP_SCALED_ADD_32};
    add.b = translator_read(translator, address.base);
    add.c = translator_read(translator, address.index);
    add.a = translator_write(translator, last->results[0]);
    add.wide.u = address.scale;
    translator_emit(translator, add);
    return last->next;
}

/* A check for null, and a sum with what it has checked. NULL when there is none, or an access covers the sum. */
static const IrInstruction *select_checked_sum(Translator *translator, const IrInstruction *check) {
    Address address;
    const IrInstruction *sum = match_sum(translator, check->next, &address);
    Instruction add = {.opcode = OP_SCALED_ADD_CHECKED, .c = WORD_ZERO, .wide.u = address.scale};
    if (!sum && is_operation(check->next, IR_OFFSET) &&
        constant_of(translator, check->next->operands[1], &add.wide.u)) {
        sum = check->next;
        add.opcode = OP_ADD_CHECKED;
    } else if (!sum || address.addressing != ADDRESSING_INDEXED || is_indexed_access(translator, sum, &address)) {
        return NULL;
    }
    if (sum->operands[0] != check->operands[0])
        return NULL;
    translator_pass_over(translator, check->operands[0]);
    add.b = translator_read(translator, sum->operands[0]);
    if (add.opcode == OP_SCALED_ADD_CHECKED)
        add.c = translator_read(translator, address.index);
    const IrInstruction *last = translator_last_writer(translator, sum);
    add.a = translator_write(translator, last->results[0]);
    translator_emit(translator, add);
    return last->next;
}

const IrInstruction *translator_select_memory(Translator *translator, const IrInstruction *first) {
    Address address;
    const IrInstruction *match = match_index_check(translator, first, &address);
    if (match)
        return select_element(translator, first, match, address);
    if (is_access(first))
        return emit_access(translator, first, (Address){ADDRESSING_PLAIN, .base = first->operands[0]});
    if (translator_is_null_check(translator, first) && is_access(first->next) &&
        first->next->operands[0] == first->operands[0]) {
        translator_pass_over(translator, first->operands[0]);
        return emit_access(translator, first->next, (Address){ADDRESSING_CHECKED, .base = first->operands[0]});
    }
    match = translator_is_null_check(translator, first) ? select_checked_sum(translator, first) : NULL;
    if (match)
        return match;
    match = match_sum(translator, first, &address);
    if (match && (match != first || is_indexed_access(translator, match, &address)))
        return select_sum(translator, match, address);
    return NULL;
}
