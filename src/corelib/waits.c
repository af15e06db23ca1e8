/* WaitHandle, and the Win32 functions behind events, semaphores and mutexes. Those report Win32's codes in errno. */
#include "corelib/corelib.h"
#include "corelib/win32_errors.h"
#include "runtime/exceptions/exception.h"
#include "runtime/threads/wait_handle.h"
#include "support/unicode.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Of the failures that CoreLib has no message of its own for. */
static const char *const error_texts[] = {
    [WIN32_INVALID_HANDLE] = "The handle is invalid.",
    [WIN32_INVALID_PARAMETER] = "The parameter is incorrect.",
    [WIN32_OPEN_FAILED] = "The system cannot open the device or file specified.",
    [WIN32_INVALID_NAME] = "The filename, directory name, or volume label syntax is incorrect.",
};

/* Given no text, CoreLib reports the number. */
int32_t corelib_format_message(UNUSED int32_t flags, UNUSED void *source, uint32_t code, UNUSED int32_t language,
                               uint16_t *buffer, int32_t capacity, UNUSED void *arguments) {
    const char *text = code < COUNT_OF(error_texts) ? error_texts[code] : NULL;
    return text && strlen(text) < (size_t)capacity ? (int32_t)utf8_to_utf16(text, strlen(text), buffer) : 0;
}

static WaitHandle new_handle(Waitable *waitable) {
    WaitHandle handle = wait_handle_open(waitable);
    errno = WIN32_SUCCESS;
    return handle;
}

static bool fail(int code) {
    errno = code;
    return false;
}

static Waitable *find_of_kind(WaitHandle handle, WaitableKind kind) {
    Waitable *waitable = wait_handle_find(handle);
    return (waitable && waitable_kind(waitable) == kind) || fail(WIN32_INVALID_HANDLE) ? waitable : NULL;
}

int32_t corelib_close_handle(WaitHandle handle) {
    return wait_handle_close(handle) || fail(WIN32_INVALID_HANDLE);
}

/* CoreLib itself refuses names for events and semaphores. */
WaitHandle corelib_create_event(UNUSED void *security, UNUSED const uint16_t *name, uint32_t flags,
                                UNUSED uint32_t access) {
    enum { MANUAL_RESET = 1, INITIALLY_SET = 2 };
    return new_handle(waitable_new_event(flags & MANUAL_RESET, flags & INITIALLY_SET));
}

static bool change_event(WaitHandle handle, bool is_set) {
    Waitable *event = find_of_kind(handle, WAITABLE_EVENT);
    if (event)
        waitable_set_event(event, is_set);
    return event != NULL;
}

int32_t corelib_set_event(WaitHandle handle) {
    return change_event(handle, true);
}

int32_t corelib_reset_event(WaitHandle handle) {
    return change_event(handle, false);
}

WaitHandle corelib_create_semaphore(UNUSED void *security, int32_t count, int32_t maximum, UNUSED const uint16_t *name,
                                    UNUSED uint32_t flags, UNUSED uint32_t access) {
    return new_handle(waitable_new_semaphore(count, maximum));
}

int32_t corelib_release_semaphore(WaitHandle handle, int32_t count, int32_t *previous_count) {
    Waitable *semaphore = find_of_kind(handle, WAITABLE_SEMAPHORE);
    return semaphore && (waitable_release_semaphore(semaphore, count, previous_count) || fail(WIN32_TOO_MANY_POSTS));
}

int32_t corelib_release_mutex(WaitHandle handle) {
    Waitable *mutex = find_of_kind(handle, WAITABLE_MUTEX);
    return mutex && (waitable_release_mutex(mutex) || fail(WIN32_NOT_OWNER));
}

static bool parse_name(const char *text, SharedMutexName *name) {
    enum { LONGEST_NAME = 255 };
    name->is_global = skip_prefix(&text, "Global\\");
    if (!name->is_global)
        skip_prefix(&text, "Local\\");
    name->name = text;
    if (!*text)
        return fail(WIN32_INVALID_PARAMETER);
    if (strlen(text) > LONGEST_NAME)
        return fail(WIN32_NAME_TOO_LONG);
    return !strpbrk(text, "/\\") || fail(WIN32_INVALID_NAME);
}

static WaitHandle open_parsed(SharedMutexName name, bool may_create, bool starts_owned, char *details, uint32_t size) {
    bool was_created;
    Waitable *mutex = waitable_open_mutex(name, may_create, starts_owned, &was_created);
    if (!mutex) {
        int cause = errno;
        if (cause == ENOENT && !may_create)
            return fail(WIN32_FILE_NOT_FOUND);
        snprintf(details, size, "%s", strerror(cause));
        return fail(cause == EACCES ? WIN32_ACCESS_DENIED : WIN32_OPEN_FAILED);
    }
    WaitHandle handle = new_handle(mutex);
    errno = was_created ? WIN32_SUCCESS : WIN32_ALREADY_EXISTS;
    return handle;
}

