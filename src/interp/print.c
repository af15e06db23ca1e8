/* Bytecode as text, for debugging. Every member is shown, whether or not the opcode uses it. */
#include "interp/bytecode.h"
#include "types/name.h"

#include <inttypes.h>

/* Not pointers, which every executable would have to relocate. */
#define OPCODE(id) #id,
static const char opcode_names[][48] = {"NONE", ALL_OPCODES};
#undef OPCODE

static void write_site(Text *text, const CallSite *site) {
    if (site->method)
        method_write_name(text, site->method);
    text_append_char(text, '(');
    for (uint32_t i = 0; i < site->shape->parameter_count; i++)
        text_format(text, i ? ", %u" : "%u", site->arguments[i]);
    text_append_char(text, ')');
}

void interp_write_bytecode(Text *text, const Bytecode *bytecode) {
    text_format(text, "  frame of %" PRIu64 " bytes\n", bytecode->frame_size);
    for (uint32_t i = 0; i < bytecode->instruction_count; i++) {
        const Instruction *instruction = &bytecode->instructions[i];
        text_format(text, "%6u %-40s %3u %5u %5u ", i, opcode_names[instruction->opcode], instruction->a,
                    instruction->b, instruction->c);
        if (instruction->opcode >= OP_CALL_UNRESOLVED && instruction->opcode <= OP_TAIL_CALL)
            write_site(text, instruction->site);
        else
            text_format(text, "%" PRId64, instruction->wide.i);
        text_append_char(text, '\n');
    }
}
