/* Reads the text form that ir/text.h describes. Registers, slots, blocks and regions keep the numbers that they have
 * in the text, so that printing gives it back. */
#include "ir/builder.h"
#include "ir/text.h"
#include "ir/text/scanner.h"

#include <string.h>

enum { MAX_NUMBER = 1 << 20 };

typedef struct Parser {
    Scanner scanner;
    IrFunction *function;
    IrBuilder builder;
    uint32_t value_limit; /* above every number that follows a % */
} Parser;

/* Constants and handles are numbered after these. */
static void reserve_values(Parser *parser) {
    parser->value_limit = 1;
    for (const char *at = parser->scanner.start; (at = strchr(at, '%')); at++) {
        unsigned long number = strtoul(at + 1, NULL, 0);
        if (number < MAX_NUMBER)
            parser->value_limit = MAX(parser->value_limit, (uint32_t)number + 1);
    }
    parser->function->values.count = 1;
    while (parser->function->values.count < MAX(parser->value_limit, 2))
        ir_register(parser->function, IR_VOID);
}

static IrValue parse_value_number(Parser *parser) {
    scan_expect(&parser->scanner, "%");
    IrValue value = scan_index(&parser->scanner, parser->value_limit);
    if (value == IR_NO_VALUE)
        scan_fail(&parser->scanner, "a number above 0");
    return value;
}

static IrBlock *parse_block_number(Parser *parser) {
    uint32_t index = scan_index(&parser->scanner, MAX_NUMBER);
    while (parser->function->blocks.count <= index)
        ir_block_new(parser->function, NULL, NULL);
    return parser->function->blocks.items[index];
}

static IrRegion *parse_region_number(Parser *parser) {
    uint32_t index = scan_index(&parser->scanner, MAX_NUMBER);
    while (parser->function->regions.count <= index)
        ir_region_new(parser->function, IR_REGION_FAULT, NULL);
    return parser->function->regions.items[index];
}

static IrValue parse_register(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    if (scan_accept_word(scanner, "_"))
        return IR_NO_VALUE;
    IrValue value = parse_value_number(parser);
    IrValueInfo *info = ir_value(parser->function, value);
    if (!scan_accept(scanner, ":"))
        return value;
    info->type = scan_word(scanner, &ir_type_words);
    info->is_not_null = scan_accept(scanner, "!");
    if (scan_accept(scanner, "{")) {
        info->is_exact = scan_accept(scanner, "=");
        info->static_type = scan_type(scanner);
        scan_expect(scanner, "}");
    }
    return value;
}

/* For a list in brackets, whose first is already read: whether another item comes. */
static bool list_continues(Scanner *scanner, uint32_t count) {
    if (scan_accept(scanner, ")"))
        return false;
    if (count)
        scan_expect(scanner, ",");
    return !scanner->has_failed;
}

static const Shape *parse_shape(Scanner *scanner) {
    ARRAY(ShapeParameter) parameters = {0};
    scan_expect(scanner, "(");
    while (list_continues(scanner, parameters.count)) {
        ShapeParameter parameter = {.scalar = scan_word(scanner, &ir_scalar_words)};
        if (scan_peek(scanner) != ',' && scan_peek(scanner) != ')')
            parameter.copy_size = scan_index(scanner, INT32_MAX);
        ARRAY_PUSH(scanner->arena, &parameters, parameter);
    }
    Shape shape = {.parameters = parameters.items, .parameter_count = parameters.count};
    scan_expect(scanner, "(");
    while (list_continues(scanner, shape.result_count)) {
        if (shape.result_count == COUNT_OF(shape.results))
            scan_fail(scanner, ")");
        else
            shape.results[shape.result_count++] = scan_word(scanner, &ir_scalar_words);
    }
    if (scan_accept_key(scanner, "buffer"))
        shape.buffer = scan_index(scanner, BUFFER_OF_FLOAT_REGISTERS + 1);
    return abi_intern_shape(scanner->loader, shape);
}

static IrValue parse_constant(Parser *parser, IrType type) {
    Scanner *scanner = &parser->scanner;
    if (!ir_type_is_float(type) || scan_accept(scanner, "#"))
        return ir_constant(parser->function, type, (uint64_t)scan_integer(scanner));
    char *end;
    double value = strtod(scanner->next, &end);
    scanner->next = end;
    return ir_float(parser->function, type, value);
}

