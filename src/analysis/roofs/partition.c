#include "analysis/roofs/partition.h"

#include <stdlib.h>

#include "geometry/box_tree.h"
#include "geometry/triangulate.h"

#define MOST_BEND 0.006 /* metres: faces must stay flat to a centimetre */

typedef struct Cutting {
    Partition *partition;
    const Samples *samples;
    const Border *border;
    int line;
    double snap;
    SEQ(int) due; /* cells that the border has entered through a diagonal */
} Cutting;

/* Returns the half from `a`. */
static int add_edge(Partition *partition, int a, int b, int line)
{
    seq_push(partition->edges, (CellEdge){a, 0, OUTSIDE, line});
    seq_push(partition->edges, (CellEdge){b, 0, OUTSIDE, line});
    return partition->edges.count - 2;
}

static void add_triangles(Partition *partition, const Face *outline)
{
    SEQ(int) *leaving = allocate_zeroed(outline->count, sizeof *leaving); /* halves that have no cell yet */
    each_edge (a, b, outline) {
        seq_push(partition->points, (Vec2){outline->points[a].x, outline->points[a].y});
        seq_push(leaving[a], add_edge(partition, a, b, a));
    }
    Triangles triangles = triangulate(outline);
    each_item (triangle, triangles) {
        int sides[3];
        for (int i = 0; i < 3; i++) {
            int a = triangle->corners[i], b = triangle->corners[(i + 1) % 3];
            sides[i] = -1;
            each_item (edge, leaving[a])
                if (partition->edges.items[*edge ^ 1].from == b)
                    sides[i] = *edge;
            if (sides[i] < 0)
                seq_push(leaving[b], (sides[i] = add_edge(partition, a, b, DIAGONAL)) ^ 1);
        }
        for (int i = 0; i < 3; i++) {
            partition->edges.items[sides[i]].next = sides[(i + 1) % 3];
            partition->edges.items[sides[i]].cell = partition->cells.count;
        }
        seq_push(partition->cells, (Cell){.edge = sides[0]});
    }
    for (int i = 0; i < partition->edges.count; i++)
        if (partition->edges.items[i].cell == OUTSIDE &&
            (i % 2 == 0 || partition->edges.items[i].line == DIAGONAL))
            refuse(FAULT_VALUE, "the outline touches itself");
}

typedef struct Placing {
    const Partition *partition;
    Vec2 at;
    int cell;
} Placing;

static bool holds_sample(int cell, void *data)
{
    Placing *placing = data;
    const Partition *partition = placing->partition;
    for (int i = 0, edge = partition->cells.items[cell].edge; i < 3;
         i++, edge = partition->edges.items[edge].next)
        if (vec2_turn(edge_start(partition, edge), edge_start(partition, edge ^ 1), placing->at) < 0)
            return false;
    placing->cell = cell;
    return true;
}

static void place_samples(Partition *partition, const Samples *samples)
{
    Bounds *boxes = NEW_ARRAY(Bounds, partition->cells.count);
    for (int cell = 0; cell < partition->cells.count; cell++) {
        boxes[cell] = NO_BOUNDS;
        for (int i = 0, edge = partition->cells.items[cell].edge; i < 3;
             i++, edge = partition->edges.items[edge].next)
            boxes[cell] = bounds_with(
                boxes[cell], (Vec3){edge_start(partition, edge).x, edge_start(partition, edge).y, 0});
    }
    BoxTree tree = box_tree_build(boxes, partition->cells.count, false);
    SEQ(int) *held = allocate_zeroed(partition->cells.count, sizeof *held);
    Placing placing = {partition, {0}, 0};
    for (int i = 0; i < samples->count; i++) {
        placing.at = samples->items[i].at;
        Vec3 at = {placing.at.x, placing.at.y, 0};
        if (samples->items[i].weight && (holds_sample(placing.cell, &placing) ||
                                         box_tree_search(&tree, (Bounds){at, at}, holds_sample, &placing)))
            seq_push(held[placing.cell], i);
    }
    for (int cell = 0; cell < partition->cells.count; cell++)
        partition->cells.items[cell].samples = held[cell].items,
        partition->cells.items[cell].count = held[cell].count;
}

static int edge_before(const Partition *partition, int edge)
{
    int before = edge;
    while (partition->edges.items[before].next != edge)
        before = partition->edges.items[before].next;
    return before;
}

/* The edge then ends at the point, and the next goes on from there. */
static void split_edge(Partition *partition, int edge, Vec2 at)
{
    CellEdge back = partition->edges.items[edge ^ 1];
    int before = back.cell == OUTSIDE ? -1 : edge_before(partition, edge ^ 1);
    int rest = add_edge(partition, partition->points.count, back.from, back.line);
    CellEdge *edges = partition->edges.items;
    edges[rest].cell = edges[edge].cell, edges[rest].next = edges[edge].next, edges[edge].next = rest;
    edges[rest ^ 1].cell = back.cell, edges[rest ^ 1].next = edge ^ 1;
    edges[edge ^ 1].from = partition->points.count;
    if (before >= 0)
        edges[before].next = rest ^ 1;
    seq_push(partition->points, at);
}

static double aside_of(const Cutting *cutting, int edge)
{
    return border_aside(cutting->border, edge_start(cutting->partition, edge));
}

