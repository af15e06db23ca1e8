/* Writes the table that aot/output/contents.h reads. */
#include "aot/image/image.h"

#include "support/hash.h"

#include <string.h>

typedef struct NameTable {
    Arena *arena;
    Text text;
    Map offsets;
} NameTable;

static uint32_t add_name(NameTable *names, const char *name) {
    const uint32_t *known = map_get(&names->offsets, hash_string(name));
    if (known)
        return *known;
    uint32_t offset = (uint32_t)names->text.size;
    text_append_bytes(&names->text, name, strlen(name) + 1);
    map_put(&names->offsets, hash_string(name), arena_copy(names->arena, &offset, sizeof offset));
    return offset;
}

static const char *namespace_of(const Type *type) {
    return contents_namespace(module_metadata(type->module), type->kind == TYPE_NAMED ? type->token : 0);
}

typedef struct CodeRun {
    ContentRow row;
    const char *symbol;
} CodeRun;

void image_write_contents(ImageWriter *writer, const char *end_of_code) {
    Assembly *assembly = &writer->assembly;
    NameTable names = {.arena = writer->arena};
    add_name(&names, "");
    ARRAY(CodeRun) runs = {0};
    ARRAY_EACH (reached, &writer->compilation->compiled) {
        const Method *method = (*reached)->method;
        ContentRow row = {.kind = CONTENT_CODE, .assembly = add_name(&names, method_module(method)->name)};
        row.name_space = add_name(&names, namespace_of(method->owner));
        if (!runs.count || memcmp(&ARRAY_LAST(&runs).row, &row, sizeof row) != 0)
            ARRAY_PUSH(writer->arena, &runs, (CodeRun){row, arena_string(writer->arena, symbol_of_code(method).name)});
    }
    ARRAY_PUSH(writer->arena, &runs, (CodeRun){{.kind = CONTENT_CODE}, end_of_code});

    uint32_t count = runs.count + writer->files.count;
    assembly_define_local(assembly, SECTION_CONTENTS, _Alignof(ContentRow));
    assembly_bytes(assembly, SECTION_CONTENTS, &count, sizeof count);
    ARRAY_EACH (run, &runs) {
        assembly_bytes(assembly, SECTION_CONTENTS, &run->row, offsetof(ContentRow, start));
        assembly_relative_in(assembly, SECTION_CONTENTS, run->symbol, 0);
        assembly_bytes(assembly, SECTION_CONTENTS, &run->row.assembly,
                       sizeof run->row - offsetof(ContentRow, assembly));
    }
    ARRAY_EACH (file, &writer->files) {
        ContentRow row = {
            .kind = file->kind, .size = (uint32_t)file->size, .assembly = add_name(&names, file->assembly)};
        assembly_bytes(assembly, SECTION_CONTENTS, &row, sizeof row);
    }
    assembly_bytes(assembly, SECTION_CONTENTS, names.text.data, names.text.size);
    text_free(&names.text);
    map_free(&names.offsets);
}
