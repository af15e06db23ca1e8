#include "aot/image/image.h"

#include "runtime/binding.h"
#include "types/dispatch.h"
#include "types/sharing.h"

bool collection_add(Arena *arena, Collection *collection, uint64_t key, void *item) {
    if (map_get(&collection->by_key, key))
        return false;
    map_put(&collection->by_key, key, item);
    ARRAY_PUSH(arena, &collection->items, item);
    return true;
}

bool image_is_compiled(const ImageWriter *writer, const Method *canonical) {
    const Reached *reached = map_get(&writer->compilation->reached_by_method, POINTER_KEY(canonical));
    return reached && reached->function;
}

Method *image_compiled_for_object(const ImageWriter *writer, Method *target) {
    if (!target || target->argument_count || method_is_abstract(target))
        return NULL;
    Method *method = method_canonical(method_for_object(target));
    ContextKind context = method_context_kind(method);
    return (context == CONTEXT_NONE || context == CONTEXT_THIS) && image_is_compiled(writer, method) ? method : NULL;
}

static void add_type(ImageWriter *writer, Type *type) {
    if (type)
        collection_add(writer->arena, &writer->types, POINTER_KEY(type), type);
}

static void add_types(ImageWriter *writer, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++)
        add_type(writer, types.items[i]);
}

static void add_method(ImageWriter *writer, Method *method) {
    if (!collection_add(writer->arena, &writer->methods, POINTER_KEY(method), method))
        return;
    add_type(writer, method->owner);
    add_types(writer, (TypeList){method->arguments, method->argument_count});
}

static void add_code(ImageWriter *writer, Method *canonical) {
    if (image_is_compiled(writer, canonical))
        return;
    collection_add(writer->arena, &writer->stubs, POINTER_KEY(canonical), canonical);
    add_method(writer, canonical);
}

static void add_lookup(ImageWriter *writer, Lookup lookup) {
    if (lookup.is_context || map_get(&writer->lookups.by_key, lookup_hash(lookup)))
        return;
    const void *owner = lookup.type ? (const void *)lookup.type : lookup.method;
    uint32_t *count = map_get(&writer->own_entry_counts, POINTER_KEY(owner));
    if (!count) {
        count = ARENA_NEW(writer->arena, uint32_t);
        map_put(&writer->own_entry_counts, POINTER_KEY(owner), count);
    }
    DictionaryEntry *entry = ARENA_NEW(writer->arena, DictionaryEntry);
    *entry = (DictionaryEntry){lookup, (*count)++};
    collection_add(writer->arena, &writer->lookups, lookup_hash(lookup), entry);
    /* The runtime learns a dictionary's size from the prebuilt canonical form. */
    if (lookup.type)
        add_type(writer, lookup.type);
    else
        add_method(writer, lookup.method);
}

static void add_handle(ImageWriter *writer, const IrHandle *handle) {
    switch (handle->kind) {
    case HANDLE_TYPE:
        add_type(writer, handle->type);
        break;
    case HANDLE_METHOD:
        add_method(writer, handle->method);
        break;
    case HANDLE_ENTRY:
        add_code(writer, method_entry_body(handle->method));
        break;
    case HANDLE_STATICS:
        add_type(writer, handle->type);
        collection_add(writer->arena, &writer->statics, POINTER_KEY(handle->type), handle->type);
        break;
    case HANDLE_FIELD_DATA:
        collection_add(writer->arena, &writer->field_data, ir_handle_hash(handle), (void *)handle);
        break;
    case HANDLE_STRING:
        collection_add(writer->arena, &writer->literals, ir_handle_hash(handle), (void *)handle);
        break;
    case HANDLE_COUNTERS:
        collection_add(writer->arena, &writer->counters, ir_handle_hash(handle), (void *)handle);
        break;
    case HANDLE_CONSTRAINED_ENTRY:
    case HANDLE_FUNCTION:
        break;
    }
}

static void add_instruction(ImageWriter *writer, const IrFunction *function, const IrInstruction *instruction) {
    if (instruction->operation == IR_CALL)
        add_code(writer, method_canonical(instruction->method));
    Method *called = instruction->operation == IR_FIND_DYNAMIC ? instruction->method : NULL;
    if (called && !called->argument_count)
        map_put(&writer->interface_calls, definition_hash(method_module(called), called->token), called);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const IrValueInfo *operand = ir_value(function, instruction->operands[i]);
        if (operand->kind == VALUE_HANDLE && instruction->operation == IR_LOOKUP)
            add_lookup(writer, lookup_in(function, operand->handle));
        else if (operand->kind == VALUE_HANDLE)
            add_handle(writer, operand->handle);
    }
}

static void add_function(ImageWriter *writer, const IrFunction *function) {
    ARRAY_EACH (region, &function->regions)
        if ((*region)->kind == IR_REGION_CATCH)
            add_type(writer, (*region)->type);
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            add_instruction(writer, function, instruction);
}

/* Loading even one of these by name would make the runtime index all the names of its module. */
static void add_runtime_types(ImageWriter *writer) {
    Loader *loader = &writer->compilation->loader.loader;
    for (KnownType known = 0; known < KNOWN_TYPE_COUNT; known++)
        add_type(writer, loader_known(loader, known));
    Error ignored;
    size_t count;
    const Binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++) {
        void *resolved = binding_resolve(&bindings[i], loader, &ignored);
        bool is_static_field =
            resolved && bindings[i].kind == BINDING_FIELD && ((const Field *)resolved)->storage == FIELD_STATIC;
        if (bindings[i].kind == BINDING_TYPE || is_static_field)
            add_type(writer, binding_owner(&bindings[i], resolved));
        if (is_static_field)
            add_handle(writer, &(IrHandle){.kind = HANDLE_STATICS, .type = ((Field *)resolved)->owner});
    }
}

static void add_main(ImageWriter *writer) {
    Module *module = &writer->compilation->loader.modules[0];
    Error ignored;
    Method *entry_point =
        resolve_method(module, md_entry_point(module_metadata(module)), (GenericContext){0}, &ignored);
    if (!entry_point || !image_is_compiled(writer, entry_point))
        return;
    writer->main = entry_point;
    add_method(writer, entry_point);
}

void image_collect(ImageWriter *writer) {
    add_runtime_types(writer);
    add_main(writer);
    ARRAY_EACH (export, &writer->compilation->exports)
        add_code(writer, method_variant(export->method, METHOD_CALLBACK));
    ARRAY_EACH (reached, &writer->compilation->compiled)
        add_function(writer, (*reached)->function);
    for (uint32_t i = 0; i < writer->types.items.count; i++) {
        Type *type = writer->types.items.items[i];
        ASSERT(type->state == TYPE_STATE_LOADED && !type_has(type, TRAIT_PLACEHOLDER));
        add_type(writer, type->parent);
        add_type(writer, type->canonical);
        add_types(writer, (TypeList){type->arguments, type->argument_count});
        add_types(writer, type_interfaces(type));
        writer->slot_stub_count = MAX(writer->slot_stub_count, type->slot_count);
    }
}

static uint32_t own_entry_count(const ImageWriter *writer, const void *canonical) {
    const uint32_t *count = map_get(&writer->own_entry_counts, POINTER_KEY(canonical));
    return count ? *count : 0;
}

uint32_t image_type_dictionary_size(const ImageWriter *writer, const Type *type) {
    uint32_t size = 0;
    for (; type; type = type->parent)
        size += own_entry_count(writer, type->canonical);
    return size;
}

uint32_t image_method_dictionary_size(const ImageWriter *writer, Method *method) {
    return own_entry_count(writer, method_canonical(method));
}
