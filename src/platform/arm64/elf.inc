/* How call.S lays out functions in an ELF object. */
#include "platform/arm64/dwarf.inc"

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

.macro LABEL name
    .globl \name
    .hidden \name
\name:
.endm

/* It is mapped again from the file, so it starts a page. */
.macro BEGIN_BLOCK name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .balign TRAMPOLINE_BLOCK_SIZE
\name:
.endm
