/* The dispatch loop. Each interpreted call is one call of `run`, whose C frame holds the Frame.
 *
 * An instruction that may throw or call first stores its own address in the frame, where the unwinder reads it. A
 * method that has handlers runs inside a guard: `run` is entered again on the same Frame, through machine_guard, and
 * the unwinder makes that call return in order to start a handler. */
#include "gc/control.h"
#include "interp/callee.h"
#include "interp/objects.h"
#include "ir/builder.h"
#include "platform/system.h"
#include "runtime/method.h"
#include "runtime/recorder.h"

#include <alloca.h>
#include <math.h>
#include <string.h>

/* After so many calls and turns of loops, a translation with inlining usually pays for itself. One that serves a
 * single loop has to wait longer. */
enum { HOT_LOOP_TURNS = 5000 };

/* For a few words, which a vector or a call of the C library would move more slowly. */
#define SHORT_FOR(...) _Pragma("clang loop vectorize(disable) unroll(disable)") for (__VA_ARGS__)

typedef struct Guard {
    MachineState state;
    Landing landing;     /* for OP_CATCH */
    bool may_hold_token; /* a fault handler has run, whose token names this frame and its regions */
} Guard;

static Results run(const Bytecode *bytecode, const Word *source, const WordIndex *arguments, const void *return_address,
                   Frame *frame);

static inline int64_t saturate_signed(double value, int64_t least, int64_t most) {
    if (value >= (double)most)
        return most;
    if (value > (double)least)
        return (int64_t)value;
    return isnan(value) ? 0 : least;
}

static inline uint64_t saturate_unsigned(double value) {
    if (value >= 0x1p64)
        return UINT64_MAX;
    return value > 0 ? (uint64_t)value : 0;
}

static inline Frame *frame_of(Word *words) {
    return (Frame *)((uint8_t *)words - offsetof(Frame, words));
}

static inline Bytecode *bytecode_of(const Frame *frame) {
    return (Bytecode *)frame->head.code;
}

static void continue_frame(void *frame) {
    run(NULL, NULL, NULL, NULL, frame);
}

/* Runs from the frame's instruction to OP_LEAVE_GUARD, through any handlers. */
static __attribute__((noinline)) void run_guarded(Frame *frame) {
    Guard guard;
    guard.may_hold_token = false;
    frame->head.guard = &guard.state;
    const Bytecode *bytecode = bytecode_of(frame);
    while ((guard.landing = machine_guard(&guard.state, continue_frame, frame)).exception) {
        const InterpretedRegion *region = &bytecode->code.regions[(uint16_t)guard.landing.token];
        guard.may_hold_token |= region->kind == IR_REGION_FAULT;
        frame->head.instruction = &bytecode->instructions[region->handler];
    }
}

int32_t interp_run_filter(InterpretedFrame *head, const InterpretedRegion *region, Object *exception) {
    Frame *frame = (Frame *)head;
    ((Guard *)head->guard)->landing.exception = exception;
    head->instruction = &bytecode_of(frame)->instructions[region->filter];
    return run(NULL, NULL, NULL, NULL, frame).first.i32;
}

#define ATOMIC_UPDATE(type)                                                       \
    if (instruction->opcode == OP_EXCHANGE)                                       \
        return __atomic_exchange_n((type *)place, (type)value, __ATOMIC_SEQ_CST); \
    if (instruction->opcode == OP_FETCH_ADD)                                      \
        return __atomic_fetch_add((type *)place, (type)value, __ATOMIC_SEQ_CST);  \
    return __sync_val_compare_and_swap((type *)place, (type)words[instruction->d].u, (type)value)

static uint64_t update_atomically(const Instruction *instruction, const Word *words) {
    void *place = words[instruction->b].pointer;
    uint64_t value = words[instruction->c].u;
    switch (scalar_size(instruction->scalar)) {
    case 1:
        ATOMIC_UPDATE(uint8_t);
    case 2:
        ATOMIC_UPDATE(uint16_t);
    case 4:
        ATOMIC_UPDATE(uint32_t);
    default:
        ATOMIC_UPDATE(uint64_t);
    }
}

/* The new value stays in its word, where the collector sees it, until the card is marked. */
static __attribute__((noinline)) Word run_atomic(const Instruction *instruction, const Word *words) {
    uint64_t old = update_atomically(instruction, words);
    if (!CPU_KEEPS_MEMORY_ORDER) /* Interlocked orders plain accesses too, which C's atomics need not */
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (instruction->scalar == SCALAR_REFERENCE)
        *(volatile uint8_t *)gc_card_of(words[instruction->b].pointer) = 1;
    return word_of_scalar(instruction->scalar, old);
}

