/* Plans a whole call: which way each value goes, and what its position forbids. */
#include "ir/marshal/plan.h"
#include "metadata/attribute.h"

enum { CHAR_SET_UNICODE = 3, CHAR_SET_AUTO = 4 };

static bool means_unicode(const Module *module, uint32_t char_set) {
    return char_set == CHAR_SET_UNICODE || (char_set == CHAR_SET_AUTO && marshal_is_for_windows(module->loader));
}

/* An import's flags count the character sets from one less. */
static uint32_t char_set_of_import(uint32_t flags) {
    return (flags & MD_PINVOKE_CHAR_SET_MASK) / MD_PINVOKE_CHAR_SET_ANSI + 1;
}

NativeCall marshal_declared_import(Method *method, const Signature *signature) {
    const MdImage *image = module_metadata(method_module(method));
    uint32_t flags = md_get(image, md_impl_map(image, method->token), MD_IMPL_MAP_FLAGS);
    MdToken locale = md_find_attribute(image, method->token, INTEROP_NAMESPACE, "LCIDConversionAttribute");
    MdReader locale_arguments = locale ? md_attribute_arguments(image, locale) : (MdReader){0};
    return (NativeCall){
        .passes_locale = locale,
        .locale_index = md_read_u32(&locale_arguments),
        .module = method_module(method),
        .method = method->token,
        .signature = signature,
        .is_unicode = means_unicode(method_module(method), char_set_of_import(flags)),
        .suppresses_transition =
            md_find_attribute(image, method->token, INTEROP_NAMESPACE, "SuppressGCTransitionAttribute"),
        .sets_last_error = flags & MD_PINVOKE_SET_LAST_ERROR,
        .returns_hresult = !(method->implementation_attributes & MD_IMPL_PRESERVE_SIG),
    };
}

NativeCall marshal_declared_delegate(Method *invoke, const Signature *signature) {
    NativeCall call = {.module = method_module(invoke), .method = invoke->token, .signature = signature};
    const MdImage *image = module_metadata(call.module);
    MdToken attribute =
        md_find_attribute(image, invoke->owner->token, INTEROP_NAMESPACE, "UnmanagedFunctionPointerAttribute");
    if (!attribute)
        return call;
    MdReader reader = md_attribute_arguments(image, attribute);
    md_read_u32(&reader); /* the calling convention */
    MdNamedArgument argument;
    if (md_find_named_argument(reader, "CharSet", &argument))
        call.is_unicode = means_unicode(call.module, md_read_u32(&argument.value));
    if (md_find_named_argument(reader, "SetLastError", &argument))
        call.sets_last_error = md_read_u8(&argument.value);
    return call;
}

static bool disables_marshalling(Module *module) {
    return md_find_attribute(module_metadata(module), MD_THIS_ASSEMBLY, "System.Runtime.CompilerServices",
                             "DisableRuntimeMarshallingAttribute");
}

/* Positions count from the result, which is 0. */
static Type *type_at(const Signature *signature, uint32_t position) {
    return position ? signature->parameters.items[position - 1] : signature->result;
}

static MdToken find_parameter(const NativeCall *call, uint32_t position) {
    const MdImage *image = module_metadata(call->module);
    MD_EACH (parameter, md_params(image, call->method))
        if (md_get(image, parameter, MD_PARAM_SEQUENCE) == position)
            return parameter;
    return 0;
}

/* Whether it is a struct that, or one of whose members at any depth, passes the test. */
static bool contains_struct(Type *type, bool (*test)(const Type *type)) {
    if (!type_is_struct(type))
        return false;
    if (test(type))
        return true;
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        Error ignored;
        Type *member = field->storage == FIELD_INSTANCE ? field_type(field, &ignored) : NULL;
        if (member && contains_struct(member, test))
            return true;
    }
    return false;
}

static bool is_wide_integer(const Type *type) {
    return type_is_core(type, "System", "Int128") || type_is_core(type, "System", "UInt128");
}

static bool lacks_layout(const Type *type) {
    return !marshal_has_layout(type);
}

static const char *wide_integer_objection(Type *type) {
    return contains_struct(type, is_wide_integer)
               ? "System.Int128 and System.UInt128 cannot be passed by value to unmanaged."
               : NULL;
}

static const char *unmarshalled_objection(Type *type) {
    if (marshal_is_reserved_generic(type))
        return marshal_generic_refusal;
    if (type_holds_references(type) || type_holds_byrefs(type))
        return "Cannot marshal managed types when the runtime marshalling system is disabled.";
    return contains_struct(type, lacks_layout) ? marshal_automatic_layout_refusal : wide_integer_objection(type);
}

