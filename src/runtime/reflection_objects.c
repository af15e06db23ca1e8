#include "runtime/reflection_objects.h"

#include "runtime/binding.h"
#include "runtime/collectible.h"

/* Lies in memory that the collector scans, and clears when the module is unloaded. */
typedef struct ModuleState {
    Object *assembly;
    Object *module;
} ModuleState;

BIND_TYPE(assembly_type, "System.Reflection.RuntimeAssembly");
BIND_FIELD(assembly_handle, "System.Reflection.RuntimeAssembly", "m_assembly");
BIND_FIELD(assembly_keeper, "System.Reflection.RuntimeAssembly", "m_syncRoot");
BIND_TYPE(module_type, "System.Reflection.RuntimeModule");
BIND_FIELD(module_handle, "System.Reflection.RuntimeModule", "m_pData");
BIND_FIELD(module_assembly, "System.Reflection.RuntimeModule", "m_runtimeAssembly");
BIND_TYPE(method_stub_type, "System.RuntimeMethodInfoStub");
BIND_FIELD(method_stub_handle, "System.RuntimeMethodInfoStub", "m_value");
BIND_FIELD(method_stub_keeper, "System.RuntimeMethodInfoStub", "m_keepalive");
BIND_FIELD(method_info_handle, "System.Reflection.RuntimeMethodInfo", "m_handle");
BIND_FIELD(constructor_info_handle, "System.Reflection.RuntimeConstructorInfo", "m_handle");
BIND_TYPE(field_stub_type, "System.RuntimeFieldInfoStub");
BIND_FIELD(field_stub_handle, "System.RuntimeFieldInfoStub", "m_fieldHandle");
BIND_FIELD(field_stub_keeper, "System.RuntimeFieldInfoStub", "m_keepalive");
BIND_FIELD(field_info_handle, "System.Reflection.RtFieldInfo", "m_fieldHandle");

static ModuleState module_state(Module *module) {
    ModuleState *state = LOAD_ACQUIRE(module->state);
    ModuleState known = state ? *state : (ModuleState){0};
    if (known.assembly && known.module)
        return known;

    Object *assembly = runtime_new(bound_type(&assembly_type));
    FIELD_OF(Module *, assembly, assembly_handle) = module;
    gc_store(bound_place(&assembly_keeper, assembly), runtime_keeper(module->lifetime));
    Object *object = runtime_new(bound_type(&module_type));
    FIELD_OF(Module *, object, module_handle) = module;
    gc_store(bound_place(&module_assembly, object), assembly);

    ModuleState *made = runtime_allocate_roots(module->lifetime, sizeof *made);
    *made = (ModuleState){.assembly = assembly, .module = object};
    state = PUBLISH_FIRST(module->state, made);
    if (state != made)
        *made = (ModuleState){0};
    return *state;
}

Object *runtime_assembly_object(Module *module) {
    return module_state(module).assembly;
}

Object *runtime_module_object(Module *module) {
    return module_state(module).module;
}

Module *runtime_module_from_assembly(Object *runtime_assembly) {
    return FIELD_OF(Module *, runtime_assembly, assembly_handle);
}

Module *runtime_module_from_object(Object *runtime_module) {
    return FIELD_OF(Module *, runtime_module, module_handle);
}

Object *runtime_method_object(Method *method) {
    Object *stub = runtime_new(bound_type(&method_stub_type));
    FIELD_OF(Method *, stub, method_stub_handle) = method;
    gc_store(bound_place(&method_stub_keeper, stub), runtime_keeper(method_lifetime(method)));
    return stub;
}

Method *runtime_method_from_object(Object *method_info) {
    if (method_info->type == bound_type(&method_stub_type))
        return FIELD_OF(Method *, method_info, method_stub_handle);
    if (method_info->type == bound_type(&method_info_handle))
        return FIELD_OF(Method *, method_info, method_info_handle);
    return FIELD_OF(Method *, method_info, constructor_info_handle);
}

Object *runtime_field_object(Type *owner, MdToken token) {
    FieldList fields = type_fields(owner);
    uint32_t index = 0;
    while (index < fields.count && fields.items[index].token != token)
        index++;
    ASSERT(index < fields.count);

    Object *stub = runtime_new(bound_type(&field_stub_type));
    FIELD_OF(Field *, stub, field_stub_handle) = &fields.items[index];
    gc_store(bound_place(&field_stub_keeper, stub), runtime_keeper(type_lifetime(owner)));
    return stub;
}

Field *runtime_field_from_object(Object *field_info) {
    if (field_info->type == bound_type(&field_stub_type))
        return FIELD_OF(Field *, field_info, field_stub_handle);
    return FIELD_OF(Field *, field_info, field_info_handle);
}
