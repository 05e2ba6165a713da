/* Part of the plan, as boxes that cover all that it was made of. Heights do not count. */
#pragma once

#include "geometry/box_tree.h"

#define EVERYWHERE ((Bounds){{-MAX_COORDINATE, -MAX_COORDINATE, 0}, {MAX_COORDINATE, MAX_COORDINATE, 0}})

typedef SEQ(Bounds) Boxes;

/* Empty when zeroed. Boxes that follow one another are near each other. */
typedef struct Area {
    Boxes boxes;
    BoxTree tree;
} Area;

/* Flat, and cut to EVERYWHERE. Empty stays empty. */
Bounds bounds_in_plan(Bounds bounds);

/* How far `bounds` reaches beyond `place`, in plan. */
double bounds_overhang(Bounds bounds, Bounds place);

/* Whether a box of the tree, whose boxes are flat, meets `bounds` in plan. */
bool boxes_meet(const BoxTree *tree, Bounds bounds);

/* Of those boxes, each grown by `margin`. Neighbours are joined where that adds no area to their sum. */
Area area_of(Boxes boxes, double margin);
Area area_of_box(Bounds box);
Bounds area_bounds(const Area *area);

/* At most so many boxes that cover it, each for a run of its own. */
Boxes area_coarsely(const Area *area, int most);

/* True of all that it was made of, and never of a box that leaves it. */
bool area_holds(const Area *area, Bounds bounds);
