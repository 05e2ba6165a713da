/*
 * A gable end is where a hip roof would have a triangle between two slopes that face apart. The hip is that
 * of the outline's main corners, so that a chamfer or a kink in a wall does not hide an end.
 */
#include "modelling/roofs/roof.h"

#include <stdlib.h>

#include "geometry/measure.h"
#include "geometry/planar/skeleton.h"

enum { LONGEST_RUN = 32 };

/* The main corners. Wall i runs from corner i, which is the face's point `point[i]`, to corner `next[i]`. */
typedef struct Walls {
    Face outline;
    int *point, *next, *previous;
    int *ahead, *behind; /* the neighbours of each of the face's own points */
} Walls;

static void link_rings(const Face *face, int **ahead, int **behind)
{
    *ahead = NEW_ARRAY(int, face->count), *behind = NEW_ARRAY(int, face->count);
    each_edge (a, b, face)
        (*ahead)[a] = b, (*behind)[b] = a;
}

static Vec3 way_between(Vec3 from, Vec3 to)
{
    return vec3_unit(vec3_sub(to, from), EAST);
}

static bool runs_straight(const Face *face, const int *ahead, int from, int to, double kink)
{
    Vec3 way = way_between(face->points[from], face->points[to]);
    for (int i = ahead[from]; i != to; i = ahead[i])
        if (vec3_length(vec3_cross(way, vec3_sub(face->points[i], face->points[from]))) > kink)
            return false;
    return true;
}

/* Lists a ring's main corners, from one that must be: its furthest from its first point. */
static int main_corners(const Face *face, const int *ahead, int ring, double kink, int *corners)
{
    const Vec3 *p = face->points;
    int start = ring_start(face, ring), first = start, count = 0;
    for (int i = start; i < ring_end(face, ring); i++)
        if (vec3_distance(p[i], p[start]) > vec3_distance(p[first], p[start]) + EPSILON)
            first = i;
    for (int from = first; count == 0 || from != first;) {
        int to = ahead[from];
        for (int run = 1;
             to != first && run < LONGEST_RUN && runs_straight(face, ahead, from, ahead[to], kink); run++)
            to = ahead[to];
        corners[count++] = from;
        from = to;
    }
    return count >= 3 || kink < 0 ? count : main_corners(face, ahead, ring, -1, corners);
}

static Walls walls_of(const Face *face)
{
    Walls walls = {.outline = *face, .point = NEW_ARRAY(int, face->count)};
    link_rings(face, &walls.ahead, &walls.behind);
    double kink = lesser(KINK, face_area(face) / face_length(face) / 3);
    int *ends = NEW_ARRAY(int, face->rings), count = 0;
    for (int ring = 0; ring < face->rings; ring++)
        ends[ring] = count += main_corners(face, walls.ahead, ring, kink, walls.point + count);
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = face->points[walls.point[i]];
    walls.outline.points = points, walls.outline.count = count, walls.outline.ends = ends;
    link_rings(&walls.outline, &walls.next, &walls.previous);
    return walls;
}

static Vec3 wall_way(const Walls *walls, int wall)
{
    return way_between(walls->outline.points[wall], walls->outline.points[walls->next[wall]]);
}

static bool is_end(const Walls *walls, int wall)
{
    Vec3 before = wall_way(walls, walls->previous[wall]), after = wall_way(walls, walls->next[wall]);
    Vec3 inward = vec3_cross(walls->outline.normal, wall_way(walls, wall));
    return vec3_dot(before, inward) < -0.3 && vec3_dot(after, inward) > 0.3 && vec3_dot(before, after) < -0.6;
}

/* Shorter ends come first. A square's ridge runs along its scope's x. */
typedef struct End {
    double length, along_x;
    int wall;
} End;

static int by_preference(const void *first, const void *second)
{
    const End *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->along_x != b->along_x ? (a->along_x < b->along_x ? -1 : 1) : a->wall - b->wall;
}

/* Whether an edge runs with a wall, so that it carries that wall's slope. */
static bool runs_with(const Face *face, const Walls *walls, int edge, int wall)
{
    return vec3_dot(way_between(face->points[edge], face->points[walls->ahead[edge]]),
                    wall_way(walls, wall)) > 0.94;
}

/* The end's own edges, and any chamfers beside it. */
static void mark_end(bool *upright, const Face *face, const Walls *walls, int wall)
{
    int before = walls->previous[wall], after = walls->next[wall];
    int from = walls->point[wall], to = walls->point[after];
    while (walls->behind[from] != walls->point[before] &&
           !runs_with(face, walls, walls->behind[from], before))
        from = walls->behind[from];
    while (walls->ahead[to] != walls->point[walls->next[after]] && !runs_with(face, walls, to, after))
        to = walls->ahead[to];
    for (int edge = from; edge != to; edge = walls->ahead[edge])
        upright[edge] = !runs_with(face, walls, edge, before) && !runs_with(face, walls, edge, after);
}

const bool *roof_gable_ends(const Face *face)
{
    Walls walls = walls_of(face);
    Skeleton hip;
    if (!skeleton_build(&hip, &walls.outline, INFINITY, NULL))
        return NULL;
    SEQ(End) ends = {0};
    each_item (sweep, hip.sweeps) {
        int wall = sweep->edge;
        const Vec3 *p = walls.outline.points;
        if (sweep->count == 3 && is_end(&walls, wall))
            seq_push(ends, (End){rounded(vec3_distance(p[wall], p[walls.next[wall]])),
                                 rounded(fabs(vec3_dot(wall_way(&walls, wall), face->x))), wall});
    }
    if (ends.count == 0)
        return NULL;
    qsort(ends.items, ends.count, sizeof(End), by_preference);
    bool *chosen = NEW_ZEROED(bool, walls.outline.count), *upright = NEW_ZEROED(bool, face->count);
    each_item (end, ends)
        if (!chosen[walls.previous[end->wall]] && !chosen[walls.next[end->wall]]) {
            chosen[end->wall] = true;
            mark_end(upright, face, &walls, end->wall);
        }
    return upright;
}
