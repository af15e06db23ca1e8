#include "trim/xml.h"

#include "support/text.h"

#include <expat.h>
#include <limits.h>
#include <string.h>

typedef struct Builder {
    Arena *arena;
    XmlElement *current;
    Text text; /* since the last element opened */
} Builder;

static void open_element(void *context, const char *name, const char **attributes) {
    Builder *builder = context;
    XmlElement *element = ARENA_NEW(builder->arena, XmlElement);
    *element = (XmlElement){.name = arena_string(builder->arena, name), .parent = builder->current};
    for (; *attributes; attributes++)
        ARRAY_PUSH(builder->arena, &element->attributes, arena_string(builder->arena, *attributes));
    ARRAY_PUSH(builder->arena, &builder->current->children, element);
    builder->current = element;
    text_truncate(&builder->text, 0);
}

static void add_text(void *context, const char *text, int length) {
    text_append_bytes(&((Builder *)context)->text, text, (size_t)length);
}

static void close_element(void *context, UNUSED const char *name) {
    Builder *builder = context;
    if (builder->text.size && !builder->current->children.count)
        builder->current->text = arena_string(builder->arena, builder->text.data);
    builder->current = builder->current->parent;
}

const XmlElement *xml_parse(Arena *arena, Bytes document, Error *error) {
    XmlElement *top = ARENA_NEW(arena, XmlElement);
    Builder builder = {.arena = arena, .current = top};
    XML_Parser parser = XML_ParserCreate(NULL);
    ASSERT(parser);
    XML_SetUserData(parser, &builder);
    XML_SetElementHandler(parser, open_element, close_element);
    XML_SetCharacterDataHandler(parser, add_text);
    bool is_whole =
        XML_Parse(parser, (const char *)document.data, (int)MIN(document.size, INT_MAX), true) == XML_STATUS_OK;
    if (!is_whole)
        error_set(error, ERROR_BAD_PROJECT, "line %lu: %s", XML_GetCurrentLineNumber(parser),
                  XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    text_free(&builder.text);
    return is_whole ? top->children.items[0] : NULL;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (uint32_t i = 0; i + 1 < element->attributes.count; i += 2)
        if (!strcmp(element->attributes.items[i], name))
            return element->attributes.items[i + 1];
    return NULL;
}
