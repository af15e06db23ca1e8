/* Following a module's references to other assemblies.
 *
 * Finding one may take the program's own code, which can throw, load types and wait for other threads. That cannot run
 * in the middle of the loader's work, so the work is made in attempts: a reference that needs asking for fails like a
 * missing one, the host is asked once the lock is free, and the work starts again. Failures are never cached, so
 * nothing is left of the first try but what succeeded. A type that Reflection.Emit has yet to create is asked for in
 * the same way, but only when the work has failed. */
#include "metadata/identity.h"
#include "types/internal.h"

/* Kept until the attempts end, so that the host is asked once. */
typedef struct Refusal {
    Reference reference;
    Error error;
    struct Refusal *next;
} Refusal;

void attempt_begin(Attempt *attempt) {
    lock_acquire(&attempt->loader->lock);
    attempt->loader->details->attempt = attempt;
    attempt->wanted = attempt->awaited = (Reference){0};
}

static void ask_host(Attempt *attempt) {
    const LoaderHost *host = &attempt->loader->host;
    Reference wanted = attempt->wanted;
    Refusal *refusal = memory_allocate(sizeof *refusal);
    Module *found = host->ask_for_reference(host->context, wanted.module, wanted.token, &refusal->error);
    if (!found) {
        refusal->reference = wanted;
        refusal->next = attempt->refusals;
        attempt->refusals = refusal;
        return;
    }
    free(refusal);
    HOLD_LOADER(attempt->loader);
    if (!map_get(&wanted.module->details->definitions, wanted.token))
        map_put(&wanted.module->details->definitions, wanted.token, found);
}

/* Returns whether the type is complete now. */
static bool ask_for_awaited_type(const Attempt *attempt) {
    const LoaderHost *host = &attempt->loader->host;
    Reference type = attempt->awaited;
    if (!type.module || !host->ask_for_type)
        return false;
    host->ask_for_type(host->context, type.module, type.token);
    HOLD_LOADER(attempt->loader);
    return map_get(&type.module->details->definitions, type.token) != NULL;
}

bool attempt_end(Attempt *attempt, bool succeeded) {
    attempt->loader->details->attempt = NULL;
    lock_release(&attempt->loader->lock);
    if (attempt->wanted.module) {
        ask_host(attempt);
        return false;
    }
    if (!succeeded && ask_for_awaited_type(attempt))
        return false;
    while (attempt->refusals) {
        Refusal *refusal = attempt->refusals;
        attempt->refusals = refusal->next;
        free(refusal);
    }
    return true;
}

/* Leaves the host's reason in `error` if it has been asked already. */
static void put_off(Reference reference, Error *error) {
    Loader *loader = reference.module->loader;
    Attempt *attempt = loader->details->attempt;
    if (!attempt || !loader->host.ask_for_reference)
        return;
    for (const Refusal *refusal = attempt->refusals; refusal; refusal = refusal->next) {
        if (refusal->reference.module == reference.module && refusal->reference.token == reference.token) {
            *error = refusal->error;
            return;
        }
    }
    if (!attempt->wanted.module)
        attempt->wanted = reference;
    loader->details->put_off_count += reference.module->context != NULL;
}

bool nothing_was_put_off(Module *module, uint32_t earlier_count, Error *error) {
    return !module->context || module->loader->details->put_off_count == earlier_count ||
           fail_missing_assembly(error, module->name);
}

Module *module_resolve_reference(Module *module, MdToken assembly_reference, Error *error) {
    Loader *loader = module->loader;
    IN_ATTEMPTS(loader, module_resolve_reference(module, assembly_reference, error));
    const MdImage *image = module_metadata(module);
    if (md_token_table(assembly_reference) != MD_TABLE_ASSEMBLY_REF || !md_is_valid(image, assembly_reference)) {
        fail_bad_image(error, "an assembly reference is out of range");
        return NULL;
    }
    Module *found = map_get(&module->details->definitions, assembly_reference);
    if (found)
        return found;
    MdAssemblyName name = md_assembly_ref_name(image, assembly_reference);
    found = module->context ? NULL : loader_find_module(loader, name.name, name.culture, error);
    if (found) {
        map_put(&module->details->definitions, assembly_reference, found);
    } else if (module->context || error->kind == ERROR_FILE_NOT_FOUND) {
        Text display_name = {0};
        md_append_display_name(&display_name, &name);
        fail_missing_assembly(error, text_string(&display_name));
        text_free(&display_name);
        put_off((Reference){module, assembly_reference}, error);
    }
    return found;
}
