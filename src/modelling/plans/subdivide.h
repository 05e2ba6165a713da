/* Blocks into lots, by halving oriented boxes (Vanegas and others, 2012). */
#pragma once

#include "geometry/mesh.h"

typedef struct Subdivision {
    double area;         /* the most that a lot may have */
    double width;        /* no cut is made nearer than this to the end of what it cuts */
    double irregularity; /* from 0 to 1 */
    uint64_t chance;
} Subdivision;

/* Lots are tagged Lot, and Inner too if they miss the polygon's outline. The others' fronts are on it. */
void subdivide(Mesh *out, const Face *face, Subdivision subdivision, const char *rule);
