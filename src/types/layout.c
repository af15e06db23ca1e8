/* Where instance fields lie. Programs can see this, through sizeof and pointers, so it follows CoreCLR exactly:
 *
 * - Explicit layout is obeyed, provided that the collector can tell what each word holds.
 * - Sequential layout is obeyed unless the type holds references.
 * - Otherwise scalars go in order of falling size, references first, and structs go last.
 *
 * A layout is worked out for the canonical form, and needs other types only identified. */
#include "metadata/attribute.h"
#include "metadata/signature.h"
#include "types/internal.h"

#include <stdio.h>
#include <string.h>

enum { WORD = TARGET_POINTER_SIZE, DEFAULT_PACKING = 64, MAX_PACKING = 128 };

typedef struct Item {
    Storage storage;
    MdToken token;
    uint32_t position; /* among all the definition's fields */
    uint64_t offset;
    bool is_placed;
} Item;

typedef struct Plan {
    const Definition *definition;
    Arena *arena;         /* the type's */
    const Layout *parent; /* never NULL */
    ARRAY(Item) items;
    uint32_t packing;
    uint32_t declared_size;
    uint32_t repeat; /* an InlineArray's length; otherwise 1 */
    bool holds_references;
    bool holds_byrefs;
    uint64_t size;
    uint32_t alignment;
} Plan;

static const Layout empty_layout = {.alignment = 1, .is_sequential = true};
static const uint32_t offset_zero[] = {0};

Scalar element_scalar(uint8_t element) {
    static const uint8_t scalars[] = {
        [MD_ELEMENT_BOOLEAN] = SCALAR_UINT8,    [MD_ELEMENT_CHAR] = SCALAR_UINT16,
        [MD_ELEMENT_I1] = SCALAR_INT8,          [MD_ELEMENT_U1] = SCALAR_UINT8,
        [MD_ELEMENT_I2] = SCALAR_INT16,         [MD_ELEMENT_U2] = SCALAR_UINT16,
        [MD_ELEMENT_I4] = SCALAR_INT32,         [MD_ELEMENT_U4] = SCALAR_INT32,
        [MD_ELEMENT_I8] = SCALAR_INT64,         [MD_ELEMENT_U8] = SCALAR_INT64,
        [MD_ELEMENT_R4] = SCALAR_FLOAT32,       [MD_ELEMENT_R8] = SCALAR_FLOAT64,
        [MD_ELEMENT_I] = SCALAR_INT64,          [MD_ELEMENT_U] = SCALAR_INT64,
        [MD_ELEMENT_PTR] = SCALAR_INT64,        [MD_ELEMENT_FNPTR] = SCALAR_INT64,
        [MD_ELEMENT_BYREF] = SCALAR_BYREF,      [MD_ELEMENT_STRING] = SCALAR_REFERENCE,
        [MD_ELEMENT_CLASS] = SCALAR_REFERENCE,  [MD_ELEMENT_ARRAY] = SCALAR_REFERENCE,
        [MD_ELEMENT_OBJECT] = SCALAR_REFERENCE, [MD_ELEMENT_SZARRAY] = SCALAR_REFERENCE,
    };
    return element < COUNT_OF(scalars) ? scalars[element] : SCALAR_NONE;
}

static bool scalar_storage(Scalar scalar, Storage *out) {
    *out = (Storage){scalar, scalar_size(scalar), scalar_size(scalar), scalar == SCALAR_BYREF, NULL};
    return true;
}

bool type_storage(Type *type, Storage *out, Error *error) {
    if (type->kind == TYPE_BYREF)
        return scalar_storage(SCALAR_BYREF, out);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_FUNCTION_POINTER)
        return scalar_storage(SCALAR_INT64, out);
    if (!type_has(type, TRAIT_VALUE_TYPE))
        return scalar_storage(SCALAR_REFERENCE, out);
    if (type->scalar != SCALAR_NONE)
        return scalar_storage(type->scalar, out);
    Definition *definition = definition_of(type);
    if (!definition_prepare(definition, error))
        return false;
    if (element_scalar(definition->element_type) != SCALAR_NONE)
        return scalar_storage(element_scalar(definition->element_type), out);
    const Layout *layout = type_layout(type, error);
    if (layout)
        *out = (Storage){SCALAR_NONE, layout->size, layout->alignment, definition->traits & TRAIT_BYREF_LIKE, layout};
    return layout != NULL;
}

