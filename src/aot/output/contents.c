#include "aot/output/contents.h"

#include "metadata/pe_format.h"
#include "metadata/reader.h"
#include "metadata/signature.h"
#include "metadata/tables.h"

#include <elf.h>
#include <fnmatch.h>
#include <string.h>

typedef struct Reading {
    Bytes file;
    Arena *arena;
    Contents *contents;
    Bytes table;                              /* of contents */
    uint64_t unexplained[CONTENT_KIND_COUNT]; /* in sections, and in no row */
} Reading;

const char *content_kind_name(ContentKind kind) {
#define AS_NAME(id, name) name,
    static const char *const names[] = {CONTENT_KINDS(AS_NAME)};
#undef AS_NAME
    return names[kind];
}

const char *contents_namespace(const MdImage *metadata, MdToken type) {
    for (uint32_t depth = 0; md_enclosing_type(metadata, type) && depth < MD_MAX_SIGNATURE_DEPTH; depth++)
        type = md_enclosing_type(metadata, type);
    return md_type_name(metadata, type).namespace_name;
}

static ContentKind kind_of_section(const char *name) {
    static const struct {
        const char *pattern;
        ContentKind kind;
    } sections[] = {
        {COFF_FILES_SECTION, CONTENT_OTHER},
        {".rdata", CONTENT_CONSTANTS},
        {".pdata", CONTENT_UNWINDING},
        {"__text", CONTENT_RUNTIME},
        {"__data*", CONTENT_DATA},
        {"__c[os]*", CONTENT_CONSTANTS},
        {"__unwind_info", CONTENT_UNWINDING},
        {"__eh_frame", CONTENT_UNWINDING},
        {"__gcc_except_tab", CONTENT_UNWINDING},
        {".text*", CONTENT_RUNTIME},
        {".data*", CONTENT_DATA},
        {".rodata*", CONTENT_CONSTANTS},
        {"kiln_files", CONTENT_OTHER},
        {"kiln_*", CONTENT_CONSTANTS},
        {".eh_frame*", CONTENT_UNWINDING},
        {".rel*", CONTENT_RELOCATIONS},
        {".gcc_except_table", CONTENT_UNWINDING},
        {".debug_*", CONTENT_DEBUG},
        {".s[yt][mr]tab", CONTENT_DEBUG},
    };
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (fnmatch(sections[i].pattern, name, 0) == 0)
            return sections[i].kind;
    return CONTENT_OTHER;
}

static bool copy_out(Bytes bytes, uint64_t offset, void *out, size_t size) {
    Bytes source = md_slice(bytes, offset, size);
    if (source.data)
        memcpy(out, source.data, size);
    return source.data != NULL;
}

static const char *name_at(Bytes names, uint64_t offset) {
    Bytes rest = md_slice_from(names, offset);
    return rest.size && memchr(rest.data, 0, rest.size) ? (const char *)rest.data : "";
}

/* Code comes out of the runtime's section, and files out of their own. */
static bool add_row(Reading *reading, ContentItem content) {
    uint64_t *source = &reading->unexplained[content.kind == CONTENT_CODE ? CONTENT_RUNTIME : CONTENT_OTHER];
    if (content.kind >= CONTENT_KIND_COUNT || content.size > *source)
        return false;
    *source -= content.size;
    ARRAY_PUSH(reading->arena, reading->contents, content);
    return true;
}

static bool read_rows(Reading *reading, Bytes section) {
    MdReader reader = md_reader(section);
    uint32_t count = md_read_u32(&reader);
    Bytes rows = md_read_bytes(&reader, count * sizeof(ContentRow)), names = md_reader_rest(&reader);
    ContentRow row, next;
    for (size_t at = 0; copy_out(rows, at, &row, sizeof row); at += sizeof row) {
        ContentItem content = {row.kind, name_at(names, row.assembly), name_at(names, row.name_space), row.size};
        if (row.kind == CONTENT_CODE && (!row.assembly || !copy_out(rows, at + sizeof row, &next, sizeof next)))
            continue;
        if (row.kind == CONTENT_CODE)
            content.size = (uint64_t)((int64_t)next.start + (int64_t)sizeof row - row.start);
        if (!add_row(reading, content))
            return false;
    }
    return !reader.failed;
}

static void add_section(Reading *reading, const char *name, uint64_t offset, uint64_t size) {
    if (size > reading->unexplained[CONTENT_OTHER])
        return;
    reading->unexplained[CONTENT_OTHER] -= size;
    reading->unexplained[kind_of_section(name)] += size;
    if (!strcmp(name, CONTENTS_SECTION) || !strcmp(name, COFF_CONTENTS_SECTION))
        reading->table = md_slice(reading->file, offset, size);
}

