/* Lines, scopes and variables of a function that has an IrSource. */
#include "codegen/debug.h"

#include "codegen/debug_names.h"
#include "codegen/emitter.h"
#include "metadata/tables.h"

#include <string.h>

static LLVMMetadataRef file_named(const Debug *debug, const char *path) {
    return LLVMDIBuilderCreateFile(debug->builder, path, strlen(path), "", 0);
}

static LLVMMetadataRef location(const Emitter *emitter, uint32_t line, uint32_t column, LLVMMetadataRef scope) {
    return LLVMDIBuilderCreateDebugLocation(emitter->unit->context, line, column, scope, NULL);
}

/* This is all that tells gdb what `finish` should print, and a struct would not be returned as C returns it. */
static LLVMMetadataRef result_type(Debug *debug, const IrFunction *function) {
    Error ignored;
    const Signature *signature = function->variables ? method_signature(function->method, &ignored) : NULL;
    return signature && signature->result->scalar != SCALAR_NONE ? debug_type(debug, signature->result->canonical)
                                                                 : NULL;
}

/* Without a linkage name, gdb would make one up, with a list of C++ parameters. */
void debug_start_function(Emitter *emitter) {
    const IrSource *source = emitter->function->source;
    if (!source) {
        LLVMSetCurrentDebugLocation2(emitter->builder, NULL);
        return;
    }
    Debug *debug = debug_of(emitter->unit, source->first.file);
    LLVMMetadataRef file = file_named(debug, source->first.file);
    LLVMMetadataRef result = emitter->filter ? NULL : result_type(debug, emitter->function);
    const char *name = emitter->filter ? arena_format(&emitter->arena, "%s.filter", source->name) : source->name;
    uint32_t line = emitter->filter ? 0 : source->first.line;
    emitter->scopes = ARENA_ARRAY(&emitter->arena, LLVMMetadataRef, source->scopes.count);
    emitter->scopes[0] =
        LLVMDIBuilderCreateFunction(debug->builder, file, name, strlen(name), name, strlen(name), file, line,
                                    LLVMDIBuilderCreateSubroutineType(debug->builder, file, &result, 1, LLVMDIFlagZero),
                                    false, true, line, LLVMDIFlagZero, !emitter->function->variables);
    LLVMSetSubprogram(emitter->target, emitter->scopes[0]);
    for (uint32_t i = 1; i < source->scopes.count; i++)
        emitter->scopes[i] = LLVMDIBuilderCreateLexicalBlock(
            debug->builder, emitter->scopes[source->scopes.items[i].parent], file, 0, 0);
    LLVMSetCurrentDebugLocation2(emitter->builder, location(emitter, 0, 0, emitter->scopes[0]));
}

static SourcePoint point_at(const IrSource *source, uint32_t il_offset) {
    uint32_t low = 0, high = source->points.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (source->points.items[middle].il_offset <= il_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? source->points.items[low - 1] : (SourcePoint){.file = source->first.file};
}

/* An unoptimised function's first block stores its arguments. With no line, a breakpoint on the method comes after. */
void debug_locate(Emitter *emitter, const IrInstruction *instruction) {
    const IrSource *source = emitter->function->source;
    if (!source || (emitter->function->variables && emitter->block->index == 0))
        return;
    uint32_t innermost = source->scopes.count - 1;
    while (innermost && (instruction->il_offset < source->scopes.items[innermost].start ||
                         instruction->il_offset >= source->scopes.items[innermost].end))
        innermost--;
    SourcePoint point = point_at(source, instruction->il_offset);
    LLVMMetadataRef scope = emitter->scopes[innermost];
    const Debug *debug = emitter->unit->debug;
    if (point.file != source->first.file)
        scope = LLVMDIBuilderCreateLexicalBlockFile(debug->builder, scope, file_named(debug, point.file), 0);
    LLVMSetCurrentDebugLocation2(emitter->builder, location(emitter, point.line, point.column, scope));
}

static void declare(Emitter *emitter, const SourceVariable *variable) {
    Debug *debug = emitter->unit->debug;
    const Variable *slot = &emitter->variables[variable->slot];
    if (emitter->filter && !slot->is_shared)
        return;
    LLVMMetadataRef scope = emitter->scopes[variable->scope], type = debug_type(debug, variable->type);
    size_t length = strlen(variable->name);
    LLVMMetadataRef described =
        variable->argument
            ? LLVMDIBuilderCreateParameterVariable(debug->builder, scope, variable->name, length, variable->argument,
                                                   NULL, 0, type, true, 0)
            : LLVMDIBuilderCreateAutoVariable(debug->builder, scope, variable->name, length, NULL, 0, type, true, 0, 0);
    uint32_t start = slot->is_shared ? slot->offset : 0;
    uint64_t direct[] = {DW_OP_PLUS_UCONST, start + variable->offset};
    uint64_t indirect[] = {DW_OP_PLUS_UCONST, start, DW_OP_DEREF, DW_OP_PLUS_UCONST, variable->offset};
    LLVMMetadataRef place = variable->is_indirect
                                ? LLVMDIBuilderCreateExpression(debug->builder, indirect, COUNT_OF(indirect))
                                : LLVMDIBuilderCreateExpression(debug->builder, direct, COUNT_OF(direct));
    LLVMDIBuilderInsertDeclareRecordAtEnd(debug->builder,
                                          slot->is_shared ? emitter->record : emit_value(emitter, variable->slot),
                                          described, place, location(emitter, 0, 0, scope), emitter->prologue);
}

void debug_declare_variables(Emitter *emitter) {
    const IrSource *source = emitter->function->source;
    if (!source)
        return;
    LLVMSetCurrentDebugLocation2(emitter->builder, location(emitter, 0, 0, emitter->scopes[0]));
    ARRAY_EACH (variable, &source->variables)
        declare(emitter, variable);
}

/* A module's MVID stands for the members of its enums. */
static void describe_type(Text *description, Arena *arena, const Type *type) {
    while (type->kind == TYPE_POINTER || type->kind == TYPE_BYREF) {
        text_append_char(description, '*');
        type = type_element(type);
    }
    text_format(description, "%s %u;", debug_type_name(arena, type), type->scalar);
    if (type_has(type, TRAIT_ENUM))
        text_append_bytes(description, md_mvid(module_metadata(type->module)).bytes, sizeof(MdGuid));
}

void debug_describe(Text *description, const IrFunction *function) {
    const IrSource *source = function->source;
    text_append_char(description, function->variables ? 'v' : ' ');
    if (!source)
        return;
    Arena arena = {0};
    Error ignored;
    const Signature *signature = method_signature(function->method, &ignored);
    if (signature)
        describe_type(description, &arena, signature->result);
    ARRAY_EACH (point, &source->points)
        text_format(description, "%u %u %u %s;", point->il_offset, point->line, point->column, point->file);
    text_append_bytes(description, source->scopes.items, source->scopes.count * sizeof(SourceScope));
    ARRAY_EACH (variable, &source->variables) {
        text_format(description, "%s %u %d %u %u %u;", variable->name, variable->slot, variable->is_indirect,
                    variable->offset, variable->scope, variable->argument);
        describe_type(description, &arena, variable->type);
    }
    arena_free(&arena);
}
