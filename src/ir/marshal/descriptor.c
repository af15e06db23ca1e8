#include "ir/marshal/descriptor.h"

#include "metadata/reader.h"
#include "metadata/tables.h"

enum { SIZE_PARAMETER_IS_GIVEN = 1 };

static uint32_t read_optional(MdReader *reader, uint32_t otherwise) {
    return md_reader_rest(reader).size ? md_read_compressed(reader) : otherwise;
}

/* A count can only be written after an index, so a last number says whether the index is meant. */
static void read_array(MdReader *reader, Descriptor *descriptor) {
    descriptor->element = read_optional(reader, UNMANAGED_DEFAULT);
    if (!md_reader_rest(reader).size)
        return;
    descriptor->size_parameter = md_read_compressed(reader);
    descriptor->count = read_optional(reader, 0);
    descriptor->has_size_parameter = read_optional(reader, SIZE_PARAMETER_IS_GIVEN) & SIZE_PARAMETER_IS_GIVEN;
}

Descriptor marshal_read_descriptor(const MdImage *image, MdToken subject) {
    Descriptor descriptor = {.type = UNMANAGED_DEFAULT, .element = UNMANAGED_DEFAULT, .count = 1};
    MdToken row = subject ? md_field_marshal(image, subject) : 0;
    if (!row)
        return descriptor;
    MdReader reader = md_reader(md_get_blob(image, row, MD_FIELD_MARSHAL_NATIVE_TYPE));
    descriptor.type = md_read_u8(&reader);
    if (descriptor.type == UNMANAGED_ARRAY) {
        read_array(&reader, &descriptor);
    } else if (descriptor.type == UNMANAGED_FIXED_ARRAY || descriptor.type == UNMANAGED_FIXED_STRING) {
        descriptor.count = md_read_compressed(&reader);
        descriptor.element = read_optional(&reader, UNMANAGED_DEFAULT);
    } else if (descriptor.type == UNMANAGED_CUSTOM) {
        md_read_blob(&reader); /* a type library's GUID and a native type's name, which only COM uses */
        md_read_blob(&reader);
        descriptor.marshaler = md_read_blob(&reader);
        descriptor.cookie = md_read_blob(&reader);
    }
    if (reader.failed)
        descriptor.type = UNMANAGED_INVALID;
    return descriptor;
}
