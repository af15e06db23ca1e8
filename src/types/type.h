/* Types. A Type is at once the loader's description, the header of every object, and what CoreLib reads as a
 * MethodTable. The compiler writes loaded Types into the executable member by member, so a new member is either plain
 * data or lives behind `details`, which the loader must be able to make again from metadata.
 *
 * A type is first only identified, which is cheap and cannot recurse: the members down to `hash` and the traits
 * marked "early" are valid. type_load fills in the rest. A loaded type's parent, interfaces, arguments and canonical
 * form are loaded too. */
#pragma once

#include "types/loader.h"

typedef enum TypeKind {
    TYPE_NAMED,  /* a TypeDef; `arguments` instantiate it, and a generic definition has its own parameters */
    TYPE_VECTOR, /* T[]; T is arguments[0], as for the next three */
    TYPE_ARRAY,  /* `number` is the rank, as it is for a vector */
    TYPE_POINTER,
    TYPE_BYREF,
    TYPE_FUNCTION_POINTER, /* the result and then the parameters; `number` is 1 when it is unmanaged */
    TYPE_PARAMETER,        /* `token` is a GenericParam row and `number` its index; only reflection sees these */
    TYPE_PLACEHOLDER,      /* $`number`: some reference type, known only at run time; see types/sharing.h */
} TypeKind;

/* How a value is held in memory. An enum is held as its underlying type, and a pointer as SCALAR_INT64. */
typedef enum Scalar {
    SCALAR_NONE, /* void, or a struct */
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_INT64,
    SCALAR_FLOAT32,
    SCALAR_FLOAT64,
    SCALAR_REFERENCE,
    SCALAR_BYREF,
} Scalar;

typedef enum TypeTrait {
    TRAIT_VALUE_TYPE = 1 << 0,  /* early */
    TRAIT_INTERFACE = 1 << 1,   /* early */
    TRAIT_OPEN = 1 << 2,        /* early: is or contains a TYPE_PARAMETER */
    TRAIT_SHARED = 1 << 3,      /* early: is or contains __Canon */
    TRAIT_PLACEHOLDER = 1 << 4, /* early: is or contains a TYPE_PLACEHOLDER */
    TRAIT_SEALED = 1 << 5,
    TRAIT_ABSTRACT = 1 << 6,
    TRAIT_ENUM = 1 << 7,
    TRAIT_PRIMITIVE = 1 << 8,
    TRAIT_NULLABLE = 1 << 9,
    TRAIT_DELEGATE = 1 << 10,
    TRAIT_BYREF_LIKE = 1 << 11,
    TRAIT_VARIANT = 1 << 12, /* has an `in` or `out` parameter */
    TRAIT_CLASS_CONSTRUCTOR = 1 << 13,
    TRAIT_BEFORE_FIELD_INIT = 1 << 14,
    TRAIT_FINALIZER = 1 << 15,
    TRAIT_CRITICAL_FINALIZER = 1 << 16,
    TRAIT_DYNAMIC_CASTABLE = 1 << 17, /* implements IDynamicInterfaceCastable */
    TRAIT_WEAK_REFERENCE = 1 << 18,   /* the collector frees its handle */
    TRAIT_RESTRICTED = 1 << 19,       /* early: Void or TypedReference, which cannot be generic arguments */
    TRAIT_COLLECTIBLE = 1 << 20,      /* early: is or contains a type of a module that can be unloaded */
    TRAIT_MACHINE_VECTOR = 1 << 21,   /* Vector128, Vector256 or Vector<T>, if the target has vectors of its size */
    TRAIT_HALF_VECTOR = 1 << 22, /* Vector64, if the target accelerates it; it is passed and kept as any struct is */
} TypeTrait;

enum { AUXILIARY_INITIALIZED = 1 }; /* set at loading when there is no class constructor */

/* CoreLib's MethodTableAuxiliaryData. Its last 16 bytes double as the TypeDesc of a type that has no MethodTable. */
typedef struct TypeAuxiliary {
    uint32_t flags;
    Module *module;
    struct Object *type_object; /* the RuntimeType, once something has asked for it */
} TypeAuxiliary;

struct Type {
    /* CoreLib reads these 64 bytes as a MethodTable; kiln's own members fill the gaps. */
    uint32_t flags;     /* CoreCLR's; the low 16 bits are the element size of a string or an array */
    uint32_t base_size; /* CoreCLR's: counts 16 bytes of overhead */
    uint32_t traits;
    uint16_t slot_count;
    uint16_t interface_count;
    Type *parent;
    void **vtable; /* the runtime's; shared with the canonical form */
    TypeAuxiliary *auxiliary_pointer;
    struct DispatchTable *dispatch; /* the runtime's */
    union {
        void *element_handle;      /* arrays: type_to_handle of the element */
        Type ***per_instantiation; /* Nullable<T>: &arguments */
    };
    union {
        Type **interfaces; /* inherited ones included; go through type_interfaces, which knows the exception */
        struct {
            uint32_t value_offset;
            uint32_t value_size;
        } nullable;
    };

