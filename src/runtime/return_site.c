/* Decodes .eh_frame_hdr, .eh_frame and the call-site tables (Linux Standard Base, "Exception Frames"; DWARF 5, 6.4).
 * They are the linker's own output and are trusted. Only frames that hang from a frame pointer matter, which leaves
 * little of the call frame instructions to follow. */
#include "runtime/return_site.h"

#include "platform/fault.h"

#include <string.h>

enum {
    ENCODING_FORMAT = 0x0F,
    ENCODING_ULEB128 = 0x01,
    ENCODING_UDATA2 = 0x02,
    ENCODING_UDATA4 = 0x03,
    ENCODING_SLEB128 = 0x09,
    ENCODING_SDATA2 = 0x0A,
    ENCODING_SDATA4 = 0x0B,
    ENCODING_BASE = 0x70,
    ENCODING_PC_RELATIVE = 0x10,
    ENCODING_DATA_RELATIVE = 0x30,
    ENCODING_INDIRECT = 0x80,
    ENCODING_OMITTED = 0xFF,
};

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

enum { BUCKET_BITS = 12, DEEPEST_REMEMBERED_STATE = 4, SITES_IN_BLOCK = 1024 };

static uint64_t read_fixed(const uint8_t **at, size_t size) {
    uint64_t value = 0;
    memcpy(&value, *at, size);
    *at += size;
    return value;
}

static uint64_t read_leb128(const uint8_t **at, bool is_signed) {
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t read_number(const uint8_t **at, uint8_t encoding) {
    switch (encoding & ENCODING_FORMAT) {
    case ENCODING_ULEB128:
        return read_leb128(at, false);
    case ENCODING_SLEB128:
        return read_leb128(at, true);
    case ENCODING_UDATA2:
        return read_fixed(at, 2);
    case ENCODING_SDATA2:
        return (int16_t)read_fixed(at, 2);
    case ENCODING_UDATA4:
        return read_fixed(at, 4);
    case ENCODING_SDATA4:
        return (int32_t)read_fixed(at, 4);
    default:
        return read_fixed(at, 8);
    }
}

static const uint8_t *read_pointer(const uint8_t **at, uint8_t encoding) {
    uintptr_t place = (uintptr_t)*at;
    uintptr_t value = read_number(at, encoding);
    if (value && (encoding & ENCODING_BASE) == ENCODING_PC_RELATIVE)
        value += place;
    return value && encoding & ENCODING_INDIRECT ? *(const uint8_t **)value : (const uint8_t *)value;
}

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

/* The entry of the last function that starts at or before `instruction`, or NULL. */
static const uint8_t *search_index(const uint8_t *instruction) {
    const uint8_t *header = fault_unwind_index();
    ASSERT(header && header[3] == (ENCODING_DATA_RELATIVE | ENCODING_SDATA4));
    const uint8_t *at = header + 4;
    read_number(&at, header[1]);
    size_t high = read_number(&at, header[2]);
    const struct {
        int32_t function;
        int32_t entry;
    } *rows = (const void *)at;
    size_t low = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)(header + rows[middle].function) <= (uintptr_t)instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + rows[low - 1].entry : NULL;
}

static void read_common_entry(const uint8_t *at, Description *description) {
    size_t length = read_fixed(&at, 4);
    description->common.end = at + length;
    at += 5; /* the identifier and the version */
    const char *augmentation = (const char *)at;
    at += strlen(augmentation) + 1;
    description->code_alignment = read_leb128(&at, false);
    description->data_alignment = (int64_t)read_leb128(&at, true);
    read_leb128(&at, false); /* the return address's column */
    description->has_augmentation = augmentation[0] == 'z';
    length = description->has_augmentation ? read_leb128(&at, false) : 0;
    description->common.start = at + length;
    for (; *augmentation; augmentation++) {
        if (*augmentation == 'R') {
            description->pointer_encoding = *at++;
        } else if (*augmentation == 'L') {
            description->call_sites_encoding = *at++;
        } else if (*augmentation == 'P') {
            uint8_t encoding = *at++;
            read_number(&at, encoding);
        }
    }
}

