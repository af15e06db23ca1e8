/* Writes the page of --report: report.html, with the facts of this build in it as JSON.
 *
 * A method is a row [namespace, type, instantiation, name, state, mention, bytes]. The page does all the adding up. */
#include "aot/compilation.h"

#include "aot/output/contents.h"
#include "codegen/object_sizes.h"
#include "codegen/symbols.h"
#include "metadata/body.h"
#include "metadata/signature.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "project/json_file.h"
#include "support/hash.h"
#include "support/unicode.h"
#include "types/name.h"
#include "types/sharing.h"

#include <string.h>

#define PAGE_NAME "report.html"
#define PAGE_MARKER "@FACTS@"

/* report.html has the same two lists. */
typedef enum State { STATE_OPTIMISED, STATE_QUICK, STATE_INLINED, STATE_INTERPRETED } State;
typedef enum Mention { MENTION_NONE, MENTION_LISTED, MENTION_OFTEN } Mention;

typedef struct Report {
    Compilation *compilation;
    Arena arena;
    Map sizes;       /* uint64_t, by the hash of a compiled method's symbol */
    Map listed;      /* the canonical Methods that have a row */
    Map definitions; /* one of those, by definition_hash */
    json_t *methods; /* from an assembly's name to its rows */
} Report;

/* JSON holds only well-formed text, and an assembly's names need not be that. */
static json_t *text_value(Arena *arena, const char *text) {
    json_t *value = json_string(text);
    if (value)
        return value;
    uint16_t *wide = ARENA_ARRAY(arena, uint16_t, strlen(text));
    Text mended = {0};
    text_append_utf16(&mended, wide, utf8_to_utf16(text, strlen(text), wide));
    value = json_string(text_string(&mended));
    text_free(&mended);
    return value;
}

static uint64_t *find_size(void *context, const char *symbol) {
    const Report *report = context;
    /* Mach-O puts an underscore before each name. */
    uint64_t *size = map_get(&report->sizes, hash_string(symbol));
    return size || *symbol != '_' ? size : map_get(&report->sizes, hash_string(symbol + 1));
}

static bool measure_methods(Report *report, Error *error) {
    ARRAY_EACH (reached, &report->compilation->compiled)
        map_put(&report->sizes, hash_string(symbol_of_code((*reached)->method).name),
                ARENA_NEW(&report->arena, uint64_t));
    ARRAY_EACH (path, &report->compilation->objects) {
        Bytes object;
        if (!file_map(*path, &object, error))
            return false;
        object_sizes_add(object, (ObjectSizes){report, find_size});
        file_unmap(object);
    }
    return true;
}

static Mention mention_of(const Guide *guide, Method *method) {
    if (guide_first_use(guide, method) == GUIDE_NOT_LISTED)
        return MENTION_NONE;
    return guide_usage(guide, method) == USAGE_OFTEN ? MENTION_OFTEN : MENTION_LISTED;
}

static void write_type_name(Text *text, const MdImage *metadata, MdToken type, uint32_t depth) {
    MdToken outer = depth < MD_MAX_SIGNATURE_DEPTH ? md_enclosing_type(metadata, type) : 0;
    if (outer)
        write_type_name(text, metadata, outer, depth + 1);
    text_format(text, "%s%s", outer ? "+" : "", md_type_name(metadata, type).name);
}

typedef struct Row {
    Module *module;
    MdToken type;              /* 0 for an array's */
    const char *instantiation; /* the whole name of a generic or array type; otherwise empty */
    const char *name;
    State state;
    Mention mention;
    uint64_t size;
} Row;

static void add_row(Report *report, Row row) {
    Arena *arena = &report->arena;
    const MdImage *metadata = module_metadata(row.module);
    json_t *rows = json_object_get(report->methods, row.module->name);
    if (!rows)
        json_object_set_new_nocheck(report->methods, row.module->name, rows = json_array());
    Text type = {0};
    write_type_name(&type, metadata, row.type, 0);
    json_array_append_new(rows, json_pack("[ooooiiI]", text_value(arena, contents_namespace(metadata, row.type)),
                                          text_value(arena, text_string(&type)), text_value(arena, row.instantiation),
                                          text_value(arena, row.name), row.state, row.mention, (json_int_t)row.size));
    text_free(&type);
}

static void write_parameters(Text *text, Method *method) {
    Error damage; /* the build has warned of it */
    const Signature *signature = method_signature(method, &damage);
    text_append_char(text, '(');
    for (uint32_t i = 0; signature && i < signature->parameters.count; i++) {
        text_append(text, i ? ", " : "");
        type_write_name(text, signature->parameters.items[i], 0);
    }
    text_append_char(text, ')');
}

/* Only the first state that a method is given counts. */
static void add_method(Report *report, Method *method, State state) {
    if (!map_mark(&report->listed, method))
        return;
    map_put(&report->definitions, definition_hash(method_module(method), method->token), method);
    Text owner = {0}, name = {0};
    type_write_name(&owner, method->owner, NAME_NAMESPACE);
    method_write_name(&name, method);
    write_parameters(&name, method);
    const uint64_t *size = find_size(report, symbol_of_code(method).name);
    add_row(report, (Row){method_module(method), method->owner->kind == TYPE_NAMED ? method->owner->token : 0,
                          owner.size && owner.data[owner.size - 1] == ']' ? owner.data : "", name.data + owner.size + 1,
                          state, mention_of(&report->compilation->guide, method), size ? *size : 0});
    text_free(&owner);
    text_free(&name);
}

static int by_hash(const void *left, const void *right) {
    uint64_t a = (*(Method *const *)left)->hash, b = (*(Method *const *)right)->hash;
    return ORDER(a, b);
}

