/* A method's header, IL and exception clauses, in place of its own: checked, translated and optimised. */
#include "fuzz.h"

static void seed(Module *module, MdToken method) {
    enum { LONGEST_SEED = 400 };
    MdBody body;
    Error error;
    if (md_method_body(module_metadata(module), method, &body, &error) && body.whole.size <= LONGEST_SEED)
        fuzz_add_seed(module, method, body.whole);
}

int LLVMFuzzerInitialize(UNUSED int *count, UNUSED char ***arguments) {
    fuzz_each_method(seed);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_in_place(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes body = {data, size};
    Method *method = fuzz_choose_method(&body);
    IlSource source;
    Error error;
    if (!method || !il_source_of_method(method, &source, &error) || !md_parse_body(body, &source.body, &error))
        return 0;
    fuzz_optimise(ir_import_source(&fuzz_environment, method, &source));
    return 0;
}
