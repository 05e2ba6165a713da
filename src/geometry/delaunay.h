#pragma once

#include "geometry/mesh.h"
#include "geometry/triangles.h"

/*
 * Appends the constrained Delaunay triangles of what an odd number of the face's rings enclose. `flat` holds
 * its points in its plane. Rings may touch. Where they cross, one is bent to a point of the other.
 */
void delaunay(Triangles *triangles, const Face *face, const Vec2 *flat);

/* A ring with creases inside it, as numbers of points. A crease that crosses another is left out. */
typedef struct Creased {
    const Vec2 *points;
    const int *ring, *ends; /* two ends for each crease */
    int point_count, ring_count, end_count;
} Creased;

/* Appends the triangles of what the ring encloses, with the creases among their edges. */
void delaunay_creased(Triangles *triangles, const Creased *plan);
