/* Never run where it lies: only its copies have data at the right distance. */
    .globl trampoline_block
    .p2align 12
trampoline_block:
    .rept TRAMPOLINE_BLOCK_SIZE / TRAMPOLINE_SIZE
1:  movq 1b + TRAMPOLINE_DATA_DISTANCE(%rip), %X64_SCRATCH
    jmpq *1b + TRAMPOLINE_DATA_DISTANCE + 8(%rip)
    .p2align 4, 0xCC
    .endr
