/* Portable PDBs, each with the assembly that it belongs to. */
#include "fuzz.h"
#include "metadata/read_all.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return fuzz_mutate_in_place(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ProjectLoader *loader = fuzz_loader();
    for (Module *module = loader->modules; module < loader->modules + loader->project->assemblies.count; module++) {
        MdPdb *pdb = module->is_framework ? NULL : md_pdb_open(module_metadata(module), (Bytes){data, size});
        if (pdb) {
            read_all_of_pdb(module_metadata(module), pdb);
            break;
        }
    }
    return 0;
}