static const char *handle_objection(Arena *arena, const NativeCall *call, const ParameterPlan *plan, bool is_result) {
    const char *name = plan->marshalling.kind == MARSHAL_SAFE_HANDLE ? "SafeHandle" : "CriticalHandle";
    if (call->is_callback && is_result)
        return arena_format(arena, "%ss cannot be returned from managed to unmanaged.", name);
    if (call->is_callback)
        return arena_format(arena, "%ss cannot be marshaled from unmanaged to managed.", name);
    if (!plan->is_out || !type_has(plan->marshalling.managed, TRAIT_ABSTRACT))
        return NULL;
    return is_result ? arena_format(arena, "Returned %ss cannot be abstract.", name)
                     : arena_format(arena, "Ref and out %s parameters cannot be abstract.", name);
}

static const char *size_parameter_objection(const NativeCall *call, const ParameterPlan *plan) {
    int32_t index = plan->marshalling.size_parameter;
    if (index == NO_SIZE_PARAMETER)
        return NULL;
    if ((uint32_t)index >= call->signature->parameters.count)
        return "Array size control parameter index is out of range.";
    Type *type = call->signature->parameters.items[index];
    type = type->kind == TYPE_BYREF ? type_element(type) : type;
    bool is_read = call->is_callback || (plan->is_byref && plan->is_out);
    bool is_integer = type->scalar >= SCALAR_INT8 && type->scalar <= SCALAR_INT64;
    return is_read && !is_integer ? "Array size control parameter type not supported." : NULL;
}

/* Why the value cannot be used where it is, or NULL. */
static const char *objection(Arena *arena, const NativeCall *call, const ParameterPlan *plan, bool is_result) {
    const Marshalling *marshalling = &plan->marshalling;
    bool is_lent = !is_result && !plan->is_byref && !call->is_callback;
    switch (marshalling->kind) {
    case MARSHAL_REFUSED:
        return marshalling->refusal;
    case MARSHAL_BLITTABLE:
    case MARSHAL_STRUCT:
        return plan->is_byref ? NULL : wide_integer_objection(marshalling->managed);
    case MARSHAL_STRING:
        return is_lent && plan->is_out && marshalling->encoding == TEXT_UTF16
                   ? "Cannot marshal a string by-value with the [Out] attribute."
                   : NULL;
    case MARSHAL_ARRAY:
        return is_result ? marshal_combination_refusal : size_parameter_objection(call, plan);
    case MARSHAL_SAFE_HANDLE:
    case MARSHAL_CRITICAL_HANDLE:
        return handle_objection(arena, call, plan, is_result);
    case MARSHAL_HANDLE_REF:
        return is_lent ? NULL : "HandleRefs cannot be marshaled ByRef or from unmanaged to managed.";
    case MARSHAL_ARRAY_WITH_OFFSET:
        return is_lent && plan->is_in && plan->is_out
                   ? NULL
                   : "ArrayWithOffsets can only be marshaled as inout, non-ByRef, managed-to-unmanaged parameters.";
    case MARSHAL_RUNTIME_HANDLE:
        return is_lent ? NULL : marshal_combination_refusal;
    case MARSHAL_AS_ANY:
        return is_lent ? NULL
                       : "AsAny cannot be used on return types, ByRef parameters, ArrayWithOffset, or parameters "
                         "passed from unmanaged to managed.";
    default:
        return NULL;
    }
}

/* Only an object that is changed in place can come back from a parameter that is passed by value. Text is let through
 * so that [Out] on it can be refused. */
static bool heeds_attributes(const ParameterPlan *plan) {
    const Marshalling *marshalling = &plan->marshalling;
    MarshalKind kind = marshalling->kind;
    return plan->is_byref || kind == MARSHAL_STRING_BUILDER || kind == MARSHAL_CLASS || kind == MARSHAL_ARRAY ||
           kind == MARSHAL_ARRAY_WITH_OFFSET || kind == MARSHAL_AS_ANY || kind == MARSHAL_CUSTOM ||
           (kind == MARSHAL_STRING && marshalling->encoding == TEXT_UTF16);
}

static void choose_direction(ParameterPlan *plan, uint32_t attributes) {
    attributes &= heeds_attributes(plan) ? MD_PARAM_IN | MD_PARAM_OUT : 0;
    plan->is_in = !attributes || (attributes & MD_PARAM_IN);
    plan->is_out =
        attributes ? attributes & MD_PARAM_OUT : plan->is_byref || plan->marshalling.kind == MARSHAL_STRING_BUILDER;
}

/* Programs can tell, since a change to pinned memory comes back without [Out]. Arrays of structs are copied. */
static bool can_pin(const NativeCall *call, const ParameterPlan *plan) {
    const Marshalling *marshalling = &plan->marshalling;
    if (plan->is_byref)
        return marshalling->kind == MARSHAL_BLITTABLE;
    if (call->is_callback)
        return false;
    if (marshalling->kind == MARSHAL_ARRAY)
        return marshalling->element->kind == MARSHAL_BLITTABLE && marshalling->element->scalar != SCALAR_NONE;
    return (marshalling->kind == MARSHAL_STRING && marshalling->encoding == TEXT_UTF16) ||
           (marshalling->kind == MARSHAL_CLASS && marshalling->layout->is_blittable);
}

