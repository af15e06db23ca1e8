#include "aot/search/reachability.h"

#include "aot/search/heat.h"
#include "aot/search/rarely_run.h"
#include "metadata/tables.h"

#include <string.h>

#define AS_NAME(id, name) name,
static const char *const fault_names[] = {IR_FAULTS(AS_NAME)};
#undef AS_NAME

/* CoreLib makes these by reflection, for any reference type. */
static const char *const comparer_names[] = {
    "System.Collections.Generic.GenericEqualityComparer`1",
    "System.Collections.Generic.ObjectEqualityComparer`1",
    "System.Collections.Generic.GenericComparer`1",
    "System.Collections.Generic.ObjectComparer`1",
};

/* Reflection and the runtime box these. */
static const KnownType boxed_types[] = {
    KNOWN_STRING, KNOWN_BOOLEAN, KNOWN_CHAR,  KNOWN_INT8,   KNOWN_UINT8,   KNOWN_INT16,   KNOWN_UINT16,
    KNOWN_INT32,  KNOWN_UINT32,  KNOWN_INT64, KNOWN_UINT64, KNOWN_FLOAT32, KNOWN_FLOAT64, KNOWN_RUNTIME_TYPE,
};

static bool reach_binding(Search *search, Loader *loader, const Binding *binding, Error *error) {
    void *resolved = binding_resolve(binding, loader, error);
    if (!resolved)
        return error_set(
            error, ERROR_NOT_SUPPORTED,
            "this System.Private.CoreLib has no %s%s%s, which kiln's runtime needs; use a .NET 10 framework",
            binding->type, binding->name ? "." : "", binding->name ? binding->name : "");
    if (binding->kind == BINDING_TYPE)
        reach_objects_of(search, resolved);
    if (binding->kind != BINDING_METHOD)
        return true;
    Method *method = resolved;
    reach_method(search, method, HEAT_COLD);
    if (method_is_constructor(method))
        reach_objects_of(search, method->owner);
    else if (method_is_virtual(method) && !(method->traits & TRAIT_OPEN))
        reach_virtual_method(search, method, HEAT_COLD);
    return true;
}

static bool reach_default_constructor(Search *search, Loader *loader, const char *name, Error *error) {
    Type *type = loader_core_type(loader, name, error);
    if (type && type->argument_count) {
        Type *canon = loader_known(loader, KNOWN_CANON);
        type = type_instantiate(type, (TypeList){&canon, 1}, error);
    }
    if (!type || !type_load(type, error))
        return false;
    reach_objects_of(search, type);
    if (type_default_constructor(type))
        reach_method(search, type_default_constructor(type), HEAT_COLD);
    return true;
}

/* The runtime makes exceptions by name, and otherwise leaves their constructors to the interpreter. */
static void reach_exceptions(Search *search, Loader *loader) {
    const MdImage *corelib = module_metadata(loader->corelib);
    MD_EACH (token, md_all_rows(corelib, MD_TABLE_TYPE_DEF)) {
        if (!strstr(md_type_name(corelib, token).name, "Exception"))
            continue;
        Error ignored;
        Type *type = type_from_definition(loader->corelib, token, &ignored);
        if (!type || !type_load(type, &ignored) || !type_find_ancestor(type, loader_known(loader, KNOWN_EXCEPTION)) ||
            !type_default_constructor(type))
            continue;
        reach_objects_of(search, type);
        reach_method(search, type_default_constructor(type), HEAT_COLD);
    }
}

bool reach_runtime_roots(Search *search, Loader *loader, const AotOptions *options, Error *error) {
    if (options->drops_il)
        reach_exceptions(search, loader);
    size_t count;
    const Binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++)
        if (!is_rarely_bound(options, &bindings[i]) && !reach_binding(search, loader, &bindings[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(fault_names); i++)
        if (!reach_default_constructor(search, loader, fault_names[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(comparer_names); i++)
        if (!reach_default_constructor(search, loader, comparer_names[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(boxed_types); i++)
        reach_objects_of(search, loader_known(loader, boxed_types[i]));
    reach_virtual_method(search, type_find_method(loader_known(loader, KNOWN_OBJECT), "Finalize", NULL), HEAT_COLD);
    return true;
}
