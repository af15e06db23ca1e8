/* Reads a thread's registers, as Windows gives them. The processor's folder has:
 *
 *     CONTEXT_RED_ZONE                               the bytes below the stack pointer that may be in use
 *     DWORD context_wanted_flags(void)               for InitializeContext: every register that may hold a reference
 *     void context_prepare(CONTEXT *)                before each GetThreadContext
 *     MachineState context_state(const CONTEXT *)    without the saved registers
 *     void context_leave_leaf(CONTEXT *)             steps out of a function that has no unwind data */
#pragma once

#include "platform/call.h"
#include "platform/windows/win32.h"

#if defined(__x86_64__)
#include "platform/windows/x64/context.h"
#else
#include "platform/windows/arm64/context.h"
#endif
