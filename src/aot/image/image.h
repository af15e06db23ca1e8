/* The image: everything in an executable but compiled code and the runtime. Private to this folder.
 *
 * It is built in two steps. The first collects what compiled code refers to, closed over what those things refer to,
 * and lays out the dictionaries; the second writes it. Both follow the order of the code, so the result depends on no
 * address and no hash table's order. */
#pragma once

#include "aot/compilation.h"
#include "aot/image/assembly.h"
#include "aot/output/contents.h"
#include "codegen/symbols.h"
#include "runtime/image_format.h"

/* A set that remembers its order. */
typedef struct Collection {
    Map by_key;
    ARRAY(void *) items;
} Collection;

typedef struct DictionaryEntry {
    Lookup lookup;
    uint32_t index; /* among its owner's own entries */
} DictionaryEntry;

typedef struct ImageWriter {
    Compilation *compilation;
    Arena *arena;
    Assembly assembly;

    Collection types;      /* Type */
    Collection methods;    /* Method */
    Collection stubs;      /* canonical Methods that are referred to and not compiled */
    Collection statics;    /* Type */
    Collection literals;   /* IrHandle */
    Collection field_data; /* IrHandle */
    Collection counters;   /* IrHandle */
    Collection lookups;    /* DictionaryEntry */
    Map own_entry_counts;  /* by canonical Type or Method */
    Map interface_calls;   /* Method, by definition_hash: those that compiled code calls, unless generic */
    Map type_lists;        /* the symbols of those that are written, by the hash of their types */
    uint32_t slot_stub_count;
    Method *main; /* NULL unless it is compiled */

    ARRAY(uint32_t) key_words;
    Map keys; /* by Type or Method */
    Contents files;
} ImageWriter;

/* False when the key is there already. */
bool collection_add(Arena *arena, Collection *collection, uint64_t key, void *item);

/* collect.c */
void image_collect(ImageWriter *writer);
bool image_is_compiled(const ImageWriter *writer, const Method *canonical);
/* The canonical method that a virtual call enters for `target`; NULL unless it is compiled and needs only the object.
 */
Method *image_compiled_for_object(const ImageWriter *writer, Method *target);
uint32_t image_type_dictionary_size(const ImageWriter *writer, const Type *type);
uint32_t image_method_dictionary_size(const ImageWriter *writer, Method *method);

/* answers.c */
/* Returns the table's symbol. */
const char *image_write_answers(ImageWriter *writer, uint64_t *capacity);

/* files.c */
/* Its place in Program.modules. It is embedded from then on: compiled code may have found it by name alone. */
uint32_t image_module_index(const ImageWriter *writer, Module *module);
/* Comes after all that names a module. */
MUST_USE bool image_write_program(ImageWriter *writer, const char *image_symbol, Error *error);
#define IMAGE_MODULES_SYMBOL "kiln.modules"

/* contents.c */
void image_write_contents(ImageWriter *writer, const char *end_of_code);

/* no_interpreter.c */
void image_warn_of_missing_code(const ImageWriter *writer);

/* types.c */
void image_write_types(ImageWriter *writer);
void image_write_methods(ImageWriter *writer);
#define IMAGE_BLANK_VTABLE_SYMBOL "kiln.blank.vtable"
#define IMAGE_SLOT_STUB_FORMAT "kiln.slot.%u"
