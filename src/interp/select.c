/* Chooses the bytecode for each IR instruction. Dispatch is most of an instruction's cost, so neighbours are fused
 * where one opcode covers them. */
#include "interp/callee.h"
#include "interp/translator.h"
#include "opt/knowledge.h"
#include "runtime/call.h"
#include "runtime/helpers.h"
#include "runtime/runtime.h"

#include <string.h>

/* An operation's opcode for each IrType of its first operand, from IR_INT32 on. Addresses count as IR_INT64. */
typedef uint16_t TypedOpcodes[4];

// clang-format off
#define INTEGERS(id) [IR_##id] = {OP_##id##_32, OP_##id##_64}
#define FLOATS(id) [IR_##id] = {0, 0, OP_##id##_F32, OP_##id##_F64}
#define NUMBERS(id) [IR_##id] = {OP_##id##_32, OP_##id##_64, OP_##id##_F32, OP_##id##_F64}
#define ANY_WIDTH(id) [IR_##id] = {OP_##id, OP_##id}

static const TypedOpcodes arithmetic_opcodes[IR_OPERATION_COUNT] = {
    NUMBERS(ADD), NUMBERS(SUBTRACT), NUMBERS(MULTIPLY), NUMBERS(DIVIDE), NUMBERS(REMAINDER), NUMBERS(NEGATE),
    INTEGERS(DIVIDE_UNSIGNED), INTEGERS(REMAINDER_UNSIGNED),
    ANY_WIDTH(MULTIPLY_HIGH), ANY_WIDTH(MULTIPLY_HIGH_UNSIGNED), ANY_WIDTH(AND), ANY_WIDTH(OR), ANY_WIDTH(XOR),
    INTEGERS(SHIFT_LEFT), INTEGERS(SHIFT_RIGHT), INTEGERS(SHIFT_RIGHT_UNSIGNED),
    INTEGERS(CHECKED_ADD), INTEGERS(CHECKED_ADD_UNSIGNED),
    INTEGERS(CHECKED_SUBTRACT), INTEGERS(CHECKED_SUBTRACT_UNSIGNED),
    INTEGERS(CHECKED_MULTIPLY), INTEGERS(CHECKED_MULTIPLY_UNSIGNED),
    INTEGERS(POPULATION_COUNT), INTEGERS(LEADING_ZEROS), INTEGERS(TRAILING_ZEROS), INTEGERS(BYTE_SWAP),
    FLOATS(SQUARE_ROOT), FLOATS(ABSOLUTE), FLOATS(FLOOR), FLOATS(CEILING), FLOATS(ROUND_TO_EVEN), FLOATS(ROUND_TO_ZERO),
    FLOATS(FUSED_MULTIPLY_ADD),
    [IR_OFFSET] = {0, OP_ADD_64},
};

#define AS_OBJECT_OPCODE(id, ...) [IR_##id] = OP_##id,
static const uint16_t object_opcodes[IR_OPERATION_COUNT] = {OBJECT_OPCODES(AS_OBJECT_OPCODE)};

#define AS_TYPED(prefix, id) [IR_##id] = {prefix##id, prefix##id, prefix##F32_##id, prefix##F64_##id},
#define AS_COMPARE(id, ...) AS_TYPED(OP_COMPARE_, id)
#define AS_BRANCH(id, ...) AS_TYPED(OP_BRANCH_, id)
#define AS_CHECK(id, ...) [IR_##id] = OP_CHECK_##id,
static const TypedOpcodes compare_opcodes[] = {CONDITIONS(AS_COMPARE, )};
static const TypedOpcodes branch_opcodes[] = {CONDITIONS(AS_BRANCH, )};
static const uint16_t check_opcodes[] = {CONDITIONS(AS_CHECK, )};

static const uint16_t narrowing_opcodes[] = {
    [SCALAR_INT8] = OP_TO_INT8,   [SCALAR_UINT8] = OP_TO_UINT8,
    [SCALAR_INT16] = OP_TO_INT16, [SCALAR_UINT16] = OP_TO_UINT16, [SCALAR_INT32] = OP_MOVE,
};
// clang-format on

/* Up to this size a loop beats a call of the C library. */
enum { LONGEST_WORD_LOOP = 128 };
/* In IR instructions, besides the branch. */
enum { LONGEST_COPIED_TEST = 6 };

