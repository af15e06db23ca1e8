/* What the files of this folder share.
 *
 * A type is made in steps, each of which needs other types only at an earlier step. That is what lets
 * `class A : B<A>` load, and what makes any cycle that is met a real one:
 *
 *   1. identity    type.c        a unique Type for a structural key
 *   2. definition  definition.c  once per TypeDef, in terms of its own parameters: ancestors, interfaces, slots
 *   3. layout      layout.c      once per canonical form; needs the parent's and those of struct fields
 *   4. loading     load.c        fills the Type, and then every type that it points at
 *
 * Steps 2 and 3 depend only on metadata and a Type's key, so they can be redone for a type that was prebuilt.
 * The functions declared here expect the loader's lock to be held, unless they say otherwise. */
#pragma once

#include "metadata/reader.h"
#include "metadata/tables.h"
#include "support/array.h"
#include "support/map.h"
#include "support/text.h"
#include "types/abi.h"
#include "types/lifetime.h"
#include "types/member.h"

enum {
    MAX_TYPE_DEPTH = 1024,        /* of generic arguments and elements */
    MAX_TYPE_PARTS = 1 << 14,     /* when written out, of a type that substitution would walk */
    MAX_TYPES_AT_ONCE = 1 << 15,  /* that loading or laying out one type may take; finite generics can still branch */
    MAX_RECURSION = 1200,         /* of ancestors, base interfaces and structs within structs */
    MAX_NESTING = 256,            /* of types in others, which a damaged image may make a circle */
    MAX_FIELD_OFFSET = 134217720, /* CoreCLR's */
    CONTAINED_TRAITS = TRAIT_OPEN | TRAIT_SHARED | TRAIT_PLACEHOLDER,
};

typedef ARRAY(Type *) TypeArray;

typedef struct Reference {
    Module *module;
    MdToken token; /* an AssemblyRef, or a TypeDef that is not complete */
} Reference;

/* See reference.c. */
typedef struct Attempt {
    Loader *loader;
    Reference wanted;  /* the first that was put off */
    Reference awaited; /* the last type that was missed; see emitted.h */
    struct Refusal *refusals;
} Attempt;

typedef struct LoaderDetails {
    Lifetime lasting; /* what a NULL one stands for */
    uint64_t lifetime_count;
    Map copies;              /* by hash; see loader_intern_bytes */
    Map shapes;              /* by hash */
    ARRAY(Module *) modules; /* those that are open, and cannot be unloaded */
    TypeArray scratch;       /* a stack of the argument lists being gathered */
    TypeArray loading;       /* what the type_load in progress will publish */
    uint32_t recursion;
    uint32_t layout_count;  /* since `recursion` was last 0 */
    Attempt *attempt;       /* of the thread that holds the lock; may be NULL */
    uint32_t put_off_count; /* of references from modules that have a context */
    struct Definition *known[KNOWN_TYPE_COUNT];
} LoaderDetails;

typedef struct ModuleDetails {
    MdImage *image;
    struct NameIndex *type_names;
    struct EmittedModule *emitted; /* NULL unless Reflection.Emit defines it */
    Map definitions;               /* TypeDef or TypeRef to Definition, and AssemblyRef to Module */
    Map members;                   /* MemberRef to the row that it names, and Field to its aligned data */
    Map resolved;                  /* any token to what it means outside generic code */
} ModuleDetails;

typedef struct Definition Definition;

/* A virtual method of a definition. */
typedef struct Virtual {
    Definition *owner;
    MdToken token;
    uint32_t name_hash;
    uint16_t slot;
    uint16_t attributes;
} Virtual;

/* A MethodDef or a Field. */
typedef struct MemberRow {
    Definition *owner;
    MdToken token;
} MemberRow;

/* What one pass over a TypeDef's methods finds. */
typedef struct MethodSurvey {
    MdToken class_constructor;
    MdToken default_constructor;
    uint32_t virtual_count;
    bool is_done;
} MethodSurvey;

typedef enum Progress { PROGRESS_NONE, PROGRESS_STARTED, PROGRESS_DONE } Progress;

/* What all instantiations of a TypeDef share. Its Types are only identified, and are in terms of its own parameters. */
struct Definition {
    Module *module;
    const MdImage *image;
    MdToken token;
    uint32_t attributes; /* MD_TYPE_... */
    uint32_t traits;     /* only the early ones until it is prepared */
    uint32_t parameter_count;
    Type *type; /* NULL until definition_type has run */
    MethodSurvey survey;

