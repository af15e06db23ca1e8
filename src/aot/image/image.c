/* Writes the tables of runtime/image_format.h, and the literals, stubs and lookups that they index. */
#include "aot/image/image.h"

#include "aot/link/linker.h"
#include "aot/search/rarely_run.h"
#include "metadata/body.h"
#include "platform/file.h"
#include "profile/probes.h"
#include "runtime/object.h"
#include "support/hash.h"

typedef struct TableRow {
    uint64_t hash;
    const char *symbol;
    size_t addend;
} TableRow;

typedef ARRAY(TableRow) TableRows;

static void add_row(ImageWriter *writer, TableRows *rows, uint64_t hash, const char *symbol, size_t addend) {
    ARRAY_PUSH(writer->arena, rows, (TableRow){hash, arena_string(writer->arena, symbol), addend});
}

/* At most two thirds full, so that a miss is quick too. */
static const char *write_table(ImageWriter *writer, const TableRows *rows, ImageTable *table) {
    uint64_t capacity = table->capacity = rows->count + rows->count / 2 + 1;
    const TableRow **places = ARENA_ARRAY(writer->arena, const TableRow *, capacity);
    ARRAY_EACH (row, rows) {
        uint64_t i = image_first_place(row->hash, capacity);
        while (places[i])
            i = image_next_place(i, capacity);
        places[i] = row;
    }
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_CONSTANTS, sizeof(ImageEntry));
    for (uint64_t i = 0; i < capacity; i++) {
        ImageEntry entry = {.check = places[i] ? (uint32_t)(places[i]->hash >> 32) : 0};
        assembly_bytes(&writer->assembly, SECTION_CONSTANTS, &entry,
                       places[i] ? offsetof(ImageEntry, target) : sizeof entry);
        if (places[i])
            assembly_relative(&writer->assembly, places[i]->symbol, places[i]->addend);
    }
    return symbol;
}

static ImageKey type_key(ImageWriter *writer, const Type *type);

static ImageKey add_key(ImageWriter *writer, const void *subject, const uint32_t *words, size_t word_count,
                        TypeList arguments) {
    ImageKey *argument_keys = ARENA_ARRAY(writer->arena, ImageKey, arguments.count);
    for (uint32_t i = 0; i < arguments.count; i++)
        argument_keys[i] = type_key(writer, arguments.items[i]);
    ImageKey key = writer->key_words.count;
    for (size_t i = 0; i < word_count; i++)
        ARRAY_PUSH(writer->arena, &writer->key_words, words[i]);
    for (uint32_t i = 0; i < arguments.count; i++)
        ARRAY_PUSH(writer->arena, &writer->key_words, argument_keys[i]);
    map_put(&writer->keys, POINTER_KEY(subject), arena_copy(writer->arena, &key, sizeof key));
    return key;
}

static ImageKey type_key(ImageWriter *writer, const Type *type) {
    const ImageKey *known = map_get(&writer->keys, POINTER_KEY(type));
    if (known || !type)
        return known ? *known : 0;
    const uint32_t words[TYPE_KEY_WORDS] = {type->kind | (uint32_t)type->argument_count << KEY_COUNT_SHIFT,
                                            type->number, image_module_index(writer, type->module), type->token};
    return add_key(writer, type, words, COUNT_OF(words), (TypeList){type->arguments, type->argument_count});
}

static ImageKey method_key(ImageWriter *writer, const Method *method) {
    const ImageKey *known = map_get(&writer->keys, POINTER_KEY(method));
    if (known)
        return *known;
    const uint32_t words[METHOD_KEY_WORDS] = {method->kind | (uint32_t)method->argument_count << KEY_COUNT_SHIFT,
                                              type_key(writer, method->owner), method->token};
    return add_key(writer, method, words, COUNT_OF(words), (TypeList){method->arguments, method->argument_count});
}

static void write_lookup(ImageWriter *writer, const DictionaryEntry *entry) {
    const Type *owner = entry->lookup.type;
    const IrHandle *handle = entry->lookup.handle;
    ImageLookup lookup = {
        .index = entry->index + (owner ? image_type_dictionary_size(writer, owner->parent) : 0),
        .kind = handle->kind,
        .owner = type_key(writer, owner),
    };
    lookup.type = type_key(writer, handle->kind == HANDLE_FIELD_DATA ? handle->field->owner : handle->type);
    if (handle->kind == HANDLE_FIELD_DATA)
        lookup.member = handle->field->token;
    else if (handle->kind != HANDLE_TYPE && handle->kind != HANDLE_STATICS)
        lookup.member = method_key(writer, handle->method);
    assembly_define(&writer->assembly, SECTION_CONSTANTS, symbol_of_lookup(entry->lookup).name, _Alignof(ImageLookup));
    assembly_bytes(&writer->assembly, SECTION_CONSTANTS, &lookup, sizeof lookup);
}

