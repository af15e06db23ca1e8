#include "aot/compilation.h"

#include "aot/compile/workers.h"
#include "codegen/debug_names.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "types/sharing.h"

#include <string.h>

typedef struct Symbols {
    Bytes file;
    MdPdb *pdb; /* NULL when the module has none */
    Map documents;
} Symbols;

/* Without one, the module's methods only have their names. */
static Symbols *symbols_of(Compilation *compilation, Module *module) {
    Symbols *symbols = map_get(&compilation->debugging.symbols, POINTER_KEY(module));
    if (symbols)
        return symbols;
    symbols = ARENA_NEW(&compilation->arena, Symbols);
    map_put(&compilation->debugging.symbols, POINTER_KEY(module), symbols);
    Error failure;
    bool has_dwarf = compilation->target->object_format == OBJECT_ELF;
    if (!has_dwarf && module == compilation->loader.modules) {
        error_set(&failure, ERROR_NOT_SUPPORTED, "for %s, -g keeps the names of methods, but no lines or variables",
                  compilation->target->runtime_identifier);
        compilation_warn(compilation, module->path, &failure);
    }
    if (module->is_framework || !has_dwarf)
        return symbols;
    if (file_map(path_symbols(&compilation->arena, module->path), &symbols->file, &failure))
        symbols->pdb = md_pdb_open(module_metadata(module), symbols->file);
    if (!symbols->pdb)
        symbols->pdb = md_pdb_open_embedded(module_metadata(module));
    if (!symbols->pdb && module == compilation->loader.modules && compilation->options->keeps_variables) {
        error_set(
            &failure, ERROR_FILE_NOT_FOUND,
            "it has no portable PDB that matches it, so -g gives no lines or variables; set DebugType to portable");
        compilation_warn(compilation, module->path, &failure);
    }
    return symbols;
}

void debugging_free(Debugging *debugging) {
    MAP_EACH (entry, &debugging->symbols) {
        Symbols *symbols = entry->value;
        md_pdb_close(symbols->pdb);
        file_unmap(symbols->file);
        map_free(&symbols->documents);
    }
    map_free(&debugging->symbols);
}

static const MdPdb *pdb_of(Compilation *compilation, const Method *method) {
    return method->kind == METHOD_DECLARED ? symbols_of(compilation, method_module(method))->pdb : NULL;
}

bool debugging_keeps_variables(Compilation *compilation, const Method *method) {
    const MdPdb *pdb = compilation->options->keeps_variables ? pdb_of(compilation, method) : NULL;
    MdSequencePoint any;
    return pdb && md_pdb_find_point(pdb, method->token, UINT32_MAX, &any);
}

/* gdb finds a file by its last component, even one that was compiled on Windows. */
static const char *document_path(Compilation *compilation, Symbols *symbols, MdToken document) {
    char *path = map_get(&symbols->documents, document);
    if (path)
        return path;
    Text text = {0};
    md_pdb_append_document(symbols->pdb, document, &text);
    path = arena_string(&compilation->arena, text.size ? text_string(&text) : "unknown");
    text_free(&text);
    for (char *at = path; *path != '/' && (at = strchr(at, '\\'));)
        *at = '/';
    map_put(&symbols->documents, document, path);
    return path;
}

static void read_points(Compilation *compilation, IrSource *source, const Method *method) {
    Symbols *symbols = symbols_of(compilation, method_module(method));
    MdPointReader reader = md_pdb_read_points(symbols->pdb, method->token);
    for (MdSequencePoint read; md_pdb_next_point(&reader, &read);) {
        SourcePoint point = {read.il_offset, read.line, read.column,
                             document_path(compilation, symbols, read.document)};
        ARRAY_PUSH(&compilation->arena, &source->points, point);
        if (!source->first.line)
            source->first = point;
    }
}

static void add_moved_variables(Arena *arena, IrSource *source, SourceVariable holder, Type *closure) {
    FieldList fields = type_fields(closure);
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        Error ignored;
        const char *name = field->storage == FIELD_INSTANCE ? debug_moved_variable(arena, field_name(field)) : NULL;
        if (!name || !field_type(field, &ignored))
            continue;
        uint32_t offset = field->offset + (type_has(closure, TRAIT_VALUE_TYPE) ? 0 : OBJECT_DATA_OFFSET);
        ARRAY_PUSH(arena, &source->variables,
                   (SourceVariable){name, field->type->canonical, holder.slot, !type_is_struct(holder.type), offset,
                                    .scope = holder.scope});
    }
}

static bool is_declared(const IrSource *source, const char *name) {
    ARRAY_EACH (variable, &source->variables)
        if (!strcmp(variable->name, name))
            return true;
    return false;
}

