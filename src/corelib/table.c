/* Finds the C function behind a CoreLib method. The importer asks about every method that it meets, so the usual
 * answer, none, costs one hash of the name. */
#include "corelib/areas.h"
#include "corelib/corelib.h"
#include "metadata/tables.h"
#include "support/hash.h"
#include "support/map.h"

#include <string.h>

#define DECLARE_AREA(area) extern const EntryPointArea corelib_area_##area;
#define AREA_ADDRESS(area) &corelib_area_##area,
CORELIB_AREAS(DECLARE_AREA)
static const EntryPointArea *const areas[] = {CORELIB_AREAS(AREA_ADDRESS)};

/* By the hash of the name. An executable that interprets nothing never builds it. */
static const Map *entry_points(void) {
    static Lock lock;
    static Map map;
    static bool is_built;
    if (LOAD_ACQUIRE(is_built))
        return &map;
    lock_acquire(&lock);
    for (size_t i = 0; !is_built && i < COUNT_OF(areas); i++)
        for (const EntryPoint *entry = areas[i]->entries; entry != areas[i]->entries + areas[i]->count; entry++)
            map_add(&map, hash_string(entry->name), (void *)entry);
    STORE_RELEASE(is_built, true);
    lock_release(&lock);
    return &map;
}

static bool remove_suffix(const char *text, size_t *length, const char *suffix) {
    size_t size = strlen(suffix);
    if (size > *length || memcmp(text + *length - size, suffix, size) != 0)
        return false;
    *length -= size;
    return true;
}

static bool type_is_named(const MdImage *image, MdToken type, const char *full_name) {
    size_t length = strlen(full_name);
    for (;;) {
        MdTypeName name = md_type_name(image, type);
        if (!remove_suffix(full_name, &length, name.name))
            return false;
        if (!remove_suffix(full_name, &length, "+")) {
            remove_suffix(full_name, &length, ".");
            return remove_suffix(full_name, &length, name.namespace_name) && !length;
        }
        type = md_enclosing_type(image, type);
    }
}

static bool matches_qcall(const void *value, const void *name) {
    const EntryPoint *entry = value;
    return !entry->type && strcmp(entry->name, name) == 0;
}

static bool matches_method(const void *value, const void *wanted) {
    const EntryPoint *entry = value;
    const Method *method = wanted;
    if (!entry->type || strcmp(entry->name, method_name(method)) != 0 ||
        !type_is_named(module_metadata(method_module(method)), method->owner->token, entry->type))
        return false;
    if (!entry->parameters)
        return method->implementation_attributes & MD_IMPL_INTERNAL_CALL;
    const Method *overload = type_find_method(method->owner, entry->name, entry->parameters);
    return overload && overload->token == method->token;
}

static const EntryPoint *find_qcall(const Method *method) {
    const MdImage *image = module_metadata(method_module(method));
    MdImport import = md_import(image, md_impl_map(image, method->token));
    if (strcmp(import.library, "QCall") != 0)
        return NULL;
    return map_find(entry_points(), hash_string(import.symbol), matches_qcall, import.symbol);
}

const NativeFunction *corelib_find_native(Method *method) {
    Module *module = method_module(method);
    if (method->kind != METHOD_DECLARED || module != module->loader->corelib)
        return NULL;
    const EntryPoint *entry = method->attributes & MD_METHOD_PINVOKE ? find_qcall(method) : NULL;
    if (!entry)
        entry = map_find(entry_points(), hash_string(method_name(method)), matches_method, method);
    return entry ? &entry->function : NULL;
}
