/* The registers of x64 under the System V convention, for both C and assembly. Include platform/call.h instead. */
#pragma once

#include "platform/x64/scratch.h"

#define CALL_INTEGER_REGISTERS 6
#define CALL_FLOAT_REGISTERS 8
#define CALL_OTHER_REGISTERS 0

/* Offsets in the structs of platform/call.h, which checks them. */
#define REGISTERS_FLOATS 48
#define REGISTERS_OTHERS 112
#define INCOMING_SCRATCH 112
#define INCOMING_RESULT 128
#define INCOMING_FRAME 176
#define RESULT_FLOATS 16

/* MachineState.saved holds the registers that a call preserves, but for the frame pointer: rbx and r12 to r15. */
#define SAVED_REGISTER_COUNT 5
#define SAVED_REGISTER_DWARF_NUMBERS {3, 12, 13, 14, 15}
#define FRAME_POINTER_DWARF_NUMBER 6
#define STATE_FRAME 0
#define STATE_STACK 8
#define STATE_ADDRESS 16
#define STATE_SAVED 24

/* The stack pointer of the function's caller. */
#define CPU_CALLER_STACK() __builtin_dwarf_cfa()

/* Whether every load acquires and every store releases. */
#define CPU_KEEPS_MEMORY_ORDER 1

/* What code may use that runs only where vectors are accelerated, as clang's `target` attribute names it. */
#define CPU_VECTOR_FEATURES "avx2,fma"

#define TRAMPOLINE_SIZE 16
#define TRAMPOLINE_BLOCK_SIZE 0x2000
#define TRAMPOLINE_DATA_DISTANCE 0x10000000

#define CPU_ENTRY_STUB_CODE(handler) "leaq " #handler "(%rip), %r11\n\tjmp call_receive"
