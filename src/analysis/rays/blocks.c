#include "analysis/rays/blocks.h"

#include <stdlib.h>

static inline void narrow(double low, double high, double step, double *from, double *to)
{
    if (step != 0) {
        *from = greater(*from, (step > 0 ? low : high) / step);
        *to = lesser(*to, (step > 0 ? high : low) / step);
    } else if (low > 0 || high < 0) {
        *to = -INFINITY;
    }
}

bool ray_within(Bounds box, Vec3 origin, Vec3 direction, double *from, double *to)
{
    narrow(box.low.x - origin.x, box.high.x - origin.x, direction.x, from, to);
    narrow(box.low.y - origin.y, box.high.y - origin.y, direction.y, from, to);
    narrow(box.low.z - origin.z, box.high.z - origin.z, direction.z, from, to);
    return *from <= *to;
}

static int by_gap(const void *a, const void *b, void *near)
{
    double first = bounds_plan_gap(((const Block *)a)->box, *(Vec3 *)near),
           second = bounds_plan_gap(((const Block *)b)->box, *(Vec3 *)near);
    return (first > second) - (first < second);
}

void blocks_order(Blocks *blocks, Vec3 near)
{
    if (blocks->list.count)
        qsort_r(blocks->list.items, blocks->list.count, sizeof(Block), by_gap, &near);
}

/* On a flat map, a straight line sags. */
static Vec3 along(const SightLine *line, double length, double share)
{
    Vec3 point = vec3_lerp(line->from, line->to, share);
    point.z -= earth_bulge(length * share, length * (1 - share));
    return point;
}

static void cut_line(const Blocks *blocks, const Block *block, const Tracer **tracer, SightLine *line)
{
    enum { STRAIGHT_METRES = 500 }; /* in which it sags by 4 mm */
    Vec3 way = vec3_sub(line->to, line->from);
    double length = vec3_length(way), run = sqrt(way.x * way.x + way.y * way.y);
    double from = CLEARANCE / length, to = 1 - from;
    Bounds box = bounds_grown(block->box, CLEARANCE);
    box.high.z += earth_bulge(run / 2, run / 2);
    if (!ray_within(box, line->from, way, &from, &to))
        return;
    if (!*tracer)
        *tracer = blocks->open(block, blocks->data);
    int pieces = (int)((to - from) * run / STRAIGHT_METRES) + 1;
    for (int i = 0; i < pieces && !line->blocked; i++) {
        Vec3 a = along(line, run, from + (to - from) * i / pieces),
             b = along(line, run, from + (to - from) * (i + 1) / pieces);
        line->blocked = tracer_blocks(*tracer, vec3_sub(a, block->origin), vec3_sub(b, a), 1);
    }
}

void blocks_cut(const Blocks *blocks, SightLine *lines, int count)
{
    Bounds all = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        all = bounds_with(bounds_with(all, lines[i].from), lines[i].to);
    all = bounds_column(bounds_grown(all, CLEARANCE));
    each_item (block, blocks->list) {
        if (!bounds_meet(all, block->box))
            continue;
        poll_host();
        const Tracer *tracer = NULL;
        for (SightLine *line = lines; line < lines + count; line++)
            if (!line->blocked)
                cut_line(blocks, block, &tracer, line);
    }
}

void blocks_settle(const Blocks *blocks, Vec3 *points, int count, double level)
{
    bool *faces_up = NEW_ZEROED(bool, count);
    Bounds all = NO_BOUNDS;
    for (int i = 0; i < count; i++) {
        all = bounds_with(all, points[i]);
        points[i].z = INFINITY;
    }
    each_item (block, blocks->list) {
        if (!bounds_meet(bounds_column(all), block->box))
            continue;
        poll_host();
        const Tracer *tracer = blocks->open(block, blocks->data);
        for (int i = 0; i < count; i++) {
            Vec3 foot = {points[i].x, points[i].y, block->box.low.z - 1};
            double before = points[i].z - block->origin.z, z = before;
            tracer_lowest(tracer, vec3_sub(foot, block->origin), &z, &faces_up[i]);
            if (z < before)
                points[i].z = z + block->origin.z;
        }
    }
    /* Under a floor or a bridge, with no ground, there is only the level. */
    for (int i = 0; i < count; i++)
        if (!faces_up[i])
            points[i].z = lesser(points[i].z, level);
}
