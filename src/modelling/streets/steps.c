#include "modelling/streets/steps.h"

#define FOOTING 0.6 /* how far a block reaches below the line, for ground that falls away beside it */
enum { MAX_STEPS = 100000 };

static void add_block(Mesh *out, const Face *line, Vec3 from, Vec3 to, double top, double width,
                      const Tagger *tagger)
{
    Vec3 along = {to.x - from.x, to.y - from.y, 0};
    if (vec3_length(along) < 0.001)
        return;
    Vec3 left = vec3_scale(vec3_unit(vec3_cross(UP, along), EAST), width),
         corner = vec3_step(from, left, -0.5);
    corner.z = lesser(from.z, to.z) - FOOTING;
    Mesh box = {0};
    mesh_add_box(&box, line, corner, (Vec3[]){along, left, {0, 0, top - corner.z}});
    each_face (face, &box) {
        bool downhill = vec3_dot(face->normal, along) * (from.z - to.z) > EPSILON;
        if (face->normal.z > 0.5 || downhill || fabs(vec3_dot(face->normal, left)) > width / 2)
            mesh_add(out, face)->tags = tagger_give(tagger, face->normal.z > 0.5 ? "Tread"
                                                            : downhill           ? "Riser"
                                                                                 : "Side");
    }
}

/* Treads lie at whole risers above 0, so that flights of different lines meet. */
void steps(Mesh *out, const Face *line, double width, double riser, const char *rule)
{
    Tagger tagger = TAGGER(line->tags, rule, "Tread", "Riser", "Side");
    double count = 0;
    for (int i = 1; i < line->count; i++) {
        Vec3 low = line->points[i - 1], high = line->points[i];
        if (low.z > high.z)
            low = high, high = line->points[i - 1];
        double rise = high.z - low.z, first = floor(low.z / riser + EPSILON) + 1;
        if ((count += rise / riser) > MAX_STEPS)
            refuse(FAULT_LIMIT, "the flight passes the limit of %d steps", MAX_STEPS);
        Vec3 from = low;
        for (int step = 0; rise > EPSILON && from.z < high.z - EPSILON; step++) {
            double top = (first + step) * riser;
            Vec3 to = vec3_lerp(low, high, lesser((top - low.z) / rise, 1));
            add_block(out, line, from, to, top, width, &tagger);
            from = to;
        }
    }
}
