#include "analysis/overlap/overlap.h"

#include "geometry/clip.h"
#include "geometry/measure.h"
#include "geometry/planar/boundary.h"

#define TOUCH 0.001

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

bool lies_in_region(const Mesh *mesh, const Prepared *region)
{
    each_face (face, mesh)
        if (!planar_prepared_covers(region, plan_of(face)))
            return false;
    return mesh->count > 0;
}

bool lies_within(const Mesh *mesh, const Mesh *holders)
{
    if (holders->count == 0)
        return false;
    if (mesh->count == 1 && mesh->faces->form == FORM_POINT)
        each_face (holder, holders)
            if (face_covers(holder, mesh->faces->points[0]))
                return true;
    const Planar *room = planar_grown(planar_cover(holders, NULL), TOUCH, 1);
    each_face (face, mesh)
        if (!planar_covers(room, plan_of(face)))
            return false;
    return true;
}

double share_covered(const Mesh *mesh, const Planar *plan, const Mesh *other)
{
    double area = planar_area(plan);
    if (area > EPSILON)
        return planar_area(planar_intersection(plan, planar_cover(other, NULL))) / area;
    each_face (face, other)
        if (mesh->count && face_covers(face, face_centre(mesh->faces)))
            return 1;
    return 0;
}

double share_sampled(const Face *face, const Mesh *others)
{
    double built = 0;
    each_face (other, others) {
        if (other->form != FORM_POLYGON || other->normal.z < 0.5)
            continue;
        int corners = other->count, step = corners / 8 + 1, tried = 0, inside = 0;
        Vec3 centre = face_centre(other);
        for (int i = 0; i < corners; i += step, tried++)
            inside += face_covers(face, vec3_lerp(centre, other->points[i], 0.7));
        built += face_area(other) * inside / tried;
    }
    return lesser(built / greater(face_area(face), EPSILON), 1);
}

/* Whether `other` covers a point just inside `face`, near the start or the middle of one of a few edges. */
static bool reaches_into(const Face *face, const Face *other)
{
    enum { MOST_EDGES = 32 };
    const double depth = 0.04;
    Bounds box = bounds_column(face_bounds(other));
    each_edge (a, b, face) {
        Vec3 way = vec3_sub(face->points[b], face->points[a]);
        double length = vec3_length(way);
        if (a % (face->count / MOST_EDGES + 1) || length < 4 * depth)
            continue;
        Vec3 inside = vec3_step(face->points[a], vec3_cross(face->normal, way), depth / length);
        for (int middle = 0; middle < 2; middle++) {
            Vec3 probe = vec3_step(inside, way, middle ? 0.5 : 2 * depth / length);
            if (bounds_meet(box, (Bounds){probe, probe}) && face_covers(other, probe) &&
                face_covers(face, probe))
                return true;
        }
    }
    return false;
}

static bool intrudes_on(const Other *other, void *face)
{
    return other->face->form == FORM_POLYGON && !other->own &&
           (reaches_into(face, other->face) || reaches_into(other->face, face));
}

bool intrudes(const Mesh *mesh, const Others *others)
{
    each_face (face, mesh)
        if (face->form == FORM_POLYGON &&
            others_search(others, bounds_column(face_bounds(face)), intrudes_on, (void *)face))
            return true;
    return false;
}