static IrType type_of(const Translator *translator, IrValue value) {
    return ir_value(translator->function, value)->type;
}

static Opcode typed(const Translator *translator, const TypedOpcodes opcodes, IrValue value) {
    IrType type = type_of(translator, value);
    Opcode opcode = opcodes[(type == IR_REFERENCE || type == IR_BYREF ? IR_INT64 : type) - IR_INT32];
    ASSERT(opcode != OP_NONE);
    return opcode;
}

static WordIndex read_operand(Translator *translator, const IrInstruction *source, uint32_t index) {
    return index < source->operand_count ? translator_read(translator, source->operands[index]) : WORD_ZERO;
}

/* Supplies the operand y, through `word` or by turning the instruction into its _CONSTANT form. */
static void read_y(Translator *translator, Instruction *instruction, WordIndex *word, IrValue value) {
    Word constant;
    if (translator_constant(translator, value, &constant)) {
        instruction->opcode++;
        instruction->wide = constant;
    } else {
        *word = translator_read(translator, value);
    }
}

static void emit_result(Translator *translator, Instruction instruction, const IrInstruction *source) {
    instruction.a = translator_write(translator, source->results[0]);
    translator_emit(translator, instruction);
}

static void emit_unary(Translator *translator, Opcode opcode, const IrInstruction *source) {
    if (opcode == OP_MOVE)
        translator_read_into(translator, translator_write(translator, source->results[0]), source->operands[0]);
    else
        emit_result(translator, (Instruction){.opcode = opcode, .b = read_operand(translator, source, 0)}, source);
}

/* `x` may be IR_NO_VALUE. */
static void emit_binary(Translator *translator, Opcode opcode, IrValue x, IrValue y, const IrInstruction *source) {
    Instruction instruction = {.opcode = opcode, .b = x ? translator_read(translator, x) : WORD_ZERO};
    read_y(translator, &instruction, &instruction.c, y);
    emit_result(translator, instruction, source);
}

static void emit_ternary(Translator *translator, Opcode opcode, const IrInstruction *source) {
    Instruction instruction = {.opcode = opcode};
    instruction.b = read_operand(translator, source, 0);
    instruction.c = read_operand(translator, source, 1);
    instruction.d = read_operand(translator, source, 2);
    instruction.scalar = source->scalar;
    emit_result(translator, instruction, source);
}

static void select_arithmetic(Translator *translator, const IrInstruction *source) {
    Opcode opcode = typed(translator, arithmetic_opcodes[source->operation], source->operands[0]);
    if (source->operand_count == 1)
        emit_unary(translator, opcode, source);
    else if (source->operand_count == 2)
        emit_binary(translator, opcode, source->operands[0], source->operands[1], source);
    else
        emit_ternary(translator, opcode, source);
}

static void select_object_operation(Translator *translator, const IrInstruction *source) {
    Opcode opcode = object_opcodes[source->operation];
    const IrValue *operands = source->operands;
    Word type;
    if (opcode == OP_INITIALIZE && translator_constant(translator, operands[0], &type) &&
        type_is_initialized(type.pointer))
        return;
    if (source->operand_count == 1)
        emit_binary(translator, opcode, IR_NO_VALUE, operands[0], source);
    else if (opcode == OP_NEW_VECTOR)
        emit_binary(translator, opcode, operands[1], operands[0], source);
    else
        emit_binary(translator, opcode, operands[0], operands[1], source);
}

/* A float is exact as a double, so one set of opcodes serves both. */
static void select_float_to_integer(Translator *translator, const IrInstruction *source, Opcode opcode) {
    WordIndex operand = read_operand(translator, source, 0);
    if (type_of(translator, source->operands[0]) == IR_FLOAT32) {
        WordIndex widened = translator_scratch(translator);
        translator_emit(translator, (Instruction){.opcode = OP_F32_TO_F64, .a = widened, .b = operand});
        operand = widened;
    }
    emit_result(translator, (Instruction){.opcode = opcode, .b = operand}, source);
}

