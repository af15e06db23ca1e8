/* kiln's own format, which every later release must go on reading. */
#include "profile/formats/kiln_format.h"

#include "metadata/writer.h"
#include "profile/sample.h"

#include <string.h>
#include <zlib.h>

static Bytes version_1(void) {
    return fixture_map("tests/fixtures/profile/version_1.kprof");
}

static void seal(uint8_t *file, size_t size) {
    uint64_t wide_size = size;
    memcpy(file + 16, &wide_size, sizeof wide_size);
    uint32_t checksum = (uint32_t)crc32_z(0, file + 16, size - 16);
    memcpy(file + 12, &checksum, sizeof checksum);
}

static void assert_holds_the_sample(Bytes file) {
    Profile read = {0}, made = {0};
    Error error;
    assert_true(profile_read_kiln_format(&read, file, &error));
    sample_fill(&made);
    Text from_read = {0}, from_made = {0};
    profile_write_kiln_format(&read, &from_read);
    profile_write_kiln_format(&made, &from_made);
    assert_int_equal(from_read.size, from_made.size);
    assert_memory_equal(from_read.data, from_made.data, from_made.size);
    text_free(&from_read);
    text_free(&from_made);
    profile_free(&read);
    profile_free(&made);
}

static void assert_total(const ProfileEntry *total) {
    assert_string_equal(sample_method_name(total->method), "System.Int32 Café.Orders.Cart::Total()");
    assert_string_equal(total->method->owner->assembly, "Shop");
    assert_true(total->method->is_static && !total->edges_are_sparse);
    assert_true(total->calls == 3 && total->il_hash == 0xFEDCBA9876543210);
    assert_true(total->blocks.count == 2 && total->edges.count == 2 && total->targets.count == 3);
    assert_true(total->blocks.items[1].offset == 200 && total->blocks.items[1].count == 5000000000);
    assert_true(total->edges.items[0].from == 0 && total->edges.items[0].to == 200 && total->edges.items[0].count == 3);
    const ProfileTarget *targets = total->targets.items;
    assert_true(targets[0].offset == 205 && !targets[0].type && !targets[0].method && targets[0].count == 10);
    assert_true(targets[1].type == total->method->owner && targets[1].count == 30);
    assert_true(targets[2].offset == 210 && !strcmp(targets[2].method->name, "Target") && !targets[2].method->entry);
}

static void version_1_is_read_whole(void **state UNUSED) {
    assert_holds_the_sample(version_1());
    Profile profile = {0};
    Error error;
    assert_true(profile_read_kiln_format(&profile, version_1(), &error));
    assert_int_equal(profile.entries.count, 14);
    assert_total(profile.entries.items[0]);
    const ProfileEntry *convert = profile.entries.items[1];
    assert_string_equal(sample_method_name(convert->method),
                        "!!0 Café.Orders.Cart/Line`1<__Canon>::Convert<System.Int32>(!0[], Café.Orders.Cart[,], "
                        "System.Int32*, Café.Orders.Cart/Line`1<__Canon>&, System.Int32*(System.Int32))");
    assert_true(convert->method->owner->parts.items[0]->is_value_type);
    assert_int_equal(convert->method->signature.items[5]->number, 1);
    assert_true(convert->samples == 12 && convert->edges_are_sparse && convert->edges.items[1].from == 0x80000003);
    assert_true(convert->callees.count == 1 && convert->callees.items[0].samples == 4);
    assert_int_equal(profile.entries.items[2]->method->kind, METHOD_ARRAY_GET);
    assert_int_equal(profile.entries.items[13]->method->kind, METHOD_STRUCT_MARSHALLING);
    assert_true(profile.entries.items[13]->calls == UINT64_MAX);
    profile_free(&profile);
}

static void an_unknown_section_is_skipped(void **state UNUSED) {
    Text file = {0};
    md_write_bytes(&file, version_1());
    text_append(&file, "\x63\x03xyz");
    seal((uint8_t *)file.data, file.size);
    assert_holds_the_sample(text_bytes(&file));
    text_free(&file);
}

static void a_newer_version_is_named(void **state UNUSED) {
    Text file = {0};
    md_write_bytes(&file, version_1());
    file.data[8] = 99;
    Profile profile = {0};
    Error error;
    assert_false(profile_read_kiln_format(&profile, text_bytes(&file), &error));
    assert_non_null(strstr(error.message, "at offset 8: version 99 of the format needs a newer kiln"));
    text_free(&file);
}

static void every_truncation_is_refused(void **state UNUSED) {
    assert_every_truncation_is_refused(profile_read_kiln_format, version_1());
}

static void damage_is_refused_and_harmless_behind_a_good_checksum(void **state UNUSED) {
    assert_int_equal(read_with_damage(profile_read_kiln_format, version_1(), NULL), 5 * version_1().size);
    assert_true(read_with_damage(profile_read_kiln_format, version_1(), seal) > version_1().size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_read_whole),
        cmocka_unit_test(an_unknown_section_is_skipped),
        cmocka_unit_test(a_newer_version_is_named),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(damage_is_refused_and_harmless_behind_a_good_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
