/* Polygons between the cross-sections of a sweep or loft. */
#pragma once

#include "geometry/mesh.h"

/* Without its repeated points. A twisted quadrilateral becomes two triangles, and what has no area nothing.
 */
void add_facet(Mesh *out, const Face *parent, const Vec3 *corners, int count);

/* A facet for each step from one point to the next, whose index is the step's number. */
void join_rings(Mesh *out, Face parent, const Vec3 *from, const Vec3 *to, int count);

/* Closes a tube at its first and last sections. */
void add_ends(Mesh *out, const Face *parent, const Vec3 *first, const Vec3 *last, int count);
