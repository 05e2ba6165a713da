#include "modelling/faces/points.h"

#include "geometry/clip.h"
#include "base/hash.h"
#include "geometry/planar/skeleton.h"
#include "modelling/faces/edges.h"
#include "modelling/faces/slice.h"
#include "geometry/triangulate.h"

/* Scattering stops once so many points in a row found no room. */
enum { MAX_MISSES = 200 };

static void add_point(Mesh *out, const Face *parent, Vec3 at, Vec3 x)
{
    Face point = face_piece(parent, COPY(Vec3, &at, 1), 1);
    point.form = FORM_POINT;
    point.x = x;
    face_orient(&point, UP);
    mesh_add(out, &point);
}

static Vec3 facing_x(Vec3 along, double offset, Facing facing)
{
    if (facing == FACING_FORWARD || facing == FACING_BACK)
        return vec3_scale(vec3_cross(UP, along), facing == FACING_FORWARD ? 1 : -1);
    return vec3_scale(along, (offset > 0) == (facing == FACING_LINE) ? -1 : 1);
}

/* An upright edge has no way in plan, so its points look as its wall does. */
static Vec3 way_in_plan(const Face *face, Vec3 along)
{
    return fabs(along.z) < 1 - EPSILON ? along : face->x;
}

/* How much of each of two edges is lost where they bend towards the side of the offset. */
static double lost_at(const Face *face, Vec3 before, Vec3 corner, Vec3 after, double offset)
{
    Vec3 in = vec3_unit(vec3_sub(corner, before), (Vec3){0}),
         on = vec3_unit(vec3_sub(after, corner), (Vec3){0});
    return greater(-offset * vec3_dot(vec3_cross(in, on), face->normal), 0) /
           greater(1 + vec3_dot(in, on), EPSILON);
}

static void along_ring(Mesh *out, const Face *face, Ring ring, double spacing, double offset, double side,
                       Facing facing)
{
    bool closed = face->form == FORM_POLYGON || line_is_closed(face);
    int edges = ring.count - (face->form == FORM_LINE), corners = closed ? edges : ring.count;
    const Vec3 *p = ring.points;
    double length = 0, passed = 0;
    for (int i = 0; i < edges; i++)
        length += vec3_distance(p[i], p[(i + 1) % corners]);
    int count = even_count(length, spacing), placed = 0;
    for (int i = 0; i < edges; i++) {
        Vec3 from = p[i], to = p[(i + 1) % corners];
        Vec3 along = vec3_unit(vec3_sub(to, from), EAST),
             right = vec3_unit(vec3_cross(along, face->normal), EAST);
        double own = vec3_distance(from, to), end = passed + own;
        double first = closed || i > 0 ? lost_at(face, p[(i + corners - 1) % corners], from, to, offset) : 0;
        double last =
            own - (closed || i + 1 < edges ? lost_at(face, from, to, p[(i + 2) % corners], offset) : 0);
        for (; placed < count && length * (placed + 0.5) / count < end - EPSILON; placed++) {
            double gone = length * (placed + 0.5) / count - passed;
            Vec3 at = vec3_step(from, along, first <= last ? clamped(gone, first, last) : gone);
            add_point(out, face, vec3_step(at, right, offset),
                      facing_x(way_in_plan(face, along), side, facing));
        }
        passed = end;
    }
}

