#include "aot/image/assembly.h"

#include "aot/output/contents.h"
#include "codegen/codegen.h"
#include "platform/arm64/scratch.h"
#include "platform/x64/scratch.h"
#include "runtime/image_format.h"

#include <string.h>

#define QUOTED(word) #word
#define NAME_OF(macro) QUOTED(macro)

static const char x64_scratch[] = NAME_OF(X64_SCRATCH), arm64_scratch[] = NAME_OF(ARM64_SCRATCH);

typedef struct Format {
    const char *sections[SECTION_COUNT];
    const char *hiding;        /* the directive that keeps a global inside the executable; NULL when all stay there */
    const char *position_ends; /* defines them, unless the linker does */
    const char *prefix;        /* of every symbol that C can name */
    const char *page_forms[2][2]; /* what goes around a symbol, for its page and for its offset there */
} Format;

// clang-format off
#define PLAIN_SYMBOLS .prefix = "", .page_forms = {{"", ""}, {":lo12:", ""}}

static const Format formats[] = {
    [OBJECT_ELF] = {
        .sections = {
            [SECTION_CODE] = ".text",
            [SECTION_CONSTANTS] = ".section .rodata.kiln,\"a\",@progbits",
            [SECTION_FILES] = ".section kiln_files,\"a\",@progbits",
            [SECTION_CONTENTS] = ".section " CONTENTS_SECTION ",\"aR\",@progbits",
            [SECTION_DATA] = ".section .data.kiln,\"aw\",@progbits",
            [SECTION_ROOTS] = ".section .data.kiln_roots,\"aw\",@progbits",
            [SECTION_ZEROS] = ".section .bss.kiln,\"aw\",@nobits",
        },
        .hiding = ".hidden",
        .position_ends = "",
        PLAIN_SYMBOLS,
    },
    [OBJECT_COFF] = {
        .sections = {
            [SECTION_CODE] = ".text",
            [SECTION_CONSTANTS] = ".section .rdata$kiln,\"dr\"",
            [SECTION_FILES] = ".section " COFF_FILES_SECTION ",\"dr\"",
            [SECTION_CONTENTS] = ".section " COFF_CONTENTS_SECTION ",\"dr\"",
            [SECTION_DATA] = ".section .data$kiln,\"dw\"",
            [SECTION_ROOTS] = ".section .data$kiln_roots,\"dw\"",
            [SECTION_ZEROS] = ".section .bss$kiln,\"bw\"",
        },
        .position_ends = ".section .rdata$" IMAGE_POSITIONS_SECTION "_a,\"dr\"\n.balign 4\n" POSITIONS_START ":\n"
                         ".section .rdata$" IMAGE_POSITIONS_SECTION "_z,\"dr\"\n.balign 4\n" POSITIONS_STOP ":\n",
        PLAIN_SYMBOLS,
    },
    [OBJECT_MACH_O] = {
        .sections = {
            [SECTION_CODE] = ".text",
            [SECTION_CONSTANTS] = ".section __TEXT,__const",
            [SECTION_FILES] = ".section __TEXT,kiln_files",
            [SECTION_CONTENTS] = ".section __TEXT," CONTENTS_SECTION,
            [SECTION_DATA] = ".section __DATA,__data",
            [SECTION_ROOTS] = ".section __DATA,__data_roots",
            [SECTION_ZEROS] = ".section __DATA,__bss,zerofill",
        },
        .hiding = ".private_extern",
        .position_ends = ".set _" POSITIONS_START ",section$start$__TEXT$" IMAGE_POSITIONS_SECTION "\n"
                         ".set _" POSITIONS_STOP ",section$end$__TEXT$" IMAGE_POSITIONS_SECTION "\n",
        .prefix = "_",
        .page_forms = {{"", "@PAGE"}, {"", "@PAGEOFF"}},
    },
};
// clang-format on

/* Begins a symbol that the assembler keeps to itself, except in Mach-O, where "L" does. */
#define LOCAL_MARK ".L"

static const char *spell(Assembly *assembly, const char *symbol) {
    const Format *format = &formats[assembly->target->object_format];
    if (!*format->prefix)
        return symbol;
    bool is_local = starts_with(symbol, LOCAL_MARK);
    return arena_format(&assembly->arena, "%s%s", is_local ? "L" : format->prefix, symbol);
}

static void export(Assembly *assembly, Section section, const char *symbol) {
    const char *hiding = formats[assembly->target->object_format].hiding;
    text_format(&assembly->sections[section], ".globl \"%s\"\n", spell(assembly, symbol));
    if (hiding)
        text_format(&assembly->sections[section], "%s \"%s\"\n", hiding, spell(assembly, symbol));
}

static void label(Assembly *assembly, Section section, const char *symbol, size_t alignment) {
    if (alignment > 1)
        text_format(&assembly->sections[section], ".balign %zu\n", alignment);
    text_format(&assembly->sections[section], "\"%s\":\n", spell(assembly, symbol));
}

void assembly_define(Assembly *assembly, Section section, const char *symbol, size_t alignment) {
    export(assembly, section, symbol);
    label(assembly, section, symbol, alignment);
}

const char *assembly_define_local(Assembly *assembly, Section section, size_t alignment) {
    const char *symbol = arena_format(&assembly->arena, LOCAL_MARK "%u", assembly->label_count++);
    label(assembly, section, symbol, alignment);
    return symbol;
}

void assembly_define_alias(Assembly *assembly, const char *symbol, const char *target, size_t addend) {
    export(assembly, SECTION_ZEROS, symbol);
    text_format(&assembly->sections[SECTION_ZEROS], ".set \"%s\",\"%s\"+%zu\n", spell(assembly, symbol),
                spell(assembly, target), addend);
}

