/* Whether two signatures are the same, and which member a MemberRef names.
 *
 * Blobs are compared rather than the types in them. Custom modifiers count, and a type is looked for only when the
 * other side has its name, so that a method which mentions a missing assembly does not stop its class from loading. */
#include "metadata/signature.h"
#include "types/internal.h"

#include <string.h>

typedef struct Side {
    MdReader reader;
    Module *module;
    TypeList type_arguments;
} Side;

typedef struct Comparison {
    Side a;
    Side b;
    uint32_t depth;
    Error ignored;
} Comparison;

typedef struct ReferenceTarget {
    Definition *parent;
    MemberRow member;
} ReferenceTarget;

static bool types_match(Comparison *comparison);

static bool tokens_match(Comparison *comparison) {
    Module *module_a = comparison->a.module;
    Module *module_b = comparison->b.module;
    MdToken a = md_read_type_token(&comparison->a.reader);
    MdToken b = md_read_type_token(&comparison->b.reader);
    if (a == b && module_a == module_b)
        return true;
    MdTypeName name_a = md_type_name(module_metadata(module_a), a);
    MdTypeName name_b = md_type_name(module_metadata(module_b), b);
    if (strcmp(name_a.name, name_b.name) != 0 || strcmp(name_a.namespace_name, name_b.namespace_name) != 0)
        return false;
    /* When one cannot be found the names decide, and whoever uses the signature reports what is missing. */
    const Definition *definition_a = module_definition(module_a, a, &comparison->ignored);
    const Definition *definition_b = module_definition(module_b, b, &comparison->ignored);
    return definition_a == definition_b || !definition_a || !definition_b;
}

static bool numbers_match(Comparison *comparison, uint32_t *number) {
    *number = md_read_compressed(&comparison->a.reader);
    return *number == md_read_compressed(&comparison->b.reader) && !comparison->a.reader.failed;
}

static bool lists_match(Comparison *comparison, uint32_t count) {
    while (count && types_match(comparison))
        count--;
    return count == 0;
}

/* The rank, then the sizes and the lower bounds, each with its count. */
static bool array_shapes_match(Comparison *comparison) {
    uint32_t count;
    uint32_t number;
    if (!numbers_match(comparison, &number))
        return false;
    for (int list = 0; list < 2; list++) {
        if (!numbers_match(comparison, &count))
            return false;
        for (; count; count--)
            if (!numbers_match(comparison, &number))
                return false;
    }
    return true;
}

static uint32_t fixed_parameter_count(MdReader reader, const MdMethodHeader *header) {
    if ((header->convention & MD_SIGNATURE_KIND_MASK) != MD_SIGNATURE_VARARG)
        return header->parameter_count;
    uint32_t count = 0;
    while (md_skip_type(&reader) && count < header->parameter_count && md_peek_u8(&reader) != MD_ELEMENT_SENTINEL)
        count++;
    return count;
}

/* What a vararg call site adds after the sentinel is left out. */
static bool methods_match(Comparison *comparison, bool compares_result) {
    MdMethodHeader a;
    MdMethodHeader b;
    if (!md_read_method_header(&comparison->a.reader, &a) || !md_read_method_header(&comparison->b.reader, &b))
        return false;
    uint32_t count = fixed_parameter_count(comparison->a.reader, &a);
    if (a.convention != b.convention || a.generic_count != b.generic_count ||
        count != fixed_parameter_count(comparison->b.reader, &b))
        return false;
    if (!compares_result && (!md_skip_type(&comparison->a.reader) || !md_skip_type(&comparison->b.reader)))
        return false;
    return lists_match(comparison, count + compares_result);
}

static Type *identify_side(Side *side, Error *error) {
    SignatureScope scope = {side->module->loader, side->module, {.type_arguments = side->type_arguments}, false};
    return identify_type(scope, &side->reader, error);
}

static bool is_substituted(const Side *side) {
    return side->type_arguments.count && md_peek_u8(&side->reader) == MD_ELEMENT_VAR;
}

static bool is_modifier(const Side *side) {
    return md_peek_u8(&side->reader) == MD_ELEMENT_CMOD_REQD || md_peek_u8(&side->reader) == MD_ELEMENT_CMOD_OPT;
}

static bool elements_match(Comparison *comparison) {
    Side *a = &comparison->a;
    Side *b = &comparison->b;
    if ((is_substituted(a) || is_substituted(b)) && !is_modifier(a) && !is_modifier(b)) {
        Type *type = identify_side(a, &comparison->ignored);
        return type && type == identify_side(b, &comparison->ignored);
    }
    uint8_t element = md_read_u8(&a->reader);
    if (element != md_read_u8(&b->reader))
        return false;
    uint32_t number;
    switch (element) {
    case MD_ELEMENT_CMOD_REQD:
    case MD_ELEMENT_CMOD_OPT:
        return tokens_match(comparison) && types_match(comparison);
    case MD_ELEMENT_CLASS:
    case MD_ELEMENT_VALUETYPE:
        return tokens_match(comparison);
    case MD_ELEMENT_PTR:
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_SZARRAY:
        return types_match(comparison);
    case MD_ELEMENT_VAR:
    case MD_ELEMENT_MVAR:
        return numbers_match(comparison, &number);
    case MD_ELEMENT_ARRAY:
        return types_match(comparison) && array_shapes_match(comparison);
    case MD_ELEMENT_GENERICINST:
        return types_match(comparison) && numbers_match(comparison, &number) && lists_match(comparison, number);
    case MD_ELEMENT_FNPTR:
        return methods_match(comparison, true);
    default:
        return known_from_element(element) != KNOWN_TYPE_COUNT;
    }
}

