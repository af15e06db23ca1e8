#include "ir/marshal/convert.h"

#include "ir/supplied/intrinsic.h"

const Converter *converter_of(const Marshalling *marshalling) {
    static const Converter *const converters[MARSHAL_KIND_COUNT] = {
        [MARSHAL_BLITTABLE] = &blittable_converter,
        [MARSHAL_BOOLEAN] = &boolean_converter,
        [MARSHAL_NARROW_CHARACTER] = &narrow_character_converter,
        [MARSHAL_DATE] = &date_converter,
        [MARSHAL_CURRENCY] = &currency_converter,
        [MARSHAL_STRING] = &string_converter,
        [MARSHAL_LENT_STRING] = &lent_string_converter,
        [MARSHAL_FIXED_STRING] = &fixed_string_converter,
        [MARSHAL_STRING_BUILDER] = &string_builder_converter,
        [MARSHAL_STRUCT] = &struct_converter,
        [MARSHAL_CLASS] = &class_converter,
        [MARSHAL_INLINE_CLASS] = &inline_class_converter,
        [MARSHAL_POINTER] = &pointer_converter,
        [MARSHAL_ARRAY] = &array_converter,
        [MARSHAL_FIXED_ARRAY] = &fixed_array_converter,
        [MARSHAL_DELEGATE] = &delegate_converter,
        [MARSHAL_SAFE_HANDLE] = &safe_handle_converter,
        [MARSHAL_CRITICAL_HANDLE] = &critical_handle_converter,
        [MARSHAL_SAFE_HANDLE_FIELD] = &safe_handle_field_converter,
        [MARSHAL_CRITICAL_HANDLE_FIELD] = &critical_handle_field_converter,
        [MARSHAL_HANDLE_REF] = &handle_ref_converter,
        [MARSHAL_ARRAY_WITH_OFFSET] = &array_with_offset_converter,
        [MARSHAL_RUNTIME_HANDLE] = &runtime_handle_converter,
        [MARSHAL_AS_ANY] = &as_any_converter,
        [MARSHAL_CUSTOM] = &custom_converter,
    };
    ASSERT(converters[marshalling->kind]);
    return converters[marshalling->kind];
}

void convert_step(const Site *site, Conversion *conversion) {
    if (conversion)
        conversion(site);
}

static void convert_contents(const Site *site, Conversion *conversion) {
    IrBlock *end =
        converter_of(site->marshalling)->make_native ? emit_if_not_zero(site->builder, site_load_native(site)) : NULL;
    convert_step(site, conversion);
    if (end)
        emit_end_if(site->builder, end);
}

void convert_contents_to_native(const Site *site) {
    convert_contents(site, converter_of(site->marshalling)->to_native);
}

void convert_contents_to_managed(const Site *site) {
    convert_contents(site, converter_of(site->marshalling)->to_managed);
}

void convert_to_native(const Site *site) {
    convert_step(site, converter_of(site->marshalling)->make_native);
    convert_contents_to_native(site);
}

void convert_to_managed(const Site *site) {
    convert_step(site, converter_of(site->marshalling)->make_managed);
    convert_contents_to_managed(site);
}

void convert_release(const Site *site) {
    convert_contents(site, converter_of(site->marshalling)->release);
}

Site site_for_parameter(IrBuilder *builder, const ParameterPlan *plan, IrValue cleanup_list) {
    const Marshalling *marshalling = &plan->marshalling;
    Site site = {.builder = builder, .marshalling = marshalling, .cleanup_list = cleanup_list, .plan = plan};
    site.managed = stub_cleared_slot(builder, marshalling->managed->value_size, marshalling->managed->alignment);
    site.native = stub_cleared_slot(builder, marshalling->size, marshalling->alignment);
    if (converter_of(marshalling)->state_size)
        site.state = stub_cleared_slot(builder, converter_of(marshalling)->state_size(site_loader(&site)), 0);
    return site;
}