static IrValue parse_handle(Parser *parser, IrHandleKind kind) {
    Scanner *scanner = &parser->scanner;
    IrHandle handle = {.kind = kind};
    if (kind == HANDLE_TYPE || kind == HANDLE_STATICS || kind == HANDLE_CONSTRAINED_ENTRY)
        handle.type = scan_type(scanner);
    if (kind == HANDLE_CONSTRAINED_ENTRY)
        scan_expect(scanner, ",");
    if (kind == HANDLE_METHOD || kind == HANDLE_ENTRY || kind == HANDLE_CONSTRAINED_ENTRY || kind == HANDLE_COUNTERS)
        handle.method = scan_method(scanner);
    if (kind == HANDLE_FIELD_DATA)
        handle.field = scan_field(scanner);
    if (kind == HANDLE_STRING)
        handle.text = scan_string(scanner);
    if (kind == HANDLE_FUNCTION) {
        Arena *arena = &parser->function->arena;
        NativeFunction function = {.symbol = arena_string(arena, scan_name(scanner))};
        handle.function = arena_copy(arena, &function, sizeof function);
    }
    return ir_handle(parser->function, handle);
}

static IrValue parse_operand(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    uint8_t word;
    if (scan_peek(scanner) == '%')
        return parse_value_number(parser);
    if (scan_peek(scanner) == '"')
        return parse_handle(parser, HANDLE_STRING);
    bool is_constant = scan_accept_any(scanner, &ir_type_words, &word);
    if (!is_constant && !scan_accept_any(scanner, &ir_handle_words, &word))
        return parse_constant(parser, IR_INT32);
    scan_expect(scanner, "(");
    IrValue value = is_constant ? parse_constant(parser, word) : parse_handle(parser, word);
    scan_expect(scanner, ")");
    return value;
}

static IrOperation parse_operation(Scanner *scanner) {
    for (uint32_t operation = 0; operation < IR_OPERATION_COUNT; operation++)
        if (scan_accept_word(scanner, ir_operations[operation].text))
            return operation;
    scan_fail(scanner, "an operation");
    return IR_UNREACHABLE;
}

static const IrHint *parse_hint(Scanner *scanner) {
    ARRAY(IrOutcome) outcomes = {0};
    for (scan_expect(scanner, "("); list_continues(scanner, outcomes.count);) {
        IrOutcome outcome = {.weight = scan_index(scanner, UINT32_MAX)};
        outcome.receiver = scan_accept_key(scanner, "type") ? scan_type(scanner) : NULL;
        outcome.target = scan_accept_key(scanner, "method") ? scan_method(scanner) : NULL;
        ARRAY_PUSH(scanner->arena, &outcomes, outcome);
    }
    IrHint *hint = loader_allocate(scanner->loader, sizeof *hint + outcomes.count * sizeof(IrOutcome));
    ARRAY_EACH (outcome, &outcomes)
        hint->outcomes[hint->count++] = *outcome;
    return hint;
}

static bool parse_attribute(Scanner *scanner, IrInstruction *instruction) {
    uint8_t bit;
    if (scan_accept_any(scanner, &ir_flag_words, &bit))
        instruction->flags |= 1U << bit;
    else if (scan_accept_key(scanner, "offset"))
        instruction->offset = (int32_t)scan_integer(scanner);
    else if (scan_accept_key(scanner, "type"))
        instruction->type = scan_type(scanner);
    else if (scan_accept_key(scanner, "method"))
        instruction->method = scan_method(scanner);
    else if (scan_accept_key(scanner, "shape"))
        instruction->shape = parse_shape(scanner);
    else if (scan_accept_key(scanner, "il"))
        instruction->il_offset = (uint32_t)scan_integer(scanner);
    else if (scan_accept_key(scanner, "seen"))
        instruction->hint = parse_hint(scanner);
    else
        return false;
    return true;
}

