#include "metadata/identity.h"

#include <sha1.h>
#include <string.h>

/* The Assembly and AssemblyRef tables both have the version, flags, key, name and culture in this order. */
static MdAssemblyName read_identity(const MdImage *image, MdToken token, MdColumn major_version) {
    MdAssemblyName name;
    MdColumn column = major_version;
    for (size_t i = 0; i < COUNT_OF(name.version); i++)
        name.version[i] = (uint16_t)md_get(image, token, column++);
    name.flags = md_get(image, token, column++);
    name.public_key = md_get_blob(image, token, column++);
    name.name = md_get_string(image, token, column++);
    name.culture = md_get_string(image, token, column);
    return name;
}

MdAssemblyName md_assembly_name(const MdImage *image) {
    MdAssemblyName name = read_identity(image, MD_THIS_ASSEMBLY, MD_ASSEMBLY_MAJOR_VERSION);
    if (name.public_key.size)
        name.flags |= MD_ASSEMBLY_HAS_PUBLIC_KEY; /* a definition never holds just the token */
    return name;
}

MdAssemblyName md_assembly_ref_name(const MdImage *image, MdToken assembly_ref) {
    return read_identity(image, assembly_ref, MD_ASSEMBLY_REF_MAJOR_VERSION);
}

bool md_public_key_token(const MdAssemblyName *name, uint8_t token[MD_PUBLIC_KEY_TOKEN_SIZE]) {
    Bytes key = name->public_key;
    if (!key.size)
        return false;
    if (!(name->flags & MD_ASSEMBLY_HAS_PUBLIC_KEY)) {
        memset(token, 0, MD_PUBLIC_KEY_TOKEN_SIZE);
        memcpy(token, key.data, MIN(key.size, MD_PUBLIC_KEY_TOKEN_SIZE));
        return true;
    }
    SHA1_CTX context;
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1Init(&context);
    SHA1Update(&context, key.data, key.size);
    SHA1Final(digest, &context);
    for (size_t i = 0; i < MD_PUBLIC_KEY_TOKEN_SIZE; i++)
        token[i] = digest[sizeof digest - 1 - i];
    return true;
}

/* Escapes what the parser of assembly names would otherwise take for syntax. */
static void append_escaped(Text *text, const char *name) {
    static const char special[] = "\\,='\"\t\r\n", escapes[] = "\\,='\"trn", spaces[] = " \t\r\n";
    size_t length = strlen(name);
    bool is_quoted = length && (strchr(spaces, name[0]) || strchr(spaces, name[length - 1]) || strpbrk(name, "'\""));
    if (is_quoted)
        text_append_char(text, '"');
    for (; *name; name++) {
        const char *found = strchr(special, *name);
        if (found)
            text_format(text, "\\%c", escapes[found - special]);
        else
            text_append_char(text, *name);
    }
    if (is_quoted)
        text_append_char(text, '"');
}

void md_append_display_name(Text *text, const MdAssemblyName *name) {
    append_escaped(text, name->name);
    const uint16_t *version = name->version;
    if (version[0] != UINT16_MAX) /* a name that asks for no version */
        text_format(text, ", Version=%u.%u.%u.%u", version[0], version[1], version[2], version[3]);
    text_append(text, ", Culture=");
    append_escaped(text, name->culture[0] ? name->culture : "neutral");
    text_append(text, ", PublicKeyToken=");
    uint8_t token[MD_PUBLIC_KEY_TOKEN_SIZE];
    if (md_public_key_token(name, token)) {
        for (size_t i = 0; i < sizeof token; i++)
            text_format(text, "%02x", token[i]);
    } else {
        text_append(text, "null");
    }
    if (name->flags & MD_ASSEMBLY_RETARGETABLE)
        text_append(text, ", Retargetable=Yes");
    if (name->flags & MD_ASSEMBLY_WINDOWS_RUNTIME)
        text_append(text, ", ContentType=WindowsRuntime");
}

int md_compare_versions(const uint16_t a[4], const uint16_t b[4]) {
    for (size_t i = 0; i < 4; i++) {
        if (a[i] != b[i])
            return a[i] - b[i];
    }
    return 0;
}
