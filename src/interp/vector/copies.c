/* Vectors live in slots, so each variable, argument and tuple that one passes through costs a copy. LLVM turns the
 * slots into registers; for bytecode, this pass reads each vector where it was made and drops the copies that are then
 * dead. It follows the slots whose address goes nowhere, in cells of 16 bytes. */
#include "interp/translator.h"
#include "ir/builder.h"

#include <string.h>

enum { CELL_SIZE = VECTOR_BLOCK_SIZE, MOST_CELLS = 512, NO_CELL = 0, FARTHEST_PRODUCER = 4 };

typedef uint16_t Cell;

/* The memory that an operand stands for. */
typedef struct Access {
    int64_t offset; /* from the operand */
    uint32_t size;  /* 0 when the operand is not just read or written through */
    bool writes;
} Access;

typedef struct Cells {
    Cell first; /* NO_CELL when the memory is not followed */
    uint32_t count;
    bool is_whole; /* the access covers all of each */
} Cells;

typedef struct Forwarder {
    Translator *translator;
    IrFunction *function;
    Arena *arena;
    Cell *first_cells; /* by slot */
    IrValue owners[MOST_CELLS];
    Cell cell_count;
} Forwarder;

static Access vector_access(const IrInstruction *instruction, uint32_t operand) {
    char kind = vector_operand_kind(instruction, operand);
    uint32_t size = kind == 'v' || kind == 'd' ? (uint32_t)instruction->offset : 0;
    return (Access){0, kind == 'v' && instruction->vector_operation == VECTOR_WIDEN ? size / 2 : size, kind == 'd'};
}

static Access access_of(const IrInstruction *instruction, uint32_t operand) {
    if (instruction->flags & IR_VOLATILE)
        return (Access){0};
    switch (instruction->operation) {
    case IR_VECTOR:
        return vector_access(instruction, operand);
    case IR_LOAD:
    case IR_STORE:
        return (Access){instruction->offset, operand ? 0 : scalar_size(instruction->scalar),
                        instruction->operation == IR_STORE};
    case IR_COPY:
    case IR_CLEAR:
        return (Access){0, ir_moved_size(instruction), operand == 0};
    default:
        return (Access){0};
    }
}

static bool is_slot(const Forwarder *forwarder, IrValue value) {
    return ir_value(forwarder->function, value)->kind == VALUE_SLOT;
}

/* A filter runs in the middle of a block, which nothing here allows for. */
static void note_escapes(const Forwarder *forwarder, const IrBlock *block, const IrInstruction *instruction,
                         bool *escapes) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (!is_slot(forwarder, instruction->operands[i]))
            continue;
        SlotPlace place = translator_place(forwarder->translator, instruction->operands[i]);
        IrSlot slot = ir_value(forwarder->function, place.slot)->slot;
        Access access = access_of(instruction, i);
        escapes[place.slot] |= !access.size || access.offset < 0 || block->filter_of || slot.is_pinned ||
                               place.offset + access.offset + access.size > slot.size;
    }
}

static void number_cells(Forwarder *forwarder) {
    const IrFunction *function = forwarder->function;
    bool *escapes = ARENA_ARRAY(forwarder->arena, bool, function->values.count);
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            note_escapes(forwarder, block, instruction, escapes);
    forwarder->first_cells = ARENA_ARRAY(forwarder->arena, Cell, function->values.count);
    forwarder->cell_count = NO_CELL + 1;
    for (IrValue value = 0; value < function->values.count; value++) {
        uint32_t size = is_slot(forwarder, value) && !escapes[value] ? ir_value(function, value)->slot.size : 0;
        if (!size || size % CELL_SIZE || size / CELL_SIZE + forwarder->cell_count > MOST_CELLS)
            continue;
        forwarder->first_cells[value] = forwarder->cell_count;
        for (; size; size -= CELL_SIZE)
            forwarder->owners[forwarder->cell_count++] = value;
    }
}

static Cells cells_of(const Forwarder *forwarder, const IrInstruction *instruction, uint32_t operand) {
    if (!is_slot(forwarder, instruction->operands[operand]))
        return (Cells){0};
    SlotPlace place = translator_place(forwarder->translator, instruction->operands[operand]);
    Cell first = forwarder->first_cells[place.slot];
    if (first == NO_CELL)
        return (Cells){0};
    Access access = access_of(instruction, operand);
    uint32_t start = place.offset + (uint32_t)access.offset, end = start + access.size;
    return (Cells){(Cell)(first + start / CELL_SIZE), (end - 1) / CELL_SIZE - start / CELL_SIZE + 1,
                   start % CELL_SIZE == 0 && end % CELL_SIZE == 0};
}