static int side_of(const Cutting *cutting, int edge)
{
    double aside = aside_of(cutting, edge);
    return (aside > cutting->snap) - (aside < -cutting->snap);
}

static Vec2 crossing_of(const Cutting *cutting, int edge)
{
    Vec2 from = edge_start(cutting->partition, edge), to = edge_start(cutting->partition, edge ^ 1);
    double first = aside_of(cutting, edge);
    return vec2_add(from, vec2_scale(vec2_sub(to, from), first / (first - aside_of(cutting, edge ^ 1))));
}

/* From an edge that starts on one side, on to the edge that starts where the border is crossed. */
static int reach_border(Cutting *cutting, int edge)
{
    Partition *partition = cutting->partition;
    int side = side_of(cutting, edge);
    while (side_of(cutting, edge ^ 1) == side)
        edge = partition->edges.items[edge].next;
    if (side_of(cutting, edge ^ 1) == -side)
        split_edge(partition, edge, crossing_of(cutting, edge));
    int best = partition->edges.items[edge].next;
    for (int next = best; side_of(cutting, next) == 0; next = partition->edges.items[next].next)
        best = fabs(aside_of(cutting, next)) < fabs(aside_of(cutting, best)) ? next : best;
    if (partition->edges.items[best].line == DIAGONAL)
        seq_push(cutting->due, partition->edges.items[best ^ 1].cell);
    return best;
}

static void share_samples(const Cutting *cutting, Cell *keeps, Cell *takes)
{
    int kept = 0;
    for (int i = 0; i < keeps->count; i++) {
        int sample = keeps->samples[i];
        if (border_aside(cutting->border, cutting->samples->items[sample].at) > 0)
            keeps->samples[i] = keeps->samples[kept], keeps->samples[kept++] = sample;
    }
    takes->samples = keeps->samples ? keeps->samples + kept : NULL, takes->count = keeps->count - kept;
    keeps->count = kept;
}

/* Unless `anywhere`, only within the border's extent. */
static void cut_cell(Cutting *cutting, int cell, bool anywhere)
{
    Partition *partition = cutting->partition;
    int sides[3] = {-1, -1, -1}, first = partition->cells.items[cell].edge, edge = first;
    double from = INFINITY, to = -INFINITY;
    do {
        int side = side_of(cutting, edge), next = side_of(cutting, edge ^ 1);
        sides[side + 1] = edge;
        if (side == 0 || side == -next) {
            double along = border_along(cutting->border,
                                        side ? crossing_of(cutting, edge) : edge_start(partition, edge));
            from = lesser(from, along), to = greater(to, along);
        }
        if (side == 0 && next == 0 && partition->edges.items[edge].line == DIAGONAL)
            partition->edges.items[edge].line = partition->edges.items[edge ^ 1].line = cutting->line;
        edge = partition->edges.items[edge].next;
    } while (edge != first);
    if (sides[0] < 0 || sides[2] < 0 ||
        (!anywhere && (to < cutting->border->from || from > cutting->border->to)))
        return;

    int down = reach_border(cutting, sides[2]), up = reach_border(cutting, sides[0]);
    int before_down = edge_before(partition, down), before_up = edge_before(partition, up);
    int chord = add_edge(partition, partition->edges.items[down].from, partition->edges.items[up].from,
                         cutting->line);
    CellEdge *edges = partition->edges.items;
    edges[before_down].next = chord, edges[chord].next = up, edges[chord].cell = cell;
    edges[before_up].next = chord ^ 1, edges[chord ^ 1].next = down;
    for (edge = chord ^ 1; edges[edge].cell != partition->cells.count; edge = edges[edge].next)
        edges[edge].cell = partition->cells.count;
    Cell other = {.edge = chord ^ 1};
    partition->cells.items[cell].edge = chord;
    share_samples(cutting, &partition->cells.items[cell], &other);
    seq_push(partition->cells, other);
}

static void number_regions(Partition *partition)
{
    int *queue = NEW_ARRAY(int, partition->cells.count);
    each_item (cell, partition->cells)
        cell->region = -1;
    for (int first = 0; first < partition->cells.count; first++) {
        if (partition->cells.items[first].region >= 0)
            continue;
        partition->cells.items[queue[0] = first].region = partition->regions;
        for (int next = 0, end = 1; next < end; next++) {
            int edge = partition->cells.items[queue[next]].edge;
            do {
                if (partition->edges.items[edge].line == DIAGONAL && edge_region(partition, edge ^ 1) < 0)
                    partition->cells.items[queue[end++] = partition->edges.items[edge ^ 1].cell].region =
                        partition->regions;
                edge = partition->edges.items[edge].next;
            } while (edge != partition->cells.items[queue[next]].edge);
        }
        partition->regions++;
    }
}

Partition partition_make(const Face *outline, const Samples *samples, const Borders *borders, double snap)
{
    Partition partition = {.same_height = lesser(snap, MOST_BEND)};
    add_triangles(&partition, outline);
    place_samples(&partition, samples);
    Cutting cutting = {&partition, samples, .line = outline->count, .snap = snap};
    each_item (border, *borders) {
        poll_host();
        cutting.border = border;
        for (int cell = 0, count = partition.cells.count; cell < count; cell++)
            cut_cell(&cutting, cell, false);
        while (cutting.due.count)
            cut_cell(&cutting, cutting.due.items[--cutting.due.count], true);
        cutting.line++;
    }
    number_regions(&partition);
    return partition;
}
