#include "aot/search/reachability.h"

#include "aot/faults.h"
#include "aot/search/delegate_targets.h"
#include "aot/search/heat.h"
#include "aot/search/interop.h"
#include "aot/search/overrides.h"
#include "aot/search/profiled.h"
#include "aot/search/rarely_run.h"
#include "corelib/corelib.h"
#include "metadata/body.h"
#include "metadata/tables.h"
#include "opt/opt.h"
#include "profile/probes.h"
#include "support/hash.h"
#include "types/name.h"
#include "types/sharing.h"

/* LLVM's optimiser needs more than linear time, and only a program generates methods as large as this. */
enum { MOST_OPTIMISED_VALUES = 60000 };
/* Generic code can reach ever deeper instantiations. Past these limits they are left to the interpreter. */
enum { ORDINARY_DEPTH = 4, DEEPEST_COMPILED = 12, MOST_DEEP_INSTANTIATIONS = 64 };
enum { MOST_NESTED_INSTANTIATIONS = 1 << 14, MOST_COMPILED_PARTS = 4096 };

struct Search {
    Compilation *compilation;
    Optimiser *optimiser;
    Method *entry_point;
    Favourites favourites;
    ReachedList queues[HEAT_MAXIMUM + 1];
    DelegateTargets delegate_targets;
    InteropStubs interop;
    Overrides instance_calls;
    Overrides static_calls; /* their receivers are the types that are used as generic arguments */
    Map arguments;          /* those types */
    Map instantiations;     /* whose arguments have been looked at */
    Map reflected;          /* the types of `typeof` */
    Map deep_counts;        /* by method definition */
    uint8_t leeway;         /* of the call at hand */
    bool only_wants_cold_code;
};

/* What is left of `budget` when the types have been written out. */
static uint32_t spend_on_parts(Type *const *types, uint32_t count, uint32_t budget) {
    for (uint32_t i = 0; budget && i < count; i++)
        budget = spend_on_parts(types[i]->arguments, types[i]->argument_count, budget - 1);
    return budget;
}

static bool is_within_expansion_limit(Search *search, const Method *method) {
    uint32_t depth = method->owner->depth;
    for (uint32_t i = 0; i < method->argument_count; i++)
        depth = MAX(depth, method->arguments[i]->depth + 1U);
    if (depth <= 1)
        return true;
    uint32_t budget = spend_on_parts(&method->owner, 1, MOST_COMPILED_PARTS);
    if (depth > DEEPEST_COMPILED || !spend_on_parts(method->arguments, method->argument_count, budget))
        return false;
    bool is_deep = depth > ORDINARY_DEPTH;
    uint64_t definition = hash_combine(method_module(method)->hash + is_deep, method->token);
    uint32_t *count = map_get(&search->deep_counts, definition);
    if (!count) {
        count = ARENA_NEW(&search->compilation->arena, uint32_t);
        map_put(&search->deep_counts, definition, count);
    }
    return ++*count <= (is_deep ? MOST_DEEP_INSTANTIATIONS : MOST_NESTED_INSTANTIATIONS);
}

/* With nothing to compile, the search still runs through the application, to warn of its invalid methods. */
static bool is_worth_visiting(Search *search, Method *method) {
    const Guide *guide = &search->compilation->guide;
    AotMode mode = search->compilation->options->mode;
    if ((mode == AOT_NONE && method_module(method)->is_framework) ||
        (mode == AOT_PROFILED && !profiled_wants(guide, method, search->leeway)))
        return false;
    if (md_body_is_trimmed(module_metadata(method_module(method)), method->token))
        return false;
    bool has_body = !method_is_abstract(method) || method->kind != METHOD_DECLARED;
    return has_body && !(method->traits & TRAIT_OPEN) &&
           (guide_first_use(guide, method) != GUIDE_NOT_LISTED || is_within_expansion_limit(search, method));
}

