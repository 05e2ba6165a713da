#include "modelling/water/coast.h"

#include "geometry/clip.h"
#include "geometry/planar/boundary.h"

/* How far a point is to the right of the nearest line or outline. At a corner, the edge that is surer counts.
 */
static double rightward(const Mesh *lines, Vec3 point)
{
    double nearest = INFINITY, side = 0;
    each_face (line, lines)
        each_edge (a, b, line) {
            const Vec3 *p = line->points;
            Vec2 edge = {p[b].x - p[a].x, p[b].y - p[a].y}, to = {point.x - p[a].x, point.y - p[a].y};
            double length = vec2_length(edge);
            if (length < EPSILON || (line->form == FORM_LINE && b < a))
                continue;
            double share = clamped(vec2_dot(to, edge) / (length * length), 0, 1);
            double distance = vec2_length(vec2_sub(to, vec2_scale(edge, share)));
            double aside = vec2_cross(to, edge) / length;
            if (distance < nearest - EPSILON || (distance < nearest + EPSILON && fabs(aside) > fabs(side)))
                nearest = distance, side = aside;
        }
    return side;
}

static const Planar *linework(const Face *face)
{
    const Planar *plan = planar_of_face(face, NULL);
    return face->form == FORM_POLYGON ? planar_boundary(plan) : plan;
}

void keep_right_of(Mesh *out, const Face *face, const Mesh *lines)
{
    if (lines->count == 0)
        return;
    Bounds box = face_bounds(face);
    SEQ(const Planar *) cuts = {0};
    seq_push(cuts, linework(face));
    each_face (line, lines)
        if (line->form == FORM_LINE || line->form == FORM_POLYGON)
            seq_push(cuts, planar_clip(linework(line), bounds_grown(box, 1)));
    Mesh pieces = {0};
    planar_to_faces(&pieces, planar_enclosed(planar_union(cuts.items, cuts.count)), NULL, face);
    each_face (piece, &pieces) {
        Vec3 point = planar_inner_point(planar_of_face(piece, NULL));
        if (!face_covers(face, point) || !(rightward(lines, point) > 0))
            continue;
        Vec3 *points = COPY(Vec3, piece->points, piece->count);
        for (int i = 0; i < piece->count; i++)
            points[i].z = box.low.z;
        mesh_add(out, piece)->points = points;
    }
}
