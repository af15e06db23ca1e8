/* A packed file must read as the file that it was made from, whichever chunks are stored. */
#include "metadata/body.h"
#include "metadata/look_up.h"
#include "metadata/strip.h"
#include "metadata/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SHIFT = 8, CHUNK_SIZE = 1 << CHUNK_SHIFT, THREAD_COUNT = 4 };

static Text file;

static Text pack(const PackedRange *stored, size_t count) {
    Text compressed = {0}, packed = {0};
    pack_compress(text_bytes(&file), CHUNK_SHIFT, PACK_QUICKLY, &compressed);
    pack_store(text_bytes(&compressed), text_bytes(&file), stored, count, &packed);
    text_free(&compressed);
    return packed;
}

static void inflates_only_what_is_read(UNUSED void **state) {
    const PackedRange stored = {2 * CHUNK_SIZE + 1, CHUNK_SIZE};
    Text bytes = pack(&stored, 1);
    Packed *packed = packed_open(text_bytes(&bytes).data);
    uint64_t before = packed_inflated_bytes();
    const uint8_t *in_place = packed_read(packed, stored.offset, stored.size);
    assert_ptr_equal(in_place, bytes.data + pack_stored_offset(text_bytes(&bytes), stored.offset));
    assert_int_equal(packed_inflated_bytes(), before);

    assert_memory_equal(packed_read(packed, 4 * CHUNK_SIZE - 1, 2), file.data + 4 * CHUNK_SIZE - 1, 2);
    assert_int_equal(packed_inflated_bytes(), before + CHUNK_SIZE);
    assert_memory_equal(packed_read(packed, 0, file.size), file.data, file.size);
    assert_ptr_equal(packed_read(packed, stored.offset, stored.size), in_place);
    packed_close(packed);
    text_free(&bytes);
}

static bool is_same(Bytes a, Bytes b) {
    return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

/* Returns its argument when all is as it should be. */
static void *compare_with_file(void *argument) {
    const MdImage *packed = argument;
    Error error;
    MdImage *plain = md_open(text_bytes(&file), &error);
    bool is_equal = true;
    MD_EACH (method, md_all_rows(plain, MD_TABLE_METHOD_DEF)) {
        MdBody a, b;
        is_equal &= !strcmp(md_get_string(plain, method, MD_METHOD_DEF_NAME),
                            md_get_string(packed, method, MD_METHOD_DEF_NAME));
        is_equal &= is_same(md_get_blob(plain, method, MD_METHOD_DEF_SIGNATURE),
                            md_get_blob(packed, method, MD_METHOD_DEF_SIGNATURE));
        is_equal &= md_owner(plain, method) == md_owner(packed, method);
        if (md_method_body(plain, method, &a, &error))
            is_equal &= md_method_body(packed, method, &b, &error) && is_same(a.whole, b.whole);
    }
    MD_EACH (row, md_all_rows(plain, MD_TABLE_MANIFEST_RESOURCE))
        is_equal &= is_same(md_resource_bytes(plain, row), md_resource_bytes(packed, row));
    MD_EACH (row, md_all_rows(plain, MD_TABLE_FIELD))
        is_equal &= is_same(md_field_data(plain, row, 1), md_field_data(packed, row, 1));
    is_equal &= is_same(md_metadata_bytes(plain), md_metadata_bytes(packed));
    md_close(plain);
    return is_equal ? argument : NULL;
}

static void threads_read_the_same_assembly(UNUSED void **state) {
    size_t count = file.size / (3 * CHUNK_SIZE);
    PackedRange *stored = memory_allocate(count * sizeof *stored);
    for (size_t i = 0; i < count; i++)
        stored[i] = (PackedRange){i * 3 * CHUNK_SIZE, 1 + i % 2 * CHUNK_SIZE};
    Text bytes = pack(stored, count);
    Error error;
    MdImage *image = md_open_packed(text_bytes(&bytes).data, &error);
    assert_non_null(image);
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compare_with_file, image), 0);
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    md_close(image);
    text_free(&bytes);
    free(stored);
}

static int strip_library(UNUSED void **state) {
    MdImage *image = look_up_open(fixture_map(fixture_framework_assembly("System.Private.Uri")));
    md_strip(image, &file);
    md_close(image);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inflates_only_what_is_read),
        cmocka_unit_test(threads_read_the_same_assembly),
    };
    return cmocka_run_group_tests(tests, strip_library, NULL);
}
