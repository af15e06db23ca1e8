/* IR_VECTOR. Each operation loads its sources and stores its result, and LLVM turns the slots into registers. */
#include "codegen/emitter.h"
#include "ir/vector/operations.h"

#include <string.h>

typedef struct Lowering {
    Emitter *emitter;
    LLVMBuilderRef builder;
    const IrInstruction *instruction;
    VectorOperation operation;
    Lane lane;
    uint32_t count;      /* of lanes */
    LLVMTypeRef type;    /* of a vector */
    const char *letters; /* of the sources */
    const IrValue *sources;
} Lowering;

static LLVMTypeRef vector_type(const Emitter *emitter, Lane lane, uint32_t count) {
    return LLVMVectorType(unit_scalar_type(emitter->unit, lane_scalar(lane)), count);
}

static LLVMValueRef load_vector(Emitter *emitter, LLVMTypeRef type, LLVMValueRef address) {
    LLVMValueRef vector = emit_load(emitter, type, address, 0, ALIAS_ANY);
    LLVMSetAlignment(vector, 1);
    return vector;
}

static void store_vector(Emitter *emitter, LLVMValueRef vector, LLVMValueRef address) {
    LLVMSetAlignment(emit_store(emitter, vector, address, 0, ALIAS_ANY), 1);
}

void emit_vector_copy(Emitter *emitter, const Type *type, LLVMValueRef destination, LLVMValueRef source) {
    Scalar element = type->arguments[0]->scalar;
    if (element == SCALAR_NONE || element >= SCALAR_REFERENCE)
        element = SCALAR_INT64;
    LLVMTypeRef lanes =
        LLVMVectorType(unit_scalar_type(emitter->unit, element), type->value_size / scalar_size(element));
    store_vector(emitter, load_vector(emitter, lanes, source), destination);
}

/* `type` is that of a vector, of an address, or of a scalar, which may be narrower than its register. */
static LLVMValueRef source_as(const Lowering *lowering, uint32_t index, LLVMTypeRef type) {
    Emitter *emitter = lowering->emitter;
    IrValue value = lowering->sources[index];
    if (lowering->letters[index] == 'v')
        return load_vector(emitter, type, emit_pointer(emitter, value));
    if (lowering->letters[index] == 'p')
        return emit_pointer(emitter, value);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
        return emit_value(emitter, value);
    return LLVMBuildIntCast2(lowering->builder, emit_value(emitter, value), type, false, "");
}

static LLVMValueRef splat(const Lowering *lowering, LLVMValueRef scalar) {
    const Unit *unit = lowering->emitter->unit;
    LLVMValueRef poison = LLVMGetPoison(lowering->type);
    LLVMValueRef first = LLVMBuildInsertElement(lowering->builder, poison, scalar, unit_int32(unit, 0), "");
    return LLVMBuildShuffleVector(lowering->builder, first, poison,
                                  LLVMConstNull(LLVMVectorType(unit->int32, lowering->count)), "");
}

/* A scalar source fills all lanes. */
static LLVMValueRef source(const Lowering *lowering, uint32_t index) {
    if (lowering->letters[index] == 'v')
        return source_as(lowering, index, lowering->type);
    return splat(lowering, source_as(lowering, index, LLVMGetElementType(lowering->type)));
}

static uint8_t immediate(const Lowering *lowering) {
    return (uint8_t)ir_value(lowering->emitter->function, lowering->sources[strlen(lowering->letters) - 1])->bits;
}

static LLVMValueRef call(const Lowering *lowering, const char *name, LLVMValueRef *arguments, size_t count) {
    LLVMTypeRef type = lowering->type;
    return emit_intrinsic(lowering->emitter, name, &type, 1, arguments, count);
}

static LLVMOpcode opcode_named(const char *name) {
    static const struct {
        const char *name;
        LLVMOpcode opcode;
    } opcodes[] = {{"add", LLVMAdd},   {"sub", LLVMSub},   {"mul", LLVMMul},  {"fadd", LLVMFAdd}, {"fsub", LLVMFSub},
                   {"fmul", LLVMFMul}, {"fdiv", LLVMFDiv}, {"and", LLVMAnd},  {"or", LLVMOr},     {"xor", LLVMXor},
                   {"shl", LLVMShl},   {"ashr", LLVMAShr}, {"lshr", LLVMLShr}};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        if (!strcmp(opcodes[i].name, name))
            return opcodes[i].opcode;
    }
    UNREACHABLE();
}

