/* Structs, classes with a layout, and arrays. Each struct's fields are converted by one method of its own, which
 * CoreLib's Marshal.StructureToPtr and the like call too. */
#include "ir/marshal/convert.h"

/* CoreLib's numbers for the third argument of that method. */
typedef enum StructOperation { STRUCT_TO_NATIVE, STRUCT_TO_MANAGED, STRUCT_RELEASE } StructOperation;

static IrValue int64_of(const Site *site, int64_t value) {
    return ir_int64(site->builder->function, value);
}

static IrValue element_at(IrBuilder *builder, IrValue base, IrValue index, uint32_t size) {
    return ir_binary(builder, IR_OFFSET, base,
                     ir_binary(builder, IR_MULTIPLY, index, ir_int64(builder->function, size)));
}

/* Takes a step on `count` values from `first` on. */
static void convert_each(const Site *first, IrValue count, Conversion *step) {
    IrBuilder *builder = first->builder;
    const Marshalling *marshalling = first->marshalling;
    CountedLoop loop = emit_loop(builder, count);
    Site element = site_inside(first, marshalling,
                               element_at(builder, first->managed, loop.index, marshalling->managed->value_size),
                               element_at(builder, first->native, loop.index, marshalling->size));
    step(&element);
    emit_end_loop(builder, loop);
}

static void call_struct_method(const Site *site, IrValue fields, StructOperation operation) {
    IrValue arguments[] = {fields, site->native, ir_int32(site->builder->function, operation), site->cleanup_list};
    ir_call_direct(site->builder, method_of_struct_marshalling(site->marshalling->managed), arguments, 0);
}

static void struct_to_native(const Site *site) {
    call_struct_method(site, site->managed, STRUCT_TO_NATIVE);
}

static void struct_to_managed(const Site *site) {
    call_struct_method(site, site->managed, STRUCT_TO_MANAGED);
}

static void release_struct(const Site *site) {
    call_struct_method(site, int64_of(site, 0), STRUCT_RELEASE);
}

const Converter struct_converter = {
    .to_native = struct_to_native, .to_managed = struct_to_managed, .release = release_struct};

static void convert_fields(const Site *site, Conversion *step) {
    ARRAY_EACH (field, &site->marshalling->layout->fields) {
        Site inner =
            site_inside(site, &field->marshalling, ir_offset(site->builder, site->managed, field->field->offset),
                        ir_offset(site->builder, site->native, field->offset));
        if (field->repeat == 1)
            step(&inner);
        else
            convert_each(&inner, int64_of(site, field->repeat), step);
    }
}

static void abandon_struct(const void *site) {
    release_struct(site);
}

/* The memory is cleared before it is filled and after it is released, so releasing it is always safe. */
IrFunction *marshal_struct_body(Stub *stub) {
    IrBuilder *builder = &stub->builder;
    IrFunction *function = builder->function;
    Error error;
    Marshalling whole = {.kind = MARSHAL_STRUCT, .managed = stub->method->owner};
    whole.layout = marshal_layout(&(Planner){.arena = &function->arena}, whole.managed, &error);
    if (!whole.layout || !marshal_check_layout(whole.layout, &error))
        return stub_throw(stub, &error);
    function->must_keep_frame = true;
    Site site = {builder, &whole, stub->arguments[0], stub->arguments[1], .cleanup_list = stub->arguments[3]};
    IrValue operation = stub->arguments[2], size = ir_int64(function, whole.layout->size);

    IrBlock *outer = emit_if(builder, IR_EQUAL, operation, ir_int32(function, STRUCT_TO_NATIVE));
    emit_clear_bytes(builder, site.native, size);
    IrRegion *region = emit_protection(builder);
    convert_fields(&site, convert_to_native);
    emit_end_protection(builder, region, abandon_struct, &site);
    outer = emit_else(builder, outer);

    IrBlock *inner = emit_if(builder, IR_EQUAL, operation, ir_int32(function, STRUCT_TO_MANAGED));
    convert_fields(&site, convert_to_managed);
    inner = emit_else(builder, inner);

    convert_fields(&site, convert_release);
    emit_clear_bytes(builder, site.native, size);
    emit_end_if(builder, inner);
    emit_end_if(builder, outer);
    return stub_return(stub, IR_NO_VALUE);
}

/* No constructor runs. An abstract class fails as it does in CoreCLR. */
static IrValue new_object(const Site *site) {
    Type *type = site->marshalling->managed;
    ir_check(site->builder, IR_NOT_EQUAL, int64_of(site, type_has(type, TRAIT_ABSTRACT)), int64_of(site, false),
             FAULT_NULL_REFERENCE);
    IrValue object = ir_on_type(site->builder, IR_NEW, IR_REFERENCE, type);
    site_store_managed(site, object);
    return object;
}

