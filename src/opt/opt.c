#include "opt/opt.h"

#include "opt/graph.h"

struct Optimiser {
    IrEnvironment environment;
};

Optimiser *optimiser_new(const IrEnvironment *environment) {
    Optimiser *optimiser = memory_allocate(sizeof *optimiser);
    optimiser->environment = *environment;
    return optimiser;
}

void optimiser_free(Optimiser *optimiser) {
    free(optimiser);
}

IrFunction *optimise_method(Optimiser *optimiser, Method *method, UNUSED OptLevel level) {
    IrFunction *function = ir_import(&optimiser->environment, method);
    graph_order_blocks(function);
    return function;
}
