/* Allocation, casts, dispatch, statics and generic lookups.
 *
 * Each is a call into the runtime. In optimised code a fast path comes first, which either reaches the result or
 * falls into that call. */
#include "codegen/emitter.h"

#include "codegen/symbols.h"
#include "gc/inline.h"
#include "runtime/dispatch.h"
#include "runtime/image_format.h"
#include "runtime/statics.h"
#include "types/cast.h"
#include "types/sharing.h"

enum { MOST_EXITS = 6, LIKELY_WEIGHT = 2000 };

/* The ways out of an operation, which meet in one block. */
typedef struct Paths {
    Emitter *emitter;
    LLVMBasicBlockRef done;
    LLVMBasicBlockRef slow;
    LLVMValueRef values[MOST_EXITS];
    LLVMBasicBlockRef sources[MOST_EXITS];
    unsigned count;
} Paths;

static Paths start_paths(Emitter *emitter) {
    return (Paths){.emitter = emitter};
}

static LLVMBasicBlockRef add_exit(Paths *paths, LLVMValueRef value) {
    if (!paths->done)
        paths->done = emit_new_block(paths->emitter);
    paths->values[paths->count] = value;
    paths->sources[paths->count++] = LLVMGetInsertBlock(paths->emitter->builder);
    return paths->done;
}

/* `value` is NULL for an operation with no result. */
static void done_if(Paths *paths, LLVMValueRef condition, LLVMValueRef value) {
    emit_exit_if(paths->emitter, condition, add_exit(paths, value));
}

static void slow_if(Paths *paths, LLVMValueRef condition) {
    Emitter *emitter = paths->emitter;
    LLVMBasicBlockRef source = LLVMGetInsertBlock(emitter->builder);
    if (!paths->slow)
        paths->slow = emit_new_block(emitter);
    emit_exit_if(emitter, condition, paths->slow);
    unit_set_weights(emitter->unit, LLVMGetBasicBlockTerminator(source), (uint32_t[]){1, LIKELY_WEIGHT}, 2);
}

/* Ends the fast path with `value`, and goes on in the slow one. */
static void start_slow_path(Paths *paths, LLVMValueRef value) {
    LLVMBuildBr(paths->emitter->builder, add_exit(paths, value));
    LLVMPositionBuilderAtEnd(paths->emitter->builder, paths->slow);
}

static LLVMValueRef finish_paths(Paths *paths, const IrInstruction *instruction, LLVMValueRef value) {
    LLVMBuilderRef builder = paths->emitter->builder;
    if (paths->done) {
        LLVMBuildBr(builder, add_exit(paths, value));
        LLVMMoveBasicBlockAfter(paths->done, LLVMGetInsertBlock(builder));
        LLVMPositionBuilderAtEnd(builder, paths->done);
        if (value) {
            value = LLVMBuildPhi(builder, LLVMTypeOf(value), "");
            LLVMAddIncoming(value, paths->values, paths->sources, paths->count);
        }
    }
    if (value)
        emit_assign(paths->emitter, instruction->results[0], value);
    return value;
}

static LLVMValueRef is_null(Emitter *emitter, LLVMValueRef value) {
    return LLVMBuildIsNull(emitter->builder, value, "");
}

static LLVMValueRef compare(Emitter *emitter, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(emitter->builder, predicate, a, b, "");
}

/* Loaded as the IR loads it, as an integer, so that LLVM can merge the two. */
static LLVMValueRef type_of(Emitter *emitter, LLVMValueRef object) {
    LLVMValueRef word = emit_load(emitter, emitter->unit->int64, object, 0, ALIAS_HEADER);
    return emit_reinterpret(emitter, word, emitter->unit->pointer);
}

static LLVMValueRef runtime_pointer(Emitter *emitter, LLVMValueRef structure, size_t offset) {
    return emit_load(emitter, emitter->unit->pointer, structure, (int64_t)offset, ALIAS_RUNTIME);
}

/* A pointer that the runtime fills in once, and that the slow path makes while it is null. */
static void use_if_filled(Paths *paths, LLVMValueRef structure, size_t offset) {
    LLVMValueRef value = runtime_pointer(paths->emitter, structure, offset);
    LLVMSetOrdering(value, LLVMAtomicOrderingUnordered);
    slow_if(paths, is_null(paths->emitter, value));
    start_slow_path(paths, value);
}

