/* Each test lays out an application in a fresh folder, as the SDK would. */
#include "common/fixtures.h"
#include "platform/file.h"
#include "project/installation.h"
#include "project/project.h"

#include <string.h>

#define EVENT_SOURCE "System.Diagnostics.Tracing.EventSource.IsSupported"
#define DEPS(libraries) "{'runtimeTarget': {'name': 'net'}, 'targets': {'net': {" libraries "}}}"
#define CONFIG(options) "{'runtimeOptions': {" options "}}"

static Arena arena;
static const char *folder;
static Bytes program;
static Project project;
static Error error;

static void put_bytes(const char *name, Bytes bytes) {
    const char *path = path_join(&arena, folder, name);
    assert_true(file_make_directories(path_directory(&arena, path), &error));
    assert_true(file_write(path, bytes, FILE_PLAIN, &error));
}

/* Single quotes stand for double ones. */
static void put_text(const char *name, const char *text) {
    char *copy = arena_string(&arena, text);
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    put_bytes(name, string_bytes(copy));
}

static bool open_app(void) {
    project_close(&project);
    return project_open(&project, &(ProjectOptions){.input = path_join(&arena, folder, "app.dll")}, &error);
}

static const ProjectFile *find(const ProjectFiles *files, const char *name) {
    const ProjectFile *found = NULL;
    ARRAY_EACH (file, files) {
        if (!strcmp(file->name, name)) {
            assert_null(found);
            found = file;
        }
    }
    return found;
}

static void assert_local(const ProjectFiles *files, const char *name, const char *relative_path) {
    const ProjectFile *file = find(files, name);
    assert_non_null(file);
    assert_string_equal(file->path, path_join(&arena, folder, relative_path));
}

static void a_bare_assembly_gets_its_folder_and_the_framework(UNUSED void **state) {
    put_bytes("Helper.dll", program);
    put_text("native.dll", "not an assembly");
    put_text("libown.so", "");
    assert_true(open_app());
    assert_string_equal(project.directory, folder);
    assert_string_equal(project.assemblies.items[0].name, "separate_pdb");
    assert_local(&project.assemblies, "Helper", "Helper.dll");
    assert_null(find(&project.assemblies, "native"));
    assert_null(find(&project.assemblies, "app"));
    assert_null(find(&project.assemblies, "Microsoft.AspNetCore"));
    assert_true(find(&project.assemblies, "System.Private.CoreLib")->is_framework);
    assert_true(find(&project.native_libraries, "libSystem.Native.so")->is_framework);
    assert_null(find(&project.native_libraries, "libcoreclr.so"));
    assert_local(&project.native_libraries, "libown.so", "libown.so");
    assert_string_equal(project_setting(&project, EVENT_SOURCE), "false");
}

