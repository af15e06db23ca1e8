/* Only the compiler links this file, so only its own object format need mark the ends of a section. */
#include "runtime/binding.h"

/* The linker defines these around the section. */
extern Binding first_binding[] __asm__("__start_kiln_bindings");
extern Binding end_of_bindings[] __asm__("__stop_kiln_bindings");

Binding *bindings_all(size_t *count) {
    *count = (size_t)(end_of_bindings - first_binding);
    return first_binding;
}