static bool plan_value(Planner *planner, const NativeCall *call, uint32_t position, ParameterPlan *plan, Error *error) {
    Type *type = type_at(call->signature, position);
    MarshalRequest request = {position ? POSITION_PARAMETER : POSITION_RESULT, call->is_unicode, call->module,
                              find_parameter(call, position)};
    plan->is_byref = position && type->kind == TYPE_BYREF;
    Marshalling *marshalling = &plan->marshalling;
    if (!marshal_choose(planner, &request, plan->is_byref ? type_element(type) : type, marshalling, error))
        return false;
    if (position == 0) {
        plan->is_out = true;
        return true;
    }
    choose_direction(plan, md_get(module_metadata(call->module), request.subject, MD_PARAM_FLAGS));
    plan->is_pinned = can_pin(call, plan);
    if (marshalling->kind == MARSHAL_STRING && marshalling->encoding == marshal_ansi(call->module->loader) &&
        !plan->is_byref && !call->is_callback)
        marshalling->kind = MARSHAL_LENT_STRING;
    return true;
}

static bool accept(const char *objection, uint32_t position, Error *error) {
    if (!objection)
        return true;
    if (position == 0)
        return error_set(error, ERROR_MARSHAL_DIRECTIVE, "Cannot marshal 'return value': %s", objection);
    return error_set(error, ERROR_MARSHAL_DIRECTIVE, "Cannot marshal 'parameter #%u': %s", position, objection);
}

static bool check_types(const ParameterPlan *plan, Error *error) {
    const Marshalling *marshalling = &plan->marshalling;
    bool is_handle = marshalling->kind == MARSHAL_SAFE_HANDLE || marshalling->kind == MARSHAL_CRITICAL_HANDLE;
    if (is_handle && plan->is_out && !type_default_constructor(marshalling->managed))
        return error_set(error, ERROR_MISSING_METHOD, ".ctor");
    const StructLayout *layout = marshal_inner_layout(marshalling);
    return !layout || marshal_check_layout(layout, error);
}

static bool plan_marshalled(Arena *arena, const NativeCall *call, ParameterPlan *plans, Error *error) {
    Planner planner = {.arena = arena};
    for (uint32_t position = 0; position <= call->signature->parameters.count; position++) {
        ParameterPlan *plan = &plans[position];
        if (!plan_value(&planner, call, position, plan, error) ||
            !accept(objection(arena, call, plan, position == 0), position, error) || !check_types(plan, error))
            return false;
    }
    if (call->passes_locale && call->locale_index > call->signature->parameters.count)
        return error_set(error, ERROR_MARSHAL_DIRECTIVE,
                         "The value of the LCID conversion attribute must not exceed the number of parameters.");
    const Marshalling *result = &plans[0].marshalling;
    bool is_aggregate = result->size && result->scalar == SCALAR_NONE;
    if (result->kind == MARSHAL_CURRENCY || (call->returns_hresult && is_aggregate))
        return error_set(error, ERROR_MARSHAL_DIRECTIVE, "Method's type signature is not PInvoke compatible.");
    return true;
}

static bool plan_unmarshalled(const NativeCall *call, ParameterPlan *plans, Error *error) {
    if (call->passes_locale)
        return error_set(error, ERROR_MARSHAL_DIRECTIVE,
                         "The LCIDConversionAttribute is not supported when runtime marshalling is disabled.");
    if (call->sets_last_error || call->returns_hresult)
        return error_set(error, ERROR_MARSHAL_DIRECTIVE,
                         "Setting %s is not supported when runtime marshalling is disabled.",
                         call->sets_last_error ? "SetLastError to 'true'" : "PreserveSig to false for a P/Invoke");
    for (uint32_t position = 0; position <= call->signature->parameters.count; position++) {
        Type *type = type_at(call->signature, position);
        if (!accept(unmarshalled_objection(type), position, error))
            return false;
        plans[position].marshalling = marshal_as_blittable(type);
    }
    return true;
}

const ParameterPlan *marshal_plan_call(Arena *arena, const NativeCall *call, Error *error) {
    if (call->signature->convention == MD_SIGNATURE_VARARG) {
        error_set(error, ERROR_INVALID_PROGRAM, "Vararg calling convention not supported.");
        return NULL;
    }
    ParameterPlan *plans = ARENA_ARRAY(arena, ParameterPlan, call->signature->parameters.count + 1);
    bool is_planned = disables_marshalling(call->module) ? plan_unmarshalled(call, plans, error)
                                                         : plan_marshalled(arena, call, plans, error);
    return is_planned ? plans : NULL;
}
