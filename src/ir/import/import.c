/* Drives the import of a method, and sends each instruction to the file that knows it. */
#include "ir/import/importer.h"
#include "ir/text.h"

/* RyuJIT allows a stack of 16 whatever the header says. No compiler's output comes near the limit on work. */
enum { MIN_STACK_CAPACITY = 16, BASE_WORK = 1 << 21, WORK_PER_BYTE = 64 };

void import_invalid(Importer *importer, const char *rule) {
    if (!importer->has_failed)
        il_invalid(importer->error, importer->instruction.offset, rule);
    importer->has_failed = true;
}

void import_fail(Importer *importer, const Error *error) {
    if (!importer->has_failed) {
        *importer->error = *error;
        error_set_detail(importer->error, "IL_%04x%s%s", importer->instruction.offset, error->detail[0] ? ": " : "",
                         error->detail);
    }
    importer->has_failed = true;
}

void import_fail_with(Importer *importer, ErrorKind kind, const char *message) {
    Error error;
    error_set(&error, kind, "%s", message);
    import_fail(importer, &error);
}

void import_throw_here(Importer *importer, const Error *error) {
    ir_throw_error(&importer->builder, importer->loader, error);
    importer->builder.block = ir_block_beside(&importer->builder);
}

void import_spend(Importer *importer, uint32_t work) {
    Attempts *attempts = importer->attempts;
    attempts->work_left -= MIN(work, attempts->work_left);
    if (attempts->work_left == 0)
        import_invalid(importer, "the method is too complex");
}

/* Decoding cannot fail, as ir/il/flow.c has read it all before. */
static void decode(const Importer *importer, uint32_t offset, IlInstruction *instruction) {
    bool is_whole = il_decode(importer->flow->il, offset, instruction, importer->error);
    ASSERT(is_whole);
}

bool import_peek(const Importer *importer, const IlInstruction *previous, IlInstruction *next) {
    if (previous->next >= importer->il_block->end)
        return false;
    decode(importer, previous->next, next);
    return true;
}

void import_consume(Importer *importer, const IlInstruction *last) {
    importer->instruction.next = last->next;
}

static void push_constant(Importer *importer, IrType type) {
    import_push(importer, ir_constant(importer->function, type, (uint64_t)importer->instruction.operand));
}

static void duplicate(Importer *importer) {
    Entry entry = import_pop_entry(importer);
    import_push_entry(importer, entry);
    import_push_entry(importer, entry);
}

static void push_size(Importer *importer) {
    Type *type = import_operand_type(importer);
    if (type)
        import_push(importer, ir_int32(importer->function, (int32_t)type->value_size));
}

static void push_int32(Importer *importer) {
    push_constant(importer, IR_INT32);
}

static void push_int64(Importer *importer) {
    push_constant(importer, IR_INT64);
}

static void push_float32(Importer *importer) {
    push_constant(importer, IR_FLOAT32);
}

static void push_float64(Importer *importer) {
    push_constant(importer, IR_FLOAT64);
}

static void push_null(Importer *importer) {
    push_constant(importer, IR_REFERENCE);
}

static void discard(Importer *importer) {
    import_pop_entry(importer);
}

static void branch(Importer *importer) {
    import_jump(importer, importer->instruction.operand);
}

static void throw_object(Importer *importer) {
    ir_call_helper(&importer->builder, HELPER_THROW, IR_OPERANDS(import_pop_as(importer, IR_REFERENCE)));
}

static void reject_undefined(Importer *importer) {
    import_invalid(importer, "the opcode is undefined");
}

/* A method that could use it has already failed for its calling convention. */
static void reject_argument_list(Importer *importer) {
    import_invalid(importer, "`arglist` is in a method that has no variable arguments");
}

