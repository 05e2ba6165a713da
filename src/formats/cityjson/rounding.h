/* Polygons on a grid of millimetres, as bodies that are still valid there. */
#pragma once

#include "geometry/mesh.h"

/* Its outer shell, and then its voids. */
typedef SEQ(Mesh) Body;

typedef struct Rounded {
    SEQ(Body) bodies;
    Mesh rest;
    bool embodied;    /* the rest are mere trimmings */
    const char *flaw; /* why it is not embodied, or why a body went to the rest */
} Rounded;

/* With `as_given`, polygons are not merged, and whatever is closed is a body. */
Rounded round_polygons(const Mesh *mesh, bool as_given, bool wants_bodies);
