/* DynamicMethod and DynamicILInfo. The IL and its tokens stay with CoreLib's DynamicResolver, which is asked whenever
 * the method is translated. It cannot be asked any sooner: a method may name itself, or one that has no IL yet.
 * Each has a Lifetime of its own, whose keeper is the resolver, and which needs those of all that the method names. */
#include "corelib/reflection/internal.h"

#include "gc/control.h"
#include "runtime/collectible.h"

#define RESOLVER "System.Reflection.Emit.DynamicResolver"

BIND_METHOD(get_code, RESOLVER, "GetCodeInfo", NULL);
BIND_METHOD(get_raw_clauses, RESOLVER, "GetRawEHInfo", NULL);
BIND_METHOD(get_clause, RESOLVER, "GetEHInfo", NULL);
BIND_METHOD(get_locals, RESOLVER, "GetLocalsSignature", NULL);
BIND_METHOD(get_string, RESOLVER, "GetStringLiteral", NULL);
BIND_METHOD(get_signature, RESOLVER, "ResolveSignature", NULL);
BIND_METHOD(get_handles, RESOLVER, "ResolveToken", NULL);
BIND_FIELD(exception_message, "System.Exception", "_message");

typedef struct EmittedMethod {
    IlProvider provider;
    GcHandle resolver; /* weak */
    Lifetime *lifetime;
} EmittedMethod;

static Object *resolver_of(const Method *method) {
    return *((const EmittedMethod *)method_dynamic_payload(method))->resolver;
}

static Object *resolver_in(const IlSource *source) {
    return *((const EmittedMethod *)source->context)->resolver;
}

static Lifetime *lifetime_in(const IlSource *source) {
    return ((const EmittedMethod *)source->context)->lifetime;
}

static void need_signature(Lifetime *lifetime, const Signature *signature) {
    lifetime_need(lifetime, type_lifetime(signature->result));
    lifetime_need_types(lifetime, signature->parameters);
}

static Bytes bytes_of(Array *array) {
    return array ? (Bytes){array->data, array->length} : (Bytes){0};
}

/* One call to the resolver, and its answer. The importer cannot be unwound, so what it throws becomes an Error. */
typedef struct Question {
    Object *resolver;
    MdToken token;
    union {
        struct {
            void *type;
            Method *method;
            Field *field;
        };
        Array *blob;
        String *string;
        IlSource *source;
    };
} Question;

static bool ask(void (*call)(void *question), Question *question, Error *error) {
    Object *exception = runtime_try(call, question);
    if (!exception)
        return true;
    Text message = {0};
    if (FIELD_OF(String *, exception, exception_message))
        runtime_append_string(&message, FIELD_OF(String *, exception, exception_message));
    error_set(error, ERROR_INVALID_PROGRAM, "%s", text_string(&message));
    text_free(&message);
    return false;
}

static bool bad_token(Error *error) {
    return error_set(error, ERROR_BAD_IMAGE, "Bad method token.");
}

static void ask_handles(void *context) {
    Question *question = context;
    void (*call)(Object *, MdToken, void **, Method **, Field **) = bound_entry(&get_handles);
    call(question->resolver, question->token, &question->type, &question->method, &question->field);
}

/* All null, after filling `error`, when the token means nothing. A member is exact, so its `type` adds nothing. */
static Question handles_of(const IlSource *source, MdToken token, Error *error) {
    Question question = {.resolver = resolver_in(source), .token = token};
    if (!ask(ask_handles, &question, error))
        return (Question){0};
    if (question.type)
        lifetime_need(lifetime_in(source), type_lifetime(type_from_handle(question.type)));
    if (question.field)
        lifetime_need(lifetime_in(source), type_lifetime(question.field->owner));
    if (question.method)
        lifetime_need(lifetime_in(source), method_lifetime(question.method));
    bad_token(error);
    return question;
}

static IlTokenKind read_token_kind(const IlSource *source, MdToken token) {
    Error error;
    Question handles = handles_of(source, token, &error);
    return handles.field ? IL_TOKEN_FIELD : handles.method ? IL_TOKEN_METHOD : IL_TOKEN_TYPE;
}

static Type *read_type(const IlSource *source, MdToken token, Error *error) {
    Question handles = handles_of(source, token, error);
    return handles.type && !handles.method && !handles.field ? type_from_handle(handles.type) : NULL;
}

static Method *read_method(const IlSource *source, MdToken token, Error *error) {
    return handles_of(source, token, error).method;
}

static Field *read_field(const IlSource *source, MdToken token, Error *error) {
    Field *field = handles_of(source, token, error).field;
    return field && (field->storage == FIELD_INSTANCE || type_statics_layout(field->owner, error)) ? field : NULL;
}

static void ask_signature(void *context) {
    Question *question = context;
    Array *(*call)(Object *, MdToken, int32_t) = bound_entry(&get_signature);
    question->blob = call(question->resolver, question->token, false);
}

static const Signature *read_signature(const IlSource *source, MdToken token, Error *error) {
    Question question = {.resolver = resolver_in(source), .token = token};
    if (!ask(ask_signature, &question, error))
        return NULL;
    const Signature *signature = resolve_method_signature(source->scope, bytes_of(question.blob), source->arena, error);
    if (signature)
        need_signature(lifetime_in(source), signature);
    return signature;
}

