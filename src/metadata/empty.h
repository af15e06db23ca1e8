/* Writes an assembly that has a name and nothing else, to stand for one that Reflection.Emit defines. */
#pragma once

#include "metadata/identity.h"

typedef struct MdEmptyAssembly {
    MdAssemblyName name;
    uint32_t hash_algorithm;
    const char *module_name;
    MdGuid mvid;
} MdEmptyAssembly;

/* Fills an empty `out` with a file that md_open accepts. Its only type is <Module>. */
void md_write_empty_assembly(const MdEmptyAssembly *assembly, Text *out);
