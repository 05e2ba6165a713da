/* Numbers distinct points in the order they are first met. */
#pragma once

#include "base/arena.h"
#include "geometry/vec.h"

typedef struct Weld {
    SEQ(Vec3) points;
    int *slots; /* a point's number plus one */
    int capacity;
    double tolerance, cells_per_metre;
} Weld;

/* Points that differ by no more than `tolerance` along each axis are one. */
Weld weld_begin(int expected, double tolerance);

/* The number of the first point that is near it, so the copies of a point never part. It grows in the current
 * arena. */
int weld_add(Weld *weld, Vec3 point);
