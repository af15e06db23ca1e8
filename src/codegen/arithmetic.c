/* Arithmetic, comparisons and conversions. LLVM is told nothing that .NET does not promise: integers wrap, shift
 * counts are masked, and floats get no fast-math flag. */
#include "codegen/emitter.h"

#include <string.h>

typedef struct Lowering {
    LLVMOpcode integer;
    LLVMOpcode floating;
    LLVMOpcode conversion;
    const char *intrinsic;
} Lowering;

static const Lowering lowerings[IR_OPERATION_COUNT] = {
    [IR_ADD] = {LLVMAdd, LLVMFAdd, 0, NULL},
    [IR_SUBTRACT] = {LLVMSub, LLVMFSub, 0, NULL},
    [IR_MULTIPLY] = {LLVMMul, LLVMFMul, 0, NULL},
    [IR_DIVIDE] = {LLVMSDiv, LLVMFDiv, 0, NULL},
    [IR_REMAINDER] = {LLVMSRem, LLVMFRem, 0, NULL},
    [IR_DIVIDE_UNSIGNED] = {.integer = LLVMUDiv},
    [IR_REMAINDER_UNSIGNED] = {.integer = LLVMURem},
    [IR_AND] = {.integer = LLVMAnd},
    [IR_OR] = {.integer = LLVMOr},
    [IR_XOR] = {.integer = LLVMXor},
    [IR_SHIFT_LEFT] = {.integer = LLVMShl},
    [IR_SHIFT_RIGHT] = {.integer = LLVMAShr},
    [IR_SHIFT_RIGHT_UNSIGNED] = {.integer = LLVMLShr},
    [IR_MULTIPLY_HIGH] = {.conversion = LLVMSExt},
    [IR_MULTIPLY_HIGH_UNSIGNED] = {.conversion = LLVMZExt},
    [IR_CHECKED_ADD] = {.intrinsic = "llvm.sadd.with.overflow"},
    [IR_CHECKED_ADD_UNSIGNED] = {.intrinsic = "llvm.uadd.with.overflow"},
    [IR_CHECKED_SUBTRACT] = {.intrinsic = "llvm.ssub.with.overflow"},
    [IR_CHECKED_SUBTRACT_UNSIGNED] = {.intrinsic = "llvm.usub.with.overflow"},
    [IR_CHECKED_MULTIPLY] = {.intrinsic = "llvm.smul.with.overflow"},
    [IR_CHECKED_MULTIPLY_UNSIGNED] = {.intrinsic = "llvm.umul.with.overflow"},
    [IR_POPULATION_COUNT] = {.intrinsic = "llvm.ctpop"},
    [IR_LEADING_ZEROS] = {.intrinsic = "llvm.ctlz"},
    [IR_TRAILING_ZEROS] = {.intrinsic = "llvm.cttz"},
    [IR_BYTE_SWAP] = {.intrinsic = "llvm.bswap"},
    [IR_SQUARE_ROOT] = {.intrinsic = "llvm.sqrt"},
    [IR_ABSOLUTE] = {.intrinsic = "llvm.fabs"},
    [IR_FLOOR] = {.intrinsic = "llvm.floor"},
    [IR_CEILING] = {.intrinsic = "llvm.ceil"},
    [IR_ROUND_TO_EVEN] = {.intrinsic = "llvm.roundeven"},
    [IR_ROUND_TO_ZERO] = {.intrinsic = "llvm.trunc"},
    [IR_FUSED_MULTIPLY_ADD] = {.intrinsic = "llvm.fma"},
    [IR_SIGN_EXTEND] = {.conversion = LLVMSExt},
    [IR_ZERO_EXTEND] = {.conversion = LLVMZExt},
    [IR_TRUNCATE] = {.conversion = LLVMTrunc},
    [IR_INTEGER_TO_FLOAT] = {.conversion = LLVMSIToFP},
    [IR_UNSIGNED_TO_FLOAT] = {.conversion = LLVMUIToFP},
    [IR_FLOAT_TO_INTEGER] = {.intrinsic = "llvm.fptosi.sat"},
    [IR_FLOAT_TO_UNSIGNED] = {.intrinsic = "llvm.fptoui.sat"},
};

