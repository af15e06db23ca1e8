#include "ir/vector/expand.h"

#include "metadata/tables.h"

#include <string.h>

Lane lane_of_type(const Type *type) {
    if (!type_has(type, TRAIT_PRIMITIVE) || type_has(type, TRAIT_ENUM) || type->element_type == MD_ELEMENT_CHAR ||
        type->element_type == MD_ELEMENT_BOOLEAN)
        return LANE_COUNT;
    if (scalar_is_float(type->scalar))
        return type->scalar == SCALAR_FLOAT32 ? LANE_FLOAT32 : LANE_FLOAT64;
    return scalar_is_integer(type->scalar) ? lane_of_integer(type->value_size, intrinsic_is_signed(type)) : LANE_COUNT;
}

VectorForm vector_form(const Type *type) {
    Lane lane =
        type_has(type, TRAIT_MACHINE_VECTOR | TRAIT_HALF_VECTOR) ? lane_of_type(type->arguments[0]) : LANE_COUNT;
    return lane == LANE_COUNT ? (VectorForm){0} : (VectorForm){lane, type->value_size};
}

VectorForm vector_subject(const Signature *signature) {
    ARRAY_EACH (type, &signature->parameters) {
        VectorForm form = vector_form(*type);
        if (form.size)
            return form;
    }
    return vector_form(signature->result);
}

const Intrinsic *vector_find_named(const Intrinsic *methods, const char *name) {
    for (; methods->name; methods++) {
        if (methods->name[0] == name[0] && !strcmp(methods->name, name))
            return methods;
    }
    return NULL;
}

const char *vector_set_of(Method *method, const char *name_space, const char *nested) {
    const MdImage *image = module_metadata(method_module(method));
    MdTypeName name = md_type_name(image, method->owner->token);
    if (!strcmp(name.name, nested))
        name = md_type_name(image, md_enclosing_type(image, method->owner->token));
    return strcmp(name.namespace_name, name_space) ? NULL : name.name;
}

static IrValue first_word(Expansion *expansion, IrValue vector) {
    return ir_load(expansion->builder, SCALAR_INT64, vector, 0, ALIAS_ANY);
}

static IrValue slot_of_words(Expansion *expansion, const IrValue *words, uint32_t count) {
    uint32_t size = count * sizeof(uint64_t);
    IrValue vector = ir_slot(expansion->function, size, MIN(size, (uint32_t)VECTOR_BLOCK_SIZE));
    for (uint32_t i = 0; i < count; i++)
        ir_store(expansion->builder, SCALAR_INT64, vector, (int32_t)(i * sizeof(uint64_t)), words[i], ALIAS_ANY);
    return vector;
}

/* Written a word at a time, which is less for the interpreter to do. */
IrValue vector_constant(Expansion *expansion, VectorForm form, const uint64_t *lanes) {
    uint64_t words[LARGEST_VECTOR_SIZE / sizeof(uint64_t)] = {0};
    for (size_t i = 0, size = lane_size(form.lane); i < vector_count(form); i++)
        memcpy((uint8_t *)words + i * size, &lanes[i], size);
    IrValue values[COUNT_OF(words)];
    uint32_t count = form.size / sizeof *words;
    for (uint32_t i = 0; i < count; i++)
        values[i] = ir_constant(expansion->function, IR_INT64, words[i]);
    return slot_of_words(expansion, values, count);
}

IrValue vector_pad(Expansion *expansion, IrValue vector, uint32_t size) {
    if (size == VECTOR_BLOCK_SIZE)
        return vector;
    IrBuilder *builder = expansion->builder;
    IrValue word = size == sizeof(uint64_t)
                       ? first_word(expansion, vector)
                       : stub_widen(builder, ir_load(builder, SCALAR_INT32, vector, 0, ALIAS_ANY), false);
    return slot_of_words(expansion, IR_OPERANDS(word, ir_int64(expansion->function, 0)));
}

IrValue vector_cut(Expansion *expansion, IrValue block, uint32_t size) {
    return size == VECTOR_BLOCK_SIZE ? block : slot_of_words(expansion, &(IrValue){first_word(expansion, block)}, 1);
}

