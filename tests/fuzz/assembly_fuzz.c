/* What an assembly means: loads each type, finds what its virtual calls reach, and translates each method. */
#include "fuzz.h"
#include "ir/text.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "types/dispatch.h"

static Bytes *files;

int LLVMFuzzerInitialize(UNUSED int *count, UNUSED char ***arguments) {
    const ProjectFiles *assemblies = &fuzz_project()->assemblies;
    files = memory_allocate(assemblies->count * sizeof *files);
    Error error;
    for (uint32_t i = 0; i < assemblies->count; i++)
        if (!file_map(assemblies->items[i].path, &files[i], &error))
            fatal("%s", error.message);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_in_place(data, size, most, seed);
}

static void dispatch_methods_of(Type *receiver, Type *declarer) {
    Error error;
    MD_EACH (token, declarer->module->is_framework ? (MdRange){0}
                                                   : md_methods(module_metadata(declarer->module), declarer->token)) {
        Method *method = method_from_definition(declarer, token, &error);
        if (method && method_is_virtual(method) && !method->argument_count)
            type_dispatch(receiver, method, &error);
    }
}

static void use_type(Module *module, MdToken token, Type *argument) {
    Type *type = fuzz_load_type(module, token, argument);
    if (!type || (argument && !type->argument_count))
        return;
    Error error;
    FieldList fields = type_fields(type);
    for (uint32_t i = 0; i < fields.count; i++)
        field_type(&fields.items[i], &error);
    for (Type *ancestor = type; ancestor && !type_has(type, TRAIT_INTERFACE); ancestor = ancestor->parent)
        dispatch_methods_of(type, ancestor);
    for (uint32_t i = 0; i < type_interfaces(type).count && !type_has(type, TRAIT_INTERFACE); i++)
        dispatch_methods_of(type, type_interfaces(type).items[i]);
    MD_EACH (row, md_methods(module_metadata(module), token)) {
        Method *method = fuzz_load_method(type, row, argument);
        if (!method)
            continue;
        IrFunction *function = ir_import(&fuzz_environment, method);
        if (!ir_verify(function, &error))
            fatal("%s (%s)", error.message, error.detail);
        ir_function_free(function);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    files[0] = (Bytes){data, size};
    ProjectLoader loader;
    Error error;
    if (!project_loader_start_with(&loader, fuzz_project(), target_current(), files, &error))
        fatal("%s", error.message);
    Module *module = &loader.modules[0];
    if (size && module_open(module, &error)) {
        MD_EACH (token, md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF)) {
            use_type(module, token, NULL);
            use_type(module, token, loader_known(&loader.loader, KNOWN_INT32));
        }
    }
    project_loader_stop(&loader);
    return 0;
}
