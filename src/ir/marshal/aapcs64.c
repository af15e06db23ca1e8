/* The Procedure Call Standard for the Arm 64-bit Architecture: "Parameter passing rules" and "Result return". Apple's
 * variant packs the stack, and lets a pair of registers start at an odd one. */
#include "ir/marshal/placement.h"

enum { MOST_REGISTER_WORDS = 2 };

/* A value that travels in float registers: a float, or a struct of up to four of one type with no gaps. */
typedef struct Floats {
    Scalar scalar;
    uint32_t count; /* 0 for any other value */
} Floats;

static Floats floats_of(NativeType type) {
    if (!type.struct_size)
        return (Floats){type.scalar, scalar_is_float(type.scalar)};
    if (!type.member_count || !scalar_is_float(type.members[0].scalar))
        return (Floats){0};
    Scalar scalar = type.members[0].scalar;
    uint32_t size = scalar_size(scalar), count = type.struct_size / size, filled = 0;
    for (const NativeMember *member = type.members; member != type.members + type.member_count; member++) {
        if (member->scalar != scalar || member->offset % size)
            return (Floats){0};
        filled |= 1U << member->offset / size;
    }
    bool is_homogeneous = count <= CALL_FLOAT_RESULTS && type.struct_size % size == 0 && filled == (1U << count) - 1;
    return is_homogeneous ? (Floats){scalar, count} : (Floats){0};
}

static Scalar integer_scalar(NativeType type) {
    return type.struct_size ? SCALAR_INT64 : placement_widened(type.scalar);
}

/* A Shape's own rule then gives each part its offset; only a struct that is aligned to 16 needs more. */
static void pack_on_stack(Placement *placement, int32_t argument, NativeType type, Scalar scalar) {
    uint32_t used = 0, size = scalar_size(scalar);
    ARRAY_EACH (placed, &placement->stack)
        used = align_up(used, scalar_size(placed->scalar)) + scalar_size(placed->scalar);
    if (type.alignment > WORD_SIZE && align_up(used, WORD_SIZE) % type.alignment)
        placement_add(placement, &placement->stack, NATIVE_PADDING, 0, SCALAR_INT64);
    for (uint32_t offset = 0; offset < MAX(type.struct_size, size); offset += size)
        placement_add(placement, &placement->stack, argument, offset, scalar);
}

/* `scalar` is what the value's parts are. */
static void place_on_stack(Placement *placement, int32_t argument, NativeType type, Scalar scalar) {
    if (placement->loader->target->packs_stack)
        pack_on_stack(placement, argument, type, scalar);
    else
        placement_add_to_stack(placement, argument, type);
}

static void place_floats(Placement *placement, int32_t argument, NativeType type, Floats floats) {
    if (placement->floats.count + floats.count > placement->loader->target->float_argument_registers) {
        placement_use_up_floats(placement);
        place_on_stack(placement, argument, type, floats.scalar);
        return;
    }
    for (uint32_t i = 0; i < floats.count; i++)
        placement_add(placement, &placement->floats, argument, i * scalar_size(floats.scalar), floats.scalar);
}

static void place_integers(Placement *placement, int32_t argument, NativeType type) {
    PlacedList *integers = &placement->integers;
    uint32_t available = placement->loader->target->integer_argument_registers, words = placement_word_count(type);
    if (words > MOST_REGISTER_WORDS) {
        placement_add(placement, integers->count < available ? integers : &placement->stack, argument,
                      NATIVE_ADDRESS_OF_COPY, SCALAR_INT64);
        return;
    }
    if (type.alignment > WORD_SIZE && integers->count % 2 && !placement->loader->target->packs_stack)
        placement_add(placement, integers, NATIVE_PADDING, 0, SCALAR_INT64);
    if (integers->count + words > available) {
        placement_use_up_integers(placement);
        place_on_stack(placement, argument, type, type.struct_size ? SCALAR_INT64 : type.scalar);
        return;
    }
    for (uint32_t i = 0; i < words; i++)
        placement_add(placement, integers, argument, i * WORD_SIZE, integer_scalar(type));
}

static Shape shape_of_result(NativeType type, Floats floats) {
    if (floats.count && type.struct_size)
        return (Shape){.buffer = BUFFER_OF_FLOAT_REGISTERS};
    if (floats.count)
        return (Shape){.result_count = 1, .results = {floats.scalar}};
    uint32_t words = placement_word_count(type);
    if (words > MOST_REGISTER_WORDS)
        return (Shape){.buffer = BUFFER_IN_OWN_REGISTER};
    Shape shape = {.result_count = words};
    for (uint32_t i = 0; i < words; i++)
        shape.results[i] = integer_scalar(type);
    return shape;
}

NativeLayout native_layout_aapcs64(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                   uint32_t count) {
    Placement placement = {.arena = arena, .loader = loader};
    for (uint32_t i = 0; i < count; i++) {
        Floats floats = floats_of(arguments[i]);
        if (floats.count)
            place_floats(&placement, (int32_t)i, arguments[i], floats);
        else
            place_integers(&placement, (int32_t)i, arguments[i]);
    }
    return placement_finish(&placement, shape_of_result(result, floats_of(result)));
}