Site site_inside(const Site *outer, const Marshalling *marshalling, IrValue managed, IrValue native) {
    return (Site){.builder = outer->builder,
                  .marshalling = marshalling,
                  .managed = managed,
                  .native = native,
                  .cleanup_list = outer->cleanup_list};
}

void site_read_length(Site *site, const Signature *signature, const IrValue *arguments) {
    const Marshalling *marshalling = site->marshalling;
    IrBuilder *builder = site->builder;
    if (marshalling->kind != MARSHAL_ARRAY)
        return;
    site->length = ir_int64(builder->function, marshalling->count);
    if (marshalling->size_parameter == NO_SIZE_PARAMETER)
        return;
    Type *type = signature->parameters.items[marshalling->size_parameter];
    IrValue value = arguments[marshalling->size_parameter];
    if (type->kind == TYPE_BYREF) {
        type = type_element(type);
        ir_check_null(builder, value);
        value = ir_load_value(builder, type, value, 0, ALIAS_ANY);
    }
    value = stub_widen(builder, value, intrinsic_is_signed(type));
    site->length = ir_binary(builder, IR_CHECKED_ADD, value, site->length);
    ir_check(builder, IR_GREATER_UNSIGNED, site->length, ir_int64(builder->function, INT32_MAX), FAULT_OVERFLOW);
}

Loader *site_loader(const Site *site) {
    return type_loader(site->marshalling->managed);
}

IrValue site_load_managed(const Site *site) {
    return ir_load_value(site->builder, site->marshalling->managed, site->managed, 0, ALIAS_ANY);
}

void site_store_managed(const Site *site, IrValue value) {
    ir_store_value(site->builder, site->marshalling->managed, site->managed, 0, value, ALIAS_ANY);
}

static uint8_t alignment_flag(const Site *site) {
    return ir_value(site->builder->function, site->native)->kind == VALUE_SLOT ? 0 : IR_UNALIGNED;
}

IrValue site_load_native(const Site *site) {
    Scalar scalar = site->marshalling->scalar;
    if (scalar == SCALAR_NONE)
        return site->native;
    IrInstruction load = {.operation = IR_LOAD, .flags = alignment_flag(site), .scalar = scalar, .alias = ALIAS_ANY};
    return ir_emit(site->builder, ir_type_of_scalar(scalar), load, IR_OPERANDS(site->native));
}

void site_store_native(const Site *site, IrValue value) {
    const Marshalling *marshalling = site->marshalling;
    IrBuilder *builder = site->builder;
    if (marshalling->scalar == SCALAR_NONE) {
        emit_copy_bytes(builder, site->native, value, ir_int64(builder->function, marshalling->size));
        return;
    }
    value = ir_reinterpret(builder, ir_type_of_scalar(marshalling->scalar), value);
    ir_store(builder, marshalling->scalar, site->native, 0, value, ALIAS_ANY)->flags |= alignment_flag(site);
}

/* Native code frees these blocks and makes others, so they are CoTaskMem's, which except on Windows is malloc. */
void site_allocate(const Site *site, IrValue size) {
    if (marshal_is_for_windows(site_loader(site))) {
        IrValue narrow_size = CORE_CALL(site->builder, "System.Convert", "ToInt32", "Int64", size);
        site_store_native(site, CORE_CALL(site->builder, MARSHAL_API, "AllocCoTaskMem", NULL, narrow_size));
        emit_clear_bytes(site->builder, site_load_native(site), size);
        return;
    }
    site_store_native(site,
                      CORE_CALL(site->builder, INTEROP_NAMESPACE ".NativeMemory", "AllocZeroed", "UIntPtr", size));
}

void site_free(const Site *site) {
    CORE_CALL(site->builder, MARSHAL_API, "FreeCoTaskMem", NULL, site_load_native(site));
}

uint32_t site_one_word_of_state(UNUSED Loader *loader) {
    return TARGET_POINTER_SIZE;
}
