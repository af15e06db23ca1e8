/* IR to object files, through LLVM.
 *
 * Each function is compiled alone: kiln's own inliner has already run, and whatever a function refers to is a symbol
 * of codegen/symbols.h. So its machine code depends only on what codegen_describe writes, which is what lets the
 * objects be cached across programs. */
#pragma once

#include "ir/ir.h"
#include "support/text.h"

typedef enum Tier {
    TIER_OPTIMISED, /* LLVM's O2, with allocation, barriers, casts and dispatch inline */
    TIER_QUICK,     /* a few passes and the fast instruction selector, with calls for those */
    TIER_COUNT,
} Tier;

typedef struct CodegenOptions {
    const Target *target;
    const char *cpu;
    Tier tier;
    bool is_for_library; /* whose thread-local variables have no fixed place */
} CodegenOptions;

typedef struct Codegen Codegen;

/* Once in a process, because LLVM's options are process-wide. */
Codegen *codegen_start(CodegenOptions options, Error *error);
/* The object holds the functions in this order. */
MUST_USE bool codegen_compile(Codegen *codegen, IrFunction *const *functions, uint32_t count, Text *object,
                              Error *error);
/* An object with only debug information: the types and statics of these functions, which have a `source`. */
MUST_USE bool codegen_define_types(Codegen *codegen, Loader *loader, IrFunction *const *functions, uint32_t count,
                                   Text *object, Error *error);
MUST_USE bool codegen_assemble(Codegen *codegen, const Text *assembly, Text *object, Error *error);

/* Appends bytes that tell apart any two functions whose code could differ under the same options. Only
 * TIER_OPTIMISED heeds runs and hints, so a method's quick code is the same under any profile. */
void codegen_describe(Text *description, const IrFunction *function, Tier tier);
/* Whether CodegenOptions.is_for_library could change its code. */
bool codegen_uses_thread_locals(const IrFunction *function, Tier tier);
/* Whether the function is wrong at any tier but TIER_OPTIMISED, where alone a tail call is sure to be a jump. */
bool codegen_needs_optimised_tier(const IrFunction *function);
/* Of the LLVM library in use. */
uint64_t codegen_version(void);
/* The name and flags of the section that holds each ImagePosition, as an assembler takes them. */
const char *codegen_positions_section(const Target *target);
