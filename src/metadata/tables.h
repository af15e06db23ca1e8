/* How the rows of the tables relate. Total, as in image.h: what is absent or damaged is 0 or an empty range.
 * Nothing here allocates, and a search takes logarithmic time unless it says otherwise. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

/* Rows of one table. Read them with md_range_at or MD_EACH: in an unoptimised image they need not be consecutive. */
typedef struct MdRange {
    const MdImage *image;
    MdTable table;
    uint32_t start;
    uint32_t count;
    bool is_indirect;
    const uint32_t *order; /* when it is indirect: rows by position, or NULL for a table of pointers */
} MdRange;

/* `index` counts from 0. Returns 0 past the end. */
MdToken md_range_at(MdRange range, uint32_t index);

/* Declares `token`, and gives it each row in turn. `break` and `continue` work. */
#define MD_EACH(token, range)                                                              \
    for (MdRange token##_range = (range); token##_range.image; token##_range.image = NULL) \
        for (MdToken token##_index = 0, token; (token = md_range_at(token##_range, token##_index)); token##_index++)

MdRange md_all_rows(const MdImage *image, MdTable table);

MdRange md_fields(const MdImage *image, MdToken type);
MdRange md_methods(const MdImage *image, MdToken type);
MdRange md_params(const MdImage *image, MdToken method);
/* `index` counts from 0, without `this`. "" when it has none. */
const char *md_parameter_name(const MdImage *image, MdToken method, uint32_t index);
/* Linear in the number of types that have any. */
MdRange md_properties(const MdImage *image, MdToken type);
MdRange md_events(const MdImage *image, MdToken type);
/* The TypeDef of a MethodDef, Field, Property or Event, or the MethodDef of a Param. */
MdToken md_owner(const MdImage *image, MdToken member);

MdRange md_interface_impls(const MdImage *image, MdToken type);
MdRange md_method_impls(const MdImage *image, MdToken type);
MdRange md_custom_attributes(const MdImage *image, MdToken parent);
/* Of a TypeDef or a MethodDef. */
MdRange md_generic_params(const MdImage *image, MdToken owner);
/* GenericParamConstraint rows. */
MdRange md_generic_constraints(const MdImage *image, MdToken generic_param);
/* MethodSemantics rows of a Property or an Event. */
MdRange md_method_semantics(const MdImage *image, MdToken association);

/* Each returns a row of the table that it is named for. */
MdToken md_class_layout(const MdImage *image, MdToken type);
MdToken md_field_layout(const MdImage *image, MdToken field);
MdToken md_field_rva(const MdImage *image, MdToken field);
MdToken md_impl_map(const MdImage *image, MdToken method);
MdToken md_constant(const MdImage *image, MdToken parent);
MdToken md_field_marshal(const MdImage *image, MdToken parent);

/* The TypeDef that `type` is nested in. A damaged image may nest types in a circle. */
MdToken md_enclosing_type(const MdImage *image, MdToken type);
/* The first TypeDef nested directly in `type` after `previous`, which starts as 0. Linear. */
MdToken md_next_nested_type(const MdImage *image, MdToken type, MdToken previous);

/* The initial value of a field that has an RVA; its type gives the size. `data` is NULL unless all is in the file. */
Bytes md_field_data(const MdImage *image, MdToken field, size_t size);

/* A literal field's value, extended with zeros. False unless it has one of `size` bytes, which is at most 8. */
bool md_constant_bits(const MdImage *image, MdToken field, size_t size, uint64_t *bits);

/* What a P/Invoke calls. */
typedef struct MdImport {
    MdToken method;
    const char *library;
    const char *symbol;
} MdImport;

/* Of an ImplMap row. */
MdImport md_import(const MdImage *image, MdToken row);

typedef struct MdTypeName {
    const char *namespace_name;
    const char *name;
} MdTypeName;

/* Of a TypeDef, TypeRef or ExportedType; both are "" for any other token. */
MdTypeName md_type_name(const MdImage *image, MdToken type);
/* Namespace.Name */
void md_append_type_name(Text *text, MdTypeName name);
/* Whether md_prune has left this TypeDef as a blank row. */
bool md_type_is_trimmed(const MdImage *image, MdToken type);
/* The full name of a TypeDef, with `separator` before each nested name. */
void md_append_type_path(Text *text, const MdImage *image, MdToken type, char separator);
/* The ManifestResource row with this name. Linear. */
MdToken md_find_resource(const MdImage *image, const char *name);
