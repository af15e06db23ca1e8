/* A .NET module: a PE file, ReadyToRun or not, and its metadata. Input is untrusted.
 *
 * Opening reads only headers, since executables open their assemblies at start-up. So the accessors are total: a row,
 * heap index or address that is out of range, or a token of another table than the column's, yields 0, "" or empty
 * Bytes. What they return borrows from the file's bytes. Any thread may read an image, and only one from builder.h
 * ever changes. */
#pragma once

#include "metadata/flags.h"
#include "metadata/token.h"
#include "support/error.h"

typedef struct MdImage MdImage;

enum { MD_MAX_FILE_SIZE = 1 << 30 };

typedef struct MdGuid {
    uint8_t bytes[16];
} MdGuid;

/* Borrows `file` until md_close. On failure returns NULL with ERROR_BAD_IMAGE, whose message says what is wrong
 * without naming the file. */
MUST_USE MdImage *md_open(Bytes file, Error *error);
/* The same for a file in the format of packed.h. Accessors inflate what they return, and no more. */
MUST_USE MdImage *md_open_packed(const uint8_t *packed, Error *error);
void md_close(MdImage *image);
Bytes md_file_bytes(const MdImage *image);
/* The metadata root and its streams. */
Bytes md_metadata_bytes(const MdImage *image);

uint32_t md_row_count(const MdImage *image, MdTable table);
/* Whether the token names a row that exists, or a whole user string. */
bool md_is_valid(const MdImage *image, MdToken token);

/* One column of one row, decoded as schema.h says. A token that it returns may be invalid. */
uint32_t md_get(const MdImage *image, MdToken token, MdColumn column);
/* UTF-8, and never NULL. */
const char *md_get_string(const MdImage *image, MdToken token, MdColumn column);
/* Without the length prefix. */
Bytes md_get_blob(const MdImage *image, MdToken token, MdColumn column);
/* The blob at an index into the #Blob heap. */
Bytes md_blob(const MdImage *image, uint32_t index);
/* The operand of `ldstr`: size / 2 UTF-16 units, which need not be aligned. `data` is NULL when the token is invalid.
 */
Bytes md_user_string(const MdImage *image, MdToken token);

/* The bytes of the file from `rva` to the end of its section. */
Bytes md_rva_bytes(const MdImage *image, uint32_t rva);
/* The content of a ManifestResource row. `data` is NULL when it is damaged, or lives in another file. */
Bytes md_resource_bytes(const MdImage *image, MdToken resource);
/* A section of a ReadyToRun image, by its number in the header. Empty when there is none. */
Bytes md_ready_to_run_section(const MdImage *image, uint32_t type);

/* The MethodDef of `Main`, or 0 in a library. */
MdToken md_entry_point(const MdImage *image);
MdGuid md_mvid(const MdImage *image);

/* For a ReadyToRun image these describe the IL assembly that it was made from. */
typedef struct MdHeaders {
    const char *runtime_version; /* "v4.0.30319" */
    uint32_t cli_flags;          /* MD_CLI_... */
    uint16_t machine;            /* of the COFF header */
    uint8_t tables_major_version;
    uint8_t tables_minor_version;
    bool is_pe32_plus;
    bool is_ready_to_run;
    bool is_pruned; /* see prune.h */
} MdHeaders;

const MdHeaders *md_headers(const MdImage *image);
