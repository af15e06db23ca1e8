/* RuntimeMethodHandle: describing and instantiating methods, and finding the one that called the library. */
#include "corelib/reflection/internal.h"

#include "ir/supplied.h"
#include "metadata/body.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/name.h"

#include <string.h>

static bool has_metadata(const Method *method) {
    return method->kind != METHOD_DYNAMIC && !type_is_array(method->owner);
}

static TypeList arguments_of(const Method *method) {
    return (TypeList){method->arguments, method->argument_count};
}

uint32_t reflection_method_attributes(Method *method) {
    return method->attributes;
}

uint32_t reflection_method_implementation_attributes(Object *method_info) {
    Method *method = runtime_method_from_object(method_info);
    return has_metadata(method) ? method->implementation_attributes : 0;
}

Type *reflection_method_owner(Method *method) {
    return method->owner;
}

MdToken reflection_method_token(Method *method) {
    return has_metadata(method) ? method->token : md_token(MD_TABLE_METHOD_DEF, 0);
}

int32_t reflection_method_is_constructor(Method *method) {
    return method_is_constructor(method) ||
           ((method->attributes & MD_METHOD_RT_SPECIAL_NAME) && strcmp(method_name(method), ".cctor") == 0);
}

int32_t reflection_method_is_dynamic(Method *method) {
    return method->kind == METHOD_DYNAMIC;
}

void *reflection_method_function_pointer(Method *method) {
    if (method->traits & TRAIT_OPEN)
        runtime_throw_new("System.InvalidOperationException",
                          "Could not execute the method because either the method "
                          "itself or the containing type is not fully instantiated.");
    reflection_enter_module(method->owner);
    if (ir_is_unmanaged_callers_only(method))
        return runtime_entry(method_variant(method, METHOD_CALLBACK));
    /* As under `dotnet`, the address of a struct's virtual method expects the box. */
    return runtime_entry(method_is_virtual(method) ? method_for_object(method) : method);
}

/* Generic methods. */

int32_t reflection_method_is_generic(Method *method) {
    return method->argument_count != 0;
}

int32_t reflection_method_generic_count(Method *method) {
    return method->argument_count;
}

/* The method as `owner` declares it: a generic one as its definition. */
static Method *uninstantiated(Method *method, Type *owner) {
    return has_metadata(method) ? OR_THROW(method_from_definition, owner, method->token) : method;
}

int32_t reflection_method_is_definition(Method *method) {
    return method->argument_count && uninstantiated(method, method->owner) == method;
}

static Method *typical(Method *method) {
    return has_metadata(method) ? method_definition(method) : method;
}

int32_t reflection_method_is_typical(Object *method_info) {
    Method *method = runtime_method_from_object(method_info);
    return typical(method) == method;
}

void reflection_method_typical(Method *method, Object **result) {
    *result = runtime_method_object(typical(method));
}

void reflection_method_strip(Method *method, Object **result) {
    *result = runtime_method_object(uninstantiated(method, method->owner));
}

void reflection_method_instantiation(Method *method, Array **result, int32_t as_runtime_types) {
    if (method->argument_count)
        *result = reflection_type_array(arguments_of(method), as_runtime_types ? KNOWN_RUNTIME_TYPE : KNOWN_TYPE);
}

void reflection_method_instantiation_text(Method *method, uint32_t format, String **result) {
    bool is_qualified = format & NAME_FULL_INSTANTIATION;
    Text text = {0};
    for (uint32_t i = 0; i < method->argument_count; i++) {
        text_append(&text, i == 0 ? "[" : ",");
        text_append(&text, is_qualified ? "[" : "");
        type_write_name(&text, method->arguments[i], is_qualified ? format | NAME_NAMESPACE | NAME_ASSEMBLY : format);
        text_append(&text, is_qualified ? "]" : "");
    }
    text_append(&text, method->argument_count ? "]" : "");
    *result = runtime_string_from_text(&text);
}

/* CoreLib asks for CoreCLR's instantiating and unboxing stubs. Here a handle is always the exact method, so it changes
 * only when it is moved to another instantiation of its owner. */
static Method *move_to(Method *method, Type *owner) {
    if (method->owner == owner || !has_metadata(method))
        return method;
    owner = type_find_ancestor(owner, method->owner);
    return owner && owner != method->owner ? uninstantiated(method, owner) : method;
}

Method *reflection_method_on_type(Method *method, Object *owner) {
    return move_to(method, runtime_type_from_object(owner));
}

