/* Follows types, and names of types, to the places within one method that reflect on them.
 *
 * Such a place is annotated with the members that it needs: a parameter, `this`, a field or a result. The stack is
 * simulated once, to make a graph of where each value may come from, in which a variable stands for all that is ever
 * stored to it. A constant that reaches a place has those members marked. An annotated source needs nothing, as its
 * own callers were held to it, and any other source is a warning. */
#include "metadata/signature.h"
#include "support/unicode.h"
#include "trim/internal.h"

#include <string.h>

typedef enum SourceKind {
    SOURCE_UNKNOWN,
    SOURCE_HARMLESS,
    SOURCE_TYPE,
    SOURCE_STRING,
    SOURCE_ANNOTATED,
    SOURCE_ANY_OF
} SourceKind;

typedef struct Source {
    SourceKind kind;
    MdToken token;    /* of a type or a string */
    uint32_t members; /* that it is annotated with */
    uint32_t visit;
    ARRAY(struct Source *) alternatives;
} Source;

typedef struct Demand {
    Source *value;
    Source *member_name; /* for GetMethod and the like; otherwise NULL */
    uint32_t members;
    uint32_t offset;
    Item place;
} Demand;

typedef ARRAY(Source *) Stack;

typedef struct Simulation {
    Trimmer *trimmer;
    Item method;
    const IlFlow *flow;
    Arena arena;
    Map variables;    /* by kind and number */
    Stack *entrances; /* by block */
    Stack stack;
    ARRAY(Demand) demands;
    ARRAY(Source *) found;
    uint32_t visit;
    Source unknown;
    Source harmless;
} Simulation;

typedef struct Callee {
    Item item;
    const char *type_name;
    const char *name;
    bool has_this;
    bool has_result;
    bool takes_string; /* first */
    uint32_t parameter_count;
} Callee;

static Callee describe_callee(Item item) {
    const MdImage *image = item_image(item);
    return (Callee){.item = item,
                    .type_name = md_type_name(image, md_owner(image, item.token)).name,
                    .name = md_get_string(image, item.token, MD_METHOD_DEF_NAME)};
}

static bool is_core(const Callee *callee, const char *type, const char *name) {
    return callee->item.module && callee->item.module == callee->item.module->loader->corelib &&
           !strcmp(callee->name, name) && !strcmp(callee->type_name, type);
}

static bool finds_type_by_name(const Callee *callee) {
    return is_core(callee, "Type", "GetType") &&
           md_get(item_image(callee->item), callee->item.token, MD_METHOD_DEF_FLAGS) & MD_METHOD_STATIC;
}

static bool runs_class_constructor(const Callee *callee) {
    return is_core(callee, "RuntimeHelpers", "RunClassConstructor");
}

bool is_followed_by_simulation(Item method) {
    Callee callee = describe_callee(method);
    return finds_type_by_name(&callee) || runs_class_constructor(&callee);
}

/* An accessor's value has the annotation of its property. */
static uint32_t annotation_of_property(Item accessor, const char *prefix) {
    const MdImage *image = item_image(accessor);
    const char *name = md_get_string(image, accessor.token, MD_METHOD_DEF_NAME);
    if (!starts_with(name, prefix))
        return 0;
    MD_EACH (property, md_properties(image, md_owner(image, accessor.token)))
        if (!strcmp(md_get_string(image, property, MD_PROPERTY_NAME), name + strlen(prefix)))
            return annotation_of(item_beside(accessor, property));
    return 0;
}

/* The result is number 0. */
static uint32_t annotation_of_parameter(Item method, uint32_t sequence) {
    return annotation_of(parameter_of(method, sequence)) |
           (sequence <= 1 ? annotation_of_property(method, sequence ? "set_" : "get_") : 0);
}

static bool work_out_demands(Item member) {
    if (annotation_of(member))
        return true;
    if (md_token_table(member.token) != MD_TABLE_METHOD_DEF)
        return false;
    MD_EACH (parameter, md_params(item_image(member), member.token))
        if (annotation_of(item_beside(member, parameter)))
            return true;
    return annotation_of_property(member, "set_") || annotation_of_property(member, "get_") ||
           is_followed_by_simulation(member);
}

