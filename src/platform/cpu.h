/* Chooses the processor's folder, for both C and assembly. Include platform/call.h instead. */
#pragma once

#if defined(__x86_64__)
#include "platform/x64/cpu.h"
#define CPU_SIGNAL_STATE_HEADER "platform/x64/signal_state.h"
#elif defined(__aarch64__)
#include "platform/arm64/cpu.h"
#define CPU_SIGNAL_STATE_HEADER "platform/arm64/signal_state.h"
#else
#error "there is no folder for this processor"
#endif
