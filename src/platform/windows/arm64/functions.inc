/* How platform/arm64/call.S lays out functions in a COFF object. Unwind data describes a prologue instruction by
 * instruction, so a function's begins with its frame: what comes before that counts as a leaf. */
.macro BEGIN name
    .text
    .globl \name
    .p2align 4
\name:
    .set .Lhas_frame, 0
.endm

.macro END name
    .if .Lhas_frame
    .seh_endproc
    .endif
.endm

.macro ENTER_FRAME
    .set .Lhas_frame, 1
.Lframe\@:
    .seh_proc .Lframe\@
    stp x29, x30, [sp, #-16]!
    .seh_save_fplr_x 16
    mov x29, sp
    .seh_set_fp
    .seh_endprologue
.endm

.macro LEAVE_FRAME exit:vararg
    .seh_startepilogue
    mov sp, x29
    .seh_set_fp
    ldp x29, x30, [sp], #16
    .seh_save_fplr_x 16
    .seh_endepilogue
    \exit
.endm

.macro LABEL name
    .globl \name
\name:
.endm

.macro BEGIN_BLOCK name
    .text
    .globl \name
    .balign TRAMPOLINE_SIZE
\name:
.endm
