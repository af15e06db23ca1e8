/* Which of the project's assemblies an executable carries. */
#pragma once

#include "aot/aot.h"
#include "project/modules.h"

/* In the order of Program.modules, so the main assembly is first. Each is open. */
typedef ARRAY(Module *) AssemblyList;

/* All of the application, what --keep names, and as much of the framework as those can lead to. */
MUST_USE bool assemblies_choose(AssemblyList *list, ProjectLoader *loader, const AotOptions *options, Error *error);
/* Adds one that is not in the list yet, and all that it leads to. */
void assemblies_add(AssemblyList *list, ProjectLoader *loader, Module *module);
/* `count` when it is not in the list. */
uint32_t assemblies_index(const AssemblyList *list, const Module *module);
