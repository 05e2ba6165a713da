/* val_float() makes NULL of whatever has no finite result. */
#include "server/bindings/binding.h"

/* So that floor(9.6 / 3.2) is 3, as it is on paper. */
#define NOISE 1e-9

#define BIND_REAL_FUNCTION(id, function)                                                                     \
    BIND_FUNCTION(id)                                                                                        \
    {                                                                                                        \
        return val_float(function(a[0].number));                                                             \
    }

BIND_REAL_FUNCTION(abs_float, fabs)
BIND_REAL_FUNCTION(square_root, sqrt)
BIND_REAL_FUNCTION(exponential, exp)
BIND_REAL_FUNCTION(logarithm, log)
BIND_REAL_FUNCTION(to_degrees, to_degrees)
BIND_REAL_FUNCTION(to_radians, to_radians)
BIND_REAL_FUNCTION(sine, sin)
BIND_REAL_FUNCTION(cosine, cos)
BIND_REAL_FUNCTION(tangent, tan)
BIND_REAL_FUNCTION(arcsine, asin)
BIND_REAL_FUNCTION(arccosine, acos)
BIND_REAL_FUNCTION(arctangent, atan)

BIND_FUNCTION(min_integers)
{
    return val_integer(Min(a[0].integer, a[1].integer));
}

BIND_FUNCTION(min_floats)
{
    return val_float(lesser(a[0].number, a[1].number));
}

static Val fold(const Val *a, double (*keep)(double, double))
{
    double kept = keep(a[0].number, a[1].number);
    for (int i = 0; i < a[2].count; i++)
        kept = keep(kept, a[2].items[i].number);
    return val_float(kept);
}

BIND_FUNCTION(min_of_many)
{
    return fold(a, lesser);
}

BIND_FUNCTION(max_integers)
{
    return val_integer(Max(a[0].integer, a[1].integer));
}

BIND_FUNCTION(max_floats)
{
    return val_float(greater(a[0].number, a[1].number));
}

BIND_FUNCTION(max_of_many)
{
    return fold(a, greater);
}

BIND_FUNCTION(clamp_integer)
{
    int64 raised = Max(a[0].integer, a[1].integer);
    return val_integer(Min(raised, a[2].integer));
}

BIND_FUNCTION(clamp_float)
{
    return val_float(clamped(a[0].number, a[1].number, a[2].number));
}

BIND_FUNCTION(abs_integer)
{
    return a[0].integer < 0 ? bind_negate_integer(call, a) : a[0];
}

BIND_FUNCTION(sign_of)
{
    return val_integer((a[0].number > 0) - (a[0].number < 0));
}

BIND_FUNCTION(round_down)
{
    return val_rounded(floor(a[0].number + NOISE));
}

BIND_FUNCTION(round_up)
{
    return val_rounded(ceil(a[0].number - NOISE));
}

BIND_FUNCTION(round_nearest)
{
    return val_rounded(a[0].number);
}

BIND_FUNCTION(round_to_digits)
{
    double scale = pow(10, fabs((double)a[1].integer)), value = a[0].number;
    return val_float((a[1].integer < 0 ? round(value / scale) * scale : round(value * scale) / scale) + 0.0);
}

BIND_FUNCTION(mix_numbers)
{
    return val_float(a[0].number + (a[1].number - a[0].number) * a[2].number);
}

BIND_FUNCTION(power_of)
{
    return val_float(pow(a[0].number, a[1].number));
}

BIND_FUNCTION(half_turn)
{
    return val_float(M_PI);
}

BIND_FUNCTION(cotangent)
{
    return val_float(1 / tan(a[0].number));
}

BIND_FUNCTION(bearing_of)
{
    return val_float(atan2(a[0].number, a[1].number));
}
