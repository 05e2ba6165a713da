/* Clipping in plan (Sutherland and Hodgman, 1974). A point's z rides along. */
#pragma once

#include "geometry/mesh.h"

typedef struct Ring {
    const Vec3 *points;
    int count;
} Ring;

static inline Ring face_ring(const Face *face, int ring)
{
    return (Ring){face->points + ring_start(face, ring), ring_end(face, ring) - ring_start(face, ring)};
}

/* The part where (point - origin) . normal >= 0. A concave ring may keep edges of no width, but its area is
 * right. */
Ring ring_clip(Ring ring, Vec3 origin, Vec3 normal);

/* The part inside a convex, anticlockwise window whose edges are moved in by `inset`. */
Ring ring_clip_to(Ring ring, Ring window, double inset);

/* Narrows [*from, *to] to the part of the segment from a to b that is inside the window. False if none is. */
bool segment_clip_to(Vec3 a, Vec3 b, Ring window, double *from, double *to);

/* In plan; negative if it runs clockwise. */
double ring_area(Ring ring);

Bounds ring_bounds(Ring ring);

/* Whether a polygon, seen from above, holds the point. */
bool face_covers(const Face *face, Vec3 point);

typedef SEQ(Ring) Rings;

/* A polygon as convex rings wound like its shell: itself, or else its triangles. */
Rings convex_parts(const Face *face);

/* The same ring, anticlockwise in plan. */
Ring ring_facing_up(Ring ring);

/* Joins convex rings that share an edge and are wound alike, wherever the result is convex too. In plan. */
void rings_join_convex(Rings *rings);

/* Their box in plan, anticlockwise, with its corners cut off as far as they are empty. */
Ring rings_octagon(Rings rings);

/* Moves the rings that start in the first half of the longer side of them all to the front. Returns how many.
 */
int rings_halve(Rings rings);
