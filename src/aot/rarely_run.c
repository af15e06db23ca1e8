#include "aot/rarely_run.h"

#include "metadata/tables.h"

#include <string.h>

static const struct {
    const char *type;
    const char *method;
} methods[] = {
    /* Resources that are not strings. */
    {"ResourceReader", "LoadObjectV1"},
    {"ResourceReader", "LoadObjectV2"},
    {"ResourceReader", "_LoadObjectV1"},
    {"ResourceReader", "_LoadObjectV2"},
    /* RawDefaultValue, Type.Missing, MarshalAs by reflection, and signature types. */
    {"RuntimeParameterInfo", "GetDefaultValueFromCustomAttributeData"},
    {"MethodBase", "HandleTypeMissing"},
    {"PseudoCustomAttribute", "GetMarshalAsCustomAttribute"},
    {"SignatureTypeExtensions", "TryResolve"},
    /* Stubs for Invoke, which a default setting turns off. */
    {"InvokerEmitUtil", "CreateInvokeDelegate_Obj4Args"},
    {"InvokerEmitUtil", "CreateInvokeDelegate_ObjSpanArgs"},
    {"InvokerEmitUtil", "CreateInvokeDelegate_RefArgs"},
    /* Editing a line at a terminal, at the speed of typing. */
    {"StdInReader", "ReadLineCore"},
};

/* C# and Visual Basic cannot declare one. */
static bool is_for_odd_enum(const Method *method, const char *type) {
    static const KnownType odd_types[] = {KNOWN_FLOAT32, KNOWN_FLOAT64, KNOWN_NATIVE_INT, KNOWN_NATIVE_UINT,
                                          KNOWN_CHAR};
    if (strcmp(type, "EnumInfo`1") != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(odd_types); i++)
        if (type_is(method->owner->arguments[0], odd_types[i]))
            return true;
    return false;
}

bool is_rarely_run(const Method *method) {
    if (!method_module(method)->is_framework || method->kind != METHOD_DECLARED)
        return false;
    const char *type = md_type_name(module_metadata(method_module(method)), method->owner->token).name;
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (type[0] == methods[i].type[0] && !strcmp(type, methods[i].type) &&
            !strcmp(method_name(method), methods[i].method))
            return true;
    return method->owner->argument_count == 1 && is_for_odd_enum(method, type);
}

/* Reflection boxes these two for the odd constant, and formatting a date leads to every calendar and time zone. */
bool rarely_makes(const Method *method, const Type *type) {
    Module *corelib = type_loader(type)->corelib;
    if (type->module != corelib || method_module(method) != corelib || !type_has(type, TRAIT_VALUE_TYPE))
        return false;
    const char *name = md_type_name(module_metadata(corelib), type->token).name;
    const char *maker = md_type_name(module_metadata(corelib), method->owner->token).namespace_name;
    return (!strcmp(name, "DateTime") || !strcmp(name, "Decimal")) &&
           (!strcmp(maker, "System.Reflection") || !strcmp(maker, "System.Runtime.CompilerServices")) &&
           !method->argument_count;
}