/* NULL unless the table names LLVM's instruction or intrinsic. */
static LLVMValueRef lower_named(const Lowering *lowering) {
#define AS_NAMES(id, signature, lanes, expression, ...) [VECTOR_##id] = {__VA_ARGS__},
    static const char *const names[VECTOR_OPERATION_COUNT][3] = {VECTOR_LANE_OPERATIONS(AS_NAMES)};
    const char *name = names[lowering->operation][lane_is_float(lowering->lane) ? 2 : !lane_is_signed(lowering->lane)];
    if (!name)
        return NULL;
    LLVMValueRef sources[MOST_VECTOR_OPERANDS] = {0};
    size_t count = strlen(lowering->letters);
    for (uint32_t i = 0; i < count; i++)
        sources[i] = source(lowering, i);
    if (strchr(name, '.'))
        return call(lowering, name, sources, count);
    return LLVMBuildBinOp(lowering->builder, opcode_named(name), sources[0], sources[1], "");
}

static LLVMValueRef relate(const Lowering *lowering, unsigned relation) {
    static const LLVMIntPredicate predicates[][2] = {[RELATION_EQUAL] = {LLVMIntEQ, LLVMIntEQ},
                                                     [RELATION_GREATER] = {LLVMIntUGT, LLVMIntSGT},
                                                     [RELATION_GREATER | RELATION_EQUAL] = {LLVMIntUGE, LLVMIntSGE}};
    LLVMValueRef a = source(lowering, 0), b = source(lowering, 1);
    if (lane_is_float(lowering->lane))
        return LLVMBuildFCmp(lowering->builder, (LLVMRealPredicate)relation, a, b, "");
    return LLVMBuildICmp(lowering->builder, predicates[relation][lane_is_signed(lowering->lane)], a, b, "");
}

static LLVMValueRef to_mask(const Lowering *lowering, LLVMValueRef conditions) {
    return LLVMBuildSExt(lowering->builder, conditions,
                         vector_type(lowering->emitter, lane_bits(lowering->lane), lowering->count), "");
}

static LLVMValueRef choose(const Lowering *lowering, LLVMValueRef conditions, uint32_t if_true, uint32_t if_false) {
    LLVMValueRef chosen = source(lowering, if_true);
    return LLVMBuildSelect(lowering->builder, conditions, chosen, source(lowering, if_false), "");
}

static LLVMValueRef signs_of(const Lowering *lowering, uint32_t index) {
    return LLVMBuildICmp(lowering->builder, LLVMIntSLT, source(lowering, index), LLVMConstNull(lowering->type), "");
}

static LLVMValueRef and_not(const Lowering *lowering, LLVMValueRef kept, LLVMValueRef cleared) {
    return LLVMBuildAnd(lowering->builder, kept, LLVMBuildNot(lowering->builder, cleared, ""), "");
}

static LLVMValueRef select_bits(const Lowering *lowering) {
    LLVMValueRef mask = source(lowering, 0);
    LLVMValueRef chosen = LLVMBuildAnd(lowering->builder, mask, source(lowering, 1), "");
    return LLVMBuildOr(lowering->builder, chosen, and_not(lowering, source(lowering, 2), mask), "");
}

/* An index of -1 keeps the lane's place. */
static LLVMValueRef rearrange(const Lowering *lowering, LLVMValueRef a, LLVMValueRef b, const int8_t *indices,
                              uint32_t count) {
    LLVMValueRef mask[LARGEST_VECTOR_SIZE];
    for (uint32_t i = 0; i < count; i++)
        mask[i] = unit_int32(lowering->emitter->unit, indices[i] < 0 ? i : (uint32_t)indices[i]);
    return LLVMBuildShuffleVector(lowering->builder, a, b, LLVMConstVector(mask, count), "");
}

