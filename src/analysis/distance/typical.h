/* Finding a shape to take after. */
#pragma once

#include "geometry/others.h"

typedef struct Likeness {
    uint64_t shape;
    Bounds bounds;   /* of its polygon; empty if there is none */
    double distance; /* in plan, times how many times larger or smaller it is */
} Likeness;

/*
 * Of the three other polygons within `reach` that are most like a plan, the middle one by height, or the
 * lower of two. One alone must be within a quarter of that reach.
 */
Likeness typical_among(const Mesh *plan, const Others *others, double reach);
