/*
 * The straight skeleton (Aichholzer and Aurenhammer, 1996): the ground that each edge of a polygon sweeps as
 * all of them move in step. The parts are in skeleton/.
 */
#pragma once

#include "geometry/mesh.h"

enum { MAX_SKELETON_POINTS = 100000 };

/* Numbers of nodes. */
typedef struct Loop {
    const int *nodes;
    int count;
    int edge; /* of a sweep: the polygon's point at which its edge starts */
} Loop;

typedef SEQ(Loop) Loops;

typedef struct Skeleton {
    const Face *face;
    Scope frame;
    const Vec3
        *nodes; /* x and y in the frame; z is how far the edges had moved. The face's points are first */
    int node_count;
    double depth; /* the greatest z */
    Loops sweeps;
    Loops fronts;    /* where the edges stopped */
    const int *home; /* for each front, the one that is its shell: itself, unless it is a hole */
} Skeleton;

/*
 * Moves the edges in by `reach`, which may be INFINITY, or out if it is negative. Those that start at a point
 * marked in `still`, which may be NULL, stay. False if no result passed the check that the sweeps and fronts
 * cover the polygon exactly once, as happens if it crosses itself.
 */
bool skeleton_build(Skeleton *skeleton, const Face *face, double reach, const bool *still);

/*
 * Appends a polygon for each sweep, whose `index` is its edge, and for each shell of the fronts. They rise
 * along the normal by `pitch` for each metre moved.
 */
void skeleton_raise(const Skeleton *skeleton, double pitch, Mesh *sweeps, Mesh *fronts);