/* Paths and names come from the user, so nothing in them may end the quotation. */
static void quote(Text *text, const char *directive, const uint8_t *data, size_t size) {
    text_append(text, directive);
    text_append(text, " \"");
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = data[i];
        const char escape[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                               (char)('0' + (byte & 7))};
        if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
            text_append_char(text, (char)byte);
        else
            text_append_bytes(text, escape, sizeof escape);
    }
    text_append(text, "\"\n");
}

void assembly_bytes(Assembly *assembly, Section section, const void *data, size_t size) {
    if (size)
        quote(&assembly->sections[section], ".ascii", data, size);
}

void assembly_zeros(Assembly *assembly, Section section, size_t size) {
    text_format(&assembly->sections[section], ".zero %zu\n", size);
}

void assembly_file(Assembly *assembly, const char *path) {
    quote(&assembly->sections[SECTION_FILES], ".incbin", (const uint8_t *)path, strlen(path));
}

/* The 4 says that the entry is the script itself, whose first line is its name. */
void assembly_gdb_script(Assembly *assembly, const char *path) {
    Text *text = &assembly->sections[SECTION_FILES];
    text_append(text, ".pushsection .debug_gdb_scripts,\"MS\",@progbits,1\n.byte 4\n.ascii \"kiln-gdb.py\\n\"\n");
    assembly_file(assembly, path);
    text_append(text, ".byte 0\n.popsection\n");
}

void assembly_pointer(Assembly *assembly, const char *symbol, size_t addend) {
    Text *text = &assembly->sections[SECTION_DATA];
    if (!symbol)
        text_append(text, ".quad 0\n");
    else if (addend)
        text_format(text, ".quad \"%s\"+%zu\n", spell(assembly, symbol), addend);
    else
        text_format(text, ".quad \"%s\"\n", spell(assembly, symbol));
}

void assembly_weak_pointer(Assembly *assembly, const char *symbol) {
    text_format(&assembly->sections[SECTION_DATA], ".weak \"%s\"\n", symbol);
    assembly_pointer(assembly, symbol, 0);
}

void assembly_relative(Assembly *assembly, const char *symbol, size_t addend) {
    assembly_relative_in(assembly, SECTION_CONSTANTS, symbol, addend);
}

void assembly_relative_in(Assembly *assembly, Section section, const char *symbol, size_t addend) {
    text_format(&assembly->sections[section], ".long \"%s\"+%zu-.\n", spell(assembly, symbol), addend);
}

void assembly_struct(Assembly *assembly, const void *data, size_t size, const Pointer *pointers, size_t pointer_count) {
    size_t written = 0;
    for (size_t i = 0; i < pointer_count; i++) {
        ASSERT(pointers[i].offset >= written);
        assembly_bytes(assembly, SECTION_DATA, (const uint8_t *)data + written, pointers[i].offset - written);
        assembly_pointer(assembly, pointers[i].symbol, pointers[i].addend);
        written = pointers[i].offset + sizeof(uint64_t);
    }
    assembly_bytes(assembly, SECTION_DATA, (const uint8_t *)data + written, size - written);
}

const char *assembly_string(Assembly *assembly, const char *text) {
    if (!text)
        return NULL;
    const char *symbol = assembly_define_local(assembly, SECTION_CONSTANTS, 1);
    assembly_bytes(assembly, SECTION_CONSTANTS, text, strlen(text) + 1);
    return symbol;
}

void assembly_stub_with_address(Assembly *assembly, const char *symbol, const char *target) {
    Text *code = &assembly->sections[SECTION_CODE];
    const char *const(*forms)[2] = formats[assembly->target->object_format].page_forms;
    symbol = spell(assembly, symbol);
    target = spell(assembly, target);
    if (assembly->target->processor == PROCESSOR_X64)
        text_format(code, "leaq \"%s\"(%%rip),%%%s\njmp %s\n", symbol, x64_scratch, target);
    else
        text_format(code, "adrp %1$s,%2$s\"%3$s\"%4$s\nadd %1$s,%1$s,%5$s\"%3$s\"%6$s\nb %7$s\n", arm64_scratch,
                    forms[0][0], symbol, forms[0][1], forms[1][0], forms[1][1], target);
}

void assembly_stub_with_number(Assembly *assembly, uint16_t number, const char *target) {
    Text *code = &assembly->sections[SECTION_CODE];
    if (assembly->target->processor == PROCESSOR_X64)
        text_format(code, "movl $%u,%%%sd\njmp %s\n", number, x64_scratch, target);
    else
        text_format(code, "mov %s,#%u\nb %s\n", arm64_scratch, number, spell(assembly, target));
}

void assembly_export(Assembly *assembly, const char *symbol, const char *target) {
    Text *code = &assembly->sections[SECTION_CODE];
    text_format(code, ".globl %s\n.type %s,@function\n", symbol, symbol);
    label(assembly, SECTION_CODE, symbol, sizeof(uint64_t));
    text_format(code, "%s \"%s\"\n.size %s,.-%s\n", assembly->target->processor == PROCESSOR_X64 ? "jmp" : "b", target,
                symbol, symbol);
}

void assembly_finish(Assembly *assembly, Text *text) {
    const Format *format = &formats[assembly->target->object_format];
    for (Section section = 0; section < SECTION_COUNT; section++) {
        text_format(text, "%s\n", format->sections[section]);
        text_append_bytes(text, assembly->sections[section].data, assembly->sections[section].size);
        text_free(&assembly->sections[section]);
    }
    /* So that the section's ends are defined even when no code adds to it. */
    text_format(text, ".section %s\n.balign 4\n%s", codegen_positions_section(assembly->target), format->position_ends);
    arena_free(&assembly->arena);
}
