#include "modelling/cracks/cracks.h"

#include <stdlib.h>
#include <strings.h>

#include "base/hash.h"

#define ATTRACTOR_CHANCE 0.75
#define RING_CHANCE 0.5
#define WANDER 0.25 /* cracks are jagged; it also breaks ties between two attractors */

typedef struct Attractor {
    Vec2 at;
    int node;       /* the nearest */
    double squared; /* the distance to it */
} Attractor;

/* A node that attractors draw in this iteration. */
typedef struct Pull {
    int node;
    Vec2 sum;
    int nearest; /* of those attractors */
} Pull;

typedef struct Tip {
    int node;
    double angle;
} Tip;

typedef struct Growth {
    const CrackStyle *style;
    CrackGraph *graph;
    Vec2 origin;
    uint64_t chance;
    SEQ(Attractor) live;
    SEQ(Pull) pulls;
    SEQ(int) pull_of; /* for each node; good only if that pull names the node */
    SEQ(Tip) tips;    /* the last iteration's nodes */
} Growth;

CrackStyle crack_preset(const char *name)
{
    static const struct {
        const char *name;
        CrackStyle style;
    } presets[] = {
        {"mud", {0.04, 0.2, 0.035, 0.5, 100, 20, 20, .islands = true, .spokes = 3, .crossing = 0.6}},
        {"concrete", {0.04, 0.3, 0.03, 1, 100, 7, 7, .spokes = 3, .outward = 0.3}},
        {"glass", {0.02, 50, 0.05, 0, 80, 20, 20, .rings = true, .spokes = 13, .outward = 4}}};
    for (int i = 0; i < COUNT_OF(presets); i++)
        if (strcasecmp(name, presets[i].name) == 0)
            return presets[i].style;
    refuse(FAULT_VALUE, "the preset must be 'mud', 'concrete' or 'glass', not '%s'", name);
}

static void check(const CrackStyle *style)
{
    if (style->rows < 1 || style->rows > MAX_CRACK_GRID || style->columns < 1 ||
        style->columns > MAX_CRACK_GRID)
        refuse(FAULT_LIMIT, "rows and columns must be from 1 to %d", MAX_CRACK_GRID);
    if (style->iterations < 0 || style->iterations > MAX_CRACK_ITERATIONS)
        refuse(FAULT_LIMIT, "iterations must be from 0 to %d, not %d", MAX_CRACK_ITERATIONS,
               style->iterations);
    if (!(style->step >= 0.001 && style->step <= 1))
        refuse(FAULT_VALUE, "step must be between 0.001 and 1, not %g", style->step);
    if (!(style->kill_distance >= 0 && style->radius > 0 && style->growth >= 0 && isfinite(style->growth)))
        refuse(FAULT_VALUE, "radius must be positive, and kill_distance and growth not negative");
}

static double stray(Growth *growth, double by)
{
    return by * (2 * next_chance(&growth->chance) - 1);
}

static void scatter_attractors(Growth *growth, Cracks *cracks)
{
    Vec2 size = growth->graph->size;
    int rows = (int)ceil(growth->style->rows * size.y), columns = (int)ceil(growth->style->columns * size.x);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            double x = column + 0.5 + stray(growth, 0.5), y = row + 0.5 + stray(growth, 0.5);
            Vec2 at = {x * size.x / columns, y * size.y / rows};
            if (next_chance(&growth->chance) < ATTRACTOR_CHANCE) {
                seq_push(growth->live, (Attractor){at, NO_NODE, INFINITY});
                seq_push(cracks->attractors, at);
            }
        }
}

/* Only the newest nodes can have come nearer to an attractor. */
static void notice_tips(Growth *growth)
{
    int kept = 0;
    double kill = growth->style->kill_distance;
    each_item (attractor, growth->live) {
        each_item (tip, growth->tips) {
            Vec2 offset = vec2_sub(attractor->at, growth->graph->nodes.items[tip->node].at);
            if (vec2_dot(offset, offset) < attractor->squared)
                attractor->squared = vec2_dot(offset, offset), attractor->node = tip->node;
        }
        if (attractor->squared > kill * kill)
            growth->live.items[kept++] = *attractor;
    }
    growth->live.count = kept;
}

