/* Decides what form each managed value takes in native code, as CoreCLR does and with its words for what it refuses.
 * Planning reads only metadata, and makes no code: see ir/marshal/convert.h for that. */
#pragma once

#include "support/array.h"
#include "types/loader.h"
#include "types/member.h"

#define INTEROP_NAMESPACE "System.Runtime.InteropServices"

typedef enum MarshalKind {
    MARSHAL_REFUSED,
    MARSHAL_BLITTABLE, /* the same bytes on both sides; also void */
    MARSHAL_BOOLEAN,
    MARSHAL_NARROW_CHARACTER,
    MARSHAL_DATE,
    MARSHAL_CURRENCY,
    MARSHAL_STRING,
    MARSHAL_LENT_STRING,  /* ANSI text that lasts only for the call, so it may lie on the stack */
    MARSHAL_FIXED_STRING, /* `count` characters inside a struct */
    MARSHAL_STRING_BUILDER,
    MARSHAL_STRUCT,
    MARSHAL_CLASS,        /* a pointer to its fields */
    MARSHAL_INLINE_CLASS, /* its fields inside a struct */
    MARSHAL_POINTER,      /* a pointer to a copy of a blittable struct */
    MARSHAL_ARRAY,
    MARSHAL_FIXED_ARRAY, /* `count` elements inside a struct */
    MARSHAL_DELEGATE,
    MARSHAL_SAFE_HANDLE,
    MARSHAL_CRITICAL_HANDLE,
    MARSHAL_SAFE_HANDLE_FIELD,
    MARSHAL_CRITICAL_HANDLE_FIELD,
    MARSHAL_HANDLE_REF,
    MARSHAL_ARRAY_WITH_OFFSET,
    MARSHAL_RUNTIME_HANDLE,
    MARSHAL_AS_ANY,
    MARSHAL_CUSTOM,
    MARSHAL_KIND_COUNT,
} MarshalKind;

/* "ANSI" is the system's code page on Windows, and UTF-8 elsewhere, where TEXT_ANSI is not used. A counted string is a
 * BSTR: its size in bytes precedes it. */
typedef enum TextEncoding { TEXT_UTF8, TEXT_ANSI, TEXT_UTF16, TEXT_COUNTED_ANSI, TEXT_COUNTED_UTF16 } TextEncoding;

static inline bool marshal_is_for_windows(const Loader *loader) {
    return loader->target->system == SYSTEM_WINDOWS;
}

static inline TextEncoding marshal_ansi(const Loader *loader) {
    return marshal_is_for_windows(loader) ? TEXT_ANSI : TEXT_UTF8;
}

enum { NO_SIZE_PARAMETER = -1 };

typedef struct StructLayout StructLayout;

typedef struct Marshalling {
    MarshalKind kind;
    Type *managed;
    const char *refusal; /* why it is MARSHAL_REFUSED */
    /* The native value. */
    Scalar scalar; /* SCALAR_NONE unless it is one scalar */
    uint32_t size;
    uint32_t alignment;

    TextEncoding encoding;
    const StructLayout *layout; /* of a struct or a class; NULL for a struct that is taken as it lies in memory */
    const struct Marshalling *element;
    uint32_t count;         /* an array from native code has this many elements more than its size parameter says */
    int32_t size_parameter; /* an index, or NO_SIZE_PARAMETER */
    Type *marshaler;        /* of MARSHAL_CUSTOM, with its cookie */
    const char *cookie;
} Marshalling;

typedef struct FieldLayout {
    Field *field;
    Marshalling marshalling;
    uint32_t offset;
    uint32_t repeat; /* an InlineArray's length; otherwise 1 */
} FieldLayout;

struct StructLayout {
    Type *type;
    ARRAY(FieldLayout) fields; /* inherited ones first */
    uint32_t size;             /* at least 1 */
    uint32_t alignment;
    bool is_blittable;
    bool is_complete;           /* false while its own fields are being planned */
    const FieldLayout *refused; /* the first field, at any depth, that cannot be marshalled */
};

/* Plans live in `arena`. */
typedef struct Planner {
    Arena *arena;
    ARRAY(StructLayout *) layouts;
    uint32_t depth;
} Planner;

typedef enum MarshalPosition { POSITION_PARAMETER, POSITION_RESULT, POSITION_FIELD } MarshalPosition;

typedef struct MarshalRequest {
    MarshalPosition position;
    bool is_unicode;
    Module *module;
    MdToken subject; /* the Param or Field row that may have MarshalAs, or 0 */
} MarshalRequest;

/* A refusal is no failure: that is for what cannot be loaded or laid out. */
MUST_USE bool marshal_choose(Planner *planner, const MarshalRequest *request, Type *type, Marshalling *out,
                             Error *error);
Marshalling marshal_as_blittable(Type *type);
/* The generic structs that may not be parameters or results, however they lie in memory. */
bool marshal_is_reserved_generic(const Type *type);
extern const char marshal_generic_refusal[], marshal_automatic_layout_refusal[], marshal_combination_refusal[];

/* Whether the type is declared sequential or explicit. */
bool marshal_has_layout(const Type *type);
/* Of a type that has a layout. */
const StructLayout *marshal_layout(Planner *planner, Type *type, Error *error);
/* Fails if a field is refused. */
MUST_USE bool marshal_check_layout(const StructLayout *layout, Error *error);
/* The layout of the value or of its elements, or NULL. */
const StructLayout *marshal_inner_layout(const Marshalling *marshalling);

typedef struct ParameterPlan {
    Marshalling marshalling; /* of a byref's target */
    bool is_byref;
    bool is_in;
    bool is_out;
    bool is_pinned; /* both sides use the same memory */
} ParameterPlan;

/* A call between managed and native code, as it is declared. */
typedef struct NativeCall {
    Module *module;
    MdToken method; /* whose parameters may have attributes, or 0 */
    const Signature *signature;
    bool is_unicode;
    bool is_callback;
    bool suppresses_transition;
    bool sets_last_error;
    bool returns_hresult; /* the managed result is then a last, `out` parameter */
    bool passes_locale;   /* as one more argument, the current culture's LCID */
    uint32_t locale_index;
} NativeCall;

NativeCall marshal_declared_import(Method *method, const Signature *signature);
NativeCall marshal_declared_delegate(Method *invoke, const Signature *signature);
/* The result's plan and then each parameter's. NULL, with the exception to throw, when one is refused. */
const ParameterPlan *marshal_plan_call(Arena *arena, const NativeCall *call, Error *error);
/* The same for a call from native code, of an UnmanagedCallersOnly method or a delegate's Invoke. */
const ParameterPlan *marshal_plan_callback(Arena *arena, Method *method, const Signature *signature, Error *error);
