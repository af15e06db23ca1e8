/* The format is that of "Portable PDB v1.0: Format Specification" in the dotnet/runtime repository. */
#include "metadata/pdb.h"

#include "metadata/pe_format.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct MdPdb {
    MdImage *tables;
    uint8_t *inflated; /* the bytes of an embedded PDB */
};

enum { CODE_VIEW_SIGNATURE = 0x53445352, EMBEDDED_SIGNATURE = 0x4244504D, MAX_DEFLATE_RATIO = 1032 };
enum { LONGEST_PATH = 1 << 15 };

/* The data of the first debug entry of this type that has the signature, from just after it. */
static MdReader find_debug_data(const MdImage *image, uint32_t type, uint32_t signature) {
    PeDebugEntry entry;
    for (uint32_t i = 0; md_debug_entry(image, i, &entry); i++) {
        MdReader reader = md_reader(md_directory_bytes(image, (MdDirectory){entry.rva, entry.size}));
        if (entry.type == type && md_read_u32(&reader) == signature)
            return reader;
    }
    return (MdReader){.failed = true};
}

static MdPdb *open_tables(Bytes file, Packed *packed) {
    MdPdb *pdb = memory_allocate(sizeof *pdb);
    pdb->tables = memory_allocate(sizeof *pdb->tables);
    pdb->tables->packed = packed;
    Error damage; /* a trace simply has no line numbers then */
    if (md_load_metadata(pdb->tables, file, &damage) && pdb->tables->pdb_stream.size >= sizeof(MdGuid))
        return pdb;
    md_pdb_close(pdb);
    return NULL;
}

static MdPdb *open_matching(const MdImage *image, Bytes file, Packed *packed) {
    MdReader code_view = find_debug_data(image, PE_DEBUG_CODE_VIEW, CODE_VIEW_SIGNATURE);
    Bytes id = md_read_bytes(&code_view, sizeof(MdGuid));
    MdPdb *pdb = open_tables(file, packed);
    if (pdb && (!id.data || memcmp(pdb->tables->pdb_stream.data, id.data, id.size) != 0)) {
        md_pdb_close(pdb);
        return NULL;
    }
    return pdb;
}

MdPdb *md_pdb_open(const MdImage *image, Bytes file) {
    return open_matching(image, file, NULL);
}

MdPdb *md_pdb_open_packed(const MdImage *image, const uint8_t *packed) {
    Packed *file = packed_open(packed);
    return open_matching(image, file->view, file);
}

static bool inflate_raw(Bytes input, uint8_t *output, uint32_t size) {
    z_stream stream = {.next_in = (Bytef *)input.data, .avail_in = (uInt)input.size, .avail_out = size};
    stream.next_out = output;
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return false;
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;
    inflateEnd(&stream);
    return is_whole;
}

MdPdb *md_pdb_open_embedded(const MdImage *image) {
    MdReader reader = find_debug_data(image, PE_DEBUG_EMBEDDED_PDB, EMBEDDED_SIGNATURE);
    uint32_t size = md_read_u32(&reader);
    Bytes deflated = md_reader_rest(&reader);
    if (!size || size > MD_MAX_FILE_SIZE || size / MAX_DEFLATE_RATIO > deflated.size)
        return NULL;
    uint8_t *inflated = memory_allocate(size);
    MdPdb *pdb = inflate_raw(deflated, inflated, size) ? open_tables((Bytes){inflated, size}, NULL) : NULL;
    if (pdb)
        pdb->inflated = inflated;
    else
        free(inflated);
    return pdb;
}

void md_pdb_close(MdPdb *pdb) {
    if (!pdb)
        return;
    md_close(pdb->tables);
    free(pdb->inflated);
    free(pdb);
}

static MdToken read_document(MdReader *reader) {
    return md_token(MD_TABLE_DOCUMENT, md_read_compressed(reader) & MD_MAX_ROW);
}

