/* Scalar replacement of slots, and of objects that never leave the function.
 *
 * Memory qualifies when its address is only loaded from, stored to, copied and cleared, at constant offsets. An object
 * is the result of an IR_NEW, a temporary; since moving it into a variable disqualifies it, only the latest object of
 * each IR_NEW can be reached, and so it is no different from a slot.
 *
 * The memory is cut wherever an access starts or ends, and each piece becomes a variable. An access that covers
 * several pieces, as when a struct travels in a word, packs or unpacks them. A piece narrower than its register leaves
 * the upper bits undefined. */
#include "opt/knowledge.h"
#include "opt/leaves.h"
#include "opt/passes.h"

enum { LARGEST_SPLIT = 128, MOST_LEAVES_WHEN_COLD = 4 };

typedef struct Memory {
    uint32_t start, end; /* of the bytes that may be accessed */
    bool escapes;
    bool is_read;
    bool is_too_large;
    /* By offset. These are made on the first access. */
    struct Byte {
        bool starts_piece;
        bool is_accessed;
        uint8_t scalar; /* of an access that starts here, preferring one that the collector must see */
        IrValue piece;
    } *bytes;
} Memory;

typedef struct Place {
    Memory *memory; /* NULL for any other address */
    int64_t offset;
} Place;

typedef struct Splitter {
    Arena *arena;
    IrFunction *function;
    IrBuilder builder;
    uint32_t leaf_limit;
    Place *places; /* by value */
    uint32_t place_count;
    ARRAY(Memory *) memories;
} Splitter;

static Memory *add_memory(Splitter *splitter, IrValue address, uint32_t start, uint32_t end) {
    Memory *memory = ARENA_NEW(splitter->arena, Memory);
    *memory = (Memory){.start = start, .end = end, .is_too_large = end > LARGEST_SPLIT};
    ARRAY_PUSH(splitter->arena, &splitter->memories, memory);
    splitter->places[address].memory = memory;
    return memory;
}

static Place place_of(Splitter *splitter, IrValue value) {
    if (value >= splitter->place_count)
        return (Place){0};
    const IrValueInfo *info = ir_value(splitter->function, value);
    if (info->kind == VALUE_SLOT && !splitter->places[value].memory)
        add_memory(splitter, value, 0, info->slot.size)->escapes = info->slot.is_pinned;
    return splitter->places[value];
}

/* False when the range is not to be cut into pieces. */
static bool note_range(Splitter *splitter, Place place, uint32_t size) {
    Memory *memory = place.memory;
    memory->escapes |= place.offset < memory->start || place.offset + size > memory->end;
    if (memory->escapes || memory->is_too_large)
        return false;
    if (!memory->bytes)
        memory->bytes = ARENA_ARRAY(splitter->arena, struct Byte, memory->end + 1);
    memory->bytes[place.offset].starts_piece = memory->bytes[place.offset + size].starts_piece = true;
    return true;
}

static void note_access(Splitter *splitter, Place place, int32_t offset, Scalar scalar) {
    place.offset += offset;
    if (!note_range(splitter, place, scalar_size(scalar)))
        return;
    struct Byte *bytes = place.memory->bytes + place.offset;
    bytes->scalar = MAX(bytes->scalar, scalar);
    for (uint32_t i = 0; i < scalar_size(scalar); i++)
        bytes[i].is_accessed = true;
}

static void note_copy(Splitter *splitter, Place place, Type *type) {
    Leaves leaves;
    if (!note_range(splitter, place, type->value_size))
        return;
    if (!leaves_of_type(type, splitter->leaf_limit, &leaves)) {
        place.memory->is_too_large = true;
        return;
    }
    for (uint32_t i = 0; i < leaves.count; i++)
        note_access(splitter, place, leaves.items[i].offset, leaves.items[i].scalar);
}

static void note_operand(Splitter *splitter, const IrInstruction *instruction, uint32_t index, Place place) {
    IrOperation operation = instruction->operation;
    int64_t step;
    if (index == 0 && (operation == IR_LOAD || operation == IR_STORE)) {
        place.memory->is_read |= operation == IR_LOAD;
        note_access(splitter, place, instruction->offset, instruction->scalar);
    } else if (operation == IR_COPY && !(instruction->flags & IR_VOLATILE)) {
        place.memory->is_read |= index == 1;
        note_copy(splitter, place, instruction->type);
    } else if (operation == IR_CLEAR) {
        note_range(splitter, place, ir_moved_size(instruction));
    } else if (operation == IR_OFFSET && constant_of(splitter->function, instruction->operands[1], &step) &&
               step == (int32_t)step) {
        splitter->places[instruction->results[0]] = (Place){place.memory, place.offset + step};
    } else {
        place.memory->escapes = true;
    }
}

