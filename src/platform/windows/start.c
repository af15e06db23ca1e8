/* What a C toolchain's start files would supply. The C library is Windows' own UCRT, which starts itself. */
#include "platform/windows/win32.h"

#include <stdlib.h>

int main(int count, char **arguments);
int _configure_wide_argv(int mode);

/* The linker sorts the sections of thread-local variables by name, so these two enclose them. */
__attribute__((section(".tls"))) static char first_thread_local;
__attribute__((section(".tls$ZZZ"))) static char last_thread_local;

static void note_thread_event(UNUSED void *module, DWORD event, UNUSED void *reserved) {
    if (event == DLL_THREAD_DETACH)
        thread_end();
}

static const PIMAGE_TLS_CALLBACK thread_callbacks[] = {note_thread_event, NULL};

ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&first_thread_local,
    .EndAddressOfRawData = (ULONG_PTR)&last_thread_local,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)thread_callbacks,
};

/* clang makes `main` call it, to run constructors, of which kiln has none. */
void __main(void) {
}

_Noreturn void windows_start(void) {
    enum { WILDCARDS_STAY = 1 };
    static Arena arena;
    if (_configure_wide_argv(WILDCARDS_STAY) != 0)
        fatal("cannot read the command line");
    char **arguments = ARENA_ARRAY(&arena, char *, __argc + 1);
    for (int i = 0; i < __argc; i++)
        arguments[i] = win32_narrow(&arena, __wargv[i]);
    exit(main(__argc, arguments));
}
