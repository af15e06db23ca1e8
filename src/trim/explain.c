/* The chains of causes that `kiln why` prints. */
#include "trim/internal.h"
#include "types/name.h"

#include <string.h>

void write_item_name(Text *text, Item item) {
    const MdImage *image = item_image(item);
    MdTable table = md_token_table(item.token);
    if (table == MD_TABLE_TYPE_DEF) {
        md_append_type_path(text, image, item.token, '+');
    } else if (table == MD_TABLE_METHOD_DEF || table == MD_TABLE_FIELD) {
        md_append_type_path(text, image, md_owner(image, item.token), '+');
        text_format(text, ".%s",
                    md_get_string(image, item.token, table == MD_TABLE_FIELD ? MD_FIELD_NAME : MD_METHOD_DEF_NAME));
    } else {
        text_append(text, item.module->name);
    }
}

static void write_parameters(Text *text, Item method) {
    Error ignored;
    Method *loaded = md_token_table(method.token) == MD_TABLE_METHOD_DEF ? loaded_method(method) : NULL;
    const Signature *signature = loaded ? method_signature(loaded, &ignored) : NULL;
    if (!signature)
        return;
    text_append(text, "(");
    for (uint32_t i = 0; i < signature->parameters.count; i++) {
        text_append(text, i ? ", " : "");
        type_write_name(text, signature->parameters.items[i], 0);
    }
    text_append(text, ")");
}

/* References and the like only lead from one of these to another. */
static bool is_shown(Item item) {
    MdTable table = md_token_table(item.token);
    return table == MD_TABLE_TYPE_DEF || table == MD_TABLE_METHOD_DEF || table == MD_TABLE_FIELD ||
           table == MD_TABLE_MODULE;
}

/* A cause was marked before its effect, so the chain ends. */
static TrimChain make_chain(Trimmer *trimmer, Cause cause, Arena *arena) {
    TrimChain chain = {0};
    Text name = {0};
    for (Item item; (item = cause.item).module;) {
        const Mark *found = mark_of(trimmer, item);
        cause = cause.is_body ? found->body_cause : found->row_cause;
        if (!is_shown(item)) {
            if (!cause.item.module || !strcmp(ARRAY_LAST(&chain).relation, "is used by"))
                ARRAY_LAST(&chain).relation = cause.relation;
            continue;
        }
        text_truncate(&name, 0);
        write_item_name(&name, item);
        write_parameters(&name, item);
        ARRAY_PUSH(arena, &chain,
                   (TrimLink){arena_string(arena, text_string(&name)), arena_string(arena, item.module->name),
                              cause.relation});
    }
    text_free(&name);
    return chain;
}

/* Leaves what the ways of writing a name have in common: "A.List`1+B::<Main>g__Local|0_0" gives "A.List.B.Local". */
static void simplify(Text *out, const char *name) {
    text_truncate(out, 0);
    for (const char *at = name; *at; at++) {
        const char *local = *at == '<' ? strstr(at, ">g__") : NULL;
        if (local)
            at = local + strlen(">g_");
        else if (*at == '`' || *at == '|')
            at += strspn(at + 1, "`_0123456789");
        else if (*at == '+' || *at == '/' || (at[0] == ':' && at[1] == ':'))
            text_append_char(out, '.');
        else if (*at != ' ' && *at != ':')
            text_append_char(out, *at);
    }
}

static bool ends_in(Text *name, Text *end) {
    const char *start = text_string(name), *tail = name->size >= end->size ? start + name->size - end->size : NULL;
    return tail && !strcmp(tail, text_string(end)) && (tail == start || tail[-1] == '.');
}

TrimChains trim_explain(Trimmer *trimmer, const char *name, Arena *arena) {
    TrimChains chains = {0};
    Text candidate = {0}, simple = {0}, wanted = {0};
    simplify(&wanted, name);
    ARRAY_EACH (work, &trimmer->queue) {
        MdTable table = md_token_table(work->item.token);
        if (!(table == MD_TABLE_METHOD_DEF && work->needs & NEED_BODY) &&
            !(table == MD_TABLE_TYPE_DEF && work->needs & NEED_ROW))
            continue;
        text_truncate(&candidate, 0);
        write_item_name(&candidate, work->item);
        if (strchr(name, '('))
            write_parameters(&candidate, work->item);
        simplify(&simple, text_string(&candidate));
        if (ends_in(&simple, &wanted))
            ARRAY_PUSH(
                arena, &chains,
                make_chain(trimmer, (Cause){.item = work->item, .is_body = table == MD_TABLE_METHOD_DEF}, arena));
    }
    text_free(&candidate);
    text_free(&simple);
    text_free(&wanted);
    return chains;
}
