#include "opt/passes.h"

#include "ir/text.h"
#include "opt/clone.h"
#include "opt/graph.h"

#include <stdio.h>

enum { MOST_REPETITIONS = 8 };

static bool verifies(void) {
    enum { UNREAD, OFF, ON };
    static int setting;
    if (LOAD_ACQUIRE(setting) == UNREAD) {
        const char *value = getenv("KILN_VERIFY_IR");
        STORE_RELEASE(setting, value && *value && *value != '0' ? ON : OFF);
    }
    return LOAD_ACQUIRE(setting) == ON;
}

void passes_verify(const IrFunction *function, const char *stage) {
    Error error;
    if (!verifies() || ir_verify(function, &error))
        return;
    Text text = {0};
    ir_print(&text, function);
    fputs(text_string(&text), stderr);
    fatal("invalid IR after %s: %s", stage, error.message);
}

static bool run(Pass *pass, bool (*body)(Pass *), const char *name) {
    bool left_work = body(pass);
    arena_free(&pass->scratch);
    passes_verify(pass->function, name);
    return left_work;
}

#define RUN(pass, body) run((pass), (body), #body)

void passes_simplify(IrFunction *function, OptLevel level) {
    Pass pass = {.function = function, .level = level};
    graph_order_blocks(function);
    if (function->variables)
        return;
    for (int repetition = 1;; repetition++) {
        bool again = RUN(&pass, pass_propagate);
        RUN(&pass, pass_remove_dead_code);
        if (repetition == MOST_REPETITIONS)
            return;
        again |= RUN(&pass, pass_forward_copies);
        again |= RUN(&pass, pass_split_memory);
        again |= RUN(&pass, pass_tidy_blocks);
        if (!again)
            return;
    }
}

void passes_finish(IrFunction *function, OptLevel level) {
    Pass pass = {.function = function, .level = level};
    RUN(&pass, pass_coalesce);
    clone_in_place(function);
    ir_dump(function, "optimisation");
}

bool optimise_loops(IrFunction *function, OptLevel level) {
    Pass pass = {.function = function, .level = level};
    if (level < OPT_LOOPS || !graph_has_loop(function) || !RUN(&pass, pass_peel_loops))
        return false;
    passes_simplify(function, level);
    passes_finish(function, level);
    return true;
}
