/* Writes data as assembly text, from which LLVM makes an object. All that depends on the object format or the CPU is
 * here. Structs are written as the compiler holds them: every target lays them out alike. */
#pragma once

#include "support/arena.h"
#include "support/text.h"
#include "types/target.h"

/* The symbols around every ImagePosition. */
#define POSITIONS_START "__start_" IMAGE_POSITIONS_SECTION
#define POSITIONS_STOP "__stop_" IMAGE_POSITIONS_SECTION

typedef enum Section {
    SECTION_CODE,
    SECTION_CONSTANTS,
    SECTION_FILES,    /* apart from the other constants, to keep those on few pages */
    SECTION_CONTENTS, /* see aot/output/contents.h */
    SECTION_DATA,
    SECTION_ROOTS,
    SECTION_ZEROS,
    SECTION_COUNT,
} Section;

/* A zeroed one is empty. Each section has its own text, so that one definition can be made in the middle of another. */
typedef struct Assembly {
    const Target *target;
    Text sections[SECTION_COUNT];
    Arena arena; /* for the names that it makes */
    uint32_t label_count;
} Assembly;

/* A member of a struct that points `addend` bytes past a symbol; it is null when `symbol` is. */
typedef struct Pointer {
    size_t offset;
    const char *symbol;
    size_t addend;
} Pointer;

/* Starts a definition that other objects can refer to. */
void assembly_define(Assembly *assembly, Section section, const char *symbol, size_t alignment);
/* Starts one that only this object refers to, and returns its name. */
const char *assembly_define_local(Assembly *assembly, Section section, size_t alignment);
void assembly_define_alias(Assembly *assembly, const char *symbol, const char *target, size_t addend);

void assembly_bytes(Assembly *assembly, Section section, const void *data, size_t size);
void assembly_zeros(Assembly *assembly, Section section, size_t size);
void assembly_file(Assembly *assembly, const char *path);
/* A Python file that gdb runs when it loads the program, if it trusts the folder. */
void assembly_gdb_script(Assembly *assembly, const char *path);
void assembly_pointer(Assembly *assembly, const char *symbol, size_t addend);
/* Null unless the link has the symbol anyway. Only for ELF. */
void assembly_weak_pointer(Assembly *assembly, const char *symbol);
/* A Relative of runtime/image_format.h, among the constants. */
void assembly_relative(Assembly *assembly, const char *symbol, size_t addend);
void assembly_relative_in(Assembly *assembly, Section section, const char *symbol, size_t addend);
/* In SECTION_DATA. `pointers` are in order of offset, and replace what `data` has there. */
void assembly_struct(Assembly *assembly, const void *data, size_t size, const Pointer *pointers, size_t pointer_count);
/* A constant C string. NULL gives NULL. */
const char *assembly_string(Assembly *assembly, const char *text);

/* The bodies of stubs: each sets the scratch register and jumps. */
void assembly_stub_with_address(Assembly *assembly, const char *symbol, const char *target);
void assembly_stub_with_number(Assembly *assembly, uint16_t number, const char *target);
/* A function that other programs can see, and that only jumps to `target`. */
void assembly_export(Assembly *assembly, const char *symbol, const char *target);

/* Joins the sections, and frees the assembly. */
void assembly_finish(Assembly *assembly, Text *text);
