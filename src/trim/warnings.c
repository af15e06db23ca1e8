/* Where the application may need something that the search cannot see. */
#include "metadata/signature.h"
#include "trim/internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static MdToken find_requirement(Item item) {
    return md_find_attribute(item_image(item), item.token, CODE_ANALYSIS, "RequiresUnreferencedCodeAttribute");
}

static bool has_excuse(Item item) {
    return find_requirement(item) ||
           md_find_attribute(item_image(item), item.token, CODE_ANALYSIS, "UnconditionalSuppressMessageAttribute");
}

/* C# names a lambda, a local function or a state machine "<Name>..." after the method that it is written in. */
static bool has_excused_source(Item type, const char *generated) {
    const MdImage *image = item_image(type);
    size_t start = strspn(generated, "<"), length = strcspn(generated + start, ">");
    if (!start)
        return false;
    MD_EACH (method, md_methods(image, type.token)) {
        const char *name = md_get_string(image, method, MD_METHOD_DEF_NAME);
        if (!strncmp(name, generated + start, length) && !name[length] && has_excuse(item_beside(type, method)))
            return true;
    }
    return false;
}

static bool is_excused(Item item) {
    const MdImage *image = item_image(item);
    if (has_excuse(item))
        return true;
    MdToken owner = md_owner(image, item.token);
    bool is_method = md_token_table(item.token) == MD_TABLE_METHOD_DEF;
    const char *name = is_method ? md_get_string(image, item.token, MD_METHOD_DEF_NAME) : "";
    for (uint32_t depth = 0; owner && depth < MD_MAX_SIGNATURE_DEPTH; depth++) {
        if (has_excuse(item_beside(item, owner)) || has_excused_source(item_beside(item, owner), name))
            return true;
        name = *name == '<' ? name : md_type_name(image, owner).name;
        owner = md_enclosing_type(image, owner);
    }
    return false;
}

void warn_of(Trimmer *trimmer, Item subject, uint32_t il_offset, const char *format, ...) {
    if (subject.module->is_framework)
        return;
    trimmer->is_uncertain = true;
    if (!trimmer->options.warning || is_excused(subject))
        return;
    Error error = {.kind = ERROR_TRIMMED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (il_offset != NO_IL_OFFSET)
        error_set_detail(&error, "IL_%04x", il_offset);
    Text name = {0};
    write_item_name(&name, subject);
    trimmer->options.warning(trimmer->options.context, subject.module->path, text_string(&name), &error);
    text_free(&name);
}

void warn_of_place(Trimmer *trimmer, Item method, uint32_t il_offset, Item place, const char *problem) {
    Text name = {0};
    write_item_name(&name, place);
    warn_of(trimmer, method, il_offset, "%s %s; --keep the assemblies that it needs.", text_string(&name), problem);
    text_free(&name);
}

/* On a class, the attribute is about its constructors and static methods. */
static void check_requirement(Trimmer *trimmer, Item method, uint32_t il_offset, Item callee) {
    const MdImage *image = item_image(callee);
    MdToken requirement = find_requirement(callee);
    if (!requirement &&
        md_get(image, callee.token, MD_METHOD_DEF_FLAGS) & (MD_METHOD_STATIC | MD_METHOD_RT_SPECIAL_NAME))
        requirement = find_requirement(item_beside(callee, md_owner(image, callee.token)));
    if (!requirement || is_followed_by_simulation(callee))
        return;
    enum { LONGEST_REASON = 200 };
    MdReader reader = md_attribute_arguments(image, requirement);
    Bytes reason = md_read_attribute_string(&reader);
    const char *problem = reason.size && reason.size <= LONGEST_REASON
                              ? arena_format(&trimmer->arena, "may need code that is trimmed (\"%.*s\")",
                                             (int)reason.size, (const char *)reason.data)
                              : "may need code that is trimmed";
    warn_of_place(trimmer, method, il_offset, callee, problem);
}

/* Whether a generic parameter is passed on to one that asks for members that its own callers were not asked for. */
static bool passes_unknown_type(Item generic, TypeList arguments) {
    MdRange parameters = md_generic_params(item_image(generic), generic.token);
    for (uint32_t i = 0; i < MIN(arguments.count, parameters.count); i++) {
        const Type *argument = arguments.items[i];
        uint32_t asked = annotation_of(item_beside(generic, md_range_at(parameters, i)));
        if (argument->kind == TYPE_PARAMETER && asked & ~demand_of_parameter((Item){argument->module, argument->token}))
            return true;
    }
    return false;
}

/* The copies of generic parameters that the compiler gives its own types and methods have no annotations. */
static bool is_generated(Item method) {
    const MdImage *image = item_image(method);
    return *md_get_string(image, method.token, MD_METHOD_DEF_NAME) == '<' ||
           *md_type_name(image, md_owner(image, method.token)).name == '<';
}

static void check_arguments(Trimmer *trimmer, Item method, uint32_t il_offset, MdToken reference, Item callee) {
    GenericContext own = open_context(method);
    if ((!own.type_arguments.count && !own.method_arguments.count) || is_generated(method))
        return;
    Error ignored;
    Method *called = resolve_method(method.module, reference, own, &ignored);
    if (!called || called->owner->kind != TYPE_NAMED)
        return;
    GenericContext given = method_context(called);
    if (passes_unknown_type(callee, given.method_arguments) ||
        passes_unknown_type(item_of_type(called->owner), given.type_arguments))
        warn_of_place(trimmer, method, il_offset, callee,
                      "is given a type that is not known, whose members may be trimmed");
}

void check_use(Trimmer *trimmer, Item method, uint32_t il_offset, MdToken reference, Item member) {
    if (method.module->is_framework || md_token_table(member.token) != MD_TABLE_METHOD_DEF)
        return;
    check_requirement(trimmer, method, il_offset, member);
    check_arguments(trimmer, method, il_offset, reference, member);
}
