/* Mono's .aotprofile and Microsoft's .mibc. */
#include "metadata/writer.h"
#include "profile/formats/aotprofile.h"
#include "profile/formats/mibc.h"
#include "profile/formats/mono_names.h"
#include "profile/sample.h"
#include "project/profile_file.h"
#include "project/zip_file.h"

#include <string.h>

enum { STUBS = 12 };

static bool read_any(Profile *profile, Bytes file, Error *error) {
    return profile_read(profile, file, NULL, error);
}

static Text sample_as(ProfileFormat format) {
    Profile profile = {0};
    Text file = {0};
    sample_fill(&profile);
    assert_int_equal(format == PROFILE_FORMAT_MIBC ? profile_write_mibc(&profile, "sample", &file)
                                                   : profile_write_aotprofile(&profile, &file),
                     STUBS);
    profile_free(&profile);
    return file;
}

static Text zipped(Text content) {
    Text archive = {0};
    Error error;
    assert_true(zip_file_create("any name", text_bytes(&content), &archive, &error));
    text_free(&content);
    return archive;
}

/* Frees the file. */
static Profile parsed(Text file) {
    Profile profile = {0};
    Error error;
    if (!read_any(&profile, text_bytes(&file), &error))
        fail_msg("%s", error.message);
    text_free(&file);
    return profile;
}

static void mono_keeps_methods_with_their_arguments_put_in(void **state UNUSED) {
    Profile profile = parsed(sample_as(PROFILE_FORMAT_AOTPROFILE));
    assert_int_equal(profile.entries.count, 2);
    assert_string_equal(sample_method_name(profile.entries.items[0]->method), "System.Int32 Café.Orders.Cart::Total()");
    assert_string_equal(profile.entries.items[0]->method->owner->assembly, "Shop");
    assert_string_equal(sample_method_name(profile.entries.items[1]->method),
                        "System.Int32 Café.Orders.Cart/Line`1<System.Object>::Convert<System.Int32>(System.Object[], "
                        "Café.Orders.Cart[,], System.Int32*, Café.Orders.Cart/Line`1<__Canon>&, *())");
    profile_free(&profile);
}

static void mono_signatures_come_apart_and_go_together(void **state UNUSED) {
    static const char *const signatures[] = {
        "char*()",
        "*()(*(),void**)",
        "T_REF[](T_REF[]&,int[,,])",
        "void(A.B/<<Send>g__Core|83_0>d&,<>f__AnonymousType0`2<int, string>)",
        "void(A.B/<System-IEnumerable<Pair<K,V>>-Get>d__1`1<A.intern>,Interop/Sys/Error)",
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        Profile profile = {0};
        ProfileTypeArray types = {0};
        Text text = {0};
        assert_true(mono_read_signature(&profile, signatures[i], &types));
        assert_int_equal(types.count, i ? 3 : 1);
        mono_write_signature(&text, &(ProfileMethod){.signature = profile_type_list(types)});
        assert_string_equal(text_string(&text), signatures[i]);
        text_free(&text);
        ARRAY_FREE(&types);
        profile_free(&profile);
    }
}

static void mibc_keeps_counts(void **state UNUSED) {
    Profile profile = parsed(zipped(sample_as(PROFILE_FORMAT_MIBC))), original = {0};
    sample_fill(&original);
    assert_int_equal(profile.entries.count, 2);
    const ProfileEntry *total = profile.entries.items[0], *convert = profile.entries.items[1];
    char *name = strdup(sample_method_name(sample_entry(&original, "Convert")->method));
    assert_string_equal(sample_method_name(convert->method), name);
    free(name);
    assert_true(total->method->is_static && !convert->method->is_static);
    assert_true(total->blocks.count == 2 && total->blocks.items[1].count == 5000000000 && !total->edges.count);
    const ProfileTarget *targets = total->targets.items;
    assert_int_equal(total->targets.count, 3);
    assert_true(targets[1].offset == 205 && targets[1].type == total->method->owner);
    assert_int_equal(targets[0].count + targets[1].count, 40);
    assert_in_range(targets[1].count, 29, 31);
    assert_true(targets[2].offset == 210 && !strcmp(targets[2].method->name, "Target") && targets[2].count == 7);
    assert_true(convert->samples == 12 && convert->edges_are_sparse && convert->edges.count == 2);
    assert_true(convert->edges.items[1].from == 0x80000003 && convert->edges.items[1].count == 8);
    assert_true(convert->callees.count == 1 && convert->callees.items[0].samples == 4);
    profile_free(&profile);
    profile_free(&original);
}

