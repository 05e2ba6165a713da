#pragma once

#include "geometry/mesh.h"
#include "geometry/triangles.h"

/* Covers a polygon, less its holes, using its own points only. It never refuses. Other faces have no
 * triangles. */
Triangles triangulate(const Face *face);
