/* ILLink's two kinds of XML: descriptors, which name what must stay, and substitutions, which give methods and fields
 * constant values. Both nest <assembly>, <type> and members, and any element may depend on a feature switch. */
#include "platform/file.h"
#include "trim/internal.h"
#include "trim/xml.h"
#include "types/name.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { DEEPEST_NESTING = 64 };

typedef void TypeAction(Trimmer *trimmer, const XmlElement *element, Item type, uint32_t depth);

static bool has_value(const XmlElement *element, const char *name, const char *value) {
    const char *actual = xml_attribute(element, name);
    return actual && !strcasecmp(actual, value);
}

static bool applies(const Trimmer *trimmer, const XmlElement *element) {
    const char *feature = xml_attribute(element, "feature");
    const char *setting = feature ? project_setting(trimmer->loader->project, feature) : NULL;
    return !feature ||
           (setting ? has_value(element, "featurevalue", setting) : has_value(element, "featuredefault", "true"));
}

#define EACH_CHILD(child, trimmer, element, wanted) \
    ARRAY_EACH (child, &(element)->children)        \
        if (!strcmp((*(child))->name, (wanted)) && applies((trimmer), *(child)))

/* A misspelt name would otherwise show only when the program runs. */
static void warn_of_absence(Trimmer *trimmer, const char *kind, const char *name) {
    warn_of(trimmer, (Item){trimmer->instructor, MD_THIS_MODULE}, NO_IL_OFFSET,
            "An ILLink file names the %s '%s', which was not found.", kind, name);
}

static void for_matching_types(Trimmer *trimmer, const XmlElement *element, Module *module, const char *pattern,
                               TypeAction *action) {
    if (!strchr(pattern, '*')) {
        char *name = arena_string(&trimmer->arena, pattern);
        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '+';
        Item type = item_of_type(type_named(module, string_bytes(name)));
        if (type.module)
            action(trimmer, element, type, 0);
        else
            warn_of_absence(trimmer, "type", pattern);
        return;
    }
    Text name = {0};
    MD_EACH (type, md_all_rows(module_metadata(module), MD_TABLE_TYPE_DEF)) {
        text_truncate(&name, 0);
        md_append_type_path(&name, module_metadata(module), type, '/');
        if (fnmatch(pattern, text_string(&name), FNM_NOESCAPE) == 0)
            action(trimmer, element, (Item){module, type}, 0);
    }
    text_free(&name);
}

static void for_types(Trimmer *trimmer, const XmlElement *assembly, Module *module, TypeAction *action) {
    EACH_CHILD(type, trimmer, assembly, "type") {
        if (xml_attribute(*type, "fullname"))
            for_matching_types(trimmer, *type, module, xml_attribute(*type, "fullname"), action);
    }
}

static void for_nested_types(Trimmer *trimmer, const XmlElement *element, Item type, uint32_t depth,
                             TypeAction *action) {
    EACH_CHILD(child, trimmer, element, "type") {
        const char *name = xml_attribute(*child, "name");
        for (MdToken nested = 0;
             name && depth < DEEPEST_NESTING && (nested = md_next_nested_type(item_image(type), type.token, nested));)
            if (!strcmp(md_type_name(item_image(type), nested).name, name))
                action(trimmer, *child, item_beside(type, nested), depth + 1);
    }
}

/* From `name`, or from a `signature` such as "System.Void Name<T>(System.Int32)". */
static const char *member_name(Trimmer *trimmer, const XmlElement *member) {
    const char *signature = xml_attribute(member, "signature");
    if (!signature)
        return xml_attribute(member, "name") ? xml_attribute(member, "name") : "";
    char *name = arena_substring(&trimmer->arena, signature, strcspn(signature, "("));
    name = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
    if (*name && name[strlen(name) - 1] == '>' && strrchr(name, '<'))
        *strrchr(name, '<') = '\0';
    return name;
}

