/* Exception clauses, and the lock of a Synchronized method. A clause is imported once its try block is reached. */
#include "ir/import/importer.h"
#include "types/cast.h"

/* The region that protects code in `range`. The recursion is as deep as the ranges nest, which ir/il/flow.c limits. */
static IrRegion *region_around(Importer *importer, const IlRange *range) {
    while (range && range->kind != IL_RANGE_TRY)
        range = range->parent;
    if (!range)
        return importer->body_region;
    ClauseState *state = &importer->clauses[range->clause];
    if (state->region)
        return state->region;
    IrFunction *function = importer->function;
    state->region = ir_region_new(function, IR_REGION_FAULT, region_around(importer, range->parent));
    ARRAY_PUSH(importer->arena, &importer->waiting_clauses, range->clause);
    if (importer->flow->clauses[range->clause].kind == MD_CLAUSE_FINALLY)
        state->continuation = ir_register(function, IR_INT32);
    return state->region;
}

IrBlock *import_block_in_range(Importer *importer, const IlRange *range) {
    if (range && range->kind == IL_RANGE_FILTER)
        return ir_block_new(importer->function, NULL, importer->clauses[range->clause].region);
    return ir_block_new(importer->function, region_around(importer, range), NULL);
}

static const IlRange *handler_range(const Importer *importer, uint32_t clause) {
    const IlFlow *flow = importer->flow;
    const IlRange *range = flow->blocks[il_block_at(flow, flow->clauses[clause].handler_offset)].range;
    while (range->kind != IL_RANGE_HANDLER || range->clause != clause)
        range = range->parent;
    return range;
}

/* Moves to `block`, and starts it with IR_CATCH. */
static IrInstruction *begin_handler(Importer *importer, IrBlock *block, bool resumes) {
    IrFunction *function = importer->function;
    IrInstruction entry = {.operation = IR_CATCH, .results = {ir_register(function, IR_REFERENCE)}};
    if (resumes)
        entry.results[1] = ir_register(function, IR_INT64);
    importer->builder.block = block;
    importer->depth = 0;
    return ir_insert(&importer->builder, entry, NULL, 0);
}

static IrValue begin_filter(Importer *importer, IrRegion *region) {
    region->kind = IR_REGION_FILTER;
    region->filter = ir_block_new(importer->function, NULL, region);
    importer->function->must_keep_frame = true;
    return begin_handler(importer, region->filter, false)->results[0];
}

/* Only a clause that could accept a RuntimeWrappedException, or a thing that is no exception, can tell the two apart.
 */
static bool sees_unwrapped(Importer *importer, Type *caught) {
    Module *module = importer->source->scope.module;
    Type *exception = loader_known(importer->loader, KNOWN_EXCEPTION);
    bool is_user_exception = caught && caught->module != importer->loader->corelib && type_casts_to(caught, exception);
    return module && !is_user_exception && !module_wraps_exceptions(module);
}

static void enter_catch(Importer *importer, const MdClause *clause, ClauseState *state) {
    IrRegion *region = state->region;
    Type *caught = NULL;
    if (clause->kind == MD_CLAUSE_FILTER) {
        import_push(importer, begin_filter(importer, region));
        import_jump(importer, clause->filter_offset);
    } else if (!(caught = import_type(importer, clause->catch_type))) {
        return;
    } else if (type_has(caught, TRAIT_PLACEHOLDER)) {
        IrValue accepts = import_is_instance_of(importer, begin_filter(importer, region), caught);
        ir_insert(&importer->builder, (IrInstruction){.operation = IR_END_FILTER}, IR_OPERANDS(accepts));
    } else {
        region->kind = IR_REGION_CATCH;
        region->type = caught;
    }
    region->unwraps = sees_unwrapped(importer, caught);
    state->exception = begin_handler(importer, region->handler, false)->results[0];
    import_push(importer, import_describe(importer, state->exception, caught, false, true));
    import_jump(importer, clause->handler_offset);
}

/* Returns the number that selects `next`. */
static IrValue add_continuation(Importer *importer, ClauseState *state, IrBlock *next) {
    if (!state->exit)
        state->exit = ir_block_new(importer->function, state->region->parent, NULL);
    ARRAY_PUSH(&importer->function->arena, &state->exit->successors, next);
    return ir_int32(importer->function, (int32_t)state->exit->successors.count - 1);
}

static void enter_fault(Importer *importer, const MdClause *clause, ClauseState *state) {
    IrFunction *function = importer->function;
    const IrInstruction *entry = begin_handler(importer, state->region->handler, true);
    IrBuilder resume = importer->builder;
    resume.block = ir_block_new(function, state->region->parent, NULL);
    ir_call_helper(&resume, HELPER_RESUME, entry->results, 2);
    IrValue number = add_continuation(importer, state, resume.block);
    if (state->continuation != IR_NO_VALUE)
        ir_move(&importer->builder, state->continuation, number);
    import_jump(importer, clause->handler_offset);
}

