#include "ir/marshal/placement.h"

void placement_add(Placement *placement, PlacedList *list, int32_t argument, uint32_t offset, Scalar scalar) {
    ARRAY_PUSH(placement->arena, list, (Placed){{argument, offset}, scalar});
}

void placement_add_to_stack(Placement *placement, int32_t argument, NativeType type) {
    if (type.alignment > WORD_SIZE && placement->stack.count % 2)
        placement_add(placement, &placement->stack, NATIVE_PADDING, 0, SCALAR_INT64);
    for (uint32_t i = 0; i < placement_word_count(type); i++)
        placement_add(placement, &placement->stack, argument, i * WORD_SIZE, SCALAR_INT64);
}

void placement_use_up_integers(Placement *placement) {
    while (placement->integers.count < placement->loader->target->integer_argument_registers)
        placement_add(placement, &placement->integers, NATIVE_PADDING, 0, SCALAR_INT64);
}

void placement_use_up_floats(Placement *placement) {
    while (placement->floats.count < placement->loader->target->float_argument_registers)
        placement_add(placement, &placement->floats, NATIVE_PADDING, 0, SCALAR_FLOAT64);
}

NativeLayout placement_finish(Placement *placement, Shape shape) {
    if (placement->stack.count) {
        placement_use_up_integers(placement);
        placement_use_up_floats(placement);
    }
    PlacedList all = {0};
    if (shape.buffer)
        placement_add(placement, &all, NATIVE_RESULT_BUFFER, 0, SCALAR_INT64);
    const PlacedList *lists[] = {&placement->integers, &placement->floats, &placement->stack};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        ARRAY_EACH (placed, lists[i])
            ARRAY_PUSH(placement->arena, &all, *placed);

    shape.parameter_count = all.count;
    ShapeParameter *parameters = ARENA_ARRAY(placement->arena, ShapeParameter, all.count);
    NativePart *parts = ARENA_ARRAY(placement->arena, NativePart, all.count);
    for (uint32_t i = 0; i < all.count; i++) {
        parameters[i].scalar = all.items[i].scalar;
        parts[i] = all.items[i].part;
    }
    shape.parameters = parameters;
    return (NativeLayout){.shape = abi_intern_shape(placement->loader, shape),
                          .parts = parts,
                          .has_result_buffer = all.count && parts[0].argument == NATIVE_RESULT_BUFFER};
}