/* The fixture is written in IL, so it shares no mistake with kiln's writer. */
static void mibc_is_read_in_all_its_forms(void **state UNUSED) {
    Profile profile = {0};
    Error error;
    assert_true(read_any(&profile, fixture_map(fixture_program("profile/counts.il")), &error));
    assert_int_equal(profile.entries.count, 2);
    const ProfileEntry *add = profile.entries.items[0], *run = profile.entries.items[1];
    assert_string_equal(sample_method_name(add->method), "System.Void Shop.Box`1<__Canon>::Add(!0)");
    assert_true(add->samples == 3 && add->callees.count == 1 && add->callees.items[0].method == run->method);
    assert_true(add->edges.count == 2 && add->edges.items[0].count == UINT32_MAX);
    assert_true(add->edges.items[1].from == 9 && add->edges.items[1].to == 0 && add->edges.items[1].count == 7);
    const ProfileTarget *targets = run->targets.items;
    assert_int_equal(run->targets.count, 4);
    assert_true(targets[0].offset == 1 && !targets[0].type && targets[0].count == 30);
    assert_true(targets[1].type == run->method->owner && targets[1].count == 60);
    assert_true(targets[2].offset == 8 && targets[2].count == 25);
    assert_true(targets[3].method == add->method && targets[3].count == 75);
    assert_true(run->blocks.count == 1 && run->blocks.items[0].count == 90 && !run->edges_are_sparse);
    profile_free(&profile);
}

static void a_profile_may_have_no_methods(void **state UNUSED) {
    Profile empty = {0};
    Text mono = {0}, microsoft = {0};
    profile_write_aotprofile(&empty, &mono);
    profile_write_mibc(&empty, "empty", &microsoft);
    assert_int_equal(parsed(mono).entries.count, 0);
    assert_int_equal(parsed(microsoft).entries.count, 0);
}

static void truncation_is_refused_and_damage_is_harmless(void **state UNUSED) {
    Text files[] = {sample_as(PROFILE_FORMAT_AOTPROFILE), sample_as(PROFILE_FORMAT_MIBC),
                    zipped(sample_as(PROFILE_FORMAT_MIBC))};
    for (Text *file = files; file < files + COUNT_OF(files); file++) {
        assert_every_truncation_is_refused(read_any, text_bytes(file));
        assert_true(read_with_damage(read_any, text_bytes(file), NULL) > file->size / 2);
        text_free(file);
    }
}

static void a_newer_mibc_is_named(void **state UNUSED) {
    Text file = sample_as(PROFILE_FORMAT_MIBC);
    *(char *)memmem(file.data, file.size,
                    "1\0.\0"
                    "0",
                    5) = '2';
    Profile profile = {0};
    Error error;
    assert_false(read_any(&profile, text_bytes(&file), &error));
    assert_non_null(strstr(error.message, "version 2.0 of Microsoft's format is too new"));
    text_free(&file);
}

static void an_archive_cannot_hide_its_size(void **state UNUSED) {
    enum { LIMIT = 1 << 20, SIZE_IN_DIRECTORY = 24 };
    Text zeros = {0}, content = {0};
    text_extend(&zeros, 2 * LIMIT);
    Text archive = zipped(zeros);
    Error error;
    assert_false(zip_file_extract(text_bytes(&archive), LIMIT, &content, &error));
    assert_true(!content.size && strstr(error.message, "limit of 1 MB"));
    char *directory = memmem(archive.data, archive.size, "PK\1\2", 4);
    memcpy(directory + SIZE_IN_DIRECTORY, &(uint32_t){100}, sizeof(uint32_t));
    assert_false(zip_file_extract(text_bytes(&archive), LIMIT, &content, &error));
    assert_true(content.size <= LIMIT);
    text_free(&archive);
    text_free(&content);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mono_keeps_methods_with_their_arguments_put_in),
        cmocka_unit_test(mono_signatures_come_apart_and_go_together),
        cmocka_unit_test(mibc_keeps_counts),
        cmocka_unit_test(mibc_is_read_in_all_its_forms),
        cmocka_unit_test(a_profile_may_have_no_methods),
        cmocka_unit_test(truncation_is_refused_and_damage_is_harmless),
        cmocka_unit_test(a_newer_mibc_is_named),
        cmocka_unit_test(an_archive_cannot_hide_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
