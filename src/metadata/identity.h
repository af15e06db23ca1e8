/* The identity of an assembly, or of one that it refers to. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

enum { MD_PUBLIC_KEY_TOKEN_SIZE = 8 };

typedef struct MdAssemblyName {
    const char *name;
    const char *culture; /* "" when neutral */
    uint16_t version[4];
    uint32_t flags;   /* MD_ASSEMBLY_... */
    Bytes public_key; /* the whole key with MD_ASSEMBLY_HAS_PUBLIC_KEY, otherwise its token; may be empty */
} MdAssemblyName;

/* `name` is "" in a module that is not an assembly. */
MdAssemblyName md_assembly_name(const MdImage *image);
MdAssemblyName md_assembly_ref_name(const MdImage *image, MdToken assembly_ref);
/* False when the assembly has no key. */
bool md_public_key_token(const MdAssemblyName *name, uint8_t token[MD_PUBLIC_KEY_TOKEN_SIZE]);
/* Appends "Name, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null", as Assembly.FullName has it. */
void md_append_display_name(Text *text, const MdAssemblyName *name);
/* Negative, zero or positive, as `a` is older than, equal to or newer than `b`. */
int md_compare_versions(const uint16_t a[4], const uint16_t b[4]);
