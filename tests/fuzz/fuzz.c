#include "fuzz.h"

#include "corelib/corelib.h"
#include "ir/text.h"
#include "metadata/reader.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "platform/file.h"
#include "support/hash.h"
#include "types/cast.h"

#include <inttypes.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

size_t fuzz_mutate_in_place(uint8_t *data, size_t size, size_t most, unsigned seed) {
    enum { WINDOW = 8, ONE_MOVE_IN = 32 };
    uint64_t random = hash_combine(seed, size);
    if (size <= WINDOW || random % ONE_MOVE_IN == 0)
        return LLVMFuzzerMutate(data, size, most);
    LLVMFuzzerMutate(data + (random >> 8) % (size - WINDOW), WINDOW, WINDOW);
    return size;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    if (!value)
        fatal("%s is not set; use `scripts/dev fuzz`", name);
    return value;
}

const Project *fuzz_project(void) {
    static Project project;
    Error error;
    if (!project.directory &&
        !project_open(&project, &(ProjectOptions){.input = variable("KILN_FUZZ_PROGRAM")}, &error))
        fatal("%s", error.message);
    return &project;
}

static Optimiser *optimiser;

ProjectLoader *fuzz_loader(void) {
    enum { MOST_USES = 5000 };
    static ProjectLoader loader;
    static uint64_t uses;
    if (uses++ % MOST_USES)
        return &loader;
    if (loader.project) {
        optimiser_free(optimiser);
        project_loader_stop(&loader);
    }
    optimiser = optimiser_new(&fuzz_environment);
    Error error;
    if (!project_loader_start(&loader, fuzz_project(), target_current(), &error))
        fatal("%s", error.message);
    return &loader;
}

static TypeList arguments_of(Loader *loader, Type *argument, uint32_t first, uint32_t count) {
    TypeList list = {.items = loader_allocate(loader, count * sizeof(Type *)), .count = count};
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = argument ? argument : type_placeholder(loader, first + i);
    return list;
}

Type *fuzz_load_type(Module *module, MdToken token, Type *argument) {
    Error error;
    Type *type = type_from_definition(module, token, &error);
    if (type && type->argument_count)
        type = type_instantiate(type, arguments_of(module->loader, argument, 0, type->argument_count), &error);
    return type && type_load(type, &error) && (!argument || type_check_constraints(type, &error)) ? type : NULL;
}

Method *fuzz_load_method(Type *owner, MdToken token, Type *argument) {
    Error error;
    Method *method = method_from_definition(owner, token, &error);
    if (method && method->argument_count) {
        TypeList arguments = arguments_of(type_loader(owner), argument, owner->argument_count, method->argument_count);
        method = method_instantiate(method, arguments, &error);
    }
    return method && method_signature(method, &error) && !method_is_abstract(method) ? method : NULL;
}

Method *fuzz_choose_method(Bytes *input) {
    ProjectLoader *loader = fuzz_loader();
    MdReader reader = md_reader(*input);
    Module *module = &loader->modules[md_read_u16(&reader) % loader->project->assemblies.count];
    uint16_t row = md_read_u16(&reader);
    *input = md_reader_rest(&reader);
    Error error;
    if (reader.failed || module->is_framework || !module_open(module, &error))
        return NULL;
    MdToken token = md_token(MD_TABLE_METHOD_DEF, row), owner = md_owner(module_metadata(module), token);
    Type *type = owner ? fuzz_load_type(module, owner, NULL) : NULL;
    return type ? fuzz_load_method(type, token, NULL) : NULL;
}

void fuzz_each_method(void (*seed)(Module *module, MdToken method)) {
    ProjectLoader *loader = fuzz_loader();
    for (Module *module = loader->modules; module < loader->modules + loader->project->assemblies.count; module++)
        if (!module->is_framework)
            MD_EACH (method, md_all_rows(module_metadata(module), MD_TABLE_METHOD_DEF))
                seed(module, method);
}

void fuzz_add_seed(Module *module, MdToken method, Bytes content) {
    const ProjectLoader *loader = module->loader->host.context;
    Text seed = {0}, path = {0};
    md_write_u32(&seed, (uint32_t)(module - loader->modules) | md_token_row(method) << 16);
    md_write_bytes(&seed, content);
    text_format(&path, "%s/%016" PRIx64, variable("KILN_FUZZ_CORPUS"), hash_bytes(content.data, content.size));
    Error error;
    if (!file_write(text_string(&path), text_bytes(&seed), FILE_PLAIN, &error))
        fatal("%s", error.message);
    text_free(&seed);
    text_free(&path);
}

static const char *no_setting(UNUSED void *context, UNUSED const char *name) {
    return NULL;
}

const IrEnvironment fuzz_environment = {.find_native = corelib_find_native, .find_setting = no_setting};

static void verify(const IrFunction *function) {
    Error error;
    if (!ir_verify(function, &error))
        fatal("%s (%s)", error.message, error.detail);
}

void fuzz_optimise(IrFunction *imported) {
    verify(imported);
    optimise_function(optimiser, imported, OPT_HOT);
    verify(imported);
    ir_function_free(imported);
}
