/* Everything that is kept stays at its RVA, so no table is rewritten: the kept ranges are gathered, near ones are
 * grouped, and each group becomes a section. */
#include "metadata/strip.h"

#include "metadata/body.h"
#include "metadata/pe_format.h"
#include "metadata/signature.h"
#include "metadata/tables.h"
#include "support/array.h"

#include <string.h>

enum {
    SECTION_ALIGNMENT = 0x1000,
    FILE_ALIGNMENT = 0x200,
    /* A wider gap starts a new section. Two pages, so that sections never share one. */
    MAX_GAP = 2 * SECTION_ALIGNMENT,
    READABLE_DATA = 0x40000040,
    LARGE_ADDRESS_AWARE_DLL = 0x2022,
};

_Static_assert(FILE_ALIGNMENT % MD_STRIP_ALIGNMENT == 0, "an RVA and its file offset must be aligned alike");

typedef struct Kept {
    uint32_t rva;
    Bytes bytes;
} Kept;

typedef struct Stripper {
    const MdImage *image;
    const MdReplacement *replacement; /* or NULL */
    ARRAY(Kept) kept;
    ARRAY(PeSection) sections;
    Text *out;
} Stripper;

static void keep(Stripper *stripper, uint32_t rva, Bytes bytes) {
    if (bytes.size)
        ARRAY_PUSH(NULL, &stripper->kept, (Kept){rva, bytes});
}

static void keep_directory(Stripper *stripper, MdDirectory directory) {
    keep(stripper, directory.rva, md_directory_bytes(stripper->image, directory));
}

/* Compilers type their data as a number, or as an empty struct with a size. 0 for anything else. */
static size_t evident_field_size(const MdImage *image, MdToken field) {
    MdReader reader = md_reader(md_get_blob(image, field, MD_FIELD_SIGNATURE));
    md_read_u8(&reader);
    md_skip_modifiers(&reader);
    uint8_t element = md_read_u8(&reader);
    if (element != MD_ELEMENT_VALUETYPE)
        return md_primitive_size(element);
    MdToken type = md_read_type_token(&reader);
    return md_fields(image, type).count ? 0 : md_get(image, md_class_layout(image, type), MD_CLASS_LAYOUT_CLASS_SIZE);
}

Bytes md_field_data_extent(const MdImage *image, MdToken row) {
    Bytes data = md_rva_bytes(image, md_get(image, row, MD_FIELD_RVA_RVA));
    size_t size = evident_field_size(image, md_get(image, row, MD_FIELD_RVA_FIELD));
    return (Bytes){data.data, size ? MIN(data.size, size) : data.size};
}

/* Hand-written IL may read past a field, so its data is cut to size only where native code follows it. */
static void keep_field_data(Stripper *stripper) {
    const MdImage *image = stripper->image;
    MD_EACH (row, md_all_rows(image, MD_TABLE_FIELD_RVA)) {
        uint32_t rva = md_get(image, row, MD_FIELD_RVA_RVA);
        keep(stripper, rva,
             image->headers.is_ready_to_run ? md_field_data_extent(image, row) : md_rva_bytes(image, rva));
    }
}

static int compare_kept(const void *a, const void *b) {
    uint32_t left = ((const Kept *)a)->rva, right = ((const Kept *)b)->rva;
    return ORDER(left, right);
}

static void keep_headers(Stripper *stripper) {
    const MdImage *image = stripper->image;
    keep_directory(stripper, image->cli_directory);
    keep_directory(stripper, image->debug_directory);
    PeDebugEntry entry;
    for (uint32_t i = 0; md_debug_entry(image, i, &entry); i++)
        keep_directory(stripper, (MdDirectory){entry.rva, entry.size});
}

static void keep_contents(Stripper *stripper) {
    const MdImage *image = stripper->image;
    keep_directory(stripper, image->metadata_directory);
    keep_directory(stripper, image->resources_directory);
    MD_EACH (method, md_all_rows(image, MD_TABLE_METHOD_DEF)) {
        uint32_t rva = md_get(image, method, MD_METHOD_DEF_RVA);
        MdBody body;
        Error damage; /* reported when the method is needed */
        if (rva && md_method_body(image, method, &body, &damage))
            keep(stripper, rva, body.whole);
    }
    keep_field_data(stripper);
}

