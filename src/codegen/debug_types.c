#include "codegen/debug.h"

#include "codegen/debug_names.h"
#include "codegen/symbols.h"
#include "metadata/tables.h"

#include <inttypes.h>
#include <string.h>

enum { DW_TAG_STRUCTURE_TYPE = 0x13 };
enum { DW_ATE_BOOLEAN = 2, DW_ATE_FLOAT = 4, DW_ATE_SIGNED = 5, DW_ATE_UNSIGNED = 7, DW_ATE_UTF = 0x10 };
enum { DW_OP_CONSTU = 0x10, DW_OP_MINUS = 0x1C, DW_OP_DEREF_SIZE = 0x94, DW_OP_PUSH_OBJECT_ADDRESS = 0x97 };
/* A generic type's fields can lead to ever deeper instantiations. */
enum { DEEPEST_DEFINED = 5, DWARF_VERSION = 4, BITS = 8 };

#define NAMED(name) (name), strlen(name)

static void add_flag(const Unit *unit, const char *name, uint32_t value) {
    LLVMAddModuleFlag(unit->module, LLVMModuleFlagBehaviorWarning, NAMED(name),
                      LLVMValueAsMetadata(unit_int32(unit, value)));
}

Debug *debug_of(Unit *unit, const char *file) {
    if (unit->debug)
        return unit->debug;
    Debug *debug = unit->debug = memory_allocate(sizeof *debug);
    debug->unit = unit;
    debug->builder = LLVMCreateDIBuilder(unit->module);
    debug->file = LLVMDIBuilderCreateFile(debug->builder, NAMED(file), "", 0);
    debug->compile_unit =
        LLVMDIBuilderCreateCompileUnit(debug->builder, LLVMDWARFSourceLanguageC_plus_plus, debug->file, NAMED("kiln"),
                                       false, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    add_flag(unit, "Dwarf Version", DWARF_VERSION);
    add_flag(unit, "Debug Info Version", LLVMDebugMetadataVersion());
    return debug;
}

void debug_finish(Unit *unit) {
    Debug *debug = unit->debug;
    if (!debug)
        return;
    LLVMDIBuilderFinalize(debug->builder);
    LLVMDisposeDIBuilder(debug->builder);
    map_free(&debug->types);
    arena_free(&debug->arena);
    free(debug);
    unit->debug = NULL;
}

static LLVMDWARFTypeEncoding encoding_of(const Type *type) {
    static const uint8_t encodings[] = {
        [MD_ELEMENT_BOOLEAN] = DW_ATE_BOOLEAN, [MD_ELEMENT_CHAR] = DW_ATE_UTF,  [MD_ELEMENT_I1] = DW_ATE_SIGNED,
        [MD_ELEMENT_I2] = DW_ATE_SIGNED,       [MD_ELEMENT_I4] = DW_ATE_SIGNED, [MD_ELEMENT_I8] = DW_ATE_SIGNED,
        [MD_ELEMENT_R4] = DW_ATE_FLOAT,        [MD_ELEMENT_R8] = DW_ATE_FLOAT,  [MD_ELEMENT_I] = DW_ATE_SIGNED,
    };
    uint8_t encoding = type->element_type < COUNT_OF(encodings) ? encodings[type->element_type] : 0;
    return encoding ? encoding : DW_ATE_UNSIGNED;
}

static LLVMMetadataRef pointer_to(const Debug *debug, LLVMMetadataRef target) {
    return LLVMDIBuilderCreatePointerType(debug->builder, target, (uint64_t)TARGET_POINTER_SIZE * BITS, 0, 0, "", 0);
}

static LLVMMetadataRef enumeration(Debug *debug, Type *type, const char *name) {
    const MdImage *image = module_metadata(type->module);
    bool is_unsigned = encoding_of(type) != DW_ATE_SIGNED;
    uint32_t unused_bits = (sizeof(uint64_t) - type->value_size) * BITS;
    ARRAY(LLVMMetadataRef) members = {0};
    MD_EACH (field, md_fields(image, type->token)) {
        uint64_t bits;
        if (!md_constant_bits(image, field, type->value_size, &bits))
            continue;
        int64_t value = is_unsigned ? (int64_t)bits : (int64_t)(bits << unused_bits) >> unused_bits;
        const char *member = md_get_string(image, field, MD_FIELD_NAME);
        ARRAY_PUSH(&debug->arena, &members,
                   LLVMDIBuilderCreateEnumerator(debug->builder, NAMED(member), value, is_unsigned));
    }
    return LLVMDIBuilderCreateEnumerationType(debug->builder, NULL, NAMED(name), NULL, 0,
                                              (uint64_t)type->value_size * BITS, 0, members.items, members.count,
                                              debug_type(debug, type_enum_underlying(type)));
}

static LLVMMetadataRef declaration(Debug *debug, Type *type, const char *name) {
    ARRAY_PUSH(&debug->arena, &debug->declared, type);
    return LLVMDIBuilderCreateForwardDecl(debug->builder, DW_TAG_STRUCTURE_TYPE, NAMED(name), NULL, NULL, 0, 0, 0, 0,
                                          "", 0);
}

static LLVMMetadataRef definition(Debug *debug, Type *type);

/* gdb does not look for the definition of a member that is only declared, so a struct is defined wherever it is held.
 */
static LLVMMetadataRef held_type(Debug *debug, Type *type) {
    return type_is_struct(type) ? definition(debug, type) : debug_type(debug, type);
}

static LLVMMetadataRef make_type(Debug *debug, Type *type) {
    Error ignored;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_BYREF)
        return pointer_to(debug, debug_type(debug, type_element(type)));
    if (type->kind == TYPE_FUNCTION_POINTER)
        return pointer_to(debug, NULL);
    if (!type_load(type, &ignored) || type_is(type, KNOWN_VOID))
        return NULL;
    if (type->kind == TYPE_PLACEHOLDER || type_is(type, KNOWN_CANON))
        return debug_type(debug, loader_known(type_loader(type), KNOWN_OBJECT));
    const char *name = debug_type_name(&debug->arena, type);
    if (type->scalar == SCALAR_REFERENCE)
        return pointer_to(debug, declaration(debug, type, name));
    if (type_is_struct(type))
        return declaration(debug, type, name);
    if (type_has(type, TRAIT_ENUM)) {
        ARRAY_PUSH(&debug->arena, &debug->declared, type);
        return enumeration(debug, type, name);
    }
    return LLVMDIBuilderCreateBasicType(debug->builder, NAMED(name), (uint64_t)type->value_size * BITS,
                                        encoding_of(type), LLVMDIFlagZero);
}

