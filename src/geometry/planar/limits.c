#include "geometry/planar/limits.h"

#include "geometry/box_tree.h"

typedef struct PlanEdge {
    Vec2 from, to;
} PlanEdge;

typedef SEQ(PlanEdge) PlanEdges;

typedef struct Tangle {
    const PlanEdge *edges;
    int most, at_hand, crossings;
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
    return tangle->crossings > tangle->most;
}

static Bounds bounds_of_edge(PlanEdge edge)
{
    Vec3 from = {edge.from.x, edge.from.y, 0};
    return bounds_with((Bounds){from, from}, (Vec3){edge.to.x, edge.to.y, 0});
}

static void add_edges(GEOSContextHandle_t geos, PlanEdges *edges, const GEOSGeometry *plan)
{
    int type = GEOSGeomTypeId_r(geos, plan), count = GEOSGetNumCoordinates_r(geos, plan);
    if (count < 2)
        return;
    if (type == GEOS_POLYGON) {
        add_edges(geos, edges, GEOSGetExteriorRing_r(geos, plan));
        for (int hole = 0; hole < GEOSGetNumInteriorRings_r(geos, plan); hole++)
            add_edges(geos, edges, GEOSGetInteriorRingN_r(geos, plan, hole));
    } else if (type == GEOS_LINESTRING || type == GEOS_LINEARRING) {
        Vec2 *corners = NEW_ARRAY(Vec2, count);
        GEOSCoordSeq_copyToBuffer_r(geos, GEOSGeom_getCoordSeq_r(geos, plan), &corners->x, false, false);
        for (int i = 1; i < count; i++)
            seq_push(*edges, (PlanEdge){corners[i - 1], corners[i]});
    } else {
        for (int i = 0; i < GEOSGetNumGeometries_r(geos, plan); i++)
            add_edges(geos, edges, GEOSGetGeometryN_r(geos, plan, i));
    }
}

static bool is_tangled(GEOSContextHandle_t geos, const GEOSGeometry *const *parts, int count, int most,
                       int more_an_edge)
{
    ArenaMark mark = arena_mark(current_arena);
    PlanEdges edges = {0};
    for (int i = 0; i < count; i++)
        add_edges(geos, &edges, parts[i]);
    Tangle tangle = {edges.items, (int)lesser(most + (double)more_an_edge * edges.count, 1e9)};
    Bounds *boxes = NEW_ARRAY(Bounds, edges.count);
    for (int i = 0; i < edges.count; i++)
        boxes[i] = bounds_of_edge(edges.items[i]);
    BoxTree tree = box_tree_build(boxes, edges.count, count <= 2);
    bool tangled = false;
    for (; tangle.at_hand < edges.count && !tangled; tangle.at_hand++) {
        poll_host();
        tangled = box_tree_search(&tree, boxes[tangle.at_hand], count_crossing, &tangle);
    }
    arena_release(current_arena, mark);
    return tangled;
}

void refuse_tangle(GEOSContextHandle_t geos, const GEOSGeometry *region)
{
    double points = GEOSGetNumCoordinates_r(geos, region);
    if (points * points / 2 >= MAX_CROSSINGS && is_tangled(geos, &region, 1, MAX_CROSSINGS, 0))
        refuse(FAULT_LIMIT, "a polygon crosses itself more than the limit of %d times", MAX_CROSSINGS);
}

void refuse_large_overlay(GEOSContextHandle_t geos, const GEOSGeometry *const *parts, int count, int points)
{
    enum { FEW_POINTS = 800, CROSSINGS = 150000, FOR_EACH_EDGE = 2 };
    if (count > 1 && points > FEW_POINTS && is_tangled(geos, parts, count, CROSSINGS, FOR_EACH_EDGE))
        refuse(FAULT_LIMIT, "outlines cross each other more than the limit of %d times, and %d for each edge",
               CROSSINGS, FOR_EACH_EDGE);
}

void refuse_long_offset(int points)
{
    if (points > MAX_OFFSET_POINTS)
        refuse(FAULT_LIMIT, "an outline of %d points passes the limit of %d; simplify it with cleanup",
               points, MAX_OFFSET_POINTS);
}
