/* CoreLib's way to ICU. `dotnet` has this shim inside coreclr.dll, so kiln links the NativeAOT pack's archive of it. It
 * finds the system's icu.dll, and without one CoreLib turns to NLS. */
#include "platform/library.h"

#include "platform/thread.h"
#include "support/hash.h"

#include <string.h>

// clang-format off
#define SHIM_FUNCTIONS(X) \
    X(ChangeCase) X(ChangeCaseInvariant) X(ChangeCaseTurkish) X(CloseSortHandle) X(CompareString) X(EndsWith) \
    X(EnumCalendarInfo) X(GetCalendarInfo) X(GetCalendars) X(GetDefaultLocaleName) X(GetICUVersion) \
    X(GetJapaneseEraStartDate) X(GetLatestJapaneseEra) X(GetLocaleInfoGroupingSizes) X(GetLocaleInfoInt) \
    X(GetLocaleInfoString) X(GetLocaleName) X(GetLocaleTimeFormat) X(GetLocales) X(GetSortHandle) X(GetSortKey) \
    X(GetSortVersion) X(GetTimeZoneDisplayName) X(IanaIdToWindowsId) X(IndexOf) X(InitICUFunctions) \
    X(InitOrdinalCasingPage) X(IsNormalized) X(IsPredefinedLocale) X(LastIndexOf) X(LoadICU) X(NormalizeString) \
    X(StartsWith) X(ToAscii) X(ToUnicode) X(WindowsIdToIanaId)
// clang-format on

#define AS_DECLARATION(name) void GlobalizationNative_##name(void);
SHIM_FUNCTIONS(AS_DECLARATION)

/* What code from Microsoft's compiler expects, with the processor's microsoft.S. */
uintptr_t __security_cookie;
int _fltused;

int __GSHandlerCheck(void) {
    enum { CONTINUE_SEARCH = 1 };
    return CONTINUE_SEARCH;
}

/* Before any of the shim has run. The time and the stack's place differ with each run; the top 16 bits stay zero. */
static void choose_cookie(void) {
    uintptr_t none = 0, cookie = (hash_spread(clock_now(), 64) ^ (uintptr_t)&none) >> 16 | 1;
    __atomic_compare_exchange_n(&__security_cookie, &none, cookie, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

void *library_find_built_in(const char *library, const char *name) {
#define AS_ROW(name) {"GlobalizationNative_" #name, GlobalizationNative_##name},
    static const struct {
        const char *name;
        void (*address)(void);
    } functions[] = {SHIM_FUNCTIONS(AS_ROW)};
    if (strcmp(library, "System.Globalization.Native") != 0)
        return NULL;
    choose_cookie();
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return (void *)functions[i].address;
    return NULL;
}
