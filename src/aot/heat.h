/* A guess at which methods are worth optimising, for when no profile tells.
 *
 * The application's own code is hot, and so is any loop. Heat spreads to what hot code calls, falling by one at each
 * step; it does not spread from a path that throws, nor from what Main does only once.
 *
 * Most of a large program is cold, and optimising costs several times what the quick tier does. So only as many
 * assemblies as fit a budget are favoured in this way, and in the others heat starts from loops alone. */
#pragma once

#include "ir/ir.h"
#include "support/map.h"

enum { HEAT_COLD = 0, HEAT_OF_LOOP = 1, HEAT_OF_APPLICATION = 3, HEAT_MAXIMUM = 4 };

typedef struct Favourites {
    Map modules;
} Favourites;

/* The main assembly, which is the first module, comes before the others; those are taken smallest first. */
void favourites_choose(Favourites *favourites, Module *modules, uint32_t count);
void favourites_free(Favourites *favourites);
/* Whether the type or any of its arguments comes from a favoured assembly. */
bool favourites_involve(const Favourites *favourites, const Type *type);

/* What a method has whoever calls it. */
uint8_t heat_of_method(const Favourites *favourites, const Method *method);
bool heat_has_loop(const IrFunction *function);
/* What each block, by index, passes on to the methods that it calls. The caller frees it. */
uint8_t *heat_of_blocks(const Favourites *favourites, const IrFunction *function, uint8_t heat, bool runs_once);
