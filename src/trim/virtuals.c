/* Overrides and implementations.
 *
 * Each type heads a family: its kept virtual methods, and the kept types that are or derive from it. Whatever may
 * fill the slot of such a method in such a type keeps its row, so that the type still loads, and its body too if the
 * type has instances. Methods are matched by name and number of parameters, which errs toward keeping and does not
 * depend on generic arguments. */
#include "metadata/signature.h"
#include "support/hash.h"
#include "trim/internal.h"

/* A virtual method of a type, or one of its MethodImpls. */
typedef struct Filler {
    MdToken method;
    MdToken implementation; /* the MethodImpl row, or 0 */
    Item declaration;       /* the MethodImpl's */
    struct Filler *next;    /* with the same key */
} Filler;

typedef struct Family {
    ARRAY(Item) methods;
    ARRAY(Type *) receivers;
    bool has_fillers;
} Family;

static uint64_t slot_key(Item method) {
    const MdImage *image = item_image(method);
    MdReader reader = md_reader(md_get_blob(image, method.token, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header = {0};
    md_read_method_header(&reader, &header);
    return hash_combine(hash_string(md_get_string(image, method.token, MD_METHOD_DEF_NAME)), header.parameter_count);
}

static Family *family_of(Trimmer *trimmer, Item type) {
    Family *family = map_get(&trimmer->families, item_key(trimmer, type));
    if (!family)
        map_put(&trimmer->families, item_key(trimmer, type), family = ARENA_NEW(&trimmer->arena, Family));
    return family;
}

static void add_filler(Trimmer *trimmer, Item type, uint64_t slot, Filler filler) {
    uint64_t key = hash_combine(item_key(trimmer, type), slot);
    filler.next = map_get(&trimmer->fillers, key);
    map_put(&trimmer->fillers, key, arena_copy(&trimmer->arena, &filler, sizeof filler));
}

static void list_fillers(Trimmer *trimmer, Item type) {
    const MdImage *image = item_image(type);
    MD_EACH (method, md_methods(image, type.token))
        if (md_get(image, method, MD_METHOD_DEF_FLAGS) & MD_METHOD_VIRTUAL)
            add_filler(trimmer, type, slot_key(item_beside(type, method)), (Filler){.method = method});
    MD_EACH (row, md_method_impls(image, type.token)) {
        Item declaration = definition_of_member(item_beside(type, md_get(image, row, MD_METHOD_IMPL_DECLARATION)));
        if (declaration.module)
            add_filler(trimmer, type, slot_key(declaration),
                       (Filler){md_get(image, row, MD_METHOD_IMPL_BODY), row, declaration, NULL});
    }
}

static void mark_fillers(Trimmer *trimmer, Item type, Item method, uint64_t slot, uint8_t needs, bool by_name) {
    Family *family = family_of(trimmer, type);
    if (!family->has_fillers)
        list_fillers(trimmer, type);
    family->has_fillers = true;
    const Filler *filler = map_get(&trimmer->fillers, hash_combine(item_key(trimmer, type), slot));
    for (; filler; filler = filler->next) {
        Item body = item_beside(type, filler->method);
        bool names_it = filler->declaration.module == method.module && filler->declaration.token == method.token;
        /* A covariant override may name the method that it replaces by a base class's declaration. */
        if (filler->implementation ? !names_it && !is_marked(trimmer, filler->declaration, NEED_ROW) : !by_name)
            continue;
        mark(trimmer, body, needs);
        mark(trimmer, item_beside(type, filler->implementation), NEED_ROW);
    }
}

static void pair(Trimmer *trimmer, Item method, Type *receiver) {
    const MdImage *image = item_image(method);
    bool is_static = md_get(image, method.token, MD_METHOD_DEF_FLAGS) & MD_METHOD_STATIC;
    bool can_run = is_marked(trimmer, item_of_type(receiver), is_static ? NEED_STATICS : NEED_INSTANCES);
    uint8_t needs = can_run ? NEED_BODY : NEED_ROW;
    uint64_t slot = slot_key(method);
    Cause cause = trimmer->cause;
    trimmer->cause = (Cause){method, "overrides", false};
    for (const Type *class = receiver; class; class = class->parent)
        mark_fillers(trimmer, item_of_type(class), method, slot, needs, !type_has(class, TRAIT_INTERFACE));
    if (md_get(image, md_owner(image, method.token), MD_TYPE_DEF_FLAGS) & MD_TYPE_INTERFACE) {
        mark(trimmer, method, needs); /* its own default implementation */
        TypeList interfaces = type_interfaces(receiver);
        for (uint32_t i = 0; i < interfaces.count; i++)
            mark_fillers(trimmer, item_of_type(interfaces.items[i]), method, slot, needs, false);
    }
    trimmer->cause = cause;
}

void note_virtual_method(Trimmer *trimmer, Item method) {
    Family *family = family_of(trimmer, item_beside(method, md_owner(item_image(method), method.token)));
    ARRAY_PUSH(&trimmer->arena, &family->methods, method);
    ARRAY_EACH (receiver, &family->receivers)
        pair(trimmer, method, *receiver);
}

static void join(Trimmer *trimmer, Type *receiver, const Type *ancestor, bool is_new) {
    Family *family = family_of(trimmer, item_of_type(ancestor));
    if (is_new && (!family->receivers.count || ARRAY_LAST(&family->receivers) != receiver))
        ARRAY_PUSH(&trimmer->arena, &family->receivers, receiver);
    ARRAY_EACH (method, &family->methods)
        pair(trimmer, *method, receiver);
}

void note_receiver(Trimmer *trimmer, Item type, bool is_new) {
    Type *receiver = loaded_type(type);
    if (!receiver)
        return;
    /* An interface's own implementations run for an IDynamicInterfaceCastable. */
    if (type_has(receiver, TRAIT_INTERFACE) &&
        md_find_attribute(item_image(type), type.token, "System.Runtime.InteropServices",
                          "DynamicInterfaceCastableImplementationAttribute"))
        mark(trimmer, type, NEED_INSTANCES);
    for (const Type *class = receiver; class; class = class->parent)
        join(trimmer, receiver, class, is_new);
    TypeList interfaces = type_interfaces(receiver);
    for (uint32_t i = 0; i < interfaces.count; i++)
        join(trimmer, receiver, interfaces.items[i], is_new);
}
