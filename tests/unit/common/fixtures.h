/* What unit tests share: cmocka, the installed framework, and programs built from tests/fixtures.
 * Tests run from the root of the repository. A function that cannot do its job fails the test.
 * What is returned lasts until the process ends. */
#pragma once

#include "support/base.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The folder of Microsoft.NETCore.App 10: $KILN_TEST_FRAMEWORK, or else where `dotnet` says that it is. */
const char *fixture_framework_directory(void);
/* The path of a framework assembly, given its simple name. */
const char *fixture_framework_assembly(const char *name);
/* Builds a C# or IL file, such as "metadata/shapes.cs" under tests/fixtures, unless it is up to date.
 * Returns the path of the .dll. */
const char *fixture_program(const char *source);
Bytes fixture_map(const char *path);
