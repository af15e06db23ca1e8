#include "aot/image/bodies.h"

#include "ir/il/source.h"
#include "metadata/body.h"
#include "metadata/prune.h"
#include "metadata/strip.h"
#include "metadata/tables.h"

/* The interpreter gains by inlining a method of up to this many bytes. */
enum { SMALL_BODY = 24 };

typedef struct Reduction {
    Module *module;
    bool drops_all;
    Map compiled; /* by token: a compiled form of the method */
} Reduction;

static bool is_needed(const Reduction *reduction, MdToken token, const MdBody *body) {
    Method *method = map_get(&reduction->compiled, token);
    if (method && il_has_tail_call(method)) /* which its callers must be able to find out */
        return true;
    return !reduction->drops_all &&
           (!method || method->argument_count || method->owner->argument_count || body->il.size <= SMALL_BODY);
}

static Bytes needed_body(void *context, MdToken token) {
    const Reduction *reduction = context;
    MdBody body;
    Error ignored;
    bool has_body = md_method_body(module_metadata(reduction->module), token, &body, &ignored);
    return has_body && is_needed(reduction, token, &body) ? body.whole : (Bytes){0};
}

/* A trimmed assembly of the framework also loses the IL of compiled methods that no instantiation could need. */
void reduce_module(const Compilation *compilation, Module *module, Text *out) {
    const MdImage *metadata = module_metadata(module);
    Reduction reduction = {module, compilation->options->drops_il, {0}};
    if (!reduction.drops_all && !(md_headers(metadata)->is_pruned && module->is_framework)) {
        md_strip(metadata, out);
        return;
    }
    ARRAY_EACH (reached, &compilation->compiled) {
        Method *method = (*reached)->method;
        if (method_module(method) == module && method->kind == METHOD_DECLARED)
            map_put(&reduction.compiled, method->token, method);
    }
    MdLostBody reason = reduction.drops_all ? MD_BODY_WITHOUT_INTERPRETER : MD_BODY_TRIMMED;
    md_prune(metadata, &(MdPruning){.context = &reduction, .body = needed_body, .reason = reason}, out);
    map_free(&reduction.compiled);
}
