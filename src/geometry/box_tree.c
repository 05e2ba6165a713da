#include "geometry/box_tree.h"

#include <stdlib.h>

#include "geometry/hilbert.h"

enum { FANOUT = 8 };

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void sort_items(BoxTree *tree, const Bounds *boxes, int count)
{
    Bounds all = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        all = bounds_join(all, boxes[i]);
    double scale = 65535 / greater(greater(all.high.x - all.low.x, all.high.y - all.low.y), EPSILON);
    uint64_t *keys = NEW_ARRAY(uint64_t, count);
    for (int i = 0; i < count; i++) {
        Vec3 centre = vec3_scale(vec3_sub(vec3_lerp(boxes[i].low, boxes[i].high, 0.5), all.low), scale);
        keys[i] =
            hilbert_distance((unsigned)clamped(centre.x, 0, 65535), (unsigned)clamped(centre.y, 0, 65535), 16)
                << 32 |
            i;
    }
    qsort(keys, count, sizeof *keys, by_value);
    Bounds *sorted = NEW_ARRAY(Bounds, count);
    int *order = NEW_ARRAY(int, count);
    for (int i = 0; i < count; i++)
        sorted[i] = boxes[order[i] = (int)(keys[i] & UINT32_MAX)];
    tree->levels[0] = sorted;
    tree->order = order;
}

BoxTree box_tree_build(const Bounds *boxes, int count, bool in_order)
{
    BoxTree tree = {.levels = {boxes}, .counts = {count}, .height = 1};
    if (!in_order)
        sort_items(&tree, boxes, count);
    for (; count > FANOUT; tree.height++) {
        const Bounds *below = tree.levels[tree.height - 1];
        Bounds *level = NEW_ARRAY(Bounds, (count + FANOUT - 1) / FANOUT);
        for (int i = 0; i < count; i++)
            level[i / FANOUT] = i % FANOUT ? bounds_join(level[i / FANOUT], below[i]) : below[i];
        tree.levels[tree.height] = level;
        tree.counts[tree.height] = count = (count + FANOUT - 1) / FANOUT;
    }
    return tree;
}

typedef struct Search {
    const BoxTree *tree;
    Bounds bounds;
    bool (*visit)(int item, void *data);
    void *data;
} Search;

static bool search_node(const Search *search, int level, int first)
{
    const BoxTree *tree = search->tree;
    for (int i = first; i < first + FANOUT && i < tree->counts[level]; i++)
        if (bounds_meet(tree->levels[level][i], search->bounds) &&
            (level ? search_node(search, level - 1, i * FANOUT)
                   : search->visit(tree->order ? tree->order[i] : i, search->data)))
            return true;
    return false;
}

bool box_tree_search(const BoxTree *tree, Bounds bounds, bool (*visit)(int item, void *data), void *data)
{
    return tree->height && search_node(&(Search){tree, bounds, visit, data}, tree->height - 1, 0);
}

typedef struct Nearest {
    const BoxTree *tree;
    Vec3 point;
    double least;
    double (*distance)(int item, void *data);
    void *data;
} Nearest;

static void nearest_in_node(Nearest *nearest, int level, int first)
{
    const BoxTree *tree = nearest->tree;
    double gaps[FANOUT];
    int count = 0;
    for (; count < FANOUT && first + count < tree->counts[level]; count++)
        gaps[count] = bounds_plan_gap(tree->levels[level][first + count], nearest->point);
    for (int round = 0; round < count; round++) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = gaps[i] < gaps[best] ? i : best;
        if (gaps[best] > nearest->least)
            return;
        gaps[best] = INFINITY;
        int node = first + best;
        if (level)
            nearest_in_node(nearest, level - 1, node * FANOUT);
        else
            nearest->least = lesser(nearest->least,
                                    nearest->distance(tree->order ? tree->order[node] : node, nearest->data));
    }
}

double box_tree_nearest(const BoxTree *tree, Vec3 point, double limit,
                        double (*distance)(int item, void *data), void *data)
{
    Nearest nearest = {tree, point, limit, distance, data};
    if (tree->height)
        nearest_in_node(&nearest, tree->height - 1, 0);
    return nearest.least;
}
