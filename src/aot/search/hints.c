/* Carries counts from IL offsets over to freshly imported IR.
 *
 * What the IR gets decides the machine code, and so the cache's keys. Every number is therefore rounded to a power of
 * two: recording a program again changes few of its methods. */
#include "aot/search/guide.h"

#include "ir/il/decode.h"
#include "ir/il/source.h"

#include <math.h>

/* The weight of an instruction's likeliest outcome, and of one that was never seen. Microsoft's training runs are not
 * this program's, so what they never saw is only taken to be unlikely. */
enum { GREATEST_WEIGHT = 1 << 12, LEAST_OWN_WEIGHT = 1, LEAST_FOREIGN_WEIGHT = GREATEST_WEIGHT / 32 };

typedef struct Annotation {
    Guide *guide;
    const MethodCounts *counts;
    Bytes il;
    uint32_t least_weight;
} Annotation;

static double rounded(double number) {
    return number > 0 ? exp2(round(log2(number))) : 0;
}

static uint32_t weight_of(const Annotation *annotation, uint64_t count, uint64_t greatest) {
    double weight = rounded(GREATEST_WEIGHT * MIN((double)count / (double)greatest, 1));
    return MAX((uint32_t)weight, annotation->least_weight);
}

static IrHint *new_hint(const Annotation *annotation, uint32_t capacity) {
    return arena_allocate(&annotation->guide->arena, sizeof(IrHint) + capacity * sizeof(IrOutcome));
}

static uint32_t successor_offset(const IlInstruction *choice, uint32_t index) {
    return index < il_target_count(choice) ? (uint32_t)il_target(choice, index) : choice->next;
}

/* Cases that share a target share its count. The caller frees the result. */
static uint64_t *count_successors(const Annotation *annotation, const IlInstruction *choice, uint32_t count) {
    uint64_t *counts = memory_allocate(count * sizeof *counts);
    uint32_t *sharers = memory_allocate(count * sizeof *sharers);
    Map sharers_by_target = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!map_get(&sharers_by_target, successor_offset(choice, i)))
            map_put(&sharers_by_target, successor_offset(choice, i), &sharers[i]);
        ++*(uint32_t *)map_get(&sharers_by_target, successor_offset(choice, i));
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target = successor_offset(choice, i);
        counts[i] = counts_edge(annotation->counts, choice->offset, target) /
                    *(const uint32_t *)map_get(&sharers_by_target, target);
    }
    map_free(&sharers_by_target);
    free(sharers);
    return counts;
}

/* The importer also makes branches of its own, which the IL at their offset tells apart. */
static const IrHint *hint_for_choice(const Annotation *annotation, const IrBlock *block) {
    IlInstruction choice;
    Error ignored;
    uint32_t count = block->successors.count, offset = block->last->il_offset;
    if (count < 2 || offset >= annotation->il.size || !il_decode(annotation->il, offset, &choice, &ignored) ||
        !il_falls_through(choice.action) || il_target_count(&choice) != count - 1 ||
        (choice.action == IL_SWITCH) != (block->last->operation == IR_SWITCH))
        return NULL;
    uint64_t *counts = count_successors(annotation, &choice, count), greatest = 0;
    for (uint32_t i = 0; i < count; i++)
        greatest = MAX(greatest, counts[i]);
    IrHint *hint = greatest ? new_hint(annotation, count) : NULL;
    for (uint32_t i = 0; hint && i < count; i++)
        hint->outcomes[hint->count++].weight = weight_of(annotation, counts[i], greatest);
    free(counts);
    return hint;
}

/* No object has a shared type, so there is nothing to compare with. */
static bool can_be_tested_for(const CountedTarget *target) {
    if (target->method)
        return target->method->kind == METHOD_DECLARED && !(target->method->traits & TRAIT_SHARED);
    return (target->type->kind == TYPE_NAMED || type_is_array(target->type)) &&
           !type_has(target->type, TRAIT_SHARED | TRAIT_BYREF_LIKE | TRAIT_NULLABLE | TRAIT_RESTRICTED);
}

static const IrHint *hint_for_call(const Annotation *annotation, const IrInstruction *call) {
    const CountedSite *site = counts_site_at(annotation->counts, call->il_offset);
    if (!site)
        return NULL;
    IrHint *hint = new_hint(annotation, site->target_count + 1);
    uint64_t rest = site->total;
    for (const CountedTarget *target = site->targets; target < site->targets + site->target_count; target++) {
        if (!can_be_tested_for(target))
            continue;
        hint->outcomes[hint->count++] =
            (IrOutcome){weight_of(annotation, target->count, site->total), target->type, target->method};
        rest -= MIN(rest, target->count);
    }
    hint->outcomes[hint->count++].weight = weight_of(annotation, rest, site->total);
    return hint;
}

static float runs_of(const Annotation *annotation, uint64_t count) {
    return (float)rounded((double)count) * annotation->guide->scale;
}

/* A block ends in the IL block that it was made for. The entry is the importer's own. */
static void annotate_runs(const Annotation *annotation, IrFunction *function) {
    IR_EACH_BLOCK (block, function) {
        const CountedBlock *counted = block->last ? counts_block_at(annotation->counts, block->last->il_offset) : NULL;
        block->runs = runs_of(annotation, counted ? counted->count : 0);
        IR_EACH_INSTRUCTION (instruction, block)
            if (instruction->operation == IR_CALL_INDIRECT)
                instruction->hint = hint_for_call(annotation, instruction);
    }
    function->blocks.items[0]->runs = runs_of(annotation, annotation->counts->calls);
}

static bool has_blocks(const MethodCounts *counts) {
    return counts && counts->block_count;
}

void guide_annotate(Guide *guide, IrFunction *imported) {
    Method *method = imported->method;
    if (method->kind != METHOD_DECLARED || imported->failure)
        return;
    const MethodCounts *counts = profile_counts(&guide->match, method);
    bool is_own = guide->is_own && has_blocks(counts) && counts->calls;
    if (!has_blocks(counts))
        counts = embedded_counts(guide->embedded, method);
    IlSource source;
    Error ignored;
    if (!has_blocks(counts) || !il_source_of_method(method, &source, &ignored))
        return;
    Annotation annotation = {guide, counts, source.body.il, is_own ? LEAST_OWN_WEIGHT : LEAST_FOREIGN_WEIGHT};
    IR_EACH_BLOCK (block, imported)
        if (block->last)
            block->last->hint = hint_for_choice(&annotation, block);
    if (is_own)
        annotate_runs(&annotation, imported);
}
