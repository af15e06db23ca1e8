/* Marks what a method's IL names, leaving out the branches that constants rule out.
 *
 * The importer does not resolve IL that a constant branch makes unreachable, so such IL can stay as it is, with tokens
 * that no longer mean anything. A call that only the trimmer knows to be constant, from a substitution, is overwritten
 * with its value, so that the importer sees the same. */
#include "ir/il/flow.h"
#include "ir/il/opcodes.h"
#include "ir/supplied.h"
#include "metadata/signature.h"
#include "metadata/writer.h"
#include "trim/internal.h"
#include "types/abi.h"

#include <string.h>

enum { TOKEN_INSTRUCTION_SIZE = 5, DEEPEST_GETTER = 8 };

typedef struct Constant {
    bool is_known;
    bool is_evident; /* to the importer */
    uint8_t popped;  /* arguments */
    int32_t value;
    bool is_declared; /* by the application, which then expects it to hold in assemblies that are whole too */
} Constant;

typedef struct Scan {
    Trimmer *trimmer;
    Item method;
    Arena arena;
    MdBody body;
    IlFlow flow;
    uint8_t *changed; /* a copy of body.whole, once there is a change */
    bool *is_live;    /* by the offset of a block */
    ARRAY(uint32_t) waiting;
    bool has_demands;
} Scan;

const Substitution *substitution_of(Trimmer *trimmer, Item item) {
    const TrimModule *module = trim_module(trimmer, item.module);
    return module->is_verbatim ? NULL : map_get(&module->substitutions, item.token);
}

static Constant expand_intrinsic(Trimmer *trimmer, Method *method) {
    Error ignored;
    const Shape *shape = abi_method_shape(method, &ignored);
    if (!shape)
        return (Constant){0};
    IrFunction *function = ir_function_new(method, shape);
    IrBuilder builder = {.function = function, .block = function->blocks.items[0]};
    IrOperand result = {0};
    Constant constant = {0};
    if (ir_expand_call(&trimmer->environment, &builder, method, NULL, &result) &&
        ir_value(function, result.value)->kind == VALUE_CONSTANT)
        constant = (Constant){true, true, 0, (int32_t)ir_value(function, result.value)->bits, false};
    ir_function_free(function);
    return constant;
}

static Constant constant_of(Trimmer *trimmer, Item owner, const IlInstruction *instruction, uint32_t depth);

/* For a body that only returns a constant, with no class constructor that a call would run. */
static Constant read_getter(Trimmer *trimmer, Item method, const Type *owner, uint32_t depth) {
    MdBody body;
    Error ignored;
    IlInstruction first;
    if ((type_has(owner, TRAIT_CLASS_CONSTRUCTOR) && !type_has(owner, TRAIT_BEFORE_FIELD_INIT)) ||
        !md_method_body(item_image(method), method.token, &body, &ignored) || !body.il.size ||
        !il_decode(body.il, 0, &first, &ignored) || first.next + 1 != body.il.size ||
        body.il.data[first.next] != OPCODE_RET)
        return (Constant){0};
    Constant constant = constant_of(trimmer, method, &first, depth + 1);
    return (Constant){.is_known = constant.is_known && !constant.popped, .value = constant.value};
}