static bool writes_first_operand(const IrInstruction *instruction) {
    return instruction->operand_count && access_of(instruction, 0).writes;
}

static Cells written_cells(const Forwarder *forwarder, const IrInstruction *instruction) {
    return writes_first_operand(instruction) ? cells_of(forwarder, instruction, 0) : (Cells){0};
}

static bool cells_hold(Cells cells, Cell cell) {
    return cell >= cells.first && cell < cells.first + cells.count;
}

static bool is_copy(const IrInstruction *instruction) {
    return instruction->operation == IR_COPY ||
           (instruction->operation == IR_VECTOR && instruction->vector_operation == VECTOR_MOVE);
}

/* Going forwards. `originals` has, for each cell, another that holds the same bytes, or NO_CELL. */

static void note_write(const Forwarder *forwarder, const IrInstruction *instruction, Cell *originals) {
    Cells to = written_cells(forwarder, instruction);
    if (!to.count)
        return;
    for (Cell cell = 0; cell < forwarder->cell_count; cell++)
        if (cells_hold(to, cell) || cells_hold(to, originals[cell]))
            originals[cell] = NO_CELL;
    Cells from = is_copy(instruction) ? cells_of(forwarder, instruction, 1) : (Cells){0};
    for (uint32_t i = 0; to.is_whole && from.is_whole && i < to.count; i++) {
        Cell source = (Cell)(from.first + i);
        if (!cells_hold(to, source))
            originals[to.first + i] = originals[source] ? originals[source] : source;
    }
}

static void read_original(Forwarder *forwarder, IrInstruction *instruction, uint32_t operand, const Cell *originals) {
    Cells read = cells_of(forwarder, instruction, operand);
    Cell original = originals[read.first];
    IrValue owner = forwarder->owners[original];
    Cells written = instruction->operation == IR_COPY ? written_cells(forwarder, instruction) : (Cells){0};
    /* The two ends of a struct's copy must not overlap. */
    if (original == NO_CELL || forwarder->owners[written.first] == owner)
        return;
    for (uint32_t i = 1; i < read.count; i++)
        if (originals[read.first + i] != original + i || forwarder->owners[original + i] != owner)
            return;
    uint32_t start = translator_place(forwarder->translator, instruction->operands[operand]).offset +
                     (uint32_t)access_of(instruction, operand).offset;
    SlotPlace place = {owner, (uint32_t)(original - forwarder->first_cells[owner]) * CELL_SIZE + start % CELL_SIZE};
    if (instruction->operation == IR_LOAD)
        instruction->offset = 0;
    instruction->operands[operand] = translator_value_of_place(forwarder->translator, forwarder->function, place);
}

/* Keeps at the start of a block what holds on this way in too. True when that changes anything. */
static bool meet(const Forwarder *forwarder, Cell **start, const Cell *originals) {
    if (!*start) {
        *start = arena_copy(forwarder->arena, originals, forwarder->cell_count * sizeof(Cell));
        return true;
    }
    bool changed = false;
    for (Cell cell = 0; cell < forwarder->cell_count; cell++) {
        if ((*start)[cell] != NO_CELL && (*start)[cell] != originals[cell]) {
            (*start)[cell] = NO_CELL;
            changed = true;
        }
    }
    return changed;
}

/* By block. One that nothing jumps to comes before those that it leads to, and starts with no copies. */
static Cell **find_originals(const Forwarder *forwarder) {
    Cell **starts = ARENA_ARRAY(forwarder->arena, Cell *, forwarder->function->blocks.count);
    Cell originals[MOST_CELLS];
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH_BLOCK (block, forwarder->function) {
            if (!starts[block->index])
                starts[block->index] = ARENA_ARRAY(forwarder->arena, Cell, forwarder->cell_count);
            memcpy(originals, starts[block->index], forwarder->cell_count * sizeof(Cell));
            IR_EACH_INSTRUCTION (instruction, block)
                note_write(forwarder, instruction, originals);
            ARRAY_EACH (successor, &block->successors)
                changed |= meet(forwarder, &starts[(*successor)->index], originals);
        }
    }
    return starts;
}

static void propagate(Forwarder *forwarder) {
    Cell **starts = find_originals(forwarder);
    IR_EACH_BLOCK (block, forwarder->function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = writes_first_operand(instruction); i < instruction->operand_count; i++)
                read_original(forwarder, instruction, i, starts[block->index]);
            note_write(forwarder, instruction, starts[block->index]);
        }
    }
}

