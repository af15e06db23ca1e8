/* The files that an executable carries, and the Program that lists them. */
#include "aot/image.h"

#include "metadata/signature.h"
#include "metadata/strip.h"
#include "metadata/tables.h"
#include "platform/file.h"
#include "runtime/runtime.h"

#include <string.h>

static void add_module(ImageWriter *writer, Module *module) {
    EmbeddedModule *embedded = ARENA_NEW(writer->arena, EmbeddedModule);
    *embedded = (EmbeddedModule){.source = module, .index = writer->modules.items.count};
    collection_add(writer->arena, &writer->modules, POINTER_KEY(module), embedded);
}

const EmbeddedModule *image_module(const ImageWriter *writer, const Module *module) {
    const EmbeddedModule *embedded = map_get(&writer->modules.by_key, POINTER_KEY(module));
    ASSERT(embedded);
    return embedded;
}

static bool takes_string_first(const MdImage *metadata, MdToken member) {
    MdReader reader = md_reader(md_get_blob(metadata, member, MD_MEMBER_REF_SIGNATURE));
    MdMethodHeader header;
    return md_read_method_header(&reader, &header) && md_skip_type(&reader) && md_peek_u8(&reader) == MD_ELEMENT_STRING;
}

/* Whether the assembly can ask for another that is not known until it runs, and that may need any of the framework. */
static bool loads_by_name(const MdImage *metadata) {
    static const struct {
        const char *type;
        const char *method;
    } loaders[] = {
        {"Type", "GetType"},
        {"Assembly", "Load"},
        {"AppDomain", "Load"},
        {"Assembly", "LoadFrom"},
        {"Assembly", "LoadFile"},
        {"Assembly", "UnsafeLoadFrom"},
        {"Assembly", "LoadWithPartialName"},
        {"AppDomain", "ExecuteAssembly"},
        {"AppDomain", "ExecuteAssemblyByName"},
        {"AppDomain", "CreateInstance"},
        {"AppDomain", "CreateInstanceAndUnwrap"},
        {"AppDomain", "CreateInstanceFrom"},
        {"AppDomain", "CreateInstanceFromAndUnwrap"},
        {"Activator", "CreateInstanceFrom"},
        {"AssemblyLoadContext", "LoadFromAssemblyName"},
        {"AssemblyLoadContext", "LoadFromAssemblyPath"},
        {"AssemblyLoadContext", "LoadFromNativeImagePath"},
        {"AssemblyLoadContext", "LoadFromStream"},
        {"AssemblyDependencyResolver", ".ctor"}, /* which kiln serves with System.Text.Json */
    };
    MD_EACH (member, md_all_rows(metadata, MD_TABLE_MEMBER_REF)) {
        const char *type = md_type_name(metadata, md_get(metadata, member, MD_MEMBER_REF_CLASS)).name;
        const char *method = md_get_string(metadata, member, MD_MEMBER_REF_NAME);
        for (size_t i = 0; i < COUNT_OF(loaders); i++)
            if (!strcmp(type, loaders[i].type) && !strcmp(method, loaders[i].method))
                return true;
        /* Its other overloads, which most programs use, take a type. */
        if (!strcmp(type, "Activator") && !strcmp(method, "CreateInstance") && takes_string_first(metadata, member))
            return true;
    }
    return false;
}

/* All of the application, and as much of the framework as that can lead to. */
static void choose_modules(ImageWriter *writer) {
    ProjectLoader *loader = &writer->compilation->loader;
    uint32_t count = writer->compilation->project->assemblies.count;
    Error ignored;
    bool keeps_all = writer->compilation->options->keeps_framework;
    for (uint32_t i = 0; i < count; i++) {
        Module *module = &loader->modules[i];
        if ((i == 0 || !module->is_framework) && module_open(module, &ignored)) {
            add_module(writer, module);
            keeps_all = keeps_all || loads_by_name(module_metadata(module));
        }
    }
    add_module(writer, loader->loader.corelib);
    for (uint32_t i = 0; keeps_all && i < count; i++)
        if (module_open(&loader->modules[i], &ignored))
            add_module(writer, &loader->modules[i]);
    /* --keep and UnsafeAccessorType name assemblies that nothing refers to. */
    for (uint32_t i = 0; i < count; i++)
        if (loader->modules[i].details && module_open(&loader->modules[i], &ignored))
            add_module(writer, &loader->modules[i]);
    for (uint32_t i = 0; i < writer->modules.items.count; i++) {
        Module *module = ((EmbeddedModule *)writer->modules.items.items[i])->source;
        MD_EACH (reference, md_all_rows(module_metadata(module), MD_TABLE_ASSEMBLY_REF)) {
            Module *referenced = module_resolve_reference(module, reference, &ignored);
            if (referenced)
                add_module(writer, referenced);
        }
    }
}

static const char *embed_file(ImageWriter *writer, const char *path) {
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_FILES, MD_STRIP_ALIGNMENT);
    assembly_file(&writer->assembly, path);
    return symbol;
}

