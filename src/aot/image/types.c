/* Prebuilt Types and Methods: copies of the compiler's own, in the state that the runtime's loader would give them. */
#include "aot/image/image.h"

#include "runtime/runtime.h"
#include "types/dispatch.h"
#include "types/sharing.h"

static const char *keep(ImageWriter *writer, Symbol symbol) {
    return arena_string(&writer->assembly.arena, symbol.name);
}

static const char *type_name(ImageWriter *writer, const Type *type) {
    return type ? keep(writer, symbol_of_type(type)) : NULL;
}

static const char *part_name(ImageWriter *writer, const Type *type, const char *part) {
    return arena_format(&writer->assembly.arena, "%s.%s", symbol_of_type(type).name, part);
}

static const char *write_type_list(ImageWriter *writer, TypeList types) {
    if (!types.count)
        return NULL;
    uint64_t hash = types.count;
    ARRAY_EACH (type, &types)
        hash = hash_combine(hash, (*type)->hash);
    const char *symbol = map_get(&writer->type_lists, hash);
    if (symbol)
        return symbol;
    symbol = assembly_define_local(&writer->assembly, SECTION_DATA, sizeof(Type *));
    map_put(&writer->type_lists, hash, (void *)symbol);
    for (uint32_t i = 0; i < types.count; i++)
        assembly_pointer(&writer->assembly, symbol_of_type(types.items[i]).name, 0);
    return symbol;
}

static const char *write_reference_offsets(ImageWriter *writer, const Type *type) {
    if (!type->reference_count)
        return NULL;
    const char *symbol = assembly_define_local(&writer->assembly, SECTION_CONSTANTS, sizeof(uint32_t));
    assembly_bytes(&writer->assembly, SECTION_CONSTANTS, type->reference_offsets,
                   type->reference_count * sizeof(uint32_t));
    return symbol;
}

static bool has_vtable(const Type *type) {
    return type->slot_count && !type_has(type, TRAIT_INTERFACE | TRAIT_OPEN);
}

/* The type whose vtable `type` uses, or NULL for the blank one. Arrays override nothing. */
static const Type *vtable_owner(const ImageWriter *writer, const Type *type) {
    if (type_is_array(type))
        return type->parent;
    bool has_objects = map_is_marked(&writer->compilation->constructed, type->canonical) || type_is(type, KNOWN_ARRAY);
    return has_objects ? type->canonical : NULL;
}

static const char *vtable_name(ImageWriter *writer, const Type *type) {
    const Type *owner = vtable_owner(writer, type);
    return owner ? part_name(writer, owner, "vtable") : IMAGE_BLANK_VTABLE_SYMBOL;
}

static void write_vtable(ImageWriter *writer, Type *type) {
    assembly_define(&writer->assembly, SECTION_DATA, vtable_name(writer, type), sizeof(void *));
    for (uint32_t slot = 0; slot < type->slot_count; slot++) {
        Error ignored;
        Method *method = image_compiled_for_object(writer, type_slot_method(type, slot, &ignored));
        assembly_pointer(&writer->assembly,
                         method ? symbol_of_code(method).name
                                : arena_format(&writer->assembly.arena, IMAGE_SLOT_STUB_FORMAT, slot),
                         0);
    }
}

/* A type with no entries of its own uses its parent's dictionary. */
static const Type *dictionary_owner(const ImageWriter *writer, const Type *type) {
    while (type && image_type_dictionary_size(writer, type) == image_type_dictionary_size(writer, type->parent))
        type = type->parent;
    return type;
}

static void write_statics(ImageWriter *writer, Type *type) {
    Error error;
    const StaticsLayout *layout = type_statics_layout(type, &error);
    ASSERT(layout); /* the importer resolved one of these fields */
    Section section = layout->holds_references ? SECTION_ROOTS : layout->initial.size ? SECTION_DATA : SECTION_ZEROS;
    assembly_define(&writer->assembly, section, symbol_of_statics(type).name, layout->size > 8 ? 16 : 8);
    assembly_bytes(&writer->assembly, section, layout->initial.data, layout->initial.size);
    assembly_zeros(&writer->assembly, section, align_up(MAX(layout->size, 1), 8) - layout->initial.size);
}

