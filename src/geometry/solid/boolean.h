/* Union, difference and intersection of solids. Faces stay polygons, and keep all that they carry. */
#pragma once

#include "geometry/solid/solid.h"

typedef enum BooleanKind { BOOLEAN_UNION, BOOLEAN_DIFFERENCE, BOOLEAN_INTERSECTION } BooleanKind;

/*
 * Of two solids whose shells do not overlap their own. The result is empty or valid, or else it refuses with
 * the reason. Where faces coincide, the first solid's stay.
 */
Solid solid_boolean(const Solid *a, const Solid *b, BooleanKind operation);

/* The union of a solid's shells, which may overlap. Loose facets are left out. It refuses likewise. */
Solid solid_united(const Solid *solid);

/* Appends the result for two meshes, each of any number of closed solids. Refuses one that is open. */
void mesh_boolean(Mesh *out, const Mesh *a, const Mesh *b, BooleanKind operation);
