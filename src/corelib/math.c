/* Math and MathF are the C library's functions, as they are under `dotnet`. */
#include "corelib/corelib.h"

#include <math.h>

#define MATH(name, function) FCALL("System.Math", name, function), FCALL("System.MathF", name, function##f)
/* For a name that also has overloads in IL. */
#define MATH_OVERLOAD(name, function) \
    FCALL_OVERLOAD("System.Math", name, "Double", function), FCALL_OVERLOAD("System.MathF", name, "Single", function##f)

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
    MATH_OVERLOAD("Ceiling", ceil),
    MATH("Cos", cos),
    MATH("Cosh", cosh),
    MATH("Exp", exp),
    MATH_OVERLOAD("Floor", floor),
    MATH("FusedMultiplyAdd", fma),
    MATH_OVERLOAD("Log", log),
    MATH("Log10", log10),
    MATH("Log2", log2),
    MATH("ModF", modf),
    MATH("Pow", pow),
    MATH("Sin", sin),
    FCALL_OVERLOAD("System.Math", "SinCos", "Double,Double*,Double*", sincos),
    FCALL_OVERLOAD("System.MathF", "SinCos", "Single,Single*,Single*", sincosf),
    MATH("Sinh", sinh),
    MATH("Sqrt", sqrt),
    MATH("Tan", tan),
    MATH("Tanh", tanh));
// clang-format on
