#include "modelling/roofs/planes.h"

#include "modelling/faces/slice.h"

void planes_add_strip(Planes *planes, Vec2 from, Vec2 to)
{
    double pitch = (to.y - from.y) / (to.x - from.x);
    planes->items[planes->count++] = (Vec3){0, pitch, from.y - pitch * from.x};
}

void planes_add_ends(Planes *planes, double height, double pitch)
{
    planes->items[planes->count++] = (Vec3){pitch, 0, height};
    planes->items[planes->count++] = (Vec3){-pitch, 0, height + pitch * planes->scope.size.x};
}

static double height_of(const Planes *planes, Vec3 plane, Vec3 point)
{
    Vec3 at = scope_to_local(&planes->scope, point);
    return plane.x * at.x + plane.y * at.y + plane.z;
}

static int lowest_at(const Planes *planes, Vec3 point)
{
    int lowest = 0;
    for (int i = 1; i < planes->count; i++)
        if (height_of(planes, vec3_sub(planes->items[i], planes->items[lowest]), point) < 0)
            lowest = i;
    return lowest;
}

double planes_height(const Planes *planes, Vec3 point)
{
    double height = height_of(planes, planes->items[lowest_at(planes, point)], point);
    return height < EPSILON ? 0 : height;
}

static Vec3 lifted(const Planes *planes, Vec3 point)
{
    return vec3_step(point, planes->scope.z, planes_height(planes, point));
}

/* A plane whose height is how far a point lies beyond the line where `other` becomes the lower. */
static Vec3 border(const Planes *planes, int own, int other)
{
    Vec3 gap = vec3_sub(planes->items[own], planes->items[other]);
    return vec3_scale(gap, 1 / greater(hypot(gap.x, gap.y), 1e-12));
}

static void keep_before(Mesh *out, const Face *piece, const Planes *planes, Vec3 line, const Tag *kept)
{
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < piece->count; i++) {
        double beyond = height_of(planes, line, piece->points[i]);
        least = lesser(least, beyond), most = greater(most, beyond);
    }
    if (most <= EPSILON) {
        mesh_add(out, piece);
    } else if (least < -EPSILON) {
        Face turned = *piece;
        turned.x = vec3_step(vec3_scale(planes->scope.x, line.x), planes->scope.y, line.y);
        Scope scope = face_scope(&turned);
        Mesh sides = {0};
        slice_at(&sides, piece, &scope, AXIS_X, (double[]){-least, scope.size.x}, (const Tag *[]){kept, NULL},
                 2);
        each_face (side, &sides)
            if (side->tags == kept)
                mesh_add(out, side);
    }
}

static void add_slope(Mesh *out, const Face *face, const Planes *planes, int own, const Tag *tags)
{
    Mesh pieces = mesh_of(face);
    for (int other = 0; other < planes->count; other++) {
        if (other == own)
            continue;
        Mesh kept = {0};
        each_face (piece, &pieces)
            keep_before(&kept, piece, planes, border(planes, own, other), tags);
        pieces = kept;
    }
    each_face (piece, &pieces) {
        Vec3 *points = NEW_ARRAY(Vec3, piece->count);
        for (int i = 0; i < piece->count; i++)
            points[i] = lifted(planes, piece->points[i]);
        Face slope = face_offshoot(face, points, ring_end(piece, 0));
        slope.count = piece->count, slope.rings = piece->rings, slope.ends = piece->ends, slope.tags = tags;
        mesh_add(out, &slope);
    }
}

/* The top of a wall runs from b to a, and bends wherever another plane becomes the lowest. */
static void add_wall(Mesh *out, const Face *face, const Planes *planes, Vec3 a, Vec3 b, const Tag *tags)
{
    Vec3 *points = NEW_ARRAY(Vec3, planes->count + 3);
    int count = 0;
    points[count++] = a, points[count++] = b;
    if (planes_height(planes, b) > 0)
        points[count++] = lifted(planes, b);
    for (int own = lowest_at(planes, b), next = own; next >= 0; own = next) {
        double share = 1;
        bool apart = false;
        next = -1;
        for (int other = 0; other < planes->count; other++) {
            Vec3 line = border(planes, own, other);
            double from = height_of(planes, line, b), to = height_of(planes, line, a);
            if (to > EPSILON && to > from && from / (from - to) < share)
                share = from / (from - to), next = other, apart = from < -EPSILON;
        }
        Vec3 bend = lifted(planes, vec3_lerp(b, a, share));
        if (apart && vec3_distance(bend, points[count - 1]) > EPSILON)
            points[count++] = bend;
    }
    if (planes_height(planes, a) > 0)
        points[count++] = lifted(planes, a);
    if (count > 2) {
        Face wall = face_offshoot(face, points, count);
        mesh_add(out, &wall)->tags = tags;
    }
}

void planes_cover(Mesh *out, const Face *face, const Planes *planes, const Tag *slope, const Tag *gable)
{
    for (int i = 0; i < planes->count; i++)
        add_slope(out, face, planes, i, slope);
    each_edge (a, b, face)
        add_wall(out, face, planes, face->points[a], face->points[b], gable);
}
