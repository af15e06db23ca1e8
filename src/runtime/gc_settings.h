/* The settings of runtimeconfig.json and the environment that concern memory. */
#pragma once

#include "support/base.h"

/* A number from the variable DOTNET_`variable`, which is hexadecimal, or else from the setting; 0 when neither is set.
 */
uint64_t runtime_size_setting(const char *setting, const char *variable);
/* Gives the collector its limits, and its way to the finalizer thread. */
void runtime_configure_gc(void);
