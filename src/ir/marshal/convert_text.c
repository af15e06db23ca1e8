/* Strings and StringBuilders. */
#include "ir/marshal/convert.h"

#define STRING_BUILDER "System.Text.StringBuilder"

/* CoreLib's converter wants room for one more unit than there is, and for two terminators after that. */
enum { LONGEST_LENT_STRING = 84, LENT_BUFFER_SIZE = (LONGEST_LENT_STRING + 1) * WIDEST_UTF8_UNIT + 3 };

/* A character that a code page lacks becomes the nearest that it has. */
static IrValue best_fit(const Site *site) {
    return ir_int32(site->builder->function, 1);
}

static bool is_wide(const Site *site) {
    return site->marshalling->encoding == TEXT_UTF16;
}

static IrValue allocate_string(const Site *site, IrValue string) {
    IrBuilder *builder = site->builder;
    switch (site->marshalling->encoding) {
    case TEXT_UTF8:
        return CORE_CALL(builder, MARSHAL_API, "StringToCoTaskMemUTF8", NULL, string);
    case TEXT_ANSI:
        return CORE_CALL(builder, STUB_HELPER("CSTRMarshaler"), "ConvertToNative", NULL, best_fit(site), string,
                         ir_int64(builder->function, 0));
    case TEXT_UTF16:
        return CORE_CALL(builder, MARSHAL_API, "StringToCoTaskMemUni", NULL, string);
    case TEXT_COUNTED_ANSI:
        return CORE_CALL(builder, STUB_HELPER("AnsiBSTRMarshaler"), "ConvertToNative", NULL, best_fit(site), string);
    case TEXT_COUNTED_UTF16:
        return CORE_CALL(builder, STUB_HELPER("BSTRMarshaler"), "ConvertToNative", NULL, string,
                         ir_int64(builder->function, 0));
    }
    UNREACHABLE();
}

static void string_to_native(const Site *site) {
    site_store_native(site, allocate_string(site, site_load_managed(site)));
}

static void string_to_managed(const Site *site) {
    static const char *const readers[] = {[TEXT_UTF8] = "PtrToStringUTF8",
                                          [TEXT_ANSI] = "PtrToStringAnsi",
                                          [TEXT_UTF16] = "PtrToStringUni",
                                          [TEXT_COUNTED_ANSI] = "PtrToStringAnsi"};
    IrValue native = site_load_native(site);
    if (site->marshalling->encoding == TEXT_COUNTED_UTF16)
        site_store_managed(site,
                           CORE_CALL(site->builder, STUB_HELPER("BSTRMarshaler"), "ConvertToManaged", NULL, native));
    else
        site_store_managed(
            site, CORE_CALL(site->builder, MARSHAL_API, readers[site->marshalling->encoding], "IntPtr", native));
}

static void release_string(const Site *site) {
    if (site->marshalling->encoding >= TEXT_COUNTED_ANSI)
        CORE_CALL(site->builder, MARSHAL_API, "FreeBSTR", NULL, site_load_native(site));
    else
        site_free(site);
}

const Converter string_converter = {
    .to_native = string_to_native, .to_managed = string_to_managed, .release = release_string};

/* The state is the block, if the string needed one. */
static void lend_string(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue string = site_load_managed(site);
    IrBlock *is_null = emit_if_not_zero(builder, string);
    IrValue length = ir_load(builder, SCALAR_INT32, string, OBJECT_LENGTH_OFFSET, ALIAS_HEADER);
    IrBlock *branch = emit_if(builder, IR_LESS_OR_EQUAL, length, ir_int32(builder->function, LONGEST_LENT_STRING));
    site_store_native(site, CORE_CALL(builder, STUB_HELPER("CSTRMarshaler"), "ConvertToNative", NULL, best_fit(site),
                                      string, ir_slot(builder->function, LENT_BUFFER_SIZE, 0)));
    branch = emit_else(builder, branch);
    IrValue block = allocate_string(site, string);
    ir_store(builder, SCALAR_INT64, site->state, 0, block, ALIAS_ANY);
    site_store_native(site, block);
    emit_end_if(builder, branch);
    emit_end_if(builder, is_null);
}

static void release_lent_string(const Site *site) {
    IrBlock *end = emit_if_not_zero(site->builder, ir_load(site->builder, SCALAR_INT64, site->state, 0, ALIAS_ANY));
    site_free(site);
    emit_end_if(site->builder, end);
}

const Converter lent_string_converter = {
    .to_native = lend_string, .release = release_lent_string, .state_size = site_one_word_of_state};

static IrValue fixed_length(const Site *site) {
    return ir_int32(site->builder->function, (int32_t)site->marshalling->count);
}

