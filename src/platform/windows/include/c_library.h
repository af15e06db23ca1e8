/* Comes before every file of the runtime: what it uses of C and POSIX that mingw-w64's headers lack. */
#pragma once

#ifndef __ASSEMBLER__
#include <stddef.h>

/* The ICU shim has a function of this name too. */
#define fprintf c_library_fprintf

void *memmem(const void *haystack, size_t size, const void *needle, size_t needle_size);
char *strsep(char **rest, const char *separators);
#endif
