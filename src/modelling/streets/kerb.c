#include "modelling/streets/kerb.h"

#include "geometry/planar/boundary.h"

/* The streets within reach, as one region. Cutting them to size first keeps long ones cheap. */
static const Planar *streets_around(const Mesh *streets, Vec3 at, double reach)
{
    SEQ(const Planar *) parts = {0};
    each_face (street, streets)
        if (street->form == FORM_POLYGON && street->normal.z > 0.01)
            seq_push(parts, planar_clip(planar_of_face(street, NULL), bounds_grown((Bounds){at, at}, reach)));
    return planar_grown(planar_collect(parts.items, parts.count), 0.001, 1);
}

Face stand_beside(const Face *point, const Mesh *streets, double gap, double reach)
{
    Face stood = *point;
    Vec3 at = *point->points;
    const Planar *paved = streets_around(streets, at, reach), *plan = planar_of_face(point, NULL);
    if (planar_is_empty(paved))
        return stood;
    if (planar_is_near(paved, plan, gap)) {
        at = planar_nearest_on_boundary(planar_grown(paved, gap, 4), plan, at.z);
        stood.points = COPY(Vec3, &at, 1);
    }
    Vec3 kerb = planar_nearest_on_boundary(paved, planar_of_face(&stood, NULL), at.z);
    stood.x = vec3_unit(vec3_cross(UP, vec3_sub(kerb, at)), EAST);
    return stood;
}
