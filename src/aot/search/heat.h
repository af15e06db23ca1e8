/* Which methods are worth optimising. The program's own profile tells; where it does not, heat is the guess.
 *
 * The application's own code is hot. Heat spreads to what hot code calls, falling by one at each step; it does not
 * spread from a path that throws, nor from what Main does only once. Of the other methods, only loops are optimised.
 *
 * Most of a large program is cold, and optimising costs several times what the quick tier does. So only as many
 * assemblies as fit a budget are favoured in this way. The others spread no heat, so Microsoft's counts then say which
 * of the framework's methods are hot. */
#pragma once

#include "aot/search/guide.h"
#include "opt/opt.h"
#include "support/map.h"

enum { HEAT_COLD = 0, HEAT_OF_UNSEEN_PATH = 1, HEAT_OF_POPULAR_METHOD = 1, HEAT_OF_APPLICATION = 3, HEAT_MAXIMUM = 4 };

typedef struct Favourites {
    Map modules;
    bool leaves_some_out;
} Favourites;

/* The main assembly, which is the first module, comes before the others; those are taken smallest first. */
void favourites_choose(Favourites *favourites, Module *modules, uint32_t count);
void favourites_free(Favourites *favourites);
/* Whether the type or any of its arguments comes from a favoured assembly. */
bool favourites_involve(const Favourites *favourites, const Type *type);

/* What a method has whoever calls it. */
uint8_t heat_of_method(const Favourites *favourites, const Guide *guide, Method *method);
/* OPT_HOT or OPT_COLD. */
OptLevel heat_level(const Guide *guide, Method *method, uint8_t heat);
/* Whether a function for which that said OPT_COLD deserves OPT_LOOPS. */
bool heat_favours_loops(const Favourites *favourites, const Guide *guide, const IrFunction *function);
/* What each block, by index, passes on to the methods that it calls. */
uint8_t *heat_of_blocks(Arena *arena, const Favourites *favourites, IrFunction *function, uint8_t heat, bool runs_once);
