/* An XML document as a tree of elements. */
#pragma once

#include "support/array.h"
#include "support/error.h"

typedef struct XmlElement {
    const char *name;
    const char *text;               /* NULL if it has none, or has children */
    ARRAY(const char *) attributes; /* names and values in turn */
    ARRAY(struct XmlElement *) children;
    struct XmlElement *parent;
} XmlElement;

/* The root, in `arena`. NULL on failure. */
MUST_USE const XmlElement *xml_parse(Arena *arena, Bytes document, Error *error);
/* NULL when it is absent. */
const char *xml_attribute(const XmlElement *element, const char *name);
