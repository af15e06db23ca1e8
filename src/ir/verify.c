/* Checks a function against the rules of ir/ir.h and ir/operations.h. A register need not be assigned before it is
 * used, and a block need not be reachable. */
#include "ir/text.h"
#include "ir/text/words.h"
#include "ir/vector/operations.h"
#include "types/sharing.h"

#include <string.h>

/* A letter for the result and one for each operand. Besides those of ir/helpers.h there are:
 *     z  any integer     f  any float     #  either     a  an address     *  anything
 *     s  the type of the instruction's scalar           =  the type of the first operand
 * Operations that are missing here have rules of their own. */
// clang-format off
static const char *const signatures[IR_OPERATION_COUNT] = {
    [IR_MOVE] = "=*",
    [IR_ADD] = "=#=", [IR_SUBTRACT] = "=#=", [IR_MULTIPLY] = "=#=", [IR_DIVIDE] = "=#=", [IR_REMAINDER] = "=#=",
    [IR_DIVIDE_UNSIGNED] = "=z=", [IR_REMAINDER_UNSIGNED] = "=z=",
    [IR_MULTIPLY_HIGH] = "lll", [IR_MULTIPLY_HIGH_UNSIGNED] = "lll",
    [IR_AND] = "=z=", [IR_OR] = "=z=", [IR_XOR] = "=z=",
    [IR_SHIFT_LEFT] = "=zi", [IR_SHIFT_RIGHT] = "=zi", [IR_SHIFT_RIGHT_UNSIGNED] = "=zi",
    [IR_NEGATE] = "=#",
    [IR_CHECKED_ADD] = "=z=", [IR_CHECKED_ADD_UNSIGNED] = "=z=",
    [IR_CHECKED_SUBTRACT] = "=z=", [IR_CHECKED_SUBTRACT_UNSIGNED] = "=z=",
    [IR_CHECKED_MULTIPLY] = "=z=", [IR_CHECKED_MULTIPLY_UNSIGNED] = "=z=",
    [IR_POPULATION_COUNT] = "=z", [IR_LEADING_ZEROS] = "=z", [IR_TRAILING_ZEROS] = "=z", [IR_BYTE_SWAP] = "=z",
    [IR_SQUARE_ROOT] = "=f", [IR_ABSOLUTE] = "=f", [IR_FLOOR] = "=f", [IR_CEILING] = "=f",
    [IR_ROUND_TO_EVEN] = "=f", [IR_ROUND_TO_ZERO] = "=f", [IR_FUSED_MULTIPLY_ADD] = "=f==",
    [IR_COMPARE] = "i*=",
    [IR_NARROW] = "is", [IR_SIGN_EXTEND] = "li", [IR_ZERO_EXTEND] = "li", [IR_TRUNCATE] = "il",
    [IR_INTEGER_TO_FLOAT] = "fz", [IR_UNSIGNED_TO_FLOAT] = "fz",
    [IR_FLOAT_TO_INTEGER] = "zf", [IR_FLOAT_TO_UNSIGNED] = "zf",
    [IR_FLOAT_CONVERT] = "ff", [IR_REINTERPRET] = "**",
    [IR_OFFSET] = "bal", [IR_LOAD] = "sa", [IR_STORE] = "vas", [IR_COPY] = "vaa", [IR_CLEAR] = "va",
    [IR_COPY_BYTES] = "vaal", [IR_FILL_BYTES] = "vail", [IR_STACK_ALLOCATE] = "ll",
    [IR_EXCHANGE] = "sas", [IR_COMPARE_EXCHANGE] = "sass", [IR_FETCH_ADD] = "sas",
    [IR_FENCE] = "v", [IR_KEEP_ALIVE] = "v*",
    [IR_CHECK] = "v*=", [IR_LOOKUP] = "=*", [IR_NEW] = "rl", [IR_NEW_VECTOR] = "rll",
    [IR_IS_INSTANCE] = "irl", [IR_CHECK_CAST] = "vrl", [IR_CHECK_UNBOX] = "vrl", [IR_CHECK_ELEMENT] = "vrr",
    [IR_INITIALIZE] = "vl", [IR_THREAD_STATICS] = "bl", [IR_TYPE_OBJECT] = "rl",
    [IR_FIND_VIRTUAL] = "lr", [IR_FIND_DYNAMIC] = "lrl",
    [IR_COUNT] = "vl", [IR_COUNT_CALL] = "vl", [IR_COUNT_TYPE] = "vlr", [IR_COUNT_DELEGATE] = "vlr",
    [IR_JUMP] = "v", [IR_BRANCH] = "v*=", [IR_SWITCH] = "vi", [IR_END_FILTER] = "vi", [IR_UNREACHABLE] = "v",
};
// clang-format on

