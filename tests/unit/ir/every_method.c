#include "ir/every_method.h"

#include "corelib/corelib.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "types/cast.h"

#include <string.h>

static const char *no_setting(UNUSED void *context, UNUSED const char *name) {
    return NULL;
}

const IrEnvironment test_environment = {.find_native = corelib_find_native, .find_setting = no_setting};

/* `argument` for every parameter, or placeholders when that is NULL. */
static TypeList arguments_of(Type *argument, uint32_t first, uint32_t count) {
    TypeList list = {.items = loader_allocate(test_loader(), count * sizeof(Type *)), .count = count};
    for (uint32_t i = 0; i < count; i++)
        list.items[i] = argument ? argument : type_placeholder(test_loader(), first + i);
    return list;
}

static void visit_type(MethodVisitor *visit, void *context, Module *module, MdToken token, Type *argument) {
    const MdImage *image = module_metadata(module);
    Error error;
    Type *type = type_from_definition(module, token, &error);
    if (type && type->argument_count)
        type = type_instantiate(type, arguments_of(argument, 0, type->argument_count), &error);
    bool is_loaded = type && type_load(type, &error);
    if (argument && (!is_loaded || !type_check_constraints(type, &error)))
        return;
    if (!is_loaded)
        fail_msg("%s", error.message);
    MD_EACH (row, md_methods(image, token)) {
        Method *method = method_from_definition(type, row, &error);
        if (method && method->argument_count)
            method = method_instantiate(method, arguments_of(argument, type->argument_count, method->argument_count),
                                        &error);
        if (!method)
            fail_msg("%s", error.message);
        bool is_generic = type->argument_count || method->argument_count;
        if (md_get(image, row, MD_METHOD_DEF_RVA) &&
            (!argument || (is_generic && method_check_constraints(method, &error))))
            visit(context, method);
    }
}

void test_each_framework_method(Type *argument, MethodVisitor *visit, void *context) {
    Arena arena = {0};
    Names files = file_list(&arena, fixture_framework_directory());
    ARRAY_EACH (file, &files) {
        const char *extension = strrchr(*file, '.');
        if (!extension || strcmp(extension, ".dll") != 0)
            continue;
        Module *module = test_module(arena_format(&arena, "%.*s", (int)(extension - *file), *file));
        MD_EACH (type, md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF))
            visit_type(visit, context, module, type, argument);
    }
    arena_free(&arena);
}
