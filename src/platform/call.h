/* Calls whose signature is known only at run time, in both directions, in terms of registers. runtime/call.h puts
 * values into them. Exceptions pass through all of this, and it leaves errno alone. */
#pragma once

#include "platform/cpu.h"
#include "support/base.h"

enum { CALL_FLOAT_RESULTS = 4 };

/* The registers that results come back in, each kind filled in order. It is the same on all targets, though some use
 * only two floats. */
typedef struct CallResult {
    uint64_t integers[2];
    uint64_t floats[CALL_FLOAT_RESULTS];
} CallResult;

/* The registers that arguments travel in, each kind filled in order. The rest go on the stack: see CALL_PACKS_STACK. */
typedef struct CallRegisters {
    uint64_t integers[CALL_INTEGER_REGISTERS];
    uint64_t floats[CALL_FLOAT_REGISTERS];
    uint64_t others[CALL_OTHER_REGISTERS]; /* the first, if there is any, is for the address of a result */
} CallRegisters;

/* `code` may be variadic. */
void call_send(const void *code, const CallRegisters *registers, const uint64_t *stack, size_t stack_count,
               CallResult *result);

/* The same, for the dispatcher of tail calls: a callee knows it by its return address, call_send_tail_return. */
void call_send_tail(const void *code, const CallRegisters *registers, const uint64_t *stack, size_t stack_count,
                    CallResult *result);
extern const uint8_t call_send_tail_return[];

/* What a frame pointer points at, or lies at a known distance from: see platform/unwind.h. */
typedef struct MachineFrame {
    struct MachineFrame *caller;
    const void *return_address;
} MachineFrame;

/* A call that an entry stub has received. It is the stub's own stack frame, followed by the caller's. */
typedef struct IncomingCall {
    CallRegisters registers;
    void *scratch; /* what the trampoline or stub that led here put in the scratch register */
    uint64_t padding;
    CallResult result;
    MachineFrame frame;
    uint64_t home[CALL_HOME_WORDS];
    uint64_t stack[];
} IncomingCall;

/* Returns NULL to return `result` to the caller, or an address to go on to with the arguments as they then are. */
typedef const void *CallHandler(IncomingCall *call);

/* Defines the function `name`, which may be called with any signature and hands the call to a CallHandler. The handler
 * is in the same file, and is declared `__attribute__((used))`. */
#define CALL_ENTRY_STUB(name, handler)         \
    __attribute__((naked)) void name(void) {   \
        __asm__(CPU_ENTRY_STUB_CODE(handler)); \
    }

/* What is needed to go on from a point in a function that has made a call. */
typedef struct MachineState {
    MachineFrame *frame;
    void *stack;
    const void *address;
    uint64_t saved[SAVED_REGISTER_COUNT];
} MachineState;

/* The caller's state, as it is when this returns. */
void machine_capture(MachineState *state);

typedef struct Landing {
    void *exception;
    uint64_t token;
} Landing;

/* Calls `body`, and gives a null exception when that returns. Until then, resuming `state` also returns from here, with
 * the two values. It returns once either way, so its caller needs no care. */
CALL_RETURNING_PAIR Landing machine_guard(MachineState *state, void (*body)(void *context), void *context);
/* Abandons the frames below `state`, and gives a landing pad its two values. */
_Noreturn void machine_resume(const MachineState *state, void *exception, uint64_t token);

_Static_assert(offsetof(CallRegisters, floats) == REGISTERS_FLOATS &&
                   offsetof(CallRegisters, others) == REGISTERS_OTHERS &&
                   offsetof(CallResult, floats) == RESULT_FLOATS &&
                   offsetof(IncomingCall, scratch) == INCOMING_SCRATCH &&
                   offsetof(IncomingCall, result) == INCOMING_RESULT && offsetof(IncomingCall, frame) == INCOMING_FRAME,
               "the assembly knows these offsets");
_Static_assert(offsetof(MachineState, frame) == STATE_FRAME && offsetof(MachineState, stack) == STATE_STACK &&
                   offsetof(MachineState, address) == STATE_ADDRESS && offsetof(MachineState, saved) == STATE_SAVED,
               "the assembly knows these offsets");
