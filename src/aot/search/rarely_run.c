#include "aot/search/rarely_run.h"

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

/* These run once, or are for other kinds of program, but are not so rare that a default build does without them. */
static const struct {
    const char *calling_type; /* NULL for any */
    const char *type;
    const char *method;
} lean_calls[] = {
    /* Formatting a number asks for one kind of format, and code that formats dates asks for the other directly. */
    {"CultureInfo", "CultureInfo", "get_DateTimeFormat"},
    /* The names of an enum whose values are not declared in order. */
    {"EnumInfo`1", "Array", "Sort"},
    /* Resource sets of the program's own type. */
    {"ManifestBasedResourceGroveler", "Activator", "CreateInstance"},
    {"ManifestBasedResourceGroveler", "Type", "GetType"},
    {NULL, "ManifestBasedResourceGroveler", "HandleSatelliteMissing"},
    /* Arguments of Invoke that need widening. */
    {NULL, "InvokeUtils", "ConvertOrWiden"},
    /* Instantiating over types that are being emitted, or that only describe a signature. */
    {NULL, "TypeBuilderInstantiation", "MakeGenericType"},
    {"RuntimeType", "Type", "MakeGenericSignatureType"},
    {NULL, "MethodBuilderInstantiation", "MakeGenericMethod"},
    {NULL, "SignatureTypeExtensions", "MatchesExactly"},
    /* Attributes with named arguments. */
    {NULL, "MethodBaseInvoker", "InvokePropertySetter"},
    /* The names of asynchronous methods in a printed trace. */
    {NULL, "StackTrace", "TryResolveStateMachineMethod"},
};

static const char *owner_name(const Method *method) {
    return md_type_name(module_metadata(method_module(method)), method->owner->token).name;
}

static bool is_lean(const AotOptions *options) {
    return options->trimming == AOT_TRIM_FULL && !options->drops_il;
}

static bool is_lean_call(const Method *caller, const Method *method, const char *type) {
    for (size_t i = 0; i < COUNT_OF(lean_calls); i++)
        if (!strcmp(type, lean_calls[i].type) && !strcmp(method_name(method), lean_calls[i].method) &&
            (!caller || !lean_calls[i].calling_type ||
             (method_module(caller)->is_framework && !strcmp(owner_name(caller), lean_calls[i].calling_type))))
            return true;
    return false;
}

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

bool is_rarely_run(const AotOptions *options, const Method *caller, const Method *method) {
    if (options->drops_il || !method_module(method)->is_framework || method->kind != METHOD_DECLARED)
        return false;
    const char *type = owner_name(method);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (type[0] == methods[i].type[0] && !strcmp(type, methods[i].type) &&
            !strcmp(method_name(method), methods[i].method))
            return true;
    return (method->owner->argument_count == 1 && is_for_odd_enum(method, type)) ||
           (is_lean(options) && is_lean_call(caller, method, type));
}

/* What the runtime calls while it loads assemblies, emits code or reads names, which trimmed programs seldom do. */
bool is_rarely_bound(const AotOptions *options, const Binding *binding) {
    static const char *const prefixes[] = {"System.Runtime.Loader.", "System.Reflection.", "System.IO.File",
                                           "System.Guid", "Internal."};
    if (!is_lean(options) || binding->kind != BINDING_METHOD || strstr(binding->type, "Exception"))
        return false;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(binding->type, prefixes[i]))
            return true;
    return false;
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
