#include "geometry/area.h"

Bounds bounds_in_plan(Bounds bounds)
{
    if (bounds_empty(bounds))
        return NO_BOUNDS;
    return (Bounds){{greater(bounds.low.x, -MAX_COORDINATE), greater(bounds.low.y, -MAX_COORDINATE), 0},
                    {lesser(bounds.high.x, MAX_COORDINATE), lesser(bounds.high.y, MAX_COORDINATE), 0}};
}

static bool any_box(int item, void *data)
{
    return true;
}

bool boxes_meet(const BoxTree *tree, Bounds bounds)
{
    return box_tree_search(tree, bounds_in_plan(bounds), any_box, NULL);
}

void area_add(Area *area, Bounds bounds)
{
    bounds = bounds_in_plan(bounds);
    if (bounds_empty(bounds))
        return;
    for (int i = area->count - 1; i >= 0; i--)
        if (bounds_meet(bounds_grown(bounds, area->slack), area->boxes[i])) {
            bounds = bounds_join(bounds, area->boxes[i]);
            area->boxes[i] = area->boxes[--area->count];
        }
    area->boxes[area->count++] = bounds;
    if (area->count < AREA_BOXES)
        return;
    Area full = *area;
    *area = (Area){.slack = full.slack * 1.5 + 10};
    for (int i = 0; i < full.count; i++)
        area_add(area, full.boxes[i]);
}

Area area_grown(const Area *area, double by)
{
    Area grown = {0};
    for (int i = 0; i < area->count; i++)
        area_add(&grown, bounds_grown(area->boxes[i], by));
    return grown;
}

Bounds area_bounds(const Area *area)
{
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < area->count; i++)
        bounds = bounds_join(bounds, area->boxes[i]);
    return bounds;
}

bool area_holds(const Area *area, Bounds bounds)
{
    bounds = bounds_in_plan(bounds);
    for (const Bounds *box = area->boxes; box < area->boxes + area->count; box++)
        if (box->low.x <= bounds.low.x && box->low.y <= bounds.low.y && box->high.x >= bounds.high.x &&
            box->high.y >= bounds.high.y)
            return true;
    return bounds_empty(bounds);
}
