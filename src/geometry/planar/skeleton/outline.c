#include "geometry/planar/skeleton/parts.h"

#include <stdlib.h>

#include "geometry/box_tree.h"
#include "geometry/weld.h"

/* A point that lies within an edge. */
typedef struct Touch {
    int edge, point;
    double along;
} Touch;

typedef struct Touches {
    const Vec2 *points;
    const int *ahead; /* where each edge ends */
    int point;
    SEQ(Touch) found;
} Touches;

static bool note_touch(int edge, void *data)
{
    Touches *touches = data;
    Vec2 start = touches->points[edge];
    Vec2 way = vec2_sub(touches->points[touches->ahead[edge]], start);
    Vec2 offset = vec2_sub(touches->points[touches->point], start);
    double length = vec2_length(way), along = vec2_dot(way, offset) / length;
    if (along > EPSILON && along < length - EPSILON && fabs(vec2_cross(way, offset)) < EPSILON / 4 * length)
        seq_push(touches->found, (Touch){edge, touches->point, along});
    return false;
}

static int by_place(const void *first, const void *second)
{
    const Touch *a = first, *b = second;
    return a->edge != b->edge ? a->edge - b->edge : (a->along > b->along) - (a->along < b->along);
}

/* Makes `same` name the first of the points that coincide, and lists the others that lie on an edge. */
static void find_touches(Touches *touches, int *same, int count)
{
    const Vec2 *p = touches->points;
    Weld weld = weld_begin(count, EPSILON);
    int *first = NEW_ARRAY(int, count);
    Bounds *boxes = NEW_ARRAY(Bounds, count);
    for (int i = 0; i < count; i++) {
        int known = weld.points.count, number = weld_add(&weld, (Vec3){p[i].x, p[i].y, 0});
        if (number == known)
            first[number] = i;
        same[i] = first[number];
        boxes[i] = bounds_grown(segment_bounds(p[i], p[touches->ahead[i]]), EPSILON);
    }
    BoxTree tree = box_tree_build(boxes, count, count < 100);
    for (int i = 0; i < count; i++) {
        touches->point = i;
        if (same[i] == i)
            box_tree_search(&tree, segment_bounds(p[i], p[i]), note_touch, touches);
        poll_host();
    }
    if (touches->found.count)
        qsort(touches->found.items, touches->found.count, sizeof(Touch), by_place);
}

/* Of the sides that leave where `side` ends, the first clockwise from it bounds the same wedge. */
static int following(const Outline *outline, const Side *side, const int *leaving, const int *sibling)
{
    int best = leaving[side->to];
    if (sibling[best] < 0)
        return best;
    Vec2 corner = outline->points[side->to], back = vec2_sub(outline->points[side->from], corner);
    double least = INFINITY;
    for (int other = best; other >= 0; other = sibling[other]) {
        Vec2 out = vec2_sub(outline->points[outline->sides.items[other].to], corner);
        double angle = atan2(vec2_cross(out, back), vec2_dot(out, back));
        angle += angle < 1e-9 ? 2 * M_PI : 0;
        if (angle < least)
            least = angle, best = other;
    }
    return best;
}

void outline_link(Outline *outline, const Face *face, bool outward, const bool *still, bool may_touch)
{
    int count = outline->count;
    int *ahead = NEW_ARRAY(int, count), *same = NEW_ARRAY(int, count), *leaving = NEW_ARRAY(int, count);
    each_edge (a, b, face) {
        ahead[a] = b, same[a] = a, leaving[a] = -1;
        may_touch |= vec2_length(vec2_sub(outline->points[b], outline->points[a])) < EPSILON;
    }
    Touches touches = {.points = outline->points, .ahead = ahead};
    if (may_touch)
        find_touches(&touches, same, count);

    int most = count + touches.found.count, made = 0;
    Side *sides = NEW_ARRAY(Side, most);
    int *sibling = NEW_ARRAY(int, most);
    for (int edge = 0, touch = 0; edge < count; edge++)
        for (int from = same[edge], to = 0; from != same[ahead[edge]]; from = to) {
            while (touch < touches.found.count && touches.found.items[touch].edge < edge)
                touch++;
            bool cut = touch < touches.found.count && touches.found.items[touch].edge == edge;
            to = cut ? touches.found.items[touch++].point : same[ahead[edge]];
            if (to == from)
                continue;
            Side side = {outward ? to : from, outward ? from : to, -1, edge, still && still[edge] ? 0 : 1};
            sibling[made] = leaving[side.from];
            leaving[side.from] = made;
            sides[made++] = side;
        }
    outline->sides.items = sides;
    outline->sides.count = outline->sides.capacity = made;
    each_item (side, outline->sides)
        side->next = following(outline, side, leaving, sibling);
}
