/* What the files of this folder share. Other folders use the accessors. */
#pragma once

#include "metadata/image.h"
#include "metadata/packed.h"
#include "metadata/reader.h"
#include "metadata/tables.h"

enum { MD_MAX_COLUMNS = 9 }; /* of one table */

typedef struct MdBuilder MdBuilder;

typedef struct MdTableData {
    const uint8_t *rows;
    uint32_t count;
    uint32_t row_size;
    uint32_t *order; /* the rows in the order of their key, where the file does not keep them so; otherwise NULL */
} MdTableData;

typedef struct MdColumnPlace {
    uint8_t offset;
    uint8_t width;
} MdColumnPlace;

/* A data directory of the PE or CLI header. */
typedef struct MdDirectory {
    uint32_t rva;
    uint32_t size;
} MdDirectory;

/* When the file is packed, its addresses here are those of the view, and only md_reach makes them readable. */
struct MdImage {
    Packed *packed; /* or NULL */
    Bytes file;
    Bytes sections; /* the section table */
    MdDirectory cli_directory;
    MdDirectory debug_directory;
    MdDirectory metadata_directory;
    MdDirectory resources_directory;
    MdDirectory ready_to_run_directory; /* empty unless it is such an image */
    MdDirectory windows_resources_directory;
    uint16_t subsystem;
    MdToken entry_point;
    MdHeaders headers;
    Bytes metadata;
    Bytes strings; /* empty, or ends in a zero byte */
    Bytes user_strings;
    Bytes blobs;
    Bytes guids;
    Bytes pdb_stream;
    MdTableData tables[MD_TABLE_COUNT];
    MdColumnPlace columns[MD_COLUMN_COUNT];
    MdBuilder *builder; /* NULL unless the image grows */
};

/* The readable form of a part of the file. It may lie elsewhere. */
static inline Bytes md_reach(const MdImage *image, Bytes part) {
    if (image->packed && part.size)
        part.data = packed_read(image->packed, (size_t)(part.data - image->packed->view.data), part.size);
    return part;
}

/* As md_reach, for at most `size` bytes from the start. */
static inline Bytes md_reach_start(const MdImage *image, Bytes part, size_t size) {
    return md_reach(image, (Bytes){part.data, MIN(part.size, size)});
}

/* The part of the file from `rva` to the end of its section, not yet reached. */
Bytes md_rva_part(const MdImage *image, uint32_t rva);
/* Likewise. `data` is NULL unless all of it is in the file. */
Bytes md_directory_part(const MdImage *image, MdDirectory directory);

/* Reads a metadata root, not yet reached, into `image`. */
MUST_USE bool md_load_metadata(MdImage *image, Bytes metadata, Error *error);
/* md_directory_part, reached. */
Bytes md_directory_bytes(const MdImage *image, MdDirectory directory);

enum { MD_ROOT_SIGNATURE = 0x424A5342 };
/* An empty stream that marks the work of md_prune. */
#define MD_PRUNED_STREAM "#Pruned"

/* Places the columns of an image that has only its row counts. Returns the HeapSizes byte of its table stream. */
uint8_t md_lay_out(MdImage *image, size_t strings_size, size_t guids_size, size_t blobs_size);
/* The rows that a LIST column of `owner` gives. */
MdRange md_list(const MdImage *image, MdToken owner, MdColumn list);

typedef enum MdHolds { MD_HOLDS_NUMBER, MD_HOLDS_STRING, MD_HOLDS_BLOB, MD_HOLDS_TOKEN } MdHolds;

MdHolds md_column_holds(MdColumn column);
MdTable md_column_table(MdColumn column);
/* The table that a ROW or LIST column points into. */
MdTable md_column_target(MdColumn column);
/* A column as the file stores it. `row` must exist. */
uint32_t md_get_raw(const MdImage *image, uint32_t row, MdColumn column);
/* How a ROW or CODED column would store `token`; 0 when it cannot. */
uint32_t md_encode_token(MdColumn column, MdToken token);
/* How any column would store what md_get returns. */
uint32_t md_encode_cell(MdColumn column, uint32_t value);
/* The column that the table's rows are found by, or MD_COLUMN_COUNT. */
MdColumn md_key_column(MdTable table);

/* How an image that grows answers what a file answers by its layout. */
MdRange md_builder_group(const MdImage *image, MdTable table, MdToken owner_or_key);
MdToken md_builder_owner(MdBuilder *builder, MdToken member);
Bytes md_builder_data(MdBuilder *builder, uint32_t rva);
void md_builder_free(MdBuilder *builder);
