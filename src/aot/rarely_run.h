/* Library methods that nearly every program reaches and next to none runs, and that lead to much else. Calls to them
 * are not followed, so they are interpreted unless something else, such as a profile, asks for them. */
#pragma once

#include "types/member.h"

bool is_rarely_run(const Method *method);
/* Whether the method makes an object of this type too rarely for its overrides to be compiled on that account. */
bool rarely_makes(const Method *method, const Type *type);
