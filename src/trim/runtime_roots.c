/* What kiln itself names in CoreLib: the runtime's bindings, and what the front end calls from the code that it makes.
 */
#include "runtime/binding.h"
#include "trim/internal.h"

#include <string.h>

#define AS_NAME(id, name) name,
static const char *const known_types[] = {KNOWN_TYPES(AS_NAME)};
#undef AS_NAME

#define INTEROP "System.Runtime.InteropServices."
#define GENERIC "System.Collections.Generic."
#define STUB_HELPER "System.StubHelpers."

/* The members are separated by spaces. An asterisk stands for all of the type's own methods. */
static const struct {
    const char *type;
    const char *members;
} named_members[] = {
    {"System.Object", "*"},
    {"System.SZArrayHelper", "*"},
    {"System.MulticastDelegate", "CtorClosed ThrowNullThisInDelegateToInstance"},
    {"System.RuntimeTypeHandle", "FromIntPtr"},
    {"System.Threading.Monitor", "Enter Exit"},
    {"System.Reflection.TargetInvocationException", ".ctor"},
    {"System.Runtime.CompilerServices.MethodTable", ""},
    {"System.Runtime.CompilerServices.MethodTableAuxiliaryData", ""},
    {"System.Runtime.CompilerServices.TypeDesc", ""},
    {"System.Runtime.ConstrainedExecution.CriticalFinalizerObject", ""},
    {"System.IComparable`1", ""},
    {"System.IEquatable`1", ""},
    {GENERIC "IEnumerable`1", "*"},
    {GENERIC "ICollection`1", "*"},
    {GENERIC "IList`1", "*"},
    {GENERIC "IReadOnlyCollection`1", "*"},
    {GENERIC "IReadOnlyList`1", "*"},
    {GENERIC "GenericComparer`1", ".ctor"},
    {GENERIC "NullableComparer`1", ".ctor"},
    {GENERIC "EnumComparer`1", ".ctor"},
    {GENERIC "ObjectComparer`1", ".ctor"},
    {GENERIC "StringEqualityComparer", ".ctor"},
    {GENERIC "GenericEqualityComparer`1", ".ctor"},
    {GENERIC "NullableEqualityComparer`1", ".ctor"},
    {GENERIC "EnumEqualityComparer`1", ".ctor"},
    {GENERIC "ObjectEqualityComparer`1", ".ctor"},
    {INTEROP "IDynamicInterfaceCastable", "*"},
    /* Marshalling. */
    {"System.String", "strlen wcslen"},
    {"System.DateTime", "ToOADate FromOADate"},
    {"System.Decimal", "ToOACurrency FromOACurrency"},
    {"System.Globalization.CultureInfo", "get_CurrentCulture get_LCID"},
    {"System.Text.Encoding", "get_UTF8 GetBytes GetChars"},
    {"System.Text.StringBuilder",
     ".ctor get_Capacity get_Length InternalCopy ReplaceBufferAnsiInternal ReplaceBufferInternal ToString"},
    {"System.Convert", "ToInt32"},
    {"Interop+Kernel32", "MultiByteToWideChar WideCharToMultiByte"},
    {INTEROP "ICustomMarshaler", "*"},
    {INTEROP "NativeMemory", "AllocZeroed"},
    {INTEROP "Marshal",
     "FreeBSTR FreeCoTaskMem GetDelegateForFunctionPointerInternal GetFunctionPointerForDelegateInternal "
     "PtrToStringAnsi PtrToStringUni PtrToStringUTF8 SizeOf StringToCoTaskMemUni StringToCoTaskMemUTF8 "
     "ThrowExceptionForHR"},
    {STUB_HELPER "StubHelpers",
     "ClearLastError DestroyCleanupList FmtClassUpdateCLRInternal FmtClassUpdateNativeInternal "
     "KeepAliveViaCleanupList LayoutDestroyNativeInternal SafeHandleAddRef SafeHandleRelease SetLastError"},
    {STUB_HELPER "AnsiBSTRMarshaler", "*"},
    {STUB_HELPER "AnsiCharMarshaler", "*"},
    {STUB_HELPER "AsAnyMarshaler", "*"},
    {STUB_HELPER "BSTRMarshaler", "*"},
    {STUB_HELPER "CSTRMarshaler", "*"},
    {STUB_HELPER "FixedWSTRMarshaler", "*"},
    {STUB_HELPER "HandleMarshaler", "*"},
    {STUB_HELPER "MngdRefCustomMarshaler", "*"},
    {STUB_HELPER "UTF8BufferMarshaler", "*"},
};

