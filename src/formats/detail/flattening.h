/* What facades.c, which finds a mesh's facades, shares with overlays.c, which draws each anew. */
#pragma once

#include "formats/detail/detail.h"
#include "geometry/box_tree.h"

#define SLACK 0.01

/* Of the depth, how far an overlay stands before its wall: enough for a depth buffer, from afar. */
#define LIFT 0.2

enum { MAX_CORNERS = 16 };

typedef SEQ(int) Numbers;

typedef struct Flattening {
    const Mesh *mesh;
    double depth, error;
    Overlays overlays;
    Bounds *boxes;
    BoxTree tree;
    int *next;
    enum { FREE, DETAIL, WALL, TAKEN } * fates; /* a WALL could not be flattened, and is no other's detail */
    double *reaches;                            /* how far a DETAIL lies from its facade */
    Mesh out, laid;                             /* the second has the overlays */

    /* Of the facade at hand. Its frame has x along it, y up and z out. */
    Scope frame;
    Vec2 *hull;
    Vec3 sides[MAX_CORNERS]; /* the equation of each of its sides */
    int corners;
    Numbers surface, details; /* what makes up its area, and what else may go */
} Flattening;

static inline bool is_flat_wall(const Face *face)
{
    return face->form == FORM_POLYGON && fabs(face->normal.z) < 1e-4 &&
           !(face->corners && (face->corners->colors || face->corners->normals));
}

static inline Vec3 on_facade(const Flattening *work, Vec3 point)
{
    return scope_to_local(&work->frame, point);
}

/* How far within the hull a point lies; negative outside. */
static inline double inset(const Flattening *work, Vec3 point)
{
    double least = INFINITY;
    for (const Vec3 *side = work->sides; side < work->sides + work->corners; side++)
        least = lesser(least, side->x * point.x + side->y * point.y + side->z);
    return least;
}

/* Adds the facade at hand, of that area, and its overlays. `areas` are those of its surface's faces. */
void facade_add(Flattening *work, const double *areas, double area);