void reach_method(Search *search, Method *method, uint8_t heat) {
    Compilation *compilation = search->compilation;
    /* The runtime makes such a variant for each exact form, and all of those call the declared method. */
    method = method_canonical(method_needs_exact_form(method) ? method_variant(method, METHOD_DECLARED) : method);
    Reached *reached = map_get(&compilation->reached_by_method, POINTER_KEY(method));
    if (reached && reached->heat >= heat)
        return;
    if (!reached) {
        if (!is_worth_visiting(search, method))
            return;
        reached = ARENA_NEW(&compilation->arena, Reached);
        reached->method = method;
        reached->leeway = search->leeway;
        heat = MAX(heat, heat_of_method(&search->favourites, &compilation->guide, method));
        map_put(&compilation->reached_by_method, POINTER_KEY(method), reached);
        ARRAY_PUSH(&compilation->arena, &compilation->reached, reached);
    }
    reached->heat = heat;
    reached->is_queued = true;
    ARRAY_PUSH(&compilation->arena, &search->queues[heat], reached);
}

/* A profile shows which overrides ran. */
static void reach_override(void *context, Method *target, uint8_t heat) {
    Search *search = context;
    uint8_t leeway = search->leeway;
    search->leeway = 0;
    reach_method(search, target, search->compilation->guide.is_own ? HEAT_COLD : heat);
    search->leeway = leeway;
}

static void reach_interop_stub(void *search, Method *stub) {
    reach_method(search, stub, HEAT_COLD);
}

void reach_virtual_method(Search *search, Method *method, uint8_t heat) {
    overrides_add_call(method_is_static(method) ? &search->static_calls : &search->instance_calls, method, heat);
}

/* Delegate.Combine makes objects that enter this variant. Events nearly always return nothing. */
static void reach_multicast(Search *search, Type *delegate) {
    Error ignored;
    Method *invoke = type_find_method(delegate, "Invoke", NULL);
    const Signature *signature = invoke ? method_signature(invoke, &ignored) : NULL;
    if (signature && (type_is(signature->result, KNOWN_VOID) || !delegate->module->is_framework))
        reach_method(search, method_variant(invoke, METHOD_DELEGATE_MULTICAST), HEAT_COLD);
}

void reach_objects_of(Search *search, Type *type) {
    type = type->canonical;
    if (type_has(type, TRAIT_OPEN | TRAIT_ABSTRACT | TRAIT_INTERFACE) ||
        (type->kind != TYPE_NAMED && !type_is_array(type)) || !map_mark(&search->compilation->constructed, type))
        return;
    overrides_add_receiver(&search->instance_calls, type);
    interop_note_type(&search->interop, type);
    if (type_has(type, TRAIT_DELEGATE))
        reach_multicast(search, type);
    guess_from_construction(search, type);
}

void reach_class_constructor(Search *search, Type *type) {
    Method *constructor = type && type_has(type, TRAIT_CLASS_CONSTRUCTOR) ? type_class_constructor(type) : NULL;
    if (constructor)
        reach_method(search, constructor, HEAT_COLD);
}

static void note_type(Search *search, Type *type);

/* Shared code reaches a reference type's static virtual methods through a dictionary, so it does not name them. */
static void note_arguments(Search *search, Module *module, MdToken generic, TypeList arguments) {
    const MdImage *metadata = module_metadata(module);
    MdRange parameters = md_generic_params(metadata, generic);
    for (uint32_t i = 0; i < arguments.count; i++) {
        Type *argument = arguments.items[i];
        note_type(search, argument);
        interop_note_type(&search->interop, argument);
        if (argument->kind != TYPE_NAMED || type_has(argument, TRAIT_VALUE_TYPE | TRAIT_OPEN))
            continue;
        if (map_mark(&search->arguments, argument->canonical))
            overrides_add_receiver(&search->static_calls, argument->canonical);
        guess_from_argument(search, metadata, md_range_at(parameters, i), argument);
    }
}

static void note_type(Search *search, Type *type) {
    if (!type->argument_count || !map_mark(&search->instantiations, type))
        return;
    if (type->kind == TYPE_NAMED)
        note_arguments(search, type->module, type->token, (TypeList){type->arguments, type->argument_count});
    if (type->parent)
        note_type(search, type->parent);
}

static void note_method(Search *search, Method *method) {
    note_type(search, method->owner);
    if (method->argument_count && map_mark(&search->instantiations, method))
        note_arguments(search, method_module(method), method->token, method_context(method).method_arguments);
}