static Pointer element_or_instantiation(ImageWriter *writer, Type *type) {
    Pointer pointer = {offsetof(Type, element_handle), NULL, 0};
    if (type_is_array(type)) {
        pointer.symbol = type_name(writer, type_element(type));
        pointer.addend = (size_t)((uint8_t *)type->element_handle - (uint8_t *)type_element(type));
    } else if (type->per_instantiation) {
        ASSERT(type->per_instantiation == &type->arguments);
        pointer.symbol = type_name(writer, type);
        pointer.addend = offsetof(Type, arguments);
    }
    return pointer;
}

static void write_type(ImageWriter *writer, Type *type) {
    if (has_vtable(type) && vtable_owner(writer, type) == type)
        write_vtable(writer, type);
    const Type *dictionary = dictionary_owner(writer, type);
    if (dictionary == type) {
        assembly_define(&writer->assembly, SECTION_ZEROS, part_name(writer, type, "dictionary"), sizeof(void *));
        assembly_zeros(&writer->assembly, SECTION_ZEROS, image_type_dictionary_size(writer, type) * sizeof(void *));
    }
    bool has_statics = map_get(&writer->statics.by_key, POINTER_KEY(type)) != NULL;
    if (has_statics)
        write_statics(writer, type);

    const char *self = type_name(writer, type);
    size_t module = image_module_index(writer, type->module) * sizeof(Module);
    ARRAY(Pointer) pointers = {0};
    Arena *arena = &writer->assembly.arena;
#define POINT(member, ...) ARRAY_PUSH(arena, &pointers, (Pointer){.offset = offsetof(Type, member), __VA_ARGS__})
    POINT(parent, .symbol = type_name(writer, type->parent));
    POINT(vtable, .symbol = has_vtable(type) ? vtable_name(writer, type) : NULL);
    POINT(auxiliary_pointer, .symbol = self, .addend = offsetof(Type, auxiliary));
    POINT(dispatch, .symbol = "runtime_empty_dispatch_table");
    ARRAY_PUSH(arena, &pointers, element_or_instantiation(writer, type));
    if (!type_has(type, TRAIT_NULLABLE))
        POINT(interfaces, .symbol = write_type_list(writer, type_interfaces(type)));
    POINT(module, .symbol = IMAGE_MODULES_SYMBOL, .addend = module);
    POINT(arguments, .symbol = write_type_list(writer, (TypeList){type->arguments, type->argument_count}));
    POINT(reference_offsets, .symbol = write_reference_offsets(writer, type));
    POINT(canonical, .symbol = type_name(writer, type->canonical));
    POINT(details, .symbol = NULL);
    POINT(dictionary, .symbol = dictionary ? part_name(writer, dictionary, "dictionary") : NULL);
    POINT(statics, .symbol = has_statics ? keep(writer, symbol_of_statics(type)) : NULL);
    POINT(auxiliary.module, .symbol = IMAGE_MODULES_SYMBOL, .addend = module);
#undef POINT
    type->dictionary_size = image_type_dictionary_size(writer, type);
    assembly_define(&writer->assembly, SECTION_DATA, self, _Alignof(Type));
    assembly_struct(&writer->assembly, type, sizeof *type, pointers.items, pointers.count);
}

void image_write_types(ImageWriter *writer) {
    ARRAY_EACH (type, &writer->types.items)
        write_type(writer, *type);
}

static void write_method(ImageWriter *writer, Method *method) {
    method->dictionary_size = image_method_dictionary_size(writer, method);
    const char *dictionary = NULL;
    if (method->dictionary_size) {
        dictionary = assembly_define_local(&writer->assembly, SECTION_ZEROS, sizeof(void *));
        assembly_zeros(&writer->assembly, SECTION_ZEROS, method->dictionary_size * sizeof(void *));
    }
    const Pointer pointers[] = {
        {offsetof(Method, owner), type_name(writer, method->owner), 0},
        {offsetof(Method, arguments), write_type_list(writer, (TypeList){method->arguments, method->argument_count}),
         0},
        {offsetof(Method, details), NULL, 0},
        {offsetof(Method, dictionary), dictionary, 0},
    };
    assembly_define(&writer->assembly, SECTION_DATA, symbol_of_method(method).name, _Alignof(Method));
    assembly_struct(&writer->assembly, method, sizeof *method, pointers, COUNT_OF(pointers));
}

void image_write_methods(ImageWriter *writer) {
    ARRAY_EACH (method, &writer->methods.items)
        write_method(writer, *method);
}