LLVMMetadataRef debug_type(Debug *debug, Type *type) {
    LLVMMetadataRef known = map_get(&debug->types, POINTER_KEY(type));
    if (!known && (known = make_type(debug, type)))
        map_put(&debug->types, POINTER_KEY(type), known);
    return known;
}

typedef ARRAY(LLVMMetadataRef) Members;

static void add_member(Debug *debug, Members *members, const char *name, uint32_t offset, LLVMMetadataRef type) {
    ARRAY_PUSH(&debug->arena, members,
               LLVMDIBuilderCreateMemberType(debug->builder, NULL, NAMED(name), NULL, 0, 0, 0, (uint64_t)offset * BITS,
                                             LLVMDIFlagZero, type));
}

static LLVMMetadataRef array_of(Debug *debug, Type *element, LLVMMetadataRef range) {
    return LLVMDIBuilderCreateArrayType(debug->builder, 0, 0, held_type(debug, element), &range, 1);
}

/* The debugger reads the count from the object. The C interface can only make a range with a constant there, so that
 * operand is replaced; the constant is one that no other range has. */
static void add_elements(Debug *debug, Members *members, const char *name, uint32_t offset, Type *element) {
    LLVMContextRef context = debug->unit->context;
    uint64_t operations[] = {DW_OP_PUSH_OBJECT_ADDRESS, DW_OP_CONSTU,   offset - OBJECT_LENGTH_OFFSET, DW_OP_MINUS,
                             DW_OP_DEREF_SIZE,          sizeof(int32_t)};
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(debug->builder, 0, INT64_MAX);
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context, range), 0,
                                 LLVMDIBuilderCreateExpression(debug->builder, operations, COUNT_OF(operations)));
    add_member(debug, members, "Length", OBJECT_LENGTH_OFFSET,
               debug_type(debug, loader_known(type_loader(element), KNOWN_INT32)));
    add_member(debug, members, name, offset, array_of(debug, element, range));
}

/* An array of several dimensions has its lengths, and then all its elements in one row. */
static void add_array(Debug *debug, Members *members, Type *type) {
    add_elements(debug, members, "Items", type_array_data_offset(type), type_element(type));
    if (type->kind == TYPE_ARRAY)
        add_member(debug, members, "Lengths", ARRAY_DATA_OFFSET,
                   array_of(debug, loader_known(type_loader(type), KNOWN_INT32),
                            LLVMDIBuilderGetOrCreateSubrange(debug->builder, 0, type->number)));
}

/* With those of its ancestors, which come after them so that a field that hides another is found first. */
static void add_fields(Debug *debug, Members *members, Type *type) {
    for (Type *owner = type; owner; owner = owner->parent) {
        FieldList fields = type_fields(owner);
        for (Field *field = fields.items; field != fields.items + fields.count; field++) {
            Error ignored;
            if (field->storage == FIELD_INSTANCE && field_type(field, &ignored))
                add_member(debug, members, debug_field_name(&debug->arena, field_name(field)),
                           field->offset + (type_has(type, TRAIT_VALUE_TYPE) ? 0 : OBJECT_DATA_OFFSET),
                           held_type(debug, field->type));
        }
    }
}

