/* Normals that hide the edges between polygons. */
#pragma once

#include "geometry/mesh.h"

/* Whether it is a polygon that faces upward. */
bool is_surface(const Face *face);

/*
 * Appends the faces. Those polygons that face upward share their points, get a normal at each that is the
 * mean of theirs, and take `mapping`.
 */
void smooth_surface(Mesh *out, const Mesh *in, Mapping mapping);

/* Appends the faces, shaded as one surface wherever they meet at no more than that angle. */
void smooth_by_angle(Mesh *out, const Mesh *in, double degrees);