static void ask_string(void *context) {
    Question *question = context;
    String *(*call)(Object *, MdToken) = bound_entry(&get_string);
    question->string = call(question->resolver, question->token);
}

/* The resolver keeps the string. */
static bool read_string(const IlSource *source, MdToken token, Bytes *utf16, Error *error) {
    Question question = {.resolver = resolver_in(source), .token = token};
    if (!ask(ask_string, &question, error))
        return false;
    if (!question.string)
        return bad_token(error);
    *utf16 = (Bytes){(const uint8_t *)question.string->characters, (size_t)question.string->length * sizeof(uint16_t)};
    return true;
}

static void ask_locals(void *context) {
    Question *question = context;
    Array *(*call)(Object *) = bound_entry(&get_locals);
    question->blob = call(question->resolver);
}

static bool read_locals(const IlSource *source, Local **locals, uint32_t *count, Error *error) {
    Question question = {.resolver = resolver_in(source)};
    *count = 0;
    if (!ask(ask_locals, &question, error))
        return false;
    Bytes blob = bytes_of(question.blob);
    if (blob.size && !resolve_locals(source->scope, blob, source->arena, locals, count, error))
        return false;
    for (uint32_t i = 0; i < *count; i++)
        lifetime_need(lifetime_in(source), type_lifetime((*locals)[i].type));
    return true;
}

/* ILGenerator describes clauses one by one, in the fat format; DynamicILInfo has them as a method body does. */
static void read_clauses(Object *resolver, Lifetime *lifetime, MdBody *body) {
    Array *(*raw_clauses)(Object *) = bound_entry(&get_raw_clauses);
    Bytes raw = bytes_of(raw_clauses(resolver));
    if (raw.size) {
        if (!md_parse_clauses(raw, body))
            reflection_throw_bad_image();
        return;
    }
    MdClause *clauses = runtime_allocate(lifetime, body->clause_count * sizeof *clauses);
    void (*clause)(Object *, uint32_t, MdClause *) = bound_entry(&get_clause);
    for (uint32_t i = 0; i < body->clause_count; i++)
        clause(resolver, i, &clauses[i]);
    body->clauses = (const uint8_t *)clauses;
    body->has_fat_clauses = true;
}

/* The resolver keeps the arrays that the body points into. */
static void ask_body(void *context) {
    Question *question = context;
    MdBody *body = &question->source->body;
    int32_t init_locals = 0;
    Array *(*code)(Object *, uint32_t *, int32_t *, uint32_t *) = bound_entry(&get_code);
    body->il = bytes_of(code(question->resolver, &body->max_stack, &init_locals, &body->clause_count));
    body->init_locals = init_locals;
    if (body->clause_count)
        read_clauses(question->resolver, lifetime_in(question->source), body);
}

static SignatureScope scope_in(Module *module) {
    return (SignatureScope){.loader = &runtime_loader, .module = module, .trusted = true};
}

static bool read_source(Method *method, IlSource *source, Error *error) {
    *source = (IlSource){
        .scope = scope_in(method_module(method)),
        .context = method_dynamic_payload(method),
        .locals = read_locals,
        .token_kind = read_token_kind,
        .type = read_type,
        .method = read_method,
        .field = read_field,
        .signature = read_signature,
        .string = read_string,
    };
    return ask(ask_body, &(Question){.resolver = resolver_in(source), .source = source}, error);
}

/* The resolver's finalizer would only lead to RuntimeMethodHandle_Destroy, with a Method that may be gone by then. */
void reflection_dynamic_method_create(QCALL_MODULE(module), const char *name, const uint8_t *blob, uint32_t size,
                                      Object **resolver, Object **result) {
    enum { USUAL_SIZE = 3 << 10 };
    gc_suppress_finalizer(*resolver);
    Lifetime *lifetime = runtime_lifetime_new(true);
    gc_group_keeper(lifetime->group, *resolver);
    gc_group_release(lifetime->group, NULL);
    const Signature *signature =
        OR_THROW(resolve_method_signature, scope_in(module), ((Bytes){blob, size}), &lifetime->arena);
    need_signature(lifetime, signature);
    EmittedMethod *emitted = runtime_allocate(lifetime, sizeof *emitted);
    GcHandle handle = runtime_adopt_handle(lifetime, gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, *resolver));
    *emitted = (EmittedMethod){.provider.read_source = read_source, .resolver = handle, .lifetime = lifetime};
    *result = runtime_method_object(OR_THROW(method_create_dynamic, module, lifetime, name, signature, emitted));
    runtime_add_pressure(lifetime, USUAL_SIZE);
}

Object *reflection_dynamic_method_resolver(Method *method) {
    return method->kind == METHOD_DYNAMIC ? resolver_of(method) : NULL;
}

/* The collector decides that. */
void reflection_dynamic_method_destroy(UNUSED Method *method) {
}

// clang-format off
ENTRY_POINT_AREA(dynamic_method,
    QCALL("ModuleHandle_GetDynamicMethod", reflection_dynamic_method_create),
    QCALL("RuntimeMethodHandle_Destroy", reflection_dynamic_method_destroy),
    FCALL("System.RuntimeMethodHandle", "GetResolver", reflection_dynamic_method_resolver));
// clang-format on