/* NULL for what does nothing. */
static void (*const translators[IL_ACTION_COUNT])(Importer *importer) = {
    [IL_UNDEFINED] = reject_undefined,
    [IL_DUPLICATE] = duplicate,
    [IL_POP] = discard,
    [IL_LOAD_ARGUMENT] = import_variable,
    [IL_STORE_ARGUMENT] = import_variable,
    [IL_ARGUMENT_ADDRESS] = import_variable,
    [IL_LOAD_LOCAL] = import_variable,
    [IL_STORE_LOCAL] = import_variable,
    [IL_LOCAL_ADDRESS] = import_variable,
    [IL_INT32] = push_int32,
    [IL_INT64] = push_int64,
    [IL_FLOAT32] = push_float32,
    [IL_FLOAT64] = push_float64,
    [IL_NULL] = push_null,
    [IL_STRING] = import_string,
    [IL_TOKEN] = import_token,
    [IL_SIZE_OF] = push_size,
    [IL_BINARY] = import_binary,
    [IL_SHIFT] = import_shift,
    [IL_COMPARE] = import_compare,
    [IL_CONVERT] = import_convert,
    [IL_CONVERT_CHECKED] = import_convert_checked,
    [IL_CONVERT_CHECKED_UNSIGNED] = import_convert_checked,
    [IL_UNSIGNED_TO_FLOAT] = import_unsigned_to_float,
    [IL_NEGATE] = import_unary,
    [IL_NOT] = import_unary,
    [IL_CHECK_FINITE] = import_unary,
    [IL_LOAD_INDIRECT] = import_indirect,
    [IL_STORE_INDIRECT] = import_indirect,
    [IL_COPY_OBJECT] = import_indirect,
    [IL_CLEAR_OBJECT] = import_indirect,
    [IL_LOAD_ELEMENT] = import_element,
    [IL_STORE_ELEMENT] = import_element,
    [IL_ELEMENT_ADDRESS] = import_element,
    [IL_LENGTH] = import_length,
    [IL_NEW_VECTOR] = import_new_vector,
    [IL_COPY_BLOCK] = import_block_operation,
    [IL_FILL_BLOCK] = import_block_operation,
    [IL_STACK_ALLOCATE] = import_stack_allocate,
    [IL_LOAD_FIELD] = import_field_access,
    [IL_STORE_FIELD] = import_field_access,
    [IL_FIELD_ADDRESS] = import_field_access,
    [IL_LOAD_STATIC] = import_field_access,
    [IL_STORE_STATIC] = import_field_access,
    [IL_STATIC_ADDRESS] = import_field_access,
    [IL_BOX] = import_box,
    [IL_UNBOX] = import_unbox,
    [IL_UNBOX_ANY] = import_unbox,
    [IL_CAST] = import_cast,
    [IL_IS_INSTANCE] = import_is_instance,
    [IL_MAKE_TYPED_REFERENCE] = import_typed_reference,
    [IL_TYPED_REFERENCE_VALUE] = import_typed_reference,
    [IL_TYPED_REFERENCE_TYPE] = import_typed_reference,
    [IL_CALL] = import_call,
    [IL_CALL_VIRTUAL] = import_call,
    [IL_CALL_INDIRECT] = import_call_indirect,
    [IL_NEW_OBJECT] = import_new_object,
    [IL_FUNCTION] = import_function,
    [IL_VIRTUAL_FUNCTION] = import_virtual_function,
    [IL_ARGUMENT_LIST] = reject_argument_list,
    [IL_BRANCH_ON_VALUE] = import_branch_on_value,
    [IL_BRANCH_COMPARING] = import_branch_comparing,
    [IL_SWITCH] = import_switch,
    [IL_BRANCH] = branch,
    [IL_LEAVE] = import_leave,
    [IL_RETURN] = import_return,
    [IL_JUMP_TO_METHOD] = import_jump_to_method,
    [IL_THROW] = throw_object,
    [IL_RETHROW] = import_rethrow,
    [IL_END_FINALLY] = import_end_finally,
    [IL_END_FILTER] = import_end_filter,
};

static bool is_open(const IrBlock *block) {
    return !block->last || !(ir_operations[block->last->operation].effects & IR_ENDS);
}

static void import_block(Importer *importer, uint32_t index) {
    const IlBlock *block = importer->il_block = &importer->flow->blocks[index];
    const BlockState *state = &importer->blocks[index];
    importer->builder.block = state->block;
    state->block->il_start = block->start + 1;
    importer->depth = state->depth;
    importer->settled_depth = 0;
    for (uint32_t i = 0; i < state->depth; i++)
        importer->stack[i] = state->stack[i];
    for (uint32_t offset = block->start; offset < block->end; offset = importer->instruction.next) {
        decode(importer, offset, &importer->instruction);
        importer->builder.il_offset = offset;
        if (translators[importer->instruction.action])
            translators[importer->instruction.action](importer);
        if (importer->has_failed || !is_open(importer->builder.block))
            return;
    }
    import_jump(importer, block->end);
}

