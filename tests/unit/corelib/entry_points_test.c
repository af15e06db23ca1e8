/* Checks the table of entry points, and the bindings, against the installed CoreLib. */
#include "common/fixtures.h"
#include "corelib/areas.h"
#include "corelib/corelib.h"
#include "metadata/tables.h"
#include "project/modules.h"
#include "runtime/binding.h"
#include "support/map.h"
#include "types/name.h"

#include <stdio.h>
#include <string.h>

#define DECLARE_AREA(area) extern const EntryPointArea corelib_area_##area;
#define AREA_ADDRESS(area) &corelib_area_##area,
CORELIB_AREAS(DECLARE_AREA)
static const EntryPointArea *const areas[] = {CORELIB_AREAS(AREA_ADDRESS)};

/* A patch release has this either as an FCall or as a QCall, and the table has both. */
static const char *const optional_entries[] = {"GetMarshalAs", "MetadataImport_GetMarshalAs"};

static Project project;
static ProjectLoader loader;
static Map matches_of_kind[2]; /* by NativeFunction: a Method with IL that it replaces, and one with none */
static Text unimplemented;

static bool is_entry_point(const MdImage *image, const Method *method) {
    MdToken library = md_get(image, md_impl_map(image, method->token), MD_IMPL_MAP_IMPORT_SCOPE);
    return (method->implementation_attributes & MD_IMPL_INTERNAL_CALL) ||
           strcmp(md_get_string(image, library, MD_MODULE_REF_NAME), "QCall") == 0;
}

static void look_up(const MdImage *image, Method *method) {
    const NativeFunction *function = corelib_find_native(method);
    if (function) {
        map_put(&matches_of_kind[is_entry_point(image, method)], POINTER_KEY(function), method);
    } else if (is_entry_point(image, method)) {
        method_write_name(&unimplemented, method);
        text_append_char(&unimplemented, '\n');
    }
}

static int look_up_every_method(UNUSED void **state) {
    Error error;
    ProjectOptions options = {.input = fixture_framework_assembly("System.Runtime"), .accepts_library = true};
    if (!project_open(&project, &options, &error) || !project_loader_start(&loader, &project, target_current(), &error))
        fail_msg("%s", error.message);
    Module *corelib = loader.loader.corelib;
    const MdImage *image = module_metadata(corelib);
    MD_EACH (token, md_all_rows(image, MD_TABLE_METHOD_DEF)) {
        Type *owner = type_from_definition(corelib, md_owner(image, token), &error);
        Method *method = owner && type_load(owner, &error) ? method_from_definition(owner, token, &error) : NULL;
        if (!method)
            fail_msg("%s", error.message);
        look_up(image, method);
    }
    return 0;
}

static bool is_optional(const EntryPoint *entry) {
    for (size_t i = 0; i < COUNT_OF(optional_entries); i++)
        if (strcmp(entry->name, optional_entries[i]) == 0)
            return true;
    return false;
}

/* An entry that matches both kinds has caught an FCall's wrapper, whose parameters differ. */
static void each_entry_matches_one_kind_of_method(UNUSED void **state) {
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        for (const EntryPoint *entry = areas[i]->entries; entry != areas[i]->entries + areas[i]->count; entry++) {
            uint64_t key = POINTER_KEY(&entry->function);
            int kinds =
                (map_get(&matches_of_kind[false], key) != NULL) + (map_get(&matches_of_kind[true], key) != NULL);
            if (kinds == 1 || (kinds == 0 && is_optional(entry)))
                continue;
            print_error("%s %s matches %s\n", entry->type ? entry->type : "QCall", entry->name,
                        kinds ? "an overload in IL too" : "nothing");
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void each_binding_resolves(UNUSED void **state) {
    size_t count, wrong = 0;
    const Binding *bindings = bindings_all(&count);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) {
        Error error;
        if (!binding_resolve(&bindings[i], &loader.loader, &error)) {
            print_error("%s\n", error.message);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

/* With `--missing`, this also lists the FCalls and QCalls that kiln lacks. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_entry_matches_one_kind_of_method),
                                       cmocka_unit_test(each_binding_resolves)};
    int failures = cmocka_run_group_tests(tests, look_up_every_method, NULL);
    if (argc > 1 && strcmp(argv[1], "--missing") == 0)
        fputs(text_string(&unimplemented), stdout);
    return failures;
}
