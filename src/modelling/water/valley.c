#include "modelling/water/valley.h"

#include "geometry/planar/planar.h"

#define VALLEY_CELL 150.0 /* metres between the points at which a river's height is settled */

static bool collect_plan(const Other *other, void *data)
{
    Face *face = other->face->form == FORM_POLYGON ? mesh_add(data, other->face) : NULL;
    if (face) {
        face->points = COPY(Vec3, face->points, face->count);
        face->ends = face->ends ? COPY(int, face->ends, face->rings) : NULL;
    }
    return false;
}

static double lowest_in_cell(Valley *valley, double column, double row)
{
    const char *key = text_printf("%.0f %.0f", column, row);
    double *lowest = dictionary_get(&valley->cells, key);
    if (lowest)
        return *lowest;
    lowest = COPY(double, &(double){INFINITY}, 1);
    dictionary_set(&valley->cells, key, lowest);
    ArenaMark mark = arena_mark(current_arena);
    Bounds cell = {{column * VALLEY_CELL, row * VALLEY_CELL, 0},
                   {(column + 1) * VALLEY_CELL, (row + 1) * VALLEY_CELL, 0}};
    Mesh water = {0}, parts = {0};
    others_search(valley->water, bounds_column(cell), collect_plan, &water);
    each_face (face, &water)
        planar_to_faces(&parts, planar_clip(planar_of_face(face, NULL), cell), NULL, face);
    each_face (part, &parts)
        *lowest = lesser(*lowest, surface_range(valley->ground, part).low);
    arena_release(current_arena, mark);
    return *lowest;
}

static Vec3 valley_node(Valley *valley, double column, double row)
{
    Vec3 node = {column * VALLEY_CELL, row * VALLEY_CELL, INFINITY};
    for (int i = 0; i < 4; i++)
        node.z = lesser(node.z, lowest_in_cell(valley, column - (i & 1), row - (i >> 1)));
    node.z = isfinite(node.z) ? node.z : surface_height(valley->ground, node);
    return node;
}

static GroundFacets valley_facets(Surface *surface, Ring over)
{
    Valley *valley = (Valley *)surface;
    Bounds box = ring_bounds(over);
    GroundFacets facets = {0};
    for (int64_t row = (int64_t)floor(box.low.y / VALLEY_CELL); (double)row * VALLEY_CELL <= box.high.y;
         row++)
        for (int64_t column = (int64_t)floor(box.low.x / VALLEY_CELL);
             (double)column * VALLEY_CELL <= box.high.x; column++) {
            poll_host();
            Vec3 nodes[4];
            for (int i = 0; i < 4; i++)
                nodes[i] = valley_node(valley, (double)(column + (i & 1)), (double)(row + (i >> 1)));
            seq_push(facets, (GroundFacet){{nodes[0], nodes[1], nodes[3]}});
            seq_push(facets, (GroundFacet){{nodes[0], nodes[3], nodes[2]}});
        }
    return facets;
}

static double valley_nearest(Surface *surface, Vec3 point)
{
    return valley_node((Valley *)surface, round(point.x / VALLEY_CELL), round(point.y / VALLEY_CELL)).z;
}

Valley valley_of(const Others *water, Surface *ground)
{
    return (Valley){{.facets = valley_facets, .nearest = valley_nearest}, water, ground};
}