static bool embed_module(ImageWriter *writer, EmbeddedModule *module, Error *error) {
    Text stripped = {0};
    md_strip(module_metadata(module->source), &stripped);
    module->stripped = (Bytes){arena_copy(writer->arena, stripped.data, stripped.size), stripped.size};
    text_free(&stripped);
    const char *path = arena_format(writer->arena, "%s/%u.dll", writer->compilation->scratch_directory, module->index);
    module->symbol = embed_file(writer, path);
    return file_write(path, module->stripped, FILE_PLAIN, error);
}

bool image_embed_modules(ImageWriter *writer, Error *error) {
    choose_modules(writer);
    ARRAY_EACH (module, &writer->modules.items)
        if (!embed_module(writer, *module, error))
            return false;
    return true;
}

/* Stack traces take file names and lines from it. NULL when the assembly has none beside it. */
static const char *embed_symbols(ImageWriter *writer, const Module *source, Bytes *symbols) {
    const char *name = arena_format(writer->arena, "%s.pdb", path_stem(writer->arena, source->path));
    const char *path = path_join(writer->arena, path_directory(writer->arena, source->path), name);
    symbols->size = file_size(path);
    return symbols->size ? embed_file(writer, path) : NULL;
}

static void write_modules(ImageWriter *writer) {
    Assembly *assembly = &writer->assembly;
    assembly_define(assembly, SECTION_DATA, IMAGE_MODULES_SYMBOL, _Alignof(Module));
    ARRAY_EACH (item, &writer->modules.items) {
        const EmbeddedModule *embedded = *item;
        const Module *source = embedded->source;
        Module *module = ARENA_NEW(writer->arena, Module); /* with its padding cleared */
        module->bytes.size = embedded->stripped.size;
        module->hash = source->hash;
        module->is_framework = source->is_framework;
        const Pointer pointers[] = {
            {offsetof(Module, loader), "runtime_loader", 0},
            {offsetof(Module, name), assembly_string(assembly, source->name), 0},
            {offsetof(Module, culture), assembly_string(assembly, source->culture), 0},
            {offsetof(Module, bytes.data), embedded->symbol, 0},
            {offsetof(Module, symbols.data), embed_symbols(writer, source, &module->symbols), 0},
        };
        assembly_struct(assembly, module, sizeof *module, pointers, COUNT_OF(pointers));
    }
}

/* P/Invokes name "libSystem.Native" for the file "libSystem.Native.so". */
static bool is_imported(const ImageWriter *writer, const ProjectFile *library) {
    const char *stem = path_stem(writer->arena, library->name);
    ARRAY_EACH (item, &writer->modules.items) {
        const MdImage *metadata = module_metadata(((const EmbeddedModule *)*item)->source);
        MD_EACH (reference, md_all_rows(metadata, MD_TABLE_MODULE_REF)) {
            const char *name = md_get_string(metadata, reference, MD_MODULE_REF_NAME);
            if (!strcmp(name, stem) || (!strncmp(stem, "lib", 3) && !strcmp(name, stem + 3)))
                return true;
        }
    }
    return false;
}

/* The framework's shims are embedded, and the application's own libraries lie beside the executable. */
static const char *write_native_libraries(ImageWriter *writer, uint32_t *count) {
    Assembly *assembly = &writer->assembly;
    const char *symbol = assembly_define_local(assembly, SECTION_DATA, _Alignof(NativeLibrary));
    ARRAY_EACH (file, &writer->compilation->project->native_libraries) {
        if (file->is_framework && !is_imported(writer, file))
            continue;
        NativeLibrary library = {.bytes.size = file->is_framework ? file_size(file->path) : 0};
        const Pointer pointers[] = {
            {offsetof(NativeLibrary, name), assembly_string(assembly, path_name(file->name)), 0},
            {offsetof(NativeLibrary, bytes.data), file->is_framework ? embed_file(writer, file->path) : NULL, 0},
        };
        assembly_struct(assembly, &library, sizeof library, pointers, COUNT_OF(pointers));
        ++*count;
    }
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

void image_write_program(ImageWriter *writer, const char *image_symbol) {
    write_modules(writer);
    Program *program = ARENA_NEW(writer->arena, Program);
    program->module_count = writer->modules.items.count;
    program->setting_count = writer->compilation->project->settings.count;
    const char *libraries = write_native_libraries(writer, &program->native_library_count);
    const Pointer pointers[] = {
        {offsetof(Program, modules), IMAGE_MODULES_SYMBOL, 0},
        {offsetof(Program, native_libraries), libraries, 0},
        {offsetof(Program, settings), write_settings(writer), 0},
        {offsetof(Program, image), image_symbol, 0},
    };
    assembly_define(&writer->assembly, SECTION_DATA, "kiln_program", _Alignof(Program));
    assembly_struct(&writer->assembly, program, sizeof *program, pointers, COUNT_OF(pointers));
}
