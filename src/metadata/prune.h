/* Writes an assembly again without some of its rows and bodies. What stays keeps its token, so IL and signatures are
 * copied as they are, and a PDB still fits. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

/* A MethodDef's RVA says why it has lost its body, and md_method_body fails with that reason. */
typedef enum MdLostBody { MD_BODY_TRIMMED = 1, MD_BODY_WITHOUT_INTERPRETER } MdLostBody;

typedef struct MdPruning {
    void *context;
    /* Asked of every row and user string that IL, a signature or reflection can name, and of InterfaceImpl, MethodImpl,
     * CustomAttribute and ManifestResource rows. Other rows stay if all that they refer to does. NULL keeps all. */
    bool (*keeps)(void *context, MdToken token);
    /* For a kept method: its new body with header and clauses, or empty when it loses it. */
    Bytes (*body)(void *context, MdToken method);
    MdLostBody reason;
    Bytes added_strings; /* see md_prune_add_string */
} MdPruning;

/* Adds to `added`, and returns the token that the text has once md_prune is given that; 0 if the heap is full. */
MdToken md_prune_add_string(const MdImage *image, Text *added, const char *utf8);

/* Replaces `out` with a file as md_strip makes them. A dropped TypeDef or ExportedType is left as a row with no name,
 * and a dropped member is in no type's list. */
void md_prune(const MdImage *image, const MdPruning *pruning, Text *out);