enum { ENTERED_BY_EXCEPTION = 1, IS_FAULT_HANDLER = 2 };

typedef struct Verifier {
    const IrFunction *function;
    Error *error;
    const IrBlock *block;
    const IrInstruction *instruction;
    uint8_t *assignments; /* by value, up to 2; a parameter starts with 1 */
    uint8_t *entrances;   /* by block */
} Verifier;

static bool require(Verifier *verifier, bool condition, const char *rule) {
    if (condition)
        return true;
    const IrInstruction *instruction = verifier->instruction;
    if (!verifier->block)
        return error_set(verifier->error, ERROR_TOOL, "%s", rule);
    if (!instruction)
        return error_set(verifier->error, ERROR_TOOL, "block %u: %s", verifier->block->index, rule);
    return error_set(verifier->error, ERROR_TOOL, "block %u, `%s` at IL_%04x: %s", verifier->block->index,
                     ir_operations[instruction->operation].text, instruction->il_offset, rule);
}

static IrType type_of(const Verifier *verifier, IrValue value) {
    return ir_value(verifier->function, value)->type;
}

static bool has_letter(const Verifier *verifier, IrValue value, char letter) {
    static const char *const letters[] = {
        [IR_VOID] = "",       [IR_INT32] = "iz#*",    [IR_INT64] = "lz#a*", [IR_FLOAT32] = "f#*",
        [IR_FLOAT64] = "f#*", [IR_REFERENCE] = "ra*", [IR_BYREF] = "ba*"};
    const IrInstruction *instruction = verifier->instruction;
    IrType type = type_of(verifier, value);
    if (letter == '=')
        return type == type_of(verifier, instruction->operands[0]);
    if (letter == 's')
        return type == ir_type_of_scalar(instruction->scalar);
    return strchr(letters[type], letter) != NULL;
}

static bool check_signature(Verifier *verifier, const char *signature) {
    const IrInstruction *instruction = verifier->instruction;
    if (!require(verifier, instruction->operand_count == strlen(signature) - 1, "wrong number of operands"))
        return false;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (!require(verifier, has_letter(verifier, instruction->operands[i], signature[i + 1]),
                     "an operand has the wrong type"))
            return false;
    IrValue result = instruction->results[0];
    return require(verifier, !instruction->results[1] && (!result || has_letter(verifier, result, signature[0])),
                   "the result has the wrong type");
}

static bool is_value(const Verifier *verifier, IrValue value) {
    return value != IR_NO_VALUE && value < verifier->function->values.count;
}

static bool check_values(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!require(verifier, is_value(verifier, instruction->operands[i]), "an operand does not exist"))
            return false;
        const IrValueInfo *info = ir_value(verifier->function, instruction->operands[i]);
        bool needs_lookup = info->kind == VALUE_HANDLE && ir_handle_has_placeholder(info->handle);
        if (!require(verifier, needs_lookup == (instruction->operation == IR_LOOKUP),
                     "a handle is looked up if, and only if, it has a placeholder"))
            return false;
    }
    for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++) {
        IrValue result = instruction->results[i];
        if (result == IR_NO_VALUE)
            continue;
        if (!require(verifier,
                     is_value(verifier, result) && ir_value(verifier->function, result)->kind == VALUE_REGISTER,
                     "a result is not a register"))
            return false;
        verifier->assignments[result] = MIN(verifier->assignments[result] + 1, 2);
    }
    return true;
}

