/* Optimises IR that is given as text (ir/text.h), and checks what comes out. */
#pragma once

#include "opt/opt.h"
#include "types/framework.h"

/* The verified result as text. Valid until the next call. */
const char *optimised_text(const char *text, OptLevel level);
const char *optimised_method(Method *method, OptLevel level);
/* Fails, showing the text, unless `part` occurs in it exactly `count` times. */
void expect_count(const char *text, const char *part, int count);
