/* Cracks that grow towards attractors on a jittered grid: space colonisation (Runions et al., 2005). */
#pragma once

#include "modelling/cracks/graph.h"

enum { MAX_CRACK_GRID = 64, MAX_CRACK_ITERATIONS = 1000, MAX_CRACK_NODES = 30000 };

/* Distances are shares of the polygon's longer side. */
typedef struct CrackStyle {
    double kill_distance; /* an attractor dies once a crack is this near */
    double radius;        /* it draws only cracks within this */
    double step;
    double growth; /* how much descendants widen a crack */
    int iterations;
    int rows, columns; /* of attractors, on a square */
    bool rings;        /* joins the tips of an iteration around the origin */
    bool islands;      /* joins each last tip to the nearest crack ahead */
    int spokes;        /* how many cracks leave the origin */
    double outward;    /* how strongly they keep heading away from it */
    double crossing;   /* with islands: the chance of a link that leaves a crack at a right angle */
} CrackStyle;

/* cracks.c: mud, concrete or glass. */
CrackStyle crack_preset(const char *name);

typedef struct Cracks {
    CrackGraph *graph;
    SEQ(Vec2) attractors;
    int *descendants; /* of each node */
} Cracks;

/* In a frame whose longer side is 1. */
Cracks cracks_grow(const CrackStyle *style, Vec2 size, Vec2 origin, uint64_t seed);

typedef struct CrackLine {
    Vec3 ends[2];
    const char *kind; /* branch, ring or link; or attractor, whose ends are the same */
    double width;     /* 1 at a tip */
} CrackLine;

typedef SEQ(CrackLine) CrackLines;

/* crack_face.c: the cracks in a polygon. They start at `origin`, or near its centre if that is NULL. */
CrackLines crack_lines(const Face *face, const CrackStyle *style, const Vec3 *origin, uint64_t seed);

/* Appends pieces tagged Fragment that cover the polygon exactly. Cracks always close into islands here. */
void crack_face(Mesh *out, const Face *face, CrackStyle style, const Vec3 *origin, uint64_t seed,
                const char *rule);