static bool check_call(Verifier *verifier) {
    const IrInstruction *call = verifier->instruction;
    const Shape *shape = call->shape;
    bool is_indirect = call->operation == IR_CALL_INDIRECT;
    if (!require(verifier, shape && (is_indirect || call->method), "the call has no shape or no method") ||
        !require(verifier, call->operand_count == shape->parameter_count + is_indirect, "wrong number of operands"))
        return false;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        IrType wanted = i < shape->parameter_count ? ir_type_of_scalar(shape->parameters[i].scalar) : IR_INT64;
        if (!require(verifier, type_of(verifier, call->operands[i]) == wanted, "an operand has the wrong type"))
            return false;
    }
    for (uint32_t i = 0; i < COUNT_OF(call->results); i++) {
        IrType wanted = i < shape->result_count ? ir_type_of_scalar(shape->results[i]) : IR_VOID;
        if (!require(verifier, !call->results[i] || type_of(verifier, call->results[i]) == wanted,
                     "a result has the wrong type"))
            return false;
    }
    if (!(call->flags & IR_TAIL))
        return true;
    const IrInstruction *next = call->next;
    bool returns = next && next->operation == IR_RETURN && next->operand_count == shape->result_count &&
                   !memcmp(next->operands, call->results, shape->result_count * sizeof(IrValue));
    return require(verifier, returns && !verifier->block->region, "the tail call does not return at once");
}

static bool check_return(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    const Shape *shape = verifier->function->shape;
    bool matches = instruction->operand_count == shape->result_count;
    for (uint32_t i = 0; matches && i < shape->result_count; i++)
        matches = type_of(verifier, instruction->operands[i]) == ir_type_of_scalar(shape->results[i]);
    return require(verifier, matches, "the results differ from the function's shape") &&
           require(verifier, !verifier->block->filter_of, "a filter returns");
}

static bool check_catch(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    const IrValue *results = instruction->results;
    bool has_token = verifier->entrances[verifier->block->index] & IS_FAULT_HANDLER;
    return require(verifier,
                   instruction->operand_count == 0 && (!results[0] || type_of(verifier, results[0]) == IR_REFERENCE) &&
                       (!results[1] || (has_token && type_of(verifier, results[1]) == IR_INT64)),
                   "a result has the wrong type");
}

/* The rules of operations whose types are already known to be right. */
static bool check_particulars(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    IrValue result = instruction->results[0];
    switch (instruction->operation) {
    case IR_REINTERPRET:
        return require(verifier,
                       !result || ir_type_is_wide(type_of(verifier, result)) ==
                                      ir_type_is_wide(type_of(verifier, *instruction->operands)),
                       "the sizes differ");
    case IR_COPY:
        return require(verifier, instruction->type && instruction->type->scalar == SCALAR_NONE, "it needs a struct");
    case IR_CLEAR:
        return require(verifier, instruction->type || instruction->offset >= 0, "the size is negative");
    case IR_NEW:
    case IR_NEW_VECTOR:
    case IR_IS_INSTANCE:
    case IR_CHECK_CAST:
    case IR_CHECK_UNBOX:
    case IR_INITIALIZE:
    case IR_THREAD_STATICS:
        return require(verifier, instruction->type, "it does not say which type it is about");
    case IR_LOOKUP:
        return require(verifier,
                       !verifier->function->method || method_context_kind(verifier->function->method) != CONTEXT_NONE,
                       "the function has no generic context");
    case IR_END_FILTER:
        return require(verifier, verifier->block->filter_of, "it is not in a filter");
    default:
        return true;
    }
}

static char vector_letter(const IrInstruction *instruction, char letter) {
    static const char letters[] = {
        [IR_VOID] = 'a', [IR_INT32] = 'i', [IR_INT64] = 'l', [IR_FLOAT32] = 'f', [IR_FLOAT64] = 'f'};
    return letters[vector_scalar_type(letter, instruction->lane)];
}

