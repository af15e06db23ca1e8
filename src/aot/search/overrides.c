#include "aot/search/overrides.h"

#include "support/array.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/sharing.h"

/* A call with more receivers than this, such as ToString, says little about any one of them. */
enum { MOST_RECEIVERS_THAT_SHARE_HEAT = 24 };

typedef struct Receiver {
    Type *type;
    Type *declarer; /* the family's class or interface, as `type` has it */
} Receiver;

typedef struct Call {
    Method *method;
    uint8_t heat;
} Call;

typedef struct Family {
    ARRAY(Receiver) receivers;
    ARRAY(Call) calls;
} Family;

static Family *family_of(Overrides *overrides, const Type *declarer) {
    Family *family = map_get(&overrides->families, POINTER_KEY(declarer->canonical));
    if (!family) {
        family = ARENA_NEW(&overrides->arena, Family);
        map_put(&overrides->families, POINTER_KEY(declarer->canonical), family);
    }
    return family;
}

/* A call that cannot be resolved has no code to reach, and fails when it is made. */
static void pair(Overrides *overrides, const Family *family, Call call, Receiver receiver) {
    Error ignored;
    Method *method = method_from_definition(receiver.declarer, call.method->token, &ignored);
    if (method && call.method->argument_count)
        method = method_instantiate(method, method_context(call.method).method_arguments, &ignored);
    Method *target = method ? type_dispatch(receiver.type, method, &ignored) : NULL;
    if (!target)
        return;
    bool shares_heat = family->receivers.count <= MOST_RECEIVERS_THAT_SHARE_HEAT ||
                       favourites_involve(overrides->favourites, receiver.type);
    overrides->reach(overrides->context, method_for_object(target), shares_heat ? call.heat : HEAT_COLD);
}

void overrides_add_call(Overrides *overrides, Method *virtual_method, uint8_t heat) {
    Call call = {method_canonical(virtual_method), heat};
    Family *family = family_of(overrides, call.method->owner);
    Call *known = NULL;
    ARRAY_EACH (other, &family->calls)
        if (other->method == call.method)
            known = other;
    if (known && known->heat >= heat)
        return;
    if (known)
        known->heat = heat;
    else
        ARRAY_PUSH(&overrides->arena, &family->calls, call);
    ARRAY_EACH (receiver, &family->receivers)
        pair(overrides, family, call, *receiver);
}

static void join_family(Overrides *overrides, Type *type, Type *declarer) {
    Family *family = family_of(overrides, declarer);
    ARRAY_PUSH(&overrides->arena, &family->receivers, (Receiver){type, declarer});
    ARRAY_EACH (call, &family->calls)
        pair(overrides, family, *call, (Receiver){type, declarer});
}

/* A vector has these without listing them. */
static void join_vector_families(Overrides *overrides, Type *vector) {
    static const char *const names[] = {
        "System.Collections.Generic.IEnumerable`1",   "System.Collections.Generic.ICollection`1",
        "System.Collections.Generic.IList`1",         "System.Collections.Generic.IReadOnlyCollection`1",
        "System.Collections.Generic.IReadOnlyList`1",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error ignored;
        Type *definition = loader_core_type(type_loader(vector), names[i], &ignored);
        Type *interface = definition ? type_instantiate(definition, (TypeList){vector->arguments, 1}, &ignored) : NULL;
        if (interface && type_load(interface, &ignored))
            join_family(overrides, vector, interface);
    }
}

/* Placeholders keep apart two interfaces that differ only in reference types. */
void overrides_add_receiver(Overrides *overrides, Type *type) {
    type = type_with_placeholders(type);
    for (Type *ancestor = type; ancestor; ancestor = ancestor->parent)
        join_family(overrides, type, ancestor);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++)
        join_family(overrides, type, interfaces.items[i]);
    if (type->kind == TYPE_VECTOR)
        join_vector_families(overrides, type);
}

/* A shared type stands for instantiations that are not known, so it cannot be tested for. */
uint32_t overrides_list_receivers(Overrides *overrides, Method *method, Type **receivers, uint32_t capacity) {
    uint32_t count = 0;
    ARRAY_EACH (receiver, &family_of(overrides, method->owner)->receivers) {
        bool is_shared = type_has(receiver->type, TRAIT_PLACEHOLDER);
        if (type_may_cast_to(receiver->type, method->owner) == CERTAINLY_NOT)
            continue;
        if (is_shared || count == capacity)
            return 0;
        receivers[count++] = receiver->type;
    }
    return count;
}

void overrides_free(Overrides *overrides) {
    map_free(&overrides->families);
    arena_free(&overrides->arena);
}
