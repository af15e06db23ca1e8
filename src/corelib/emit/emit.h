/* AssemblyBuilder and its kin: what the rest of kiln needs of them. */
#pragma once

#include "types/loader.h"

/* For LoaderHost.ask_for_type. Raises AppDomain.TypeResolve, and never throws. */
void emit_ask_for_type(void *unused, Module *module, MdToken type);
