/* Union, difference and intersection of solids. Faces stay polygons, and keep all that they carry. */
#pragma once

#include "geometry/solid/overlay.h"

typedef enum BooleanKind { BOOLEAN_UNION, BOOLEAN_DIFFERENCE, BOOLEAN_INTERSECTION } BooleanKind;

/*
 * Of two solids whose shells do not overlap their own. The result is empty or valid, or else it refuses with
 * the reason. Where faces coincide, the first solid's stay.
 */
Solid solid_boolean(const Solid *a, const Solid *b, BooleanKind operation);

/* The union of all the solids' shells, which may overlap. Loose facets are left out. A shell that meets no
 * other goes unchecked. */
Solid solids_united(const Solid *solids, int count);

/* Removes what lies back to back, if that leaves a valid solid. Returns whether it did. */
bool solid_drop_fins(Solid *solid);

/* The solid if it is valid, or else as a boolean would mend it. It refuses likewise. */
Solid solid_valid(Solid solid);

/* The pieces of any surface that have one of those lyings with respect to a closed one. */
Solid surface_clipped(const Solid *surface, const Solid *solid, int lyings);

/* The union of closed meshes, and of the solids that the open ones make together. Refuses what is left open.
 */
Solid meshes_united(const Mesh *meshes, int count);
