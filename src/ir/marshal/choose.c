/* The marshalling of one value, from its type and its MarshalAs attribute. */
#include "ir/marshal/descriptor.h"
#include "ir/marshal/plan.h"
#include "ir/supplied/type_name.h"
#include "metadata/tables.h"

#include <string.h>

#define MISMATCH(rule) "Invalid managed/unmanaged type combination (" rule ")."

const char marshal_generic_refusal[] = "Non-blittable generic types cannot be marshaled.";
const char marshal_automatic_layout_refusal[] =
    "Structures marked with [StructLayout(LayoutKind.Auto)] cannot be marshaled.";
const char marshal_combination_refusal[] = "Invalid managed/unmanaged type combination.";
static const char interface_refusal[] = MISMATCH("Marshaling to and from COM interface pointers isn't supported");

typedef struct Choice {
    Planner *planner;
    const MarshalRequest *request;
    Descriptor asked;
    Type *type;
    Marshalling *out;
    Error *error;
} Choice;

static bool choose(Choice *choice);

static bool derives_from(const Type *type, const char *name) {
    while (type && !type_is_core(type, INTEROP_NAMESPACE, name))
        type = type->parent;
    return type != NULL;
}

bool marshal_is_reserved_generic(const Type *type) {
    static const MdTypeName reserved[] = {
        {.namespace_name = "System", .name = "Nullable`1"},
        {.namespace_name = "System", .name = "Span`1"},
        {.namespace_name = "System", .name = "ReadOnlySpan`1"},
        {.namespace_name = "System.Numerics", .name = "Vector`1"},
        {.namespace_name = "System.Runtime.Intrinsics", .name = "Vector64`1"},
        {.namespace_name = "System.Runtime.Intrinsics", .name = "Vector128`1"},
        {.namespace_name = "System.Runtime.Intrinsics", .name = "Vector256`1"},
        {.namespace_name = "System.Runtime.Intrinsics", .name = "Vector512`1"},
    };
    for (size_t i = 0; type->argument_count && i < COUNT_OF(reserved); i++)
        if (type_is_core(type, reserved[i].namespace_name, reserved[i].name))
            return true;
    return false;
}

Marshalling marshal_as_blittable(Type *type) {
    return (Marshalling){.kind = MARSHAL_BLITTABLE,
                         .managed = type,
                         .scalar = type->scalar,
                         .size = type_is(type, KNOWN_VOID) ? 0 : type->value_size,
                         .alignment = type->alignment};
}

static bool is_field(const Choice *choice) {
    return choice->request->position == POSITION_FIELD;
}

/* Whether nothing, or `type`, is asked for. */
static bool allows(const Choice *choice, UnmanagedType type) {
    return choice->asked.type == UNMANAGED_DEFAULT || choice->asked.type == type;
}

/* These return true, for the chooser to pass on. */
static bool give_aggregate(Choice *choice, MarshalKind kind, uint32_t size, uint32_t alignment) {
    *choice->out = (Marshalling){.kind = kind, .managed = choice->type, .size = size, .alignment = alignment};
    return true;
}

static bool give_scalar(Choice *choice, MarshalKind kind, Scalar scalar) {
    give_aggregate(choice, kind, scalar_size(scalar), scalar_size(scalar));
    choice->out->scalar = scalar;
    return true;
}

static bool give_pointer(Choice *choice, MarshalKind kind) {
    return give_scalar(choice, kind, SCALAR_INT64);
}

static bool give_blittable(Choice *choice) {
    *choice->out = marshal_as_blittable(choice->type);
    return true;
}

static bool refuse(Choice *choice, const char *reason) {
    give_aggregate(choice, MARSHAL_REFUSED, 1, 1);
    choice->out->refusal = reason;
    return true;
}

typedef struct NumberRule {
    MdElementType elements[2];
    UnmanagedType allowed[3];
    const char *refusal;
} NumberRule;

