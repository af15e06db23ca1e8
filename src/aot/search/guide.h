/* What profiles tell a build: those that the user gave, and Microsoft's counts for the framework.
 *
 * A profile is the program's *own* when it has counts for the main assembly. Only then does it show what is cold; any
 * other merely adds to the guesses of aot/search/heat.h. No answer here can change what the program does. */
#pragma once

#include "aot/assemblies.h"
#include "ir/ir.h"
#include "profile/embedded.h"
#include "profile/match.h"

typedef enum Usage {
    USAGE_UNKNOWN,
    USAGE_NEVER,  /* the program's own profile lacks it */
    USAGE_SELDOM, /* by the program's own profile */
    USAGE_OFTEN,
} Usage;

/* A zeroed one may be closed. */
typedef struct Guide {
    Profile profile;
    ProfileMatch match;
    EmbeddedCounts *embedded;
    Map first_uses; /* by canonical method: its first MatchedMethod */
    bool is_own;
    float scale; /* turns counts into IrBlock.runs, so that a longer recording does not make everything hot */
    Arena arena; /* holds the hints */
} Guide;

/* Reads the profiles that the options ask for, and matches them to `assemblies` alone. Fails for a bad file. */
MUST_USE bool guide_open(Guide *guide, Loader *loader, const AssemblyList *assemblies, const AotOptions *options,
                         Error *error);
void guide_close(Guide *guide);

/* These take any form of types/sharing.h. */
Usage guide_usage(const Guide *guide, Method *method);
/* Whether Microsoft's training runs called it often. */
bool guide_is_popular(const Guide *guide, Method *method);
/* Its place in the order of first use, or GUIDE_NOT_LISTED. */
uint32_t guide_first_use(const Guide *guide, Method *method);
#define GUIDE_NOT_LISTED UINT32_MAX

/* hints.c: for the optimiser's Annotator. Only the program's own profile gives runs and targets. */
void guide_annotate(Guide *guide, IrFunction *imported);
