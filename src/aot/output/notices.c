/* Writes the file of --notices: the licences of all that an executable holds besides the application's own code.
 *
 * Each text is copied from where it is installed: .NET's root or runtime pack, a package in NuGet's folder, or the
 * folder beside the runtime that the Makefile fills. */
#include "aot/compilation.h"

#include "platform/file.h"
#include "project/deps.h"
#include "project/installation.h"
#include "project/packs.h"
#include "support/hash.h"
#include "support/unicode.h"
#include "trim/xml.h"

#include <fnmatch.h>
#include <string.h>

/* From the assemblies of a runtime pack to its root. A shared framework's is nearer. */
enum { MOST_PARENTS = 4 };

#define RULE "================================================================================"

typedef struct Notices {
    const Compilation *compilation;
    Arena arena;
    Text text;
    const char *subject;
    Map subjects; /* by a file's hash: the subject that it was copied under */
} Notices;

static void start_subject(Notices *notices, const char *subject) {
    notices->subject = subject;
    text_format(&notices->text, "\n" RULE "\n%s\n" RULE "\n", subject);
}

static void warn_of_gap(Notices *notices, const char *reason) {
    Error warning;
    error_set(&warning, ERROR_FILE_NOT_FOUND, "the notice of %s is left for you to add, as %s", notices->subject,
              reason);
    compilation_warn(notices->compilation, notices->compilation->options->notices, &warning);
    text_append(&notices->text, "\nIts notice was not found.\n");
}

static void append_content(Text *text, Bytes file) {
    if (file.size >= 2 && !memcmp(file.data, "\xFF\xFE", 2)) {
        text_append_utf16(text, file.data + 2, (file.size - 2) / 2);
    } else {
        size_t mark = file.size >= 3 && !memcmp(file.data, "\xEF\xBB\xBF", 3) ? 3 : 0;
        text_append_bytes(text, file.data + mark, file.size - mark);
    }
    if (text->data[text->size - 1] != '\n')
        text_append_char(text, '\n');
}

/* Many packages carry one and the same file, which is copied once. False when there is nothing in it to read. */
static bool copy_file(Notices *notices, const char *path) {
    Bytes file;
    Error unreadable;
    if (!file_size(path) || !file_map(path, &file, &unreadable))
        return false;
    uint64_t hash = hash_bytes(file.data, file.size);
    const char *earlier = map_get(&notices->subjects, hash);
    if (!earlier) {
        map_put(&notices->subjects, hash, (void *)notices->subject);
        text_format(&notices->text, "\n---- %s ----\n\n", path_name(path));
        append_content(&notices->text, file);
    } else if (earlier != notices->subject) {
        text_format(&notices->text, "\n%s: the same text as under %s.\n", path_name(path), earlier);
    }
    file_unmap(file);
    return true;
}

static bool copy_notices_in(Notices *notices, const char *folder) {
    static const char *const patterns[] = {"licen[cs]e*", "copying*", "notice*", "third*party*notice*"};
    bool has_any = false;
    Names names = file_list(&notices->arena, folder);
    ARRAY_EACH (name, &names) {
        const char *path = path_join(&notices->arena, folder, *name);
        for (size_t i = 0; i < COUNT_OF(patterns); i++)
            if (!fnmatch(patterns[i], *name, FNM_CASEFOLD) && !path_has_extension(*name, ".nupkg") &&
                !path_has_extension(*name, ".nuspec") && !path_has_extension(*name, ".sha512"))
                has_any |= copy_file(notices, path);
    }
    return has_any;
}

static void add_runtime(Notices *notices) {
    const Compilation *compilation = notices->compilation;
    const char *folder = arena_format(&notices->arena, "%s/%s/notices", compilation->options->library_directory,
                                      compilation->target->runtime_identifier);
    Names names = file_list(&notices->arena, folder);
    ARRAY_EACH (name, &names) {
        start_subject(notices, path_stem(&notices->arena, *name));
        if (!copy_file(notices, path_join(&notices->arena, folder, *name)))
            warn_of_gap(notices, "the system that built kiln did not have it");
    }
}

