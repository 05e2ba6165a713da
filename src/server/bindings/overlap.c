/* How a shape lies among others, and among boundaries, and which of two keeps a place that they share. */
#include "server/bindings/binding.h"

#include "analysis/distance/typical.h"
#include "analysis/overlap/overlap.h"
#include "analysis/overlap/walls.h"
#include "geometry/measure.h"
#include "modelling/plans/subtract.h"
#include "modelling/solids/inside.h"
#include "server/bindings/reach.h"
#include "server/context/nearby.h"
#include "server/context/others.h"
#include "server/runtime/region.h"

#define LEVEL 0.01 /* metres: heights that differ by less are the same */

BIND_FUNCTION(in_shape)
{
    Mesh mesh = val_mesh(a);
    return val_boolean(lies_in_region(&mesh, region_prepared(call->run, a[1].region)));
}

BIND_FUNCTION(in_polygon)
{
    return bind_in_shape(call, a);
}

static Nearby overlapping(Call *call, const Mesh *mesh, const char *symbol)
{
    return nearby_faces(call, symbol, bounds_column(bounds_grown(mesh_bounds(mesh), EPSILON)));
}

BIND_FUNCTION(is_inside)
{
    Mesh mesh = val_mesh(a), holders = {0};
    Wholes others = nearby_wholes(call, a[1].text, bounds_grown(mesh_bounds(&mesh), EPSILON));
    for (int i = 0; i < others.count && mesh.count; i++)
        if (!take_enclosed(&mesh, &others.meshes[i]))
            mesh_append(&holders, &others.meshes[i]);
        else if (mesh.count == 0)
            return val_boolean(true);
    return val_boolean(lies_within(&mesh, &holders));
}

BIND_FUNCTION(polygon_is_inside)
{
    return bind_is_inside(call, a);
}

BIND_FUNCTION(overlap)
{
    const Mesh *mesh = &a[0].view->mesh;
    Nearby nearby = overlapping(call, mesh, a[1].text);
    Mesh others = nearby_mesh(&nearby);
    return val_measure(others.count ? share_covered(mesh, planar_cover(mesh, NULL), &others) : 0);
}

BIND_FUNCTION(built_share)
{
    Nearby nearby = nearby_faces(call, a[1].text, bounds_column(face_bounds(a[0].face)));
    Mesh others = nearby_mesh(&nearby);
    return val_measure(share_sampled(a[0].face, &others));
}

BIND_FUNCTION(intrudes)
{
    Others others = others_of(call, a[1].text);
    return val_boolean(intrudes(&a[0].view->mesh, &others));
}

BIND_FUNCTION(shared_wall)
{
    const Mesh *mesh = &a[0].view->mesh;
    Nearby nearby =
        nearby_faces(call, a[1].text, bounds_column(bounds_grown(mesh_bounds(mesh), a[2].number)));
    Mesh others = nearby_mesh(&nearby);
    return val_measure(
        fmod(rounded(shared_wall_direction(mesh, &others, a[2].number) - call_true_north(call)) + 720, 360));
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

/* Of that one face. */
static Shape *shape_found(const Call *call, const char *symbol, const Neighbour *found)
{
    Shape *shape = NEW(Shape);
    *shape = (Shape){.symbol = symbol,
                     .row = (Row *)neighbour_row(call->run, found),
                     .iteration = (int)(found->made >> 32)};
    mesh_add(&shape->mesh, &found->face)->origin = shape->row ? &shape->row->origin : NULL;
    return shape;
}

BIND_FUNCTION(typical)
{
    Others others = others_of(call, a[1].text);
    Likeness typical = typical_among(&a[0].view->mesh, &others, reach_of(&a[2]));
    Nearby nearby =
        bounds_empty(typical.bounds) ? (Nearby){0} : nearby_faces(call, a[1].text, typical.bounds);
    each_item (found, nearby)
        if (found->shape == typical.shape) {
            const Shape *shape = shape_found(call, a[1].text, found);
            return val_shape(shape, shape->mesh);
        }
    return NULL_VAL;
}

BIND_FUNCTION(shape_of)
{
    const Neighbour *found = most_overlapping(call, &a[0].view->mesh, a[1].text);
    if (!found)
        refuse(FAULT_VALUE, "no %s overlaps the shape", a[1].text);
    Shape *shape = shape_found(call, a[1].text, found);
    Row *row = shape->row;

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

BIND_POLYGON_OP(subtract_shapes)
{
    Mesh own = mesh_of(face);
    Nearby nearby = face->form == FORM_POLYGON && fabs(face->normal.z) > 0.01
                        ? overlapping(call, &own, a[0].text)
                        : (Nearby){0};
    Mesh others = nearby_mesh(&nearby);
    subtract_plans(out, face, &others);
}

BIND_POLYGON_OP(clip_to)
{
    if (face->form != FORM_POLYGON || fabs(face->normal.z) <= 0.01)
        refuse(FAULT_VALUE, "it works on polygons that are not upright");
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(face_bounds(face)));
    Mesh others = nearby_mesh(&nearby);
    clip_to_plans(out, face, &others);
}

/* Whether the neighbour comes before the shape at hand, in an order that both agree on. */
static bool takes_precedence(const Call *call, const Neighbour *neighbour)
{
    const Row *other = neighbour_row(call->run, neighbour), *own = call->row;
    if (!other || !own)
        return false;
    int order = strcmp(other->origin.key, own->origin.key);
    return order ? order < 0
                 : other->source != own->source && strcmp(other->source->name, own->source->name) < 0;
}

/* Of two shapes in one place, the one with the higher top keeps it, or else the one with the lower foot. */
static bool outranks(const Call *call, const Neighbour *neighbour, Bounds span, double low, double high)
{
    if (fabs(span.high.z - high) > LEVEL)
        return span.high.z > high;
    return fabs(span.low.z - low) > LEVEL ? span.low.z < low : takes_precedence(call, neighbour);
}

BIND_POLYGON_OP(subtract_spanning)
{
    const double low = a[1].number, high = a[2].number;
    if (face->form != FORM_POLYGON || face->normal.z != 1)
        refuse(FAULT_VALUE, "subtractSpanning needs a level polygon that faces up");
    Nearby nearby = nearby_faces(call, a[0].text, bounds_column(face_bounds(face)));
    Mesh tops = {0};
    for (int next = 0; next < nearby.count;) {
        const Neighbour *first = &nearby.items[next];
        Mesh solid = nearby_next_shape(&nearby, &next);
        Bounds span = mesh_bounds(&solid);
        if (span.low.z <= low + LEVEL && outranks(call, first, span, low, high))
            each_face (top, &solid)
                if (top->normal.z > 0)
                    mesh_add(&tops, top);
    }
    subtract_from_level(out, face, &tops);
}

BIND_POLYGON_OP(cut_shared)
{
    Bounds own = face_bounds(face);
    Nearby nearby = face->form == FORM_POLYGON
                        ? nearby_facing(call, a[0].text, bounds_grown(own, FLUSH), face->normal)
                        : (Nearby){0};
    Mesh rivals = {0};
    each_item (neighbour, nearby)
        if (outranks(call, neighbour, face_bounds(&neighbour->face), own.low.z, own.high.z))
            mesh_add(&rivals, &neighbour->face);
    cut_flush(out, face, &rivals, call->rule);
}
