/* Objects that native code knows by one word: delegates, handles, and whatever a marshaler makes of the rest. */
#include "ir/marshal/convert.h"

#define AS_ANY STUB_HELPER("AsAnyMarshaler")

static Type *core_type(Loader *loader, const char *name) {
    Error error;
    Type *type = loader_core_type(loader, name, &error);
    if (!type)
        fatal("System.Private.CoreLib has no type %s", name);
    return type;
}

static IrValue load_state(const Site *site, Scalar scalar, int32_t offset) {
    return ir_load(site->builder, scalar, site->state, offset, ALIAS_ANY);
}

static void store_state(const Site *site, Scalar scalar, int32_t offset, IrValue value) {
    ir_store(site->builder, scalar, site->state, offset, value, ALIAS_ANY);
}

/* A parameter is kept alive by its call, but nothing else would keep a field's object. */
static void keep_field_alive(const Site *site, IrValue object) {
    if (site->plan)
        return;
    IrBlock *end = emit_if_not_zero(site->builder, site->cleanup_list);
    CORE_CALL(site->builder, STUB_HELPERS, "KeepAliveViaCleanupList", NULL, site->cleanup_list, object);
    emit_end_if(site->builder, end);
}

static void delegate_to_native(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue delegate = site_load_managed(site);
    site_store_native(site, ir_int64(builder->function, 0));
    IrBlock *end = emit_if_not_zero(builder, delegate);
    keep_field_alive(site, delegate);
    site_store_native(site,
                      CORE_CALL(builder, MARSHAL_API, "GetFunctionPointerForDelegateInternal", "Delegate", delegate));
    emit_end_if(builder, end);
}

static void delegate_to_managed(const Site *site) {
    IrBuilder *builder = site->builder;
    Type *type = site->marshalling->managed;
    IrValue function = site_load_native(site);
    site_store_managed(site, stub_zero(builder, type));
    IrBlock *end = emit_if_not_zero(builder, function);
    IrValue type_object = ir_on_type(builder, IR_TYPE_OBJECT, IR_REFERENCE, type);
    site_store_managed(site, CORE_CALL(builder, MARSHAL_API, "GetDelegateForFunctionPointerInternal",
                                       "IntPtr,RuntimeType", function, type_object));
    emit_end_if(builder, end);
}

const Converter delegate_converter = {.to_native = delegate_to_native, .to_managed = delegate_to_managed};

/* The state of a handle parameter: what was passed, its value, whether its count was raised, and the object for what
 * comes back. That is made first, so that running out of memory cannot lose a handle. */
enum { HANDLE_PASSED = 0, HANDLE_VALUE = 8, HANDLE_IS_HELD = 16, HANDLE_SPARE = 24, HANDLE_STATE_SIZE = 32 };

static uint32_t handle_state_size(UNUSED Loader *loader) {
    return HANDLE_STATE_SIZE;
}

static int32_t handle_offset(const Site *site) {
    MarshalKind kind = site->marshalling->kind;
    bool is_safe = kind == MARSHAL_SAFE_HANDLE || kind == MARSHAL_SAFE_HANDLE_FIELD;
    const char *owner = is_safe ? INTEROP_NAMESPACE ".SafeHandle" : INTEROP_NAMESPACE ".CriticalHandle";
    return stub_field_offset(core_type(site_loader(site), owner), "handle");
}

static IrValue handle_value(const Site *site, IrValue object) {
    ir_check_null(site->builder, object);
    return ir_load(site->builder, SCALAR_INT64, object, handle_offset(site), ALIAS_FIELD);
}

static void expect_handle(const Site *site) {
    IrValue spare = stub_construct(site->builder, type_default_constructor(site->marshalling->managed), NULL);
    store_state(site, SCALAR_REFERENCE, HANDLE_SPARE, spare);
    site_store_native(site, handle_value(site, spare));
}

static void pass_handle(const Site *site, IrValue object, IrValue value) {
    store_state(site, SCALAR_REFERENCE, HANDLE_PASSED, object);
    store_state(site, SCALAR_INT64, HANDLE_VALUE, value);
    site_store_native(site, value);
}

static void safe_handle_to_native(const Site *site) {
    IrValue object = site_load_managed(site), is_held = ir_offset(site->builder, site->state, HANDLE_IS_HELD);
    pass_handle(site, object, CORE_CALL(site->builder, STUB_HELPERS, "SafeHandleAddRef", NULL, object, is_held));
}

