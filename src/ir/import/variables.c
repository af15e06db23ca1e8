/* Arguments and locals. A scalar whose address is never taken is a register, and the rest live in memory. */
#include "ir/import/importer.h"

static bool names_argument(IlAction action) {
    return action == IL_LOAD_ARGUMENT || action == IL_STORE_ARGUMENT || action == IL_ARGUMENT_ADDRESS;
}

static Variable *find_variable(Importer *importer, IlAction action, uint32_t index) {
    bool is_argument = names_argument(action);
    if (index < (is_argument ? importer->argument_count : importer->local_count))
        return is_argument ? &importer->arguments[index] : &importer->locals[index];
    import_invalid(importer, is_argument ? "there is no such argument" : "there is no such local");
    return NULL;
}

static void declare_arguments(Importer *importer) {
    const Signature *signature = importer->signature;
    importer->argument_count = signature->has_this + signature->parameters.count;
    Variable *argument = importer->arguments = ARENA_ARRAY(importer->arena, Variable, importer->argument_count);
    if (signature->has_this)
        argument++->scalar = importer->function->shape->parameters[0].scalar;
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        Type *type = signature->parameters.items[i];
        argument[i] = (Variable){.type = type, .scalar = type->scalar};
    }
}

static void declare_locals(Importer *importer) {
    Local *locals = NULL;
    uint32_t count = 0;
    Error error;
    if (!importer->source->locals(importer->source, &locals, &count, &error)) {
        import_fail(importer, &error);
        return;
    }
    importer->locals = ARENA_ARRAY(importer->arena, Variable, count);
    importer->local_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Type *type = locals[i].type;
        bool is_pinned = locals[i].is_pinned && (type->scalar == SCALAR_REFERENCE || type->scalar == SCALAR_BYREF);
        importer->locals[i] = (Variable){.type = type, .scalar = type->scalar, .is_pinned = is_pinned};
        if (type_has(type, TRAIT_OPEN) || type_is(type, KNOWN_VOID))
            import_invalid(importer, "a local has a type that no value can have");
    }
}

static void note_uses(Importer *importer) {
    ARRAY_EACH (use, &importer->flow->variable_uses) {
        importer->instruction.offset = use->offset;
        Variable *variable = find_variable(importer, use->action, use->index);
        if (!variable)
            return;
        variable->is_assigned = true;
        variable->is_exposed |= use->action != IL_STORE_ARGUMENT;
    }
    importer->instruction.offset = 0;
}

static void make_storage(IrFunction *function, Variable *variable) {
    variable->is_in_memory |= variable->scalar == SCALAR_NONE || variable->is_exposed || variable->is_pinned;
    if (!variable->is_in_memory) {
        variable->value = ir_register(function, ir_type_of_scalar(variable->scalar));
        return;
    }
    variable->value = variable->type ? ir_slot_for(function, variable->type)
                                     : ir_slot(function, TARGET_POINTER_SIZE, TARGET_POINTER_SIZE);
    ir_value(function, variable->value)->slot.is_pinned = variable->is_pinned;
}

static void assign_scalar(IrBuilder *builder, const Variable *variable, IrValue value) {
    if (variable->is_in_memory)
        ir_store(builder, variable->scalar, variable->value, 0, value, ALIAS_ANY);
    else
        ir_move(builder, variable->value, value);
}

static void describe_this(Importer *importer, IrValue value) {
    Type *owner = importer->method->owner;
    if (importer->arguments[0].scalar == SCALAR_REFERENCE && !type_is(owner, KNOWN_ARRAY_HELPER) &&
        !type_has(owner, TRAIT_INTERFACE))
        import_describe(importer, value, owner, false, false); /* those two are called on objects of other types */
}

static void receive_arguments(Importer *importer) {
    IrValue *values = ARENA_ARRAY(importer->arena, IrValue, importer->argument_count);
    ir_receive_arguments(&importer->builder, importer->signature, values);
    if (importer->signature->has_this)
        describe_this(importer, values[0]);
    for (uint32_t i = 0; i < importer->argument_count; i++) {
        Variable *argument = &importer->arguments[i];
        if (argument->scalar == SCALAR_NONE && argument->is_in_memory) {
            make_storage(importer->function, argument);
            ir_copy(&importer->builder, argument->type, argument->value, values[i]);
        } else if (argument->scalar != SCALAR_NONE && (argument->is_assigned || argument->is_in_memory)) {
            make_storage(importer->function, argument);
            assign_scalar(&importer->builder, argument, values[i]);
        } else {
            argument->value = values[i];
            argument->is_in_memory = argument->scalar == SCALAR_NONE;
        }
    }
}

