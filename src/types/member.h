/* Methods and fields, and the tokens and signatures that name them. Owners are always loaded. */
#pragma once

#include "support/arena.h"
#include "types/type.h"

/* Every kind but the first has a body that kiln supplies; a variant has the owner, token and arguments of the method
 * that it is made from. */
typedef enum MethodKind {
    METHOD_DECLARED,
    METHOD_ARRAY_GET, /* these four have no token */
    METHOD_ARRAY_SET,
    METHOD_ARRAY_ADDRESS,
    METHOD_ARRAY_CONSTRUCTOR,     /* `token` is its number of parameters */
    METHOD_UNBOXING,              /* variant of a struct's instance method: `this` is the box */
    METHOD_INSTANTIATING,         /* variant of an exact method: supplies the generic context to its shared code */
    METHOD_DELEGATE_OPEN,         /* variant of Invoke: drops the delegate and calls _methodPtrAux */
    METHOD_DELEGATE_OPEN_VIRTUAL, /* variant of Invoke: dispatches the Method in _invocationCount on the first argument
                                   */
    METHOD_DELEGATE_MULTICAST,    /* variant of Invoke: calls each delegate of _invocationList */
    METHOD_DELEGATE_NATIVE,       /* variant of Invoke: calls the native function in _methodPtrAux */
    METHOD_CALLBACK,              /* variant that native code calls, in the native convention */
    METHOD_STRUCT_MARSHALLING,    /* has no token: converts the fields of its owner to or from native memory */
    METHOD_DYNAMIC,               /* a DynamicMethod */
} MethodKind;

/* Written into executables like a Type: a new member is plain data or lives behind `details`. */
struct Method {
    Type *owner;
    Type **arguments; /* loaded; a generic definition has its own parameters */
    MdToken token;
    uint16_t argument_count;
    uint8_t kind;                       /* MethodKind */
    uint8_t traits;                     /* TRAIT_OPEN, TRAIT_SHARED and TRAIT_PLACEHOLDER, of owner and arguments */
    uint16_t attributes;                /* ECMA-335 II.23.1.10 */
    uint16_t implementation_attributes; /* ECMA-335 II.23.1.11 */
    uint32_t dictionary_size;           /* the compiler's, on canonical forms */
    uint64_t hash;                      /* of owner, token, arguments and kind; the same in every process */
    struct MethodDetails *details;

    /* The runtime's; see runtime/method.h. */
    void **dictionary;
    void *code;
    void *entry;
    void *native_target; /* a P/Invoke's, once it is bound */
    struct Bytecode *bytecode;
};

/* All its types are loaded. */
typedef struct Signature {
    Type *result;
    TypeList parameters; /* without `this` */
    bool has_this;
    uint8_t convention;         /* ECMA-335 II.23.2.3, low four bits */
    bool suppresses_transition; /* by a CallConvSuppressGCTransition modifier */
} Signature;

typedef enum FieldStorage {
    FIELD_INSTANCE,      /* `offset` counts from the first field: add OBJECT_DATA_OFFSET inside an object */
    FIELD_STATIC,        /* `offset` counts from the owner's statics; structs lie there unboxed */
    FIELD_THREAD_STATIC, /* `offset` counts from the thread's block for the owner */
    FIELD_DATA,          /* read-only bytes in the module; see field_data */
    FIELD_LITERAL,
} FieldStorage;

struct Field {
    Type *owner;
    Type *type; /* NULL until field_type has run */
    MdToken token;
    uint32_t offset; /* of a static, valid after type_statics_layout */
    uint16_t attributes;
    uint8_t storage; /* FieldStorage */
};

typedef struct FieldList {
    Field *items;
    uint32_t count;
} FieldList;

typedef struct StaticsLayout {
    uint32_t size;
    uint32_t thread_size;
    bool holds_references; /* of the shared block */
    Bytes initial;         /* the start of the shared block, when writable fields have an RVA; otherwise empty */
} StaticsLayout;

static inline Module *method_module(const Method *method) {
    return method->owner->module;
}

/* `token` is a MethodDef of the owner's definition. A generic method comes back as its definition. */
Method *method_from_definition(Type *owner, MdToken token, Error *error);
Method *method_instantiate(Method *method, TypeList arguments, Error *error);
Method *method_variant(Method *method, MethodKind kind); /* METHOD_DECLARED undoes it */
Method *method_of_array(Type *array, MethodKind kind, uint32_t constructor_parameters);
/* Static, and as CoreLib calls it: void (ref byte fields, nint native, int operation, ref object cleanupList). */
Method *method_of_struct_marshalling(Type *owner);
/* A new static METHOD_DYNAMIC on the module's <Module> type. `name` is copied. `lifetime` is the method's
 * own, and `signature` lies in it. `payload` is the caller's. */
Method *method_create_dynamic(Module *module, Lifetime *lifetime, const char *name, const Signature *signature,
                              void *payload, Error *error);
void *method_dynamic_payload(const Method *method);
/* The same method on the definition of its owner, and not instantiated. */
Method *method_definition(Method *method);
const char *method_name(const Method *method);
bool method_is_static(const Method *method);
bool method_is_virtual(const Method *method);
bool method_is_abstract(const Method *method);
bool method_is_constructor(const Method *method); /* .ctor */
bool method_is_class_constructor(const Method *method);
GenericContext method_context(const Method *method);
const Signature *method_signature(Method *method, Error *error);

/* Among the type's own members. `parameters` is NULL for the first of that name, or the parameters' short names as
 * reflection gives them, such as "String,Int32&,Char*,T[]". NULL when there is none. */
Method *type_find_method(Type *type, const char *name, const char *parameters);
Field *type_find_field(Type *type, const char *name);
Method *type_class_constructor(Type *type);
Method *type_default_constructor(Type *type);
FieldList type_fields(Type *type); /* its own, static ones too, in metadata order */
const StaticsLayout *type_statics_layout(Type *type, Error *error);

const char *field_name(const Field *field);
Type *field_type(Field *field, Error *error);                      /* loaded */
MUST_USE bool field_data(Field *field, Bytes *data, Error *error); /* of any field with an RVA */

/* Tokens as IL and reflection use them. Results are loaded, and a static field's offset is valid. A member comes
 * back on the ancestor that declares it. */
Type *resolve_type(Module *module, MdToken token, GenericContext context, Error *error);
Method *resolve_method(Module *module, MdToken token, GenericContext context, Error *error);
Field *resolve_field(Module *module, MdToken token, GenericContext context, Error *error);
bool token_is_field(Module *module, MdToken token);

/* Signature blobs. ELEMENT_TYPE_INTERNAL is accepted only when `module` is NULL or `trusted` is set.
 * Lists are allocated from `arena`, under the loader's lock. */
typedef struct SignatureScope {
    Loader *loader;
    Module *module;
    GenericContext context;
    bool trusted; /* the blob was made in this process by Reflection.Emit */
} SignatureScope;

typedef struct Local {
    Type *type;
    bool is_pinned;
} Local;

/* Steps `blob` past the type. */
Type *resolve_type_signature(SignatureScope scope, Bytes *blob, Error *error);
const Signature *resolve_method_signature(SignatureScope scope, Bytes blob, Arena *arena, Error *error);
/* Compares two members' blobs as they are written: modifiers count, and !n equals only !n. */
bool signature_blobs_match(Module *left_module, Bytes left, Module *right_module, Bytes right);
MUST_USE bool resolve_locals(SignatureScope scope, Bytes blob, Arena *arena, Local **locals, uint32_t *count,
                             Error *error);
