/* The files that an executable carries, and the Program that lists them. */
#include "aot/image/image.h"

#include "aot/image/bodies.h"
#include "aot/image/packing.h"
#include "metadata/strip.h"
#include "metadata/tables.h"
#include "metadata/writer.h"
#include "platform/file.h"
#include "runtime/runtime.h"

#include <string.h>

uint32_t image_module_index(const ImageWriter *writer, Module *module) {
    Compilation *compilation = writer->compilation;
    uint32_t index = assemblies_index(&compilation->assemblies, module);
    if (index == compilation->assemblies.count)
        assemblies_add(&compilation->assemblies, &compilation->loader, module);
    return index;
}

/* Returns its symbol, or NULL on failure. */
static const char *embed(ImageWriter *writer, Bytes packed, Error *error) {
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_FILES, PACKED_ALIGNMENT);
    const char *path = arena_format(writer->arena, "%s/file%s", writer->compilation->scratch_directory, symbol);
    assembly_file(&writer->assembly, path);
    return file_write(path, packed, FILE_PLAIN, error) ? symbol : NULL;
}

static const char *embed_file(ImageWriter *writer, const char *path, uint32_t chunk_shift, bool is_stored, size_t *size,
                              Error *error) {
    Bytes file;
    if (!file_map(path, &file, error))
        return NULL;
    PackedRanges stored = {&(PackedRange){0, file.size}, is_stored, 1};
    Bytes packed = packing_pack(writer->compilation, writer->arena, file, chunk_shift, &stored);
    file_unmap(file);
    *size = packed.size;
    return embed(writer, packed, error);
}

static PackedRange range_of_field(const MdImage *stripped, Field *field) {
    Bytes data;
    Error ignored;
    data = field_data(field, &data, &ignored) ? md_field_data(stripped, field->token, data.size) : (Bytes){0};
    ASSERT(data.data); /* the importer has read it */
    return (PackedRange){(size_t)(data.data - md_file_bytes(stripped).data), MAX(data.size, 1)};
}

static bool is_main_or_its_reference(ImageWriter *writer, const Module *module) {
    Module *main_module = writer->compilation->assemblies.items[0];
    Error ignored;
    MD_EACH (reference, md_all_rows(module_metadata(main_module), MD_TABLE_ASSEMBLY_REF))
        if (module_resolve_reference(main_module, reference, &ignored) == module)
            return true;
    return module == main_module;
}

/* So that a small program inflates next to nothing. */
static void store_start_up(ImageWriter *writer, const Module *source, const MdImage *stripped, PackedRanges *stored) {
    enum { SMALL_FILE = 96 << 10 };
    Bytes file = md_file_bytes(stripped);
    if (file.size <= SMALL_FILE && is_main_or_its_reference(writer, source))
        ARRAY_PUSH(writer->arena, stored, md_range_of(stripped, file));
    if (source != source->loader->corelib)
        return;
    Map types = {0};
    ARRAY_EACH (item, &writer->types.items) {
        Type *type = *item;
        if (type->module == source && type->kind == TYPE_NAMED && !type_has(type, TRAIT_VALUE_TYPE))
            map_put(&types, type->token, type);
    }
    packing_add_start_up_ranges(writer->arena, stripped, &types, stored);
    map_free(&types);
}

