#include "server/refresh/disturbance.h"

void disturbance_add(Disturbance *disturbance, Bounds place)
{
    if (!bounds_empty(place))
        seq_push(disturbance->places, (Link){ANY_SYMBOL, true, bounds_in_plan(place)});
}

static int by_content(const void *left, const void *right)
{
    const Link *a = left, *b = right;
    if (a->hash != b->hash || a->symbol != b->symbol)
        return a->hash != b->hash ? (a->hash < b->hash ? -1 : 1) : a->symbol - b->symbol;
    double differences[] = {a->box.low.x - b->box.low.x, a->box.low.y - b->box.low.y,
                            a->box.high.x - b->box.high.x, a->box.high.y - b->box.high.y};
    for (int i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

void disturbance_compare(Disturbance *disturbance, double drift)
{
    LinkList before = disturbance->before, after = disturbance->after;
    if (before.count)
        qsort(before.items, before.count, sizeof(Link), by_content);
    if (after.count)
        qsort(after.items, after.count, sizeof(Link), by_content);
    for (int i = 0, j = 0; i < before.count || j < after.count;) {
        int order = i == before.count  ? 1
                    : j == after.count ? -1
                                       : by_content(before.items + i, after.items + j);
        Link link = order <= 0 ? before.items[i] : after.items[j];
        i += order <= 0, j += order >= 0;
        if (link.symbol == ANY_SYMBOL)
            disturbance_add(disturbance, bounds_grown(link.box, drift));
        else if (order != 0)
            seq_push(disturbance->places, link);
    }
}

static Boxes boxes_from(const Disturbance *disturbance, int first)
{
    Boxes boxes = {0};
    for (int i = first; i < disturbance->places.count; i++)
        seq_push(boxes, disturbance->places.items[i].box);
    return boxes;
}

void disturbance_relay(Disturbance *disturbance, Boxes rows, int steps, double reach, double drift)
{
    bool *reached = NEW_ZEROED(bool, rows.count);
    for (int first = 0; steps > 0 && rows.count && first < disturbance->places.count; steps--) {
        Boxes latest = boxes_from(disturbance, first);
        BoxTree cause = box_tree_build(latest.items, latest.count, false);
        first = disturbance->places.count;
        for (int i = 0; i < rows.count; i++)
            if (!reached[i] && boxes_meet(&cause, bounds_grown(rows.items[i], reach))) {
                reached[i] = true;
                disturbance_add(disturbance, bounds_grown(rows.items[i], drift));
            }
    }
}

Boxes disturbance_settle(Disturbance *disturbance)
{
    Boxes boxes = boxes_from(disturbance, 0);
    disturbance->tree = box_tree_build(boxes.items, boxes.count, false);
    return boxes;
}

typedef struct Match {
    const Link *places;
    int symbol;
} Match;

static bool is_of_symbol(int place, void *data)
{
    const Match *match = data;
    int symbol = match->places[place].symbol;
    return symbol == match->symbol || symbol == ANY_SYMBOL || match->symbol == ANY_SYMBOL;
}

bool disturbance_meets(const Disturbance *disturbance, LinkList links)
{
    each_item (link, links)
        if (!link->published && box_tree_search(&disturbance->tree, link->box, is_of_symbol,
                                                &(Match){disturbance->places.items, link->symbol}))
            return true;
    return false;
}
