/* Cracks as a plane graph in a frame. A crack that meets another ends there, so none cross. */
#pragma once

#include "geometry/mesh.h"

enum { NO_NODE = -1, GRAPH_GRID = 32 };

typedef enum CrackKind { CRACK_FRAME, CRACK_BRANCH, CRACK_RING, CRACK_LINK } CrackKind;

typedef struct CrackNode {
    Vec2 at;
    int parent; /* the node it grew from */
    int way;    /* one of the ways that leave it */
} CrackNode;

/* Half an edge; way ^ 1 is the other half. */
typedef struct CrackWay {
    int from;
    int next;  /* anticlockwise around `from` */
    int owner; /* the node whose growth made it, or NO_NODE */
    CrackKind kind;
} CrackWay;

typedef struct CrackGraph {
    Vec2 size;
    SEQ(CrackNode) nodes;
    SEQ(CrackWay) ways;
    SEQ(int) cells[GRAPH_GRID][GRAPH_GRID]; /* the edges that may pass through each */
    bool meets_frame;
} CrackGraph;

/* A frame from (0, 0) to `size`, whose longer side is 1. */
CrackGraph *graph_new(Vec2 size);

int graph_add_node(CrackGraph *graph, Vec2 at, int parent);

/*
 * Runs a crack from a node towards `target`, which may be a node's place. Returns the new node at `target`,
 * or NO_NODE if the crack met something first or would have doubled one that is there.
 */
int graph_run(CrackGraph *graph, int from, Vec2 target, CrackKind kind);

static inline Vec2 way_start(const CrackGraph *graph, int way)
{
    return graph->nodes.items[graph->ways.items[way].from].at;
}

/* The way after `way` around the piece on its right. */
static inline int way_after(const CrackGraph *graph, int way)
{
    return graph->ways.items[way ^ 1].next;
}