static void require_line(const Face *face)
{
    if (face->form != FORM_LINE && face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on lines and polygons only");
}

void points_along(Mesh *out, const Face *face, double spacing, double offset, Facing facing)
{
    require_line(face);
    int first = out->count;
    double side = offset;
    Mesh paths = mesh_of(face), border = {0};
    Skeleton inward;
    if (face->form == FORM_POLYGON && offset < -2 * EPSILON && skeleton_build(&inward, face, -offset, NULL)) {
        paths = (Mesh){0}, offset = 0;
        skeleton_raise(&inward, 0, &border, &paths);
    }
    each_face (path, &paths)
        for (int ring = 0; ring < path->rings; ring++)
            along_ring(out, path, face_ring(path, ring), spacing, offset, side, facing);
    number_pieces(out, first);
}

void points_at_corners(Mesh *out, const Face *face)
{
    require_line(face);
    int first = out->count;
    each_edge (a, b, face) {
        bool end = face->form == FORM_LINE && b < a;
        Vec3 way =
            end ? vec3_sub(face->points[a], face->points[a - 1]) : vec3_sub(face->points[b], face->points[a]);
        if (end ? !line_is_closed(face) : vec3_length(way) >= EPSILON)
            add_point(out, face, face->points[a], way_in_plan(face, vec3_unit(way, face->x)));
    }
    number_pieces(out, first);
}

/* The points so far, hashed by square cells as wide as they must be apart. */
typedef struct Crowd {
    Scope scope;
    double apart;
    Vec3 *points;
    int *heads, *next; /* a point's number plus one */
    int count, slots;
} Crowd;

static int *crowd_slot(const Crowd *crowd, Vec3 local, int dx, int dy)
{
    return &crowd->heads[mix((int64_t)(local.x / crowd->apart) + dx, (int64_t)(local.y / crowd->apart) + dy) %
                         crowd->slots];
}

static bool crowd_admits(Crowd *crowd, Vec3 point)
{
    Vec3 local = scope_to_local(&crowd->scope, point);
    for (int cell = 0; cell < 9; cell++)
        for (int other = *crowd_slot(crowd, local, cell % 3 - 1, cell / 3 - 1); other;
             other = crowd->next[other - 1])
            if (vec3_distance(crowd->points[other - 1], local) < crowd->apart)
                return false;
    int *head = crowd_slot(crowd, local, 0, 0);
    crowd->points[crowd->count] = local;
    crowd->next[crowd->count] = *head;
    *head = ++crowd->count;
    return true;
}

/* `areas` holds the triangles' running total. */
static Vec3 chance_point(const Face *face, const Triangles *triangles, const double *areas, uint64_t *chance)
{
    double wanted = next_chance(chance) * areas[triangles->count - 1];
    int low = 0, high = triangles->count - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (areas[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    const int *corners = triangles->items[low].corners;
    Vec3 far = vec3_lerp(face->points[corners[1]], face->points[corners[2]], next_chance(chance));
    return vec3_lerp(face->points[corners[0]], far, sqrt(next_chance(chance)));
}

void points_scattered(Mesh *out, const Face *face, double count, double apart, uint64_t chance)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on polygons only");
    if (count < 0 || apart < 0)
        refuse(FAULT_VALUE, "the count and distance must not be negative");
    if (count > MAX_PIECES)
        refuse(FAULT_LIMIT, "the points would pass the limit of %d", MAX_PIECES);
    int wanted = (int)(count + next_chance(&chance)), first = out->count;
    Triangles triangles = wanted ? triangulate(face) : (Triangles){0};
    if (triangles.count == 0)
        return;
    double *areas = NEW_ARRAY(double, triangles.count), total = 0;
    for (int i = 0; i < triangles.count; i++) {
        const int *corners = triangles.items[i].corners;
        Vec3 a = face->points[corners[0]];
        total += vec3_length(
            vec3_cross(vec3_sub(face->points[corners[1]], a), vec3_sub(face->points[corners[2]], a)));
        areas[i] = total;
    }
    Crowd crowd = {face_scope(face),
                   apart,
                   NEW_ARRAY(Vec3, wanted),
                   NEW_ZEROED(int, wanted),
                   NEW_ARRAY(int, wanted),
                   0,
                   wanted};
    for (int misses = 0; out->count - first < wanted && misses < MAX_MISSES; misses++) {
        Vec3 point = chance_point(face, &triangles, areas, &chance);
        if (apart > EPSILON && !crowd_admits(&crowd, point))
            continue;
        double angle = 2 * M_PI * next_chance(&chance);
        add_point(out, face, point, (Vec3){cos(angle), sin(angle), 0});
        misses = -1;
    }
    number_pieces(out, first);
}