/* Overloads are not told apart, as keeping too much is harmless. */
static void describe_type(Trimmer *trimmer, const XmlElement *element, Item type, uint32_t depth) {
    static const char *const kinds[] = {"method", "field", "property", "event"};
    enum { FIELDS = MEMBERS_PUBLIC_FIELDS * 3, METHODS = MEMBERS_PUBLIC_METHODS * 3 | MEMBERS_CONSTRUCTORS };
    if (has_value(element, "required", "false") && !is_marked(trimmer, type, NEED_ROW)) {
        ARRAY_PUSH(&trimmer->arena, &trimmer->optional_types, (OptionalType){element, type, trimmer->instructor});
        return;
    }
    mark(trimmer, type, NEED_STATICS | NEED_INSTANCES);
    if (has_value(element, "preserve", "all") || (!xml_attribute(element, "preserve") && !element->children.count))
        mark_members(trimmer, type, MEMBERS_ALL & ~MEMBERS_INHERITED);
    else if (has_value(element, "preserve", "fields") || has_value(element, "preserve", "methods"))
        mark_members(trimmer, type, has_value(element, "preserve", "fields") ? FIELDS : METHODS);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        EACH_CHILD(member, trimmer, element, kinds[i]) {
            if (!mark_members_named(trimmer, type, member_name(trimmer, *member)))
                warn_of_absence(trimmer, kinds[i], member_name(trimmer, *member));
        }
    }
    for_nested_types(trimmer, element, type, depth, describe_type);
}

void follow_optional_types(Trimmer *trimmer) {
    trimmer->cause = (Cause){.relation = "is named by an ILLink descriptor"};
    for (uint32_t i = 0; i < trimmer->optional_types.count; i++) {
        OptionalType optional = trimmer->optional_types.items[i];
        if (is_marked(trimmer, optional.type, NEED_ROW)) {
            trimmer->optional_types.items[i--] = ARRAY_POP(&trimmer->optional_types);
            trimmer->instructor = optional.instructor;
            describe_type(trimmer, optional.element, optional.type, 0);
        }
    }
}

static Module *find_assembly(Trimmer *trimmer, const XmlElement *assembly) {
    const char *name = xml_attribute(assembly, "fullname");
    Error ignored;
    return name ? loader_find_module(&trimmer->loader->loader,
                                     arena_substring(&trimmer->arena, name, strcspn(name, ",")), NULL, &ignored)
                : NULL;
}

static void describe_assembly(Trimmer *trimmer, const XmlElement *assembly, Module *module) {
    if (has_value(assembly, "preserve", "all") || (!xml_attribute(assembly, "preserve") && !assembly->children.count))
        for_matching_types(trimmer, &(XmlElement){0}, module, "*", describe_type);
    EACH_CHILD(name_space, trimmer, assembly, "namespace") {
        const char *name = xml_attribute(*name_space, "fullname");
        if (name)
            for_matching_types(trimmer, &(XmlElement){0}, module, arena_format(&trimmer->arena, "%s.*", name),
                               describe_type);
    }
    for_types(trimmer, assembly, module, describe_type);
}

static void follow_descriptor(Trimmer *trimmer, const XmlElement *root) {
    Cause cause = trimmer->cause;
    trimmer->cause = (Cause){.relation = "is named by an ILLink descriptor"};
    EACH_CHILD(assembly, trimmer, root, "assembly") {
        Module *module = applies(trimmer, root) ? find_assembly(trimmer, *assembly) : NULL;
        if (module)
            describe_assembly(trimmer, *assembly, module);
        else if (applies(trimmer, root) && xml_attribute(*assembly, "fullname"))
            warn_of_absence(trimmer, "assembly", xml_attribute(*assembly, "fullname"));
    }
    trimmer->cause = cause;
}

static void substitute(Trimmer *trimmer, Item item, Substitution substitution) {
    map_put(&trim_module(trimmer, item.module)->substitutions, item.token,
            arena_copy(&trimmer->arena, &substitution, sizeof substitution));
}

/* `type` is the member's, or its result's; NULL when that does not load. */
static void substitute_value(Trimmer *trimmer, Item member, const Type *type, const XmlElement *element) {
    Substitution stub;
    if (type && make_stub(trimmer, member.module, type, xml_attribute(element, "value"), &stub) &&
        (stub.is_int32 || md_token_table(member.token) == MD_TABLE_METHOD_DEF))
        substitute(trimmer, member, stub);
    else
        warn_of(trimmer, member, NO_IL_OFFSET, "Its substitution is ignored, as kiln cannot give it that value.");
}

static void stub_method(Trimmer *trimmer, Item method, const XmlElement *element) {
    Error ignored;
    Method *loaded = loaded_method(method);
    const Signature *signature = loaded ? method_signature(loaded, &ignored) : NULL;
    substitute_value(trimmer, method, signature && !method_is_constructor(loaded) ? signature->result : NULL, element);
}

static bool has_parameters(Item method, const char *signature) {
    Error ignored;
    Method *loaded = loaded_method(method);
    const Signature *actual = loaded ? method_signature(loaded, &ignored) : NULL;
    Text text = {0};
    text_append(&text, "(");
    for (uint32_t i = 0; actual && i < actual->parameters.count; i++) {
        text_append(&text, i ? "," : "");
        type_write_name(&text, actual->parameters.items[i], NAME_NAMESPACE);
    }
    text_append(&text, ")");
    for (char *plus = text.data; (plus = strchr(plus, '+'));)
        *plus = '/';
    bool matches = actual && strstr(signature, text_string(&text));
    text_free(&text);
    return matches;
}

