/* Where Apple's arm64 differs from the standard one. Include platform/call.h instead. */
#pragma once

#include "platform/arm64/cpu.h"

#define CALL_PACKS_STACK 1

#undef CPU_ENTRY_STUB_CODE
#define CPU_ENTRY_STUB_CODE(handler) \
    "adrp x10, _" #handler "@PAGE\n\tadd x10, x10, _" #handler "@PAGEOFF\n\tb _call_receive"
