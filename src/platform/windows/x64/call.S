/* See platform/call.h and platform/trampoline.h. */
#include "platform/cpu.h"

#define HOME_SIZE (8 * CALL_HOME_WORDS)

.macro BEGIN name
    .globl \name
    .p2align 4
\name:
    .seh_proc \name
.endm

.macro ENTER_FRAME
    pushq %rbp
    .seh_pushreg %rbp
    movq %rsp, %rbp
    .seh_setframe %rbp, 0
    .seh_endprologue
.endm

/* In the one form that the system's unwinder knows for an epilogue. */
.macro LEAVE_FRAME exit:vararg
    {disp8} leaq 0(%rbp), %rsp
    popq %rbp
    \exit
.endm

.macro LOAD_ARGUMENTS base, offset
    .irp n, 0, 1, 2, 3
    movq \offset + REGISTERS_FLOATS + 8 * \n(\base), %xmm\n
    .endr
    movq \offset(\base), %rcx
    movq \offset + 8(\base), %rdx
    movq \offset + 16(\base), %r8
    movq \offset + 24(\base), %r9
.endm

    .text

.macro SEND name
BEGIN \name
    ENTER_FRAME
    movq %rcx, %r11
    movq %rdx, %r10
    testq %r9, %r9
    jnz 2f
1:  subq $HOME_SIZE, %rsp
    LOAD_ARGUMENTS %r10, 0
    callq *%r11
    .globl \name\()_return
\name\()_return:
    movq 16 + HOME_SIZE(%rbp), %rcx
    movq %rax, 0(%rcx)
    movq %rdx, 8(%rcx)
    movq %xmm0, RESULT_FLOATS(%rcx)
    movq %xmm1, RESULT_FLOATS + 8(%rcx)
    LEAVE_FRAME retq
2:  testb $1, %r9b /* the stack stays aligned to 16 bytes */
    jz 3f
    pushq $0
3:  pushq -8(%r8, %r9, 8)
    decq %r9
    jnz 3b
    jmp 1b
    .seh_endproc
.endm

SEND call_send
SEND call_send_tail

/* Entry stubs jump here with their CallHandler in r11. */
BEGIN call_receive
    ENTER_FRAME
    subq $(INCOMING_FRAME + HOME_SIZE), %rsp
    movq %rcx, HOME_SIZE(%rsp)
    leaq HOME_SIZE(%rsp), %rcx
    movq %rdx, 8(%rcx)
    movq %r8, 16(%rcx)
    movq %r9, 24(%rcx)
    .irp n, 0, 1, 2, 3
    movq %xmm\n, REGISTERS_FLOATS + 8 * \n(%rcx)
    .endr
    movq %X64_SCRATCH, INCOMING_SCRATCH(%rcx)
    callq *%r11
    testq %rax, %rax
    jnz 1f
    movq HOME_SIZE + INCOMING_RESULT(%rsp), %rax
    movq HOME_SIZE + INCOMING_RESULT + 8(%rsp), %rdx
    movq HOME_SIZE + INCOMING_RESULT + RESULT_FLOATS(%rsp), %xmm0
    movq HOME_SIZE + INCOMING_RESULT + RESULT_FLOATS + 8(%rsp), %xmm1
    LEAVE_FRAME retq
1:  LOAD_ARGUMENTS %rsp, HOME_SIZE
    movq HOME_SIZE + INCOMING_SCRATCH(%rsp), %X64_SCRATCH
    LEAVE_FRAME rex64 jmpq *%rax
    .seh_endproc

/* Applies two macros to each register of the MachineState at rcx, and its offset. */
.macro EACH_SAVED integer, vector
    .set .Lplace, STATE_SAVED
    .irp register, rbx, rsi, rdi, r12, r13, r14, r15
    \integer %\register, .Lplace
    .set .Lplace, .Lplace + 8
    .endr
    .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \vector %xmm\n, .Lplace
    .set .Lplace, .Lplace + 16
    .endr
    .if .Lplace != STATE_SAVED + 8 * SAVED_REGISTER_COUNT
    .error "these are not the registers of cpu.h"
    .endif
.endm

.macro STORE_INTEGER register, offset
    movq \register, \offset(%rcx)
.endm
.macro STORE_VECTOR register, offset
    movups \register, \offset(%rcx)
.endm
.macro LOAD_INTEGER register, offset
    movq \offset(%rcx), \register
.endm
.macro LOAD_VECTOR register, offset
    movups \offset(%rcx), \register
.endm

BEGIN machine_capture
    .seh_endprologue
    movq %rbp, STATE_FRAME(%rcx)
    leaq 8(%rsp), %rax
    movq %rax, STATE_STACK(%rcx)
    movq (%rsp), %rax
    movq %rax, STATE_ADDRESS(%rcx)
    EACH_SAVED STORE_INTEGER, STORE_VECTOR
    retq
    .seh_endproc

BEGIN machine_guard
    ENTER_FRAME
    movq (%rbp), %rax
    movq %rax, STATE_FRAME(%rcx)
    leaq 16(%rbp), %rax
    movq %rax, STATE_STACK(%rcx)
    movq 8(%rbp), %rax
    movq %rax, STATE_ADDRESS(%rcx)
    EACH_SAVED STORE_INTEGER, STORE_VECTOR
    subq $HOME_SIZE, %rsp
    movq %r8, %rcx
    callq *%rdx
    xorl %eax, %eax
    LEAVE_FRAME retq
    .seh_endproc

/* The state lies in a frame that is abandoned, so the stack pointer comes last. */
BEGIN machine_resume
    .seh_endprologue
    movq %rdx, %rax
    movq %r8, %rdx
    EACH_SAVED LOAD_INTEGER, LOAD_VECTOR
    movq STATE_ADDRESS(%rcx), %r8
    movq STATE_FRAME(%rcx), %rbp
    movq STATE_STACK(%rcx), %rsp
    jmpq *%r8
    .seh_endproc

/* A handler for each integer register in turn, 16 bytes apart. */
    .globl trampoline_argument_handlers
    .p2align 4
trampoline_argument_handlers:
    .irp register, rcx, rdx, r8, r9
    .p2align 4
    movq (%X64_SCRATCH), %\register
    jmpq *8(%X64_SCRATCH)
    .endr

/* LLVM calls it before it lowers the stack pointer by rax, and expects every register back. It touches each page. */
BEGIN ___chkstk_ms
    pushq %rcx
    .seh_pushreg %rcx
    pushq %rax
    .seh_pushreg %rax
    .seh_endprologue
    leaq 24(%rsp), %rcx
    jmp 2f
1:  subq $0x1000, %rcx
    subq $0x1000, %rax
    testb %al, (%rcx)
2:  cmpq $0x1000, %rax
    ja 1b
    subq %rax, %rcx
    testb %al, (%rcx)
    popq %rax
    popq %rcx
    retq
    .seh_endproc

    .section .rdata, "dr"
#include "platform/x64/trampoline_block.inc"
