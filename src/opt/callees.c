#include "opt/callees.h"

#include "ir/vector/operations.h"
#include "metadata/body.h"
#include "opt/clone.h"
#include "opt/graph.h"
#include "opt/passes.h"

uint32_t instruction_cost(const IrInstruction *instruction) {
    switch (instruction->operation) {
    case IR_MOVE:
    case IR_REINTERPRET:
    case IR_TRUNCATE:
    case IR_JUMP:
    case IR_RETURN:
    case IR_UNREACHABLE:
    case IR_COUNT: /* probes must not change what is inlined */
    case IR_COUNT_CALL:
    case IR_COUNT_TYPE:
    case IR_COUNT_DELEGATE:
        return 0;
    case IR_CHECK: /* a null check is usually the caller's too */
        return instruction->fault == FAULT_NULL_REFERENCE ? 0 : 2;
    case IR_BRANCH:
        return 2;
    case IR_STORE:
        return instruction->scalar == SCALAR_REFERENCE && !(instruction->flags & IR_NO_BARRIER) ? 3 : 1;
    case IR_CALL:
    case IR_CALL_INDIRECT:
    case IR_CALL_HELPER:
        return 3 + instruction->operand_count;
    case IR_COPY:
        return type_has(instruction->type, TRAIT_MACHINE_VECTOR) ? 1 : 4;
    case IR_CLEAR:
    case IR_COPY_BYTES:
    case IR_FILL_BYTES:
        return 4;
    default:
        return ir_may_throw(instruction) ? 5 : 1;
    }
}

static bool needs_own_frame(const IrInstruction *instruction) {
    return instruction->operation == IR_STACK_ALLOCATE || instruction->operation == IR_END_FILTER ||
           (instruction->flags & IR_TAIL);
}

/* It will live in a register. */
static bool is_vector_slot(IrSlot slot) {
    return slot.alignment >= VECTOR_BLOCK_SIZE && slot.size <= LARGEST_VECTOR_SIZE;
}

/* A large slot would enlarge the caller's frame on every path. */
static uint32_t cost_of_slots(const IrFunction *body) {
    enum { BYTES_PER_UNIT = 16 };
    uint64_t bytes = 0;
    ARRAY_EACH (value, &body->values)
        bytes += value->kind == VALUE_SLOT && !is_vector_slot(value->slot) ? value->slot.size : 0;
    return (uint32_t)MIN(bytes / BYTES_PER_UNIT, LARGEST_CALLEE_COST);
}

static void measure(Callee *callee, const IrFunction *body) {
    bool returns = false;
    callee->can_be_inlined = !body->must_keep_frame && !body->failure;
    callee->cost = cost_of_slots(body);
    callee->has_loop = graph_has_loop(body);
    IR_EACH_BLOCK (block, body) {
        returns |= block->last->operation == IR_RETURN;
        callee->can_be_inlined &= !block->filter_of;
        callee->cost += block->successors.count > 2 ? block->successors.count : 0;
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            callee->cost += instruction_cost(instruction);
            callee->can_be_inlined &= !needs_own_frame(instruction);
            callee->is_recursive |= instruction->operation == IR_CALL && instruction->method == body->method;
        }
    }
    callee->never_returns = !returns && !body->failure;
    callee->can_be_inlined &= returns && callee->cost <= LARGEST_CALLEE_COST;
}

/* Bodies are split no further than cold code wants, so that all levels can share them. */
static IrFunction *import_simplified(Callees *callees, Method *method) {
    IrFunction *function = ir_import(&callees->environment, method);
    if (callees->annotator.annotate)
        callees->annotator.annotate(callees->annotator.context, function);
    passes_verify(function, "translation");
    passes_simplify(function, OPT_COLD);
    return function;
}

static void examine(Callee *callee, const IrFunction *function) {
    callee->is_examined = true;
    callee->body = clone_function(function);
    measure(callee, callee->body);
    if (callee->cost > LARGEST_CALLEE_COST || function->variables) {
        ir_function_free(callee->body);
        callee->body = NULL;
    }
}

static uint32_t il_size_of(Method *method) {
    if (method->kind != METHOD_DECLARED)
        return 0;
    MdBody body;
    Error error;
    const MdImage *image = module_metadata(method_module(method));
    bool has_il =
        md_get(image, method->token, MD_METHOD_DEF_RVA) && md_method_body(image, method->token, &body, &error);
    return has_il ? (uint32_t)body.il.size : 0;
}

static Callee *entry_for(Callees *callees, Method *method) {
    Callee *callee = map_get(&callees->by_method, POINTER_KEY(method));
    if (!callee) {
        callee = ARENA_NEW(&callees->arena, Callee);
        callee->il_size = il_size_of(method);
        map_put(&callees->by_method, POINTER_KEY(method), callee);
    }
    return callee;
}

const Callee *callees_find(Callees *callees, Method *method, uint32_t il_limit) {
    if (method->kind == METHOD_DYNAMIC || method_is_abstract(method))
        return NULL;
    Callee *callee = entry_for(callees, method);
    if (callee->il_size > il_limit)
        return NULL;
    if (!callee->is_examined) {
        IrFunction *function = import_simplified(callees, method);
        examine(callee, function);
        ir_function_free(function);
    }
    return callee;
}

IrFunction *callees_import(Callees *callees, Method *method, OptLevel level) {
    const Callee *callee = level == OPT_QUICK ? NULL : map_get(&callees->by_method, POINTER_KEY(method));
    if (callee && callee->body)
        return clone_function(callee->body);
    IrFunction *function = import_simplified(callees, method);
    if (level != OPT_QUICK && !function->variables)
        clone_in_place(function); /* numbered as a kept body's copy would be */
    return function;
}

void callees_free(Callees *callees) {
    MAP_EACH (entry, &callees->by_method)
        ir_function_free(((Callee *)entry->value)->body);
    map_free(&callees->by_method);
    arena_free(&callees->arena);
}