static void inline_class_to_native(const Site *site) {
    IrValue object = site_load_managed(site);
    IrBlock *end = emit_if_not_zero(site->builder, object);
    call_struct_method(site, ir_offset(site->builder, object, OBJECT_DATA_OFFSET), STRUCT_TO_NATIVE);
    emit_end_if(site->builder, end);
}

static void inline_class_to_managed(const Site *site) {
    call_struct_method(site, ir_offset(site->builder, new_object(site), OBJECT_DATA_OFFSET), STRUCT_TO_MANAGED);
}

const Converter inline_class_converter = {
    .to_native = inline_class_to_native, .to_managed = inline_class_to_managed, .release = release_struct};

/* An object of a derived class brings its own layout, so CoreLib looks that up. The state is the object whose layout
 * the block has. */
static void make_class_block(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue object = site_load_managed(site);
    site_store_native(site, int64_of(site, 0));
    IrBlock *end = emit_if_not_zero(builder, object);
    site_allocate(site, stub_widen(builder, CORE_CALL(builder, MARSHAL_API, "SizeOf", "Object", object), false));
    ir_store(builder, SCALAR_REFERENCE, site->state, 0, object, ALIAS_ANY);
    emit_end_if(builder, end);
}

static void make_class_object(const Site *site) {
    site_store_managed(site, stub_zero(site->builder, site->marshalling->managed));
    IrBlock *end = emit_if_not_zero(site->builder, site_load_native(site));
    ir_store(site->builder, SCALAR_REFERENCE, site->state, 0, new_object(site), ALIAS_ANY);
    emit_end_if(site->builder, end);
}

static void class_to_native(const Site *site) {
    CORE_CALL(site->builder, STUB_HELPERS, "FmtClassUpdateNativeInternal", NULL, site_load_managed(site),
              site_load_native(site), site->cleanup_list);
}

static void class_to_managed(const Site *site) {
    CORE_CALL(site->builder, STUB_HELPERS, "FmtClassUpdateCLRInternal", NULL, site_load_managed(site),
              site_load_native(site));
}

static void release_class(const Site *site) {
    IrValue object = ir_load(site->builder, SCALAR_REFERENCE, site->state, 0, ALIAS_ANY);
    IrBlock *end = emit_if_not_zero(site->builder, object);
    CORE_CALL(site->builder, STUB_HELPERS, "LayoutDestroyNativeInternal", NULL, object, site_load_native(site));
    emit_end_if(site->builder, end);
    site_free(site);
}

const Converter class_converter = {.make_native = make_class_block,
                                   .make_managed = make_class_object,
                                   .to_native = class_to_native,
                                   .to_managed = class_to_managed,
                                   .release = release_class,
                                   .state_size = site_one_word_of_state};

static IrValue array_length(const Site *site, IrValue array) {
    return stub_widen(site->builder, ir_load(site->builder, SCALAR_INT32, array, OBJECT_LENGTH_OFFSET, ALIAS_HEADER),
                      false);
}

static IrValue new_array(const Site *site, IrValue length) {
    Type *type = site->marshalling->managed;
    IrBuilder *builder = site->builder;
    /* Native code says nothing of dimensions. */
    ir_check(builder, IR_NOT_EQUAL, int64_of(site, type->kind), int64_of(site, TYPE_VECTOR), FAULT_NOT_SUPPORTED);
    if (type->kind != TYPE_VECTOR)
        return stub_zero(builder, type);
    return ir_emit(builder, IR_REFERENCE, (IrInstruction){.operation = IR_NEW_VECTOR, .type = type},
                   IR_OPERANDS(ir_type_value(builder, type), length));
}

static Site first_element(const Site *site, IrValue block) {
    IrValue data =
        ir_offset(site->builder, site_load_managed(site), type_array_data_offset(site->marshalling->managed));
    return site_inside(site, site->marshalling->element, data, block);
}

/* Characters are converted together, as text, since some take several bytes. */
static void transcode(IrBuilder *builder, bool is_to_native, IrValue source, IrValue count, IrValue destination,
                      IrValue capacity) {
    Loader *loader = type_loader(builder->function->method->owner);
    count = ir_unary(builder, IR_TRUNCATE, IR_INT32, count);
    capacity = ir_unary(builder, IR_TRUNCATE, IR_INT32, capacity);
    if (marshal_is_for_windows(loader)) {
        /* The system's code page, with no flags; only the first function takes the last two. */
        IrValue zero = ir_int32(builder->function, 0), null = ir_int64(builder->function, 0);
        CORE_CALL(builder, "Interop+Kernel32", is_to_native ? "WideCharToMultiByte" : "MultiByteToWideChar", NULL, zero,
                  zero, ir_reinterpret(builder, IR_INT64, source), count,
                  ir_reinterpret(builder, IR_INT64, destination), capacity, null, null);
        return;
    }
    IrValue arguments[] = {emit_core_call(builder, "System.Text.Encoding", "get_UTF8", NULL, NULL), source, count,
                           destination, capacity};
    Method *method = stub_core_method(loader, "System.Text.Encoding", is_to_native ? "GetBytes" : "GetChars",
                                      is_to_native ? "Char*,Int32,Byte*,Int32" : "Byte*,Int32,Char*,Int32");
    ir_call_virtual(builder, method, arguments, 0);
}