/* Going backwards. */

typedef struct CellSet {
    uint64_t words[MOST_CELLS / 64];
} CellSet;

static void add_set(CellSet *set, const CellSet *other) {
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] |= other->words[i];
}

static bool has_any(const CellSet *set, Cells cells) {
    for (uint32_t cell = cells.first; cell < cells.first + cells.count; cell++)
        if (set->words[cell / 64] >> cell % 64 & 1)
            return true;
    return false;
}

static void set_cells(CellSet *set, Cells cells, bool is_live) {
    for (uint32_t cell = cells.first; cell < cells.first + cells.count; cell++)
        set->words[cell / 64] = (set->words[cell / 64] & ~(UINT64_C(1) << cell % 64)) | (uint64_t)is_live << cell % 64;
}

/* The operation that has just made what `copy` reads, with nothing between but the search for the copy's target. */
static IrInstruction *find_producer(const Forwarder *forwarder, const IrInstruction *copy, Cells from) {
    IrInstruction *producer = copy->previous;
    for (int distance = 0; producer && distance < FARTHEST_PRODUCER &&
                           (producer->operation == IR_CHECK || producer->operation == IR_OFFSET);
         distance++)
        producer = producer->previous;
    if (!producer || producer->operation != IR_VECTOR)
        return NULL;
    for (const IrInstruction *between = producer->next; between != copy; between = between->next)
        if (ir_has_operand(producer, between->results[0]))
            return NULL;
    Cells made = written_cells(forwarder, producer);
    return made.is_whole && made.first == from.first && made.count == from.count ? producer : NULL;
}

/* Has the copy of a vector that is not needed afterwards make that vector itself. */
static void absorb_producer(const Forwarder *forwarder, IrBlock *block, IrInstruction *copy, const CellSet *live) {
    bool is_of_vector = copy->operation == IR_VECTOR || type_has(copy->type, TRAIT_MACHINE_VECTOR);
    Cells from = cells_of(forwarder, copy, 1);
    IrInstruction *producer =
        is_of_vector && from.is_whole && !has_any(live, from) ? find_producer(forwarder, copy, from) : NULL;
    if (!producer)
        return;
    ir_remove(block, producer);
    producer->operands[0] = copy->operands[0];
    producer->previous = copy->previous;
    producer->next = copy->next;
    *copy = *producer;
}

/* Returns what is live at the block's start, and leaves out what only dead writes read. */
static CellSet walk_back(const Forwarder *forwarder, IrBlock *block, const CellSet *starts, bool edits) {
    CellSet live = {0}, of_handlers = {0};
    ARRAY_EACH (successor, &block->successors)
        add_set(&live, &starts[(*successor)->index]);
    for (const IrRegion *region = block->region; region; region = region->parent)
        add_set(&of_handlers, &starts[region->handler->index]);
    for (IrInstruction *at = block->last, *previous; at; at = previous) {
        add_set(&live, &of_handlers);
        previous = at->previous;
        Cells written = written_cells(forwarder, at);
        if (written.count && !has_any(&live, written)) {
            if (edits)
                ir_remove(block, at);
            continue;
        }
        if (edits && is_copy(at))
            absorb_producer(forwarder, block, at, &live);
        previous = at->previous;
        if (written.is_whole)
            set_cells(&live, written, false);
        for (uint32_t i = writes_first_operand(at); i < at->operand_count; i++)
            set_cells(&live, cells_of(forwarder, at, i), true);
    }
    add_set(&live, &of_handlers);
    return live;
}

static void remove_dead_writes(const Forwarder *forwarder) {
    const IrFunction *function = forwarder->function;
    CellSet *starts = ARENA_ARRAY(forwarder->arena, CellSet, function->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = function->blocks.count; i-- > 0;) {
            CellSet live = walk_back(forwarder, function->blocks.items[i], starts, false);
            changed |= memcmp(&live, &starts[i], sizeof live) != 0;
            starts[i] = live;
        }
    }
    IR_EACH_BLOCK (block, function)
        walk_back(forwarder, block, starts, true);
}

/* Writing straight to a variable comes first: afterwards its readers would keep the temporary alive. */
void translator_forward_vectors(Translator *translator, IrFunction *function) {
    Forwarder forwarder = {.translator = translator, .function = function, .arena = &translator->arena};
    number_cells(&forwarder);
    remove_dead_writes(&forwarder);
    propagate(&forwarder);
    remove_dead_writes(&forwarder);
}
