/* The search for the methods worth compiling: rapid type analysis over optimised IR, in canonical forms.
 *
 * It need not be complete, because the interpreter runs whatever it misses. So it follows what the IR names, and adds
 * only the guesses about reflection that usually pay. */
#pragma once

#include "aot/compilation.h"

typedef struct Search Search;

/* Each takes any form of types/sharing.h. */
void reach_method(Search *search, Method *method, uint8_t heat);
void reach_virtual_method(Search *search, Method *method, uint8_t heat);
void reach_objects_of(Search *search, Type *type);
void reach_class_constructor(Search *search, Type *type);

/* roots.c: what the runtime's own C calls and allocates. Fails when CoreLib lacks something that the runtime needs. */
MUST_USE bool reach_runtime_roots(Search *search, Loader *loader, const AotOptions *options, Error *error);

/* guesses.c */
void guess_from_typeof(Search *search, Type *type);
void guess_from_method_handle(Search *search, Method *method);
/* The modules are those in which a string may name a type. */
void guess_from_literals(Search *search, const IrFunction *function, Module *modules, uint32_t count);
void guess_from_construction(Search *search, Type *type);
/* For a reference type that stands for the parameter. */
void guess_from_argument(Search *search, const MdImage *metadata, MdToken generic_parameter, Type *argument);
void guess_from_main_assembly(Search *search, Module *module);
