/* Chooses the system's folder, whose system.h has its spellings and these two functions:
 *
 *     int last_error_get(void)
 *     void last_error_set(int error)
 *
 * The last error is what a P/Invoke leaves for managed code to fetch with another call, so the runtime preserves it
 * wherever it may run between the two. It is errno on Unix, and other comments call it that. */
#pragma once

#ifdef _WIN32
#include "platform/windows/system.h"
#elif defined(__APPLE__)
#include "platform/macos/system.h"
#else
#include "platform/linux/system.h"
#endif

#ifndef DATA_SECTION
#define DATA_SECTION(name) name
#endif
