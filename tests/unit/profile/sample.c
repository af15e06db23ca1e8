#include "profile/sample.h"

#include "profile/metadata_names.h"

#include <string.h>

#define LIST(...) \
    ((ProfileTypeList){(const ProfileType *[]){__VA_ARGS__}, COUNT_OF(((const ProfileType *[]){__VA_ARGS__}))})

static const ProfileType *named(Profile *profile, const char *name, const ProfileType *enclosing, bool is_value_type) {
    return profile_add_type(profile, (ProfileType){.assembly = "Shop",
                                                   .name_space = enclosing ? "" : "Café.Orders",
                                                   .name = name,
                                                   .parts = {&enclosing, enclosing != NULL},
                                                   .is_value_type = is_value_type});
}

static const ProfileType *compound(Profile *profile, ProfileTypeKind kind, uint32_t number, ProfileTypeList parts) {
    return profile_add_type(profile, (ProfileType){.kind = kind, .number = number, .parts = parts});
}

static const ProfileMethod *generic_method(Profile *profile, const ProfileType *cart, const ProfileType *number) {
    const ProfileType *line = named(profile, "Line`1", cart, true), *shared = profile_shared_type(profile);
    const ProfileType *owner = compound(profile, PROFILE_TYPE_INSTANCE, 0, LIST(line, shared));
    const ProfileType *of_type = compound(profile, PROFILE_TYPE_PARAMETER, 0, (ProfileTypeList){0});
    const ProfileType *of_method = compound(profile, PROFILE_TYPE_METHOD_PARAMETER, 0, (ProfileTypeList){0});
    const ProfileType *signature[6] = {of_method};
    signature[1] = compound(profile, PROFILE_TYPE_VECTOR, 0, LIST(of_type));
    signature[2] = compound(profile, PROFILE_TYPE_ARRAY, 2, LIST(cart));
    signature[3] = compound(profile, PROFILE_TYPE_POINTER, 0, LIST(number));
    signature[4] = compound(profile, PROFILE_TYPE_BYREF, 0, LIST(owner));
    signature[5] = compound(profile, PROFILE_TYPE_FUNCTION_POINTER, 1, LIST(number, number));
    return profile_add_method(profile, (ProfileMethod){.owner = owner,
                                                       .name = "Convert",
                                                       .signature = {signature, COUNT_OF(signature)},
                                                       .arguments = LIST(number)});
}

void sample_fill(Profile *profile) {
    Arena *arena = &profile->arena;
    const ProfileType *cart = named(profile, "Cart", NULL, false);
    const ProfileType *number = profile_name_primitive(profile, profile_primitive(MD_ELEMENT_I4));
    const ProfileMethod *convert = generic_method(profile, cart, number);
    ProfileMethod method = {.owner = cart, .name = "Target", .signature = LIST(number), .is_static = true};
    const ProfileMethod *target = profile_add_method(profile, method);

    method.name = "Total";
    ProfileEntry *entry = profile_add_entry(profile, profile_add_method(profile, method));
    entry->calls = 3;
    entry->il_hash = 0xFEDCBA9876543210;
    ARRAY_PUSH(arena, &entry->blocks, (ProfileBlock){0, 3});
    ARRAY_PUSH(arena, &entry->blocks, (ProfileBlock){200, 5000000000});
    ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){0, 200, 3});
    ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){200, 200, 4999999997});
    ARRAY_PUSH(arena, &entry->targets, (ProfileTarget){.offset = 205, .count = 10});
    ARRAY_PUSH(arena, &entry->targets, (ProfileTarget){.offset = 205, .type = cart, .count = 30});
    ARRAY_PUSH(arena, &entry->targets, (ProfileTarget){.offset = 210, .method = target, .count = 7});

    entry = profile_add_entry(profile, convert);
    entry->samples = 12;
    entry->edges_are_sparse = true;
    ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){9, 0, 0});
    ARRAY_PUSH(arena, &entry->edges, (ProfileEdge){0x80000003, 4, 8});
    ARRAY_PUSH(arena, &entry->callees, (ProfileCallee){target, 4});

    method = (ProfileMethod){.owner = cart, .name = "Stub"};
    for (method.kind = METHOD_ARRAY_GET; method.kind <= METHOD_STRUCT_MARSHALLING; method.kind++)
        profile_add_entry(profile, profile_add_method(profile, method))->calls = UINT64_MAX;
}

const ProfileEntry *sample_entry(const Profile *profile, const char *method_name) {
    ARRAY_EACH (entry, &profile->entries)
        if (strcmp((*entry)->method->name, method_name) == 0)
            return *entry;
    fail_msg("there is no entry for %s", method_name);
    UNREACHABLE();
}

const char *sample_method_name(const ProfileMethod *method) {
    static Text text;
    text_free(&text);
    profile_write_method_name(&text, method);
    return text_string(&text);
}

/* The copy is exactly as long as the input, so that a sanitizer sees any read past it. */
static uint8_t *exact_copy(Bytes file, size_t size) {
    return memcpy(memory_allocate(size ? size : 1), file.data, size);
}

static bool is_read(SampleReader *read, uint8_t *copy, size_t size) {
    Profile profile = {0};
    Error error = {0};
    bool succeeded = read(&profile, (Bytes){copy, size}, &error);
    if (!succeeded && !strstr(error.message, "at offset "))
        fail_msg("no offset in: %s", error.message);
    for (uint32_t i = 0; succeeded && i < profile.entries.count; i++)
        sample_method_name(profile.entries.items[i]->method);
    profile_free(&profile);
    free(copy);
    return succeeded;
}

void assert_every_truncation_is_refused(SampleReader *read, Bytes file) {
    for (size_t size = 0; size <= file.size; size++)
        if (is_read(read, exact_copy(file, size), size) != (size == file.size))
            fail_msg("wrong for %zu bytes of %zu", size, file.size);
}

uint32_t read_with_damage(SampleReader *read, Bytes file, void (*repair)(uint8_t *file, size_t size)) {
    static const uint8_t flips[] = {0x01, 0x04, 0x10, 0x80, 0xFF};
    uint32_t refused = 0;
    for (size_t at = 0; at < file.size; at++) {
        for (size_t i = 0; i < COUNT_OF(flips); i++) {
            uint8_t *copy = exact_copy(file, file.size);
            copy[at] ^= flips[i];
            if (repair)
                repair(copy, file.size);
            refused += !is_read(read, copy, file.size);
        }
    }
    return refused;
}