static bool is_plain_object(const Type *type) {
    return type && type->kind == TYPE_NAMED && !type_has(type, TRAIT_FINALIZER | TRAIT_WEAK_REFERENCE);
}

static void find_memories(Splitter *splitter) {
    IR_EACH_BLOCK (block, splitter->function) {
        for (const IrInstruction *instruction = block->first; instruction; instruction = instruction->next) {
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                Place place = place_of(splitter, instruction->operands[i]);
                if (place.memory && !place.memory->escapes)
                    note_operand(splitter, instruction, i, place);
            }
            if (instruction->operation == IR_NEW && is_plain_object(instruction->type))
                add_memory(splitter, instruction->results[0], OBJECT_DATA_OFFSET,
                           OBJECT_DATA_OFFSET + instruction->type->data_size);
        }
    }
}

/* Memory that nothing reads goes away whatever its size. */
static bool is_replaced(const Memory *memory) {
    return memory && !memory->escapes && (!memory->is_too_large || !memory->is_read);
}

static uint32_t piece_size(const Memory *memory, int64_t offset) {
    uint32_t size = 1;
    while (!memory->bytes[offset + size].starts_piece)
        size++;
    return size;
}

static void clear_pieces(Splitter *splitter, const Memory *memory, int64_t start, int64_t end) {
    for (int64_t offset = start; memory->is_read && offset < end; offset++) {
        IrValue piece = memory->bytes[offset].piece;
        if (piece != IR_NO_VALUE)
            ir_move(&splitter->builder, piece, ir_constant(splitter->function, ir_type(splitter->function, piece), 0));
    }
}

/* Pieces start as zero, so that padding and whatever is read before it is written have a value. */
static void make_pieces(Splitter *splitter, Memory *memory) {
    for (uint32_t offset = memory->start; memory->is_read && offset < memory->end; offset++) {
        struct Byte *byte = &memory->bytes[offset];
        if (!byte->starts_piece || !byte->is_accessed)
            continue;
        uint32_t size = piece_size(memory, offset);
        IrType integer = size > sizeof(int32_t) ? IR_INT64 : IR_INT32;
        byte->piece = ir_register(splitter->function,
                                  scalar_size(byte->scalar) == size ? ir_type_of_scalar(byte->scalar) : integer);
    }
    clear_pieces(splitter, memory, memory->start, memory->end);
}

/* The low bits of a value, as another type. */
static IrValue convert_bits(IrBuilder *builder, IrValue value, IrType to) {
    IrType from = ir_type(builder->function, value);
    if (ir_type_is_wide(from) && !ir_type_is_wide(to))
        value = ir_unary(builder, IR_TRUNCATE, IR_INT32, ir_reinterpret(builder, IR_INT64, value));
    else if (!ir_type_is_wide(from) && ir_type_is_wide(to))
        value = ir_unary(builder, IR_ZERO_EXTEND, IR_INT64, ir_reinterpret(builder, IR_INT32, value));
    return ir_reinterpret(builder, to, value);
}

static IrValue shift(IrBuilder *builder, IrOperation operation, IrValue value, uint32_t bytes) {
    return bytes ? ir_binary(builder, operation, value, ir_int32(builder->function, (int32_t)bytes * 8)) : value;
}

static IrValue pack_pieces(Splitter *splitter, Place place, uint32_t size) {
    IrBuilder *builder = &splitter->builder;
    IrValue word = IR_NO_VALUE;
    for (uint32_t at = 0, length; at < size; at += length) {
        length = piece_size(place.memory, place.offset + at);
        IrValue bits = convert_bits(builder, place.memory->bytes[place.offset + at].piece, IR_INT64);
        if (length != sizeof(int32_t))
            bits = ir_binary(builder, IR_AND, bits, ir_int64(splitter->function, (INT64_C(1) << length * 8) - 1));
        bits = shift(builder, IR_SHIFT_LEFT, bits, at);
        word = word == IR_NO_VALUE ? bits : ir_binary(builder, IR_OR, word, bits);
    }
    return word;
}

static IrValue read_scalar(Splitter *splitter, Place place, int32_t offset, Scalar scalar) {
    IrBuilder *builder = &splitter->builder;
    place.offset += offset;
    uint32_t size = scalar_size(scalar);
    bool is_one_piece = piece_size(place.memory, place.offset) == size;
    IrValue value = is_one_piece ? place.memory->bytes[place.offset].piece : pack_pieces(splitter, place, size);
    value = convert_bits(builder, value, ir_type_of_scalar(scalar));
    if (size >= sizeof(int32_t))
        return value;
    return ir_emit(builder, IR_INT32, (IrInstruction){.operation = IR_NARROW, .scalar = scalar}, IR_OPERANDS(value));
}