static void deps_choose_assets_for_the_best_runtime(UNUSED void **state) {
    put_text("app.deps.json", DEPS("'Plain/1': {'runtime': {'lib/net8.0/Plain.dll': {}, 'lib/net8.0/Gone.dll': {}}},"
                                   "'Split/1': {'runtime': {'lib/net8.0/Split.dll': {}}, 'runtimeTargets': {"
                                   "'runtimes/win/Split.dll': {'rid': 'win', 'assetType': 'runtime'},"
                                   "'runtimes/unix/Split.dll': {'rid': 'unix', 'assetType': 'runtime'},"
                                   "'runtimes/linux/libx.so': {'rid': 'linux', 'assetType': 'native'},"
                                   "'runtimes/linux-x64/libx.so': {'rid': 'linux-x64', 'assetType': 'native'}}}"));
    const char *const files[] = {"Plain.dll",
                                 "Unlisted.dll",
                                 "Split.dll",
                                 "runtimes/win/Split.dll",
                                 "runtimes/unix/Split.dll",
                                 "runtimes/linux/libx.so",
                                 "runtimes/linux-x64/libx.so"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        put_bytes(files[i], program);
    assert_true(open_app());
    assert_local(&project.assemblies, "Plain", "Plain.dll");
    assert_local(&project.assemblies, "Split", "runtimes/unix/Split.dll");
    assert_null(find(&project.assemblies, "Gone"));
    assert_null(find(&project.assemblies, "Unlisted"));
    assert_local(&project.native_libraries, "runtimes/linux-x64/libx.so", "runtimes/linux-x64/libx.so");
    assert_null(find(&project.native_libraries, "runtimes/linux/libx.so"));
}

static void packages_are_found_under_probing_paths(UNUSED void **state) {
    put_text("app.runtimeconfig.dev.json",
             arena_format(&arena, CONFIG("'additionalProbingPaths': ['%s/store']"), folder));
    put_text("app.deps.json", "{'runtimeTarget': 'net', 'targets': {'net': {'P/1': {'runtime': {'lib/P.dll': {}}}}},"
                              "'libraries': {'P/1': {'path': 'p/1'}}}");
    put_bytes("store/p/1/lib/P.dll", program);
    assert_true(open_app());
    assert_local(&project.assemblies, "P", "store/p/1/lib/P.dll");
}

static void only_a_newer_package_replaces_the_framework(UNUSED void **state) {
    put_text("app.deps.json", DEPS("'P/1': {'runtime': {'System.Linq.dll': {}, 'System.Memory.dll': {}}}"));
    put_bytes("System.Linq.dll", program);
    put_bytes("System.Memory.dll", fixture_map(fixture_program("project/version_99.cs")));
    assert_true(open_app());
    assert_true(find(&project.assemblies, "System.Linq")->is_framework);
    assert_local(&project.assemblies, "System.Memory", "System.Memory.dll");
}

static void satellites_are_found_by_culture(UNUSED void **state) {
    Bytes satellite = fixture_map(fixture_program("project/satellite.cs"));
    put_bytes("fr-CA/app.resources.dll", satellite);
    put_bytes("de/app.resources.dll", satellite);
    assert_true(open_app());
    assert_local(&project.assemblies, "app.resources", "fr-CA/app.resources.dll");
    assert_string_equal(find(&project.assemblies, "app.resources")->culture, "fr-CA");
}

static void settings_survive_a_mark_comments_and_carriage_returns(UNUSED void **state) {
    put_text("app.runtimeconfig.json",
             "\xEF\xBB\xBF// it is 'quoted\r\n" CONFIG("/* } */ 'configProperties': {'url': 'a://b\\'/*c*/',\r\n"
                                                       "'count': 3, 'ratio': 0.1, '" EVENT_SOURCE "': true}"));
    assert_true(open_app());
    assert_string_equal(project_setting(&project, "url"), "a://b\"/*c*/");
    assert_string_equal(project_setting(&project, "count"), "3");
    assert_string_equal(project_setting(&project, "ratio"), "0.1");
    assert_string_equal(project_setting(&project, EVENT_SOURCE), "true");
    assert_string_equal(project_setting(&project, "Switch.System.Reflection.ForceInterpretedInvoke"), "true");
}

static void a_listener_keeps_event_sources_on(UNUSED void **state) {
    put_bytes("listener.dll", fixture_map(fixture_program("project/listener.cs")));
    assert_true(open_app());
    assert_null(project_setting(&project, EVENT_SOURCE));
}

static void older_frameworks_roll_forward(UNUSED void **state) {
    put_text("app.runtimeconfig.json", CONFIG("'framework': {'name': 'Microsoft.AspNetCore.App', 'version': '6.0.0'}"));
    assert_true(open_app());
    assert_true(find(&project.assemblies, "Microsoft.AspNetCore")->is_framework);
    assert_non_null(find(&project.assemblies, "System.Runtime"));
    assert_int_equal(version_parse(project.framework_version).numbers[0], DOTNET_MAJOR_VERSION);
}

/* The version is older than that of any installed framework, which must be able to stand in. */
static void a_self_contained_folder_brings_its_framework(UNUSED void **state) {
    put_text("app.runtimeconfig.json",
             CONFIG("'includedFrameworks': [{'name': '" BASE_FRAMEWORK "', 'version': '10.0.0-rc.2'}]"));
    put_text("app.deps.json", "{'runtimeTarget': 'net', 'libraries': {'pack/1': {'type': 'runtimepack'}},"
                              "'targets': {'net': {'pack/1': {'runtime': {'System.Private.CoreLib.dll': {}},"
                              "'native': {'libSystem.Native.so': {}, 'libcoreclr.so': {}}}}}}");
    put_bytes("System.Private.CoreLib.dll", program);
    put_text("libcoreclr.so", "");
    /* With no shim for this OS, the installed framework serves. */
    assert_true(open_app());
    assert_null(strstr(find(&project.assemblies, "System.Private.CoreLib")->path, folder));

    put_text("libSystem.Native.so", "");
    assert_true(open_app());
    assert_string_equal(project.framework_version, "10.0.0-rc.2");
    assert_int_equal(project.assemblies.count, 2);
    assert_int_equal(project.native_libraries.count, 1);
    assert_local(&project.assemblies, "System.Private.CoreLib", "System.Private.CoreLib.dll");
    assert_true(project.assemblies.items[1].is_framework && project.native_libraries.items[0].is_framework);
}

static void bad_settings_are_explained(UNUSED void **state) {
    const char *const cases[][2] = {
        {CONFIG("'framework': {'name': '" BASE_FRAMEWORK "', 'version': '11.0.0'}"), "build it for net10.0"},
        {CONFIG("'framework': {'name': '" BASE_FRAMEWORK "', 'version': '10.99.0'}"), "10.99.0 or newer"},
        {CONFIG("'framework': {'name': 'Microsoft.WindowsDesktop.App', 'version': '10.0.0'}"), "install that"},
        {CONFIG("'frameworks': [3]"), "lacks its name or version"},
        {"{\n/* one\ntwo */ oops", "not valid at line 3"},
        {"[]", "an object was expected"},
        {"", "not valid"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_text("app.runtimeconfig.json", cases[i][0]);
        assert_false(open_app());
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void versions_are_ordered(UNUSED void **state) {
    const char *const versions[] = {"9.0.20", "10.0.0-rc.2", "10.0.0-rc.10", "10.0.0", "10.0.9", "10.0.12"};
    for (size_t i = 1; i < COUNT_OF(versions); i++) {
        assert_true(version_compare(version_parse(versions[i - 1]), version_parse(versions[i])) < 0);
        assert_true(version_compare(version_parse(versions[i]), version_parse(versions[i - 1])) > 0);
    }
}

static int make_folder(UNUSED void **state) {
    folder = file_make_temporary_directory(&arena, &error);
    if (!program.data)
        program = fixture_map(fixture_program("metadata/separate_pdb.cs"));
    put_bytes("app.dll", program);
    return 0;
}

static int remove_folder(UNUSED void **state) {
    project_close(&project);
    file_remove(folder);
    return 0;
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_bare_assembly_gets_its_folder_and_the_framework),
        IN_FOLDER(deps_choose_assets_for_the_best_runtime),
        IN_FOLDER(packages_are_found_under_probing_paths),
        IN_FOLDER(only_a_newer_package_replaces_the_framework),
        IN_FOLDER(satellites_are_found_by_culture),
        IN_FOLDER(settings_survive_a_mark_comments_and_carriage_returns),
        IN_FOLDER(a_listener_keeps_event_sources_on),
        IN_FOLDER(older_frameworks_roll_forward),
        IN_FOLDER(a_self_contained_folder_brings_its_framework),
        IN_FOLDER(bad_settings_are_explained),
        cmocka_unit_test(versions_are_ordered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