    /* The structural key. */
    Module *module; /* an array's or a pointer's is its element's */
    Type **arguments;
    MdToken token;
    uint16_t argument_count;
    uint16_t number;
    uint8_t kind;         /* TypeKind */
    uint8_t depth;        /* of nesting in `arguments`, saturating; 0 when there are none */
    uint8_t state;        /* TYPE_STATE_LOADED, or a stage of the loader's own */
    uint8_t scalar;       /* Scalar */
    uint8_t element_type; /* ECMA-335 II.23.1.16; an enum has its underlying type's, and a string or object CLASS */
    uint8_t alignment;    /* of a value in a field or an array */
    uint64_t hash;        /* of the key; the same in every process */

    uint32_t value_size; /* of a field, local or element of this type; 8 for a reference */
    uint32_t data_size;  /* of an instance's fields, which start after the header; unused for arrays */
    /* Where an instance's fields hold references, ascending, counted from the first field. An array has none here:
     * see its element. Byref fields are left out, as they exist only on stacks. */
    uint32_t reference_count;
    uint32_t dictionary_size; /* the compiler's, on canonical forms: entries, the parent's included */
    const uint32_t *reference_offsets;
    Type *canonical; /* itself, unless it shares code; see types/sharing.h */
    struct TypeDetails *details;

    /* The runtime's. */
    void **dictionary;
    uint8_t *statics;
    struct TypeState *runtime_state;
    uint32_t thread_statics_index; /* 0 until one is given */
    uint32_t dispatch_mask;        /* see runtime/dispatch.h */
    TypeAuxiliary auxiliary;
};

enum { TYPE_STATE_LOADED = 255 };

/* The layout of objects, which generated code, the collector and CoreLib all rely on. */
enum { OBJECT_DATA_OFFSET = 8, OBJECT_LENGTH_OFFSET = 8, STRING_DATA_OFFSET = 12, ARRAY_DATA_OFFSET = 16 };

typedef struct TypeList {
    Type **items;
    uint32_t count;
} TypeList;

/* The arguments that stand for !n and !!n. */
typedef struct GenericContext {
    TypeList type_arguments;
    TypeList method_arguments;
} GenericContext;

static inline bool type_is_initialized(const Type *type) {
    return LOAD_ACQUIRE(type->auxiliary.flags) & AUXILIARY_INITIALIZED;
}

static inline bool type_has(const Type *type, uint32_t traits) {
    return (type->traits & traits) != 0;
}

static inline Loader *type_loader(const Type *type) {
    return type->module->loader;
}

static inline Type *type_element(const Type *type) {
    return type->arguments[0];
}

static inline bool type_is_array(const Type *type) {
    return type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY;
}

static inline uint32_t type_array_data_offset(const Type *array) {
    return array->base_size - 8;
}

static inline bool scalar_is_float(Scalar scalar) {
    return scalar == SCALAR_FLOAT32 || scalar == SCALAR_FLOAT64;
}

static inline uint32_t scalar_size(Scalar scalar) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 2, 4, 8, 4, 8, 8, 8};
    return sizes[scalar];
}

/* Identifying. None of these loads the result. They fail on what no program may name, such as an array of byrefs,
 * and on nesting past a limit. */
Type *type_from_definition(Module *module, MdToken type_definition, Error *error);
Type *type_instantiate(Type *definition, TypeList arguments, Error *error);
Type *type_make(TypeKind kind, Type *element, uint32_t rank, Error *error); /* vector, array, pointer or byref */
Type *type_function_pointer(TypeList result_and_parameters, bool is_unmanaged, Error *error);
Type *type_parameter(Module *module, MdToken generic_parameter, Error *error);
Type *type_placeholder(Loader *loader, uint32_t number);
Type *type_definition(Type *type);
/* Replaces TYPE_PARAMETERs. */
Type *type_substitute(Type *type, GenericContext context, Error *error);

/* Loading again after a failure fails alike, unless a missing assembly has appeared. Constraints are not checked. */
MUST_USE bool type_load(Type *type, Error *error);

/* Loaded types only, from here on. */
bool type_is(const Type *type, KnownType known); /* true for an instantiation of it too; loads nothing */
bool type_is_struct(const Type *type);           /* a value type that is not a scalar or void */
bool type_holds_references(const Type *type);    /* a value of it is, or contains, a reference */
bool type_holds_byrefs(Type *type);              /* a value of it is, or contains, a byref */
/* As type_is, for any type of CoreLib. */
bool type_is_core(const Type *type, const char *name_space, const char *name);
TypeList type_interfaces(const Type *type);
Type *type_enum_underlying(Type *type); /* the type itself unless it is an enum */
/* `type` or the ancestor of it that has the same definition as `ancestor`; NULL when there is none. */
Type *type_find_ancestor(Type *type, const Type *ancestor);

/* CoreLib's TypeHandle: the Type itself, or a tagged TypeDesc for what has no MethodTable. */
void *type_to_handle(Type *type);
Type *type_from_handle(void *handle);
