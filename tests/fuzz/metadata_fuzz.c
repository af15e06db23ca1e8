/* PE files and metadata: every row, body and attribute, an embedded PDB, and writing the file again. */
#include "fuzz.h"
#include "metadata/read_all.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_in_place(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_all_of_assembly((Bytes){data, size});
    return 0;
}
