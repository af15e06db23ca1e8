#include "runtime/image.h"

void image_start(void) {
}
Type *image_find_type(UNUSED void *context, UNUSED uint64_t hash) {
    return NULL;
}
Method *image_find_method(UNUSED void *context, UNUSED uint64_t hash) {
    return NULL;
}
String *image_find_literal(UNUSED const void *utf16, UNUSED size_t length) {
    return NULL;
}
void *image_find_code(UNUSED const Method *canonical, UNUSED bool *is_compiled) {
    return NULL;
}
Method *image_method_at(UNUSED const void *start) {
    return NULL;
}
void *image_slot_stub(UNUSED uint32_t slot) {
    return NULL;
}
