/*
 * It lowers a cost in square metres: the area that lies off its plane, and a little for each face and for
 * each metre of border. Single regions change while that helps, and then whole faces.
 */
#include "analysis/roofs/labels.h"

#include <stdlib.h>

#define ASTRAY 0.35     /* metres off a plane, at which a sample counts as wholly wrong */
#define RIDGE_COST 0.06 /* for each metre */
#define STEP_COST 0.22
#define FACE_COST 0.6
#define LOWEST_EAVE 0.5 /* over the base */
#define CHAMFER 0.1
#define BARRED 1e9

typedef struct Region {
    SEQ(int) edges; /* around it */
    float *costs;   /* for each plane */
    double area;
    Vec2 centre;
} Region;

typedef struct Labelling {
    const Partition *partition;
    const RoofPlanes *planes;
    Region *regions;
    int *labels;
    double thrift;
    Borders *chamfers;
    int *marks, mark; /* the regions of the group at hand */
} Labelling;

typedef struct Group {
    int *items, count;
} Group;

static void measure_regions(Labelling *l)
{
    const Partition *partition = l->partition;
    for (int edge = 0; edge < partition->edges.count; edge++) {
        if (edge_region(partition, edge) == OUTSIDE ||
            edge_region(partition, edge) == edge_region(partition, edge ^ 1))
            continue;
        Region *region = &l->regions[edge_region(partition, edge)];
        Vec2 a = edge_start(partition, edge), b = edge_start(partition, edge ^ 1);
        seq_push(region->edges, edge);
        region->area += vec2_cross(a, b) / 2;
        region->centre = vec2_add(region->centre, vec2_scale(vec2_add(a, b), vec2_cross(a, b) / 6));
    }
    for (Region *region = l->regions; region < l->regions + partition->regions; region++) {
        region->centre = vec2_scale(region->centre, 1 / greater(region->area, 1e-12));
        region->costs = NEW_ZEROED(float, l->planes->count);
    }
}

/* A roof cannot be seen through, so a sample below a plane tells against it more than one above. */
static void add_sample(const Labelling *l, Region *region, Vec2 at, double z, double weight)
{
    for (int i = 0; i < l->planes->count; i++) {
        double off = (z - plane_height(&l->planes->items[i], at)) / ASTRAY;
        region->costs[i] += (float)(weight * lesser(off * off, off < 0 ? 1.1 : 1));
    }
}

/* No plane may dip to the base, nor rise far past the samples that it was seen in. */
static void price_regions(Labelling *l, const Samples *samples, const int *nearest)
{
    const Partition *partition = l->partition;
    each_item (cell, partition->cells)
        for (int i = 0; i < cell->count; i++) {
            const Sample *sample = &samples->items[cell->samples[i]];
            add_sample(l, &l->regions[cell->region], sample->at, sample->z, sample->weight);
        }
    double *tops = NEW_ZEROED(double, l->planes->count);
    each_item (sample, *samples)
        if (sample->plane != NO_PLANE)
            tops[sample->plane] = greater(tops[sample->plane], sample->z);
    for (int r = 0; r < partition->regions; r++) {
        poll_host();
        Region *region = &l->regions[r];
        Vec2 cell = raster_to_cell(&samples->frame, region->centre);
        int likeliest =
            samples
                ->items[nearest[(int)clamped(cell.y, 0, samples->frame.height - 1) * samples->width +
                                (int)clamped(cell.x, 0, samples->width - 1)]]
                .plane;
        add_sample(l, region, region->centre, plane_height(&l->planes->items[likeliest], region->centre),
                   region->area / 8);
        l->labels[r] = l->planes->count - 1;
        region->costs[l->labels[r]] += (float)(region->area * 2 + 1);
        for (int i = 0; i < l->planes->count - 1; i++) {
            const RoofPlane *plane = &l->planes->items[i];
            double low = INFINITY, high = -INFINITY;
            each_item (edge, region->edges) {
                double z = plane_height(plane, edge_start(partition, *edge));
                low = lesser(low, z), high = greater(high, z);
            }
            double excess = high - tops[i] - (0.5 + samples->spacing) * vec2_length(plane->slope) - 0.5;
            region->costs[i] +=
                (float)(low < LOWEST_EAVE ? BARRED : greater(excess, 0) * (region->area + 1) / 2);
            if (region->costs[i] < region->costs[l->labels[r]])
                l->labels[r] = i;
        }
    }
}