// clang-format off
static const NumberRule number_rules[] = {
    {{MD_ELEMENT_I1, MD_ELEMENT_U1}, {UNMANAGED_I1, UNMANAGED_U1}, MISMATCH("Byte/SByte must be paired with I1 or U1")},
    {{MD_ELEMENT_I2, MD_ELEMENT_U2}, {UNMANAGED_I2, UNMANAGED_U2}, MISMATCH("Int16/UInt16 must be paired with I2 or U2")},
    {{MD_ELEMENT_I4, MD_ELEMENT_U4}, {UNMANAGED_I4, UNMANAGED_U4, UNMANAGED_ERROR},
        MISMATCH("Int32/UInt32 must be paired with I4 or U4")},
    {{MD_ELEMENT_I8, MD_ELEMENT_U8}, {UNMANAGED_I8, UNMANAGED_U8}, MISMATCH("Int64/UInt64 must be paired with I8 or U8")},
    {{MD_ELEMENT_I, MD_ELEMENT_U}, {UNMANAGED_NATIVE_INT, UNMANAGED_NATIVE_UINT},
        MISMATCH("Int/UInt must be paired with SysInt or SysUInt")},
    {{MD_ELEMENT_R4}, {UNMANAGED_R4}, MISMATCH("Single must be paired with R4")},
    {{MD_ELEMENT_R8}, {UNMANAGED_R8}, MISMATCH("Double must be paired with R8")},
    {{MD_ELEMENT_PTR}, {0}, MISMATCH("pointers must not have a MarshalAs attribute set")},
    {{MD_ELEMENT_FNPTR}, {UNMANAGED_FUNCTION}, MISMATCH("function pointers must be paired with FunctionPtr")},
};
// clang-format on

static bool choose_number(Choice *choice) {
    if (choice->asked.type == UNMANAGED_DEFAULT)
        return give_blittable(choice);
    for (const NumberRule *rule = number_rules; rule != number_rules + COUNT_OF(number_rules); rule++) {
        if (choice->type->element_type != rule->elements[0] && choice->type->element_type != rule->elements[1])
            continue;
        for (size_t i = 0; i < COUNT_OF(rule->allowed); i++)
            if (choice->asked.type == rule->allowed[i])
                return give_blittable(choice);
        return refuse(choice, rule->refusal);
    }
    return refuse(choice, marshal_combination_refusal);
}

static bool asks_for_one_byte(const Choice *choice) {
    return choice->asked.type == UNMANAGED_I1 || choice->asked.type == UNMANAGED_U1;
}

static bool asks_for_two_bytes(const Choice *choice) {
    return choice->asked.type == UNMANAGED_I2 || choice->asked.type == UNMANAGED_U2;
}

static bool choose_boolean(Choice *choice) {
    if (!asks_for_one_byte(choice) && !allows(choice, UNMANAGED_BOOL))
        return refuse(choice, MISMATCH("booleans must be paired with I1, U1, or Bool"));
    return give_scalar(choice, MARSHAL_BOOLEAN, asks_for_one_byte(choice) ? SCALAR_UINT8 : SCALAR_INT32);
}

static bool choose_character(Choice *choice) {
    bool is_default = choice->asked.type == UNMANAGED_DEFAULT;
    if (asks_for_two_bytes(choice) || (is_default && choice->request->is_unicode))
        return give_blittable(choice);
    if (asks_for_one_byte(choice) || is_default)
        return give_scalar(choice, MARSHAL_NARROW_CHARACTER, SCALAR_UINT8);
    return refuse(choice, MISMATCH("chars must be paired with I1, I2, U1, or U2"));
}

static TextEncoding default_encoding(const Choice *choice) {
    return choice->request->is_unicode ? TEXT_UTF16 : marshal_ansi(choice->request->module->loader);
}

