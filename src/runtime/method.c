#include "runtime/method.h"

#include "platform/trampoline.h"
#include "runtime/call.h"
#include "runtime/collectible.h"
#include "runtime/exceptions/exception.h"
#include "runtime/image.h"
#include "runtime/recorder.h"
#include "runtime/statics.h"
#include "types/dispatch.h"
#include "types/sharing.h"

#include <string.h>

/* The value of a trampoline that adds the generic context to a call of compiled code. */
typedef struct InstantiatingEntry {
    BoundArgument bound;
    Method *method;
} InstantiatingEntry;

void *runtime_compiled_code(Method *method) {
    void *code = LOAD_ACQUIRE(method->code);
    if (code || !runtime.program->image || method->kind == METHOD_DYNAMIC)
        return code;
    bool is_compiled = false;
    code = image_find_code(method_canonical(method), &is_compiled);
    if (!code || !is_compiled)
        return NULL;
    STORE_RELEASE(method->code, code);
    return code;
}

Method *runtime_method_context(Method *method) {
    if (LOAD_ACQUIRE(method->dictionary) || !runtime.program->image || method->kind == METHOD_DYNAMIC)
        return method;
    uint32_t size = method_canonical(method)->dictionary_size;
    if (size)
        PUBLISH_FIRST(method->dictionary, runtime_allocate(method_lifetime(method), size * sizeof(void *)));
    return method;
}

static const Shape *entry_shape(Method *method) {
    return OR_THROW(abi_entry_shape, method);
}

/* NULL unless the shared code is compiled and its context argument lands in a register. */
static void *new_instantiating_entry(Method *variant) {
    Method *method = method_variant(variant, METHOD_DECLARED);
    void *code = runtime_compiled_code(method);
    if (!code)
        return NULL;
    const Shape *shape = entry_shape(method);
    CallCursor cursor = {0};
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        call_next_place(&cursor, shape->parameters[i].scalar);
    TrampolineHandler *handler = trampoline_argument_handler(cursor.integers);
    if (!handler)
        return NULL;
    void *context =
        method_context_kind(method) == CONTEXT_TYPE ? (void *)method->owner : runtime_method_context(method);
    InstantiatingEntry *entry = runtime_allocate(method_lifetime(variant), sizeof *entry);
    *entry = (InstantiatingEntry){{context, code}, variant};
    return trampoline_new(handler, entry);
}

static void *entry_of_body(Method *body) {
    if (LOAD_ACQUIRE(body->entry))
        return body->entry;
    bool is_compiled = false;
    void *entry = body->kind == METHOD_DYNAMIC ? NULL : image_find_code(body, &is_compiled);
    if (entry) {
        STORE_RELEASE(body->entry, entry);
        return entry;
    }
    if (body->kind == METHOD_INSTANTIATING)
        entry = new_instantiating_entry(body);
    if (!entry)
        entry = trampoline_new(runtime.engine.entry, body);
    if (PUBLISH_FIRST(body->entry, entry) == entry)
        runtime_adopt_trampoline(method_lifetime(body), entry);
    else
        trampoline_free(entry);
    return body->entry;
}

void *runtime_entry(Method *method) {
    void *entry = LOAD_ACQUIRE(method->entry);
    if (LIKELY(entry))
        return entry;
    entry = entry_of_body(method->kind == METHOD_DYNAMIC ? method : method_entry_body(method));
    STORE_RELEASE(method->entry, entry);
    return entry;
}

Method *runtime_method_from_entry(const void *entry) {
    const TrampolineData *data = trampoline_data(entry);
    if (!data)
        return image_method_at(entry);
    if (data->handler == runtime.engine.entry)
        return data->value;
    for (uint32_t i = 0; i < CALL_INTEGER_REGISTERS; i++)
        if (data->handler == trampoline_argument_handler(i))
            return ((const InstantiatingEntry *)data->value)->method;
    return NULL;
}

static void *constrained_entry(Type *type, Method *method) {
    Method *target = OR_THROW(type_dispatch, type, method);
    return runtime_entry(target);
}