static double border_cost(const Labelling *l, int edge, int own, int other)
{
    if (own == other)
        return 0;
    const RoofPlane *a = &l->planes->items[own], *b = &l->planes->items[other];
    Vec2 from = edge_start(l->partition, edge), to = edge_start(l->partition, edge ^ 1);
    double rise =
        fabs(plane_height(a, from) - plane_height(b, from)) + fabs(plane_height(a, to) - plane_height(b, to));
    return l->thrift * vec2_length(vec2_sub(to, from)) * (rise < 0.1 ? RIDGE_COST : STEP_COST);
}

/* The region across an edge, unless that is outside or in the group. */
static int region_beyond(const Labelling *l, int edge)
{
    int other = edge_region(l->partition, edge ^ 1);
    return other == OUTSIDE || l->marks[other] == l->mark ? OUTSIDE : other;
}

static double group_cost(const Labelling *l, Group group, int label)
{
    double cost = 0;
    each_item (r, group) {
        cost += l->regions[*r].costs[label];
        each_item (edge, l->regions[*r].edges)
            if (region_beyond(l, *edge) != OUTSIDE)
                cost += border_cost(l, *edge, label, l->labels[region_beyond(l, *edge)]);
    }
    return cost;
}

/* Gives a marked group the label of a neighbour, if that costs less than its own plus `bonus`. */
static bool improve(Labelling *l, Group group, double bonus, int *tried)
{
    int own = l->labels[group.items[0]], best = own;
    double least = NAN;
    tried[own] = l->mark;
    each_item (r, group)
        each_item (edge, l->regions[*r].edges) {
            int other = region_beyond(l, *edge);
            if (other == OUTSIDE || tried[l->labels[other]] == l->mark)
                continue;
            tried[l->labels[other]] = l->mark;
            least = isnan(least) ? group_cost(l, group, own) + bonus - 1e-6 : least;
            double cost = group_cost(l, group, l->labels[other]);
            if (cost < least)
                least = cost, best = l->labels[other];
        }
    each_item (r, group)
        l->labels[*r] = best;
    return best != own;
}

/* Marks and lists the regions that make one face with `first`. */
static Group face_around(Labelling *l, int first, int *queue)
{
    Group face = {queue, 1};
    l->marks[queue[0] = first] = ++l->mark;
    for (int next = 0; next < face.count; next++)
        each_item (edge, l->regions[queue[next]].edges) {
            int other = region_beyond(l, *edge);
            if (other != OUTSIDE && l->labels[other] == l->labels[first])
                l->marks[queue[face.count++] = other] = l->mark;
        }
    return face;
}

static void settle(Labelling *l)
{
    enum { MOST_ROUNDS = 20 };
    int *tried = NEW_ZEROED(int, l->planes->count), *queue = NEW_ARRAY(int, l->partition->regions);
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        poll_host();
        changed = false;
        for (int r = 0; r < l->partition->regions; r++) {
            l->marks[r] = ++l->mark;
            changed |= improve(l, (Group){&r, 1}, 0, tried);
        }
        for (int r = 0, before = l->mark; r < l->partition->regions; r++)
            if (l->marks[r] <= before)
                changed |=
                    improve(l, face_around(l, r, queue), round ? FACE_COST * l->thrift : 0, tried) || !round;
    }
}

enum { MOST_AROUND = 32 };

/* The regions around the point where an edge starts, clockwise. On the outline, give its edge that ends
 * there. */
static int regions_around(const Partition *partition, int first, int *around)
{
    int count = 0, edge = first;
    do {
        around[count++] = edge_region(partition, edge);
        if (partition->edges.items[edge ^ 1].cell == OUTSIDE)
            break;
        edge = partition->edges.items[edge ^ 1].next;
    } while (edge != first && count < MOST_AROUND);
    return count;
}

/* Where heights rise and fall twice around a point, four walls share an edge; and no face may touch itself.
 */