Method *reflection_method_instantiate(Method *method, QCALL_TYPE(owner), Array **type_objects) {
    method = move_to(method, type_from_handle(owner));
    uint32_t count = *type_objects ? (*type_objects)->length : 0;
    if (count == 0)
        return method;
    if (count != method->argument_count)
        runtime_throw_new(ARGUMENT_EXCEPTION, NULL);

    Type **types = reflection_scratch(count * sizeof *types);
    for (uint32_t i = 0; i < count; i++) {
        Object *object = ((Object **)(*type_objects)->data)[i];
        if (!object)
            runtime_throw_resource("System.ArgumentNullException", "ArgumentNull_ArrayElement", "inst");
        types[i] = runtime_type_from_object(object);
    }
    Method *instance = OR_THROW(method_instantiate, uninstantiated(method, method->owner), ((TypeList){types, count}));
    OR_THROW(method_check_constraints, instance);
    return instance;
}

/* Method bodies. */

#define BODY "System.Reflection.RuntimeMethodBody"
#define CLAUSE "System.Reflection.RuntimeExceptionHandlingClause"
#define LOCAL "System.Reflection.RuntimeLocalVariableInfo"

BIND_TYPE(body_type, BODY);
BIND_FIELD(body_il, BODY, "_IL");
BIND_FIELD(body_clauses, BODY, "_exceptionHandlingClauses");
BIND_FIELD(body_locals, BODY, "_localVariables");
BIND_FIELD(body_locals_token, BODY, "_localSignatureMetadataToken");
BIND_FIELD(body_max_stack, BODY, "_maxStackSize");
BIND_FIELD(body_init_locals, BODY, "_initLocals");
BIND_TYPE(clause_type, CLAUSE);
BIND_FIELD(clause_body, CLAUSE, "_methodBody");
BIND_FIELD(clause_kind, CLAUSE, "_flags");
BIND_FIELD(clause_try_offset, CLAUSE, "_tryOffset");
BIND_FIELD(clause_try_length, CLAUSE, "_tryLength");
BIND_FIELD(clause_handler_offset, CLAUSE, "_handlerOffset");
BIND_FIELD(clause_handler_length, CLAUSE, "_handlerLength");
BIND_FIELD(clause_catch_type, CLAUSE, "_catchMetadataToken");
BIND_FIELD(clause_filter_offset, CLAUSE, "_filterOffset");
BIND_TYPE(local_type, LOCAL);
BIND_FIELD(local_type_object, LOCAL, "_type");
BIND_FIELD(local_index, LOCAL, "_localIndex");
BIND_FIELD(local_is_pinned, LOCAL, "_isPinned");

static Array *describe_clauses(const MdBody *body, Object *body_object) {
    Array *array = runtime_new_vector_of(bound_type(&clause_type), body->clause_count);
    for (uint32_t i = 0; i < body->clause_count; i++) {
        MdClause clause = md_body_clause(body, i);
        Object *object = runtime_new(bound_type(&clause_type));
        gc_store(bound_place(&clause_body, object), body_object);
        FIELD_OF(uint32_t, object, clause_kind) = clause.kind;
        FIELD_OF(uint32_t, object, clause_try_offset) = clause.try_offset;
        FIELD_OF(uint32_t, object, clause_try_length) = clause.try_length;
        FIELD_OF(uint32_t, object, clause_handler_offset) = clause.handler_offset;
        FIELD_OF(uint32_t, object, clause_handler_length) = clause.handler_length;
        if (clause.kind == MD_CLAUSE_FILTER)
            FIELD_OF(uint32_t, object, clause_filter_offset) = clause.filter_offset;
        else
            FIELD_OF(uint32_t, object, clause_catch_type) = clause.catch_type;
        reflection_set_element(array, i, object);
    }
    return array;
}

static Array *describe_locals(Method *method, MdToken signature) {
    Module *module = method_module(method);
    Local *locals = NULL;
    uint32_t count = 0;
    if (md_token_row(signature)) {
        SignatureScope scope = {.loader = module->loader, .module = module, .context = method_context(method)};
        Bytes blob = md_get_blob(module_metadata(module), signature, MD_STAND_ALONE_SIG_SIGNATURE);
        Arena arena = {0};
        Error error;
        bool is_read = resolve_locals(scope, blob, &arena, &locals, &count, &error);
        if (is_read)
            locals = memcpy(reflection_scratch(count * sizeof *locals), locals, count * sizeof *locals);
        arena_free(&arena);
        if (!is_read)
            runtime_throw_error(&error);
    }
    Array *array = runtime_new_vector_of(bound_type(&local_type), count);
    for (uint32_t i = 0; i < count; i++) {
        Object *object = runtime_new(bound_type(&local_type));
        gc_store(bound_place(&local_type_object, object), reflection_type_object(locals[i].type));
        FIELD_OF(uint32_t, object, local_index) = i;
        FIELD_OF(bool, object, local_is_pinned) = locals[i].is_pinned;
        reflection_set_element(array, i, object);
    }
    return array;
}

