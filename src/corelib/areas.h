/* Every ENTRY_POINT_AREA of corelib/, one to a line, in alphabetical order. */
#pragma once

// clang-format off
#define CORELIB_AREAS(X) \
    X(activation) \
    X(assembly) \
    X(attribute_builder) \
    X(binder) \
    X(com) \
    X(components) \
    X(custom_attribute) \
    X(delegate) \
    X(diagnostics) \
    X(dynamic_method) \
    X(environment) \
    X(exceptions) \
    X(field_handle) \
    X(gc) \
    X(gc_handles) \
    X(images) \
    X(invoke) \
    X(load_context) \
    X(marshal) \
    X(math) \
    X(metadata_import) \
    X(method_handle) \
    X(module) \
    X(module_builder) \
    X(native_errors) \
    X(native_library) \
    X(object) \
    X(runtime_events) \
    X(runtime_helpers) \
    X(signature) \
    X(threads) \
    X(trimmed) \
    X(type_builder) \
    X(type_handle) \
    X(type_map) \
    X(type_members) \
    X(value_type) \
    X(waits) \
    /* end */
// clang-format on
