/* Lays out a function's blocks as bytecode, and packs that with its tables into one allocation. */
#include "interp/translator.h"

#include "opt/graph.h"

#include <string.h>

Instruction *translator_emit(Translator *translator, Instruction instruction) {
    const IrRegion *region = translator->block->region;
    InterpretedPosition position = {translator->il_offset, region ? region->index : NO_PARENT_REGION};
    ARRAY_PUSH(&translator->arena, &translator->positions, position);
    ARRAY_PUSH(&translator->arena, &translator->instructions, instruction);
    return &ARRAY_LAST(&translator->instructions);
}

void translator_emit_jump(Translator *translator, Instruction instruction, const IrBlock *target) {
    ARRAY_PUSH(&translator->arena, &translator->jumps, (Jump){translator->instructions.count, target});
    translator_emit(translator, instruction);
}

/* Besides handlers, a guard serves to release what IR_STACK_ALLOCATE took before a tail call reuses the frame. */
static bool needs_guard(const IrFunction *function) {
    bool allocates = false;
    bool has_tail_call = false;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            allocates |= instruction->operation == IR_STACK_ALLOCATE;
            has_tail_call |= (instruction->flags & IR_TAIL) != 0;
        }
    }
    return function->regions.count || (allocates && has_tail_call);
}

/* Blocks that throw go last, so that the others fall through to each other. The list ends with NULL. */
static const IrBlock **order_blocks(Translator *translator) {
    const IrFunction *function = translator->function;
    const IrBlock **order = ARENA_ARRAY(&translator->arena, const IrBlock *, function->blocks.count + 1);
    uint32_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        IR_EACH_BLOCK (block, function) {
            bool is_cold = block->index != 0 && block->last->operation == IR_UNREACHABLE;
            if (is_cold == pass)
                order[count++] = block;
        }
    }
    return order;
}

static void emit_prologue(Translator *translator) {
    WordIndex first_local = WORD_FIRST_PARAMETER + translator->function->shape->parameter_count;
    if (translator->options & TRANSLATE_QUICK)
        translator_emit(translator, (Instruction){.opcode = OP_START_QUICK, .a = first_local});
    else if (translator->options & TRANSLATE_COUNTING)
        translator_emit(translator, (Instruction){.opcode = OP_COUNT_HEAT});
    if (translator->is_guarded)
        translator_emit(translator, (Instruction){.opcode = OP_ENTER_GUARD});
    /* An exception from here, before there is a guard, is not the method's to catch. */
    ARRAY_EACH (position, &translator->positions)
        position->region = NO_PARENT_REGION;
}

static void emit_loop_count(Translator *translator) {
    const IrBlock *header = translator->block;
    bool can_hand_over = translator->options & TRANSLATE_QUICK && !header->filter_of;
    translator->il_offset = header->first->il_offset;
    translator_emit(translator,
                    (Instruction){.opcode = can_hand_over ? OP_COUNT_LOOP : OP_COUNT_HEAT, .k = header->index});
}

void translator_emit_block(Translator *translator, const IrBlock *block) {
    translator->block = block;
    for (const IrInstruction *instruction = block->first; instruction;) {
        translator->il_offset = instruction->il_offset;
        instruction = translator_select(translator, instruction);
        translator_end_instruction(translator);
    }
}

/* Returns the first instruction of each block. */
static uint32_t *emit_blocks(Translator *translator) {
    uint32_t *starts = ARENA_ARRAY(&translator->arena, uint32_t, translator->function->blocks.count);
    const bool *is_loop_header = graph_find_loop_headers(&translator->arena, translator->function);
    for (const IrBlock **block = order_blocks(translator); *block; block++) {
        translator->block = block[0];
        translator->next_block = block[1];
        if ((*block)->index == 0)
            emit_prologue(translator);
        starts[(*block)->index] = translator->block_start = translator->instructions.count;
        if (is_loop_header[(*block)->index] && translator->options & TRANSLATE_COUNTING)
            emit_loop_count(translator);
        translator_emit_block(translator, *block);
    }
    ARRAY_EACH (jump, &translator->jumps) {
        int64_t distance = (int64_t)starts[jump->target->index] - jump->instruction;
        translator->instructions.items[jump->instruction].k = (int32_t)(distance * (int64_t)sizeof(Instruction));
    }
    return starts;
}

