/* The CoreLib types, fields and methods that C code uses, bound by name on first use.
 *
 * Each is declared once, at file scope beside its use. The declarations also form a registry, from which the compiler
 * learns what C may allocate and call, and checks that the CoreLib it was given has them all. */
#pragma once

#include "runtime/runtime.h"

typedef enum BindingKind {
    BINDING_TYPE, /* C code may make objects of it */
    BINDING_FIELD,
    BINDING_METHOD, /* C code may call it; for a constructor, on an object that it makes */
} BindingKind;

typedef struct Binding {
    BindingKind kind;
    const char *type; /* see loader_core_type */
    const char *name;
    const char *parameters; /* see type_find_method */
    void *resolved;
} Binding;

#define BINDING(variable, ...) \
    static Binding variable __attribute__((used, retain, section("kiln_bindings"), aligned(8))) = {__VA_ARGS__}
#define BIND_TYPE(variable, type) BINDING(variable, BINDING_TYPE, type, NULL, NULL, NULL)
#define BIND_FIELD(variable, type, name) BINDING(variable, BINDING_FIELD, type, name, NULL, NULL)
#define BIND_METHOD(variable, type, name, parameters) BINDING(variable, BINDING_METHOD, type, name, parameters, NULL)

/* A binding that CoreLib lacks is fatal. */
Type *bound_type(Binding *binding); /* of any kind of binding */
Field *bound_field(Binding *binding);
Method *bound_method(Binding *binding);
/* The address of a field inside an object. */
void *bound_place(Binding *field, const void *object);
/* A method's entry point, to be cast to its flattened signature and called. */
void *bound_entry(Binding *method);

#define FIELD_OF(type, object, binding) (*(type *)bound_place(&(binding), (object)))

/* For the compiler: every binding, and its Type, Field or Method in another loader. */
Binding *bindings_all(size_t *count);
void *binding_resolve(const Binding *binding, Loader *loader, Error *error);
