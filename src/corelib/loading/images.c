/* Loading an assembly from a file or from bytes into a context, which holds one of each name. */
#include "corelib/loading/internal.h"

#include "metadata/attribute.h"
#include "platform/file.h"

#include <string.h>

/* What the types and bytecode of a small plug-in take. */
enum { USUAL_LOADED_SIZE = 64 << 10 };

typedef struct Source {
    Bytes bytes;
    Bytes symbols;
    const char *path; /* NULL for bytes */
    bool is_mapped;   /* until a module takes the mapping over */
} Source;

typedef enum Verdict {
    VERDICT_NEW,
    VERDICT_HELD,
    VERDICT_BAD_IMAGE,
    VERDICT_REFERENCE_ASSEMBLY,
    VERDICT_CORELIB,
    VERDICT_NAME_TAKEN,
} Verdict;

typedef struct Outcome {
    Verdict verdict;
    Module *module;
    char display_name[sizeof((Error){0}.subject)];
} Outcome;

static Bytes copy_bytes(Lifetime *lifetime, Bytes bytes) {
    if (!bytes.size)
        return (Bytes){0};
    if (!lifetime)
        return loader_intern_bytes(&runtime_loader, bytes);
    return (Bytes){memcpy(runtime_allocate(lifetime, bytes.size), bytes.data, bytes.size), bytes.size};
}

static const char *copy_string(Lifetime *lifetime, const char *text) {
    return text && *text ? (const char *)copy_bytes(lifetime, (Bytes){(const uint8_t *)text, strlen(text) + 1}).data
                         : NULL;
}

/* A collectible assembly's file is copied, as the program may well replace it after unloading. */
static Module *create_module(LoadContext *context, Source *source, const MdAssemblyName *name) {
    Lifetime *lifetime = context->lifetime;
    bool keeps_mapping = source->is_mapped && !lifetime;
    Module *module = loading_new_module(copy_string(lifetime, name->name), context, lifetime);
    module->culture = copy_string(lifetime, name->culture);
    module->path = copy_string(lifetime, source->path);
    module->bytes = keeps_mapping ? source->bytes : copy_bytes(lifetime, source->bytes);
    module->symbols = copy_bytes(lifetime, source->symbols);
    source->is_mapped &= !keeps_mapping;
    module_metadata(module);
    ARRAY_PUSH(NULL, &context->modules, module);
    loading_list(module);
    return module;
}

/* One of the Program's assemblies stands in for any that is no newer. Another must be the very same build. */
static bool stands_for(Module *held, const MdImage *image) {
    const MdImage *own = module_metadata(held);
    if (runtime_program_has(held))
        return md_compare_versions(md_assembly_name(own).version, md_assembly_name(image).version) >= 0;
    MdGuid a = md_mvid(own), b = md_mvid(image);
    return memcmp(&a, &b, sizeof a) == 0;
}

static Verdict admit(LoadContext *context, Source *source, const MdImage *image, Module **module) {
    MdAssemblyName name = md_assembly_name(image);
    if (!*name.name)
        return VERDICT_BAD_IMAGE;
    if (strcmp(name.name, runtime_loader.corelib->name) == 0)
        return VERDICT_CORELIB;
    Error damage;
    *module = loading_find(context, &name);
    if (*module)
        return module_open(*module, &damage) && stands_for(*module, image) ? VERDICT_HELD : VERDICT_NAME_TAKEN;
    if (md_find_attribute(image, MD_THIS_ASSEMBLY, "System.Runtime.CompilerServices", "ReferenceAssemblyAttribute"))
        return VERDICT_REFERENCE_ASSEMBLY;
    *module = create_module(context, source, &name);
    return VERDICT_NEW;
}

