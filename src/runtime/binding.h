/* The CoreLib types, fields and methods that C code uses, bound on first use: by what the compiler found, or
 * else by name.
 *
 * Each is declared once, at file scope beside its use. The declarations also form a registry, from which the compiler
 * learns what C may allocate and call, and checks that the CoreLib it was given has them all. */
#pragma once

#include "platform/system.h"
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

    /* Each is zero until it is first wanted. */
    void *resolved;
    Type *owner;
    void *entry;
    uint32_t place; /* a field's offset, plus OBJECT_DATA_OFFSET */
} Binding;

#define BINDING(variable, ...) \
    static Binding variable    \
        __attribute__((used, retain, section(DATA_SECTION("kiln_bindings")), aligned(8))) = {__VA_ARGS__}
#define BIND_TYPE(variable, type_name) BINDING(variable, .kind = BINDING_TYPE, .type = (type_name))
#define BIND_FIELD(variable, type_name, field_name) \
    BINDING(variable, .kind = BINDING_FIELD, .type = (type_name), .name = (field_name))
#define BIND_METHOD(variable, type_name, method_name, parameter_names)                    \
    BINDING(variable, .kind = BINDING_METHOD, .type = (type_name), .name = (method_name), \
            .parameters = (parameter_names))

/* A binding that CoreLib lacks is fatal. */
Type *bound_type(Binding *binding); /* of any kind of binding */
/* These two read metadata, which the others seldom need to. */
Field *bound_field(Binding *binding);
Method *bound_method(Binding *binding);
uint32_t bound_offset(Binding *field); /* Field.offset */
/* The address of a field that is static, and not per thread. Runs no class constructor. */
void *bound_static(Binding *field);
/* The address of a field inside an object. */
void *bound_place(Binding *field, const void *object);
/* A method's entry point, to be cast to its flattened signature and called. */
void *bound_entry(Binding *method);

#define FIELD_OF(type, object, binding) (*(type *)bound_place(&(binding), (object)))

/* For the compiler: every binding, and its Type, Field or Method in another loader. */
Binding *bindings_all(size_t *count);
void *binding_resolve(const Binding *binding, Loader *loader, Error *error);
Type *binding_owner(const Binding *binding, void *resolved); /* a type is its own */
uint64_t binding_hash(const Binding *binding);               /* of its names */