/* The fast path of gc/inline.h, for a cell of `size` bytes. `length` is NULL but for a vector. */
static void allocate(Paths *paths, LLVMValueRef type, LLVMValueRef size, LLVMValueRef length) {
    Emitter *emitter = paths->emitter;
    Unit *unit = emitter->unit;
    LLVMValueRef place = LLVMBuildMul(emitter->builder, size, unit_int64(unit, sizeof(GcRun) / GC_CELL_UNIT), "");
    LLVMValueRef run = emit_index(emitter, unit_thread_local(unit, "gc_inline_runs"), place);
    LLVMValueRef cell = emit_load(emitter, unit->pointer, run, offsetof(GcRun, next), ALIAS_COLLECTOR);
    LLVMValueRef end = emit_index(emitter, cell, size);
    LLVMValueRef limit = emit_load(emitter, unit->pointer, run, offsetof(GcRun, limit), ALIAS_COLLECTOR);
    slow_if(paths, compare(emitter, LLVMIntUGT, end, limit));
    /* The collector may stop the thread anywhere, and skips a cell with no header: so these stores stay in order, and
     * the fence keeps the stores to the fields behind them. */
    LLVMSetVolatile(emit_store(emitter, end, run, offsetof(GcRun, next), ALIAS_COLLECTOR), true);
    if (length)
        LLVMSetVolatile(emit_store(emitter, length, cell, OBJECT_LENGTH_OFFSET, ALIAS_HEADER), true);
    LLVMSetVolatile(LLVMBuildStore(emitter->builder, emit_reinterpret(emitter, type, unit->int64), cell), true);
    LLVMBuildFence(emitter->builder, LLVMAtomicOrderingAcquireRelease, true, "");
    start_slow_path(paths, cell);
}

static void new_object(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    const Type *known = instruction->type;
    LLVMValueRef type = emit_pointer(emitter, instruction->operands[0]);
    uint64_t size =
        known ? MAX(align_up(OBJECT_DATA_OFFSET + (uint64_t)known->data_size, GC_CELL_UNIT), GC_SMALLEST_CELL) : 0;
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths && known && known->kind == TYPE_NAMED && size <= GC_LARGEST_INLINE_CELL &&
        !type_has(known, TRAIT_FINALIZER | TRAIT_WEAK_REFERENCE))
        allocate(&paths, type, unit_int64(unit, (int64_t)size), NULL);
    finish_paths(&paths, instruction, emit_runtime_call(emitter, "runtime_new", 0, unit->pointer, ARGUMENTS(type)));
}

/* As in gc_allocate_sequence, the cell also holds the address just past the last element. */
static void allocate_short_vector(Paths *paths, const Type *known, LLVMValueRef type, LLVMValueRef length) {
    enum { ROUNDED_UP_BASE = ARRAY_DATA_OFFSET + GC_CELL_UNIT };
    const Unit *unit = paths->emitter->unit;
    LLVMBuilderRef builder = paths->emitter->builder;
    int64_t element_size = array_element_size(known);
    int64_t longest = (GC_LARGEST_INLINE_CELL - 1 - ARRAY_DATA_OFFSET) / element_size;
    slow_if(paths, compare(paths->emitter, LLVMIntUGT, length, unit_int64(unit, longest)));
    LLVMValueRef size = LLVMBuildMul(builder, length, unit_int64(unit, element_size), "");
    size = LLVMBuildAdd(builder, size, unit_int64(unit, ROUNDED_UP_BASE), "");
    size = LLVMBuildAnd(builder, size, unit_int64(unit, -GC_CELL_UNIT), "");
    allocate(paths, type, size, LLVMBuildTrunc(builder, length, unit->int32, ""));
}

static void new_vector(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    LLVMValueRef type = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef length = emit_value(emitter, instruction->operands[1]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths && instruction->type)
        allocate_short_vector(&paths, instruction->type, type, length);
    LLVMValueRef vector = emit_runtime_call(emitter, "runtime_new_vector", 0, unit->pointer, ARGUMENTS(type, length));
    if (emitter->has_fast_paths)
        LLVMAddCallSiteAttribute(vector, LLVMAttributeReturnIndex, unit_attribute(unit, "nonnull", 0));
    vector = finish_paths(&paths, instruction, vector);
    /* The length is there already; storing it again lets LLVM use it in bounds checks. */
    if (emitter->has_fast_paths)
        emit_store(emitter, LLVMBuildTrunc(emitter->builder, length, unit->int32, ""), vector, OBJECT_LENGTH_OFFSET,
                   ALIAS_HEADER);
}

