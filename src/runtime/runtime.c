#include "runtime/runtime.h"

#include "platform/cpu_level.h"
#include "platform/fault.h"
#include "platform/file.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/fatal.h"
#include "runtime/image.h"
#include "runtime/image_format.h"
#include "runtime/statics.h"
#include "runtime/threads/managed_thread.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

Runtime runtime;
Loader runtime_loader;

BIND_FIELD(empty_string, "System.String", "Empty");
BIND_METHOD(on_process_exit, "System.AppContext", "OnProcessExit", "");

static Module *find_module(UNUSED void *context, const char *name, const char *culture) {
    const Program *program = runtime.program;
    for (Module *module = program->modules; module != program->modules + program->module_count; module++)
        if (strcasecmp(module->name, name) == 0 &&
            strcasecmp(module->culture ? module->culture : "", culture ? culture : "") == 0)
            return module;
    return NULL;
}

static bool read_module(UNUSED void *context, Module *module, Error *error) {
    if (module->path)
        return file_map(module->path, &module->bytes, error);
    return error_set(error, ERROR_FILE_NOT_FOUND, "The assembly '%s' is not part of this executable.", module->name);
}

static void type_loaded(UNUSED void *context, Type *type) {
    runtime_prepare_dispatch(type);
}

void runtime_start(void) {
    /* An interpreted frame is about this much larger than a compiled one, and the program may recurse as deeply. */
    enum { INTERPRETED_FRAME_FACTOR = 4 };
    const Image *image = runtime.program->image;
    if (runtime.is_guest)
        thread_become_guest();
    if (!image || image->expects_interpreting)
        thread_enlarge_stacks(INTERPRETED_FRAME_FACTOR);
    if (!runtime.is_guest) {
        runtime_catch_fatal_signals();
        /* A stack overflow is reported on the spare stack. */
        runtime_add_thread_hooks((ThreadHooks){fault_add_spare_stack, fault_remove_spare_stack});
    }
    runtime_add_thread_hooks((ThreadHooks){runtime_watch_collectible_frames, runtime_free_thread_statics});
    gc_start();
    image_start();
    LoaderHost host = {.find_module = find_module,
                       .read_module = read_module,
                       .ask_for_reference = runtime.ask_for_reference,
                       .ask_for_type = runtime.ask_for_type,
                       .type_loaded = type_loaded};
    if (runtime.program->image) {
        host.find_prebuilt_type = image_find_type;
        host.find_prebuilt_method = image_find_method;
    }
    uint32_t cpu_level = runtime.program->image ? runtime.program->image->cpu_level : cpu_level_current();
    Error error;
    const Target *target = target_at_level(target_current(), cpu_level);
    ASSERT(target->keeps_memory_order == CPU_KEEPS_MEMORY_ORDER);
    if (!loader_start(&runtime_loader, target, host, &error))
        fatal("%s", error.message);
    for (KnownType known = 0; known < KNOWN_TYPE_COUNT; known++)
        runtime_loader.known[known] = image_ask(QUESTION_KNOWN_TYPE, known);
    runtime_start_main_thread();
    gc_store(bound_static(&empty_string), runtime_intern_utf16("", 0));
}

bool runtime_program_has(const Module *module) {
    const Program *program = runtime.program;
    return (uintptr_t)module - (uintptr_t)program->modules < program->module_count * sizeof(Module);
}

const char *runtime_setting(const char *name) {
    const Program *program = runtime.program;
    for (uint32_t i = 0; i < program->setting_count; i++)
        if (strcmp(program->settings[i].name, name) == 0)
            return program->settings[i].value;
    return NULL;
}

Type *runtime_load(Type *type) {
    OR_THROW(type_load, type);
    return type;
}

Type *runtime_make_type(TypeKind kind, Type *element, uint32_t rank) {
    Type *type = OR_THROW(type_make, kind, element, rank);
    return runtime_load(type);
}

const Signature *runtime_signature(Method *method) {
    return OR_THROW(method_signature, method);
}

static void run_exit_handlers(UNUSED void *context) {
    ((void (*)(void))bound_entry(&on_process_exit))();
}

/* Windows ends the other threads first. If one of those were collecting, and had suspended this one, it would stay so.
 */
static _Noreturn void end_process(int status) {
    gc_enter_native();
    exit(status);
}

/* Handlers run as the finalizer thread, so an exit from that thread runs none. They may change the status.
 * Any other thread that comes second waits for the end. */
void runtime_exit(int status) {
    static uint32_t is_exiting;
    if (runtime_this_thread == runtime_finalizer_record())
        end_process(status);
    if (__atomic_exchange_n(&is_exiting, true, __ATOMIC_ACQ_REL)) {
        gc_enter_native();
        for (;;)
            thread_wait(&is_exiting, true, NO_DEADLINE);
    }
    runtime.exit_code = status;
    runtime_run_on_finalizer_thread(run_exit_handlers, NULL);
    end_process(runtime.exit_code);
}
