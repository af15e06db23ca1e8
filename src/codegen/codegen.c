/* Sets LLVM up for a tier, and runs it. */
#include "codegen/codegen.h"

#include "codegen/debug.h"
#include "codegen/emitter.h"
#include "opt/graph.h"
#include "support/hash.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

struct Codegen {
    CodegenOptions options;
    LLVMTargetMachineRef machine;
};

typedef struct TierSettings {
    const char *passes;
    LLVMCodeGenOptLevel level;
    const char *const *flags;
} TierSettings;

/* Machine code generation, not optimisation, is most of LLVM's time, so the quick tier leaves out most machine passes.
 * Pushing arguments would move the stack pointer between calls, which landing pads would have to undo, and the
 * address of a specialised copy would map back to no method. */
static const char *const optimised_flags[] = {"kiln", "-no-x86-call-frame-opt", "-funcspec-max-clones=0", NULL};
static const char *const quick_flags[] = {
    "kiln",
    "-no-x86-call-frame-opt",
    "-disable-lsr",
    "-disable-cgp",
    "-disable-constant-hoisting",
    "-disable-partial-libcall-inlining",
    "-disable-mergeicmps",
    "-disable-early-taildup",
    "-disable-tail-duplicate",
    "-disable-early-ifcvt",
    "-disable-machine-licm",
    "-disable-postra-machine-licm",
    "-disable-machine-cse",
    "-disable-machine-sink",
    "-disable-postra-machine-sink",
    "-disable-post-ra",
    "-disable-copyprop",
    "-disable-ssc",
    "-disable-peephole",
    "-enable-misched=false",
    "-enable-shrink-wrap=false",
    "-x86-machine-combiner=false",
    "-x86-cmov-converter=false",
    "-x86-disable-avoid-SFB",
    "-disable-x86-lea-opt",
    "-disable-x86-domain-reassignment",
    "-fixup-byte-word-insts=false",
    NULL,
};

static const TierSettings tiers[TIER_COUNT] = {
    [TIER_OPTIMISED] = {"default<O2>", LLVMCodeGenLevelDefault, optimised_flags},
    [TIER_QUICK] = {"function(sroa,early-cse,simplifycfg)", LLVMCodeGenLevelLess, quick_flags},
};

static bool llvm_failed(Error *error, const char *action, char *message) {
    error_set(error, ERROR_TOOL, "LLVM could not %s: %s", action, message);
    LLVMDisposeMessage(message);
    return false;
}

typedef struct Processor {
    const char *cpu;
    const char *features;
} Processor;

#define INITIALIZE(name)                                                                                   \
    (LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(), LLVMInitialize##name##TargetMC(), \
     LLVMInitialize##name##AsmPrinter(), LLVMInitialize##name##AsmParser())

/* LLVM knows the levels of x64 as processors, and those of arm64 as features. */
static Processor start_processor(CodegenOptions options) {
    switch (options.target->processor) {
    case PROCESSOR_X64:
        INITIALIZE(X86);
        return (Processor){options.cpu, ""};
    case PROCESSOR_ARM64:
        INITIALIZE(AArch64);
        return (Processor){"generic", options.target->least_cpu_level ? "+neon,+v8.1a,+crc,+lse,+rdm" : "+neon,+v8a"};
    }
    UNREACHABLE();
}

Codegen *codegen_start(CodegenOptions options, Error *error) {
    const TierSettings *tier = &tiers[options.tier];
    Processor processor = start_processor(options);
    int flag_count = 0;
    while (tier->flags[flag_count])
        flag_count++;
    LLVMParseCommandLineOptions(flag_count, tier->flags, NULL);

    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(options.target->triple, &target, &message)) {
        llvm_failed(error, "find the target", message);
        return NULL;
    }
    Codegen *codegen = memory_allocate(sizeof *codegen);
    codegen->options = options;
    codegen->machine = LLVMCreateTargetMachine(target, options.target->triple, processor.cpu, processor.features,
                                               tier->level, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMSetTargetMachineFastISel(codegen->machine, options.tier == TIER_QUICK);
    return codegen;
}

static void start_unit(const Codegen *codegen, Unit *unit) {
    unit_start(unit, codegen->options);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(codegen->machine);
    LLVMSetModuleDataLayout(unit->module, layout);
    LLVMDisposeTargetData(layout);
}

static bool write_object(const Codegen *codegen, const Unit *unit, Text *object, Error *error) {
    char *message;
    LLVMMemoryBufferRef buffer;
    if (LLVMTargetMachineEmitToMemoryBuffer(codegen->machine, unit->module, LLVMObjectFile, &message, &buffer))
        return llvm_failed(error, "write an object", message);
    text_append_bytes(object, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return true;
}

static bool verify(const Unit *unit, Error *error) {
    char *message;
    if (LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        return llvm_failed(error, "verify what kiln generated", message);
    LLVMDisposeMessage(message);
    return true;
}

static void optimise(const Codegen *codegen, Unit *unit) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef failure = LLVMRunPasses(unit->module, tiers[codegen->options.tier].passes, codegen->machine, options);
    ASSERT(!failure);
    LLVMDisposePassBuilderOptions(options);
}

static void dump_if_asked(const Unit *unit) {
    const char *wanted = getenv("KILN_DUMP_LLVM");
    for (LLVMValueRef function = LLVMGetFirstFunction(unit->module); wanted && function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function) && strstr(LLVMGetValueName2(function, &(size_t){0}), wanted))
            LLVMDumpValue(function);
}

bool codegen_compile(Codegen *codegen, IrFunction *const *functions, uint32_t count, Text *object, Error *error) {
    Unit unit;
    start_unit(codegen, &unit);
    /* LLVM lays functions out in the order of their declarations. */
    for (uint32_t i = 0; i < count; i++)
        emit_declaration(&unit, functions[i]);
    for (uint32_t i = 0; i < count; i++)
        emit_function(&unit, functions[i]);
    debug_finish(&unit);
    bool is_done = verify(&unit, error);
    if (is_done) {
        optimise(codegen, &unit);
        for (uint32_t i = 0; codegen->options.tier == TIER_OPTIMISED && i < count; i++)
            if (graph_has_loop(functions[i]))
                keep_base_pointers(&unit, emit_declaration(&unit, functions[i]));
        dump_if_asked(&unit);
        is_done = write_object(codegen, &unit, object, error);
    }
    unit_free(&unit);
    return is_done;
}

bool codegen_define_types(Codegen *codegen, Loader *loader, IrFunction *const *functions, uint32_t count, Text *object,
                          Error *error) {
    Unit unit;
    start_unit(codegen, &unit);
    debug_define_types(&unit, loader, functions, count);
    debug_finish(&unit);
    bool is_done = verify(&unit, error) && write_object(codegen, &unit, object, error);
    unit_free(&unit);
    return is_done;
}

bool codegen_assemble(Codegen *codegen, const Text *assembly, Text *object, Error *error) {
    Unit unit;
    start_unit(codegen, &unit);
    LLVMSetModuleInlineAsm2(unit.module, text_string(assembly), assembly->size);
    bool is_done = write_object(codegen, &unit, object, error);
    unit_free(&unit);
    return is_done;
}

uint64_t codegen_version(void) {
    unsigned version[3];
    LLVMGetVersion(&version[0], &version[1], &version[2]);
    return hash_bytes(version, sizeof version);
}