static bool keeps_variables(const Importer *importer) {
    const IrEnvironment *environment = importer->environment;
    return environment->keeps_variables && environment->keeps_variables(environment->context, importer->method);
}

/* The second list continues the first. */
static Variable *variable_at(const Importer *importer, uint32_t index) {
    uint32_t count = importer->argument_count;
    return index < count ? &importer->arguments[index] : &importer->locals[index - count];
}

void import_list_variables(Importer *importer) {
    if (!keeps_variables(importer))
        return;
    IrFunction *function = importer->function;
    uint32_t count = importer->argument_count + importer->local_count;
    IrVariables *list = arena_allocate(&function->arena, sizeof *list + count * sizeof(IrVariable));
    *list = (IrVariables){.argument_count = importer->argument_count, .count = count};
    for (uint32_t i = 0; i < count; i++)
        list->items[i] = (IrVariable){variable_at(importer, i)->type, variable_at(importer, i)->value};
    if (importer->signature->has_this) {
        Type *owner = importer->method->owner;
        Error ignored;
        Type *byref = type_has(owner, TRAIT_VALUE_TYPE) ? type_make(TYPE_BYREF, owner, 0, &ignored) : NULL;
        list->items[0].type = byref && type_load(byref, &ignored) ? byref : owner;
    }
    function->variables = list;
    function->must_keep_frame = true;
}

void import_declare_variables(Importer *importer) {
    declare_arguments(importer);
    declare_locals(importer);
    note_uses(importer);
    for (uint32_t i = keeps_variables(importer) ? importer->argument_count + importer->local_count : 0; i--;)
        variable_at(importer, i)->is_in_memory = true;
    if (!importer->has_failed)
        receive_arguments(importer);
}

/* On first use, so that the locals of dead branches cost nothing. */
static void create_local(Importer *importer, Variable *local) {
    IrFunction *function = importer->function;
    make_storage(function, local);
    if (!importer->source->body.init_locals && !type_holds_references(local->type) && !type_holds_byrefs(local->type))
        return;
    IrBlock *entry = function->blocks.items[0];
    IrBuilder prologue = {.function = function, .block = entry, .before = entry->last};
    if (local->scalar == SCALAR_NONE)
        ir_insert(&prologue, (IrInstruction){.operation = IR_CLEAR, .type = local->type, .flags = IR_NO_BARRIER},
                  IR_OPERANDS(local->value));
    else
        assign_scalar(&prologue, local, ir_constant(function, ir_type_of_scalar(local->scalar), 0));
}

Entry import_read_variable(Importer *importer, Variable *variable) {
    Place place = {.base = variable->value};
    if (variable->scalar == SCALAR_NONE) {
        EntryKind kind = variable->is_exposed ? ENTRY_MEMORY_STRUCT : ENTRY_VARIABLE_STRUCT;
        return (Entry){.kind = kind, .place = place, .type = variable->type};
    }
    if (variable->is_in_memory)
        place.base = ir_load(&importer->builder, variable->scalar, variable->value, 0, ALIAS_ANY);
    return (Entry){.place = place, .narrowed = variable->scalar};
}

static void write_variable(Importer *importer, Variable *variable) {
    Entry entry = import_pop_entry(importer);
    import_settle_variable(importer, variable);
    if (variable->scalar == SCALAR_NONE)
        import_store(importer, variable->type, (Place){.base = variable->value}, &entry);
    else if (variable->type)
        assign_scalar(&importer->builder, variable, import_value(importer, &entry, variable->type));
    else
        assign_scalar(&importer->builder, variable, import_narrow(importer, &entry, variable->scalar));
}

void import_variable(Importer *importer) {
    IlAction action = importer->instruction.action;
    Variable *variable = find_variable(importer, action, (uint32_t)importer->instruction.operand);
    if (!variable)
        return;
    if (variable->value == IR_NO_VALUE)
        create_local(importer, variable);
    if (action == IL_LOAD_ARGUMENT || action == IL_LOAD_LOCAL)
        import_push_entry(importer, import_read_variable(importer, variable));
    else if (action == IL_STORE_ARGUMENT || action == IL_STORE_LOCAL)
        write_variable(importer, variable);
    else
        import_push_address(importer, variable->type, (Place){.base = variable->value});
}
