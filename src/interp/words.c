/* Gives values their places in a frame.
 *
 * Most registers live and die within one block, and those share a pool of words as the block is translated. The others
 * have a word each, which needs no liveness analysis and is right wherever an exception goes. */
#include "interp/translator.h"
#include "runtime/method.h"

/* In instructions; it bounds the search for the last read of a copy. */
enum { FARTHEST_SHARED_READ = 16 };

static void note_use(Translator *translator, const IrBlock *block, IrValue value, bool is_write) {
    ValueUse *use = &translator->uses[translator_place(translator, value).slot];
    if (use->remaining++ == 0) {
        use->block = block->index;
        use->crosses_blocks |= !is_write;
    }
    use->crosses_blocks |= use->block != block->index;
    *(is_write ? &use->writes : &use->reads) += 1;
}

/* In an order that depends on the function alone, so that a later survey finds a running frame's values. */
static void place_lasting_values(Translator *translator) {
    for (IrValue value = 0; value < translator->function->values.count; value++) {
        const IrValueInfo *info = ir_value(translator->function, value);
        ValueUse *use = &translator->uses[value];
        if (!use->crosses_blocks || use->is_placed)
            continue;
        if (info->kind == VALUE_SLOT) {
            use->slot_offset = align_up(translator->slots_size, info->slot.alignment > 8 ? 16 : 8);
            translator->slots_size = use->slot_offset + info->slot.size;
        } else if (info->kind == VALUE_REGISTER) {
            use->word = (WordIndex)translator->word_count++;
        }
        use->is_placed = true;
    }
}

void translator_survey(Translator *translator) {
    const IrFunction *function = translator->function;
    translator->uses = ARENA_ARRAY(&translator->arena, ValueUse, function->values.count);
    translator->word_count = WORD_FIRST_PARAMETER;
    for (uint32_t i = 0; i < function->shape->parameter_count; i++) {
        translator->uses[function->parameters[i]] =
            (ValueUse){.writes = 1, .crosses_blocks = true, .is_placed = true, .word = translator->word_count++};
    }
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                note_use(translator, block, instruction->operands[i], false);
            for (size_t i = 0; i < COUNT_OF(instruction->results); i++) {
                if (instruction->results[i] != IR_NO_VALUE)
                    note_use(translator, block, instruction->results[i], true);
            }
        }
    }
    place_lasting_values(translator);
}

bool translator_feeds(const Translator *translator, const IrInstruction *instruction, uint32_t operand) {
    IrValue value = instruction->results[0];
    const ValueUse *use = &translator->uses[value];
    const IrInstruction *next = instruction->next;
    return value != IR_NO_VALUE && use->reads == 1 && use->writes == 1 && next && operand < next->operand_count &&
           next->operands[operand] == value;
}

/* An integer is held sign-extended, and an address like any integer. */
static bool copies_word(const Translator *translator, const IrInstruction *instruction) {
    if (instruction->operation == IR_REINTERPRET)
        return ir_value(translator->function, instruction->results[0])->type != IR_INT32;
    if (instruction->operation == IR_OFFSET) {
        const IrValueInfo *distance = ir_value(translator->function, instruction->operands[1]);
        return distance->kind == VALUE_CONSTANT && distance->bits == 0;
    }
    return instruction->operation == IR_MOVE || instruction->operation == IR_SIGN_EXTEND;
}

const IrInstruction *translator_last_writer(const Translator *translator, const IrInstruction *instruction) {
    /* A conversion's opcode depends on the type of its result. */
    bool converts = instruction->operation >= IR_NARROW && instruction->operation <= IR_REINTERPRET;
    while (translator_feeds(translator, instruction, 0) && instruction->next->results[0] != instruction->results[1] &&
           (converts ? instruction->next->operation == IR_MOVE : copies_word(translator, instruction->next)))
        instruction = instruction->next;
    return instruction;
}

/* A filter runs while the block that threw may still go on, so it takes no word from the pool and gives none back. */
static bool uses_pool(const Translator *translator) {
    return !translator->block->filter_of;
}

static WordIndex take_word(Translator *translator) {
    if (uses_pool(translator) && translator->free_words.count)
        return ARRAY_POP(&translator->free_words);
    return (WordIndex)translator->word_count++; /* the count is checked at the end */
}

WordIndex translator_scratch(Translator *translator) {
    WordIndex word = take_word(translator);
    ARRAY_PUSH(&translator->arena, &translator->released_words, word);
    return word;
}

void translator_end_instruction(Translator *translator) {
    if (uses_pool(translator)) {
        ARRAY_EACH (word, &translator->released_words)
            ARRAY_PUSH(&translator->arena, &translator->free_words, *word);
    }
    translator->released_words.count = 0;
}

static IrValue owner_of_word(const Translator *translator, IrValue value) {
    return translator->uses[value].shares_with ? translator->uses[value].shares_with : value;
}

