/* Reads the words, names, types and methods of the text form. The first failure is kept in `error`; from then on the
 * scanner is at the end of its text, and gives 0, "" or NULL. */
#pragma once

#include "ir/text/words.h"

typedef struct Scanner {
    Loader *loader;
    Arena *arena;
    const char *start;
    const char *next;
    uint32_t depth; /* of nested types */
    bool has_failed;
    Error *error;
} Scanner;

void scan_fail(Scanner *scanner, const char *expected);
/* The next character on this line that is not blank or in a comment. */
char scan_peek(Scanner *scanner);
/* Each of these two steps over the text if it comes next. */
bool scan_accept(Scanner *scanner, const char *punctuation);
bool scan_accept_word(Scanner *scanner, const char *word);
/* `name=` */
bool scan_accept_key(Scanner *scanner, const char *name);
/* Steps over one of the words if it comes next, and gives its index. */
bool scan_accept_any(Scanner *scanner, const IrWords *words, uint8_t *index);
void scan_expect(Scanner *scanner, const char *punctuation);
/* Steps to the start of the next line that has anything on it. */
void scan_end_line(Scanner *scanner);

uint8_t scan_word(Scanner *scanner, const IrWords *words);
int64_t scan_integer(Scanner *scanner);
/* Fails unless it is below `limit`. */
uint32_t scan_index(Scanner *scanner, uint32_t limit);
const char *scan_name(Scanner *scanner);
Bytes scan_string(Scanner *scanner); /* lives as long as the loader */
Type *scan_type(Scanner *scanner);   /* loaded */
Method *scan_method(Scanner *scanner);
Field *scan_field(Scanner *scanner);