static void write_scalar(Splitter *splitter, Place place, int32_t offset, Scalar scalar, IrValue value) {
    IrBuilder *builder = &splitter->builder;
    place.offset += offset;
    for (uint32_t at = 0; at < scalar_size(scalar); at += piece_size(place.memory, place.offset + at)) {
        IrValue piece = place.memory->bytes[place.offset + at].piece;
        IrValue bits = at ? shift(builder, IR_SHIFT_RIGHT_UNSIGNED, convert_bits(builder, value, IR_INT64), at) : value;
        ir_move(builder, piece, convert_bits(builder, bits, ir_type(splitter->function, piece)));
    }
}

/* A leaf may lie at any offset of a packed struct. */
static uint8_t leaf_flags(const IrInstruction *copy, AbiPart leaf) {
    uint32_t size = scalar_size(leaf.scalar);
    return (copy->flags & IR_UNALIGNED) | (leaf.offset % size || copy->type->alignment < size ? IR_UNALIGNED : 0);
}

static void rewrite_copy(Splitter *splitter, const IrInstruction *copy, Place to, Place from) {
    IrBuilder *builder = &splitter->builder;
    Leaves leaves;
    ASSERT(leaves_of_type(copy->type, splitter->leaf_limit, &leaves));
    for (uint32_t i = 0; i < leaves.count; i++) {
        AbiPart leaf = leaves.items[i];
        IrInstruction load = {
            .operation = IR_LOAD, .flags = leaf_flags(copy, leaf), .scalar = leaf.scalar, .offset = leaf.offset};
        IrValue value = is_replaced(from.memory)
                            ? read_scalar(splitter, from, leaf.offset, leaf.scalar)
                            : ir_emit(builder, ir_type_of_scalar(leaf.scalar), load, copy->operands + 1, 1);
        if (is_replaced(to.memory))
            write_scalar(splitter, to, leaf.offset, leaf.scalar, value);
        else
            ir_store(builder, leaf.scalar, copy->operands[0], leaf.offset, value, ALIAS_ANY)->flags |=
                load.flags | (copy->flags & IR_NO_BARRIER);
    }
}

/* True when the instruction is no longer needed. */
static bool rewrite(Splitter *splitter, const IrInstruction *instruction) {
    if (instruction->operand_count == 0)
        return false;
    IrOperation operation = instruction->operation;
    Place place = place_of(splitter, operation == IR_NEW ? instruction->results[0] : instruction->operands[0]);
    Place source = operation == IR_COPY ? place_of(splitter, instruction->operands[1]) : (Place){0};
    if (!is_replaced(place.memory) && !is_replaced(source.memory))
        return false;
    if (is_replaced(place.memory) && !place.memory->is_read)
        return true;
    switch (operation) {
    case IR_NEW:
        clear_pieces(splitter, place.memory, place.memory->start, place.memory->end);
        break;
    case IR_CLEAR:
        clear_pieces(splitter, place.memory, place.offset, place.offset + ir_moved_size(instruction));
        break;
    case IR_LOAD:
        ir_move(&splitter->builder, instruction->results[0],
                read_scalar(splitter, place, instruction->offset, instruction->scalar));
        break;
    case IR_STORE:
        write_scalar(splitter, place, instruction->offset, instruction->scalar, instruction->operands[1]);
        break;
    case IR_COPY:
        rewrite_copy(splitter, instruction, place, source);
        break;
    default:
        ASSERT(operation == IR_OFFSET);
    }
    return true;
}

bool pass_split_memory(Pass *pass) {
    IrFunction *function = pass->function;
    IrBlock *entry = function->blocks.items[0];
    Splitter splitter = {.arena = &pass->scratch,
                         .function = function,
                         .builder = {.function = function, .block = entry, .before = entry->first},
                         .leaf_limit = pass->level >= OPT_LOOPS ? MOST_LEAVES : MOST_LEAVES_WHEN_COLD,
                         .places = ARENA_ARRAY(&pass->scratch, Place, function->values.count),
                         .place_count = function->values.count};
    find_memories(&splitter);
    bool changed = false;
    ARRAY_EACH (memory, &splitter.memories) {
        if (!is_replaced(*memory))
            continue;
        make_pieces(&splitter, *memory);
        changed = true;
    }
    if (!changed)
        return false;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            splitter.builder = (IrBuilder){function, block, instruction, instruction->il_offset};
            if (rewrite(&splitter, instruction))
                ir_remove(block, instruction);
        }
    }
    return true;
}