void import_handler_entry(Importer *importer, uint32_t index) {
    const MdClause *clause = &importer->flow->clauses[index];
    ClauseState *state = &importer->clauses[index];
    importer->instruction.offset = importer->builder.il_offset = clause->handler_offset;
    state->region->handler = import_block_in_range(importer, handler_range(importer, index));
    if (il_clause_catches(clause))
        enter_catch(importer, clause, state);
    else
        enter_fault(importer, clause, state);
}

void import_finish_regions(Importer *importer) {
    for (uint32_t index = 0; index < importer->flow->clause_count; index++) {
        const ClauseState *state = &importer->clauses[index];
        if (!state->exit)
            continue;
        IrBuilder builder = {.function = importer->function, .block = state->exit};
        builder.il_offset = importer->flow->clauses[index].handler_offset;
        if (state->exit->successors.count == 1)
            ir_insert(&builder, (IrInstruction){.operation = IR_JUMP}, NULL, 0);
        else
            ir_insert(&builder, (IrInstruction){.operation = IR_SWITCH}, IR_OPERANDS(state->continuation));
    }
}

/* A block that runs the clause's finally handler and then goes to `next`. */
static IrBlock *finally_call(Importer *importer, uint32_t clause, IrBlock *next) {
    uint64_t key = (uint64_t)clause << 32 | next->index;
    IrBlock *known = map_get(&importer->finally_calls, key);
    if (known)
        return known;
    ClauseState *state = &importer->clauses[clause];
    IrBuilder builder = importer->builder;
    builder.block = ir_block_new(importer->function, state->region->parent, NULL);
    ir_move(&builder, state->continuation, add_continuation(importer, state, next));
    ir_jump(&builder, import_edge(importer, importer->flow->clauses[clause].handler_offset));
    map_put(&importer->finally_calls, key, builder.block);
    return builder.block;
}

/* Where to go from inside `range` in order to arrive at `target`, running the finally handlers on the way. */
static IrBlock *way_out(Importer *importer, const IlRange *range, uint32_t target) {
    if (!range || il_range_contains(range, target))
        return import_edge(importer, target);
    IrBlock *next = way_out(importer, range->parent, target);
    import_spend(importer, 1);
    bool has_finally = range->kind == IL_RANGE_TRY && importer->flow->clauses[range->clause].kind == MD_CLAUSE_FINALLY;
    return has_finally ? finally_call(importer, range->clause, next) : next;
}

void import_leave(Importer *importer) {
    importer->depth = 0;
    ir_jump(&importer->builder, way_out(importer, importer->il_block->range, (uint32_t)importer->instruction.operand));
}

void import_end_finally(Importer *importer) {
    ir_jump(&importer->builder, importer->clauses[importer->il_block->range->clause].exit);
}

void import_end_filter(Importer *importer) {
    IrValue verdict = import_pop_as(importer, IR_INT32);
    if (importer->depth != 0)
        import_invalid(importer, "values are left on the stack at `endfilter`");
    ir_insert(&importer->builder, (IrInstruction){.operation = IR_END_FILTER}, IR_OPERANDS(verdict));
}

void import_rethrow(Importer *importer) {
    for (const IlRange *range = importer->il_block->range; range; range = range->parent) {
        if (range->kind == IL_RANGE_HANDLER && il_clause_catches(&importer->flow->clauses[range->clause])) {
            ir_call_helper(&importer->builder, HELPER_RETHROW, IR_OPERANDS(importer->clauses[range->clause].exception));
            return;
        }
    }
    /* RyuJIT objects only in a method that has no clause at all. */
    const char *rule = "`rethrow` is not inside a catch handler";
    Error error;
    il_invalid(&error, importer->instruction.offset, rule);
    if (importer->flow->clause_count == 0)
        import_invalid(importer, rule);
    ir_throw_error(&importer->builder, importer->loader, &error);
}

static void call_monitor(Importer *importer, const char *name) {
    Method *method = import_core_method(importer, "System.Threading.Monitor", name, "Object");
    if (method)
        ir_call_direct(&importer->builder, method, &importer->monitor, 0);
}

void import_enter_monitor(Importer *importer) {
    IrFunction *function = importer->function;
    IrBuilder *builder = &importer->builder;
    Type *owner = importer->method->owner;
    if (importer->signature->has_this)
        importer->monitor = import_coerce(importer, function->parameters[0], IR_REFERENCE);
    else
        importer->monitor = ir_on_type(builder, IR_TYPE_OBJECT, IR_REFERENCE, owner);
    call_monitor(importer, "Enter");
    function->must_keep_frame = true;

    IrBlock *entry = builder->block;
    importer->body_region = ir_region_new(function, IR_REGION_FAULT, NULL);
    importer->body_region->handler = ir_block_new(function, NULL, NULL);
    const IrInstruction *caught = begin_handler(importer, importer->body_region->handler, true);
    call_monitor(importer, "Exit");
    ir_call_helper(builder, HELPER_RESUME, caught->results, 2);
    builder->block = entry;
}

void import_exit_monitor(Importer *importer) {
    import_settle_memory(importer);
    IrBlock *outside = ir_block_new(importer->function, NULL, NULL);
    ir_jump(&importer->builder, outside);
    importer->builder.block = outside;
    call_monitor(importer, "Exit");
}