/* The value that the type's DispatchTable has for `key`; a miss takes the slow path. */
static LLVMValueRef probe(Paths *paths, LLVMValueRef type, LLVMValueRef key, LLVMValueRef hash) {
    Emitter *emitter = paths->emitter;
    LLVMValueRef mask = emit_load(emitter, emitter->unit->int32, type, offsetof(Type, dispatch_mask), ALIAS_RUNTIME);
    LLVMSetOrdering(mask, LLVMAtomicOrderingAcquire);
    mask = LLVMBuildZExt(emitter->builder, mask, emitter->unit->int64, "");
    LLVMValueRef table = runtime_pointer(emitter, type, offsetof(Type, dispatch));
    LLVMValueRef entry = emit_index(emitter, table, LLVMBuildAnd(emitter->builder, hash, mask, ""));
    LLVMValueRef found =
        runtime_pointer(emitter, entry, offsetof(DispatchTable, entries) + offsetof(DispatchEntry, key));
    LLVMSetOrdering(found, LLVMAtomicOrderingAcquire);
    slow_if(paths, compare(emitter, LLVMIntNE, found, key));
    return runtime_pointer(emitter, entry, offsetof(DispatchTable, entries) + offsetof(DispatchEntry, value));
}

/* No mask is wider than this, and a constant that fits makes shorter code. */
static LLVMValueRef constant_hash(const Emitter *emitter, uint64_t hash) {
    return unit_int64(emitter->unit, (int64_t)(hash & INT32_MAX));
}

static LLVMValueRef type_hash(Emitter *emitter, const Type *known, LLVMValueRef type) {
    if (known && !type_has(known, TRAIT_PLACEHOLDER))
        return constant_hash(emitter, known->hash);
    return emit_load(emitter, emitter->unit->int64, type, offsetof(Type, hash), ALIAS_RUNTIME);
}

static void find_dynamic(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef object = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef method = emit_pointer(emitter, instruction->operands[1]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        const Method *known = instruction->method;
        LLVMValueRef hash =
            known && !(known->traits & TRAIT_PLACEHOLDER)
                ? constant_hash(emitter, known->hash)
                : emit_load(emitter, emitter->unit->int64, method, offsetof(Method, hash), ALIAS_RUNTIME);
        start_slow_path(&paths, probe(&paths, type_of(emitter, object), method, hash));
    }
    finish_paths(
        &paths, instruction,
        emit_runtime_call(emitter, "runtime_find_dynamic", 0, emitter->unit->pointer, ARGUMENTS(object, method)));
}

static void find_virtual(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef type = type_of(emitter, emit_pointer(emitter, instruction->operands[0]));
    LLVMValueRef vtable = runtime_pointer(emitter, type, offsetof(Type, vtable));
    emit_assign(emitter, instruction->results[0],
                runtime_pointer(emitter, vtable, (size_t)instruction->offset * sizeof(void *)));
}

static bool is_plain_class(const Type *type) {
    return type->kind == TYPE_NAMED && !type_has(type, TRAIT_INTERFACE | TRAIT_VARIANT | TRAIT_VALUE_TYPE);
}

/* Leaves through `done` with `yes` if `type` or an ancestor is `wanted`. */
static void done_if_derived(Paths *paths, LLVMValueRef type, LLVMValueRef wanted, LLVMValueRef yes) {
    Emitter *emitter = paths->emitter;
    LLVMBasicBlockRef sources[] = {LLVMGetInsertBlock(emitter->builder), NULL};
    LLVMBasicBlockRef loop = emit_new_block(emitter);
    LLVMBuildBr(emitter->builder, loop);
    LLVMPositionBuilderAtEnd(emitter->builder, loop);
    LLVMValueRef ancestor = LLVMBuildPhi(emitter->builder, emitter->unit->pointer, "");
    done_if(paths, compare(emitter, LLVMIntEQ, ancestor, wanted), yes);
    LLVMValueRef values[] = {type, runtime_pointer(emitter, ancestor, offsetof(Type, parent))};
    sources[1] = LLVMGetInsertBlock(emitter->builder);
    emit_exit_if(emitter, LLVMBuildIsNotNull(emitter->builder, values[1], ""), loop);
    LLVMAddIncoming(ancestor, values, sources, 2);
}

