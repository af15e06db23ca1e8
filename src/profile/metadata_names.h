/* A profile's names for what an image's tokens and signatures say, without resolving anything. The image is untrusted:
 * what is damaged or past the limits of a name comes back as NULL or false. */
#pragma once

#include "metadata/reader.h"
#include "profile/profile.h"

typedef struct ProfilePrimitive {
    uint8_t element;  /* MdElementType */
    const char *name; /* in CoreLib's namespace System */
    const char *mono_name;
} ProfilePrimitive;

/* The types that a signature writes as one byte. A row without a name ends it. */
extern const ProfilePrimitive profile_primitives[];
/* NULL for any other element. */
const ProfilePrimitive *profile_primitive(uint8_t element);
const ProfileType *profile_name_primitive(Profile *profile, const ProfilePrimitive *primitive);
/* NULL unless the type is one of them. */
const ProfilePrimitive *profile_as_primitive(const ProfileType *type);

const ProfileType *profile_shared_type(Profile *profile);
/* A type of any kind that has one part. */
const ProfileType *profile_wrap_type(Profile *profile, ProfileTypeKind kind, const ProfileType *part, uint32_t number);

/* A list of types on the C heap. */
typedef ARRAY(const ProfileType *) ProfileTypeArray;

static inline ProfileTypeList profile_type_list(ProfileTypeArray array) {
    return (ProfileTypeList){array.items, array.count};
}

/* Of a TypeDef, a TypeRef or a TypeSpec. */
const ProfileType *profile_name_type_token(Profile *profile, const MdImage *image, MdToken token, bool is_value_type);
/* Of a MemberRef or a MethodSpec, or of a MethodDef on its type's definition. */
const ProfileMethod *profile_name_method_token(Profile *profile, const MdImage *image, MdToken token);
/* Appends the result and the parameters. */
MUST_USE bool profile_name_signature(Profile *profile, const MdImage *image, Bytes blob, ProfileTypeArray *out);
