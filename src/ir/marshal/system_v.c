/* The System V x86-64 ABI, section 3.2.3. */
#include "ir/marshal/placement.h"

enum { MOST_REGISTER_WORDS = 2 };

typedef enum WordClass { CLASS_EMPTY, CLASS_FLOAT, CLASS_INTEGER } WordClass;

typedef struct Classification {
    bool is_in_memory;
    uint32_t word_count;
    WordClass words[MOST_REGISTER_WORDS];
} Classification;

static WordClass class_of(Scalar scalar) {
    return scalar_is_float(scalar) ? CLASS_FLOAT : CLASS_INTEGER;
}

/* As in CoreCLR, a word of padding after the last member has that member's class. */
static void classify_members(Classification *classification, NativeType type) {
    NativeMember last = {SCALAR_INT64, 0};
    for (const NativeMember *member = type.members; member != type.members + type.member_count; member++) {
        classification->is_in_memory |= member->offset % scalar_size(member->scalar) != 0;
        WordClass *word = &classification->words[MIN(member->offset / WORD_SIZE, MOST_REGISTER_WORDS - 1)];
        *word = MAX(*word, class_of(member->scalar));
        if (member->offset >= last.offset)
            last = *member;
    }
    if (classification->words[1] == CLASS_EMPTY)
        classification->words[1] = class_of(last.scalar);
}

static Classification classify(NativeType type) {
    if (!type.struct_size)
        return (Classification){.word_count = type.scalar != SCALAR_NONE, .words = {class_of(type.scalar)}};
    Classification classification = {.word_count = placement_word_count(type)};
    classification.is_in_memory = classification.word_count > MOST_REGISTER_WORDS;
    if (!classification.is_in_memory)
        classify_members(&classification, type);
    return classification;
}

static Scalar register_scalar(NativeType type, WordClass word) {
    if (type.struct_size)
        return word == CLASS_FLOAT ? SCALAR_FLOAT64 : SCALAR_INT64;
    return placement_widened(type.scalar);
}

static bool fits_in_registers(const Placement *placement, Classification classification) {
    if (classification.is_in_memory)
        return false;
    uint32_t floats = 0;
    for (uint32_t i = 0; i < classification.word_count; i++)
        floats += classification.words[i] == CLASS_FLOAT;
    uint32_t integers = classification.word_count - floats;
    return placement->floats.count + floats <= placement->loader->target->float_argument_registers &&
           placement->integers.count + integers <= placement->loader->target->integer_argument_registers;
}

static void place_argument(Placement *placement, int32_t argument, NativeType type) {
    Classification classification = classify(type);
    if (!fits_in_registers(placement, classification)) {
        placement_add_to_stack(placement, argument, type);
        return;
    }
    for (uint32_t i = 0; i < classification.word_count; i++) {
        WordClass word = classification.words[i];
        placement_add(placement, word == CLASS_FLOAT ? &placement->floats : &placement->integers, argument,
                      i * WORD_SIZE, register_scalar(type, word));
    }
}

NativeLayout native_layout_system_v(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                    uint32_t count) {
    Placement placement = {.arena = arena, .loader = loader};
    Classification returned = classify(result);
    Shape shape = {.result_count = 1, .results = {SCALAR_INT64}};
    if (returned.is_in_memory) {
        placement_add(&placement, &placement.integers, NATIVE_RESULT_BUFFER, 0, SCALAR_INT64);
    } else {
        shape = (Shape){.result_count = returned.word_count};
        for (uint32_t i = 0; i < returned.word_count; i++)
            shape.results[i] = register_scalar(result, returned.words[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        place_argument(&placement, (int32_t)i, arguments[i]);
    return placement_finish(&placement, shape);
}
