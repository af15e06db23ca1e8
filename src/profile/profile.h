/* A profile in memory: what ran, in which order and how often. It holds names and no tokens, so it outlives the
 * assemblies that it was recorded on. naming.h makes names from what is loaded, and match.h goes the other way.
 *
 * A zeroed Profile is empty. It owns all that it points at, and belongs to one thread at a time. Its names are
 * unique, so they compare by identity, and each refers only to earlier ones. Counts saturate. */
#pragma once

#include "support/array.h"
#include "support/map.h"
#include "support/text.h"
#include "types/member.h"

/* Files hold these numbers. */
typedef enum ProfileTypeKind {
    PROFILE_TYPE_NAMED = 0,    /* a TypeDef, not instantiated; primitives are CoreLib's types */
    PROFILE_TYPE_INSTANCE = 1, /* parts: a named type, and then its arguments */
    PROFILE_TYPE_VECTOR = 2,   /* parts: the element, as for the next three */
    PROFILE_TYPE_ARRAY = 3,    /* `number` is the rank */
    PROFILE_TYPE_POINTER = 4,
    PROFILE_TYPE_BYREF = 5,
    PROFILE_TYPE_FUNCTION_POINTER = 6, /* parts: result and parameters, if known; `number` is 1 when it is unmanaged */
    PROFILE_TYPE_PARAMETER = 7,        /* !`number` */
    PROFILE_TYPE_METHOD_PARAMETER = 8, /* !!`number` */
    PROFILE_TYPE_SHARED = 9,           /* any reference type: __Canon, or Mono's T_REF */
    PROFILE_TYPE_KIND_COUNT,
} ProfileTypeKind;

/* No name nests deeper, or has more types in it when it is written out, so any walk over one is short. */
enum { PROFILE_MAX_TYPE_DEPTH = 64, PROFILE_MAX_TYPE_SIZE = 2048, PROFILE_MAX_NAME_LENGTH = 4096 };

#define PROFILE_CORELIB "System.Private.CoreLib"

typedef struct ProfileType ProfileType;

typedef struct ProfileTypeList {
    const ProfileType **items;
    uint32_t count;
} ProfileTypeList;

struct ProfileType {
    ProfileTypeKind kind;
    uint32_t number;
    ProfileTypeList parts;  /* of a named type: the type that it is nested in, if any */
    const char *assembly;   /* these three are for named types; the assembly is "" where the source does not say */
    const char *name_space; /* may be "" */
    const char *name;
    bool is_value_type; /* no part of its identity, and false where the source does not say */

    /* The profile fills these. */
    uint32_t index;
    uint16_t depth;
    uint16_t size;
};

typedef struct ProfileMethod {
    const ProfileType *owner;
    const char *name;
    MethodKind kind; /* never METHOD_DYNAMIC */
    /* The result and then the parameters, as the definition declares them. Mono's have the arguments put in. */
    ProfileTypeList signature;
    ProfileTypeList arguments; /* the method's own instantiation */
    bool is_static;            /* no part of its identity, and false where the source does not say */

    /* The profile fills these. */
    uint32_t index;
    struct ProfileEntry *entry; /* NULL when it is only named, as a target */
} ProfileMethod;

/* Blocks are those of ir/il/flow.h, and go by the IL offset at which they start. */
typedef struct ProfileBlock {
    uint32_t offset;
    uint64_t count;
} ProfileBlock;

typedef struct ProfileEdge {
    uint32_t from;
    uint32_t to;
    uint64_t count;
} ProfileEdge;

/* What a call went to: the type of its receiver, or the method of its delegate. With neither, it stands for all that
 * the site's other targets leave out. Only the ratios among one site's counts have a meaning. */
typedef struct ProfileTarget {
    uint32_t offset; /* of the call, or of a prefix of it */
    const ProfileType *type;
    const ProfileMethod *method;
    uint64_t count;
} ProfileTarget;

/* From a sampling profiler's stacks, which have no offsets. */
typedef struct ProfileCallee {
    const ProfileMethod *method;
    uint64_t samples;
} ProfileCallee;

/* A method that ran. Push to its arrays with the profile's arena, in any order; counts of one place add up. Any of
 * them may be empty. A block or an edge that is left out of a list that is not empty never ran. */
typedef struct ProfileEntry {
    const ProfileMethod *method;
    uint64_t calls;   /* 0 where the source does not say */
    uint64_t samples; /* that a sampling profiler took in the method itself */
    uint64_t il_hash; /* profile_hash_il of the body that the offsets are in; 0 where the source does not say */
    /* Microsoft's form: an edge that is left out follows from the others. A return is then an edge to the first block,
     * and an offset with its top bit set is a block that the JIT made. */
    bool edges_are_sparse;
    ARRAY(ProfileBlock) blocks;
    ARRAY(ProfileEdge) edges;
    ARRAY(ProfileTarget) targets;
    ARRAY(ProfileCallee) callees;
} ProfileEntry;

typedef struct Profile {
    Arena arena;
    ARRAY(ProfileEntry *) entries; /* in first-use order */
    ARRAY(const ProfileType *) types;
    ARRAY(const ProfileMethod *) methods;
    Map strings;
    Map unique_types;
    Map unique_methods;
} Profile;

void profile_free(Profile *profile);

/* These two return the profile's own name that equals `wanted`, whose strings and lists they copy. The types in it are
 * the profile's, or NULL. The result is NULL if one is, or if the name is malformed or past the limits. */
const ProfileType *profile_add_type(Profile *profile, ProfileType wanted);
const ProfileMethod *profile_add_method(Profile *profile, ProfileMethod wanted);
/* The method's entry. A new one goes last. */
ProfileEntry *profile_add_entry(Profile *profile, const ProfileMethod *method);

/* Sorts each entry's lists by offset, with one item for each place. Whatever reads or merges profiles ends with it. */
void profile_normalize(Profile *profile);
/* Adds the counts of `other`, times `weight`. Its new methods go last. Where the two have counts by offset for
 * different bodies of a method, those of `other` replace the earlier ones, unless only those have a hash. */
void profile_merge(Profile *profile, const Profile *other, double weight);
/* Adds the methods that ran in `other`, and none of its counts. */
void profile_merge_methods(Profile *profile, const Profile *other);

/* What a !n or a !!n in the method's signature stands for. NULL for any other type, and when the name does not say. */
const ProfileType *profile_argument(const ProfileMethod *method, const ProfileType *parameter);

/* For people: Namespace.Outer/Inner`1<Argument>, and Result Owner::Name<Argument>(Parameter). */
void profile_write_type_name(Text *text, const ProfileType *type);
void profile_write_method_name(Text *text, const ProfileMethod *method);

/* The type itself, unless it is an instantiation. */
static inline const ProfileType *profile_definition(const ProfileType *type) {
    return type->kind == PROFILE_TYPE_INSTANCE ? type->parts.items[0] : type;
}

static inline ProfileTypeList profile_type_arguments(const ProfileType *type) {
    return type->kind == PROFILE_TYPE_INSTANCE ? (ProfileTypeList){type->parts.items + 1, type->parts.count - 1}
                                               : (ProfileTypeList){0};
}

static inline uint64_t profile_sum(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}
