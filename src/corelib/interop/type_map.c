/* TypeMapping: finds the assembly attributes that make up a group's maps, and hands their type names to CoreLib. */
#include "corelib/corelib.h"
#include "metadata/attribute.h"
#include "runtime/binding.h"
#include "runtime/exception.h"
#include "runtime/method.h"
#include "runtime/reflection_objects.h"
#include "types/name.h"

#define INTEROP_NAMESPACE "System.Runtime.InteropServices"

BIND_FIELD(assembly_field, INTEROP_NAMESPACE ".TypeMapLazyDictionary+CallbackContext", "_currAssembly");
BIND_METHOD(load_assembly, "System.Reflection.Assembly", "Load", "String");
BIND_METHOD(parse_name, "System.Reflection.Metadata.TypeNameParser", "Parse", NULL);
BIND_METHOD(hash_name, "Internal.VersionResilientHashCode", "TypeHashCode", "TypeName");

/* CoreLib's ProcessAttributesCallbackArg. */
typedef struct NamePair {
    const uint8_t *first, *second;
    int32_t first_size, second_size;
} NamePair;

/* An UnmanagedCallersOnly method. It returns false when it has kept an exception in the context. */
typedef int32_t AddEntry(void *context, const NamePair *names);

typedef struct Scan {
    Type *group;
    AddEntry *add_external, *add_proxy; /* either may be NULL */
    uint8_t *context;
    Array *modules; /* those found so far; an object, so that a throw leaks nothing */
} Scan;

static bool is_of_group(const Scan *scan, Module *module, MdToken attribute, const char *name) {
    const MdImage *image = module_metadata(module);
    if (!md_attribute_is(image, attribute, INTEROP_NAMESPACE, name))
        return false;
    MdToken token = md_get(image, attribute, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    const Type *type = OR_THROW(resolve_method, module, token, (GenericContext){0})->owner;
    return type->argument_count == 1 && type->arguments[0] == scan->group;
}

static Bytes read_name(MdReader *reader) {
    Bytes name = md_read_attribute_string(reader);
    if (reader->failed || !name.data)
        runtime_throw_new("System.BadImageFormatException", NULL);
    return name;
}

static bool add_entries(const Scan *scan, Module *module, const char *attribute_name, AddEntry *add) {
    const MdImage *image = module_metadata(module);
    MD_EACH (attribute, md_custom_attributes(image, md_token(MD_TABLE_ASSEMBLY, 1))) {
        if (!add || !is_of_group(scan, module, attribute, attribute_name))
            continue;
        MdReader reader = md_attribute_arguments(image, attribute);
        Bytes first = read_name(&reader), second = read_name(&reader);
        if (!add(scan->context, &(NamePair){first.data, second.data, (int32_t)first.size, (int32_t)second.size}))
            return false;
    }
    return true;
}

static Module **modules_of(const Scan *scan) {
    return array_data(scan->modules);
}

static void add_module(Scan *scan, Module *module) {
    uint32_t count = scan->modules ? scan->modules->length : 0;
    for (uint32_t i = 0; i < count; i++)
        if (modules_of(scan)[i] == module)
            return;
    Array *longer = runtime_new_vector_of(runtime_known(KNOWN_NATIVE_INT), count + 1);
    for (uint32_t i = 0; i <= count; i++)
        ((Module **)array_data(longer))[i] = i < count ? modules_of(scan)[i] : module;
    scan->modules = longer;
}

static void add_targets(Scan *scan, Module *module) {
    const MdImage *image = module_metadata(module);
    MD_EACH (attribute, md_custom_attributes(image, md_token(MD_TABLE_ASSEMBLY, 1))) {
        if (!is_of_group(scan, module, attribute, "TypeMapAssemblyTargetAttribute`1"))
            continue;
        MdReader reader = md_attribute_arguments(image, attribute);
        Bytes name = read_name(&reader);
        Text text = {0};
        text_append_bytes(&text, name.data, name.size);
        Object *(*load)(String *) = bound_entry(&load_assembly);
        add_module(scan, runtime_module_from_assembly(load(runtime_string_from_text(&text))));
    }
}

void corelib_read_type_maps(QCALL_MODULE(start), QCALL_TYPE(group), AddEntry *add_external, AddEntry *add_proxy,
                            uint8_t *context) {
    Scan scan = {type_from_handle(group), add_external, add_proxy, context, NULL};
    add_module(&scan, start);
    for (uint32_t i = 0; i < scan.modules->length; i++) {
        Module *module = modules_of(&scan)[i];
        gc_store(context + bound_field(&assembly_field)->offset, runtime_assembly_object(module));
        add_targets(&scan, module);
        if (!add_entries(&scan, module, "TypeMapAttribute`1", add_external) ||
            !add_entries(&scan, module, "TypeMapAssociationAttribute`1", add_proxy))
            return;
    }
}

/* A proxy map is filled by the hashes of names and searched by those of types, so CoreLib makes both. */
int32_t corelib_type_hash(QCALL_TYPE(handle)) {
    Text text = {0};
    type_write_name(&text, type_from_handle(handle), NAME_NAMESPACE);
    const String *name = runtime_string_from_text(&text);
    struct {
        const uint16_t *characters;
        int64_t length;
    } span = {name->characters, name->length};
    bool must_succeed = false;
    uint64_t no_options[2] = {0};
    Object *parsed;
    runtime_invoke(bound_method(&parse_name), (void *[]){&span, &must_succeed, no_options}, (void *)&parsed);
    return parsed ? ((int32_t (*)(Object *))bound_entry(&hash_name))(parsed) : 0;
}

// clang-format off
ENTRY_POINT_AREA(type_map,
    QCALL("TypeMapLazyDictionary_ProcessAttributes", corelib_read_type_maps),
    QCALL("VersionResilientHashCode_TypeHashCode", corelib_type_hash));
// clang-format on
