/* AssemblyLoadContexts, and the assemblies that each holds. */
#include "corelib/loading/internal.h"

#include "support/hash.h"

#include <strings.h>

BIND_FIELD(context_binder, LOAD_CONTEXT, "_nativeAssemblyLoadContext");
BIND_METHOD(on_assembly_load, LOAD_CONTEXT, "OnAssemblyLoad", "RuntimeAssembly");

LoadContext loading_default_context;
Lock loading_lock;

/* All that are not the Program's, in the order of their loading. */
static ARRAY(Module *) later_modules;

static void release_context(void *argument) {
    LoadContext *context = argument;
    ARRAY_FREE(&context->modules);
    map_free(&context->answers);
}

LoadContext *loading_context_create(GcHandle object, int32_t is_default, int32_t is_collectible) {
    Lifetime *lifetime = is_collectible ? runtime_lifetime_new(false) : NULL;
    LoadContext *context = is_default ? &loading_default_context : runtime_allocate(lifetime, sizeof *context);
    context->lifetime = lifetime;
    lifetime_adopt(lifetime, context, 0, release_context);
    STORE_RELEASE(context->object, runtime_adopt_handle(lifetime, object));
    runtime_keeper(lifetime);
    return context;
}

/* From here on the context's object lives for as long as its assemblies are in use. It points at the context, so
 * their memory stays for as long as it lives. */
void loading_context_release(LoadContext *context, GcHandle strong_handle) {
    Object *object = *runtime_keep(context->lifetime, *strong_handle);
    gc_handle_free(strong_handle);
    gc_group_release(context->lifetime->group, object);
}

LoadContext *loading_context_of(const Module *module) {
    return module->context ? module->context : &loading_default_context;
}

LoadContext *loading_context_from_object(Object *context_object) {
    return context_object ? FIELD_OF(LoadContext *, context_object, context_binder) : &loading_default_context;
}

/* Null means the default context. */
GcHandle loading_context_of_assembly(QCALL_MODULE(module)) {
    return module->context ? module->context->object : NULL;
}

/* For tracing the binder, which is off, and for profiles of a JIT, which there is not. */
int32_t loading_context_ignore(void) {
    return false;
}

Module *loading_find(LoadContext *context, const MdAssemblyName *name) {
    const char *culture = strcasecmp(name->culture, "neutral") == 0 ? "" : name->culture;
    const LoaderHost *host = &runtime_loader.host;
    Module *found = NULL;
    if (context == &loading_default_context)
        found = host->find_module(host->context, name->name, *culture ? culture : NULL);
    lock_acquire(&loading_lock);
    for (uint32_t i = 0; !found && i < context->modules.count; i++) {
        Module *module = context->modules.items[i];
        if (!strcasecmp(module->name, name->name) && !strcasecmp(module->culture ? module->culture : "", culture))
            found = module;
    }
    lock_release(&loading_lock);
    return found;
}

/* Prebuilt types and code are found by hashes that start from the module's, so no other may share it. */
Module *loading_new_module(const char *name, LoadContext *context, Lifetime *lifetime) {
    static uint32_t count;
    Module *module = runtime_allocate(lifetime, sizeof *module);
    *module = (Module){.loader = &runtime_loader,
                       .name = name,
                       .load_order = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED),
                       .context = context == &loading_default_context ? NULL : context,
                       .lifetime = lifetime};
    module->hash = hash_combine(hash_string(name), module->load_order);
    return module;
}

static void unlist(void *module) {
    lock_acquire(&loading_lock);
    uint32_t kept = 0;
    ARRAY_EACH (other, &later_modules)
        if (*other != module)
            later_modules.items[kept++] = *other;
    later_modules.count = kept;
    lock_release(&loading_lock);
}

void loading_list(Module *module) {
    ARRAY_PUSH(NULL, &later_modules, module);
    lifetime_adopt(module->lifetime, module, 0, unlist);
}

void loading_announce(Module *module) {
    void (*raise)(Object *) = bound_entry(&on_assembly_load);
    raise(runtime_assembly_object(module));
}

Module *loading_new_dynamic(const char *name, Object *context_object, bool is_collectible) {
    LoadContext *context = loading_context_from_object(context_object);
    Lifetime *lifetime = is_collectible && !context->lifetime ? runtime_lifetime_new(false) : context->lifetime;
    Module *module = loading_new_module(name, context, lifetime);
    module->is_dynamic = true;
    return module;
}

bool loading_has_own_lifetime(const Module *module) {
    return module->lifetime != loading_context_of(module)->lifetime;
}

void loading_add_dynamic(Module *module) {
    lock_acquire(&loading_lock);
    loading_list(module);
    lock_release(&loading_lock);
    loading_announce(module);
}

/* One of the Program's assemblies counts as loaded once something has read it or asked for its object. */
static bool is_loaded(Module *module) {
    return LOAD_ACQUIRE(module->details) || LOAD_ACQUIRE(module->state);
}

