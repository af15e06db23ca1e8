/* The registers of x64 under the System V convention, for both C and assembly. Include platform/call.h instead. */
#pragma once

#include "platform/x64/common.h"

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

/* The body of an ELF entry point that calls a function, and goes on to the C library's with the loader's argument. */
#define CPU_CALL_BEFORE_START(function) "movq %rdx, %r12\n\tcallq " #function "\n\tmovq %r12, %rdx\n\tjmp _start"