static LLVMValueRef lower_pattern(const Lowering *lowering) {
    int8_t sources[LARGEST_VECTOR_SIZE], zeros[LARGEST_VECTOR_SIZE];
    vector_pattern_sources(lowering->operation, lowering->lane, lowering->instruction->offset, immediate(lowering),
                           sources);
    bool has_zeros = false;
    for (uint32_t i = 0; i < lowering->count; i++) {
        zeros[i] = (int8_t)(sources[i] < 0 ? lowering->count + i : i);
        has_zeros |= sources[i] < 0;
    }
    LLVMValueRef a = source(lowering, 0), b = source(lowering, 1);
    LLVMValueRef moved = rearrange(lowering, a, b, sources, lowering->count);
    return has_zeros ? rearrange(lowering, moved, LLVMConstNull(lowering->type), zeros, lowering->count) : moved;
}

static LLVMValueRef resize_lanes(const Lowering *lowering, LLVMValueRef vector, uint32_t size) {
    uint32_t count = LLVMGetVectorSize(LLVMTypeOf(vector));
    if (lane_is_float(lowering->lane))
        return LLVMBuildFPCast(
            lowering->builder, vector,
            vector_type(lowering->emitter, size == sizeof(float) ? LANE_FLOAT32 : LANE_FLOAT64, count), "");
    return LLVMBuildIntCast2(lowering->builder, vector,
                             vector_type(lowering->emitter, lane_of_integer(size, false), count),
                             lane_is_signed(lowering->lane), "");
}

static LLVMValueRef widen(const Lowering *lowering) {
    LLVMValueRef half = source_as(lowering, 0, vector_type(lowering->emitter, lowering->lane, lowering->count / 2));
    return resize_lanes(lowering, half, 2 * lane_size(lowering->lane));
}

static LLVMValueRef narrow(const Lowering *lowering) {
    int8_t in_place[LARGEST_VECTOR_SIZE];
    memset(in_place, -1, sizeof in_place);
    LLVMValueRef a = source(lowering, 0), b = source(lowering, 1);
    return resize_lanes(lowering, rearrange(lowering, a, b, in_place, 2 * lowering->count),
                        lane_size(lowering->lane) / 2);
}

static LLVMTypeRef floats_type(const Lowering *lowering) {
    Lane lane = lane_size(lowering->lane) == sizeof(float) ? LANE_FLOAT32 : LANE_FLOAT64;
    return vector_type(lowering->emitter, lane, lowering->count);
}

static LLVMValueRef to_integer(const Lowering *lowering) {
    LLVMTypeRef types[] = {lowering->type, floats_type(lowering)};
    return emit_intrinsic(lowering->emitter, lane_is_signed(lowering->lane) ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                          types, COUNT_OF(types), ARGUMENTS(source_as(lowering, 0, types[1])));
}

/* LLVM knows this form as a permutation, whether the indices turn out to be constant or not. */
static LLVMValueRef shuffle(const Lowering *lowering) {
    LLVMBuilderRef builder = lowering->builder;
    LLVMValueRef vector = source(lowering, 0), indices = source(lowering, 1);
    LLVMValueRef last = splat(lowering, LLVMConstInt(LLVMGetElementType(lowering->type), lowering->count - 1, false));
    LLVMValueRef wrapped = LLVMBuildAnd(builder, indices, last, ""), result = LLVMGetPoison(lowering->type);
    for (uint32_t i = 0; i < lowering->count; i++) {
        LLVMValueRef position = unit_int32(lowering->emitter->unit, i);
        LLVMValueRef lane =
            LLVMBuildExtractElement(builder, vector, LLVMBuildExtractElement(builder, wrapped, position, ""), "");
        result = LLVMBuildInsertElement(builder, result, lane, position, "");
    }
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULE, indices, last, ""), result,
                           LLVMConstNull(lowering->type), "");
}

static LLVMValueRef prefetch(const Lowering *lowering) {
    enum { FOR_READING = 0, OF_DATA = 1 };
    Unit *unit = lowering->emitter->unit;
    return emit_intrinsic(lowering->emitter, "llvm.prefetch", &unit->pointer, 1,
                          ARGUMENTS(source_as(lowering, 0, unit->pointer), unit_int32(unit, FOR_READING),
                                    unit_int32(unit, immediate(lowering)), unit_int32(unit, OF_DATA)));
}

