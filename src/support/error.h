/* A failure caused by input. The code that finds it describes it, and callers pass it up: the command line prints
 * it as a diagnostic, and the runtime throws it as the exception that `dotnet` would throw. */
#pragma once

#include "support/base.h"

/*    id                      diagnostic  managed exception */
#define ERROR_KINDS(X)                                                                     \
    X(FILE_NOT_FOUND, 1001, "System.IO.FileNotFoundException")                             \
    X(FILE_LOAD, 1002, "System.IO.FileLoadException")                                      \
    X(BAD_IMAGE, 1003, "System.BadImageFormatException")                                   \
    X(BAD_PROJECT, 1004, "System.InvalidOperationException")                               \
    X(TYPE_LOAD, 1101, "System.TypeLoadException")                                         \
    X(MISSING_METHOD, 1102, "System.MissingMethodException")                               \
    X(MISSING_FIELD, 1103, "System.MissingFieldException")                                 \
    X(METHOD_ACCESS, 1104, "System.MethodAccessException")                                 \
    X(FIELD_ACCESS, 1105, "System.FieldAccessException")                                   \
    X(TYPE_ACCESS, 1106, "System.TypeAccessException")                                     \
    X(AMBIGUOUS_METHOD, 1107, "System.Runtime.AmbiguousImplementationException")           \
    X(ENTRY_POINT_NOT_FOUND, 1108, "System.EntryPointNotFoundException")                   \
    X(DLL_NOT_FOUND, 1109, "System.DllNotFoundException")                                  \
    X(AMBIGUOUS_MATCH, 1110, "System.Reflection.AmbiguousMatchException")                  \
    X(INVALID_PROGRAM, 1203, "System.InvalidProgramException")                             \
    X(VERIFICATION, 1204, "System.Security.VerificationException")                         \
    X(MARSHAL_DIRECTIVE, 1205, "System.Runtime.InteropServices.MarshalDirectiveException") \
    X(ARGUMENT, 1206, "System.ArgumentException")                                          \
    X(INVALID_OPERATION, 1207, "System.InvalidOperationException")                         \
    X(NOT_SUPPORTED, 1301, "System.PlatformNotSupportedException")                         \
    X(TRIMMED, 1302, "System.PlatformNotSupportedException")                               \
    X(TOOL, 1401, "System.InvalidOperationException")                                      \
    X(IO, 1402, "System.IO.IOException")                                                   \
    X(INTERNAL, 1403, "System.InvalidOperationException")

#define AS_ENUM(id, ...) ERROR_##id,
typedef enum ErrorKind { ERROR_NONE, ERROR_KINDS(AS_ENUM) } ErrorKind;
#undef AS_ENUM

typedef struct Error {
    ErrorKind kind;
    char message[768]; /* what Exception.Message says under `dotnet`, where there is such a message */
    char subject[256]; /* TypeLoadException.TypeName or FileNotFoundException.FileName; may be empty */
    char detail[256];  /* for diagnostics alone: the IL offset and the rule that was broken; may be empty */
} Error;

/* Clears the subject and detail. Returns false, so that a caller can `return error_set(...)`. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
void error_set_subject(Error *error, const char *subject);
void error_set_detail(Error *error, const char *format, ...) PRINTF_LIKE(2);
/* The number after "KILN" in a diagnostic. */
int error_code(ErrorKind kind);
const char *error_exception_name(ErrorKind kind);
