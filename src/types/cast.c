/* One set of rules answers both kinds of question. It works in three values, and only a placeholder that is allowed to
 * vary ever brings in the third. */
#include "types/cast.h"

#include "types/internal.h"

/* Constraints and variance can lead to more questions than could ever be answered. */
enum { MAX_CAST_DEPTH = 2 * MAX_TYPE_DEPTH, MAX_QUESTIONS = 1 << 16 };

/* The questions being asked, innermost first. Variance can lead back to one, and the answer is then no. */
typedef struct Question {
    const struct Question *outer;
    Type *from;
    Type *to;
    uint32_t depth;
    bool placeholders_vary;
    uint32_t *count; /* of all that have been asked */
} Question;

static Certainty ask(const Question *outer, Type *from, Type *to);

static Certainty certainty(bool condition) {
    return condition ? CERTAINLY : CERTAINLY_NOT;
}

static Certainty either(Certainty a, Certainty b) {
    return a == CERTAINLY || b == CERTAINLY ? CERTAINLY : MAX(a, b);
}

static Certainty both(Certainty a, Certainty b) {
    return a == CERTAINLY_NOT || b == CERTAINLY_NOT ? CERTAINLY_NOT : MAX(a, b);
}

Certainty type_may_equal(Type *a, Type *b) {
    if (a == b || !((a->traits | b->traits) & TRAIT_PLACEHOLDER))
        return certainty(a == b);
    if (a->kind == TYPE_PLACEHOLDER || b->kind == TYPE_PLACEHOLDER)
        return type_is_reference(a) && type_is_reference(b) ? UNCERTAIN : CERTAINLY_NOT;
    if (a->kind != b->kind || a->number != b->number || a->argument_count != b->argument_count || !a->argument_count ||
        (a->kind == TYPE_NAMED && !type_same_definition(a, b)))
        return CERTAINLY_NOT;
    Certainty result = CERTAINLY;
    for (uint32_t i = 0; result != CERTAINLY_NOT && i < a->argument_count; i++)
        result = both(result, type_may_equal(a->arguments[i], b->arguments[i]));
    return result;
}

static Certainty equal(const Question *question, Type *a, Type *b) {
    return question->placeholders_vary ? type_may_equal(a, b) : certainty(a == b);
}

/* Variance and array covariance apply only between types whose values are references. */
static Certainty converts_by_reference(const Question *question, Type *from, Type *to) {
    bool is_reference = type_is_reference(from) || (from->kind == TYPE_PARAMETER && parameter_is_reference(from));
    return is_reference ? ask(question, from, to) : equal(question, from, to);
}