bool field_storage(Type *owner, MdToken field, Storage *out, Error *error) {
    MdReader reader = field_signature_reader(module_metadata(owner->module), field);
    Scalar scalar = element_scalar(md_peek_u8(&reader));
    if (scalar != SCALAR_NONE)
        return scalar_storage(scalar, out);
    if (md_peek_u8(&reader) == MD_ELEMENT_VOID)
        return fail_definition(error, definition_of(owner), MESSAGE_ILLEGAL_FIELD, NULL);
    SignatureScope scope = {type_loader(owner), owner->module, type_context(owner), false};
    Type *type = identify_type_for_layout(scope, &reader, error);
    return type && type_storage(type, out, error);
}

static OffsetList offsets_of(const Storage *storage, Scalar kind) {
    if (storage->layout)
        return kind == SCALAR_REFERENCE ? storage->layout->references : storage->layout->byrefs;
    return (OffsetList){offset_zero, storage->scalar == kind};
}

static bool gather_items(Plan *plan, Type *type, Error *error) {
    const Definition *definition = plan->definition;
    MdRange fields = md_fields(definition->image, definition->token);
    plan->holds_references = plan->parent->references.count != 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        Item item = {.token = md_range_at(fields, i), .position = i};
        if (md_get(definition->image, item.token, MD_FIELD_FLAGS) & MD_FIELD_STATIC)
            continue;
        if (!field_storage(type, item.token, &item.storage, error))
            return false;
        if (item.storage.is_byref_like && !(definition->traits & TRAIT_BYREF_LIKE))
            return fail_definition(error, definition,
                                   "A ByRef or ByRef-like type cannot be used as the type for an instance field in a "
                                   "non-ByRef-like type.",
                                   NULL);
        plan->holds_references |= offsets_of(&item.storage, SCALAR_REFERENCE).count != 0;
        plan->holds_byrefs |= offsets_of(&item.storage, SCALAR_BYREF).count != 0;
        ARRAY_PUSH(NULL, &plan->items, item);
    }
    return true;
}

static void place(Plan *plan, Item *item, uint32_t alignment) {
    item->offset = align_up(plan->size, alignment);
    item->is_placed = true;
    plan->size = item->offset + item->storage.size;
    plan->alignment = MAX(plan->alignment, alignment);
}

/* The largest scalar yet to be placed whose size is in the range. */
static Item *largest_scalar(Plan *plan, uint32_t minimum, uint32_t maximum) {
    Item *best = NULL;
    ARRAY_EACH (item, &plan->items) {
        uint32_t size = item->storage.size;
        if (!item->is_placed && !item->storage.layout && size >= minimum && size <= maximum &&
            (!best || size > best->storage.size))
            best = item;
    }
    return best;
}

/* Small fields take up the padding that would otherwise follow the parent's. */
static void fill_after_parent(Plan *plan) {
    for (uint32_t size = 1; size < WORD; size *= 2) {
        if (plan->size % (2 * size) == 0)
            continue;
        Item *filler = largest_scalar(plan, 1, size);
        if (!filler || !largest_scalar(plan, 2 * size, WORD))
            return;
        size = filler->storage.size;
        place(plan, filler, size);
    }
}

static void place_automatically(Plan *plan) {
    fill_after_parent(plan);
    ARRAY_EACH (item, &plan->items)
        if (item->storage.scalar == SCALAR_REFERENCE)
            place(plan, item, WORD);
    bool has_scalars = false;
    for (uint32_t size = WORD; size; size /= 2) {
        ARRAY_EACH (item, &plan->items) {
            has_scalars |= !item->storage.layout;
            if (!item->is_placed && !item->storage.layout && item->storage.size == size)
                place(plan, item, size);
        }
    }
    ARRAY_EACH (item, &plan->items)
        if (!item->is_placed)
            place(plan, item, item->storage.alignment);
    if (!(plan->definition->traits & TRAIT_VALUE_TYPE))
        return;
    if (plan->size <= WORD) {
        for (plan->alignment = 1; plan->alignment < plan->size;)
            plan->alignment *= 2;
    } else if (plan->holds_references) {
        plan->alignment = WORD;
    } else if (has_scalars) {
        plan->alignment = MAX(plan->alignment, WORD);
    }
    plan->size = align_up(MAX(plan->size, 1), plan->alignment);
}

/* A declared size is a minimum, and is not rounded up. */
static void finish_ordered(Plan *plan) {
    if (plan->declared_size)
        plan->size = MAX(plan->size, (uint64_t)plan->parent->size + plan->declared_size);
    else
        plan->size = align_up(plan->size, plan->alignment);
    if (plan->holds_references) {
        plan->alignment = WORD;
        plan->size = align_up(plan->size, WORD);
    }
    if (plan->definition->traits & TRAIT_VALUE_TYPE)
        plan->size = MAX(plan->size, 1);
}

