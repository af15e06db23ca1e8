#include "aot/faults.h"

#include "types/name.h"

#include <string.h>

bool aot_note_crash(AotCrashes *crashes) {
    if (!crashes->current || crashes->count == COUNT_OF(crashes->methods))
        return false;
    crashes->methods[crashes->count++] = crashes->current;
    crashes->current = 0;
    return true;
}

bool faults_enter(const Compilation *compilation, const Method *method) {
    AotCrashes *crashes = compilation->options->crashes;
    for (uint32_t i = 0; crashes && i < crashes->count; i++)
        if (crashes->methods[i] == method->hash)
            return false;
    if (crashes)
        crashes->current = method->hash;
    faults_inject("KILN_FAIL_IR", method);
    return true;
}

void faults_leave(const Compilation *compilation) {
    if (compilation->options->crashes)
        compilation->options->crashes->current = 0;
}

bool faults_give_up(const Compilation *compilation, Reached *reached, const char *reason, Error *error) {
    if (reached->function)
        ir_function_free(reached->function);
    reached->function = NULL;
    if (!compilation->options->drops_il) {
        Error warning;
        error_set(&warning, ERROR_INTERNAL, "kiln could not compile this method, so it will be interpreted");
        error_set_detail(&warning, "%s", reason);
        compilation_warn_of_method(compilation, reached->method, &warning);
        return true;
    }
    Text name = {0};
    method_write_name(&name, reached->method);
    error_set(error, ERROR_INTERNAL, "%s: kiln could not compile this method; build without --no-interpreter",
              text_string(&name));
    error_set_detail(error, "%s", reason);
    text_free(&name);
    return false;
}

void faults_inject(const char *variable, const Method *method) {
    const char *wanted = getenv(variable);
    if (!wanted || !*wanted)
        return;
    Text name = {0};
    method_write_name(&name, method);
    if (strstr(text_string(&name), wanted))
        abort();
    text_free(&name);
}