static Certainty instantiation_fits(const Question *question, Type *from, Type *to) {
    if (!type_has(to, TRAIT_VARIANT) || !type_same_definition(from, to))
        return equal(question, from, to);
    const MdImage *image = module_metadata(to->module);
    MdRange parameters = md_generic_params(image, to->token);
    Certainty result = CERTAINLY;
    for (uint32_t i = 0; result != CERTAINLY_NOT && i < to->argument_count; i++) {
        Type *a = from->arguments[i];
        Type *b = to->arguments[i];
        switch (md_get(image, md_range_at(parameters, i), MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VARIANCE_MASK) {
        case MD_GENERIC_COVARIANT:
            result = both(result, converts_by_reference(question, a, b));
            break;
        case MD_GENERIC_CONTRAVARIANT:
            result = both(result, converts_by_reference(question, b, a));
            break;
        default:
            result = both(result, equal(question, a, b));
        }
    }
    return result;
}

/* In arrays, integers that differ only in sign are alike, and so are their enums (ECMA-335 I.8.7). 0 for the rest. */
static uint8_t reduced_element(const Type *type) {
    if (!type_has(type, TRAIT_PRIMITIVE | TRAIT_ENUM))
        return 0;
    switch (type->element_type) {
    case MD_ELEMENT_U1:
    case MD_ELEMENT_U2:
    case MD_ELEMENT_U4:
    case MD_ELEMENT_U8:
    case MD_ELEMENT_U:
        return type->element_type - 1;
    default:
        return type->element_type;
    }
}

static Certainty element_fits(const Question *question, Type *from, Type *to) {
    if (reduced_element(from))
        return certainty(reduced_element(from) == reduced_element(to));
    return converts_by_reference(question, from, to);
}

static bool is_vector_interface(Type *interface) {
    if (interface->argument_count != 1 || interface->module != type_loader(interface)->corelib)
        return false;
    HOLD_LOADER(type_loader(interface));
    return prepared_definition_of(interface)->is_vector_interface;
}

static Certainty implements(const Question *question, Type *from, Type *interface) {
    if (from->kind == TYPE_VECTOR && is_vector_interface(interface))
        return element_fits(question, type_element(from), interface->arguments[0]);
    Certainty result = instantiation_fits(question, from, interface);
    TypeList interfaces = type_interfaces(from);
    for (uint32_t i = 0; result != CERTAINLY && i < interfaces.count; i++)
        result = either(result, instantiation_fits(question, interfaces.items[i], interface));
    return result;
}

static Certainty parameter_fits(const Question *question, Type *parameter, Type *to) {
    uint32_t flags = md_get(module_metadata(parameter->module), parameter->token, MD_GENERIC_PARAM_FLAGS);
    if (type_is(to, KNOWN_OBJECT) || (flags & MD_GENERIC_VALUE_TYPE && type_is(to, KNOWN_VALUE_TYPE)))
        return CERTAINLY;
    Certainty result = CERTAINLY_NOT;
    Type *constraint;
    for (uint32_t position = 0; result != CERTAINLY && (constraint = parameter_next_constraint(parameter, &position));)
        result = either(result, ask(question, constraint, to));
    return result;
}

static Certainty answer(const Question *question, Type *from, Type *to) {
    if (from->kind == TYPE_PARAMETER)
        return parameter_fits(question, from, to);
    if (from->kind == TYPE_POINTER || from->kind == TYPE_BYREF)
        return from->kind == to->kind ? element_fits(question, type_element(from), type_element(to)) : CERTAINLY_NOT;
    if (from->kind == TYPE_FUNCTION_POINTER)
        return equal(question, from, to);
    if (question->placeholders_vary && to->kind == TYPE_PLACEHOLDER)
        return UNCERTAIN;
    if (question->placeholders_vary && from->kind == TYPE_PLACEHOLDER && !type_is(to, KNOWN_OBJECT))
        return type_is_reference(to) ? UNCERTAIN : CERTAINLY_NOT;
    if (type_is_array(to)) {
        /* A vector passes for an array of rank one, but not the reverse. */
        bool shapes_fit =
            type_is_array(from) && from->number == to->number && (to->kind == TYPE_ARRAY || from->kind == TYPE_VECTOR);
        return shapes_fit ? element_fits(question, type_element(from), type_element(to)) : CERTAINLY_NOT;
    }
    if (type_has(to, TRAIT_INTERFACE))
        return implements(question, from, to);
    Type *ancestor = type_find_ancestor(from, to);
    return ancestor ? instantiation_fits(question, ancestor, to) : CERTAINLY_NOT;
}

static Certainty ask(const Question *outer, Type *from, Type *to) {
    if (from == to)
        return CERTAINLY;
    for (const Question *earlier = outer; earlier; earlier = earlier->outer)
        if (earlier->from == from && earlier->to == to)
            return CERTAINLY_NOT;
    Question question = {outer, from, to, outer->depth + 1, outer->placeholders_vary, outer->count};
    return question.depth < MAX_CAST_DEPTH && ++*question.count < MAX_QUESTIONS ? answer(&question, from, to)
                                                                                : CERTAINLY_NOT;
}

bool type_casts_to(Type *from, Type *to) {
    return ask(&(Question){.count = &(uint32_t){0}}, from, to) == CERTAINLY;
}

Certainty type_may_cast_to(Type *from, Type *to) {
    return ask(&(Question){.placeholders_vary = true, .count = &(uint32_t){0}}, from, to);
}

bool type_unboxes_to(Type *from, Type *to) {
    return from == to || (type_has(from, TRAIT_PRIMITIVE | TRAIT_ENUM) && type_has(to, TRAIT_PRIMITIVE | TRAIT_ENUM) &&
                          from->element_type == to->element_type);
}

bool type_is_final(Type *type) {
    if (type->kind == TYPE_ARRAY && type->number == 1)
        return false;
    if (type_is_array(type))
        return !reduced_element(type_element(type)) && type_is_final(type_element(type));
    return type->kind == TYPE_NAMED && type_has(type, TRAIT_SEALED) &&
           !type_has(type, TRAIT_VARIANT | TRAIT_INTERFACE) && !type_is(type, KNOWN_CANON);
}
