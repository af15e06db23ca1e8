/* Writes the text form that ir/text.h describes. It copes with IR that the verifier rejects, as far as it can. */
#include "ir/text.h"
#include "ir/text/words.h"
#include "metadata/tables.h"
#include "types/name.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NESTING = 64 }; /* a damaged image may nest types in a circle */

static void print_word(Text *text, const IrWords *words, uint32_t index) {
    text_append(text, index < words->count ? words->items[index] : "?");
}

static void print_character(Text *text, uint32_t character, char quote) {
    if (character < ' ' || character > '~' || character == '\\' || character == (uint32_t)quote)
        text_format(text, "\\%04x", character);
    else
        text_append_char(text, (char)character);
}

static void print_name(Text *text, const char *name) {
    const char *end = name;
    while (ir_is_word_character(*end))
        end++;
    if (*end == '\0' && end != name) {
        text_append(text, name);
        return;
    }
    text_append_char(text, '\'');
    for (; *name; name++)
        print_character(text, (uint8_t)*name, '\'');
    text_append_char(text, '\'');
}

static void print_module(Text *text, const Module *module) {
    if (module == module->loader->corelib)
        return;
    text_append_char(text, '[');
    print_name(text, module->name);
    text_append_char(text, ']');
}

static void print_definition(Text *text, const MdImage *image, MdToken token, uint32_t depth) {
    MdToken enclosing = md_enclosing_type(image, token);
    if (enclosing && depth < MAX_NESTING) {
        print_definition(text, image, enclosing, depth + 1);
        text_append_char(text, '/');
    }
    MdTypeName name = md_type_name(image, token);
    Text full = {0};
    text_format(&full, "%s%s%s", name.namespace_name, name.namespace_name[0] ? "." : "", name.name);
    print_name(text, text_string(&full));
    text_free(&full);
}

static void print_type(Text *text, Type *type);

static void print_type_list(Text *text, Type **types, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        text_append(text, i ? ", " : "<");
        print_type(text, types[i]);
    }
    text_append(text, count ? ">" : "");
}

static void print_type(Text *text, Type *type) {
    switch ((TypeKind)type->kind) {
    case TYPE_NAMED:
        print_module(text, type->module);
        print_definition(text, module_metadata(type->module), type->token, 0);
        if (type_definition(type) != type)
            print_type_list(text, type->arguments, type->argument_count);
        return;
    case TYPE_VECTOR:
    case TYPE_POINTER:
    case TYPE_BYREF:
        print_type(text, type_element(type));
        text_append(text, type->kind == TYPE_VECTOR ? "[]" : type->kind == TYPE_POINTER ? "*" : "&");
        return;
    case TYPE_ARRAY:
        print_type(text, type_element(type));
        text_format(text, "[%u]", type->number);
        return;
    case TYPE_FUNCTION_POINTER:
        text_format(text, "*%u", type->number);
        print_type_list(text, type->arguments, type->argument_count);
        return;
    case TYPE_PARAMETER:
        print_module(text, type->module);
        text_format(text, "!0x%08x", type->token);
        return;
    case TYPE_PLACEHOLDER:
        text_format(text, "$%u", type->number);
        return;
    }
}

static void print_method(Text *text, Method *method) {
    print_type(text, method->owner);
    text_append(text, "::");
    print_name(text, method_name(method));
    text_format(text, "#0x%x", method->token);
    if (method->argument_count && method_from_definition(method->owner, method->token, &(Error){0}) != method)
        print_type_list(text, method->arguments, method->argument_count);
    if (method->kind != METHOD_DECLARED) {
        text_append_char(text, '@');
        print_word(text, &ir_method_kind_words, method->kind);
    }
}

static void print_string(Text *text, Bytes utf16) {
    text_append_char(text, '"');
    for (size_t i = 0; i + 1 < utf16.size; i += 2)
        print_character(text, utf16.data[i] | (uint32_t)utf16.data[i + 1] << 8, '"');
    text_append_char(text, '"');
}

static void print_handle(Text *text, const IrHandle *handle) {
    if (handle->kind == HANDLE_STRING) {
        print_string(text, handle->text);
        return;
    }
    print_word(text, &ir_handle_words, handle->kind);
    text_append_char(text, '(');
    if (handle->kind == HANDLE_TYPE || handle->kind == HANDLE_STATICS || handle->kind == HANDLE_CONSTRAINED_ENTRY)
        print_type(text, handle->type);
    if (handle->kind == HANDLE_CONSTRAINED_ENTRY)
        text_append(text, ", ");
    if (handle->kind == HANDLE_METHOD || handle->kind == HANDLE_ENTRY || handle->kind == HANDLE_CONSTRAINED_ENTRY ||
        handle->kind == HANDLE_COUNTERS)
        print_method(text, handle->method);
    if (handle->kind == HANDLE_FIELD_DATA) {
        print_type(text, handle->field->owner);
        text_append(text, "::");
        print_name(text, field_name(handle->field));
    }
    if (handle->kind == HANDLE_FUNCTION)
        print_name(text, handle->function->symbol);
    text_append_char(text, ')');
}