/* LLVM divides 128 bits only by calling a library. */
static LLVMValueRef divide_wide(const Lowering *lowering) {
    static const char code[] = "divq $4", constraints[] = "={ax},={dx},0,1,r,~{flags}";
    const Unit *unit = lowering->emitter->unit;
    LLVMTypeRef words[] = {unit->int64, unit->int64, unit->int64};
    LLVMValueRef arguments[COUNT_OF(words)];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        arguments[i] = source_as(lowering, i, unit->int64);
    LLVMTypeRef type = LLVMFunctionType(LLVMStructTypeInContext(unit->context, words, 2, false), words, 3, false);
    LLVMValueRef divide = LLVMGetInlineAsm(type, code, strlen(code), constraints, strlen(constraints), false, false,
                                           LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(lowering->builder, type, divide, arguments, COUNT_OF(words), "");
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(unit, "nounwind", 0));
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, unit_attribute(unit, "memory", 0));
    return LLVMBuildExtractValue(lowering->builder, call, 0, "");
}

/* After "llvm."; NULL when there is none. */
static const char *processor_intrinsic(const Lowering *lowering, Lane lane) {
#define AS_X86(id, lane, narrow, wide, ...) [VECTOR_##id][LANE_##lane] = {narrow, wide},
#define AS_ARM(id, lane, name, ...) [VECTOR_##id][LANE_##lane] = {name},
    static const char *const names[VECTOR_OPERATION_COUNT][LANE_COUNT][2] = {X86_FORMS(AS_X86) ARM_FORMS(AS_ARM)};
    Emitter *emitter = lowering->emitter;
    const char *name = names[lowering->operation][lane][lowering->instruction->offset > VECTOR_BLOCK_SIZE];
    bool is_x86 = emitter->unit->options.target->processor == PROCESSOR_X64;
    return name ? arena_format(&emitter->arena, is_x86 ? "llvm.x86.%s" : "llvm.%s", name) : NULL;
}

/* The intrinsic's own declaration says what types it takes. A parameter past the sources is a flag that stays off. */
static LLVMValueRef lower_to_processor(const Lowering *lowering) {
    const char *name = processor_intrinsic(lowering, lowering->lane);
    if (!name && !(name = processor_intrinsic(lowering, lane_bits(lowering->lane))))
        return NULL;
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    ASSERT(id);
    LLVMTypeRef overload = lowering->letters[0] == 's' ? LLVMGetElementType(lowering->type) : lowering->type;
    size_t overload_count = LLVMIntrinsicIsOverloaded(id) != 0;
    LLVMTypeRef type = LLVMIntrinsicGetType(lowering->emitter->unit->context, id, &overload, overload_count);
    LLVMTypeRef types[MOST_VECTOR_OPERANDS];
    LLVMGetParamTypes(type, types);
    LLVMValueRef arguments[MOST_VECTOR_OPERANDS];
    size_t count = LLVMCountParamTypes(type);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i < strlen(lowering->letters) ? source_as(lowering, i, types[i]) : LLVMConstNull(types[i]);
    return emit_intrinsic(lowering->emitter, name, &overload, overload_count, arguments, count);
}

