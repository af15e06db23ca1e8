/* Gives methods their bytecode: a quick translation at the first call, and one with inlining once they are hot.
 * No lock is held meanwhile, since the loader may run managed code; of two threads that race, one's work is dropped. */
#include "interp/interp.h"

#include "interp/callee.h"
#include "opt/opt.h"
#include "platform/system.h"
#include "runtime/collectible.h"
#include "runtime/debugger.h"
#include "runtime/method.h"
#include "runtime/threads/thread.h"
#include "types/name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { HOTTEST_METHODS_SHOWN = 10 };

static Lock lock;
static ARRAY(Optimiser *) idle_optimisers;
static ARRAY(Method *) methods_run;
static uint32_t unloaded_method_count; /* of those that were in `methods_run` */

static void forget_unloaded(void) {
    interp_forget_unloaded_callees();
    lock_acquire(&lock);
    uint32_t kept = 0;
    ARRAY_EACH (method, &methods_run)
        if (!lifetime_is_over(method_lifetime(*method)))
            methods_run.items[kept++] = *method;
    unloaded_method_count += methods_run.count - kept;
    methods_run.count = kept;
    lock_release(&lock);
}

Engine interp_engine(void) {
    return (Engine){.entry = interp_entry_stub, .forget_unloaded = forget_unloaded};
}

/* An optimiser remembers what it has inlined, so a method that can be unloaded has one of its own. */
static Optimiser *take_optimiser(const Method *method) {
    if (method_lifetime(method))
        return optimiser_new(&runtime.environment);
    lock_acquire(&lock);
    Optimiser *optimiser = idle_optimisers.count ? ARRAY_POP(&idle_optimisers) : NULL;
    lock_release(&lock);
    return optimiser ? optimiser : optimiser_new(&runtime.environment);
}

static void return_optimiser(Optimiser *optimiser, const Method *method) {
    if (method_lifetime(method)) {
        optimiser_free(optimiser);
        return;
    }
    lock_acquire(&lock);
    ARRAY_PUSH(NULL, &idle_optimisers, optimiser);
    lock_release(&lock);
}

/* KILN_DUMP_BYTECODE=TEXT prints the methods that have TEXT in their names. */
static void dump_if_asked(const Bytecode *bytecode) {
    const char *wanted = getenv("KILN_DUMP_BYTECODE");
    if (!wanted)
        return;
    Text text = {0};
    method_write_name(&text, bytecode->code.method);
    if (strstr(text_string(&text), wanted)) {
        text_append(&text, bytecode->is_hot ? " (hot)\n" : "\n");
        interp_write_bytecode(&text, bytecode);
        fputs(text_string(&text), stderr);
    }
    text_free(&text);
}

/* Frees the function. */
static Bytecode *translate(IrFunction *function, OptLevel level) {
    unsigned hot_options = getenv("KILN_STATS") ? TRANSLATE_COUNTING : 0;
    Bytecode *bytecode =
        interp_translate(function, level == OPT_HOT ? hot_options : TRANSLATE_COUNTING | TRANSLATE_QUICK);
    if (bytecode) {
        debugger_describe_code(&bytecode->code, bytecode->instruction_count);
        bytecode->is_hot = level == OPT_HOT;
        bytecode->has_failed = function->failure != NULL;
        /* What was missing may appear, so every call but the first asks to be promoted, which tries again. */
        bytecode->heat = bytecode->has_failed ? HOT_HEAT - 2 : 0;
        dump_if_asked(bytecode);
    }
    ir_function_free(function);
    return bytecode;
}

static Bytecode *translate_method(Method *method, OptLevel level) {
    /* A callback's own first instruction is what makes its thread fit to run managed code, which loading may do. */
    _Alignas(16) uint8_t callback_frame[IR_CALLBACK_FRAME_SIZE];
    if (method->kind == METHOD_CALLBACK)
        runtime_enter_callback(callback_frame);
    Optimiser *optimiser = take_optimiser(method);
    IrFunction *function = optimise_method(optimiser, method, level);
    return_optimiser(optimiser, method);
    Bytecode *bytecode = translate(function, level);
    if (method->kind == METHOD_CALLBACK)
        runtime_leave_callback(callback_frame);
    return bytecode;
}

static Bytecode *adopt(Bytecode *bytecode) {
    lifetime_adopt(method_lifetime(bytecode->code.method), bytecode, bytecode->size, free);
    return bytecode;
}