static void gather(Stripper *stripper) {
    keep_headers(stripper);
    if (stripper->replacement)
        keep(stripper, stripper->replacement->rva, stripper->replacement->section);
    else
        keep_contents(stripper);
    ASSERT(stripper->kept.items);
    ARRAY_SORT(&stripper->kept, compare_kept);
}

static void group_into_sections(Stripper *stripper) {
    uint32_t end = 0;
    ARRAY_EACH (kept, &stripper->kept) {
        if (!stripper->sections.count || kept->rva > end + MAX_GAP) {
            uint32_t rva = kept->rva - kept->rva % SECTION_ALIGNMENT;
            ARRAY_PUSH(NULL, &stripper->sections,
                       (PeSection){.name = ".text", .rva = rva, .characteristics = READABLE_DATA});
        }
        end = MAX(end, kept->rva + (uint32_t)kept->bytes.size);
        PeSection *section = &ARRAY_LAST(&stripper->sections);
        section->virtual_size = end - section->rva;
        section->raw_size = (uint32_t)align_up(section->virtual_size, FILE_ALIGNMENT);
    }
}

static void put(Stripper *stripper, size_t offset, const void *data, size_t size) {
    ASSERT(offset + size <= stripper->out->size);
    memcpy(stripper->out->data + offset, data, size);
}

