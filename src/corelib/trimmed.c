/* The messages with which reflection says that it found nothing. They are overridden so that, where trimming may be the
 * cause, they say what helps. */
#include "corelib/corelib.h"
#include "runtime/binding.h"
#include "runtime/exceptions/exception.h"
#include "runtime/object.h"
#include "runtime/runtime.h"

static String *message_with_remedy(const char *resource) {
    String *message = runtime_resource_string(resource);
    if (!runtime.program->may_lack_members)
        return message;
    Text text = {0};
    runtime_append_string(&text, message);
    text_append(&text, " It may have been trimmed from this executable; build with '--keep' and its assembly, or with "
                       "'--trim safe'.");
    return runtime_string_from_text(&text);
}

#define MESSAGES(X)                              \
    X(type, "TypeLoad_ResolveTypeFromAssembly")  \
    X(nested_type, "TypeLoad_ResolveNestedType") \
    X(constructor, "MissingConstructor_Name")    \
    X(method, "MissingMethod_Name")              \
    X(field, "MissingField_Name")                \
    X(member, "MissingMember_Name")

#define AS_FUNCTION(what, resource)                  \
    String *corelib_missing_##what##_message(void) { \
        return message_with_remedy(resource);        \
    }
MESSAGES(AS_FUNCTION)

#define AS_OVERRIDE(what, resource) OVERRIDE("System.SR", "get_" resource, "", corelib_missing_##what##_message),
ENTRY_POINT_AREA(trimmed, MESSAGES(AS_OVERRIDE));
