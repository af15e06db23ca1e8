/* The register in which a stub or a trampoline leaves its value, for the runtime's assembly and for the compiler, which
 * writes stubs. It is not x16 or x17, which the linker uses to extend the reach of a branch. */
#pragma once

#define ARM64_SCRATCH x9
