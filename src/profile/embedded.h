/* The counts that Microsoft's training runs left in the framework's ReadyToRun images. A module's are read when one of
 * its methods is first asked for, from the bytes that the loader has, and are missing if those are damaged. */
#pragma once

#include "profile/counts.h"

/* Belongs to one thread at a time. Results live as long as it does. */
typedef struct EmbeddedCounts EmbeddedCounts;

EmbeddedCounts *embedded_counts_create(Loader *loader);
void embedded_counts_free(EmbeddedCounts *embedded);
/* For any form of a method: the counts of its canonical form, or else of the busiest instantiation of its definition.
 * NULL when there are none. Naming a call's targets may open other modules. The answer depends on the method alone. */
const MethodCounts *embedded_counts(EmbeddedCounts *embedded, Method *method);