static Opcode conversion_opcode(const IrInstruction *source, IrType from, IrType to) {
    switch (source->operation) {
    case IR_NARROW:
        return narrowing_opcodes[source->scalar];
    case IR_ZERO_EXTEND:
        return OP_ZERO_EXTEND;
    case IR_INTEGER_TO_FLOAT:
        return to == IR_FLOAT32 ? OP_INTEGER_TO_F32 : OP_INTEGER_TO_F64;
    case IR_UNSIGNED_TO_FLOAT:
        if (from == IR_INT32)
            return to == IR_FLOAT32 ? OP_UINT32_TO_F32 : OP_UINT32_TO_F64;
        return to == IR_FLOAT32 ? OP_UINT64_TO_F32 : OP_UINT64_TO_F64;
    case IR_FLOAT_TO_INTEGER:
        return to == IR_INT32 ? OP_F64_TO_INT32 : OP_F64_TO_INT64;
    case IR_FLOAT_TO_UNSIGNED:
        return to == IR_INT32 ? OP_F64_TO_UINT32 : OP_F64_TO_UINT64;
    case IR_FLOAT_CONVERT:
        return from == to ? OP_MOVE : to == IR_FLOAT32 ? OP_F64_TO_F32 : OP_F32_TO_F64;
    default:
        return to == IR_INT32 && from != IR_INT32 ? OP_TO_INT32 : OP_MOVE;
    }
}

static void select_conversion(Translator *translator, const IrInstruction *source) {
    IrType from = type_of(translator, source->operands[0]);
    IrType to = source->operation == IR_MOVE ? from : type_of(translator, source->results[0]);
    Opcode opcode = conversion_opcode(source, from, to);
    if (source->operation == IR_FLOAT_TO_INTEGER || source->operation == IR_FLOAT_TO_UNSIGNED)
        select_float_to_integer(translator, source, opcode);
    else
        emit_unary(translator, opcode, source);
}

/* IR_COPY and IR_CLEAR. References must be written whole, which the C library does not promise. */
static void select_struct_operation(Translator *translator, const IrInstruction *source) {
    bool is_copy = source->operation == IR_COPY;
    if (is_copy && type_has(source->type, TRAIT_MACHINE_VECTOR)) {
        translator_select_vector_copy(translator, source);
        return;
    }
    uint64_t size = ir_moved_size(source);
    bool has_references = source->type && type_holds_references(source->type);
    Instruction instruction = {.wide.u = size};
    instruction.a = read_operand(translator, source, 0);
    instruction.b = read_operand(translator, source, 1);
    if (is_copy && has_references && translator_needs_barrier(translator, source)) {
        instruction.opcode = OP_COPY_REFERENCES;
    } else if (size % sizeof(Word) == 0 && (has_references || size <= LONGEST_WORD_LOOP)) {
        instruction.opcode = is_copy ? OP_COPY_WORDS : OP_CLEAR_WORDS;
    } else {
        instruction.opcode = is_copy ? OP_COPY_BYTES : OP_FILL_BYTES;
        instruction.c = translator_scratch(translator);
        translator_emit(translator, (Instruction){.opcode = OP_CONSTANT, .a = instruction.c, .wide.u = size});
    }
    translator_emit(translator, instruction);
}

static void select_bytes_operation(Translator *translator, Opcode opcode, const IrInstruction *source) {
    Instruction instruction = {.opcode = opcode};
    instruction.a = read_operand(translator, source, 0);
    instruction.b = read_operand(translator, source, 1);
    instruction.c = read_operand(translator, source, 2);
    translator_emit(translator, instruction);
}

static void select_check(Translator *translator, const IrInstruction *source) {
    Instruction check = {.opcode = check_opcodes[source->condition], .c = source->fault};
    IrValue x = source->operands[0];
    IrValue y = source->operands[1];
    if (ir_type_is_float(type_of(translator, x))) {
        Instruction compare = {.opcode = typed(translator, compare_opcodes[source->condition], x)};
        compare.b = translator_read(translator, x);
        read_y(translator, &compare, &compare.c, y);
        compare.a = translator_scratch(translator);
        translator_emit(translator, compare);
        check = (Instruction){.opcode = OP_CHECK_NOT_EQUAL_CONSTANT, .a = compare.a, .c = source->fault};
    } else {
        check.a = translator_read(translator, x);
        read_y(translator, &check, &check.b, y);
    }
    translator_emit(translator, check);
}