static LLVMMetadataRef definition(Debug *debug, Type *type) {
    uint64_t key = POINTER_KEY(type) + 1; /* beside its entry as a variable's type */
    LLVMMetadataRef known = map_get(&debug->types, key);
    if (known)
        return known;
    Members members = {0};
    uint32_t size = type_is_struct(type) ? type->value_size : OBJECT_DATA_OFFSET + type->data_size;
    if (type_is(type, KNOWN_STRING)) {
        size = STRING_DATA_OFFSET;
        add_elements(debug, &members, "Chars", size, loader_known(type_loader(type), KNOWN_CHAR));
    } else if (type_is_array(type)) {
        size = type_array_data_offset(type);
        add_array(debug, &members, type);
    } else {
        add_fields(debug, &members, type);
    }
    const char *name = debug_type_name(&debug->arena, type);
    known = LLVMDIBuilderCreateStructType(debug->builder, NULL, NAMED(name), NULL, 0, (uint64_t)size * BITS, 0,
                                          LLVMDIFlagZero, NULL, members.items, members.count, 0, NULL, "", 0);
    map_put(&debug->types, key, known);
    return known;
}

static LLVMMetadataRef add_global(Debug *debug, const char *name, LLVMMetadataRef type) {
    return LLVMDIBuilderCreateGlobalVariableExpression(debug->builder, debug->compile_unit, NAMED(name), "", 0, NULL, 0,
                                                       type, false,
                                                       LLVMDIBuilderCreateExpression(debug->builder, NULL, 0), NULL, 0);
}

/* The C interface attaches only one variable to a global, so each has its own, which the assembler makes an alias. */
static void add_static(Debug *debug, Field *field) {
    const char *name = arena_format(&debug->arena, "%s.%s", debug_type_name(&debug->arena, field->owner),
                                    debug_field_name(&debug->arena, field_name(field)));
    Symbol statics = symbol_of_statics(field->owner);
    const char *alias = arena_format(&debug->arena, ".L%s.%x", statics.name, field->token);
    const char *directive = arena_format(&debug->arena, ".set %s,%s+%u", alias, statics.name, field->offset);
    LLVMAppendModuleInlineAsm(debug->unit->module, NAMED(directive));
    LLVMGlobalSetMetadata(unit_data(debug->unit, alias), LLVMGetMDKindIDInContext(debug->unit->context, NAMED("dbg")),
                          add_global(debug, name, held_type(debug, field->type)));
}

static void add_statics(Debug *debug, Type *type, Map *done) {
    if (type->module->is_framework || !map_mark(done, type))
        return;
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field != fields.items + fields.count; field++) {
        Error ignored;
        if (field->storage == FIELD_STATIC && field_type(field, &ignored))
            add_static(debug, field);
    }
}

static void add_function(Debug *debug, const IrFunction *function, Map *statics) {
    ARRAY_EACH (variable, &function->source->variables)
        debug_type(debug, variable->type);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                const IrValueInfo *operand = ir_value(function, instruction->operands[i]);
                if (operand->kind != VALUE_HANDLE || ir_handle_has_placeholder(operand->handle))
                    continue;
                if (operand->handle->kind == HANDLE_STATICS)
                    add_statics(debug, operand->handle->type, statics);
                else if (operand->handle->kind == HANDLE_TYPE && !type_has(operand->handle->type, TRAIT_OPEN))
                    debug_type(debug, operand->handle->type);
            }
        }
    }
}

/* LLVM keeps only the types that something has. The variable has no address, and its name lets kiln's script for gdb
 * find an object's type from the hash in its header. */
static void publish(Debug *debug, const Type *type, LLVMMetadataRef described) {
    add_global(debug, arena_format(&debug->arena, "kiln_type_%016" PRIx64, type->hash),
               type->scalar == SCALAR_REFERENCE ? pointer_to(debug, described) : described);
}

void debug_define_types(Unit *unit, Loader *loader, IrFunction *const *functions, uint32_t count) {
    Debug *debug = debug_of(unit, "types");
    for (KnownType known = KNOWN_BOOLEAN; known <= KNOWN_NATIVE_UINT; known++)
        publish(debug, loader_known(loader, known), debug_type(debug, loader_known(loader, known)));
    debug_type(debug, loader_known(loader, KNOWN_STRING));
    add_global(debug, "kiln_types", pointer_to(debug, NULL)); /* by which the script finds the others */
    Map statics = {0};
    for (uint32_t i = 0; i < count; i++)
        add_function(debug, functions[i], &statics);
    map_free(&statics);
    for (uint32_t i = 0; i < debug->declared.count; i++) {
        Type *type = debug->declared.items[i];
        if (type->depth <= DEEPEST_DEFINED)
            publish(debug, type, type_has(type, TRAIT_ENUM) ? debug_type(debug, type) : definition(debug, type));
    }
}
