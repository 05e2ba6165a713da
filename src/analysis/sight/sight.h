/* What one face can see of another, and how far apart they are. */
#pragma once

#include "geometry/clip.h"

/* A view out of a polygon: x and y run across it, and z is the distance from it. */
typedef struct Sight {
    Scope frame;
    Vec2 slope;     /* of the polygon's plane in the frame, which z is measured from */
    Vec3 direction; /* in the world */
    double reach;
} Sight;

Sight sight_along_normal(const Face *face, double reach);

/* Straight up if `sign` is 1, and down if it is -1. The face must not be upright. */
Sight sight_vertical(const Face *face, double sign, double reach);

/* A ring of world points in the sight's terms. */
Ring sight_ring(const Sight *sight, Ring ring);

/* A box around all that can be seen through those world points. */
Bounds sight_bounds(const Sight *sight, Ring window);

/*
 * One of another polygon's rings, cut to the depths at which it counts. One in the viewer's own plane counts
 * only if it looks back, and then from 5 cm behind, since real party walls overlap a little. `kin` says that
 * both come from one row, whose own walls meet at sharp corners.
 */
Ring sight_slab(const Sight *sight, const Face *other, int ring, bool kin);

/* Whether the other polygon covers some of a convex window, which is in the sight's terms. Grazing is not
 * covering. */
bool sight_covers(const Sight *sight, Ring window, const Face *other, bool kin);

/* In plan, how far a wall from a to b, facing right, must go to meet the face. INFINITY if further than
 * `reach`. */
double plan_distance_ahead(Vec3 a, Vec3 b, const Face *other, double reach);

/* The least distance between two polygons, lines or points, or `limit` if that is less. */
double face_distance(const Face *a, const Face *b, double limit);
