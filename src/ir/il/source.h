/* Where a method's IL comes from, and what its tokens mean: a module's metadata, or Reflection.Emit. */
#pragma once

#include "metadata/body.h"
#include "types/member.h"

typedef enum IlTokenKind { IL_TOKEN_TYPE, IL_TOKEN_METHOD, IL_TOKEN_FIELD } IlTokenKind;

/* Tokens are untrusted. Results are loaded. */
typedef struct IlSource IlSource;
struct IlSource {
    MdBody body;          /* `locals` is only read by the function of that name */
    SignatureScope scope; /* its module decides whether thrown objects stay wrapped, and is taken to be initialized */
    void *context;
    Arena *arena; /* for locals and signatures; the importer supplies it */

    bool (*locals)(const IlSource *source, Local **locals, uint32_t *count, Error *error);
    IlTokenKind (*token_kind)(const IlSource *source, MdToken token); /* of the operand of `ldtoken` */
    Type *(*type)(const IlSource *source, MdToken token, Error *error);
    Method *(*method)(const IlSource *source, MdToken token, Error *error);
    Field *(*field)(const IlSource *source, MdToken token, Error *error);
    const Signature *(*signature)(const IlSource *source, MdToken token, Error *error);
    bool (*string)(const IlSource *source, MdToken token, Bytes *utf16, Error *error);
};

/* What the payload of a METHOD_DYNAMIC starts with. It and the source that it gives may run managed code. */
typedef struct IlProvider {
    bool (*read_source)(Method *method, IlSource *source, Error *error);
} IlProvider;

/* The body of a METHOD_DYNAMIC, or that which metadata gives a METHOD_DECLARED, in the method's own instantiation. */
MUST_USE bool il_source_of_method(Method *method, IlSource *source, Error *error);
/* Whether the IL in metadata has a call with `tail.`. A stub in front of such a method must not grow the stack either.
 */
bool il_has_tail_call(Method *method);
