/* Include platform/system.h instead. */
#pragma once

#define PATH_SEPARATOR "\\"
#define PATH_SEPARATORS "\\/"
#define PATH_LIST_SEPARATOR ";"

#define LIBRARY_SUFFIX ".dll"
/* As `dotnet` words its exceptions. */
#define LIBRARY_NOUN "DLL"
#define LIBRARY_ADVICE ": "

#define SYSTEM_HAS_APARTMENTS 1

int last_error_get(void);
void last_error_set(int error);