/* IR_IS_INSTANCE, and IR_CHECK_CAST, whose slow path also throws. */
static void cast(Emitter *emitter, const IrInstruction *instruction) {
    const Unit *unit = emitter->unit;
    bool is_test = instruction->operation == IR_IS_INSTANCE;
    LLVMValueRef yes = is_test ? unit_int32(unit, 1) : NULL;
    LLVMValueRef no = is_test ? unit_int32(unit, 0) : NULL;
    LLVMValueRef object = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef wanted = emit_pointer(emitter, instruction->operands[1]);
    Type *known = instruction->type;
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        done_if(&paths, is_null(emitter, object), no);
        LLVMValueRef type = type_of(emitter, object);
        bool is_final =
            known && known->kind != TYPE_PLACEHOLDER && !type_has(known, TRAIT_NULLABLE) && type_is_final(known);
        bool is_decided = is_final || (known && is_plain_class(known));
        if (is_decided && !is_final)
            done_if_derived(&paths, type, wanted, yes);
        else if (!known || !type_has(known, TRAIT_INTERFACE))
            done_if(&paths, compare(emitter, LLVMIntEQ, type, wanted), yes);

        if (is_decided && is_test) {
            finish_paths(&paths, instruction, no);
            return;
        }
        if (is_decided) {
            emit_runtime_call(emitter, "compiled_fail_cast", ATTRIBUTE_NO_RETURN | ATTRIBUTE_COLD, unit->void_type,
                              ARGUMENTS(object, wanted));
            finish_paths(&paths, instruction, NULL);
            return;
        }
        LLVMValueRef answer = probe(&paths, type, wanted, type_hash(emitter, known, wanted));
        if (!is_test)
            slow_if(&paths, is_null(emitter, answer));
        start_slow_path(&paths, is_test ? LLVMBuildPtrToInt(emitter->builder, answer, unit->int32, "") : NULL);
    }
    LLVMValueRef result = emit_runtime_call(emitter, is_test ? "compiled_is_instance" : "compiled_check_cast", 0,
                                            is_test ? unit->int32 : unit->void_type, ARGUMENTS(object, wanted));
    finish_paths(&paths, instruction, is_test ? result : NULL);
}

static void check_unbox(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef object = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef wanted = emit_pointer(emitter, instruction->operands[1]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        slow_if(&paths, compare(emitter, LLVMIntNE, type_of(emitter, object), wanted));
        start_slow_path(&paths, NULL);
    }
    emit_runtime_call(emitter, "runtime_check_unbox", ATTRIBUTE_ONLY_CACHES, emitter->unit->void_type,
                      ARGUMENTS(object, wanted));
    finish_paths(&paths, instruction, NULL);
}

static void check_element(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef array = emit_pointer(emitter, instruction->operands[0]);
    LLVMValueRef object = emit_pointer(emitter, instruction->operands[1]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        done_if(&paths, is_null(emitter, object), NULL);
        LLVMValueRef element = runtime_pointer(emitter, type_of(emitter, array), offsetof(Type, element_handle));
        LLVMValueRef type = type_of(emitter, object);
        done_if(&paths, compare(emitter, LLVMIntEQ, type, element), NULL);
        /* Only Object has no parent. */
        done_if(&paths, is_null(emitter, runtime_pointer(emitter, element, offsetof(Type, parent))), NULL);
        slow_if(&paths, is_null(emitter, probe(&paths, type, element, type_hash(emitter, NULL, element))));
        start_slow_path(&paths, NULL);
    }
    emit_runtime_call(emitter, "compiled_check_element", 0, emitter->unit->void_type, ARGUMENTS(array, object));
    finish_paths(&paths, instruction, NULL);
}

static void initialize(Emitter *emitter, const IrInstruction *instruction) {
    const Unit *unit = emitter->unit;
    LLVMValueRef type = emit_pointer(emitter, instruction->operands[0]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        LLVMValueRef flags = emit_load(emitter, unit->int32, type, offsetof(Type, auxiliary.flags), ALIAS_RUNTIME);
        LLVMSetOrdering(flags, LLVMAtomicOrderingAcquire);
        slow_if(&paths,
                is_null(emitter, LLVMBuildAnd(emitter->builder, flags, unit_int32(unit, AUXILIARY_INITIALIZED), "")));
        start_slow_path(&paths, NULL);
    }
    emit_runtime_call(emitter, "compiled_initialize", 0, unit->void_type, ARGUMENTS(type));
    finish_paths(&paths, instruction, NULL);
}

