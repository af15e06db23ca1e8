/* What the files of this folder share. */
#pragma once

#include "ir/il/flow.h"
#include "ir/import.h"
#include "metadata/attribute.h"
#include "metadata/body.h"
#include "support/map.h"
#include "trim/trim.h"

#define CODE_ANALYSIS "System.Diagnostics.CodeAnalysis"

/* A row of a module. */
typedef struct Item {
    Module *module;
    MdToken token;
} Item;

/* What is kept of a row. */
typedef enum Need {
    NEED_ROW = 1 << 0,
    NEED_BODY = 1 << 1,      /* of a method */
    NEED_INSTANCES = 1 << 2, /* of a type: its virtual methods can be called */
    NEED_STATICS = 1 << 3,   /* of a type: it is a generic argument, so its static virtual methods can be called */
} Need;

typedef struct Cause {
    Item item; /* none for a root */
    const char *relation;
    bool is_body; /* of the item, and not just its row */
} Cause;

enum { DEMANDS_UNKNOWN, DEMANDS_NONE, DEMANDS_SOME };

typedef struct Mark {
    uint8_t needs;
    uint8_t demands;  /* what member_has_demands found */
    uint32_t members; /* of a type: the Members that are kept for reflection */
    Cause row_cause;
    Cause body_cause;
} Mark;

typedef struct Substitution {
    bool is_removed; /* the body or the resource */
    bool is_int32;   /* `value` is what the method returns or the field holds */
    int32_t value;
    Bytes il; /* of a method's stub */
} Substitution;

typedef struct TrimModule {
    bool is_needed;
    bool is_whole;
    bool is_verbatim; /* whole, and its substitutions do not count */
    Text added_strings;
    Mark *marks[MD_TABLE_COUNT]; /* by row; made on first use */
    Map user_strings;            /* the kept ones, by token */
    Map bodies;                  /* the Bytes of those that change, by token */
    Map substitutions;           /* by token */
    Map constants;               /* bodies.c's answers, by token */
} TrimModule;

typedef struct Work {
    Item item;
    uint8_t needs; /* those that are new */
} Work;

/* A descriptor's entry that counts only once something else keeps its type. */
typedef struct OptionalType {
    const struct XmlElement *element;
    Item type;
    Module *instructor;
} OptionalType;

struct Trimmer {
    ProjectLoader *loader;
    TrimOptions options;
    IrEnvironment environment;
    Arena arena;
    TrimModule *modules;
    ARRAY(Work) queue; /* first in, first out, so that chains are short */
    uint32_t next_work;
    Cause cause;    /* of whatever is marked now */
    Map followers;  /* by item_key of a type: what is marked as soon as it is */
    Map families;   /* virtuals.c's */
    Map fillers;    /* likewise */
    Map type_names; /* the hashes of the kept top-level types' names */
    ARRAY(OptionalType) optional_types;
    Module *instructor; /* whose XML is being followed */
    bool is_uncertain;
};

/* System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes */
typedef enum Members {
    MEMBERS_DEFAULT_CONSTRUCTOR = 0x1,
    MEMBERS_PUBLIC_CONSTRUCTORS = 0x2,
    MEMBERS_OTHER_CONSTRUCTORS = 0x4,
    MEMBERS_PUBLIC_METHODS = 0x8,
    MEMBERS_PUBLIC_FIELDS = 0x20,
    MEMBERS_PUBLIC_NESTED_TYPES = 0x80,
    MEMBERS_PUBLIC_PROPERTIES = 0x200,
    MEMBERS_PUBLIC_EVENTS = 0x800,
    MEMBERS_INTERFACES = 0x2000,
    MEMBERS_INHERITED = 0x3FC000, /* those that extend one of the others to base classes */
    MEMBERS_CONSTRUCTORS = 0x7,
    MEMBERS_ALL = 0x3FFFFF,
} Members;

static inline const MdImage *item_image(Item item) {
    return module_metadata(item.module);
}

static inline Item item_beside(Item item, MdToken token) {
    return (Item){item.module, token};
}

static inline Item item_of_type(const Type *type) {
    return type && type->kind == TYPE_NAMED ? (Item){type->module, type->token} : (Item){0};
}

