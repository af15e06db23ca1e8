/* Profiles in every format: read, matched with a program, and written again. */
#include "fuzz.h"
#include "metadata/writer.h"
#include "profile/formats/aotprofile.h"
#include "profile/formats/kiln_format.h"
#include "profile/formats/mibc.h"
#include "profile/match.h"
#include "project/profile_file.h"

#include <string.h>
#include <zlib.h>

/* Gives kiln's format its size and checksum again, or hardly any input would get past them. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    enum { CHECKSUM_OFFSET = 12, SIZE_OFFSET = 16, HEADER_SIZE = 24 };
    uint64_t new_size = fuzz_mutate_in_place(data, size, most, seed);
    if (new_size >= HEADER_SIZE && profile_is_kiln_format((Bytes){data, new_size})) {
        memcpy(data + SIZE_OFFSET, &new_size, sizeof new_size);
        uint32_t checksum = (uint32_t)crc32_z(0, data + SIZE_OFFSET, new_size - SIZE_OFFSET);
        memcpy(data + CHECKSUM_OFFSET, &checksum, sizeof checksum);
    }
    return new_size;
}

/* What kiln writes, it must be able to read. */
static void read_back(Text *file) {
    Profile profile = {0};
    Error error;
    if (!profile_read(&profile, text_bytes(file), NULL, &error))
        fatal("%s", error.message);
    profile_free(&profile);
    text_free(file);
}

static void use_profile(Profile *profile) {
    ProfileMatch match;
    profile_match(&fuzz_loader()->loader, profile, &match);
    profile_match_free(&match);
    Profile merged = {0};
    profile_merge(&merged, profile, 0.5);
    Text file = {0};
    profile_write_kiln_format(&merged, &file);
    read_back(&file);
    profile_write_aotprofile(&merged, &file);
    read_back(&file);
    profile_write_mibc(&merged, "fuzzed", &file);
    read_back(&file);
    profile_free(&merged);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Profile profile = {0};
    Error error;
    if (profile_read(&profile, (Bytes){data, size}, NULL, &error))
        use_profile(&profile);
    profile_free(&profile);
    return 0;
}
