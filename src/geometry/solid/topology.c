#include "geometry/solid/topology.h"

Topology *topology_of(const Facets *facets)
{
    int count = 0;
    each_item (facet, *facets)
        count += facet->face.count;
    Topology *topology = NEW(Topology);
    *topology = (Topology){NEW_ARRAY(Link, count), NEW_ARRAY(Seam, count), NEW_ARRAY(int, facets->count)};
    size_t mask = 15;
    while (mask < (size_t)count + count / 4)
        mask = 2 * mask + 1;
    int *slots = NEW_ZEROED(int, mask + 1); /* an edge's number plus one */

    for (int i = 0; i < facets->count; i++) {
        const Facet *facet = &facets->items[i];
        int first = topology->first_link[i] = topology->link_count;
        each_edge (a, b, &facet->face) {
            int from = facet->numbers[a], to = facet->numbers[b];
            int low = from < to ? from : to, high = from < to ? to : from;
            size_t slot = ((uint64_t)low << 32 | high) * 0x9e3779b97f4a7c15ULL >> 32;
            Seam *edge = NULL;
            for (; !edge; slot++) {
                if (!slots[slot & mask]) {
                    topology->edges[topology->edge_count] = (Seam){low, high, -1, 0, 0};
                    slots[slot & mask] = ++topology->edge_count;
                }
                Seam *held = &topology->edges[slots[slot & mask] - 1];
                edge = held->low == low && held->high == high ? held : NULL;
            }
            topology->links[first + a] =
                (Link){from, to, i, (int)(edge - topology->edges), first + b, edge->link, -1};
            edge->link = first + a;
            edge->uses++;
            edge->balance += from < to ? 1 : -1;
        }
        topology->link_count += facet->face.count;
    }
    return topology;
}

bool halts_add(Halts *halts, Halt halt)
{
    each_item (known, *halts)
        if (known->point == halt.point)
            return false;
    seq_push(*halts, halt);
    int place = halts->count - 1;
    for (; place > 0 && halts->items[place - 1].along > halt.along; place--)
        halts->items[place] = halts->items[place - 1];
    halts->items[place] = halt;
    return true;
}

Facet facet_reshaped(const Solid *solid, const Facet *parent, const int *numbers, int count, const int *ends,
                     int rings)
{
    Facet facet = *parent;
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = solid_point(solid, numbers[i]);
    facet.numbers = numbers;
    facet.face.points = points;
    facet.face.count = count;
    facet.face.ends = rings > 1 ? ends : NULL;
    facet.face.rings = rings;
    return facet;
}

Facet facet_with_halts(const Solid *solid, int facet, const Halts *halts)
{
    const Facet *whole = &solid->facets.items[facet];
    const Link *links = solid->topology->links + solid->topology->first_link[facet];
    int count = whole->face.count;
    for (int i = 0; i < whole->face.count; i++)
        count += halts[links[i].edge].count;
    if (count == whole->face.count)
        return *whole;

    int *numbers = NEW_ARRAY(int, count), *ends = NEW_ARRAY(int, whole->face.rings);
    count = 0;
    each_edge (a, b, &whole->face) {
        const Halts *own = &halts[links[a].edge];
        numbers[count++] = links[a].from;
        for (int i = 0; i < own->count; i++)
            numbers[count++] =
                own->items[whole->numbers[a] < whole->numbers[b] ? i : own->count - 1 - i].point;
        ends[a_ring] = count;
    }
    return facet_reshaped(solid, whole, numbers, count, ends, whole->face.rings);
}