static void place_sequentially(Plan *plan) {
    plan->alignment = MIN(plan->parent->alignment, plan->packing);
    ARRAY_EACH (item, &plan->items)
        place(plan, item, MIN(item->storage.alignment, plan->packing));
    finish_ordered(plan);
}

static int compare_offsets(const void *a, const void *b) {
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Whether every word of `item` that holds a `kind` is aligned, and holds the same in `other` if that covers it. */
static bool words_agree(const Item *item, const Item *other, Scalar kind) {
    OffsetList words = offsets_of(&item->storage, kind);
    OffsetList others = offsets_of(&other->storage, kind);
    for (uint32_t i = 0; i < words.count; i++) {
        uint64_t word = item->offset + words.items[i];
        uint32_t within = word - other->offset;
        bool is_covered = word + WORD > other->offset && word < other->offset + other->storage.size;
        if (word % WORD || (is_covered && (!others.count || !bsearch(&within, others.items, others.count, sizeof within,
                                                                     compare_offsets))))
            return false;
    }
    return true;
}

static bool items_agree(const Item *a, const Item *b) {
    return words_agree(a, b, SCALAR_REFERENCE) && words_agree(a, b, SCALAR_BYREF) &&
           words_agree(b, a, SCALAR_REFERENCE) && words_agree(b, a, SCALAR_BYREF);
}

static bool check_overlaps(const Plan *plan, Error *error) {
    ARRAY_EACH (item, &plan->items) {
        for (const Item *earlier = plan->items.items; earlier <= item; earlier++) {
            if (items_agree(item, earlier))
                continue;
            char offset[24];
            snprintf(offset, sizeof offset, "%u", (uint32_t)item->offset - plan->parent->size);
            return fail_definition(error, plan->definition,
                                   MESSAGE_CANNOT_LOAD " because it contains an object field at offset %3 that is "
                                                       "incorrectly aligned or overlapped by a non-object field.",
                                   offset);
        }
    }
    return true;
}

static bool place_explicitly(Plan *plan, Error *error) {
    const Definition *definition = plan->definition;
    const MdImage *image = definition->image;
    if (definition->parameter_count)
        return fail_definition(error, definition,
                               MESSAGE_CANNOT_LOAD " because generic types cannot have explicit layout.", NULL);
    /* CoreCLR steps over a parent's fields twice, and over one byte for an empty parent that has a layout. */
    uint64_t start = 2 * (uint64_t)plan->parent->size;
    if (!start && plan->parent->is_sequential && plan->parent != &empty_layout)
        start = 1;
    ARRAY_EACH (item, &plan->items) {
        MdToken row = md_field_layout(image, item->token);
        int32_t offset = md_get(image, row, MD_FIELD_LAYOUT_OFFSET);
        if (!row || offset < 0)
            return fail_definition(error, definition,
                                   row ? MESSAGE_CANNOT_LOAD " because field '%3' was given a negative offset."
                                       : MESSAGE_CANNOT_LOAD " because field '%3' was not given an explicit offset.",
                                   md_get_string(image, item->token, MD_FIELD_NAME));
        item->offset = start + offset;
        plan->size = MAX(plan->size, item->offset + item->storage.size);
        plan->alignment = MAX(plan->alignment, MIN(item->storage.alignment, plan->packing));
    }
    if (definition->traits & TRAIT_VALUE_TYPE)
        finish_ordered(plan);
    return !(plan->holds_references || plan->holds_byrefs) || check_overlaps(plan, error);
}

static bool read_inline_array_length(Plan *plan, Error *error) {
    const Definition *definition = plan->definition;
    MdToken attribute = 0;
    if (definition->traits & TRAIT_VALUE_TYPE)
        attribute = md_find_attribute(definition->image, definition->token, "System.Runtime.CompilerServices",
                                      "InlineArrayAttribute");
    if (!attribute)
        return true;
    MdReader arguments = md_attribute_arguments(definition->image, attribute);
    plan->repeat = md_read_u32(&arguments);
    const char *objection = NULL;
    if (plan->items.count != 1)
        objection = "requires that the target type has a single instance field";
    else if ((int32_t)plan->repeat <= 0)
        objection = "requires that the length argument is greater than 0";
    else if (definition->attributes & MD_TYPE_EXPLICIT_LAYOUT)
        objection = "cannot be applied to a type with explicit layout";
    else if (plan->declared_size)
        objection = "cannot be applied to a type with explicit size";
    return !objection ||
           fail_definition(error, definition, "InlineArrayAttribute %3. Type: '%1'. Assembly: '%2'.", objection);
}

static bool read_class_layout(Plan *plan, Error *error) {
    const Definition *definition = plan->definition;
    if (!(definition->attributes & MD_TYPE_LAYOUT_MASK))
        return true;
    MdToken row = md_class_layout(definition->image, definition->token);
    uint32_t packing = md_get(definition->image, row, MD_CLASS_LAYOUT_PACKING_SIZE);
    plan->packing = packing ? packing : DEFAULT_PACKING;
    plan->declared_size = md_get(definition->image, row, MD_CLASS_LAYOUT_CLASS_SIZE);
    bool parent_has_layout = definition->ancestors.count < 2 || definition->traits & TRAIT_VALUE_TYPE ||
                             definition_of(definition->ancestors.items[0])->attributes & MD_TYPE_LAYOUT_MASK;
    return (packing <= MAX_PACKING && !(packing & (packing - 1)) && parent_has_layout &&
            (definition->attributes & MD_TYPE_LAYOUT_MASK) != MD_TYPE_LAYOUT_MASK) ||
           fail_definition(error, definition, MESSAGE_BAD_FORMAT, NULL);
}

static OffsetList collect_offsets(const Plan *plan, Scalar kind, Arena *arena) {
    OffsetList inherited = kind == SCALAR_REFERENCE ? plan->parent->references : plan->parent->byrefs;
    size_t capacity = inherited.count;
    ARRAY_EACH (item, &plan->items)
        capacity += (size_t)offsets_of(&item->storage, kind).count * plan->repeat;
    if (capacity == inherited.count)
        return inherited;
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, capacity);
    uint32_t count = 0;
    for (; count < inherited.count; count++)
        offsets[count] = inherited.items[count];
    ARRAY_EACH (item, &plan->items) {
        OffsetList own = offsets_of(&item->storage, kind);
        for (uint32_t i = 0; i < own.count * plan->repeat; i++)
            offsets[count++] = item->offset + i / own.count * plan->size + own.items[i % own.count];
    }
    qsort(offsets, count, sizeof *offsets, compare_offsets);
    uint32_t distinct = 1;
    for (uint32_t i = 1; i < count; i++)
        if (offsets[i] != offsets[distinct - 1])
            offsets[distinct++] = offsets[i];
    return (OffsetList){offsets, distinct};
}

