#include "modelling/water/coast.h"

#include "geometry/clip.h"
#include "geometry/planar/boundary.h"

#define PAST_THE_END 1500.0 /* how far beyond its loose end a line still parts right from left */

/* A map's extract cuts its coast off somewhere. */
static bool is_loose_end(const Mesh *lines, Vec3 point)
{
    int edges = 0;
    each_face (line, lines)
        for (int i = 0; i < line->count; i++)
            if (hypot(line->points[i].x - point.x, line->points[i].y - point.y) < 0.01)
                edges += line->form == FORM_LINE && (i == 0 || i == line->count - 1) ? 1 : 2;
    return edges == 1;
}

/* How far a point is to the right of the nearest line or outline. At a corner, the edge that is surer counts.
 */
static double rightward(const Mesh *lines, Vec3 point)
{
    double nearest = INFINITY, side = 0;
    Vec3 foot = point;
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
                nearest = distance, side = aside, foot = vec3_lerp(p[a], p[b], share);
        }
    return nearest > PAST_THE_END && is_loose_end(lines, foot) ? 0 : side;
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
        if ((line->form == FORM_LINE || line->form == FORM_POLYGON) &&
            bounds_meet(face_bounds(line), bounds_column(bounds_grown(box, 1))))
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
