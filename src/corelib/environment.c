/* System.Environment: variables, the processor count, and ending the process. */
#include "corelib/corelib.h"
#include "corelib/win32_errors.h"
#include "platform/memory.h"
#include "platform/process.h"
#include "platform/processor.h"
#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/fatal.h"
#include "runtime/recorder.h"
#include "runtime/runtime.h"
#include "runtime/threads/managed_thread.h"
#include "support/array.h"
#include "support/unicode.h"

#include <errno.h>
#include <string.h>

/* These calls are in Win32's form, and report its error codes through errno. */
enum { MOST_PROCESSORS = 0xFFFF };

/* NAME=VALUE. The program changes a copy, as changing the C library's would race with native code that reads it. */
static ARRAY(char *) variables;
static Lock variables_lock;

static void lock_variables(void) {
    static bool is_copied;
    lock_acquire(&variables_lock);
    for (char *const *variable = process_environment(); !is_copied && *variable; variable++)
        ARRAY_PUSH(NULL, &variables, strcpy(memory_allocate(strlen(*variable) + 1), *variable));
    is_copied = true;
}

/* `prefix` is the name and `=`. */
static char **find_variable(const Text *prefix) {
    ARRAY_EACH (variable, &variables)
        if (strncmp(*variable, prefix->data, prefix->size) == 0)
            return variable;
    return NULL;
}

/* False for what cannot be a name. */
static bool write_prefix(Text *prefix, const uint16_t *name) {
    runtime_append_utf16z(prefix, name);
    bool is_name = prefix->size && !strchr(prefix->data, '=');
    text_append_char(prefix, '=');
    return is_name;
}

/* Returns the value's length or, when it does not fit, the size that it needs. */
uint32_t corelib_get_variable(const uint16_t *name, uint16_t *buffer, uint32_t capacity) {
    Text prefix = {0};
    lock_variables();
    char **variable = write_prefix(&prefix, name) ? find_variable(&prefix) : NULL;
    const char *value = variable ? *variable + prefix.size : "";
    size_t length = utf8_to_utf16(value, strlen(value), NULL);
    if (length < capacity)
        buffer[utf8_to_utf16(value, strlen(value), buffer)] = 0;
    lock_release(&variables_lock);
    text_free(&prefix);
    errno = variable ? 0 : WIN32_VARIABLE_NOT_FOUND;
    return (uint32_t)length + (variable && length >= capacity);
}

int32_t corelib_set_variable(const uint16_t *name, const uint16_t *value) {
    Text text = {0};
    if (!write_prefix(&text, name)) {
        text_free(&text);
        errno = WIN32_INVALID_PARAMETER;
        return false;
    }
    lock_variables();
    char **variable = find_variable(&text);
    if (variable) {
        free(*variable);
        *variable = ARRAY_POP(&variables);
    }
    if (value) {
        runtime_append_utf16z(&text, value);
        ARRAY_PUSH(NULL, &variables, text.data);
    } else {
        text_free(&text);
    }
    lock_release(&variables_lock);
    errno = variable || value ? 0 : WIN32_VARIABLE_NOT_FOUND;
    return variable || value;
}

/* Each variable ends with a zero, and so does the block. */
uint16_t *corelib_get_variables(void) {
    lock_variables();
    size_t capacity = 2;
    ARRAY_EACH (variable, &variables)
        capacity += strlen(*variable) + 1;
    uint16_t *block = memory_allocate(capacity * sizeof(uint16_t));
    uint16_t *next = block;
    ARRAY_EACH (variable, &variables)
        next += utf8_to_utf16(*variable, strlen(*variable), next) + 1;
    lock_release(&variables_lock);
    return block;
}

int32_t corelib_free_variables(uint16_t *block) {
    free(block);
    return true;
}

int32_t corelib_processor_count(void) {
    const char *setting = getenv("DOTNET_PROCESSOR_COUNT");
    unsigned long count = setting ? strtoul(setting, NULL, 10) : 0;
    return (int32_t)(count && count <= MOST_PROCESSORS ? count : limits_processor_count());
}

int32_t corelib_managed_thread_id(void) {
    return runtime_this_thread->id;
}

int32_t corelib_get_exit_code(void) {
    return runtime.exit_code;
}

void corelib_set_exit_code(int32_t status) {
    runtime.exit_code = status;
}

void corelib_fail_fast(UNUSED void *mark, const uint16_t *message, Object **exception, const uint16_t *source) {
    Text text = {0};
    text_append(&text, "Process terminated.\n");
    runtime_append_utf16z(&text, source);
    text_append(&text, source ? "\n" : "");
    runtime_append_utf16z(&text, message);
    text_append_char(&text, '\n');
    if (*exception) {
        runtime_describe_exception(&text, *exception);
        text_append_char(&text, '\n');
    }
    recorder_finish();
    runtime_die(text_string(&text));
}

// clang-format off
ENTRY_POINT_AREA(environment,
    QCALL("GetEnvironmentVariableW", corelib_get_variable),
    QCALL("SetEnvironmentVariableW", corelib_set_variable),
    QCALL("GetEnvironmentStringsW", corelib_get_variables),
    QCALL("FreeEnvironmentStringsW", corelib_free_variables),
    QCALL("Environment_GetProcessorCount", corelib_processor_count),
    FCALL("System.Environment", "get_CurrentManagedThreadId", corelib_managed_thread_id),
    FCALL("System.Environment", "get_ExitCode", corelib_get_exit_code),
    FCALL("System.Environment", "set_ExitCode", corelib_set_exit_code),
    QCALL("Environment_Exit", runtime_exit),
    QCALL("Environment_FailFast", corelib_fail_fast),
    QCALL("X86BaseCpuId", processor_identify));
// clang-format on