void reflection_method_body(Method *method, UNUSED_QCALL_TYPE, Object **result) {
    const MdImage *image = module_metadata(method_module(method));
    if (!has_metadata(method) || !md_get(image, method->token, MD_METHOD_DEF_RVA))
        return;
    MdBody body;
    OR_THROW(md_method_body, image, method->token, &body);

    Object *object = runtime_new(bound_type(&body_type));
    gc_store(bound_place(&body_il, object), reflection_byte_array(body.il));
    gc_store(bound_place(&body_clauses, object), describe_clauses(&body, object));
    gc_store(bound_place(&body_locals, object), describe_locals(method, body.locals));
    FIELD_OF(MdToken, object, body_locals_token) = body.locals;
    FIELD_OF(uint32_t, object, body_max_stack) = body.max_stack;
    FIELD_OF(bool, object, body_init_locals) = body.init_locals;
    *result = object;
}

/* Callers. */

typedef struct CallerSearch {
    bool wants_outer;
    bool has_left_library;
    Method *found;
} CallerSearch;

static bool is_invoke_machinery(const Method *method) {
    const Type *owner = method->owner;
    if (owner->module != runtime_loader.corelib)
        return false;
    MdTypeName name = md_type_name(module_metadata(owner->module), owner->token);
    return strcmp(name.namespace_name, "System.Reflection") == 0 || strcmp(name.name, "RuntimeMethodHandle") == 0;
}

/* The frames of CoreLib's caller-sensitive method may have been inlined away, so they are not counted: the caller is
 * the first method outside CoreLib. */
static bool visit_caller(void *context, StackFrame frame) {
    CallerSearch *search = context;
    if (search->has_left_library && is_invoke_machinery(frame.method))
        return true;
    search->found = frame.method;
    if (search->has_left_library)
        return false;
    search->has_left_library = method_module(frame.method) != runtime_loader.corelib;
    return !search->has_left_library || search->wants_outer;
}

Method *reflection_find_caller(StackMark mark) {
    CallerSearch search = {.wants_outer = mark == STACK_MARK_CALLERS_CALLER};
    runtime_walk_stack(visit_caller, &search);
    return search.found;
}

Method *reflection_current_method(const StackMark *mark) {
    Method *caller = reflection_find_caller(*mark);
    return caller ? typical(caller) : NULL;
}

#define METHOD_FCALL(name, function) FCALL("System.RuntimeMethodHandle", name, function)

// clang-format off
ENTRY_POINT_AREA(method_handle,
    METHOD_FCALL("GetAttributes", reflection_method_attributes),
    METHOD_FCALL("GetImplAttributes", reflection_method_implementation_attributes),
    METHOD_FCALL("GetMethodTable", reflection_method_owner),
    METHOD_FCALL("GetSlot", method_slot),
    METHOD_FCALL("GetMethodDef", reflection_method_token),
    METHOD_FCALL("GetUtf8NameInternal", method_name),
    METHOD_FCALL("IsConstructor", reflection_method_is_constructor),
    METHOD_FCALL("IsDynamicMethod", reflection_method_is_dynamic),
    QCALL("RuntimeMethodHandle_GetFunctionPointer", reflection_method_function_pointer),
    METHOD_FCALL("HasMethodInstantiation", reflection_method_is_generic),
    METHOD_FCALL("GetGenericParameterCount", reflection_method_generic_count),
    METHOD_FCALL("IsGenericMethodDefinition", reflection_method_is_definition),
    METHOD_FCALL("IsTypicalMethodDefinition", reflection_method_is_typical),
    QCALL("RuntimeMethodHandle_GetTypicalMethodDefinition", reflection_method_typical),
    QCALL("RuntimeMethodHandle_StripMethodInstantiation", reflection_method_strip),
    QCALL("RuntimeMethodHandle_GetMethodInstantiation", reflection_method_instantiation),
    QCALL("RuntimeMethodHandle_ConstructInstantiation", reflection_method_instantiation_text),
    METHOD_FCALL("GetStubIfNeededInternal", reflection_method_on_type),
    METHOD_FCALL("GetMethodFromCanonical", reflection_method_on_type),
    QCALL("RuntimeMethodHandle_GetStubIfNeededSlow", reflection_method_instantiate),
    QCALL("RuntimeMethodHandle_GetMethodBody", reflection_method_body),
    QCALL("MethodBase_GetCurrentMethod", reflection_current_method));
// clang-format on