    /* The rest is valid once it is prepared. */
    Progress progress;
    uint8_t element_type;
    uint8_t forced_alignment; /* 0 unless the machine's ABI overrides what the fields ask for */
    bool is_vector_interface; /* one of the generic interfaces that T[] has */
    TypeList ancestors;       /* the parent first */
    TypeList interfaces;      /* the parent's first; those of an instantiation match them one for one */
    uint32_t inherited_interface_count;
    bool *declares_interface; /* for each interface, whether the TypeDef itself lists it */
    Virtual *virtuals;        /* its own, in metadata order */
    uint32_t virtual_count;
    uint32_t slot_count;
    const Virtual **slots;
    struct Implementation **implementations; /* by interface and then by its slot; filled on demand */
};

typedef struct OffsetList {
    const uint32_t *items; /* ascending */
    uint32_t count;
} OffsetList;

/* Of the instance fields of a class or a struct. */
typedef struct Layout {
    uint32_t size;
    uint8_t alignment;
    bool is_sequential; /* in fact, and not only by its metadata */
    bool has_only_singles;
    OffsetList references;
    OffsetList byrefs;
    const uint32_t *field_offsets; /* by position among all the definition's fields */
    uint8_t part_count;            /* 0 unless it is nothing but one or two scalars */
    AbiPart parts[2];
} Layout;

/* What it takes to store a value. */
typedef struct Storage {
    Scalar scalar;
    uint32_t size;
    uint32_t alignment;
    bool is_byref_like;
    const Layout *layout; /* of a struct; otherwise NULL */
} Storage;

typedef struct TypeDetails {
    Lifetime *lifetime;
    Definition *definition;
    const Layout *layout;
    Field *fields;
    const StaticsLayout *statics;
    uint32_t field_count;
    uint16_t depth; /* valid when Type.depth has saturated */
    uint16_t parts; /* see MAX_TYPE_PARTS; a part with no parameter or placeholder in it counts as one */
    bool is_being_laid_out;
    bool is_verified;
} TypeDetails;

/* Each pointer is published with a release, so that it may be read without the lock. */
typedef struct MethodDetails {
    Lifetime *lifetime;
    const Signature *signature;
    Method *canonical;
    const Shape *shape;
    const Shape *entry_shape;
    const Virtual *as_virtual;
    const struct DynamicMethod *dynamic;
} MethodDetails;

/* Holds the loader's lock until the enclosing block ends. */
#define HOLD_LOADER(loader) Loader *held_loader __attribute__((cleanup(loader_unlock))) = loader_lock(loader)

/* In place of HOLD_LOADER where a reference to another assembly may be met. `call` is the enclosing function's call of
 * itself, which runs with the lock held, and is repeated for as long as that finds references to ask the host for. */
#define IN_ATTEMPTS(owner, call)                       \
    do {                                               \
        Attempt attempt = {.loader = (owner)};         \
        if (lock_is_held(&attempt.loader->lock))       \
            break;                                     \
        for (;;) {                                     \
            attempt_begin(&attempt);                   \
            __typeof__(call) attempt_result = (call);  \
            if (attempt_end(&attempt, attempt_result)) \
                return attempt_result;                 \
        }                                              \
    } while (0)

static inline Loader *loader_lock(Loader *loader) {
    lock_acquire(&loader->lock);
    return loader;
}

static inline void loader_unlock(Loader **loader) {
    lock_release(&(*loader)->lock);
}

static inline Lifetime *lifetime_or_lasting(Loader *loader, Lifetime *lifetime) {
    return lifetime ? lifetime : &loader->details->lasting;
}

/* Only for what names nothing that can be unloaded. */
static inline Arena *loader_arena(Loader *loader) {
    return &loader->details->lasting.arena;
}

static inline Arena *module_arena(const Module *module) {
    return &lifetime_or_lasting(module->loader, module->lifetime)->arena;
}

static inline Arena *type_arena(const Type *type) {
    return &lifetime_or_lasting(type_loader(type), type_lifetime(type))->arena;
}

static inline Arena *method_arena(const Method *method) {
    return &lifetime_or_lasting(type_loader(method->owner), method_lifetime(method))->arena;
}

static inline TypeList type_arguments(const Type *type) {
    return (TypeList){type->arguments, type->argument_count};
}

static inline GenericContext type_context(const Type *type) {
    return (GenericContext){.type_arguments = type_arguments(type)};
}

static inline bool type_same_definition(const Type *a, const Type *b) {
    return a->kind == TYPE_NAMED && b->kind == TYPE_NAMED && a->token == b->token && a->module == b->module;
}

/* Argument lists are gathered on the scratch stack: take a mark, push, and pop back to the mark. */
static inline uint32_t scratch_mark(Loader *loader) {
    return loader->details->scratch.count;
}

static inline void scratch_push(Loader *loader, Type *type) {
    ARRAY_PUSH(NULL, &loader->details->scratch, type);
}

