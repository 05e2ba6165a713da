/* A packed R-tree (Kamel and Faloutsos, 1993): built once, then searched. */
#pragma once

#include "base/arena.h"
#include "geometry/vec.h"

typedef struct BoxTree {
    const Bounds *levels[12]; /* the items' boxes, then one for each eight of the level below */
    int counts[12], height;
    const int *order; /* the items' numbers; NULL if they are as given */
} BoxTree;

/* With `in_order`, neighbours in `boxes` are already near each other, and the array is kept, not copied. */
BoxTree box_tree_build(const Bounds *boxes, int count, bool in_order);

/* Visits each item whose box meets `bounds`, until `visit` returns true. Returns whether it did. */
bool box_tree_search(const BoxTree *tree, Bounds bounds, bool (*visit)(int item, void *data), void *data);

/*
 * The least of `distance` over the items, if that is under `limit`, or else `limit`. An item's distance is
 * never less than that of its box from `point` in plan. Every item that could be as near is asked.
 */
double box_tree_nearest(const BoxTree *tree, Vec3 point, double limit,
                        double (*distance)(int item, void *data), void *data);