static const Shape *helper_shape(IrHelper helper) {
    static const Shape *shapes[IR_HELPER_COUNT];
    const Shape *known = LOAD_ACQUIRE(shapes[helper]);
    if (known)
        return known;
    const char *signature = ir_helpers[helper].signature;
    ShapeParameter parameters[SIMPLE_CALL_ARGUMENTS] = {0};
    Shape shape = {.parameters = parameters, .parameter_count = strlen(signature) - 1};
    ASSERT(shape.parameter_count <= COUNT_OF(parameters));
    for (uint32_t i = 0; i < shape.parameter_count; i++)
        parameters[i].scalar = signature[i + 1] == 'i' ? SCALAR_INT32 : SCALAR_INT64;
    if (signature[0] != 'v' && signature[0] != 'n')
        shape.results[shape.result_count++] = signature[0] == 'i' ? SCALAR_INT32 : SCALAR_INT64;
    known = abi_intern_shape(&runtime_loader, shape);
    STORE_RELEASE(shapes[helper], known);
    return known;
}

static CallSite *make_site(Translator *translator, const IrInstruction *source) {
    const Shape *shape = source->operation == IR_CALL_HELPER ? helper_shape(source->helper) : source->shape;
    size_t size = sizeof(CallSite) + (shape->parameter_count + SIMPLE_CALL_ARGUMENTS + 4) * sizeof(WordIndex);
    CallSite *site = arena_allocate(&translator->arena, size);
    site->shape = shape;
    site->first_callee = &interp_no_callee;
    site->flags = source->flags;
    site->is_simple = shape->parameter_count <= SIMPLE_CALL_ARGUMENTS;
    for (uint32_t i = 0; i < shape->result_count; i++)
        site->is_simple &= !scalar_is_float(shape->results[i]);
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        site->is_simple &= !scalar_is_float(shape->parameters[i].scalar);
        site->has_copies |= shape->parameters[i].copy_size != 0;
        site->arguments[i] = read_operand(translator, source, i);
    }
    return site;
}

static void leave_guard(Translator *translator) {
    if (translator->is_guarded)
        translator_emit(translator, (Instruction){.opcode = OP_LEAVE_GUARD});
}

static void emit_call(Translator *translator, Instruction call, const IrInstruction *source) {
    call.a = translator_write(translator, source->results[0]);
    call.b = translator_write(translator, source->results[1]);
    ARRAY_PUSH(&translator->arena, &translator->calls, translator->instructions.count);
    translator_emit(translator, call);
}

/* A program's seldom-run code may drop an object in one call and expect GC.Collect to free it in the next, whose C
 * frames have gaps that would still show it. */
static bool may_expect_deaths(const Translator *translator) {
    const Method *method = translator->function->method;
    return translator->options & TRANSLATE_QUICK && method && !method->owner->module->is_framework;
}

static void select_call(Translator *translator, const IrInstruction *source) {
    bool is_tail = (source->flags & (IR_TAIL | IR_NATIVE)) == IR_TAIL;
    CallSite *site = make_site(translator, source);
    Instruction call = {.opcode = OP_CALL_CODE, .site = site};
    Word address;
    if (source->operation == IR_CALL_HELPER) {
        site->code = runtime_helper_address(source->helper);
    } else if (source->operation == IR_CALL) {
        call.opcode = OP_CALL_UNRESOLVED;
        site->method = source->method;
        if (may_expect_deaths(translator))
            translator_emit(translator, (Instruction){.opcode = OP_CLEAR_STACK});
    } else if (!is_tail && !(source->flags & IR_NATIVE) &&
               translator_constant(translator, source->operands[source->operand_count - 1], &address)) {
        site->code = address.pointer;
    } else {
        call.opcode = source->flags & IR_NATIVE ? OP_CALL_NATIVE : OP_CALL_INDIRECT;
        call.c = read_operand(translator, source, source->operand_count - 1);
        site->layout = interp_layout_of(site->shape);
    }
    if (is_tail) {
        call.opcode = OP_TAIL_CALL;
        leave_guard(translator);
    }
    emit_call(translator, call, source);
}

