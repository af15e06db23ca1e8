#include "runtime/gc_settings.h"

#include "gc/control.h"
#include "runtime/finalizer.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

uint64_t runtime_size_setting(const char *setting, const char *variable) {
    char name[64] = "DOTNET_";
    strncat(name, variable, sizeof name - strlen(name) - 1);
    const char *text = getenv(name);
    if (text)
        return strtoull(text, NULL, 16);
    text = runtime_setting(setting);
    return text ? strtoull(text, NULL, 0) : 0;
}

void runtime_configure_gc(void) {
    enum { SMALLEST_NURSERY = 64 << 10 };
    uint64_t percent = runtime_size_setting("System.GC.HeapHardLimitPercent", "GCHeapHardLimitPercent");
    uint64_t nursery = runtime_size_setting("System.GC.Gen0Size", "GCgen0size");
    gc_configure((GcSettings){.hard_limit = runtime_size_setting("System.GC.HeapHardLimit", "GCHeapHardLimit"),
                              .hard_limit_percent = percent < 100 ? (uint32_t)percent : 0,
                              .nursery_size = nursery >= SMALLEST_NURSERY ? nursery : 0,
                              .finalizers_ready = runtime_wake_finalizer_thread});
}
