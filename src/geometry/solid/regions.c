#include "geometry/solid/regions.h"

#include <stdlib.h>

#include "geometry/solid/sheet.h"

enum { FEW = 24 }; /* quicker to handle pair by pair */

typedef struct Keyed {
    uint64_t key;
    int item;
} Keyed;

static int by_key(const void *a, const void *b)
{
    const Keyed *left = a, *right = b;
    return left->key != right->key ? (left->key < right->key ? -1 : 1) : left->item - right->item;
}

static void sort_keyed(Keyed *items, int count)
{
    if (count > 2 * FEW) {
        qsort(items, count, sizeof *items, by_key);
        return;
    }
    for (int i = 1; i < count; i++) {
        Keyed moved = items[i];
        int place = i;
        for (; place > 0 && items[place - 1].key > moved.key; place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

/* One way along a stroke. Arcs 2i and 2i + 1 are each other's reverse. */
typedef struct Arc {
    int from;
    bool open;  /* a region lies on its left, and has not been traced */
    int onward; /* the next arc around that region */
    int star;   /* the same for all arcs from one point, and less than their count */
} Arc;

typedef SEQ(Arc) Arcs;

static Arcs arcs_of(Strokes strokes)
{
    Keyed *sorted = NEW_ARRAY(Keyed, strokes.count);
    for (int i = 0; i < strokes.count; i++) {
        uint64_t from = strokes.items[i].from, to = strokes.items[i].to;
        sorted[i] = (Keyed){from < to ? from << 32 | to : to << 32 | from, i};
    }
    sort_keyed(sorted, strokes.count);
    Arcs arcs = {NEW_ARRAY(Arc, 2 * (size_t)strokes.count), 0, 2 * strokes.count};
    for (int i = 0; i < strokes.count;) {
        uint64_t key = sorted[i].key;
        int balance = 0, low = (int)(key >> 32), high = (int)(key & UINT32_MAX);
        bool cut = true;
        for (; i < strokes.count && sorted[i].key == key; i++) {
            const Stroke *stroke = &strokes.items[sorted[i].item];
            cut &= stroke->cut;
            balance += stroke->cut ? 0 : stroke->from == low ? 1 : -1;
        }
        if (low != high && (cut || balance)) {
            seq_push(arcs, (Arc){low, cut || balance > 0});
            seq_push(arcs, (Arc){high, cut || balance < 0});
        }
    }
    return arcs;
}

/* Rises with the angle from the x axis, from 0 to 4. */
static double turn_of(double x, double y)
{
    double share = y / greater(fabs(x) + fabs(y), 1e-100);
    return x < 0 ? 2 - share : y < 0 ? 4 + share : share;
}

/* A region's border turns as far left as it can at each point. */
static void link_arcs(Arcs arcs, const Solid *solid, const Scope *frame)
{
    enum { TURN_BITS = 35 };
    Keyed *sorted = NEW_ARRAY(Keyed, arcs.count);
    for (int i = 0; i < arcs.count; i++) {
        Vec3 way =
            vec3_sub(solid_point(solid, arcs.items[i ^ 1].from), solid_point(solid, arcs.items[i].from));
        double turn = turn_of(vec3_dot(way, frame->x), vec3_dot(way, frame->y));
        sorted[i] = (Keyed){(uint64_t)arcs.items[i].from << (TURN_BITS + 1) | (uint64_t)(turn * 0x1p33), i};
    }
    sort_keyed(sorted, arcs.count);
    for (int first = 0, end = 0; first < arcs.count; first = end) {
        while (end < arcs.count && arcs.items[sorted[end].item].from == arcs.items[sorted[first].item].from)
            end++;
        for (int i = first; i < end; i++) {
            arcs.items[sorted[i].item].star = first;
            arcs.items[sorted[i].item ^ 1].onward = sorted[i > first ? i - 1 : end - 1].item;
        }
    }
}

typedef struct Loop {
    const int *numbers;
    int count;
    double area;   /* negative for a hole */
    int next_hole; /* or -1 */
} Loop;

typedef SEQ(Loop) Loops;

static void add_loop(Loops *loops, const Solid *solid, Arcs arcs, const int *path, int count, Vec3 normal)
{
    if (count < 3)
        return;
    int *numbers = NEW_ARRAY(int, count);
    Vec3 first = solid_point(solid, arcs.items[path[0]].from), before = {0}, sum = {0};
    for (int i = 0; i < count; i++) {
        numbers[i] = arcs.items[path[i]].from;
        Vec3 offset = vec3_sub(solid_point(solid, numbers[i]), first);
        sum = vec3_add(sum, vec3_cross(before, offset));
        before = offset;
    }
    seq_push(*loops, (Loop){numbers, count, vec3_dot(sum, normal) / 2, -1});
}

/* A border that comes back to a point sheds a loop there, so that no ring touches itself. */
static Loops loops_of(Arcs arcs, const Solid *solid, Vec3 normal)
{
    Loops loops = {0};
    int *path = NEW_ARRAY(int, arcs.count), *places = NEW_ZEROED(int, arcs.count); /* by star, from 1 */
    for (int start = 0; start < arcs.count; start++) {
        int length = 0;
        for (int at = start; arcs.items[at].open; at = arcs.items[at].onward) {
            arcs.items[at].open = false;
            path[length++] = at;
            places[arcs.items[at].star] = length;
            int met = places[arcs.items[at ^ 1].star];
            if (met) {
                add_loop(&loops, solid, arcs, path + met - 1, length - met + 1, normal);
                while (length >= met)
                    places[arcs.items[path[--length]].star] = 0;
            }
        }
        while (length > 0)
            places[arcs.items[path[--length]].star] = 0;
    }
    return loops;
}

typedef struct Housing {
    const Loop *loops;
    const Sheet *sheets;
    const int *numbers; /* of the sheets' loops */
    Vec3 point;
    double least_area;
    int best;
} Housing;

static bool try_house(int item, void *data)
{
    Housing *housing = data;
    double area = housing->loops[housing->numbers[item]].area;
    if (area > housing->least_area && (housing->best < 0 || area < housing->loops[housing->best].area) &&
        sheet_covers(&housing->sheets[item], housing->point))
        housing->best = housing->numbers[item];
    return false;
}

/* Chains each hole to the smallest loop around it. The loop that fills the hole is no larger than it. */
static void house_holes(Loops loops, const Solid *solid, const Facet *parent)
{
    Facets shells = {0};
    SEQ(int) numbers = {0};
    each_item (loop, loops)
        if (loop->area > 0) {
            seq_push(shells, facet_reshaped(solid, parent, loop->numbers, loop->count, NULL, 1));
            seq_push(numbers, (int)(loop - loops.items));
        }
    Sheets sheets = sheets_of(&shells);
    each_item (hole, loops) {
        if (hole->area >= 0)
            continue;
        Vec3 point =
            vec3_lerp(solid_point(solid, hole->numbers[0]), solid_point(solid, hole->numbers[1]), 0.5);
        Housing housing = {loops.items, sheets.items, numbers.items, point, -hole->area * (1 + 1e-9), -1};
        box_tree_search(&sheets.tree, segment_bounds(point, point, 10 * SNAP), try_house, &housing);
        if (housing.best >= 0) {
            hole->next_hole = loops.items[housing.best].next_hole;
            loops.items[housing.best].next_hole = (int)(hole - loops.items);
        }
    }
}

static Facet facet_of_loop(const Solid *solid, const Facet *parent, Loops loops, const Loop *shell)
{
    if (shell->next_hole < 0)
        return facet_reshaped(solid, parent, shell->numbers, shell->count, NULL, 1);
    SEQ(int) numbers = {0}, ends = {0};
    for (int ring = (int)(shell - loops.items); ring >= 0; ring = loops.items[ring].next_hole) {
        for (int i = 0; i < loops.items[ring].count; i++)
            seq_push(numbers, loops.items[ring].numbers[i]);
        seq_push(ends, numbers.count);
    }
    return facet_reshaped(solid, parent, numbers.items, numbers.count, ends.items, ends.count);
}

void regions_trace(Facets *out, const Solid *solid, const Facet *parent, Strokes strokes)
{
    Scope frame = plane_frame(parent->face.points[0], parent->face.normal);
    Arcs arcs = arcs_of(strokes);
    link_arcs(arcs, solid, &frame);
    Loops loops = loops_of(arcs, solid, frame.z);
    bool holed = false;
    each_item (loop, loops)
        holed |= loop->area < 0;
    if (holed)
        house_holes(loops, solid, parent);
    each_item (loop, loops)
        if (loop->area > 0)
            seq_push(*out, facet_of_loop(solid, parent, loops, loop));
}

void strokes_add_facet(Strokes *strokes, const Facet *facet)
{
    each_edge (a, b, &facet->face)
        seq_push(*strokes, (Stroke){facet->numbers[a], facet->numbers[b], false});
}

static bool repeats_a_point(const Facet *facet)
{
    int count = facet->face.count;
    bool repeats = false;
    if (count <= FEW) {
        for (int i = 1; i < count; i++)
            for (int k = 0; k < i; k++)
                repeats |= facet->numbers[i] == facet->numbers[k];
        return repeats;
    }
    Keyed *sorted = NEW_ARRAY(Keyed, count);
    for (int i = 0; i < count; i++)
        sorted[i] = (Keyed){facet->numbers[i], i};
    sort_keyed(sorted, count);
    for (int i = 1; i < count; i++)
        repeats |= sorted[i].key == sorted[i - 1].key;
    return repeats;
}

void regions_of_facet(Facets *out, const Solid *solid, const Facet *facet)
{
    if (repeats_a_point(facet)) {
        Strokes strokes = {0};
        strokes_add_facet(&strokes, facet);
        regions_trace(out, solid, facet, strokes);
    } else {
        seq_push(*out, *facet);
    }
}
