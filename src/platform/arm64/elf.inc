/* How call.S lays out functions in an ELF object. */
    .section .note.GNU-stack, "", @progbits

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
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
.endm

/* Ends the frame with `exit`, which may be followed by more code that still has the frame. */
.macro LEAVE_FRAME exit:vararg
    .cfi_remember_state
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    \exit
    .cfi_restore_state
.endm

.macro HIDE name
    .hidden \name
.endm

/* It is mapped again from the file, so it starts a page. */
.macro BEGIN_BLOCK name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .balign TRAMPOLINE_BLOCK_SIZE
\name:
.endm