void loading_use(Module *module) {
    bool was_loaded = is_loaded(module);
    OR_THROW(module_open, module);
    if (!was_loaded)
        loading_announce(module);
}

/* A collectible module stays for as long as the keeper that this stores. False when it has been unloaded. */
static bool hold(const Module *module, Object **keeper) {
    if (!module->lifetime)
        return true;
    gc_store(keeper, gc_group_keeper(module->lifetime->group, NULL));
    return *keeper && !gc_group_has_ended(module->lifetime->group);
}

/* In scratch memory, CoreLib first. They stay loaded for as long as `keepers` is alive. */
static Module **loaded_modules(uint32_t *count, Array **keepers) {
    const Program *program = runtime.program;
    uint32_t room = program->module_count + LOAD_ACQUIRE(later_modules.count);
    Module **modules = reflection_scratch(room * sizeof *modules);
    *keepers = runtime_new_vector_of(runtime_known(KNOWN_OBJECT), room);
    *count = 0;
    modules[(*count)++] = runtime_loader.corelib;
    for (Module *module = program->modules; module != program->modules + program->module_count; module++)
        if (module != runtime_loader.corelib && is_loaded(module))
            modules[(*count)++] = module;
    lock_acquire(&loading_lock);
    for (uint32_t i = 0; i < later_modules.count && *count < room; i++)
        if (hold(later_modules.items[i], (Object **)(*keepers)->data + *count))
            modules[(*count)++] = later_modules.items[i];
    lock_release(&loading_lock);
    return modules;
}

uint32_t loading_assembly_count(void) {
    uint32_t count;
    Array *keepers;
    loaded_modules(&count, &keepers);
    return count;
}

void loading_assemblies(Array **result) {
    uint32_t count;
    Array *keepers;
    Module **modules = loaded_modules(&count, &keepers);
    *result = runtime_new_vector_of(runtime_assembly_object(modules[0])->type, count);
    for (uint32_t i = 0; i < count; i++)
        reflection_set_element(*result, i, runtime_assembly_object(modules[i]));
    gc_keep_alive(keepers);
}

int32_t loading_assembly_is_dynamic(Module *module) {
    return module->is_dynamic;
}

int32_t loading_assembly_is_collectible(QCALL_MODULE(module)) {
    return module->lifetime != NULL;
}

int32_t loading_type_is_collectible(QCALL_TYPE(handle)) {
    return type_has(type_from_handle(handle), TRAIT_COLLECTIBLE);
}

int32_t loading_method_is_collectible(Method *method) {
    return method_lifetime(method) != NULL;
}

Object *loading_method_keeper(Method *method) {
    return runtime_keeper(method_lifetime(method));
}

Object *loading_field_keeper(Field *field) {
    return runtime_keeper(type_lifetime(field->owner));
}

void loading_depend_on_lifetime(Module *module, Lifetime *lifetime) {
    if (lifetime_may_point(module->lifetime, lifetime))
        return;
    if (!module->lifetime)
        runtime_throw_resource("System.NotSupportedException", "NotSupported_CollectibleBoundNonCollectible", NULL);
    lifetime_need(module->lifetime, lifetime);
}

/* An assembly has named the type in a string, and must not outlive it. */
void loading_depend_on_type(QCALL_TYPE(handle), QCALL_MODULE(module)) {
    if (module)
        loading_depend_on_lifetime(module, type_lifetime(type_from_handle(handle)));
}

// clang-format off
ENTRY_POINT_AREA(load_context,
    QCALL("AssemblyNative_InitializeAssemblyLoadContext", loading_context_create),
    QCALL("AssemblyNative_PrepareForAssemblyLoadContextRelease", loading_context_release),
    QCALL("AssemblyNative_GetLoadContextForAssembly", loading_context_of_assembly),
    FCALL(LOAD_CONTEXT, "IsTracingEnabled", loading_context_ignore),
    QCALL("MultiCoreJIT_InternalSetProfileRoot", loading_context_ignore),
    QCALL("MultiCoreJIT_InternalStartProfile", loading_context_ignore),
    QCALL("AssemblyNative_GetAssemblyCount", loading_assembly_count),
    QCALL("AssemblyNative_GetLoadedAssemblies", loading_assemblies),
    FCALL("System.Reflection.RuntimeAssembly", "GetIsDynamic", loading_assembly_is_dynamic),
    QCALL("AssemblyNative_GetIsCollectible", loading_assembly_is_collectible),
    QCALL("RuntimeTypeHandle_IsCollectible", loading_type_is_collectible),
    QCALL("RuntimeMethodHandle_GetIsCollectible", loading_method_is_collectible),
    FCALL("System.RuntimeMethodHandle", "GetLoaderAllocatorInternal", loading_method_keeper),
    FCALL("System.RuntimeFieldHandle", "GetLoaderAllocatorInternal", loading_field_keeper),
    QCALL("RuntimeTypeHandle_RegisterCollectibleTypeDependency", loading_depend_on_type));
// clang-format on