static IrValue size_of_elements(const Site *site, IrValue count) {
    const Marshalling *element = site->marshalling->element;
    bool has_spare_room = element->kind == MARSHAL_NARROW_CHARACTER && site->marshalling->kind == MARSHAL_ARRAY;
    return ir_binary(site->builder, IR_MULTIPLY, count,
                     int64_of(site, has_spare_room ? WIDEST_UTF8_UNIT : element->size));
}

static void elements_to_native(const Site *site, IrValue block, IrValue count) {
    Site first = first_element(site, block);
    if (first.marshalling->kind == MARSHAL_BLITTABLE)
        emit_copy_bytes(site->builder, block, first.managed, size_of_elements(site, count));
    else if (first.marshalling->kind == MARSHAL_NARROW_CHARACTER)
        transcode(site->builder, true, first.managed, count, block, size_of_elements(site, count));
    else
        convert_each(&first, count, convert_to_native);
}

static void elements_to_managed(const Site *site, IrValue block, IrValue count) {
    Site first = first_element(site, block);
    if (first.marshalling->kind == MARSHAL_BLITTABLE)
        emit_copy_bytes(site->builder, first.managed, block, size_of_elements(site, count));
    else if (first.marshalling->kind == MARSHAL_NARROW_CHARACTER)
        transcode(site->builder, false, block, count, first.managed, count);
    else
        convert_each(&first, count, convert_to_managed);
}

static void release_elements(const Site *site, IrValue block, IrValue count) {
    Site first = site_inside(site, site->marshalling->element, int64_of(site, 0), block);
    if (converter_of(first.marshalling)->release)
        convert_each(&first, count, convert_release);
}

/* The state is the number of elements in the block. */
static IrValue block_length(const Site *site) {
    return ir_load(site->builder, SCALAR_INT64, site->state, 0, ALIAS_ANY);
}

static void make_array_block(const Site *site) {
    IrValue array = site_load_managed(site);
    site_store_native(site, int64_of(site, 0));
    IrBlock *end = emit_if_not_zero(site->builder, array);
    ir_store(site->builder, SCALAR_INT64, site->state, 0, array_length(site, array), ALIAS_ANY);
    site_allocate(site, size_of_elements(site, block_length(site)));
    emit_end_if(site->builder, end);
}

static void make_array_object(const Site *site) {
    site_store_managed(site, stub_zero(site->builder, site->marshalling->managed));
    IrBlock *end = emit_if_not_zero(site->builder, site_load_native(site));
    ir_store(site->builder, SCALAR_INT64, site->state, 0, site->length, ALIAS_ANY);
    site_store_managed(site, new_array(site, site->length));
    emit_end_if(site->builder, end);
}

static void array_to_native(const Site *site) {
    elements_to_native(site, site_load_native(site), block_length(site));
}

static void array_to_managed(const Site *site) {
    elements_to_managed(site, site_load_native(site), block_length(site));
}

static void release_array(const Site *site) {
    release_elements(site, site_load_native(site), block_length(site));
    site_free(site);
}

const Converter array_converter = {.make_native = make_array_block,
                                   .make_managed = make_array_object,
                                   .to_native = array_to_native,
                                   .to_managed = array_to_managed,
                                   .release = release_array,
                                   .state_size = site_one_word_of_state};

static IrValue fixed_count(const Site *site) {
    return int64_of(site, site->marshalling->count);
}

static void fixed_array_to_native(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue array = site_load_managed(site);
    IrBlock *is_null = emit_if_not_zero(builder, array);
    IrBlock *is_long_enough = emit_if(builder, IR_LESS, array_length(site, array), fixed_count(site));
    Error error;
    error_set(&error, ERROR_ARGUMENT,
              "Type could not be marshaled because the length of an embedded array instance does not match the "
              "declared length in the layout.");
    ir_throw_error(builder, site_loader(site), &error);
    emit_end_if(builder, is_long_enough);
    elements_to_native(site, site->native, fixed_count(site));
    emit_end_if(builder, is_null);
}

static void fixed_array_to_managed(const Site *site) {
    site_store_managed(site, new_array(site, fixed_count(site)));
    elements_to_managed(site, site->native, fixed_count(site));
}

static void release_fixed_array(const Site *site) {
    release_elements(site, site->native, fixed_count(site));
}

const Converter fixed_array_converter = {
    .to_native = fixed_array_to_native, .to_managed = fixed_array_to_managed, .release = release_fixed_array};
