/* Binding a name to an assembly, for Assembly.Load and for references alike, in the order of `dotnet`:
 *
 *   1. what the name was bound to before, and the assemblies that the context holds
 *   2. the context's Load, and then steps 1 to 4 in the default context
 *   3. for a satellite, the folder of its culture beside its parent
 *   4. the context's Resolving event
 *   5. AppDomain.AssemblyResolve, whose answer is not remembered */
#include "corelib/loading/internal.h"

#include "support/hash.h"

#include <string.h>
#include <strings.h>

BIND_METHOD(make_default_context, LOAD_CONTEXT, "InitializeDefaultContext", "");
BIND_METHOD(resolve_by_override, LOAD_CONTEXT, "Resolve", "IntPtr,AssemblyName");
BIND_METHOD(resolve_satellite, LOAD_CONTEXT, "ResolveSatelliteAssembly", "IntPtr,AssemblyName");
BIND_METHOD(resolve_by_event, LOAD_CONTEXT, "ResolveUsingResolvingEvent", "IntPtr,AssemblyName");
BIND_METHOD(on_assembly_resolve, LOAD_CONTEXT, "OnAssemblyResolve", "RuntimeAssembly,String");

#define NOT_SUPPORTED_EXCEPTION "System.NotSupportedException"

typedef struct Request {
    LoadContext *context;
    MdAssemblyName name;
    Module *requester;        /* may be NULL */
    const char *display_name; /* in scratch memory */
    Module *found;
} Request;

typedef struct Answer {
    Module *module;
    char display_name[];
} Answer;

static bool answers(const void *answer, const void *display_name) {
    return strcmp(((const Answer *)answer)->display_name, display_name) == 0;
}

static Module *recall(const Request *request) {
    lock_acquire(&loading_lock);
    const Answer *answer =
        map_find(&request->context->answers, hash_string(request->display_name), answers, request->display_name);
    lock_release(&loading_lock);
    return answer ? answer->module : NULL;
}

/* Of two threads that bind one name, the first decides. */
static Module *remember(const Request *request, Module *found) {
    LoadContext *context = request->context;
    lifetime_need(context->lifetime, found->lifetime);
    lock_acquire(&loading_lock);
    Module *earlier = recall(request);
    if (!earlier) {
        size_t size = strlen(request->display_name) + 1;
        Answer *answer = runtime_allocate(context->lifetime, sizeof *answer + size);
        answer->module = found;
        memcpy(answer->display_name, request->display_name, size);
        map_add(&context->answers, hash_string(request->display_name), answer);
    }
    lock_release(&loading_lock);
    return earlier ? earlier : found;
}

/* The first part that is not given ends the comparison. */
static bool satisfies_version(const uint16_t found[4], const uint16_t wanted[4]) {
    for (size_t i = 0; i < 4 && wanted[i] != UINT16_MAX; i++)
        if (found[i] != wanted[i])
            return found[i] > wanted[i];
    return true;
}

static Module *find_held(LoadContext *context, const MdAssemblyName *name) {
    Module *module = loading_find(context, name);
    if (!module)
        return NULL;
    loading_use(module);
    return satisfies_version(md_assembly_name(module_metadata(module)).version, name->version) ? module : NULL;
}

static Module *ask(Binding *resolver, const LoadContext *context, const MdAssemblyName *name) {
    GcHandle object = LOAD_ACQUIRE(context->object);
    if (!object || !*object)
        return NULL;
    Object *(*resolve)(GcHandle, Object *) = bound_entry(resolver);
    Object *assembly = resolve(object, reflection_assembly_name(name));
    Module *module = assembly ? runtime_module_from_assembly(assembly) : NULL;
    if (module && module->is_dynamic)
        runtime_throw_new("System.InvalidOperationException",
                          "Dynamically emitted assemblies are unsupported during host-based resolution.");
    if (module && module->lifetime && !context->lifetime)
        runtime_throw_resource(NOT_SUPPORTED_EXCEPTION, "NotSupported_CollectibleBoundNonCollectible", NULL);
    return module;
}

static Module *ask_for_satellite(const LoadContext *context, const MdAssemblyName *name) {
    if (!*name->culture)
        return NULL;
    ((void (*)(void))bound_entry(&make_default_context))();
    return ask(&resolve_satellite, context, name);
}

static Module *search(LoadContext *context, const MdAssemblyName *name) {
    Module *module = find_held(context, name);
    if (!module && context != &loading_default_context) {
        module = ask(&resolve_by_override, context, name);
        if (!module && !*name->culture)
            module = search(&loading_default_context, name);
        else if (!module)
            module = find_held(&loading_default_context, name);
    }
    if (!module)
        module = ask_for_satellite(context, name);
    return module ? module : ask(&resolve_by_event, context, name);
}

