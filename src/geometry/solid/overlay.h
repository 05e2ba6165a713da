/* Cuts two surfaces along each other, and tells where each piece lies with respect to the other surface. */
#pragma once

#include "geometry/solid/topology.h"

typedef enum Lying {
    LYING_OUTSIDE = 1,
    LYING_INSIDE = 2,
    LYING_ALONG = 4,  /* on the other surface, facing the same way */
    LYING_AGAINST = 8 /* on it, back to back */
} Lying;

typedef struct Overlay {
    Solid solid;   /* the pieces, the first surface's before the second's. It has no topology */
    int second;    /* where the second's begin */
    Lying *lyings; /* inside and outside mean something only if the other surface is closed */
} Overlay;

/* Whatever comes within `tolerance` of something else is taken to meet it. With no second surface, the first
 * is cut where it lies on itself. */
Overlay overlay_of(const Facets *first, const Facets *second, double tolerance);