static void scan_handle(Search *search, const IrHandle *handle, uint8_t heat) {
    switch (handle->kind) {
    case HANDLE_TYPE:
        note_type(search, handle->type);
        break;
    case HANDLE_METHOD:
        note_method(search, handle->method);
        guess_from_method_handle(search, handle->method);
        break;
    case HANDLE_ENTRY:
        delegate_targets_add(&search->delegate_targets, handle->method);
        /* With placeholders, the runtime makes the entry that supplies the context. */
        note_method(search, handle->method);
        reach_method(search, ir_handle_has_placeholder(handle) ? handle->method : method_entry_body(handle->method),
                     heat);
        break;
    case HANDLE_FUNCTION:
        interop_note_function(&search->interop, handle->function);
        break;
    case HANDLE_CONSTRAINED_ENTRY:
        reach_virtual_method(search, handle->method, heat);
        if (handle->type->kind != TYPE_PLACEHOLDER) {
            reach_objects_of(search, handle->type);
            if (map_mark(&search->arguments, handle->type->canonical))
                overrides_add_receiver(&search->static_calls, handle->type->canonical);
        }
        break;
    default:
        break;
    }
}

static void scan_instruction(Search *search, const IrFunction *function, const IrInstruction *instruction,
                             uint8_t heat) {
    const AotOptions *options = search->compilation->options;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const IrValueInfo *operand = ir_value(function, instruction->operands[i]);
        if (operand->kind != VALUE_HANDLE)
            continue;
        if (operand->handle->kind == HANDLE_METHOD && is_rarely_run(options, function->method, operand->handle->method))
            continue;
        scan_handle(search, operand->handle, heat);
        if (operand->handle->kind == HANDLE_TYPE && operand->handle->type->kind == TYPE_ARRAY)
            reach_objects_of(search, operand->handle->type);
    }
    switch (instruction->operation) {
    case IR_CALL:
        note_method(search, instruction->method);
        if (!is_rarely_run(options, function->method, instruction->method))
            reach_method(search, instruction->method, heat);
        break;
    case IR_FIND_VIRTUAL:
    case IR_FIND_DYNAMIC:
        if (instruction->method && !is_rarely_run(options, function->method, instruction->method))
            reach_virtual_method(search, instruction->method, heat);
        break;
    case IR_NEW:
    case IR_NEW_VECTOR:
        if (instruction->type && !rarely_makes(function->method, instruction->type))
            reach_objects_of(search, instruction->type);
        break;
    case IR_INITIALIZE:
        reach_class_constructor(search, instruction->type);
        break;
    case IR_TYPE_OBJECT:
        if (instruction->type)
            interop_note_type(&search->interop, instruction->type);
        if (instruction->type && map_mark(&search->reflected, instruction->type))
            guess_from_typeof(search, instruction->type);
        if (options->drops_il) /* reflection may run it, as RunClassConstructor does */
            reach_class_constructor(search, instruction->type);
        break;
    default:
        break;
    }
}

static void scan(Search *search, const Reached *reached) {
    IrFunction *function = reached->function;
    Arena arena = {0};
    const uint8_t *heats =
        heat_of_blocks(&arena, &search->favourites, function, reached->heat, reached->method == search->entry_point);
    IR_EACH_BLOCK (block, function) {
        search->leeway = profiled_leeway(function, block, reached->leeway);
        IR_EACH_INSTRUCTION (instruction, block)
            scan_instruction(search, function, instruction,
                             search->only_wants_cold_code ? HEAT_COLD : heats[block->index]);
    }
    search->leeway = 0;
    arena_free(&arena);
    Compilation *compilation = search->compilation;
    guess_from_literals(search, function, compilation->loader.modules, compilation->project->assemblies.count);
}

/* Does nothing if it has been translated at that level or a higher one. */
static void translate(Search *search, Reached *reached, OptLevel level) {
    if (reached->function && reached->level >= level)
        return;
    if (reached->function)
        ir_function_free(reached->function);
    bool saves_space = search->compilation->options->optimisation == AOT_OPTIMISE_SIZE;
    reached->level = level;
    reached->function = optimise_method(search->optimiser, method_with_placeholders(reached->method),
                                        saves_space ? MIN(level, OPT_COLD) : level);
    bool is_optimised =
        level > OPT_COLD && !reached->function->variables && reached->function->values.count <= MOST_OPTIMISED_VALUES;
    reached->tier = is_optimised || codegen_needs_optimised_tier(reached->function) ? TIER_OPTIMISED : TIER_QUICK;
}

