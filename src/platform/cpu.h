/* Chooses the processor's folder, for both C and assembly. Include platform/call.h instead. */
#pragma once

#if defined(__x86_64__) && defined(_WIN32)
#include "platform/windows/x64/cpu.h"
#elif defined(__x86_64__)
#include "platform/x64/cpu.h"
#define CPU_SIGNAL_STATE_HEADER "platform/x64/signal_state.h"
#elif defined(__aarch64__) && defined(__APPLE__)
#include "platform/macos/arm64/cpu.h"
#define CPU_SIGNAL_STATE_HEADER "platform/macos/arm64/signal_state.h"
#elif defined(__aarch64__)
#include "platform/arm64/cpu.h"
#define CPU_SIGNAL_STATE_HEADER "platform/arm64/signal_state.h"
#else
#error "there is no folder for this processor"
#endif

/* Where Windows' convention for x64 differs from all others. */
#ifndef CALL_REGISTERS_ARE_PAIRED
#define CALL_REGISTERS_ARE_PAIRED 0 /* whether an argument uses up a register of both kinds */
#define CALL_HOME_WORDS 0           /* that a caller leaves free below the arguments on the stack */
#define CALL_RETURNING_PAIR         /* marks a C function whose struct of two integers comes back in registers */
#endif

#ifndef CALL_PACKS_STACK
#define CALL_PACKS_STACK 0 /* whether an argument on the stack takes its own size, and not a word */
#endif