/* Compiled code reads field data in place, and the interpreter finds the same bytes through the metadata. */
static const char *embed_stripped(ImageWriter *writer, const Module *source, const MdImage *stripped, size_t *size,
                                  Error *error) {
    ARRAY(const IrHandle *) fields = {0};
    PackedRanges stored = {0};
    ARRAY_EACH (item, &writer->field_data.items) {
        const IrHandle *handle = *item;
        if (handle->field->owner->module != source)
            continue;
        ARRAY_PUSH(writer->arena, &fields, handle);
        ARRAY_PUSH(writer->arena, &stored, range_of_field(stripped, handle->field));
    }
    if (!source->is_framework) /* whose IL may read from one field on into the next */
        ARRAY_PUSH(writer->arena, &stored, md_field_data_range(stripped));
    bool is_corelib = source == source->loader->corelib;
    bool favours_start_up = writer->compilation->options->trimming != AOT_TRIM_FULL;
    if (favours_start_up)
        store_start_up(writer, source, stripped, &stored);
    Bytes packed = packing_pack(writer->compilation, writer->arena, md_file_bytes(stripped),
                                is_corelib && favours_start_up ? SMALL_CHUNK_SHIFT : LARGE_CHUNK_SHIFT, &stored);
    *size = packed.size;
    const char *symbol = embed(writer, packed, error);
    for (uint32_t i = 0; symbol && i < fields.count; i++)
        assembly_define_alias(&writer->assembly, symbol_of_handle(fields.items[i]).name, symbol,
                              pack_stored_offset(packed, stored.items[i].offset));
    return symbol;
}

static const char *embed_module(ImageWriter *writer, Module *source, size_t *size, Error *error) {
    Text file = {0};
    reduce_module(writer->compilation, source, &file);
    MdImage *stripped = md_open(text_bytes(&file), error);
    const char *symbol = stripped ? embed_stripped(writer, source, stripped, size, error) : NULL;
    md_close(stripped);
    text_free(&file);
    return symbol;
}

/* With the PDB beside it, from which stack traces take file names and lines. */
static bool write_module(ImageWriter *writer, Module *source, Error *error) {
    Assembly *assembly = &writer->assembly;
    Module *module = ARENA_NEW(writer->arena, Module); /* with its padding cleared */
    module->hash = source->hash;
    module->is_framework = source->is_framework;
    module->is_packed = true;
    const char *bytes = embed_module(writer, source, &module->bytes.size, error);
    const char *pdb = path_symbols(writer->arena, source->path), *symbols = NULL;
    if (!bytes || (file_size(pdb) &&
                   !(symbols = embed_file(writer, pdb, LARGE_CHUNK_SHIFT, false, &module->symbols.size, error))))
        return false;
    const Pointer pointers[] = {
        {offsetof(Module, loader), "runtime_loader", 0},
        {offsetof(Module, name), assembly_string(assembly, source->name), 0},
        {offsetof(Module, culture), assembly_string(assembly, source->culture), 0},
        {offsetof(Module, bytes.data), bytes, 0},
        {offsetof(Module, symbols.data), symbols, 0},
    };
    ARRAY_PUSH(writer->arena, &writer->files, (ContentItem){CONTENT_ASSEMBLY, source->name, "", module->bytes.size});
    if (symbols)
        ARRAY_PUSH(writer->arena, &writer->files,
                   (ContentItem){CONTENT_SYMBOLS, source->name, "", module->symbols.size});
    assembly_struct(assembly, module, sizeof *module, pointers, COUNT_OF(pointers));
    return true;
}

/* P/Invokes name "libSystem.Native" for the file "libSystem.Native.so". */
static bool imports(Module *module, const char *stem) {
    const MdImage *metadata = module_metadata(module);
    MD_EACH (reference, md_all_rows(metadata, MD_TABLE_MODULE_REF)) {
        const char *name = md_get_string(metadata, reference, MD_MODULE_REF_NAME);
        if (!strcmp(name, stem) || (!strncmp(stem, "lib", 3) && !strcmp(name, stem + 3)))
            return true;
    }
    return false;
}

static bool is_imported(const ImageWriter *writer, const char *stem) {
    ARRAY_EACH (module, &writer->compilation->assemblies)
        if (imports(*module, stem))
            return true;
    return false;
}

/* The framework's shims are embedded, and the application's own libraries lie beside the executable. Those that
 * CoreLib imports are loaded by nearly every program, and so are not compressed. */
