/* TypeMapping: finds the attributes of one group in the entry assembly, and in those that such attributes name.
 * CoreLib builds the dictionaries, from callbacks that are given each attribute's first two strings. */
#include "corelib/reflection/internal.h"

#include "metadata/attribute.h"
#include "types/name.h"

BIND_METHOD(load_assembly, "System.Reflection.Assembly", "Load", "String");
BIND_METHOD(parse_name, "System.Reflection.Metadata.TypeName", "Parse", NULL);
BIND_METHOD(hash_name, "Internal.VersionResilientHashCode", "TypeHashCode", "TypeName");
BIND_FIELD(current_assembly, "System.Runtime.InteropServices.TypeMapLazyDictionary+CallbackContext", "_currAssembly");

/* CoreLib's ProcessAttributesCallbackArg. */
typedef struct MapEntry {
    const uint8_t *texts[2];
    int32_t sizes[2];
} MapEntry;

/* False to stop, having noted an exception in the context. */
typedef int32_t AddEntry(uint8_t *context, const MapEntry *entry);

typedef struct MapSearch {
    Type *group;
    AddEntry *add_external, *add_proxy; /* NULL for the map that is not wanted */
    uint8_t *context;                   /* on the caller's stack */
} MapSearch;

static bool is_in_group(const MapSearch *search, Module *module, MdToken attribute, const char *name) {
    const MdImage *image = module_metadata(module);
    if (!md_attribute_is(image, attribute, "System.Runtime.InteropServices", name))
        return false;
    MdToken token = md_get(image, attribute, MD_CUSTOM_ATTRIBUTE_CONSTRUCTOR);
    const Type *type = OR_THROW(resolve_method, module, token, (GenericContext){0})->owner;
    return type->argument_count == 1 && type->arguments[0] == search->group;
}

static Bytes read_name(MdReader *reader) {
    Bytes name = md_read_attribute_string(reader);
    if (reader->failed || !name.data)
        runtime_throw_new("System.Reflection.CustomAttributeFormatException", NULL);
    return name;
}

static bool add_entry(const MapSearch *search, Module *module, MdToken attribute) {
    AddEntry *add = is_in_group(search, module, attribute, "TypeMapAttribute`1")              ? search->add_external
                    : is_in_group(search, module, attribute, "TypeMapAssociationAttribute`1") ? search->add_proxy
                                                                                              : NULL;
    if (!add)
        return true;
    MdReader reader = md_attribute_arguments(module_metadata(module), attribute);
    Bytes key = read_name(&reader), value = read_name(&reader);
    *(Object **)(search->context + bound_field(&current_assembly)->offset) = runtime_assembly_object(module);
    return add(search->context, &(MapEntry){{key.data, value.data}, {(int32_t)key.size, (int32_t)value.size}});
}

static Module *load_target(Module *module, MdToken attribute) {
    MdReader reader = md_attribute_arguments(module_metadata(module), attribute);
    Object *(*load)(String *) = bound_entry(&load_assembly);
    return runtime_module_from_assembly(load(runtime_string_from_bytes(read_name(&reader))));
}

typedef ARRAY(Module *) Modules;

typedef struct MapWalk {
    MapSearch search;
    Modules modules;
} MapWalk;

static void add_module(Modules *modules, Module *module) {
    ARRAY_EACH (known, modules)
        if (*known == module)
            return;
    ARRAY_PUSH(NULL, modules, module);
}

static void walk_modules(void *context) {
    MapWalk *walk = context;
    for (uint32_t i = 0; i < walk->modules.count; i++) {
        Module *module = walk->modules.items[i];
        MD_EACH (attribute, md_custom_attributes(module_metadata(module), MD_THIS_ASSEMBLY)) {
            if (is_in_group(&walk->search, module, attribute, "TypeMapAssemblyTargetAttribute`1"))
                add_module(&walk->modules, load_target(module, attribute));
            else if (!add_entry(&walk->search, module, attribute))
                return;
        }
    }
}

void reflection_build_type_maps(QCALL_MODULE(module), QCALL_TYPE(group), AddEntry *add_external, AddEntry *add_proxy,
                                uint8_t *context) {
    MapWalk walk = {.search = {type_from_handle(group), add_external, add_proxy, context}};
    add_module(&walk.modules, module);
    Object *failure = runtime_try(walk_modules, &walk);
    ARRAY_FREE(&walk.modules);
    if (failure)
        runtime_throw(failure);
}

/* A proxy is filed under the hash of its source's name, and looked up by this, so the two must agree. */
int32_t reflection_hash_of_type_name(QCALL_TYPE(handle)) {
    Text text = {0};
    type_write_name(&text, type_from_handle(handle), NAME_NAMESPACE | NAME_FULL_INSTANTIATION);
    String *name = runtime_string_from_text(&text);
    struct {
        const uint16_t *start;
        int32_t length;
    } span = {name->characters, (int32_t)name->length};
    uint64_t no_options = 0;
    Object *parsed;
    runtime_invoke(bound_method(&parse_name), (void *[]){&span, &no_options}, (void *)&parsed);
    return ((int32_t (*)(Object *))bound_entry(&hash_name))(parsed);
}

// clang-format off
ENTRY_POINT_AREA(type_map,
    QCALL("TypeMapLazyDictionary_ProcessAttributes", reflection_build_type_maps),
    QCALL("VersionResilientHashCode_TypeHashCode", reflection_hash_of_type_name));
// clang-format on
