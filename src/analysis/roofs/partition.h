/*
 * An outline cut into convex cells, which share their points. It begins as triangles. Their diagonals are no
 * borders, so cells that only those part make one region.
 */
#pragma once

#include "analysis/roofs/borders.h"

enum { DIAGONAL = -1, OUTSIDE = -1 };

/* Half of an edge, with its cell to the left. The other half of edge e is e ^ 1. */
typedef struct CellEdge {
    int from, next;
    int cell; /* or OUTSIDE, where `next` means nothing */
    int line; /* the outline's point at which its edge starts; or a higher number for a border; or DIAGONAL */
} CellEdge;

typedef struct Cell {
    int edge;
    int *samples, count;
    int region;
} Cell;

typedef struct Partition {
    SEQ(Vec2) points; /* the outline's are first */
    SEQ(CellEdge) edges;
    SEQ(Cell) cells;
    int regions;
    double same_height; /* heights at a point that differ by less are one */
} Partition;

/* A border that passes within `snap` of a point goes through it. */
Partition partition_make(const Face *outline, const Samples *samples, const Borders *borders, double snap);

static inline Vec2 edge_start(const Partition *partition, int edge)
{
    return partition->points.items[partition->edges.items[edge].from];
}

static inline int edge_region(const Partition *partition, int edge)
{
    int cell = partition->edges.items[edge].cell;
    return cell == OUTSIDE ? OUTSIDE : partition->cells.items[cell].region;
}
