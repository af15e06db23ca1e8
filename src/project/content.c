#include "project/content.h"

#include "metadata/identity.h"
#include "metadata/tables.h"
#include "project/deps.h"
#include "project/files.h"
#include "project/sdk.h"
#include "support/hash.h"
#include "support/map.h"

#include <string.h>

#define CONFIG_SUFFIX ".runtimeconfig.json"
#define DEPS_SUFFIX ".deps.json"
#define WEB_ENDPOINTS_SUFFIX ".staticwebassets.endpoints.json"
#define WEB_SOURCES_SUFFIX ".staticwebassets.runtime.json"

/* What the program's own assemblies show that it reads. */
typedef enum Need {
    NEED_DEPS = 1,
    NEED_CONFIG = 2,
    NEED_WEB_ENDPOINTS = 4,
    NEED_ASSEMBLIES = 8,
    NEED_MAIN_ASSEMBLY = 16,
} Need;

typedef struct Listing {
    Content *content;
    Arena *arena;
    const Project *project;
    const char *name;   /* the main assembly's file, without its extension */
    const char *root;   /* the folder that content comes from */
    const char *output; /* the executable's folder */
    bool is_whole;      /* LAYOUT_FOLDER */
    uint32_t needs;
    Map settled; /* the relative paths that are listed already, or are never to be */
} Listing;

static bool is_same_string(const void *a, const void *b) {
    return !strcmp(a, b);
}

static bool is_settled(const Listing *listing, const char *name) {
    return map_find(&listing->settled, hash_string(name), is_same_string, name) != NULL;
}

static void leave_out(Listing *listing, const char *name) {
    map_add(&listing->settled, hash_string(name), (void *)name);
}

static void add_file(Listing *listing, const char *name, const char *path) {
    if (is_settled(listing, name) || !file_exists(path))
        return;
    leave_out(listing, name);
    ARRAY_PUSH(listing->arena, &listing->content->files, (ProjectFile){.name = name, .path = path});
}

static const char *companion(const Listing *listing, const char *program, const char *suffix) {
    return arena_format(listing->arena, "%s%s", program, suffix);
}

static const char *in_root(const Listing *listing, const char *name) {
    return path_join(listing->arena, listing->root, name);
}

/* ---- What the program reads ---- */

/* Names are UTF-8 in an assembly, and string literals UTF-16. */
static bool mentions(Arena *arena, Bytes file, const char *word) {
    size_t length = strlen(word);
    char *wide = arena_allocate(arena, length * 2);
    for (size_t i = 0; i < length; i++)
        wide[i * 2] = word[i];
    return memmem(file.data, file.size, word, length) || memmem(file.data, file.size, wide, length * 2);
}

/* A program that compiles code opens the files of the assemblies that the code refers to. Roslyn's own assemblies
 * refer to each other whether or not it is used so. */
static bool compiles_against_itself(const ProjectFile *file, const MdImage *image) {
    static const char roslyn[] = "Microsoft.CodeAnalysis";
    if (starts_with(file->name, roslyn))
        return !strcmp(file->name + strlen(roslyn), ".Scripting");
    MD_EACH (member, md_all_rows(image, MD_TABLE_MEMBER_REF)) {
        if (strcmp(md_get_string(image, member, MD_MEMBER_REF_NAME), "CreateFromFile") != 0)
            continue;
        if (!strcmp(md_type_name(image, md_get(image, member, MD_MEMBER_REF_CLASS)).namespace_name, roslyn))
            return true;
    }
    return false;
}

static void find_needs(Listing *listing, const ProjectFile *file) {
    static const struct {
        const char *word;
        Need need;
        bool is_only_for_whole; /* too weak a sign to make a folder of what was asked to be a file */
    } signs[] = {
        {"deps.json", NEED_DEPS, false},
        {"_DEPS_FILE", NEED_DEPS, false},
        {"AssemblyDependencyResolver", NEED_DEPS, false},
        {"runtimeconfig", NEED_CONFIG, false},
        {"MapStaticAssets", NEED_WEB_ENDPOINTS, false},
        {"xunit.v3.runner.inproc", NEED_MAIN_ASSEMBLY, false}, /* checks that the file is there, and reads its PDB */
        {"TRUSTED_PLATFORM_ASSEMBLIES", NEED_ASSEMBLIES, true},
        {"GetRuntimeDirectory", NEED_ASSEMBLIES, true},
        {"MetadataLoadContext", NEED_ASSEMBLIES, true},
        {"PEReader", NEED_ASSEMBLIES, true},
    };
    MappedAssembly assembly;
    Error damage; /* reported if the program needs this assembly */
    if (file->is_framework || file->culture || !files_map_assembly(file->path, &assembly, &damage))
        return;
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        bool is_open = !(listing->needs & signs[i].need) && (listing->is_whole || !signs[i].is_only_for_whole);
        if (is_open && mentions(listing->arena, assembly.file, signs[i].word))
            listing->needs |= signs[i].need;
    }
    if (compiles_against_itself(file, assembly.image))
        listing->needs |= NEED_ASSEMBLIES;
    files_unmap_assembly(&assembly);
}

