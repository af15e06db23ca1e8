#include "project/profile_file.h"

#include "metadata/writer.h"
#include "platform/file.h"
#include "profile/formats/aotprofile.h"
#include "profile/formats/cursor.h"
#include "profile/formats/kiln_format.h"
#include "profile/formats/mibc.h"
#include "project/zip_file.h"

/* Of a file, and of what an archive unpacks to. */
enum { MAX_SIZE = 256 << 20 };

const char *profile_format_name(ProfileFormat format) {
    static const char *const names[] = {
        [PROFILE_FORMAT_KILN] = "kiln", [PROFILE_FORMAT_AOTPROFILE] = "aotprofile", [PROFILE_FORMAT_MIBC] = "mibc"};
    return names[format];
}

ProfileFormat profile_format_of_path(const char *path) {
    if (path_has_extension(path, ".aotprofile") || path_has_extension(path, ".aprof"))
        return PROFILE_FORMAT_AOTPROFILE;
    return path_has_extension(path, ".mibc") ? PROFILE_FORMAT_MIBC : PROFILE_FORMAT_KILN;
}

static bool read_archive(Profile *profile, Bytes file, Error *error) {
    Text assembly = {0};
    bool is_read = zip_file_extract(file, MAX_SIZE, &assembly, error) &&
                   (profile_read_mibc(profile, text_bytes(&assembly), error) ||
                    error_set(error, error->kind, "in the file that it unpacks to, %s", error->message));
    text_free(&assembly);
    return is_read;
}

bool profile_read(Profile *profile, Bytes file, ProfileFormat *format, Error *error) {
    static const struct {
        bool (*recognizes)(Bytes file);
        bool (*read)(Profile *profile, Bytes file, Error *error);
        ProfileFormat format;
    } readers[] = {
        {profile_is_kiln_format, profile_read_kiln_format, PROFILE_FORMAT_KILN},
        {profile_is_aotprofile, profile_read_aotprofile, PROFILE_FORMAT_AOTPROFILE},
        {profile_is_mibc, profile_read_mibc, PROFILE_FORMAT_MIBC},
        {zip_file_is_archive, read_archive, PROFILE_FORMAT_MIBC},
    };
    if (!file.size)
        return profile_fail(error, 0, "the file is empty");
    if (file.size > MAX_SIZE)
        return profile_fail(error, MAX_SIZE, "the file is larger than the limit of %d MB", MAX_SIZE >> 20);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (!readers[i].recognizes(file))
            continue;
        if (format)
            *format = readers[i].format;
        return readers[i].read(profile, file, error);
    }
    return profile_fail(error, 0, "the file does not start as a .kprof, an .aotprofile or a .mibc does");
}

bool profile_load(Profile *profile, const char *path, double weight, ProfileFormat *format, Error *error) {
    Bytes file;
    if (!file_map(path, &file, error))
        return false;
    Profile loaded = {0};
    bool is_read = profile_read(&loaded, file, format, error);
    file_unmap(file);
    if (is_read && weight == 1 && !profile->types.count) {
        profile_free(profile);
        *profile = loaded;
        return true;
    }
    if (is_read)
        profile_merge(profile, &loaded, weight);
    profile_free(&loaded);
    return is_read || error_set(error, error->kind, "cannot read the profile '%s': %s", path, error->message);
}

/* Microsoft's tools look for the entry by the archive's name. */
static bool write_archive(Profile *profile, const char *name, Text *out, uint32_t *left_out, Error *error) {
    Text assembly = {0}, entry = {0};
    *left_out = profile_write_mibc(profile, name, &assembly);
    text_format(&entry, "%s.dll", name);
    bool is_written =
        assembly.size <= MAX_SIZE
            ? zip_file_create(text_string(&entry), text_bytes(&assembly), out, error)
            : error_set(error, ERROR_IO, "'%s' would unpack to more than the limit of %d MB", name, MAX_SIZE >> 20);
    text_free(&assembly);
    text_free(&entry);
    return is_written;
}

bool profile_save(Profile *profile, const char *path, ProfileFormat format, uint32_t *left_out, Error *error) {
    Text content = {0};
    bool is_made = true;
    *left_out = 0;
    if (format == PROFILE_FORMAT_KILN)
        profile_write_kiln_format(profile, &content);
    else if (format == PROFILE_FORMAT_AOTPROFILE)
        *left_out = profile_write_aotprofile(profile, &content);
    else
        is_made = write_archive(profile, path_name(path), &content, left_out, error);
    if (content.size > MAX_SIZE)
        is_made = error_set(error, ERROR_IO, "'%s' would be larger than the limit of %d MB", path, MAX_SIZE >> 20);
    bool is_saved = is_made && file_write(path, text_bytes(&content), FILE_PLAIN, error);
    text_free(&content);
    return is_saved;
}
