#include "geometry/planar/limits.h"

#include "geometry/box_tree.h"

typedef struct Tangle {
    const PlanEdge *edges;
    int at_hand, crossings;
} Tangle;

static bool straddles(PlanEdge line, PlanEdge edge)
{
    return vec2_turn(line.from, line.to, edge.from) * vec2_turn(line.from, line.to, edge.to) < 0;
}

static bool count_crossing(int other, void *data)
{
    Tangle *tangle = data;
    PlanEdge a = tangle->edges[tangle->at_hand], b = tangle->edges[other];
    tangle->crossings += other > tangle->at_hand && straddles(a, b) && straddles(b, a);
    return tangle->crossings > MAX_CROSSINGS;
}

static Bounds bounds_of_edge(PlanEdge edge)
{
    Vec3 from = {edge.from.x, edge.from.y, 0};
    return bounds_with((Bounds){from, from}, (Vec3){edge.to.x, edge.to.y, 0});
}

void refuse_tangle(const PlanEdge *edges, int count)
{
    Tangle tangle = {edges};
    Bounds *boxes = NEW_ARRAY(Bounds, count);
    for (int i = 0; i < count; i++)
        boxes[i] = bounds_of_edge(edges[i]);
    BoxTree tree = box_tree_build(boxes, count, true);
    for (; tangle.at_hand < count; tangle.at_hand++) {
        poll_host();
        if (box_tree_search(&tree, boxes[tangle.at_hand], count_crossing, &tangle))
            refuse(FAULT_LIMIT, "a polygon crosses itself more than the limit of %d times", MAX_CROSSINGS);
    }
}

void refuse_long_offset(int points)
{
    if (points > MAX_OFFSET_POINTS)
        refuse(FAULT_LIMIT, "an outline of %d points passes the limit of %d; simplify it with cleanup",
               points, MAX_OFFSET_POINTS);
}
