/* Loads every type of the application, and translates every method, as running it would. */
#include "cli/commands.h"
#include "cli/console.h"
#include "corelib/corelib.h"
#include "ir/import.h"
#include "metadata/tables.h"
#include "platform/cpu_level.h"
#include "project/modules.h"
#include "types/name.h"

typedef struct Checker {
    Console *console;
    IrEnvironment environment;
    Module *module;
    uint32_t problem_count;
} Checker;

/* `member` is a MethodDef or a Field of the type, or 0 for the type itself. */
static void report(Checker *checker, MdToken type, MdToken member, const Error *error) {
    const MdImage *image = module_metadata(checker->module);
    Text name = {0};
    md_append_type_path(&name, image, type, '+'); /* what failed to load may have no Type */
    MdColumn column = md_token_table(member) == MD_TABLE_FIELD ? MD_FIELD_NAME : MD_METHOD_DEF_NAME;
    if (member)
        text_format(&name, ".%s", md_get_string(image, member, column));
    console_report(checker->console, SEVERITY_ERROR, checker->module->path, text_string(&name), error);
    text_free(&name);
    checker->problem_count++;
}

/* Generic code is checked once, with a placeholder for each parameter. */
static TypeList placeholders(Loader *loader, uint32_t first, uint32_t count) {
    TypeList list = {.items = loader_allocate(loader, count * sizeof(Type *)), .count = count};
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = type_placeholder(loader, first + i);
    return list;
}

static Type *load_open_type(Module *module, MdToken token, Error *error) {
    Type *type = type_from_definition(module, token, error);
    if (type && type->argument_count)
        type = type_instantiate(type, placeholders(module->loader, 0, type->argument_count), error);
    return type && type_load(type, error) ? type : NULL;
}

static void check_method(Checker *checker, Type *owner, MdToken token) {
    Error error;
    Method *method = method_from_definition(owner, token, &error);
    if (method && method->argument_count) {
        TypeList arguments = placeholders(type_loader(owner), owner->argument_count, method->argument_count);
        method = method_instantiate(method, arguments, &error);
    }
    if (!method || !method_signature(method, &error)) {
        report(checker, owner->token, token, &error);
        return;
    }
    if (!md_get(module_metadata(checker->module), token, MD_METHOD_DEF_RVA) || method_is_abstract(method))
        return;
    IrFunction *function = ir_import(&checker->environment, method);
    if (function->failure)
        report(checker, owner->token, token, function->failure);
    ir_function_free(function);
}

static void check_type(Checker *checker, MdToken token) {
    Error error;
    Type *type = load_open_type(checker->module, token, &error);
    if (!type) {
        report(checker, token, 0, &error);
        return;
    }
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++) {
        if (!field_type(&fields.items[i], &error))
            report(checker, token, fields.items[i].token, &error);
    }
    MD_EACH (method, md_methods(module_metadata(checker->module), token))
        check_method(checker, type, method);
}

static void check_module(Checker *checker, Module *module) {
    Error error;
    if (!module_open(module, &error)) {
        console_report(checker->console, SEVERITY_ERROR, module->path, NULL, &error);
        checker->problem_count++;
        return;
    }
    checker->module = module;
    MdRange types = md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF);
    for (uint32_t i = 0; i < types.count; i++) {
        console_progress(checker->console, module->name, i, types.count);
        check_type(checker, md_range_at(types, i));
    }
}

static const char *find_setting(void *project, const char *name) {
    return project_setting(project, name);
}

static bool check_project(Console *console, Project *project) {
    ProjectLoader loader;
    Error error;
    if (!project_loader_start(&loader, project, target_at_level(target_current(), cpu_level_current()), &error)) {
        console_report(console, SEVERITY_ERROR, project->assemblies.items[0].path, NULL, &error);
        return false;
    }
    Checker checker = {
        .console = console,
        .environment = {.context = project, .find_native = corelib_find_native, .find_setting = find_setting},
    };
    for (uint32_t i = 0; i < project->assemblies.count; i++) {
        if (i == 0 || !loader.modules[i].is_framework)
            check_module(&checker, &loader.modules[i]);
    }
    console_end_phase(console);
    project_loader_stop(&loader);
    return checker.problem_count == 0;
}

int command_check(const Options *options) {
    Console console = console_open(false);
    Project project;
    bool is_clean = console_open_project(&console, &project, options->project) && check_project(&console, &project);
    project_close(&project);
    return is_clean ? EXIT_DONE : EXIT_BAD_INPUT;
}
