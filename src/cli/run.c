#include "cli/commands.h"
#include "cli/console.h"
#include "host/host.h"
#include "host/recording.h"
#include "platform/file.h"
#include "project/modules.h"

static Program make_program(Project *project) {
    Arena *arena = &project->arena;
    NativeLibrary *libraries = ARENA_ARRAY(arena, NativeLibrary, project->native_libraries.count);
    for (uint32_t i = 0; i < project->native_libraries.count; i++) {
        const char *path = project->native_libraries.items[i].path;
        libraries[i] = (NativeLibrary){.name = path_name(path), .path = path};
    }
    return (Program){.modules = project_make_modules(project, &runtime_loader, arena),
                     .module_count = project->assemblies.count,
                     .native_libraries = libraries,
                     .native_library_count = project->native_libraries.count,
                     .settings = project->settings.items,
                     .setting_count = project->settings.count};
}

int command_run(const Options *options) {
    host_plan_recording(options->recording);
    Console console = console_open(false);
    Project project;
    if (!console_open_project(&console, &project, options->project)) {
        project_close(&project);
        return EXIT_BAD_INPUT;
    }
    Program program = make_program(&project);
    host_run(&program, project.assemblies.items[0].path, options->argument_count, options->arguments);
}
