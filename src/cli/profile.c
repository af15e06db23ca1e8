/* `kiln profile show`, `merge` and `convert`. */
#include "cli/commands.h"
#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>

static int report(const char *origin, const Error *error) {
    Console console = console_open(false);
    console_report(&console, SEVERITY_ERROR, origin, NULL, error);
    return EXIT_BAD_INPUT;
}

static uint32_t count_sites(const ProfileEntry *entry) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < entry->targets.count; i++)
        count += !i || entry->targets.items[i].offset != entry->targets.items[i - 1].offset;
    return count;
}

static bool has_counts(const ProfileEntry *entry) {
    return entry->calls || entry->samples || entry->blocks.count || entry->edges.count || entry->targets.count ||
           entry->callees.count;
}

static const char *assembly_of(const ProfileType *type) {
    return type->kind == PROFILE_TYPE_NAMED || !type->parts.count ? type->assembly : assembly_of(type->parts.items[0]);
}

static void print_summary(const Profile *profile, ProfileFormat format) {
    Map assemblies = {0};
    uint64_t counted = 0, blocks = 0, edges = 0, sites = 0;
    ARRAY_EACH (entry, &profile->entries) {
        map_put(&assemblies, POINTER_KEY(assembly_of((*entry)->method->owner)), *entry);
        counted += has_counts(*entry);
        blocks += (*entry)->blocks.count;
        edges += (*entry)->edges.count;
        sites += count_sites(*entry);
    }
    printf("format: %s\nmethods: %u\nassemblies: %u\n", profile_format_name(format), profile->entries.count,
           assemblies.count);
    printf("methods with counts: %" PRIu64 "\nblocks: %" PRIu64 "\nedges: %" PRIu64 "\ncall sites: %" PRIu64 "\n",
           counted, blocks, edges, sites);
    map_free(&assemblies);
}

/* Empties `line`. */
static void print_line(Text *line) {
    Text printable = {0};
    console_append_printable(&printable, text_string(line));
    puts(text_string(&printable));
    text_free(&printable);
    text_free(line);
}

static void print_method(const ProfileEntry *entry) {
    static const char *const variants[METHOD_DYNAMIC] = {[METHOD_UNBOXING] = "unboxing",
                                                         [METHOD_INSTANTIATING] = "instantiating",
                                                         [METHOD_DELEGATE_OPEN] = "open delegate",
                                                         [METHOD_DELEGATE_OPEN_VIRTUAL] = "open virtual delegate",
                                                         [METHOD_DELEGATE_MULTICAST] = "multicast delegate",
                                                         [METHOD_DELEGATE_NATIVE] = "native delegate",
                                                         [METHOD_CALLBACK] = "callback"};
    Text line = {0};
    text_format(&line, "[%s] ", assembly_of(entry->method->owner));
    profile_write_method_name(&line, entry->method);
    if (variants[entry->method->kind])
        text_format(&line, " (%s stub)", variants[entry->method->kind]);
    if (entry->calls)
        text_format(&line, "  calls=%" PRIu64, entry->calls);
    if (entry->samples)
        text_format(&line, "  samples=%" PRIu64, entry->samples);
    print_line(&line);
}

static void print_counts(const ProfileEntry *entry) {
    Text line = {0};
    ARRAY_EACH (block, &entry->blocks)
        printf("    block IL_%04x: %" PRIu64 "\n", block->offset, block->count);
    ARRAY_EACH (edge, &entry->edges)
        printf("    edge IL_%04x to IL_%04x: %" PRIu64 "\n", edge->from, edge->to, edge->count);
    ARRAY_EACH (target, &entry->targets) {
        text_format(&line, "    call IL_%04x to ", target->offset);
        if (target->type)
            profile_write_type_name(&line, target->type);
        else if (target->method)
            profile_write_method_name(&line, target->method);
        else
            text_append(&line, "others");
        text_format(&line, ": %" PRIu64, target->count);
        print_line(&line);
    }
    ARRAY_EACH (callee, &entry->callees) {
        text_append(&line, "    callee ");
        profile_write_method_name(&line, callee->method);
        text_format(&line, ": %" PRIu64, callee->samples);
        print_line(&line);
    }
}

static int show(const Profile *profile, ProfileFormat format, const ProfileOptions *options) {
    print_summary(profile, format);
    if (!options->shows_only_summary) {
        putchar('\n');
        ARRAY_EACH (entry, &profile->entries) {
            print_method(*entry);
            if (options->shows_counts)
                print_counts(*entry);
        }
    }
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_DONE;
    Error error;
    error_set(&error, ERROR_IO, "cannot write to standard output");
    return report("kiln", &error);
}

static int save(Profile *profile, const char *path, const ProfileOptions *options) {
    if (options->drops_counts) {
        Profile methods = {0};
        profile_merge_methods(&methods, profile);
        profile_free(profile);
        *profile = methods;
    }
    ProfileFormat format = options->has_format ? options->format : profile_format_of_path(path);
    uint32_t left_out;
    Error error;
    if (!profile_save(profile, path, format, &left_out, &error))
        return report("kiln", &error);
    if (left_out)
        fprintf(stderr, "%s: %u of %u entries were left out, as this format cannot name them\n", path, left_out,
                profile->entries.count);
    return EXIT_DONE;
}

static double weight_of(const ProfileOptions *options, uint32_t operand) {
    double factor = 1;
    ARRAY_EACH (weight, &options->weights)
        factor = weight->first_operand <= operand ? weight->factor : factor;
    return factor;
}

int command_profile(const Options *options) {
    const ProfileOptions *wanted = &options->profile;
    Profile profile = {0};
    ProfileFormat format = PROFILE_FORMAT_KILN;
    Error error;
    int status = EXIT_DONE;
    for (uint32_t i = 0; i < options->operand_count && status == EXIT_DONE; i++)
        if (!profile_load(&profile, options->operands[i], weight_of(wanted, i), &format, &error))
            status = report("kiln", &error);
    if (status == EXIT_DONE)
        status = options->command == COMMAND_PROFILE_SHOW ? show(&profile, format, wanted)
                                                          : save(&profile, options->output, wanted);
    profile_free(&profile);
    return status;
}