static void put_u32(Stripper *stripper, size_t offset, size_t value) {
    put(stripper, offset, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

/* 0 when the address was not kept. */
static size_t new_offset(const Stripper *stripper, uint32_t rva) {
    ARRAY_EACH (section, &stripper->sections) {
        if (rva >= section->rva && rva - section->rva < section->virtual_size)
            return section->raw_offset + (rva - section->rva);
    }
    return 0;
}

/* Also places the sections, and sizes the output to hold them. */
static void write_headers(Stripper *stripper) {
    const MdImage *image = stripper->image;
    bool is_wide = image->headers.is_pe32_plus;
    size_t optional = PE_DOS_HEADER_SIZE + sizeof(PeFileHeader);
    size_t directories = optional + (is_wide ? PE_DIRECTORIES_OFFSET_64 : PE_DIRECTORIES_OFFSET_32);
    size_t section_table = directories + PE_DIRECTORY_COUNT * sizeof(MdDirectory);
    size_t table_size = stripper->sections.count * sizeof(PeSection);
    size_t headers_size = align_up(section_table + table_size, FILE_ALIGNMENT);
    size_t file_size = headers_size, image_size = 0;
    ARRAY_EACH (section, &stripper->sections) {
        section->raw_offset = (uint32_t)file_size;
        file_size += section->raw_size;
        image_size = align_up(section->rva + section->virtual_size, SECTION_ALIGNMENT);
    }
    text_truncate(stripper->out, 0);
    text_extend(stripper->out, file_size);

    PeFileHeader header = {.signature = PE_SIGNATURE,
                           .machine = image->headers.machine,
                           .section_count = (uint16_t)stripper->sections.count,
                           .optional_header_size = (uint16_t)(section_table - optional),
                           .characteristics = LARGE_ADDRESS_AWARE_DLL};
    put_u32(stripper, 0, PE_DOS_MAGIC);
    put_u32(stripper, PE_DOS_POINTER_OFFSET, PE_DOS_HEADER_SIZE);
    put(stripper, PE_DOS_HEADER_SIZE, &header, sizeof header);
    put_u32(stripper, optional, is_wide ? PE_MAGIC_64 : PE_MAGIC_32);
    put_u32(stripper, optional + PE_SECTION_ALIGNMENT_OFFSET, SECTION_ALIGNMENT);
    put_u32(stripper, optional + PE_FILE_ALIGNMENT_OFFSET, FILE_ALIGNMENT);
    put_u32(stripper, optional + PE_IMAGE_SIZE_OFFSET, image_size);
    put_u32(stripper, optional + PE_HEADERS_SIZE_OFFSET, headers_size);
    put_u32(stripper, directories - sizeof(uint32_t), PE_DIRECTORY_COUNT);
    put(stripper, directories + PE_DIRECTORY_DEBUG * sizeof(MdDirectory), &image->debug_directory, sizeof(MdDirectory));
    put(stripper, directories + PE_DIRECTORY_CLI * sizeof(MdDirectory), &image->cli_directory, sizeof(MdDirectory));
    put(stripper, section_table, stripper->sections.items, table_size);
}

/* Ranges may overlap, and each byte is copied once. */
static void copy_kept(Stripper *stripper) {
    uint32_t done = 0;
    ARRAY_EACH (kept, &stripper->kept) {
        uint32_t start = MAX(done, kept->rva), end = kept->rva + (uint32_t)kept->bytes.size;
        if (start >= end)
            continue;
        put(stripper, new_offset(stripper, start), kept->bytes.data + (start - kept->rva), end - start);
        done = end;
    }
}

/* The only references to what moved or went. */
static void patch_directories(Stripper *stripper) {
    const MdImage *image = stripper->image;
    PeCliHeader header;
    size_t offset = new_offset(stripper, image->cli_directory.rva);
    memcpy(&header, stripper->out->data + offset, sizeof header);
    header.flags = image->headers.cli_flags;
    header.strong_name = header.ready_to_run = (MdDirectory){0};
    if (stripper->replacement) {
        header.metadata = stripper->replacement->metadata;
        header.resources = stripper->replacement->resources;
    }
    put(stripper, offset, &header, sizeof header);

    PeDebugEntry entry;
    for (uint32_t i = 0; md_debug_entry(image, i, &entry); i++) {
        entry.raw_offset = (uint32_t)new_offset(stripper, entry.rva);
        put(stripper, new_offset(stripper, image->debug_directory.rva) + i * sizeof entry, &entry, sizeof entry);
    }
}

uint32_t md_free_rva(const MdImage *image) {
    Stripper stripper = {.image = image};
    keep_headers(&stripper);
    uint32_t end = 0;
    ARRAY_EACH (kept, &stripper.kept)
        end = MAX(end, kept->rva + (uint32_t)kept->bytes.size);
    ARRAY_FREE(&stripper.kept);
    return (uint32_t)align_up(end, MD_STRIP_ALIGNMENT);
}

void md_write_replaced(const MdImage *image, const MdReplacement *replacement, Text *out) {
    Stripper stripper = {.image = image, .replacement = replacement, .out = out};
    gather(&stripper);
    group_into_sections(&stripper);
    write_headers(&stripper);
    copy_kept(&stripper);
    patch_directories(&stripper);
    ARRAY_FREE(&stripper.kept);
    ARRAY_FREE(&stripper.sections);
}

void md_strip(const MdImage *image, Text *out) {
    md_write_replaced(image, NULL, out);
}

PackedRange md_range_of(const MdImage *image, Bytes part) {
    return part.size ? (PackedRange){(size_t)(part.data - image->file.data), part.size} : (PackedRange){0};
}

PackedRange md_table_range(const MdImage *image, MdTable table) {
    const MdTableData *data = &image->tables[table];
    return md_range_of(image, (Bytes){data->rows, (size_t)data->count * data->row_size});
}

PackedRange md_strings_range(const MdImage *image) {
    return md_range_of(image, image->strings);
}

PackedRange md_row_range(const MdImage *image, MdToken row) {
    const MdTableData *table = &image->tables[md_token_table(row)];
    return md_range_of(image,
                       (Bytes){table->rows + (size_t)(md_token_row(row) - 1) * table->row_size, table->row_size});
}

PackedRange md_field_data_range(const MdImage *image) {
    size_t start = image->file.size, end = 0;
    MD_EACH (row, md_all_rows(image, MD_TABLE_FIELD_RVA)) {
        PackedRange data = md_range_of(image, md_field_data_extent(image, row));
        if (!data.size)
            continue;
        start = MIN(start, data.offset);
        end = MAX(end, data.offset + data.size);
    }
    return start < end ? (PackedRange){start, end - start} : (PackedRange){0};
}