/* Does not throw. */
static Outcome try_load(LoadContext *context, Source source) {
    Outcome outcome = {.verdict = VERDICT_BAD_IMAGE};
    Error error;
    MdImage *image = md_open(source.bytes, &error);
    if (image) {
        lock_acquire(&loading_lock);
        outcome.verdict = admit(context, &source, image, &outcome.module);
        lock_release(&loading_lock);
        Text text = {0};
        MdAssemblyName name = md_assembly_name(image);
        md_append_display_name(&text, &name);
        memcpy(outcome.display_name, text.data, MIN(text.size, sizeof outcome.display_name - 1));
        text_free(&text);
        md_close(image);
    }
    if (source.is_mapped)
        file_unmap(source.bytes);
    return outcome;
}

static Object *refusal(const Outcome *outcome, const char *path) {
    String *name = runtime_string_from_utf8(outcome->display_name);
    Text text = {0};
    switch (outcome->verdict) {
    case VERDICT_REFERENCE_ASSEMBLY:
        return loading_failure(name, HRESULT_REFERENCE_ASSEMBLY, NULL);
    case VERDICT_CORELIB:
        return loading_failure(name, HRESULT_FILE_NOT_FOUND, NULL);
    case VERDICT_NAME_TAKEN:
        text_format(&text, "Could not load file or assembly '%s'. Assembly with same name is already loaded",
                    outcome->display_name);
        return loading_failure_saying(runtime_string_from_text(&text), NULL, HRESULT_FILE_LOAD, NULL);
    default:
        text_append(&text, "Bad IL format.");
        if (path)
            text_format(&text, " The format of the file '%s' is invalid.", path);
        return loading_failure_saying(runtime_string_from_text(&text), NULL, HRESULT_BAD_IMAGE, NULL);
    }
}

static Object *load(LoadContext *context, Source source) {
    Outcome outcome = try_load(context, source);
    if (outcome.verdict != VERDICT_NEW && outcome.verdict != VERDICT_HELD)
        runtime_throw(refusal(&outcome, source.path));
    if (outcome.verdict == VERDICT_NEW) {
        runtime_add_pressure(context->lifetime, source.bytes.size + source.symbols.size + USUAL_LOADED_SIZE);
        loading_announce(outcome.module);
    }
    return runtime_assembly_object(outcome.module);
}

void loading_load_bytes(LoadContext *context, const uint8_t *bytes, int32_t size, const uint8_t *symbols,
                        int32_t symbols_size, Object **result) {
    *result = load(context, (Source){.bytes = {bytes, (size_t)size}, .symbols = {symbols, (size_t)symbols_size}});
}

/* An executable's assemblies have a Location, at which there need be no file. */
static Bytes find_embedded(const char *path) {
    const Program *program = runtime.program;
    Bytes found = {0};
    for (uint32_t i = 0; program->image && !found.size && i < program->module_count; i++) {
        Text location = {0};
        reflection_write_location(&location, &program->modules[i]);
        if (strcmp(text_string(&location), path) == 0)
            found = md_file_bytes(module_metadata(&program->modules[i]));
        text_free(&location);
    }
    return found;
}

void loading_load_path(LoadContext *context, const uint16_t *path, UNUSED const uint16_t *native_image_path,
                       Object **result) {
    Source source = {.path = path ? reflection_utf8(path) : ""};
    Error error;
    source.is_mapped = file_map(source.path, &source.bytes, &error);
    if (!source.is_mapped)
        source.bytes = find_embedded(source.path);
    if (!source.is_mapped && !source.bytes.size) {
        int32_t hresult = error.kind == ERROR_FILE_NOT_FOUND ? HRESULT_FILE_NOT_FOUND : HRESULT_ACCESS_DENIED;
        runtime_throw(loading_failure(runtime_string_from_utf8(source.path), hresult, NULL));
    }
    *result = load(context, source);
}

// clang-format off
ENTRY_POINT_AREA(images,
    QCALL("AssemblyNative_LoadFromPath", loading_load_path),
    QCALL("AssemblyNative_LoadFromStream", loading_load_bytes));
// clang-format on