/* Padding holds no data unless the author chose the offsets or the size, as for a union or a fixed buffer. */
static void find_parts(const Plan *plan, Layout *layout) {
    if (layout->size > 2 * WORD || plan->repeat > 2)
        return;
    AbiPart parts[2];
    uint32_t count = 0;
    uint32_t covered = 0;
    for (uint32_t i = 0; i < plan->items.count * plan->repeat; i++) {
        const Item *item = &plan->items.items[i / plan->repeat];
        const Layout *inner = item->storage.layout;
        uint32_t inner_count = inner ? inner->part_count : 1;
        if (!inner_count || count + inner_count > 2)
            return;
        for (uint32_t k = 0; k < inner_count; k++) {
            AbiPart part = inner ? inner->parts[k] : (AbiPart){item->storage.scalar, 0};
            part.offset += item->offset + i % plan->repeat * plan->size;
            covered += scalar_size(part.scalar);
            parts[count++] = part;
        }
    }
    if (count == 2 && parts[1].offset < parts[0].offset) {
        AbiPart first = parts[1];
        parts[1] = parts[0];
        parts[0] = first;
    }
    bool overlaps = count == 2 && parts[0].offset + scalar_size(parts[0].scalar) > parts[1].offset;
    bool padding_matters = plan->declared_size || plan->definition->attributes & MD_TYPE_EXPLICIT_LAYOUT;
    if (overlaps || (padding_matters && covered != layout->size))
        return;
    layout->part_count = count;
    memcpy(layout->parts, parts, count * sizeof *parts);
}

static bool has_only_singles(const Plan *plan) {
    ARRAY_EACH (item, &plan->items)
        if (item->storage.layout ? !item->storage.layout->has_only_singles : item->storage.scalar != SCALAR_FLOAT32)
            return false;
    return plan->items.count > 0;
}

