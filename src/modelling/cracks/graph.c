#include "modelling/cracks/graph.h"

#define SNAP 1e-5     /* a crack that ends this near a node ends at it */
#define NARROWEST 0.2 /* the tangent of the least angle between cracks that leave a node */

typedef struct Span {
    int left, right, bottom, top;
} Span;

static int grid_index(double coordinate)
{
    return (int)clamped(coordinate * GRAPH_GRID, 0, GRAPH_GRID - 1);
}

static Span span_of(Vec2 a, Vec2 b)
{
    return (Span){grid_index(lesser(a.x, b.x) - SNAP), grid_index(greater(a.x, b.x) + SNAP),
                  grid_index(lesser(a.y, b.y) - SNAP), grid_index(greater(a.y, b.y) + SNAP)};
}

static Vec2 direction_of(const CrackGraph *graph, int way)
{
    return vec2_sub(way_start(graph, way ^ 1), way_start(graph, way));
}

/* From 0 to 4, in the same order as the anticlockwise angle from `a` to `b`. */
static double sweep(Vec2 a, Vec2 b)
{
    double x = vec2_dot(a, b), y = vec2_cross(a, b), cosine = x / (fabs(x) + fabs(y));
    return y >= 0 ? 1 - cosine : 3 + cosine;
}

/* Puts a way in its place around its node. */
static void hang(CrackGraph *graph, int way)
{
    CrackWay *ways = graph->ways.items;
    CrackNode *node = &graph->nodes.items[ways[way].from];
    if (node->way == NO_NODE) {
        node->way = ways[way].next = way;
        return;
    }
    int before = node->way;
    Vec2 first = direction_of(graph, before);
    double own = sweep(first, direction_of(graph, way));
    while (ways[before].next != node->way && sweep(first, direction_of(graph, ways[before].next)) < own)
        before = ways[before].next;
    ways[way].next = ways[before].next;
    ways[before].next = way;
}

/* Returns the way from `from`. Neither half is hung yet. */
static int add_edge(CrackGraph *graph, int from, int to, int owner, CrackKind kind)
{
    int way = graph->ways.count;
    seq_push(graph->ways, (CrackWay){from, way, owner, kind});
    seq_push(graph->ways, (CrackWay){to, way + 1, owner, kind});
    Span span = span_of(way_start(graph, way), way_start(graph, way + 1));
    for (int y = span.bottom; y <= span.top; y++)
        for (int x = span.left; x <= span.right; x++)
            seq_push(graph->cells[y][x], way);
    return way;
}

static void connect(CrackGraph *graph, int from, int to, int owner, CrackKind kind)
{
    int way = add_edge(graph, from, to, owner, kind);
    hang(graph, way);
    hang(graph, way + 1);
}

int graph_add_node(CrackGraph *graph, Vec2 at, int parent)
{
    seq_push(graph->nodes, (CrackNode){at, parent, NO_NODE});
    return graph->nodes.count - 1;
}

CrackGraph *graph_new(Vec2 size)
{
    CrackGraph *graph = NEW(CrackGraph);
    graph->size = size;
    for (int i = 0; i < 4; i++)
        graph_add_node(graph, (Vec2){i == 1 || i == 2 ? size.x : 0, i >= 2 ? size.y : 0}, NO_NODE);
    for (int i = 0; i < 4; i++)
        connect(graph, i, (i + 1) % 4, NO_NODE, CRACK_FRAME);
    return graph;
}

/* Returns the node at `share` of the way along an edge, which it splits if there is none. */
static int node_on(CrackGraph *graph, int way, double share)
{
    Vec2 along = direction_of(graph, way);
    CrackWay back = graph->ways.items[way + 1];
    if (lesser(share, 1 - share) * vec2_length(along) < SNAP)
        return graph->ways.items[share < 0.5 ? way : way + 1].from;
    int middle = graph_add_node(graph, vec2_add(way_start(graph, way), vec2_scale(along, share)), NO_NODE);
    int rest = add_edge(graph, middle, back.from, back.owner, back.kind), before = way + 1;
    CrackWay *ways = graph->ways.items;
    while (ways[before].next != way + 1)
        before = ways[before].next;
    if (before != way + 1)
        ways[before].next = rest + 1, ways[rest + 1].next = back.next;
    graph->nodes.items[back.from].way = rest + 1;
    ways[way + 1].from = middle;
    ways[way + 1].next = rest, ways[rest].next = way + 1;
    graph->nodes.items[middle].way = rest;
    return middle;
}

static bool doubles_a_crack(const CrackGraph *graph, int node, Vec2 direction)
{
    int first = graph->nodes.items[node].way;
    for (int way = first; way != NO_NODE;) {
        Vec2 other = direction_of(graph, way);
        if (fabs(vec2_cross(direction, other)) <= NARROWEST * vec2_dot(direction, other))
            return true;
        way = graph->ways.items[way].next == first ? NO_NODE : graph->ways.items[way].next;
    }
    return false;
}

int graph_run(CrackGraph *graph, int from, Vec2 target, CrackKind kind)
{
    Vec2 start = graph->nodes.items[from].at, direction = vec2_sub(target, start);
    double length = vec2_length(direction);
    if (length < 4 * SNAP || doubles_a_crack(graph, from, direction))
        return NO_NODE;
    int met = NO_NODE;
    double nearest = 1 + SNAP / length, share = 0;
    Span span = span_of(start, target);
    for (int y = span.bottom; y <= span.top; y++)
        for (int x = span.left; x <= span.right; x++)
            each_item (way, graph->cells[y][x]) {
                if (graph->ways.items[*way].from == from || graph->ways.items[*way + 1].from == from)
                    continue;
                Vec2 along = direction_of(graph, *way), offset = vec2_sub(way_start(graph, *way), start);
                double turn = vec2_cross(direction, along);
                double t = vec2_cross(offset, along) / turn, u = vec2_cross(offset, direction) / turn;
                if (t >= 0 && t < nearest && u > -1e-9 && u < 1 + 1e-9)
                    met = *way, nearest = t, share = u;
            }
    if (met == NO_NODE) {
        int node = graph_add_node(graph, target, from);
        connect(graph, from, node, node, kind);
        return node;
    }
    graph->meets_frame |= graph->ways.items[met].kind == CRACK_FRAME;
    connect(graph, from, node_on(graph, met, share), NO_NODE, kind);
    return NO_NODE;
}