static void parse_instruction(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    IrInstruction prototype = {0};
    if (scan_peek(scanner) == '%' || scan_peek(scanner) == '_') {
        prototype.results[0] = parse_register(parser);
        if (scan_accept(scanner, ","))
            prototype.results[1] = parse_register(parser);
        scan_expect(scanner, "=");
    }
    prototype.operation = parse_operation(scanner);
    const IrWords *first = ir_first_detail_words(prototype.operation);
    const IrWords *second = ir_second_detail_words(prototype.operation);
    prototype.condition = first ? scan_word(scanner, first) : 0;
    prototype.alias = second ? scan_word(scanner, second) : 0;
    ARRAY(IrValue) operands = {0};
    for (bool has_list = scan_accept(scanner, "("); has_list && list_continues(scanner, operands.count);) {
        IrValue operand = parse_operand(parser);
        ARRAY_PUSH(scanner->arena, &operands, operand);
    }
    IrInstruction *instruction = ir_insert(&parser->builder, prototype, operands.items, operands.count);
    while (parse_attribute(scanner, instruction))
        continue;
    for (const char *separator = "->"; scan_accept(scanner, separator); separator = ",") {
        IrBlock *successor = parse_block_number(parser);
        ARRAY_PUSH(&parser->function->arena, &parser->builder.block->successors, successor);
    }
}

static void parse_slot(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    IrValueInfo *info = ir_value(parser->function, parse_value_number(parser));
    *info = (IrValueInfo){.kind = VALUE_SLOT, .type = IR_BYREF};
    info->slot.size = scan_accept_key(scanner, "size") ? scan_index(scanner, INT32_MAX) : TARGET_POINTER_SIZE;
    info->slot.alignment =
        scan_accept_key(scanner, "alignment") ? scan_index(scanner, UINT16_MAX) : TARGET_POINTER_SIZE;
    info->slot.is_pinned = scan_accept_word(scanner, "pinned");
}

static void parse_region(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    IrRegion *region = parse_region_number(parser);
    region->kind = scan_word(scanner, &ir_region_words);
    region->parent = scan_accept_key(scanner, "parent") ? parse_region_number(parser) : NULL;
    region->filter = scan_accept_key(scanner, "filter") ? parse_block_number(parser) : NULL;
    region->handler = scan_accept_key(scanner, "handler") ? parse_block_number(parser) : NULL;
    region->type = scan_accept_key(scanner, "type") ? scan_type(scanner) : NULL;
    region->unwraps = scan_accept_word(scanner, "unwraps");
}

static void parse_block_heading(Parser *parser) {
    IrBlock *block = parser->builder.block = parse_block_number(parser);
    block->region = scan_accept_key(&parser->scanner, "region") ? parse_region_number(parser) : NULL;
    block->filter_of = scan_accept_key(&parser->scanner, "filter") ? parse_region_number(parser) : NULL;
    block->runs = scan_accept_key(&parser->scanner, "runs") ? (float)scan_integer(&parser->scanner) : 0;
}

static void parse_heading(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    while (scan_accept(scanner, "\n"))
        continue;
    scan_expect(scanner, "function");
    IrFunction *function = parser->function = ir_function_new(NULL, parse_shape(scanner));
    parser->builder = (IrBuilder){.function = function, .block = function->blocks.items[0]};
    reserve_values(parser);
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        if (i)
            scan_expect(scanner, ",");
        function->parameters[i] = parse_register(parser);
    }
    function->must_keep_frame = scan_accept_word(scanner, "keep.frame");
}

IrFunction *ir_parse(Loader *loader, const char *text, Error *error) {
    Arena arena = {0};
    Parser parser = {.scanner = {.loader = loader, .arena = &arena, .start = text, .next = text, .error = error}};
    Scanner *scanner = &parser.scanner;
    parse_heading(&parser);
    for (scan_end_line(scanner); scan_peek(scanner); scan_end_line(scanner)) {
        if (scan_accept_word(scanner, "slot"))
            parse_slot(&parser);
        else if (scan_accept_word(scanner, "register"))
            parse_register(&parser);
        else if (scan_accept_word(scanner, "region"))
            parse_region(&parser);
        else if (scan_accept_word(scanner, "block"))
            parse_block_heading(&parser);
        else
            parse_instruction(&parser);
    }
    arena_free(&arena);
    if (!scanner->has_failed)
        return parser.function;
    ir_function_free(parser.function);
    return NULL;
}