/* ---- Code, and the files that describe it ---- */

static void add_native_libraries(Listing *listing) {
    ARRAY_EACH (library, &listing->project->native_libraries) {
        if (library->is_framework)
            continue;
        add_file(listing, path_name(library->name), library->path);
        if (!listing->is_whole)
            leave_out(listing, library->name);
    }
}

/* Each goes where its Assembly.Location says, which for one of several runtimes' is not where it came from. */
static void settle_assembly(Listing *listing, const ProjectFile *file) {
    Arena *arena = listing->arena;
    const char *folder = file->culture ? file->culture : "";
    const char *location = path_join(arena, folder, companion(listing, file->name, ".dll"));
    if (listing->needs & NEED_ASSEMBLIES || (listing->is_whole && !file->is_framework))
        add_file(listing, location, file->path);
    if (listing->needs & NEED_MAIN_ASSEMBLY && file == listing->project->assemblies.items) {
        add_file(listing, location, file->path);
        add_file(listing, path_symbols(arena, location), path_symbols(arena, file->path));
    }
    if (listing->is_whole)
        return;
    /* The executable holds these. */
    leave_out(listing, path_join(arena, file->culture ? path_name(path_directory(arena, file->path)) : "",
                                 path_name(file->path)));
    leave_out(listing, path_symbols(arena, path_name(file->path)));
}

static void leave_out_launchers(Listing *listing, const char *program) {
    leave_out(listing, program);
    leave_out(listing, companion(listing, program, ".exe"));
}

static void leave_out_program(Listing *listing, const char *program) {
    static const char *const suffixes[] = {
        ".dll", ".pdb", DEPS_SUFFIX, CONFIG_SUFFIX, ".runtimeconfig.dev.json", WEB_ENDPOINTS_SUFFIX,
    };
    leave_out_launchers(listing, program);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        leave_out(listing, companion(listing, program, suffixes[i]));
    Names assets = deps_list_assets(listing->arena, in_root(listing, companion(listing, program, DEPS_SUFFIX)));
    ARRAY_EACH (asset, &assets) {
        leave_out(listing, *asset);
        leave_out(listing, path_symbols(listing->arena, *asset));
    }
}

static bool has_entry_point(const char *path) {
    MappedAssembly assembly;
    Error absent;
    if (!files_map_assembly(path, &assembly, &absent))
        return false;
    bool is_found = md_entry_point(assembly.image) != 0;
    files_unmap_assembly(&assembly);
    return is_found;
}

/* Several programs may share a folder. A plug-in may have a runtimeconfig.json too, but has no entry point. */
static void leave_out_programs(Listing *listing) {
    leave_out_program(listing, listing->name);
    Names names = file_list(listing->arena, listing->root);
    ARRAY_EACH (name, &names) {
        if (!path_has_extension(*name, CONFIG_SUFFIX))
            continue;
        const char *program = path_stem(listing->arena, path_stem(listing->arena, *name));
        if (has_entry_point(in_root(listing, companion(listing, program, ".dll"))))
            leave_out_program(listing, program);
    }
}

static bool is_output_in_project_folder(const Listing *listing) {
    const char *source = listing->project->source;
    return source && !strcmp(path_directory(listing->arena, source), listing->output);
}

static bool has_companion(const Listing *listing, const char *suffix) {
    return file_exists(in_root(listing, companion(listing, listing->name, suffix)));
}

static void add_descriptions(Listing *listing) {
    static const struct {
        const char *suffix;
        Need need;
    } descriptions[] = {
        {DEPS_SUFFIX, NEED_DEPS},
        {CONFIG_SUFFIX, NEED_CONFIG},
        {WEB_ENDPOINTS_SUFFIX, NEED_WEB_ENDPOINTS},
    };
    /* A web project takes each .json file in its folder for content, which then clashes with what the SDK makes. */
    bool would_clash = is_output_in_project_folder(listing) && has_companion(listing, WEB_ENDPOINTS_SUFFIX);
    if (would_clash)
        leave_out(listing, companion(listing, listing->name, WEB_SOURCES_SUFFIX));
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        const char *name = companion(listing, listing->name, descriptions[i].suffix);
        bool is_needed = listing->needs & descriptions[i].need;
        if (would_clash)
            leave_out(listing, name);
        if (is_needed && would_clash)
            listing->content->withheld = name;
        else if (is_needed)
            add_file(listing, name, in_root(listing, name));
    }
    if (would_clash || !(listing->needs & NEED_DEPS) || !has_companion(listing, DEPS_SUFFIX))
        return;
    ARRAY_EACH (path, &listing->project->framework_deps_files)
        add_file(listing, path_name(*path), *path);
}

/* ---- The rest of the folder ---- */

static bool is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (!path[length] || path[length] == '/' || length == 1);
}

/* The folders that a walk is in, innermost first, with links resolved. */
typedef struct Trail {
    const char *folder;
    const struct Trail *outer;
} Trail;

static bool leads_back(const Trail *trail, const char *folder) {
    return trail && (is_within(trail->folder, folder) || leads_back(trail->outer, folder));
}

