#include "geometry/planar/limits.h"

#include "geometry/box_tree.h"

typedef struct Edge {
    Vec2 from, to;
} Edge;

typedef struct Tangle {
    SEQ(Edge) edges;
    int at_hand, crossings;
} Tangle;

static bool straddles(Edge line, Edge edge)
{
    return vec2_turn(line.from, line.to, edge.from) * vec2_turn(line.from, line.to, edge.to) < 0;
}

static bool count_crossing(int other, void *data)
{
    Tangle *tangle = data;
    Edge a = tangle->edges.items[tangle->at_hand], b = tangle->edges.items[other];
    tangle->crossings += other > tangle->at_hand && straddles(a, b) && straddles(b, a);
    return tangle->crossings > MAX_CROSSINGS;
}

static void add_ring(Tangle *tangle, const Planar *ring)
{
    int count = GEOSGetNumCoordinates_r(geos(), ring);
    Vec2 *points = NEW_ARRAY(Vec2, count);
    GEOSCoordSeq_copyToBuffer_r(geos(), GEOSGeom_getCoordSeq_r(geos(), ring), &points->x, false, false);
    for (int i = 1; i < count; i++)
        seq_push(tangle->edges, (Edge){points[i - 1], points[i]});
}

static Bounds bounds_of_edge(Edge edge)
{
    Vec3 from = {edge.from.x, edge.from.y, 0};
    return bounds_with((Bounds){from, from}, (Vec3){edge.to.x, edge.to.y, 0});
}

void refuse_tangle(const Planar *region)
{
    double points = GEOSGetNumCoordinates_r(geos(), region);
    if (GEOSGeomTypeId_r(geos(), region) != GEOS_POLYGON || points * points / 2 < MAX_CROSSINGS)
        return;
    Tangle tangle = {0};
    add_ring(&tangle, GEOSGetExteriorRing_r(geos(), region));
    for (int hole = 0; hole < GEOSGetNumInteriorRings_r(geos(), region); hole++)
        add_ring(&tangle, GEOSGetInteriorRingN_r(geos(), region, hole));
    Bounds *boxes = NEW_ARRAY(Bounds, tangle.edges.count);
    for (int i = 0; i < tangle.edges.count; i++)
        boxes[i] = bounds_of_edge(tangle.edges.items[i]);
    BoxTree tree = box_tree_build(boxes, tangle.edges.count, true);
    for (; tangle.at_hand < tangle.edges.count; tangle.at_hand++) {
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
