#include "codegen/debug_names.h"

#include "metadata/tables.h"

#include <ctype.h>
#include <string.h>

static const char *keyword_of(const Type *type) {
    static const char *const keywords[KNOWN_TYPE_COUNT] = {
        [KNOWN_OBJECT] = "object",  [KNOWN_CANON] = "object",    [KNOWN_STRING] = "string",
        [KNOWN_VOID] = "void",      [KNOWN_BOOLEAN] = "bool",    [KNOWN_CHAR] = "char16_t",
        [KNOWN_INT8] = "sbyte",     [KNOWN_UINT8] = "byte",      [KNOWN_INT16] = "short",
        [KNOWN_UINT16] = "ushort",  [KNOWN_INT32] = "int",       [KNOWN_UINT32] = "uint",
        [KNOWN_INT64] = "long",     [KNOWN_UINT64] = "ulong",    [KNOWN_FLOAT32] = "float",
        [KNOWN_FLOAT64] = "double", [KNOWN_NATIVE_INT] = "nint", [KNOWN_NATIVE_UINT] = "nuint",
    };
    for (KnownType known = 0; known < KNOWN_TYPE_COUNT; known++)
        if (keywords[known] && type_is(type, known))
            return keywords[known];
    return NULL;
}

/* gdb would take the brackets of a generated name such as <Main>$ for a template's, and `1 is noise. */
static void append_plain(Text *text, const char *name) {
    for (const char *at = name; *at; at++) {
        if (*at == '`') {
            while (isdigit((unsigned char)at[1]))
                at++;
        } else if (*at != '<') {
            text_append_char(text, strchr(">|:,() ", *at) ? '_' : *at);
        }
    }
}

static void append_definition(Text *text, const Type *type) {
    Text path = {0};
    md_append_type_path(&path, module_metadata(type->module), type->token, '.');
    append_plain(text, text_string(&path));
    text_free(&path);
}

static void append_type(Text *text, const Type *type) {
    const char *keyword = keyword_of(type);
    if (keyword) {
        text_append(text, keyword);
    } else if (type->kind == TYPE_NAMED) {
        append_definition(text, type);
        for (uint32_t i = 0; i < type->argument_count; i++) {
            text_append_char(text, i ? ',' : '<');
            append_type(text, type->arguments[i]);
        }
        text_append(text, type->argument_count ? ">" : "");
    } else if (type_is_array(type)) {
        append_type(text, type_element(type));
        text_append_char(text, '[');
        for (uint32_t i = 1; i < type->number; i++)
            text_append_char(text, ',');
        text_append(text, type->kind == TYPE_ARRAY && type->number == 1 ? "*]" : "]");
    } else {
        text_append(text, type->kind == TYPE_PLACEHOLDER ? "object" : "nint");
    }
}

const char *debug_type_name(Arena *arena, const Type *type) {
    Text text = {0};
    append_type(&text, type);
    return text_move_to(arena, &text);
}

const char *debug_method_name(Arena *arena, const Method *method) {
    const char *name = method_name(method);
    Text text = {0};
    append_definition(&text, method->owner);
    text_append_char(&text, '.');
    append_plain(&text, !strcmp(name, "<Main>$") ? "Main" : name + (*name == '.'));
    return text_move_to(arena, &text);
}

/* Roslyn names a field <Name>k__BackingField, <name>5__1 or <name>P. */
const char *debug_field_name(Arena *arena, const char *name) {
    if (name[0] == '<' && name[1] != '>')
        return arena_substring(arena, name + 1, strcspn(name + 1, ">"));
    Text text = {0};
    append_plain(&text, name);
    return text_move_to(arena, &text);
}

/* Roslyn names them <>c__DisplayClass0_0, <>c and <Method>d__1, which is <<Main>$>d__0 for top-level statements. */
bool debug_holds_variables(const Type *type) {
    if (type->kind != TYPE_NAMED)
        return false;
    const char *name = md_type_name(module_metadata(type->module), type->token).name, *kind = strrchr(name, '>');
    return *name == '<' && kind && (kind[1] == 'c' || kind[1] == 'd');
}

const char *debug_moved_variable(Arena *arena, const char *field) {
    if (!strcmp(field, "<>4__this"))
        return "this";
    return strstr(field, "<>") ? NULL : debug_field_name(arena, field);
}
