/* What a MarshalAs attribute says (ECMA-335 II.23.4). */
#pragma once

#include "metadata/image.h"

typedef enum UnmanagedType {
    UNMANAGED_INVALID = 0,
    UNMANAGED_BOOL = 2,
    UNMANAGED_I1 = 3,
    UNMANAGED_U1 = 4,
    UNMANAGED_I2 = 5,
    UNMANAGED_U2 = 6,
    UNMANAGED_I4 = 7,
    UNMANAGED_U4 = 8,
    UNMANAGED_I8 = 9,
    UNMANAGED_U8 = 10,
    UNMANAGED_R4 = 11,
    UNMANAGED_R8 = 12,
    UNMANAGED_CURRENCY = 15,
    UNMANAGED_BSTR = 19,
    UNMANAGED_LPSTR = 20,
    UNMANAGED_LPWSTR = 21,
    UNMANAGED_LPTSTR = 22,
    UNMANAGED_FIXED_STRING = 23,
    UNMANAGED_IUNKNOWN = 25,
    UNMANAGED_IDISPATCH = 26,
    UNMANAGED_STRUCT = 27,
    UNMANAGED_INTERFACE = 28,
    UNMANAGED_FIXED_ARRAY = 30,
    UNMANAGED_NATIVE_INT = 31,
    UNMANAGED_NATIVE_UINT = 32,
    UNMANAGED_ANSI_BSTR = 35,
    UNMANAGED_TBSTR = 36,
    UNMANAGED_FUNCTION = 38,
    UNMANAGED_AS_ANY = 40,
    UNMANAGED_ARRAY = 42,
    UNMANAGED_LPSTRUCT = 43,
    UNMANAGED_CUSTOM = 44,
    UNMANAGED_ERROR = 45,
    UNMANAGED_UTF8 = 48,
    UNMANAGED_DEFAULT = 80,
} UnmanagedType;

typedef struct Descriptor {
    UnmanagedType type; /* UNMANAGED_INVALID when the blob is damaged */
    UnmanagedType element;
    uint32_t count;
    bool has_size_parameter;
    uint32_t size_parameter;
    Bytes marshaler;
    Bytes cookie;
} Descriptor;

/* Of a Param or a Field row, or of 0 for the defaults. */
Descriptor marshal_read_descriptor(const MdImage *image, MdToken subject);
