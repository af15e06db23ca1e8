/* The parts of a PE file that kiln reads and writes (ECMA-335 II.25). The structs have the file's layout on a
 * little-endian host; copy into them, as the file need not be aligned. */
#pragma once

#include "metadata/internal.h"
#include "support/array.h"
#include "support/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are copied without swapping");

enum {
    PE_DOS_MAGIC = 0x5A4D,
    PE_DOS_HEADER_SIZE = 0x40,
    PE_DOS_POINTER_OFFSET = 0x3C,
    PE_SIGNATURE = 0x4550,
    PE_MAGIC_32 = 0x10B,
    PE_MAGIC_64 = 0x20B,
    PE_MACHINE_I386 = 0x14C,
    PE_MACHINE_X64 = 0x8664,
    PE_MACHINE_ARM64 = 0xAA64,
    /* Offsets into the optional header. The number of directories comes just before them. */
    PE_SECTION_ALIGNMENT_OFFSET = 32,
    PE_FILE_ALIGNMENT_OFFSET = 36,
    PE_IMAGE_SIZE_OFFSET = 56,
    PE_HEADERS_SIZE_OFFSET = 60,
    PE_SUBSYSTEM_OFFSET = 68,
    PE_DIRECTORIES_OFFSET_32 = 96,
    PE_DIRECTORIES_OFFSET_64 = 112,
    PE_DIRECTORY_RESOURCES = 2,
    PE_DIRECTORY_DEBUG = 6,
    PE_DIRECTORY_CLI = 14,
    PE_DIRECTORY_COUNT = 16,
    PE_DEBUG_CODE_VIEW = 2,
    PE_DEBUG_EMBEDDED_PDB = 17,
};

typedef struct PeFileHeader {
    uint32_t signature;
    uint16_t machine;
    uint16_t section_count;
    uint32_t timestamp;
    uint32_t symbol_table[2];
    uint16_t optional_header_size;
    uint16_t characteristics;
} PeFileHeader;

typedef struct PeSection {
    char name[8];
    uint32_t virtual_size;
    uint32_t rva;
    uint32_t raw_size;
    uint32_t raw_offset;
    uint32_t relocations_and_lines[3];
    uint32_t characteristics;
} PeSection;

typedef struct PeCliHeader {
    uint32_t size;
    uint16_t runtime_version[2];
    MdDirectory metadata;
    uint32_t flags;
    uint32_t entry_point;
    MdDirectory resources;
    MdDirectory strong_name;
    MdDirectory native_only[3];
    MdDirectory ready_to_run;
} PeCliHeader;

typedef struct PeDebugEntry {
    uint32_t characteristics;
    uint32_t timestamp;
    uint16_t version[2];
    uint32_t type;
    uint32_t size;
    uint32_t rva;
    uint32_t raw_offset;
} PeDebugEntry;

/* The data of a FieldRVA row; all the rest of its section when the size is not evident. */
Bytes md_field_data_extent(const MdImage *image, MdToken row);

#define EACH_COLUMN(column, table)                                \
    for (MdColumn column = 0; column < MD_COLUMN_COUNT; column++) \
        if (md_column_table(column) == (table))

typedef ARRAY(uint32_t) MdCells;

/* The metadata of a new file. */
typedef struct MdContent {
    const MdImage *image; /* gives the versions and the GUIDs */
    const MdCells *cells; /* by column, as the file will store them */
    Bytes strings;
    Bytes blobs;
    Bytes user_strings;
    bool is_pruned;
} MdContent;

/* Fills an empty `out` with the root and its streams, padded to four bytes. */
void md_write_metadata(const MdContent *content, Text *out);

/* A section that takes the place of all but the CLI header and the debug data. */
typedef struct MdReplacement {
    uint32_t rva; /* from md_free_rva */
    Bytes section;
    MdDirectory metadata;
    MdDirectory resources;
} MdReplacement;

uint32_t md_free_rva(const MdImage *image);
void md_write_replaced(const MdImage *image, const MdReplacement *replacement, Text *out);

/* False past the last entry of the debug directory. */
bool md_debug_entry(const MdImage *image, uint32_t index, PeDebugEntry *out);