static void thread_statics(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    LLVMValueRef type = emit_pointer(emitter, instruction->operands[0]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        LLVMValueRef table = unit_thread_local(unit, "runtime_thread_statics_table");
        LLVMValueRef index = emit_load(emitter, unit->int32, type, offsetof(Type, thread_statics_index), ALIAS_RUNTIME);
        index = LLVMBuildZExt(emitter->builder, index, unit->int64, "");
        LLVMValueRef count = emit_load(emitter, unit->int64, table, offsetof(ThreadStatics, count), ALIAS_RUNTIME);
        slow_if(&paths, compare(emitter, LLVMIntUGE, index, count));
        LLVMValueRef blocks = runtime_pointer(emitter, table, offsetof(ThreadStatics, blocks));
        use_if_filled(&paths, LLVMBuildGEP2(emitter->builder, unit->pointer, blocks, &index, 1, ""), 0);
    }
    finish_paths(&paths, instruction,
                 emit_runtime_call(emitter, "runtime_thread_statics", 0, unit->pointer, ARGUMENTS(type)));
}

static void type_object(Emitter *emitter, const IrInstruction *instruction) {
    LLVMValueRef type = emit_pointer(emitter, instruction->operands[0]);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths)
        use_if_filled(&paths, type, offsetof(Type, auxiliary.type_object));
    finish_paths(&paths, instruction,
                 emit_runtime_call(emitter, "runtime_type_object", 0, emitter->unit->pointer, ARGUMENTS(type)));
}

/* The entry's place in the dictionary depends on the whole program, so it is read from the image. */
static void lookup(Emitter *emitter, const IrInstruction *instruction) {
    Unit *unit = emitter->unit;
    const IrFunction *function = emitter->function;
    Lookup wanted = lookup_in(function, ir_value(function, instruction->operands[0])->handle);
    LLVMValueRef context = emit_pointer(emitter, context_parameter(function));
    ContextKind kind = method_context_kind(function->method);
    if (kind == CONTEXT_THIS)
        context = type_of(emitter, context);
    if (wanted.is_context) {
        emit_assign(emitter, instruction->results[0], context);
        return;
    }
    LLVMValueRef description = unit_data(unit, symbol_of_lookup(wanted).name);
    Paths paths = start_paths(emitter);
    if (emitter->has_fast_paths) {
        size_t member = kind == CONTEXT_METHOD ? offsetof(Method, dictionary) : offsetof(Type, dictionary);
        LLVMValueRef dictionary = runtime_pointer(emitter, context, member);
        LLVMValueRef index = emit_load(emitter, unit->int32, description, offsetof(ImageLookup, index), ALIAS_RUNTIME);
        unit_set_metadata(unit, index, "invariant.load", NULL, 0);
        index = LLVMBuildZExt(emitter->builder, index, unit->int64, "");
        use_if_filled(&paths, LLVMBuildGEP2(emitter->builder, unit->pointer, dictionary, &index, 1, ""), 0);
    }
    const char *name = kind == CONTEXT_METHOD ? "image_lookup_in_method" : "image_lookup_in_type";
    finish_paths(
        &paths, instruction,
        emit_runtime_call(emitter, name, ATTRIBUTE_ONLY_CACHES, unit->pointer, ARGUMENTS(context, description)));
}

bool emit_object_operation(Emitter *emitter, const IrInstruction *instruction) {
    static void (*const emitters[IR_OPERATION_COUNT])(Emitter *, const IrInstruction *) = {
        [IR_LOOKUP] = lookup,
        [IR_NEW] = new_object,
        [IR_NEW_VECTOR] = new_vector,
        [IR_IS_INSTANCE] = cast,
        [IR_CHECK_CAST] = cast,
        [IR_CHECK_UNBOX] = check_unbox,
        [IR_CHECK_ELEMENT] = check_element,
        [IR_INITIALIZE] = initialize,
        [IR_THREAD_STATICS] = thread_statics,
        [IR_TYPE_OBJECT] = type_object,
        [IR_FIND_VIRTUAL] = find_virtual,
        [IR_FIND_DYNAMIC] = find_dynamic,
    };
    if (!emitters[instruction->operation])
        return false;
    emitters[instruction->operation](emitter, instruction);
    return true;
}
