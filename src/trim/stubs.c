/* The IL of a method that a substitution makes return a constant. */
#include "ir/il/opcodes.h"
#include "metadata/prune.h"
#include "trim/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool give(Trimmer *trimmer, uint8_t opcode, const void *operand, size_t size, Substitution *out) {
    uint8_t *il = arena_allocate(&trimmer->arena, size + 2);
    il[0] = opcode;
    if (size)
        memcpy(il + 1, operand, size);
    il[size + 1] = OPCODE_RET;
    out->il = (Bytes){il, size + 2};
    return true;
}

static bool read_integer(const char *text, int64_t *value) {
    if (!text || !strcasecmp(text, "false") || !strcasecmp(text, "true")) {
        *value = text && !strcasecmp(text, "true");
        return true;
    }
    char *end;
    errno = 0;
    *value = *text == '-' ? strtoll(text, &end, 10) : (int64_t)strtoull(text, &end, 10);
    return !errno && end != text && !*end;
}

static bool give_integer(Trimmer *trimmer, const Type *type, const char *text, Substitution *out) {
    int64_t value;
    if (!read_integer(text, &value))
        return false;
    if (type->scalar == SCALAR_INT64)
        return give(trimmer, OPCODE_LDC_I8, &value, sizeof value, out);
    out->is_int32 = true;
    out->value = (int32_t)value;
    return value >= INT32_MIN && value <= UINT32_MAX &&
           give(trimmer, OPCODE_LDC_I4, &out->value, sizeof out->value, out);
}

static bool give_float(Trimmer *trimmer, const char *text, Substitution *out) {
    char *end = NULL;
    double value = text ? strtod(text, &end) : 0;
    return (!text || (end != text && !*end)) && give(trimmer, OPCODE_LDC_R8, &value, sizeof value, out);
}

static bool give_reference(Trimmer *trimmer, Module *module, const Type *type, const char *text, Substitution *out) {
    if (!text)
        return give(trimmer, OPCODE_LDNULL, NULL, 0, out);
    if (!type_is(type, KNOWN_STRING))
        return false;
    MdToken token = md_prune_add_string(module_metadata(module), &trim_module(trimmer, module)->added_strings, text);
    return token && give(trimmer, OPCODE_LDSTR, &token, sizeof token, out);
}

bool make_stub(Trimmer *trimmer, Module *module, const Type *type, const char *value, Substitution *out) {
    static const uint8_t only_return[] = {OPCODE_RET};
    *out = (Substitution){.il = {only_return, sizeof only_return}};
    if (type_is(type, KNOWN_VOID))
        return true;
    if (type->kind != TYPE_NAMED && !type_is_array(type))
        return false;
    switch (type->scalar) {
    case SCALAR_NONE:
    case SCALAR_BYREF:
        return false;
    case SCALAR_FLOAT32:
    case SCALAR_FLOAT64:
        return give_float(trimmer, value, out);
    case SCALAR_REFERENCE:
        return give_reference(trimmer, module, type, value, out);
    default:
        return give_integer(trimmer, type, value, out);
    }
}
