#include "metadata/body.h"

#include "metadata/internal.h"
#include "metadata/prune.h"
#include "metadata/writer.h"

enum {
    FORMAT_MASK = 0x3,
    FORMAT_TINY = 0x2,
    FORMAT_FAT = 0x3,
    FAT_HAS_SECTIONS = 0x08,
    FAT_INIT_LOCALS = 0x10,
    FAT_HEADER_SIZE = 12,
    TINY_MAX_STACK = 8,
    FIRST_GUESS_OF_SIZE = 256,

    SECTION_KIND_MASK = 0x3F,
    SECTION_CLAUSES = 0x01,
    SECTION_IS_FAT = 0x40,
    SECTION_HAS_NEXT = 0x80,
    SECTION_HEADER_SIZE = 4,
    SMALL_CLAUSE_SIZE = 12,
    FAT_CLAUSE_SIZE = 24,
};

size_t md_parse_clauses(Bytes sections, MdBody *body) {
    body->clauses = NULL;
    body->clause_count = 0;
    for (size_t offset = 0;;) {
        MdReader reader = md_reader(md_slice_from(sections, offset));
        uint32_t header = md_read_u32(&reader);
        bool is_fat = header & SECTION_IS_FAT;
        uint32_t size = is_fat ? header >> 8 : (uint8_t)(header >> 8);
        if ((header & SECTION_KIND_MASK) == SECTION_CLAUSES) {
            /* Some compilers leave the header out of the size, so only the number of whole clauses counts. */
            uint32_t clause_size = is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE;
            size_t clauses_size = size - size % clause_size;
            body->has_fat_clauses = is_fat;
            body->clauses = md_read_bytes(&reader, clauses_size).data;
            body->clause_count = reader.failed ? 0 : size / clause_size;
            return reader.failed ? 0 : offset + SECTION_HEADER_SIZE + clauses_size;
        }
        if (size < SECTION_HEADER_SIZE || !md_slice(sections, offset, size).data)
            return 0;
        if (!(header & SECTION_HAS_NEXT))
            return offset + size;
        offset = align_up(offset + size, 4);
    }
}

static bool damaged(Error *error, const char *reason) {
    error_set(error, ERROR_BAD_IMAGE, "Bad IL format.");
    error_set_detail(error, "%s", reason);
    return false;
}

static bool parse_fat_body(Bytes bytes, MdBody *out, Error *error) {
    MdReader reader = md_reader(bytes);
    uint16_t flags = md_read_u16(&reader);
    size_t header_size = (size_t)(flags >> 12) * 4;
    out->init_locals = flags & FAT_INIT_LOCALS;
    out->max_stack = md_read_u16(&reader);
    out->il = md_slice(bytes, header_size, md_read_u32(&reader));
    MdToken locals = md_read_u32(&reader);
    out->locals = md_token_row(locals) ? locals : 0;
    if (reader.failed || header_size < FAT_HEADER_SIZE)
        return damaged(error, "the method's header is damaged");
    if (!out->il.data)
        return damaged(error, "the method's code runs past the end of its section");
    size_t size = header_size + out->il.size;
    if (flags & FAT_HAS_SECTIONS) {
        size = align_up(size, 4);
        size_t sections_size = md_parse_clauses(md_slice_from(bytes, size), out);
        if (!sections_size)
            return damaged(error, "the method's table of exception clauses is damaged");
        size += sections_size;
    }
    out->whole = md_slice(bytes, 0, size);
    return true;
}

bool md_parse_body(Bytes bytes, MdBody *out, Error *error) {
    *out = (MdBody){0};
    MdReader reader = md_reader(bytes);
    uint8_t first = md_read_u8(&reader);
    if ((first & FORMAT_MASK) == FORMAT_FAT)
        return parse_fat_body(bytes, out, error);
    if ((first & FORMAT_MASK) != FORMAT_TINY)
        return damaged(error, "the method's header is damaged");
    out->max_stack = TINY_MAX_STACK;
    out->il = md_read_bytes(&reader, first >> 2);
    out->whole = md_slice(bytes, 0, 1 + out->il.size);
    return !reader.failed || damaged(error, "the method's code runs past the end of its section");
}