static void critical_handle_to_native(const Site *site) {
    IrValue object = site_load_managed(site);
    pass_handle(site, object, handle_value(site, object));
}

/* A handle that comes back unchanged keeps its object. */
static void handle_to_managed(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue value = site_load_native(site), spare = load_state(site, SCALAR_REFERENCE, HANDLE_SPARE);
    IrBlock *end =
        site->plan->is_in ? emit_if(builder, IR_NOT_EQUAL, value, load_state(site, SCALAR_INT64, HANDLE_VALUE)) : NULL;
    ir_store(builder, SCALAR_INT64, spare, handle_offset(site), value, ALIAS_FIELD);
    site_store_managed(site, spare);
    if (end)
        emit_end_if(builder, end);
}

static void release_safe_handle(const Site *site) {
    IrBlock *end = emit_if_not_zero(site->builder, load_state(site, SCALAR_UINT8, HANDLE_IS_HELD));
    CORE_CALL(site->builder, STUB_HELPERS, "SafeHandleRelease", NULL,
              load_state(site, SCALAR_REFERENCE, HANDLE_PASSED));
    emit_end_if(site->builder, end);
}

static void release_critical_handle(const Site *site) {
    emit_keep_alive(site->builder, load_state(site, SCALAR_REFERENCE, HANDLE_PASSED));
}

const Converter safe_handle_converter = {.to_native = safe_handle_to_native,
                                         .to_managed = handle_to_managed,
                                         .release = release_safe_handle,
                                         .expect = expect_handle,
                                         .state_size = handle_state_size};
const Converter critical_handle_converter = {.to_native = critical_handle_to_native,
                                             .to_managed = handle_to_managed,
                                             .release = release_critical_handle,
                                             .expect = expect_handle,
                                             .state_size = handle_state_size};

static void safe_handle_field_to_native(const Site *site) {
    site_store_native(site, CORE_CALL(site->builder, STUB_HELPER("HandleMarshaler"), "ConvertSafeHandleToNative", NULL,
                                      site_load_managed(site), site->cleanup_list));
}

static void critical_handle_field_to_native(const Site *site) {
    IrValue object = site_load_managed(site);
    site_store_native(site, handle_value(site, object));
    keep_field_alive(site, object);
}

/* A field's handle can only come back as it went. */
static void check_handle_field(const Site *site) {
    IrBuilder *builder = site->builder;
    const char *thrower = site->marshalling->kind == MARSHAL_SAFE_HANDLE_FIELD ? "ThrowSafeHandleFieldChanged"
                                                                               : "ThrowCriticalHandleFieldChanged";
    IrValue object = site_load_managed(site);
    IrBlock *end = emit_if(builder, IR_EQUAL, object, stub_zero(builder, site->marshalling->managed));
    emit_core_call(builder, STUB_HELPER("HandleMarshaler"), thrower, NULL, NULL);
    emit_end_if(builder, end);
    end = emit_if(builder, IR_NOT_EQUAL, site_load_native(site), handle_value(site, object));
    emit_core_call(builder, STUB_HELPER("HandleMarshaler"), thrower, NULL, NULL);
    emit_end_if(builder, end);
}

const Converter safe_handle_field_converter = {.to_native = safe_handle_field_to_native,
                                               .to_managed = check_handle_field};
const Converter critical_handle_field_converter = {.to_native = critical_handle_field_to_native,
                                                   .to_managed = check_handle_field};

static IrValue load_member(const Site *site, const char *name, Scalar scalar) {
    return ir_load(site->builder, scalar, site->managed, stub_field_offset(site->marshalling->managed, name),
                   ALIAS_ANY);
}

static void handle_ref_to_native(const Site *site) {
    site_store_native(site, load_member(site, "_handle", SCALAR_INT64));
}

static void release_handle_ref(const Site *site) {
    emit_keep_alive(site->builder, load_member(site, "_wrapper", SCALAR_REFERENCE));
}

const Converter handle_ref_converter = {.to_native = handle_ref_to_native, .release = release_handle_ref};

/* Its constructor accepts only a vector that can be pinned. */
static void array_with_offset_to_native(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue offset = ir_binary(builder, IR_ADD, stub_widen(builder, load_member(site, "m_offset", SCALAR_INT32), true),
                               ir_int64(builder->function, ARRAY_DATA_OFFSET));
    site_store_native(site, emit_interior_pointer(builder, load_member(site, "m_array", SCALAR_REFERENCE), offset));
}

static void release_array_with_offset(const Site *site) {
    emit_keep_alive(site->builder, load_member(site, "m_array", SCALAR_REFERENCE));
}