/* A closure or a state machine is shown as the variables that it holds, and `this` is then the one in the source. */
static void add_variable(Arena *arena, IrSource *source, SourceVariable variable) {
    Type *held = variable.type->kind == TYPE_BYREF ? type_element(variable.type) : variable.type;
    Error ignored;
    if (debug_holds_variables(held) && type_load(held, &ignored))
        add_moved_variables(arena, source, variable, held);
    else if (*variable.name && !(variable.argument && is_declared(source, variable.name)))
        ARRAY_PUSH(arena, &source->variables, variable);
}

static void read_arguments(Arena *arena, IrSource *source, const IrFunction *function) {
    const Method *method = function->method;
    bool has_this = !method_is_static(method);
    for (uint32_t i = 0; i < function->variables->argument_count; i++) {
        IrVariable argument = function->variables->items[i];
        const char *name = has_this && !i
                               ? "this"
                               : md_parameter_name(module_metadata(method_module(method)), method->token, i - has_this);
        add_variable(arena, source, (SourceVariable){name, argument.type->canonical, argument.slot, .argument = i + 1});
    }
}

static void read_locals(Arena *arena, IrSource *source, const IrFunction *function, const MdPdb *pdb) {
    const IrVariables *variables = function->variables;
    MdRange scopes = md_pdb_scopes(pdb, function->method->token);
    MD_EACH (row, scopes) {
        SourceScope scope = {.start = md_get(scopes.image, row, MD_LOCAL_SCOPE_START),
                             .parent = source->scopes.count - 1};
        scope.end = scope.start + md_get(scopes.image, row, MD_LOCAL_SCOPE_LENGTH);
        while (scope.parent && scope.start >= source->scopes.items[scope.parent].end)
            scope.parent = source->scopes.items[scope.parent].parent;
        if (row != md_range_at(scopes, 0) || scope.start)
            ARRAY_PUSH(arena, &source->scopes, scope);
        MD_EACH (local, md_pdb_variables(pdb, row)) {
            uint32_t index = variables->argument_count + md_get(scopes.image, local, MD_LOCAL_VARIABLE_INDEX);
            bool is_hidden = md_get(scopes.image, local, MD_LOCAL_VARIABLE_ATTRIBUTES) & MD_LOCAL_DEBUGGER_HIDDEN;
            if (index < variables->count && variables->items[index].slot && !is_hidden)
                add_variable(arena, source,
                             (SourceVariable){md_get_string(scopes.image, local, MD_LOCAL_VARIABLE_NAME),
                                              variables->items[index].type->canonical, variables->items[index].slot,
                                              .scope = source->scopes.count - 1});
        }
    }
}

void debugging_describe_methods(Compilation *compilation) {
    Arena *arena = &compilation->arena;
    ARRAY_EACH (reached, &compilation->compiled) {
        IrFunction *function = (*reached)->function;
        const MdPdb *pdb = compilation->options->debug_information ? pdb_of(compilation, function->method) : NULL;
        if (!pdb || function->source)
            continue;
        IrSource *source = ARENA_NEW(arena, IrSource);
        read_points(compilation, source, function->method);
        if (!source->first.line)
            continue;
        function->source = source;
        source->name = debug_method_name(arena, (*reached)->method);
        ARRAY_PUSH(arena, &source->scopes, (SourceScope){.end = UINT32_MAX});
        if (function->variables) {
            read_arguments(arena, source, function);
            read_locals(arena, source, function, pdb);
        }
    }
}

static bool write_types(void *context, UNUSED uint32_t index, Error *error) {
    Compilation *compilation = context;
    ARRAY(IrFunction *) functions = {0};
    ARRAY_EACH (reached, &compilation->compiled)
        if ((*reached)->function->source)
            ARRAY_PUSH(&compilation->arena, &functions, (*reached)->function);
    Codegen *codegen =
        codegen_start((CodegenOptions){compilation->target, compilation->cpu, .tier = TIER_QUICK}, error);
    Text object = {0};
    bool is_done =
        codegen &&
        codegen_define_types(codegen, &compilation->loader.loader, functions.items, functions.count, &object, error) &&
        file_write(ARRAY_LAST(&compilation->objects), text_bytes(&object), FILE_PLAIN, error);
    text_free(&object);
    return is_done;
}

static void note_success(UNUSED void *context, UNUSED uint32_t index) {
}

static void note_failure(void *context, UNUSED uint32_t index, const char *reason) {
    Compilation *compilation = context;
    Error warning;
    error_set(&warning, ERROR_INTERNAL, "a debugger will see no fields, as describing the types failed: %s", reason);
    compilation_warn(compilation, compilation->options->output, &warning);
    compilation->objects.count--;
}

/* In a worker, since it loads types that the program never uses. */
bool debugging_write_types(Compilation *compilation, Error *error) {
    if (!compilation->options->keeps_variables || compilation->target->object_format != OBJECT_ELF)
        return true;
    ARRAY_PUSH(&compilation->arena, &compilation->objects, compilation_scratch(compilation, "types.o"));
    return workers_run(&(Jobs){compilation, 1, write_types, note_success, note_failure}, 1, error);
}
