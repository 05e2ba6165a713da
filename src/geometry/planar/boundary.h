/* What lies along and near the boundary of a Planar. */
#pragma once

#include "geometry/planar/planar.h"

Planar *planar_boundary(const Planar *region);

/* The regions that lines enclose. They must meet only at their ends, as after planar_union(). */
Planar *planar_enclosed(const Planar *lines);

/* Wider by that much, with so many segments in a quarter circle. */
Planar *planar_grown(const Planar *plan, double by, int segments);

/* Wider, or narrower if `by` is negative, with sharp corners. */
Planar *planar_mitred(const Planar *region, double by);

/* A point in the region's interior, at height 0. */
Vec3 planar_inner_point(const Planar *region);

/* The point of a region's boundary that is nearest to `point`, at height `z`. */
Vec3 planar_nearest_on_boundary(const Planar *region, const Planar *point, double z);

bool planar_is_near(const Planar *a, const Planar *b, double distance);
bool planar_covers(const Planar *region, const Planar *other);
bool planar_is_empty(const Planar *plan);
