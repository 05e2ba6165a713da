/* Closes the flat openings of a surface. */
#include "geometry/box_tree.h"
#include "geometry/solid/regions.h"

/* A flat opening: its rim, and any others in the same plane, which may be holes in its lid. */
typedef struct Opening {
    Strokes rim;
    Vec3 origin, area;
} Opening;

static bool lies_in(const Opening *opening, const Solid *solid, Strokes rim)
{
    Vec3 normal = vec3_unit(opening->area, UP);
    each_item (stroke, rim)
        if (fabs(vec3_dot(vec3_sub(solid_point(solid, stroke->from), opening->origin), normal)) > 10 * SNAP)
            return false;
    return true;
}

/* The edges that lack a link, as a lid would run along them, grouped by the points that they share. */
static Opening *openings_of(const Solid *solid)
{
    const Topology *topology = solid->topology;
    const Seam *end = topology->edges + topology->edge_count;
    int *leaders = groups_apart(solid->weld.points.count);
    for (const Seam *edge = topology->edges; edge < end; edge++)
        if (edge->balance)
            group_join(leaders, edge->low, edge->high);
    Opening *openings = NEW_ZEROED(Opening, solid->weld.points.count);
    for (const Seam *edge = topology->edges; edge < end; edge++) {
        if (!edge->balance)
            continue;
        int leader = group_of(leaders, edge->low);
        Opening *opening = &openings[leader];
        Stroke stroke = edge->balance > 0 ? (Stroke){edge->high, edge->low} : (Stroke){edge->low, edge->high};
        seq_push(opening->rim, stroke);
        opening->origin = solid_point(solid, leader);
        opening->area =
            vec3_add(opening->area, vec3_cross(vec3_sub(solid_point(solid, stroke.from), opening->origin),
                                               vec3_sub(solid_point(solid, stroke.to), opening->origin)));
    }
    return openings;
}

typedef struct Taking {
    const Solid *solid;
    Opening *all, *opening;
} Taking;

static bool take_hole(int number, void *data)
{
    const Taking *taking = data;
    Opening *opening = taking->opening, *hole = &taking->all[number];
    if (hole->rim.count && vec3_dot(hole->area, opening->area) < 0 &&
        vec3_length(hole->area) < vec3_length(opening->area) && lies_in(opening, taking->solid, hole->rim)) {
        each_item (stroke, hole->rim)
            seq_push(opening->rim, *stroke);
        hole->rim.count = 0;
    }
    return false;
}

/* Gives each opening the rims in its plane that lie within its box and run the other way. */
static void take_holes(Opening *openings, int count, const Solid *solid)
{
    Bounds *places = NEW_ARRAY(Bounds, count);
    for (int i = 0; i < count; i++)
        places[i] = segment_bounds(openings[i].origin, openings[i].origin, SNAP);
    BoxTree tree = box_tree_build(places, count, false);
    for (Opening *opening = openings; opening < openings + count; opening++) {
        Bounds box = NO_BOUNDS;
        each_item (stroke, opening->rim)
            box = bounds_with(box, solid_point(solid, stroke->from));
        poll_host();
        box_tree_search(&tree, box, take_hole, &(Taking){solid, openings, opening});
    }
}

bool solid_close(Solid *solid, const Face *lid)
{
    if (solid->loose == 0)
        return true;
    Opening *openings = openings_of(solid);
    int count = 0;
    for (int i = 0; i < solid->weld.points.count; i++)
        if (openings[i].rim.count && lies_in(&openings[i], solid, openings[i].rim))
            openings[count++] = openings[i];
    take_holes(openings, count, solid);
    for (const Opening *opening = openings; opening < openings + count; opening++) {
        Facet parent = {face_piece(lid, &opening->origin, 1), NULL, lid, LOOSE};
        face_orient(&parent.face, vec3_unit(opening->area, UP));
        regions_trace(&solid->facets, solid, &parent, opening->rim);
    }
    solid_connect(solid);
    return solid->loose == 0;
}
