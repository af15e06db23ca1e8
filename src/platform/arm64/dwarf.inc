/* The frames of call.S, for the object formats that describe them in DWARF. */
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
