/* Whether a variant interface or delegate uses its parameters soundly (ECMA-335 II.9.7). Casts trust that it does. */
#include "metadata/signature.h"
#include "types/internal.h"

#define MESSAGE_MISUSED \
    MESSAGE_CANNOT_LOAD " because a covariant or contravariant type parameter was used illegally in "

/* Positions are named by the variance that they allow. */
enum { INVARIANT = 0, OUTPUT = MD_GENERIC_COVARIANT, INPUT = MD_GENERIC_CONTRAVARIANT };

static uint32_t parameter_variance(const Definition *definition, uint32_t number) {
    MdToken parameter = md_range_at(md_generic_params(definition->image, definition->token), number);
    return md_get(definition->image, parameter, MD_GENERIC_PARAM_FLAGS) & MD_GENERIC_VARIANCE_MASK;
}

static uint32_t compose(uint32_t outer, uint32_t inner) {
    if (outer == INVARIANT || inner == INVARIANT)
        return INVARIANT;
    return outer == inner ? OUTPUT : INPUT;
}

static bool is_sound(const Definition *definition, MdReader *reader, uint32_t position);

/* A generic type that is missing is reported by whoever uses it. */
static bool arguments_are_sound(const Definition *definition, MdReader *reader, uint32_t position) {
    md_read_u8(reader);
    const Definition *generic = module_definition_if_any(definition->module, md_read_type_token(reader));
    uint32_t count = md_read_compressed(reader);
    for (uint32_t i = 0; generic && i < count; i++)
        if (!is_sound(definition, reader, compose(position, parameter_variance(generic, i))))
            return false;
    return true;
}

/* Steps past one type. A damaged one passes, and skipping it first bounds the recursion. */
static bool is_sound(const Definition *definition, MdReader *reader, uint32_t position) {
    MdReader type = *reader;
    if (!md_skip_type(reader) || !md_skip_modifiers(&type))
        return true;
    switch (md_read_u8(&type)) {
    case MD_ELEMENT_VAR: {
        uint32_t variance = parameter_variance(definition, md_read_compressed(&type));
        return variance == INVARIANT || variance == position;
    }
    case MD_ELEMENT_SZARRAY:
    case MD_ELEMENT_ARRAY:
        return is_sound(definition, &type, position);
    case MD_ELEMENT_BYREF:
    case MD_ELEMENT_PTR:
        return is_sound(definition, &type, INVARIANT);
    case MD_ELEMENT_GENERICINST:
        return arguments_are_sound(definition, &type, position);
    default:
        return true;
    }
}

static bool token_is_sound(const Definition *definition, MdToken token, uint32_t position) {
    MdReader reader = md_reader(md_get_blob(definition->image, token, MD_TYPE_SPEC_SIGNATURE));
    return is_sound(definition, &reader, position);
}

static const char *method_objection(const Definition *definition, MdToken method) {
    const MdImage *image = definition->image;
    MdReader reader = md_reader(md_get_blob(image, method, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header;
    /* No variant conversion leads to a method that is static and not virtual. */
    if ((md_get(image, method, MD_METHOD_DEF_FLAGS) & (MD_METHOD_STATIC | MD_METHOD_VIRTUAL)) == MD_METHOD_STATIC ||
        !md_read_method_header(&reader, &header))
        return NULL;
    if (!is_sound(definition, &reader, OUTPUT))
        return MESSAGE_MISUSED "the signature for the result type in method '%3'.";
    for (uint32_t i = 0; i < header.parameter_count; i++)
        if (!is_sound(definition, &reader, INPUT))
            return MESSAGE_MISUSED "the signature for an argument in method '%3'.";
    MD_EACH (parameter, md_generic_params(image, method))
        MD_EACH (row, md_generic_constraints(image, parameter))
            if (!token_is_sound(definition, md_get(image, row, MD_GENERIC_PARAM_CONSTRAINT_CONSTRAINT), INPUT))
                return MESSAGE_MISUSED "a type parameter constraint in method '%3'.";
    return NULL;
}

bool definition_validate_variance(const Definition *definition, Error *error) {
    const MdImage *image = definition->image;
    if (!(definition->traits & TRAIT_VARIANT))
        return true;
    if (!(definition->traits & (TRAIT_INTERFACE | TRAIT_DELEGATE)))
        return fail_definition(error, definition,
                               MESSAGE_CANNOT_LOAD " because it declares a covariant or contravariant type parameter "
                                                   "and is not an interface or delegate.",
                               NULL);
    MD_EACH (row, md_interface_impls(image, definition->token))
        if (!token_is_sound(definition, md_get(image, row, MD_INTERFACE_IMPL_INTERFACE), OUTPUT))
            return fail_definition(error, definition, MESSAGE_MISUSED "an inherited interface.", NULL);
    MD_EACH (method, md_methods(image, definition->token)) {
        const char *objection = method_objection(definition, method);
        if (objection)
            return fail_definition(error, definition, objection, md_get_string(image, method, MD_METHOD_DEF_NAME));
    }
    return true;
}
