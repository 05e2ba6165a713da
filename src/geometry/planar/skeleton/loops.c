/* Events that would have coincided leave specks and hairlines in a trace. These are taken out here. */
#include "geometry/planar/skeleton/parts.h"

/* The link between a node and `other` runs through `via`. */
typedef struct Detour {
    int other, via, next;
} Detour;

typedef struct Tidy {
    const Vec3 *nodes;
    int fixed; /* so many nodes are the polygon's own points */
    double tolerance;
    int *same;
    int *first_detour; /* for each node: a number in `detours` plus one */
    SEQ(Detour) detours;
    SEQ(int) ring; /* the loop being written, after those before it */
    int start;
    bool changed;
} Tidy;

static int find(int *same, int node)
{
    while (same[node] != node)
        node = same[node] = same[same[node]];
    return node;
}

/* Returns whether they are near. */
static bool merge_if_near(Tidy *tidy, int a, int b)
{
    Vec3 gap = vec3_sub(tidy->nodes[a], tidy->nodes[b]);
    if (vec3_dot(gap, gap) > tidy->tolerance * tidy->tolerance)
        return false;
    a = find(tidy->same, a), b = find(tidy->same, b);
    if (a != b && (a >= tidy->fixed || b >= tidy->fixed)) {
        tidy->same[a > b ? a : b] = a > b ? b : a;
        tidy->changed = true;
    }
    return true;
}

/* Going back to the node before last undoes the step. */
static void step_to(Tidy *tidy, int node)
{
    int count = tidy->ring.count - tidy->start;
    if (count > 1 && tidy->ring.items[tidy->ring.count - 2] == node)
        tidy->ring.count--;
    else if (count == 0 || tidy->ring.items[tidy->ring.count - 1] != node)
        seq_push(tidy->ring, node);
}

static Loop close_loop(Tidy *tidy, int edge)
{
    const int *nodes = tidy->ring.items + tidy->start;
    int count = tidy->ring.count - tidy->start;
    while (count > 1)
        if (count > 2 && nodes[0] != nodes[count - 1] && nodes[1] == nodes[count - 1])
            nodes++, count--;
        else if (nodes[0] == nodes[count - 1] || (count > 2 && nodes[0] == nodes[count - 2]))
            count--;
        else
            break;
    tidy->start = tidy->ring.count;
    return (Loop){nodes, count, edge};
}

static int detour_between(const Tidy *tidy, int a, int b)
{
    int low = a < b ? a : b, high = a < b ? b : a;
    for (int i = tidy->first_detour[low]; i; i = tidy->detours.items[i - 1].next)
        if (tidy->detours.items[i - 1].other == high)
            return tidy->detours.items[i - 1].via;
    return -1;
}

/* Where a loop doubles back at `tip`, its longer link is led through the end of its shorter. */
static void find_hairline(Tidy *tidy, int before, int tip, int after)
{
    Vec3 a = vec3_sub(tidy->nodes[before], tidy->nodes[tip]),
         b = vec3_sub(tidy->nodes[after], tidy->nodes[tip]);
    if (merge_if_near(tidy, before, tip) || vec3_dot(a, b) <= 0 || merge_if_near(tidy, before, after))
        return;
    Vec3 across = vec3_cross(a, b);
    bool first_longer = vec3_dot(a, a) > vec3_dot(b, b);
    int far = first_longer ? before : after, via = first_longer ? after : before;
    double longer = greater(vec3_dot(a, a), vec3_dot(b, b));
    if (vec3_dot(across, across) > tidy->tolerance * tidy->tolerance * longer / 16 ||
        (far < tidy->fixed && tip < tidy->fixed) || detour_between(tidy, tip, far) >= 0)
        return;
    int low = tip < far ? tip : far;
    seq_push(tidy->detours, (Detour){tip < far ? far : tip, via, tidy->first_detour[low]});
    tidy->first_detour[low] = tidy->detours.count;
    tidy->changed = true;
}

