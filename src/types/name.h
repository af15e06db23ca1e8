/* Names of types and members, appended to a Text. Types need only be identified. */
#pragma once

#include "support/text.h"
#include "types/member.h"

/* CoreCLR's TypeNameFormatFlags. With none, this is Type.Name. */
typedef enum NameFormat {
    NAME_NAMESPACE = 1,          /* Type.ToString() */
    NAME_FULL_INSTANTIATION = 2, /* with the first, Type.FullName */
    NAME_ASSEMBLY = 4,           /* with both, Type.AssemblyQualifiedName */
} NameFormat;

void type_write_name(Text *text, const Type *type, uint32_t format);
/* For diagnostics and symbols: Namespace.Type`1[Argument].Name[Argument], and a variant's kind. */
void method_write_name(Text *text, const Method *method);
void module_write_display_name(Text *text, Module *module);
