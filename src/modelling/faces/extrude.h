#pragma once

#include "geometry/mesh.h"

/*
 * Sweeps a polygon along `offset` into a Top, a Side per edge and, unless it goes in behind the polygon, a
 * Bottom. A line gives Sides alone, and a point a line.
 */
void extrude(Mesh *out, const Face *face, Vec3 offset, const char *rule);

/* Whether the mesh is a solid. What grows from one of its faces then needs no Bottom. */
bool is_closed_around(const Mesh *mesh);

/* Whether the extrusion of `face`, which begins at `first`, ends with a Bottom. */
bool has_bottom(const Mesh *out, int first, const Face *face);
