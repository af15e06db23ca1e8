/* The methods of the installed framework, as test input. */
#pragma once

#include "ir/import.h"
#include "types/framework.h"

/* kiln's own FCalls, and no settings. */
extern const IrEnvironment test_environment;

typedef void MethodVisitor(void *context, Method *method);
/* Each method that has IL, with placeholders for its type arguments. Given an `argument`, only the generic methods
 * whose constraints it meets, instantiated over it. */
void test_each_framework_method(Type *argument, MethodVisitor *visit, void *context);
