/* The identity of methods, and their signatures. */
#include "metadata/signature.h"
#include "support/hash.h"
#include "types/internal.h"
#include "types/name.h"

#include <string.h>

typedef struct DynamicMethod {
    const char *name;
    void *payload;
} DynamicMethod;

typedef struct MethodKey {
    Type *owner;
    MdToken token;
    MethodKind kind;
    TypeList arguments;
} MethodKey;

static const char *const array_method_names[] = {
    [METHOD_ARRAY_GET] = "Get",
    [METHOD_ARRAY_SET] = "Set",
    [METHOD_ARRAY_ADDRESS] = "Address",
    [METHOD_ARRAY_CONSTRUCTOR] = ".ctor",
};

static bool is_array_kind(MethodKind kind) {
    return kind >= METHOD_ARRAY_GET && kind <= METHOD_ARRAY_CONSTRUCTOR;
}

static bool has_no_row(MethodKind kind) {
    return is_array_kind(kind) || kind == METHOD_STRUCT_MARSHALLING || kind == METHOD_DYNAMIC;
}

static TypeList method_arguments(const Method *method) {
    return (TypeList){method->arguments, method->argument_count};
}

static uint64_t hash_key(const MethodKey *key) {
    uint64_t hash = hash_combine(key->owner->hash, key->token | (uint64_t)key->kind << 32);
    for (uint32_t i = 0; i < key->arguments.count; i++)
        hash = hash_combine(hash, key->arguments.items[i]->hash);
    return hash;
}

static bool has_key(const void *value, const void *wanted) {
    const Method *method = value;
    const MethodKey *key = wanted;
    return method->owner == key->owner && method->token == key->token && method->kind == key->kind &&
           type_lists_equal(method_arguments(method), key->arguments);
}

static Method *create_method(const MethodKey *key, Lifetime *lifetime, uint64_t hash) {
    struct {
        Method method;
        MethodDetails details;
        Type *arguments[];
    } *block =
        lifetime_allocate(type_loader(key->owner), lifetime, sizeof *block + key->arguments.count * sizeof(Type *));
    block->details.lifetime = lifetime;
    lifetime_need(lifetime, type_lifetime(key->owner));
    lifetime_need_types(lifetime, key->arguments);
    Method *method = &block->method;
    *method = (Method){
        .owner = key->owner,
        .arguments = key->arguments.count ? block->arguments : NULL,
        .token = key->token,
        .argument_count = key->arguments.count,
        .kind = key->kind,
        .traits = key->owner->traits & CONTAINED_TRAITS,
        .hash = hash,
        .details = &block->details,
    };
    for (uint32_t i = 0; i < key->arguments.count; i++) {
        block->arguments[i] = key->arguments.items[i];
        method->traits |= block->arguments[i]->traits & CONTAINED_TRAITS;
    }
    if (key->kind == METHOD_DYNAMIC || key->kind == METHOD_STRUCT_MARSHALLING) {
        method->attributes = MD_ACCESS_PUBLIC | MD_METHOD_STATIC;
    } else if (is_array_kind(key->kind)) {
        method->attributes = MD_ACCESS_PUBLIC | (key->kind == METHOD_ARRAY_CONSTRUCTOR ? MD_METHOD_RT_SPECIAL_NAME : 0);
    } else {
        const MdImage *image = module_metadata(key->owner->module);
        method->attributes = md_get(image, key->token, MD_METHOD_DEF_FLAGS);
        method->implementation_attributes = md_get(image, key->token, MD_METHOD_DEF_IMPL_FLAGS);
    }
    return method;
}

static Method *intern(const MethodKey *key) {
    Loader *loader = type_loader(key->owner);
    HOLD_LOADER(loader);
    uint64_t hash = hash_key(key);
    Lifetime *lifetime = lifetime_newest(type_lifetime(key->owner), key->arguments);
    Map *methods = &lifetime_or_lasting(loader, lifetime)->methods;
    Method *method = map_find(methods, hash, has_key, key);
    if (method)
        return method;
    if (loader->host.find_prebuilt_method) {
        method = loader->host.find_prebuilt_method(loader->host.context, hash);
        if (method && has_key(method, key))
            return method;
    }
    method = create_method(key, lifetime, hash);
    map_add(methods, hash, method);
    return method;
}

