#pragma once

#include "geometry/mesh.h"
#include "geometry/triangles.h"

/*
 * Appends the constrained Delaunay triangles of what an odd number of the face's rings enclose. `flat` holds
 * its points in its plane. Rings may touch. Where they cross, one is bent to a point of the other.
 */
void delaunay(Triangles *triangles, const Face *face, const Vec2 *flat);