static bool check_vector(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    const char *letters = vector_signature(instruction->vector_operation);
    char signature[MOST_VECTOR_OPERANDS + 2] = "v";
    for (size_t i = 0; letters[i]; i++) {
        if (letters[i] != '-')
            signature[i + (letters[0] == 'v')] = vector_letter(instruction, letters[i]);
    }
    return require(verifier, vector_operation_takes(instruction->vector_operation, instruction->lane),
                   "the operation is not for this lane") &&
           require(verifier, instruction->offset == VECTOR_BLOCK_SIZE || instruction->offset == LARGEST_VECTOR_SIZE,
                   "no vector has this size") &&
           check_signature(verifier, signature);
}

static bool check_instruction(Verifier *verifier) {
    const IrInstruction *instruction = verifier->instruction;
    const IrWords *first = ir_first_detail_words(instruction->operation);
    const IrWords *second = ir_second_detail_words(instruction->operation);
    if (!require(verifier,
                 (!first || instruction->condition < first->count) && (!second || instruction->alias < second->count),
                 "a condition, scalar, alias class, fault or helper is out of range") ||
        !check_values(verifier))
        return false;
    switch (instruction->operation) {
    case IR_CALL:
    case IR_CALL_INDIRECT:
        return check_call(verifier);
    case IR_CALL_HELPER: {
        const char *signature = ir_helpers[instruction->helper].signature;
        bool ends = instruction->next && instruction->next->operation == IR_UNREACHABLE;
        return check_signature(verifier, signature) &&
               require(verifier, signature[0] != 'n' || ends, "code follows a helper that never returns");
    }
    case IR_VECTOR:
        return check_vector(verifier);
    case IR_RETURN:
        return check_return(verifier);
    case IR_CATCH:
        return check_catch(verifier);
    default:
        return require(verifier, signatures[instruction->operation], "the verifier has no rule for it") &&
               check_signature(verifier, signatures[instruction->operation]) && check_particulars(verifier);
    }
}

static bool owns_block(const IrFunction *function, const IrBlock *block) {
    return block && block->index < function->blocks.count && function->blocks.items[block->index] == block;
}

static bool owns_region(const IrFunction *function, const IrRegion *region) {
    return !region || (region->index < function->regions.count && function->regions.items[region->index] == region);
}

static bool check_successors(Verifier *verifier) {
    const IrBlock *block = verifier->block;
    IrOperation last = block->last->operation;
    uint32_t count = block->successors.count;
    bool fits = last == IR_SWITCH ? count >= 1 : count == (last == IR_BRANCH ? 2U : last == IR_JUMP);
    const IrHint *hint = block->last->hint;
    if (!require(verifier, fits, "wrong number of successors") ||
        !require(verifier, !hint || hint->count == count, "the hint does not match the successors"))
        return false;
    ARRAY_EACH (successor, &block->successors)
        if (!require(verifier, owns_block(verifier->function, *successor), "a successor is not in the function") ||
            !require(verifier, (*successor)->index != 0 && !verifier->entrances[(*successor)->index],
                     "it jumps to the entry, a handler or the start of a filter") ||
            !require(verifier, (*successor)->filter_of == block->filter_of, "it jumps into or out of a filter"))
            return false;
    return true;
}

static bool check_block(Verifier *verifier, const IrBlock *block) {
    const IrFunction *function = verifier->function;
    verifier->block = block;
    verifier->instruction = NULL;
    if (!require(verifier, block->first && block->last, "it is empty") ||
        !require(verifier, owns_region(function, block->region) && owns_region(function, block->filter_of),
                 "its region is not in the function") ||
        !require(verifier, !block->region || !block->filter_of, "it is in a filter and in a region"))
        return false;
    for (const IrInstruction *previous = NULL, *current = block->first; current; current = current->next) {
        verifier->instruction = NULL;
        if (!require(verifier, current->previous == previous && (current->next || current == block->last),
                     "its instructions are not linked properly") ||
            !require(verifier, current->operation < IR_OPERATION_COUNT, "an operation is out of range"))
            return false;
        verifier->instruction = current;
        bool ends = ir_operations[current->operation].effects & IR_ENDS;
        bool catches = !previous && verifier->entrances[block->index];
        if (!require(verifier, ends == !current->next, "a block ends with its only terminator") ||
            !require(verifier, catches == (current->operation == IR_CATCH),
                     "`catch` starts each handler and filter, and is nowhere else") ||
            !check_instruction(verifier))
            return false;
        previous = current;
    }
    return check_successors(verifier);
}