static void fixed_string_to_native(const Site *site) {
    IrValue string = site_load_managed(site);
    if (is_wide(site))
        CORE_CALL(site->builder, STUB_HELPER("FixedWSTRMarshaler"), "ConvertToNative", NULL, string, site->native,
                  fixed_length(site));
    else
        CORE_CALL(site->builder, STUB_HELPER("CSTRMarshaler"), "ConvertFixedToNative", NULL, best_fit(site), string,
                  site->native, fixed_length(site));
}

static void fixed_string_to_managed(const Site *site) {
    const char *type = is_wide(site) ? STUB_HELPER("FixedWSTRMarshaler") : STUB_HELPER("CSTRMarshaler");
    const char *name = is_wide(site) ? "ConvertToManaged" : "ConvertFixedToManaged";
    site_store_managed(site, CORE_CALL(site->builder, type, name, NULL, site->native, fixed_length(site)));
}

const Converter fixed_string_converter = {.to_native = fixed_string_to_native, .to_managed = fixed_string_to_managed};

/* Native code may fill the whole capacity and a terminator. One more stays zero, so that the text always ends. */
static void make_buffer(const Site *site) {
    IrBuilder *builder = site->builder;
    IrFunction *function = builder->function;
    IrValue object = site_load_managed(site);
    site_store_native(site, ir_int64(function, 0));
    IrBlock *end = emit_if_not_zero(builder, object);
    IrValue capacity = stub_widen(builder, CORE_CALL(builder, STRING_BUILDER, "get_Capacity", NULL, object), false);
    IrValue units = ir_binary(builder, IR_ADD, capacity, ir_int64(function, 2));
    site_allocate(site, ir_binary(builder, IR_MULTIPLY, units,
                                  ir_int64(function, is_wide(site) ? (int64_t)sizeof(uint16_t) : WIDEST_UTF8_UNIT)));
    emit_end_if(builder, end);
}

static IrValue buffer_length(const Site *site) {
    return CORE_CALL(site->builder, "System.String", is_wide(site) ? "wcslen" : "strlen", NULL, site_load_native(site));
}

static void make_builder(const Site *site) {
    IrBuilder *builder = site->builder;
    site_store_managed(site, stub_zero(builder, site->marshalling->managed));
    IrBlock *end = emit_if_not_zero(builder, site_load_native(site));
    IrValue capacity = buffer_length(site);
    Method *constructor = stub_core_method(site_loader(site), STRING_BUILDER, ".ctor", "Int32");
    site_store_managed(site, stub_construct(builder, constructor, &capacity));
    emit_end_if(builder, end);
}

static void builder_to_native(const Site *site) {
    IrBuilder *builder = site->builder;
    IrValue object = site_load_managed(site), buffer = site_load_native(site);
    if (site->marshalling->encoding == TEXT_ANSI) {
        IrValue text = CORE_CALL(builder, STRING_BUILDER, "ToString", "", object);
        CORE_CALL(builder, STUB_HELPER("CSTRMarshaler"), "ConvertToNative", NULL, best_fit(site), text, buffer);
        return;
    }
    if (!is_wide(site)) {
        CORE_CALL(builder, STUB_HELPER("UTF8BufferMarshaler"), "ConvertToNative", NULL, object, buffer, best_fit(site));
        return;
    }
    IrValue length = CORE_CALL(builder, STRING_BUILDER, "get_Length", NULL, object);
    CORE_CALL(builder, STRING_BUILDER, "InternalCopy", NULL, object, buffer, length);
    IrValue size = ir_binary(builder, IR_MULTIPLY, stub_widen(builder, length, false),
                             ir_int64(builder->function, sizeof(uint16_t)));
    ir_store(builder, SCALAR_UINT16, ir_binary(builder, IR_ADD, buffer, size), 0, ir_int32(builder->function, 0),
             ALIAS_ANY);
}

static void builder_to_managed(const Site *site) {
    IrValue object = site_load_managed(site), buffer = site_load_native(site);
    if (is_wide(site))
        CORE_CALL(site->builder, STRING_BUILDER, "ReplaceBufferInternal", NULL, object, buffer, buffer_length(site));
    else if (site->marshalling->encoding == TEXT_ANSI)
        CORE_CALL(site->builder, STRING_BUILDER, "ReplaceBufferAnsiInternal", NULL, object, buffer,
                  buffer_length(site));
    else
        CORE_CALL(site->builder, STUB_HELPER("UTF8BufferMarshaler"), "ConvertToManaged", NULL, object, buffer);
}

const Converter string_builder_converter = {.make_native = make_buffer,
                                            .make_managed = make_builder,
                                            .to_native = builder_to_native,
                                            .to_managed = builder_to_managed,
                                            .release = site_free};
