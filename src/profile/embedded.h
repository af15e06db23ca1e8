/* The counts that Microsoft's training runs left in the framework's ReadyToRun images. A module's are read when one of
 * its methods is first asked for, from the bytes that the loader has, and are missing if those are damaged. */
#pragma once

#include "profile/counts.h"

/* Belongs to one thread at a time. Results live as long as it does. */
typedef struct EmbeddedCounts EmbeddedCounts;

EmbeddedCounts *embedded_counts_create(Loader *loader);
void embedded_counts_free(EmbeddedCounts *embedded);
/* For any form of a method: the counts of its canonical form, or else of the busiest instantiation of its definition.
 * NULL when there are none. They have blocks and edges, and no sites: the types that those runs met say little of
 * another program's. The answer depends on the method alone, and no other module is opened. */
const MethodCounts *embedded_counts(EmbeddedCounts *embedded, Method *method);
