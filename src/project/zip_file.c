#include "project/zip_file.h"

#include "platform/file.h"
#include "profile/formats/cursor.h"

#include <string.h>
#include <time.h>
#include <zip.h>

bool zip_file_is_archive(Bytes file) {
    return file.size && memcmp(file.data, "PK", MIN(file.size, 2)) == 0;
}

/* -1 when it has no file. */
static zip_int64_t choose_entry(zip_t *archive) {
    zip_int64_t first = -1;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)i, 0);
        if (name && path_has_extension(name, ".dll"))
            return i;
        if (name && *path_name(name) && first < 0)
            first = i;
    }
    return first;
}

static bool refuse_size(size_t limit, Error *error) {
    return profile_fail(error, 0, "the zip archive unpacks to more than the limit of %zu MB", limit >> 20);
}

static bool read_entry(zip_file_t *entry, size_t limit, Text *content, Error *error) {
    char buffer[1 << 16];
    zip_int64_t size;
    while ((size = zip_fread(entry, buffer, sizeof buffer)) > 0) {
        if (content->size + (size_t)size > limit)
            return refuse_size(limit, error);
        text_append_bytes(content, buffer, (size_t)size);
    }
    return !size || profile_fail(error, 0, "the zip archive's entry is damaged: %s", zip_file_strerror(entry));
}

static bool extract(zip_t *archive, size_t limit, Text *content, Error *error) {
    zip_int64_t index = choose_entry(archive);
    zip_stat_t status;
    if (index < 0)
        return profile_fail(error, 0, "the zip archive holds no file");
    if (zip_stat_index(archive, (zip_uint64_t)index, 0, &status) == 0 && status.size > limit)
        return refuse_size(limit, error);
    zip_file_t *entry = zip_fopen_index(archive, (zip_uint64_t)index, 0);
    if (!entry)
        return profile_fail(error, 0, "the zip archive's entry cannot be read: %s", zip_strerror(archive));
    bool is_read = read_entry(entry, limit, content, error);
    zip_fclose(entry);
    return is_read;
}

bool zip_file_extract(Bytes archive, size_t limit, Text *content, Error *error) {
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t *source = zip_source_buffer_create(archive.data, archive.size, 0, &failure);
    zip_t *opened = source ? zip_open_from_source(source, ZIP_RDONLY, &failure) : NULL;
    bool is_read = opened && extract(opened, limit, content, error);
    if (opened) {
        zip_discard(opened);
    } else {
        /* An archive is read from its end. */
        profile_fail(error, archive.size, "the zip archive is truncated, or the directory at its end is damaged: %s",
                     zip_error_strerror(&failure));
        zip_source_free(source);
    }
    zip_error_fini(&failure);
    return is_read;
}

static bool add_entry(zip_t *archive, const char *name, Bytes content) {
    /* An archive holds local time. */
    time_t fixed = mktime(&(struct tm){.tm_year = 100, .tm_mday = 1, .tm_isdst = -1});
    zip_source_t *source = zip_source_buffer(archive, content.data, content.size, 0);
    if (source && zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) == 0)
        return zip_file_set_mtime(archive, 0, fixed, 0) == 0 &&
               zip_set_file_compression(archive, 0, ZIP_CM_DEFLATE, 6) == 0;
    zip_source_free(source);
    return false;
}

static bool copy_out(zip_source_t *source, Text *out) {
    zip_stat_t status;
    if (zip_source_stat(source, &status) != 0 || zip_source_open(source) != 0)
        return false;
    bool is_copied = zip_source_read(source, text_extend(out, status.size), status.size) == (zip_int64_t)status.size;
    return zip_source_close(source) == 0 && is_copied;
}

bool zip_file_create(const char *name, Bytes content, Text *archive, Error *error) {
    zip_source_t *source = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *opened = source ? zip_open_from_source(source, ZIP_TRUNCATE, NULL) : NULL;
    if (!opened)
        fatal("out of memory for a zip archive");
    zip_source_keep(source);
    bool is_made = add_entry(opened, name, content) && zip_close(opened) == 0;
    if (!is_made) {
        error_set(error, ERROR_IO, "cannot put '%s' in a zip archive: %s", name, zip_strerror(opened));
        zip_discard(opened);
    } else if (!(is_made = copy_out(source, archive))) {
        error_set(error, ERROR_IO, "cannot make a zip archive: %s", zip_error_strerror(zip_source_error(source)));
    }
    zip_source_free(source);
    return is_made;
}