static void print_float(Text *text, const IrValueInfo *info) {
    double value;
    float single;
    memcpy(&value, &info->bits, sizeof value);
    memcpy(&single, &info->bits, sizeof single);
    if (info->type == IR_FLOAT32)
        value = single;
    if (isnan(value))
        text_format(text, "#0x%" PRIx64, info->bits);
    else
        text_format(text, "%.*g", info->type == IR_FLOAT32 ? 9 : 17, value);
}

static void print_constant(Text *text, const IrValueInfo *info) {
    if (info->type == IR_INT32) {
        text_format(text, "%" PRId64, (int64_t)info->bits);
        return;
    }
    print_word(text, &ir_type_words, info->type);
    text_append_char(text, '(');
    if (ir_type_is_float(info->type))
        print_float(text, info);
    else
        text_format(text, "%" PRId64, (int64_t)info->bits);
    text_append_char(text, ')');
}

static void print_operand(Text *text, const IrFunction *function, IrValue value) {
    const IrValueInfo *info = value < function->values.count ? ir_value(function, value) : NULL;
    if (info && info->kind == VALUE_CONSTANT)
        print_constant(text, info);
    else if (info && info->kind == VALUE_HANDLE)
        print_handle(text, info->handle);
    else
        text_format(text, "%%%u", value);
}

static void print_register(Text *text, const IrFunction *function, IrValue value) {
    if (value == IR_NO_VALUE || value >= function->values.count) {
        text_append_char(text, '_');
        return;
    }
    const IrValueInfo *info = ir_value(function, value);
    text_format(text, "%%%u:", value);
    print_word(text, &ir_type_words, info->type);
    if (info->kind != VALUE_REGISTER)
        return;
    text_append(text, info->is_not_null ? "!" : "");
    if (info->static_type) {
        text_append(text, info->is_exact ? "{=" : "{");
        print_type(text, info->static_type);
        text_append_char(text, '}');
    }
}

static void print_shape(Text *text, const Shape *shape) {
    text_append_char(text, '(');
    for (uint32_t i = 0; i < shape->parameter_count; i++) {
        text_append(text, i ? ", " : "");
        print_word(text, &ir_scalar_words, shape->parameters[i].scalar);
        if (shape->parameters[i].copy_size)
            text_format(text, " %u", shape->parameters[i].copy_size);
    }
    text_append(text, ")(");
    for (uint32_t i = 0; i < shape->result_count; i++) {
        text_append(text, i ? ", " : "");
        print_word(text, &ir_scalar_words, shape->results[i]);
    }
    text_append_char(text, ')');
    if (shape->buffer)
        text_format(text, " buffer=%u", shape->buffer);
}

static void print_detail(Text *text, const IrWords *words, uint32_t index) {
    if (!words)
        return;
    text_append_char(text, ' ');
    print_word(text, words, index);
}

static void print_hint(Text *text, const IrHint *hint) {
    for (uint32_t i = 0; i < hint->count; i++) {
        const IrOutcome *outcome = &hint->outcomes[i];
        text_format(text, "%s%u", i ? ", " : " seen=(", outcome->weight);
        if (outcome->receiver) {
            text_append(text, " type=");
            print_type(text, outcome->receiver);
        }
        if (outcome->target) {
            text_append(text, " method=");
            print_method(text, outcome->target);
        }
    }
    text_append_char(text, ')');
}

static void print_attributes(Text *text, const IrInstruction *instruction) {
    if (instruction->offset)
        text_format(text, " offset=%d", instruction->offset);
    for (uint32_t bit = 0; bit < ir_flag_words.count; bit++)
        if (instruction->flags & 1U << bit)
            print_detail(text, &ir_flag_words, bit);
    if (instruction->type) {
        text_append(text, " type=");
        print_type(text, instruction->type);
    }
    if (instruction->method) {
        text_append(text, " method=");
        print_method(text, instruction->method);
    }
    if (instruction->shape) {
        text_append(text, " shape=");
        print_shape(text, instruction->shape);
    }
    if (instruction->il_offset)
        text_format(text, " il=0x%x", instruction->il_offset);
    if (instruction->hint)
        print_hint(text, instruction->hint);
}

