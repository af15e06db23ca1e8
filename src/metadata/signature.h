/* The grammar of signatures (ECMA-335 II.23.2). Each function returns false, and fails the reader, on bad input. */
#pragma once

#include "metadata/flags.h"
#include "metadata/reader.h"

/* How deeply types may nest in one signature. Code that recurses over a signature stops here. */
enum { MD_MAX_SIGNATURE_DEPTH = 256 };
enum { MD_MAX_ARRAY_RANK = 32 };

typedef struct MdMethodHeader {
    uint8_t convention; /* MD_SIGNATURE_... */
    uint32_t generic_count;
    uint32_t parameter_count; /* never more than the bytes that remain */
} MdMethodHeader;

/* Reads the start of a method or property signature, and leaves the reader at the return type. */
bool md_read_method_header(MdReader *reader, MdMethodHeader *out);
/* Reads what follows the element type of MD_ELEMENT_ARRAY. Sizes and lower bounds are no part of a type. */
bool md_read_array_shape(MdReader *reader, uint32_t *rank);
/* Steps over any custom modifiers. */
bool md_skip_modifiers(MdReader *reader);
/* Steps over one type, with the modifiers, `pinned` or sentinel before it. */
bool md_skip_type(MdReader *reader);

/* The size of a bool, a char or a number of fixed width; 0 for any other element type. */
size_t md_primitive_size(MdElementType element);
