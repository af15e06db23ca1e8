/* A Loader over the installed framework, for the tests of every folder that needs types.
 * A function that cannot do its job fails the test. What is returned lasts until the process ends. */
#pragma once

#include "common/fixtures.h"
#include "types/member.h"

/* One loader for the whole test program. */
Loader *test_loader(void);
/* A loader of its own. `callbacks` gives the optional members; the rest is filled in. */
Loader *test_new_loader(LoaderHost callbacks);

/* A framework assembly by simple name. */
Module *test_module(const char *name);
/* Builds a file under tests/fixtures, such as "types/shapes.cs", and adds it to test_loader. */
Module *test_program(const char *source);
Module *test_add_module(Loader *loader, const char *path);

/* Loaded, from a name as Type.ToString gives it, such as "System.Collections.Generic.List`1[System.Int32[]]", where
 * "$0" is a placeholder. Each name in it is looked for in `module`, which may be NULL, and then in CoreLib. */
Type *test_type(Module *module, const char *name);
/* The same, only identified. */
Type *test_identify(Module *module, const char *name);
/* As type_find_method. */
Method *test_method(Type *type, const char *name, const char *parameters);

const char *test_type_name(const Type *type);
const char *test_method_name(const Method *method);
