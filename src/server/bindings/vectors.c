/* A vector keeps its full precision; it is rounded where a rule reads a number from it. */
#include "server/binding.h"

BIND_FUNCTION(vector)
{
    return val_vector((Vec3){a[0].number, a[1].number, a[2].number});
}

BIND_FUNCTION(vector_x)
{
    return val_measure(a[0].vector.x);
}

BIND_FUNCTION(vector_y)
{
    return val_measure(a[0].vector.y);
}

BIND_FUNCTION(vector_z)
{
    return val_measure(a[0].vector.z);
}

BIND_FUNCTION(vector_size)
{
    return val_measure(vec3_length(a[0].vector));
}

BIND_FUNCTION(top)
{
    return val_boolean(rounded(vec3_unit(a[0].vector, EAST).z) >= rounded(M_SQRT1_2));
}