static void gather_pulls(Growth *growth)
{
    double radius = growth->style->radius;
    growth->pulls.count = 0;
    while (growth->pull_of.count < growth->graph->nodes.count)
        seq_push(growth->pull_of, 0);
    for (int i = 0; i < growth->live.count; i++) {
        const Attractor *attractor = &growth->live.items[i];
        if (attractor->squared > radius * radius)
            continue;
        int *slot = &growth->pull_of.items[attractor->node];
        if (*slot >= growth->pulls.count || growth->pulls.items[*slot].node != attractor->node) {
            *slot = growth->pulls.count;
            seq_push(growth->pulls, (Pull){.node = attractor->node, .nearest = i});
        }
        Pull *pull = &growth->pulls.items[*slot];
        Vec2 offset = vec2_sub(attractor->at, growth->graph->nodes.items[attractor->node].at);
        pull->sum = vec2_add(pull->sum, vec2_scale(offset, 1 / sqrt(attractor->squared)));
        if (attractor->squared < growth->live.items[pull->nearest].squared)
            pull->nearest = i;
    }
}

static Vec2 unit(Vec2 vector)
{
    return vec2_scale(vector, 1 / greater(vec2_length(vector), 1e-12));
}

/* Returns whether the crack goes on. */
static bool grow(Growth *growth, int from, Vec2 pull)
{
    Vec2 at = growth->graph->nodes.items[from].at, way = unit(pull);
    way = vec2_add(way, vec2_scale((Vec2){-way.y, way.x}, stray(growth, WANDER)));
    way = unit(vec2_add(way, vec2_scale(unit(vec2_sub(at, growth->origin)), growth->style->outward)));
    Vec2 target = vec2_add(at, vec2_scale(way, growth->style->step * (1 + stray(growth, WANDER))));
    int node = graph_run(growth->graph, from, target, CRACK_BRANCH);
    if (node != NO_NODE)
        seq_push(growth->tips, (Tip){node, atan2(target.y - growth->origin.y, target.x - growth->origin.x)});
    return node != NO_NODE;
}

/* The pulls on the origin all but cancel, so the first cracks leave it as a star. */
static void start(Growth *growth, int root)
{
    double first = stray(growth, M_PI);
    for (int i = 0; i < growth->style->spokes; i++) {
        double angle = first + 2 * M_PI * i / growth->style->spokes;
        grow(growth, root, (Vec2){cos(angle), sin(angle)});
    }
}

static void advance(Growth *growth)
{
    notice_tips(growth);
    gather_pulls(growth);
    growth->tips.count = 0;
    each_item (pull, growth->pulls)
        if (!grow(growth, pull->node, pull->sum))
            growth->live.items[pull->nearest].squared = 0; /* or it would draw the same node for ever */
    if (growth->graph->nodes.count > MAX_CRACK_NODES)
        refuse(FAULT_LIMIT, "the cracks pass the limit of %d nodes; take a longer step", MAX_CRACK_NODES);
}

static int by_angle(const void *first, const void *second)
{
    const Tip *a = first, *b = second;
    return a->angle != b->angle ? (a->angle > b->angle) - (a->angle < b->angle) : a->node - b->node;
}

static void add_ring(Growth *growth)
{
    Tip *tips = growth->tips.items;
    int count = growth->tips.count;
    if (count < 3)
        return;
    qsort(tips, count, sizeof *tips, by_angle);
    for (int i = 0; i < count; i++) {
        const CrackNode *nodes = growth->graph->nodes.items;
        Vec2 from = nodes[tips[i].node].at, to = nodes[tips[(i + 1) % count].node].at;
        Vec2 a = vec2_sub(from, growth->origin), b = vec2_sub(to, growth->origin);
        bool around = fabs(vec2_length(a) - vec2_length(b)) < 0.6 * vec2_length(vec2_sub(a, b)) &&
                      vec2_cross(a, b) > 0 && vec2_dot(a, b) > 0;
        if (around && next_chance(&growth->chance) < RING_CHANCE)
            graph_run(growth->graph, tips[i].node, to, CRACK_RING);
    }
}

