/* What code from Microsoft's compiler calls with a convention of its own. See platform/windows/globalization.c. */
    .text
    .globl __security_check_cookie
__security_check_cookie:
    cmpq __security_cookie(%rip), %rcx
    jne 1f
    retq
1:  movl $2, %ecx /* __fastfail(FAST_FAIL_STACK_COOKIE_CHECK_FAILURE) */
    int $0x29

/* The executable does not ask for Control Flow Guard, so there is nothing to check. */
dispatch_call:
    jmpq *%rax

    .section .rdata, "dr"
    .globl __guard_dispatch_icall_fptr
    .p2align 3
__guard_dispatch_icall_fptr:
    .quad dispatch_call
