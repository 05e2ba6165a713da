#include "formats/shells.h"

#include <stdlib.h>

typedef struct Link {
    uint64_t ends; /* the lesser point's number, then the greater's */
    int facet;
    bool forward;
} Link;

typedef struct Shell {
    int leader; /* a facet of the same group; the group's first leads itself */
    bool leaks;
    double volume;
    int number; /* among the closed ones, from 1 */
} Shell;

static int by_ends(const void *a, const void *b)
{
    const Link *left = a, *right = b;
    return (left->ends > right->ends) - (left->ends < right->ends);
}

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

static Shell *grouped(const Facets *facets, const Vec3 *points)
{
    Shell *shells = NEW_ZEROED(Shell, facets->count);
    SEQ(Link) links = {0};
    for (int i = 0; i < facets->count; i++) {
        const Facet *facet = &facets->items[i];
        Vec3 base = points[facets->items[0].corners[0]], apex = vec3_sub(points[facet->corners[0]], base);
        shells[i].leader = i;
        for (int ring = 0, start = 0; ring < facet->rings; start = facet->ends[ring++])
            for (int at = start; at < facet->ends[ring]; at++) {
                uint64_t a = facet->corners[at],
                         b = facet->corners[at + 1 < facet->ends[ring] ? at + 1 : start];
                seq_push(links, (Link){a < b ? a << 32 | b : b << 32 | a, i, a < b});
                shells[i].volume +=
                    vec3_dot(apex, vec3_cross(vec3_sub(points[a], base), vec3_sub(points[b], base))) / 6;
            }
    }
    qsort(links.items, links.count, sizeof(Link), by_ends);
    for (int first = 0, end = 0; first < links.count; first = end) {
        const Link *link = &links.items[first];
        while (end < links.count && links.items[end].ends == link->ends)
            join(shells, link->facet, links.items[end++].facet);
        if (end - first != 2 || link[0].forward == link[1].forward)
            shells[leader_of(shells, link->facet)].leaks = true;
    }
    return shells;
}

void shells_find(const Facets *facets, const Vec3 *points, Shells *closed, Facets *open)
{
    Shell *shells = facets->count >= 4 ? grouped(facets, points) : NULL;
    for (int i = 0; i < facets->count; i++) {
        Shell *shell = shells ? &shells[leader_of(shells, i)] : NULL;
        if (!shell || shell->leaks || shell->volume < EPSILON) {
            seq_push(*open, facets->items[i]);
            continue;
        }
        if (!shell->number) {
            seq_push(*closed, (Facets){0});
            shell->number = closed->count;
        }
        seq_push(closed->items[shell->number - 1], facets->items[i]);
    }
}