static bool types_match(Comparison *comparison) {
    bool matches = ++comparison->depth <= MD_MAX_SIGNATURE_DEPTH && elements_match(comparison);
    comparison->depth--;
    return matches;
}

static bool compare(SignatureView a, SignatureView b, bool compares_result) {
    if (a.blob.data == b.blob.data && a.module == b.module && type_lists_equal(a.type_arguments, b.type_arguments))
        return true;
    Comparison comparison; /* Not cleared, as its Error is large. */
    comparison.a = (Side){md_reader(a.blob), a.module, a.type_arguments};
    comparison.b = (Side){md_reader(b.blob), b.module, b.type_arguments};
    comparison.depth = 0;
    if (md_peek_u8(&comparison.a.reader) != MD_SIGNATURE_FIELD)
        return methods_match(&comparison, compares_result);
    return md_read_u8(&comparison.a.reader) == md_read_u8(&comparison.b.reader) && types_match(&comparison);
}

bool signatures_match(SignatureView a, SignatureView b) {
    return compare(a, b, true);
}

bool signature_blobs_match(Module *left_module, Bytes left, Module *right_module, Bytes right) {
    IN_ATTEMPTS(left_module->loader, signature_blobs_match(left_module, left, right_module, right));
    return signatures_match((SignatureView){.module = left_module, .blob = left},
                            (SignatureView){.module = right_module, .blob = right});
}

bool signatures_match_but_for_result(SignatureView a, SignatureView b) {
    return compare(a, b, false);
}

SignatureView method_row_signature(const Definition *owner, MdToken method, TypeList type_arguments) {
    return (SignatureView){owner->module, md_get_blob(owner->image, method, MD_METHOD_DEF_SIGNATURE), type_arguments};
}

static MdToken find_own_member(const Definition *owner, TypeList arguments, bool is_field, const char *name,
                               SignatureView wanted) {
    const MdImage *image = owner->image;
    MD_EACH (member, is_field ? md_fields(image, owner->token) : md_methods(image, owner->token)) {
        const char *candidate = md_get_string(image, member, is_field ? MD_FIELD_NAME : MD_METHOD_DEF_NAME);
        if (candidate[0] != name[0] || strcmp(candidate, name) != 0)
            continue;
        Bytes blob = md_get_blob(image, member, is_field ? MD_FIELD_SIGNATURE : MD_METHOD_DEF_SIGNATURE);
        if (signatures_match((SignatureView){owner->module, blob, arguments}, wanted))
            return member;
    }
    return 0;
}

/* As in CoreCLR, neither fields nor constructors are looked for in ancestors. */
static bool search(Module *module, MdToken reference, Definition *parent, MemberRow *out, Error *error) {
    const MdImage *image = module_metadata(module);
    const char *name = md_get_string(image, reference, MD_MEMBER_REF_NAME);
    SignatureView wanted = {module, md_get_blob(image, reference, MD_MEMBER_REF_SIGNATURE), {0}};
    bool is_field = token_is_field(module, reference);
    *out = (MemberRow){parent, find_own_member(parent, (TypeList){0}, is_field, name, wanted)};
    if (out->token)
        return true;
    if (!definition_prepare(parent, error))
        return false;
    wanted.type_arguments = type_arguments(parent->type);
    bool is_inherited = !is_field && strcmp(name, ".ctor") != 0 && strcmp(name, ".cctor") != 0;
    for (uint32_t i = 0; is_inherited && !out->token && i < parent->ancestors.count; i++) {
        Type *ancestor = parent->ancestors.items[i];
        out->owner = definition_of(ancestor);
        out->token = find_own_member(out->owner, type_arguments(ancestor), false, name, wanted);
    }
    return out->token || fail_missing_member(error, parent->type, module, reference);
}

/* Whether the MemberRef's parent is `!n` or `!!n`, and so may be of a module that this one knows nothing of. */
static bool names_parameter(Module *module, MdToken reference) {
    const MdImage *image = module_metadata(module);
    MdToken parent = md_get(image, reference, MD_MEMBER_REF_CLASS);
    if (md_token_table(parent) != MD_TABLE_TYPE_SPEC)
        return false;
    MdReader reader = md_reader(md_get_blob(image, parent, MD_TYPE_SPEC_SIGNATURE));
    return md_read_u8(&reader) != MD_ELEMENT_GENERICINST;
}

bool find_referenced_member(Module *module, MdToken reference, Definition *parent, MemberRow *out, Error *error) {
    ReferenceTarget *target = map_get(&module->details->members, reference);
    if (target && target->parent == parent) { /* The parent varies when the MemberRef gives it as `!n`. */
        *out = target->member;
        return true;
    }
    uint32_t put_off_count = module->loader->details->put_off_count;
    if (!search(module, reference, parent, out, error) || !nothing_was_put_off(module, put_off_count, error))
        return false;
    if (!lifetime_may_point(module->lifetime, parent->module->lifetime) && names_parameter(module, reference))
        return true;
    if (!target) {
        target = ARENA_NEW(module_arena(module), ReferenceTarget);
        map_put(&module->details->members, reference, target);
    }
    *target = (ReferenceTarget){parent, *out};
    return true;
}
