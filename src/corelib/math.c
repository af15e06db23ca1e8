/* Math and MathF are the C library's functions, as they are under `dotnet`. */
#include "corelib/corelib.h"

#include "platform/system.h"

#include <math.h>

#define MATH(name, function) FCALL("System.Math", name, function), FCALL("System.MathF", name, function##f)

// clang-format off
ENTRY_POINT_AREA(math,
    MATH("Acos", acos),
    MATH("Acosh", acosh),
    MATH("Asin", asin),
    MATH("Asinh", asinh),
    MATH("Atan", atan),
    MATH("Atan2", atan2),
    MATH("Atanh", atanh),
    MATH("Cbrt", cbrt),
    MATH("Ceiling", ceil),
    MATH("Cos", cos),
    MATH("Cosh", cosh),
    MATH("Exp", exp),
    MATH("Floor", floor),
    MATH("FusedMultiplyAdd", fma),
    MATH("Log", log),
    MATH("Log10", log10),
    MATH("Log2", log2),
    MATH("ModF", modf),
    MATH("Pow", pow),
    MATH("Sin", sin),
    MATH("SinCos", sincos),
    MATH("Sinh", sinh),
    MATH("Sqrt", sqrt),
    MATH("Tan", tan),
    MATH("Tanh", tanh));
// clang-format on
