/* Cutting a wall into floors and bays leaves it in many upright rectangles. */
#pragma once

#include "geometry/mesh.h"

/* The lower left corner of a flat, upright rectangle of one colour, seen from the front. -1 for other faces.
 */
int upright_rectangle_start(const Face *face);

/*
 * Joins upright rectangles that share a whole side and look like one: first into columns, then into rows. The
 * result has no holes, so it takes the fewest triangles, and costs little enough for every export.
 * With `overlapping`, the bands between rows of windows also run across the opaque piers that look the same.
 * Faces keep their order.
 */
Mesh strips_join(const Mesh *mesh, bool overlapping);