static COLD MethodDetails *create_details(Method *method) {
    Loader *loader = type_loader(method->owner);
    HOLD_LOADER(loader);
    if (!method->details)
        STORE_RELEASE(method->details, ARENA_NEW(loader_arena(loader), MethodDetails));
    return method->details;
}

MethodDetails *method_details(Method *method) {
    MethodDetails *details = LOAD_ACQUIRE(method->details);
    return details ? details : create_details(method);
}

Method *method_from_definition(Type *owner, MdToken token, Error *error) {
    Loader *loader = type_loader(owner);
    IN_ATTEMPTS(loader, method_from_definition(owner, token, error));
    const MdImage *image = module_metadata(owner->module);
    if (md_token_table(token) != MD_TABLE_METHOD_DEF || !md_is_valid(image, token)) {
        fail_bad_image(error, "a token names no method");
        return NULL;
    }
    if (!type_load(owner, error))
        return NULL;
    uint32_t mark = scratch_mark(loader);
    MdReader signature = md_reader(md_get_blob(image, token, MD_METHOD_DEF_SIGNATURE));
    MdRange parameters = md_peek_u8(&signature) & MD_SIGNATURE_GENERIC ? md_generic_params(image, token) : (MdRange){0};
    if (parameters.count >= MAX_TYPE_PARTS) {
        fail_bad_image(error, "a method has too many generic parameters");
        return NULL;
    }
    for (uint32_t i = 0; i < parameters.count; i++) {
        Type *parameter = type_parameter(owner->module, md_range_at(parameters, i), error);
        if (!parameter || !type_load(parameter, error)) {
            scratch_pop(loader, mark);
            return NULL;
        }
        scratch_push(loader, parameter);
    }
    return intern(&(MethodKey){owner, token, METHOD_DECLARED, scratch_pop(loader, mark)});
}

Method *method_with_arguments(const Method *method, Type *owner, TypeList arguments) {
    return intern(&(MethodKey){owner, method->token, method->kind, arguments});
}

Method *method_instantiate(Method *method, TypeList arguments, Error *error) {
    if (arguments.count != method->argument_count) {
        fail_bad_image(error, "a method is given the wrong number of generic arguments");
        return NULL;
    }
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (!type_can_be_argument(arguments.items[i])) {
            fail_bad_image(error, "a generic argument is a pointer, a byref or void");
            return NULL;
        }
        if (!type_load(arguments.items[i], error))
            return NULL;
    }
    return arguments.count ? method_with_arguments(method, method->owner, arguments) : method;
}

Method *method_variant(Method *method, MethodKind kind) {
    if (method->kind == kind || (kind == METHOD_DECLARED && has_no_row(method->kind)))
        return method;
    ASSERT(!has_no_row(method->kind));
    return intern(&(MethodKey){method->owner, method->token, kind, method_arguments(method)});
}

Method *method_of_array(Type *array, MethodKind kind, uint32_t constructor_parameters) {
    ASSERT(type_is_array(array) && is_array_kind(kind));
    return intern(&(MethodKey){array, kind == METHOD_ARRAY_CONSTRUCTOR ? constructor_parameters : 0, kind, {0}});
}

Method *method_of_struct_marshalling(Type *owner) {
    return intern(&(MethodKey){owner, 0, METHOD_STRUCT_MARSHALLING, {0}});
}

/* A vector of vectors has a constructor for each level, and any other array one with lower bounds. */
static bool array_has_constructor(const Type *array, uint32_t parameter_count) {
    if (array->kind == TYPE_ARRAY)
        return parameter_count == array->number || parameter_count == 2u * array->number;
    uint32_t levels = 0;
    for (; array->kind == TYPE_VECTOR; array = type_element(array))
        levels++;
    return parameter_count >= 1 && parameter_count <= levels;
}