/* Valid until the next push. */
static inline TypeList scratch_pop(Loader *loader, uint32_t mark) {
    TypeArray *scratch = &loader->details->scratch;
    TypeList list = {scratch->items ? scratch->items + mark : NULL, scratch->count - mark};
    scratch->count = mark;
    return list;
}

/* loader.c */
/* Makes the module open, and takes over the image. */
void module_attach_image(Module *module, MdImage *image, struct EmittedModule *emitted);
Definition *loader_known_definition(Loader *loader, KnownType known);
Type *loader_identify_known(Loader *loader, KnownType known);
/* The type that a one-byte signature names; KNOWN_TYPE_COUNT for any other element. */
KnownType known_from_element(uint8_t element);
/* Needs no lock. */
bool row_is_known(Module *module, MdToken token, KnownType known);

/* lifetime.c */
/* Of `lifetime` and those of the arguments. */
Lifetime *lifetime_newest(Lifetime *lifetime, TypeList arguments);

/* reference.c */
/* Takes the lock. */
void attempt_begin(Attempt *attempt);
/* Releases it. False when the work must be done again. */
bool attempt_end(Attempt *attempt, bool succeeded);
/* Signatures match by their names alone while a reference is put off, which must not be remembered of a module whose
 * context may have other types of those names. `earlier_count` is LoaderDetails.put_off_count before the matching. */
MUST_USE bool nothing_was_put_off(Module *module, uint32_t earlier_count, Error *error);

/* module.c */
/* `token` is a TypeDef or a TypeRef. */
Definition *module_definition(Module *module, MdToken token, Error *error);
/* NULL when it cannot be found. */
Definition *module_definition_if_any(Module *module, MdToken token);
/* As module_definition, or the generic definition that a TypeSpec instantiates, without finding its arguments. */
Definition *module_head_definition(Module *module, MdToken token, Error *error);
Definition *module_find_definition(Module *module, const char *name_space, const char *name, Error *error);
/* NULL when there is none. */
Definition *definition_find_nested(Definition *enclosing, const char *name_space, const char *name);
Definition *module_global_definition(Module *module, Error *error);

/* emitted.c */
/* A TypeDef, complete or not, or 0. */
MdToken emitted_find_type(Module *module, MdToken enclosing, MdTypeName name);
COLD bool fail_incomplete_type(Error *error, Module *module, MdToken token);
void emitted_module_free(struct EmittedModule *emitted);

/* type.c */
TypeDetails *type_details(Type *type);
uint32_t type_depth(const Type *type);
Type *definition_type(Definition *definition, Error *error);
Type *definition_instantiate(Definition *definition, TypeList arguments, Error *error);
/* A type of the same kind and definition. */
Type *type_with_arguments(Type *type, TypeList arguments, Error *error);
bool type_lists_equal(TypeList a, TypeList b);
bool type_can_be_argument(const Type *type);
/* Whether a value of it is a reference; never for a generic parameter. Needs no lock. */
bool type_is_reference(const Type *type);
/* `type` or its ancestor that instantiates the definition; NULL when there is none. Needs no lock. */
Type *type_ancestor_of(Type *type, const Definition *definition);

/* definition.c */
Definition *definition_create(Module *module, MdToken token);
/* Of a TYPE_NAMED; not necessarily prepared. */
Definition *definition_of(Type *type);
MUST_USE bool definition_prepare(Definition *definition, Error *error);
/* Of a TYPE_NAMED that is loaded, or that a prepared definition inherits from. */
Definition *prepared_definition_of(Type *type);
/* The scope of a prepared definition's signatures, or of one being prepared. */
SignatureScope definition_scope(const Definition *definition);
/* Needs no preparation. */
const MethodSurvey *definition_survey(Definition *definition);

/* slots.c */
MUST_USE bool definition_assign_slots(Definition *definition, Error *error);
/* NULL unless the method is virtual. */
const Virtual *definition_virtual(const Definition *definition, MdToken method);
/* The last virtual method of `owner` that has the name and signature of `wanted`. */
const Virtual *find_matching_virtual(Type *owner, bool must_be_public, const Virtual *wanted,
                                     TypeList wanted_arguments);

/* A MethodImpl row. */
typedef struct Override {
    Type *declaring_type; /* in terms of the overriding definition's parameters */
    MemberRow declaration;
    MdToken body;
} Override;

MUST_USE bool definition_read_override(Definition *definition, MdToken row, Override *out, Error *error);

/* dispatch.c */
/* The method by which the definition itself implements a method of its interface number `index`. The owner is NULL
 * when it leaves that to an ancestor or to a default. */
