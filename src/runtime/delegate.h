/* Delegates. Invoke always calls `_methodPtr` with `_target` as its first argument, so the kinds differ in these:
 *
 *   kind          _target        _methodPtr                     _methodPtrAux         _invocationCount
 *   closed        the target     the method's entry point       0                     0
 *   open          the delegate   METHOD_DELEGATE_OPEN           the entry point       0
 *   open virtual  the delegate   METHOD_DELEGATE_OPEN_VIRTUAL   the Method            the Method
 *   multicast     the delegate   METHOD_DELEGATE_MULTICAST      Invoke's Method       how many it calls
 *   native        the delegate   METHOD_DELEGATE_NATIVE         the native function   -1 */
#pragma once

#include "runtime/object.h"

Method *runtime_delegate_invoke(Type *delegate_type);
void *runtime_delegate_multicast_entry(Type *delegate_type);

/* `method` is exact, and the caller has checked that it fits. A virtual one is dispatched on `target` at once. */
void runtime_bind_closed_delegate(Object *delegate, Object *target, Method *method);
void runtime_bind_open_delegate(Object *delegate, Method *method);
void runtime_bind_native_delegate(Object *delegate, void *function);

/* The function behind a native delegate; NULL for the other kinds. */
void *runtime_delegate_native_function(Object *delegate);
/* The declared method that it calls, exact unless it is closed over null. Invoke, for a multicast or native one. */
Method *runtime_delegate_method(Object *delegate);
