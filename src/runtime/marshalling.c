#include "runtime/marshalling.h"

#include "platform/call.h"
#include "platform/trampoline.h"
#include "runtime/collectible.h"
#include "runtime/delegate.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/fatal.h"
#include "runtime/method.h"
#include "runtime/runtime.h"
#include "runtime/weak_table.h"
#include "support/hash.h"
#include "types/name.h"

#include <stdlib.h>

/* The value of a delegate's trampoline. */
typedef struct Callback {
    GcHandle delegate; /* weak */
    Type *type;
    const void *body; /* shared by all delegates of the type */
} Callback;

/* The body has native code's signature, which leaves no parameter for this. */
static _Thread_local const Callback *incoming;

__attribute__((used)) static const void *receive_callback(IncomingCall *call) {
    incoming = call->scratch;
    return incoming->body;
}

static CALL_ENTRY_STUB(callback_entry_stub, receive_callback)

    static void free_callback(void *trampoline) {
    Callback *callback = trampoline_data(trampoline)->value;
    trampoline_free(trampoline);
    gc_handle_free(callback->delegate);
    free(callback);
}

static WeakTable trampolines = {.discard = free_callback};

static Object *living_delegate(const Callback *callback) {
    Object *delegate = *callback->delegate;
    if (delegate)
        return delegate;
    Text name = {0};
    type_write_name(&name, callback->type, NAME_NAMESPACE);
    runtime_fatal("A callback was made on a garbage collected delegate of type '%s!%s::Invoke'.",
                  callback->type->module->name, text_string(&name));
}

Object *runtime_called_delegate(void) {
    return living_delegate(incoming);
}

void *runtime_function_for_delegate(Object *delegate) {
    void *function = runtime_delegate_native_function(delegate);
    if (function || (function = weak_table_get(&trampolines, delegate)))
        return function;
    if (delegate->type->argument_count)
        runtime_throw_resource("System.ArgumentException", "Argument_NeedNonGenericType", "delegate");
    const void *body = runtime_entry(method_variant(runtime_delegate_invoke(delegate->type), METHOD_CALLBACK));
    Callback *callback = memory_allocate(sizeof *callback);
    *callback = (Callback){gc_handle_new(GC_HANDLE_WEAK_TRACKING_RESURRECTION, delegate), delegate->type, body};
    return weak_table_add(&trampolines, delegate, trampoline_new(callback_entry_stub, callback));
}

Object *runtime_delegate_for_function(void *function, Type *type) {
    const TrampolineData *data = trampoline_data(function);
    Object *delegate = data && data->handler == callback_entry_stub ? *((const Callback *)data->value)->delegate : NULL;
    if (delegate)
        return delegate;
    if (type_has(type, TRAIT_ABSTRACT))
        runtime_throw_resource("System.ArgumentException", "Arg_MustBeDelegate", "t");
    delegate = runtime_new(type);
    runtime_bind_native_delegate(delegate, function);
    return delegate;
}

typedef struct CustomMarshaler {
    Type *type;
    String *cookie;
    Object **instance; /* a root */
} CustomMarshaler;

static Map marshalers;
static Lock marshalers_lock;

static bool is_same_marshaler(const void *value, const void *wanted) {
    const CustomMarshaler *a = value, *b = wanted;
    return a->type == b->type && a->cookie == b->cookie;
}

/* Gives the instance that is recorded, after recording `instance` if that is not NULL and there is none. */
static Object *recorded_marshaler(Type *type, String *cookie, Object *instance) {
    uint64_t key = hash_combine(POINTER_KEY(type), POINTER_KEY(cookie));
    lock_acquire(&marshalers_lock);
    CustomMarshaler *known = map_find(&marshalers, key, is_same_marshaler, &(CustomMarshaler){type, cookie, NULL});
    if (!known && instance) {
        Lifetime *lifetime = type_lifetime(type);
        known = runtime_allocate(lifetime, sizeof *known);
        *known = (CustomMarshaler){type, cookie, runtime_keep(lifetime, instance)};
        map_add(&marshalers, key, known);
        runtime_adopt_entry(lifetime, &marshalers_lock, &marshalers, (MapEntry){key, known});
    }
    lock_release(&marshalers_lock);
    return known ? *known->instance : NULL;
}

static _Noreturn void refuse_marshaler(const char *before, const Type *type, const char *after) {
    Text text = {0};
    type_write_name(&text, type, NAME_NAMESPACE);
    Error error;
    error_set(&error, ERROR_NONE, "%s '%s' %s.", before, text_string(&text), after);
    text_free(&text);
    runtime_throw_new("System.ApplicationException", "%s", error.message);
}

Object *runtime_custom_marshaler(Type *type, Object *(*factory)(String *cookie), String *cookie) {
    cookie = runtime_intern(cookie); /* for good, as its address is a key */
    Object *instance = recorded_marshaler(type, cookie, NULL);
    if (instance)
        return instance;
    Type *interface = OR_THROW(loader_core_type, &runtime_loader, "System.Runtime.InteropServices.ICustomMarshaler");
    if (!runtime_casts_to(type, interface))
        refuse_marshaler("Custom marshaler", type, "does not implement the ICustomMarshaler interface");
    if (!factory)
        refuse_marshaler("Custom marshaler", type,
                         "does not implement a static GetInstance method that takes a single string parameter and "
                         "returns an ICustomMarshaler");
    instance = factory(cookie);
    if (!instance)
        refuse_marshaler("A call to GetInstance() for custom marshaler", type, "returned null, which is not allowed");
    return recorded_marshaler(type, cookie, instance);
}
