#pragma once

#include "geometry/mesh.h"

/*
 * Sweeps a polygon along `offset` into a Top, a Side per edge and, unless it goes in behind the polygon, a
 * Bottom. A line gives Sides alone, and a point a line.
 */
void extrude(Mesh *out, const Face *face, Vec3 offset, const char *rule);

/* Likewise straight up from a slope, to a level Top at `z`. */
void extrude_to(Mesh *out, const Face *face, double z, const char *rule);