IrValue vector_join(Expansion *expansion, IrValue lower, IrValue upper) {
    IrValue words[2] = {first_word(expansion, lower)};
    words[1] = first_word(expansion, upper);
    return slot_of_words(expansion, words, COUNT_OF(words));
}

/* A Vector64 is computed as a block whose upper half is zero. */
static IrValue emit_on_halves(Expansion *expansion, VectorOperation operation, VectorForm form,
                              const IrValue *sources) {
    const char *signature = vector_signature(operation);
    uint32_t size = operation == VECTOR_WIDEN ? form.size / 2 : form.size;
    IrValue blocks[MOST_VECTOR_OPERANDS] = {0};
    for (uint32_t i = 0; signature[i + 1]; i++)
        blocks[i] = signature[i + 1] == 'v' ? vector_pad(expansion, sources[i], size) : sources[i];
    if (operation == VECTOR_NARROW)
        blocks[0] = vector_join(expansion, sources[0], sources[1]);
    IrValue result = vector_emit_sources(expansion, operation, (VectorForm){form.lane, VECTOR_BLOCK_SIZE}, blocks);
    return signature[0] == 'v' ? vector_cut(expansion, result, form.size) : result;
}

IrValue vector_emit_sources(Expansion *expansion, VectorOperation operation, VectorForm form, const IrValue *sources) {
    ASSERT(vector_operation_takes(operation, form.lane));
    if (form.size < VECTOR_BLOCK_SIZE)
        return emit_on_halves(expansion, operation, form, sources);
    const char *signature = vector_signature(operation);
    IrInstruction instruction = {
        .operation = IR_VECTOR, .lane = form.lane, .vector_operation = operation, .offset = (int32_t)form.size};
    IrValue operands[MOST_VECTOR_OPERANDS] = {0};
    uint32_t count = 0;
    IrType scalar = vector_scalar_type(signature[0], form.lane);
    if (signature[0] == 'v')
        operands[count++] = ir_slot(expansion->function, form.size, VECTOR_BLOCK_SIZE);
    else if (scalar != IR_VOID)
        instruction.results[0] = ir_register(expansion->function, scalar);
    for (uint32_t i = 0; signature[i + 1]; i++)
        operands[count++] = sources[i];
    ir_insert(expansion->builder, instruction, operands, count);
    return signature[0] == 'v' ? operands[0] : instruction.results[0];
}

IrValue vector_splat(Expansion *expansion, VectorForm form, uint64_t bits) {
    IrValue value = ir_constant(expansion->function, vector_scalar_type('s', form.lane), bits);
    return VECTOR_EMIT(expansion, VECTOR_BROADCAST, form, value);
}

IrValue vector_zero(Expansion *expansion, uint32_t size) {
    return vector_splat(expansion, (VectorForm){LANE_UINT64, size}, 0);
}

IrValue vector_compare(Expansion *expansion, VectorForm form, unsigned relation, IrValue a, IrValue b) {
    switch (relation) {
    case RELATION_EQUAL:
        return VECTOR_EMIT(expansion, VECTOR_EQUAL, form, a, b);
    case RELATION_GREATER:
        return VECTOR_EMIT(expansion, VECTOR_GREATER, form, a, b);
    case RELATION_GREATER | RELATION_EQUAL:
        return VECTOR_EMIT(expansion, VECTOR_GREATER_OR_EQUAL, form, a, b);
    case RELATION_LESS:
        return VECTOR_EMIT(expansion, VECTOR_GREATER, form, b, a);
    case RELATION_LESS | RELATION_EQUAL:
        return VECTOR_EMIT(expansion, VECTOR_GREATER_OR_EQUAL, form, b, a);
    default:
        return VECTOR_EMIT(expansion, VECTOR_RELATE, form, a, b, ir_int32(expansion->function, (int32_t)relation));
    }
}

IrValue vector_sign_bits(Expansion *expansion, VectorForm form, IrValue vector) {
    return VECTOR_EMIT(expansion, VECTOR_SIGN_BITS, vector_as_bits(form), vector);
}

IrValue vector_all_set(Expansion *expansion, VectorForm form, IrValue mask) {
    IrValue all = ir_int32(expansion->function, (int32_t)((UINT64_C(1) << vector_count(form)) - 1));
    return ir_compare(expansion->builder, IR_EQUAL, vector_sign_bits(expansion, form, mask), all);
}

