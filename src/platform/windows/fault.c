/* A library may handle its own faults, so one in other code is reported only once nothing has. */
#include "platform/fault.h"

#include "platform/unwind.h"
#include "platform/windows/context.h"
#include "platform/windows/fault_stack.h"
#include "support/unicode.h"

#include <string.h>

/* What `dotnet` ends with. A fault's status is its own code. */
#define STATUS_FAILED_FAST 0x80131623
#define STATUS_MANAGED_EXCEPTION 0xE0434352

static void (*fault_handler)(const Fault *fault);
static DWORD exit_status = STATUS_FAILED_FAST;

static MachineState find_own_caller(CONTEXT context) {
    enum { MOST_FOREIGN_FRAMES = 1 << 20 };
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    MachineState state = context_state(&context);
    for (uint32_t depth = 0; depth < MOST_FOREIGN_FRAMES && (uintptr_t)state.stack - low < high - low; depth++) {
        DWORD64 base, frame;
        void *handler_data;
        PRUNTIME_FUNCTION function = RtlLookupFunctionEntry((DWORD64)state.address, &base, NULL);
        if (function)
            RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, (DWORD64)state.address, function, &context, &handler_data, &frame,
                             NULL);
        else if (depth == 0)
            context_leave_leaf(&context);
        else
            break;
        state = context_state(&context);
        if (unwind_find((const uint8_t *)state.address - 1).has_frame)
            return state;
    }
    return (MachineState){0};
}

static LONG report(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    Fault fault = {.state = context_state(exception->ContextRecord)};
    switch (record->ExceptionCode) {
    case EXCEPTION_STACK_OVERFLOW:
        fault.is_memory_access = true;
        fault.address = fault.state.stack;
        break;
    case EXCEPTION_ACCESS_VIOLATION:
    case EXCEPTION_IN_PAGE_ERROR:
        fault.is_memory_access = true;
        fault.address = (const void *)record->ExceptionInformation[1];
        break;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
    case EXCEPTION_PRIV_INSTRUCTION:
    case EXCEPTION_INT_DIVIDE_BY_ZERO:
    case EXCEPTION_INT_OVERFLOW:
        break;
    default:
        return EXCEPTION_CONTINUE_SEARCH;
    }
    exit_status = record->ExceptionCode;
    fault.caller = find_own_caller(*exception->ContextRecord);
    if (!fault.caller.address)
        fault.state.frame = NULL; /* there is nothing to guess from */
    fault_handler(&fault);
    UNREACHABLE();
}

static LONG report_if_own(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    return win32_is_own((uintptr_t)record->ExceptionAddress) || record->ExceptionCode == EXCEPTION_STACK_OVERFLOW
               ? report(exception)
               : EXCEPTION_CONTINUE_SEARCH;
}

void fault_set_handler(void (*handler)(const Fault *fault)) {
    fault_handler = handler;
    AddVectoredExceptionHandler(false, report_if_own);
    SetUnhandledExceptionFilter(report);
}

/* The guarantee takes effect as the guard page moves down to it. A stack that is committed already, as all are under
 * Wine, has its guard beyond that, and needs another. */
void fault_add_spare_stack(void) {
    PRESERVE_LAST_ERROR;
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    size_t reserve = fault_stack_reserve(high - low);
    if (reserve <= FAULT_GUARD_SIZE)
        return;
    ULONG guarantee = (ULONG)(reserve - FAULT_GUARD_SIZE);
    uint8_t *guard = (uint8_t *)low + guarantee;
    SetThreadStackGuarantee(&guarantee);
    MEMORY_BASIC_INFORMATION page;
    DWORD previous;
    if (guard + FAULT_GUARD_SIZE < (uint8_t *)&page && VirtualQuery(guard, &page, sizeof page) &&
        page.State == MEM_COMMIT)
        VirtualProtect(guard, 1, PAGE_READWRITE | PAGE_GUARD, &previous);
}

void fault_remove_spare_stack(void) {
}

/* A console takes UTF-16, whatever its code page. */
static void write_part(const char *text, size_t size) {
    HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    WCHAR wide[size + 1];
    DWORD written;
    if (!WriteConsoleW(stream, wide, (DWORD)utf8_to_utf16(text, size, wide), &written, NULL))
        WriteFile(stream, text, (DWORD)size, &written, NULL);
}

void fault_write(const char *text) {
    enum { LONGEST_PART = 512, UTF8_TAG = 0xC0, UTF8_CONTINUATION = 0x80 };
    while (*text) {
        size_t line = strcspn(text, "\r\n"), size = MIN(line, LONGEST_PART);
        while (size < line && size > 1 && (text[size] & UTF8_TAG) == UTF8_CONTINUATION)
            size--;
        if (size)
            write_part(text, size);
        else if (*text == '\n')
            write_part("\r\n", 2);
        text += MAX(size, 1);
    }
}

void fault_abort(void) {
    TerminateProcess(GetCurrentProcess(), exit_status);
    __builtin_trap();
}

void fault_abort_for_exception(void) {
    exit_status = STATUS_MANAGED_EXCEPTION;
    fault_abort();
}

static DWORD abort_later(void *seconds) {
    Sleep((DWORD)(uintptr_t)seconds * 1000);
    fault_abort();
}

void fault_abort_after(unsigned seconds) {
    CreateThread(NULL, 0, abort_later, (void *)(uintptr_t)seconds, 0, NULL);
}

void *fault_allocate(size_t size) {
    void *memory = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!memory)
        fatal("out of memory");
    return memory;
}
