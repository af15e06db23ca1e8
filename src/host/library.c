/* Where a native library starts: at the first call of an export, on whichever of the host's threads makes it. Only a
 * link that asks for host_prepare_library takes this file from the runtime's archive. */
#include "platform/library.h"
#include "host/host.h"
#include "platform/cpu_level.h"
#include "platform/file.h"
#include "runtime/image_format.h"
#include "runtime/statics.h"
#include "runtime/threads/thread.h"

/* Written by aot/image/image.c. */
extern const Program kiln_program;

static void start(void) {
    static Arena arena;
    const char *name = kiln_program.modules[0].name;
    uint32_t level = kiln_program.image->cpu_level;
    if (level > cpu_level_current())
        fatal("the library %s needs an %s processor; build it with `--cpu %s` for this one", name,
              target_current()->cpu_names[level], target_current()->cpu_names[cpu_level_current()]);
    const char *own_path = library_own_path(&arena);
    const char *directory = own_path ? path_directory(&arena, own_path) : ".";
    host_start(&kiln_program, path_join(&arena, directory, arena_format(&arena, "%s.dll", name)), true);
    runtime_initialize_module(&kiln_program.modules[0]);
}

/* As early as a program may ask for, since a host that links this statically may call it from a constructor. */
__attribute__((constructor(101))) void host_prepare_library(void) {
    runtime_start_at_first_call(start);
}
