/* The executable's own table of functions, .pdata. The system's RtlLookupFunctionEntry may take a lock. */
#pragma once

#include "platform/windows/win32.h"

/* The last that starts at or before an instruction of this executable, or NULL. */
static inline const RUNTIME_FUNCTION *functions_search(const void *instruction) {
    if (!win32_is_own((uintptr_t)instruction))
        return NULL;
    IMAGE_DATA_DIRECTORY table = win32_own_headers()->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION];
    const RUNTIME_FUNCTION *rows = (const RUNTIME_FUNCTION *)win32_own_address(table.VirtualAddress);
    size_t low = 0, high = table.Size / sizeof *rows;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (win32_own_address(rows[middle].BeginAddress) <= (const uint8_t *)instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &rows[low - 1] : NULL;
}

/* Microsoft's code has handlers too, with other data. */
static inline bool functions_is_kilns_handler(uint32_t relative_address) {
    int runtime_personality(void);
    return win32_own_address(relative_address) == (const uint8_t *)runtime_personality;
}
