/* The resources are a tree of three levels: type, name and language (PE format, "The .rsrc Section"). A .res file is a
 * list of its leaves, each after a RESOURCEHEADER. */
#include "metadata/windows_resources.h"

#include "metadata/internal.h"

enum { TYPE, NAME, LANGUAGE, LEVEL_COUNT };
enum { SUBSYSTEM_GUI = 2, TABLE_COUNTS_OFFSET = 12, ORDINAL_MARK = 0xFFFF, RECORD_ALIGNMENT = 4 };

/* In an entry's first word it marks a name, and in its second a table. The other bits are then an offset. */
#define INDIRECT 0x80000000U

typedef struct Walk {
    const MdImage *image;
    Bytes tree;
    Text *file;
    size_t largest_file; /* entries may share what they point at, and so multiply it */
    size_t entries_left;
    uint32_t path[LEVEL_COUNT];
} Walk;

bool md_is_windowed(const MdImage *image) {
    return image->subsystem == SUBSYSTEM_GUI;
}

static void write_number(Text *text, uint32_t number, size_t size) {
    text_append_bytes(text, &number, size);
}

static bool write_identifier(const Walk *walk, uint32_t identifier, Text *header) {
    if (!(identifier & INDIRECT)) {
        write_number(header, identifier << 16 | ORDINAL_MARK, sizeof(uint32_t));
        return true;
    }
    MdReader reader = md_reader(md_slice_from(walk->tree, identifier & ~INDIRECT));
    Bytes name = md_read_bytes(&reader, md_read_u16(&reader) * sizeof(uint16_t));
    if (reader.failed)
        return false;
    text_append_bytes(header, name.data, name.size);
    write_number(header, 0, sizeof(uint16_t));
    return true;
}

static bool write_record(const Walk *walk, Bytes data) {
    Text names = {0};
    bool is_named =
        write_identifier(walk, walk->path[TYPE], &names) && write_identifier(walk, walk->path[NAME], &names);
    text_align(&names, RECORD_ALIGNMENT);
    /* The data's version, its memory flags and language, and two words for tools. */
    const uint32_t details[] = {0, walk->path[LANGUAGE] << 16, 0, 0};
    const uint32_t sizes[] = {(uint32_t)data.size, (uint32_t)(2 * sizeof(uint32_t) + names.size + sizeof details)};
    text_append_bytes(walk->file, sizes, sizeof sizes);
    text_append_bytes(walk->file, names.data, names.size);
    text_append_bytes(walk->file, details, sizeof details);
    text_append_bytes(walk->file, data.data, data.size);
    text_align(walk->file, RECORD_ALIGNMENT);
    text_free(&names);
    return is_named && walk->file->size <= walk->largest_file;
}

static bool write_leaf(const Walk *walk, uint32_t offset) {
    MdReader reader = md_reader(md_slice_from(walk->tree, offset));
    MdDirectory place = {.rva = md_read_u32(&reader)};
    place.size = md_read_u32(&reader);
    Bytes data = md_directory_bytes(walk->image, place);
    return !reader.failed && (data.data || !place.size) && write_record(walk, data);
}

static bool write_table(Walk *walk, uint32_t offset, uint32_t level) {
    MdReader reader = md_reader(md_slice_from(walk->tree, (uint64_t)offset + TABLE_COUNTS_OFFSET));
    uint32_t count = md_read_u16(&reader);
    for (count += md_read_u16(&reader); count; count--) {
        walk->path[level] = md_read_u32(&reader);
        uint32_t target = md_read_u32(&reader);
        bool is_table = target & INDIRECT;
        if (reader.failed || !walk->entries_left-- || is_table == (level == LANGUAGE) ||
            !(is_table ? write_table(walk, target & ~INDIRECT, level + 1) : write_leaf(walk, target)))
            return false;
    }
    return !reader.failed;
}

bool md_write_windows_resources(const MdImage *image, Text *file, Error *error) {
    enum { ENTRY_SIZE = 8, MOST_GROWTH = 4 };
    if (!image->windows_resources_directory.size)
        return true;
    Bytes tree = md_reach(image, md_rva_part(image, image->windows_resources_directory.rva));
    Walk walk = {image, tree, file, MOST_GROWTH * image->file.size, .entries_left = tree.size / ENTRY_SIZE};
    /* An empty record is the format's signature. */
    return (write_record(&walk, (Bytes){0}) && write_table(&walk, 0, TYPE)) ||
           error_set(error, ERROR_BAD_IMAGE, "its icon, manifest or version resources are damaged; build it again");
}
