/* Library code that nearly every program reaches and next to none runs. It is left to the interpreter, unless something
 * else leads to it. `--trim full` asks for a small executable, and so leaves out more. */
#pragma once

#include "aot/aot.h"
#include "runtime/binding.h"
#include "types/member.h"

/* Whether a call of `method` is not worth following. With no `caller`, whether that holds for any caller. */
bool is_rarely_run(const AotOptions *options, const Method *caller, const Method *method);
bool is_rarely_bound(const AotOptions *options, const Binding *binding);
/* Whether the objects of `type` that `method` makes are not worth compiling virtual methods for. */
bool rarely_makes(const Method *method, const Type *type);