/* Returns the address to which `offset` must be added. */
static IrValue locate_part(Expansion *expansion, const Type *part, IrValue vector, IrValue index, int32_t *offset) {
    IrBuilder *builder = expansion->builder;
    const IrValueInfo *info = ir_value(expansion->function, index);
    if (info->kind == VALUE_CONSTANT && info->bits < LARGEST_VECTOR_SIZE) {
        *offset = (int32_t)(info->bits * part->value_size);
        return vector;
    }
    *offset = 0;
    IrValue size = ir_int64(expansion->function, part->value_size);
    return ir_binary(builder, IR_OFFSET, vector,
                     ir_binary(builder, IR_MULTIPLY, stub_widen(builder, index, false), size));
}

IrValue vector_get_part(Expansion *expansion, Type *part, IrValue vector, IrValue index) {
    int32_t offset;
    IrValue address = locate_part(expansion, part, vector, index, &offset);
    return ir_load_value(expansion->builder, part, address, offset, ALIAS_ANY);
}

void vector_set_part(Expansion *expansion, Type *part, IrValue vector, IrValue index, IrValue value) {
    int32_t offset;
    IrValue address = locate_part(expansion, part, vector, index, &offset);
    ir_store_value(expansion->builder, part, address, offset, value, ALIAS_ANY);
}

IrValue vector_with_part(Expansion *expansion, Type *part, IrValue index, IrValue value) {
    Type *whole = expansion->signature->result;
    IrValue copy = ir_load_value(expansion->builder, whole, intrinsic_argument(expansion, 0), 0, ALIAS_ANY);
    vector_set_part(expansion, part, copy, index, value);
    return copy;
}

IrValue vector_from_part(Expansion *expansion, Type *part, IrValue value) {
    VectorForm form = vector_form(expansion->signature->result);
    IrValue vector = vector_splat(expansion, form, 0);
    ir_store_value(expansion->builder, part, vector, 0, value, ALIAS_ANY);
    return vector;
}

static bool expand_operation(Expansion *expansion, VectorForm form) {
    VectorOperation operation = expansion->variant;
    const char *letters = vector_signature(operation) + 1;
    if (!vector_operation_takes(operation, form.lane) || strlen(letters) != expansion->signature->parameters.count)
        return false;
    IrValue sources[MOST_VECTOR_OPERANDS];
    for (uint32_t i = 0; letters[i]; i++) {
        sources[i] = intrinsic_argument(expansion, i);
        if (letters[i] == 'v' && !vector_is_parameter(expansion, i))
            sources[i] = VECTOR_EMIT(expansion, VECTOR_BROADCAST, form, sources[i]);
    }
    return intrinsic_give(expansion, vector_emit_sources(expansion, operation, form, sources));
}

bool vector_expand_lanes(Expansion *expansion) {
    return expand_operation(expansion, vector_subject(expansion->signature));
}

bool vector_expand_bits(Expansion *expansion) {
    return expand_operation(expansion, vector_as_bits(vector_subject(expansion->signature)));
}

bool vector_expand_to_result(Expansion *expansion) {
    return expand_operation(expansion, vector_form(expansion->signature->result));
}

bool vector_expand_compare(Expansion *expansion) {
    return intrinsic_give(expansion,
                          vector_compare(expansion, vector_subject(expansion->signature), expansion->variant,
                                         intrinsic_argument(expansion, 0), intrinsic_argument(expansion, 1)));
}

bool vector_expand_load(Expansion *expansion) {
    IrValue address = intrinsic_argument(expansion, 0);
    ir_check_null(expansion->builder, address);
    return intrinsic_give(expansion,
                          ir_load_value(expansion->builder, expansion->signature->result, address, 0, ALIAS_ANY));
}

bool vector_expand_first(Expansion *expansion) {
    return intrinsic_give(expansion, ir_load_value(expansion->builder, expansion->signature->result,
                                                   intrinsic_argument(expansion, 0), 0, ALIAS_ANY));
}

bool vector_expand_from_scalar(Expansion *expansion) {
    return intrinsic_give(
        expansion, vector_from_part(expansion, intrinsic_parameter(expansion, 0), intrinsic_argument(expansion, 0)));
}