#define JSON_NODE(name) "System.Text.Json.Nodes." name ", System.Text.Json"
#define RESOLVER "System.Runtime.Loader.AssemblyDependencyResolver"

/* What it names only once a program has a certain method. */
static const struct {
    const char *type;
    const char *method;
    const char *needed_type;
    const char *members;
} consequences[] = {
    {"System.IO.Stream", "HasOverriddenSlow", "System.IO.Stream", "BeginRead EndRead BeginWrite EndWrite"},
    {INTEROP "ArrayWithOffset", ".ctor", INTEROP "ArrayWithOffset", "*"},
    {RESOLVER, ".ctor", JSON_NODE("JsonNode"), "*"},
    {RESOLVER, ".ctor", JSON_NODE("JsonObject"), "*"},
    {RESOLVER, ".ctor", JSON_NODE("JsonArray"), "*"},
};

static Item core_type(Trimmer *trimmer, const char *name) {
    return item_of_type(type_named(trimmer->loader->loader.corelib, string_bytes(name)));
}

static void mark_listed(Trimmer *trimmer, Item type, const char *members) {
    mark(trimmer, type, NEED_ROW);
    char *rest = arena_string(&trimmer->arena, members);
    for (const char *name; type.module && (name = strsep(&rest, " "));) {
        mark_members_named(trimmer, type, name);
        if (!strcmp(name, "*"))
            MD_EACH (method, md_methods(item_image(type), type.token))
                mark(trimmer, item_beside(type, method), NEED_BODY);
    }
}

static void mark_binding(Trimmer *trimmer, const Binding *binding) {
    Error ignored; /* the compiler reports it */
    void *resolved = binding_resolve(binding, &trimmer->loader->loader, &ignored);
    Module *corelib = trimmer->loader->loader.corelib;
    if (!resolved)
        return;
    if (binding->kind == BINDING_TYPE)
        mark_type(trimmer, resolved, NEED_INSTANCES);
    else
        mark(trimmer,
             (Item){corelib, binding->kind == BINDING_FIELD ? ((Field *)resolved)->token : ((Method *)resolved)->token},
             NEED_BODY);
}

/* The runtime makes exceptions by name, and from HRESULTs. */
static void mark_exceptions(Trimmer *trimmer) {
    static const char suffix[] = "Exception";
    Module *corelib = trimmer->loader->loader.corelib;
    MD_EACH (token, md_all_rows(module_metadata(corelib), MD_TABLE_TYPE_DEF)) {
        const char *name = md_type_name(module_metadata(corelib), token).name;
        if (strlen(name) >= strlen(suffix) && !strcmp(name + strlen(name) - strlen(suffix), suffix))
            mark_members(trimmer, (Item){corelib, token}, MEMBERS_DEFAULT_CONSTRUCTOR);
    }
}

/* The runtime finds a trace's lines itself. CoreLib still asks for its reader of PDBs, and ignores a failure. */
void remove_unused_by_runtime(Trimmer *trimmer) {
    static const Substitution removal = {.is_removed = true};
    Item helper = core_type(trimmer, "System.Diagnostics.StackFrameHelper");
    static const char *const names[] = {"CreateStackTraceSymbols", "GetSourceLineInfo"};
    for (size_t i = 0; helper.module && i < COUNT_OF(names); i++) {
        const Method *method = type_find_method(loaded_type(helper), names[i], NULL);
        if (method)
            map_put(&trim_module(trimmer, helper.module)->substitutions, method->token, (void *)&removal);
    }
}

void mark_runtime_roots(Trimmer *trimmer) {
    trimmer->cause = (Cause){.relation = "is used by the runtime"};
    size_t count;
    const Binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++)
        mark_binding(trimmer, &bindings[i]);
    for (size_t i = 0; i < COUNT_OF(known_types); i++)
        mark(trimmer, core_type(trimmer, known_types[i]), NEED_INSTANCES);
    for (size_t i = 0; i < COUNT_OF(named_members); i++)
        mark_listed(trimmer, core_type(trimmer, named_members[i].type), named_members[i].members);
    mark_exceptions(trimmer);
}

void mark_runtime_consequences(Trimmer *trimmer) {
    trimmer->cause = (Cause){.relation = "is used by the runtime"};
    for (size_t i = 0; i < COUNT_OF(consequences); i++) {
        Item type = core_type(trimmer, consequences[i].type);
        const Method *method = type.module ? type_find_method(loaded_type(type), consequences[i].method, NULL) : NULL;
        if (method && is_marked(trimmer, item_beside(type, method->token), NEED_BODY))
            mark_listed(trimmer, core_type(trimmer, consequences[i].needed_type), consequences[i].members);
    }
}
