/* What stands in the way of rays, in blocks, so that only some of it need be in memory at a time. */
#pragma once

#include "analysis/rays/tracer.h"

/* How far off its surface a ray begins: past the rounding of stored models, and of Embree's floats. */
#define CLEARANCE 0.01

typedef struct Block {
    Bounds box;
    Vec3 origin;
    void *owner; /* whatever `open` needs */
} Block;

typedef struct Blocks {
    SEQ(Block) list;
    const Tracer *(*open)(const Block *block, void *data); /* good until its next call */
    void *data;
} Blocks;

/* How far the earth falls away over two distances. Air bends light, as if it were a seventh larger. */
static inline double earth_bulge(double a, double b)
{
    return a * b * (0.5 * 0.87 / 6371000);
}

/* Narrows the multiples of `direction` from `origin` that lie in the box. False if none are left. */
bool ray_within(Bounds box, Vec3 origin, Vec3 direction, double *from, double *to);

/* Puts the nearest first, since they stop the most rays. */
void blocks_order(Blocks *blocks, Vec3 near);

/* A straight line. Either end may lie on a surface. */
typedef struct SightLine {
    Vec3 from, to;
    bool blocked;
} SightLine;

/* Sets `blocked` for each that is. */
void blocks_cut(const Blocks *blocks, SightLine *lines, int count);

/* Sets each point's z to the lowest surface there that faces up, or else to `level`. Instances do not count.
 */
void blocks_settle(const Blocks *blocks, Vec3 *points, int count, double level);
