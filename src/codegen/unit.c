#include "codegen/unit.h"

#include "codegen/symbols.h"
#include "types/sharing.h"

#include <stdio.h>
#include <string.h>

/* The value of LLVM's `memory` attribute: two bits, read and write, for arguments, inaccessible memory and the rest. */
enum { MEMORY_READS_ALL_AND_WRITES_INACCESSIBLE = 1 | 3 << 2 | 1 << 4 };
enum { UNWIND_TABLE_AT_CALLS = 1 };

static LLVMMetadataRef alias_node(const Unit *unit, const char *name, LLVMMetadataRef parent) {
    LLVMMetadataRef items[] = {LLVMMDStringInContext2(unit->context, name, strlen(name)), parent,
                               LLVMValueAsMetadata(unit_int64(unit, 0))};
    return LLVMMDNodeInContext2(unit->context, items, parent ? 3 : 1);
}

static LLVMValueRef alias_tag(const Unit *unit, LLVMMetadataRef node) {
    LLVMMetadataRef items[] = {node, node, LLVMValueAsMetadata(unit_int64(unit, 0))};
    return LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, items, COUNT_OF(items)));
}

/* A node overlaps its ancestors and descendants. Headers are not below "any", so a store through a byref does not
 * make a loop read an array's length again: nothing but allocation writes a header, and that store has no tag. */
static void make_alias_classes(Unit *unit) {
    LLVMMetadataRef root = alias_node(unit, "kiln", NULL);
    LLVMMetadataRef any = unit->alias_any = alias_node(unit, "any", root);
    unit->alias_tags[ALIAS_ANY] = alias_tag(unit, any);
    unit->alias_tags[ALIAS_ELEMENT] = alias_tag(unit, alias_node(unit, "element", any));
    unit->alias_tags[ALIAS_REFERENCE_ELEMENT] = alias_tag(unit, alias_node(unit, "reference element", any));
    unit->alias_tags[ALIAS_STATIC] = alias_tag(unit, alias_node(unit, "static", any));
    unit->alias_tags[ALIAS_HEADER] = alias_tag(unit, alias_node(unit, "header", root));
    unit->alias_tags[ALIAS_RUNTIME] = alias_tag(unit, alias_node(unit, "runtime", root));
    unit->alias_tags[ALIAS_COLLECTOR] = alias_tag(unit, alias_node(unit, "collector", root));
}

void unit_start(Unit *unit, CodegenOptions options) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    *unit = (Unit){
        .options = options,
        .context = context,
        .module = LLVMModuleCreateWithNameInContext("kiln", context),
        .builder = LLVMCreateBuilderInContext(context),
        .void_type = LLVMVoidTypeInContext(context),
        .int1 = LLVMInt1TypeInContext(context),
        .int8 = LLVMInt8TypeInContext(context),
        .int16 = LLVMInt16TypeInContext(context),
        .int32 = LLVMInt32TypeInContext(context),
        .int64 = LLVMInt64TypeInContext(context),
        .float32 = LLVMFloatTypeInContext(context),
        .float64 = LLVMDoubleTypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, 0),
    };
    LLVMSetTarget(unit->module, options.target->triple);
    make_alias_classes(unit);
}

void unit_free(Unit *unit) {
    map_free(&unit->field_tags);
    map_free(&unit->code);
    LLVMDisposeBuilder(unit->builder);
    LLVMDisposeModule(unit->module);
    LLVMContextDispose(unit->context);
}

LLVMTypeRef unit_type(const Unit *unit, IrType type) {
    const LLVMTypeRef types[] = {
        [IR_VOID] = unit->void_type,  [IR_INT32] = unit->int32,     [IR_INT64] = unit->int64,
        [IR_FLOAT32] = unit->float32, [IR_FLOAT64] = unit->float64, [IR_REFERENCE] = unit->pointer,
        [IR_BYREF] = unit->pointer,
    };
    return types[type];
}