/* Such as publish/, linux-x64/, or the folder of an earlier executable. */
static bool holds_another_build(const Listing *listing, const char *folder) {
    const char *program = path_join(listing->arena, folder, listing->name);
    return file_exists(companion(listing, program, CONFIG_SUFFIX)) || file_is_executable(program);
}

static void add_entry(Listing *listing, const char *name, const Trail *trail);

static void add_entries(Listing *listing, const char *prefix, const Trail *trail) {
    Names names = file_list(listing->arena, trail->folder);
    ARRAY_EACH (name, &names)
        add_entry(listing, path_join(listing->arena, prefix, *name), trail);
}

static void add_entry(Listing *listing, const char *name, const Trail *trail) {
    const char *path = path_resolve(listing->arena, path_join(listing->arena, trail->folder, path_name(name)));
    FileKind kind = path && !is_settled(listing, name) ? file_kind(path) : FILE_KIND_NONE;
    if (kind == FILE_KIND_REGULAR && !path_has_extension(name, CONTENT_RECORD_SUFFIX))
        add_file(listing, name, path);
    else if (kind == FILE_KIND_DIRECTORY && strcmp(path, listing->output) != 0 && !leads_back(trail, path) &&
             !holds_another_build(listing, path))
        add_entries(listing, name, &(Trail){path, trail});
}

static bool is_folder(Arena *arena, const char *path, const char *folder) {
    const char *real = path ? path_resolve(arena, path) : NULL;
    return real && !strcmp(real, folder);
}

static bool is_common_folder(Arena *arena, const char *folder) {
    const char *const common[] = {"/", "/tmp", getenv("TMPDIR"), getenv("HOME")};
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        if (is_folder(arena, common[i], folder))
            return true;
    }
    return false;
}

/* The SDK writes a deps.json, and puts nothing but the application in a folder of its own choosing. */
static bool is_output_of_sdk(const Listing *listing) {
    Names names = file_list(listing->arena, listing->root);
    ARRAY_EACH (name, &names) {
        if (!strcmp(*name, ".git") || sdk_is_project_file(*name))
            return false;
    }
    return (listing->project->source || has_companion(listing, DEPS_SUFFIX)) &&
           !is_common_folder(listing->arena, listing->root);
}

static bool is_content_by_convention(const Listing *listing, const char *name) {
    static const char settings[] = "appsettings.";
    return !strcmp(name, "wwwroot") || !strcmp(name, companion(listing, listing->name, ".dll.config")) ||
           (starts_with(name, settings) && path_has_extension(name, ".json"));
}

static void add_folder(Listing *listing) {
    bool takes_all = listing->is_whole || is_output_of_sdk(listing);
    leave_out(listing, ".git");
    /* A web project's build takes an earlier output within the project's folder for content. */
    const char *source = listing->project->source;
    const char *home = source ? path_directory(listing->arena, source) : NULL;
    if (home && is_within(listing->output, home) && listing->output[strlen(home)] == '/')
        leave_out(listing, listing->output + strlen(home) + 1);
    Names names = file_list(listing->arena, listing->root);
    ARRAY_EACH (name, &names) {
        if (takes_all || is_content_by_convention(listing, *name))
            add_entry(listing, *name, &(Trail){listing->root, NULL});
    }
}

/* A build leaves static web assets where they are, in the project and its packages; only publishing gathers them. */
static bool gather_web_assets(Listing *listing, Error *error) {
    if (!listing->project->source || !has_companion(listing, WEB_SOURCES_SUFFIX) ||
        is_output_in_project_folder(listing))
        return true;
    listing->root = listing->content->scratch = file_make_temporary_directory(listing->arena, error);
    return listing->root && sdk_publish(listing->project, listing->root, error);
}

static void list_files(Listing *listing) {
    ARRAY_EACH (file, &listing->project->assemblies)
        find_needs(listing, file);
    add_native_libraries(listing);
    ARRAY_EACH (file, &listing->project->assemblies)
        settle_assembly(listing, file);
    add_descriptions(listing);
    if (listing->is_whole)
        leave_out_launchers(listing, listing->name);
    else
        leave_out_programs(listing);
    if (strcmp(listing->root, listing->output) != 0)
        add_folder(listing);
}

bool content_open(Content *content, const Project *project, const char *folder, Error *error) {
    *content = (Content){0};
    Listing listing = {.content = content,
                       .arena = &content->arena,
                       .project = project,
                       .name = path_stem(&content->arena, project->assemblies.items[0].path),
                       .root = project->directory,
                       .output = folder,
                       .is_whole = project->options.layout == LAYOUT_FOLDER};
    if (listing.is_whole && strcmp(listing.root, folder) != 0 && is_common_folder(listing.arena, listing.root))
        return error_set(error, ERROR_BAD_PROJECT,
                         "--layout folder would copy all of '%s'; move the application to a folder of its own",
                         listing.root);
    if (!gather_web_assets(&listing, error))
        return false;
    list_files(&listing);
    map_free(&listing.settled);
    return true;
}

void content_close(Content *content) {
    if (content->scratch)
        file_remove(content->scratch);
    arena_free(&content->arena);
}
