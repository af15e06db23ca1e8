/* How platform/arm64/call.S lays out functions in a Mach-O object. */
#include "platform/arm64/dwarf.inc"

.macro BEGIN name
    .text
    .globl _\name
    .private_extern _\name
    .p2align 4
_\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
.endm

.macro LABEL name
    .globl _\name
    .private_extern _\name
    .alt_entry _\name
_\name:
.endm

/* It is mapped again, so it starts a page. */
.macro BEGIN_BLOCK name
    .section __TEXT,__kiln_block,regular,pure_instructions
    .globl _\name
    .private_extern _\name
    .balign 0x4000
_\name:
.endm
