/*
 * Where many edges all but meet, as at the peak of a round roof, welding pulls some corners across others.
 * The shortest edges are then collapsed, and longer ones each time, until the surface stands being welded.
 */
#include "geometry/solid/specks.h"

#include "geometry/solid/sheet.h"
#include "geometry/solid/validity.h"

#define SPECK 0.02 /* metres: a surface without shorter edges is not looked into */
#define LONGEST_COLLAPSED 0.3
enum { STURDY = 3 };

static bool has_specks(const Mesh *mesh)
{
    each_face (face, mesh)
        each_edge (a, b, face) {
            Vec3 edge = vec3_sub(face->points[b], face->points[a]);
            if (vec3_dot(edge, edge) < SPECK * SPECK)
                return true;
        }
    return false;
}

/* Whether no facet has a flaw, or has been turned over from its source. */
static bool is_sound(const Solid *solid)
{
    const Flaw *flaws = polygon_flaws(solid);
    for (int i = 0; i < solid->facets.count; i++) {
        const Facet *facet = &solid->facets.items[i];
        if (flaws[i] || vec3_dot(vec3_unit(face_area_vector(&facet->face), UP), facet->source->normal) < 0.5)
            return false;
    }
    return true;
}

/* Up to how many millimetres it stands welding. More than one leaves room for a later turn or rounding. */
static int sturdiness(const Mesh *mesh)
{
    ArenaMark mark = arena_mark(current_arena);
    int stood = 0;
    for (; stood < STURDY; stood++) {
        Solid solid = solid_welded(mesh, (stood + 1) * SNAP);
        if (!is_sound(&solid))
            break;
    }
    arena_release(current_arena, mark);
    return stood;
}

/* For each point, the middle of those that edges shorter than `length` join it to. The rim and upright faces
 * stay. */
static const Vec3 *collapsed_points(const Solid *solid, double length)
{
    const Seam *first = solid->topology->edges, *end = first + solid->topology->edge_count;
    int count = solid->weld.points.count, *leaders = groups_apart(count), *sizes = NEW_ZEROED(int, count);
    bool *fixed = NEW_ZEROED(bool, count);
    for (const Seam *edge = first; edge < end; edge++)
        if (edge->balance)
            fixed[edge->low] = fixed[edge->high] = true;
    each_item (facet, solid->facets)
        for (int i = 0; fabs(facet->face.normal.z) < EPSILON && i < facet->face.count; i++)
            fixed[facet->numbers[i]] = true;
    for (const Seam *edge = first; edge < end; edge++)
        if (!fixed[edge->low] && !fixed[edge->high] &&
            vec3_distance(solid_point(solid, edge->low), solid_point(solid, edge->high)) < length)
            group_join(leaders, edge->low, edge->high);
    Vec3 *places = COPY(Vec3, solid->weld.points.items, count);
    for (int i = 0; i < count; i++) {
        int leader = group_of(leaders, i);
        places[leader] = vec3_lerp(places[leader], solid_point(solid, i), 1.0 / ++sizes[leader]);
    }
    for (int i = 0; i < count; i++)
        places[i] = places[group_of(leaders, i)];
    return places;
}

static int rim_edges(const Topology *topology)
{
    int count = 0;
    for (int i = 0; i < topology->edge_count; i++)
        count += topology->edges[i].balance != 0;
    return count;
}

/* A polygon that this warps goes as its triangles. False if one is spoilt. */
static bool collapse(Mesh *out, const Solid *exact, double length)
{
    const Vec3 *places = collapsed_points(exact, length);
    Solid solid = solid_begin(exact->weld.points.count, EPSILON);
    each_item (facet, exact->facets) {
        Face moved = facet->face;
        Vec3 *points = NEW_ARRAY(Vec3, moved.count);
        for (int i = 0; i < moved.count; i++)
            points[i] = places[facet->numbers[i]];
        moved.points = points;
        solid_add(&solid, &moved, facet->source);
    }
    Sheets sheets = sheets_of(&solid.facets);
    solid.facets = facets_flat(&solid, &sheets, ROUNDING);
    solid_mesh(out, &solid);
    return rim_edges(topology_of(&solid.facets)) == rim_edges(exact->topology) && is_sound(&solid);
}

void collapse_specks(Mesh *mesh)
{
    int most = has_specks(mesh) ? sturdiness(mesh) : STURDY;
    if (most == STURDY)
        return;
    Solid exact = solid_of(mesh, EPSILON);
    Mesh best = {0};
    for (int doubled = 1; most < STURDY && SNAP * (1 << doubled) < LONGEST_COLLAPSED; doubled++) {
        ArenaMark mark = arena_mark(current_arena);
        Mesh plainer = {0};
        int stood = collapse(&plainer, &exact, SNAP * (1 << doubled)) ? sturdiness(&plainer) : 0;
        if (stood > most)
            most = stood, best = plainer;
        else
            arena_release(current_arena, mark);
    }
    if (best.count)
        *mesh = best;
}
