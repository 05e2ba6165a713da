/* How a shape lies among others, and among boundaries, seen from above. */
#include "server/bindings/binding.h"

#include "geometry/clip.h"
#include "geometry/measure.h"
#include "geometry/planar/prepared.h"
#include "server/context/nearby.h"
#include "server/runtime/region.h"

#define TOUCH 0.001

BIND_FUNCTION(exists_any)
{
    return val_boolean(neighbours_exist(call, a[0].text));
}

/* An upright polygon is the line that it stands on. */
static const Planar *plan_of(const Face *face)
{
    Face plan = *face;
    if (face->form == FORM_POLYGON && fabs(face->normal.z) < EPSILON) {
        plan = face_piece(face, face->points, ring_end(face, 0));
        plan.form = FORM_LINE;
    }
    return planar_of_face(&plan, NULL);
}

BIND_FUNCTION(in_shape)
{
    Mesh mesh = val_mesh(a);
    const Prepared *region = region_prepared(call->run, a[1].region);
    each_face (face, &mesh)
        if (!planar_prepared_covers(region, plan_of(face)))
            return val_boolean(false);
    return val_boolean(mesh.count > 0);
}

BIND_FUNCTION(in_polygon)
{
    return bind_in_shape(call, a);
}

static Nearby overlapping(Call *call, const Mesh *mesh, const char *symbol)
{
    return nearby_faces(call, symbol, bounds_column(bounds_grown(mesh_bounds(mesh), EPSILON)));
}

static bool is_solid(const Mesh *mesh)
{
    bool up = false, down = false;
    each_face (face, mesh)
        up |= face->normal.z > EPSILON, down |= face->normal.z < -EPSILON;
    return up && down;
}

BIND_FUNCTION(is_inside)
{
    Mesh mesh = val_mesh(a), holders = {0};
    Bounds own = mesh_bounds(&mesh);
    Nearby nearby = overlapping(call, &mesh, a[1].text);
    for (int next = 0; next < nearby.count;) {
        Mesh other = nearby_next_shape(&nearby, &next);
        Bounds box = bounds_grown(mesh_bounds(&other), TOUCH);
        if (!is_solid(&other) || (box.low.z <= own.low.z && own.high.z <= box.high.z))
            mesh_append(&holders, &other);
    }
    if (holders.count == 0)
        return val_boolean(false);
    if (mesh.count == 1 && mesh.faces->form == FORM_POINT)
        each_face (holder, &holders)
            if (face_covers(holder, mesh.faces->points[0]))
                return val_boolean(true);
    const Planar *room = planar_own(GEOSBuffer_r(geos(), planar_cover(&holders, NULL), TOUCH, 1));
    each_face (face, &mesh)
        if (!planar_truth(GEOSCovers_r(geos(), room, plan_of(face))))
            return val_boolean(false);
    return val_boolean(true);
}

BIND_FUNCTION(polygon_is_inside)
{
    return bind_is_inside(call, a);
}

/* The share of `plan` that the other mesh covers. What has no area counts by its centre. */
static double share_covered(const Mesh *mesh, const Planar *plan, const Mesh *other)
{
    double area = planar_area(plan);
    if (area > EPSILON)
        return planar_area(planar_intersection(plan, planar_cover(other, NULL))) / area;
    each_face (face, other)
        if (mesh->count && face_covers(face, face_centre(mesh->faces)))
            return 1;
    return 0;
}

BIND_FUNCTION(overlap)
{
    const Mesh *mesh = &a[0].view->mesh;
    Nearby nearby = overlapping(call, mesh, a[1].text);
    Mesh others = nearby_mesh(&nearby);
    return val_measure(others.count ? share_covered(mesh, planar_cover(mesh, NULL), &others) : 0);
}

/* A face of the shape that overlaps most; of equals, the smallest there. NULL if none does. */
static const Neighbour *most_overlapping(Call *call, const Mesh *mesh, const char *symbol)
{
    Nearby nearby = overlapping(call, mesh, symbol);
    const Planar *plan = nearby.count ? planar_cover(mesh, NULL) : NULL;
    const Neighbour *best = NULL;
    double most = 0, its_area = 0;
    for (int next = 0; next < nearby.count;) {
        const Neighbour *first = &nearby.items[next];
        Mesh other = nearby_next_shape(&nearby, &next);
        double share = rounded(share_covered(mesh, plan, &other)), area = mesh_area(&other);
        if (share > most || (share == most && area < its_area))
            best = first, most = share, its_area = area;
    }
    return best;
}

