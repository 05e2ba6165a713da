/* A vector keeps its full precision; it is rounded where a rule reads a number from it. */
#include "server/bindings/binding.h"

#include "server/pg/crs.h"

BIND_FUNCTION(vector)
{
    return val_vector((Vec3){a[0].number, a[1].number, a[2].number});
}

BIND_FUNCTION(zero_vector)
{
    return val_vector((Vec3){0});
}

BIND_FUNCTION(vector_in_srid)
{
    Vec3 point = {a[0].number, a[1].number, a[2].number};
    crs_transform(&point, 1, (int)clamped((double)a[3].integer, 0, PG_INT32_MAX), call->run->srid);
    return val_vector(point);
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

BIND_FUNCTION(vector_sum)
{
    return val_vector(vec3_add(a[0].vector, a[1].vector));
}

BIND_FUNCTION(vector_difference)
{
    return val_vector(vec3_sub(a[0].vector, a[1].vector));
}

BIND_FUNCTION(vector_negated)
{
    return val_vector(vec3_scale(a[0].vector, -1));
}

BIND_FUNCTION(vector_times)
{
    return val_vector(vec3_scale(a[0].vector, a[1].number));
}

BIND_FUNCTION(times_vector)
{
    return val_vector(vec3_scale(a[1].vector, a[0].number));
}

BIND_FUNCTION(vector_over)
{
    return val_vector(vec3_scale(a[0].vector, 1 / a[1].number));
}

BIND_FUNCTION(vector_normalized)
{
    return val_vector(vec3_unit(a[0].vector, (Vec3){NAN, NAN, NAN}));
}

BIND_FUNCTION(vector_dot)
{
    return val_measure(vec3_dot(a[0].vector, a[1].vector));
}

BIND_FUNCTION(vector_cross)
{
    return val_vector(vec3_cross(a[0].vector, a[1].vector));
}

/* Noise in the vectors is rounded away, so that a right angle is one at any rotation. */
BIND_FUNCTION(vector_angle)
{
    Vec3 from = bind_vector_normalized(call, a).vector, to = bind_vector_normalized(call, a + 1).vector;
    return val_float(
        to_radians(rounded(to_degrees(atan2(vec3_length(vec3_cross(from, to)), vec3_dot(from, to))))));
}

BIND_FUNCTION(vector_about_x)
{
    return val_vector(vec3_rotate(a[0].vector, EAST, a[1].number));
}

BIND_FUNCTION(vector_about_y)
{
    return val_vector(vec3_rotate(a[0].vector, (Vec3){0, 1, 0}, a[1].number));
}

BIND_FUNCTION(vector_about_z)
{
    return val_vector(vec3_rotate(a[0].vector, UP, a[1].number));
}

BIND_FUNCTION(vector_uv)
{
    return val_uv((Vec2){a[0].number, a[1].number});
}

BIND_FUNCTION(vector_u)
{
    return val_float(a[0].uv.x);
}

BIND_FUNCTION(vector_v)
{
    return val_float(a[0].uv.y);
}