static const Layout *record_layout(const Plan *plan, bool is_sequential) {
    const Definition *definition = plan->definition;
    Arena *arena = plan->arena;
    Layout *layout = ARENA_NEW(arena, Layout);
    layout->size = plan->size * plan->repeat;
    layout->alignment = MAX(plan->alignment, definition->forced_alignment);
    layout->is_sequential = is_sequential;
    layout->has_only_singles = has_only_singles(plan);
    layout->references = collect_offsets(plan, SCALAR_REFERENCE, arena);
    layout->byrefs = collect_offsets(plan, SCALAR_BYREF, arena);
    if (plan->items.count) {
        uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, ARRAY_LAST(&plan->items).position + 1);
        ARRAY_EACH (item, &plan->items)
            offsets[item->position] = item->offset;
        layout->field_offsets = offsets;
    }
    if (definition->traits & TRAIT_VALUE_TYPE)
        find_parts(plan, layout);
    return layout;
}

static const Layout *carry_out(Plan *plan, Type *type, Error *error) {
    const Definition *definition = plan->definition;
    if (!gather_items(plan, type, error) || !read_class_layout(plan, error) || !read_inline_array_length(plan, error))
        return NULL;
    if (definition->parameter_count == 1 && type_is_core(type, "System.Numerics", "Vector`1"))
        plan->declared_size = type_loader(type)->target->vector_size;
    plan->size = plan->parent->size;
    bool is_sequential =
        definition->attributes & MD_TYPE_SEQUENTIAL_LAYOUT && plan->parent->is_sequential && !plan->holds_references;
    bool is_explicit = definition->attributes & MD_TYPE_EXPLICIT_LAYOUT;
    if (is_sequential)
        place_sequentially(plan);
    else if (!is_explicit)
        place_automatically(plan);
    else if (!place_explicitly(plan, error))
        return NULL;
    if (plan->size > MAX_FIELD_OFFSET || plan->size * plan->repeat > MAX_FIELD_OFFSET) {
        fail_definition(error, definition, MESSAGE_TOO_LARGE, NULL);
        return NULL;
    }
    return record_layout(plan, is_sequential);
}

static const Layout *parent_layout(Type *type, const Definition *definition, Error *error) {
    if (definition->ancestors.count < 2 || definition->traits & TRAIT_VALUE_TYPE)
        return &empty_layout;
    Type *parent = type_substitute(definition->ancestors.items[0], type_context(type), error);
    return parent ? type_layout(parent, error) : NULL;
}

static const Layout *compute_layout(Type *type, Error *error) {
    Definition *definition = definition_of(type);
    if (!definition_prepare(definition, error))
        return NULL;
    if (definition->traits & TRAIT_INTERFACE && !md_fields(definition->image, definition->token).count)
        return &empty_layout;
    Plan plan = {
        .definition = definition, .arena = type_arena(type), .packing = DEFAULT_PACKING, .repeat = 1, .alignment = 1};
    plan.parent = parent_layout(type, definition, error);
    const Layout *layout = plan.parent ? carry_out(&plan, type, error) : NULL;
    ARRAY_FREE(&plan.items);
    return layout;
}

const Layout *type_layout(Type *type, Error *error) {
    TypeDetails *details = type_details(type);
    if (details->layout)
        return details->layout;
    LoaderDetails *loader = type_loader(type)->details;
    if (details->is_being_laid_out || loader->recursion >= MAX_RECURSION) {
        fail_definition(error, definition_of(type), MESSAGE_CANNOT_LOAD ".", NULL);
        error_set_detail(error, "the struct contains itself, or structs without end");
        return NULL;
    }
    loader->layout_count = loader->recursion ? loader->layout_count + 1 : 0;
    if (loader->layout_count > MAX_TYPES_AT_ONCE) {
        fail_definition(error, definition_of(type), MESSAGE_CANNOT_LOAD ".", NULL);
        error_set_detail(error, "it is in a struct that needs more than %d other types", MAX_TYPES_AT_ONCE);
        return NULL;
    }
    Type *canonical = type_identify_canonical(type);
    loader->recursion += canonical == type;
    details->is_being_laid_out = true;
    const Layout *layout = canonical == type ? compute_layout(type, error) : type_layout(canonical, error);
    details->is_being_laid_out = false;
    loader->recursion -= canonical == type;
    STORE_RELEASE(details->layout, layout);
    return layout;
}

static COLD const Layout *lay_out_again(Type *type) {
    HOLD_LOADER(type_loader(type));
    Error error;
    const Layout *layout = type_layout(type, &error);
    if (!layout)
        fatal("%s", error.message);
    return layout;
}

const Layout *loaded_type_layout(Type *type) {
    const TypeDetails *details = LOAD_ACQUIRE(type->details);
    const Layout *layout = details ? LOAD_ACQUIRE(details->layout) : NULL;
    return layout ? layout : lay_out_again(type);
}
