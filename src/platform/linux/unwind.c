/* Searches .eh_frame_hdr (Linux Standard Base, "Exception Frames"). */
#include "platform/linux/own_image.h"
#include "platform/unix/frame_description.h"
#include "support/encoded.h"

/* The entry of the last function that starts at or before `instruction`, or NULL. */
static const uint8_t *search_index(const uint8_t *instruction) {
    const uint8_t *header = own_address(own_segment(PT_GNU_EH_FRAME)->p_vaddr);
    ASSERT(header[3] == (ENCODING_DATA_RELATIVE | ENCODING_SDATA4));
    const uint8_t *at = header + 4;
    encoded_number(&at, header[1]);
    size_t high = encoded_number(&at, header[2]);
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

UnwindEntry unwind_find(const void *instruction) {
    const uint8_t *description = search_index(instruction);
    return description ? frame_description_read(description, instruction) : (UnwindEntry){0};
}
