#include "analysis/sight/sight.h"

#define PARTY_WALL 0.05
#define GRAZE 0.001

Sight sight_along_normal(const Face *face, double reach)
{
    Scope frame = {face->points[0], face->x, vec3_cross(face->normal, face->x), face->normal, {0, 0, 0}};
    return (Sight){frame, {0, 0}, face->normal, reach};
}

Sight sight_vertical(const Face *face, double sign, double reach)
{
    Vec3 n = face->normal, direction = {0, 0, sign};
    Scope frame = {face->points[0], EAST, {0, 1, 0}, direction, {0, 0, 0}};
    return (Sight){frame, {-sign * n.x / n.z, -sign * n.y / n.z}, direction, reach};
}

static inline Vec3 in_sight(const Sight *sight, Vec3 point)
{
    Vec3 local = scope_to_local(&sight->frame, point);
    local.z -= sight->slope.x * local.x + sight->slope.y * local.y;
    return local;
}

Ring sight_ring(const Sight *sight, Ring ring)
{
    Vec3 *local = NEW_ARRAY(Vec3, ring.count);
    for (int i = 0; i < ring.count; i++)
        local[i] = in_sight(sight, ring.points[i]);
    return (Ring){local, ring.count};
}

Bounds sight_bounds(const Sight *sight, Ring window)
{
    Bounds own = ring_bounds(window);
    Vec3 near = vec3_scale(sight->direction, -PARTY_WALL), far = vec3_scale(sight->direction, sight->reach);
    return bounds_grown(bounds_join((Bounds){vec3_add(own.low, near), vec3_add(own.high, near)},
                                    (Bounds){vec3_add(own.low, far), vec3_add(own.high, far)}),
                        EPSILON);
}

Ring sight_slab(const Sight *sight, const Face *other, int ring, bool kin)
{
    double facing = vec3_dot(other->normal, sight->direction);
    if (other->form != FORM_POLYGON || fabs(facing) < EPSILON)
        return (Ring){0};
    double near = facing < (kin ? -0.9998 : -0.9) ? -PARTY_WALL - EPSILON : GRAZE;
    Ring given = face_ring(other, ring);
    bool ahead = false; /* most are the viewer's own walls, behind it */
    for (int i = 0; i < given.count; i++)
        ahead |= in_sight(sight, given.points[i]).z >= near;
    if (!ahead)
        return (Ring){0};
    Ring seen = ring_clip(sight_ring(sight, given), (Vec3){0, 0, near}, UP);
    return ring_clip(seen, (Vec3){0, 0, sight->reach + EPSILON}, (Vec3){0, 0, -1});
}

bool sight_covers(const Sight *sight, Ring window, const Face *other, bool kin)
{
    double area = 0;
    for (int ring = 0; ring < other->rings && (ring == 0 || area != 0); ring++)
        area += ring_area(ring_clip_to(sight_slab(sight, other, ring, kin), window, GRAZE));
    return fabs(area) > GRAZE * GRAZE;
}

double plan_distance_ahead(Vec3 a, Vec3 b, const Face *other, double reach)
{
    Vec3 along = vec3_unit((Vec3){b.x - a.x, b.y - a.y, 0}, EAST), ahead = {along.y, -along.x, 0};
    double margin = lesser(PARTY_WALL, vec3_dot(vec3_sub(b, a), along) / 4);
    Vec3 left = vec3_step(a, along, margin), right = vec3_step(b, along, -margin);
    Vec3 corners[] = {vec3_step(right, ahead, -PARTY_WALL), vec3_step(left, ahead, -PARTY_WALL),
                      vec3_step(left, ahead, reach), vec3_step(right, ahead, reach)};
    if (face_covers(other, vec3_step(vec3_lerp(a, b, 0.5), ahead, GRAZE)))
        return 0;
    double least = INFINITY;
    const Vec3 *p = other->points;
    each_edge (i, j, other) {
        double from = 0, to = 1;
        if ((other->form == FORM_LINE && j < i) ||
            !segment_clip_to(p[i], p[j], (Ring){corners, 4}, &from, &to))
            continue;
        least = lesser(least, lesser(vec3_dot(vec3_sub(vec3_lerp(p[i], p[j], from), a), ahead),
                                     vec3_dot(vec3_sub(vec3_lerp(p[i], p[j], to), a), ahead)));
    }
    return greater(least, 0);
}

/* After Ericson, Real-Time Collision Detection, 5.1.9. */
static double segment_distance(Vec3 a, Vec3 b, Vec3 c, Vec3 d)
{
    Vec3 u = vec3_sub(b, a), v = vec3_sub(d, c), w = vec3_sub(a, c);
    double uu = vec3_dot(u, u), uv = vec3_dot(u, v), vv = vec3_dot(v, v), uw = vec3_dot(u, w),
           vw = vec3_dot(v, w);
    double across = uu * vv - uv * uv;
    double s = across > 0 ? clamped((uv * vw - vv * uw) / across, 0, 1) : 0;
    double t = vv > 0 ? clamped((uv * s + vw) / vv, 0, 1) : 0;
    s = uu > 0 ? clamped((uv * t - uw) / uu, 0, 1) : 0;
    return vec3_length(vec3_sub(vec3_step(w, u, s), vec3_scale(v, t)));
}

/* From the other's points to the polygon's inside; 0 if one of its edges passes through. */
static double distance_to_inside(const Face *polygon, const Face *other, double least)
{
    if (polygon->form != FORM_POLYGON)
        return least;
    Sight sight = sight_along_normal(polygon, 0);
    Face flat = *polygon;
    flat.points = sight_ring(&sight, (Ring){polygon->points, polygon->count}).points;
    Bounds box = face_bounds(&flat);
    const Vec3 *p = sight_ring(&sight, (Ring){other->points, other->count}).points;
    each_edge (a, b, other) {
        bool crosses = p[a].z * p[b].z < 0 && (other->form == FORM_POLYGON || a < b);
        Vec3 point = crosses ? vec3_lerp(p[a], p[b], p[a].z / (p[a].z - p[b].z)) : p[a];
        Vec3 tried[] = {p[a], point};
        for (int i = 0; i <= crosses; i++) {
            Vec3 foot = {tried[i].x, tried[i].y, box.low.z};
            if (fabs(tried[i].z) < least && bounds_meet(box, (Bounds){foot, foot}) &&
                face_covers(&flat, foot))
                least = fabs(tried[i].z);
        }
    }
    return least;
}

double face_distance(const Face *a, const Face *b, double limit)
{
    double least = distance_to_inside(b, a, distance_to_inside(a, b, limit));
    Bounds around_b = face_bounds(b);
    each_edge (i, j, a) {
        Bounds edge = bounds_grown(bounds_with((Bounds){a->points[i], a->points[i]}, a->points[j]), least);
        if (least == 0 || (a->form == FORM_LINE && j < i) || !bounds_meet(edge, around_b))
            continue;
        poll_host();
        each_edge (k, l, b)
            if (b->form != FORM_LINE || k < l)
                least =
                    lesser(least, segment_distance(a->points[i], a->points[j], b->points[k], b->points[l]));
    }
    return least;
}