static void import_prologue(Importer *importer) {
    Method *method = importer->method;
    importer->function->must_keep_frame = (method->implementation_attributes & MD_IMPL_NO_INLINING) ||
                                          (method->attributes & MD_METHOD_REQUIRE_SECURITY_OBJECT);
    if (!import_check_signature(importer, importer->signature))
        return;
    import_declare_variables(importer);
    import_initialize_on_entry(importer);
    if (method->implementation_attributes & MD_IMPL_SYNCHRONIZED)
        import_enter_monitor(importer);
    import_jump(importer, 0);
}

/* `importer` has what all attempts share. NULL after a failure, or when another attempt is needed. */
static IrFunction *attempt_import(Importer importer, const Shape *shape) {
    const IlFlow *flow = importer.flow;
    IrFunction *function = importer.function = ir_function_new(importer.method, shape);
    importer.builder = (IrBuilder){.function = function, .block = function->blocks.items[0]};
    importer.blocks = ARENA_ARRAY(importer.arena, BlockState, flow->block_count);
    importer.clauses = ARENA_ARRAY(importer.arena, ClauseState, flow->clause_count);
    importer.attempts->must_repeat = false;
    import_spend(&importer, (uint32_t)flow->il.size);

    import_prologue(&importer);
    /* A clause comes before the blocks that it protects, so that these find its handler prepared. */
    while (!importer.has_failed && (importer.waiting_clauses.count || importer.waiting_blocks.count)) {
        if (importer.waiting_clauses.count)
            import_handler_entry(&importer, ARRAY_POP(&importer.waiting_clauses));
        else
            import_block(&importer, ARRAY_POP(&importer.waiting_blocks));
    }
    map_free(&importer.finally_calls);
    if (importer.has_failed || importer.attempts->must_repeat) {
        ir_function_free(function);
        return NULL;
    }
    import_finish_regions(&importer);
    import_list_variables(&importer);
    return function;
}

static IrFunction *import_body(Importer importer) {
    const MdBody *body = &importer.source->body;
    const Shape *shape = abi_method_shape(importer.method, importer.error);
    IlFlow flow;
    if (!shape || !il_analyze_flow(importer.arena, body, &flow, importer.error))
        return NULL;
    Attempts attempts = {.merged = ARENA_ARRAY(importer.arena, MergedTypes, flow.block_count),
                         .work_left = BASE_WORK + WORK_PER_BYTE * (uint64_t)body->il.size};
    importer.flow = &flow;
    importer.attempts = &attempts;
    importer.signature = method_signature(importer.method, importer.error);
    importer.max_depth = MAX(MIN(body->max_stack, body->il.size + 1), MIN_STACK_CAPACITY);
    importer.stack = ARENA_ARRAY(importer.arena, Entry, importer.max_depth);
    IrFunction *function;
    do
        function = attempt_import(importer, shape);
    while (attempts.must_repeat);
    return function;
}

static IrFunction *failed_function(Method *method, const Error *error) {
    IrFunction *function = ir_failed_function(method, error);
    function->must_keep_frame = true;
    return function;
}

IrFunction *ir_import_source(const IrEnvironment *environment, Method *method, const IlSource *source) {
    Arena arena = {0};
    IlSource own_source = *source;
    own_source.arena = &arena;
    Error error;
    IrFunction *function = import_body((Importer){.environment = environment,
                                                  .source = &own_source,
                                                  .loader = source->scope.loader,
                                                  .method = method,
                                                  .arena = &arena,
                                                  .error = &error});
    arena_free(&arena);
    return function ? function : failed_function(method, &error);
}

IrFunction *ir_import(const IrEnvironment *environment, Method *method) {
    IrFunction *function = ir_supply_body(environment, method);
    if (!function) {
        IlSource source;
        Error error;
        function = il_source_of_method(method, &source, &error) ? ir_import_source(environment, method, &source)
                                                                : failed_function(method, &error);
    }
    if (environment->instrument)
        environment->instrument(function);
    ir_dump(function, "imported");
    return function;
}
