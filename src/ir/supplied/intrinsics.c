/* Finds a method's expansion, and answers the questions that a program asks about its processor and its settings. */
#include "ir/supplied.h"
#include "ir/supplied/intrinsic.h"
#include "ir/vector/expand.h"
#include "metadata/attribute.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

#define HARDWARE_NAMESPACE "System.Runtime.Intrinsics"

bool intrinsic_is_signed(const Type *type) {
    MdElementType element = type->element_type;
    return element == MD_ELEMENT_I1 || element == MD_ELEMENT_I2 || element == MD_ELEMENT_I4 ||
           element == MD_ELEMENT_I8 || element == MD_ELEMENT_I;
}

bool intrinsic_constant(Expansion *expansion) {
    return expansion->signature->result->scalar == SCALAR_NONE || intrinsic_give_int32(expansion, expansion->variant);
}

static const Intrinsic always_false = {"", intrinsic_constant, false}, always_true = {"", intrinsic_constant, true};
static const Intrinsic hardware_instruction = {"", NULL, 0};

// clang-format off
static const IntrinsicClass intrinsics_of_platform[] = {
    INTRINSIC_CLASS("System.Numerics", "Vector", {"get_IsHardwareAccelerated", intrinsic_constant, false}),
    INTRINSIC_CLASS(HARDWARE_NAMESPACE, "Vector64", {"get_IsHardwareAccelerated", intrinsic_constant, false}),
    INTRINSIC_CLASS(HARDWARE_NAMESPACE, "Vector128", {"get_IsHardwareAccelerated", intrinsic_constant, false}),
    INTRINSIC_CLASS(HARDWARE_NAMESPACE, "Vector256", {"get_IsHardwareAccelerated", intrinsic_constant, false}),
    INTRINSIC_CLASS(HARDWARE_NAMESPACE, "Vector512", {"get_IsHardwareAccelerated", intrinsic_constant, false}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "RuntimeFeature",
        {"get_IsDynamicCodeCompiled", intrinsic_constant, false}),
    /* Threads are stopped by signal, so there is nothing to poll. */
    INTRINSIC_CLASS("System.Threading", "Thread", {"FastPollGC", intrinsic_constant, 0}),
    /* Only CoreCLR's own stubs call these. */
    INTRINSIC_CLASS("System.StubHelpers", "StubHelpers",
        {"AsyncCallContinuation", NULL, 0},
        {"GetStubContext", NULL, 0},
        {"NextCallReturnAddress", NULL, 0}),
    INTRINSIC_CLASS("System.Runtime.CompilerServices", "AsyncHelpers", {"AsyncSuspend", NULL, 0}),
    {0},
};
// clang-format on

static const IntrinsicClass *const tables[] = {intrinsics_of_memory, intrinsics_of_types, intrinsics_of_numbers,
                                               intrinsics_of_construction, intrinsics_of_platform};

static const Intrinsic *find_in_tables(MdTypeName owner, const char *name) {
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const IntrinsicClass *class = tables[i]; class->name; class ++) {
            if (class->name[0] != owner.name[0] || strcmp(class->name, owner.name) != 0 ||
                strcmp(class->name_space, owner.namespace_name) != 0)
                continue;
            for (const Intrinsic *intrinsic = class->methods; intrinsic->name; intrinsic++) {
                if (!strcmp(intrinsic->name, name))
                    return intrinsic;
            }
        }
    }
    return NULL;
}

/* Each instruction set is a class in a namespace for its architecture, or is nested in one. */
static bool is_instruction_set(const MdImage *image, MdToken type) {
    enum { DEEPEST_NESTING = 4 };
    const char *name_space = md_type_name(image, type).namespace_name;
    for (int depth = 0; !*name_space && type && depth < DEEPEST_NESTING; depth++) {
        type = md_enclosing_type(image, type);
        name_space = md_type_name(image, type).namespace_name;
    }
    return !strncmp(name_space, HARDWARE_NAMESPACE ".", sizeof HARDWARE_NAMESPACE);
}

static const Intrinsic *find_vector_intrinsic(Method *method, const Signature *signature) {
    bool may_be_one = method_is_static(method) && type_loader(method->owner)->target->has_vectors;
    return may_be_one ? vector_find(method, signature) : NULL;
}

static const Intrinsic *find_core_intrinsic(Method *method, const Signature *signature) {
    const Intrinsic *of_vectors = find_vector_intrinsic(method, signature);
    if (of_vectors)
        return of_vectors;
    const MdImage *image = module_metadata(method_module(method));
    const char *name = method_name(method);
    if (method_is_static(method) && is_instruction_set(image, method->owner->token))
        return strcmp(name, "get_IsSupported") ? &hardware_instruction : &always_false;
    return find_in_tables(md_type_name(image, method->owner->token), name);
}

static MdToken find_property(const MdImage *image, MdToken type, const char *name) {
    MD_EACH (property, md_properties(image, type)) {
        if (!strcmp(md_get_string(image, property, MD_PROPERTY_NAME), name))
            return property;
    }
    return 0;
}

