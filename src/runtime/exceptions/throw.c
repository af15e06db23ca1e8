/* Makes the exceptions that the runtime itself throws.
 *
 * Making one runs managed code, which may fail in its turn, most of all before the program has started. Once failures
 * nest too deeply, the first of them is reported as a fatal error. */
#include "runtime/binding.h"
#include "runtime/dispatch.h"
#include "runtime/exceptions/exception.h"
#include "runtime/exceptions/fatal.h"
#include "runtime/exceptions/stack_trace.h"
#include "runtime/method.h"
#include "runtime/threads/injection.h"
#include "types/dispatch.h"
#include "types/name.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

BIND_FIELD(message_field, "System.Exception", "_message");
BIND_FIELD(result_field, "System.Exception", "_HResult");
BIND_FIELD(inner_field, "System.Exception", "_innerException");
BIND_FIELD(parameter_field, "System.ArgumentException", "_paramName");
BIND_FIELD(type_name_field, "System.TypeLoadException", "_className");
BIND_FIELD(missing_file_field, "System.IO.FileNotFoundException", "<FileName>k__BackingField");
BIND_FIELD(unloadable_file_field, "System.IO.FileLoadException", "<FileName>k__BackingField");
BIND_FIELD(bad_file_field, "System.BadImageFormatException", "_fileName");
BIND_METHOD(resource_string, "System.SR", "GetResourceString", "String");
BIND_METHOD(to_string, "System.Object", "ToString", NULL);

/* Every exception is made by its default constructor, which sets its HResult, and is then given its message. */
#define BIND_FAULT(id, type) BIND_METHOD(fault_##id, type, ".ctor", "");
#define BIND_ERROR(id, code, type) BIND_METHOD(error_##id, type, ".ctor", "");
IR_FAULTS(BIND_FAULT)
ERROR_KINDS(BIND_ERROR)

#define AS_FAULT(id, type) [FAULT_##id] = &fault_##id,
#define AS_ERROR(id, code, type) [ERROR_##id] = &error_##id,
static Binding *const fault_constructors[] = {IR_FAULTS(AS_FAULT)};
static Binding *const error_constructors[] = {ERROR_KINDS(AS_ERROR)};

enum { DEEPEST_NESTING = 4, LONGEST_MESSAGE = 2048 };
enum { RESULT_OUT_OF_MEMORY = (int32_t)0x8007000E };

typedef struct Recipe {
    const char *type_name;
    Binding *constructor; /* NULL to find it by the name */
    /* The message is the first of these that is set. */
    String *message;
    const char *message_text;
    const char *resource;
    /* What to store in `subject_field`. */
    Binding *subject_field;
    String *subject;
    const char *subject_text;
    Object *exception;
} Recipe;

static _Thread_local const Recipe *first_recipe;
static _Thread_local uint32_t nesting;

static GcHandle error_source; /* NULL until there has been one */

void runtime_note_error_source(Object *exception) {
    GcHandle fresh = gc_handle_new(GC_HANDLE_WEAK, exception), known = PUBLISH_FIRST(error_source, fresh);
    if (known == fresh)
        return;
    gc_handle_set(known, exception);
    gc_handle_free(fresh);
}

static void copy_from_error_source(Object *exception, const String *message) {
    GcHandle handle = LOAD_ACQUIRE(error_source);
    Object *source = handle ? LOAD_ACQUIRE(*handle) : NULL;
    const String *other = source && source->type == exception->type ? FIELD_OF(String *, source, message_field) : NULL;
    if (!other || other->length != message->length ||
        memcmp(other->characters, message->characters, (size_t)message->length * sizeof(uint16_t)) != 0)
        return;
    FIELD_OF(int32_t, exception, result_field) = FIELD_OF(int32_t, source, result_field);
    gc_store(bound_place(&inner_field, exception), FIELD_OF(Object *, source, inner_field));
}

static Method *find_constructor(const Recipe *recipe) {
    if (recipe->constructor)
        return bound_method(recipe->constructor);
    Error error;
    Type *type = loader_core_type(&runtime_loader, recipe->type_name, &error);
    Method *constructor = type ? type_default_constructor(type) : NULL;
    if (!constructor)
        runtime_fatal("The class library cannot make a %s.", recipe->type_name);
    return constructor;
}

String *runtime_resource_string(const char *resource) {
    return ((String * (*)(String *)) bound_entry(&resource_string))(runtime_string_from_utf8(resource));
}

static String *make_message(const Recipe *recipe) {
    if (recipe->message)
        return recipe->message;
    if (!recipe->resource)
        return runtime_string_from_utf8(recipe->message_text);
    return runtime_resource_string(recipe->resource);
}

static void follow_recipe(void *context) {
    Recipe *recipe = context;
    runtime_inject_fault(INJECT_AT_EXCEPTION);
    Method *constructor = find_constructor(recipe);
    Object *exception = runtime_new(constructor->owner);
    ((void (*)(Object *))runtime_entry(constructor))(exception);
    String *message = make_message(recipe);
    if (message) {
        gc_store(bound_place(&message_field, exception), message);
        copy_from_error_source(exception, message);
    }
    String *subject = recipe->subject ? recipe->subject : runtime_string_from_utf8(recipe->subject_text);
    if (recipe->subject_field && subject && subject->length)
        gc_store(bound_place(recipe->subject_field, exception), subject);
    recipe->exception = exception;
}

