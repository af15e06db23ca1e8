#include "runtime/image.h"

#include "runtime/exceptions/exception.h"
#include "runtime/method.h"
#include "support/hash.h"
#include "types/sharing.h"

#include <string.h>

typedef bool Matches(const void *candidate, uint64_t hash, const void *wanted);

static const Image *image(void) {
    static const ImageEntry no_entry;
    static const Image empty = {
        .types = {&no_entry, 1}, .methods = {&no_entry, 1}, .literals = {&no_entry, 1}, .code = {&no_entry, 1}};
    return runtime.program->image ? runtime.program->image : &empty;
}

void image_start(void) {
    if (image()->roots != image()->roots_end)
        gc_add_roots(image()->roots, (size_t)(image()->roots_end - image()->roots));
}

static const ImageAnswer *find_answer(ImageQuestion question, uint64_t subject) {
    const ImageAnswer *answers = image()->answers;
    uint64_t hash = image_question_hash(question, subject), capacity = image()->answer_capacity;
    if (!capacity)
        return NULL;
    for (uint64_t i = image_first_place(hash, capacity); answers[i].hash; i = image_next_place(i, capacity))
        if (answers[i].hash == hash)
            return &answers[i];
    return NULL;
}

void *image_ask(ImageQuestion question, uint64_t subject) {
    const ImageAnswer *answer = find_answer(question, subject);
    return answer ? image_follow(&answer->target) : NULL;
}

bool image_ask_number(ImageQuestion question, uint64_t subject, uint32_t *number) {
    const ImageAnswer *answer = find_answer(question, subject);
    if (answer)
        *number = answer->number;
    return answer != NULL;
}

static void *find(const ImageTable *table, uint64_t hash, Matches *matches, const void *wanted) {
    for (uint64_t i = image_first_place(hash, table->capacity); table->entries[i].target;
         i = image_next_place(i, table->capacity)) {
        const ImageEntry *entry = &table->entries[i];
        if (entry->check == hash >> 32 && matches(image_follow(&entry->target), hash, wanted))
            return image_follow(&entry->target);
    }
    return NULL;
}

static bool type_matches(const void *candidate, uint64_t hash, UNUSED const void *wanted) {
    return ((const Type *)candidate)->hash == hash;
}

static bool method_matches(const void *candidate, uint64_t hash, UNUSED const void *wanted) {
    return ((const Method *)candidate)->hash == hash;
}

static bool code_matches(const void *candidate, uint64_t hash, UNUSED const void *wanted) {
    return ((const ImageCode *)candidate)->hash == hash;
}

static bool literal_matches(const void *candidate, UNUSED uint64_t hash, const void *wanted) {
    const String *literal = candidate;
    const Bytes *text = wanted;
    return literal->length * sizeof(uint16_t) == text->size &&
           (!text->size || !memcmp(literal->characters, text->data, text->size));
}

Type *image_find_type(UNUSED void *context, uint64_t hash) {
    return find(&image()->types, hash, type_matches, NULL);
}

Method *image_find_method(UNUSED void *context, uint64_t hash) {
    return find(&image()->methods, hash, method_matches, NULL);
}

String *image_find_literal(const void *utf16, size_t length) {
    Bytes text = {utf16, length * sizeof(uint16_t)};
    return find(&image()->literals, hash_bytes(text.data, text.size), literal_matches, &text);
}

void *image_find_code(const Method *canonical, bool *is_compiled) {
    const ImageCode *code = find(&image()->code, canonical->hash, code_matches, NULL);
    if (!code)
        return NULL;
    *is_compiled = code - image()->code_by_address < image()->compiled_count;
    return image_follow(&code->start);
}

void *image_slot_stub(uint32_t slot) {
    return slot < image()->slot_stub_count ? image()->slot_stubs[slot] : NULL;
}

bool image_is_blank_vtable(void *const *vtable) {
    return vtable == image()->slot_stubs;
}

typedef struct Decoder {
    Type **bindings; /* of the placeholders */
    Error error;
} Decoder;

static Type *identify_type(Decoder *decoder, ImageKey key);

static bool identify_types(Decoder *decoder, const ImageKey *keys, TypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        types.items[i] = identify_type(decoder, keys[i]);
        if (!types.items[i])
            return false;
    }
    return true;
}

static Type *identify_type(Decoder *decoder, ImageKey key) {
    const uint32_t *words = image()->keys + key;
    TypeKind kind = (uint8_t)words[0];
    uint32_t number = words[1];
    Module *module = &runtime.program->modules[words[2]];
    Type *items[(words[0] >> KEY_COUNT_SHIFT) + 1];
    TypeList arguments = {items, words[0] >> KEY_COUNT_SHIFT};
    if (!identify_types(decoder, words + TYPE_KEY_WORDS, arguments))
        return NULL;
    switch (kind) {
    case TYPE_NAMED: {
        Type *definition = type_from_definition(module, words[3], &decoder->error);
        return definition && arguments.count ? type_instantiate(definition, arguments, &decoder->error) : definition;
    }
    case TYPE_FUNCTION_POINTER:
        return type_function_pointer(arguments, number, &decoder->error);
    case TYPE_PARAMETER:
        return type_parameter(module, words[3], &decoder->error);
    case TYPE_PLACEHOLDER:
        ASSERT(decoder->bindings);
        return decoder->bindings[number];
    default:
        ASSERT(arguments.count == 1);
        return type_make(kind, items[0], number, &decoder->error);
    }
}

