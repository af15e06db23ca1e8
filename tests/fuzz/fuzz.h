/* What the fuzzers share. `scripts/dev fuzz` runs them, and sets two variables: KILN_FUZZ_PROGRAM names a program whose
 * folder has many others in it, and KILN_FUZZ_CORPUS is the folder of the fuzzer's inputs. */
#pragma once

#include "opt/opt.h"
#include "project/modules.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* Mostly keeps each byte in its place, for files that are full of offsets. */
size_t fuzz_mutate_in_place(uint8_t *data, size_t size, size_t most, unsigned seed);

const Project *fuzz_project(void);
/* Kept from one input to the next, and replaced now and then so that it does not grow for ever. */
ProjectLoader *fuzz_loader(void);

/* With `argument` for each generic parameter, or placeholders when that is NULL. NULL when it does not load. */
Type *fuzz_load_type(Module *module, MdToken token, Type *argument);
Method *fuzz_load_method(Type *owner, MdToken token, Type *argument);

/* An input that is read in the scope of a method starts with bytes that choose the method. Steps past them. */
Method *fuzz_choose_method(Bytes *input);
/* Calls `seed` for each of those methods, which passes parts of it to fuzz_add_seed. */
void fuzz_each_method(void (*seed)(Module *module, MdToken method));
void fuzz_add_seed(Module *module, MdToken method, Bytes content);

extern const IrEnvironment fuzz_environment;
/* Verifies, optimises, verifies again and frees a function of fuzz_loader's. */
void fuzz_optimise(IrFunction *imported);