bool member_has_demands(Trimmer *trimmer, Item member) {
    Mark *found = mark_of(trimmer, member);
    if (found && found->demands == DEMANDS_UNKNOWN)
        found->demands = work_out_demands(member) ? DEMANDS_SOME : DEMANDS_NONE;
    return found && found->demands == DEMANDS_SOME;
}

static Source *new_source(Simulation *simulation, Source source) {
    return arena_copy(&simulation->arena, &source, sizeof source);
}

static Source *annotated(Simulation *simulation, uint32_t members) {
    return members ? new_source(simulation, (Source){.kind = SOURCE_ANNOTATED, .members = members})
                   : &simulation->unknown;
}

static void add_alternative(Simulation *simulation, Source *to, Source *source) {
    ARRAY_PUSH(&simulation->arena, &to->alternatives, source);
}

static Source *variable(Simulation *simulation, IlAction kind, int64_t number) {
    uint64_t key = (uint64_t)kind << 32 | (uint32_t)number;
    Source *source = map_get(&simulation->variables, key);
    if (!source)
        map_put(&simulation->variables, key, source = new_source(simulation, (Source){.kind = SOURCE_ANY_OF}));
    return source;
}

static void push(Simulation *simulation, Source *source) {
    ARRAY_PUSH(&simulation->arena, &simulation->stack, source);
}

static Source *pop(Simulation *simulation) {
    return simulation->stack.count ? ARRAY_POP(&simulation->stack) : &simulation->unknown;
}

static void demand(Simulation *simulation, Demand demand) {
    if (demand.members)
        ARRAY_PUSH(&simulation->arena, &simulation->demands, demand);
}

static Bytes signature_of(const MdImage *image, MdToken token) {
    if (md_token_table(token) == MD_TABLE_METHOD_SPEC)
        token = md_get(image, token, MD_METHOD_SPEC_METHOD);
    MdTable table = md_token_table(token);
    return md_get_blob(image, token,
                       table == MD_TABLE_METHOD_DEF   ? MD_METHOD_DEF_SIGNATURE
                       : table == MD_TABLE_MEMBER_REF ? MD_MEMBER_REF_SIGNATURE
                                                      : MD_STAND_ALONE_SIG_SIGNATURE);
}

static Callee read_callee(Item reference) {
    Item item = definition_of_member(reference);
    Callee callee =
        item.module && md_token_table(item.token) == MD_TABLE_METHOD_DEF ? describe_callee(item) : (Callee){0};
    MdReader reader = md_reader(signature_of(item_image(reference), reference.token));
    MdMethodHeader header = {0};
    md_read_method_header(&reader, &header);
    md_skip_modifiers(&reader);
    callee.has_this = header.convention & MD_SIGNATURE_HAS_THIS;
    callee.has_result = md_peek_u8(&reader) != MD_ELEMENT_VOID;
    callee.parameter_count = header.parameter_count;
    callee.takes_string = header.parameter_count && md_skip_type(&reader) && md_peek_u8(&reader) == MD_ELEMENT_STRING;
    return callee;
}

/* Whether the result stands for the same type as `this`, or the first argument. */
static bool passes_type_on(const Callee *callee) {
    static const char *const methods[][2] = {
        {"Type", "GetTypeFromHandle"},
        {"Type", "get_TypeHandle"},
        {"Type", "MakeGenericType"},
        {"Type", "get_UnderlyingSystemType"},
        {"Type", "GetGenericTypeDefinition"},
        {"TypeInfo", "AsType"},
        {"IntrospectionExtensions", "GetTypeInfo"},
    };
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (is_core(callee, methods[i][0], methods[i][1]))
            return true;
    return finds_type_by_name(callee);
}

static bool finds_member_by_name(const Callee *callee) {
    static const char *const names[] = {"GetMethod", "GetField", "GetProperty", "GetEvent", "GetMember"};
    for (size_t i = 0; callee->takes_string && i < COUNT_OF(names); i++)
        if (is_core(callee, "Type", names[i]))
            return true;
    return false;
}