static bool check_region(Verifier *verifier, const IrRegion *region) {
    const IrFunction *function = verifier->function;
    if (!require(verifier, owns_block(function, region->handler) && region->handler->index != 0,
                 "a region has no handler"))
        return false;
    uint32_t depth = 0;
    for (const IrRegion *outer = region; outer; outer = outer->parent)
        if (!require(verifier, owns_region(function, outer) && depth++ < function->regions.count,
                     "a region's parents are not in the function, or go round in a circle"))
            return false;
    verifier->entrances[region->handler->index] |=
        ENTERED_BY_EXCEPTION | (region->kind == IR_REGION_FAULT ? IS_FAULT_HANDLER : 0);
    if (!require(verifier, region->handler->region != region, "a region protects its own handler"))
        return false;
    if (region->kind == IR_REGION_CATCH)
        return require(verifier, region->type && !type_has(region->type, TRAIT_PLACEHOLDER),
                       "a catch region has no exact type");
    if (region->kind != IR_REGION_FILTER)
        return true;
    if (!require(verifier, owns_block(function, region->filter) && region->filter->filter_of == region,
                 "a filter region has no filter"))
        return false;
    verifier->entrances[region->filter->index] |= ENTERED_BY_EXCEPTION;
    return true;
}

static bool check_parameters(Verifier *verifier) {
    const IrFunction *function = verifier->function;
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        IrValue parameter = function->parameters[i];
        if (!require(verifier,
                     is_value(verifier, parameter) && ir_value(function, parameter)->kind == VALUE_REGISTER &&
                         type_of(verifier, parameter) == ir_type_of_scalar(function->shape->parameters[i].scalar),
                     "a parameter is not a register of the type that the shape gives") ||
            !require(verifier, verifier->assignments[parameter]++ == 0, "a parameter is assigned"))
            return false;
    }
    return true;
}

static bool check_value(Verifier *verifier, IrValue value) {
    const IrValueInfo *info = ir_value(verifier->function, value);
    switch (info->kind) {
    case VALUE_REGISTER:
        return require(verifier, verifier->assignments[value] < 2 || (!info->static_type && !info->is_not_null),
                       "a register that is assigned more than once has facts") &&
               require(verifier, info->static_type ? info->type == IR_REFERENCE : !info->is_exact,
                       "a register's static type makes no sense");
    case VALUE_CONSTANT:
        return require(verifier, info->type != IR_INT32 || (int64_t)info->bits == (int32_t)info->bits,
                       "a constant is not sign-extended");
    case VALUE_SLOT:
        return require(verifier, info->type == IR_BYREF && info->slot.size % 8 == 0, "a slot is malformed");
    default:
        return true;
    }
}

static bool check_function(Verifier *verifier) {
    const IrFunction *function = verifier->function;
    if (!require(verifier, function->blocks.count > 0, "the function has no blocks"))
        return false;
    for (uint32_t i = 0; i < function->blocks.count; i++)
        if (!require(verifier, function->blocks.items[i]->index == i, "a block has the wrong index"))
            return false;
    ARRAY_EACH (region, &function->regions)
        if (!check_region(verifier, *region))
            return false;
    IR_EACH_BLOCK (block, function)
        if (!check_block(verifier, block))
            return false;
    verifier->block = NULL;
    if (!check_parameters(verifier))
        return false;
    for (IrValue value = 1; value < function->values.count; value++)
        if (!check_value(verifier, value))
            return false;
    return true;
}

bool ir_verify(const IrFunction *function, Error *error) {
    Verifier verifier = {.function = function, .error = error};
    verifier.assignments = memory_allocate((size_t)function->values.count + function->blocks.count);
    verifier.entrances = verifier.assignments + function->values.count;
    bool is_valid = check_function(&verifier);
    free(verifier.assignments);
    return is_valid;
}