static bool is_manifold(const Labelling *l, Vec2 at, const int *around, int count)
{
    int labels[MOST_AROUND], runs = 0, turns = 0, first = 0, last = 0;
    for (int i = 0; i < count; i++) {
        int label = around[i] == OUTSIDE ? NO_PLANE : l->labels[around[i]];
        if (!runs || label != labels[runs - 1])
            labels[runs++] = label;
    }
    runs -= runs > 1 && labels[0] == labels[runs - 1];
    for (int i = 0; runs > 3 && i < runs; i++) {
        for (int k = 0; k < i; k++)
            if (labels[k] == labels[i])
                return false;
        int next = labels[(i + 1) % runs];
        double rise = (next == NO_PLANE ? 0 : plane_height(&l->planes->items[next], at)) -
                      (labels[i] == NO_PLANE ? 0 : plane_height(&l->planes->items[labels[i]], at));
        int way = (rise > l->partition->same_height) - (rise < -l->partition->same_height);
        turns += way && last && way != last;
        first = first ? first : way, last = way ? way : last;
    }
    return turns + (first != last) <= 2;
}

/* The cheapest change of one region. Each change makes the next of that region dearer, so that it ends. */
static void mend_point(Labelling *l, Vec2 at, const int *around, int count, int *changes)
{
    double least = INFINITY;
    int region = OUTSIDE, label = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count && around[i] != OUTSIDE; k++) {
            int r = around[i], own = l->labels[r], other = around[k] == OUTSIDE ? own : l->labels[around[k]];
            if (other == own)
                continue;
            l->marks[r] = ++l->mark;
            double cost =
                group_cost(l, (Group){&r, 1}, other) - group_cost(l, (Group){&r, 1}, own) + 5.0 * changes[r];
            l->labels[r] = other;
            cost += is_manifold(l, at, around, count) ? 0 : 1000;
            l->labels[r] = own;
            if (cost < least)
                least = cost, region = r, label = other;
        }
    if (region != OUTSIDE && least > FACE_COST) {
        Vec2 inward = vec2_sub(l->regions[region].centre, at);
        Border chamfer = {vec2_scale(inward, 1 / greater(vec2_length(inward), EPSILON)), 0, 0, 0};
        chamfer.offset = vec2_dot(chamfer.across, at) + CHAMFER;
        chamfer.from = chamfer.to = border_along(&chamfer, at);
        seq_push(*l->chamfers, chamfer);
    }
    if (least < BARRED / 2)
        l->labels[region] = label, changes[region]++;
}

static void make_manifold(Labelling *l)
{
    enum { MOST_ROUNDS = 12 };
    const Partition *partition = l->partition;
    int *firsts = NEW_ARRAY(int, partition->points.count), *changes = NEW_ZEROED(int, partition->regions);
    for (int outside = 0; outside < 2; outside++)
        for (int edge = 0; edge < partition->edges.count; edge++)
            if (!outside || partition->edges.items[edge].cell == OUTSIDE)
                firsts[partition->edges.items[edge].from] = edge;
    bool sound = false;
    for (int round = 0; !sound && round < MOST_ROUNDS; round++) {
        sound = true;
        for (int point = 0, around[MOST_AROUND]; point < partition->points.count; point++) {
            int count = regions_around(partition, firsts[point], around);
            if (!is_manifold(l, partition->points.items[point], around, count)) {
                mend_point(l, partition->points.items[point], around, count, changes);
                sound = false;
            }
        }
    }
}

int *labels_choose(const Partition *partition, const Samples *samples, const int *nearest, RoofPlanes *planes,
                   double thrift, Borders *chamfers)
{
    Moments all = {0};
    each_item (sample, *samples)
        if (sample->plane != NO_PLANE)
            moments_add(&all, sample->at, sample->z);
    seq_push(*planes, moments_plane_along(&all, (Vec2){0}));
    Labelling l = {
        partition, planes,   NEW_ZEROED(Region, partition->regions), NEW_ARRAY(int, partition->regions),
        thrift,    chamfers, NEW_ZEROED(int, partition->regions),    0};
    measure_regions(&l);
    price_regions(&l, samples, nearest);
    settle(&l);
    make_manifold(&l);
    return l.labels;
}
