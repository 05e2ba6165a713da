/* The surface's cells in and around an outline. Positions are from the outline's first point. */
#pragma once

#include "geometry/mesh.h"
#include "geometry/raster.h"

/* Its height at (x, y) is z + x * slope.x + y * slope.y. */
typedef struct RoofPlane {
    Vec2 slope;
    double z;
} RoofPlane;

static inline double plane_height(const RoofPlane *plane, Vec2 at)
{
    return plane->z + vec2_dot(plane->slope, at);
}

/* The sums from which least squares gives a plane. Empty when zeroed. */
typedef struct Moments {
    double count, x, y, z, xx, xy, yy, xz, yz, zz;
} Moments;

static inline void moments_add(Moments *sums, Vec2 at, double z)
{
    sums->count++, sums->x += at.x, sums->y += at.y, sums->z += z;
    sums->xx += at.x * at.x, sums->xy += at.x * at.y, sums->yy += at.y * at.y;
    sums->xz += at.x * z, sums->yz += at.y * z, sums->zz += z * z;
}

RoofPlane moments_plane(const Moments *sums);
/* The best plane that slopes along a unit vector; with a zero vector, the best level one. */
RoofPlane moments_plane_along(const Moments *sums, Vec2 way);
/* The root mean square of the heights over a plane that passes through their mean. */
double moments_error(const Moments *sums, const RoofPlane *plane);

enum { NO_PLANE = -1 };

typedef struct Sample {
    Vec2 at;
    double z;      /* NaN if it has none */
    double weight; /* in square metres, and less near the outline, which may be off. 0 outside, or on the
                      ground */
    int plane;
    bool inside, raised; /* the second if it is also off the ground */
} Sample;

/* A grid, whose outermost samples are never inside. */
typedef struct Samples {
    Sample *items;
    int count, width;
    Raster frame;
    double spacing;
    int inside, known,
        raised;     /* how many are inside; of those, have a height; of those, are off the ground */
    SEQ(Vec2) ways; /* the outline's main directions, as unit vectors */
} Samples;

/* Walks the four neighbours of a sample that is not at the grid's edge. */
#define each_side(other, samples, number)                                                                    \
    for (int side_ = 0, other = (number)-1; side_ < 4;                                                       \
         side_++, other = (number) + (side_ == 1   ? 1                                                       \
                                      : side_ == 2 ? (samples)->width                                        \
                                                   : -(samples)->width))

/* `outline` and `ground` are in the samples' terms; the surface is in the world's, where those are `origin`.
 */
Samples samples_gather(const Raster *surface, Vec3 origin, const Face *outline, const RoofPlane *ground);

/* For each sample, the nearest of those marked, by steps through the grid. NULL if none is marked. */
int *samples_nearest(const Samples *samples, const bool *marked);
