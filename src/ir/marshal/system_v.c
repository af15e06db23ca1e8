/* The System V x86-64 ABI, section 3.2.3. The Shape lists the integer registers, then the float registers, then the
 * words of the stack. When there are such words the registers are all filled, which is what sends the words there. */
#include "ir/marshal/native_layout.h"

enum { WORD_SIZE = 8, MOST_REGISTER_WORDS = 2 };

typedef enum WordClass { CLASS_EMPTY, CLASS_FLOAT, CLASS_INTEGER } WordClass;

typedef struct Classification {
    bool is_in_memory;
    uint32_t word_count;
    WordClass words[MOST_REGISTER_WORDS];
} Classification;

typedef struct Placed {
    NativePart part;
    Scalar scalar;
} Placed;

typedef ARRAY(Placed) PlacedList;

static WordClass class_of(Scalar scalar) {
    return scalar == SCALAR_FLOAT32 || scalar == SCALAR_FLOAT64 ? CLASS_FLOAT : CLASS_INTEGER;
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
    Classification classification = {.word_count = (type.struct_size + WORD_SIZE - 1) / WORD_SIZE};
    classification.is_in_memory = classification.word_count > MOST_REGISTER_WORDS;
    if (!classification.is_in_memory)
        classify_members(&classification, type);
    return classification;
}

/* Small integers travel as 32 bits, since C does not promise to extend them. */
static Scalar register_scalar(NativeType type, WordClass word) {
    if (type.struct_size)
        return word == CLASS_FLOAT ? SCALAR_FLOAT64 : SCALAR_INT64;
    return scalar_size(type.scalar) < sizeof(int32_t) ? SCALAR_INT32 : type.scalar;
}

static void place(Arena *arena, PlacedList *list, int32_t argument, uint32_t word, Scalar scalar) {
    ARRAY_PUSH(arena, list, (Placed){{argument, word * WORD_SIZE}, scalar});
}

typedef struct Placement {
    Arena *arena;
    const Target *target;
    PlacedList integers, floats, stack;
} Placement;

static bool fits_in_registers(const Placement *placement, Classification classification) {
    if (classification.is_in_memory)
        return false;
    uint32_t floats = 0;
    for (uint32_t i = 0; i < classification.word_count; i++)
        floats += classification.words[i] == CLASS_FLOAT;
    uint32_t integers = classification.word_count - floats;
    return placement->floats.count + floats <= placement->target->float_argument_registers &&
           placement->integers.count + integers <= placement->target->integer_argument_registers;
}

static void place_argument(Placement *placement, int32_t argument, NativeType type) {
    Classification classification = classify(type);
    if (fits_in_registers(placement, classification)) {
        for (uint32_t i = 0; i < classification.word_count; i++) {
            WordClass word = classification.words[i];
            place(placement->arena, word == CLASS_FLOAT ? &placement->floats : &placement->integers, argument, i,
                  register_scalar(type, word));
        }
        return;
    }
    if (type.alignment > WORD_SIZE && placement->stack.count % 2)
        place(placement->arena, &placement->stack, NATIVE_PADDING, 0, SCALAR_INT64);
    for (uint32_t i = 0; i < classification.word_count; i++)
        place(placement->arena, &placement->stack, argument, i, SCALAR_INT64);
}

/* Leaves the whole list in `integers`. */
static void concatenate(Placement *placement) {
    while (placement->stack.count && placement->integers.count < placement->target->integer_argument_registers)
        place(placement->arena, &placement->integers, NATIVE_PADDING, 0, SCALAR_INT64);
    while (placement->stack.count && placement->floats.count < placement->target->float_argument_registers)
        place(placement->arena, &placement->floats, NATIVE_PADDING, 0, SCALAR_FLOAT64);
    ARRAY_EACH (placed, &placement->floats)
        ARRAY_PUSH(placement->arena, &placement->integers, *placed);
    ARRAY_EACH (placed, &placement->stack)
        ARRAY_PUSH(placement->arena, &placement->integers, *placed);
}

NativeLayout native_layout_system_v(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                    uint32_t count) {
    Placement placement = {.arena = arena, .target = loader->target};
    Classification returned = classify(result);
    Shape shape = {.result_count = 1, .results = {SCALAR_INT64}};
    if (returned.is_in_memory) {
        place(arena, &placement.integers, NATIVE_RESULT_BUFFER, 0, SCALAR_INT64);
    } else {
        shape = (Shape){.result_count = returned.word_count};
        for (uint32_t i = 0; i < returned.word_count; i++)
            shape.results[i] = register_scalar(result, returned.words[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        place_argument(&placement, (int32_t)i, arguments[i]);
    concatenate(&placement);

    shape.parameter_count = placement.integers.count;
    ShapeParameter *parameters = ARENA_ARRAY(arena, ShapeParameter, shape.parameter_count);
    NativePart *parts = ARENA_ARRAY(arena, NativePart, shape.parameter_count);
    for (uint32_t i = 0; i < shape.parameter_count; i++) {
        parameters[i].scalar = placement.integers.items[i].scalar;
        parts[i] = placement.integers.items[i].part;
    }
    shape.parameters = parameters;
    return (NativeLayout){abi_intern_shape(loader, shape), parts, returned.is_in_memory};
}