Method *array_find_method(Type *array, const char *name, uint32_t parameter_count) {
    for (MethodKind kind = METHOD_ARRAY_GET; kind <= METHOD_ARRAY_CONSTRUCTOR; kind++) {
        bool count_fits = kind == METHOD_ARRAY_CONSTRUCTOR
                              ? array_has_constructor(array, parameter_count)
                              : parameter_count == array->number + (kind == METHOD_ARRAY_SET ? 1u : 0u);
        if (count_fits && strcmp(name, array_method_names[kind]) == 0)
            return method_of_array(array, kind, parameter_count);
    }
    return NULL;
}

Method *method_create_dynamic(Module *module, Lifetime *lifetime, const char *name, const Signature *signature,
                              void *payload, Error *error) {
    Loader *loader = module->loader;
    HOLD_LOADER(loader);
    Definition *global = module_open(module, error) ? module_global_definition(module, error) : NULL;
    Type *owner = global ? definition_type(global, error) : NULL;
    if (!owner || !type_load(owner, error))
        return NULL;
    DynamicMethod *dynamic = ARENA_NEW(&lifetime->arena, DynamicMethod);
    *dynamic = (DynamicMethod){arena_string(&lifetime->arena, name), payload};
    MethodKey key = {owner, 0, METHOD_DYNAMIC, {0}};
    Method *method = create_method(&key, lifetime, hash_combine(hash_key(&key), lifetime->order));
    method->details->dynamic = dynamic;
    method->details->signature = signature;
    return method;
}

void *method_dynamic_payload(const Method *method) {
    ASSERT(method->kind == METHOD_DYNAMIC);
    return method->details->dynamic->payload;
}

Method *method_definition(Method *method) {
    if (has_no_row(method->kind))
        return method;
    Error error;
    Method *definition = method_from_definition(type_definition(method->owner), method->token, &error);
    return definition ? definition : method;
}

const char *method_name(const Method *method) {
    if (is_array_kind(method->kind))
        return array_method_names[method->kind];
    if (method->kind == METHOD_STRUCT_MARSHALLING)
        return "Marshal";
    if (method->kind == METHOD_DYNAMIC)
        return method->details->dynamic->name;
    return md_get_string(module_metadata(method_module(method)), method->token, MD_METHOD_DEF_NAME);
}

bool method_is_static(const Method *method) {
    return method->attributes & MD_METHOD_STATIC;
}

bool method_is_virtual(const Method *method) {
    return method->attributes & MD_METHOD_VIRTUAL;
}

bool method_is_abstract(const Method *method) {
    return method->attributes & MD_METHOD_ABSTRACT;
}

bool method_is_constructor(const Method *method) {
    return method->attributes & MD_METHOD_RT_SPECIAL_NAME && strcmp(method_name(method), ".ctor") == 0;
}

bool method_is_class_constructor(const Method *method) {
    return method->kind == METHOD_DECLARED && method_is_static(method) && strcmp(method_name(method), ".cctor") == 0;
}

GenericContext method_context(const Method *method) {
    return (GenericContext){type_arguments(method->owner), method_arguments(method)};
}

static const Signature *array_method_signature(const Method *method, Error *error) {
    Loader *loader = type_loader(method->owner);
    Type *element = type_element(method->owner);
    Type *result = method->kind == METHOD_ARRAY_GET ? element : loader_known(loader, KNOWN_VOID);
    if (method->kind == METHOD_ARRAY_ADDRESS &&
        (!(result = type_make(TYPE_BYREF, element, 0, error)) || !type_load(result, error)))
        return NULL;
    uint32_t index_count = method->kind == METHOD_ARRAY_CONSTRUCTOR ? method->token : method->owner->number;
    Type **parameters = ARENA_ARRAY(method_arena(method), Type *, index_count + 1);
    for (uint32_t i = 0; i < index_count; i++)
        parameters[i] = loader_known(loader, KNOWN_INT32);
    parameters[index_count] = element;
    Signature signature = {result, {parameters, index_count + (method->kind == METHOD_ARRAY_SET)}, .has_this = true};
    return arena_copy(method_arena(method), &signature, sizeof signature);
}

