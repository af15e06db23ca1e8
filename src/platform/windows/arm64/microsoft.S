/* What compilers for Windows call with conventions of their own: each may change only x16 and x17. See also
 * platform/windows/globalization.c. */
    .text
    .p2align 2

/* Touches each page of the 16 times x15 bytes below the stack pointer. */
    .globl __chkstk
__chkstk:
    mov x16, sp
    sub x17, x16, x15, lsl #4
    b 2f
1:  ldrb wzr, [x16]
2:  sub x16, x16, #0x1000
    cmp x16, x17
    b.hi 1b
    ldrb wzr, [x17]
    ret

/* These two leave the stack pointer 16 bytes lower, and higher. */
    .globl __security_push_cookie
__security_push_cookie:
    sub sp, sp, #16
    adrp x17, __security_cookie
    ldr x17, [x17, :lo12:__security_cookie]
    sub x17, sp, x17
    str x17, [sp, #8]
    ret

    .globl __security_pop_cookie
__security_pop_cookie:
    adrp x17, __security_cookie
    ldr x17, [x17, :lo12:__security_cookie]
    ldr x16, [sp, #8]
    sub x17, sp, x17
    cmp x16, x17
    b.ne 1f
    add sp, sp, #16
    ret
1:  mov x0, #2 /* __fastfail(FAST_FAIL_STACK_COOKIE_CHECK_FAILURE) */
    brk #0xF003

/* An ordinary function, which the compiler did not expand: the place, the new value and the expected one. */
    .globl _InterlockedCompareExchangePointer
_InterlockedCompareExchangePointer:
    ldaxr x16, [x0]
    cmp x16, x2
    b.ne 1f
    stlxr w17, x1, [x0]
    cbnz w17, _InterlockedCompareExchangePointer
1:  dmb ish
    mov x0, x16
    ret

/* The executable does not ask for Control Flow Guard, so there is nothing to check. */
check_call:
    ret

    .section .rdata, "dr"
    .globl __guard_check_icall_fptr
    .p2align 3
__guard_check_icall_fptr:
    .quad check_call
