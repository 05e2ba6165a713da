/* Ear clipping (Meisters, 1975) for small rings; a constrained Delaunay triangulation for the rest. */
#include "geometry/triangulate.h"

#include "geometry/delaunay.h"

enum { SMALL_RING = 24 };

static bool is_ear(const Vec2 *p, const int *ring, int count, Triangle ear)
{
    Vec2 a = p[ear.corners[0]], b = p[ear.corners[1]], c = p[ear.corners[2]];
    double slack = EPSILON / 100 * vec2_length(vec2_sub(c, a));
    if (vec2_turn(a, b, c) <= slack)
        return false;
    for (int i = 0; i < count; i++) {
        int other = ring[i];
        if (other != ear.corners[0] && other != ear.corners[1] && other != ear.corners[2] &&
            vec2_turn(c, a, p[other]) >= -slack && vec2_turn(a, b, p[other]) >= 0 &&
            vec2_turn(b, c, p[other]) >= 0)
            return false;
    }
    return true;
}

static bool clip_ears(Triangles *triangles, const Vec2 *points, int count)
{
    int ring[SMALL_RING];
    for (int i = 0; i < count; i++)
        ring[i] = i;
    for (int at = 0, misses = 0; count >= 3 && misses < count; at = (at + 1) % count) {
        Triangle ear = {{ring[(at + count - 1) % count], ring[at], ring[(at + 1) % count]}};
        misses++;
        if (is_ear(points, ring, count, ear)) {
            seq_push(*triangles, ear);
            memmove(ring + at, ring + at + 1, (--count - at) * sizeof *ring);
            misses = 0;
        }
    }
    return count < 3;
}

Triangles triangulate(const Face *face)
{
    if (face->form != FORM_POLYGON)
        return (Triangles){0};
    int most = face->count + 2 * face->rings;
    Triangles triangles = {NEW_ARRAY(Triangle, most), 0, most};
    if (face->count == 3 || (face->count == 4 && face_is_convex(face))) {
        for (int i = 2; i < face->count; i++)
            seq_push(triangles, (Triangle){{0, i - 1, i}});
        return triangles;
    }
    Scope frame = {.origin = face->points[0], .x = face->x, .y = vec3_cross(face->normal, face->x)};
    const Vec2 *flat = face_flat_points(face, &frame);
    if (face->rings > 1 || face->count > SMALL_RING || !clip_ears(&triangles, flat, face->count)) {
        triangles.count = 0;
        delaunay(&triangles, face, flat);
    }
    return triangles;
}
