/* The encodings that reader.h reads, appended to a Text. */
#pragma once

#include "metadata/token.h"
#include "support/text.h"

void md_write_bytes(Text *text, Bytes bytes);
void md_write_u32(Text *text, uint32_t value);
/* Keeps the low 29 bits. */
void md_write_compressed(Text *text, uint32_t value);
void md_write_blob(Text *text, Bytes blob);
/* `token` is a TypeDef, a TypeRef or a TypeSpec. */
void md_write_type_token(Text *text, MdToken token);
