/* Finds a solid's shells: pairs the facets along each edge, and groups those that leave no gap. */
#include <stdlib.h>

#include "geometry/solid/sheet.h"

/* Marks each facet that has an edge to itself, and then those that this leaves with one. */
static bool *peel(const Solid *solid)
{
    const Topology *topology = solid->topology;
    bool *gone = NEW_ZEROED(bool, solid->facets.count);
    int *uses = NEW_ARRAY(int, topology->edge_count);
    Numbers bare = {0};
    for (int i = 0; i < topology->edge_count; i++)
        if ((uses[i] = topology->edges[i].uses) == 1)
            seq_push(bare, i);
    while (bare.count) {
        const Seam *edge = &topology->edges[bare.items[--bare.count]];
        for (int link = edge->link; link >= 0; link = topology->links[link].beside) {
            int facet = topology->links[link].facet;
            const Link *links = topology->links + topology->first_link[facet];
            for (int i = 0; !gone[facet] && i < solid->facets.items[facet].face.count; i++)
                if (--uses[links[i].edge] == 1)
                    seq_push(bare, links[i].edge);
            gone[facet] = true;
        }
    }
    return gone;
}

/* A facet as seen along one of its edges. */
typedef struct Blade {
    double angle;
    int link;
    bool upward;
} Blade;

typedef SEQ(Blade) Blades;

static int by_angle(const void *a, const void *b)
{
    const Blade *left = a, *right = b;
    return left->angle != right->angle ? (left->angle < right->angle ? -1 : 1) : left->link - right->link;
}

/*
 * Turning anticlockwise about an edge, matter begins at a facet that runs down it and ends at one that runs
 * up. Where two of them coincide, it is the air between them that has no thickness.
 */
static void pair_around(const Solid *solid, const Seam *edge, Blades blades)
{
    const double air = 1e-4;
    Link *links = solid->topology->links;
    Vec3 way = vec3_unit(vec3_sub(solid_point(solid, edge->high), solid_point(solid, edge->low)), UP);
    Scope frame = plane_frame((Vec3){0}, way);
    each_item (blade, blades) {
        Vec3 inward = vec3_cross(solid->facets.items[links[blade->link].facet].face.normal,
                                 vec3_scale(way, blade->upward ? 1 : -1));
        double angle = atan2(vec3_dot(inward, frame.y), vec3_dot(inward, frame.x));
        blade->angle = fmod(angle + (blade->upward ? -air : air) + 4 * M_PI, 2 * M_PI);
    }
    qsort(blades.items, blades.count, sizeof(Blade), by_angle);
    /* Solids that overlap along the edge nest like brackets. */
    Numbers begun = {0};
    for (int i = 0; i < 2 * blades.count; i++) {
        const Blade *blade = &blades.items[i % blades.count];
        if (!blade->upward && i < blades.count) {
            seq_push(begun, blade->link);
        } else if (blade->upward && begun.count && links[blade->link].mate < 0) {
            int mate = links[blade->link].mate = begun.items[--begun.count];
            links[mate].mate = blade->link;
        }
    }
}

static void pair_links(const Solid *solid, const bool *gone)
{
    const Topology *topology = solid->topology;
    Link *links = topology->links;
    Blades blades = {0};
    for (const Seam *edge = topology->edges; edge < topology->edges + topology->edge_count; edge++) {
        if (edge->uses == 2 && edge->balance == 0) {
            links[edge->link].mate = links[edge->link].beside;
            links[links[edge->link].beside].mate = edge->link;
            continue;
        }
        blades.count = 0;
        for (int link = edge->link; link >= 0; link = links[link].beside)
            if (!gone[links[link].facet])
                seq_push(blades, (Blade){0, link, links[link].from == edge->low});
        if (blades.count > 1)
            pair_around(solid, edge, blades);
    }
}

static void add_to_shell(Hull *shell, Solid *solid, int number)
{
    const Face *face = &solid->facets.items[number].face;
    seq_push(shell->facets, number);
    Vec3 base = solid->facets.items[shell->facets.items[0]].face.points[0];
    shell->volume += vec3_dot(vec3_sub(face->points[0], base), face_area_vector(face)) / 3;
    shell->bounds = bounds_join(shell->bounds, face_bounds(face));
}

/* A void belongs to the smallest shell that winds around it. */
static void place_voids(Solid *solid)
{
    Sheets sheets = {0};
    Numbers crossed = {0};
    int *windings = NEW_ZEROED(int, solid->shells.count);
    each_item (cavity, solid->shells) {
        if (cavity->volume >= 0)
            continue;
        if (!sheets.items)
            sheets = sheets_of(&solid->facets);
        Vec3 point = facet_inner_point(&solid->facets.items[cavity->facets.items[0]]);
        sheets_above(&sheets, point, &crossed);
        each_item (number, crossed)
            if (solid->facets.items[*number].shell != LOOSE)
                windings[solid->facets.items[*number].shell] +=
                    sheet_height(&sheets.items[*number], point) < 0 ? 1 : -1;
        each_item (number, crossed) {
            int shell = solid->facets.items[*number].shell;
            if (shell == LOOSE)
                continue;
            double volume = solid->shells.items[shell].volume;
            if (windings[shell] > 0 && volume > -cavity->volume &&
                (cavity->around == LOOSE || volume < solid->shells.items[cavity->around].volume))
                cavity->around = shell;
            windings[shell] = 0;
        }
    }
}

void solid_find_shells(Solid *solid)
{
    const Topology *topology = solid->topology;
    const Link *end = topology->links + topology->link_count;
    int count = solid->facets.count, *leaders = groups_apart(count);
    bool *leaks = peel(solid);
    pair_links(solid, leaks);
    for (const Link *link = topology->links; link < end; link++)
        if (link->mate < 0)
            leaks[link->facet] = true;
        else if (link->from < link->to)
            group_join(leaders, link->facet, topology->links[link->mate].facet);
    for (int i = 0; i < count; i++)
        leaks[group_of(leaders, i)] |= leaks[i];

    solid->shells = (__typeof__(solid->shells)){0};
    solid->loose = 0;
    for (int i = 0; i < count; i++) {
        int leader = group_of(leaders, i);
        if (leaks[leader]) {
            solid->facets.items[i].shell = LOOSE;
            solid->loose++;
            continue;
        }
        if (leader == i)
            seq_push(solid->shells, (Hull){.bounds = NO_BOUNDS, .around = LOOSE});
        int shell = leader == i ? solid->shells.count - 1 : solid->facets.items[leader].shell;
        solid->facets.items[i].shell = shell;
        add_to_shell(&solid->shells.items[shell], solid, i);
    }
    if (solid->shells.count > 1)
        place_voids(solid);
}
