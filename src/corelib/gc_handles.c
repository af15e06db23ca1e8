/* GCHandle, DependentHandle and GCFrameRegistration. The FCalls never fail over to their QCalls, which do the same. */
#include "corelib/corelib.h"
#include "platform/thread.h"
#include "runtime/object.h"

#define HANDLE "System.Runtime.InteropServices.GCHandle"
#define DEPENDENT "System.Runtime.DependentHandle"
#define REGISTRATION "System.Runtime.GCFrameRegistration"

GcHandle corelib_handle_new(Object *target, int32_t kind) {
    return gc_handle_new((GcHandleKind)kind, target);
}

GcHandle corelib_handle_new_slowly(Object **target, int32_t kind) {
    return corelib_handle_new(*target, kind);
}

int32_t corelib_handle_free(GcHandle handle) {
    gc_handle_free(handle);
    return true;
}

GcHandle corelib_dependent_new(Object *target, Object *dependent) {
    GcHandle handle = gc_handle_new(GC_HANDLE_DEPENDENT, target);
    gc_handle_set_dependent(handle, dependent);
    return handle;
}

GcHandle corelib_dependent_new_slowly(Object **target, Object **dependent) {
    return corelib_dependent_new(*target, *dependent);
}

Object *corelib_dependent_get_both(GcHandle handle, Object **dependent) {
    Object *target = LOAD_ACQUIRE(*handle);
    gc_store(dependent, target ? gc_handle_dependent(handle) : NULL);
    return target;
}

void corelib_dependent_clear_target(GcHandle handle) {
    gc_handle_set(handle, NULL);
}

/* CoreLib's GCFrameRegistration. */
typedef struct FrameRegistration {
    uintptr_t reserved[2];
    void **references;
    uint32_t count;
} FrameRegistration;

/* What reflection registers is nearly always on the stack, which is scanned anyway. */
static bool is_on_stack(const FrameRegistration *registration) {
    StackBounds stack = thread_stack_bounds();
    return (uint8_t *)registration->references >= stack.low && (uint8_t *)registration->references < stack.high;
}

void corelib_register_frame(FrameRegistration *registration) {
    if (!is_on_stack(registration))
        gc_add_roots(registration->references, registration->count * sizeof(void *));
}

void corelib_unregister_frame(FrameRegistration *registration) {
    if (!is_on_stack(registration) && registration->count)
        gc_remove_roots(registration->references);
}

// clang-format off
ENTRY_POINT_AREA(gc_handles,
    FCALL(HANDLE, "_InternalAlloc", corelib_handle_new),
    QCALL("GCHandle_InternalAllocWithGCTransition", corelib_handle_new_slowly),
    FCALL(HANDLE, "_InternalFree", corelib_handle_free),
    QCALL("GCHandle_InternalFreeWithGCTransition", gc_handle_free),
    FCALL(HANDLE, "InternalSet", gc_handle_set),
    FCALL(HANDLE, "InternalCompareExchange", gc_handle_compare_exchange),
    FCALL(DEPENDENT, "InternalAlloc", corelib_dependent_new),
    QCALL("DependentHandle_InternalAllocWithGCTransition", corelib_dependent_new_slowly),
    FCALL(DEPENDENT, "InternalFree", corelib_handle_free),
    QCALL("DependentHandle_InternalFreeWithGCTransition", gc_handle_free),
    FCALL(DEPENDENT, "InternalGetDependent", gc_handle_dependent),
    FCALL(DEPENDENT, "InternalGetTargetAndDependent", corelib_dependent_get_both),
    FCALL(DEPENDENT, "InternalSetDependent", gc_handle_set_dependent),
    FCALL(DEPENDENT, "InternalSetTargetToNull", corelib_dependent_clear_target),
    FCALL(REGISTRATION, "RegisterForGCReporting", corelib_register_frame),
    FCALL(REGISTRATION, "UnregisterForGCReporting", corelib_unregister_frame));
// clang-format on