static void simulate_call(Simulation *simulation, const IlInstruction *call) {
    enum { ONLY_THE_TYPE = MEMBERS_ALL + 1 };
    Callee callee = read_callee(item_beside(simulation->method, (MdToken)call->operand));
    bool has_demands = callee.item.module && member_has_demands(simulation->trimmer, callee.item);
    if (call->action == IL_CALL_INDIRECT)
        pop(simulation);
    Source *first = &simulation->unknown;
    for (uint32_t sequence = callee.parameter_count; sequence; sequence--) {
        first = pop(simulation);
        if (has_demands)
            demand(simulation,
                   (Demand){first, NULL, annotation_of_parameter(callee.item, sequence), call->offset, callee.item});
    }
    if (has_demands && finds_type_by_name(&callee))
        demand(simulation, (Demand){first, NULL, ONLY_THE_TYPE, call->offset, callee.item});
    if (runs_class_constructor(&callee))
        demand(simulation, (Demand){first, NULL, MEMBERS_OTHER_CONSTRUCTORS, call->offset, callee.item});
    if (callee.has_this && call->action != IL_NEW_OBJECT) {
        Source *name = finds_member_by_name(&callee) ? first : NULL;
        first = pop(simulation);
        demand(simulation, (Demand){first, name, annotation_of(callee.item), call->offset, callee.item});
    }
    if (passes_type_on(&callee))
        push(simulation, first);
    else if (callee.has_result || call->action == IL_NEW_OBJECT)
        push(simulation, annotated(simulation, has_demands ? annotation_of_parameter(callee.item, 0) : 0));
}

/* A field of a closure or a state machine holds a variable of the source, and a backing field its property's value. */
static void simulate_field(Simulation *simulation, const IlInstruction *access, bool stores) {
    Item field = definition_of_member(item_beside(simulation->method, (MdToken)access->operand));
    const MdImage *image = field.module ? item_image(field) : NULL;
    bool is_variable = image && *md_type_name(image, md_owner(image, field.token)).name == '<';
    Source *value = stores ? pop(simulation) : NULL;
    if (access->action == IL_LOAD_FIELD || access->action == IL_STORE_FIELD)
        pop(simulation);
    if (stores && is_variable)
        add_alternative(simulation, variable(simulation, IL_LOAD_FIELD, field.token), value);
    else if (stores)
        demand(simulation, (Demand){value, NULL, annotation_of(field), access->offset, field});
    else if (is_variable)
        push(simulation, variable(simulation, IL_LOAD_FIELD, field.token));
    else if (image && *md_get_string(image, field.token, MD_FIELD_NAME) == '<')
        push(simulation, annotated(simulation, annotation_of_property(simulation->method, "get_")));
    else
        push(simulation, annotated(simulation, annotation_of(field)));
}

/* How many values the other instructions pop, and whether they push one. */
static const struct {
    uint8_t pops;
    bool pushes;
} effects[IL_ACTION_COUNT] = {
    [IL_POP] = {1, 0},
    [IL_ARGUMENT_ADDRESS] = {0, 1},
    [IL_LOCAL_ADDRESS] = {0, 1},
    [IL_INT32] = {0, 1},
    [IL_INT64] = {0, 1},
    [IL_FLOAT32] = {0, 1},
    [IL_FLOAT64] = {0, 1},
    [IL_SIZE_OF] = {0, 1},
    [IL_BINARY] = {2, 1},
    [IL_SHIFT] = {2, 1},
    [IL_COMPARE] = {2, 1},
    [IL_CONVERT] = {1, 1},
    [IL_CONVERT_CHECKED] = {1, 1},
    [IL_CONVERT_CHECKED_UNSIGNED] = {1, 1},
    [IL_UNSIGNED_TO_FLOAT] = {1, 1},
    [IL_NEGATE] = {1, 1},
    [IL_NOT] = {1, 1},
    [IL_CHECK_FINITE] = {1, 1},
    [IL_LOAD_INDIRECT] = {1, 1},
    [IL_STORE_INDIRECT] = {2, 0},
    [IL_LOAD_ELEMENT] = {2, 1},
    [IL_STORE_ELEMENT] = {3, 0},
    [IL_ELEMENT_ADDRESS] = {2, 1},
    [IL_LENGTH] = {1, 1},
    [IL_NEW_VECTOR] = {1, 1},
    [IL_COPY_OBJECT] = {2, 0},
    [IL_CLEAR_OBJECT] = {1, 0},
    [IL_COPY_BLOCK] = {3, 0},
    [IL_FILL_BLOCK] = {3, 0},
    [IL_STACK_ALLOCATE] = {1, 1},
    [IL_FIELD_ADDRESS] = {1, 1},
    [IL_STATIC_ADDRESS] = {0, 1},
    [IL_BOX] = {1, 1},
    [IL_UNBOX] = {1, 1},
    [IL_UNBOX_ANY] = {1, 1},
    [IL_MAKE_TYPED_REFERENCE] = {1, 1},
    [IL_TYPED_REFERENCE_VALUE] = {1, 1},
    [IL_TYPED_REFERENCE_TYPE] = {1, 1},
    [IL_FUNCTION] = {0, 1},
    [IL_VIRTUAL_FUNCTION] = {1, 1},
    [IL_ARGUMENT_LIST] = {0, 1},
    [IL_BRANCH_ON_VALUE] = {1, 0},
    [IL_BRANCH_COMPARING] = {2, 0},
    [IL_SWITCH] = {1, 0},
    [IL_THROW] = {1, 0},
    [IL_END_FILTER] = {1, 0},
};

