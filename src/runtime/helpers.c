#include "runtime/helpers.h"

#include "runtime/exceptions/exception.h"
#include "runtime/marshalling.h"
#include "runtime/method.h"
#include "runtime/threads/thread.h"

#define AS_ADDRESS(id, function, signature) (const void *)function,
static const void *const addresses[] = {IR_HELPERS(AS_ADDRESS)};
#undef AS_ADDRESS

const void *runtime_helper_address(IrHelper helper) {
    return addresses[helper];
}