static COLD Bytecode *translate_first(Method *method) {
    int saved_error = last_error_get();
    Bytecode *bytecode = translate_method(method, OPT_QUICK);
    if (!bytecode)
        runtime_throw_new("System.InvalidProgramException", "The method %s is too large to interpret.",
                          method_name(method));
    lock_acquire(&lock);
    if (method->bytecode) {
        free(bytecode);
    } else {
        STORE_RELEASE(method->bytecode, adopt(bytecode));
        if (method->kind == METHOD_DECLARED || method->kind == METHOD_DYNAMIC)
            ARRAY_PUSH(NULL, &methods_run, method);
    }
    bytecode = method->bytecode;
    lock_release(&lock);
    last_error_set(saved_error);
    return bytecode;
}

Bytecode *interp_bytecode_of(Method *method) {
    Bytecode *bytecode = LOAD_ACQUIRE(method->bytecode);
    return LIKELY(bytecode) ? bytecode : translate_first(method);
}

/* Callers have relied on the failed translation's shape. */
static Bytecode *translate_again(Bytecode *failed) {
    Bytecode *bytecode = translate_method(failed->code.method, OPT_QUICK);
    if (bytecode && !bytecode->has_failed && bytecode->shape == failed->shape) {
        failed->heat = 0;
        return bytecode;
    }
    free(bytecode);
    STORE_RELEASE(failed->is_hot, false);
    return NULL;
}

const Bytecode *interp_promote(Bytecode *quick) {
    if (__atomic_exchange_n(&quick->is_hot, true, __ATOMIC_RELAXED))
        return NULL;
    int saved_error = last_error_get();
    Method *method = quick->code.method;
    Bytecode *hot = quick->has_failed ? translate_again(quick) : translate_method(method, OPT_HOT);
    if (hot) {
        hot->heat = quick->heat;
        STORE_RELEASE(method->bytecode, adopt(hot));
    }
    last_error_set(saved_error);
    return hot;
}

const LoopEntry *interp_new_loop_entry(const Bytecode *quick, uint32_t header_index) {
    int saved_error = last_error_get();
    Optimiser *optimiser = take_optimiser(quick->code.method);
    IrFunction *function = optimise_method(optimiser, quick->code.method, OPT_QUICK);
    LoopEntry entry = {0};
    /* The IR differs if an assembly that it names has been loaded since. */
    if (interp_fingerprint(function) == quick->fingerprint) {
        entry.arguments = interp_enter_at_loop(function, header_index);
        optimise_function(optimiser, function, OPT_HOT);
        Bytecode *hot = translate(function, OPT_HOT);
        entry.bytecode = hot ? adopt(hot) : NULL;
    } else {
        ir_function_free(function);
    }
    return_optimiser(optimiser, quick->code.method);
    Lifetime *lifetime = method_lifetime(quick->code.method);
    lifetime_adopt(lifetime, (void *)entry.arguments, 0, free);
    LoopEntry *kept = entry.bytecode ? memcpy(runtime_allocate(lifetime, sizeof entry), &entry, sizeof entry) : NULL;
    last_error_set(saved_error);
    return kept;
}

void interp_resolve_site(CallSite *site) {
    int saved_error = last_error_get();
    const void *code = runtime_compiled_code(site->method);
    if (code)
        STORE_RELEASE(site->code, code);
    else
        interp_bytecode_of(site->method);
    last_error_set(saved_error);
}

typedef struct MethodHeat {
    Method *method;
    uint64_t heat;
} MethodHeat;

static int compare_heat(const void *left, const void *right) {
    uint64_t a = ((const MethodHeat *)left)->heat;
    uint64_t b = ((const MethodHeat *)right)->heat;
    return ORDER(b, a);
}

void interp_write_statistics(Text *text) {
    lock_acquire(&lock);
    uint32_t count = methods_run.count;
    MethodHeat *heats = memory_allocate((count + 1) * sizeof *heats);
    for (uint32_t i = 0; i < count; i++)
        heats[i] = (MethodHeat){methods_run.items[i], LOAD_ACQUIRE(methods_run.items[i]->bytecode)->heat};

    qsort(heats, count, sizeof *heats, compare_heat);
    text_format(text, "interpreted-methods: %" PRIu32 "\n", count + unloaded_method_count);
    for (uint32_t i = 0; i < MIN(count, HOTTEST_METHODS_SHOWN); i++) {
        text_format(text, "interpreted-hot: %" PRIu64 " ", heats[i].heat);
        method_write_name(text, heats[i].method);
        text_append_char(text, '\n');
    }
    lock_release(&lock);
    free(heats);
}