/* An optional check for null, the search for an entry on the object, and the call of it. Returns the search. */
static const IrInstruction *match_virtual_call(const Translator *translator, const IrInstruction *first,
                                               const void **selector) {
    const IrInstruction *find = translator_is_null_check(translator, first) ? first->next : first;
    const IrInstruction *call = find->next;
    if ((find->operation != IR_FIND_VIRTUAL && find->operation != IR_FIND_DYNAMIC) ||
        call->operation != IR_CALL_INDIRECT || call->flags & IR_TAIL || call->operands[0] != find->operands[0] ||
        first->operands[0] != find->operands[0] || !translator_feeds(translator, find, call->operand_count - 1))
        return NULL;
    Word method;
    if (find->operation == IR_FIND_VIRTUAL)
        *selector = selector_of_slot(find->offset);
    else if (translator_constant(translator, find->operands[1], &method))
        *selector = selector_of_method(method.pointer);
    else
        return NULL;
    return find;
}

static void select_virtual_call(Translator *translator, const void *selector, const IrInstruction *source) {
    Instruction call = {.opcode = OP_CALL_VIRTUAL, .site = make_site(translator, source)};
    call.c = call.site->arguments[0];
    call.site->selector = selector;
    call.site->layout = interp_layout_of(source->shape);
    emit_call(translator, call, source);
}

static void jump_unless_next(Translator *translator, const IrBlock *target) {
    if (target != translator->next_block)
        translator_emit_jump(translator, (Instruction){.opcode = OP_JUMP}, target);
}

static void select_branch(Translator *translator, const IrBlock *block) {
    const IrInstruction *source = block->last;
    const IrBlock *taken = block->successors.items[0];
    const IrBlock *other = block->successors.items[1];
    IrCondition condition = source->condition;
    /* With neither block next, the one that goes back is the likelier. */
    if (taken == translator->next_block || (other != translator->next_block && other->index < taken->index)) {
        condition = condition_negated(condition, type_of(translator, source->operands[0]));
        taken = block->successors.items[1];
        other = block->successors.items[0];
    }
    Instruction branch = {.opcode = typed(translator, branch_opcodes[condition], source->operands[0])};
    branch.a = read_operand(translator, source, 0);
    read_y(translator, &branch, &branch.d, source->operands[1]);
    translator_emit_branch(translator, branch, taken);
    jump_unless_next(translator, other);
}

/* Whether the block only tests a condition, and is short enough to copy. */
static bool is_short_test(const IrBlock *block) {
    const IrInstruction *instruction = block->first;
    for (int count = 0; count < LONGEST_COPIED_TEST && instruction->next; count++)
        instruction = instruction->next;
    return instruction->operation == IR_BRANCH;
}

/* A jump back to a loop's test is replaced by a copy of it. */
static void select_jump(Translator *translator, const IrBlock *target) {
    const IrBlock *block = translator->block;
    if (target->index < block->index && is_short_test(target) && !(translator->options & TRANSLATE_COUNTING)) {
        translator_restart_block(translator, target);
        translator_emit_block(translator, target);
        translator->block = block;
    } else {
        jump_unless_next(translator, target);
    }
}

static void select_switch(Translator *translator, const IrInstruction *source) {
    const IrBlock *block = translator->block;
    Instruction instruction = {.opcode = OP_SWITCH, .wide.u = block->successors.count - 1};
    instruction.a = read_operand(translator, source, 0);
    translator_emit(translator, instruction);
    ARRAY_EACH (successor, &block->successors)
        translator_emit_jump(translator, (Instruction){.opcode = OP_JUMP}, *successor);
}

static void select_exit(Translator *translator, const IrInstruction *source) {
    Instruction instruction = {.opcode = source->operation == IR_RETURN ? OP_RETURN : OP_LEAVE_GUARD};
    instruction.a = read_operand(translator, source, 0);
    instruction.b = read_operand(translator, source, 1);
    if (source->operation == IR_RETURN)
        leave_guard(translator);
    translator_emit(translator, instruction);
}

static void select_probe(Translator *translator, const IrInstruction *source) {
    static const uint16_t opcodes[] = {[IR_COUNT] = OP_COUNT,
                                       [IR_COUNT_CALL] = OP_COUNT_CALL,
                                       [IR_COUNT_TYPE] = OP_COUNT_TYPE,
                                       [IR_COUNT_DELEGATE] = OP_COUNT_DELEGATE};
    Instruction probe = {.opcode = opcodes[source->operation], .b = read_operand(translator, source, 1)};
    bool is_known = translator_constant(translator, source->operands[0], &probe.wide);
    ASSERT(is_known);
    probe.wide.bytes += source->offset;
    translator_emit(translator, probe);
}

