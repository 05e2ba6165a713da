/* The straight lines along which a roof's planes meet, or step from one to another. */
#pragma once

#include "analysis/roofs/planes.h"

/* The points p where p . across is `offset`, from and to those distances along the line. */
typedef struct Border {
    Vec2 across;
    double offset, from, to;
} Border;
typedef SEQ(Border) Borders;

static inline double border_along(const Border *border, Vec2 point)
{
    return vec2_cross(border->across, point);
}

static inline double border_aside(const Border *border, Vec2 point)
{
    return vec2_dot(border->across, point) - border->offset;
}

/* The longest first. `nearest` gives each sample the nearest that has a plane. */
Borders borders_find(const Samples *samples, const int *nearest, const RoofPlanes *planes,
                     const Face *outline);
