/* Part of the plan, as a few boxes that cover all that was added. Heights do not count. */
#pragma once

#include "geometry/box_tree.h"

#define EVERYWHERE ((Bounds){{-MAX_COORDINATE, -MAX_COORDINATE, 0}, {MAX_COORDINATE, MAX_COORDINATE, 0}})

typedef SEQ(Bounds) Boxes;

enum { AREA_BOXES = 64 };

/* Empty when zeroed. */
typedef struct Area {
    int count;
    double slack; /* boxes nearer than this are joined; it grows to keep them few */
    Bounds boxes[AREA_BOXES];
} Area;

/* Flat, and cut to EVERYWHERE. Empty stays empty. */
Bounds bounds_in_plan(Bounds bounds);

/* Whether a box of the tree, whose boxes are flat, meets `bounds` in plan. */
bool boxes_meet(const BoxTree *tree, Bounds bounds);

void area_add(Area *area, Bounds bounds);
Area area_grown(const Area *area, double by);
Bounds area_bounds(const Area *area);

/* True of all that was added, and never of a box that leaves the area. */
bool area_holds(const Area *area, Bounds bounds);
