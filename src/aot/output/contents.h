/* Where an executable's bytes went. The compiler leaves a short table in it, which needs no symbols to read. */
#pragma once

#include "metadata/image.h"
#include "runtime/image_format.h"
#include "support/array.h"
#include "support/error.h"

#define CONTENT_KINDS(X)                             \
    X(CODE, "Compiled methods")                      \
    X(ASSEMBLY, "Metadata, IL and resources")        \
    X(SYMBOLS, "PDBs")                               \
    X(LIBRARY, "Native libraries")                   \
    X(RUNTIME, "Runtime code")                       \
    X(DATA, "Prebuilt types, statics and literals")  \
    X(CONSTANTS, "Constants and look-up tables")     \
    X(UNWINDING, "Unwinding tables")                 \
    X(RELOCATIONS, "Relocations")                    \
    X(DEBUG, "Native symbols and debug information") \
    X(OTHER, "Headers and padding")

#define AS_ENUM(id, name) CONTENT_##id,
typedef enum ContentKind { CONTENT_KINDS(AS_ENUM) CONTENT_KIND_COUNT } ContentKind;
#undef AS_ENUM

#define CONTENTS_SECTION "kiln_contents"
/* A PE file has room for eight letters. */
#define COFF_CONTENTS_SECTION "kiln_toc"
#define COFF_FILES_SECTION "kiln_fil"

/* The section is a count, that many rows, and their names. Code rows ascend, and each runs to the next: the last has
 * no assembly, and only ends the one before. */
typedef struct ContentRow {
    uint32_t kind;
    union {
        uint32_t size;
        Relative start; /* of code */
    };
    uint32_t assembly; /* offsets into the names, of which the first is empty */
    uint32_t name_space;
} ContentRow;

typedef struct ContentItem {
    ContentKind kind;
    const char *assembly;   /* or native library; "" when it has none */
    const char *name_space; /* of compiled methods */
    uint64_t size;
} ContentItem;

typedef ARRAY(ContentItem) Contents;

/* The sizes add up to the file's, which is untrusted. Names borrow from it, and the list lives in `arena`. */
MUST_USE bool contents_read(Bytes executable, Arena *arena, Contents *contents, Error *error);
const char *content_kind_name(ContentKind kind);
/* The one that a TypeDef's methods count for, which for a nested type is the outermost type's. */
const char *contents_namespace(const MdImage *metadata, MdToken type);

typedef enum ContentKey { CONTENT_BY_KIND, CONTENT_BY_ASSEMBLY, CONTENT_BY_NAMESPACE } ContentKey;

typedef struct ContentTotal {
    const char *name;
    uint64_t size;
    uint64_t code_size; /* how much of that is compiled methods */
} ContentTotal;

typedef ARRAY(ContentTotal) ContentTotals;

/* The largest first. What has no such key is left out. */
ContentTotals contents_total(const Contents *contents, ContentKey key, Arena *arena);
