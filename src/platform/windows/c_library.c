/* What the runtime uses of C and POSIX that ucrtbase.dll does not export, or exports for the ANSI code page alone. */
#include "platform/process.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRINTF_OPTIONS _CRT_INTERNAL_PRINTF_STANDARD_SNPRINTF_BEHAVIOR

int _crt_atexit(void (*function)(void));

int atexit(void (*function)(void)) {
    return _crt_atexit(function);
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    return __stdio_common_vsprintf(PRINTF_OPTIONS, buffer, size, format, NULL, arguments);
}

int snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

int fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = __stdio_common_vfprintf(PRINTF_OPTIONS, stream, format, NULL, arguments);
    va_end(arguments);
    return length;
}

char *getenv(const char *name) {
    size_t length = strlen(name);
    for (char *const *variable = process_environment(); *variable; variable++)
        if (_strnicmp(*variable, name, length) == 0 && (*variable)[length] == '=')
            return *variable + length + 1;
    return NULL;
}

void *memmem(const void *haystack, size_t size, const void *needle, size_t needle_size) {
    for (size_t at = 0; at + needle_size <= size; at++)
        if (memcmp((const char *)haystack + at, needle, needle_size) == 0)
            return (char *)haystack + at;
    return NULL;
}

char *strsep(char **rest, const char *separators) {
    char *word = *rest, *end = word ? strpbrk(word, separators) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return word;
}

/* LLVM must not turn these into calls of themselves. */
__attribute__((no_builtin)) void sincos(double angle, double *sine, double *cosine) {
    *sine = sin(angle);
    *cosine = cos(angle);
}

__attribute__((no_builtin)) void sincosf(float angle, float *sine, float *cosine) {
    *sine = sinf(angle);
    *cosine = cosf(angle);
}

/* Compiled code calls these where the processor has no such instruction. The rounding mode is never changed. */
double roundeven(double value) {
    return nearbyint(value);
}

float roundevenf(float value) {
    return nearbyintf(value);
}
