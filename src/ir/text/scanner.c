#include "ir/text/scanner.h"

#include "metadata/signature.h"
#include "metadata/tables.h"
#include "support/text.h"

#include <string.h>

enum { ESCAPE_DIGITS = 4 };

/* For a failure that has already filled the error. */
static void *stop(Scanner *scanner) {
    scanner->has_failed = true;
    scanner->next += strlen(scanner->next);
    return NULL;
}

void scan_fail(Scanner *scanner, const char *expected) {
    if (scanner->has_failed)
        return;
    uint32_t line = 1;
    for (const char *at = scanner->start; at < scanner->next; at++)
        line += *at == '\n';
    error_set(scanner->error, ERROR_TOOL, "line %u: expected %s before `%.*s`", line, expected,
              (int)MIN(strcspn(scanner->next, "\n"), 40), scanner->next);
    stop(scanner);
}

char scan_peek(Scanner *scanner) {
    scanner->next += strspn(scanner->next, " \t\r");
    if (*scanner->next == ';')
        scanner->next += strcspn(scanner->next, "\n");
    return *scanner->next;
}

bool scan_accept(Scanner *scanner, const char *punctuation) {
    size_t length = strlen(punctuation);
    if (scan_peek(scanner) != *punctuation || strncmp(scanner->next, punctuation, length) != 0)
        return false;
    scanner->next += length;
    return true;
}

bool scan_accept_word(Scanner *scanner, const char *word) {
    const char *start = scanner->next;
    if (scan_accept(scanner, word) && !ir_is_word_character(*scanner->next))
        return true;
    scanner->next = start;
    return false;
}

bool scan_accept_key(Scanner *scanner, const char *name) {
    if (!scan_accept_word(scanner, name))
        return false;
    scan_expect(scanner, "=");
    return true;
}

bool scan_accept_any(Scanner *scanner, const IrWords *words, uint8_t *index) {
    for (uint32_t i = 0; i < words->count; i++) {
        if (scan_accept_word(scanner, words->items[i])) {
            *index = (uint8_t)i;
            return true;
        }
    }
    return false;
}

void scan_expect(Scanner *scanner, const char *punctuation) {
    if (!scan_accept(scanner, punctuation))
        scan_fail(scanner, punctuation);
}

void scan_end_line(Scanner *scanner) {
    if (scan_peek(scanner) != '\n' && *scanner->next != '\0')
        scan_fail(scanner, "the end of the line");
    while (scan_peek(scanner) == '\n')
        scanner->next++;
}

uint8_t scan_word(Scanner *scanner, const IrWords *words) {
    uint8_t index = 0;
    if (!scan_accept_any(scanner, words, &index))
        scan_fail(scanner, arena_format(scanner->arena, "a word such as `%s`", words->items[words->count - 1]));
    return index;
}

int64_t scan_integer(Scanner *scanner) {
    char first = scan_peek(scanner);
    if (first != '-' && (first < '0' || first > '9')) {
        scan_fail(scanner, "a number");
        return 0;
    }
    char *end;
    uint64_t value = strtoull(scanner->next, &end, 0);
    if (end == scanner->next)
        scan_fail(scanner, "a number");
    else
        scanner->next = end;
    return (int64_t)value;
}

uint32_t scan_index(Scanner *scanner, uint32_t limit) {
    uint64_t index = (uint64_t)scan_integer(scanner);
    if (index < limit)
        return (uint32_t)index;
    scan_fail(scanner, "a smaller number");
    return 0;
}

/* Appends what is between the quotes, as units of `unit_size` bytes. */
static void scan_quoted(Scanner *scanner, const char *quote, size_t unit_size, Text *text) {
    scan_expect(scanner, quote);
    while (*scanner->next && *scanner->next != *quote) {
        uint16_t unit = (uint8_t)*scanner->next++;
        if (unit == '\\' && strspn(scanner->next, "0123456789abcdef") >= ESCAPE_DIGITS) {
            char digits[ESCAPE_DIGITS + 1] = {0};
            memcpy(digits, scanner->next, ESCAPE_DIGITS);
            unit = (uint16_t)strtoul(digits, NULL, 16);
            scanner->next += ESCAPE_DIGITS;
        }
        text_append_bytes(text, &unit, unit_size);
    }
    scan_expect(scanner, quote);
}

const char *scan_name(Scanner *scanner) {
    Text text = {0};
    if (scan_peek(scanner) == '\'')
        scan_quoted(scanner, "'", 1, &text);
    else if (!ir_is_word_character(*scanner->next))
        scan_fail(scanner, "a name");
    while (ir_is_word_character(*scanner->next))
        text_append_char(&text, *scanner->next++);
    return text_move_to(scanner->arena, &text);
}

Bytes scan_string(Scanner *scanner) {
    Text text = {0};
    scan_quoted(scanner, "\"", sizeof(uint16_t), &text);
    Bytes copy = {memcpy(loader_allocate(scanner->loader, text.size + 1), text_string(&text), text.size), text.size};
    text_free(&text);
    return copy;
}

static void *checked(Scanner *scanner, void *result) {
    return result ? result : stop(scanner);
}

static TypeList scan_type_list(Scanner *scanner) {
    ARRAY(Type *) types = {0};
    if (!scan_accept(scanner, "<"))
        return (TypeList){0};
    do {
        Type *type = scan_type(scanner);
        ARRAY_PUSH(scanner->arena, &types, type);
    } while (scan_accept(scanner, ","));
    scan_expect(scanner, ">");
    return (TypeList){types.items, scanner->has_failed ? 0 : types.count};
}