static void print_instruction(Text *text, const IrFunction *function, const IrInstruction *instruction) {
    text_append(text, "    ");
    uint32_t result_count = instruction->results[1] != IR_NO_VALUE ? 2 : instruction->results[0] != IR_NO_VALUE;
    for (uint32_t i = 0; i < result_count; i++) {
        print_register(text, function, instruction->results[i]);
        text_append(text, i + 1 < result_count ? ", " : " = ");
    }
    text_append(text, ir_operations[instruction->operation].text);
    print_detail(text, ir_first_detail_words(instruction->operation), instruction->condition);
    print_detail(text, ir_second_detail_words(instruction->operation), instruction->alias);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        text_append(text, i ? ", " : " (");
        print_operand(text, function, instruction->operands[i]);
    }
    text_append(text, instruction->operand_count ? ")" : "");
    print_attributes(text, instruction);
}

static void print_block(Text *text, const IrFunction *function, const IrBlock *block) {
    text_format(text, "block %u", block->index);
    if (block->region)
        text_format(text, " region=%u", block->region->index);
    if (block->filter_of)
        text_format(text, " filter=%u", block->filter_of->index);
    if (block->runs > 0)
        text_format(text, " runs=%.0f", ceilf(block->runs));
    IR_EACH_INSTRUCTION (instruction, block) {
        text_append_char(text, '\n');
        print_instruction(text, function, instruction);
    }
    for (uint32_t i = 0; i < block->successors.count; i++)
        text_format(text, "%s%u", i ? ", " : " -> ", block->successors.items[i]->index);
    text_append_char(text, '\n');
}

static void print_region(Text *text, const IrRegion *region) {
    text_format(text, "region %u", region->index);
    print_detail(text, &ir_region_words, region->kind);
    if (region->parent)
        text_format(text, " parent=%u", region->parent->index);
    if (region->filter)
        text_format(text, " filter=%u", region->filter->index);
    if (region->handler)
        text_format(text, " handler=%u", region->handler->index);
    if (region->type) {
        text_append(text, " type=");
        print_type(text, region->type);
    }
    text_append(text, region->unwraps ? " unwraps\n" : "\n");
}

/* The slots that are used, and the registers that are used but have no assignment to give their type. */
static void print_declarations(Text *text, const IrFunction *function) {
    enum { USED = 1, ASSIGNED = 2 };
    uint32_t count = function->values.count;
    uint8_t *marks = memory_allocate(count);
    for (uint32_t i = 0; i < function->shape->parameter_count; i++)
        marks[function->parameters[i]] = ASSIGNED;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                marks[instruction->operands[i] < count ? instruction->operands[i] : IR_NO_VALUE] |= USED;
            for (uint32_t i = 0; i < COUNT_OF(instruction->results); i++)
                marks[instruction->results[i] < count ? instruction->results[i] : IR_NO_VALUE] |= ASSIGNED;
        }
    }
    for (IrValue value = 1; value < count; value++) {
        const IrValueInfo *info = ir_value(function, value);
        if (marks[value] == USED && info->kind == VALUE_SLOT) {
            text_format(text, "slot %%%u size=%u alignment=%u%s\n", value, info->slot.size, info->slot.alignment,
                        info->slot.is_pinned ? " pinned" : "");
        } else if (marks[value] == USED && info->kind == VALUE_REGISTER) {
            text_append(text, "register ");
            print_register(text, function, value);
            text_append_char(text, '\n');
        }
    }
    free(marks);
}

void ir_print(Text *text, const IrFunction *function) {
    text_append(text, "function ");
    print_shape(text, function->shape);
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        text_append(text, i ? ", " : " ");
        print_register(text, function, function->parameters[i]);
    }
    text_append(text, function->must_keep_frame ? " keep.frame\n" : "\n");
    print_declarations(text, function);
    ARRAY_EACH (region, &function->regions)
        print_region(text, *region);
    IR_EACH_BLOCK (block, function)
        print_block(text, function, block);
}

static const char *dump_pattern(void) {
    static const char unread[] = "";
    static const char *pattern = unread;
    if (LOAD_ACQUIRE(pattern) == unread)
        STORE_RELEASE(pattern, getenv("KILN_DUMP_IR"));
    return LOAD_ACQUIRE(pattern);
}

void ir_dump(const IrFunction *function, const char *stage) {
    const char *pattern = dump_pattern();
    if (!pattern || !function->method)
        return;
    Text text = {0};
    text_append(&text, "; ");
    method_write_name(&text, function->method);
    if (strstr(text_string(&text), pattern)) {
        Error error;
        text_format(&text, ", %s\n", stage);
        if (function->failure)
            text_format(&text, "; fails: %s %s\n", function->failure->message, function->failure->detail);
        ir_print(&text, function);
        if (!ir_verify(function, &error))
            text_format(&text, "; INVALID: %s\n", error.message);
        (void)fprintf(stderr, "%s\n", text_string(&text));
    }
    text_free(&text);
}
