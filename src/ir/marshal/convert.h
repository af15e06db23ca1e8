/* Makes the IR that converts values as ir/marshal/plan.h has decided. Much of the work is left to CoreLib's own
 * converters. A new kind of marshalling is a MarshalKind, a case in choose.c and a Converter. */
#pragma once

#include "ir/marshal/emit.h"
#include "ir/marshal/plan.h"
#include "ir/supplied/stub.h"

#define MARSHAL_API INTEROP_NAMESPACE ".Marshal"
#define STUB_HELPER(name) "System.StubHelpers." name
#define STUB_HELPERS STUB_HELPER("StubHelpers")

/* UTF-8 takes at most this many bytes for a unit of UTF-16. */
enum { WIDEST_UTF8_UNIT = 3 };

/* One value's two homes, as addresses. */
typedef struct Site {
    IrBuilder *builder;
    const Marshalling *marshalling;
    IrValue managed; /* may be null when a field is released */
    IrValue native;  /* need not be aligned */
    /* Of CoreLib's list of what to do after the call, which is null outside one. */
    IrValue cleanup_list;
    /* Fields and elements have none of the rest. */
    const ParameterPlan *plan;
    IrValue state;  /* the address of the converter's own memory, which starts cleared */
    IrValue length; /* IR_INT64: of an array that is to be made from native memory */
} Site;

typedef void Conversion(const Site *site);

/* Any conversion may be NULL. */
typedef struct Converter {
    /* For a container, which is an object on one side and a block on the other: each makes an empty one to match the
     * other side, or null. They also say that the next two only fill it, and are not called for null. */
    Conversion *make_native, *make_managed;
    Conversion *to_native, *to_managed;
    /* Frees what the native value owns. Takes cleared memory, and a conversion that stopped half-way, in its stride. */
    Conversion *release;
    Conversion *release_managed;
    Conversion *expect; /* before a call that will give a value back */
    uint32_t (*state_size)(Loader *loader);
} Converter;

extern const Converter blittable_converter, boolean_converter, narrow_character_converter, date_converter,
    currency_converter, pointer_converter;
extern const Converter string_converter, lent_string_converter, fixed_string_converter, string_builder_converter;
extern const Converter struct_converter, class_converter, inline_class_converter, array_converter,
    fixed_array_converter;
extern const Converter delegate_converter, safe_handle_converter, critical_handle_converter,
    safe_handle_field_converter, critical_handle_field_converter, handle_ref_converter, array_with_offset_converter,
    runtime_handle_converter, as_any_converter, custom_converter;

const Converter *converter_of(const Marshalling *marshalling);
void convert_step(const Site *site, Conversion *conversion); /* which may be NULL */
/* Make the value anew. */
void convert_to_native(const Site *site);
void convert_to_managed(const Site *site);
/* Into a container that exists. */
void convert_contents_to_native(const Site *site);
void convert_contents_to_managed(const Site *site);
void convert_release(const Site *site);

/* A parameter or a result, with cleared slots for its homes and its state. */
Site site_for_parameter(IrBuilder *builder, const ParameterPlan *plan, IrValue cleanup_list);
/* A field or an element of `outer`. */
Site site_inside(const Site *outer, const Marshalling *marshalling, IrValue managed, IrValue native);
/* Sets the length of an array from its size parameter, which is among the managed `arguments`. */
void site_read_length(Site *site, const Signature *signature, const IrValue *arguments);
Loader *site_loader(const Site *site);
IrValue site_load_managed(const Site *site);
void site_store_managed(const Site *site, IrValue value);
/* A native value that is no scalar is its address, as in ir/calls.h. */
IrValue site_load_native(const Site *site);
void site_store_native(const Site *site, IrValue value);
/* Stores a new, cleared block of IR_INT64 `size` bytes as the native value. */
void site_allocate(const Site *site, IrValue size);
void site_free(const Site *site);
uint32_t site_one_word_of_state(Loader *loader);
