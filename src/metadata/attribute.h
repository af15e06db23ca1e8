/* Custom attributes, found by name and read without loading any type (ECMA-335 II.23.3). */
#pragma once

#include "metadata/reader.h"
#include "metadata/tables.h"

/* The TypeDef or TypeRef whose constructor a CustomAttribute row calls; for a generic attribute, its definition. */
MdToken md_attribute_type(const MdImage *image, MdToken attribute);
bool md_attribute_is(const MdImage *image, MdToken attribute, const char *namespace_name, const char *name);
/* The first such CustomAttribute row of `parent`, or 0. */
MdToken md_find_attribute(const MdImage *image, MdToken parent, const char *namespace_name, const char *name);

/* A reader at the first fixed argument; it has failed if the prolog is wrong. After the fixed arguments come the
 * number of named ones, as a u16, and those. */
MdReader md_attribute_arguments(const MdImage *image, MdToken attribute);
/* A string or a type's name: UTF-8 with no terminator. `data` is NULL for null. */
Bytes md_read_attribute_string(MdReader *reader);

typedef struct MdNamedArgument {
    Bytes name;
    MdElementType type; /* MD_ELEMENT_SZARRAY for any array */
    MdReader value;     /* at the value, which for an array starts with a u32 count, or all ones for null */
} MdNamedArgument;

/* Reads one named argument and steps past it. An enum is taken to be 32 bits wide, as all are that the runtime's own
 * attributes use. */
bool md_read_named_argument(MdReader *reader, MdNamedArgument *out);
/* Looks for one by name; `reader` is just after the fixed arguments. */
bool md_find_named_argument(MdReader reader, const char *name, MdNamedArgument *out);
