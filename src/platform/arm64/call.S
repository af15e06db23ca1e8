/* See platform/call.h and platform/trampoline.h. */
#include "platform/cpu.h"

/* The object format's BEGIN, END, ENTER_FRAME, LEAVE_FRAME, LABEL and BEGIN_BLOCK. */
#ifdef _WIN32
#include "platform/windows/arm64/functions.inc"
#elif defined(__APPLE__)
#include "platform/macos/arm64/functions.inc"
#else
#include "platform/arm64/elf.inc"
#endif

/* Each of these three moves a struct of registers, with `pair` as ldp or stp. */
.macro ARGUMENTS pair, base
    \pair x0, x1, [\base]
    \pair x2, x3, [\base, #16]
    \pair x4, x5, [\base, #32]
    \pair x6, x7, [\base, #48]
    \pair d0, d1, [\base, #REGISTERS_FLOATS]
    \pair d2, d3, [\base, #REGISTERS_FLOATS + 16]
    \pair d4, d5, [\base, #REGISTERS_FLOATS + 32]
    \pair d6, d7, [\base, #REGISTERS_FLOATS + 48]
    \pair x8, xzr, [\base, #REGISTERS_OTHERS]
.endm

.macro RESULTS pair, base, offset
    \pair x0, x1, [\base, #\offset]
    \pair d0, d1, [\base, #\offset + RESULT_FLOATS]
    \pair d2, d3, [\base, #\offset + RESULT_FLOATS + 16]
.endm

.macro SAVED pair
    \pair x19, x20, [x0, #STATE_SAVED]
    \pair x21, x22, [x0, #STATE_SAVED + 16]
    \pair x23, x24, [x0, #STATE_SAVED + 32]
    \pair x25, x26, [x0, #STATE_SAVED + 48]
    \pair x27, x28, [x0, #STATE_SAVED + 64]
    \pair d8, d9, [x0, #STATE_SAVED + 80]
    \pair d10, d11, [x0, #STATE_SAVED + 96]
    \pair d12, d13, [x0, #STATE_SAVED + 112]
    \pair d14, d15, [x0, #STATE_SAVED + 128]
.endm

.macro SEND name
BEGIN \name
    ENTER_FRAME
    str x4, [sp, #-16]!
    mov x10, x0
    mov x11, x1
    cbnz x3, 2f
1:  ARGUMENTS ldp, x11
    blr x10
    LABEL \name\()_return
    ldur x10, [x29, #-16]
    RESULTS stp, x10, 0
    LEAVE_FRAME ret
2:  add x2, x2, x3, lsl #3
    tbz x3, #0, 3f /* words are pushed in pairs, since the stack stays aligned to 16 bytes */
    ldr x4, [x2, #-8]!
    str x4, [sp, #-16]!
    subs x3, x3, #1
    b.eq 1b
3:  ldp x4, x5, [x2, #-16]!
    stp x4, x5, [sp, #-16]!
    subs x3, x3, #2
    b.ne 3b
    b 1b
END \name
.endm

SEND call_send
SEND call_send_tail

/* Entry stubs jump here with their CallHandler in x10. */
BEGIN call_receive
    ENTER_FRAME
    sub sp, sp, #INCOMING_FRAME
    ARGUMENTS stp, sp
    str ARM64_SCRATCH, [sp, #INCOMING_SCRATCH]
    mov x0, sp
    blr x10
    cbnz x0, 1f
    RESULTS ldp, sp, INCOMING_RESULT
    LEAVE_FRAME ret
1:  mov x17, x0
    ARGUMENTS ldp, sp
    ldr ARM64_SCRATCH, [sp, #INCOMING_SCRATCH]
    LEAVE_FRAME br x17
END call_receive

/* Of the caller, into the MachineState at x0. */
.macro CAPTURE
    mov x10, sp
    str x29, [x0, #STATE_FRAME]
    str x10, [x0, #STATE_STACK]
    str x30, [x0, #STATE_ADDRESS]
    SAVED stp
.endm

BEGIN machine_capture
    CAPTURE
    ret
END machine_capture

BEGIN machine_guard
    CAPTURE
    ENTER_FRAME
    mov x0, x2
    blr x1
    mov x0, #0
    LEAVE_FRAME ret
END machine_guard

/* The state lies in a frame that is abandoned, where a signal could overwrite it, so the stack pointer comes last. */
BEGIN machine_resume
    SAVED ldp
    ldr x29, [x0, #STATE_FRAME]
    ldr x10, [x0, #STATE_STACK]
    ldr x17, [x0, #STATE_ADDRESS]
    mov x0, x1
    mov x1, x2
    mov sp, x10
    br x17
END machine_resume

/* A handler for each integer register in turn, 16 bytes apart. */
BEGIN trampoline_argument_handlers
    .irp register, x0, x1, x2, x3, x4, x5, x6, x7
    .p2align 4
    ldp \register, x17, [ARM64_SCRATCH]
    br x17
    .endr
END trampoline_argument_handlers

/* Never run where it lies: only its copies have data at the right distance. The caller may have read the trampoline's
 * address with a plain load, and a branch does not keep later loads behind that: so there is a barrier. */
BEGIN_BLOCK trampoline_block
    .rept TRAMPOLINE_BLOCK_SIZE / TRAMPOLINE_SIZE
1:  dmb ishld
    adr x16, 1b
    mov x17, #TRAMPOLINE_DATA_DISTANCE
    add x16, x16, x17
    ldp ARM64_SCRATCH, x17, [x16]
    br x17
    .balign TRAMPOLINE_SIZE
    .endr
