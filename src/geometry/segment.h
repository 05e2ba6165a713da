#pragma once

#include "geometry/vec.h"

static inline double vec2_distance_to_segment(Vec2 point, Vec2 a, Vec2 b)
{
    Vec2 edge = vec2_sub(b, a), offset = vec2_sub(point, a);
    double t = clamped(vec2_dot(offset, edge) / greater(vec2_dot(edge, edge), 1e-100), 0, 1);
    return vec2_length(vec2_sub(offset, vec2_scale(edge, t)));
}