static bool find_description(const uint8_t *instruction, Description *description) {
    const uint8_t *at = search_index(instruction);
    if (!at)
        return false;
    *description = (Description){.call_sites_encoding = ENCODING_OMITTED};
    size_t length = read_fixed(&at, 4);
    description->own.end = at + length;
    const uint8_t *link = at;
    read_common_entry(link - read_fixed(&at, 4), description);
    description->function = read_pointer(&at, description->pointer_encoding);
    if ((uintptr_t)instruction - (uintptr_t)description->function >= read_number(&at, description->pointer_encoding))
        return false;
    length = description->has_augmentation ? read_leb128(&at, false) : 0;
    description->own.start = at + length;
    if (description->call_sites_encoding != ENCODING_OMITTED)
        description->call_sites = read_pointer(&at, description->call_sites_encoding);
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
        operand = read_fixed(at, 1U << (opcode - CFA_ADVANCE_1));
        __attribute__((fallthrough));
    case CFA_ADVANCE:
        reader->location += operand * reader->description->code_alignment;
        return true;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SIGNED:
        operand = read_leb128(at, false);
        __attribute__((fallthrough));
    case CFA_OFFSET:
        set_saved(reader, operand, read_leb128(at, opcode == CFA_OFFSET_EXTENDED_SIGNED));
        return true;
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        operand = read_leb128(at, false);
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
        reader->rules.base_register = read_leb128(at, false);
        __attribute__((fallthrough));
    case CFA_DEFINE_OFFSET:
        reader->rules.base_offset = read_leb128(at, false);
        return true;
    case CFA_DEFINE_REGISTER:
        reader->rules.base_register = read_leb128(at, false);
        return true;
    case CFA_ARGUMENTS_SIZE:
        reader->arguments_size = read_leb128(at, false);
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

static bool decode_frame(const Description *description, uint64_t location, ReturnSite *site) {
    RuleReader reader = {.description = description};
    if (!follow_instructions(&reader, description->common, location) ||
        !follow_instructions(&reader, description->own, location) ||
        reader.rules.base_register != FRAME_POINTER_DWARF_NUMBER)
        return false;
    site->caller_stack_offset = reader.rules.base_offset;
    site->arguments_size = reader.arguments_size;
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++) {
        int32_t offset = reader.rules.saved_offsets[i];
        site->saved_offsets[i] = offset ? offset + (int32_t)site->caller_stack_offset : 0;
    }
    return true;
}

/* An action starts with the index of its clause in the type table, which is counted back from its end. */
static const void *read_clause(const uint8_t *action, const uint8_t *types_end, uint8_t encoding) {
    int64_t index = (int64_t)read_leb128(&action, true);
    if (index <= 0)
        return NULL;
    uint8_t format = encoding & ENCODING_FORMAT;
    const uint8_t *entry = types_end - index * (format == ENCODING_SDATA4 || format == ENCODING_UDATA4 ? 4 : 8);
    return read_pointer(&entry, encoding);
}

static void decode_pad(const Description *description, uint64_t location, ReturnSite *site) {
    const uint8_t *at = description->call_sites;
    uint8_t encoding = *at++;
    const uint8_t *pads = encoding == ENCODING_OMITTED ? description->function : read_pointer(&at, encoding);
    uint8_t types_encoding = *at++;
    if (types_encoding == ENCODING_OMITTED)
        return;
    size_t size = read_leb128(&at, false);
    const uint8_t *types_end = at + size;
    encoding = *at++;
    size = read_leb128(&at, false);
    for (const uint8_t *actions = at + size; at < actions;) {
        uint64_t start = read_number(&at, encoding);
        uint64_t length = read_number(&at, encoding);
        uint64_t pad = read_number(&at, encoding);
        uint64_t action = read_leb128(&at, false);
        if (location - start < length && pad && action) {
            site->region = read_clause(actions + action - 1, types_end, types_encoding);
            site->pad = site->region ? pads + pad : NULL;
            return;
        }
    }
}

/* Leaves `function` NULL when the frame cannot be followed. */
static void decode(ReturnSite *site) {
    /* A call that does not return may be its function's last instruction. */
    const uint8_t *call = (const uint8_t *)site->address - 1;
    Description description;
    if (!find_description(call, &description) || !decode_frame(&description, call - description.function, site))
        return;
    site->function = description.function;
    if (description.call_sites)
        decode_pad(&description, call - description.function, site);
}

/* Each thread fills its own block. The first is shared, as most programs need no other. */
static ReturnSite *allocate_site(void) {
    static ReturnSite first_block[SITES_IN_BLOCK];
    static uint64_t count;
    static _Thread_local ReturnSite *block;
    static _Thread_local uint32_t left;
    uint64_t index = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (index < SITES_IN_BLOCK)
        return &first_block[index];
    if (!left) {
        block = fault_allocate(sizeof first_block);
        left = SITES_IN_BLOCK;
    }
    return &block[SITES_IN_BLOCK - left--];
}

const ReturnSite *return_site_find(const void *address) {
    static ReturnSite *buckets[1 << BUCKET_BITS];
    ReturnSite **bucket = &buckets[(uintptr_t)address * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    ReturnSite *site = LOAD_ACQUIRE(*bucket);
    while (site && site->address != address)
        site = site->next;
    if (UNLIKELY(!site)) {
        site = allocate_site();
        site->address = address;
        decode(site);
        while (!__atomic_compare_exchange_n(bucket, &site->next, site, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            continue;
    }
    return site->function ? site : NULL;
}

const void *return_site_function(const void *instruction) {
    Description description;
    return find_description(instruction, &description) ? description.function : NULL;
}
