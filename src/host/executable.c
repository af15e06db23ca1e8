/* Where a compiled program starts. Only a link that has no other `main` takes this file from the runtime's archive. */
#include "host/host.h"
#include "platform/cpu_level.h"
#include "platform/file.h"
#include "platform/process.h"
#include "runtime/image_format.h"

#include <stdio.h>

/* Written by aot/image/image.c. */
extern const Program kiln_program;

int main(int count, char **arguments) {
    uint32_t level = kiln_program.image->cpu_level;
    if (level > cpu_level_current()) {
        fprintf(stderr, "%s: this program needs an %s processor; build it with `--cpu %s` for this one\n", arguments[0],
                target_current()->cpu_names[level], target_current()->cpu_names[cpu_level_current()]);
        return 1;
    }
    Arena arena = {0};
    const char *own_path = process_own_path(&arena);
    const char *directory = path_directory(&arena, own_path ? own_path : arguments[0]);
    host_run(&kiln_program, path_join(&arena, directory, arena_format(&arena, "%s.dll", kiln_program.modules[0].name)),
             count - 1, arguments + 1);
}