static WaitHandle open_named(const uint16_t *utf16, bool is_user_only, bool may_create, bool starts_owned,
                             char *details, uint32_t size) {
    Text text = {0};
    runtime_append_utf16z(&text, utf16);
    if (size)
        details[0] = '\0';
    SharedMutexName name = {.is_user_only = is_user_only};
    WaitHandle handle =
        parse_name(text_string(&text), &name) ? open_parsed(name, may_create, starts_owned, details, size) : 0;
    text_free(&text);
    return handle;
}

WaitHandle corelib_create_mutex(int32_t is_owned, const uint16_t *name, int32_t is_user_only, char *details,
                                uint32_t size) {
    if (!name || !*name)
        return new_handle(waitable_new_mutex(is_owned));
    return open_named(name, is_user_only, true, is_owned, details, size);
}

WaitHandle corelib_open_mutex(const uint16_t *name, int32_t is_user_only, char *details, uint32_t size) {
    return open_named(name, is_user_only, false, false, details, size);
}

static Waitable *require(WaitHandle handle) {
    Waitable *waitable = wait_handle_find(handle);
    if (!waitable)
        runtime_throw_resource("System.InvalidOperationException", "InvalidOperation_InvalidHandle", NULL);
    return waitable;
}

int32_t corelib_wait_one(WaitHandle handle, int32_t milliseconds, UNUSED int32_t is_trivial) {
    return waitable_wait((Waitable *[]){require(handle)}, 1, WAIT_FOR_ANY, milliseconds);
}

/* The thread pool wakes its most recent sleeper, so that the others can retire. */
int32_t corelib_wait_first(WaitHandle handle, int32_t milliseconds) {
    return waitable_wait((Waitable *[]){require(handle)}, 1, WAIT_FOR_FIRST, milliseconds);
}

int32_t corelib_wait_several(const WaitHandle *handles, int32_t count, int32_t waits_for_all, int32_t milliseconds) {
    if (count < 1 || count > WAIT_LIMIT)
        runtime_throw_new("System.ArgumentException", NULL);
    Waitable *waitables[count];
    for (int32_t i = 0; i < count; i++) {
        waitables[i] = require(handles[i]);
        if (count > 1 && waitable_is_named(waitables[i]))
            runtime_throw_resource("System.PlatformNotSupportedException",
                                   "PlatformNotSupported_NamedSyncObjectWaitAnyWaitAll", NULL);
        for (int32_t j = 0; waits_for_all && j < i; j++)
            if (waitables[j] == waitables[i])
                runtime_throw_new("System.DuplicateWaitObjectException", NULL);
    }
    return waitable_wait(waitables, (uint32_t)count, waits_for_all ? WAIT_FOR_ALL : WAIT_FOR_ANY, milliseconds);
}

int32_t corelib_signal_and_wait(WaitHandle signalled, WaitHandle awaited, int32_t milliseconds) {
    Waitable *waitable = require(awaited);
    int32_t previous_count;
    switch (waitable_kind(require(signalled))) {
    case WAITABLE_EVENT:
        corelib_set_event(signalled);
        break;
    case WAITABLE_SEMAPHORE:
        if (!corelib_release_semaphore(signalled, 1, &previous_count))
            return WIN32_TOO_MANY_POSTS;
        break;
    case WAITABLE_MUTEX:
        if (!corelib_release_mutex(signalled))
            runtime_throw_new("System.ApplicationException",
                              "Attempt to release mutex not owned by caller.\n (0x80070120)");
        break;
    }
    return waitable_wait(&waitable, 1, WAIT_FOR_ANY, milliseconds);
}

// clang-format off
ENTRY_POINT_AREA(waits,
    QCALL("FormatMessageW", corelib_format_message),
    QCALL("CloseHandle", corelib_close_handle),
    QCALL("CreateEventExW", corelib_create_event),
    QCALL("SetEvent", corelib_set_event),
    QCALL("ResetEvent", corelib_reset_event),
    QCALL("CreateSemaphoreExW", corelib_create_semaphore),
    QCALL("ReleaseSemaphore", corelib_release_semaphore),
    QCALL("PAL_CreateMutexW", corelib_create_mutex),
    QCALL("PAL_OpenMutexW", corelib_open_mutex),
    QCALL("ReleaseMutex", corelib_release_mutex),
    QCALL("WaitHandle_WaitOneCore", corelib_wait_one),
    QCALL("WaitHandle_WaitOnePrioritized", corelib_wait_first),
    QCALL("WaitHandle_WaitMultipleIgnoringSyncContext", corelib_wait_several),
    QCALL("WaitHandle_SignalAndWait", corelib_signal_and_wait));
// clang-format on
