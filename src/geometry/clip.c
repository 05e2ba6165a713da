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

static bool same_place(Vec3 a, Vec3 b)
{
    return fabs(a.x - b.x) < EPSILON && fabs(a.y - b.y) < EPSILON;
}

static Vec3 ring_point(Ring ring, int i)
{
    return ring.points[i % ring.count];
}

/* 1 if the way through b turns left there, -1 if right, and 0 if b is in line. */
static int bend(Vec3 a, Vec3 b, Vec3 c)
{
    Vec2 chord = {c.x - a.x, c.y - a.y};
    double aside = vec2_cross((Vec2){b.x - a.x, b.y - a.y}, chord);
    return fabs(aside) <= EPSILON / 10 * vec2_length(chord) ? 0 : aside > 0 ? 1 : -1;
}

/* Edge i of `a` is edge j of `b`, reversed. */
static bool join_at(Ring *a, int i, Ring b, int j)
{
    int inward = ring_area(*a) > 0 ? 1 : -1;
    int first = bend(ring_point(*a, i + a->count - 1), a->points[i], ring_point(b, j + 2));
    int second = bend(ring_point(b, j + b.count - 1), b.points[j], ring_point(*a, i + 2));
    if (first == -inward || second == -inward)
        return false;
    Vec3 *points = NEW_ARRAY(Vec3, a->count + b.count - 2);
    int count = 0;
    for (int k = second ? 1 : 2; k < a->count; k++)
        points[count++] = ring_point(*a, i + k);
    for (int k = first ? 1 : 2; k < b.count; k++)
        points[count++] = ring_point(b, j + k);
    *a = count >= 3 ? (Ring){points, count} : *a;
    return count >= 3;
}

static bool join(Ring *a, Ring b)
{
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b.count; j++)
            if (same_place(a->points[i], ring_point(b, j + 1)) &&
                same_place(ring_point(*a, i + 1), b.points[j]))
                return join_at(a, i, b, j);
    return false;
}

void rings_join_convex(Rings *rings)
{
    enum { MOST_TRIED = 64 }; /* each is tried with each */
    for (int i = 0; i < rings->count && rings->count <= MOST_TRIED; i++)
        for (int j = i + 1; j < rings->count; j++)
            if (join(&rings->items[i], rings->items[j])) {
                rings->items[j] = rings->items[--rings->count];
                j = i;
            }
}

Ring rings_octagon(Rings rings)
{
    Bounds box = NO_BOUNDS;
    each_item (ring, rings)
        box = bounds_join(box, ring_bounds(*ring));
    Ring round = {
        COPY(Vec3, ((Vec3[]){box.low, {box.high.x, box.low.y, 0}, box.high, {box.low.x, box.high.y, 0}}), 4),
        4};
    for (int i = 0; i < 4; i++) {
        Vec3 inward = {i & 1 ? -1 : 1, i & 2 ? -1 : 1, 0};
        double least = INFINITY;
        each_item (ring, rings)
            for (int j = 0; j < ring->count; j++)
                least = lesser(least, vec3_dot(vec3_sub(ring->points[j], box.low), inward));
        if (least >
            vec3_dot((Vec3){i & 1 ? box.high.x - box.low.x : 0, i & 2 ? box.high.y - box.low.y : 0, 0},
                     inward) +
                1)
            round = ring_clip(round, vec3_step(box.low, inward, (least - 0.5) / 2), inward);
    }
    return round;
}

int rings_halve(Rings rings)
{
    Bounds box = NO_BOUNDS;
    each_item (ring, rings)
        box = bounds_with(box, ring->points[0]);
    Vec3 size = vec3_sub(box.high, box.low), middle = vec3_lerp(box.low, box.high, 0.5);
    int first = 0;
    each_item (ring, rings)
        if (size.x > size.y ? ring->points->x < middle.x : ring->points->y < middle.y) {
            Ring other = rings.items[first];
            rings.items[first++] = *ring, *ring = other;
        }
    return first;
}