/* A name that is too long, as those of DWARF's sections are, is a slash and a number. */
static void read_pe_sections(Reading *reading) {
    uint32_t start;
    PeFileHeader header;
    PeSection section;
    if (!copy_out(reading->file, PE_DOS_POINTER_OFFSET, &start, sizeof start) ||
        !copy_out(reading->file, start, &header, sizeof header) || header.signature != PE_SIGNATURE)
        return;
    Bytes table = md_slice(reading->file, (uint64_t)start + sizeof header + header.optional_header_size,
                           header.section_count * sizeof section);
    for (size_t at = 0; copy_out(table, at, &section, sizeof section); at += sizeof section) {
        const char *name = arena_substring(reading->arena, section.name, sizeof section.name);
        add_section(reading, *name == '/' ? ".debug_" : name, section.raw_offset,
                    MIN(section.raw_size, section.virtual_size));
    }
}

static void read_elf_sections(Reading *reading) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!copy_out(reading->file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    Bytes table = md_slice(reading->file, header.e_shoff, header.e_shnum * sizeof section);
    if (!copy_out(table, header.e_shstrndx * sizeof section, &section, sizeof section))
        return;
    Bytes names = md_slice(reading->file, section.sh_offset, section.sh_size);
    for (size_t at = 0; copy_out(table, at, &section, sizeof section); at += sizeof section)
        if (section.sh_type != SHT_NOBITS)
            add_section(reading, name_at(names, section.sh_name), section.sh_offset, section.sh_size);
}

/* Mach-O's header is followed by its commands, and that of a segment by its sections. */
static void read_mach_o_sections(Reading *reading) {
    enum { HEADER_SIZE = 32, SEGMENT = 0x19, SEGMENT_SIZE = 72 };
    struct {
        uint32_t kind, size;
    } command;
    struct {
        char name[16], segment[16];
        uint64_t address, size;
        uint32_t offset, others[7];
    } section;
    if (!copy_out(reading->file, 0, &command, sizeof command) || command.kind != 0xFEEDFACF)
        return;
    /* The segments come first. */
    for (uint64_t at = HEADER_SIZE;
         copy_out(reading->file, at, &command, sizeof command) && command.kind == SEGMENT && command.size;
         at += command.size) {
        Bytes table = md_slice(reading->file, at, command.size);
        for (size_t next = SEGMENT_SIZE; copy_out(table, next, &section, sizeof section); next += sizeof section)
            if (section.offset)
                add_section(reading, arena_substring(reading->arena, section.name, sizeof section.name), section.offset,
                            section.size);
    }
}

bool contents_read(Bytes executable, Arena *arena, Contents *contents, Error *error) {
    *contents = (Contents){0};
    Reading reading = {executable, arena, contents, .unexplained[CONTENT_OTHER] = executable.size};
    read_elf_sections(&reading);
    if (!reading.table.data)
        read_pe_sections(&reading);
    if (!reading.table.data)
        read_mach_o_sections(&reading);
    if (!reading.table.data)
        return error_set(error, ERROR_BAD_IMAGE, "it is not an executable that this kiln has built");
    if (!read_rows(&reading, reading.table))
        return error_set(error, ERROR_BAD_IMAGE, "its table of contents is damaged");
    for (ContentKind kind = 0; kind < CONTENT_KIND_COUNT; kind++)
        if (reading.unexplained[kind])
            ARRAY_PUSH(arena, contents, (ContentItem){kind, "", "", reading.unexplained[kind]});
    return true;
}

static const char *key_of(const ContentItem *content, ContentKey key) {
    if (key == CONTENT_BY_NAMESPACE)
        return content->kind != CONTENT_CODE ? "" : *content->name_space ? content->name_space : "(none)";
    return key == CONTENT_BY_KIND ? content_kind_name(content->kind) : content->assembly;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const ContentTotal *)left)->name, ((const ContentTotal *)right)->name);
}

static int larger_first(const void *left, const void *right) {
    uint64_t a = ((const ContentTotal *)left)->size, b = ((const ContentTotal *)right)->size;
    return a == b ? by_name(left, right) : ORDER(b, a);
}

ContentTotals contents_total(const Contents *contents, ContentKey key, Arena *arena) {
    ContentTotals parts = {0}, totals = {0};
    ARRAY_EACH (content, contents)
        if (*key_of(content, key))
            ARRAY_PUSH(
                arena, &parts,
                (ContentTotal){key_of(content, key), content->size, content->kind == CONTENT_CODE ? content->size : 0});
    ARRAY_SORT(&parts, by_name);
    ARRAY_EACH (part, &parts) {
        if (!totals.count || by_name(part, &ARRAY_LAST(&totals)) != 0)
            ARRAY_PUSH(arena, &totals, (ContentTotal){.name = part->name});
        ARRAY_LAST(&totals).size += part->size;
        ARRAY_LAST(&totals).code_size += part->code_size;
    }
    ARRAY_SORT(&totals, larger_first);
    return totals;
}