static void search_context(void *argument) {
    Request *request = argument;
    Module *found = search(request->context, &request->name);
    request->found = found ? remember(request, found) : NULL;
}

static void ask_domain(void *argument) {
    Request *request = argument;
    Object *(*raise)(Object *, String *) = bound_entry(&on_assembly_resolve);
    Object *assembly = raise(request->requester ? runtime_assembly_object(request->requester) : NULL,
                             runtime_string_from_utf8(request->display_name));
    Module *module = assembly ? runtime_module_from_assembly(assembly) : NULL;
    if (module && module->lifetime)
        runtime_throw_resource(NOT_SUPPORTED_EXCEPTION, "NotSupported_CollectibleAssemblyResolve", NULL);
    request->found = module;
}

/* No resolver sees CoreLib, or its satellites, which the resolver's own messages might need. */
static bool is_corelib(const MdAssemblyName *name) {
    const char *corelib = runtime_loader.corelib->name;
    size_t length = strlen(corelib);
    return strncasecmp(name->name, corelib, length) == 0 &&
           (!name->name[length] || strcasecmp(name->name + length, ".resources") == 0);
}

/* Returns the exception that stopped the search, or NULL. */
static Object *run_resolvers(Request *request) {
    if (is_corelib(&request->name)) {
        request->found = loading_find(&loading_default_context, &request->name);
        return NULL;
    }
    Object *cause = runtime_try(search_context, request);
    if (request->found || (cause && !loading_is_not_found(cause)))
        return cause;
    Object *later = runtime_try(ask_domain, request);
    return later ? later : cause;
}

static Object *describe_absence(String *display_name, const MdAssemblyName *name) {
    const char *trimmed = *name->culture ? NULL : runtime.program->trimmed_names;
    for (; trimmed && *trimmed; trimmed += strlen(trimmed) + 1) {
        if (strcasecmp(trimmed, name->name) != 0)
            continue;
        Text text = {0};
        text_append(&text, "Could not load file or assembly '");
        runtime_append_string(&text, display_name);
        text_format(&text, "'. It was trimmed from this executable; build with '--keep %s'.", trimmed);
        return loading_failure_saying(runtime_string_from_text(&text), display_name, HRESULT_FILE_NOT_FOUND, NULL);
    }
    return loading_failure(display_name, HRESULT_FILE_NOT_FOUND, NULL);
}

static Module *bind(Request *request, bool must_exist) {
    Text text = {0};
    md_append_display_name(&text, &request->name);
    request->display_name = reflection_keep_text(&text);
    Module *known = recall(request);
    if (known)
        return known;
    Object *cause = run_resolvers(request);
    if (request->found)
        return request->found;
    if (!must_exist && (!cause || loading_is_not_found(cause)))
        return NULL;
    String *name = runtime_string_from_utf8(request->display_name);
    runtime_throw(cause ? loading_wrap_failure(name, cause) : describe_absence(name, &request->name));
}

static void bind_reference(void *argument) {
    Request *request = argument;
    request->found = bind(request, true);
}

/* The context keeps it, since its cause may lead back to the context. */
static void keep_failure(LoadContext *context, Object *failure) {
    lock_acquire(&loading_lock);
    if (!context->failure)
        context->failure = runtime_allocate_roots(context->lifetime, sizeof(Object *));
    *context->failure = failure;
    lock_release(&loading_lock);
    runtime_note_error_source(failure);
}

Module *loading_ask_for_reference(UNUSED void *unused, Module *module, MdToken reference, Error *error) {
    Request request = {.context = loading_context_of(module),
                       .name = md_assembly_ref_name(module_metadata(module), reference),
                       .requester = module};
    Object *failure = runtime_try(bind_reference, &request);
    if (!failure)
        return request.found;
    keep_failure(request.context, failure);
    loading_describe_failure(failure, error);
    error_set_subject(error, request.display_name ? request.display_name : request.name.name);
    return NULL;
}

void loading_load_by_name(const AssemblyNameParts *parts, Object **requester, const StackMark *mark, int32_t must_exist,
                          Object **context, Object **result) {
    if (!parts->name)
        runtime_throw_resource(ARGUMENT_EXCEPTION, "Format_StringZeroLength", NULL);
    Request request = {.name = reflection_name_from_parts(parts)};
    Method *caller = *requester || *context || !mark ? NULL : reflection_find_caller(*mark);
    request.requester = *requester ? runtime_module_from_assembly(*requester) : caller ? method_module(caller) : NULL;
    request.context =
        request.requester && !*context ? loading_context_of(request.requester) : loading_context_from_object(*context);
    Module *module = bind(&request, must_exist);
    *result = module ? runtime_assembly_object(module) : NULL;
}

ENTRY_POINT_AREA(binder, QCALL("AssemblyNative_InternalLoad", loading_load_by_name));