static _Noreturn void report_first_failure(void) {
    const Recipe *recipe = first_recipe;
    if (runtime_first_cause == recipe->type_name)
        runtime_first_cause = NULL;
    Text text = {0};
    if (recipe->message)
        runtime_append_string(&text, recipe->message);
    else if (recipe->message_text || recipe->resource)
        text_append(&text, recipe->resource ? recipe->resource : recipe->message_text);
    runtime_fatal("%s%s%s\nThis exception could not be made, as doing so failed too.", recipe->type_name,
                  text.size ? ": " : "", text_string(&text));
}

/* Made without managed code. Its Message then comes from CoreLib's own fallback. */
static Object *allocate_out_of_memory(void) {
    Type *type = bound_type(&fault_OUT_OF_MEMORY);
    Object *exception = gc_allocate(type, OBJECT_DATA_OFFSET + type->data_size);
    if (exception)
        FIELD_OF(int32_t, exception, result_field) = RESULT_OUT_OF_MEMORY;
    return exception;
}

/* For when memory is too short to make the exception in the usual way. */
static Object *last_resort_exception(void) {
    Object *exception = allocate_out_of_memory();
    if (!exception)
        runtime_fatal("Out of memory.");
    return exception;
}

static _Noreturn void throw_recipe(Recipe recipe) {
    if (nesting && recipe.constructor == &fault_OUT_OF_MEMORY)
        runtime_throw(last_resort_exception());
    if (nesting == 0)
        first_recipe = &recipe;
    if (nesting == DEEPEST_NESTING)
        report_first_failure();
    const char *earlier_cause = runtime_first_cause;
    runtime_first_cause = earlier_cause ? earlier_cause : recipe.type_name;
    nesting++;
    Object *failure = runtime_try(follow_recipe, &recipe);
    nesting--;
    runtime_first_cause = earlier_cause;
    runtime_throw(failure ? failure : recipe.exception);
}

void runtime_throw_fault(IrFault fault) {
    throw_recipe((Recipe){.type_name = fault_constructors[fault]->type, .constructor = fault_constructors[fault]});
}

static Recipe error_recipe(ErrorKind kind) {
    static Binding *const subject_fields[COUNT_OF(error_constructors)] = {
        [ERROR_FILE_NOT_FOUND] = &missing_file_field, [ERROR_FILE_LOAD] = &unloadable_file_field,
        [ERROR_BAD_IMAGE] = &bad_file_field,          [ERROR_TYPE_LOAD] = &type_name_field,
        [ERROR_ARGUMENT] = &parameter_field,
    };
    ASSERT(kind != ERROR_NONE);
    Binding *constructor = error_constructors[kind];
    return (Recipe){.type_name = constructor->type, .constructor = constructor, .subject_field = subject_fields[kind]};
}

void runtime_throw_error(const Error *error) {
    Recipe recipe = error_recipe(error->kind);
    recipe.message_text = error->message[0] ? error->message : NULL;
    recipe.subject_text = error->subject;
    throw_recipe(recipe);
}

void runtime_throw_described(ErrorKind kind, String *message, String *subject) {
    Recipe recipe = error_recipe(kind);
    recipe.message = message && message->length ? message : NULL;
    recipe.subject = subject;
    throw_recipe(recipe);
}

void runtime_throw_new(const char *type_name, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
    }
    throw_recipe((Recipe){.type_name = type_name, .message_text = format ? message : NULL});
}

void runtime_throw_resource(const char *type_name, const char *resource, const char *parameter) {
    throw_recipe((Recipe){
        .type_name = type_name,
        .resource = resource,
        .subject_field = &parameter_field,
        .subject_text = parameter,
    });
}

typedef struct Describing {
    Object *exception;
    String *text;
} Describing;

static void call_to_string(void *context) {
    Describing *describing = context;
    void *entry = runtime_find_virtual(describing->exception, method_slot(bound_method(&to_string)));
    describing->text = ((String * (*)(Object *)) entry)(describing->exception);
}

/* What a trace shows without managed code. */
static void describe_plainly(Text *text, Object *exception) {
    type_write_name(text, exception->type, NAME_NAMESPACE);
    const String *message = FIELD_OF(String *, exception, message_field);
    if (message) {
        text_append(text, ": ");
        runtime_append_string(text, message);
    }
    TracedFrames frames = stack_trace_decode(stack_trace_of(exception));
    ARRAY_EACH (traced, &frames) {
        text_append(text, "\n   at ");
        method_write_name(text, traced->frame.method);
    }
    ARRAY_FREE(&frames);
}

void runtime_describe_exception(Text *text, Object *exception) {
    Text plain = {0};
    text_append(&plain, text_string(text));
    describe_plainly(&plain, exception);
    const char *earlier_cause = runtime_first_cause;
    runtime_first_cause = earlier_cause ? earlier_cause : text_string(&plain);
    Describing describing = {exception, NULL};
    if (!runtime_try(call_to_string, &describing) && describing.text)
        runtime_append_string(text, describing.text);
    else
        text_append(text, text_string(&plain) + text->size);
    runtime_first_cause = earlier_cause;
    text_free(&plain);
}
