#pragma once

#include "geometry/mesh.h"

/* Numbers of a face's points, anticlockwise from its front. */
typedef struct Triangle {
    int corners[3];
} Triangle;

typedef SEQ(Triangle) Triangles;

/* Covers a polygon, less its holes, using its own points only. It never refuses. Other faces have no
 * triangles. */
Triangles triangulate(const Face *face);
