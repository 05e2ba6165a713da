/* Standing on the ground. A surface is anything that has a height everywhere and can be cut into triangles.
 */
#pragma once

#include "geometry/clip.h"
#include "geometry/raster.h"

/* Three points, anticlockwise from above. */
typedef struct GroundFacet {
    Vec3 corners[3];
} GroundFacet;

typedef SEQ(GroundFacet) GroundFacets;

typedef struct Range {
    double low, high;
} Range;

struct Surface;

/* A grid as it lies near some point. */
typedef struct Lattice {
    Raster frame;                                                         /* its place alone */
    int64_t column, row;                                                  /* of the frame's first cell */
    float (*value)(struct Surface *surface, int64_t column, int64_t row); /* NaN where it has none */
} Lattice;

typedef struct Surface {
    /* At least those under a convex ring, a segment or a point; each once, in a repeatable order. */
    GroundFacets (*facets)(struct Surface *surface, Ring over);
    /* The height of the nearest ground, for a point that has none under it. */
    double (*nearest)(struct Surface *surface, Vec3 point);
    /* A surface that its facets only approximate gives its true heights here. Either may be NULL. */
    double (*height)(struct Surface *surface, Vec3 point);
    Range (*range)(struct Surface *surface, const Face *face);
    Lattice (*lattice)(struct Surface *surface, Vec3 near); /* NULL unless it is a raster */
    bool missed;                                            /* set when the nearest ground had to serve */
} Surface;

/* For a surface that is made from another: takes over what that one missed. */
static inline void surface_inherit_miss(Surface *surface, Surface *from)
{
    if (from)
        surface->missed |= from->missed, from->missed = false;
}

static inline Range range_with(Range range, double z)
{
    return (Range){lesser(range.low, z), greater(range.high, z)};
}

#define NO_RANGE ((Range){INFINITY, -INFINITY})

/* Appends a polygon's triangles, unless it is upright. */
void facets_add(GroundFacets *facets, const Face *face);

/* The point of a facet that is nearest in plan. */
Vec3 facet_nearest(const GroundFacet *facet, Vec3 point);

double surface_height(Surface *surface, Vec3 point);

/* Of the ground under a polygon, line or point. */
Range surface_range(Surface *surface, const Face *face);

/* Levels a polygon at the lowest ground under it. Anything upright is moved whole, to stand there. */
Face place_level(Surface *surface, const Face *face);

/* Puts each point on the ground. */
Face place_points(Surface *surface, const Face *face);

/* Cuts a polygon or line so that it follows the ground, `offset` above it. A wall keeps its height. */
void drape(Mesh *out, Surface *surface, const Face *face, double offset);