static void write_literal(ImageWriter *writer, const IrHandle *handle, TableRows *rows) {
    Assembly *assembly = &writer->assembly;
    Symbol symbol = symbol_of_handle(handle);
    int32_t length = (int32_t)(handle->text.size / sizeof(uint16_t));
    assembly_define(assembly, SECTION_DATA, symbol.name, _Alignof(String));
    assembly_pointer(assembly, symbol_of_type(loader_known(&writer->compilation->loader.loader, KNOWN_STRING)).name, 0);
    assembly_bytes(assembly, SECTION_DATA, &length, sizeof length);
    assembly_bytes(assembly, SECTION_DATA, handle->text.data, handle->text.size);
    assembly_zeros(assembly, SECTION_DATA, sizeof(uint16_t));
    add_row(writer, rows, hash_bytes(handle->text.data, handle->text.size), symbol.name, 0);
}

/* An ImageCode. */
static void write_method_record(ImageWriter *writer, const Method *method, const char *start) {
    ImageKey key = method_key(writer, method);
    assembly_bytes(&writer->assembly, SECTION_CONSTANTS, &method->hash, sizeof method->hash);
    assembly_relative(&writer->assembly, start, 0);
    assembly_bytes(&writer->assembly, SECTION_CONSTANTS, &key, sizeof key);
}

static void write_code_record(ImageWriter *writer, const Method *method, const char *records, TableRows *rows) {
    add_row(writer, rows, method->hash, records, rows->count * sizeof(ImageCode));
    write_method_record(writer, method, symbol_of_code(method).name);
}

/* The linker keeps the order of its inputs, and this object follows the compiled ones: so these are sorted. */
static const char *write_code_records(ImageWriter *writer, TableRows *rows) {
    const char *records = assembly_define_local(&writer->assembly, SECTION_CONSTANTS, _Alignof(ImageCode));
    ARRAY_EACH (reached, &writer->compilation->compiled)
        write_code_record(writer, (*reached)->method, records, rows);
    ARRAY_EACH (method, &writer->stubs.items) {
        assembly_define(&writer->assembly, SECTION_CODE, symbol_of_code(*method).name, 1);
        assembly_stub_with_address(&writer->assembly, symbol_of_method(*method).name, "interp_entry_stub");
        write_code_record(writer, *method, records, rows);
    }
    return records;
}

static const char *write_counters(ImageWriter *writer) {
    Assembly *assembly = &writer->assembly;
    const char *records = assembly_define_local(assembly, SECTION_CONSTANTS, _Alignof(ImageCode));
    ARRAY_EACH (item, &writer->counters.items) {
        const IrHandle *handle = *item;
        Symbol symbol = symbol_of_handle(handle);
        assembly_define(assembly, SECTION_ZEROS, symbol.name, _Alignof(Counters));
        assembly_zeros(assembly, SECTION_ZEROS, probes_counters_size(handle->method));
        write_method_record(writer, handle->method, symbol.name);
    }
    return records;
}

static const char *write_slot_stubs(ImageWriter *writer) {
    assembly_define(&writer->assembly, SECTION_DATA, IMAGE_BLANK_VTABLE_SYMBOL, sizeof(void *));
    for (uint32_t slot = 0; slot < writer->slot_stub_count; slot++) {
        const char *symbol = arena_format(writer->arena, IMAGE_SLOT_STUB_FORMAT, slot);
        assembly_define(&writer->assembly, SECTION_CODE, symbol, 1);
        assembly_stub_with_number(&writer->assembly, slot, "runtime_slot_stub_entry");
        assembly_pointer(&writer->assembly, symbol, 0);
    }
    return IMAGE_BLANK_VTABLE_SYMBOL;
}

static const char *write_keys(ImageWriter *writer) {
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_CONSTANTS, sizeof(uint32_t));
    assembly_bytes(&writer->assembly, SECTION_CONSTANTS, writer->key_words.items,
                   writer->key_words.count * sizeof(uint32_t));
    return symbol;
}

static bool expects_interpreting(const ImageWriter *writer) {
    ARRAY_EACH (item, &writer->stubs.items) {
        const Method *method = *item;
        if (!is_rarely_run(writer->compilation->options, NULL, method) &&
            !md_body_is_trimmed(module_metadata(method_module(method)), method->token))
            return true;
    }
    return !writer->compilation->compiled.count;
}

