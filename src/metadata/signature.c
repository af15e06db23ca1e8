#include "metadata/signature.h"

/* Every item takes a byte at least, which bounds what a caller allocates for them. */
static uint32_t read_count(MdReader *reader) {
    uint32_t count = md_read_compressed(reader);
    return count <= md_reader_rest(reader).size ? count : md_reader_fail(reader);
}

bool md_read_method_header(MdReader *reader, MdMethodHeader *out) {
    out->convention = md_read_u8(reader);
    out->generic_count = out->convention & MD_SIGNATURE_GENERIC ? md_read_compressed(reader) : 0;
    out->parameter_count = read_count(reader);
    return !reader->failed;
}

bool md_read_array_shape(MdReader *reader, uint32_t *rank) {
    *rank = md_read_compressed(reader);
    for (uint32_t sizes = read_count(reader); sizes; sizes--)
        md_read_compressed(reader);
    for (uint32_t bounds = read_count(reader); bounds; bounds--)
        md_read_compressed_signed(reader);
    return !reader->failed;
}

bool md_skip_modifiers(MdReader *reader) {
    for (;;) {
        uint8_t element = md_peek_u8(reader);
        if (element == MD_ELEMENT_CMOD_REQD || element == MD_ELEMENT_CMOD_OPT) {
            md_read_u8(reader);
            md_read_type_token(reader);
        } else if (element == MD_ELEMENT_CMOD_INTERNAL) {
            md_read_bytes(reader, 2 + sizeof(void *));
        } else {
            return !reader->failed;
        }
    }
}

static bool skip_types(MdReader *reader, uint32_t count, unsigned depth);

static bool skip_one_type(MdReader *reader, unsigned depth) {
    if (depth > MD_MAX_SIGNATURE_DEPTH || !md_skip_modifiers(reader))
        return md_reader_fail(reader);
    uint32_t rank;
    MdMethodHeader header;
    uint8_t element = md_read_u8(reader);
    switch (element) {
    case MD_ELEMENT_TYPEDBYREF:
    case MD_ELEMENT_I:
    case MD_ELEMENT_U:
    case MD_ELEMENT_OBJECT:
        return true;
    case MD_ELEMENT_PTR:
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_SZARRAY:
    case MD_ELEMENT_PINNED:
    case MD_ELEMENT_SENTINEL:
        return skip_one_type(reader, depth + 1);
    case MD_ELEMENT_VALUETYPE:
    case MD_ELEMENT_CLASS:
        md_read_type_token(reader);
        return !reader->failed;
    case MD_ELEMENT_VAR:
    case MD_ELEMENT_MVAR:
        md_read_compressed(reader);
        return !reader->failed;
    case MD_ELEMENT_INTERNAL:
        return md_read_bytes(reader, sizeof(void *)).data != NULL;
    case MD_ELEMENT_ARRAY:
        return skip_one_type(reader, depth + 1) && md_read_array_shape(reader, &rank);
    case MD_ELEMENT_GENERICINST:
        return skip_one_type(reader, depth + 1) && skip_types(reader, read_count(reader), depth + 1);
    case MD_ELEMENT_FNPTR:
        return md_read_method_header(reader, &header) && skip_types(reader, header.parameter_count + 1, depth + 1);
    default:
        return (element >= MD_ELEMENT_VOID && element <= MD_ELEMENT_STRING) || md_reader_fail(reader);
    }
}

static bool skip_types(MdReader *reader, uint32_t count, unsigned depth) {
    while (count && skip_one_type(reader, depth))
        count--;
    return !reader->failed;
}

bool md_skip_type(MdReader *reader) {
    return skip_one_type(reader, 0);
}

size_t md_primitive_size(MdElementType element) {
    static const uint8_t sizes[] = {
        [MD_ELEMENT_BOOLEAN] = 1, [MD_ELEMENT_CHAR] = 2, [MD_ELEMENT_I1] = 1, [MD_ELEMENT_U1] = 1,
        [MD_ELEMENT_I2] = 2,      [MD_ELEMENT_U2] = 2,   [MD_ELEMENT_I4] = 4, [MD_ELEMENT_U4] = 4,
        [MD_ELEMENT_I8] = 8,      [MD_ELEMENT_U8] = 8,   [MD_ELEMENT_R4] = 4, [MD_ELEMENT_R8] = 8,
    };
    return element < COUNT_OF(sizes) ? sizes[element] : 0;
}
