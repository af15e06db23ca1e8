#include "runtime/debugger.h"

#include "runtime/exceptions/stack_trace.h"
#include "runtime/image_format.h"
#include "runtime/runtime.h"
#include "types/lifetime.h"
#include "types/name.h"

#include <string.h>

/* The script has these in the same order, in `Layout`. */
__attribute__((used, retain)) static const uint32_t kiln_debugger_layout[] = {
    offsetof(FrameRecord, kind),
    RECORD_INTERPRETER,
    offsetof(InterpretedFrame, code),
    offsetof(InterpretedFrame, instruction),
    offsetof(InterpretedCode, instructions),
    offsetof(InterpretedCode, description),
    INTERPRETED_INSTRUCTION_SIZE,
    offsetof(Type, hash),
    offsetof(Type, canonical),
};

/* A description is the number of instructions, a line for each, and then the method's name and its file as C strings.
 */
void debugger_describe_code(InterpretedCode *code, uint32_t instruction_count) {
    if (!runtime.program->image || !runtime.program->image->is_debuggable)
        return;
    Text text = {0}, path = {0};
    text_append_bytes(&text, &instruction_count, sizeof instruction_count);
    SourcePosition position = {0};
    for (uint32_t i = 0; i < instruction_count; i++) {
        uint32_t offset = code->positions[i].il_offset;
        if (!i || offset != code->positions[i - 1].il_offset) {
            size_t known = path.size;
            if (!stack_trace_find_source((StackFrame){code->method, offset}, &path, &position))
                position.line = 0;
            if (known)
                text_truncate(&path, known);
        }
        text_append_bytes(&text, &position.line, sizeof position.line);
    }
    method_write_name(&text, code->method);
    text_append_char(&text, '\0');
    text_append(&text, text_string(&path));
    text_free(&path);
    code->description = text.data;
    lifetime_adopt(method_lifetime(code->method), text.data, text.size, free);
}