static const Signature *struct_marshalling_signature(const Method *method, Error *error) {
    Loader *loader = type_loader(method->owner);
    Type *byref = type_make(TYPE_BYREF, loader_known(loader, KNOWN_UINT8), 0, error);
    if (!byref || !type_load(byref, error))
        return NULL;
    Type *parameters[] = {byref, loader_known(loader, KNOWN_NATIVE_INT), loader_known(loader, KNOWN_INT32), byref};
    Signature signature = {
        .result = loader_known(loader, KNOWN_VOID),
        .parameters = {arena_copy(method_arena(method), parameters, sizeof parameters), COUNT_OF(parameters)}};
    return arena_copy(method_arena(method), &signature, sizeof signature);
}

static const Signature *declared_signature(const Method *method, Error *error) {
    if (method->kind == METHOD_STRUCT_MARSHALLING)
        return struct_marshalling_signature(method, error);
    Module *module = method_module(method);
    SignatureScope scope = {module->loader, module, method_context(method), false};
    Bytes blob = md_get_blob(module_metadata(module), method->token, MD_METHOD_DEF_SIGNATURE);
    const Signature *signature = resolve_method_signature(scope, blob, method_arena(method), error);
    if (!signature || signature->has_this != method_is_static(method))
        return signature;
    fail_bad_image(error, "a method's signature and attributes disagree about `this`");
    return NULL;
}

static __attribute__((noinline)) const Signature *find_signature(Method *method, Error *error) {
    IN_ATTEMPTS(type_loader(method->owner), find_signature(method, error));
    MethodDetails *details = method_details(method);
    if (!details->signature)
        STORE_RELEASE(details->signature, is_array_kind(method->kind) ? array_method_signature(method, error)
                                                                      : declared_signature(method, error));
    return details->signature;
}

const Signature *method_signature(Method *method, Error *error) {
    const Signature *signature = LOAD_ACQUIRE(method_details(method)->signature);
    return signature ? signature : find_signature(method, error);
}

/* Compares in terms of the definitions, so that a parameter of type T is "T" in every instantiation. */
static bool has_parameters(Type *type, MdToken token, const char *wanted) {
    Error error;
    const MdImage *image = module_metadata(type->module);
    MdReader reader = md_reader(md_get_blob(image, token, MD_METHOD_DEF_SIGNATURE));
    MdMethodHeader header;
    if (!md_read_method_header(&reader, &header) || !md_skip_type(&reader) || !header.parameter_count != !*wanted)
        return false;
    SignatureScope scope = {type_loader(type), type->module, type_context(type_definition(type)), false};
    const Method *generic = header.generic_count ? method_from_definition(type, token, &error) : NULL;
    if (generic)
        scope.context.method_arguments = method_arguments(generic);
    Text names = {0};
    bool matches = true;
    for (uint32_t i = 0; matches && i < header.parameter_count; i++) {
        const Type *parameter = identify_type(scope, &reader, &error);
        text_append(&names, i ? "," : "");
        if (parameter)
            type_write_name(&names, parameter, 0);
        matches = parameter && strncmp(text_string(&names), wanted, names.size) == 0;
    }
    matches = matches && wanted[names.size] == '\0';
    text_free(&names);
    return matches;
}

Method *type_find_method(Type *type, const char *name, const char *parameters) {
    if (type->kind != TYPE_NAMED)
        return NULL;
    HOLD_LOADER(type_loader(type));
    const MdImage *image = module_metadata(type->module);
    MD_EACH (token, md_methods(image, type->token)) {
        Error error;
        if (strcmp(md_get_string(image, token, MD_METHOD_DEF_NAME), name) == 0 &&
            (!parameters || has_parameters(type, token, parameters)))
            return method_from_definition(type, token, &error);
    }
    return NULL;
}

static Method *find_constructor(Type *type, bool is_static) {
    if (type->kind != TYPE_NAMED)
        return NULL;
    HOLD_LOADER(type_loader(type));
    const MethodSurvey *survey = definition_survey(definition_of(type));
    MdToken token = is_static ? survey->class_constructor : survey->default_constructor;
    return token ? intern(&(MethodKey){type, token, METHOD_DECLARED, {0}}) : NULL;
}

Method *type_class_constructor(Type *type) {
    return type_has(type, TRAIT_CLASS_CONSTRUCTOR) ? find_constructor(type, true) : NULL;
}

Method *type_default_constructor(Type *type) {
    return find_constructor(type, false);
}