static Type *decode_type(Decoder *decoder, ImageKey key) {
    Type *type = identify_type(decoder, key);
    return type && type_load(type, &decoder->error) ? type : NULL;
}

static Method *decode_method(Decoder *decoder, ImageKey key) {
    const uint32_t *words = image()->keys + key;
    MethodKind kind = (uint8_t)words[0];
    Type *owner = decode_type(decoder, words[1]);
    Type *items[(words[0] >> KEY_COUNT_SHIFT) + 1];
    TypeList arguments = {items, words[0] >> KEY_COUNT_SHIFT};
    if (!owner || !identify_types(decoder, words + METHOD_KEY_WORDS, arguments))
        return NULL;
    if (type_is_array(owner))
        return method_of_array(owner, kind, words[2]);
    if (kind == METHOD_STRUCT_MARSHALLING)
        return method_of_struct_marshalling(owner);
    Method *method = method_from_definition(owner, words[2], &decoder->error);
    if (method && arguments.count)
        method = method_instantiate(method, arguments, &decoder->error);
    return method ? method_variant(method, kind) : NULL;
}

static const ImageCode *find_by_address(const ImageCode *first, uint32_t count, const void *start) {
    while (count) {
        const ImageCode *middle = first + count / 2;
        const void *address = image_follow(&middle->start);
        if (address == start)
            return middle;
        if ((uintptr_t)address < (uintptr_t)start) {
            first = middle + 1;
            count--;
        }
        count /= 2;
    }
    return NULL;
}

static Method *method_of(const ImageCode *code) {
    return code ? decode_method(&(Decoder){0}, code->method) : NULL;
}

/* Comparing delegates and throwing ask again and again for the same few. */
Method *image_method_at(const void *start) {
    enum { CODE_ALIGNMENT = 16 };
    static _Thread_local struct {
        const void *start;
        Method *method;
    } recent[32];
    size_t index = (uintptr_t)start / CODE_ALIGNMENT % COUNT_OF(recent);
    if (recent[index].start != start) {
        recent[index].method = method_of(find_by_address(image()->code_by_address, image()->code_count, start));
        recent[index].start = start;
    }
    return recent[index].method;
}

Method *image_method_of_counters(const void *counters) {
    return method_of(find_by_address(image()->counters, image()->counters_count, counters));
}

uint32_t image_il_offset(const void *start, const void *address) {
    const ImagePosition *after = image()->positions;
    for (size_t count = (size_t)(image()->positions_end - after); count; count /= 2) {
        const ImagePosition *middle = after + count / 2;
        if ((uintptr_t)image_follow(&middle->address) < (uintptr_t)address) {
            after = middle + 1;
            count--;
        }
    }
    bool is_known = after != image()->positions && (uintptr_t)image_follow(&after[-1].address) >= (uintptr_t)start;
    return is_known ? after[-1].il_offset : UINT32_MAX;
}

static bool decode_handle(Decoder *decoder, const ImageLookup *lookup, IrHandle *handle) {
    *handle = (IrHandle){.kind = lookup->kind};
    if (lookup->type) {
        handle->type = decode_type(decoder, lookup->type);
        if (!handle->type)
            return false;
    }
    if (handle->kind == HANDLE_FIELD_DATA) {
        ASSERT(handle->type);
        handle->field = resolve_field(handle->type->module, lookup->member, (GenericContext){0}, &decoder->error);
        return handle->field != NULL;
    }
    if (lookup->member)
        handle->method = decode_method(decoder, lookup->member);
    return !lookup->member || handle->method;
}

static void *fill(void **dictionary, const ImageLookup *lookup, Type **bindings) {
    Decoder decoder = {.bindings = bindings};
    IrHandle handle;
    if (!decode_handle(&decoder, lookup, &handle))
        runtime_throw_error(&decoder.error);
    void *value = runtime_handle_value(&handle, NULL);
    STORE_RELEASE(dictionary[lookup->index], value);
    return value;
}

/* A type's dictionary begins with its ancestors' entries, whose placeholders are the ancestor's. */
static COLD void *fill_in_type(Type *context, const ImageLookup *lookup) {
    const uint32_t *owner_key = image()->keys + lookup->owner;
    const Type *owner = context;
    while (owner->module != &runtime.program->modules[owner_key[2]] || owner->token != owner_key[3])
        owner = owner->parent;
    uint32_t count = type_bindings(owner, NULL, 0);
    Type *bindings[count + 1];
    type_bindings(owner, bindings, count);
    return fill(context->dictionary, lookup, bindings);
}

static COLD void *fill_in_method(Method *context, const ImageLookup *lookup) {
    uint32_t count = method_bindings(context, NULL, 0);
    Type *bindings[count + 1];
    method_bindings(context, bindings, count);
    return fill(context->dictionary, lookup, bindings);
}

void *image_lookup_in_type(Type *context, const ImageLookup *lookup) {
    void *value = LOAD_ACQUIRE(context->dictionary[lookup->index]);
    return LIKELY(value) ? value : fill_in_type(context, lookup);
}

void *image_lookup_in_method(Method *context, const ImageLookup *lookup) {
    void *value = LOAD_ACQUIRE(context->dictionary[lookup->index]);
    return LIKELY(value) ? value : fill_in_method(context, lookup);
}
