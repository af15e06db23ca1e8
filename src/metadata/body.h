/* Method bodies (ECMA-335 II.25.4). Only the framing is checked here, not the IL or the clauses' offsets. */
#pragma once

#include "metadata/image.h"
#include "support/text.h"

typedef enum MdClauseKind {
    MD_CLAUSE_CATCH = 0,
    MD_CLAUSE_FILTER = 1,
    MD_CLAUSE_FINALLY = 2,
    MD_CLAUSE_FAULT = 4,
} MdClauseKind;

typedef struct MdClause {
    uint32_t kind; /* an MdClauseKind, unless the body is damaged */
    uint32_t try_offset;
    uint32_t try_length;
    uint32_t handler_offset;
    uint32_t handler_length;
    union {
        MdToken catch_type;
        uint32_t filter_offset;
    };
} MdClause;

typedef struct MdBody {
    Bytes il;
    uint32_t max_stack;
    MdToken locals; /* a StandAloneSig, or 0 */
    bool init_locals;
    bool has_fat_clauses;
    uint32_t clause_count;
    const uint8_t *clauses; /* read with md_body_clause */
    Bytes whole;            /* header, IL and clauses */
} MdBody;

/* The body of a MethodDef. Fails with ERROR_BAD_IMAGE when it has none, or a damaged one, and with
 * ERROR_TRIMMED when md_prune has dropped it. */
MUST_USE bool md_method_body(const MdImage *image, MdToken method, MdBody *out, Error *error);
bool md_body_is_trimmed(const MdImage *image, MdToken method);
/* The body whose header starts `bytes`. */
MUST_USE bool md_parse_body(Bytes bytes, MdBody *out, Error *error);
/* Fills the clauses of `body` from a chain of data sections, as DynamicILInfo.SetExceptions takes them. Returns the
 * number of bytes that they take, or 0 when they are damaged. */
size_t md_parse_clauses(Bytes sections, MdBody *body);
MdClause md_body_clause(const MdBody *body, uint32_t index);
/* Fills an empty `out` with what md_parse_body reads, in the fat format. */
void md_write_body(Text *out, const MdBody *body);
