/* The marks, and the queue of rows whose consequences are yet to be marked. */
#include "trim/internal.h"

#include <string.h>

typedef ARRAY(Item) Items;

TrimModule *trim_module(Trimmer *trimmer, const Module *module) {
    return &trimmer->modules[module - trimmer->loader->modules];
}

uint64_t item_key(Trimmer *trimmer, Item item) {
    return (uint64_t)(item.module - trimmer->loader->modules) << 32 | item.token;
}

Mark *mark_of(Trimmer *trimmer, Item item) {
    MdTable table = md_token_table(item.token);
    if (!item.module || table >= MD_TABLE_COUNT || !md_is_valid(item_image(item), item.token))
        return NULL;
    Mark **marks = &trim_module(trimmer, item.module)->marks[table];
    if (!*marks)
        *marks = memory_allocate((md_row_count(item_image(item), table) + 1) * sizeof(Mark));
    return &(*marks)[md_token_row(item.token)];
}

bool is_marked(Trimmer *trimmer, Item item, Need need) {
    const Mark *found = mark_of(trimmer, item);
    return found && (found->needs & need);
}

void mark(Trimmer *trimmer, Item item, uint8_t needs) {
    if (md_token_table(item.token) == MD_TABLE_USER_STRING)
        map_put(&trim_module(trimmer, item.module)->user_strings, item.token, trimmer);
    Mark *found = mark_of(trimmer, item);
    uint8_t added = found ? (needs | NEED_ROW) & ~found->needs : 0;
    if (!added)
        return;
    found->needs |= added;
    if (added & NEED_ROW)
        found->row_cause = trimmer->cause;
    if (added & NEED_BODY)
        found->body_cause = trimmer->cause;
    ARRAY_PUSH(NULL, &trimmer->queue, (Work){item, added});
    mark_module(trimmer, item.module);
}

void mark_after(Trimmer *trimmer, Item type, Item item) {
    if (!type.module)
        return;
    if (is_marked(trimmer, type, NEED_ROW)) {
        mark(trimmer, item, NEED_ROW);
        return;
    }
    Items *followers = map_get(&trimmer->followers, item_key(trimmer, type));
    if (!followers)
        map_put(&trimmer->followers, item_key(trimmer, type), followers = ARENA_NEW(&trimmer->arena, Items));
    ARRAY_PUSH(&trimmer->arena, followers, item);
}

void mark_type(Trimmer *trimmer, const Type *type, uint8_t needs) {
    if (!type)
        return;
    mark(trimmer, item_of_type(type), needs);
    for (uint32_t i = 0; i < type->argument_count; i++)
        mark_type(trimmer, type->arguments[i], NEED_STATICS);
}

void mark_module(Trimmer *trimmer, Module *module) {
    TrimModule *state = trim_module(trimmer, module);
    if (state->is_needed)
        return;
    state->is_needed = true;
    Cause cause = trimmer->cause;
    mark(trimmer, (Item){module, MD_THIS_MODULE}, NEED_ROW);
    trimmer->cause = (Cause){{module, MD_THIS_MODULE}, "belongs to", false};
    mark(trimmer, (Item){module, MD_THIS_ASSEMBLY}, NEED_ROW);
    mark(trimmer, (Item){module, MD_GLOBAL_TYPE}, NEED_STATICS);
    follow_embedded_instructions(trimmer, module);
    trimmer->cause = cause;
}

void mark_whole_module(Trimmer *trimmer, Module *module) {
    static const MdTable tables[] = {MD_TABLE_TYPE_DEF,     MD_TABLE_METHOD_DEF,     MD_TABLE_FIELD,
                                     MD_TABLE_TYPE_REF,     MD_TABLE_INTERFACE_IMPL, MD_TABLE_METHOD_IMPL,
                                     MD_TABLE_EXPORTED_TYPE};
    trim_module(trimmer, module)->is_whole = true;
    mark_module(trimmer, module);
    const MdImage *image = module_metadata(module);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint8_t needs = tables[i] == MD_TABLE_METHOD_DEF ? NEED_BODY
                        : tables[i] == MD_TABLE_TYPE_DEF ? NEED_INSTANCES | NEED_STATICS
                                                         : NEED_ROW;
        MD_EACH (row, md_all_rows(image, tables[i]))
            mark(trimmer, (Item){module, row}, needs);
    }
}

bool mark_members_named(Trimmer *trimmer, Item type, const char *name) {
    if (!type.module)
        return false;
    const MdImage *image = item_image(type);
    const struct {
        MdRange rows;
        MdColumn name;
    } kinds[] = {{md_methods(image, type.token), MD_METHOD_DEF_NAME},
                 {md_fields(image, type.token), MD_FIELD_NAME},
                 {md_properties(image, type.token), MD_PROPERTY_NAME},
                 {md_events(image, type.token), MD_EVENT_NAME}};
    mark(trimmer, type, NEED_ROW);
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        MD_EACH (member, kinds[i].rows) {
            if (strcmp(md_get_string(image, member, kinds[i].name), name) != 0)
                continue;
            mark(trimmer, item_beside(type, member), NEED_BODY);
            is_found = true;
        }
    }
    return is_found;
}

void finish_marking(Trimmer *trimmer) {
    while (trimmer->next_work < trimmer->queue.count) {
        Work work = trimmer->queue.items[trimmer->next_work++];
        trimmer->cause = (Cause){work.item, "is used by", work.needs & NEED_BODY};
        follow_row(trimmer, work);
        const Items *followers = map_get(&trimmer->followers, item_key(trimmer, work.item));
        for (uint32_t i = 0; followers && i < followers->count; i++)
            mark(trimmer, followers->items[i], NEED_ROW);
    }
}
