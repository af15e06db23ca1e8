/* What Windows' CoreLib asks about COM. kiln has no built-in COM, as if BuiltInComInterop.IsSupported were false, but
 * threads enter apartments, which native libraries count on. */
#include "corelib/corelib.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/managed_thread.h"

#define MARSHAL "System.Runtime.InteropServices.Marshal"

BIND_FIELD(result_field, "System.Exception", "_HResult");

int32_t corelib_without_com(void) {
    return false;
}

/* Only a module that the system has loaded has one. */
intptr_t corelib_module_instance(void) {
    return -1;
}

int32_t corelib_result_for_exception(Object **exception) {
    return *exception ? FIELD_OF(int32_t, *exception, result_field) : 0;
}

/* ApartmentState: STA, MTA and Unknown. */
enum { APARTMENT_STATES = 3 };

static int32_t state_of(Apartment apartment) {
    return (int32_t)(apartment + APARTMENT_STATES - 1) % APARTMENT_STATES;
}

int32_t corelib_get_apartment(Object **object) {
    ManagedThread *thread = runtime_thread_of(*object);
    uint32_t state = LOAD_ACQUIRE(thread->state);
    if (state & THREAD_STOPPED)
        runtime_throw_resource("System.Threading.ThreadStateException", "ThreadState_Dead_State", NULL);
    return state_of(thread->apartment);
}

int32_t corelib_set_apartment(Object **object, int32_t state) {
    ManagedThread *thread = runtime_thread_of(*object);
    Apartment wanted = (state + 1) % APARTMENT_STATES;
    if (thread == runtime_this_thread)
        runtime_change_apartment(wanted);
    else if (!(LOAD_ACQUIRE(thread->state) & THREAD_UNSTARTED))
        runtime_throw_new("System.Threading.ThreadStateException", NULL);
    else if (!wanted || !thread->apartment)
        thread->apartment = wanted;
    return state_of(thread->apartment);
}

// clang-format off
ENTRY_POINT_AREA(com,
    QCALL("MarshalNative_IsBuiltInComSupported", corelib_without_com),
    FCALL(MARSHAL, "AreComObjectsAvailableForCleanup", corelib_without_com),
    QCALL("MarshalNative_CleanupUnusedObjectsInCurrentContext", corelib_without_com),
    QCALL("ThreadNative_DisableComObjectEagerCleanup", corelib_without_com),
    QCALL("MethodTable_AreTypesEquivalent", corelib_without_com),
    QCALL("RuntimeTypeHandle_IsEquivalentTo", corelib_without_com),
    QCALL("MarshalNative_GetHINSTANCE", corelib_module_instance),
    QCALL("MarshalNative_GetHRForException", corelib_result_for_exception),
    QCALL("ThreadNative_GetApartmentState", corelib_get_apartment),
    QCALL("ThreadNative_SetApartmentState", corelib_set_apartment));
// clang-format on
