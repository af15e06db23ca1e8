/* The registers of arm64 under AAPCS64, for both C and assembly. Include platform/call.h instead. */
#pragma once

#include "platform/arm64/scratch.h"

#define CPU_PROCESSOR PROCESSOR_ARM64

#define CALL_INTEGER_REGISTERS 8
#define CALL_FLOAT_REGISTERS 8
/* x8 and a word of padding. */
#define CALL_OTHER_REGISTERS 2

/* Offsets in the structs of platform/call.h, which checks them. */
#define REGISTERS_FLOATS 64
#define REGISTERS_OTHERS 128
#define INCOMING_SCRATCH 144
#define INCOMING_RESULT 160
#define INCOMING_FRAME 208
#define RESULT_FLOATS 16

/* MachineState.saved holds the registers that a call preserves, but for the frame pointer: x19 to x28 and d8 to d15. */
#define SAVED_REGISTER_COUNT 18
#define SAVED_REGISTER_DWARF_NUMBERS {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 72, 73, 74, 75, 76, 77, 78, 79}
#define FRAME_POINTER_DWARF_NUMBER 29
#define STATE_FRAME 0
#define STATE_STACK 8
#define STATE_ADDRESS 16
#define STATE_SAVED 24

/* The stack pointer of the function's caller. Saved registers may lie between it and the frame pointer. */
#define CPU_CALLER_STACK() __builtin_sponentry()

/* Some kernels give a process only 512 GB, and under qemu each GB costs 6 MB and 20 ms. */
#define CPU_RESERVES_FREELY 0

#define CPU_KEEPS_MEMORY_ORDER 0
#define CPU_VECTOR_FEATURES "neon"

/* A block is as large as the largest page. */
#define TRAMPOLINE_SIZE 32
#define TRAMPOLINE_BLOCK_SIZE 0x10000
#define TRAMPOLINE_DATA_DISTANCE 0x10000000

#define CPU_ENTRY_STUB_CODE(handler) "adrp x10, " #handler "\n\tadd x10, x10, :lo12:" #handler "\n\tb call_receive"
#define CPU_CALL_BEFORE_START(function) "mov x19, x0\n\tbl " #function "\n\tmov x0, x19\n\tb _start"
