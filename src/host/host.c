#include "host/host.h"

#include "corelib/corelib.h"
#include "corelib/emit/emit.h"
#include "corelib/loading/loading.h"
#include "corelib/reflection/location.h"
#include "gc/control.h"
#include "host/recording.h"
#include "interp/interp.h"
#include "metadata/attribute.h"
#include "metadata/packed.h"
#include "platform/file.h"
#include "platform/system.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/image.h"
#include "runtime/method.h"
#include "runtime/statics.h"
#include "runtime/threads/injection.h"
#include "runtime/threads/managed_thread.h"
#include "support/unicode.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

BIND_METHOD(set_up_context, "System.AppContext", "Setup", "Char**,Char**,Int32");
BIND_METHOD(start_event_sources, "System.Diagnostics.Tracing.EventSource", "InitializeDefaultEventSources", "");
BIND_METHOD(set_command_line, "System.Environment", "InitializeCommandLineArgs", "Char*,Int32,Char**");

typedef ARRAY(uint16_t *) WideStrings;

typedef struct Properties {
    Arena *arena;
    WideStrings names;
    WideStrings values;
} Properties;

static uint16_t *widen(Arena *arena, const char *text) {
    size_t size = strlen(text);
    uint16_t *wide = ARENA_ARRAY(arena, uint16_t, size + 1);
    utf8_to_utf16(text, size, wide);
    return wide;
}

static void add_property(Properties *properties, const char *name, const char *value) {
    ARRAY_PUSH(properties->arena, &properties->names, widen(properties->arena, name));
    ARRAY_PUSH(properties->arena, &properties->values, widen(properties->arena, value));
}

static void add_host_property(Properties *properties, const char *name, const char *value) {
    if (!runtime_setting(name))
        add_property(properties, name, value);
}

static void add_assembly_paths(Properties *properties, const Program *program) {
    Text paths = {0};
    for (const Module *module = program->modules; module != program->modules + program->module_count; module++) {
        if (module->culture)
            continue;
        text_append(&paths, paths.size ? PATH_LIST_SEPARATOR : "");
        reflection_write_location(&paths, module);
    }
    add_host_property(properties, "TRUSTED_PLATFORM_ASSEMBLIES", text_string(&paths));
    text_free(&paths);
}

/* A shared framework's lies in NAME/VERSION/NAME.deps.json. */
static const char *framework_deps_file(Arena *arena, const Module *module) {
    const char *directory = path_directory(arena, module->path);
    return arena_format(arena, "%s/%s.deps.json", directory, path_name(path_directory(arena, directory)));
}

/* The build copies the frameworks' files along with the application's, when the program reads them. */
static void add_copied_deps_files(Properties *properties, const char *own) {
    Arena *arena = properties->arena;
    const char *web = path_join(arena, runtime.base_directory, "Microsoft.AspNetCore.App.deps.json");
    const char *base = path_join(arena, runtime.base_directory, "Microsoft.NETCore.App.deps.json");
    bool has_base = file_exists(own) && file_exists(base);
    const char *files = has_base && file_exists(web) ? arena_format(arena, "%s;%s", own, web) : own;
    add_host_property(properties, "APP_CONTEXT_DEPS_FILES", has_base ? arena_format(arena, "%s;%s", files, base) : own);
    add_host_property(properties, "FX_DEPS_FILE", has_base ? base : "");
}

/* The application's, and then those of its frameworks. */
static void add_deps_files(Properties *properties, const Program *program) {
    Arena *arena = properties->arena;
    const char *files = arena_format(arena, "%s%s.deps.json", runtime.base_directory, program->modules[0].name);
    const Module *corelib = runtime_loader.corelib;
    if (!corelib->path) {
        add_copied_deps_files(properties, files);
        return;
    }
    const char *base = framework_deps_file(arena, corelib);
    size_t base_length = (size_t)(path_name(base) - base);
    for (const Module *module = program->modules; module != program->modules + program->module_count; module++) {
        if (!module->is_framework || strncmp(module->path, base, base_length) == 0)
            continue;
        const char *file = framework_deps_file(arena, module);
        if (!strstr(files, file) && file_exists(file))
            files = arena_format(arena, "%s;%s", files, file);
    }
    bool is_shared = file_exists(base);
    add_host_property(properties, "APP_CONTEXT_DEPS_FILES",
                      is_shared ? arena_format(arena, "%s;%s", files, base) : files);
    add_host_property(properties, "FX_DEPS_FILE", is_shared ? base : "");
}

static void set_up_properties(Arena *arena, const Program *program) {
    Properties properties = {.arena = arena};
    for (uint32_t i = 0; i < program->setting_count; i++)
        add_property(&properties, program->settings[i].name, program->settings[i].value);
    add_host_property(&properties, "APP_CONTEXT_BASE_DIRECTORY", runtime.base_directory);
    add_host_property(&properties, "RUNTIME_IDENTIFIER", runtime_loader.target->runtime_identifier);
    add_host_property(&properties, "NATIVE_DLL_SEARCH_DIRECTORIES", runtime.base_directory);
    add_host_property(&properties, "PLATFORM_RESOURCE_ROOTS", "");
    add_host_property(&properties, "PROBING_DIRECTORIES", "");
    add_assembly_paths(&properties, program);
    add_deps_files(&properties, program);
    void (*set_up)(uint16_t **, uint16_t **, uint32_t) = bound_entry(&set_up_context);
    set_up(properties.names.items, properties.values.items, properties.names.count);
}