static bool find_encoding(const Choice *choice, TextEncoding *encoding) {
    static const struct {
        UnmanagedType type;
        TextEncoding encoding;
    } encodings[] = {
        {UNMANAGED_LPSTR, TEXT_ANSI},
        {UNMANAGED_UTF8, TEXT_UTF8},
        {UNMANAGED_LPWSTR, TEXT_UTF16},
        {UNMANAGED_LPTSTR, TEXT_UTF16},
        {UNMANAGED_ANSI_BSTR, TEXT_COUNTED_ANSI},
        {UNMANAGED_BSTR, TEXT_COUNTED_UTF16},
        {UNMANAGED_TBSTR, TEXT_COUNTED_UTF16},
    };
    *encoding = default_encoding(choice);
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].type == choice->asked.type) {
            *encoding = encodings[i].encoding == TEXT_ANSI ? marshal_ansi(choice->request->module->loader)
                                                           : encodings[i].encoding;
            return true;
        }
    }
    return choice->asked.type == UNMANAGED_DEFAULT;
}

static bool choose_fixed_string(Choice *choice) {
    if (!choice->asked.count)
        return refuse(choice, "The length for ByValTStr strings cannot be zero.");
    uint32_t unit = choice->request->is_unicode ? sizeof(uint16_t) : 1;
    give_aggregate(choice, MARSHAL_FIXED_STRING, choice->asked.count * unit, unit);
    choice->out->count = choice->asked.count;
    choice->out->encoding = default_encoding(choice);
    return true;
}

static bool choose_string(Choice *choice) {
    if (choice->asked.type == UNMANAGED_FIXED_STRING)
        return is_field(choice) ? choose_fixed_string(choice) : refuse(choice, marshal_combination_refusal);
    give_pointer(choice, MARSHAL_STRING);
    return find_encoding(choice, &choice->out->encoding) ||
           refuse(choice,
                  is_field(choice)
                      ? MISMATCH("String fields must be paired with LPStr, LPWStr, LPTStr, or ByValTStr")
                      : MISMATCH("String parameters and return types must be paired with LPStr, LPWStr, or LPTStr"));
}

static bool choose_string_builder(Choice *choice) {
    if (is_field(choice))
        return refuse(choice, "Struct or class fields cannot be of type StringBuilder. The same effect can usually be "
                              "achieved by using a String field and preinitializing it to a string with length "
                              "matching the length of the appropriate buffer.");
    give_pointer(choice, MARSHAL_STRING_BUILDER);
    return (find_encoding(choice, &choice->out->encoding) && choice->out->encoding <= TEXT_UTF16) ||
           refuse(choice, MISMATCH("StringBuilders must be paired with LPStr, LPWStr, or LPTStr"));
}

static bool choose_object(Choice *choice) {
    UnmanagedType asked = choice->asked.type;
    if (asked == UNMANAGED_AS_ANY && !is_field(choice)) {
        give_pointer(choice, MARSHAL_AS_ANY);
        choice->out->encoding = default_encoding(choice);
        return true;
    }
    if (allows(choice, UNMANAGED_STRUCT))
        return refuse(choice, MISMATCH("Marshaling to and from COM VARIANTs isn't supported"));
    if (asked == UNMANAGED_INTERFACE || asked == UNMANAGED_IUNKNOWN || asked == UNMANAGED_IDISPATCH)
        return refuse(choice, interface_refusal);
    return refuse(
        choice,
        is_field(choice)
            ? MISMATCH("the Object class must be paired with Interface, IUnknown, IDispatch, or Struct")
            : MISMATCH("the Object class must be paired with Interface, IUnknown, IDispatch, AsAny, or Struct"));
}

