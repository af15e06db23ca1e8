#include "opt/opt.h"

#include "opt/guards.h"
#include "opt/inline.h"
#include "opt/passes.h"

struct Optimiser {
    Callees callees;
};

Optimiser *optimiser_new(const IrEnvironment *environment) {
    Optimiser *optimiser = memory_allocate(sizeof *optimiser);
    optimiser->callees.environment = *environment;
    return optimiser;
}

void optimiser_free(Optimiser *optimiser) {
    if (!optimiser)
        return;
    callees_free(&optimiser->callees);
    free(optimiser);
}

void optimiser_set_annotator(Optimiser *optimiser, Annotator annotator) {
    optimiser->callees.annotator = annotator;
}

static void optimise_simplified(Optimiser *optimiser, IrFunction *function, OptLevel level) {
    if (function->variables)
        return;
    if (level != OPT_QUICK)
        inline_calls(&optimiser->callees, function, level);
    passes_finish(function, level);
}

IrFunction *optimise_method(Optimiser *optimiser, Method *method, OptLevel level) {
    IrFunction *function = callees_import(&optimiser->callees, method, level);
    optimise_simplified(optimiser, function, level);
    return function;
}

void optimise_function(Optimiser *optimiser, IrFunction *function, OptLevel level) {
    passes_simplify(function, level);
    optimise_simplified(optimiser, function, level);
}

bool optimise_likely_calls(Optimiser *optimiser, IrFunction *function, const CallOracle *oracle) {
    if (function->variables || !guard_possible_targets(&optimiser->callees, function, oracle))
        return false;
    optimise_function(optimiser, function, OPT_HOT);
    return true;
}