static const Intrinsic *find_feature_switch(const IrEnvironment *environment, Method *method,
                                            const Signature *signature) {
    static const char prefix[] = "get_";
    if (!(method->attributes & MD_METHOD_SPECIAL_NAME) || signature->has_this || signature->parameters.count ||
        !type_is(signature->result, KNOWN_BOOLEAN) || !environment->find_setting ||
        !starts_with(method_name(method), prefix))
        return NULL;
    const MdImage *image = module_metadata(method_module(method));
    MdToken property = find_property(image, method->owner->token, method_name(method) + strlen(prefix));
    MdToken attribute =
        md_find_attribute(image, property, "System.Diagnostics.CodeAnalysis", "FeatureSwitchDefinitionAttribute");
    if (!property || !attribute)
        return NULL;
    MdReader reader = md_attribute_arguments(image, attribute);
    Bytes name = md_read_attribute_string(&reader);
    Text terminated = {0};
    text_append_bytes(&terminated, name.data, name.size);
    const char *setting = environment->find_setting(environment->context, text_string(&terminated));
    text_free(&terminated);
    if (setting && !strcasecmp(setting, "true"))
        return &always_true;
    return setting && !strcasecmp(setting, "false") ? &always_false : NULL;
}

bool ir_find_feature_switch(const IrEnvironment *environment, Method *method, const Signature *signature, bool *is_on) {
    const Intrinsic *found = find_feature_switch(environment, method, signature);
    *is_on = found == &always_true;
    return found != NULL;
}

static bool expand_constant_of_object(Expansion *expansion) {
    ir_check_null(expansion->builder, intrinsic_argument(expansion, 0));
    return intrinsic_constant(expansion);
}

static const Intrinsic false_of_any_object = {"", expand_constant_of_object, false};

/* Nothing can enable a source that is switched off. The code behind this test is a quarter of a small program. */
static bool asks_unsupported_source(const IrEnvironment *environment, const Method *method) {
    if (!environment->find_setting || method_is_static(method) || strcmp(method_name(method), "IsEnabled") != 0 ||
        strcmp(md_type_name(module_metadata(method_module(method)), method->owner->token).name, "EventSource") != 0)
        return false;
    const char *setting =
        environment->find_setting(environment->context, "System.Diagnostics.Tracing.EventSource.IsSupported");
    return setting && !strcasecmp(setting, "false");
}

static const Intrinsic *find_intrinsic(const IrEnvironment *environment, Method *method, const Signature *signature) {
    Module *module = method_module(method);
    bool is_core = module == module->loader->corelib;
    if (method->kind != METHOD_DECLARED || (!is_core && !module->is_framework))
        return NULL;
    if (is_core && asks_unsupported_source(environment, method))
        return &false_of_any_object;
    const Intrinsic *intrinsic = is_core ? find_core_intrinsic(method, signature) : NULL;
    return intrinsic ? intrinsic : find_feature_switch(environment, method, signature);
}

static bool expand(const IrEnvironment *environment, const Intrinsic *intrinsic, Expansion expansion,
                   IrOperand *result) {
    expansion.is_recorded = environment->instrument != NULL;
    expansion.function = expansion.builder->function;
    expansion.loader = type_loader(expansion.method->owner);
    expansion.variant = intrinsic->variant;
    bool expanded = intrinsic->expand(&expansion);
    *result = expansion.result;
    return expanded;
}

bool intrinsic_expand(const IrEnvironment *environment, IrBuilder *builder, Method *method, const Signature *signature,
                      const IrOperand *arguments, IrOperand *result) {
    const Intrinsic *intrinsic = find_intrinsic(environment, method, signature);
    Expansion expansion = {.builder = builder, .method = method, .signature = signature, .arguments = arguments};
    return intrinsic && intrinsic->expand && expand(environment, intrinsic, expansion, result);
}

IrFunction *intrinsic_body(const IrEnvironment *environment, Method *method, const Signature *signature) {
    const Intrinsic *intrinsic = find_intrinsic(environment, method, signature);
    if (!intrinsic)
        return NULL;
    Stub stub = stub_begin(environment, method, signature);
    if (!intrinsic->expand)
        return intrinsic == &hardware_instruction ? stub_throw_fault(&stub, FAULT_NOT_SUPPORTED)
                                                  : stub_throw_unimplemented(&stub);
    uint32_t count = signature->has_this + signature->parameters.count;
    IrOperand *arguments = ARENA_ARRAY(&stub.builder.function->arena, IrOperand, count), result;
    for (uint32_t i = 0; i < count; i++)
        arguments[i].value = stub.arguments[i];
    Expansion expansion = {.builder = &stub.builder,
                           .method = method,
                           .signature = signature,
                           .arguments = arguments,
                           .is_own_body = true};
    if (expand(environment, intrinsic, expansion, &result))
        return stub_return(&stub, result.value);
    ir_function_free(stub.builder.function);
    return NULL;
}
