/* The PE container: headers, sections and directories. */
#include "metadata/pe_format.h"

#include <stdlib.h>
#include <string.h>

static bool copy_from(const MdImage *image, Bytes part, uint64_t offset, void *out, size_t size) {
    Bytes source = md_reach(image, md_slice(part, offset, size));
    if (source.data)
        memcpy(out, source.data, size);
    return source.data != NULL;
}

static bool truncated(Error *error) {
    return error_set(error, ERROR_BAD_IMAGE, "the file is truncated");
}

/* Sections must ascend without overlapping, so that an address has one meaning and no byte has two addresses. */
static bool check_sections(const MdImage *image, Error *error) {
    uint64_t next_rva = 0, next_offset = 0;
    PeSection section;
    for (size_t at = 0; copy_from(image, image->sections, at, &section, sizeof section); at += sizeof section) {
        if (!section.raw_size)
            continue;
        if (section.rva < next_rva || section.raw_offset < next_offset)
            return error_set(error, ERROR_BAD_IMAGE, "its sections overlap");
        next_rva = (uint64_t)section.rva + MIN(section.raw_size, section.virtual_size);
        next_offset = (uint64_t)section.raw_offset + section.raw_size;
        if (next_offset > image->file.size)
            return truncated(error);
        if (next_rva > INT32_MAX)
            return error_set(error, ERROR_BAD_IMAGE, "a section lies outside the image");
    }
    return true;
}

static bool read_optional_header(MdImage *image, Bytes header, Error *error) {
    MdReader reader = md_reader(md_reach(image, header));
    uint16_t magic = md_read_u16(&reader);
    if (magic != PE_MAGIC_32 && magic != PE_MAGIC_64)
        return error_set(error, ERROR_BAD_IMAGE, "its PE header is damaged");
    image->headers.is_pe32_plus = magic == PE_MAGIC_64;
    Bytes directories =
        md_slice_from(header, magic == PE_MAGIC_64 ? PE_DIRECTORIES_OFFSET_64 : PE_DIRECTORIES_OFFSET_32);
    copy_from(image, header, PE_SUBSYSTEM_OFFSET, &image->subsystem, sizeof image->subsystem);
    copy_from(image, directories, PE_DIRECTORY_RESOURCES * sizeof(MdDirectory), &image->windows_resources_directory,
              sizeof(MdDirectory));
    copy_from(image, directories, PE_DIRECTORY_DEBUG * sizeof(MdDirectory), &image->debug_directory,
              sizeof(MdDirectory));
    copy_from(image, directories, PE_DIRECTORY_CLI * sizeof(MdDirectory), &image->cli_directory, sizeof(MdDirectory));
    return true;
}

static bool read_pe_headers(MdImage *image, Error *error) {
    uint16_t magic;
    uint32_t offset;
    PeFileHeader header;
    if (!image->file.size)
        return error_set(error, ERROR_BAD_IMAGE, "the file is empty");
    if (image->file.size > MD_MAX_FILE_SIZE)
        return error_set(error, ERROR_BAD_IMAGE, "the file is larger than the limit of %d MB", MD_MAX_FILE_SIZE >> 20);
    if (!copy_from(image, image->file, 0, &magic, sizeof magic) || magic != PE_DOS_MAGIC)
        return error_set(error, ERROR_BAD_IMAGE, "it is not a PE file");
    if (!copy_from(image, image->file, PE_DOS_POINTER_OFFSET, &offset, sizeof offset) ||
        !copy_from(image, image->file, offset, &header, sizeof header))
        return truncated(error);
    if (header.signature != PE_SIGNATURE)
        return error_set(error, ERROR_BAD_IMAGE, "it is not a PE file");
    image->headers.machine = header.machine;

    MdReader reader = md_reader(md_slice_from(image->file, (uint64_t)offset + sizeof header));
    Bytes optional_header = md_read_bytes(&reader, header.optional_header_size);
    image->sections = md_read_bytes(&reader, header.section_count * sizeof(PeSection));
    if (reader.failed)
        return truncated(error);
    return read_optional_header(image, optional_header, error) && check_sections(image, error);
}

/* The ReadyToRun compiler rewrites the headers, and scrambles the machine with a number for the OS. */
static void recover_original_headers(MdImage *image, MdDirectory ready_to_run) {
    enum { SIGNATURE = 0x525452, PLATFORM_NEUTRAL_SOURCE = 0x1 };
    static const uint16_t system_masks[] = {0, 0x7B79, 0x4644}; /* Windows, Linux and macOS */
    MdReader reader = md_reader(md_directory_bytes(image, ready_to_run));
    if (md_read_u32(&reader) != SIGNATURE)
        return;
    md_read_u32(&reader); /* its version */
    MdHeaders *headers = &image->headers;
    image->ready_to_run_directory = ready_to_run;
    headers->is_ready_to_run = true;
    headers->cli_flags = (headers->cli_flags & ~(uint32_t)MD_CLI_IL_LIBRARY) | MD_CLI_IL_ONLY;
    if (md_read_u32(&reader) & PLATFORM_NEUTRAL_SOURCE) {
        headers->machine = PE_MACHINE_I386;
        headers->is_pe32_plus = false;
    }
    for (size_t i = 0; i < COUNT_OF(system_masks); i++) {
        uint16_t machine = headers->machine ^ system_masks[i];
        if (machine == PE_MACHINE_X64 || machine == PE_MACHINE_ARM64)
            headers->machine = machine;
    }
}

