/* A course is the polygons that are joined side by side. Each is laid out whole, then those above and below.
 */
#include "modelling/faces/wrap.h"

#include "geometry/uv.h"
#include "geometry/weld.h"

typedef struct Seam {
    int faces[2], count;
    bool level;
} Seam;

/* Where a course starts: a point of one of its faces, and the coordinates there. */
typedef struct Start {
    int face;
    Vec3 at;
    Vec2 uv;
    double copies; /* round the course before it, or 0 */
} Start;

typedef struct Wrapping {
    Face *faces;
    Vec2 size;
    Vec3 up;
    Weld middles; /* of the seams */
    SEQ(Seam) seams;
    SEQ(int) seam_of_edge;
    int *first_edge;
    Vec2 *places; /* of each face's first point, in metres from its course's start */
    bool *reached;
    SEQ(Start) starts;
} Wrapping;

static bool is_wrapped(const Wrapping *w, const Face *face)
{
    return face->form == FORM_POLYGON && fabs(vec3_dot(face->normal, w->up)) < 1 - 1e-9;
}

static void find_seams(Wrapping *w, int count)
{
    for (int i = 0; i < count; i++) {
        const Face *face = &w->faces[i];
        w->first_edge[i] = w->seam_of_edge.count;
        if (!is_wrapped(w, face))
            continue;
        each_edge (a, b, face) {
            int number = weld_add(&w->middles, vec3_lerp(face->points[a], face->points[b], 0.5));
            double rise = vec3_dot(vec3_sub(face->points[b], face->points[a]), w->up);
            if (number == w->seams.count)
                seq_push(w->seams, (Seam){.level = fabs(rise) < EPSILON});
            Seam *seam = &w->seams.items[number];
            if (seam->count < 2)
                seam->faces[seam->count++] = i;
            seq_push(w->seam_of_edge, number);
        }
    }
}

static Vec3 way_round(const Wrapping *w, const Face *face)
{
    return vec3_unit(vec3_cross(w->up, face->normal), face->x);
}

static Vec2 across(const Wrapping *w, int number, Vec3 point)
{
    const Face *face = &w->faces[number];
    Vec3 x = way_round(w, face);
    Vec3 offset = vec3_sub(point, face->points[0]);
    return (Vec2){vec3_dot(offset, x), vec3_dot(offset, vec3_cross(face->normal, x))};
}

static void lay_course(Wrapping *w, Start start)
{
    SEQ(int) course = {0};
    int first_start = w->starts.count;
    double girth = 0;
    seq_push(course, start.face);
    w->reached[start.face] = true;
    w->places[start.face] = vec2_scale(across(w, start.face, start.at), -1);
    for (int next = 0; next < course.count; next++) {
        int own = course.items[next];
        for (int edge = 0; edge < w->faces[own].count; edge++) {
            int number = w->seam_of_edge.items[w->first_edge[own] + edge];
            const Seam *seam = &w->seams.items[number];
            int other = seam->count < 2 ? own : seam->faces[seam->faces[0] == own];
            Vec3 middle = w->middles.points.items[number];
            Vec2 here = vec2_add(w->places[own], across(w, own, middle));
            Vec2 place = vec2_sub(here, across(w, other, middle));
            if (seam->level && !w->reached[other]) {
                seq_push(w->starts, (Start){other, middle, here, 0});
            } else if (!w->reached[other]) {
                w->reached[other] = true, w->places[other] = place;
                seq_push(course, other);
            } else if (!seam->level) {
                girth = greater(girth, fabs(place.x - w->places[other].x));
            }
        }
    }
    double copies = girth < w->size.x / 100 ? 0
                    : start.copies > 0      ? start.copies
                                            : greater(round(girth / w->size.x), 1);
    Vec2 size = {copies > 0 ? girth / copies : w->size.x, w->size.y};
    each_item (own, course) {
        Vec2 uv = {start.uv.x + w->places[*own].x / size.x, start.uv.y + w->places[*own].y / size.y};
        Face *face = &w->faces[*own];
        double angle = face_angle_to(face, way_round(w, face));
        face_set_mapping(face,
                         (Mapping){.origin = face->points[0], .size = size, .angle = angle, .offset = uv});
    }
    for (Start *later = w->starts.items + first_start; later < w->starts.items + w->starts.count; later++) {
        later->uv = (Vec2){start.uv.x + later->uv.x / size.x, start.uv.y + later->uv.y / size.y};
        later->copies = copies;
    }
}

void wrap_uvs(Mesh *out, const Mesh *in, Vec2 size)
{
    int count = in->count;
    mesh_append(out, in);
    Wrapping w = {.faces = out->faces + out->count - count,
                  .size = size,
                  .up = mesh_scope(in).z,
                  .middles = weld_begin(count, EPSILON),
                  .first_edge = NEW_ARRAY(int, count),
                  .places = NEW_ARRAY(Vec2, count),
                  .reached = NEW_ZEROED(bool, count)};
    find_seams(&w, count);
    for (int i = 0, next = 0; i < count; i++) {
        Face *face = &w.faces[i];
        if (!is_wrapped(&w, face))
            face_set_mapping(face, (Mapping){.origin = face_scope(face).origin, .size = size});
        else if (!w.reached[i])
            seq_push(w.starts, (Start){.face = i, .at = face_scope(face).origin});
        for (; next < w.starts.count; next++) {
            poll_host();
            if (!w.reached[w.starts.items[next].face])
                lay_course(&w, w.starts.items[next]);
        }
    }
}
