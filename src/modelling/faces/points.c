#include "modelling/faces/points.h"

#include "geometry/clip.h"
#include "base/hash.h"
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

static void along_ring(Mesh *out, const Face *face, Ring ring, double spacing, double offset, Facing facing)
{
    int edges = ring.count - (face->form == FORM_LINE);
    double length = 0, passed = 0;
    for (int i = 0; i < edges; i++)
        length += vec3_distance(ring.points[i], ring.points[(i + 1) % ring.count]);
    int count = even_count(length, spacing), placed = 0;
    for (int i = 0; i < edges; i++) {
        Vec3 from = ring.points[i], edge = vec3_sub(ring.points[(i + 1) % ring.count], from);
        Vec3 along = vec3_unit(edge, EAST), right = vec3_unit(vec3_cross(along, face->normal), EAST);
        double end = passed + vec3_length(edge);
        for (; placed < count && length * (placed + 0.5) / count < end - EPSILON; placed++) {
            Vec3 at = vec3_step(from, along, length * (placed + 0.5) / count - passed);
            add_point(out, face, vec3_step(at, right, offset), facing_x(along, offset, facing));
        }
        passed = end;
    }
}

void points_along(Mesh *out, const Face *face, double spacing, double offset, Facing facing)
{
    if (face->form != FORM_LINE && face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on lines and polygons only");
    int first = out->count;
    for (int ring = 0; ring < face->rings; ring++)
        along_ring(out, face, face_ring(face, ring), spacing, offset, facing);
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
