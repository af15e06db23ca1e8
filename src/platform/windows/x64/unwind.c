/* Decodes UNWIND_INFO (Microsoft, "x64 exception handling"). Its codes describe the prologue from its end to its start.
 * The frame pointer lies inside the frame, and LLVM pushes its caller's first, just below the return address. */
#include "platform/unwind.h"

#include "platform/windows/functions.h"

enum { PUSH, ALLOCATE_LARGE, ALLOCATE_SMALL, SET_FRAME_POINTER, SAVE, SAVE_FAR, SAVE_VECTOR = 8, SAVE_VECTOR_FAR };
enum { HAS_HANDLER = 3 << 3, WORD_SIZE = 8, VECTOR_SIZE = 16 };

typedef struct UnwindInformation {
    uint8_t version_and_flags;
    uint8_t prologue_size;
    uint8_t code_count;
    uint8_t frame; /* the register, and above it the distance from the stack pointer, in 16 bytes */
    uint16_t codes[];
} UnwindInformation;

/* Offsets count from the stack pointer at the end of the prologue. */
typedef struct Prologue {
    uint32_t size;
    uint32_t frame_pointer_place;
    bool is_saved[SAVED_REGISTER_COUNT];
    uint32_t places[SAVED_REGISTER_COUNT];
} Prologue;

static void note_word(Prologue *prologue, size_t index, uint32_t place) {
    prologue->is_saved[index] = true;
    prologue->places[index] = place;
}

static void note_integer(Prologue *prologue, uint32_t number, uint32_t place) {
    static const uint8_t numbers[SAVED_INTEGER_COUNT] = SAVED_INTEGER_NUMBERS;
    if (number == FRAME_POINTER_NUMBER)
        prologue->frame_pointer_place = place;
    for (size_t i = 0; i < SAVED_INTEGER_COUNT; i++)
        if (numbers[i] == number)
            note_word(prologue, i, place);
}

static void note_vector(Prologue *prologue, uint32_t number, uint32_t place) {
    for (uint32_t half = 0; number >= FIRST_SAVED_VECTOR && half < 2; half++)
        note_word(prologue, SAVED_INTEGER_COUNT + 2 * (number - FIRST_SAVED_VECTOR) + half, place + half * WORD_SIZE);
}

/* One slot holds a scaled number, and two a plain one. */
static uint32_t read_operand(const uint16_t **code, bool is_far, uint32_t scale) {
    uint32_t low = *(*code)++;
    return is_far ? low | (uint32_t)*(*code)++ << 16 : low * scale;
}

static bool read_prologue(const UnwindInformation *information, Prologue *prologue) {
    for (const uint16_t *code = information->codes; code < information->codes + information->code_count;) {
        uint32_t operation = *code >> 8 & 15, detail = *code >> 12;
        code++;
        switch (operation) {
        case PUSH:
            note_integer(prologue, detail, prologue->size);
            prologue->size += WORD_SIZE;
            break;
        case ALLOCATE_LARGE:
            prologue->size += read_operand(&code, detail, WORD_SIZE);
            break;
        case ALLOCATE_SMALL:
            prologue->size += (detail + 1) * WORD_SIZE;
            break;
        case SET_FRAME_POINTER:
            if (prologue->size)
                return false;
            break;
        case SAVE:
        case SAVE_FAR:
            note_integer(prologue, detail, read_operand(&code, operation == SAVE_FAR, WORD_SIZE));
            break;
        case SAVE_VECTOR:
        case SAVE_VECTOR_FAR:
            note_vector(prologue, detail, read_operand(&code, operation == SAVE_VECTOR_FAR, VECTOR_SIZE));
            break;
        default:
            return false;
        }
    }
    return prologue->frame_pointer_place + WORD_SIZE == prologue->size;
}

static bool decode_frame(const UnwindInformation *information, FrameLayout *layout) {
    Prologue prologue = {0};
    if ((information->frame & 15) != FRAME_POINTER_NUMBER || !read_prologue(information, &prologue))
        return false;
    layout->link_offset = prologue.frame_pointer_place - (information->frame >> 4) * VECTOR_SIZE;
    layout->caller_stack_offset = sizeof(MachineFrame);
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++)
        layout->saved_offsets[i] =
            prologue.is_saved[i] ? (int32_t)(prologue.places[i] - prologue.frame_pointer_place) : 0;
    return true;
}

UnwindEntry unwind_find(const void *instruction) {
    const RUNTIME_FUNCTION *function = functions_search(instruction);
    if (!function || (const uint8_t *)instruction >= win32_own_address(function->EndAddress))
        return (UnwindEntry){0};
    const UnwindInformation *information = (const UnwindInformation *)win32_own_address(function->UnwindData);
    UnwindEntry entry = {.function = win32_own_address(function->BeginAddress)};
    entry.has_frame = (const uint8_t *)instruction >= entry.function + information->prologue_size &&
                      decode_frame(information, &entry.layout);
    /* The handler's address comes after the codes, and then its data. */
    const uint32_t *handler = (const uint32_t *)&information->codes[align_up(information->code_count, 2)];
    if (information->version_and_flags & HAS_HANDLER && functions_is_kilns_handler(*handler))
        entry.call_sites = (const uint8_t *)(handler + 1);
    return entry;
}
