#include "geometry/solid/shells.h"

#include <stdlib.h>

#include "geometry/box_tree.h"
#include "base/hash.h"

/* How far rounding to millimetres can part a point from an edge that it lies on. */
#define ON_EDGE 0.0018

/* Mending is given up once it has looked at this many points for each edge. */
enum { LOOKS_PER_EDGE = 200, FEWEST_FACETS = 4 };

#define each_side(a, b, facet)                                                                               \
    for (int ring_ = 0, start_ = 0; ring_ < (facet)->rings; start_ = (facet)->ends[ring_++])                 \
        for (int at_ = start_, a, b;                                                                         \
             at_ < (facet)->ends[ring_] &&                                                                   \
             (a = (facet)->corners[at_],                                                                     \
             b = (facet)->corners[at_ + 1 < (facet)->ends[ring_] ? at_ + 1 : start_], true);                 \
             at_++)

typedef struct Edge {
    int low, high;     /* points; both 0 in an empty slot */
    int uses, balance; /* how many facets run along it, and how many more of them upward than downward */
    int facets;        /* their numbers, combined by exclusive or: the last one left can be read from it */
    int first;         /* one of them plus one, once they are grouped */
} Edge;

typedef struct Edges {
    Edge *slots;
    size_t mask, sides;
} Edges;

static Edge *edge_at(const Edges *edges, int a, int b)
{
    int low = a < b ? a : b, high = a < b ? b : a;
    for (size_t slot = mix(low, high);; slot++) {
        Edge *edge = &edges->slots[slot & edges->mask];
        if (edge->high == 0 || (edge->low == low && edge->high == high)) {
            edge->low = low, edge->high = high;
            return edge;
        }
    }
}

/* `change` is 1 to add a facet's side, and -1 to take it away. */
static Edge *count_side(const Edges *edges, int a, int b, int facet, int change)
{
    Edge *edge = edge_at(edges, a, b);
    edge->uses += change;
    edge->balance += a < b ? change : -change;
    edge->facets ^= facet;
    return edge;
}

static Edges edges_of(const ShellFaces *facets)
{
    Edges edges = {.mask = 15};
    each_item (facet, *facets)
        edges.sides += facet->ends[facet->rings - 1];
    while (edges.mask < edges.sides + edges.sides / 4)
        edges.mask = 2 * edges.mask + 1;
    edges.slots = NEW_ZEROED(Edge, edges.mask + 1);
    for (int i = 0; i < facets->count; i++)
        each_side (a, b, &facets->items[i])
            count_side(&edges, a, b, i, 1);
    return edges;
}

typedef struct Shell {
    int leader; /* a facet of the same group; the group's first leads itself */
    bool leaks;
    double volume;
    int number; /* among the closed ones, from 1 */
} Shell;

static int leader_of(Shell *shells, int facet)
{
    while (shells[facet].leader != facet)
        facet = shells[facet].leader = shells[shells[facet].leader].leader;
    return facet;
}

static void join(Shell *shells, int a, int b)
{
    a = leader_of(shells, a), b = leader_of(shells, b);
    Shell *first = &shells[a < b ? a : b], *second = &shells[a < b ? b : a];
    if (first != second) {
        second->leader = first->leader;
        first->leaks |= second->leaks;
        first->volume += second->volume;
    }
}

/* Takes away each facet that has an edge to itself, until none has. Returns which are gone. */
static bool *peel(const ShellFaces *facets, const Edges *edges)
{
    bool *gone = NEW_ZEROED(bool, facets->count);
    SEQ(int) loose = {0};
    for (size_t slot = 0; slot <= edges->mask; slot++)
        if (edges->slots[slot].uses == 1)
            seq_push(loose, edges->slots[slot].facets);
    while (loose.count) {
        int facet = loose.items[--loose.count];
        if (gone[facet])
            continue;
        gone[facet] = true;
        each_side (a, b, &facets->items[facet]) {
            const Edge *edge = count_side(edges, a, b, facet, -1);
            if (edge->uses == 1)
                seq_push(loose, edge->facets);
        }
    }
    return gone;
}

static Shell *grouped(const ShellFaces *facets, const Vec3 *points)
{
    Edges edges = edges_of(facets);
    const bool *gone = peel(facets, &edges);
    Shell *shells = NEW_ZEROED(Shell, facets->count);
    Vec3 base = points[facets->items[0].corners[0]];
    for (int i = 0; i < facets->count; i++) {
        shells[i] = (Shell){i, gone[i]};
        if (gone[i])
            continue;
        Vec3 apex = vec3_sub(points[facets->items[i].corners[0]], base);
        each_side (a, b, &facets->items[i]) {
            Edge *edge = edge_at(&edges, a, b);
            edge->first = edge->first ? edge->first : i + 1;
            join(shells, edge->first - 1, i);
            Shell *shell = &shells[leader_of(shells, i)];
            shell->leaks |= edge->uses != 2 || edge->balance;
            shell->volume +=
                vec3_dot(apex, vec3_cross(vec3_sub(points[a], base), vec3_sub(points[b], base))) / 6;
        }
    }
    return shells;
}