static bool read_cli_header(MdImage *image, Error *error) {
    PeCliHeader header;
    if (!image->cli_directory.rva)
        return error_set(error, ERROR_BAD_IMAGE, "it holds native code and no .NET metadata");
    if (!copy_from(image, md_rva_part(image, image->cli_directory.rva), 0, &header, sizeof header))
        return error_set(error, ERROR_BAD_IMAGE, "its CLI header lies outside the file");
    image->cli_directory.size = sizeof header;
    image->metadata_directory = header.metadata;
    image->resources_directory = header.resources;
    image->entry_point = header.flags & MD_CLI_NATIVE_ENTRY_POINT ? 0 : header.entry_point;
    image->headers.cli_flags = header.flags;
    recover_original_headers(image, header.ready_to_run);
    Bytes metadata = md_directory_part(image, header.metadata);
    if (!metadata.data)
        return error_set(error, ERROR_BAD_IMAGE, "its metadata lies outside the file");
    return md_load_metadata(image, metadata, error);
}

static MdImage *open_image(Bytes file, Packed *packed, Error *error) {
    MdImage *image = memory_allocate(sizeof *image);
    image->packed = packed;
    image->file = file;
    if (read_pe_headers(image, error) && read_cli_header(image, error))
        return image;
    md_close(image);
    return NULL;
}

MdImage *md_open(Bytes file, Error *error) {
    return open_image(file, NULL, error);
}

MdImage *md_open_packed(const uint8_t *packed, Error *error) {
    Packed *file = packed_open(packed);
    return open_image(file->view, file, error);
}

void md_close(MdImage *image) {
    if (!image)
        return;
    for (size_t table = 0; table < MD_TABLE_COUNT; table++)
        free(image->tables[table].order);
    if (image->builder)
        md_builder_free(image->builder);
    packed_close(image->packed);
    free(image);
}

Bytes md_file_bytes(const MdImage *image) {
    return md_reach(image, image->file);
}

Bytes md_metadata_bytes(const MdImage *image) {
    return md_reach(image, image->metadata);
}

const MdHeaders *md_headers(const MdImage *image) {
    return &image->headers;
}

MdToken md_entry_point(const MdImage *image) {
    MdToken token = image->entry_point;
    return md_token_table(token) == MD_TABLE_METHOD_DEF && md_is_valid(image, token) ? token : 0;
}

Bytes md_rva_part(const MdImage *image, uint32_t rva) {
    PeSection section;
    for (size_t at = 0; rva && copy_from(image, image->sections, at, &section, sizeof section); at += sizeof section) {
        uint32_t size = MIN(section.raw_size, section.virtual_size);
        if (rva >= section.rva && rva - section.rva < size)
            return md_slice_from(md_slice(image->file, section.raw_offset, size), rva - section.rva);
    }
    return image->builder ? md_builder_data(image->builder, rva) : (Bytes){0};
}

Bytes md_rva_bytes(const MdImage *image, uint32_t rva) {
    return md_reach(image, md_rva_part(image, rva));
}

Bytes md_directory_part(const MdImage *image, MdDirectory directory) {
    return md_slice(md_rva_part(image, directory.rva), 0, directory.size);
}

Bytes md_directory_bytes(const MdImage *image, MdDirectory directory) {
    return md_reach(image, md_directory_part(image, directory));
}

Bytes md_resource_bytes(const MdImage *image, MdToken resource) {
    if (md_token_table(resource) != MD_TABLE_MANIFEST_RESOURCE || !md_is_valid(image, resource) ||
        md_get(image, resource, MD_MANIFEST_RESOURCE_IMPLEMENTATION))
        return (Bytes){0};
    Bytes all = md_directory_part(image, image->resources_directory);
    uint64_t offset = md_get(image, resource, MD_MANIFEST_RESOURCE_OFFSET);
    uint32_t size;
    if (!copy_from(image, all, offset, &size, sizeof size))
        return (Bytes){0};
    return md_reach(image, md_slice(all, offset + sizeof size, size));
}

Bytes md_ready_to_run_section(const MdImage *image, uint32_t type) {
    enum { SECTION_COUNT_OFFSET = 12 };
    MdReader reader =
        md_reader(md_slice_from(md_directory_bytes(image, image->ready_to_run_directory), SECTION_COUNT_OFFSET));
    for (uint32_t count = md_read_u32(&reader); count && !reader.failed; count--) {
        uint32_t found = md_read_u32(&reader), rva = md_read_u32(&reader), size = md_read_u32(&reader);
        if (found == type)
            return md_directory_bytes(image, (MdDirectory){rva, size});
    }
    return (Bytes){0};
}

bool md_debug_entry(const MdImage *image, uint32_t index, PeDebugEntry *out) {
    return copy_from(image, md_directory_part(image, image->debug_directory), index * sizeof *out, out, sizeof *out);
}