static const struct {
    LLVMIntPredicate integer;
    LLVMRealPredicate floating;
} predicates[] = {
    [IR_EQUAL] = {LLVMIntEQ, LLVMRealOEQ},
    [IR_NOT_EQUAL] = {LLVMIntNE, LLVMRealUNE},
    [IR_LESS] = {LLVMIntSLT, LLVMRealOLT},
    [IR_LESS_OR_EQUAL] = {LLVMIntSLE, LLVMRealOLE},
    [IR_GREATER] = {LLVMIntSGT, LLVMRealOGT},
    [IR_GREATER_OR_EQUAL] = {LLVMIntSGE, LLVMRealOGE},
    [IR_LESS_UNSIGNED] = {LLVMIntULT, LLVMRealULT},
    [IR_LESS_OR_EQUAL_UNSIGNED] = {LLVMIntULE, LLVMRealULE},
    [IR_GREATER_UNSIGNED] = {LLVMIntUGT, LLVMRealUGT},
    [IR_GREATER_OR_EQUAL_UNSIGNED] = {LLVMIntUGE, LLVMRealUGE},
};

static bool is_float(const Emitter *emitter, LLVMValueRef value) {
    return LLVMTypeOf(value) == emitter->unit->float32 || LLVMTypeOf(value) == emitter->unit->float64;
}

LLVMValueRef emit_intrinsic(Emitter *emitter, const char *name, LLVMTypeRef *overloads, size_t overload_count,
                            LLVMValueRef *arguments, size_t count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(emitter->unit->module, id, overloads, overload_count);
    return LLVMBuildCall2(emitter->builder, LLVMGlobalGetValueType(function), function, arguments, (unsigned)count, "");
}

LLVMValueRef emit_condition(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef a = emit_value(emitter, instruction->operands[0]);
    LLVMValueRef b = emit_value(emitter, instruction->operands[1]);
    if (is_float(emitter, a))
        return LLVMBuildFCmp(emitter->builder, predicates[instruction->condition].floating, a, b, "");
    return LLVMBuildICmp(emitter->builder, predicates[instruction->condition].integer, a, b, "");
}

LLVMValueRef emit_extension(Emitter *emitter, Scalar scalar, LLVMValueRef value) {
    if (scalar_size(scalar) >= 4)
        return value;
    bool is_signed = scalar == SCALAR_INT8 || scalar == SCALAR_INT16;
    return LLVMBuildIntCast2(emitter->builder, value, emitter->unit->int32, is_signed, "");
}

LLVMValueRef emit_reinterpret(Emitter *emitter, LLVMValueRef value, LLVMTypeRef type) {
    const Unit *unit = emitter->unit;
    if (LLVMTypeOf(value) == type)
        return value;
    if (LLVMTypeOf(value) == unit->pointer)
        value = LLVMBuildPtrToInt(emitter->builder, value, unit->int64, "");
    if (type == unit->pointer)
        return LLVMBuildIntToPtr(emitter->builder, LLVMBuildBitCast(emitter->builder, value, unit->int64, ""), type,
                                 "");
    return LLVMBuildBitCast(emitter->builder, value, type, "");
}

static LLVMValueRef shift_count(Emitter *emitter, LLVMValueRef count, LLVMTypeRef type) {
    LLVMValueRef mask = unit_int32(emitter->unit, LLVMGetIntTypeWidth(type) - 1);
    return LLVMBuildIntCast2(emitter->builder, LLVMBuildAnd(emitter->builder, count, mask, ""), type, false, "");
}

