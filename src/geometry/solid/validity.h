/* Whether a solid is valid by ISO 19107, with the error codes of val3dity (Ledoux, 2018). */
#pragma once

#include "geometry/solid/solid.h"

/* Its defaults: how far a point may lie from its polygon's plane, and two parts of it turn from each other.
 */
#define MOST_WARP 0.01
#define MOST_FOLD_DEGREES 20

typedef enum Flaw {
    FLAW_NONE = 0,
    FLAW_RING_SELF_INTERSECTION = 104,
    FLAW_INTERSECTION_RINGS = 201,
    FLAW_NON_PLANAR = 203,
    FLAW_FOLDED = 204,
    FLAW_POLYGON_DISCONNECTED = 205,
    FLAW_INNER_RING_OUTSIDE = 206,
    FLAW_INNER_RINGS_NESTED = 207,
    FLAW_RINGS_SAME_WAY = 208,
    FLAW_TOO_FEW_POLYGONS = 301,
    FLAW_NOT_CLOSED = 302,
    FLAW_NON_MANIFOLD = 303,
    FLAW_SELF_INTERSECTION = 306,
    FLAW_POLYGON_WRONG_WAY = 307,
    FLAW_INTERSECTION_SHELLS = 401,
    FLAW_INNER_SHELL_OUTSIDE = 403,
    FLAW_SHELL_WRONG_WAY = 405,
    FLAW_INTERSECTION_SOLIDS = 501
} Flaw;

typedef struct Verdict {
    Flaw flaw;
    Vec3 from, to; /* where: along an edge, or twice the same point */
} Verdict;

/* The first flaw found. Several solids are valid together if they touch at most. */
Verdict solid_check(const Solid *solid);

/* For each facet, what is wrong with it as a polygon. */
Flaw *polygon_flaws(const Solid *solid);

/* As `302 SHELL_NOT_CLOSED: the surface is open at (x y z)`. NULL if there is no flaw. */
const char *verdict_text(Verdict verdict);