/* A method is visited again each time that it gets hotter. */
static void visit(Search *search, Reached *reached) {
    const AotOptions *options = search->compilation->options;
    const Guide *guide = &search->compilation->guide;
    if (options->optimisation == AOT_OPTIMISE_NOTHING || options->mode == AOT_NONE) {
        translate(search, reached, OPT_QUICK);
    } else if (search->only_wants_cold_code) {
        translate(search, reached, OPT_COLD);
    } else {
        translate(search, reached, heat_level(guide, reached->method, reached->heat));
        if (reached->level == OPT_COLD && heat_favours_loops(&search->favourites, guide, reached->function))
            translate(search, reached, OPT_LOOPS);
    }
    scan(search, reached);
}

/* The hottest first, so that few methods are translated twice. */
static void run_queues(Search *search) {
    for (int heat = HEAT_MAXIMUM; heat >= 0; heat--) {
        if (!search->queues[heat].count)
            continue;
        Reached *reached = ARRAY_POP(&search->queues[heat]);
        if (reached->is_queued) {
            reached->is_queued = false;
            reached->has_crashed = !faults_enter(search->compilation, reached->method);
            if (!reached->has_crashed)
                visit(search, reached);
            faults_leave(search->compilation);
            compilation_progress(search->compilation, "Finding reachable methods", search->compilation->reached.count,
                                 0);
        }
        heat = HEAT_MAXIMUM + 1;
    }
}

static uint32_t list_receivers(void *search, Method *method, Type **receivers, uint32_t capacity) {
    return overrides_list_receivers(&((Search *)search)->instance_calls, method, receivers, capacity);
}

static uint32_t list_delegate_targets(void *search, Type *delegate, Method **targets, uint32_t capacity) {
    return delegate_targets_list(&((Search *)search)->delegate_targets, delegate, targets, capacity);
}

/* This makes code depend on the whole program, which costs cache hits, so only the hottest code gets it. */
static void guard_indirect_calls(Search *search) {
    const CallOracle oracle = {search, list_receivers, list_delegate_targets};
    const Compilation *compilation = search->compilation;
    if (compilation->options->optimisation != AOT_OPTIMISE_SPEED || compilation->options->mode == AOT_NONE)
        return;
    for (uint32_t i = 0, count = compilation->reached.count; i < count; i++) {
        Reached *reached = compilation->reached.items[i];
        if (reached->heat >= HEAT_OF_APPLICATION && faults_enter(compilation, reached->method) &&
            !ir_has_runs(reached->function) && optimise_likely_calls(search->optimiser, reached->function, &oracle))
            scan(search, reached);
        faults_leave(compilation);
    }
    run_queues(search);
}

/* A profile lists what reflection called, but also the many methods whose calls have all been inlined. Callers come
 * before their callees in it, so it is known by then which those are. */
static void reach_listed_methods(Search *search) {
    const ProfileMatch *match = &search->compilation->guide.match;
    ARRAY_EACH (listed, &match->methods) {
        Method *method = method_canonical(listed->method);
        if (!method_is_static(method) && !type_has(method->owner, TRAIT_VALUE_TYPE) && method_is_constructor(method))
            reach_objects_of(search, method->owner);
        if (method_is_virtual(method) || !map_is_marked(&search->compilation->inlined, method))
            reach_method(search, method, HEAT_COLD);
        run_queues(search);
    }
    search->only_wants_cold_code = true;
    ARRAY_EACH (listed, &match->methods)
        if (profiled_may_be_reflected_on(listed->method))
            reach_method(search, listed->method, HEAT_COLD);
    run_queues(search);
}

static void peel_loops(Search *search) {
    const Compilation *compilation = search->compilation;
    if (compilation->options->optimisation != AOT_OPTIMISE_SPEED)
        return;
    for (uint32_t i = 0, count = compilation->reached.count; i < count; i++) {
        Reached *reached = compilation->reached.items[i];
        if (reached->tier == TIER_OPTIMISED && faults_enter(compilation, reached->method) &&
            optimise_loops(reached->function, reached->level))
            scan(search, reached);
        faults_leave(compilation);
    }
    run_queues(search);
}