/* Dispatch reads an opcode with a plain load. Where memory is weakly ordered, a thread may therefore see a new opcode
 * before the operands that were written for it: so OP_RESOLVE stays, and resolved calls start with this. */
static inline void order_after_opcode(void) {
    if (!CPU_KEEPS_MEMORY_ORDER)
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static COLD void resolve_handle(Instruction *instruction, const Bytecode *bytecode) {
    int saved_error = last_error_get();
    STORE_RELEASE(instruction->wide.pointer,
                  runtime_handle_value(&bytecode->handles[instruction->k], method_lifetime(bytecode->code.method)));
    if (CPU_KEEPS_MEMORY_ORDER)
        STORE_RELEASE(instruction->opcode, OP_CONSTANT);
    last_error_set(saved_error);
}

static COLD void resolve_call(Instruction *instruction) {
    interp_resolve_site(instruction->site);
    STORE_RELEASE(instruction->opcode, instruction->site->code ? OP_CALL_CODE : OP_CALL_INTERPRETED);
}

/* The bytecode that can take over the caller's frame, or NULL. */
static const Bytecode *find_tail_callee(const Instruction *instruction, const Word *words) {
    CallSite *site = instruction->site;
    if (!site->method)
        return site->has_copies ? NULL : interp_bytecode_at(words[instruction->c].pointer, site, words);
    if (!LOAD_ACQUIRE(site->code) && !LOAD_ACQUIRE(site->method->bytecode))
        interp_resolve_site(site);
    return site->has_copies || site->code ? NULL : LOAD_ACQUIRE(site->method->bytecode);
}

static inline void enter_frame(Frame *frame, const Bytecode *bytecode) {
    frame->head.record.kind = RECORD_INTERPRETER;
    frame->head.code = &bytecode->code;
    frame->head.instruction = bytecode->instructions;
    frame->words[WORD_SLOTS].pointer = frame->words + bytecode->word_count;
    frame->words[WORD_ZERO].u = 0;
    /* The report of a stack overflow may look at any time. */
    __atomic_signal_fence(__ATOMIC_RELEASE);
    runtime_frame_records = &frame->head.record;
}

/* `to` may be `from`. */
static __attribute__((noinline)) void replace_frame(Frame *to, const Frame *from, const CallSite *site,
                                                    const Bytecode *callee) {
    Word arguments[callee->parameter_count + 1];
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        arguments[i] = from->words[site->arguments[i]];
    SHORT_FOR (uint32_t i = 0; i < callee->parameter_count; i++)
        ((volatile Word *)to->words)[WORD_FIRST_PARAMETER + i].u = arguments[i].u;
    to->head.record.previous = from->head.record.previous;
    to->return_address = from->return_address;
    enter_frame(to, callee);
}

/* What a quick frame does once a hot one has run in its place. */
static const Instruction after_handover[] = {
    {.opcode = OP_LEAVE_GUARD},
    {.opcode = OP_RETURN, .a = WORD_SLOTS, .b = WORD_DISCARD},
};

/* The quick frame is unlinked for good, so neither an exception nor a stack trace meets it. */
static void hand_over(Frame *frame, const Bytecode *hot, const WordIndex *arguments) {
    runtime_frame_records = frame->head.record.previous;
    Results results = run(hot, frame->words, arguments, frame->return_address, NULL);
    frame->words[after_handover[1].a] = results.first;
    frame->words[after_handover[1].b] = results.second;
}

static COLD bool hand_over_call(Frame *frame) {
    const Bytecode *hot = interp_promote(bytecode_of(frame));
    if (!hot)
        return false;
    WordIndex arguments[hot->parameter_count + 1];
    for (uint32_t i = 0; i < hot->parameter_count; i++)
        arguments[i] = WORD_FIRST_PARAMETER + i;
    hand_over(frame, hot, arguments);
    return true;
}

/* Counting starts again, for other frames that are in the same loop, and after a failure. */
static COLD bool hand_over_loop(Frame *frame, Instruction *count) {
    count->a = 0;
    if (bytecode_of(frame)->is_guarded && ((Guard *)frame->head.guard)->may_hold_token)
        return false;
    const LoopEntry *entry = LOAD_ACQUIRE(count->loop_entry);
    if (!entry) {
        static const LoopEntry none;
        STORE_RELEASE(count->loop_entry, &none);
        entry = interp_new_loop_entry(bytecode_of(frame), count->k);
        STORE_RELEASE(count->loop_entry, entry = entry ? entry : &none);
    }
    if (entry->bytecode)
        hand_over(frame, entry->bytecode, entry->arguments);
    return entry->bytecode != NULL;
}

/* Managed code may access memory at any alignment. */
#define PACKED_AS(type, address) \
    (((struct __attribute__((packed)) { type value; } *)(void *)(uintptr_t)(address))->value)

// clang-format off
#define A words[at->a]
#define B words[at->b]
#define C words[at->c]
#define D words[at->d]
#define FRAME frame_of(words)
#define PUBLISH() (FRAME->head.instruction = at)
#define DISPATCH() goto *handlers[at->opcode]
#define NEXT() do { at++; DISPATCH(); } while (0)
#define JUMP() do { at = (Instruction *)((uint8_t *)at + at->k); DISPATCH(); } while (0)
#define FINISH_HANDOVER(is_guarded) do { at = (Instruction *)&after_handover[!(is_guarded)]; DISPATCH(); } while (0)
#define RAISE(kind) do { PUBLISH(); runtime_throw_fault(kind); } while (0)
#define RECEIVE(call) do { Results results = call; A = results.first; B = results.second; NEXT(); } while (0)

#define HANDLE_PAIR(id, left, right, ...) \
    id: { UNUSED Word x = left, y = right; __VA_ARGS__; NEXT(); } \
    id##_CONSTANT: { UNUSED Word x = left, y = at->wide; __VA_ARGS__; NEXT(); }
#define HANDLE_UNARY(id, expression) id: { Word x = B; A = expression; NEXT(); }
#define HANDLE_BINARY(id, expression) HANDLE_PAIR(id, B, C, A = expression)
#define HANDLE_CHECKED(id, operation, member, make) \
    HANDLE_PAIR(id, B, C, \
        __typeof__(x.member) result; \
        if (UNLIKELY(__builtin_##operation##_overflow(x.member, y.member, &result))) \
            RAISE(FAULT_OVERFLOW); \
        A = make(result))
#define HANDLE_OBJECT(id, expression) HANDLE_PAIR(id, B, C, PUBLISH(); A.u = (uintptr_t)(expression))
/* The empty statement keeps the branch from becoming a conditional move, which would defeat prediction. */
#define JUMP_NOW() do { __asm__ volatile(""); JUMP(); } while (0)
#define HANDLE_TEST(id, holds) \
    HANDLE_PAIR(COMPARE_##id, B, C, A.u = holds) \
    HANDLE_PAIR(BRANCH_##id, A, D, if (holds) JUMP_NOW())
#define JUMP_IF(holds) if (holds) JUMP_NOW(); NEXT()
#define STEP(make) words[at->fused.word] = make(words[at->fused.word].u + at->fused.value)
#define HANDLE_STEP(id, make, holds) \
    id: { STEP(make); Word x = A, y = words[at->fused.y]; JUMP_IF(holds); } \
    id##_CONSTANT: { STEP(make); Word x = A, y = word_64(at->fused.y); JUMP_IF(holds); }
#define HANDLE_INTEGER_CONDITION(id, holds, unused) \
    HANDLE_STEP(STEP_32_##id, word_32, holds) \
    HANDLE_STEP(STEP_64_##id, word_64, holds) \
    HANDLE_TEST(id, holds) \
    HANDLE_PAIR(CHECK_##id, A, B, if (UNLIKELY(holds)) RAISE(at->c))
#define HANDLE_F32_CONDITION(id, unused, holds) HANDLE_TEST(F32_##id, holds)
#define HANDLE_F64_CONDITION(id, unused, holds) HANDLE_TEST(F64_##id, holds)
#define CHECK_NULL() do { if (UNLIKELY(B.u < IR_NULL_PAGE_SIZE)) RAISE(FAULT_NULL_REFERENCE); } while (0)
#define CHECK_INDEX() do { \
        CHECK_NULL(); \
        if (UNLIKELY(C.u >= ((const Array *)B.pointer)->length)) \
            RAISE(FAULT_INDEX_OUT_OF_RANGE); \
    } while (0)
#define DO_LOAD(type, address) A.i = (int64_t)PACKED_AS(type, address)
#define DO_STORE(type, address) PACKED_AS(type, address) = (type)A.u
#define DO_STORE_REFERENCE(type, address) gc_store((void *)(address), A.pointer)
#define HANDLE_ACCESS(verb, id, type, access) \
    verb##_##id: access(type, B.u + at->wide.u); NEXT(); \
    verb##_CHECKED_##id: CHECK_NULL(); access(type, B.u + at->wide.u); NEXT(); \
    verb##_INDEXED_##id: access(type, B.u + C.u * sizeof(type) + at->wide.u); NEXT(); \
    verb##_INDEXED_32_##id: access(type, B.u + C.u32 * sizeof(type) + at->wide.u); NEXT(); \
    verb##_ELEMENT_##id: CHECK_INDEX(); access(type, B.u + C.u * sizeof(type) + at->wide.u); NEXT();
#define HANDLE_MEMORY(id, type) \
    HANDLE_ACCESS(LOAD, id, type, DO_LOAD) \
    HANDLE_ACCESS(STORE, id, type, DO_STORE) \
    STORE_CONSTANT_##id: PACKED_AS(type, A.i + at->k) = (type)at->wide.u; NEXT();
#define LOAD_FIELD(type) __extension__({ \
        if (UNLIKELY(x.u < IR_NULL_PAGE_SIZE)) \
            RAISE(FAULT_NULL_REFERENCE); \
        PACKED_AS(type, x.i + at->fused.value); \
    })
#define HANDLE_FUSED_TEST(id, expression) \
    TEST_##id##_EQUAL: { Word x = words[at->fused.word]; JUMP_IF((A.i = (expression)) == at->fused.y); } \
    TEST_##id##_NOT_EQUAL: { Word x = words[at->fused.word]; JUMP_IF((A.i = (expression)) != at->fused.y); }
#define VECTOR_AT(word, index) ((word).u + at->vector.offsets[index])
#define VECTOR_BLOCK(result, block, expression) \
    Lanes result; \
    { \
        UNUSED Lanes x = ((const Lanes *)VECTOR_AT(B, 1))[block], y = ((const Lanes *)VECTOR_AT(C, 2))[block]; \
        result = (Lanes)(expression); \
    }
#define HANDLE_VECTOR(id, lane, type, expression) \
    VECTOR_##id##_##lane##_16: { \
        typedef type Lanes __attribute__((vector_size(VECTOR_BLOCK_SIZE), aligned(1))); \
        VECTOR_BLOCK(only, 0, expression) \
        *(Lanes *)VECTOR_AT(A, 0) = only; \
        NEXT(); \
    } \
    VECTOR_##id##_##lane##_32: { \
        typedef type Lanes __attribute__((vector_size(VECTOR_BLOCK_SIZE), aligned(1))); \
        VECTOR_BLOCK(lower, 0, expression) \
        VECTOR_BLOCK(upper, 1, expression) \
        Lanes *to = (Lanes *)VECTOR_AT(A, 0); \
        to[0] = lower; \
        to[1] = upper; \
        NEXT(); \
    }
#define CALL_VECTOR_HELPER(to) \
    interp_vector_helpers[at->vector.form / 2](to, VECTOR_AT(B, 1), VECTOR_AT(C, 2), 0, \
                                               VECTOR_BLOCK_SIZE << at->vector.form % 2)
// clang-format on

/* Makes a call from the first four parameters or, given a frame, goes on at its instruction. */
static Results run(const Bytecode *bytecode, const Word *source, const WordIndex *arguments, const void *return_address,
                   Frame *frame) {
#define OPCODE(id) &&id,
    static const void *const handlers[OPCODE_COUNT] = {&&UNREACHABLE, ALL_OPCODES};
#undef OPCODE
    size_t spare_size = 0; /* of the frame, when a tail call has left it larger than its bytecode needs */
    Instruction *at;
    if (LIKELY(!frame)) {
        frame = alloca(bytecode->frame_size);
        SHORT_FOR (size_t i = 0; i < bytecode->parameter_count; i++)
            frame->words[WORD_FIRST_PARAMETER + i] = source[arguments[i]];
        frame->head.record.previous = runtime_frame_records;
        frame->return_address = return_address;
        enter_frame(frame, bytecode);
        at = (Instruction *)bytecode->instructions;
    } else {
        at = (Instruction *)frame->head.instruction;
    }
    Word *words = frame->words;
    DISPATCH();

    // clang-format off
    UNARY_OPCODES(HANDLE_UNARY)
    BINARY_OPCODES(HANDLE_BINARY)
    CHECKED_OPCODES(HANDLE_CHECKED)
    OBJECT_OPCODES(HANDLE_OBJECT)
    CONDITIONS(HANDLE_INTEGER_CONDITION, u)
    CONDITIONS(HANDLE_F32_CONDITION, f32)
    CONDITIONS(HANDLE_F64_CONDITION, f64)
    MEMORY_TYPES(HANDLE_MEMORY)
    HANDLE_ACCESS(STORE, REFERENCE, void *, DO_STORE_REFERENCE)
    TEST_OPCODES(HANDLE_FUSED_TEST)
    VECTOR_OPCODES(HANDLE_VECTOR)

CONSTANT:
    A = at->wide;
    NEXT();
RESOLVE:
    if (!CPU_KEEPS_MEMORY_ORDER && LIKELY(LOAD_ACQUIRE(at->wide.pointer))) {
        A = at->wide;
        NEXT();
    }
    PUBLISH();
    resolve_handle(at, bytecode_of(FRAME));
    A = at->wide;
    NEXT();
FUSED_MULTIPLY_ADD_F32:
    A = word_f32(fmaf(B.f32, C.f32, D.f32));
    NEXT();
FUSED_MULTIPLY_ADD_F64:
    A = word_f64(fma(B.f64, C.f64, D.f64));
    NEXT();
SCALED_ADD:
    A.u = B.u + C.u * at->wide.u;
    NEXT();
SCALED_ADD_32:
    A.u = B.u + C.u32 * at->wide.u;
    NEXT();
SCALED_ADD_CHECKED:
    CHECK_NULL();
    A.u = B.u + C.u * at->wide.u;
    NEXT();
ADD_CHECKED:
    CHECK_NULL();
    A.u = B.u + at->wide.u;
    NEXT();
CHECK_INDEX:
    CHECK_INDEX();
    NEXT();
COPY_WORDS:
    SHORT_FOR (size_t i = 0, to = A.u, from = B.u, size = at->wide.u; i < size; i += sizeof(Word))
        PACKED_AS(uint64_t, to + i) = PACKED_AS(uint64_t, from + i);
    NEXT();
VECTOR:
    CALL_VECTOR_HELPER((uint8_t *)VECTOR_AT(A, 0));
    NEXT();
VECTOR_TO_SCALAR:
    A.i = CALL_VECTOR_HELPER(NULL);
    NEXT();
VECTOR_LONG:
    A.i = at->vector_helper(B.bytes + at[1].offsets[0], C.u + at[1].offsets[1], words[at[1].a].u + at[1].offsets[2],
                            words[at[1].b].u + at[1].offsets[3], at[1].c);
    at++;
VECTOR_OPERANDS:
    NEXT();
COPY_REFERENCES:
    gc_copy_references(A.pointer, B.pointer, at->wide.u);
    NEXT();
CLEAR_WORDS:
    SHORT_FOR (size_t i = 0, to = A.u, size = at->wide.u; i < size; i += sizeof(Word))
        PACKED_AS(volatile uint64_t, to + i) = 0;
    NEXT();
COPY_BYTES:
    memmove(A.pointer, B.pointer, C.u);
    NEXT();
FILL_BYTES:
    memset(A.pointer, B.i32, C.u);
    NEXT();
STACK_ALLOCATE:
    PUBLISH();
    /* A size that would wrap the stack pointer must overflow the stack instead. */
    A.pointer = B.u ? alloca(MIN(B.u, UINT32_MAX)) : NULL;
    if (!at->c)
        NEXT();
    /* A handler must not abandon the C frame that holds the memory, so the rest runs under a guard of its own. */
    FRAME->head.instruction = at + 1;
    run_guarded(FRAME);
    return (Results){0};
EXCHANGE:
COMPARE_EXCHANGE:
FETCH_ADD:
    A = run_atomic(at, words);
    NEXT();
FENCE:
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    NEXT();
ORDER:
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    NEXT();
FIND_VIRTUAL:
    A.pointer = ((Object *)B.pointer)->type->vtable[at->wide.u];
    NEXT();
CALL_UNRESOLVED:
    PUBLISH();
    resolve_call(at);
    DISPATCH();
CALL_INTERPRETED:
    order_after_opcode();
    PUBLISH();
    RECEIVE(run(LOAD_ACQUIRE(at->site->method->bytecode), words, at->site->arguments, NULL, NULL));
CALL_CODE:
    order_after_opcode();
    PUBLISH();
    RECEIVE(interp_call_code(at->site, at->site->code, words));
CALL_INDIRECT: {
    PUBLISH();
    const Bytecode *callee = interp_bytecode_at(C.pointer, at->site, words);
    if (LIKELY(callee))
        RECEIVE(run(callee, words, at->site->arguments, NULL, NULL));
    if (UNLIKELY(!C.pointer))
        RAISE(FAULT_NULL_REFERENCE);
    RECEIVE(interp_call_code(at->site, C.pointer, words));
}
CALL_VIRTUAL: {
    if (UNLIKELY(!C.pointer))
        RAISE(FAULT_NULL_REFERENCE);
    PUBLISH();
    const Callee *callee = interp_override(at->site, C.pointer);
    if (LIKELY(callee->layout == at->site->layout))
        RECEIVE(run(LOAD_ACQUIRE(callee->method->bytecode), words, at->site->arguments, NULL, NULL));
    const void *code = callee->code ? callee->code : interp_select_code(at->site->selector, C.pointer);
    RECEIVE(interp_call_code(at->site, code, words));
}
CALL_NATIVE:
    PUBLISH();
    RECEIVE(interp_call_native(at->site, C.pointer, words));
TAIL_CALL: {
    PUBLISH();
    const Bytecode *callee = find_tail_callee(at, words);
    if (!callee) {
        runtime_frame_records = FRAME->head.record.previous;
        return interp_tail_call_code(at->site, at->site->method ? at->site->code : C.pointer, FRAME);
    }
    /* The frame only ever grows, so a chain of calls takes bounded space. */
    spare_size = MAX(spare_size, bytecode_of(FRAME)->frame_size);
    Frame *next = callee->frame_size <= spare_size ? FRAME : alloca(callee->frame_size);
    replace_frame(next, FRAME, at->site, callee);
    words = next->words;
    at = (Instruction *)callee->instructions;
    DISPATCH();
}
CATCH:
    A.pointer = ((Guard *)FRAME->head.guard)->landing.exception;
    B.u = ((Guard *)FRAME->head.guard)->landing.token;
    NEXT();
JUMP:
    JUMP();
SWITCH:
    at += 1 + MIN(A.u, at->wide.u);
    JUMP();
RETURN:
    runtime_frame_records = FRAME->head.record.previous;
    return (Results){A, B};
ENTER_GUARD:
    FRAME->head.instruction = at + 1;
    run_guarded(FRAME);
    at = (Instruction *)FRAME->head.instruction;
    NEXT();
LEAVE_GUARD:
    PUBLISH();
    return (Results){.first = A};
START_QUICK:
    if (UNLIKELY(++bytecode_of(FRAME)->heat >= HOT_HEAT) && !bytecode_of(FRAME)->is_hot && hand_over_call(FRAME))
        FINISH_HANDOVER(false);
    FRAME->head.guard = NULL;
    words[WORD_DISCARD].u = 0;
    memset(&A, 0, bytecode_of(FRAME)->frame_size - ((uint8_t *)&A - (uint8_t *)FRAME));
    NEXT();
CLEAR_STACK:
    gc_clear_next_frames();
    NEXT();
COUNT_LOOP:
    bytecode_of(FRAME)->heat++;
    if (LIKELY(at->a < HOT_LOOP_TURNS)) {
        at->a++;
        NEXT();
    }
    PUBLISH();
    if (hand_over_loop(FRAME, at))
        FINISH_HANDOVER(bytecode_of(FRAME)->is_guarded);
    NEXT();
COUNT_HEAT:
    bytecode_of(FRAME)->heat++;
    NEXT();
COUNT:
    ((Counter *)at->wide.pointer)->count++;
    NEXT();
COUNT_CALL:
    if (UNLIKELY(((Counters *)at->wide.pointer)->calls++ == 0))
        recorder_note_first_call(at->wide.pointer);
    NEXT();
COUNT_TYPE:
    recorder_note_type(at->wide.pointer, B.pointer);
    NEXT();
COUNT_DELEGATE:
    recorder_note_delegate(at->wide.pointer, B.pointer);
    NEXT();
UNREACHABLE:
    UNREACHABLE();
    // clang-format on
}

Results interp_execute(const Bytecode *bytecode, const Word *words, const WordIndex *arguments,
                       const void *return_address) {
    return run(bytecode, words, arguments, return_address, NULL);
}
