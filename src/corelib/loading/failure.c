/* The exceptions of loading. As in CoreCLR, an HRESULT decides both the type and the end of the message. */
#include "corelib/loading/internal.h"

#define WITH_CAUSE "String,String,Exception"

BIND_METHOD(not_found_constructor, "System.IO.FileNotFoundException", ".ctor", WITH_CAUSE);
BIND_METHOD(bad_image_constructor, "System.BadImageFormatException", ".ctor", WITH_CAUSE);
BIND_METHOD(file_load_constructor, "System.IO.FileLoadException", ".ctor", WITH_CAUSE);
BIND_FIELD(message_field, "System.Exception", "_message");
BIND_FIELD(result_field, "System.Exception", "_HResult");

typedef struct Reason {
    uint32_t hresult;
    ErrorKind kind;
    const char *text;
} Reason;

static const Reason reasons[] = {
    {0x80004003, ERROR_FILE_LOAD, "Error 2147500035 (0x80004003 (E_POINTER))"},
    {0x80070002, ERROR_FILE_NOT_FOUND, "The system cannot find the file specified.\n"},
    {0x80070003, ERROR_FILE_NOT_FOUND, "The system cannot find the path specified.\n"},
    {0x80070005, ERROR_FILE_LOAD, "Access is denied.\n"},
    {0x8007000B, ERROR_BAD_IMAGE, "An attempt was made to load a program with an incorrect format.\n"},
    {0x80070057, ERROR_FILE_LOAD, "The parameter is incorrect.\n (0x80070057 (E_INVALIDARG))"},
    {0x80131058, ERROR_BAD_IMAGE, "Reference assemblies cannot be loaded for execution. (0x80131058)"},
    {0x80131500, ERROR_FILE_LOAD, "General Exception (0x80131500)"},
    {0x80131509, ERROR_FILE_LOAD, "An operation is not legal in the current state. (0x80131509)"},
    {0x80131515, ERROR_FILE_LOAD, "Operation is not supported. (0x80131515)"},
    {0x80131621, ERROR_FILE_LOAD, "Could not find or load a specific file. (0x80131621)"},
};

static Reason find_reason(int32_t hresult) {
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].hresult == (uint32_t)hresult)
            return reasons[i];
    return (Reason){(uint32_t)hresult, ERROR_FILE_LOAD, NULL};
}

const char *loading_result_text(int32_t hresult) {
    return find_reason(hresult).text;
}

static Reason reason_of(Object *exception) {
    return find_reason(FIELD_OF(int32_t, exception, result_field));
}

Object *loading_failure_saying(String *message, String *name, int32_t hresult, Object *cause) {
    ErrorKind kind = find_reason(hresult).kind;
    Binding *constructor = kind == ERROR_FILE_NOT_FOUND ? &not_found_constructor
                           : kind == ERROR_BAD_IMAGE    ? &bad_image_constructor
                                                        : &file_load_constructor;
    Object *exception = reflection_construct(bound_method(constructor), (void *[]){&message, &name, &cause});
    FIELD_OF(int32_t, exception, result_field) = hresult;
    return exception;
}

Object *loading_failure(String *name, int32_t hresult, Object *cause) {
    Reason reason = find_reason(hresult);
    Text text = {0};
    text_append(&text, "Could not load file or assembly '");
    runtime_append_string(&text, name);
    text_append(&text, "'. ");
    if (reason.text)
        text_append(&text, reason.text);
    else
        text_format(&text, "(0x%08X)", reason.hresult);
    return loading_failure_saying(runtime_string_from_text(&text), name, hresult, cause);
}

Object *loading_wrap_failure(String *name, Object *cause) {
    return loading_failure(name, FIELD_OF(int32_t, cause, result_field), cause);
}

bool loading_is_not_found(Object *exception) {
    return reason_of(exception).kind == ERROR_FILE_NOT_FOUND;
}

void loading_describe_failure(Object *exception, Error *error) {
    Text text = {0};
    const String *message = FIELD_OF(String *, exception, message_field);
    if (message)
        runtime_append_string(&text, message);
    error_set(error, reason_of(exception).kind, "%s", text_string(&text));
    text_free(&text);
}
