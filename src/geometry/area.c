#include "geometry/area.h"

Bounds bounds_in_plan(Bounds bounds)
{
    if (bounds_empty(bounds))
        return NO_BOUNDS;
    return (Bounds){{greater(bounds.low.x, -MAX_COORDINATE), greater(bounds.low.y, -MAX_COORDINATE), 0},
                    {lesser(bounds.high.x, MAX_COORDINATE), lesser(bounds.high.y, MAX_COORDINATE), 0}};
}

double bounds_overhang(Bounds bounds, Bounds place)
{
    if (bounds_empty(bounds))
        return 0;
    return greater(greater(place.low.x - bounds.low.x, bounds.high.x - place.high.x),
                   greater(place.low.y - bounds.low.y, bounds.high.y - place.high.y));
}

static bool any_box(int item, void *data)
{
    return true;
}

bool boxes_meet(const BoxTree *tree, Bounds bounds)
{
    return box_tree_search(tree, bounds_in_plan(bounds), any_box, NULL);
}

static double plan_size(Bounds box)
{
    return (box.high.x - box.low.x) * (box.high.y - box.low.y);
}

static Boxes joined(Boxes boxes)
{
    BoxTree tree = box_tree_build(boxes.items, boxes.count, false);
    Boxes kept = {0};
    for (int i = 0; i < boxes.count; i++) {
        Bounds box = tree.levels[0][i];
        while (kept.count) {
            Bounds last = kept.items[kept.count - 1], both = bounds_join(last, box);
            if (plan_size(both) > plan_size(last) + plan_size(box) || !bounds_meet(last, box))
                break;
            box = both;
            kept.count--;
        }
        seq_push(kept, box);
    }
    return kept;
}

Area area_of(Boxes boxes, double margin)
{
    Boxes grown = {0};
    each_item (box, boxes)
        if (!bounds_empty(bounds_in_plan(*box)))
            seq_push(grown, bounds_in_plan(bounds_grown(*box, margin)));
    grown = joined(joined(grown));
    return (Area){grown, box_tree_build(grown.items, grown.count, true)};
}

Area area_of_box(Bounds box)
{
    return area_of((Boxes){&box, 1, 0}, 0);
}

Bounds area_bounds(const Area *area)
{
    return area->boxes.count ? *area_coarsely(area, 1).items : NO_BOUNDS;
}

Boxes area_coarsely(const Area *area, int most)
{
    int run = (area->boxes.count + most - 1) / most;
    Boxes coarse = {0};
    for (int i = 0; i < area->boxes.count; i++) {
        if (i % run == 0)
            seq_push(coarse, NO_BOUNDS);
        coarse.items[coarse.count - 1] = bounds_join(coarse.items[coarse.count - 1], area->boxes.items[i]);
    }
    return coarse;
}

typedef struct Overlap {
    const Area *area;
    Bounds wanted, best; /* the part of `wanted` that one box covers */
    double size;
} Overlap;

static bool note_overlap(int item, void *data)
{
    Overlap *overlap = data;
    Bounds a = overlap->wanted, b = overlap->area->boxes.items[item];
    Bounds part = {{greater(a.low.x, b.low.x), greater(a.low.y, b.low.y), 0},
                   {lesser(a.high.x, b.high.x), lesser(a.high.y, b.high.y), 0}};
    double size = (part.high.x - part.low.x + EPSILON) * (part.high.y - part.low.y + EPSILON);
    if (size > overlap->size)
        overlap->best = part, overlap->size = size;
    return part.low.x == a.low.x && part.low.y == a.low.y && part.high.x == a.high.x &&
           part.high.y == a.high.y;
}

/* Takes away the box that covers most, and asks again of the four strips around that. */
static bool holds(const Area *area, Bounds bounds, int *tries)
{
    Overlap overlap = {area, bounds};
    if (box_tree_search(&area->tree, bounds, note_overlap, &overlap))
        return true;
    if (overlap.size == 0 || --*tries < 0)
        return false;
    Vec3 low = bounds.low, high = bounds.high, from = overlap.best.low, to = overlap.best.high;
    return (from.x == low.x || holds(area, (Bounds){low, {from.x, high.y, 0}}, tries)) &&
           (to.x == high.x || holds(area, (Bounds){{to.x, low.y, 0}, high}, tries)) &&
           (from.y == low.y || holds(area, (Bounds){{from.x, low.y, 0}, {to.x, from.y, 0}}, tries)) &&
           (to.y == high.y || holds(area, (Bounds){{from.x, to.y, 0}, {to.x, high.y, 0}}, tries));
}

bool area_holds(const Area *area, Bounds bounds)
{
    enum { TRIES = 64 };
    bounds = bounds_in_plan(bounds);
    return bounds_empty(bounds) || holds(area, bounds, &(int){TRIES});
}
