/* The IR as text, for dumps and for tests of passes, and its verifier.
 *
 *     function (ref, i32)(i32) %1:ref{System.String}, %2:i32    ; the shape, and the parameters' registers
 *     slot %3 size=16 alignment=8
 *     region 0 catch handler=2 type=System.Exception
 *     block 0
 *         jump -> 1
 *     block 1 region=0
 *         check eq NULL_REFERENCE (%1, ref(0))
 *         %4:i32 = load i32 header (%1) offset=8
 *         return (%4)
 *     block 2
 *         %5:ref!{System.Exception} = catch                     ; `!` is not null, and {=T} is exactly a T
 *         return (-1)
 *
 * An instruction is its results, its operation, its condition or scalar, its alias class, fault or helper, its
 * operands, and then any of offset=, flags, type=, method=, shape= and il=. ir/text/words.c has the words.
 * From a profile, a block may have runs=, and an instruction a hint: seen=(9, 1) or seen=(9 type=T, 4 method=M, 1).
 * Constants: 7, i64(7), f64(0.5), f32(#0x7fc00000), ref(0).
 * Handles: "text", type(T), statics(T), method(M), entry(M), constrained(T, M), data(T::field), function(symbol).
 * Types: [Module]Name.Outer/Inner<A, B>, with no module for CoreLib; T[], T[2] by rank, T*, T&, $0.
 * Methods: T::Name#0x6000001<A>@unboxing, where the token may be left out to mean the first of that name. */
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
