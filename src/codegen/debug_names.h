/* Names as a debugger shows them, which are C#'s as far as gdb's reading of C++ allows. Results are in the arena. */
#pragma once

#include "types/member.h"

/* Shop.Cart.Item, System.Collections.Generic.List<int>, string[]. A class's name stands for the object. */
const char *debug_type_name(Arena *arena, const Type *type);
/* Shop.Cart.Add, without arguments of either kind. */
const char *debug_method_name(Arena *arena, const Method *method);
/* A property's own field has the property's name. */
const char *debug_field_name(Arena *arena, const char *name);

/* Whether a compiler made the type to hold a method's variables: a closure, or a state machine. */
bool debug_holds_variables(const Type *type);
/* The variable that a field of such a type stands for; NULL when it is the compiler's own. */
const char *debug_moved_variable(Arena *arena, const char *field);
