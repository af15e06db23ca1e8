/* Microsoft's "x64 calling convention". Each argument takes one position, which LLVM and call_send give a register or a
 * word of the stack, so the Shape lists them in order. */
#include "ir/marshal/placement.h"

/* Whatever its members are. */
static bool travels_as_integer(NativeType type) {
    return type.struct_size <= WORD_SIZE && (type.struct_size & (type.struct_size - 1)) == 0;
}

static Scalar carrier_of(NativeType type) {
    return type.struct_size ? SCALAR_INT64 : placement_widened(type.scalar);
}

NativeLayout native_layout_windows_x64(Arena *arena, Loader *loader, NativeType result, const NativeType *arguments,
                                       uint32_t count) {
    Placement placement = {.arena = arena, .loader = loader};
    if (!travels_as_integer(result))
        placement_add(&placement, &placement.integers, NATIVE_RESULT_BUFFER, 0, SCALAR_INT64);
    for (uint32_t i = 0; i < count; i++)
        placement_add(&placement, &placement.integers, (int32_t)i,
                      travels_as_integer(arguments[i]) ? 0 : NATIVE_ADDRESS_OF_COPY, carrier_of(arguments[i]));
    Shape shape = {0};
    if (placement_word_count(result))
        shape = (Shape){.result_count = 1, .results = {carrier_of(result)}};
    return placement_finish(&placement, shape);
}