static const char *write_native_libraries(ImageWriter *writer, uint32_t *count, Error *error) {
    Assembly *assembly = &writer->assembly;
    const char *symbol = assembly_define_local(assembly, SECTION_DATA, _Alignof(NativeLibrary));
    ARRAY_EACH (file, &writer->compilation->project->native_libraries) {
        const char *stem = path_stem(writer->arena, file->name), *bytes = NULL;
        if (file->is_framework && !is_imported(writer, stem))
            continue;
        NativeLibrary library = {0};
        bool is_stored = writer->compilation->options->trimming != AOT_TRIM_FULL &&
                         imports(writer->compilation->loader.loader.corelib, stem);
        bool is_loose = file->is_framework && writer->compilation->target->system != SYSTEM_LINUX;
        if (is_loose)
            ARRAY_PUSH(&writer->compilation->arena, &writer->compilation->loose_shims, *file);
        if (file->is_framework && !is_loose && !writer->compilation->options->links_statically &&
            !(bytes = embed_file(writer, file->path, WHOLE_FILE_CHUNK_SHIFT, is_stored, &library.packed.size, error)))
            return NULL;
        const Pointer pointers[] = {
            {offsetof(NativeLibrary, name), assembly_string(assembly, path_name(file->name)), 0},
            {offsetof(NativeLibrary, packed.data), bytes, 0},
        };
        assembly_struct(assembly, &library, sizeof library, pointers, COUNT_OF(pointers));
        if (bytes)
            ARRAY_PUSH(writer->arena, &writer->files,
                       (ContentItem){CONTENT_LIBRARY, file->name, "", library.packed.size});
        ++*count;
    }
    return symbol;
}

static const char *write_trimmed_names(ImageWriter *writer) {
    const Compilation *compilation = writer->compilation;
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_FILES, 1);
    for (uint32_t i = 0; i < compilation->project->assemblies.count; i++) {
        const Module *module = &compilation->loader.modules[i];
        if (!module->culture && assemblies_index(&compilation->assemblies, module) == compilation->assemblies.count)
            assembly_bytes(&writer->assembly, SECTION_FILES, module->name, strlen(module->name) + 1);
    }
    assembly_zeros(&writer->assembly, SECTION_FILES, 1);
    return symbol;
}

static const char *write_settings(ImageWriter *writer) {
    Assembly *assembly = &writer->assembly;
    const char *symbol = assembly_define_local(assembly, SECTION_DATA, _Alignof(Setting));
    ARRAY_EACH (setting, &writer->compilation->project->settings) {
        const Pointer pointers[] = {
            {offsetof(Setting, name), assembly_string(assembly, setting->name), 0},
            {offsetof(Setting, value), assembly_string(assembly, setting->value), 0},
        };
        assembly_struct(assembly, &(Setting){0}, sizeof(Setting), pointers, COUNT_OF(pointers));
    }
    return symbol;
}

bool image_write_program(ImageWriter *writer, const char *image_symbol, Error *error) {
    const AssemblyList *assemblies = &writer->compilation->assemblies;
    ARRAY_EACH (handle, &writer->field_data.items)
        image_module_index(writer, ((const IrHandle *)*handle)->field->owner->module);
    assembly_define(&writer->assembly, SECTION_DATA, IMAGE_MODULES_SYMBOL, _Alignof(Module));
    ARRAY_EACH (module, assemblies)
        if (!write_module(writer, *module, error))
            return false;
    Program *program = ARENA_NEW(writer->arena, Program);
    program->module_count = assemblies->count;
    program->may_lack_members = writer->compilation->may_lack_members;
    program->setting_count = writer->compilation->project->settings.count;
    const char *libraries = write_native_libraries(writer, &program->native_library_count, error);
    if (!libraries)
        return false;
    const Pointer pointers[] = {
        {offsetof(Program, modules), IMAGE_MODULES_SYMBOL, 0},
        {offsetof(Program, native_libraries), libraries, 0},
        {offsetof(Program, settings), write_settings(writer), 0},
        {offsetof(Program, image), image_symbol, 0},
        {offsetof(Program, trimmed_names), write_trimmed_names(writer), 0},
    };
    assembly_define(&writer->assembly, SECTION_DATA, "kiln_program", _Alignof(Program));
    assembly_struct(&writer->assembly, program, sizeof *program, pointers, COUNT_OF(pointers));
    return true;
}
