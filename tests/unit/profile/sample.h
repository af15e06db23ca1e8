/* A small profile that has one of everything, and checks that suit the reader of any format. */
#pragma once

#include "common/fixtures.h"
#include "profile/profile.h"

/* tests/fixtures/profile/version_1.kprof holds this, so it only ever gains what that version cannot hold. */
void sample_fill(Profile *profile);
/* Fails the test when there is no such entry. */
const ProfileEntry *sample_entry(const Profile *profile, const char *method_name);
/* Valid until the next call. */
const char *sample_method_name(const ProfileMethod *method);

typedef bool SampleReader(Profile *profile, Bytes file, Error *error);

void assert_every_truncation_is_refused(SampleReader *read, Bytes file);
/* Changes each byte in several ways. `repair`, if any, then restores a checksum. Returns how many were refused. */
uint32_t read_with_damage(SampleReader *read, Bytes file, void (*repair)(uint8_t *file, size_t size));
