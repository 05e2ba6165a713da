#include "geometry/clip.h"

#include "geometry/triangulate.h"

static double side_of(Vec3 point, Vec3 origin, Vec3 normal)
{
    return vec3_dot(vec3_sub(point, origin), normal);
}

Ring ring_clip(Ring ring, Vec3 origin, Vec3 normal)
{
    int inside = 0;
    for (int i = 0; i < ring.count; i++)
        inside += side_of(ring.points[i], origin, normal) >= 0;
    if (inside == ring.count || inside == 0)
        return (Ring){ring.points, inside};

    Vec3 *kept = NEW_ARRAY(Vec3, 3 * (size_t)inside);
    int count = 0;
    Vec3 before = ring.points[ring.count - 1];
    double was = side_of(before, origin, normal);
    for (int i = 0; i < ring.count; i++) {
        Vec3 point = ring.points[i];
        double side = side_of(point, origin, normal);
        if ((was < 0 && side > 0) || (was > 0 && side < 0))
            kept[count++] = vec3_lerp(before, point, was / (was - side));
        if (side >= 0)
            kept[count++] = point;
        before = point, was = side;
    }
    return (Ring){kept, count};
}

static Vec3 inward(Ring window, int edge)
{
    Vec3 along = vec3_sub(window.points[edge + 1 == window.count ? 0 : edge + 1], window.points[edge]);
    return (Vec3){-along.y, along.x, 0};
}

Ring ring_clip_to(Ring ring, Ring window, double inset)
{
    for (int i = 0; i < window.count && ring.count; i++) {
        Vec3 normal = inward(window, i), origin = window.points[i];
        ring = ring_clip(ring, inset == 0 ? origin : vec3_step(origin, vec3_unit(normal, normal), inset),
                         normal);
    }
    return ring;
}

bool segment_clip_to(Vec3 a, Vec3 b, Ring window, double *from, double *to)
{
    for (int i = 0; i < window.count && *from <= *to; i++) {
        Vec3 normal = inward(window, i);
        double first = side_of(a, window.points[i], normal), last = side_of(b, window.points[i], normal);
        if (first < 0 && last < 0)
            return false;
        if (first < 0)
            *from = greater(*from, first / (first - last));
        else if (last < 0)
            *to = lesser(*to, first / (first - last));
    }
    return *from <= *to;
}

double ring_area(Ring ring)
{
    return face_area_vector(&(Face){.points = ring.points, .count = ring.count, .rings = 1}).z;
}

Bounds ring_bounds(Ring ring)
{
    return face_bounds(&(Face){.points = ring.points, .count = ring.count, .rings = 1});
}

bool face_covers(const Face *face, Vec3 point)
{
    bool inside = false;
    const Vec3 *p = face->points;
    each_edge (a, b, face)
        if ((p[a].y > point.y) != (p[b].y > point.y))
            inside ^= point.x - p[a].x < (p[b].x - p[a].x) * (point.y - p[a].y) / (p[b].y - p[a].y);
    return inside && face->form == FORM_POLYGON;
}

Rings convex_parts(const Face *face)
{
    enum { SMALL_RING = 32 };
    Rings parts = {0};
    if (face->form == FORM_POLYGON && face->count <= SMALL_RING && face_is_convex(face)) {
        seq_push(parts, face_ring(face, 0));
        return parts;
    }
    Triangles triangles = triangulate(face);
    each_item (triangle, triangles) {
        Vec3 *points = NEW_ARRAY(Vec3, 3);
        for (int i = 0; i < 3; i++)
            points[i] = face->points[triangle->corners[i]];
        seq_push(parts, (Ring){points, 3});
    }
    return parts;
}

Ring ring_facing_up(Ring ring)
{
    if (ring_area(ring) >= 0)
        return ring;
    return (Ring){face_reversed(&(Face){.points = ring.points, .count = ring.count, .rings = 1}).points,
                  ring.count};
}
