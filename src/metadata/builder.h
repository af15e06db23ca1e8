/* An image that grows, for Reflection.Emit. It is read through the same accessors as any other.
 *
 * Any thread may add to it while others read. A token keeps its meaning, and what an accessor has returned stays valid
 * and unchanged until md_close. Rows may be added in any order; a range lists them in the order of their adding. */
#pragma once

#include "metadata/body.h"
#include "metadata/identity.h"

/* The cells of one row, each as md_get would return it. Columns of other tables are ignored. */
typedef struct MdRow {
    uint32_t cells[MD_COLUMN_COUNT];
} MdRow;

/* MD_ROW([MD_MODULE_REF_NAME] = md_add_string(image, "libc")) */
#define MD_ROW(...) (&(const MdRow){.cells = {__VA_ARGS__}})

/* An assembly whose only type is <Module>. */
MdImage *md_create(const MdAssemblyName *name, uint32_t hash_algorithm, const char *module_name, MdGuid mvid);

/* Each returns an index into its heap, which holds equal entries once. */
uint32_t md_add_string(MdImage *image, const char *string);
uint32_t md_add_blob(MdImage *image, Bytes blob);
/* Returns 0 when the heap has outgrown what a token can address. */
MdToken md_add_user_string(MdImage *image, Bytes utf16);
/* Returns an RVA of `size` bytes that start with `data` and go on with zeros. Only that very RVA has a meaning. */
uint32_t md_add_data(MdImage *image, Bytes data, size_t size);
/* Returns an RVA. */
uint32_t md_add_body(MdImage *image, const MdBody *body);

/* For any table but those of md_add_member. */
MdToken md_add_row(MdImage *image, MdTable table, const MdRow *row);
/* A Field, MethodDef, Property or Event of a TypeDef, or a Param of a MethodDef. */
MdToken md_add_member(MdImage *image, MdToken owner, MdTable table, const MdRow *row);
/* Returns an equal row that was added in the same way, if there is one. Such rows must never change. */
MdToken md_add_unique_row(MdImage *image, MdTable table, const MdRow *row);
/* For a table that has at most one row for each key, as ClassLayout has for each type: adds that row or replaces it. */
void md_put_row(MdImage *image, MdTable table, const MdRow *row);
MdToken md_add_assembly_ref(MdImage *image, const MdAssemblyName *name);
/* Does nothing unless the row exists in the column's table. The column must not be one that rows are found by. */
void md_set(MdImage *image, MdToken token, MdColumn column, uint32_t value);
void md_add_flags(MdImage *image, MdToken token, MdColumn column, uint32_t flags);