static InterpretedRegion *describe_regions(Translator *translator, const uint32_t *starts) {
    const IrFunction *function = translator->function;
    InterpretedRegion *regions = ARENA_ARRAY(&translator->arena, InterpretedRegion, function->regions.count);
    for (uint32_t i = 0; i < function->regions.count; i++) {
        const IrRegion *region = function->regions.items[i];
        regions[i] = (InterpretedRegion){
            .type = region->type,
            .handler = starts[region->handler->index],
            .filter = region->kind == IR_REGION_FILTER ? starts[region->filter->index] : 0,
            .parent = region->parent ? region->parent->index : NO_PARENT_REGION,
            .kind = region->kind,
            .unwraps = region->unwraps,
        };
    }
    return regions;
}

static size_t site_size(const CallSite *site) {
    return align_up(sizeof *site + MAX(site->shape->parameter_count, SIMPLE_CALL_ARGUMENTS) * sizeof(WordIndex), 8);
}

/* Every size is a multiple of 8. */
static void *append(uint8_t **end, const void *data, size_t size) {
    void *start = *end;
    if (size)
        memcpy(start, data, size);
    *end += size;
    return start;
}

static Bytecode *assemble(const Translator *translator, const InterpretedRegion *regions) {
    const IrFunction *function = translator->function;
    size_t instructions_size = translator->instructions.count * sizeof(Instruction);
    size_t positions_size = translator->positions.count * sizeof(InterpretedPosition);
    size_t regions_size = function->regions.count * sizeof *regions;
    size_t handles_size = translator->handles.count * sizeof(IrHandle);
    size_t size = sizeof(Bytecode) + instructions_size + positions_size + regions_size + handles_size;
    ARRAY_EACH (call, &translator->calls)
        size += site_size(translator->instructions.items[*call].site);

    Lifetime *lifetime = translator_lifetime(translator);
    Bytecode *bytecode = memory_allocate(size);
    bytecode->size = size;
    uint8_t *end = (uint8_t *)bytecode->instructions;
    bytecode->code.instructions = append(&end, translator->instructions.items, instructions_size);
    ARRAY_EACH (call, &translator->calls) {
        CallSite **site = &bytecode->instructions[*call].site;
        *site = append(&end, *site, site_size(*site));
        (*site)->lifetime = lifetime;
    }
    bytecode->handles = append(&end, translator->handles.items, handles_size);
    bytecode->code.positions = append(&end, translator->positions.items, positions_size);
    bytecode->code.regions = append(&end, regions, regions_size);
    bytecode->code.method = function->method;
    bytecode->code.run_filter = interp_run_filter;
    bytecode->fingerprint = interp_fingerprint(function);
    bytecode->is_guarded = translator->is_guarded;
    bytecode->shape = function->shape;
    bytecode->parameter_count = function->shape->parameter_count;
    bytecode->instruction_count = translator->instructions.count;
    bytecode->word_count = align_up(translator->word_count, 2); /* the slots are aligned to 16 bytes */
    bytecode->frame_size = sizeof(Frame) + bytecode->word_count * sizeof(Word) + align_up(translator->slots_size, 16);
    return bytecode;
}

uint64_t interp_fingerprint(const IrFunction *function) {
    return (uint64_t)function->values.count << 32 | function->blocks.count;
}

static bool has_vectors(const IrFunction *function) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_INSTRUCTION (instruction, block)
            if (ir_gives_vector(instruction) && instruction->offset >= VECTOR_BLOCK_SIZE)
                return true;
    return false;
}

/* Quick code is spared this, and a loop's entry relies on finding its registers unchanged. */
static void prepare_hot_code(Translator *translator, IrFunction *function) {
    translator_find_places(translator, function);
    if (!has_vectors(function))
        return;
    translator_hoist_vectors(translator, function);
    translator_forward_vectors(translator, function);
}

Bytecode *interp_translate(IrFunction *function, unsigned options) {
    Translator translator = {.function = function, .options = options, .is_guarded = needs_guard(function)};
    if (!(options & TRANSLATE_QUICK))
        prepare_hot_code(&translator, function);
    translator_survey(&translator);
    const uint32_t *starts = emit_blocks(&translator);
    bool fits = translator.word_count < WORD_LIMIT && function->regions.count < NO_PARENT_REGION &&
                translator.instructions.count < INT32_MAX / sizeof(Instruction);
    Bytecode *bytecode = fits ? assemble(&translator, describe_regions(&translator, starts)) : NULL;
    arena_free(&translator.arena);
    return bytecode;
}
