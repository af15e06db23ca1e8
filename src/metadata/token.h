/* Tokens name a row of a metadata table (ECMA-335 II.22): the table in the top byte, the row, from 1, below it.
 * Every function in this folder reports "no row" as the token 0, whatever the table. */
#pragma once

#include "metadata/schema.h"

typedef uint32_t MdToken;

#define AS_ENUM(id, number) MD_TABLE_##id = (number),
typedef enum MdTable {
    MD_TABLES(AS_ENUM) MD_TABLE_COUNT,
    /* Not a table: the operand of `ldstr`, whose row is an offset into the #US heap. */
    MD_TABLE_USER_STRING = 0x70,
} MdTable;
#undef AS_ENUM

enum { MD_MAX_ROW = 0xFFFFFF };

static inline MdToken md_token(MdTable table, uint32_t row) {
    return (uint32_t)table << 24 | row;
}

/* Rows with a fixed place. The global type, <Module>, owns the members that belong to no class. */
#define MD_THIS_MODULE md_token(MD_TABLE_MODULE, 1)
#define MD_THIS_ASSEMBLY md_token(MD_TABLE_ASSEMBLY, 1)
#define MD_GLOBAL_TYPE md_token(MD_TABLE_TYPE_DEF, 1)

static inline MdTable md_token_table(MdToken token) {
    return (MdTable)(token >> 24);
}

static inline uint32_t md_token_row(MdToken token) {
    return token & MD_MAX_ROW;
}