LLVMTypeRef unit_scalar_type(const Unit *unit, Scalar scalar) {
    uint32_t size = scalar_size(scalar);
    return size == 1 ? unit->int8 : size == 2 ? unit->int16 : unit_type(unit, ir_type_of_scalar(scalar));
}

LLVMTypeRef unit_float_results(const Unit *unit) {
    return LLVMArrayType2(unit->float64, CALL_FLOAT_RESULTS);
}

LLVMAttributeRef unit_result_address(const Unit *unit) {
    return LLVMCreateTypeAttribute(unit->context, LLVMGetEnumAttributeKindForName("sret", sizeof "sret" - 1),
                                   unit->int8);
}

LLVMTypeRef unit_function_type(const Unit *unit, const Shape *shape, bool is_variadic) {
    LLVMTypeRef results[2] = {unit->void_type};
    for (uint32_t i = 0; i < shape->result_count; i++)
        results[i] = unit_type(unit, ir_type_of_scalar(shape->results[i]));
    LLVMTypeRef result =
        shape->result_count == 2 ? LLVMStructTypeInContext(unit->context, results, 2, false) : results[0];
    LLVMTypeRef *parameters = memory_allocate(shape->parameter_count * sizeof(LLVMTypeRef));
    const Target *target = unit->options.target;
    for (uint32_t i = 0, integers = 0; i < shape->parameter_count; i++) {
        Scalar scalar = shape->parameters[i].scalar;
        integers += !scalar_is_float(scalar) && (i || !shape->buffer);
        bool is_packed = target->packs_stack && integers > target->integer_argument_registers;
        parameters[i] = is_packed ? unit_scalar_type(unit, scalar) : unit_type(unit, ir_type_of_scalar(scalar));
    }
    if (shape->buffer == BUFFER_IN_OWN_REGISTER)
        parameters[0] = unit->pointer;
    uint32_t first = unit_first_parameter(shape);
    LLVMTypeRef type = LLVMFunctionType(first ? unit_float_results(unit) : result, parameters + first,
                                        shape->parameter_count - first, is_variadic);
    free(parameters);
    return type;
}

LLVMValueRef unit_int32(const Unit *unit, int64_t value) {
    return LLVMConstInt(unit->int32, (uint32_t)value, false);
}

LLVMValueRef unit_int64(const Unit *unit, int64_t value) {
    return LLVMConstInt(unit->int64, (uint64_t)value, false);
}

LLVMAttributeRef unit_attribute(const Unit *unit, const char *name, uint64_t value) {
    return LLVMCreateEnumAttribute(unit->context, LLVMGetEnumAttributeKindForName(name, strlen(name)), value);
}

static void add_attribute(const Unit *unit, LLVMValueRef function, const char *name, uint64_t value) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, unit_attribute(unit, name, value));
}

void unit_prepare_definition(const Unit *unit, LLVMValueRef function, bool is_debugged) {
    /* A landing pad names the regions of its own function, so LLVM must not merge two functions' pads. */
    add_attribute(unit, function, "noinline", 0);
    add_attribute(unit, function, "uwtable", UNWIND_TABLE_AT_CALLS);
    if (unit->options.tier == TIER_QUICK)
        add_attribute(unit, function, is_debugged ? "optnone" : "optsize", 0);
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
    if (unit->options.target->system != SYSTEM_WINDOWS) /* where LLVM probes anyway, and would take this for a name */
        LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
}

LLVMValueRef unit_code(Unit *unit, Method *canonical, LLVMTypeRef type) {
    LLVMValueRef function = map_get(&unit->code, POINTER_KEY(canonical));
    if (!function) {
        function = LLVMAddFunction(unit->module, symbol_of_code(canonical).name, type);
        LLVMSetVisibility(function, LLVMHiddenVisibility);
        map_put(&unit->code, POINTER_KEY(canonical), function);
    }
    return function;
}

