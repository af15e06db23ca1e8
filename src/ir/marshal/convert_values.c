/* Numbers, truth values, characters, dates and money. */
#include "ir/marshal/convert.h"

static void blittable_to_native(const Site *site) {
    site_store_native(site, site->marshalling->scalar == SCALAR_NONE ? site->managed : site_load_managed(site));
}

static void blittable_to_managed(const Site *site) {
    IrBuilder *builder = site->builder;
    if (site->marshalling->scalar == SCALAR_NONE)
        emit_copy_bytes(builder, site->managed, site->native, ir_int64(builder->function, site->marshalling->size));
    else
        site_store_managed(site, site_load_native(site));
}

const Converter blittable_converter = {.to_native = blittable_to_native, .to_managed = blittable_to_managed};

static IrValue is_true(const Site *site, IrValue value) {
    return ir_compare(site->builder, IR_NOT_EQUAL, value, ir_int32(site->builder->function, 0));
}

static void boolean_to_native(const Site *site) {
    site_store_native(site, is_true(site, site_load_managed(site)));
}

static void boolean_to_managed(const Site *site) {
    site_store_managed(site, is_true(site, site_load_native(site)));
}

const Converter boolean_converter = {.to_native = boolean_to_native, .to_managed = boolean_to_managed};

/* The two flags ask for the best fit, and for no exception. */
static void character_to_native(const Site *site) {
    IrFunction *function = site->builder->function;
    site_store_native(site, CORE_CALL(site->builder, STUB_HELPER("AnsiCharMarshaler"), "ConvertToNative", NULL,
                                      site_load_managed(site), ir_int32(function, true), ir_int32(function, false)));
}

static void character_to_managed(const Site *site) {
    site_store_managed(site, CORE_CALL(site->builder, STUB_HELPER("AnsiCharMarshaler"), "ConvertToManaged", NULL,
                                       site_load_native(site)));
}

const Converter narrow_character_converter = {.to_native = character_to_native, .to_managed = character_to_managed};

static void date_to_native(const Site *site) {
    site_store_native(site, CORE_CALL(site->builder, "System.DateTime", "ToOADate", NULL, site->managed));
}

static void date_to_managed(const Site *site) {
    site_store_managed(site, CORE_CALL(site->builder, "System.DateTime", "FromOADate", NULL, site_load_native(site)));
}

const Converter date_converter = {.to_native = date_to_native, .to_managed = date_to_managed};

static void currency_to_native(const Site *site) {
    site_store_native(site, CORE_CALL(site->builder, "System.Decimal", "ToOACurrency", NULL, site_load_managed(site)));
}

static void currency_to_managed(const Site *site) {
    site_store_managed(site,
                       CORE_CALL(site->builder, "System.Decimal", "FromOACurrency", NULL, site_load_native(site)));
}

const Converter currency_converter = {.to_native = currency_to_native, .to_managed = currency_to_managed};

static IrValue pointed_size(const Site *site) {
    return ir_int64(site->builder->function, site->marshalling->managed->value_size);
}

static void pointer_to_native(const Site *site) {
    site_allocate(site, pointed_size(site));
    emit_copy_bytes(site->builder, site_load_native(site), site->managed, pointed_size(site));
}

static void pointer_to_managed(const Site *site) {
    IrValue block = site_load_native(site);
    ir_check_null(site->builder, block);
    emit_copy_bytes(site->builder, site->managed, block, pointed_size(site));
}

const Converter pointer_converter = {
    .to_native = pointer_to_native, .to_managed = pointer_to_managed, .release = site_free};
