#include "metadata/empty.h"

#include "metadata/pe_format.h"

#include <string.h>

enum { TABLES, STRINGS, BLOBS, GUIDS, STREAM_COUNT };
static const char stream_names[STREAM_COUNT][12] = {"#~", "#Strings", "#Blob", "#GUID"};

/* Appends a little-endian number. */
static void put(Text *text, size_t size, uint64_t value) {
    text_append_bytes(text, &value, size);
}

static void pad(Text *text) {
    text_extend(text, align_up(text->size, 4) - text->size);
}

/* These two add to a heap, and put the index in the table being written. */
static void put_string(Text *streams, const char *string) {
    put(&streams[TABLES], 4, streams[STRINGS].size);
    text_append_bytes(&streams[STRINGS], string, strlen(string) + 1);
}

static void put_blob(Text *streams, Bytes blob) {
    enum { FOUR_BYTE_LENGTH = 0xC0 };
    put(&streams[TABLES], 4, blob.size ? streams[BLOBS].size : 0);
    put(&streams[BLOBS], 4, __builtin_bswap32((uint32_t)blob.size) | FOUR_BYTE_LENGTH);
    if (blob.size)
        text_append_bytes(&streams[BLOBS], blob.data, blob.size);
}

/* ECMA-335 II.24.2.6, with one row in each of three tables. */
static void write_streams(const MdEmptyAssembly *assembly, Text *streams) {
    enum { WIDE_STRINGS_AND_BLOBS = 0x05 };
    Text *tables = &streams[TABLES];
    uint64_t present = 1ULL << MD_TABLE_MODULE | 1ULL << MD_TABLE_TYPE_DEF | 1ULL << MD_TABLE_ASSEMBLY;
    text_append_bytes(tables, (uint8_t[]){0, 0, 0, 0, 2, 0, WIDE_STRINGS_AND_BLOBS, 1}, 8);
    put(tables, 8, present);
    put(tables, 8, UINT64_MAX); /* sorted */
    text_append_bytes(tables, (uint32_t[]){1, 1, 1}, 3 * sizeof(uint32_t));
    put(&streams[STRINGS], 1, 0);
    put(&streams[BLOBS], 1, 0);
    text_append_bytes(&streams[GUIDS], &assembly->mvid, sizeof assembly->mvid);

    put(tables, 2, 0); /* Module: generation, name, and three GUIDs */
    put_string(streams, assembly->module_name);
    put(tables, 6, 1);

    put(tables, 4, MD_TYPE_NOT_PUBLIC); /* TypeDef: flags, name, namespace, no parent, and empty lists */
    put_string(streams, "<Module>");
    put_string(streams, "");
    text_append_bytes(tables, (uint16_t[]){0, 1, 1}, 3 * sizeof(uint16_t));

    put(tables, 4, assembly->hash_algorithm); /* Assembly */
    text_append_bytes(tables, assembly->name.version, sizeof assembly->name.version);
    put(tables, 4, assembly->name.flags);
    put_blob(streams, assembly->name.public_key);
    put_string(streams, assembly->name.name);
    put_string(streams, assembly->name.culture);
}

static size_t stream_name_size(size_t stream) {
    return align_up(strlen(stream_names[stream]) + 1, 4);
}

/* ECMA-335 II.24.2.1. */
static void write_metadata(const MdEmptyAssembly *assembly, Text *out) {
    static const char version[12] = "v4.0.30319";
    Text streams[STREAM_COUNT] = {0};
    write_streams(assembly, streams);
    text_append_bytes(out, "BSJB\1\0\1\0\0\0\0", 12);
    put(out, 4, sizeof version);
    text_append_bytes(out, version, sizeof version);
    put(out, 2, 0);
    put(out, 2, STREAM_COUNT);

    size_t offset = out->size;
    for (size_t i = 0; i < STREAM_COUNT; i++)
        offset += 2 * sizeof(uint32_t) + stream_name_size(i);
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        pad(&streams[i]);
        put(out, 4, offset);
        put(out, 4, streams[i].size);
        text_append_bytes(out, stream_names[i], stream_name_size(i));
        offset += streams[i].size;
    }
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        text_append_bytes(out, streams[i].data, streams[i].size);
        text_free(&streams[i]);
    }
}

/* The file has one section, in which addresses equal offsets. */
typedef struct Headers {
    uint16_t dos_magic;
    uint8_t dos_header[PE_DOS_POINTER_OFFSET - sizeof(uint16_t)];
    uint32_t file_header_offset;
    PeFileHeader file;
    uint16_t magic;
    uint8_t optional[PE_DIRECTORIES_OFFSET_32 - sizeof(uint16_t)];
    MdDirectory directories[PE_DIRECTORY_COUNT];
    PeSection section;
    PeCliHeader cli;
} Headers;

void md_write_empty_assembly(const MdEmptyAssembly *assembly, Text *out) {
    Text metadata = {0};
    write_metadata(assembly, &metadata);
    uint32_t start = offsetof(Headers, cli);
    uint32_t size = (uint32_t)(sizeof(PeCliHeader) + metadata.size);
    Headers headers = {
        .dos_magic = PE_DOS_MAGIC,
        .file_header_offset = offsetof(Headers, file),
        .file = {.signature = PE_SIGNATURE,
                 .machine = PE_MACHINE_I386,
                 .section_count = 1,
                 .optional_header_size = offsetof(Headers, section) - offsetof(Headers, magic)},
        .magic = PE_MAGIC_32,
        .directories[PE_DIRECTORY_CLI] = {start, sizeof(PeCliHeader)},
        .section = {.name = ".text", .virtual_size = size, .rva = start, .raw_size = size, .raw_offset = start},
        .cli = {.size = sizeof(PeCliHeader),
                .metadata = {sizeof headers, (uint32_t)metadata.size},
                .flags = MD_CLI_IL_ONLY},
    };
    text_append_bytes(out, &headers, sizeof headers);
    text_append_bytes(out, metadata.data, metadata.size);
    text_free(&metadata);
}
