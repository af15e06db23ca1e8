#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define AS_ROW(id, code, exception) [ERROR_##id] = {code, exception},
static const struct {
    int code;
    const char *exception;
} kinds[] = {ERROR_KINDS(AS_ROW)};
#undef AS_ROW

/* Both formatters go through a copy, so that the arguments may quote the error that they replace. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    memcpy(error->message, message, strlen(message) + 1);
    error->subject[0] = error->detail[0] = '\0';
    return false;
}

void error_set_detail(Error *error, const char *format, ...) {
    char detail[sizeof error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    memcpy(error->detail, detail, strlen(detail) + 1);
}

void error_set_subject(Error *error, const char *subject) {
    snprintf(error->subject, sizeof error->subject, "%s", subject);
}

int error_code(ErrorKind kind) {
    return kinds[kind].code;
}

const char *error_exception_name(ErrorKind kind) {
    return kinds[kind].exception;
}