LLVMValueRef unit_runtime_function(Unit *unit, const char *name, LLVMTypeRef type, unsigned attributes) {
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, name);
    if (function)
        return function;
    function = LLVMAddFunction(unit->module, name, type);
    if (attributes & ATTRIBUTE_COLD)
        add_attribute(unit, function, "cold", 0);
    if (attributes & ATTRIBUTE_NO_RETURN)
        add_attribute(unit, function, "noreturn", 0);
    if (attributes & ATTRIBUTE_NO_THROW)
        add_attribute(unit, function, "nounwind", 0);
    if (attributes & ATTRIBUTE_ONLY_CACHES)
        add_attribute(unit, function, "memory", MEMORY_READS_ALL_AND_WRITES_INACCESSIBLE);
    return function;
}

/* An array of no length tells LLVM that the size is unknown. */
LLVMValueRef unit_data(Unit *unit, const char *name) {
    LLVMValueRef global = LLVMGetNamedGlobal(unit->module, name);
    if (!global) {
        global = LLVMAddGlobal(unit->module, LLVMArrayType2(unit->int8, 0), name);
        LLVMSetVisibility(global, LLVMHiddenVisibility);
    }
    return global;
}

LLVMValueRef unit_thread_local(Unit *unit, const char *name) {
    LLVMValueRef global = unit_data(unit, name);
    LLVMSetThreadLocalMode(global, unit->options.is_for_library ? LLVMLocalDynamicTLSModel : LLVMLocalExecTLSModel);
    return global;
}

LLVMValueRef unit_handle(Unit *unit, const IrHandle *handle) {
    LLVMTypeRef unknown = LLVMFunctionType(unit->void_type, NULL, 0, true);
    if (handle->kind == HANDLE_ENTRY)
        return unit_code(unit, method_entry_body(handle->method), unknown);
    if (handle->kind == HANDLE_FUNCTION)
        return unit_runtime_function(unit, handle->function->symbol, unknown, 0);
    return unit_data(unit, symbol_of_handle(handle).name);
}

void unit_set_metadata(const Unit *unit, LLVMValueRef instruction, const char *kind, LLVMMetadataRef *items,
                       size_t count) {
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(unit->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(unit->context, LLVMMDNodeInContext2(unit->context, items, count)));
}

void unit_set_weights(const Unit *unit, LLVMValueRef terminator, const uint32_t *weights, uint32_t count) {
    LLVMMetadataRef *items = memory_allocate((count + 1) * sizeof(LLVMMetadataRef));
    items[0] = LLVMMDStringInContext2(unit->context, "branch_weights", sizeof "branch_weights" - 1);
    for (uint32_t i = 0; i < count; i++)
        items[i + 1] = LLVMValueAsMetadata(unit_int32(unit, weights[i]));
    unit_set_metadata(unit, terminator, "prof", items, count + 1);
    free(items);
}

static LLVMValueRef field_tag(Unit *unit, int32_t offset) {
    LLVMValueRef tag = map_get(&unit->field_tags, (uint32_t)offset);
    if (!tag) {
        char name[32];
        snprintf(name, sizeof name, "field %d", offset);
        tag = alias_tag(unit, alias_node(unit, name, unit->alias_any));
        map_put(&unit->field_tags, (uint32_t)offset, tag);
    }
    return tag;
}

static unsigned alias_kind(const Unit *unit) {
    return LLVMGetMDKindIDInContext(unit->context, "tbaa", sizeof "tbaa" - 1);
}

bool unit_has_alias(const Unit *unit, LLVMValueRef access, unsigned alias) {
    return LLVMGetMetadata(access, alias_kind(unit)) == unit->alias_tags[alias];
}

void unit_set_alias(Unit *unit, LLVMValueRef access, unsigned alias, int32_t offset) {
    if (unit->options.tier == TIER_OPTIMISED)
        LLVMSetMetadata(access, alias_kind(unit),
                        alias == ALIAS_FIELD ? field_tag(unit, offset) : unit->alias_tags[alias]);
}
