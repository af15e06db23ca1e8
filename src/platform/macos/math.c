#include "platform/system.h"

#include <math.h>

void sincos(double angle, double *sine, double *cosine) {
    __sincos(angle, sine, cosine);
}

void sincosf(float angle, float *sine, float *cosine) {
    __sincosf(angle, sine, cosine);
}
