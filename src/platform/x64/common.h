/* What the cpu.h of both conventions for x64 share. */
#pragma once

#include "platform/x64/scratch.h"

#define CPU_PROCESSOR PROCESSOR_X64

/* Whether addresses that are reserved and never used cost nothing. */
#define CPU_RESERVES_FREELY 1

/* Whether every load acquires and every store releases. */
#define CPU_KEEPS_MEMORY_ORDER 1

/* What code may use that runs only where vectors are accelerated, as clang's `target` attribute names it. */
#define CPU_VECTOR_FEATURES "avx2,fma"

#define TRAMPOLINE_SIZE 16
#define TRAMPOLINE_BLOCK_SIZE 0x2000
#define TRAMPOLINE_DATA_DISTANCE 0x10000000

#define CPU_ENTRY_STUB_CODE(handler) "leaq " #handler "(%rip), %r11\n\tjmp call_receive"
