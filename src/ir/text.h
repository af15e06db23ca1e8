/* The IR as text, for dumps and for tests of passes, and its verifier. */
#pragma once

#include "ir/ir.h"
#include "support/text.h"

void ir_print(Text *text, const IrFunction *function);
/* When the method's name contains $KILN_DUMP_IR, prints the function on standard error under the heading `stage`,
 * with what the verifier finds. */
void ir_dump(const IrFunction *function, const char *stage);
/* Reads what ir_print wrote. `loader` resolves the types and methods that it names. */
IrFunction *ir_parse(Loader *loader, const char *text, Error *error);
/* Checks every rule that ir/ir.h and ir/operations.h state. A failure is kiln's fault, never the input's. */
MUST_USE bool ir_verify(const IrFunction *function, Error *error);