MemberRow definition_implementation(Definition *definition, uint32_t index, const Virtual *method);
bool definition_inherits_implementation(const Definition *definition, uint32_t index, const Virtual *method);
/* Steps through the MethodImpls of `definition` that override `method` in some instantiation. `position` starts at 0.
 */
bool definition_next_override(Definition *definition, const Virtual *method, uint32_t *position, Override *out);

/* validate.c: the rules that nothing else depends on, which the framework is trusted to keep. */
MUST_USE bool definition_validate(Definition *definition, Error *error);
MUST_USE bool override_validate(Definition *definition, const Virtual *method, const Virtual *overridden, Error *error);

/* variance.c */
MUST_USE bool definition_validate_variance(const Definition *definition, Error *error);

/* verify.c */
MUST_USE bool type_verify(Type *type, Error *error);

/* access.c */
bool definition_can_access(Definition *caller, Definition *owner, uint32_t member_access);
bool definition_can_see(Definition *caller, Definition *target);

/* layout.c */
/* Of an identified TYPE_NAMED. */
const Layout *type_layout(Type *type, Error *error);
/* Needs no lock. */
const Layout *loaded_type_layout(Type *type);
MUST_USE bool type_storage(Type *type, Storage *out, Error *error);
/* Finds no type that the answer does not depend on. */
MUST_USE bool field_storage(Type *owner, MdToken field, Storage *out, Error *error);
Scalar element_scalar(uint8_t element);

/* sharing.c */
/* Identified, of an identified type. */
Type *type_identify_canonical(Type *type);

/* signature.c */
/* These only identify. */
Type *identify_type(SignatureScope scope, MdReader *reader, Error *error);
/* With __Canon for each reference type, which therefore need not exist. */
Type *identify_type_for_layout(SignatureScope scope, MdReader *reader, Error *error);
Type *identify_type_token(SignatureScope scope, MdToken token, Error *error);
/* A reader at the field's type, which has failed if the signature is not a field's. */
MdReader field_signature_reader(const MdImage *image, MdToken field);

/* match.c */
typedef struct SignatureView {
    Module *module;
    Bytes blob;
    TypeList type_arguments; /* when both sides have none, !n matches !n */
} SignatureView;

SignatureView method_row_signature(const Definition *owner, MdToken method, TypeList type_arguments);
bool signatures_match(SignatureView a, SignatureView b);
bool signatures_match_but_for_result(SignatureView a, SignatureView b);
/* The member of `parent`, or of an ancestor, that a MemberRef of `module` names. */
MUST_USE bool find_referenced_member(Module *module, MdToken reference, Definition *parent, MemberRow *out,
                                     Error *error);

/* method.c; needs no lock. */
MethodDetails *method_details(Method *method);
/* The same row and kind on another instantiation of its owner. */
Method *method_with_arguments(const Method *method, Type *owner, TypeList arguments);
/* What an array's MemberRef names, or NULL. */
Method *array_find_method(Type *array, const char *name, uint32_t parameter_count);

/* field.c */
Field *type_field(Type *type, MdToken token);

/* constraint.c; needs no lock. */
/* Steps through the constraints of a TYPE_PARAMETER that can be loaded. `position` starts at 0. */
Type *parameter_next_constraint(Type *parameter, uint32_t *position);
bool parameter_is_reference(Type *parameter);

/* failure.c. Each fail_ function returns false. In a message %1 is the type, %2 its assembly and %3 `extra`. */
/* As messages name a method: Type.Name(Int32, System.String). */
void method_write_description(Text *text, const Method *method);
/* Here %1 to %4 are the texts, which it frees. */
COLD bool fail_with_texts(Error *error, ErrorKind kind, const char *message, Text texts[4]);
COLD bool fail_definition(Error *error, const Definition *definition, const char *message, const char *extra);
COLD bool fail_type(Error *error, const Type *type, const char *message);
COLD bool fail_missing_type(Error *error, Module *module, const char *full_name);
COLD bool fail_missing_assembly(Error *error, const char *display_name);
COLD bool fail_missing_member(Error *error, const Type *parent, Module *module, MdToken reference);
COLD bool fail_bad_image(Error *error, const char *detail);

#define MESSAGE_CANNOT_LOAD "Could not load type '%1' from assembly '%2'"
#define MESSAGE_BAD_FORMAT MESSAGE_CANNOT_LOAD " because the format is invalid."
#define MESSAGE_RECURSIVE MESSAGE_CANNOT_LOAD " because it has recursive generic definition."
#define MESSAGE_ILLEGAL_FIELD "Type '%1' from assembly '%2' has a field of an illegal type."
#define MESSAGE_TOO_LARGE "Size of field of type '%1' from assembly '%2' is too large."
#define MESSAGE_BYREF_STATIC "A ByRef or ByRef-like type cannot be used as the type for a static field."
