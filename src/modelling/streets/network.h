/* Streets as a graph, which is fetched as far as it is walked. Lines join where they share a point. */
#pragma once

#include "base/dictionary.h"
#include "geometry/others.h"
#include "modelling/streets/rank.h"

enum { MAX_NETWORK_NODES = 200000, SMOOTHINGS = 6, LIFTINGS = 2 };

typedef struct Link {
    struct Node *to;
    double length;
    Rank rank;
    int level; /* above 0 a bridge, and below 0 a tunnel */
} Link;

/* A point of the map, or one of those that part a longer stretch. */
typedef struct Node {
    Vec3 at;
    SEQ(Link) links; /* in a repeatable order, once it is explored */
    bool explored;
    Rank rank; /* the first among its links */
    int level; /* of the bridge or tunnel that holds it; 0 if it is on the ground, as their ends are */

    /* The rest is grade.c's. Heights are NaN until they are known. */
    double smooth[SMOOTHINGS + 1], rest;
    double lift[LIFTINGS + 1], sink;
    double cost; /* from where the walk of that number began */
    int walk;
    signed char junction[RANKS]; /* whether one is near: 1 or -1, and 0 until it is known */
    bool sunk, graded;           /* whether its ramp down is made, and whether it is on the line at hand */
} Node;

typedef SEQ(Node *) Nodes;

typedef struct Network {
    const Others *lines;      /* for each rank; a line's z is its level */
    Dictionary nodes, chains; /* by the map's points, and by its edges */
    int count;
} Network;

Node *node_at(Network *network, Vec3 at);

/* Returns the node, with all its links. */
Node *node_explored(Network *network, Node *node);

/* From one point of a line to its next, both included. */
Nodes nodes_between(Network *network, Vec3 from, Vec3 to);

typedef struct Stretch {
    Vec3 from, to;
    Rank rank;
    int level;
    bool first, last; /* of its line */
} Stretch;

typedef SEQ(Stretch) Stretches;

/* Appends the lines' edges of one rank that meet a box, whose z is in levels. In no promised order. */
void stretches_within(Stretches *stretches, const Network *network, Rank rank, Bounds box);