static bool choose_layout_class(Choice *choice) {
    if (is_field(choice) && !allows(choice, UNMANAGED_STRUCT))
        return refuse(choice, "Invalid managed/unmanaged type combination  (Classes with layout fields must be paired "
                              "with Struct or Interface).");
    if (!is_field(choice) && !allows(choice, UNMANAGED_LPSTRUCT))
        return refuse(choice, MISMATCH("this type must be paired with LPStruct or Interface"));
    const StructLayout *layout = marshal_layout(choice->planner, choice->type, choice->error);
    if (!layout)
        return false;
    if (is_field(choice))
        give_aggregate(choice, MARSHAL_INLINE_CLASS, layout->size, layout->alignment);
    else
        give_pointer(choice, MARSHAL_CLASS);
    choice->out->layout = layout;
    return true;
}

static bool choose_class(Choice *choice) {
    Type *type = choice->type;
    bool is_default = choice->asked.type == UNMANAGED_DEFAULT;
    if (type->argument_count || type->kind != TYPE_NAMED)
        return refuse(choice, marshal_generic_refusal);
    if (type_is(type, KNOWN_STRING))
        return choose_string(choice);
    if (type_is(type, KNOWN_OBJECT))
        return choose_object(choice);
    if (type_is_core(type, "System.Text", "StringBuilder"))
        return choose_string_builder(choice);
    if (derives_from(type, "SafeHandle"))
        return is_default
                   ? give_pointer(choice, is_field(choice) ? MARSHAL_SAFE_HANDLE_FIELD : MARSHAL_SAFE_HANDLE)
                   : refuse(
                         choice,
                         MISMATCH("SafeHandles must not have a MarshalAs attribute set and cannot be used in arrays"));
    if (derives_from(type, "CriticalHandle"))
        return is_default
                   ? give_pointer(choice, is_field(choice) ? MARSHAL_CRITICAL_HANDLE_FIELD : MARSHAL_CRITICAL_HANDLE)
                   : refuse(choice, MISMATCH("CriticalHandles must not have a MarshalAs attribute set and cannot be "
                                             "used in arrays"));
    if (type_has(type, TRAIT_DELEGATE) || type_is(type, KNOWN_DELEGATE) || type_is(type, KNOWN_MULTICAST_DELEGATE))
        return allows(choice, UNMANAGED_FUNCTION)
                   ? give_pointer(choice, MARSHAL_DELEGATE)
                   : refuse(choice, MISMATCH("Delegates must be paired with FunctionPtr or IDispatch"));
    if (marshal_has_layout(type))
        return choose_layout_class(choice);
    return refuse(choice, allows(choice, UNMANAGED_INTERFACE) ? interface_refusal
                                                              : "The type definition of this type has no layout "
                                                                "information.");
}

static bool choose_decimal(Choice *choice) {
    if (allows(choice, UNMANAGED_STRUCT))
        return give_blittable(choice);
    if (choice->asked.type == UNMANAGED_CURRENCY)
        return give_scalar(choice, MARSHAL_CURRENCY, SCALAR_INT64);
    if (is_field(choice))
        return refuse(choice, MISMATCH("Decimal fields must be paired with Struct"));
    if (choice->asked.type == UNMANAGED_LPSTRUCT)
        return give_pointer(choice, MARSHAL_POINTER);
    return refuse(choice,
                  MISMATCH("Decimal parameters and return types must be paired with Struct, LPStruct, or Currency"));
}

static bool choose_guid(Choice *choice) {
    if (allows(choice, UNMANAGED_STRUCT))
        return give_blittable(choice);
    if (choice->asked.type == UNMANAGED_LPSTRUCT && !is_field(choice))
        return give_pointer(choice, MARSHAL_POINTER);
    return refuse(choice, MISMATCH("the Guid class must be paired with Struct or LPStruct"));
}

/* The structs that stand for one pointer in a call; else MARSHAL_REFUSED. */
static MarshalKind wrapper_kind(const Type *type) {
    if (type_is_core(type, INTEROP_NAMESPACE, "HandleRef"))
        return MARSHAL_HANDLE_REF;
    if (type_is_core(type, INTEROP_NAMESPACE, "ArrayWithOffset"))
        return MARSHAL_ARRAY_WITH_OFFSET;
    bool is_runtime_handle = type_is(type, KNOWN_RUNTIME_TYPE_HANDLE) || type_is(type, KNOWN_RUNTIME_METHOD_HANDLE) ||
                             type_is(type, KNOWN_RUNTIME_FIELD_HANDLE);
    return is_runtime_handle ? MARSHAL_RUNTIME_HANDLE : MARSHAL_REFUSED;
}

