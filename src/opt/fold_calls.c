/* Calls whose target the facts decide. A subclass may be loaded at any time, so nothing here depends on which types
 * the program has. */
#include "ir/calls.h"
#include "ir/evaluate.h"
#include "opt/fold.h"
#include "types/cast.h"
#include "types/dispatch.h"
#include "types/sharing.h"

IrValue fold_dispatch(Folder *folder, const IrInstruction *find) {
    Method *method = find->method;
    Type *type = method ? fold_static_type(folder, find->operands[0]) : NULL;
    if (!type || type_has(type, TRAIT_INTERFACE) || type->kind == TYPE_PLACEHOLDER)
        return IR_NO_VALUE;
    bool is_exact = fold_exact_type(folder, find->operands[0]);
    /* A subclass may implement an interface afresh, even where the method is final. */
    if ((!is_exact && (type_has(method->owner, TRAIT_INTERFACE) || type == method->owner)) ||
        type_may_cast_to(type, method->owner) != CERTAINLY)
        return IR_NO_VALUE;
    Method *target = type_dispatch_certain(type, method);
    if (!target || method_is_abstract(target) || (!is_exact && !(target->attributes & MD_METHOD_FINAL)))
        return IR_NO_VALUE;
    return ir_materialize(&folder->builder, (IrHandle){.kind = HANDLE_ENTRY, .method = method_for_object(target)});
}

static Method *entered_method(const Folder *folder, IrValue entry) {
    const IrHandle *handle = knowledge_handle(folder->knowledge, entry);
    return handle && handle->kind == HANDLE_ENTRY && !method_is_abstract(handle->method) ? handle->method : NULL;
}

/* The context argument, if there is one, takes the place of the code address. */
void fold_indirect_call(Folder *folder, IrInstruction *call) {
    Method *method = entered_method(folder, call->operands[call->operand_count - 1]);
    Error error;
    if (!method || method->kind == METHOD_CALLBACK || method_needs_exact_form(method) || (call->flags & IR_NATIVE) ||
        abi_entry_shape(method, &error) != call->shape)
        return;
    IrValue context = ir_context_argument(&folder->builder, method);
    call->operation = IR_CALL;
    call->method = method;
    call->shape = abi_method_shape(method, &error);
    call->operands[call->operand_count - 1] = context;
    call->operand_count -= context == IR_NO_VALUE;
}

/* Counts `this`; negative when the signature does not load. */
static int32_t argument_count(Method *method) {
    Error error;
    const Signature *signature = method_signature(method, &error);
    return signature ? (int32_t)(signature->has_this + signature->parameters.count) : -1;
}

static void set_member(Folder *folder, Type *type, IrValue delegate, const char *name, IrValue value) {
    const Field *field = type_find_field(loader_known(type_loader(type), KNOWN_DELEGATE), name);
    Scalar scalar = ir_type(folder->function, value) == IR_REFERENCE ? SCALAR_REFERENCE : SCALAR_INT64;
    ir_store(&folder->builder, scalar, delegate, (int32_t)(OBJECT_DATA_OFFSET + field->offset), value, ALIAS_FIELD);
}

/* The runtime would have to find the method from its address. Here it is known, so the delegate's members can be set
 * as runtime/delegate.h describes them, and a delegate that is then invoked at once becomes a direct call. */
IrValue fold_delegate_construction(Folder *folder, const IrInstruction *call) {
    IrValue delegate = call->operands[0], target = call->operands[1], entry = call->operands[2];
    const IrInstruction *allocation = knowledge_made_by(folder->knowledge, delegate, IR_NEW);
    Method *method = entered_method(folder, entry);
    if (!allocation || !method || method->kind != METHOD_DECLARED)
        return IR_NO_VALUE;
    Type *type = allocation->type;
    Method *invoke = type_find_method(type, "Invoke", NULL);
    bool is_static = method_is_static(method);
    if (!invoke || argument_count(invoke) < 1 || argument_count(method) < 0 ||
        (!is_static && type_has(method->owner, TRAIT_VALUE_TYPE)))
        return IR_NO_VALUE;

    if (is_static && argument_count(method) == argument_count(invoke) - 1) {
        IrHandle shifter = {.kind = HANDLE_ENTRY, .method = method_variant(invoke, METHOD_DELEGATE_OPEN)};
        set_member(folder, type, delegate, "_methodPtrAux", entry);
        target = delegate;
        entry = ir_materialize(&folder->builder, shifter);
    } else if (argument_count(method) != argument_count(invoke)) {
        return IR_NO_VALUE;
    } else if (!is_static && !ir_is_not_null(folder->function, target)) {
        Type *base = loader_known(type_loader(type), KNOWN_MULTICAST_DELEGATE);
        ir_call_direct(&folder->builder, type_find_method(base, "CtorClosed", NULL), call->operands, 0);
        return FOLD_REMOVE;
    }
    set_member(folder, type, delegate, "_target", target);
    set_member(folder, type, delegate, "_methodPtr", entry);
    return FOLD_REMOVE;
}
