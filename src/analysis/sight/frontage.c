#include "analysis/sight/frontage.h"

#include "geometry/box_tree.h"
#include "analysis/sight/sight.h"

/* An edge that much further from a street than the nearest sees it across a neighbour's land. */
#define STREET_SLACK 5.0

enum { FEW_POINTS = 32 };

typedef struct Outlook {
    Mesh streets;
    Vec3 from, to;
    double reach, distance;
} Outlook;

/* So that each of very many edges looks only at what is near it. */
static Mesh in_small_pieces(const Mesh *streets)
{
    Mesh pieces = {0};
    each_face (street, streets)
        if (street->count <= FEW_POINTS) {
            mesh_add(&pieces, street);
        } else if (street->form == FORM_LINE) {
            for (int i = 0; i + 1 < street->count; i++)
                mesh_add(&pieces,
                         &(Face){.points = street->points + i, .count = 2, .rings = 1, .form = FORM_LINE});
        } else {
            Rings parts = convex_parts(street);
            each_item (part, parts)
                mesh_add(&pieces, &(Face){.points = part->points, .count = part->count, .rings = 1});
        }
    return pieces;
}

static bool look_at(int number, void *data)
{
    Outlook *outlook = data;
    outlook->distance =
        lesser(outlook->distance, plan_distance_ahead(outlook->from, outlook->to,
                                                      &outlook->streets.faces[number], outlook->reach));
    return false;
}

static double *distances_ahead(const Face *face, const Mesh *streets, double reach)
{
    Outlook outlook = {face->count > FEW_POINTS ? in_small_pieces(streets) : *streets, .reach = reach};
    Bounds *boxes = NEW_ARRAY(Bounds, outlook.streets.count);
    for (int i = 0; i < outlook.streets.count; i++)
        boxes[i] = face_bounds(&outlook.streets.faces[i]);
    BoxTree tree = box_tree_build(boxes, outlook.streets.count, false);
    double *distances = NEW_ARRAY(double, face->count);
    const Vec3 *p = face->points;
    each_edge (a, b, face) {
        /* The ends of a side edge are near the street too, so only the middle half looks. */
        outlook.from = vec3_lerp(p[a], p[b], 0.25), outlook.to = vec3_lerp(p[a], p[b], 0.75);
        outlook.distance = INFINITY;
        Vec3 ahead = vec3_scale(vec3_unit(vec3_cross(vec3_sub(p[b], p[a]), UP), EAST), reach);
        Vec3 view[] = {outlook.from, outlook.to, vec3_add(outlook.to, ahead), vec3_add(outlook.from, ahead)};
        poll_host();
        box_tree_search(&tree, bounds_column(bounds_grown(ring_bounds((Ring){view, 4}), 1)), look_at,
                        &outlook);
        distances[a] = outlook.distance;
    }
    return distances;
}

Face face_fronting(const Face *face, const Mesh *streets, double reach, bool *on_street)
{
    const double *distances = distances_ahead(face, streets, reach);
    double nearest = INFINITY, longest = 0;
    for (int i = 0; i < face->count; i++)
        nearest = lesser(nearest, distances[i]);
    Face turned = *face;
    const Vec3 *p = face->points;
    each_edge (a, b, face) {
        Vec3 edge = {p[b].x - p[a].x, p[b].y - p[a].y, 0};
        on_street[a] = isfinite(distances[a]) && distances[a] <= nearest + STREET_SLACK + EPSILON;
        if (on_street[a] && vec3_length(edge) > longest + EPSILON)
            longest = vec3_length(edge), turned.x = vec3_unit(edge, face->x);
    }
    return turned;
}