/* marks.c */
TrimModule *trim_module(Trimmer *trimmer, const Module *module);
uint64_t item_key(Trimmer *trimmer, Item item);
/* NULL when there is no such row. */
Mark *mark_of(Trimmer *trimmer, Item item);
bool is_marked(Trimmer *trimmer, Item item, Need need);
/* Any token of IL or of a column. A reference passes `needs` on to what it names. Ignores what is not valid. */
void mark(Trimmer *trimmer, Item item, uint8_t needs);
/* Marks `item` once `type`, a TypeDef, is marked. */
void mark_after(Trimmer *trimmer, Item type, Item item);
/* A loaded type, with its element and arguments. May be NULL. */
void mark_type(Trimmer *trimmer, const Type *type, uint8_t needs);
void mark_module(Trimmer *trimmer, Module *module);
void mark_whole_module(Trimmer *trimmer, Module *module);
/* Those of the type's own methods, fields, properties and events that have this name. False when none has. */
bool mark_members_named(Trimmer *trimmer, Item type, const char *name);
void finish_marking(Trimmer *trimmer);

/* references.c: what tokens name, whatever the instantiation. A result that is not found is empty. */
Item definition_of_type(Item type);
Item definition_of_member(Item member);
Item base_of(Item type);
/* Loaded, or NULL. */
Type *loaded_type(Item definition);
Method *loaded_method(Item definition);
/* A Param row; the result's is number 0. Its token is 0 when the method has none for it. */
Item parameter_of(Item method, uint32_t sequence);
/* The Members that a GenericParam asks of its arguments. */
uint32_t demand_of_parameter(Item parameter);
/* The generic parameters of a method and of its owner. */
GenericContext open_context(Item method);
Type *type_named(Module *module, Bytes name);
void mark_assemblies_in(Trimmer *trimmer, Bytes type_name);
/* Marks and returns it, with the assemblies that the name leads through. NULL when it is not found. */
Type *mark_type_named(Trimmer *trimmer, Module *module, GenericContext context, Bytes name);
void mark_signature(Trimmer *trimmer, Module *module, Bytes signature);
void mark_type_specification(Trimmer *trimmer, Item specification, uint8_t needs);
void mark_method_specification(Trimmer *trimmer, Item specification);

/* rows.c: marks what a newly marked row needs. */
void follow_row(Trimmer *trimmer, Work work);

/* virtuals.c */
void note_virtual_method(Trimmer *trimmer, Item method);
void note_receiver(Trimmer *trimmer, Item type, bool is_new);

/* bodies.c */
/* NULL when there is none. */
const Substitution *substitution_of(Trimmer *trimmer, Item item);
void follow_body(Trimmer *trimmer, Item method);

/* attributes.c */
void follow_attributes(Trimmer *trimmer, Item parent);
void follow_attribute(Trimmer *trimmer, Item attribute);
/* The Members that DynamicallyAccessedMembers asks of the row; 0 when it has none. */
uint32_t annotation_of(Item item);
void mark_members(Trimmer *trimmer, Item type, uint32_t members);

/* reflection.c */
/* Whether a call, or a store to a field, asks for members of the types that it is given. */
bool member_has_demands(Trimmer *trimmer, Item member);
void follow_reflection(Trimmer *trimmer, Item method, const IlFlow *flow, const bool *is_live_offset);
/* Whether it is one of the library's methods that the simulation judges, though it has RequiresUnreferencedCode. */
bool is_followed_by_simulation(Item method);

/* warnings.c: these say nothing of the framework. */
#define NO_IL_OFFSET UINT32_MAX
void warn_of(Trimmer *trimmer, Item subject, uint32_t il_offset, const char *format, ...) PRINTF_LIKE(4);
void warn_of_place(Trimmer *trimmer, Item method, uint32_t il_offset, Item place, const char *problem);
/* `reference` is the operand that names `member`. */
void check_use(Trimmer *trimmer, Item method, uint32_t il_offset, MdToken reference, Item member);

/* stubs.c: reads the `value` of a substitution, which may be NULL. False when `type` cannot have it. */
bool make_stub(Trimmer *trimmer, Module *module, const Type *type, const char *value, Substitution *out);

/* instructions.c: ILLink's XML. */
void follow_embedded_instructions(Trimmer *trimmer, Module *module);
MUST_USE bool follow_descriptor_file(Trimmer *trimmer, const char *path, Error *error);
void follow_optional_types(Trimmer *trimmer);
bool is_instruction_resource(Item resource);

/* runtime_roots.c */
void remove_unused_by_runtime(Trimmer *trimmer);
void mark_runtime_roots(Trimmer *trimmer);
void mark_runtime_consequences(Trimmer *trimmer);

/* explain.c */
void write_item_name(Text *text, Item item);
