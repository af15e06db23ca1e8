#include "platform/thread.h"

#include "platform/windows/fault_stack.h"
#include "platform/windows/stops.h"
#include "platform/windows/win32.h"

#include <stdlib.h>

enum { DEFAULT_STACK_SIZE = 8 << 20 };

static uint32_t stack_factor = 1;
static void (*exit_function)(void *argument);
static _Thread_local void *exit_argument;

StackBounds thread_stack_bounds(void) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    return (StackBounds){(uint8_t *)low + fault_stack_reserve(high - low), (uint8_t *)high};
}

/* The first thread's is fixed by the executable's header, which allows for this. */
void thread_enlarge_stacks(uint32_t factor) {
    stack_factor = factor;
}

typedef struct Start {
    void *(*run)(void *argument);
    void *argument;
} Start;

static DWORD run_thread(void *record) {
    Start start = *(Start *)record;
    free(record);
    start.run(start.argument);
    return 0;
}

bool thread_start(void *(*run)(void *argument), void *argument, size_t stack_size) {
    PRESERVE_LAST_ERROR;
    Start *start = memory_allocate(sizeof *start);
    *start = (Start){run, argument};
    size_t size = (stack_size ? stack_size : DEFAULT_STACK_SIZE) * stack_factor;
    HANDLE thread = CreateThread(NULL, size, run_thread, start, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread)
        CloseHandle(thread);
    else
        free(start);
    return thread != NULL;
}

void thread_at_exit(void (*function)(void *argument), void *argument) {
    STORE_RELEASE(exit_function, function);
    exit_argument = argument;
}

void thread_end(void) {
    if (exit_argument)
        LOAD_ACQUIRE(exit_function)(exit_argument);
    exit_argument = NULL;
    stops_end_thread();
}

uint32_t thread_id(void) {
    return GetCurrentThreadId();
}

void thread_set_name(uint32_t id, const char *name) {
    PRESERVE_LAST_ERROR;
    HRESULT (*describe)(HANDLE, const WCHAR *) = win32_find(L"kernelbase.dll", "SetThreadDescription");
    HANDLE thread = describe ? OpenThread(THREAD_SET_LIMITED_INFORMATION, false, id) : NULL;
    if (!thread)
        return;
    Arena arena = {0};
    describe(thread, win32_widen(&arena, name));
    arena_free(&arena);
    CloseHandle(thread);
}

static void do_nothing(UNUSED ULONG_PTR argument) {
}

void thread_alert(uint32_t id) {
    PRESERVE_LAST_ERROR;
    HANDLE thread = OpenThread(THREAD_SET_CONTEXT, false, id);
    if (!thread)
        return;
    QueueUserAPC(do_nothing, thread, 0);
    CloseHandle(thread);
}

void thread_yield(void) {
    SwitchToThread();
}

void thread_fence_all(void) {
    FlushProcessWriteBuffers();
}

uint64_t clock_now(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * NANOSECONDS_PER_SECOND + ticks % per_second * NANOSECONDS_PER_SECOND / per_second;
}

Apartment thread_enter_apartment(Apartment apartment) {
    enum { MULTITHREADED = 0, APARTMENT_THREADED = 2 };
    PRESERVE_LAST_ERROR;
    HRESULT (*initialize)(void *, DWORD) = win32_find(L"combase.dll", "CoInitializeEx");
    HRESULT result =
        initialize ? initialize(NULL, apartment == APARTMENT_SINGLE ? APARTMENT_THREADED : MULTITHREADED) : E_FAIL;
    if (result == RPC_E_CHANGED_MODE)
        return apartment == APARTMENT_SINGLE ? APARTMENT_MULTIPLE : APARTMENT_SINGLE;
    return SUCCEEDED(result) ? apartment : APARTMENT_NONE;
}

void thread_leave_apartment(void) {
    PRESERVE_LAST_ERROR;
    ((void (*)(void))win32_find(L"combase.dll", "CoUninitialize"))();
}