static const char *write_contents(ImageWriter *writer) {
    Assembly *assembly = &writer->assembly;
    TableRows types = {0}, methods = {0}, literals = {0}, code = {0};
    ARRAY_PUSH(writer->arena, &writer->key_words, 0);
    const char *roots = assembly_define_local(assembly, SECTION_ROOTS, sizeof(void *));
    image_write_types(writer);
    image_write_methods(writer);
    ARRAY_EACH (type, &writer->types.items)
        add_row(writer, &types, ((const Type *)*type)->hash, symbol_of_type(*type).name, 0);
    ARRAY_EACH (method, &writer->methods.items)
        add_row(writer, &methods, ((const Method *)*method)->hash, symbol_of_method(*method).name, 0);
    ARRAY_EACH (handle, &writer->literals.items)
        write_literal(writer, *handle, &literals);
    ARRAY_EACH (entry, &writer->lookups.items)
        write_lookup(writer, *entry);
    const char *code_records = write_code_records(writer, &code);

    Image image = {
        .code_count = code.count,
        .compiled_count = writer->compilation->compiled.count,
        .expects_interpreting = expects_interpreting(writer),
        .is_debuggable = writer->compilation->options->debug_information,
        .counters_count = writer->counters.items.count,
        .is_instrumented = writer->compilation->options->instruments,
        .slot_stub_count = writer->slot_stub_count,
        .cpu_level = writer->compilation->cpu_level,
    };
    Pointer pointers[] = {
        {offsetof(Image, types.entries), write_table(writer, &types, &image.types), 0},
        {offsetof(Image, methods.entries), write_table(writer, &methods, &image.methods), 0},
        {offsetof(Image, literals.entries), write_table(writer, &literals, &image.literals), 0},
        {offsetof(Image, code.entries), write_table(writer, &code, &image.code), 0},
        {offsetof(Image, code_by_address), code_records, 0},
        {offsetof(Image, counters), write_counters(writer), 0},
        {offsetof(Image, slot_stubs), write_slot_stubs(writer), 0},
        {offsetof(Image, positions), POSITIONS_START, 0},
        {offsetof(Image, positions_end), POSITIONS_STOP, 0},
        {offsetof(Image, keys), write_keys(writer), 0},
        {offsetof(Image, answers), image_write_answers(writer, &image.answer_capacity), 0},
        {offsetof(Image, roots), roots, 0},
        {offsetof(Image, roots_end), assembly_define_local(assembly, SECTION_ROOTS, sizeof(void *)), 0},
    };
    const char *symbol = assembly_define_local(assembly, SECTION_DATA, _Alignof(Image));
    assembly_struct(assembly, &image, sizeof image, pointers, COUNT_OF(pointers));
    return symbol;
}

static void write_exports(ImageWriter *writer) {
    ARRAY_EACH (export, &writer->compilation->exports)
        assembly_export(&writer->assembly, arena_format(writer->arena, EXPORT_PREFIX "%s", export->name),
                        symbol_of_code(method_variant(export->method, METHOD_CALLBACK)).name);
}

static bool write_assembly(ImageWriter *writer, Error *error) {
    image_collect(writer);
    const char *end_of_code = assembly_define_local(&writer->assembly, SECTION_CODE, 1);
    if (!image_write_program(writer, write_contents(writer), error))
        return false;
    write_exports(writer);
    const AotOptions *options = writer->compilation->options;
    if (options->links_statically)
        link_write_static_imports(writer->compilation, &writer->assembly);
    if (options->debug_information && writer->compilation->target->object_format == OBJECT_ELF)
        assembly_gdb_script(&writer->assembly, path_join(writer->arena, options->library_directory, "kiln-gdb.py"));
    image_write_contents(writer, end_of_code);
    if (writer->compilation->options->drops_il)
        image_warn_of_missing_code(writer);
    return true;
}

static bool assemble(Compilation *compilation, const Text *assembly, Error *error) {
    Codegen *codegen =
        codegen_start((CodegenOptions){compilation->target, compilation->cpu, .tier = TIER_QUICK}, error);
    const char *path = compilation_scratch(compilation, "image.o");
    ARRAY_PUSH(&compilation->arena, &compilation->objects, path);
    Text object = {0};
    bool is_done = codegen && codegen_assemble(codegen, assembly, &object, error) &&
                   file_write(path, text_bytes(&object), FILE_PLAIN, error);
    text_free(&object);
    return is_done;
}

bool write_image(Compilation *compilation, Error *error) {
    compilation_progress(compilation, "Writing types and metadata", 0, 0);
    Arena arena = {0};
    ImageWriter writer = {.compilation = compilation, .arena = &arena, .assembly.target = compilation->target};
    bool is_written = write_assembly(&writer, error);
    Text assembly = {0};
    assembly_finish(&writer.assembly, &assembly);
    Map *maps[] = {&writer.types.by_key,     &writer.methods.by_key, &writer.stubs.by_key,      &writer.statics.by_key,
                   &writer.literals.by_key,  &writer.lookups.by_key, &writer.field_data.by_key, &writer.counters.by_key,
                   &writer.own_entry_counts, &writer.keys,           &writer.interface_calls,   &writer.type_lists};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    arena_free(&arena);
    is_written = is_written && assemble(compilation, &assembly, error);
    text_free(&assembly);
    return is_written;
}
