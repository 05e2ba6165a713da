#include "modelling/terrain/creases.h"

#include <stdlib.h>

#include "geometry/delaunay.h"
#include "geometry/segment.h"

#define SAME_POINT 1e-5

typedef SEQ(Vec2) Points;
typedef SEQ(int) Numbers;

static int number_of(Points *points, Vec2 point)
{
    for (int i = 0; i < points->count; i++)
        if (fabs(points->items[i].x - point.x) < SAME_POINT &&
            fabs(points->items[i].y - point.y) < SAME_POINT)
            return i;
    seq_push(*points, point);
    return points->count - 1;
}

typedef struct Stop {
    double along;
    int point;
} Stop;

static int by_along(const void *left, const void *right)
{
    const Stop *a = left, *b = right;
    return a->along != b->along ? (a->along > b->along) - (a->along < b->along) : a->point - b->point;
}

/* The points that lie on a segment, from its start. `stops` has room for all. */
static int stops_on(Stop *stops, const Points *points, Vec2 a, Vec2 b)
{
    Vec2 way = vec2_sub(b, a);
    double slack = 2 * SAME_POINT * vec2_length(way);
    int count = 0;
    for (int i = 0; i < points->count; i++) {
        Vec2 to = vec2_sub(points->items[i], a);
        if (fabs(vec2_cross(way, to)) < slack &&
            vec2_distance_to_segment(points->items[i], a, b) < 2 * SAME_POINT)
            stops[count++] = (Stop){vec2_dot(way, to), i};
    }
    qsort(stops, count, sizeof *stops, by_along);
    return count;
}

static void add_crossings(Points *points, const Points *ends)
{
    for (int i = 0; i < ends->count; i += 2) {
        poll_host();
        Vec2 a = ends->items[i], way = vec2_sub(ends->items[i + 1], a);
        for (int j = 0; j < i; j += 2) {
            Vec2 other = vec2_sub(ends->items[j + 1], ends->items[j]), to = vec2_sub(ends->items[j], a);
            double turn = vec2_cross(way, other), share = vec2_cross(to, other) / turn,
                   its_share = vec2_cross(to, way) / turn;
            if (fabs(turn) > EPSILON && share > 0 && share < 1 && its_share > 0 && its_share < 1)
                number_of(points, vec2_add(a, vec2_scale(way, share)));
        }
    }
}

static Vec2 plan_from(Vec3 origin, Vec3 point)
{
    return (Vec2){point.x - origin.x, point.y - origin.y};
}

static Triangles triangles_of(const Points *points, const Points *ends)
{
    Stop *stops = NEW_ARRAY(Stop, points->count);
    Numbers ring = {0}, pairs = {0};
    for (int side = 0; side < 3; side++) {
        int count = stops_on(stops, points, points->items[side], points->items[(side + 1) % 3]);
        for (int i = 0; i + 1 < count; i++)
            seq_push(ring, stops[i].point);
    }
    for (int end = 0; end < ends->count; end += 2) {
        int count = stops_on(stops, points, ends->items[end], ends->items[end + 1]);
        for (int i = 0; i + 1 < count; i++) {
            seq_push(pairs, stops[i].point);
            seq_push(pairs, stops[i + 1].point);
        }
    }
    Triangles triangles = {0};
    delaunay_creased(&triangles, &(Creased){points->items, ring.items, pairs.items, points->count, ring.count,
                                            pairs.count});
    return triangles;
}

void facet_crease(GroundFacets *out, const GroundFacet *facet, const Creases *creases,
                  double (*height)(Vec3, const void *), const void *data)
{
    const Vec3 *c = facet->corners;
    Points points = {0}, ends = {0};
    for (int i = 0; i < 3; i++)
        seq_push(points, plan_from(c[0], c[i]));
    each_item (crease, *creases) {
        double from = 0, to = 1;
        if (!segment_clip_to(crease->from, crease->to, (Ring){c, 3}, &from, &to))
            continue;
        for (int i = 0; i < 2; i++) {
            seq_push(ends, plan_from(c[0], vec3_lerp(crease->from, crease->to, i ? to : from)));
            number_of(&points, ends.items[ends.count - 1]);
        }
    }
    add_crossings(&points, &ends);
    Vec3 normal = vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0])),
         *raised = NEW_ARRAY(Vec3, points.count);
    for (int i = 0; i < points.count; i++) {
        Vec2 p = points.items[i];
        raised[i] =
            i < 3 ? c[i] : vec3_add(c[0], (Vec3){p.x, p.y, -(normal.x * p.x + normal.y * p.y) / normal.z});
        raised[i].z = height(raised[i], data);
    }
    Triangles triangles =
        ends.count ? triangles_of(&points, &ends) : (Triangles){&(Triangle){{0, 1, 2}}, 1, 1};
    each_item (triangle, triangles) {
        const int *t = triangle->corners;
        if (vec2_turn(points.items[t[0]], points.items[t[1]], points.items[t[2]]) > EPSILON / 10)
            seq_push(*out, (GroundFacet){{raised[t[0]], raised[t[1]], raised[t[2]]}});
    }
}
