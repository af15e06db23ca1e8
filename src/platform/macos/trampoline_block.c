#include "platform/trampoline_block.h"

#include <mach/mach.h>

/* The pages keep their signature, and so may run. */
bool trampoline_map_block(uint8_t *address) {
    vm_address_t place = (vm_address_t)address;
    vm_prot_t protection, most;
    return vm_remap(mach_task_self(), &place, TRAMPOLINE_BLOCK_SIZE, 0, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE,
                    mach_task_self(), (vm_address_t)trampoline_block, false, &protection, &most,
                    VM_INHERIT_SHARE) == KERN_SUCCESS &&
           protection & VM_PROT_EXECUTE;
}
