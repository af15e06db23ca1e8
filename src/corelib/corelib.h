/* What System.Private.CoreLib asks of its runtime: FCalls, QCalls, and the few library methods that kiln overrides.
 *
 * Each is a C function in the managed convention (types/abi.h), so a struct parameter is spelled as its scalars: a
 * QCallTypeHandle is two pointers, an ObjectHandleOnStack one. All run as managed code does: they may throw and
 * allocate, and one that blocks says so with gc_enter_native. Compiled code links to them by name, so none is static.
 */
#pragma once

#include "ir/ir.h"

typedef struct EntryPoint {
    const char *type;       /* the full name, with `+` before a nested one; NULL for a QCall */
    const char *name;       /* the method's, or a QCall's entry point */
    const char *parameters; /* as type_find_method takes them; NULL for every FCall of that name */
    NativeFunction function;
} EntryPoint;

#define NATIVE_FUNCTION(function) {#function, (void (*)(void))(function)}
#define QCALL(name, function) {NULL, name, NULL, NATIVE_FUNCTION(function)}
#define FCALL(type, name, function) {type, name, NULL, NATIVE_FUNCTION(function)}
#define FCALL_OVERLOAD(type, name, parameters, function) {type, name, parameters, NATIVE_FUNCTION(function)}
/* Replaces a method that has IL. A comment beside each use says why. */
#define OVERRIDE(type, name, parameters, function) FCALL_OVERLOAD(type, name, parameters, function)

/* A QCallTypeHandle, and a QCallModule or QCallAssembly, as parameters. */
#define QCALL_TYPE(name) UNUSED struct Object **name##_object, void *name
#define UNUSED_QCALL_TYPE UNUSED struct Object **unused_object, UNUSED void *unused_handle
#define QCALL_MODULE(name) UNUSED struct Object **name##_object, Module *name

/* Each file of corelib/ ends with its area, and corelib/areas.h lists them. */
typedef struct EntryPointArea {
    const EntryPoint *entries;
    size_t count;
} EntryPointArea;

#define ENTRY_POINT_AREA(area, ...)                           \
    static const EntryPoint area##_entries[] = {__VA_ARGS__}; \
    const EntryPointArea corelib_area_##area = {area##_entries, COUNT_OF(area##_entries)}

/* For IrEnvironment.find_native. Works with any loader. */
const NativeFunction *corelib_find_native(Method *method);
