/* See platform/call.h and platform/trampoline.h. */
#include "platform/x64/cpu.h"

.macro BEGIN name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro ENTER_FRAME
    pushq %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    movq %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

/* Ends the frame with `exit`, which may be followed by more code that still has the frame. */
.macro LEAVE_FRAME exit:vararg
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    \exit
    .cfi_restore_state
.endm

.macro LOAD_ARGUMENTS base
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq REGISTERS_FLOATS + 8 * \n(\base), %xmm\n
    .endr
    movq 0(\base), %rdi
    movq 8(\base), %rsi
    movq 16(\base), %rdx
    movq 24(\base), %rcx
    movq 32(\base), %r8
    movq 40(\base), %r9
.endm

.macro SEND name
BEGIN \name
    ENTER_FRAME
    pushq %r8
    pushq %r8
    movq %rdi, %r11
    movq %rsi, %r10
    testq %rcx, %rcx
    jnz 2f
1:  LOAD_ARGUMENTS %r10
    movl $CALL_FLOAT_REGISTERS, %eax
    callq *%r11
    .globl \name\()_return
    .hidden \name\()_return
\name\()_return:
    movq -8(%rbp), %rcx
    movq %rax, 0(%rcx)
    movq %rdx, 8(%rcx)
    movq %xmm0, RESULT_FLOATS(%rcx)
    movq %xmm1, RESULT_FLOATS + 8(%rcx)
    LEAVE_FRAME retq
2:  testb $1, %cl /* the stack stays aligned to 16 bytes */
    jz 3f
    pushq $0
3:  pushq -8(%rdx, %rcx, 8)
    decq %rcx
    jnz 3b
    jmp 1b
END \name
.endm

SEND call_send
SEND call_send_tail

/* Entry stubs jump here with their CallHandler in r11. */
BEGIN call_receive
    ENTER_FRAME
    subq $INCOMING_FRAME, %rsp
    movq %rdi, 0(%rsp)
    movq %rsi, 8(%rsp)
    movq %rdx, 16(%rsp)
    movq %rcx, 24(%rsp)
    movq %r8, 32(%rsp)
    movq %r9, 40(%rsp)
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq %xmm\n, REGISTERS_FLOATS + 8 * \n(%rsp)
    .endr
    movq %X64_SCRATCH, INCOMING_SCRATCH(%rsp)
    movq %rsp, %rdi
    callq *%r11
    testq %rax, %rax
    jnz 1f
    movq INCOMING_RESULT(%rsp), %rax
    movq INCOMING_RESULT + 8(%rsp), %rdx
    movq INCOMING_RESULT + RESULT_FLOATS(%rsp), %xmm0
    movq INCOMING_RESULT + RESULT_FLOATS + 8(%rsp), %xmm1
    LEAVE_FRAME retq
1:  LOAD_ARGUMENTS %rsp
    movq INCOMING_SCRATCH(%rsp), %X64_SCRATCH
    LEAVE_FRAME jmpq *%rax
END call_receive

/* Of the caller, into the MachineState at rdi. */
.macro CAPTURE
    movq %rbp, STATE_FRAME(%rdi)
    leaq 8(%rsp), %rax
    movq %rax, STATE_STACK(%rdi)
    movq (%rsp), %rax
    movq %rax, STATE_ADDRESS(%rdi)
    movq %rbx, STATE_SAVED(%rdi)
    movq %r12, STATE_SAVED + 8(%rdi)
    movq %r13, STATE_SAVED + 16(%rdi)
    movq %r14, STATE_SAVED + 24(%rdi)
    movq %r15, STATE_SAVED + 32(%rdi)
.endm

BEGIN machine_capture
    CAPTURE
    retq
END machine_capture

BEGIN machine_guard
    CAPTURE
    ENTER_FRAME
    movq %rdx, %rdi
    callq *%rsi
    xorl %eax, %eax
    LEAVE_FRAME retq
END machine_guard

/* The state lies in a frame that is abandoned, where a signal could overwrite it, so the stack pointer comes last. */
BEGIN machine_resume
    movq %rsi, %rax
    movq STATE_SAVED(%rdi), %rbx
    movq STATE_SAVED + 8(%rdi), %r12
    movq STATE_SAVED + 16(%rdi), %r13
    movq STATE_SAVED + 24(%rdi), %r14
    movq STATE_SAVED + 32(%rdi), %r15
    movq STATE_ADDRESS(%rdi), %rcx
    movq STATE_FRAME(%rdi), %rbp
    movq STATE_STACK(%rdi), %rsp
    jmpq *%rcx
END machine_resume

/* A handler for each integer register in turn, 16 bytes apart. */
BEGIN trampoline_argument_handlers
    .irp register, rdi, rsi, rdx, rcx, r8, r9
    .p2align 4
    movq (%X64_SCRATCH), %\register
    jmpq *8(%X64_SCRATCH)
    .endr
END trampoline_argument_handlers

    .section .text.trampoline_block, "ax", @progbits
    .hidden trampoline_block
#include "platform/x64/trampoline_block.inc"

    .section .note.GNU-stack, "", @progbits