static bool choose_plain_struct(Choice *choice) {
    Type *type = choice->type;
    const StructLayout *layout = NULL;
    if (marshal_has_layout(type) && !(layout = marshal_layout(choice->planner, type, choice->error)))
        return false;
    bool is_blittable = layout && layout->is_blittable;
    if (type->argument_count && !is_field(choice) && (!is_blittable || marshal_is_reserved_generic(type)))
        return refuse(choice, marshal_generic_refusal);
    if (!layout)
        return refuse(choice, marshal_automatic_layout_refusal);
    if (!allows(choice, UNMANAGED_STRUCT))
        return refuse(choice, MISMATCH("this value type must be paired with Struct"));
    if (is_blittable)
        return give_blittable(choice);
    give_aggregate(choice, MARSHAL_STRUCT, layout->size, layout->alignment);
    choice->out->layout = layout;
    return true;
}

static bool choose_struct(Choice *choice) {
    Type *type = choice->type;
    if (type_is_core(type, "System", "Decimal"))
        return choose_decimal(choice);
    if (type_is_core(type, "System", "Guid"))
        return choose_guid(choice);
    if (type_is_core(type, "System", "DateTime"))
        return allows(choice, UNMANAGED_STRUCT)
                   ? give_scalar(choice, MARSHAL_DATE, SCALAR_FLOAT64)
                   : refuse(choice, MISMATCH("the DateTime class must be paired with Struct"));
    MarshalKind wrapper = wrapper_kind(type);
    if (wrapper == MARSHAL_REFUSED)
        return choose_plain_struct(choice);
    return choice->asked.type == UNMANAGED_DEFAULT && !is_field(choice) ? give_pointer(choice, wrapper)
                                                                        : refuse(choice, marshal_combination_refusal);
}

static const char *reference_element_refusal(const Choice *element) {
    Type *type = element->type;
    UnmanagedType asked = element->asked.type;
    if (type_is(type, KNOWN_STRING))
        return allows(element, UNMANAGED_BSTR) || (asked >= UNMANAGED_LPSTR && asked <= UNMANAGED_LPTSTR)
                   ? NULL
                   : MISMATCH("String[] must be paired with an ArraySubType of LPStr, LPWStr, or LPTStr");
    if (type_is_array(type))
        return "There is no marshaling support for nested arrays.";
    if (type->argument_count)
        return marshal_generic_refusal;
    if (derives_from(type, "SafeHandle"))
        return MISMATCH("Arrays of SafeHandles are not supported");
    if (derives_from(type, "CriticalHandle"))
        return MISMATCH("Arrays of CriticalHandles are not supported");
    return "Signature is not Interop compatible.";
}

/* An element is chosen as a field is, but an ArraySubType that makes no sense for a value type is ignored. */
static bool choose_element(const Choice *array, Marshalling *out) {
    MarshalRequest request = *array->request;
    request.position = POSITION_FIELD;
    Choice element = {array->planner, &request, {.type = array->asked.element}, type_element(array->type), out,
                      array->error};
    Type *type = element.type;
    if (type->scalar == SCALAR_REFERENCE) {
        const char *refusal = reference_element_refusal(&element);
        return refusal ? refuse(&element, refusal) : choose_string(&element);
    }
    bool is_character = type->element_type == MD_ELEMENT_CHAR, is_boolean = type->element_type == MD_ELEMENT_BOOLEAN;
    if (!((is_character || is_boolean) && asks_for_one_byte(&element)) &&
        !(is_character && asks_for_two_bytes(&element)))
        element.asked.type = UNMANAGED_DEFAULT;
    if (!choose(&element))
        return false;
    return !type_is_struct(type) || !type->argument_count || out->kind == MARSHAL_BLITTABLE ||
           refuse(&element, marshal_generic_refusal);
}

