/* The register in which a stub or a trampoline leaves its value, for the runtime's assembly and for the compiler, which
 * writes stubs. */
#pragma once

#define X64_SCRATCH r10