/* Returns Main's arguments. */
static Array *set_up_command_line(Arena *arena, const char *path, int count, char *const *arguments) {
    WideStrings wide = {0};
    for (int i = 0; i < count; i++)
        ARRAY_PUSH(arena, &wide, widen(arena, arguments[i]));
    Array *(*set)(uint16_t *, int32_t, uint16_t **) = bound_entry(&set_command_line);
    return set(widen(arena, path), count, wide.items);
}

static void start_tracing(void) {
    const char *is_supported = runtime_setting("System.Diagnostics.Tracing.EventSource.IsSupported");
    if (!is_supported || strcasecmp(is_supported, "false") != 0)
        ((void (*)(void))bound_entry(&start_event_sources))();
}

static bool is_valid_main(const Method *method, const Signature *signature) {
    const Type *parameter = signature->parameters.count ? signature->parameters.items[0] : NULL;
    bool takes_strings = signature->parameters.count == 1 && parameter->kind == TYPE_VECTOR &&
                         type_is(type_element(parameter), KNOWN_STRING);
    const Type *result = signature->result;
    return method_is_static(method) && !(method->traits & TRAIT_OPEN) && (!parameter || takes_strings) &&
           (type_is(result, KNOWN_VOID) || result->scalar == SCALAR_INT32);
}

static Method *find_main(Module *module) {
    Error error;
    if (!module_open(module, &error))
        runtime_throw_error(&error);
    MdToken token = md_entry_point(module_metadata(module));
    if (!token)
        runtime_throw_new("System.MissingMethodException", "Entry point not found in assembly '%s'.", module->name);
    Method *method = image_ask(QUESTION_MAIN, 0);
    if (!method)
        method = resolve_method(module, token, (GenericContext){0}, &error);
    if (!method)
        runtime_throw_error(&error);
    if (!is_valid_main(method, runtime_signature(method)))
        runtime_throw_new("System.MethodAccessException", "Main method for type '%s' has invalid signature.",
                          module->name);
    return method;
}

static void enter_apartment(const Method *main_method) {
    const MdImage *image = module_metadata(method_module(main_method));
    bool is_single = md_find_attribute(image, main_method->token, "System", "STAThreadAttribute");
    runtime_change_apartment(is_single ? APARTMENT_SINGLE : APARTMENT_MULTIPLE);
}

/* An exception that escapes is reported where it is thrown. */
static void run_main(Module *module, Array *arguments) {
    Method *method = find_main(module);
    if (SYSTEM_HAS_APARTMENTS)
        enter_apartment(method);
    runtime_initialize_module(module);
    int32_t result = 0;
    runtime_invoke(method, (void *[]){(void *)&arguments}, &result);
    if (runtime_signature(method)->result->scalar == SCALAR_INT32)
        runtime.exit_code = result;
}

static void write_statistics(void) {
    Text text = {0};
    interp_write_statistics(&text);
    GcFigures heap = gc_figures();
    text_format(&text, "allocated-bytes: %" PRIu64 "\n", heap.allocated);
    text_format(&text, "heap-bytes: %" PRIu64 "\n", heap.in_use);
    text_format(&text, "collections: %" PRIu64 "\n", heap.counts[0]);
    text_format(&text, "full-collections: %" PRIu64 "\n", heap.counts[GC_OLDEST_GENERATION]);
    text_format(&text, "pause-microseconds: %" PRIu64 "\n", heap.total_pause / 1000);
    text_format(&text, "inflated-bytes: %" PRIu64 "\n", packed_inflated_bytes());
    fputs(text_string(&text), stderr);
    text_free(&text);
}

static const char *find_setting(UNUSED void *context, const char *name) {
    return runtime_setting(name);
}

static const char *base_directory_of(Arena *arena, const char *path) {
    return path_join(arena, path_directory(arena, path), "");
}

void host_start(const Program *program, const char *path, bool is_guest) {
    static Arena arena;
    runtime = (Runtime){
        .program = program,
        .is_guest = is_guest,
        .base_directory = base_directory_of(&arena, path),
        .environment = {.find_native = corelib_find_native, .find_setting = find_setting},
        .engine = interp_engine(),
        .ask_for_reference = loading_ask_for_reference,
        .ask_for_type = emit_ask_for_type,
    };
    const char *wants_statistics = getenv("KILN_STATS");
    if (wants_statistics && strcmp(wants_statistics, "1") == 0)
        atexit(write_statistics);
    runtime_plan_injections();
    runtime_start();
    host_start_recording();
    runtime_inject_fault(INJECT_AT_START);
    set_up_properties(&arena, program);
    start_tracing();
}

void host_run(const Program *program, const char *path, int argument_count, char *const *arguments) {
    static Arena arena;
    host_start(program, path, false);
    run_main(&program->modules[0], set_up_command_line(&arena, path, argument_count, arguments));
    runtime_wait_for_foreground_threads();
    runtime_exit(runtime.exit_code);
}