/* Moves `point` to the position of a record. Returns false for a hidden one, which has none. */
static bool read_position(MdReader *reader, MdSequencePoint *point) {
    uint32_t line_span = md_read_compressed(reader);
    /* The column span is signed when there is a line span, but its value matters only when there is not. */
    if (!md_read_compressed(reader) && !line_span)
        return false;
    bool is_first = point->line == 0;
    point->line += is_first ? md_read_compressed(reader) : (uint32_t)md_read_compressed_signed(reader);
    point->column += is_first ? md_read_compressed(reader) : (uint32_t)md_read_compressed_signed(reader);
    return true;
}

MdPointReader md_pdb_read_points(const MdPdb *pdb, MdToken method) {
    MdToken row = md_token(MD_TABLE_METHOD_DEBUG, md_token_row(method));
    MdPointReader points = {.reader = md_reader(md_get_blob(pdb->tables, row, MD_METHOD_DEBUG_SEQUENCE_POINTS)),
                            .point.document = md_get(pdb->tables, row, MD_METHOD_DEBUG_DOCUMENT)};
    md_read_compressed(&points.reader); /* the signature of the locals */
    if (!points.point.document)
        points.point.document = read_document(&points.reader);
    return points;
}

bool md_pdb_next_point(MdPointReader *points, MdSequencePoint *out) {
    MdReader *reader = &points->reader;
    while (md_reader_rest(reader).size) {
        uint32_t advance = md_read_compressed(reader);
        if (!advance && points->has_started) {
            points->point.document = read_document(reader);
            continue;
        }
        points->has_started = true;
        points->point.il_offset += advance;
        bool is_shown = read_position(reader, &points->point);
        *out = is_shown ? points->point : (MdSequencePoint){points->point.il_offset, points->point.document, 0, 0};
        return !reader->failed;
    }
    return false;
}

bool md_pdb_find_point(const MdPdb *pdb, MdToken method, uint32_t il_offset, MdSequencePoint *out) {
    MdPointReader points = md_pdb_read_points(pdb, method);
    bool is_found = false;
    for (MdSequencePoint point; md_pdb_next_point(&points, &point) && point.il_offset <= il_offset;) {
        if (point.line) {
            *out = point;
            is_found = true;
        }
    }
    return is_found;
}

void md_pdb_append_document(const MdPdb *pdb, MdToken document, Text *text) {
    MdReader reader = md_reader(md_get_blob(pdb->tables, document, MD_DOCUMENT_NAME));
    char separator = (char)md_read_u8(&reader);
    size_t limit = text->size + LONGEST_PATH; /* a name may repeat a long part many times */
    for (bool is_first = true; md_reader_rest(&reader).size && text->size < limit; is_first = false) {
        if (separator && !is_first)
            text_append_char(text, separator);
        Bytes part = md_blob(pdb->tables, md_read_compressed(&reader));
        if (part.size)
            text_append_bytes(text, part.data, MIN(part.size, LONGEST_PATH));
    }
}

static uint32_t method_of_scope(const MdPdb *pdb, uint32_t row) {
    return md_token_row(md_get(pdb->tables, md_token(MD_TABLE_LOCAL_SCOPE, row), MD_LOCAL_SCOPE_METHOD));
}

/* The table is sorted by method. */
MdRange md_pdb_scopes(const MdPdb *pdb, MdToken method) {
    uint32_t end = md_row_count(pdb->tables, MD_TABLE_LOCAL_SCOPE) + 1;
    MdRange scopes = {.image = pdb->tables, .table = MD_TABLE_LOCAL_SCOPE, .start = 1};
    for (uint32_t high = end; scopes.start < high;) {
        uint32_t middle = scopes.start + (high - scopes.start) / 2;
        if (method_of_scope(pdb, middle) < md_token_row(method))
            scopes.start = middle + 1;
        else
            high = middle;
    }
    while (scopes.start + scopes.count < end &&
           method_of_scope(pdb, scopes.start + scopes.count) == md_token_row(method))
        scopes.count++;
    return scopes;
}

MdRange md_pdb_variables(const MdPdb *pdb, MdToken scope) {
    return md_list(pdb->tables, scope, MD_LOCAL_SCOPE_VARIABLE_LIST);
}
