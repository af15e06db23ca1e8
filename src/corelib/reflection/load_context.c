/* Loading assemblies by name, and AssemblyLoadContext. Every assembly is one of the Program's modules, or an empty one
 * that Reflection.Emit made, and belongs to the default context. */
#include "corelib/reflection/internal.h"

#include "metadata/identity.h"
#include "support/array.h"

#include <string.h>

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

BIND_FIELD(context_binder, LOAD_CONTEXT, "_nativeAssemblyLoadContext");
BIND_METHOD(resolve_by_override, LOAD_CONTEXT, "Resolve", "IntPtr,AssemblyName");
BIND_METHOD(resolve_by_event, LOAD_CONTEXT, "ResolveUsingResolvingEvent", "IntPtr,AssemblyName");
BIND_METHOD(on_assembly_resolve, LOAD_CONTEXT, "OnAssemblyResolve", "RuntimeAssembly,String");
BIND_METHOD(on_assembly_load, LOAD_CONTEXT, "OnAssemblyLoad", "RuntimeAssembly");

/* A context's native side is just the GC handle that CoreLib gives. This one is NULL until the default context has an
 * object, and so until it has handlers. */
static GcHandle default_context;

static Lock dynamic_lock;
static ARRAY(Module *) dynamic_modules;

GcHandle reflection_context_create(GcHandle context, int32_t is_default, UNUSED int32_t is_collectible) {
    if (is_default)
        STORE_RELEASE(default_context, context);
    return context;
}

/* A collectible context holds no assembly, so unloading it is only letting go of it. */
void reflection_context_release(GcHandle context, GcHandle strong_handle) {
    gc_handle_free(context);
    gc_handle_free(strong_handle);
}

/* Null means the default context. */
GcHandle reflection_context_of_assembly(void) {
    return NULL;
}

/* For tracing the binder, which is off, and for profiles of a JIT, which there is not. */
int32_t reflection_context_ignore(void) {
    return false;
}

bool reflection_is_dynamic(const Module *module) {
    const Program *program = runtime.program;
    return (uintptr_t)module - (uintptr_t)program->modules >= program->module_count * sizeof *module;
}

int32_t reflection_assembly_is_dynamic(Module *module) {
    return reflection_is_dynamic(module);
}

static void announce(Module *module) {
    void (*raise)(Object *) = bound_entry(&on_assembly_load);
    raise(runtime_assembly_object(module));
}

void reflection_add_dynamic(Module *module) {
    lock_acquire(&dynamic_lock);
    ARRAY_PUSH(NULL, &dynamic_modules, module);
    lock_release(&dynamic_lock);
    announce(module);
}

/* An assembly counts as loaded once something has read it or asked for its object. */
static bool is_loaded(Module *module) {
    return LOAD_ACQUIRE(module->details) || LOAD_ACQUIRE(module->state);
}

/* In scratch memory, CoreLib first. */
static Module **loaded_modules(uint32_t *count) {
    const Program *program = runtime.program;
    uint32_t dynamic_count = LOAD_ACQUIRE(dynamic_modules.count);
    Module **modules = reflection_scratch((program->module_count + dynamic_count) * sizeof *modules);
    *count = 0;
    modules[(*count)++] = runtime_loader.corelib;
    for (Module *module = program->modules; module != program->modules + program->module_count; module++)
        if (module != runtime_loader.corelib && is_loaded(module))
            modules[(*count)++] = module;
    lock_acquire(&dynamic_lock);
    for (uint32_t i = 0; i < dynamic_count; i++)
        modules[(*count)++] = dynamic_modules.items[i];
    lock_release(&dynamic_lock);
    return modules;
}

uint32_t reflection_assembly_count(void) {
    uint32_t count;
    loaded_modules(&count);
    return count;
}

void reflection_loaded_assemblies(Array **result) {
    uint32_t count;
    Module **modules = loaded_modules(&count);
    *result = runtime_new_vector_of(runtime_assembly_object(modules[0])->type, count);
    for (uint32_t i = 0; i < count; i++)
        reflection_set_element(*result, i, runtime_assembly_object(modules[i]));
}

