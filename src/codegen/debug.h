/* DWARF, as gdb reads it for C++. Private to this folder.
 *
 * An object with code only declares the structs and classes that its variables have, so that it stays small and can be
 * cached whatever their fields are. One further object defines them all, and the debugger joins the two by name. */
#pragma once

#include "codegen/unit.h"
#include "ir/source.h"

#include <llvm-c/DebugInfo.h>

typedef struct Debug {
    Unit *unit;
    Arena arena;
    LLVMDIBuilderRef builder;
    LLVMMetadataRef compile_unit;
    LLVMMetadataRef file;
    Map types;              /* by Type: as a variable of it is */
    ARRAY(Type *) declared; /* in order */
} Debug;

enum { DW_OP_DEREF = 0x06, DW_OP_PLUS_UCONST = 0x23 };

/* debug_types.c */
/* Made on first use. `file` names the compilation unit. */
Debug *debug_of(Unit *unit, const char *file);
/* Does nothing for a unit without debug information. */
void debug_finish(Unit *unit);
LLVMMetadataRef debug_type(Debug *debug, Type *type);
/* Defines all that the functions' variables and new objects lead to, and the statics that they use. */
void debug_define_types(Unit *unit, Loader *loader, IrFunction *const *functions, uint32_t count);