static void select_alone(Translator *translator, const IrInstruction *source) {
    Instruction instruction = {0};
    switch ((IrOperation)source->operation) {
    case IR_MOVE:
    case IR_NARROW:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND:
    case IR_TRUNCATE:
    case IR_INTEGER_TO_FLOAT:
    case IR_UNSIGNED_TO_FLOAT:
    case IR_FLOAT_TO_INTEGER:
    case IR_FLOAT_TO_UNSIGNED:
    case IR_FLOAT_CONVERT:
    case IR_REINTERPRET:
        select_conversion(translator, source);
        break;
    case IR_COMPARE:
        emit_binary(translator, typed(translator, compare_opcodes[source->condition], source->operands[0]),
                    source->operands[0], source->operands[1], source);
        break;
    case IR_VECTOR:
        translator_select_vector(translator, source);
        break;
    case IR_COPY:
    case IR_CLEAR:
        select_struct_operation(translator, source);
        break;
    case IR_COPY_BYTES:
        select_bytes_operation(translator, OP_COPY_BYTES, source);
        break;
    case IR_FILL_BYTES:
        select_bytes_operation(translator, OP_FILL_BYTES, source);
        break;
    case IR_STACK_ALLOCATE:
        instruction.opcode = OP_STACK_ALLOCATE;
        instruction.b = read_operand(translator, source, 0);
        instruction.c = translator->function->regions.count && !translator->block->filter_of;
        emit_result(translator, instruction, source);
        break;
    case IR_EXCHANGE:
        emit_ternary(translator, OP_EXCHANGE, source);
        break;
    case IR_COMPARE_EXCHANGE:
        emit_ternary(translator, OP_COMPARE_EXCHANGE, source);
        break;
    case IR_FETCH_ADD:
        emit_ternary(translator, OP_FETCH_ADD, source);
        break;
    case IR_FENCE:
        instruction.opcode = source->flags & IR_VOLATILE ? OP_ORDER : OP_FENCE;
        emit_result(translator, instruction, source);
        break;
    case IR_KEEP_ALIVE:
        read_operand(translator, source, 0); /* its word is not reused until here */
        return;
    case IR_CHECK:
        select_check(translator, source);
        break;
    case IR_FIND_VIRTUAL:
        instruction = (Instruction){.opcode = OP_FIND_VIRTUAL, .wide.i = source->offset};
        instruction.b = read_operand(translator, source, 0);
        emit_result(translator, instruction, source);
        break;
    case IR_CALL:
    case IR_CALL_INDIRECT:
    case IR_CALL_HELPER:
        select_call(translator, source);
        break;
    case IR_COUNT:
    case IR_COUNT_CALL:
    case IR_COUNT_TYPE:
    case IR_COUNT_DELEGATE:
        select_probe(translator, source);
        break;
    case IR_CATCH:
        instruction = (Instruction){.opcode = OP_CATCH, .b = translator_write(translator, source->results[1])};
        emit_result(translator, instruction, source);
        break;
    case IR_JUMP:
        select_jump(translator, translator->block->successors.items[0]);
        break;
    case IR_BRANCH:
        select_branch(translator, translator->block);
        break;
    case IR_SWITCH:
        select_switch(translator, source);
        break;
    case IR_RETURN:
    case IR_END_FILTER:
        select_exit(translator, source);
        break;
    case IR_UNREACHABLE:
        emit_result(translator, (Instruction){.opcode = OP_UNREACHABLE}, source);
        break;
    default:
        if (object_opcodes[source->operation])
            select_object_operation(translator, source);
        else
            select_arithmetic(translator, source);
        break;
    }
}

const IrInstruction *translator_select(Translator *translator, const IrInstruction *first) {
    const IrInstruction *rest = translator_select_memory(translator, first);
    if (rest)
        return rest;
    if (translator_share_word(translator, first))
        return first->next;
    const void *selector;
    const IrInstruction *find = match_virtual_call(translator, first, &selector);
    const IrInstruction *principal = find ? find->next : first;
    for (const IrInstruction *covered = first; covered != principal; covered = covered->next)
        translator_pass_over(translator, covered->operands[0]);
    const IrInstruction *last = translator_last_writer(translator, principal);
    IrInstruction source = *principal;
    source.results[0] = last->results[0];
    if (find)
        select_virtual_call(translator, selector, &source);
    else
        select_alone(translator, &source);
    return last->next;
}
