/* Where a C calling convention puts values, expressed as a flat Shape. Both engines call any Shape in the target's C
 * convention, so neither needs to know how C passes structs. */
#pragma once

#include "ir/ir.h"

typedef struct NativeMember {
    Scalar scalar;
    uint32_t offset;
} NativeMember;

/* No convention looks inside a larger struct. */
enum { NATIVE_LARGEST_DESCRIBED = 32 };

/* A C value: a scalar, a struct or, with neither, void. */
typedef struct NativeType {
    Scalar scalar;
    uint32_t struct_size;
    uint32_t alignment;
    const NativeMember *members; /* a small struct's scalars, at any depth */
    uint32_t member_count;
} NativeType;

enum { NATIVE_PADDING = -1, NATIVE_RESULT_BUFFER = -2 };

#define NATIVE_ADDRESS_OF_COPY UINT32_MAX

/* What one parameter of the Shape carries. A scalar that is passed in a word of the stack is in its low bits. */
typedef struct NativePart {
    int32_t argument; /* an index, NATIVE_PADDING or NATIVE_RESULT_BUFFER */
    uint32_t offset;  /* in a struct, or NATIVE_ADDRESS_OF_COPY */
} NativePart;

typedef struct NativeLayout {
    const Shape *shape; /* its results are the 8-byte parts of a struct in order, or the address of the buffer */
    const NativePart *parts;
    bool has_result_buffer;
} NativeLayout;

NativeLayout native_layout_system_v(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                    uint32_t count);
NativeLayout native_layout_aapcs64(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                   uint32_t count);
NativeLayout native_layout_windows_x64(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                       uint32_t count);
