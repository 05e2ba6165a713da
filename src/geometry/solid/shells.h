/* Finds the closed solids among polygons whose corners are numbered points. */
#pragma once

#include "geometry/mesh.h"

typedef struct ShellFace {
    const int *corners; /* numbers of points */
    const int *ends;    /* where each ring's corners end */
    int rings;
    Vec3 normal;
    Color color;
    int purpose; /* for the caller; it is only carried along */
} ShellFace;

typedef SEQ(ShellFace) ShellFaces;
typedef SEQ(ShellFaces) Shells;

/*
 * Appends each connected group that is watertight, manifold along its edges and facing outward to `closed`,
 * and the other facets to `open`. Those include what is merely stuck onto a solid.
 */
void shells_find(const ShellFaces *facets, const Vec3 *points, Shells *closed, ShellFaces *open);

/* Likewise, but also closes where a corner lies on another facet's edge, by giving that edge the corner too.
 */
void shells_mend(const ShellFaces *facets, const Vec3 *points, int point_count, Shells *closed,
                 ShellFaces *open);
