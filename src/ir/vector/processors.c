/* Chooses among the processors' instruction sets. Only the compiler names one that is not this code's own, so an
 * executable links no other. */
#include "ir/vector/expand.h"
#include "platform/cpu.h"

typedef const Intrinsic *Finder(Method *method, const Signature *signature);

static Finder *chosen;

static inline __attribute__((always_inline)) Finder *finder_of(TargetProcessor processor) {
    return processor == PROCESSOR_X64 ? vector_find_x86 : vector_find_arm;
}

void vector_choose_processor(TargetProcessor processor) {
    chosen = finder_of(processor);
}

const Intrinsic *vector_find(Method *method, const Signature *signature) {
    const Intrinsic *own = (chosen ? chosen : finder_of(CPU_PROCESSOR))(method, signature);
    return own ? own : vector_find_portable(method, signature);
}
