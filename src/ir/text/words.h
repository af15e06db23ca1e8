/* The vocabulary that the printer and the parser share. Each table is indexed by the enum that it names. */
#pragma once

#include "ir/ir.h"

typedef struct IrWords {
    const char *const *items;
    uint32_t count;
} IrWords;

extern const IrWords ir_type_words, ir_scalar_words, ir_condition_words, ir_alias_words, ir_fault_words,
    ir_helper_words, ir_lane_words, ir_vector_words, ir_handle_words, ir_region_words, ir_method_kind_words;
extern const IrWords ir_flag_words; /* by bit number */

/* What the operation keeps in each of an IrInstruction's two unions; NULL where it keeps nothing. */
const IrWords *ir_first_detail_words(IrOperation operation);
const IrWords *ir_second_detail_words(IrOperation operation);

/* Whether the character can be part of a word. A name with any other is quoted. */
bool ir_is_word_character(char character);
