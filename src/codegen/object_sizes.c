#include "codegen/object_sizes.h"

#include "support/array.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>

/* Both lie in the file's bytes, so spans of different sections never overlap. */
typedef struct Span {
    uintptr_t start;
    uintptr_t section_end;
    uint64_t *size;
} Span;

typedef ARRAY(Span) Spans;

static int by_start(const void *left, const void *right) {
    uintptr_t a = ((const Span *)left)->start, b = ((const Span *)right)->start;
    return ORDER(a, b);
}

static Spans find_spans(LLVMBinaryRef binary, ObjectSizes sizes) {
    Spans spans = {0};
    LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
        uint64_t *size = sizes.find(sizes.context, LLVMGetSymbolName(symbol));
        if (!size)
            continue;
        LLVMMoveToContainingSection(section, symbol);
        if (LLVMObjectFileIsSectionIteratorAtEnd(binary, section))
            continue; /* another object defines it */
        uintptr_t contents = (uintptr_t)LLVMGetSectionContents(section);
        uintptr_t start = contents + LLVMGetSymbolAddress(symbol) - LLVMGetSectionAddress(section);
        ARRAY_PUSH(NULL, &spans, (Span){start, contents + LLVMGetSectionSize(section), size});
    }
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeSectionIterator(section);
    return spans;
}

void object_sizes_add(Bytes object, ObjectSizes sizes) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange((const char *)object.data, object.size, "", 0);
    char *message = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(buffer, NULL, &message);
    Spans spans = binary ? find_spans(binary, sizes) : (Spans){0};
    ARRAY_SORT(&spans, by_start);
    ARRAY_EACH (span, &spans) {
        uintptr_t next = span == &ARRAY_LAST(&spans) ? UINTPTR_MAX : span[1].start;
        *span->size += MIN(next, span->section_end) - span->start;
    }
    ARRAY_FREE(&spans);
    LLVMDisposeBinary(binary);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(buffer);
}
