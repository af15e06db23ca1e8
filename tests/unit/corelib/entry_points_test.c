/* Checks the table of entry points, and the bindings, against the installed CoreLib. */
#include "common/fixtures.h"
#include "corelib/areas.h"
#include "corelib/corelib.h"
#include "corelib/mirrors.h"
#include "metadata/tables.h"
#include "project/modules.h"
#include "runtime/binding.h"
#include "support/array.h"
#include "support/map.h"
#include "types/name.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define DECLARE_AREA(area) extern const EntryPointArea corelib_area_##area;
#define AREA_ADDRESS(area) &corelib_area_##area,
CORELIB_AREAS(DECLARE_AREA)
static const EntryPointArea *const areas[] = {CORELIB_AREAS(AREA_ADDRESS)};

/* A patch release has this either as an FCall or as a QCall, and the table has both. */
static const char *const optional_entries[] = {"GetMarshalAs", "MetadataImport_GetMarshalAs"};

/* The only reasons for lacking an entry point: three areas that kiln does not offer, and code that it never runs. */
typedef enum Excuse { ASSEMBLY_LOADING, EVENT_PIPE, COM, NEVER_REACHED } Excuse;

typedef struct Absence {
    const char *pattern; /* for fnmatch: a QCall's entry point, or an FCall's Type.Method */
    Excuse excuse;
    const char *reason;
} Absence;

// clang-format off
static const Absence absences[] = {
    {"LoaderAllocator_Destroy", ASSEMBLY_LOADING, "unloads a collectible context"},
    {"AssemblyNative_Trace*", EVENT_PIPE, "is called only while the loader's events are enabled"},
    {"ComWrappers_*", COM, "makes and roots the wrappers of COM objects"},
    {"TrackerObjectManager_*", COM, "tracks references that COM objects hold"},
    {"System.String..ctor", NEVER_REACHED, "the importer calls String.Ctor in its place"},
    {"String_StrCns", NEVER_REACHED, "CoreCLR's compiled code calls it for a literal; kiln interns its own"},
    {"Delegate_AdjustTarget", NEVER_REACHED, "serves the constructors that CoreCLR's JIT picks; kiln supplies its own"},
    {"Delegate_InitializeVirtualCallStub", NEVER_REACHED,
     "serves the constructors that CoreCLR's JIT picks; kiln supplies its own"},
    {"RuntimeFieldHandle_GetEnCFieldAddr", NEVER_REACHED, "is for fields that Edit and Continue added"},
    {"AssemblyName_InitializeAssemblySpec", NEVER_REACHED, "only CoreCLR's binder calls its caller"},
    {"AppendExceptionStackFrame", NEVER_REACHED, "is part of CoreCLR's unwinder"},
    {"Sfi*", NEVER_REACHED, "is part of CoreCLR's unwinder"},
    {"EHEnum*", NEVER_REACHED, "is part of CoreCLR's unwinder"},
    {"CallFilterFunclet", NEVER_REACHED, "is part of CoreCLR's unwinder"},
    {"ExceptionNative_Throw*", NEVER_REACHED,
     "CoreCLR's compiled code calls it; the importer builds these throws itself"},
    {"GenericHandleWorker", NEVER_REACHED, "fills CoreCLR's generic dictionaries"},
    {"ResolveVirtualFunctionPointer", NEVER_REACHED, "fills CoreCLR's cache of generic virtual methods"},
    {"InitClassHelper", NEVER_REACHED, "CoreCLR's compiled code calls it to run a class constructor"},
    {"GetThreadStaticsBy*", NEVER_REACHED, "CoreCLR's compiled code calls it to find thread statics"},
    {"*TailCall*", NEVER_REACHED, "is part of CoreCLR's dispatcher of tail calls"},
    {"Mngd*ArrayMarshaler_*", NEVER_REACHED, "CoreCLR's marshalling stubs call it; kiln's convert arrays themselves"},
    {"StubHelpers_CreateCustomMarshaler", NEVER_REACHED,
     "CoreCLR's marshalling stubs call it; kiln's keep their own custom marshalers"},
    {"StubHelpers_ThrowInteropParamException", NEVER_REACHED,
     "CoreCLR's marshalling stubs call it; kiln's throw directly"},
    {"*StubHelpers[._]*VaList*", NEVER_REACHED, "is for variable arguments, which .NET refuses on Linux"},
    {"StubHelpers_Profiler*", NEVER_REACHED, "is for a profiler that is attached to CoreCLR"},
    {"StubHelpers_Validate*", NEVER_REACHED, "is for CoreCLR's checks of its own heap"},
    {"*.StubHelpers.LogPinnedArgument", NEVER_REACHED, "is for CoreCLR's own log"},
    {"StubHelpers_MulticastDebuggerTraceHelper", NEVER_REACHED, "is for a debugger that is attached to CoreCLR"},
};
// clang-format on

