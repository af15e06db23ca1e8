#include "runtime/icu.h"

#include "platform/library.h"
#include "platform/lock.h"
#include "runtime/exceptions/fatal.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* As Unix's CoreLib names it. Windows' has another name, and must learn of a failure, since it can do without ICU. */
#define SHIM "libSystem.Globalization.Native"
#define LOAD_SYMBOL "GlobalizationNative_LoadICU"

static Lock lock;
static bool is_put_off; /* never when the program brings its own ICU, which CoreLib loads by other means */

static int32_t put_off_loading(void) {
    STORE_RELEASE(is_put_off, true);
    return true;
}

static int32_t get_invariant_name(uint16_t *name, UNUSED int32_t capacity) {
    name[0] = 0;
    return true;
}

/* ICU takes the C library's locale if one was set, and otherwise the first of these variables that exists. The shim
 * turns the POSIX locale into the invariant culture. */
static bool has_posix_locale(void) {
    static const char *const variables[] = {"LC_ALL", "LC_MESSAGES", "LANG"};
    static const char *const names[] = {"C", "C.UTF-8", "C.utf8", "POSIX"};
    if (strcmp(setlocale(LC_ALL, NULL), "C") != 0)
        return false;
    const char *name = NULL;
    for (size_t i = 0; !name && i < COUNT_OF(variables); i++)
        name = getenv(variables[i]);
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return !name;
}

void *icu_find_stand_in(const char *library, const char *symbol) {
    if (strcmp(library, SHIM) != 0)
        return NULL;
    if (strcmp(symbol, LOAD_SYMBOL) == 0)
        return put_off_loading;
    return strcmp(symbol, "GlobalizationNative_GetDefaultLocaleName") == 0 && has_posix_locale() ? get_invariant_name
                                                                                                 : NULL;
}

void icu_prepare_import(const char *library, void *handle) {
    if (!LOAD_ACQUIRE(is_put_off) || strcmp(library, SHIM) != 0)
        return;
    lock_acquire(&lock);
    int32_t (*load)(void) = library_find_symbol(handle, LOAD_SYMBOL);
    if (is_put_off && !(load && load()))
        runtime_die("Process terminated.\nCouldn't find a valid ICU package installed on the system. Install libicu, "
                    "or set System.Globalization.Invariant to true to run without it.\n");
    STORE_RELEASE(is_put_off, false);
    lock_release(&lock);
}
