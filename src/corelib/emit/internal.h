/* What the entry points of AssemblyBuilder and its kin share. CoreLib checks the arguments and keeps the builders;
 * these functions only write rows. Any of them may collect and throw. */
#pragma once

#include "corelib/reflection/internal.h"
#include "metadata/builder.h"
#include "types/emitted.h"

/* CoreLib passes "no row" as row 0 of some table. */
static inline MdToken emit_token_or_none(MdToken token) {
    return md_token_row(token) ? token : 0;
}

/* These add to a heap of the module, and return the index. A NULL name is an empty one. */
uint32_t emit_name(Module *module, const uint16_t *name);
uint32_t emit_blob(Module *module, const uint8_t *data, uint32_t size);

void emit_set_class_layout(QCALL_MODULE(module), MdToken type, uint32_t packing, uint32_t size);
void emit_set_field_offset(QCALL_MODULE(module), MdToken field, uint32_t offset);
/* Makes the method a P/Invoke. */
void emit_import_method(Module *module, MdToken method, const char *library, const char *name, uint32_t flags);
MdToken emit_signature_token(QCALL_MODULE(module), const uint8_t *signature, uint32_t size);