static bool choose_array(Choice *choice) {
    Marshalling *element = ARENA_NEW(choice->planner->arena, Marshalling);
    uint32_t count = choice->asked.count;
    if (is_field(choice) && choice->asked.type != UNMANAGED_FIXED_ARRAY)
        return refuse(choice, MISMATCH("Array fields must be paired with ByValArray"));
    if (!is_field(choice) && !allows(choice, UNMANAGED_ARRAY))
        return refuse(choice, MISMATCH("Arrays can only be marshaled as LPArray or ByValArray"));
    if (is_field(choice) && !count)
        return refuse(choice, "Fixed sized array fields cannot have a SizeConst of zero.");
    if (!choose_element(choice, element))
        return false;
    if (element->kind == MARSHAL_REFUSED)
        return refuse(choice, element->refusal);
    if (is_field(choice) && (uint64_t)count * element->size > INT32_MAX)
        return refuse(choice, "Array size exceeds addressing limitations.");
    if (is_field(choice))
        give_aggregate(choice, MARSHAL_FIXED_ARRAY, count * element->size, element->alignment);
    else
        give_pointer(choice, MARSHAL_ARRAY);
    choice->out->element = element;
    choice->out->count = count;
    choice->out->size_parameter =
        choice->asked.has_size_parameter ? (int32_t)choice->asked.size_parameter : NO_SIZE_PARAMETER;
    return true;
}

/* A generic marshaler that is named without arguments gets those of the value. */
static Type *find_marshaler(const Choice *choice) {
    Type *type = choice->type;
    Type *marshaler =
        type_from_attribute_name(choice->request->module, (GenericContext){0}, choice->asked.marshaler, choice->error);
    if (!marshaler || !type_has(marshaler, TRAIT_OPEN))
        return marshaler;
    marshaler = type_instantiate(marshaler, (TypeList){type->arguments, type->argument_count}, choice->error);
    return marshaler && type_load(marshaler, choice->error) ? marshaler : NULL;
}

static bool choose_custom(Choice *choice) {
    if (is_field(choice))
        return refuse(choice, "Custom marshalers cannot be used on fields of structures.");
    if (choice->type->scalar != SCALAR_REFERENCE)
        return refuse(choice, "Custom marshalers are only allowed on classes, strings, arrays, and boxed value types.");
    Bytes cookie = choice->asked.cookie;
    give_pointer(choice, MARSHAL_CUSTOM);
    choice->out->cookie = arena_substring(choice->planner->arena, cookie.data, cookie.size);
    choice->out->marshaler = find_marshaler(choice);
    return choice->out->marshaler != NULL;
}

static bool choose(Choice *choice) {
    Type *type = choice->type;
    if (type_is(type, KNOWN_VOID))
        return give_blittable(choice);
    if (choice->asked.type == UNMANAGED_INVALID || type->kind == TYPE_BYREF)
        return refuse(choice, marshal_combination_refusal);
    if (choice->asked.type == UNMANAGED_CUSTOM)
        return choose_custom(choice);
    if (type_is_array(type))
        return choose_array(choice);
    if (type->scalar == SCALAR_REFERENCE)
        return choose_class(choice);
    if (type_is_struct(type))
        return choose_struct(choice);
    if (type->element_type == MD_ELEMENT_BOOLEAN)
        return choose_boolean(choice);
    return type->element_type == MD_ELEMENT_CHAR ? choose_character(choice) : choose_number(choice);
}

bool marshal_choose(Planner *planner, const MarshalRequest *request, Type *type, Marshalling *out, Error *error) {
    Descriptor asked = marshal_read_descriptor(module_metadata(request->module), request->subject);
    return choose(&(Choice){planner, request, asked, type, out, error});
}
