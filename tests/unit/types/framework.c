#include "types/framework.h"

#include "metadata/tables.h"
#include "platform/file.h"
#include "support/hash.h"
#include "types/name.h"

#include <string.h>
#include <strings.h>

typedef struct TestHost {
    Loader loader;
    ARRAY(Module *) modules;
} TestHost;

static Arena arena;

static Module *add_module(TestHost *host, const char *path, bool is_framework) {
    Module *module = ARENA_NEW(&arena, Module);
    module->loader = &host->loader;
    module->name = path_stem(&arena, path);
    module->path = path;
    module->bytes = fixture_map(path);
    module->hash = hash_string(module->name);
    module->is_framework = is_framework;
    ARRAY_PUSH(&arena, &host->modules, module);
    return module;
}

static Module *find_module(void *context, const char *name, const char *culture UNUSED) {
    TestHost *host = context;
    ARRAY_EACH (module, &host->modules)
        if (strcasecmp((*module)->name, name) == 0)
            return *module;
    const char *path = fixture_framework_assembly(name);
    return file_exists(path) ? add_module(host, path, true) : NULL;
}

Loader *test_new_loader(LoaderHost callbacks) {
    TestHost *host = ARENA_NEW(&arena, TestHost);
    callbacks.context = host;
    callbacks.find_module = find_module;
    Error error;
    if (!loader_start(&host->loader, target_current(), callbacks, &error))
        fail_msg("%s", error.message);
    return &host->loader;
}

Loader *test_loader(void) {
    static Loader *loader;
    if (!loader)
        loader = test_new_loader((LoaderHost){0});
    return loader;
}

Module *test_module(const char *name) {
    Error error;
    Module *module = loader_find_module(test_loader(), name, NULL, &error);
    if (!module)
        fail_msg("%s", error.message);
    return module;
}

Module *test_add_module(Loader *loader, const char *path) {
    TestHost *host = loader->host.context;
    ARRAY_EACH (module, &host->modules)
        if (strcmp((*module)->path, path) == 0)
            return *module;
    Module *module = add_module(host, path, false);
    Error error;
    if (!module_open(module, &error))
        fail_msg("%s", error.message);
    return module;
}

Module *test_program(const char *source) {
    return test_add_module(test_loader(), fixture_program(source));
}

static char *read_word(const char **text) {
    int length = (int)strcspn(*text, "+[],*&");
    *text += length;
    return arena_format(&arena, "%.*s", length, *text - length);
}

static Type *find_nested(Type *enclosing, const char *name, Error *error) {
    const MdImage *image = module_metadata(enclosing->module);
    MdToken token = md_next_nested_type(image, enclosing->token, 0);
    while (token && strcmp(md_type_name(image, token).name, name) != 0)
        token = md_next_nested_type(image, enclosing->token, token);
    return type_from_definition(enclosing->module, token, error);
}

static Type *read_definition(Module *module, const char **text, Error *error) {
    char *name = read_word(text);
    if (name[0] == '$')
        return type_placeholder(module->loader, strtoul(name + 1, NULL, 10));
    char *dot = strrchr(name, '.');
    const char *name_space = dot ? name : "";
    if (dot) {
        *dot = '\0';
        name = dot + 1;
    }
    Type *type = module_find_type(module, name_space, name, error);
    if (!type)
        type = module_find_type(module->loader->corelib, name_space, name, error);
    while (type && **text == '+') {
        ++*text;
        type = find_nested(type, read_word(text), error);
    }
    return type;
}

static Type *read_type(Module *module, const char **text, Error *error) {
    Type *type = read_definition(module, text, error);
    while (type && **text && strchr("[*&", **text)) {
        char suffix = *(*text)++;
        size_t shape = strspn(*text, ",*");
        if (suffix != '[') {
            type = type_make(suffix == '*' ? TYPE_POINTER : TYPE_BYREF, type, 0, error);
        } else if ((*text)[shape] == ']') {
            type = type_make(shape ? TYPE_ARRAY : TYPE_VECTOR, type, **text == '*' ? 1 : shape + 1, error);
            *text += shape + 1;
        } else {
            ARRAY(Type *) arguments = {0};
            do {
                Type *argument = read_type(module, text, error);
                if (!argument)
                    return NULL;
                ARRAY_PUSH(&arena, &arguments, argument);
            } while (*(*text)++ == ',');
            type = type_instantiate(type, (TypeList){arguments.items, arguments.count}, error);
        }
    }
    return type;
}

Type *test_identify(Module *module, const char *name) {
    Error error;
    const char *text = name;
    Type *type = read_type(module ? module : test_loader()->corelib, &text, &error);
    if (!type)
        fail_msg("%s: %s", name, error.message);
    return type;
}

Type *test_type(Module *module, const char *name) {
    Error error;
    Type *type = test_identify(module, name);
    if (!type_load(type, &error))
        fail_msg("%s: %s", name, error.message);
    return type;
}

Method *test_method(Type *type, const char *name, const char *parameters) {
    Method *method = type_find_method(type, name, parameters);
    if (!method)
        fail_msg("%s has no method %s(%s)", test_type_name(type), name, parameters ? parameters : "...");
    return method;
}

static const char *keep(Text *text) {
    const char *copy = arena_string(&arena, text_string(text));
    text_free(text);
    return copy;
}

const char *test_type_name(const Type *type) {
    Text text = {0};
    type_write_name(&text, type, NAME_NAMESPACE);
    return keep(&text);
}

const char *test_method_name(const Method *method) {
    Text text = {0};
    method_write_name(&text, method);
    return keep(&text);
}