static void find_hairlines(Tidy *tidy, const Loops *loops)
{
    each_item (loop, *loops)
        for (int i = 0, n = loop->count; n > 2 && i < n; i++)
            find_hairline(tidy, loop->nodes[i ? i - 1 : n - 1], loop->nodes[i],
                          loop->nodes[i + 1 < n ? i + 1 : 0]);
}

static void take_detours(Tidy *tidy, Loops *loops)
{
    each_item (loop, *loops) {
        for (int i = 0; i < loop->count; i++) {
            int via = detour_between(tidy, loop->nodes[i], loop->nodes[(i + 1) % loop->count]);
            step_to(tidy, find(tidy->same, loop->nodes[i]));
            if (via >= 0)
                step_to(tidy, find(tidy->same, via));
        }
        *loop = close_loop(tidy, loop->edge);
    }
}

static bool walk_sweep(Tidy *tidy, const Trace *trace, const Side *side, int number)
{
    step_to(tidy, side->from);
    for (int half = 2 * side->next, steps = 0; half >= 0 && steps <= 2 * trace->arc_count; steps++) {
        const Arc *arc = &trace->arcs[half / 2];
        step_to(tidy, find(tidy->same, half % 2 ? arc->to : arc->from));
        step_to(tidy, find(tidy->same, half % 2 ? arc->from : arc->to));
        if (half == 2 * number + 1)
            return true;
        half = arc->after[half % 2];
    }
    return false;
}

static void walk_fronts(Tidy *tidy, const Trace *trace, Loops *fronts)
{
    for (int first = 0; first < trace->arc_count; first++) {
        if (trace->arcs[first].ahead < 0)
            continue;
        for (Arc *arc = &trace->arcs[first]; arc->ahead >= 0;) {
            int ahead = arc->ahead;
            step_to(tidy, find(tidy->same, arc->to));
            arc->ahead = -1;
            arc = &trace->arcs[ahead];
        }
        seq_push(*fronts, close_loop(tidy, 0));
    }
}

bool loops_collect(Skeleton *skeleton, const Outline *outline, const Trace *trace, double tolerance)
{
    enum { MAX_ROUNDS = 50 };
    int sides = outline->sides.count, room = 3 * trace->arc_count + 2 * sides;
    Tidy tidy = {.nodes = trace->nodes,
                 .fixed = outline->count,
                 .tolerance = tolerance,
                 .same = NEW_ARRAY(int, trace->node_count),
                 .first_detour = NEW_ZEROED(int, trace->node_count),
                 .ring = {NEW_ARRAY(int, room), 0, room}};
    for (int i = 0; i < trace->node_count; i++)
        tidy.same[i] = i;
    for (const Arc *arc = trace->arcs; arc < trace->arcs + trace->arc_count; arc++) {
        merge_if_near(&tidy, arc->from, arc->to);
        if (arc->ahead >= 0)
            merge_if_near(&tidy, arc->to, trace->arcs[arc->ahead].to);
    }

    skeleton->nodes = trace->nodes, skeleton->node_count = trace->node_count;
    skeleton->sweeps = (Loops){NEW_ARRAY(Loop, sides), sides, sides};
    skeleton->fronts = (Loops){0};
    for (int i = 0; i < sides; i++) {
        if (!walk_sweep(&tidy, trace, &outline->sides.items[i], i))
            return false;
        skeleton->sweeps.items[i] = close_loop(&tidy, outline->sides.items[i].edge);
    }
    walk_fronts(&tidy, trace, &skeleton->fronts);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        tidy.changed = false;
        find_hairlines(&tidy, &skeleton->sweeps);
        find_hairlines(&tidy, &skeleton->fronts);
        if (!tidy.changed)
            break;
        take_detours(&tidy, &skeleton->sweeps);
        take_detours(&tidy, &skeleton->fronts);
        memset(tidy.first_detour, 0, trace->node_count * sizeof(int));
    }
    return true;
}
