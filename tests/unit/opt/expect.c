#include "opt/expect.h"

#include "ir/every_method.h"
#include "ir/text.h"

#include <string.h>

static const char *take_text(Optimiser *optimiser, IrFunction *function) {
    static Text text;
    Error error;
    if (!ir_verify(function, &error))
        fail_msg("%s", error.message);
    text_truncate(&text, 0);
    ir_print(&text, function);
    ir_function_free(function);
    optimiser_free(optimiser);
    return text_string(&text);
}

const char *optimised_text(const char *text, OptLevel level) {
    Error error;
    IrFunction *function = ir_parse(test_loader(), text, &error);
    if (!function || !ir_verify(function, &error))
        fail_msg("%s", error.message);
    Optimiser *optimiser = optimiser_new(&test_environment);
    optimise_function(optimiser, function, level);
    return take_text(optimiser, function);
}

const char *optimised_method(Method *method, OptLevel level) {
    Optimiser *optimiser = optimiser_new(&test_environment);
    return take_text(optimiser, optimise_method(optimiser, method, level));
}

void expect_count(const char *text, const char *part, int count) {
    int found = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        found++;
    if (found != count)
        fail_msg("`%s` occurs %d times, not %d, in\n%s", part, found, count, text);
}
