/* What the entry points of reflection share. CoreLib's native handles are kiln's own pointers: a TypeHandle comes from
 * type_to_handle, and the others are the exact Method, the Field and the Module, which also stands for its assembly.
 * A result that a QCall leaves in an `Object **` lies on the caller's stack, so it needs no barrier.
 * Any function here may collect and throw. */
#pragma once

#include "corelib/corelib.h"
#include "corelib/reflection/location.h"
#include "metadata/identity.h"
#include "metadata/tables.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "runtime/reflection_objects.h"

#define ARGUMENT_EXCEPTION "System.ArgumentException"

/* The first TypeDef holds the global functions, and is listed nowhere. */
enum { GLOBAL_TYPE_ROW = 1 };

/* The HRESULTs that FCalls return. */
enum { HRESULT_OK = 0, HRESULT_BAD_IMAGE = (int32_t)0x8007000B };

/* Zeroed memory on the managed heap, so that a throw cannot leak it. It lasts while a local points into it, and is
 * not scanned. */
void *reflection_scratch(size_t size);
/* Frees the text. */
const char *reflection_keep_text(Text *text); /* in scratch memory */
/* From a zero-terminated UTF-16 string, into scratch memory. NULL gives NULL. */
const char *reflection_utf8(const uint16_t *utf16);
/* Zero-terminated. */
const uint16_t *reflection_utf16(const char *utf8);
/* Into a namespace and a name, which may borrow from the full one. */
MdTypeName reflection_split_name(const char *full_name);
bool reflection_equal_ignoring_case(Bytes left, Bytes right);
Array *reflection_byte_array(Bytes bytes);
void reflection_set_element(Array *array, uint32_t index, const void *object);
_Noreturn void reflection_throw_bad_image(void);

/* Runs the initializer of the type's module, as IL does before it first uses a member of another module. */
void reflection_enter_module(const Type *type);
/* The RuntimeType of a type that need not be loaded. */
Object *reflection_type_object(Type *type);
/* An array of RuntimeTypes whose element type is `element`. */
Array *reflection_type_array(TypeList types, KnownType element);
/* In scratch memory. */
TypeList reflection_types_from_handles(void *const *handles, int32_t count);
/* None unless it is a generic type. */
TypeList reflection_type_arguments(const Type *type);
/* The loaded definition of a TypeDef. */
Type *reflection_defined_type(Module *module, MdToken token);
Type *reflection_global_type(Module *module); /* <Module> */
/* Whether the type and all that encloses it are public. */
bool reflection_is_exported(const MdImage *image, MdToken type);

/* A value as reflection returns it: boxed, with a pointer in a Pointer and a function pointer in an IntPtr. */
Object *reflection_box(Type *type, const void *value);
/* `arguments` point at the values of the parameters. */
Object *reflection_construct(Method *constructor, void *const *arguments);

/* CoreLib's StackCrawlMark: which frame a caller-sensitive method means, counted from its own. */
typedef enum StackMark { STACK_MARK_SELF, STACK_MARK_CALLER, STACK_MARK_CALLERS_CALLER } StackMark;
/* NULL when the stack holds no managed frame. */
Method *reflection_find_caller(StackMark mark);

/* CoreLib's NativeAssemblyNameParts. */
typedef struct AssemblyNameParts {
    const uint16_t *name;
    uint16_t version[4]; /* UINT16_MAX where a part is not given */
    const uint16_t *culture;
    const uint8_t *public_key;
    int32_t public_key_size;
    uint32_t flags;
} AssemblyNameParts;

/* An AssemblyName. */
Object *reflection_assembly_name(const MdAssemblyName *name);
MdAssemblyName reflection_name_from_parts(const AssemblyNameParts *parts);