static LLVMValueRef lower_composed(const Lowering *lowering) {
    LLVMBuilderRef builder = lowering->builder;
    const Unit *unit = lowering->emitter->unit;
    switch (lowering->operation) {
    case VECTOR_MOVE:
    case VECTOR_BROADCAST:
        return source(lowering, 0);
    case VECTOR_NEGATE:
        return (lane_is_float(lowering->lane) ? LLVMBuildFNeg : LLVMBuildNeg)(builder, source(lowering, 0), "");
    case VECTOR_MINIMUM:
        return choose(lowering, relate(lowering, RELATION_LESS), 0, 1);
    case VECTOR_MAXIMUM:
        return choose(lowering, relate(lowering, RELATION_GREATER), 0, 1);
    case VECTOR_ABSOLUTE:
        return call(lowering, "llvm.abs", ARGUMENTS(source(lowering, 0), LLVMConstNull(unit->int1)));
    case VECTOR_NOT:
        return LLVMBuildNot(builder, source(lowering, 0), "");
    case VECTOR_AND_NOT: {
        LLVMValueRef kept = source(lowering, 0);
        return and_not(lowering, kept, source(lowering, 1));
    }
    case VECTOR_SELECT_BITS:
        return select_bits(lowering);
    case VECTOR_SELECT_BY_SIGN:
        return choose(lowering, signs_of(lowering, 2), 1, 0);
    case VECTOR_EQUAL:
        return to_mask(lowering, relate(lowering, RELATION_EQUAL));
    case VECTOR_GREATER:
        return to_mask(lowering, relate(lowering, RELATION_GREATER));
    case VECTOR_GREATER_OR_EQUAL:
        return to_mask(lowering, relate(lowering, RELATION_GREATER | RELATION_EQUAL));
    case VECTOR_RELATE:
        return to_mask(lowering, relate(lowering, immediate(lowering)));
    case VECTOR_TO_FLOAT:
        return LLVMBuildCast(builder, lane_is_signed(lowering->lane) ? LLVMSIToFP : LLVMUIToFP, source(lowering, 0),
                             floats_type(lowering), "");
    case VECTOR_TO_INTEGER:
        return to_integer(lowering);
    case VECTOR_WIDEN:
        return widen(lowering);
    case VECTOR_NARROW:
        return narrow(lowering);
    case VECTOR_SHUFFLE:
        return shuffle(lowering);
    case VECTOR_SIGN_BITS:
        return LLVMBuildBitCast(builder, signs_of(lowering, 0), LLVMIntTypeInContext(unit->context, lowering->count),
                                "");
    case VECTOR_SUM:
        return call(lowering, "llvm.vector.reduce.add", ARGUMENTS(source(lowering, 0)));
    case VECTOR_DIVIDE_WIDE:
        return divide_wide(lowering);
    case VECTOR_PREFETCH:
        return prefetch(lowering);
    default:
        return vector_is_pattern(lowering->operation) ? lower_pattern(lowering) : lower_to_processor(lowering);
    }
}

/* The interpreter's helper, which stores a vector result itself. */
static LLVMValueRef call_helper(const Lowering *lowering) {
    Emitter *emitter = lowering->emitter;
    const Unit *unit = emitter->unit;
    const IrInstruction *instruction = lowering->instruction;
    LLVMValueRef words[MOST_VECTOR_OPERANDS];
    uint32_t first = lowering->sources == instruction->operands;
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = unit_int64(unit, 0);
        if (i < first || i - first >= instruction->operand_count)
            continue;
        IrValue operand = instruction->operands[i - first];
        LLVMValueRef value = emit_value(emitter, operand);
        words[i] = ir_value(emitter->function, operand)->type == IR_INT32
                       ? LLVMBuildSExt(lowering->builder, value, unit->int64, "")
                       : emit_reinterpret(emitter, value, unit->int64);
    }
    return emit_runtime_call(emitter, "compiled_vector_operation", ATTRIBUTE_NO_THROW, unit->int64,
                             ARGUMENTS(words[0], words[1], words[2], words[3], unit_int32(unit, instruction->offset),
                                       unit_int32(unit, VECTOR_KEY(lowering->operation, lowering->lane))));
}

static bool has_variable_immediate(const Lowering *lowering) {
    const char *letter = strchr(lowering->letters, 'k');
    return letter &&
           ir_value(lowering->emitter->function, lowering->sources[letter - lowering->letters])->kind != VALUE_CONSTANT;
}

void emit_vector(Emitter *emitter, const IrInstruction *instruction) {
    const char *signature = vector_signature(instruction->vector_operation);
    bool gives_vector = signature[0] == 'v';
    uint32_t count = instruction->offset / lane_size(instruction->lane);
    Lowering lowering = {.emitter = emitter,
                         .builder = emitter->builder,
                         .instruction = instruction,
                         .operation = instruction->vector_operation,
                         .lane = instruction->lane,
                         .count = count,
                         .type = vector_type(emitter, instruction->lane, count),
                         .letters = signature + 1,
                         .sources = instruction->operands + gives_vector};
    LLVMValueRef result = lower_named(&lowering);
    if (!result && !has_variable_immediate(&lowering))
        result = lower_composed(&lowering);
    if (!result)
        result = call_helper(&lowering);
    else if (gives_vector)
        store_vector(emitter, result, emit_pointer(emitter, instruction->operands[0]));
    if (instruction->results[0] != IR_NO_VALUE) {
        LLVMTypeRef type = unit_type(emitter->unit, vector_scalar_type(signature[0], instruction->lane));
        emit_assign(emitter, instruction->results[0], LLVMBuildIntCast2(emitter->builder, result, type, false, ""));
    }
}
