/* Finds the closed solids among polygons whose corners are numbered points. */
#pragma once

#include "kernel/mesh.h"

typedef struct Facet {
    const int *corners; /* numbers of points */
    const int *ends;    /* where each ring's corners end */
    int rings;
    Vec3 normal;
    Color color;
} Facet;

typedef SEQ(Facet) Facets;
typedef SEQ(Facets) Shells;

/*
 * Appends each connected group that is watertight, manifold along its edges and facing outward to `closed`,
 * and the other facets to `open`.
 */
void shells_find(const Facets *facets, const Vec3 *points, Shells *closed, Facets *open);
