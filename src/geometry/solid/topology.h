/* What the files of this folder share: which facets meet along which edge, and how facets are made. */
#pragma once

#include "base/groups.h"
#include "geometry/solid/solid.h"

/* Points that are meant to lie in one plane or line stray from it by less, even at a northing of 10,000 km.
 */
#define ROUNDING 1e-7

/* A facet's way along an edge. */
typedef struct Link {
    int from, to, facet, edge;
    int next;   /* around its ring */
    int beside; /* the next along the same edge, or -1 */
    int mate;   /* the one that it closes the surface with, or -1 */
} Link;

typedef struct Seam {
    int low, high;     /* points */
    int link;          /* the first along it */
    int uses, balance; /* how many links it has, and how many more of them run upward than downward */
} Seam;

typedef struct Topology {
    Link *links; /* facet by facet, corner by corner */
    Seam *edges;
    int *first_link; /* of each facet */
    int link_count, edge_count;
} Topology;

/* Without mates. */
Topology *topology_of(const Facets *facets);

/* A point that an edge is to pass through, a share of the way from its low end. */
typedef struct Halt {
    double along;
    int point;
} Halt;

typedef SEQ(Halt) Halts;

/* Keeps them in order. False if the point is there already. */
bool halts_add(Halts *halts, Halt halt);

/* The facet, with the halts of its edges as corners too. `halts` has an item for each edge. */
Facet facet_with_halts(const Solid *solid, int facet, const Halts *halts);

/* `parent` with another outline. `ends` may be NULL for one ring. */
Facet facet_reshaped(const Solid *solid, const Facet *parent, const int *numbers, int count, const int *ends,
                     int rings);

/* A solid without facets. */
Solid solid_begin(int points, double tolerance);

/* Welds a polygon's points into the solid, and adds what is left of it as parts of `source`. */
void solid_add(Solid *solid, const Face *polygon, const Face *source);

/* The facets of so many solids as one, welded anew with the usual tolerance. */
Solid solid_rewelded(const Solid *solids, int count);

/* Once the facets have changed: mends T-junctions, and finds the topology and the shells. */
void solid_connect(Solid *solid);

/* Its last step. */
void solid_find_shells(Solid *solid);

static inline Vec3 solid_point(const Solid *solid, int number)
{
    return solid->weld.points.items[number];
}

static inline Bounds segment_bounds(Vec3 a, Vec3 b, double margin)
{
    return bounds_grown(bounds_with((Bounds){a, a}, b), margin);
}

/* Whether a point lies beside a segment, within `reach`. Sets how far along it. */
static inline bool lies_along(Vec3 point, Vec3 from, Vec3 to, double reach, double *along)
{
    Vec3 step = vec3_sub(to, from), offset = vec3_sub(point, from);
    *along = vec3_dot(offset, step) / vec3_dot(step, step);
    Vec3 gap = vec3_step(offset, step, -*along);
    return *along > 0 && *along < 1 && vec3_dot(gap, gap) <= reach * reach;
}

/* Whether two segments pass within `reach` of each other, between their ends. Sets how far along each. */
static inline bool segments_pass(Vec3 a, Vec3 b, Vec3 c, Vec3 d, double reach, double along[2])
{
    Vec3 first = vec3_sub(b, a), second = vec3_sub(d, c), offset = vec3_sub(c, a);
    Vec3 across = vec3_cross(first, second);
    double square = vec3_dot(across, across), gap = vec3_dot(offset, across);
    if (gap * gap > reach * reach * square ||
        square <= 1e-18 * vec3_dot(first, first) * vec3_dot(second, second))
        return false;
    along[0] = vec3_dot(vec3_cross(offset, second), across) / square;
    along[1] = vec3_dot(vec3_cross(offset, first), across) / square;
    return along[0] > 0 && along[0] < 1 && along[1] > 0 && along[1] < 1;
}
