/* Searches __unwind_info, Apple's compact tables. The linker joins neighbours that unwind alike into one row, which
 * loses their starts; so compiled methods are made to need DWARF, whose rows are never joined. */
#include "platform/unix/frame_description.h"

#include <mach-o/compact_unwind_encoding.h>

extern const uint8_t own_header[] __asm__("___dso_handle");
extern const uint8_t unwind_table[] __asm__("section$start$__TEXT$__unwind_info");
extern const uint8_t descriptions[] __asm__("section$start$__TEXT$__eh_frame");

typedef struct Row {
    uint32_t function; /* from the executable's header */
    compact_unwind_encoding_t encoding;
} Row;

/* The last of `count` rows, `size` bytes apart, whose first word under `mask` is at most `offset`; or the first. */
static const uint32_t *last_at_most(const uint8_t *rows, size_t count, size_t size, uint32_t mask, uint32_t offset) {
    while (count > 1) {
        size_t half = count / 2;
        if ((*(const uint32_t *)(rows + half * size) & mask) <= offset)
            rows += half * size;
        count -= half;
    }
    return (const uint32_t *)rows;
}

static Row search_page(const struct unwind_info_section_header_index_entry *index, uint32_t offset) {
    const uint8_t *start = unwind_table + index->secondLevelPagesSectionOffset;
    const struct unwind_info_compressed_second_level_page_header *page = (const void *)start;
    const uint8_t *rows = start + page->entryPageOffset; /* a regular page's header begins alike */
    if (page->kind == UNWIND_SECOND_LEVEL_REGULAR)
        return *(const Row *)last_at_most(rows, page->entryCount, sizeof(Row), UINT32_MAX, offset);
    uint32_t mask = UNWIND_INFO_COMPRESSED_ENTRY_FUNC_OFFSET(UINT32_MAX);
    uint32_t row = *last_at_most(rows, page->entryCount, sizeof row, mask, offset - index->functionOffset);
    const struct unwind_info_section_header *header = (const void *)unwind_table;
    const uint32_t *common = (const void *)(unwind_table + header->commonEncodingsArraySectionOffset);
    const uint32_t *own = (const void *)(start + page->encodingsPageOffset);
    uint32_t number = UNWIND_INFO_COMPRESSED_ENTRY_ENCODING_INDEX(row), count = header->commonEncodingsArrayCount;
    return (Row){index->functionOffset + (row & mask), number < count ? common[number] : own[number - count]};
}

/* The pairs that are saved lie below the frame pointer, in the order of MachineState.saved. */
static FrameLayout standard_frame(compact_unwind_encoding_t encoding) {
    static const uint32_t pairs[SAVED_REGISTER_COUNT / 2] = {
        UNWIND_ARM64_FRAME_X19_X20_PAIR, UNWIND_ARM64_FRAME_X21_X22_PAIR, UNWIND_ARM64_FRAME_X23_X24_PAIR,
        UNWIND_ARM64_FRAME_X25_X26_PAIR, UNWIND_ARM64_FRAME_X27_X28_PAIR, UNWIND_ARM64_FRAME_D8_D9_PAIR,
        UNWIND_ARM64_FRAME_D10_D11_PAIR, UNWIND_ARM64_FRAME_D12_D13_PAIR, UNWIND_ARM64_FRAME_D14_D15_PAIR};
    FrameLayout layout = {.caller_stack_offset = sizeof(MachineFrame)};
    int32_t offset = 0;
    for (size_t i = 0; i < SAVED_REGISTER_COUNT; i++)
        if (encoding & pairs[i / 2])
            layout.saved_offsets[i] = offset -= (int32_t)sizeof(uint64_t);
    return layout;
}

UnwindEntry unwind_find(const void *instruction) {
    const struct unwind_info_section_header *header = (const void *)unwind_table;
    const struct unwind_info_section_header_index_entry *index =
        (const void *)(unwind_table + header->indexSectionOffset);
    uintptr_t offset = (uintptr_t)instruction - (uintptr_t)own_header;
    uint32_t page_count = header->indexCount - 1; /* the last entry only marks the end */
    if (offset < index[0].functionOffset || offset >= index[page_count].functionOffset)
        return (UnwindEntry){0};
    index = (const void *)last_at_most((const uint8_t *)index, page_count, sizeof *index, UINT32_MAX, offset);
    Row row = search_page(index, offset);
    switch (row.encoding & UNWIND_ARM64_MODE_MASK) {
    case UNWIND_ARM64_MODE_DWARF:
        return frame_description_read(descriptions + (row.encoding & UNWIND_ARM64_DWARF_SECTION_OFFSET), instruction);
    case UNWIND_ARM64_MODE_FRAME:
        return (UnwindEntry){own_header + row.function, .has_frame = true, .layout = standard_frame(row.encoding)};
    case UNWIND_ARM64_MODE_FRAMELESS:
        return (UnwindEntry){.function = own_header + row.function};
    default:
        return (UnwindEntry){0};
    }
}