static LLVMValueRef multiply_high(Emitter *emitter, LLVMOpcode extension, LLVMValueRef a, LLVMValueRef b) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMTypeRef wide = LLVMInt128TypeInContext(emitter->unit->context);
    LLVMValueRef wide_a = LLVMBuildCast(builder, extension, a, wide, "");
    LLVMValueRef product = LLVMBuildMul(builder, wide_a, LLVMBuildCast(builder, extension, b, wide, ""), "");
    return LLVMBuildTrunc(builder, LLVMBuildLShr(builder, product, LLVMConstInt(wide, 64, false), ""), LLVMTypeOf(a),
                          "");
}

static LLVMValueRef call_intrinsic(Emitter *emitter, const IrInstruction *instruction, LLVMValueRef *operands) {
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    const char *name = lowerings[instruction->operation].intrinsic;
    LLVMValueRef result = emit_intrinsic(emitter, name, &type, 1, operands, instruction->operand_count);
    if (!(ir_operations[instruction->operation].effects & IR_THROWS))
        return result;
    emit_fault_if(emitter, LLVMBuildExtractValue(emitter->builder, result, 1, ""), FAULT_OVERFLOW);
    return LLVMBuildExtractValue(emitter->builder, result, 0, "");
}

static LLVMValueRef compute(Emitter *emitter, const IrInstruction *instruction, LLVMTypeRef result) {
    LLVMBuilderRef builder = emitter->builder;
    const Lowering *lowering = &lowerings[instruction->operation];
    if (instruction->operation == IR_COMPARE)
        return LLVMBuildZExt(builder, emit_condition(emitter, instruction), result, "");

    LLVMValueRef operands[3] = {0};
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = emit_value(emitter, instruction->operands[i]);
    LLVMValueRef a = operands[0];
    LLVMValueRef b = operands[1];
    LLVMTypeRef types[] = {result, LLVMTypeOf(a)};
    switch (instruction->operation) {
    case IR_MOVE:
    case IR_REINTERPRET:
        return a;
    case IR_NEGATE:
        return is_float(emitter, a) ? LLVMBuildFNeg(builder, a, "") : LLVMBuildNeg(builder, a, "");
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_UNSIGNED:
        return LLVMBuildBinOp(builder, lowering->integer, a, shift_count(emitter, b, LLVMTypeOf(a)), "");
    case IR_MULTIPLY_HIGH:
    case IR_MULTIPLY_HIGH_UNSIGNED:
        return multiply_high(emitter, lowering->conversion, a, b);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
        return emit_intrinsic(emitter, lowering->intrinsic, types, 1, ARGUMENTS(a, LLVMConstNull(emitter->unit->int1)));
    case IR_NARROW:
        return emit_extension(emitter, instruction->scalar,
                              LLVMBuildTrunc(builder, a, unit_scalar_type(emitter->unit, instruction->scalar), ""));
    case IR_FLOAT_TO_INTEGER:
    case IR_FLOAT_TO_UNSIGNED:
        return emit_intrinsic(emitter, lowering->intrinsic, types, 2, ARGUMENTS(a));
    case IR_FLOAT_CONVERT:
        return LLVMBuildFPCast(builder, a, result, "");
    default:
        break;
    }
    if (lowering->integer)
        return LLVMBuildBinOp(builder, is_float(emitter, a) ? lowering->floating : lowering->integer, a, b, "");
    if (lowering->conversion)
        return LLVMBuildCast(builder, lowering->conversion, a, result, "");
    return lowering->intrinsic ? call_intrinsic(emitter, instruction, operands) : NULL;
}

bool emit_arithmetic(Emitter *emitter, const IrInstruction *instruction) {
    IrValue result = instruction->results[0];
    if (result == IR_NO_VALUE && !(ir_operations[instruction->operation].effects & IR_THROWS))
        return true;
    LLVMValueRef value =
        compute(emitter, instruction, unit_type(emitter->unit, ir_value(emitter->function, result)->type));
    if (value)
        emit_assign(emitter, result, value);
    return value != NULL;
}