void *runtime_handle_value(const IrHandle *handle, Lifetime *user) {
    switch (handle->kind) {
    case HANDLE_TYPE:
        return handle->type;
    case HANDLE_METHOD:
        return runtime_method_context(handle->method);
    case HANDLE_ENTRY:
        return runtime_entry(handle->method);
    case HANDLE_CONSTRAINED_ENTRY:
        return constrained_entry(handle->type, handle->method);
    case HANDLE_STATICS:
        return runtime_statics(handle->type);
    case HANDLE_FIELD_DATA:
        return runtime_static_address(handle->field);
    case HANDLE_STRING:
        return runtime_intern_literal(user, handle->text.data, handle->text.size / sizeof(uint16_t));
    case HANDLE_FUNCTION:
        return (void *)handle->function->address;
    case HANDLE_COUNTERS:
        return recorder_counters(handle->method);
    }
    UNREACHABLE();
}

/* The last part of a struct may reach past its end. */
static size_t part_size(const Type *type, AbiPart part) {
    return MIN(scalar_size(part.scalar), type->value_size - part.offset);
}

/* The usual sizes need no call. */
static inline void copy_part(void *destination, const void *source, size_t size) {
    if (size == sizeof(uint64_t))
        memcpy(destination, source, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(destination, source, sizeof(uint32_t));
    else
        memcpy(destination, source, size);
}

static uint64_t read_part(const Type *type, AbiPart part, const uint8_t *value) {
    uint64_t word = 0;
    copy_part(&word, value + part.offset, part_size(type, part));
    if (part.scalar == SCALAR_INT8)
        return (uint64_t)(int8_t)word;
    return part.scalar == SCALAR_INT16 ? (uint64_t)(int16_t)word : word;
}

enum { COPY_ALIGNMENT = 16 };

/* Returns the end of the words that it wrote. Copies of large structs are cut from `copies`. */
static uint64_t *flatten(TypeList parameters, void *const *values, uint64_t *words, uint8_t *copies) {
    for (uint32_t i = 0; i < parameters.count; i++) {
        Type *type = parameters.items[i];
        AbiValue passed = abi_classify(type);
        if (passed.by_pointer) {
            *words++ = (uintptr_t)memcpy(copies, values[i], type->value_size);
            copies += align_up(type->value_size, COPY_ALIGNMENT);
        }
        for (uint32_t part = 0; part < passed.part_count; part++)
            *words++ = read_part(type, passed.parts[part], values[i]);
    }
    return words;
}

void runtime_invoke(Method *method, void *const *arguments, void *result) {
    runtime_invoke_entry(method, runtime_entry(method), arguments, result);
}

void runtime_invoke_entry(Method *method, void *entry, void *const *arguments, void *result) {
    const Signature *signature = runtime_signature(method);
    const Shape *shape = entry_shape(method);
    size_t copies_size = COPY_ALIGNMENT;
    for (uint32_t i = 0; i < shape->parameter_count; i++)
        copies_size += align_up(shape->parameters[i].copy_size, COPY_ALIGNMENT);
    _Alignas(COPY_ALIGNMENT) uint8_t copies[copies_size];
    uint64_t words[shape->parameter_count + 1];
    uint64_t *next = words;
    if (signature->has_this) {
        void *place = *arguments++;
        *next++ = (uintptr_t)(shape->parameters[0].scalar == SCALAR_BYREF ? place : *(void **)place);
    }
    next = flatten(signature->parameters, arguments, next, copies);
    AbiValue returned = abi_classify(signature->result);
    if (returned.by_pointer)
        *next = (uintptr_t)result;
    CallResult registers;
    runtime_call(entry, shape, words, &registers);
    for (uint32_t i = 0; result && i < returned.part_count; i++)
        copy_part((uint8_t *)result + returned.parts[i].offset, call_result_place(&registers, shape, i),
                  part_size(signature->result, returned.parts[i]));
}