static void add_known_methods(Report *report) {
    Compilation *compilation = report->compilation;
    ARRAY_EACH (reached, &compilation->compiled)
        add_method(report, (*reached)->method, (*reached)->tier == TIER_OPTIMISED ? STATE_OPTIMISED : STATE_QUICK);
    ARRAY(Method *) inlined = {0};
    MAP_EACH (entry, &compilation->inlined)
        ARRAY_PUSH(&report->arena, &inlined, entry->value);
    ARRAY_SORT(&inlined, by_hash);
    ARRAY_EACH (method, &inlined)
        add_method(report, *method, STATE_INLINED);
    ARRAY_EACH (matched, &compilation->guide.match.methods)
        add_method(report, method_canonical(matched->method), STATE_INTERPRETED);
}

/* Gives a row to each method with IL that has none yet. The framework has too many, so there it counts them. */
static uint32_t add_other_methods(Report *report, Module *module) {
    const MdImage *metadata = module_metadata(module);
    uint32_t unlisted = 0;
    MD_EACH (method, md_all_rows(metadata, MD_TABLE_METHOD_DEF)) {
        MdBody body;
        Error absent;
        if (map_get(&report->definitions, definition_hash(module, method)) ||
            !md_method_body(metadata, method, &body, &absent))
            continue;
        if (module->is_framework)
            unlisted++;
        else
            add_row(report, (Row){.module = module,
                                  .type = md_owner(metadata, method),
                                  .instantiation = "",
                                  .name = md_get_string(metadata, method, MD_METHOD_DEF_NAME),
                                  .state = STATE_INTERPRETED});
    }
    return unlisted;
}

static json_t *describe_assemblies(Report *report) {
    json_t *assemblies = json_array();
    add_known_methods(report);
    ARRAY_EACH (item, &report->compilation->assemblies) {
        Module *module = *item;
        if (module->culture)
            continue;
        uint32_t unlisted = add_other_methods(report, module);
        json_array_append_new(assemblies, json_pack("{so sb si sO*}", "name", text_value(&report->arena, module->name),
                                                    "isFramework", module->is_framework, "unlisted", (int)unlisted,
                                                    "methods", json_object_get(report->methods, module->name)));
    }
    return assemblies;
}

/* [kind, assembly or library, bytes] for all but compiled methods. None if the output has no table of contents. */
static json_t *describe_parts(Report *report, Bytes output) {
    json_t *parts = json_array();
    Contents contents;
    Error absent;
    if (!contents_read(output, &report->arena, &contents, &absent))
        return parts;
    ARRAY_EACH (content, &contents) {
        if (content->kind != CONTENT_CODE)
            json_array_append_new(parts,
                                  json_pack("[soI]", content_kind_name(content->kind),
                                            text_value(&report->arena, content->assembly), (json_int_t)content->size));
    }
    return parts;
}

static json_t *describe_build(Report *report, Bytes output, const AotSummary *summary) {
    const Compilation *compilation = report->compilation;
    json_t *profile = json_pack("{si si si}", "entries", (int)summary->profile_entries, "matched",
                                (int)summary->matched_entries, "stale", (int)summary->stale_entries);
    return json_pack("{so sI ss ss sb so so so}", "name",
                     text_value(&report->arena, path_name(compilation->options->output)), "size",
                     (json_int_t)output.size, "target", compilation->target->runtime_identifier, "cpu",
                     compilation->cpu, "hasInterpreter", !compilation->options->drops_il, "profile", profile, "parts",
                     describe_parts(report, output), "assemblies", describe_assemblies(report));
}

/* With no '<' in it, nothing can end the element that holds the JSON. */
static int append_json(const char *text, size_t size, void *page) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            text_append(page, "\\u003c");
        else
            text_append_char(page, text[i]);
    }
    return 0;
}

static bool write_page(Report *report, const json_t *facts, Error *error) {
    const AotOptions *options = report->compilation->options;
    const char *path = path_join(&report->arena, options->library_directory, PAGE_NAME);
    Bytes form;
    if (!file_map(path, &form, error))
        return false;
    const uint8_t *marker = memmem(form.data, form.size, PAGE_MARKER, strlen(PAGE_MARKER));
    Text page = {0};
    if (marker) {
        const uint8_t *rest = marker + strlen(PAGE_MARKER);
        text_append_bytes(&page, form.data, (size_t)(marker - form.data));
        json_dump_callback(facts, append_json, &page, JSON_COMPACT);
        text_append_bytes(&page, rest, (size_t)(form.data + form.size - rest));
    }
    bool is_written = marker ? file_write(options->report, text_bytes(&page), FILE_PLAIN, error)
                             : error_set(error, ERROR_TOOL, "'%s' is damaged; install kiln again", path);
    text_free(&page);
    file_unmap(form);
    return is_written;
}

bool write_report(Compilation *compilation, const AotSummary *summary, Error *error) {
    if (!compilation->options->report)
        return true;
    compilation_progress(compilation, "Writing the report", 0, 0);
    Report report = {.compilation = compilation, .methods = json_object()};
    Bytes output = {0};
    bool is_measured = measure_methods(&report, error) && file_map(compilation->options->output, &output, error);
    json_t *facts = is_measured ? describe_build(&report, output, summary) : NULL;
    bool is_written = is_measured && write_page(&report, facts, error);
    json_decref(facts);
    json_decref(report.methods);
    file_unmap(output);
    map_free(&report.sizes);
    map_free(&report.listed);
    map_free(&report.definitions);
    arena_free(&report.arena);
    return is_written;
}
