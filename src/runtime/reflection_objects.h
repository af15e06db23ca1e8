/* The managed objects that stand for the loader's modules, methods and fields. Making one may collect and throw. */
#pragma once

#include "runtime/object.h"

/* A module has one of each, which lives until it is unloaded. */
Object *runtime_assembly_object(Module *module);
Object *runtime_module_object(Module *module);
Module *runtime_module_from_assembly(Object *runtime_assembly);
Module *runtime_module_from_object(Object *runtime_module);

/* From any IRuntimeMethodInfo or IRuntimeFieldInfo. */
Method *runtime_method_from_object(Object *method_info);
Field *runtime_field_from_object(Object *field_info);
