/* Decodes packed and full unwind data (Microsoft, "ARM64 exception handling"). Codes describe the prologue from its end
 * to its start, one for each instruction. Only those before the frame pointer is set matter. */
#include "platform/unwind.h"

#include "platform/windows/functions.h"

enum { WORD_SIZE = 8, STACK_UNIT = 16, INSTRUCTION_SIZE = 4, SAVED_INTEGERS = 10 };
enum { SET_FRAME_POINTER = 0xE1, ADD_FRAME_POINTER, NOTHING, END, SAVE_NEXT = 0xE6, SIGN_RETURN = 0xFC };

static uint32_t bits(uint32_t word, uint32_t first, uint32_t count) {
    return word >> first & ((1U << count) - 1);
}

typedef struct Prologue {
    FrameLayout *layout;
    int32_t stack;       /* the stack pointer, from the frame pointer */
    uint32_t more_pairs; /* that follow the next one to be described */
} Prologue;

/* `index` is into MachineState.saved, where the integers are followed by the floats, as they are on the stack. */
static void note_saved(Prologue *prologue, uint32_t index, uint32_t count, uint32_t offset, uint32_t pushed) {
    for (uint32_t i = 0; i < count + 2 * prologue->more_pairs && index + i < SAVED_REGISTER_COUNT; i++)
        prologue->layout->saved_offsets[index + i] = prologue->stack + (int32_t)((offset + i) * WORD_SIZE);
    prologue->more_pairs = 0;
    prologue->stack += (int32_t)(pushed * WORD_SIZE);
}

/* The codes of two bytes that save registers. */
static bool follow_save(Prologue *prologue, uint32_t code) {
    static const struct {
        uint16_t pattern;
        uint8_t offset_bits, register_bits, first, count;
        bool pushes;
    } forms[] = {
        {0xC800, 6, 4, 0, 2, false},
        {0xCC00, 6, 4, 0, 2, true},
        {0xD000, 6, 4, 0, 1, false},
        {0xD400, 5, 4, 0, 1, true},
        {0xD800, 6, 3, SAVED_INTEGERS, 2, false},
        {0xDA00, 6, 3, SAVED_INTEGERS, 2, true},
        {0xDC00, 6, 3, SAVED_INTEGERS, 1, false},
        {0xDE00, 5, 3, SAVED_INTEGERS, 1, true},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if ((code ^ forms[i].pattern) >> (forms[i].offset_bits + forms[i].register_bits))
            continue;
        uint32_t offset = bits(code, 0, forms[i].offset_bits),
                 number = bits(code, forms[i].offset_bits, forms[i].register_bits);
        note_saved(prologue, forms[i].first + number, number < SAVED_INTEGERS ? forms[i].count : 0,
                   forms[i].pushes ? 0 : offset, forms[i].pushes ? offset + 1 : 0);
        return true;
    }
    return false;
}

static uint32_t code_size(uint8_t first) {
    return first == 0xE0 ? 4 : first == ADD_FRAME_POINTER || (first >= 0xC0 && first < 0xE0) ? 2 : 1;
}

static bool follow_code(Prologue *prologue, const uint8_t *code) {
    if (*code < 0x20) /* alloc_s */
        prologue->stack += *code * STACK_UNIT;
    else if (*code < 0x40) /* save_r19r20_x */
        note_saved(prologue, 0, 2, 0, bits(*code, 0, 5));
    else if (*code < 0xC0) /* save_fplr and save_fplr_x */
        prologue->stack += *code < 0x80 ? 0 : (int32_t)(bits(*code, 0, 6) + 1) * WORD_SIZE;
    else if (*code < 0xC8) /* alloc_m */
        prologue->stack += (int32_t)(bits(*code, 0, 3) << 8 | code[1]) * STACK_UNIT;
    else if (*code < 0xE0)
        return follow_save(prologue, (uint32_t)*code << 8 | code[1]);
    else if (*code == SAVE_NEXT)
        prologue->more_pairs++;
    else
        return *code == NOTHING || *code == SIGN_RETURN;
    return true;
}

/* `done` is how many of the function's instructions lie before the one in question. */
static bool decode_codes(const uint8_t *code, size_t done, FrameLayout *layout) {
    for (; *code != SET_FRAME_POINTER && *code != ADD_FRAME_POINTER; code += code_size(*code))
        if (*code == END)
            return false;
    Prologue prologue = {layout, .stack = *code == ADD_FRAME_POINTER ? -code[1] * WORD_SIZE : 0};
    size_t length = 1;
    for (code += code_size(*code); *code != END; code += code_size(*code), length++)
        if (!follow_code(&prologue, code))
            return false;
    layout->caller_stack_offset = (uint32_t)prologue.stack;
    return done >= length;
}

/* The saved registers lie at the top of the frame, and the frame pointer at its bottom. */
static bool decode_packed(uint32_t data, size_t done, FrameLayout *layout) {
    enum { SIGNED_CHAIN = 2, HOME_WORDS = 8, LARGEST_PUSH = 512, LARGEST_SUBTRACTION = 4080 };
    uint32_t floats = bits(data, 13, 3) + (bits(data, 13, 3) != 0), integers = bits(data, 16, 4);
    uint32_t homed = bits(data, 20, 1) * HOME_WORDS, chain = bits(data, 21, 2);
    layout->caller_stack_offset = bits(data, 23, 9) * STACK_UNIT;
    uint32_t locals = layout->caller_stack_offset - (uint32_t)align_up(integers + floats + homed, 2) * WORD_SIZE;
    Prologue prologue = {layout, .stack = (int32_t)locals};
    note_saved(&prologue, 0, integers, 0, 0);
    note_saved(&prologue, SAVED_INTEGERS, floats, integers, 0);
    size_t length = (chain == SIGNED_CHAIN) + (integers + 1) / 2 + (floats + 1) / 2 + homed / 2 + 2 +
                    (locals > LARGEST_PUSH) + (locals > LARGEST_SUBTRACTION);
    return chain >= SIGNED_CHAIN && done >= length;
}

static void decode_record(const uint32_t *record, size_t done, UnwindEntry *entry) {
    uint32_t header = *record++, epilogues = bits(header, 22, 5), code_words = bits(header, 27, 5);
    if (!epilogues && !code_words) {
        epilogues = bits(*record, 0, 16);
        code_words = bits(*record++, 16, 8);
    }
    bool has_handler = bits(header, 20, 1), has_scopes = !bits(header, 21, 1);
    record += has_scopes ? epilogues : 0;
    entry->has_frame = code_words && decode_codes((const uint8_t *)record, done, &entry->layout);
    if (has_handler && functions_is_kilns_handler(record[code_words]))
        entry->call_sites = (const uint8_t *)&record[code_words + 1];
}

UnwindEntry unwind_find(const void *instruction) {
    const RUNTIME_FUNCTION *function = functions_search(instruction);
    if (!function)
        return (UnwindEntry){0};
    UnwindEntry entry = {.function = win32_own_address(function->BeginAddress)};
    size_t done = (size_t)((const uint8_t *)instruction - entry.function) / INSTRUCTION_SIZE;
    uint32_t data = function->UnwindData;
    const uint32_t *record = bits(data, 0, 2) ? NULL : (const uint32_t *)win32_own_address(data);
    if (done >= (record ? bits(*record, 0, 18) : bits(data, 2, 11)))
        return (UnwindEntry){0};
    if (record)
        decode_record(record, done, &entry);
    else
        entry.has_frame = decode_packed(data, done, &entry.layout);
    return entry;
}