/* Links a dead end to the nearest node ahead of it, or to the frame if that is nearer. */
static void close_tip(CrackGraph *graph, int tip)
{
    Vec2 at = graph->nodes.items[tip].at;
    Vec2 ahead = vec2_sub(at, way_start(graph, graph->nodes.items[tip].way ^ 1));
    ahead = unit(ahead);
    double reach = lesser(fabs(((ahead.x > 0 ? graph->size.x : 0) - at.x) / ahead.x),
                          fabs(((ahead.y > 0 ? graph->size.y : 0) - at.y) / ahead.y));
    Vec2 target = vec2_add(at, vec2_scale(ahead, reach + 0.001));
    double least = reach * reach;
    each_item (node, graph->nodes) {
        Vec2 offset = vec2_sub(node->at, at);
        double squared = vec2_dot(offset, offset);
        if (squared < least && squared > 1e-8 &&
            vec2_dot(offset, ahead) > 0.6 * fabs(vec2_cross(offset, ahead)))
            least = squared, target = node->at;
    }
    graph_run(graph, tip, target, CRACK_LINK);
}

static void close_islands(CrackGraph *graph, int root)
{
    int eastmost = root;
    for (int node = root, count = graph->nodes.count; node < count; node++) {
        poll_host();
        int way = graph->nodes.items[node].way;
        if (way != NO_NODE && graph->ways.items[way].next == way)
            close_tip(graph, node);
        if (graph->nodes.items[node].at.x > graph->nodes.items[eastmost].at.x)
            eastmost = node;
    }
    if (!graph->meets_frame && graph->nodes.items[root].way != NO_NODE)
        graph_run(graph, eastmost, (Vec2){2, graph->nodes.items[eastmost].at.y}, CRACK_LINK);
}

/* Whether just one crack passes through the node that a way leaves. */
static bool is_plain(const CrackGraph *graph, int way)
{
    int next = graph->ways.items[way].next;
    return next != way && graph->ways.items[next].next == way;
}

/* Drying mud splits its long islands across. */
static void add_crossings(Growth *growth, int root)
{
    CrackGraph *graph = growth->graph;
    for (int node = root + 1, count = graph->nodes.count; node < count; node++) {
        poll_host();
        int way = graph->nodes.items[node].way, other = graph->ways.items[way].next;
        if (!is_plain(graph, way) || !is_plain(graph, way ^ 1) || !is_plain(graph, other ^ 1) ||
            next_chance(&growth->chance) > growth->style->crossing)
            continue;
        Vec2 at = graph->nodes.items[node].at;
        Vec2 along = unit(vec2_sub(way_start(graph, way ^ 1), way_start(graph, other ^ 1)));
        Vec2 stride = vec2_scale((Vec2){-along.y, along.x}, copysign(growth->style->step, stray(growth, 1)));
        for (int tip = node; tip != NO_NODE; tip = graph_run(graph, tip, at, CRACK_LINK)) {
            double aside = stray(growth, WANDER) * growth->style->step;
            at = vec2_add(vec2_add(at, stride), vec2_scale(along, aside));
        }
    }
}

Cracks cracks_grow(const CrackStyle *style, Vec2 size, Vec2 origin, uint64_t seed)
{
    check(style);
    Cracks cracks = {.graph = graph_new(size)};
    Growth growth = {.style = style, .graph = cracks.graph, .chance = mix(seed, 0)};
    /* Off the frame, and off any corner of the polygon that the origin happens to be. */
    growth.origin.x = clamped(origin.x + stray(&growth, 1e-4), size.x / 1000, size.x * 0.999);
    growth.origin.y = clamped(origin.y + stray(&growth, 1e-4), size.y / 1000, size.y * 0.999);
    scatter_attractors(&growth, &cracks);
    int root = graph_add_node(cracks.graph, growth.origin, NO_NODE);
    for (int iteration = 0;
         iteration < style->iterations && (iteration == 0 || growth.pulls.count || growth.tips.count);
         iteration++) {
        poll_host();
        if (iteration == 0)
            start(&growth, root);
        else
            advance(&growth);
        if (style->rings)
            add_ring(&growth);
    }
    if (style->islands)
        close_islands(cracks.graph, root);
    if (style->islands && style->crossing > 0)
        add_crossings(&growth, root);
    cracks.descendants = NEW_ZEROED(int, cracks.graph->nodes.count);
    for (int node = cracks.graph->nodes.count - 1; node > root; node--)
        if (cracks.graph->nodes.items[node].parent != NO_NODE)
            cracks.descendants[cracks.graph->nodes.items[node].parent] += cracks.descendants[node] + 1;
    return cracks;
}