static void simulate(Simulation *simulation, const IlInstruction *instruction) {
    IlAction action = instruction->action;
    Source *value;
    switch (action) {
    case IL_DUPLICATE:
        push(simulation, value = pop(simulation));
        push(simulation, value);
        break;
    case IL_LOAD_ARGUMENT:
    case IL_LOAD_LOCAL:
        push(simulation, variable(simulation, action, instruction->operand));
        break;
    case IL_STORE_ARGUMENT:
    case IL_STORE_LOCAL:
        value = variable(simulation, action == IL_STORE_LOCAL ? IL_LOAD_LOCAL : IL_LOAD_ARGUMENT, instruction->operand);
        add_alternative(simulation, value, pop(simulation));
        break;
    case IL_NULL:
        push(simulation, &simulation->harmless);
        break;
    case IL_STRING:
    case IL_TOKEN:
        push(simulation, new_source(simulation, (Source){.kind = action == IL_STRING ? SOURCE_STRING : SOURCE_TYPE,
                                                         .token = (MdToken)instruction->operand}));
        break;
    case IL_CALL:
    case IL_CALL_VIRTUAL:
    case IL_CALL_INDIRECT:
    case IL_NEW_OBJECT:
        simulate_call(simulation, instruction);
        break;
    case IL_LOAD_FIELD:
    case IL_LOAD_STATIC:
    case IL_STORE_FIELD:
    case IL_STORE_STATIC:
        simulate_field(simulation, instruction, action == IL_STORE_FIELD || action == IL_STORE_STATIC);
        break;
    case IL_RETURN:
        if (simulation->stack.count)
            demand(simulation, (Demand){pop(simulation), NULL, annotation_of_parameter(simulation->method, 0),
                                        instruction->offset, simulation->method});
        break;
    default:
        for (uint32_t i = 0; i < effects[action].pops; i++)
            pop(simulation);
        if (effects[action].pushes)
            push(simulation, &simulation->unknown);
    }
}

static void flow_to(Simulation *simulation, int64_t offset) {
    if ((uint64_t)offset >= simulation->flow->il.size)
        return;
    Stack *entrance = &simulation->entrances[il_block_at(simulation->flow, offset)];
    for (uint32_t i = 0; i < simulation->stack.count; i++) {
        if (i == entrance->count)
            ARRAY_PUSH(&simulation->arena, entrance, new_source(simulation, (Source){.kind = SOURCE_ANY_OF}));
        add_alternative(simulation, entrance->items[i], simulation->stack.items[i]);
    }
}

/* Blocks come in the order of the IL, in which ECMA-335 III.1.7.5 lets each learn its stack from an earlier one. */
static void simulate_block(Simulation *simulation, uint32_t index) {
    const IlBlock *block = &simulation->flow->blocks[index];
    simulation->stack.count = 0;
    ARRAY_EACH (source, &simulation->entrances[index])
        push(simulation, *source);
    IlInstruction at = {.next = block->start};
    Error ignored;
    while (at.next < block->end && il_decode(simulation->flow->il, at.next, &at, &ignored))
        simulate(simulation, &at);
    for (uint32_t i = 0; at.action != IL_LEAVE && i < il_target_count(&at); i++)
        flow_to(simulation, il_target(&at, i));
    if (il_falls_through(at.action))
        flow_to(simulation, at.next);
}

