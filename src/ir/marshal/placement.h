/* What the C conventions that have separate integer and float registers share. The Shape lists the integer registers,
 * then the float registers, then the words of the stack. When there are such words the registers are all filled, which
 * is what sends the words there. */
#pragma once

#include "ir/marshal/native_layout.h"

enum { WORD_SIZE = 8 };

typedef struct Placed {
    NativePart part;
    Scalar scalar;
} Placed;

typedef ARRAY(Placed) PlacedList;

typedef struct Placement {
    Arena *arena;
    Loader *loader;
    PlacedList integers, floats, stack;
} Placement;

/* Small integers travel as 32 bits, since C does not promise to extend them. */
static inline Scalar placement_widened(Scalar scalar) {
    return scalar_size(scalar) < sizeof(int32_t) ? SCALAR_INT32 : scalar;
}

static inline uint32_t placement_word_count(NativeType type) {
    return type.struct_size ? (type.struct_size + WORD_SIZE - 1) / WORD_SIZE : type.scalar != SCALAR_NONE;
}

void placement_add(Placement *placement, PlacedList *list, int32_t argument, uint32_t offset, Scalar scalar);
void placement_add_to_stack(Placement *placement, int32_t argument, NativeType type);
/* These pad the registers of one kind, so that no later argument gets one. */
void placement_use_up_integers(Placement *placement);
void placement_use_up_floats(Placement *placement);
/* `shape` has the results. One that has a `buffer` gets that as its first parameter. */
NativeLayout placement_finish(Placement *placement, Shape shape);
