/* The loader's life, the opening of modules, and CoreLib's types by name. */
#include "support/hash.h"
#include "types/internal.h"

#include <string.h>

#define AS_ROW(id, name) [KNOWN_##id] = name,
static const char *const known_names[] = {KNOWN_TYPES(AS_ROW)};
#undef AS_ROW

bool loader_start(Loader *loader, const Target *target, LoaderHost host, Error *error) {
    *loader = (Loader){.target = target, .host = host, .details = memory_allocate(sizeof(LoaderDetails))};
    loader->corelib = loader_find_module(loader, "System.Private.CoreLib", NULL, error);
    return loader->corelib != NULL;
}

static void close_module(void *argument) {
    Module *module = argument;
    md_close(module->details->image);
    if (module->details->emitted)
        emitted_module_free(module->details->emitted);
    map_free(&module->details->definitions);
    map_free(&module->details->members);
    map_free(&module->details->resolved);
    module->details = NULL;
}

void loader_free(Loader *loader) {
    LoaderDetails *details = loader->details;
    if (!details)
        return;
    ARRAY_EACH (module, &details->modules)
        close_module(*module);
    ARRAY_FREE(&details->modules);
    ARRAY_FREE(&details->scratch);
    ARRAY_FREE(&details->loading);
    map_free(&details->lasting.types);
    map_free(&details->lasting.methods);
    map_free(&details->copies);
    map_free(&details->shapes);
    arena_free(&details->lasting.arena);
    free(details);
    *loader = (Loader){0};
}

void *loader_allocate(Loader *loader, size_t size) {
    return lifetime_allocate(loader, NULL, size);
}

static bool has_content(const void *copy, const void *wanted) {
    return bytes_equal(*(const Bytes *)copy, *(const Bytes *)wanted);
}

Bytes loader_intern_bytes(Loader *loader, Bytes bytes) {
    uint64_t hash = hash_bytes(bytes.data, bytes.size);
    HOLD_LOADER(loader);
    Bytes *copy = map_find(&loader->details->copies, hash, has_content, &bytes);
    if (!copy) {
        copy = ARENA_NEW(loader_arena(loader), Bytes);
        *copy = (Bytes){arena_copy(loader_arena(loader), bytes.data, bytes.size), bytes.size};
        map_add(&loader->details->copies, hash, copy);
    }
    return *copy;
}

Module *loader_find_module(Loader *loader, const char *name, const char *culture, Error *error) {
    Module *module = loader->host.find_module(loader->host.context, name, culture && *culture ? culture : NULL);
    if (!module) {
        fail_missing_assembly(error, name);
        return NULL;
    }
    return module_open(module, error) ? module : NULL;
}

void module_attach_image(Module *module, MdImage *image, struct EmittedModule *emitted) {
    ModuleDetails *details = ARENA_NEW(module_arena(module), ModuleDetails);
    details->image = image;
    details->emitted = emitted;
    if (module->lifetime)
        lifetime_adopt(module->lifetime, module, 0, close_module);
    else
        ARRAY_PUSH(NULL, &module->loader->details->modules, module);
    STORE_RELEASE(module->details, details);
}

bool module_open(Module *module, Error *error) {
    if (LOAD_ACQUIRE(module->details))
        return true;
    Loader *loader = module->loader;
    HOLD_LOADER(loader);
    if (module->details)
        return true;
    if (!module->bytes.size && loader->host.read_module &&
        !loader->host.read_module(loader->host.context, module, error))
        return false;
    MdImage *image = module->is_packed ? md_open_packed(module->bytes.data, error) : md_open(module->bytes, error);
    if (!image) {
        error_set(error, ERROR_BAD_IMAGE, "Could not load file or assembly '%s'. %s", module->name, error->message);
        error_set_subject(error, module->name);
        return false;
    }
    module_attach_image(module, image, NULL);
    return true;
}

static COLD void reopen_module(Module *module) {
    Error error;
    if (!module_open(module, &error))
        fatal("%s", error.message);
}

const MdImage *module_metadata(Module *module) {
    if (UNLIKELY(!LOAD_ACQUIRE(module->details)))
        reopen_module(module);
    return module->details->image;
}

