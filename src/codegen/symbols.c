#include "codegen/symbols.h"

#include "support/hash.h"
#include "types/name.h"
#include "types/sharing.h"

#include <inttypes.h>
#include <stdio.h>

static Symbol hashed_symbol(const char *prefix, uint64_t hash) {
    Symbol symbol;
    snprintf(symbol.name, sizeof symbol.name, "%.180s.%016" PRIx64, prefix, hash);
    return symbol;
}

/* The readable part is for debuggers and profilers. `@` would start a symbol version, and a leading dot could make
 * the name local to its object. */
Symbol symbol_of_code(const Method *canonical) {
    Text name = {0};
    method_write_name(&name, canonical);
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (c <= ' ' || c > '~' || c == '"' || c == '\\' || c == '@' || (c == '.' && i == 0))
            name.data[i] = '_';
    }
    Symbol symbol = hashed_symbol(text_string(&name), canonical->hash);
    text_free(&name);
    return symbol;
}

Symbol symbol_of_type(const Type *type) {
    return hashed_symbol("kiln.type", type->hash);
}

Symbol symbol_of_method(const Method *method) {
    return hashed_symbol("kiln.method", method->hash);
}

Symbol symbol_of_statics(const Type *type) {
    return hashed_symbol("kiln.statics", type->hash);
}

Symbol symbol_of_handle(const IrHandle *handle) {
    switch (handle->kind) {
    case HANDLE_TYPE:
        return symbol_of_type(handle->type);
    case HANDLE_METHOD:
        return symbol_of_method(handle->method);
    case HANDLE_ENTRY:
        return symbol_of_code(method_entry_body(handle->method));
    case HANDLE_STATICS:
        return symbol_of_statics(handle->type);
    case HANDLE_FIELD_DATA:
        return hashed_symbol("kiln.data", ir_handle_hash(handle));
    case HANDLE_STRING:
        return hashed_symbol("kiln.string", ir_handle_hash(handle));
    case HANDLE_COUNTERS:
        return hashed_symbol("kiln.counters", handle->method->hash);
    case HANDLE_FUNCTION: {
        Symbol symbol;
        snprintf(symbol.name, sizeof symbol.name, "%s", handle->function->symbol);
        return symbol;
    }
    case HANDLE_CONSTRAINED_ENTRY:
        break;
    }
    UNREACHABLE();
}

Lookup lookup_in(const IrFunction *function, const IrHandle *handle) {
    Method *method = function->method;
    ContextKind kind = method_context_kind(method);
    ASSERT(kind != CONTEXT_NONE);
    if (kind == CONTEXT_METHOD) {
        if (handle->kind == HANDLE_METHOD && handle->method == method)
            return (Lookup){.is_context = true};
        return (Lookup){.method = method_canonical(method), .handle = handle};
    }
    /* The type of `this` may be a subclass of the owner. */
    bool context_is_owner = kind == CONTEXT_TYPE || type_has(method->owner, TRAIT_SEALED);
    if (context_is_owner && handle->kind == HANDLE_TYPE && handle->type == method->owner)
        return (Lookup){.is_context = true};
    return (Lookup){.type = method->owner->canonical, .handle = handle};
}

uint64_t lookup_hash(Lookup lookup) {
    return hash_combine(lookup.type ? lookup.type->hash : lookup.method->hash, ir_handle_hash(lookup.handle));
}

Symbol symbol_of_lookup(Lookup lookup) {
    return hashed_symbol("kiln.lookup", lookup_hash(lookup));
}
