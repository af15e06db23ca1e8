/* One LLVM module in the making, and the declarations and metadata that its functions share. */
#pragma once

#include "codegen/codegen.h"
#include "support/map.h"

#include <llvm-c/Core.h>

/* Beside the IR's own alias classes: cards and allocation runs, which no managed access can reach. */
enum { ALIAS_COLLECTOR = ALIAS_RUNTIME + 1, ALIAS_CLASS_COUNT };

typedef struct Unit {
    CodegenOptions options;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef void_type, int1, int8, int16, int32, int64, float32, float64, pointer;
    LLVMMetadataRef alias_any;
    LLVMValueRef alias_tags[ALIAS_CLASS_COUNT];
    Map field_tags;      /* by offset */
    Map code;            /* canonical Method to its function */
    struct Debug *debug; /* NULL unless it has debug information */
} Unit;

typedef enum Attribute {
    ATTRIBUTE_COLD = 1 << 0,
    ATTRIBUTE_NO_RETURN = 1 << 1,
    ATTRIBUTE_NO_THROW = 1 << 2,
    /* Changes nothing that the program can see. It may fill a cache: a stale miss only costs another call. */
    ATTRIBUTE_ONLY_CACHES = 1 << 3,
} Attribute;

void unit_start(Unit *unit, CodegenOptions options);
void unit_free(Unit *unit);

LLVMTypeRef unit_type(const Unit *unit, IrType type);
LLVMTypeRef unit_scalar_type(const Unit *unit, Scalar scalar);
LLVMTypeRef unit_function_type(const Unit *unit, const Shape *shape, bool is_variadic);
/* To LLVM, a BUFFER_OF_FLOAT_REGISTERS is no parameter but a result of this type. */
LLVMTypeRef unit_float_results(const Unit *unit);
static inline uint32_t unit_first_parameter(const Shape *shape) {
    return shape->buffer == BUFFER_OF_FLOAT_REGISTERS;
}
/* The attribute of a BUFFER_IN_OWN_REGISTER. */
LLVMAttributeRef unit_result_address(const Unit *unit);
LLVMValueRef unit_int32(const Unit *unit, int64_t value);
LLVMValueRef unit_int64(const Unit *unit, int64_t value);

/* Declared on first use. `type` matters only then. */
LLVMValueRef unit_code(Unit *unit, Method *canonical, LLVMTypeRef type);
LLVMValueRef unit_runtime_function(Unit *unit, const char *name, LLVMTypeRef type, unsigned attributes);
LLVMValueRef unit_data(Unit *unit, const char *name);
LLVMValueRef unit_thread_local(Unit *unit, const char *name);
/* A pointer, whatever the handle's IrType. */
LLVMValueRef unit_handle(Unit *unit, const IrHandle *handle);

LLVMAttributeRef unit_attribute(const Unit *unit, const char *name, uint64_t value);
/* What the unwinder and the stack guard need of every function. One that `is_debugged` is left as it is. */
void unit_prepare_definition(const Unit *unit, LLVMValueRef function, bool is_debugged);
void unit_set_metadata(const Unit *unit, LLVMValueRef instruction, const char *kind, LLVMMetadataRef *items,
                       size_t count);
/* Tells how often a terminator goes to each of its successors, in LLVM's order. */
void unit_set_weights(const Unit *unit, LLVMValueRef terminator, const uint32_t *weights, uint32_t count);
/* `alias` is an IrAlias or ALIAS_COLLECTOR. */
bool unit_has_alias(const Unit *unit, LLVMValueRef access, unsigned alias);
void unit_set_alias(Unit *unit, LLVMValueRef access, unsigned alias, int32_t offset);
