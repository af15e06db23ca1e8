/* The passes that serve both engines. */
#pragma once

#include "ir/import.h"

typedef enum OptLevel {
    OPT_QUICK, /* no inlining: for a method's first run in the interpreter, and for -O0 */
    OPT_COLD,  /* inlines what makes the code no larger, and what asks for it */
    OPT_LOOPS, /* as OPT_HOT in loops, and as OPT_COLD outside them */
    OPT_HOT,   /* also inlines for speed, most of all in loops or where a profile says, whose targets it tests for */
} OptLevel;

/* Keeps the optimised IR of the methods that it has considered for inlining. Belongs to one thread at a time.
 * A result depends only on the method, the level and the environment, never on what was asked before. */
typedef struct Optimiser Optimiser;

Optimiser *optimiser_new(const IrEnvironment *environment);
void optimiser_free(Optimiser *optimiser);

/* The optimiser's link to a profile. */
typedef struct Annotator {
    void *context;
    /* Gives a function its blocks' runs and its instructions' hints. */
    void (*annotate)(void *context, IrFunction *imported);
    void (*note_inlining)(void *context, Method *callee);
} Annotator;

/* From these numbers of runs on, OPT_HOT inlines a call as it would with no profile, and then generously. */
enum { OPT_WARM_RUNS = 16, OPT_HOT_RUNS = 1024 };

/* Before the optimiser's first use. */
void optimiser_set_annotator(Optimiser *optimiser, Annotator annotator);

/* Imports and optimises a method; see ir_import. The result has no unreachable block or region, and no unused handle
 * among its operands. Its blocks are in reverse postorder, and a block that cannot return ends in IR_UNREACHABLE.
 * The caller frees it. */
IrFunction *optimise_method(Optimiser *optimiser, Method *method, OptLevel level);
/* The same for IR that has been made or edited some other way. The function keeps its address, but its blocks and
 * values are renumbered. */
void optimise_function(Optimiser *optimiser, IrFunction *function, OptLevel level);

/* What the whole program suggests about indirect calls. Each lists none when they are unknown or do not fit. */
typedef struct CallOracle {
    void *context;
    /* The exact types that may receive a call of `method`. */
    uint32_t (*list_receivers)(void *context, Method *method, Type **receivers, uint32_t capacity);
    /* The instance methods that a delegate of this type may be closed over. */
    uint32_t (*list_delegate_targets)(void *context, Type *delegate, Method **targets, uint32_t capacity);
} CallOracle;

/* Optimises a result of OPT_HOT further, by testing for likely targets. False when that changes nothing. */
bool optimise_likely_calls(Optimiser *optimiser, IrFunction *function, const CallOracle *oracle);
/* The last step for code that is compiled for speed. It copies blocks, and so is not for the interpreter, which enters
 * a loop by its IL offset. False when it changes nothing. */
bool optimise_loops(IrFunction *function, OptLevel level);