BIND_FUNCTION(shape_of)
{
    const Neighbour *found = most_overlapping(call, &a[0].view->mesh, a[1].text);
    if (!found)
        refuse(FAULT_VALUE, "no %s overlaps the shape", a[1].text);
    Row *row = (Row *)neighbour_row(call->run, found);
    Shape *shape = NEW(Shape);
    *shape = (Shape){.symbol = a[1].text,
                     .row = row,
                     .iteration = (int)(found->made >> 32),
                     .mesh = mesh_of(&found->face)};

    /* Its other faces are found by widening the search to those found so far. */
    for (int known = 0; shape->mesh.count > known;) {
        known = shape->mesh.count;
        Nearby nearby = overlapping(call, &shape->mesh, a[1].text);
        shape->mesh = (Mesh){0};
        each_item (neighbour, nearby)
            if (neighbour->shape == found->shape)
                mesh_add(&shape->mesh, &neighbour->face)->origin = row ? &row->origin : NULL;
    }
    return val_shape(shape, shape->mesh);
}

/* a[3] is the polygon at hand. */
static Val field_of_overlapping(Call *call, const Val *a)
{
    Mesh mesh = a[3].null ? call->shape->mesh : mesh_of(a[3].face);
    const Neighbour *found = most_overlapping(call, &mesh, a[0].text);
    const Row *row = found ? neighbour_row(call->run, found) : NULL;
    return val_or_default(row ? row_field(row, a[1].text) : NULL, a[2]);
}

BIND_FUNCTION(attr_of_float)
{
    return field_of_overlapping(call, a);
}

BIND_FUNCTION(attr_of_text)
{
    return field_of_overlapping(call, a);
}

BIND_FUNCTION(attr_of_boolean)
{
    return field_of_overlapping(call, a);
}

/* Adds what matters of a large polygon within a box. Edges that reach the box stay whole, and so exact. */
static void add_trimmed(Mesh *out, const Face *face, const Planar *plan, Bounds box)
{
    Bounds kept = box;
    each_edge (a, b, face) {
        Bounds edge = bounds_with(bounds_with(NO_BOUNDS, face->points[a]), face->points[b]);
        if (bounds_meet(bounds_column(box), edge))
            kept = bounds_join(kept, edge);
    }
    planar_to_faces(out, planar_clip(plan, bounds_grown(kept, 1)), NULL, face);
}

/* Unions are dear, and most polygons whose boxes meet a street's or a river's do not touch it. */
static Mesh touching(const Face *face, const Nearby *nearby)
{
    enum { FEW_POINTS = 32 };
    Mesh others = {0};
    Bounds box = face_bounds(face);
    const Prepared *plan = nearby->count ? planar_prepare(planar_of_face(face, NULL)) : NULL;
    each_item (neighbour, *nearby) {
        const Face *other = &neighbour->face;
        if (other->form != FORM_POLYGON) {
            mesh_add(&others, other);
        } else if (fabs(other->normal.z) > EPSILON) {
            const Planar *cover = planar_of_face(other, NULL);
            if (!planar_prepared_intersects(plan, cover))
                continue;
            if (other->count > FEW_POINTS)
                add_trimmed(&others, other, cover, box);
            else
                mesh_add(&others, other);
        }
    }
    return others;
}

BIND_POLYGON_OP(subtract_shapes)
{
    Mesh own = mesh_of(face), rest = {0};
    Nearby nearby = face->form == FORM_POLYGON && fabs(face->normal.z) > 0.01
                        ? overlapping(call, &own, a[0].text)
                        : (Nearby){0};
    Mesh others = touching(face, &nearby);
    if (others.count == 0) {
        mesh_add(out, face);
        return;
    }
    planar_to_faces(&rest,
                    planar_difference(planar_valid(planar_of_face(face, NULL)), planar_cover(&others, NULL)),
                    NULL, face);
    Vec3 n = face->normal, origin = face->points[0];
    for (Face *piece = rest.faces; piece && piece < rest.faces + rest.count; piece++) {
        for (Vec3 *p = (Vec3 *)piece->points; p < piece->points + piece->count; p++)
            p->z = origin.z - (n.x * (p->x - origin.x) + n.y * (p->y - origin.y)) / n.z;
        if (n.z < 0)
            piece->points = face_reversed(piece).points;
    }
    mesh_append(out, &rest);
}