static Definition *find_core_definition(Loader *loader, const char *full_name, Error *error) {
    char buffer[256];
    size_t length = strlen(full_name);
    Definition *definition = NULL;
    if (length < sizeof buffer) {
        char *rest = memcpy(buffer, full_name, length + 1);
        char *outermost = strsep(&rest, "+");
        char *dot = strrchr(outermost, '.');
        if (dot)
            *dot = '\0';
        definition = module_find_definition(loader->corelib, dot ? outermost : "", dot ? dot + 1 : outermost, error);
        while (definition && rest)
            definition = definition_find_nested(definition, "", strsep(&rest, "+"));
    }
    if (!definition)
        fail_missing_type(error, loader->corelib, full_name);
    return definition;
}

Type *loader_core_type(Loader *loader, const char *full_name, Error *error) {
    HOLD_LOADER(loader);
    Definition *definition = find_core_definition(loader, full_name, error);
    Type *type = definition ? definition_type(definition, error) : NULL;
    return type && type_load(type, error) ? type : NULL;
}

static COLD Definition *find_known_definition(Loader *loader, KnownType known) {
    Error error;
    Definition *definition = loader->known[known] ? definition_of(loader->known[known])
                                                  : find_core_definition(loader, known_names[known], &error);
    if (!definition || !definition_type(definition, &error))
        fatal("%s", error.message);
    return definition;
}

Definition *loader_known_definition(Loader *loader, KnownType known) {
    Definition **definition = &loader->details->known[known];
    if (!*definition)
        *definition = find_known_definition(loader, known);
    return *definition;
}

Type *loader_identify_known(Loader *loader, KnownType known) {
    return loader->known[known] ? loader->known[known] : loader_known_definition(loader, known)->type;
}

static COLD Type *load_known(Loader *loader, KnownType known) {
    HOLD_LOADER(loader);
    Error error;
    Type *type = loader_identify_known(loader, known);
    if (!type_load(type, &error))
        fatal("%s", error.message);
    if (type->state == TYPE_STATE_LOADED) /* It is not yet when LoaderHost.type_loaded asks. */
        STORE_RELEASE(loader->known[known], type);
    return type;
}

Type *loader_known(Loader *loader, KnownType known) {
    Type *type = LOAD_ACQUIRE(loader->known[known]);
    return type ? type : load_known(loader, known);
}

bool row_is_known(Module *module, MdToken token, KnownType known) {
    Loader *loader = module->loader;
    if (module != loader->corelib)
        return false;
    const Type *type = LOAD_ACQUIRE(loader->known[known]);
    if (type)
        return type->token == token;
    const MdImage *image = module_metadata(module);
    const char *wanted = known_names[known];
    const char *dot = strrchr(wanted, '.');
    if (strcmp(md_get_string(image, token, MD_TYPE_DEF_NAME), dot + 1) != 0)
        return false;
    const char *name_space = md_get_string(image, token, MD_TYPE_DEF_NAMESPACE);
    return strncmp(name_space, wanted, dot - wanted) == 0 && name_space[dot - wanted] == '\0';
}

KnownType known_from_element(uint8_t element) {
    /* One more than the KnownType, so that the gaps are zero. */
#define ROW(element, known) [MD_ELEMENT_##element] = (KNOWN_##known + 1)
    static const uint8_t table[] = {
        ROW(VOID, VOID),     ROW(BOOLEAN, BOOLEAN), ROW(CHAR, CHAR),
        ROW(I1, INT8),       ROW(U1, UINT8),        ROW(I2, INT16),
        ROW(U2, UINT16),     ROW(I4, INT32),        ROW(U4, UINT32),
        ROW(I8, INT64),      ROW(U8, UINT64),       ROW(R4, FLOAT32),
        ROW(R8, FLOAT64),    ROW(STRING, STRING),   ROW(I, NATIVE_INT),
        ROW(U, NATIVE_UINT), ROW(OBJECT, OBJECT),   ROW(TYPEDBYREF, TYPED_REFERENCE),
    };
#undef ROW
    return element < COUNT_OF(table) && table[element] ? (KnownType)(table[element] - 1) : KNOWN_TYPE_COUNT;
}
