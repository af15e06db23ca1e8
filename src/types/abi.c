#include "types/abi.h"

#include "support/hash.h"
#include "types/internal.h"
#include "types/sharing.h"

#include <string.h>

typedef ARRAY(ShapeParameter) ShapeParameters;

static bool has_offset(OffsetList offsets, uint32_t offset) {
    for (uint32_t i = 0; i < offsets.count; i++)
        if (offsets.items[i] == offset)
            return true;
    return false;
}

AbiValue abi_classify(Type *type) {
    if (!type_is_struct(type))
        return (AbiValue){.part_count = type->scalar != SCALAR_NONE, .parts = {{type->scalar, 0}}};
    if (type->value_size > 2 * TARGET_POINTER_SIZE || type_has(type, TRAIT_MACHINE_VECTOR))
        return (AbiValue){.by_pointer = true};
    const Layout *layout = loaded_type_layout(type);
    /* Packed into integers, the lanes of a Vector3 or a colour would keep leaving the vector registers. */
    if (layout->has_only_singles && !layout->part_count)
        return (AbiValue){.by_pointer = true};
    AbiValue value = {.part_count = layout->part_count, .parts = {layout->parts[0], layout->parts[1]}};
    for (uint32_t offset = 0; !layout->part_count && offset < layout->size; offset += TARGET_POINTER_SIZE) {
        Scalar scalar = has_offset(layout->byrefs, offset) ? SCALAR_BYREF : SCALAR_INT64;
        value.parts[value.part_count++] =
            (AbiPart){has_offset(layout->references, offset) ? SCALAR_REFERENCE : scalar, offset};
    }
    return value;
}

static bool shapes_equal(const void *value, const void *wanted) {
    const Shape *a = value;
    const Shape *b = wanted;
    return a->parameter_count == b->parameter_count && a->result_count == b->result_count && a->buffer == b->buffer &&
           memcmp(a->results, b->results, a->result_count) == 0 &&
           (!a->parameter_count ||
            memcmp(a->parameters, b->parameters, a->parameter_count * sizeof *a->parameters) == 0);
}

const Shape *abi_intern_shape(Loader *loader, Shape shape) {
    HOLD_LOADER(loader);
    size_t size = shape.parameter_count * sizeof *shape.parameters;
    uint64_t hash = hash_combine(hash_bytes(shape.parameters, size), hash_bytes(shape.results, shape.result_count));
    Shape *interned = map_find(&loader->details->shapes, hash, shapes_equal, &shape);
    if (interned)
        return interned;
    interned = arena_copy(loader_arena(loader), &shape, sizeof shape);
    interned->parameters = size ? arena_copy(loader_arena(loader), shape.parameters, size) : NULL;
    map_add(&loader->details->shapes, hash, interned);
    return interned;
}

static const Shape *flatten(Loader *loader, const Signature *signature, bool this_is_byref, bool has_context) {
    ShapeParameters parameters = {0};
    if (signature->has_this)
        ARRAY_PUSH(NULL, &parameters, (ShapeParameter){this_is_byref ? SCALAR_BYREF : SCALAR_REFERENCE, 0});
    ARRAY_EACH (type, &signature->parameters) {
        AbiValue value = abi_classify(*type);
        if (value.by_pointer)
            ARRAY_PUSH(NULL, &parameters, (ShapeParameter){SCALAR_BYREF, (*type)->value_size});
        for (uint32_t i = 0; i < value.part_count; i++)
            ARRAY_PUSH(NULL, &parameters, (ShapeParameter){value.parts[i].scalar, 0});
    }
    AbiValue result = abi_classify(signature->result);
    if (result.by_pointer)
        ARRAY_PUSH(NULL, &parameters, (ShapeParameter){SCALAR_BYREF, 0});
    if (has_context)
        ARRAY_PUSH(NULL, &parameters, (ShapeParameter){SCALAR_INT64, 0});
    Shape shape = {parameters.items,
                   parameters.count,
                   result.part_count,
                   {result.parts[0].scalar, result.parts[1].scalar},
                   BUFFER_NONE};
    const Shape *interned = abi_intern_shape(loader, shape);
    ARRAY_FREE(&parameters);
    return interned;
}

const Shape *abi_signature_shape(Loader *loader, const Signature *signature, bool this_is_byref) {
    return flatten(loader, signature, this_is_byref, false);
}

/* Threads that race here arrive at the same interned shape. */
static const Shape *cache_shape(Method *method, const Shape **cache, bool has_context, Error *error) {
    const Signature *signature = method_signature(method, error);
    if (!signature)
        return NULL;
    bool this_is_byref = type_has(method->owner, TRAIT_VALUE_TYPE) && method->kind != METHOD_UNBOXING;
    const Shape *shape = flatten(type_loader(method->owner), signature, this_is_byref, has_context);
    STORE_RELEASE(*cache, shape);
    return shape;
}

const Shape *abi_method_shape(Method *method, Error *error) {
    MethodDetails *details = method_details(method);
    const Shape *shape = LOAD_ACQUIRE(details->shape);
    if (shape)
        return shape;
    ContextKind kind = method_context_kind(method);
    return cache_shape(method, &details->shape, kind == CONTEXT_TYPE || kind == CONTEXT_METHOD, error);
}

const Shape *abi_entry_shape(Method *method, Error *error) {
    MethodDetails *details = method_details(method);
    const Shape *shape = LOAD_ACQUIRE(details->entry_shape);
    return shape ? shape : cache_shape(method, &details->entry_shape, false, error);
}