static void declare_arguments(Simulation *simulation) {
    Callee own = read_callee(simulation->method);
    if (own.has_this)
        add_alternative(simulation, variable(simulation, IL_LOAD_ARGUMENT, 0),
                        annotated(simulation, annotation_of(own.item)));
    for (uint32_t i = 0; i < own.parameter_count; i++)
        add_alternative(simulation, variable(simulation, IL_LOAD_ARGUMENT, i + own.has_this),
                        annotated(simulation, annotation_of_parameter(own.item, i + 1)));
}

/* Leaves in `found` all that the value may come from. A variable that this method never stores to is unknown. */
static void find_sources(Simulation *simulation, Source *value) {
    simulation->found.count = 0;
    simulation->stack.count = 0;
    simulation->visit++;
    for (push(simulation, value); simulation->stack.count;) {
        Source *source = pop(simulation);
        if (source->visit == simulation->visit)
            continue;
        source->visit = simulation->visit;
        if (!source->alternatives.count)
            ARRAY_PUSH(&simulation->arena, &simulation->found, source);
        ARRAY_EACH (alternative, &source->alternatives)
            push(simulation, *alternative);
    }
}

static const char *text_of(Simulation *simulation, const Source *string) {
    Bytes utf16 = md_user_string(item_image(simulation->method), string->token);
    Text text = {0};
    text_append_utf16(&text, utf16.data, utf16.size / sizeof(uint16_t));
    return text_move_to(&simulation->arena, &text);
}

static const Type *type_of_source(Simulation *simulation, const Source *source) {
    Error ignored;
    Item method = simulation->method;
    if (source->kind == SOURCE_TYPE)
        return resolve_type(method.module, source->token, open_context(method), &ignored);
    const char *name = text_of(simulation, source);
    return mark_type_named(simulation->trimmer, method.module, (GenericContext){0}, string_bytes(name));
}

/* False when it is not certain that the source has the members. `name` may be NULL. */
static bool satisfy(Simulation *simulation, const Source *source, uint32_t members, const char *name) {
    /* GetMethod and the like are annotated for any BindingFlags, so one of their members must do. */
    if (source->kind == SOURCE_ANNOTATED)
        return members & source->members;
    if (source->kind != SOURCE_TYPE && source->kind != SOURCE_STRING)
        return source->kind == SOURCE_HARMLESS;
    const Type *type = type_of_source(simulation, source);
    if (type && type->kind == TYPE_PARAMETER) {
        Item parameter = {type->module, type->token};
        return members & demand_of_parameter(parameter);
    }
    if (type && type_is_array(type))
        type = type->parent;
    for (Item class = item_of_type(type); name && class.module; class = base_of(class))
        mark_members_named(simulation->trimmer, class, name);
    if (!name)
        mark_members(simulation->trimmer, item_of_type(type), members & MEMBERS_ALL);
    return true;
}

static void meet(Simulation *simulation, const Demand *demand) {
    const char *name = NULL;
    if (demand->member_name) {
        find_sources(simulation, demand->member_name);
        if (simulation->found.count == 1 && simulation->found.items[0]->kind == SOURCE_STRING)
            name = text_of(simulation, simulation->found.items[0]);
    }
    find_sources(simulation, demand->value);
    bool is_certain = true;
    ARRAY_EACH (source, &simulation->found)
        is_certain &= satisfy(simulation, *source, demand->members, name) ||
                      (demand->members > MEMBERS_ALL && (*source)->kind == SOURCE_ANNOTATED);
    if (!is_certain)
        warn_of_place(simulation->trimmer, simulation->method, demand->offset, demand->place,
                      "is given a type that is not known, whose members may be trimmed");
}

void follow_reflection(Trimmer *trimmer, Item method, const IlFlow *flow, const bool *is_live_offset) {
    Simulation simulation = {.trimmer = trimmer, .method = method, .flow = flow, .harmless.kind = SOURCE_HARMLESS};
    simulation.entrances = ARENA_ARRAY(&simulation.arena, Stack, flow->block_count);
    declare_arguments(&simulation);
    for (uint32_t i = 0; i < flow->block_count; i++)
        if (is_live_offset[flow->blocks[i].start])
            simulate_block(&simulation, i);
    trimmer->cause.relation = "may be found by reflection in";
    ARRAY_EACH (each, &simulation.demands)
        meet(&simulation, each);
    map_free(&simulation.variables);
    arena_free(&simulation.arena);
}