static bool copy_notices_above(Notices *notices, const char *folder) {
    for (uint32_t i = 0; i <= MOST_PARENTS; i++, folder = path_directory(&notices->arena, folder)) {
        if (copy_notices_in(notices, folder))
            return true;
    }
    return false;
}

/* A self-contained application's folder has the framework without its notices, so the installation's stand in. */
static void add_frameworks(Notices *notices) {
    const Project *project = notices->compilation->project;
    start_subject(notices, arena_format(&notices->arena, ".NET %s", project->framework_version));
    Error absent;
    const char *root =
        project->framework_deps_files.count ? NULL : installation_find(&notices->arena, INSTALLATION_RUNTIME, &absent);
    bool has_any = root && copy_notices_in(notices, root);
    ARRAY_EACH (path, &project->framework_deps_files)
        has_any |= copy_notices_above(notices, path_directory(&notices->arena, *path));
    if (!has_any)
        warn_of_gap(notices, "its installation has no LICENSE.txt");
}

static const XmlElement *find_child(const XmlElement *element, const char *name) {
    for (uint32_t i = 0; element && i < element->children.count; i++)
        if (!strcmp(element->children.items[i]->name, name))
            return element->children.items[i];
    return NULL;
}

static bool add_field(Notices *notices, const XmlElement *metadata, const char *name, const char *label) {
    const XmlElement *field = find_child(metadata, name);
    if (field && field->text)
        text_format(&notices->text, "%s: %s\n", label, field->text);
    return field && field->text;
}

/* Whether the package's .nuspec names a licence. */
static bool add_manifest(Notices *notices, const char *folder) {
    Arena *arena = &notices->arena;
    Bytes file;
    Error unreadable;
    if (!file_map(arena_format(arena, "%s/%s.nuspec", folder, path_name(path_directory(arena, folder))), &file,
                  &unreadable))
        return false;
    const XmlElement *metadata = find_child(xml_parse(arena, file, &unreadable), "metadata");
    const XmlElement *licence = find_child(metadata, "license");
    file_unmap(file);
    add_field(notices, metadata, "authors", "Authors");
    add_field(notices, metadata, "copyright", "Copyright");
    add_field(notices, metadata, "projectUrl", "Project");
    const char *type = licence && licence->text ? xml_attribute(licence, "type") : NULL;
    if (!type || strcmp(type, "file") != 0) {
        bool is_named = add_field(notices, metadata, "license", "Licence");
        return add_field(notices, metadata, "licenseUrl", "Terms") || is_named;
    }
    char *name = arena_string(arena, licence->text);
    for (char *slash; (slash = strchr(name, '\\'));)
        *slash = '/';
    return path_stays_inside(name) && copy_file(notices, path_join(arena, folder, name));
}

static void add_packages(Notices *notices) {
    Arena *arena = &notices->arena;
    const Project *project = notices->compilation->project;
    const char *packages = packs_folder(arena), *program = path_stem(arena, project->assemblies.items[0].path);
    DepsPackages list = deps_list_packages(arena, arena_format(arena, "%s/%s.deps.json", project->directory, program));
    ARRAY_EACH (package, &list) {
        start_subject(notices, package->name);
        const char *folder = packages ? path_join(arena, packages, package->path) : "";
        if (!path_stays_inside(package->path) || !file_is_directory(folder)) {
            warn_of_gap(notices, "the package is not in NuGet's folder; restore the project, or set NUGET_PACKAGES");
            continue;
        }
        bool has_licence = add_manifest(notices, folder);
        if (!copy_notices_in(notices, folder) && !has_licence)
            warn_of_gap(notices, "the package names no licence");
    }
}

bool write_notices(const Compilation *compilation, Error *error) {
    const AotOptions *options = compilation->options;
    if (!options->notices)
        return true;
    Notices notices = {.compilation = compilation};
    text_format(&notices.text, "%s contains software from the sources below, under their own terms.\n",
                path_name(options->output));
    add_packages(&notices);
    add_frameworks(&notices);
    add_runtime(&notices);
    bool is_written = file_write(options->notices, text_bytes(&notices.text), FILE_PLAIN, error);
    text_free(&notices.text);
    map_free(&notices.subjects);
    arena_free(&notices.arena);
    return is_written;
}
