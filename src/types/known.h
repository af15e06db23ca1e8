/* The CoreLib types that the language's own rules name. */
#pragma once

#define KNOWN_TYPES(X)                                         \
    X(OBJECT, "System.Object")                                 \
    X(CANON, "System.__Canon")                                 \
    X(VALUE_TYPE, "System.ValueType")                          \
    X(ENUM, "System.Enum")                                     \
    X(ARRAY, "System.Array")                                   \
    X(STRING, "System.String")                                 \
    X(VOID, "System.Void")                                     \
    X(BOOLEAN, "System.Boolean")                               \
    X(CHAR, "System.Char")                                     \
    X(INT8, "System.SByte")                                    \
    X(UINT8, "System.Byte")                                    \
    X(INT16, "System.Int16")                                   \
    X(UINT16, "System.UInt16")                                 \
    X(INT32, "System.Int32")                                   \
    X(UINT32, "System.UInt32")                                 \
    X(INT64, "System.Int64")                                   \
    X(UINT64, "System.UInt64")                                 \
    X(FLOAT32, "System.Single")                                \
    X(FLOAT64, "System.Double")                                \
    X(NATIVE_INT, "System.IntPtr")                             \
    X(NATIVE_UINT, "System.UIntPtr")                           \
    X(TYPED_REFERENCE, "System.TypedReference")                \
    X(NULLABLE, "System.Nullable`1")                           \
    X(DELEGATE, "System.Delegate")                             \
    X(MULTICAST_DELEGATE, "System.MulticastDelegate")          \
    X(EXCEPTION, "System.Exception")                           \
    X(TYPE, "System.Type")                                     \
    X(RUNTIME_TYPE, "System.RuntimeType")                      \
    X(RUNTIME_TYPE_HANDLE, "System.RuntimeTypeHandle")         \
    X(RUNTIME_METHOD_HANDLE, "System.RuntimeMethodHandle")     \
    X(RUNTIME_FIELD_HANDLE, "System.RuntimeFieldHandle")       \
    X(RUNTIME_ARGUMENT_HANDLE, "System.RuntimeArgumentHandle") \
    X(ARRAY_HELPER, "System.SZArrayHelper")                    \
    X(DYNAMIC_CASTABLE, "System.Runtime.InteropServices.IDynamicInterfaceCastable")

#define AS_ENUM(id, name) KNOWN_##id,
typedef enum KnownType { KNOWN_TYPES(AS_ENUM) KNOWN_TYPE_COUNT } KnownType;
#undef AS_ENUM
