/* Calls that enter the interpreter from code, and calls that leave it. */
#include "interp/callee.h"
#include "interp/interp.h"
#include "platform/system.h"
#include "platform/trampoline.h"
#include "runtime/call.h"
#include "runtime/collectible.h"
#include "runtime/tail_call.h"
#include "types/sharing.h"

static const Shape *canonical_shape(Method *canonical) {
    int saved_error = last_error_get();
    Error error;
    const Shape *shape = abi_method_shape(canonical, &error);
    if (!shape)
        runtime_throw_error(&error);
    last_error_set(saved_error);
    return shape;
}

/* NULL when there is none, as when `this` is null. */
static __attribute__((noinline)) const void *find_context(Method *canonical, const IncomingCall *call) {
    ContextKind kind = method_context_kind(canonical);
    if (kind == CONTEXT_NONE)
        return NULL;
    if (kind == CONTEXT_THIS) {
        const Object *object = (const Object *)call->registers.integers[0];
        return object ? object->type : NULL;
    }
    const Shape *shape = canonical_shape(canonical);
    uint64_t arguments[shape->parameter_count];
    runtime_receive_arguments(call, shape, arguments);
    return (const void *)arguments[shape->parameter_count - 1];
}

__attribute__((used)) static const void *receive_call(IncomingCall *call) {
    Method *method = call->scratch;
    const void *context = method->traits & TRAIT_SHARED ? find_context(method, call) : NULL;
    if (context)
        method = interp_callee(method, context)->method;
    const Bytecode *bytecode = interp_bytecode_of(method);
    const Shape *shape = bytecode->shape;

    Word words[shape->parameter_count + 1];
    WordIndex arguments[shape->parameter_count + 1];
    runtime_receive_arguments(call, shape, &words->u);
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        words[i] = word_of_scalar(shape->parameters[i].scalar, words[i].u);
        arguments[i] = (WordIndex)i;
    }
    Results results = interp_execute(bytecode, words, arguments, call->frame.return_address);
    for (uint32_t i = 0; i < shape->result_count; i++)
        *call_result_place(&call->result, shape, i) = i ? results.second.u : results.first.u;
    return NULL;
}

CALL_ENTRY_STUB(interp_entry_stub, receive_call)

/* C leaves the upper bits of a small result undefined. */
static Results extend_results(const Shape *shape, uint64_t first, uint64_t second) {
    Results results = {word_of_scalar(shape->results[0], first), word_64(0)};
    if (shape->result_count == 2)
        results.second = word_of_scalar(shape->results[1], second);
    return results;
}

static Results take_results(const Shape *shape, CallResult *result) {
    return extend_results(shape, *call_result_place(result, shape, 0), *call_result_place(result, shape, 1));
}

static void gather_arguments(const CallSite *site, const Word *words, uint64_t *arguments) {
    for (uint32_t i = 0; i < site->shape->parameter_count; i++)
        arguments[i] = words[site->arguments[i]].u;
}

static __attribute__((noinline)) Results call_through_thunk(const CallSite *site, const void *code, const Word *words) {
    uint64_t arguments[site->shape->parameter_count + 1];
    gather_arguments(site, words, arguments);
    CallResult result;
    if (site->flags & IR_TRANSITION)
        gc_enter_native();
    runtime_call(code, site->shape, arguments, &result);
    if (site->flags & IR_TRANSITION)
        gc_leave_native();
    return take_results(site->shape, &result);
}

Results interp_call_native(const CallSite *site, const void *code, const Word *words) {
    return call_through_thunk(site, code, words);
}

/* A function ignores the registers for which it has no parameter, so one C type serves every simple site. The site's
 * arguments are padded to match. */
Results interp_call_code(const CallSite *site, const void *code, const Word *words) {
    typedef CALL_RETURNING_PAIR Results Simple(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    if (!site->is_simple)
        return call_through_thunk(site, code, words);
    const WordIndex *at = site->arguments;
    Results results = ((Simple *)code)(words[at[0]].u, words[at[1]].u, words[at[2]].u, words[at[3]].u, words[at[4]].u,
                                       words[at[5]].u);
    return extend_results(site->shape, results.first.u, results.second.u);
}

Results interp_tail_call_code(CallSite *site, const void *code, const Frame *frame) {
    if (!code) {
        /* The method's own entry point would not take the context argument. */
        code = runtime_adopt_trampoline(site->lifetime, trampoline_new(interp_entry_stub, site->method));
        STORE_RELEASE(site->code, code);
    }
    const Shape *shape = site->shape;
    uint64_t arguments[shape->parameter_count + 1];
    gather_arguments(site, frame->words, arguments);
    CallResult result = {0};
    runtime_tail_call((void *)code, shape->parameters, shape->parameter_count, arguments, &result,
                      frame->return_address);
    return take_results(shape, &result);
}
