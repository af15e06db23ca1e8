#include "project/profile_file.h"

#include "platform/file.h"
#include "profile/kiln_format.h"

static void name_file(Error *error, const char *path) {
    Error cause = *error;
    error_set(error, cause.kind, "%s: %s", path, cause.message);
}

bool profile_load(Profile *profile, const char *path, double weight, ProfileFormat *format, Error *error) {
    Bytes bytes;
    Profile loaded = {0};
    if (!file_map(path, &bytes, error))
        return false;
    bool is_read = profile_read_kiln_format(&loaded, bytes, error);
    if (is_read)
        profile_merge(profile, &loaded, weight);
    else
        name_file(error, path);
    if (format)
        *format = PROFILE_FORMAT_KILN;
    profile_free(&loaded);
    file_unmap(bytes);
    return is_read;
}