static Constant work_out_call(Trimmer *trimmer, Item callee, uint32_t depth) {
    const MdImage *image = item_image(callee);
    MdReader reader = md_reader(md_get_blob(image, callee.token, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header;
    if (!md_read_method_header(&reader, &header) || header.generic_count ||
        (md_peek_u8(&reader) != MD_ELEMENT_BOOLEAN && md_peek_u8(&reader) != MD_ELEMENT_I4))
        return (Constant){0};
    uint32_t popped = header.parameter_count + !!(header.convention & MD_SIGNATURE_HAS_THIS);
    Method *method = loaded_method(callee);
    if (!method || method->owner->argument_count || method_is_virtual(method) ||
        trimmer->environment.find_native(method))
        return (Constant){0};
    Constant intrinsic = popped ? (Constant){0} : expand_intrinsic(trimmer, method);
    if (intrinsic.is_known)
        return intrinsic;
    mark_module(trimmer, callee.module); /* which reads its substitutions */
    const Substitution *substitution = substitution_of(trimmer, callee);
    if (substitution) {
        bool fits = popped == 0 || (popped < TOKEN_INSTRUCTION_SIZE && (uint32_t)substitution->value <= 1);
        return (Constant){substitution->is_int32 && fits, false, (uint8_t)popped, substitution->value,
                          !callee.module->is_framework};
    }
    Error ignored;
    bool is_on;
    const Signature *signature = method_signature(method, &ignored);
    if (signature && !trim_module(trimmer, callee.module)->is_verbatim &&
        ir_find_feature_switch(&trimmer->environment, method, signature, &is_on))
        return (Constant){.is_known = true, .value = is_on, .is_declared = true};
    bool may_read = !popped && depth < DEEPEST_GETTER && !(method->implementation_attributes & MD_IMPL_NO_INLINING) &&
                    !md_find_attribute(image, callee.token, "System.Runtime.CompilerServices", "IntrinsicAttribute");
    return may_read ? read_getter(trimmer, callee, method->owner, depth) : (Constant){0};
}

static Constant constant_of(Trimmer *trimmer, Item owner, const IlInstruction *instruction, uint32_t depth) {
    IlAction action = instruction->action;
    if (action == IL_INT32)
        return (Constant){true, true, 0, (int32_t)instruction->operand, false};
    if (instruction->prefixes || (action != IL_CALL && action != IL_CALL_VIRTUAL && action != IL_LOAD_STATIC))
        return (Constant){0};
    Item member = definition_of_member(item_beside(owner, (MdToken)instruction->operand));
    if (!member.module ||
        md_token_table(member.token) != (action == IL_LOAD_STATIC ? MD_TABLE_FIELD : MD_TABLE_METHOD_DEF))
        return (Constant){0};
    if (action == IL_LOAD_STATIC) {
        mark_module(trimmer, member.module);
        const Substitution *substitution = substitution_of(trimmer, member);
        return substitution ? (Constant){.is_known = true,
                                         .value = substitution->value,
                                         .is_declared = !member.module->is_framework}
                            : (Constant){0};
    }
    Map *constants = &trim_module(trimmer, member.module)->constants;
    const Constant *known = map_get(constants, member.token);
    if (known)
        return *known;
    Constant constant = work_out_call(trimmer, member, depth);
    map_put(constants, member.token, arena_copy(&trimmer->arena, &constant, sizeof constant));
    return constant;
}

static void overwrite(Scan *scan, uint32_t offset, Constant constant) {
    Bytes whole = scan->body.whole;
    if (!scan->changed)
        scan->changed = arena_copy(&scan->trimmer->arena, whole.data, whole.size);
    uint8_t *at = scan->changed + (scan->body.il.data - whole.data) + offset;
    if (!constant.popped) {
        at[0] = OPCODE_LDC_I4;
        memcpy(at + 1, &constant.value, sizeof constant.value);
        return;
    }
    memset(at, OPCODE_NOP, TOKEN_INSTRUCTION_SIZE);
    memset(at, OPCODE_POP, constant.popped);
    at[TOKEN_INSTRUCTION_SIZE - 1] = (uint8_t)(OPCODE_LDC_I4_0 + constant.value);
}

static void mark_operand(Scan *scan, const IlInstruction *instruction) {
    Trimmer *trimmer = scan->trimmer;
    Item item = item_beside(scan->method, (MdToken)instruction->operand);
    if (instruction->constraint)
        mark(trimmer, item_beside(item, instruction->constraint), NEED_STATICS);
    if (instruction->opcode->operand != IL_OPERAND_UINT32 || instruction->action == IL_FLOAT32)
        return;
    MdTable table = md_token_table(item.token);
    if (table == MD_TABLE_TYPE_DEF || table == MD_TABLE_TYPE_REF || table == MD_TABLE_TYPE_SPEC) {
        /* Reflection may make it a generic argument. */
        mark(trimmer, item, instruction->action == IL_TOKEN ? NEED_STATICS : NEED_ROW);
        return;
    }
    mark(trimmer, item, NEED_BODY);
    if (table == MD_TABLE_USER_STRING || table == MD_TABLE_STAND_ALONE_SIG)
        return;
    Item member = definition_of_member(item);
    if (!member.module)
        return;
    scan->has_demands = scan->has_demands || member_has_demands(trimmer, member);
    check_use(trimmer, scan->method, instruction->offset, item.token, member);
}

static void reach(Scan *scan, int64_t offset) {
    if ((uint64_t)offset >= scan->body.il.size || scan->is_live[offset])
        return;
    scan->is_live[offset] = true;
    ARRAY_PUSH(&scan->arena, &scan->waiting, il_block_at(&scan->flow, offset));
}

/* `top` and `below` are what the two instructions before it pushed. */
static void reach_successors(Scan *scan, const IlInstruction *last, Constant top, Constant below) {
    IrCondition condition = last->opcode->detail;
    if (last->action == IL_BRANCH_ON_VALUE)
        below = (Constant){.is_known = true};
    bool compares = last->action == IL_BRANCH_ON_VALUE || last->action == IL_BRANCH_COMPARING;
    if (compares && top.is_known && below.is_known && (condition == IR_EQUAL || condition == IR_NOT_EQUAL)) {
        reach(scan, (top.value == below.value) == (condition == IR_EQUAL) ? last->operand : last->next);
        return;
    }
    for (uint32_t i = 0; i < il_target_count(last); i++)
        reach(scan, il_target(last, i));
    if (il_falls_through(last->action))
        reach(scan, last->next);
}

static void reach_handlers(Scan *scan, const IlBlock *block) {
    for (const IlRange *range = block->range; range; range = range->parent) {
        const MdClause *clause = &scan->flow.clauses[range->clause];
        reach(scan, clause->handler_offset);
        if (clause->kind == MD_CLAUSE_FILTER)
            reach(scan, clause->filter_offset);
    }
}

static void scan_block(Scan *scan, const IlBlock *block) {
    const TrimModule *module = trim_module(scan->trimmer, scan->method.module);
    Constant top = {0}, below = {0};
    reach_handlers(scan, block);
    Error ignored;
    for (IlInstruction at = {.next = block->start}; il_decode(scan->body.il, at.next, &at, &ignored);) {
        Constant constant = constant_of(scan->trimmer, scan->method, &at, 0);
        constant.is_known &= constant.is_evident || !module->is_whole || (constant.is_declared && !module->is_verbatim);
        if (constant.is_known && !constant.is_evident)
            overwrite(scan, at.offset, constant);
        else
            mark_operand(scan, &at);
        if (at.next >= block->end) {
            reach_successors(scan, &at, top, below);
            return;
        }
        below = constant.popped ? (Constant){0} : top;
        top = constant;
    }
}

static void set_body(Trimmer *trimmer, Item method, Bytes whole) {
    map_put(&trim_module(trimmer, method.module)->bodies, method.token,
            arena_copy(&trimmer->arena, &whole, sizeof whole));
}

static void substitute_body(Trimmer *trimmer, Item method, const Substitution *substitution) {
    Text text = {0};
    if (!substitution->is_removed)
        md_write_body(&text, &(MdBody){.il = substitution->il, .max_stack = 1});
    set_body(trimmer, method, (Bytes){arena_copy(&trimmer->arena, text_string(&text), text.size), text.size});
    text_free(&text);
}

static void scan_body(Scan *scan) {
    Trimmer *trimmer = scan->trimmer;
    scan->is_live = ARENA_ARRAY(&scan->arena, bool, scan->body.il.size);
    mark(trimmer, item_beside(scan->method, scan->body.locals), NEED_ROW);
    for (uint32_t i = 0; i < scan->flow.clause_count; i++)
        if (scan->flow.clauses[i].kind == MD_CLAUSE_CATCH)
            mark(trimmer, item_beside(scan->method, scan->flow.clauses[i].catch_type), NEED_ROW);
    for (reach(scan, 0); scan->waiting.count;)
        scan_block(scan, &scan->flow.blocks[ARRAY_POP(&scan->waiting)]);
    if (scan->changed)
        set_body(trimmer, scan->method, (Bytes){scan->changed, scan->body.whole.size});
    if (scan->has_demands || member_has_demands(trimmer, scan->method))
        follow_reflection(trimmer, scan->method, &scan->flow, scan->is_live);
}

void follow_body(Trimmer *trimmer, Item method) {
    const Substitution *substitution = substitution_of(trimmer, method);
    if (substitution) {
        substitute_body(trimmer, method, substitution);
        return;
    }
    Scan scan = {.trimmer = trimmer, .method = method};
    Error ignored; /* the compiler reports what is invalid */
    if (md_method_body(item_image(method), method.token, &scan.body, &ignored) &&
        il_analyze_flow(&scan.arena, &scan.body, &scan.flow, &ignored))
        scan_body(&scan);
    arena_free(&scan.arena);
}
