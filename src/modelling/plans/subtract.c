#include "modelling/plans/subtract.h"

#include "geometry/planar/prepared.h"
#include "geometry/planar/tidy.h"
#include "modelling/plans/outlines.h"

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
static Mesh touching(const Face *face, const Mesh *nearby, bool keep_heights)
{
    enum { FEW_POINTS = 32 };
    Mesh others = {0};
    Bounds box = face_bounds(face);
    const Prepared *plan = nearby->count ? planar_prepare(planar_of_face(face, NULL)) : NULL;
    each_face (other, nearby) {
        if (other->form != FORM_POLYGON) {
            mesh_add(&others, other);
        } else if (fabs(other->normal.z) > EPSILON) {
            const Planar *cover = planar_of_face(other, NULL);
            if (!planar_prepared_intersects(plan, cover))
                continue;
            if (other->count > FEW_POINTS && !keep_heights)
                add_trimmed(&others, other, cover, box);
            else
                mesh_add(&others, other);
        }
    }
    return others;
}

static const Planar *uncovered(const Face *face, const Mesh *others)
{
    return planar_difference(planar_valid(planar_of_face(face, NULL)), planar_cover(others, NULL));
}

static Mesh remainder_of(const Face *face, const Mesh *others)
{
    Mesh rest = {0};
    planar_to_faces(&rest, uncovered(face, others), NULL, face);
    return rest;
}

/* Appends pieces of a face's plan, lifted to its plane and facing its way. */
static void add_lifted(Mesh *out, Mesh pieces, const Face *face)
{
    Vec3 n = face->normal, origin = face->points[0];
    each_face_from (piece, &pieces, 0) {
        for (Vec3 *p = (Vec3 *)piece->points; p < piece->points + piece->count; p++)
            p->z = origin.z - (n.x * (p->x - origin.x) + n.y * (p->y - origin.y)) / n.z;
        if (n.z < 0)
            piece->points = face_reversed(piece).points;
    }
    mesh_append(out, &pieces);
}

void subtract_plans(Mesh *out, const Face *face, const Mesh *others)
{
    Mesh met = touching(face, others, false);
    if (met.count == 0)
        mesh_add(out, face);
    else
        add_lifted(out, remainder_of(face, &met), face);
}

void subtract_from_level(Mesh *out, const Face *face, const Mesh *others)
{
    if (others->count == 0) {
        mesh_add(out, face);
        return;
    }
    Mesh rest = remainder_of(face, others);
    each_face (piece, &rest)
        level_at(out, piece, face->points[0].z);
}

void subtract_and_tidy(Mesh *out, const Face *face, const Mesh *others)
{
    Mesh met = touching(face, others, true);
    if (met.count == 0)
        mesh_add(out, face);
    else
        add_tidied(out, uncovered(face, &met), NULL, face);
}

void clip_to_plans(Mesh *out, const Face *face, const Mesh *others)
{
    Mesh pieces = {0}, met = touching(face, others, false);
    if (met.count)
        planar_to_faces(
            &pieces, planar_intersection(planar_valid(planar_of_face(face, NULL)), planar_cover(&met, NULL)),
            NULL, face);
    add_lifted(out, pieces, face);
}
