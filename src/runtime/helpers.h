/* The functions behind IR_HELPERS. */
#pragma once

#include "ir/helpers.h"

const void *runtime_helper_address(IrHelper helper);