static bool lost(const MdImage *image, MdToken method, MdLostBody reason, Error *error) {
    MdTypeName owner = md_type_name(image, md_owner(image, method));
    const char *assembly = md_get_string(image, MD_THIS_ASSEMBLY, MD_ASSEMBLY_NAME);
    error_set(error, ERROR_TRIMMED, "The method '%s%s%s.%s'", owner.namespace_name, *owner.namespace_name ? "." : "",
              owner.name, md_get_string(image, method, MD_METHOD_DEF_NAME));
    if (reason == MD_BODY_TRIMMED)
        return error_set(error, ERROR_TRIMMED, "%s was trimmed from this executable; build with '--keep %s'.",
                         error->message, assembly);
    return error_set(error, ERROR_TRIMMED, "%s was not compiled; build without '--no-interpreter'.", error->message);
}

bool md_body_is_trimmed(const MdImage *image, MdToken method) {
    return image->headers.is_pruned && md_get(image, method, MD_METHOD_DEF_RVA) == MD_BODY_TRIMMED;
}

bool md_method_body(const MdImage *image, MdToken method, MdBody *out, Error *error) {
    uint32_t rva = md_get(image, method, MD_METHOD_DEF_RVA);
    if (!rva)
        return damaged(error, "the method has no body");
    if (image->headers.is_pruned && rva <= MD_BODY_WITHOUT_INTERPRETER)
        return lost(image, method, rva, error);
    /* Only parsing tells how long a body is, and a packed file should inflate little more than that. */
    Bytes rest = md_rva_part(image, rva);
    for (size_t size = FIRST_GUESS_OF_SIZE; image->packed && size < rest.size; size *= 2)
        if (md_parse_body(md_reach_start(image, rest, size), out, error))
            return true;
    return md_parse_body(md_reach(image, rest), out, error);
}

MdClause md_body_clause(const MdBody *body, uint32_t index) {
    MdClause clause = {0};
    if (index >= body->clause_count)
        return clause;
    bool is_fat = body->has_fat_clauses;
    size_t size = is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE;
    MdReader reader = md_reader((Bytes){.data = body->clauses + index * size, .size = size});
    clause.kind = is_fat ? md_read_u32(&reader) : md_read_u16(&reader);
    clause.try_offset = is_fat ? md_read_u32(&reader) : md_read_u16(&reader);
    clause.try_length = is_fat ? md_read_u32(&reader) : md_read_u8(&reader);
    clause.handler_offset = is_fat ? md_read_u32(&reader) : md_read_u16(&reader);
    clause.handler_length = is_fat ? md_read_u32(&reader) : md_read_u8(&reader);
    clause.catch_type = md_read_u32(&reader);
    return clause;
}

void md_write_body(Text *out, const MdBody *body) {
    uint32_t flags =
        FORMAT_FAT | (body->init_locals ? FAT_INIT_LOCALS : 0) | (body->clause_count ? FAT_HAS_SECTIONS : 0);
    md_write_u32(out, flags | FAT_HEADER_SIZE / 4 << 12 | body->max_stack << 16);
    md_write_u32(out, (uint32_t)body->il.size);
    md_write_u32(out, body->locals);
    md_write_bytes(out, body->il);
    if (!body->clause_count)
        return;
    text_align(out, 4);
    md_write_u32(out,
                 SECTION_CLAUSES | SECTION_IS_FAT | (SECTION_HEADER_SIZE + body->clause_count * FAT_CLAUSE_SIZE) << 8);
    for (uint32_t i = 0; i < body->clause_count; i++) {
        MdClause clause = md_body_clause(body, i);
        const uint32_t words[] = {clause.kind,           clause.try_offset,     clause.try_length,
                                  clause.handler_offset, clause.handler_length, clause.catch_type};
        for (size_t word = 0; word < COUNT_OF(words); word++)
            md_write_u32(out, words[word]);
    }
}
