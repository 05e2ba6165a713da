/* From a mesh to a solid: welds its points, and mends its T-junctions. */
#include "geometry/measure.h"
#include "geometry/solid/regions.h"
#include "geometry/solid/sheet.h"

/* How far snapping three points can part one from the edge between the others, in tolerances. */
#define SNAPPED_ASIDE 1.8

Solid solid_begin(int points, double tolerance)
{
    /* Neighbours on a grid with that step must stay apart, whatever their last digits. */
    return (Solid){.weld = weld_begin(points, tolerance * 0.9999), .tolerance = tolerance};
}

/* A ring that crosses itself may have no area either, but it is not a line. */
static bool is_line(const Face *face)
{
    Vec3 way = {0};
    for (int i = 1; i < face->count; i++) {
        Vec3 offset = vec3_sub(face->points[i], face->points[0]), across = vec3_cross(way, offset);
        double longer = greater(vec3_dot(way, way), vec3_dot(offset, offset));
        if (vec3_dot(across, across) > ROUNDING * ROUNDING * longer)
            return false;
        way = vec3_dot(way, way) < longer ? offset : way;
    }
    return true;
}

void solid_add(Solid *solid, const Face *polygon, const Face *source)
{
    int *numbers = NEW_ARRAY(int, polygon->count);
    bool moved = false;
    for (int i = 0; i < polygon->count; i++) {
        numbers[i] = weld_add(&solid->weld, polygon->points[i]);
        Vec3 shift = vec3_sub(solid_point(solid, numbers[i]), polygon->points[i]);
        moved |= vec3_dot(shift, shift) > 0;
    }
    Facet facet = {*polygon, numbers, source, LOOSE};
    if (moved)
        facet = facet_reshaped(solid, &facet, numbers, polygon->count, polygon->ends, polygon->rings);
    if (is_line(&facet.face))
        return;
    /* Moving vertices leaves a face's normal as it was. */
    Vec3 normal = vec3_unit(face_area_vector(polygon), polygon->normal);
    if (vec3_length(vec3_sub(normal, polygon->normal)) > 1e-9)
        face_orient(&facet.face, normal);
    regions_of_facet(&solid->facets, solid, &facet);
}

typedef struct Mending {
    const Solid *solid;
    Numbers strays; /* the ends of edges whose links do not pair up */
    double reach;
    int64_t looks_left;
    const Seam *edge;
    Halts *halts;
} Mending;

static bool look_at(int stray, void *data)
{
    Mending *mending = data;
    const Seam *edge = mending->edge;
    Halt halt = {0, mending->strays.items[stray]};
    if (halt.point != edge->low && halt.point != edge->high &&
        lies_along(solid_point(mending->solid, halt.point), solid_point(mending->solid, edge->low),
                   solid_point(mending->solid, edge->high), mending->reach, &halt.along))
        halts_add(mending->halts, halt);
    return --mending->looks_left < 0;
}

/* Gives each edge whose links do not pair up the stray corners that lie along it. False if none is left. */
static bool mend(Solid *solid, double reach, bool every_edge)
{
    enum { LOOKS_PER_EDGE = 2000 }; /* past this it is a heap of polygons, not a surface */
    const Topology *topology = solid->topology;
    Mending mending = {solid, .reach = reach, .looks_left = (int64_t)topology->edge_count * LOOKS_PER_EDGE};
    bool *stray = NEW_ZEROED(bool, solid->weld.points.count);
    for (const Seam *edge = topology->edges; edge < topology->edges + topology->edge_count; edge++)
        if (edge->balance)
            stray[edge->low] = stray[edge->high] = true;
    SEQ(Bounds) boxes = {0};
    for (int point = 0; point < solid->weld.points.count; point++)
        if (stray[point]) {
            seq_push(boxes, (Bounds){solid_point(solid, point), solid_point(solid, point)});
            seq_push(mending.strays, point);
        }
    if (boxes.count == 0)
        return false;

    BoxTree tree = box_tree_build(boxes.items, boxes.count, false);
    Halts *halts = NEW_ZEROED(Halts, topology->edge_count);
    bool any = false;
    for (int i = 0; i < topology->edge_count && mending.looks_left >= 0; i++) {
        const Seam *edge = mending.edge = &topology->edges[i];
        mending.halts = &halts[i];
        poll_host();
        if (edge->balance || every_edge)
            box_tree_search(
                &tree, segment_bounds(solid_point(solid, edge->low), solid_point(solid, edge->high), reach),
                look_at, &mending);
        any |= halts[i].count > 0;
    }
    if (any) {
        Facets mended = {0};
        for (int i = 0; i < solid->facets.count; i++) {
            Facet facet = facet_with_halts(solid, i, halts);
            regions_of_facet(&mended, solid, &facet);
        }
        solid->facets = mended;
        solid->topology = topology_of(&solid->facets);
    }
    return true;
}

/* Corners that lie right on an edge go first, so that a thin strip beside it is not mistaken for them. */
void solid_connect(Solid *solid)
{
    solid->topology = topology_of(&solid->facets);
    if (solid->facets.count > 1 && mend(solid, lesser(EPSILON, solid->tolerance), false))
        mend(solid, SNAPPED_ASIDE * solid->tolerance, false);
    solid_find_shells(solid);
}

void solid_mend_every_edge(Solid *solid)
{
    mend(solid, lesser(EPSILON, solid->tolerance), true);
    solid_find_shells(solid);
}

Solid solid_welded(const Mesh *mesh, double tolerance)
{
    int corners = 0;
    each_face (face, mesh)
        corners += face->count;
    Solid solid = solid_begin(corners / 2, tolerance);
    solid.facets = (Facets){NEW_ARRAY(Facet, mesh->count), 0, mesh->count};
    each_face (face, mesh)
        if (face->form == FORM_POLYGON)
            solid_add(&solid, face, face);
    return solid;
}

Solid solid_of(const Mesh *mesh, double tolerance)
{
    Solid solid = solid_welded(mesh, tolerance);
    solid_connect(&solid);
    return solid;
}

Solid solid_rewelded(const Solid *solids, int count)
{
    Solid all = solid_begin(32, SNAP);
    for (int i = 0; i < count; i++)
        each_item (facet, solids[i].facets)
            solid_add(&all, &facet->face, facet->source);
    solid_connect(&all);
    return all;
}

double solid_volume(const Solid *solid)
{
    double volume = 0;
    each_item (shell, solid->shells)
        volume += shell->volume;
    return volume;
}

static bool is_watertight(const Mesh *mesh, double tolerance)
{
    ArenaMark mark = arena_mark(current_arena);
    Solid solid = solid_of(mesh, tolerance);
    bool tight = true;
    for (int i = 0; i < solid.topology->edge_count; i++)
        tight &= solid.topology->edges[i].balance == 0;
    arena_release(current_arena, mark);
    return tight;
}

double enclosed_volume(const Mesh *mesh)
{
    return is_watertight(mesh, SNAP) || is_watertight(mesh, EPSILON) ? mesh_volume(mesh) : NAN;
}
