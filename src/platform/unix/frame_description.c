/* Decodes .eh_frame (Linux Standard Base, "Exception Frames"; DWARF 5, 6.4). Only frames that hang from a frame pointer
 * matter, which leaves little of the call frame instructions to follow. */
#include "platform/unix/frame_description.h"

#include "support/encoded.h"

#include <string.h>

enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEFINE = 0x0C,
    CFA_DEFINE_REGISTER = 0x0D,
    CFA_DEFINE_OFFSET = 0x0E,
    CFA_OFFSET_EXTENDED_SIGNED = 0x11,
    CFA_ARGUMENTS_SIZE = 0x2E,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0,
};

enum { DEEPEST_REMEMBERED_STATE = 4 };

typedef struct Instructions {
    const uint8_t *start;
    const uint8_t *end;
} Instructions;

/* A frame description entry, with what it takes from its common information entry. */
typedef struct Description {
    const uint8_t *function;
    const uint8_t *call_sites; /* the language-specific data; may be NULL */
    Instructions common;
    Instructions own;
    uint64_t code_alignment;
    int64_t data_alignment;
    bool has_augmentation;
    uint8_t pointer_encoding;
    uint8_t call_sites_encoding;
} Description;

static void read_common_entry(const uint8_t *at, Description *description) {
    size_t length = encoded_fixed(&at, 4);
    description->common.end = at + length;
    at += 5; /* the identifier and the version */
    const char *augmentation = (const char *)at;
    at += strlen(augmentation) + 1;
    description->code_alignment = encoded_leb128(&at, false);
    description->data_alignment = (int64_t)encoded_leb128(&at, true);
    encoded_leb128(&at, false); /* the return address's column */
    description->has_augmentation = augmentation[0] == 'z';
    length = description->has_augmentation ? encoded_leb128(&at, false) : 0;
    description->common.start = at + length;
    for (; *augmentation; augmentation++) {
        if (*augmentation == 'R') {
            description->pointer_encoding = *at++;
        } else if (*augmentation == 'L') {
            description->call_sites_encoding = *at++;
        } else if (*augmentation == 'P') {
            uint8_t encoding = *at++;
            encoded_number(&at, encoding);
        }
    }
}

static bool read_description(const uint8_t *at, const uint8_t *instruction, Description *description) {
    *description = (Description){.call_sites_encoding = ENCODING_OMITTED};
    size_t length = encoded_fixed(&at, 4);
    description->own.end = at + length;
    const uint8_t *link = at;
    read_common_entry(link - encoded_fixed(&at, 4), description);
    description->function = encoded_pointer(&at, description->pointer_encoding);
    if ((uintptr_t)instruction - (uintptr_t)description->function >= encoded_number(&at, description->pointer_encoding))
        return false;
    length = description->has_augmentation ? encoded_leb128(&at, false) : 0;
    description->own.start = at + length;
    if (description->call_sites_encoding != ENCODING_OMITTED)
        description->call_sites = encoded_pointer(&at, description->call_sites_encoding);
    return true;
}

/* Offsets count from the canonical frame address, which is a register plus an offset. */
typedef struct Rules {
    uint64_t base_register;
    uint64_t base_offset;
    int32_t saved_offsets[SAVED_REGISTER_COUNT];
} Rules;

typedef struct RuleReader {
    const Description *description;
    uint64_t location; /* from the start of the function */
    uint64_t arguments_size;
    Rules rules;
    Rules remembered[DEEPEST_REMEMBERED_STATE];
    uint32_t depth;
} RuleReader;

static void set_saved(RuleReader *reader, uint64_t number, uint64_t factored_offset) {
    static const uint8_t numbers[] = SAVED_REGISTER_DWARF_NUMBERS;
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++) {
        if (numbers[i] == number)
            reader->rules.saved_offsets[i] = (int32_t)((int64_t)factored_offset * reader->description->data_alignment);
    }
}

/* False for an instruction that code with a frame pointer has no use for. */
static bool follow_instruction(RuleReader *reader, const uint8_t **at) {
    uint8_t opcode = *(*at)++;
    uint64_t operand = opcode & 0x3F;
    switch (opcode >= CFA_ADVANCE ? opcode & 0xC0 : opcode) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        operand = encoded_fixed(at, 1U << (opcode - CFA_ADVANCE_1));
        __attribute__((fallthrough));
    case CFA_ADVANCE:
        reader->location += operand * reader->description->code_alignment;
        return true;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SIGNED:
        operand = encoded_leb128(at, false);
        __attribute__((fallthrough));
    case CFA_OFFSET:
        set_saved(reader, operand, encoded_leb128(at, opcode == CFA_OFFSET_EXTENDED_SIGNED));
        return true;
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        operand = encoded_leb128(at, false);
        __attribute__((fallthrough));
    case CFA_RESTORE:
        set_saved(reader, operand, 0);
        return true;
    case CFA_REMEMBER_STATE:
        if (reader->depth == DEEPEST_REMEMBERED_STATE)
            return false;
        reader->remembered[reader->depth++] = reader->rules;
        return true;
    case CFA_RESTORE_STATE:
        reader->rules = reader->remembered[--reader->depth];
        return true;
    case CFA_DEFINE:
        reader->rules.base_register = encoded_leb128(at, false);
        __attribute__((fallthrough));
    case CFA_DEFINE_OFFSET:
        reader->rules.base_offset = encoded_leb128(at, false);
        return true;
    case CFA_DEFINE_REGISTER:
        reader->rules.base_register = encoded_leb128(at, false);
        return true;
    case CFA_ARGUMENTS_SIZE:
        reader->arguments_size = encoded_leb128(at, false);
        return true;
    default:
        return false;
    }
}

static bool follow_instructions(RuleReader *reader, Instructions instructions, uint64_t location) {
    for (const uint8_t *at = instructions.start; at < instructions.end && reader->location <= location;) {
        if (!follow_instruction(reader, &at))
            return false;
    }
    return true;
}

static bool decode_frame(const Description *description, uint64_t location, FrameLayout *layout) {
    RuleReader reader = {.description = description};
    if (!follow_instructions(&reader, description->common, location) ||
        !follow_instructions(&reader, description->own, location) ||
        reader.rules.base_register != FRAME_POINTER_DWARF_NUMBER)
        return false;
    layout->caller_stack_offset = reader.rules.base_offset;
    layout->arguments_size = reader.arguments_size;
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++) {
        int32_t offset = reader.rules.saved_offsets[i];
        layout->saved_offsets[i] = offset ? offset + (int32_t)layout->caller_stack_offset : 0;
    }
    return true;
}

UnwindEntry frame_description_read(const uint8_t *start, const void *instruction) {
    Description description;
    if (!read_description(start, instruction, &description))
        return (UnwindEntry){0};
    UnwindEntry entry = {.function = description.function, .call_sites = description.call_sites};
    entry.has_frame = decode_frame(&description, (const uint8_t *)instruction - entry.function, &entry.layout);
    return entry;
}
