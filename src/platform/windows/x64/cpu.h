/* The registers of x64 under Windows' convention, for both C and assembly. Include platform/call.h instead. */
#pragma once

#include "platform/x64/common.h"

#define CALL_INTEGER_REGISTERS 4
#define CALL_FLOAT_REGISTERS 4
#define CALL_OTHER_REGISTERS 0
#define CALL_REGISTERS_ARE_PAIRED 1
#define CALL_HOME_WORDS 4

/* C returns a struct of two words in memory. Swift's convention differs from it in nothing else that kiln uses. */
#define CALL_RETURNING_PAIR __attribute__((swiftcall))

/* Offsets in the structs of platform/call.h, which checks them. */
#define REGISTERS_FLOATS 32
#define REGISTERS_OTHERS 64
#define INCOMING_SCRATCH 64
#define INCOMING_RESULT 80
#define INCOMING_FRAME 128
#define RESULT_FLOATS 16

/* MachineState.saved holds the registers that a call preserves, but for the frame pointer: rbx, rsi, rdi and r12 to
 * r15, and then two words each for xmm6 to xmm15. */
#define SAVED_INTEGER_COUNT 7
#define SAVED_INTEGER_NUMBERS {3, 6, 7, 12, 13, 14, 15}
#define FIRST_SAVED_VECTOR 6
#define SAVED_REGISTER_COUNT (SAVED_INTEGER_COUNT + 2 * (16 - FIRST_SAVED_VECTOR))
#define FRAME_POINTER_NUMBER 5
#define STATE_FRAME 0
#define STATE_STACK 8
#define STATE_ADDRESS 16
#define STATE_SAVED 24

/* The stack pointer of the function's caller. __builtin_dwarf_cfa assumes that the frame pointer lies just below it. */
#ifndef __ASSEMBLER__
void **cpu_return_address_place(void) __asm__("llvm.addressofreturnaddress.p0");
#define CPU_CALLER_STACK() (cpu_return_address_place() + 1)
#endif