static Project project;
static ProjectLoader loader;
static Map matches_of_kind[2]; /* by NativeFunction: a Method with IL that it replaces, and one with none */
static ARRAY(const char *) missing_names;

static bool is_entry_point(const MdImage *image, const Method *method) {
    MdToken library = md_get(image, md_impl_map(image, method->token), MD_IMPL_MAP_IMPORT_SCOPE);
    return (method->implementation_attributes & MD_IMPL_INTERNAL_CALL) ||
           strcmp(md_get_string(image, library, MD_MODULE_REF_NAME), "QCall") == 0;
}

static const char *entry_point_name(const MdImage *image, const Method *method) {
    if (method->attributes & MD_METHOD_PINVOKE)
        return md_get_string(image, md_impl_map(image, method->token), MD_IMPL_MAP_IMPORT_NAME);
    Text name = {0};
    method_write_name(&name, method);
    return text_string(&name);
}

static void look_up(const MdImage *image, Method *method) {
    const NativeFunction *function = corelib_find_native(method);
    if (function) {
        map_put(&matches_of_kind[is_entry_point(image, method)], POINTER_KEY(function), method);
    } else if (is_entry_point(image, method)) {
        ARRAY_PUSH(NULL, &missing_names, entry_point_name(image, method));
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
        if (areas[i] == &corelib_area_com) /* only Windows' CoreLib has these */
            continue;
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

static const Absence *find_absence(const char *name) {
    for (size_t i = 0; i < COUNT_OF(absences); i++)
        if (fnmatch(absences[i].pattern, name, 0) == 0)
            return &absences[i];
    return NULL;
}

static void each_missing_entry_point_has_a_reason(UNUSED void **state) {
    size_t wrong = 0;
    ARRAY_EACH (name, &missing_names) {
        if (!find_absence(*name)) {
            print_error("kiln lacks %s\n", *name);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static bool is_used(const Absence *absence) {
    ARRAY_EACH (name, &missing_names)
        if (find_absence(*name) == absence)
            return true;
    return false;
}

static void each_reason_is_still_needed(UNUSED void **state) {
    size_t wrong = 0;
    for (const Absence *absence = absences; absence != absences + COUNT_OF(absences); absence++) {
        if (is_used(absence))
            continue;
        print_error("nothing that matches %s is missing\n", absence->pattern);
        wrong += absence->excuse == NEVER_REACHED;
    }
    assert_int_equal(wrong, 0);
}

static void a_moved_field_of_a_mirror_is_refused(UNUSED void **state) {
    Error error;
    assert_true(corelib_check_mirrors(&loader.loader, &error));
    Type *mirror = loader_core_type(&loader.loader, "System.Runtime.CompilerServices.MethodTable", &error);
    Field *field = type_find_field(mirror, "InterfaceCount");
    field->offset -= 2;
    bool is_accepted = corelib_check_mirrors(&loader.loader, &error);
    field->offset += 2;
    assert_false(is_accepted);
    assert_non_null(strstr(error.message, "MethodTable.InterfaceCount at offset 12"));
}

static void list_missing(void) {
    ARRAY_EACH (name, &missing_names) {
        const Absence *absence = find_absence(*name);
        printf("%s: %s\n", *name, absence ? absence->reason : "no reason is given");
    }
}

/* With `--missing`, this also lists the FCalls and QCalls that kiln lacks. */
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_matches_one_kind_of_method), cmocka_unit_test(each_binding_resolves),
        cmocka_unit_test(each_missing_entry_point_has_a_reason), cmocka_unit_test(each_reason_is_still_needed),
        cmocka_unit_test(a_moved_field_of_a_mirror_is_refused),
    };
    int failures = cmocka_run_group_tests(tests, look_up_every_method, NULL);
    if (argc > 1 && strcmp(argv[1], "--missing") == 0)
        list_missing();
    return failures;
}
