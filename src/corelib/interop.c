/* Native libraries, the last error, and the parts of Marshal that need no native layout. */
#include "corelib/corelib.h"
#include "platform/library.h"
#include "runtime/binding.h"
#include "runtime/delegate.h"
#include "runtime/exception.h"
#include "runtime/method.h"
#include "runtime/native_library.h"

#include <errno.h>

#define MARSHAL "System.Runtime.InteropServices.Marshal"
#define STUB_HELPERS "System.StubHelpers.StubHelpers"

BIND_FIELD(result_field, "System.Exception", "_HResult");

static _Thread_local int32_t last_error;

int32_t corelib_get_last_error(void) {
    return last_error;
}

void corelib_set_last_error(int32_t error) {
    last_error = error;
}

void corelib_keep_system_error(void) {
    last_error = errno;
}

void corelib_clear_system_error(void) {
    errno = 0;
}

static String *string_from(const uint16_t *characters) {
    Text text = {0};
    runtime_append_utf16z(&text, characters);
    return runtime_string_from_text(&text);
}

void *corelib_load_library_from_path(const uint16_t *path, int32_t must_succeed) {
    return runtime_open_library(string_from(path), must_succeed);
}

void *corelib_load_library_by_name(const uint16_t *name, QCALL_MODULE(module), int32_t has_search_path,
                                   uint32_t search_path, int32_t must_succeed) {
    return runtime_find_library(
        (LibraryRequest){string_from(name), module, has_search_path, search_path, must_succeed});
}

void corelib_free_library(void *library) {
    if (library && !library_close(library))
        runtime_throw_new("System.InvalidOperationException", NULL);
}

void *corelib_find_symbol(void *library, const uint16_t *name, int32_t must_succeed) {
    Text text = {0};
    runtime_append_utf16z(&text, name);
    void *symbol = library_find_symbol(library, text_string(&text));
    Error error;
    if (!symbol)
        error_set(&error, ERROR_ENTRY_POINT_NOT_FOUND, "Unable to find an entry point named '%s' in shared library.",
                  text_string(&text));
    text_free(&text);
    if (!symbol && must_succeed)
        runtime_throw_error(&error);
    return symbol;
}

void corelib_prelink(Method *method) {
    if (method->attributes & MD_METHOD_PINVOKE && !corelib_find_native(method))
        runtime_bind_native(method);
}

void corelib_delegate_for_function(void *function, QCALL_TYPE(handle), Object **result) {
    *result = runtime_new(type_from_handle(handle));
    runtime_bind_native_delegate(*result, function);
}

static const struct {
    uint32_t result;
    const char *exception;
} exceptions_by_result[] = {
    {0x80004001, "System.NotImplementedException"},
    {0x80004002, "System.InvalidCastException"},
    {0x80004003, "System.NullReferenceException"},
    {0x8002000E, "System.Reflection.TargetParameterCountException"},
    {0x80020012, "System.DivideByZeroException"},
    {0x80070002, "System.IO.FileNotFoundException"},
    {0x80070003, "System.IO.DirectoryNotFoundException"},
    {0x80070005, "System.UnauthorizedAccessException"},
    {0x8007000B, "System.BadImageFormatException"},
    {0x8007000E, "System.OutOfMemoryException"},
    {0x80070026, "System.IO.EndOfStreamException"},
    {0x80070057, "System.ArgumentException"},
    {0x800700CE, "System.IO.PathTooLongException"},
    {0x80070216, "System.ArithmeticException"},
    {0x800703E9, "System.StackOverflowException"},
    {0x80131500, "System.Exception"},
    {0x80131501, "System.SystemException"},
    {0x80131502, "System.ArgumentOutOfRangeException"},
    {0x80131503, "System.ArrayTypeMismatchException"},
    {0x80131507, "System.FieldAccessException"},
    {0x80131508, "System.IndexOutOfRangeException"},
    {0x80131509, "System.InvalidOperationException"},
    {0x8013150A, "System.Security.SecurityException"},
    {0x8013150C, "System.Runtime.Serialization.SerializationException"},
    {0x80131510, "System.MethodAccessException"},
    {0x80131511, "System.MissingFieldException"},
    {0x80131512, "System.MissingMemberException"},
    {0x80131513, "System.MissingMethodException"},
    {0x80131515, "System.NotSupportedException"},
    {0x80131516, "System.OverflowException"},
    {0x80131517, "System.RankException"},
    {0x80131518, "System.Threading.SynchronizationLockException"},
    {0x80131519, "System.Threading.ThreadInterruptedException"},
    {0x8013151A, "System.MemberAccessException"},
    {0x80131520, "System.Threading.ThreadStateException"},
    {0x80131522, "System.TypeLoadException"},
    {0x80131523, "System.EntryPointNotFoundException"},
    {0x80131524, "System.DllNotFoundException"},
    {0x80131528, "System.NotFiniteNumberException"},
    {0x80131535, "System.Runtime.InteropServices.MarshalDirectiveException"},
    {0x80131537, "System.FormatException"},
    {0x80131539, "System.PlatformNotSupportedException"},
    {0x8013153A, "System.InvalidProgramException"},
    {0x8013153B, "System.OperationCanceledException"},
    {0x80131600, "System.ApplicationException"},
    {0x80131620, "System.IO.IOException"},
    {0x80131621, "System.IO.FileLoadException"},
};

void corelib_exception_for_result(uint32_t result, UNUSED void *information, Object **exception) {
    const char *name = "System.Runtime.InteropServices.COMException";
    for (size_t i = 0; i < COUNT_OF(exceptions_by_result); i++)
        if (exceptions_by_result[i].result == result)
            name = exceptions_by_result[i].exception;
    Type *type = OR_THROW(loader_core_type, &runtime_loader, name);
    *exception = runtime_new(type);
    runtime_invoke(type_default_constructor(type), (void *[]){(void *)exception}, NULL);
    FIELD_OF(uint32_t, *exception, result_field) = result;
}

// clang-format off
ENTRY_POINT_AREA(interop,
    FCALL(MARSHAL, "GetLastPInvokeError", corelib_get_last_error),
    FCALL(MARSHAL, "SetLastPInvokeError", corelib_set_last_error),
    FCALL(STUB_HELPERS, "SetLastError", corelib_keep_system_error),
    FCALL(STUB_HELPERS, "ClearLastError", corelib_clear_system_error),
    FCALL(STUB_HELPERS, "GetDelegateTarget", runtime_delegate_native_function),
    QCALL("NativeLibrary_LoadFromPath", corelib_load_library_from_path),
    QCALL("NativeLibrary_LoadByName", corelib_load_library_by_name),
    QCALL("NativeLibrary_FreeLib", corelib_free_library),
    QCALL("NativeLibrary_GetSymbol", corelib_find_symbol),
    QCALL("MarshalNative_Prelink", corelib_prelink),
    QCALL("MarshalNative_GetDelegateForFunctionPointerInternal", corelib_delegate_for_function),
    QCALL("MarshalNative_GetExceptionForHR", corelib_exception_for_result));
// clang-format on
