/* What the stages of a straight skeleton hand each other. */
#pragma once

#include "geometry/planar/skeleton.h"

/* An edge, or the part of one between two places where rings touch. What it will sweep is on its left. */
typedef struct Side {
    int from, to; /* points of the polygon */
    int next;     /* the side that follows */
    int edge;
    double speed;
} Side;

typedef struct Outline {
    const Vec2 *points;
    int count;
    double extent;
    SEQ(Side) sides;
} Outline;

/* Links the sides so that each corner is one wedge of the ground to be swept, even where rings touch. */
void outline_link(Outline *outline, const Face *face, bool outward, const bool *still, bool may_touch);

/* A corner's path between two events. Its half 2i runs forward, beside the side before it; 2i + 1 runs back.
 */
typedef struct Arc {
    int from, to; /* nodes */
    int after[2]; /* the half that follows each half around its sweep, or -1 */
    int ahead;    /* if the corner outlived the run, the next on its front; else -1 */
} Arc;

/* Arc i begins at the start of side i. */
typedef struct Trace {
    Vec3 *nodes;
    Arc *arcs;
    int node_count, arc_count;
} Trace;

typedef struct Trial {
    double reach;
    double noise;     /* how far each point is shaken, so that no two events coincide */
    double tolerance; /* nodes that are nearer than this are one */
    int seed;
    int64_t work; /* spent so far, by all trials */
} Trial;

/* False if the events contradicted each other. */
bool wavefront_run(Trace *trace, const Outline *outline, Trial *trial);

/* Reads the sweeps and fronts off a trace, without the traces of the noise. False if they do not close. */
bool loops_collect(Skeleton *skeleton, const Outline *outline, const Trace *trace, double tolerance);

/* Whether each sweep is simple, faces up and lies in its side's plane. Sweep i is that of side i. */
bool sweeps_are_sound(const Skeleton *skeleton, const Outline *outline, double tolerance);

/* Finds each hole's shell. False if there is none, or if fronts cross. */
bool fronts_nest(Skeleton *skeleton, double tolerance);

static inline Vec2 plan_of(Vec3 node)
{
    return (Vec2){node.x, node.y};
}

static inline Bounds segment_bounds(Vec2 a, Vec2 b)
{
    return (Bounds){{lesser(a.x, b.x), lesser(a.y, b.y), 0}, {greater(a.x, b.x), greater(a.y, b.y), 0}};
}
