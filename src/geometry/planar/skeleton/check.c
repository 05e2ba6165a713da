/*
 * Each link inside a skeleton belongs to two loops, once in each direction. So if no loop crosses itself or
 * runs the wrong way round, they cover the polygon exactly once.
 */
#include "geometry/planar/skeleton/parts.h"

#include "geometry/box_tree.h"

enum { FEW_LINKS = 24 };

typedef struct Link {
    Vec2 from, to;
} Link;

typedef struct Crossing {
    const Link *links;
    int subject;
    double tolerance;
} Crossing;

/* Whether the ends of `b` are well to either side of the line through `a`. */
static bool straddles(const Link *a, const Link *b, double tolerance)
{
    double first = vec2_turn(a->from, a->to, b->from), second = vec2_turn(a->from, a->to, b->to);
    return first * second < 0 &&
           lesser(fabs(first), fabs(second)) > tolerance * vec2_length(vec2_sub(a->to, a->from));
}

static bool crosses_subject(int other, void *data)
{
    const Crossing *crossing = data;
    const Link *a = &crossing->links[crossing->subject], *b = &crossing->links[other];
    return other < crossing->subject && straddles(a, b, crossing->tolerance) &&
           straddles(b, a, crossing->tolerance);
}

static BoxTree tree_of(const Link *links, int count)
{
    Bounds *boxes = NEW_ARRAY(Bounds, count);
    for (int i = 0; i < count; i++)
        boxes[i] = segment_bounds(links[i].from, links[i].to);
    return box_tree_build(boxes, count, false);
}

static bool any_cross(const Link *links, int count, double tolerance)
{
    Crossing crossing = {links, 0, tolerance};
    if (count <= FEW_LINKS) {
        for (; crossing.subject < count; crossing.subject++)
            for (int other = 0; other + 1 < crossing.subject; other++)
                if (crosses_subject(other, &crossing))
                    return true;
        return false;
    }
    BoxTree tree = tree_of(links, count);
    for (; crossing.subject < count; crossing.subject++) {
        const Link *link = &links[crossing.subject];
        if (box_tree_search(&tree, segment_bounds(link->from, link->to), crosses_subject, &crossing))
            return true;
        poll_host();
    }
    return false;
}

static double twice_area(const Link *links, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += vec2_turn(links[0].from, links[i].from, links[i].to);
    return sum;
}

bool sweeps_are_sound(const Skeleton *skeleton, const Outline *outline, double tolerance)
{
    int most = 0;
    each_item (loop, skeleton->sweeps)
        most = loop->count > most ? loop->count : most;
    Link *links = NEW_ARRAY(Link, most);
    for (int i = 0; i < skeleton->sweeps.count; i++) {
        const Loop *loop = &skeleton->sweeps.items[i];
        const Side *side = &outline->sides.items[i];
        Vec2 start = plan_of(skeleton->nodes[side->from]);
        Vec2 way = vec2_sub(plan_of(skeleton->nodes[side->to]), start);
        double length = vec2_length(way), size = length;
        way = vec2_scale(way, 1 / length);
        for (int k = 0; k < loop->count; k++) {
            Vec3 node = skeleton->nodes[loop->nodes[k]];
            Vec2 offset = vec2_sub(plan_of(node), start);
            if (!(fabs(vec2_cross(way, offset) - side->speed * node.z) <= 8 * tolerance))
                return false;
            links[k].from = links[k ? k - 1 : loop->count - 1].to = (Vec2){vec2_dot(way, offset), node.z};
            size = greater(size, fabs(links[k].from.x) + node.z);
        }
        if (twice_area(links, loop->count) < -tolerance * size ||
            (loop->count > 3 && any_cross(links, loop->count, tolerance)))
            return false;
    }
    return true;
}

/* Looks west from a hole for the nearest link of another front. */
typedef struct Ray {
    const Link *links;
    Vec2 from;
    double nearest;
    int link;
} Ray;

static bool meet_ray(int number, void *data)
{
    Ray *ray = data;
    Vec2 a = ray->links[number].from, b = ray->links[number].to;
    if ((a.y > ray->from.y) == (b.y > ray->from.y))
        return false;
    double x = a.x + (b.x - a.x) * (ray->from.y - a.y) / (b.y - a.y);
    if (x < ray->from.x && lesser(a.x, b.x) < ray->from.x && x > ray->nearest)
        ray->nearest = x, ray->link = number;
    return false;
}

/* What is met first is the hole's shell, or another hole of it that reaches further west. */
static int front_west_of(const BoxTree *tree, const Link *links, const int *owner, int first, int count)
{
    Ray ray = {links, links[first].from, -INFINITY, -1};
    for (int i = first; i < first + count; i++)
        if (links[i].from.x < ray.from.x)
            ray.from = links[i].from;
    for (int metres = 1; ray.from.x - ray.nearest > metres / 8.0 && metres < 1 << 30; metres *= 8)
        box_tree_search(tree, segment_bounds(ray.from, (Vec2){ray.from.x - metres, ray.from.y}), meet_ray,
                        &ray);
    return ray.link >= 0 && links[ray.link].from.y > links[ray.link].to.y ? owner[ray.link] : -1;
}

bool fronts_nest(Skeleton *skeleton, double tolerance)
{
    Loops *fronts = &skeleton->fronts;
    int total = 0, kept = 0, holes = 0;
    each_item (loop, *fronts)
        if (loop->count > 2)
            total += (fronts->items[kept++] = *loop).count;
    fronts->count = kept;
    Link *links = NEW_ARRAY(Link, total);
    int *owner = NEW_ARRAY(int, total), *home = NEW_ARRAY(int, kept);
    for (int i = 0, at = 0; i < kept; at += fronts->items[i++].count) {
        const Loop *loop = &fronts->items[i];
        for (int k = 0; k < loop->count; k++) {
            links[at + k] = (Link){plan_of(skeleton->nodes[loop->nodes[k]]),
                                   plan_of(skeleton->nodes[loop->nodes[(k + 1) % loop->count]])};
            owner[at + k] = i;
        }
        home[i] = twice_area(links + at, loop->count) > 0 ? i : -1;
        holes += home[i] < 0;
    }
    skeleton->home = home;
    if (any_cross(links, total, tolerance))
        return false;
    if (holes == 0)
        return true;

    BoxTree tree = tree_of(links, total);
    for (int i = 0, at = 0; i < kept; at += fronts->items[i++].count)
        if (home[i] < 0 &&
            ((home[i] = front_west_of(&tree, links, owner, at, fronts->items[i].count)) < 0 || home[i] == i))
            return false;
    for (int i = 0; i < kept; i++)
        while (home[i] != home[home[i]])
            home[i] = home[home[i]];
    return true;
}
