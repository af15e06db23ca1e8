/* The last error, and the exceptions that stand for HRESULTs. */
#include "corelib/corelib.h"
#include "platform/system.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"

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
    last_error = last_error_get();
}

void corelib_clear_system_error(void) {
    last_error_set(0);
}

/* Only Windows has the structured exceptions that two of Marshal's methods ask about. */
intptr_t corelib_no_structured_exception(void) {
    return 0;
}

static const struct {
    const char *exception;
    uint32_t results[14];
} exceptions[] = {
    {"System.ApplicationException", {0x80131600}},
    {"System.ArgumentException", {0x80070057}},
    {"System.ArgumentOutOfRangeException", {0x80070459, 0x80131502}},
    {"System.ArithmeticException", {0x80070216}},
    {"System.ArrayTypeMismatchException", {0x80131503}},
    {"System.BadImageFormatException",
     {0x8007000B, 0x800700B6, 0x800700C0, 0x800700C1, 0x800703E6, 0x80070482, 0x80131018, 0x8013101B, 0x80131058,
      0x80131107, 0x8013110E, 0x80131124, 0x80131192, 0x8013141D}},
    {"System.DataMisalignedException", {0x80131541}},
    {"System.Diagnostics.Contracts.ContractException", {0x80131542}},
    {"System.DivideByZeroException", {0x80020012}},
    {"System.DllNotFoundException", {0x80131524}},
    {"System.DuplicateWaitObjectException", {0x80131529}},
    {"System.EntryPointNotFoundException", {0x80131523}},
    {"System.Exception", {0x80131500}},
    {"System.ExecutionEngineException", {0x80131506}},
    {"System.FieldAccessException", {0x80131507}},
    {"System.FormatException", {0x80131537}},
    {"System.IO.DirectoryNotFoundException", {0x80030003, 0x80070003}},
    {"System.IO.EndOfStreamException", {0x80070026}},
    {"System.IO.FileLoadException",
     {0x80070004, 0x80070020, 0x80070021, 0x8007006E, 0x800703ED, 0x800703EE, 0x8007045A, 0x80131016, 0x80131040,
      0x80131047, 0x80131621}},
    {"System.IO.FileNotFoundException",
     {0x800A0035, 0x80070002, 0x80070015, 0x80070035, 0x80070043, 0x8007007B, 0x8007007E, 0x80070485}},
    {"System.IO.IOException", {0x80131620}},
    {"System.IO.PathTooLongException", {0x800700CE}},
    {"System.IndexOutOfRangeException", {0x800A0009, 0x80131508}},
    {"System.InsufficientExecutionStackException", {0x80131578}},
    {"System.InvalidCastException", {0x80004002}},
    {"System.InvalidOperationException", {0x80131509}},
    {"System.InvalidProgramException", {0x8013153A}},
    {"System.MemberAccessException", {0x8013151A}},
    {"System.MethodAccessException", {0x801311E6, 0x80131510}},
    {"System.MissingFieldException", {0x80131511}},
    {"System.MissingMemberException", {0x80131512}},
    {"System.MissingMethodException", {0x80131513}},
    {"System.MulticastNotSupportedException", {0x80131514}},
    {"System.NotFiniteNumberException", {0x80131528}},
    {"System.NotImplementedException", {0x80004001}},
    {"System.NotSupportedException", {0x80131515}},
    {"System.NullReferenceException", {0x80004003}},
    {"System.ObjectDisposedException", {0x80131622}},
    {"System.OperationCanceledException", {0x8013153B}},
    {"System.OutOfMemoryException", {0x8007000E}},
    {"System.OverflowException", {0x800A0006, 0x80131516}},
    {"System.PlatformNotSupportedException", {0x80131539}},
    {"System.RankException", {0x80131517}},
    {"System.Reflection.AmbiguousMatchException", {0x8000211D}},
    {"System.Reflection.CustomAttributeFormatException", {0x80131605}},
    {"System.Reflection.InvalidFilterCriteriaException", {0x80131601}},
    {"System.Reflection.TargetException", {0x80131603}},
    {"System.Reflection.TargetParameterCountException", {0x8002000E}},
    {"System.Resources.MissingManifestResourceException", {0x80131532}},
    {"System.Runtime.AmbiguousImplementationException", {0x8013106A}},
    {"System.Runtime.InteropServices.InvalidOleVariantTypeException", {0x80131531}},
    {"System.Runtime.InteropServices.MarshalDirectiveException", {0x80131535}},
    {"System.Runtime.Serialization.SerializationException", {0x8013150C}},
    {"System.Security.Cryptography.CryptographicException", {0x80131430}},
    {"System.Security.SecurityException", {0x8013141A, 0x8013141E, 0x80131420, 0x8013150A}},
    {"System.Security.VerificationException", {0x8013150D}},
    {"System.StackOverflowException", {0x800703E9}},
    {"System.SystemException", {0x80131501}},
    {"System.Threading.SynchronizationLockException", {0x80131518}},
    {"System.Threading.ThreadAbortException", {0x80131530}},
    {"System.Threading.ThreadInterruptedException", {0x80131519}},
    {"System.Threading.ThreadStartException", {0x80131525}},
    {"System.Threading.ThreadStateException", {0x80131520}},
    {"System.TypeAccessException", {0x80131543}},
    {"System.TypeInitializationException", {0x80131534}},
    {"System.TypeLoadException", {0x80131522}},
    {"System.TypeUnloadedException", {0x80131013}},
    {"System.UnauthorizedAccessException", {0x80070005}},
};

static const char *exception_name(uint32_t result) {
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        for (size_t k = 0; k < COUNT_OF(exceptions[i].results); k++)
            if (exceptions[i].results[k] == result)
                return exceptions[i].exception;
    return "System.Runtime.InteropServices.COMException";
}

void corelib_exception_for_result(uint32_t result, UNUSED void *information, Object **exception) {
    Type *type = OR_THROW(loader_core_type, &runtime_loader, exception_name(result));
    *exception = runtime_new(type);
    Method *constructor = type_default_constructor(type);
    if (constructor)
        runtime_invoke(constructor, (void *[]){(void *)exception}, NULL);
    FIELD_OF(uint32_t, *exception, result_field) = result;
}

// clang-format off
ENTRY_POINT_AREA(native_errors,
    FCALL(MARSHAL, "GetLastPInvokeError", corelib_get_last_error),
    FCALL(MARSHAL, "SetLastPInvokeError", corelib_set_last_error),
    FCALL(MARSHAL, "GetExceptionCode", corelib_no_structured_exception),
    FCALL(MARSHAL, "GetExceptionPointers", corelib_no_structured_exception),
    FCALL(STUB_HELPERS, "SetLastError", corelib_keep_system_error),
    FCALL(STUB_HELPERS, "ClearLastError", corelib_clear_system_error),
    QCALL("MarshalNative_GetExceptionForHR", corelib_exception_for_result));
// clang-format on