/* Solids are made of `mended`, which is parallel to `facets`. */
static void sort_out(const ShellFaces *facets, const ShellFaces *mended, const Vec3 *points, Shells *closed,
                     ShellFaces *open)
{
    Shell *shells = facets->count >= FEWEST_FACETS ? grouped(mended, points) : NULL;
    for (int i = 0; i < facets->count; i++) {
        Shell *shell = shells ? &shells[leader_of(shells, i)] : NULL;
        if (!shell || shell->leaks || shell->volume < EPSILON) {
            seq_push(*open, facets->items[i]);
            continue;
        }
        if (!shell->number) {
            seq_push(*closed, (ShellFaces){0});
            shell->number = closed->count;
        }
        seq_push(closed->items[shell->number - 1], mended->items[i]);
    }
}

void shells_find(const ShellFaces *facets, const Vec3 *points, Shells *closed, ShellFaces *open)
{
    sort_out(facets, facets, points, closed, open);
}

typedef struct Stop {
    double along;
    int point;
} Stop;

typedef struct Mending {
    const Vec3 *points;
    SEQ(int) strays; /* the ends of edges whose facets do not pair up */
    BoxTree tree;    /* of those */
    int64_t looks_left;
    int facet;    /* at hand, from 1 */
    int *used_by; /* for each point, the last facet that had it */
    Vec3 from, step;
    SEQ(Stop) stops;
} Mending;

static bool look_at(int stray, void *data)
{
    Mending *mending = data;
    int point = mending->strays.items[stray];
    Vec3 offset = vec3_sub(mending->points[point], mending->from);
    double along = vec3_dot(offset, mending->step) / vec3_dot(mending->step, mending->step);
    if (along > 0 && along < 1 && mending->used_by[point] != mending->facet &&
        vec3_length(vec3_step(offset, mending->step, -along)) <= ON_EDGE) {
        mending->used_by[point] = mending->facet;
        seq_push(mending->stops, (Stop){along, point});
    }
    return --mending->looks_left < 0;
}

static int by_along(const void *a, const void *b)
{
    const Stop *left = a, *right = b;
    return left->along < right->along ? -1 : left->along > right->along ? 1 : left->point - right->point;
}

static ShellFace with_stops(Mending *mending, const ShellFace *facet)
{
    SEQ(int) corners = {0};
    int *ends = NEW_ARRAY(int, facet->rings);
    mending->facet++;
    for (int i = 0; i < facet->ends[facet->rings - 1]; i++)
        mending->used_by[facet->corners[i]] = mending->facet;
    each_side (a, b, facet) {
        Vec3 from = mending->points[a], to = mending->points[b];
        mending->from = from, mending->step = vec3_sub(to, from), mending->stops.count = 0;
        box_tree_search(&mending->tree, bounds_grown(bounds_with((Bounds){from, from}, to), ON_EDGE), look_at,
                        mending);
        if (mending->stops.count > 1)
            qsort(mending->stops.items, mending->stops.count, sizeof(Stop), by_along);
        seq_push(corners, a);
        each_item (stop, mending->stops)
            seq_push(corners, stop->point);
        ends[ring_] = corners.count;
    }
    ShellFace mended = *facet;
    mended.corners = corners.items;
    mended.ends = ends;
    return mended;
}

static Mending mending_begin(const ShellFaces *facets, const Vec3 *points, int point_count)
{
    Edges edges = edges_of(facets);
    Mending mending = {points, .looks_left = (int64_t)edges.sides * LOOKS_PER_EDGE,
                       .used_by = NEW_ZEROED(int, point_count)};
    bool *stray = NEW_ZEROED(bool, point_count);
    for (const Edge *edge = edges.slots; edge <= edges.slots + edges.mask; edge++)
        if (edge->uses % 2)
            stray[edge->low] = stray[edge->high] = true;
    Bounds *boxes = NEW_ARRAY(Bounds, point_count);
    for (int point = 0; point < point_count; point++)
        if (stray[point]) {
            boxes[mending.strays.count] = (Bounds){points[point], points[point]};
            seq_push(mending.strays, point);
        }
    if (mending.strays.count)
        mending.tree = box_tree_build(boxes, mending.strays.count, false);
    return mending;
}

void shells_mend(const ShellFaces *facets, const Vec3 *points, int point_count, Shells *closed,
                 ShellFaces *open)
{
    ShellFaces mended = {0};
    Mending mending = facets->count ? mending_begin(facets, points, point_count) : (Mending){0};
    for (int i = 0; mending.strays.count && mending.looks_left >= 0 && i < facets->count; i++)
        seq_push(mended, with_stops(&mending, &facets->items[i]));
    sort_out(facets, mended.count == facets->count ? &mended : facets, points, closed, open);
}
