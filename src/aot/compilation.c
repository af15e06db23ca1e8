#include "aot/compilation.h"

#include "platform/file.h"
#include "types/name.h"

void compilation_progress(const Compilation *compilation, const char *phase, uint32_t done, uint32_t total) {
    const AotReporter *reporter = &compilation->options->reporter;
    reporter->progress(reporter->context, phase, done, total);
}

void compilation_warn(const Compilation *compilation, const char *path, const Error *warning) {
    const AotReporter *reporter = &compilation->options->reporter;
    reporter->warning(reporter->context, path, NULL, warning);
}

void compilation_warn_of_member(const Compilation *compilation, const Module *module, const char *member,
                                const Error *warning) {
    const AotReporter *reporter = &compilation->options->reporter;
    reporter->warning(reporter->context, module->path, member, warning);
}

void compilation_warn_of_method(const Compilation *compilation, const Method *method, const Error *warning) {
    Text name = {0};
    method_write_name(&name, method);
    compilation_warn_of_member(compilation, method_module(method), text_string(&name), warning);
    text_free(&name);
}

const char *compilation_scratch(Compilation *compilation, const char *name) {
    return path_join(&compilation->arena, compilation->scratch_directory, name);
}
