/* What the compiler built into this executable. Every function also works under `kiln run`, where there is no image
 * and nothing is found. All may be called from any thread. */
#pragma once

#include "runtime/image_format.h"
#include "runtime/runtime.h"

/* Registers the image's roots. Runs after gc_start and before any type is loaded. */
void image_start(void);

/* The target or the number of an answer: NULL or false when the image has none. */
void *image_ask(ImageQuestion question, uint64_t subject);
bool image_ask_number(ImageQuestion question, uint64_t subject, uint32_t *number);

/* For LoaderHost. A prebuilt type is loaded, and has its vtable, dispatch table and dictionary; LoaderHost.type_loaded
 * is not called for it. Its statics may be NULL. */
Type *image_find_type(void *context, uint64_t hash);
Method *image_find_method(void *context, uint64_t hash);
String *image_find_literal(const void *utf16, size_t length);

/* The address that compiled code uses for a canonical method, or NULL. When `is_compiled` comes back false, that
 * address is a stub which enters the interpreter; it is still the method's one address. */
void *image_find_code(const Method *canonical, bool *is_compiled);
/* The canonical method whose code or stub starts exactly there, or NULL. Does not throw. */
Method *image_method_at(const void *start);
/* The method whose Counters those of the image are. Does not throw. */
Method *image_method_of_counters(const void *counters);
/* The IL offset of the call that returns to `address` in the function at `start`; UINT32_MAX when it is not known. */
uint32_t image_il_offset(const void *start, const void *address);
/* The image's stub for a vtable slot, or NULL when it has none for that number. */
void *image_slot_stub(uint32_t slot);
/* Whether a vtable is the one that has nothing but stubs, which many types share and so none may write. */
bool image_is_blank_vtable(void *const *vtable);

/* The value of a dictionary's entry, for generated code. The first call fills the entry. */
void *image_lookup_in_type(Type *context, const ImageLookup *lookup);
void *image_lookup_in_method(Method *context, const ImageLookup *lookup);