/* Whether `copy`'s result is read for the last time soon, and before `source` is written. */
static bool outlasts_copy(const Translator *translator, IrValue source, const IrInstruction *copy) {
    uint32_t reads = translator->uses[copy->results[0]].reads;
    const IrInstruction *instruction = copy->next;
    for (int distance = 0; instruction && distance < FARTHEST_SHARED_READ;
         distance++, instruction = instruction->next) {
        for (uint32_t i = 0; i < instruction->operand_count; i++) {
            if (instruction->operands[i] == copy->results[0] && --reads == 0)
                return true;
        }
        if (instruction->results[0] == source || instruction->results[1] == source)
            return false;
    }
    return false;
}

bool translator_share_word(Translator *translator, const IrInstruction *copy) {
    if (!copies_word(translator, copy) || ir_value(translator->function, copy->operands[0])->kind != VALUE_REGISTER)
        return false;
    IrValue source = owner_of_word(translator, copy->operands[0]);
    ValueUse *use = &translator->uses[copy->results[0]];
    if (use->crosses_blocks || use->writes != 1 || !use->reads || !outlasts_copy(translator, source, copy))
        return false;
    use->shares_with = source;
    translator->uses[source].remaining += use->reads - 1;
    return true;
}

void translator_restart_block(Translator *translator, const IrBlock *block) {
    IR_EACH_INSTRUCTION (instruction, block) {
        for (size_t i = 0; i < COUNT_OF(instruction->results); i++) {
            ValueUse *use = &translator->uses[instruction->results[i]];
            if (!use->crosses_blocks)
                *use = (ValueUse){.reads = use->reads, .writes = use->writes, .remaining = use->reads + use->writes};
        }
    }
}

static WordIndex use_register(Translator *translator, IrValue value) {
    ValueUse *use = &translator->uses[owner_of_word(translator, value)];
    if (!use->is_placed) {
        use->is_placed = true;
        use->word = take_word(translator);
    }
    if (!use->crosses_blocks && --use->remaining == 0)
        ARRAY_PUSH(&translator->arena, &translator->released_words, use->word);
    return use->word;
}

static uint64_t slot_offset(const Translator *translator, IrValue value) {
    SlotPlace place = translator_place(translator, value);
    return translator->uses[place.slot].slot_offset + place.offset;
}

/* These may allocate or throw, and many lie on paths that never run. */
static bool resolves_lazily(const IrHandle *handle) {
    return handle->kind == HANDLE_STRING || handle->kind == HANDLE_ENTRY || handle->kind == HANDLE_CONSTRAINED_ENTRY ||
           handle->kind == HANDLE_FIELD_DATA;
}

bool translator_constant(const Translator *translator, IrValue value, Word *constant) {
    const IrValueInfo *info = ir_value(translator->function, value);
    if (info->kind == VALUE_CONSTANT)
        constant->u = info->bits;
    else if (info->kind == VALUE_HANDLE && !resolves_lazily(info->handle))
        constant->pointer = runtime_handle_value(info->handle, translator_lifetime(translator));
    else
        return false;
    return true;
}

void translator_read_into(Translator *translator, WordIndex word, IrValue value) {
    const IrValueInfo *info = ir_value(translator->function, value);
    Instruction load = {.a = word};
    if (info->kind == VALUE_REGISTER) {
        load.opcode = OP_MOVE;
        load.b = use_register(translator, value);
    } else if (info->kind == VALUE_SLOT) {
        load.opcode = OP_ADD_64_CONSTANT;
        load.b = WORD_SLOTS;
        load.wide.u = slot_offset(translator, value);
    } else if (translator_constant(translator, value, &load.wide)) {
        load.opcode = OP_CONSTANT;
    } else {
        load.opcode = OP_RESOLVE;
        load.k = (int32_t)translator->handles.count;
        ARRAY_PUSH(&translator->arena, &translator->handles, *info->handle);
    }
    translator_emit(translator, load);
}

WordIndex translator_read(Translator *translator, IrValue value) {
    const IrValueInfo *info = ir_value(translator->function, value);
    if (info->kind == VALUE_REGISTER)
        return use_register(translator, value);
    if (info->kind == VALUE_CONSTANT && info->bits == 0)
        return WORD_ZERO;
    if (info->kind == VALUE_SLOT && slot_offset(translator, value) == 0)
        return WORD_SLOTS;
    WordIndex word = translator_scratch(translator);
    translator_read_into(translator, word, value);
    return word;
}

void translator_pass_over(Translator *translator, IrValue value) {
    if (ir_value(translator->function, value)->kind == VALUE_REGISTER)
        use_register(translator, value);
}

WordIndex translator_write(Translator *translator, IrValue result) {
    return result == IR_NO_VALUE ? WORD_DISCARD : use_register(translator, result);
}

WordIndex translator_read_address(Translator *translator, IrValue address, int64_t *offset) {
    Word constant;
    if (ir_value(translator->function, address)->kind == VALUE_SLOT) {
        *offset += (int64_t)slot_offset(translator, address);
        return WORD_SLOTS;
    }
    if (translator_constant(translator, address, &constant)) {
        *offset = (int64_t)(constant.u + *offset);
        return WORD_ZERO;
    }
    return translator_read(translator, address);
}
