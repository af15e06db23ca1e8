#include "corelib/loading/json.h"

#include "corelib/loading/internal.h"

/* Found by name, as only CoreLib has bindings. */
static Type *node_type(const char *name) {
    Module *module = OR_THROW(loader_find_module, &runtime_loader, "System.Text.Json", NULL);
    return runtime_load(OR_THROW(module_find_type, module, "System.Text.Json.Nodes", name));
}

static Method *node_method(const char *type, const char *name, const char *parameters) {
    Method *method = type_find_method(node_type(type), name, parameters);
    if (!method)
        runtime_throw_new("System.MissingMethodException", "Method not found: '%s.%s'.", type, name);
    return method;
}

static bool is_a(Object *value, const char *type) {
    return value && type_find_ancestor(value->type, node_type(type));
}

Object *loading_json_parse(String *text) {
    Method *parse = node_method("JsonNode", "Parse", "String,Nullable`1,JsonDocumentOptions");
    Type **parameters = runtime_signature(parse)->parameters.items;
    void *defaults = reflection_scratch(MAX(parameters[1]->value_size, parameters[2]->value_size));
    Object *root = NULL;
    runtime_invoke(parse, (void *[]){(void *)&text, defaults, defaults}, (void *)&root);
    return root;
}

int32_t loading_json_count(Object *value) {
    int32_t count = 0;
    if (is_a(value, "JsonObject"))
        runtime_invoke(node_method("JsonObject", "get_Count", ""), (void *[]){(void *)&value}, &count);
    return count;
}

Object *loading_json_at(Object *object, int32_t index, const char **name) {
    struct {
        String *key;
        Object *value;
    } pair;
    runtime_invoke(node_method("JsonObject", "GetAt", "Int32"), (void *[]){(void *)&object, &index}, &pair);
    *name = reflection_utf8(pair.key->characters);
    return pair.value;
}

Object *loading_json_get(Object *object, const char *name) {
    Object *value = NULL;
    String *key = runtime_string_from_utf8(name);
    if (key && is_a(object, "JsonObject"))
        runtime_invoke(node_method("JsonNode", "get_Item", "String"), (void *[]){(void *)&object, (void *)&key},
                       (void *)&value);
    return value;
}

const char *loading_json_string(Object *value) {
    if (!is_a(value, "JsonValue"))
        return NULL;
    String *text = NULL;
    runtime_invoke(node_method("JsonNode", "ToString", ""), (void *[]){(void *)&value}, (void *)&text);
    return reflection_utf8(text->characters);
}
