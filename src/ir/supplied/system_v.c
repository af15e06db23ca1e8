/* The System V x86-64 ABI, section 3.2.3. The Shape lists the integer registers, then the float registers, then the
 * words of the stack. When there are such words the registers are all filled, which is what sends the words there. */
#include "ir/supplied/native_layout.h"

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

static uint32_t count_instance_fields(FieldList fields) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        count += fields.items[i].storage == FIELD_INSTANCE;
    return count;
}

static void classify_member(Classification *classification, Type *type, uint32_t offset) {
    if (type->scalar != SCALAR_NONE) {
        classification->is_in_memory |= offset % scalar_size(type->scalar) != 0;
        WordClass *word = &classification->words[MIN(offset / WORD_SIZE, MOST_REGISTER_WORDS - 1)];
        *word = MAX(*word, class_of(type->scalar));
        return;
    }
    FieldList fields = type_fields(type);
    /* A fixed buffer or an inline array declares its first element alone. */
    bool repeats = count_instance_fields(fields) == 1;
    for (uint32_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        Error error;
        Type *member = field->storage == FIELD_INSTANCE ? field_type(field, &error) : NULL;
        if (!member)
            continue;
        uint32_t end = repeats && type->value_size % member->value_size == 0 ? type->value_size : field->offset + 1;
        for (uint32_t at = field->offset; at < end; at += member->value_size)
            classify_member(classification, member, offset + at);
    }
}

static Classification classify(NativeType type) {
    if (!type.structure)
        return (Classification){.word_count = type.scalar != SCALAR_NONE, .words = {class_of(type.scalar)}};
    Classification classification = {.word_count = (type.structure->value_size + WORD_SIZE - 1) / WORD_SIZE};
    classification.is_in_memory = classification.word_count > MOST_REGISTER_WORDS;
    if (!classification.is_in_memory)
        classify_member(&classification, type.structure, 0);
    return classification;
}

/* Small integers travel as 32 bits, since C does not promise to extend them. */
static Scalar register_scalar(NativeType type, WordClass word) {
    if (type.structure)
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
    if (type.structure && type.structure->alignment > WORD_SIZE && placement->stack.count % 2)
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
