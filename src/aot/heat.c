#include "aot/heat.h"

#include "opt/graph.h"

#include <string.h>

bool type_involves_application(const Type *type) {
    for (uint32_t i = 0; i < type->argument_count; i++)
        if (type_involves_application(type->arguments[i]))
            return true;
    return !type->module->is_framework;
}

static bool is_class_constructor(const Method *method) {
    return method_is_static(method) && !strcmp(method_name(method), ".cctor");
}

uint8_t heat_of_method(const Method *method) {
    if (is_class_constructor(method) || method_module(method)->is_framework)
        return HEAT_COLD;
    return HEAT_OF_APPLICATION;
}

/* Blocks are in reverse postorder, so an edge that does not lead forward closes a loop. Returns the loop's first
 * block, or a later index than the block's own when there is none. */
static uint32_t earliest_successor(const IrBlock *block) {
    uint32_t earliest = UINT32_MAX;
    ARRAY_EACH (successor, &block->successors)
        earliest = MIN(earliest, (*successor)->index);
    return earliest;
}

static bool calls_itself(const IrFunction *function, const IrBlock *block) {
    IR_EACH_INSTRUCTION (instruction, block)
        if (instruction->operation == IR_CALL && instruction->method == function->method)
            return true;
    return false;
}

bool heat_has_loop(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        if (calls_itself(function, block))
            return true;
    return graph_has_loop(function);
}

uint8_t *heat_of_blocks(const IrFunction *function, uint8_t heat, bool runs_once) {
    uint8_t *heats = memory_allocate(function->blocks.count);
    uint8_t outside_loops = heat == HEAT_COLD || runs_once ? HEAT_COLD : heat - 1;
    uint8_t in_loops = heat_of_method(function->method) == HEAT_COLD ? outside_loops : HEAT_MAXIMUM;
    uint32_t loop_start = UINT32_MAX;
    for (uint32_t i = function->blocks.count; i--;) {
        const IrBlock *block = function->blocks.items[i];
        loop_start = MIN(loop_start, earliest_successor(block));
        if (block->last->operation != IR_UNREACHABLE)
            heats[i] = loop_start <= i ? in_loops : outside_loops;
    }
    return heats;
}
