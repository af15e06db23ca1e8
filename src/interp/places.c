/* Finds the registers that only ever point at one place in a slot, and makes slots of them: an instruction reaches a
 * slot with no word to hold its address. */
#include "interp/translator.h"
#include "ir/builder.h"

SlotPlace translator_place(const Translator *translator, IrValue slot) {
    bool is_part = slot < translator->places.count && translator->places.items[slot].slot;
    return is_part ? translator->places.items[slot] : (SlotPlace){slot, 0};
}

static void make_part(Translator *translator, IrValue value, SlotPlace place) {
    *ir_value(translator->function, value) = (IrValueInfo){.kind = VALUE_SLOT, .type = IR_BYREF};
    while (translator->places.count <= value)
        ARRAY_PUSH(&translator->arena, &translator->places, (SlotPlace){0});
    translator->places.items[value] = place;
}

IrValue translator_value_of_place(Translator *translator, IrFunction *function, SlotPlace place) {
    if (!place.offset)
        return place.slot;
    IrValue value = ir_register(function, IR_BYREF);
    make_part(translator, value, place);
    return value;
}

/* False unless the instruction gives an address inside a slot. */
static bool find_place(const Translator *translator, const IrInstruction *instruction, SlotPlace *place) {
    const IrFunction *function = translator->function;
    if ((instruction->operation != IR_OFFSET && instruction->operation != IR_MOVE) ||
        ir_value(function, instruction->operands[0])->kind != VALUE_SLOT)
        return false;
    *place = translator_place(translator, instruction->operands[0]);
    if (instruction->operation == IR_MOVE)
        return true;
    const IrValueInfo *distance = ir_value(function, instruction->operands[1]);
    if (distance->kind != VALUE_CONSTANT ||
        distance->bits >= ir_value(function, place->slot)->slot.size - place->offset)
        return false;
    place->offset += (uint32_t)distance->bits;
    return true;
}

void translator_find_places(Translator *translator, IrFunction *function) {
    uint32_t *writes = ARENA_ARRAY(&translator->arena, uint32_t, function->values.count);
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            writes[instruction->results[0]]++;
            writes[instruction->results[1]]++;
        }
    }
    IR_EACH_BLOCK (block, function) {
        IR_EACH_INSTRUCTION (instruction, block) {
            IrValue result = instruction->results[0];
            SlotPlace place;
            if (result != IR_NO_VALUE && writes[result] == 1 && find_place(translator, instruction, &place)) {
                make_part(translator, result, place);
                ir_remove(block, instruction);
            }
        }
    }
}