const Converter array_with_offset_converter = {.to_native = array_with_offset_to_native,
                                               .release = release_array_with_offset};

static void runtime_handle_to_native(const Site *site) {
    Method *getter = type_find_method(site->marshalling->managed, "get_Value", NULL);
    site_store_native(site, ir_call_direct(site->builder, getter, &site->managed, 0));
}

const Converter runtime_handle_converter = {.to_native = runtime_handle_to_native};

/* CoreLib's flags for AsAnyMarshaler. */
enum { AS_ANY_IN = 0x10000000, AS_ANY_OUT = 0x20000000, AS_ANY_ANSI = 0xFF0000 };

static uint32_t as_any_size(Loader *loader) {
    return core_type(loader, AS_ANY)->value_size;
}

/* The state is an AsAnyMarshaler, and then the memory that it wants for arrays. */
static uint32_t as_any_state_size(Loader *loader) {
    return as_any_size(loader) + core_type(loader, STUB_HELPER("MngdNativeArrayMarshaler+MarshalerState"))->value_size;
}

static void as_any_to_native(const Site *site) {
    IrBuilder *builder = site->builder;
    int32_t flags = (site->plan->is_in ? AS_ANY_IN : 0) | (site->plan->is_out ? AS_ANY_OUT : 0) |
                    (site->marshalling->encoding == TEXT_UTF16 ? 0 : AS_ANY_ANSI);
    CORE_CALL(builder, AS_ANY, ".ctor", NULL, site->state,
              ir_offset(builder, site->state, as_any_size(site_loader(site))));
    site_store_native(site, CORE_CALL(builder, AS_ANY, "ConvertToNative", NULL, site->state, site_load_managed(site),
                                      ir_int32(builder->function, flags)));
}

static void as_any_to_managed(const Site *site) {
    CORE_CALL(site->builder, AS_ANY, "ConvertToManaged", NULL, site->state, site_load_managed(site),
              site_load_native(site));
}

static void release_as_any(const Site *site) {
    CORE_CALL(site->builder, AS_ANY, "ClearNative", NULL, site->state, site_load_native(site));
}

/* It makes the block and fills it in one step, as its flags say. */
const Converter as_any_converter = {.make_native = as_any_to_native,
                                    .to_managed = as_any_to_managed,
                                    .release = release_as_any,
                                    .state_size = as_any_state_size};

static IrValue factory_entry(IrBuilder *builder, Type *marshaler) {
    for (Type *type = marshaler; type; type = type->parent) {
        Error ignored;
        Method *method = type_find_method(type, "GetInstance", "String");
        const Signature *signature = method && !method->argument_count ? method_signature(method, &ignored) : NULL;
        if (signature && !signature->has_this && type_is_core(signature->result, INTEROP_NAMESPACE, "ICustomMarshaler"))
            return ir_materialize(builder, (IrHandle){.kind = HANDLE_ENTRY, .method = method});
    }
    return ir_int64(builder->function, 0);
}

static void call_custom(const Site *site, const char *name) {
    IrBuilder *builder = site->builder;
    const Marshalling *marshalling = site->marshalling;
    IrValue marshaler = ir_call_helper(
        builder, HELPER_CUSTOM_MARSHALER,
        IR_OPERANDS(ir_type_value(builder, marshalling->marshaler), factory_entry(builder, marshalling->marshaler),
                    ir_string_literal(builder->function, site_loader(site), marshalling->cookie)));
    CORE_CALL(builder, STUB_HELPER("MngdRefCustomMarshaler"), name, NULL, marshaler, site->managed, site->native);
}

static void custom_to_native(const Site *site) {
    call_custom(site, "ConvertContentsToNative");
}

static void custom_to_managed(const Site *site) {
    call_custom(site, "ConvertContentsToManaged");
}

/* With nothing to clean up, the marshaler may be the very thing that could not be made. */
static void clean_custom(const Site *site, IrValue value, const char *name) {
    IrBlock *end = emit_if_not_zero(site->builder, value);
    call_custom(site, name);
    emit_end_if(site->builder, end);
}

static void release_custom(const Site *site) {
    clean_custom(site, site_load_native(site), "ClearNative");
}

static void release_custom_object(const Site *site) {
    clean_custom(site, site_load_managed(site), "ClearManaged");
}

const Converter custom_converter = {.to_native = custom_to_native,
                                    .to_managed = custom_to_managed,
                                    .release = release_custom,
                                    .release_managed = release_custom_object};
