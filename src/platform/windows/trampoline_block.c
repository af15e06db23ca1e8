#include "platform/trampoline_block.h"

#include "platform/memory.h"
#include "platform/windows/win32.h"

#include <string.h>

/* A file cannot be mapped into addresses that are reserved, so this is a copy. */
bool trampoline_map_block(uint8_t *address) {
    if (!pages_commit(address, TRAMPOLINE_BLOCK_SIZE))
        return false;
    memcpy(address, trampoline_block, TRAMPOLINE_BLOCK_SIZE);
    DWORD previous;
    return VirtualProtect(address, TRAMPOLINE_BLOCK_SIZE, PAGE_EXECUTE_READ, &previous) &&
           FlushInstructionCache(GetCurrentProcess(), address, TRAMPOLINE_BLOCK_SIZE);
}