/* The first part that is not given ends the comparison. */
static bool satisfies_version(const uint16_t found[4], const uint16_t wanted[4]) {
    for (size_t i = 0; i < 4 && wanted[i] != UINT16_MAX; i++)
        if (found[i] != wanted[i])
            return found[i] > wanted[i];
    return true;
}

static Object *find_in_program(const MdAssemblyName *name) {
    const LoaderHost *host = &runtime_loader.host;
    bool is_neutral = !*name->culture || strcmp(name->culture, "neutral") == 0;
    Module *module = host->find_module(host->context, name->name, is_neutral ? NULL : name->culture);
    if (!module)
        return NULL;
    bool was_loaded = is_loaded(module);
    OR_THROW(module_open, module);
    if (!was_loaded)
        announce(module);
    MdAssemblyName found = md_assembly_name(module_metadata(module));
    return satisfies_version(found.version, name->version) ? runtime_assembly_object(module) : NULL;
}

static Object *ask_context(Binding *resolver, GcHandle context, const MdAssemblyName *name) {
    Object *(*resolve)(GcHandle, Object *) = bound_entry(resolver);
    return resolve(context, reflection_assembly_name(name));
}

/* A context's own Load comes first, then the default context and its event, and then the context's event. */
static Object *find_in_context(GcHandle context, const MdAssemblyName *name) {
    GcHandle fallback = LOAD_ACQUIRE(default_context);
    bool is_custom = context && context != fallback;
    Object *assembly = is_custom ? ask_context(&resolve_by_override, context, name) : NULL;
    if (!assembly)
        assembly = find_in_program(name);
    if (!assembly && fallback)
        assembly = ask_context(&resolve_by_event, fallback, name);
    if (!assembly && is_custom)
        assembly = ask_context(&resolve_by_event, context, name);
    return assembly;
}

static String *display_name(const MdAssemblyName *name) {
    Text text = {0};
    md_append_display_name(&text, name);
    return reflection_string(&text);
}

static _Noreturn void throw_not_found(String *name) {
    Text text = {0};
    text_append(&text, "Could not load file or assembly '");
    runtime_append_string(&text, name);
    text_append(&text, "'. The system cannot find the file specified.\n");
    runtime_throw_described(ERROR_FILE_NOT_FOUND, reflection_string(&text), name);
}

void reflection_assembly_load(const AssemblyNameParts *parts, Object **requester, const StackMark *mark,
                              int32_t must_exist, Object **context, Object **result) {
    if (!parts->name)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Format_StringZeroLength", NULL);
    MdAssemblyName wanted = reflection_name_from_parts(parts);
    *result = find_in_context(*context ? FIELD_OF(GcHandle, *context, context_binder) : NULL, &wanted);
    if (*result)
        return;

    Method *caller = *requester || *context || !mark ? NULL : reflection_find_caller(*mark);
    String *name = display_name(&wanted);
    Object *(*ask_domain)(Object *, String *) = bound_entry(&on_assembly_resolve);
    *result = ask_domain(caller ? runtime_assembly_object(method_module(caller)) : *requester, name);
    if (!*result && must_exist)
        throw_not_found(name);
}

// clang-format off
ENTRY_POINT_AREA(load_context,
    QCALL("AssemblyNative_InitializeAssemblyLoadContext", reflection_context_create),
    QCALL("AssemblyNative_PrepareForAssemblyLoadContextRelease", reflection_context_release),
    QCALL("AssemblyNative_GetLoadContextForAssembly", reflection_context_of_assembly),
    FCALL(LOAD_CONTEXT, "IsTracingEnabled", reflection_context_ignore),
    QCALL("MultiCoreJIT_InternalSetProfileRoot", reflection_context_ignore),
    QCALL("MultiCoreJIT_InternalStartProfile", reflection_context_ignore),
    FCALL("System.Reflection.RuntimeAssembly", "GetIsDynamic", reflection_assembly_is_dynamic),
    QCALL("AssemblyNative_GetAssemblyCount", reflection_assembly_count),
    QCALL("AssemblyNative_GetLoadedAssemblies", reflection_loaded_assemblies),
    QCALL("AssemblyNative_InternalLoad", reflection_assembly_load));
// clang-format on
