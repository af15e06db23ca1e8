#include "interp/vector/blocks.h"

VectorHelper *interp_processor_helper(UNUSED VectorOperation operation, UNUSED Lane lane) {
    return NULL;
}
