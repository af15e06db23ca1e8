/* Asks the compiler's loader what nearly every run would ask the runtime's; see ImageAnswer. */
#include "aot/image/image.h"

#include "metadata/tables.h"
#include "runtime/binding.h"
#include "types/dispatch.h"
#include "types/sharing.h"

#include <stdlib.h>

typedef struct Answer {
    uint64_t hash;
    const char *target; /* a symbol, or NULL */
    uint32_t number;
} Answer;

typedef struct Answers {
    ImageWriter *writer;
    Collection all; /* Answer */
} Answers;

static void add_answer(Answers *answers, ImageQuestion question, uint64_t subject, const char *target,
                       uint32_t number) {
    Arena *arena = answers->writer->arena;
    Answer answer = {image_question_hash(question, subject), target ? arena_string(arena, target) : NULL, number};
    collection_add(arena, &answers->all, answer.hash, arena_copy(arena, &answer, sizeof answer));
}

static void add_type(Answers *answers, ImageQuestion question, uint64_t subject, const Type *type) {
    if (map_get(&answers->writer->types.by_key, POINTER_KEY(type)))
        add_answer(answers, question, subject, symbol_of_type(type).name, 0);
}

static void add_code(Answers *answers, ImageQuestion question, uint64_t subject, const Method *canonical) {
    if (image_is_compiled(answers->writer, canonical))
        add_answer(answers, question, subject, symbol_of_code(canonical).name, 0);
}

static void add_binding(Answers *answers, const Binding *binding) {
    Error ignored;
    void *resolved = binding_resolve(binding, &answers->writer->compilation->loader.loader, &ignored);
    if (!resolved)
        return;
    uint64_t hash = binding_hash(binding);
    add_type(answers, QUESTION_BOUND_TYPE, hash, binding_owner(binding, resolved));
    if (binding->kind == BINDING_FIELD)
        add_answer(answers, QUESTION_BOUND_OFFSET, hash, NULL, ((const Field *)resolved)->offset);
    if (binding->kind == BINDING_METHOD && !(((const Method *)resolved)->traits & TRAIT_OPEN))
        add_code(answers, QUESTION_BOUND_ENTRY, hash, method_entry_body(resolved));
}

static void add_class_constructor(Answers *answers, const Method *method) {
    if (method->attributes & MD_METHOD_RT_SPECIAL_NAME && method == type_class_constructor(method->owner))
        add_code(answers, QUESTION_CLASS_CONSTRUCTOR, method->owner->hash, method);
}

/* The statics of a type that is not shared are prebuilt if compiled code uses them. */
static void add_statics(Answers *answers, Type *type) {
    Error ignored;
    bool may_have_statics = type->kind == TYPE_NAMED && type->canonical == type && !type_has(type, TRAIT_OPEN);
    const StaticsLayout *layout = may_have_statics ? type_statics_layout(type, &ignored) : NULL;
    if (!layout)
        return;
    if (layout->size && !layout->initial.size && type_has(type, TRAIT_SHARED))
        add_answer(answers, QUESTION_STATICS, type->hash, NULL, layout->size << 1 | layout->holds_references);
    if (layout->thread_size)
        add_answer(answers, QUESTION_THREAD_STATICS, type->hash, NULL, layout->thread_size);
}

/* Placeholders keep apart two interfaces that differ only in reference types. */
static void add_interface_calls(Answers *answers, Type *canonical) {
    Type *type = type_with_placeholders(canonical);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        Type *interface = interfaces.items[i];
        MD_EACH (token, md_methods(module_metadata(interface->module), interface->token)) {
            if (!map_get(&answers->writer->interface_calls, definition_hash(interface->module, token)))
                continue;
            Error ignored;
            Method *method = method_from_definition(interface, token, &ignored);
            Method *body =
                image_compiled_for_object(answers->writer, method ? type_dispatch_certain(type, method) : NULL);
            if (body)
                add_code(answers, QUESTION_INTERFACE_CALL, image_call_subject(canonical->hash, i, token), body);
        }
    }
}

static void gather(Answers *answers) {
    ImageWriter *writer = answers->writer;
    if (writer->main)
        add_answer(answers, QUESTION_MAIN, 0, symbol_of_method(writer->main).name, 0);
    ARRAY_EACH (import, &writer->compilation->imports.methods)
        add_answer(answers, QUESTION_LINKED_IMPORT, import->method->hash,
                   arena_format(writer->arena, IMPORT_PREFIX "%s", import->symbol), 0);
    size_t count;
    const Binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++)
        add_binding(answers, &bindings[i]);
    for (KnownType known = 0; known < KNOWN_TYPE_COUNT; known++)
        add_type(answers, QUESTION_KNOWN_TYPE, known, loader_known(&writer->compilation->loader.loader, known));
    ARRAY_EACH (reached, &writer->compilation->compiled)
        add_class_constructor(answers, (*reached)->method);
    ARRAY_EACH (type, &writer->types.items)
        add_statics(answers, *type);
    MAP_EACH (entry, &writer->compilation->constructed)
        if (((const Type *)entry->value)->kind == TYPE_NAMED)
            add_interface_calls(answers, entry->value);
    ARRAY_EACH (item, &writer->lookups.items) {
        const IrHandle *handle = ((const DictionaryEntry *)*item)->lookup.handle;
        if (handle->kind == HANDLE_STATICS)
            add_statics(answers, handle->type->canonical);
    }
}

static void write_answer(Assembly *assembly, const Answer *answer) {
    assembly_bytes(assembly, SECTION_CONSTANTS, &answer->hash, sizeof answer->hash);
    if (answer->target)
        assembly_relative(assembly, answer->target, 0);
    else
        assembly_zeros(assembly, SECTION_CONSTANTS, sizeof(Relative));
    assembly_bytes(assembly, SECTION_CONSTANTS, &answer->number, sizeof answer->number);
}

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = (*(const Answer *const *)left)->hash, b = (*(const Answer *const *)right)->hash;
    return ORDER(a, b);
}

const char *image_write_answers(ImageWriter *writer, uint64_t *capacity) {
    Answers answers = {.writer = writer};
    gather(&answers);
    map_free(&answers.all.by_key);
    /* They were gathered in an order that depends on addresses. */
    ARRAY_SORT(&answers.all.items, compare_hashes);
    *capacity = answers.all.items.count + answers.all.items.count / 3 + 1;
    const Answer **places = ARENA_ARRAY(writer->arena, const Answer *, *capacity);
    ARRAY_EACH (item, &answers.all.items) {
        const Answer *answer = *item;
        uint64_t i = image_first_place(answer->hash, *capacity);
        while (places[i])
            i = image_next_place(i, *capacity);
        places[i] = answer;
    }
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_CONSTANTS, sizeof(ImageAnswer));
    for (uint64_t i = 0; i < *capacity; i++)
        write_answer(&writer->assembly, places[i] ? places[i] : &(Answer){0});
    return symbol;
}