static Type *scan_nested_type(Scanner *scanner, Type *outer) {
    const char *wanted = scan_name(scanner);
    const MdImage *image = module_metadata(outer->module);
    for (MdToken token = 0; (token = md_next_nested_type(image, outer->token, token));) {
        MdTypeName name = md_type_name(image, token);
        const char *dot = name.namespace_name[0] ? "." : "";
        if (strcmp(arena_format(scanner->arena, "%s%s%s", name.namespace_name, dot, name.name), wanted) == 0)
            return checked(scanner, type_from_definition(outer->module, token, scanner->error));
    }
    scan_fail(scanner, "the name of a nested type");
    return NULL;
}

static Type *scan_named_type(Scanner *scanner, Module *module) {
    const char *full_name = scan_name(scanner);
    if (scanner->has_failed)
        return NULL;
    const char *dot = strrchr(full_name, '.');
    const char *name_space = dot ? arena_substring(scanner->arena, full_name, (size_t)(dot - full_name)) : "";
    Type *type = checked(scanner, module_find_type(module, name_space, dot ? dot + 1 : full_name, scanner->error));
    while (scan_accept(scanner, "/"))
        type = scan_nested_type(scanner, type);
    TypeList arguments = scan_type_list(scanner);
    return arguments.count ? checked(scanner, type_instantiate(type, arguments, scanner->error)) : type;
}

static Module *scan_module(Scanner *scanner) {
    if (!scan_accept(scanner, "["))
        return scanner->loader->corelib;
    const char *name = scan_name(scanner);
    scan_expect(scanner, "]");
    return scanner->has_failed ? NULL
                               : checked(scanner, loader_find_module(scanner->loader, name, NULL, scanner->error));
}

static Type *scan_element_type(Scanner *scanner) {
    if (scan_accept(scanner, "$"))
        return type_placeholder(scanner->loader, scan_index(scanner, UINT16_MAX));
    if (scan_accept(scanner, "*")) {
        bool is_unmanaged = scan_index(scanner, 2);
        TypeList signature = scan_type_list(scanner);
        if (signature.count)
            return checked(scanner, type_function_pointer(signature, is_unmanaged, scanner->error));
        scan_fail(scanner, "a signature");
        return NULL;
    }
    Module *module = scan_module(scanner);
    if (scan_accept(scanner, "!"))
        return checked(scanner, type_parameter(module, (MdToken)scan_integer(scanner), scanner->error));
    return scan_named_type(scanner, module);
}

/* `type` itself when no suffix follows. */
static Type *scan_suffix(Scanner *scanner, Type *type) {
    if (scan_accept(scanner, "*"))
        return checked(scanner, type_make(TYPE_POINTER, type, 0, scanner->error));
    if (scan_accept(scanner, "&"))
        return checked(scanner, type_make(TYPE_BYREF, type, 0, scanner->error));
    if (scan_accept(scanner, "[]"))
        return checked(scanner, type_make(TYPE_VECTOR, type, 1, scanner->error));
    if (!scan_accept(scanner, "["))
        return type;
    uint32_t rank = scan_index(scanner, MD_MAX_ARRAY_RANK + 1);
    scan_expect(scanner, "]");
    return scanner->has_failed ? NULL : checked(scanner, type_make(TYPE_ARRAY, type, rank, scanner->error));
}

Type *scan_type(Scanner *scanner) {
    if (++scanner->depth > MD_MAX_SIGNATURE_DEPTH)
        scan_fail(scanner, "a type that is nested less deeply");
    Type *type = scan_element_type(scanner);
    for (Type *element = NULL; type && type != element;)
        type = scan_suffix(scanner, element = type);
    scanner->depth--;
    return !scanner->has_failed && type_load(type, scanner->error) ? type : stop(scanner);
}

Method *scan_method(Scanner *scanner) {
    Type *owner = scan_type(scanner);
    scan_expect(scanner, "::");
    const char *name = scan_name(scanner);
    MdToken token = scan_accept(scanner, "#") ? (MdToken)scan_integer(scanner) : 0;
    TypeList arguments = scan_type_list(scanner);
    MethodKind kind = scan_accept(scanner, "@") ? scan_word(scanner, &ir_method_kind_words) : METHOD_DECLARED;
    if (scanner->has_failed)
        return NULL;
    bool is_array_method = kind >= METHOD_ARRAY_GET && kind <= METHOD_ARRAY_CONSTRUCTOR;
    Method *method = NULL;
    if (is_array_method && type_is_array(owner))
        return method_of_array(owner, kind, token);
    if (kind == METHOD_STRUCT_MARSHALLING)
        return method_of_struct_marshalling(owner);
    if (!is_array_method && kind != METHOD_DYNAMIC && owner->kind == TYPE_NAMED)
        method = token ? method_from_definition(owner, token, scanner->error) : type_find_method(owner, name, NULL);
    if (!method) {
        scan_fail(scanner, "a method that exists");
        return NULL;
    }
    if (arguments.count && !(method = method_instantiate(method, arguments, scanner->error)))
        return stop(scanner);
    return method_variant(method, kind);
}

Field *scan_field(Scanner *scanner) {
    Type *owner = scan_type(scanner);
    scan_expect(scanner, "::");
    const char *name = scan_name(scanner);
    Field *field = scanner->has_failed ? NULL : type_find_field(owner, name);
    if (!field)
        scan_fail(scanner, "a field that exists");
    return field;
}
