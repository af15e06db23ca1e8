#include "aot/search/heat.h"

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
        favourites->leaves_some_out |= method_count(candidates[i]) > budget;
        if (method_count(candidates[i]) > budget)
            continue;
        budget -= method_count(candidates[i]);
        map_mark(&favourites->modules, candidates[i]);
    }
    free(candidates);
}

void favourites_free(Favourites *favourites) {
    map_free(&favourites->modules);
}

static bool is_favoured(const Favourites *favourites, const Module *module) {
    return map_is_marked(&favourites->modules, module);
}

bool favourites_involve(const Favourites *favourites, const Type *type) {
    for (uint32_t i = 0; i < type->argument_count; i++)
        if (favourites_involve(favourites, type->arguments[i]))
            return true;
    return is_favoured(favourites, type->module);
}

static bool is_application_code(const Favourites *favourites, const Method *method) {
    return is_favoured(favourites, method_module(method)) && !method_is_class_constructor(method);
}

uint8_t heat_of_method(const Favourites *favourites, const Guide *guide, Method *method) {
    Usage usage = guide_usage(guide, method);
    if (usage != USAGE_UNKNOWN && guide->is_own)
        return HEAT_COLD;
    if (is_application_code(favourites, method))
        return HEAT_OF_APPLICATION;
    return favourites->leaves_some_out && guide_is_popular(guide, method) ? HEAT_OF_POPULAR_METHOD : HEAT_COLD;
}

OptLevel heat_level(const Guide *guide, Method *method, uint8_t heat) {
    Usage usage = guide_usage(guide, method);
    return usage == USAGE_OFTEN || (usage != USAGE_SELDOM && heat != HEAT_COLD) ? OPT_HOT : OPT_COLD;
}

static bool calls_itself(const IrFunction *function, const IrBlock *block) {
    IR_EACH_INSTRUCTION (instruction, block)
        if (instruction->operation == IR_CALL && instruction->method == function->method)
            return true;
    return false;
}

static bool has_loop(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        if (calls_itself(function, block))
            return true;
    return graph_has_loop(function);
}

/* The application's loops may well run longer than they did when they were recorded. */
bool heat_favours_loops(const Favourites *favourites, const Guide *guide, const IrFunction *function) {
    Method *method = function->method;
    return (guide_usage(guide, method) == USAGE_UNKNOWN || is_application_code(favourites, method)) &&
           has_loop(function);
}

/* A path that a busy method never took while it was recorded may yet be taken often. */
static uint8_t heat_of_counted_block(const IrFunction *function, const IrBlock *block) {
    if (block->runs >= OPT_WARM_RUNS)
        return HEAT_OF_UNSEEN_PATH + 1;
    return function->blocks.items[0]->runs >= OPT_HOT_RUNS ? HEAT_OF_UNSEEN_PATH : HEAT_COLD;
}

uint8_t *heat_of_blocks(Arena *arena, const Favourites *favourites, IrFunction *function, uint8_t heat,
                        bool runs_once) {
    uint8_t *heats = arena_allocate(arena, function->blocks.count);
    uint8_t outside_loops = heat == HEAT_COLD || runs_once ? HEAT_COLD : heat - 1;
    const bool *in_loop = NULL;
    if (is_application_code(favourites, function->method) && heat != HEAT_COLD) {
        Graph graph = graph_analyse(arena, function);
        in_loop = graph_find_loops(arena, &graph);
    }
    IR_EACH_BLOCK (block, function) {
        if (block->last->operation == IR_UNREACHABLE)
            continue;
        if (ir_has_runs(function))
            heats[block->index] = heat_of_counted_block(function, block);
        else
            heats[block->index] = in_loop && in_loop[block->index] ? HEAT_MAXIMUM : outside_loops;
    }
    return heats;
}