static void substitute_methods(Trimmer *trimmer, const XmlElement *element, Item type) {
    const char *name = member_name(trimmer, element), *signature = xml_attribute(element, "signature");
    bool is_removed = has_value(element, "body", "remove");
    if (!is_removed && !has_value(element, "body", "stub"))
        return;
    bool is_found = false;
    MD_EACH (token, md_methods(item_image(type), type.token)) {
        Item method = item_beside(type, token);
        if (strcmp(md_get_string(item_image(type), token, MD_METHOD_DEF_NAME), name) != 0 ||
            (signature && !has_parameters(method, signature)))
            continue;
        is_found = true;
        if (is_removed)
            substitute(trimmer, method, (Substitution){.is_removed = true});
        else
            stub_method(trimmer, method, element);
    }
    if (!is_found)
        warn_of_absence(trimmer, "method", signature ? signature : name);
}

static void substitute_in_type(Trimmer *trimmer, const XmlElement *element, Item type, uint32_t depth) {
    EACH_CHILD(method, trimmer, element, "method") {
        substitute_methods(trimmer, *method, type);
    }
    EACH_CHILD(child, trimmer, element, "field") {
        Error ignored;
        Field *field = loaded_type(type) ? type_find_field(loaded_type(type), member_name(trimmer, *child)) : NULL;
        if (!field)
            warn_of_absence(trimmer, "field", member_name(trimmer, *child));
        else if (xml_attribute(*child, "value"))
            substitute_value(trimmer, item_beside(type, field->token), field_type(field, &ignored), *child);
    }
    for_nested_types(trimmer, element, type, depth, substitute_in_type);
}

/* An assembly may substitute only in itself. */
static void follow_substitutions(Trimmer *trimmer, const XmlElement *root, Module *module) {
    EACH_CHILD(assembly, trimmer, root, "assembly") {
        if (!applies(trimmer, root) || find_assembly(trimmer, *assembly) != module)
            continue;
        for_types(trimmer, *assembly, module, substitute_in_type);
        EACH_CHILD(resource, trimmer, *assembly, "resource") {
            const char *name = xml_attribute(*resource, "name");
            if (name && has_value(*resource, "action", "remove"))
                substitute(trimmer, (Item){module, md_find_resource(module_metadata(module), name)},
                           (Substitution){.is_removed = true});
        }
    }
}

static const XmlElement *read_resource(Trimmer *trimmer, Module *module, const char *name) {
    Item resource = {module, md_find_resource(module_metadata(module), name)};
    Error error;
    const XmlElement *root =
        resource.token ? xml_parse(&trimmer->arena, md_resource_bytes(item_image(resource), resource.token), &error)
                       : NULL;
    if (resource.token && !root)
        warn_of(trimmer, item_beside(resource, MD_THIS_MODULE), NO_IL_OFFSET, "%s is ignored: %s.", name,
                error.message);
    return root;
}

void follow_embedded_instructions(Trimmer *trimmer, Module *module) {
    Module *outer = trimmer->instructor;
    trimmer->instructor = module;
    const XmlElement *root = read_resource(trimmer, module, "ILLink.Substitutions.xml");
    if (root)
        follow_substitutions(trimmer, root, module);
    /* CoreLib's descriptor lists what CoreCLR calls; runtime_roots.c has what kiln does. */
    root = module == module->loader->corelib ? NULL : read_resource(trimmer, module, "ILLink.Descriptors.xml");
    if (root)
        follow_descriptor(trimmer, root);
    trimmer->instructor = outer;
}

bool follow_descriptor_file(Trimmer *trimmer, const char *path, Error *error) {
    Bytes file;
    if (!file_map(path, &file, error))
        return false;
    const XmlElement *root = xml_parse(&trimmer->arena, file, error);
    file_unmap(file);
    if (!root)
        return error_set(error, error->kind, "the descriptor %s is not valid XML: %s", path, error->message);
    trimmer->instructor = &trimmer->loader->modules[0];
    follow_descriptor(trimmer, root);
    return true;
}

bool is_instruction_resource(Item resource) {
    return fnmatch("ILLink.*.xml", md_get_string(item_image(resource), resource.token, MD_MANIFEST_RESOURCE_NAME), 0) ==
           0;
}