static void annotate(void *search, IrFunction *imported) {
    guide_annotate(&((Search *)search)->compilation->guide, imported);
}

static void note_inlining(void *context, Method *callee) {
    Compilation *compilation = ((Search *)context)->compilation;
    if (compilation->guide.match.methods.count || compilation->options->report)
        map_mark(&compilation->inlined, method_canonical(callee));
}

/* Once for each method, however many instantiations fail. */
static void warn_of_failures(const Compilation *compilation) {
    Map warned = {0};
    ARRAY_EACH (item, &compilation->reached) {
        const Reached *reached = *item;
        if (reached->function && reached->function->failure && map_mark(&warned, method_definition(reached->method)))
            compilation_warn_of_method(compilation, reached->method, reached->function->failure);
    }
    map_free(&warned);
}

static void reach_entry_point(Search *search) {
    Module *module = &search->compilation->loader.modules[0];
    Error error;
    if (module_open(module, &error))
        search->entry_point =
            resolve_method(module, md_entry_point(module_metadata(module)), (GenericContext){0}, &error);
    if (!search->entry_point) {
        compilation_warn(search->compilation, module->path, &error);
        return;
    }
    reach_class_constructor(search, module_initializer_type(module));
    reach_method(search, search->entry_point, HEAT_COLD);
}

static void reach_exports(Search *search) {
    reach_class_constructor(search, module_initializer_type(&search->compilation->loader.modules[0]));
    search->leeway = 1;
    ARRAY_EACH (export, &search->compilation->exports)
        reach_method(search, method_variant(export->method, METHOD_CALLBACK), HEAT_COLD);
    search->leeway = 0;
}

static const char *find_setting(void *compilation, const char *name) {
    return project_setting(((const Compilation *)compilation)->project, name);
}

static bool keeps_variables(void *compilation, const Method *method) {
    return debugging_keeps_variables(compilation, method);
}

bool find_reachable(Compilation *compilation, Error *error) {
    IrEnvironment environment = {
        .context = compilation, .find_native = corelib_find_native, .find_setting = find_setting};
    if (compilation->options->keeps_variables)
        environment.keeps_variables = keeps_variables;
    if (compilation->options->instruments)
        environment.instrument = probes_instrument;
    Search search = {.compilation = compilation, .optimiser = optimiser_new(&environment)};
    if (compilation->options->mode != AOT_NONE)
        optimiser_set_annotator(search.optimiser, (Annotator){&search, annotate, note_inlining});
    favourites_choose(&search.favourites, compilation->loader.modules, compilation->project->assemblies.count);
    search.instance_calls = search.static_calls =
        (Overrides){.context = &search, .reach = reach_override, .favourites = &search.favourites};
    search.interop = (InteropStubs){.context = &search, .reach = reach_interop_stub};
    /* An executable's runtime calls some of these at other times than that of `kiln run` does. */
    search.leeway = 1;
    bool has_roots = reach_runtime_roots(&search, &compilation->loader.loader, compilation->options, error);
    search.leeway = 0;
    if (has_roots) {
        run_queues(&search);
        ARRAY_EACH (reached, &compilation->reached)
            (*reached)->is_in_base = true;
        if (compilation->exports.count)
            reach_exports(&search);
        else
            reach_entry_point(&search);
        run_queues(&search);
        guard_indirect_calls(&search);
        guess_from_main_assembly(&search, &compilation->loader.modules[0]);
        run_queues(&search);
        reach_listed_methods(&search);
        peel_loops(&search);
        warn_of_failures(compilation);
    }
    optimiser_free(search.optimiser);
    favourites_free(&search.favourites);
    interop_free(&search.interop);
    overrides_free(&search.instance_calls);
    overrides_free(&search.static_calls);
    delegate_targets_free(&search.delegate_targets);
    map_free(&search.arguments);
    map_free(&search.instantiations);
    map_free(&search.reflected);
    map_free(&search.deep_counts);
    return has_roots;
}
