#include "aot/heat.h"

#include "metadata/image.h"
#include "opt/graph.h"

#include <string.h>

/* Method definitions. Optimising all of these takes about two minutes of CPU time. */
enum { MOST_FAVOURED_METHODS = 8000 };

static uint32_t method_count(Module *module) {
    return md_row_count(module_metadata(module), MD_TABLE_METHOD_DEF);
}

static int smaller_first(const void *left, const void *right) {
    Module *a = *(Module *const *)left;
    Module *b = *(Module *const *)right;
    return method_count(a) != method_count(b) ? (method_count(a) < method_count(b) ? -1 : 1) : strcmp(a->name, b->name);
}

void favourites_choose(Favourites *favourites, Module *modules, uint32_t count) {
    Module **candidates = memory_allocate(count * sizeof(Module *));
    uint32_t candidate_count = 0;
    Error ignored;
    for (uint32_t i = 0; i < count; i++)
        if (!modules[i].is_framework && !modules[i].culture && module_open(&modules[i], &ignored))
            candidates[candidate_count++] = &modules[i];
    if (candidate_count)
        qsort(candidates + 1, candidate_count - 1, sizeof(Module *), smaller_first);
    uint32_t budget = MOST_FAVOURED_METHODS;
    for (uint32_t i = 0; i < candidate_count; i++) {
        if (method_count(candidates[i]) > budget)
            continue;
        budget -= method_count(candidates[i]);
        map_put(&favourites->modules, POINTER_KEY(candidates[i]), candidates[i]);
    }
    free(candidates);
}

void favourites_free(Favourites *favourites) {
    map_free(&favourites->modules);
}

static bool is_favoured(const Favourites *favourites, const Module *module) {
    return map_get(&favourites->modules, POINTER_KEY(module)) != NULL;
}

bool favourites_involve(const Favourites *favourites, const Type *type) {
    for (uint32_t i = 0; i < type->argument_count; i++)
        if (favourites_involve(favourites, type->arguments[i]))
            return true;
    return is_favoured(favourites, type->module);
}

static bool is_class_constructor(const Method *method) {
    return method_is_static(method) && !strcmp(method_name(method), ".cctor");
}

uint8_t heat_of_method(const Favourites *favourites, const Method *method) {
    if (is_class_constructor(method) || !is_favoured(favourites, method_module(method)))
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

uint8_t *heat_of_blocks(const Favourites *favourites, const IrFunction *function, uint8_t heat, bool runs_once) {
    uint8_t *heats = memory_allocate(function->blocks.count);
    uint8_t outside_loops = heat == HEAT_COLD || runs_once ? HEAT_COLD : heat - 1;
    uint8_t in_loops = heat_of_method(favourites, function->method) == HEAT_COLD ? outside_loops : HEAT_MAXIMUM;
    uint32_t loop_start = UINT32_MAX;
    for (uint32_t i = function->blocks.count; i--;) {
        const IrBlock *block = function->blocks.items[i];
        loop_start = MIN(loop_start, earliest_successor(block));
        if (block->last->operation != IR_UNREACHABLE)
            heats[i] = loop_start <= i ? in_loops : outside_loops;
    }
    return heats;
}
