/*
 * Every decision is taken once, about numbered points, so that the facets on both sides of an edge agree:
 *
 * 1. The points of both surfaces are welded, and each is placed on the edges and facets that it lies on.
 * 2. Edges that pass each other get a common point; then edges that go through a facet get one on it.
 * 3. Two facets meet along the points that lie on both. Each facet is cut along those lines.
 * 4. A piece with a corner that is clear of the other surface lies as that corner does.
 *
 * Features about as small as the tolerance can still contradict each other. The pieces then do not close,
 * which the caller sees.
 */
#include "geometry/solid/overlay.h"

#include <stdlib.h>

#include "geometry/solid/regions.h"
#include "geometry/solid/sheet.h"

/* That a point lies on a facet, in the point's list of those. */
typedef struct Contact {
    int facet, next;
} Contact;

/* An edge and a facet of the other surface that come near each other. */
typedef struct Approach {
    int edge, facet;
} Approach;

typedef struct Work {
    Solid solid;
    int second; /* the second surface's first facet */
    Sheets sheets[2];
    Halts *halts;           /* for each edge */
    Strokes *cuts;          /* for each facet */
    Numbers first_contacts; /* for each point, or -1 */
    SEQ(Contact) contacts;
    SEQ(Approach) approaches;
    int placed;   /* how many points are */
    int *visitor; /* for each facet, the last point found on it, from 1 */
    Numbers found, near;
} Work;

#define each_contact(contact, work, point)                                                                   \
    for (int contact##_at = (work)->first_contacts.items[point], contact;                                    \
         contact##_at >= 0 && (contact = (work)->contacts.items[contact##_at].facet, true);                  \
         contact##_at = (work)->contacts.items[contact##_at].next)

static const Sheet *sheet_at(const Work *work, int facet)
{
    return facet < work->second ? &work->sheets[0].items[facet]
                                : &work->sheets[1].items[facet - work->second];
}

static bool lies_on(const Work *work, int point, int facet)
{
    each_contact (held, work, point)
        if (held == facet)
            return true;
    return false;
}

static void add_contact(Work *work, int point, int facet)
{
    seq_push(work->contacts, (Contact){facet, work->first_contacts.items[point]});
    work->first_contacts.items[point] = work->contacts.count - 1;
}

static void put_on_facet(Work *work, int point, int facet)
{
    if (!lies_on(work, point, facet))
        add_contact(work, point, facet);
}

static void put_on_edge(Work *work, int point, int number, double along)
{
    const Topology *topology = work->solid.topology;
    const Seam *edge = &topology->edges[number];
    if (point != edge->low && point != edge->high && halts_add(&work->halts[number], (Halt){along, point}))
        for (int link = edge->link; link >= 0; link = topology->links[link].beside)
            put_on_facet(work, point, topology->links[link].facet);
}

static int add_point(Work *work, Vec3 place)
{
    int point = weld_add(&work->solid.weld, place);
    if (point == work->first_contacts.count)
        seq_push(work->first_contacts, -1);
    return point;
}

static int edge_after(const Work *work, int facet, int corner)
{
    return work->solid.topology->links[work->solid.topology->first_link[facet] + corner].edge;
}

static void place_on_facet(Work *work, int point, int facet)
{
    const Solid *solid = &work->solid;
    const Sheet *sheet = sheet_at(work, facet);
    Vec3 place = solid_point(solid, point);
    double height = fabs(sheet_height(sheet, place)), along = 0;
    if (height > solid->tolerance + sheet->thickness)
        return;
    sheet_edges_near(sheet, place, place, solid->tolerance, &work->near);
    each_item (corner, work->near) {
        int number = edge_after(work, facet, *corner);
        const Seam *edge = &solid->topology->edges[number];
        if (lies_along(place, solid_point(solid, edge->low), solid_point(solid, edge->high), solid->tolerance,
                       &along))
            put_on_edge(work, point, number, along);
    }
    if (height <= solid->tolerance && sheet_covers(sheet, place))
        put_on_facet(work, point, facet);
}

static void place_new_points(Work *work)
{
    for (; work->placed < work->first_contacts.count; work->placed++) {
        int point = work->placed;
        Vec3 place = solid_point(&work->solid, point);
        each_contact (facet, work, point)
            work->visitor[facet] = point + 1;
        for (int side = 0; side < 2; side++) {
            sheets_near(&work->sheets[side], segment_bounds(place, place, work->solid.tolerance),
                        &work->found);
            each_item (number, work->found)
                if (work->visitor[*number + side * work->second] != point + 1)
                    place_on_facet(work, point, *number + side * work->second);
        }
    }
}

/* Bit 0 if a facet of the first surface runs along the edge, and bit 1 if one of the second does. */
static int owners_of(const Work *work, const Seam *edge)
{
    int owners = 0;
    for (int link = edge->link; link >= 0; link = work->solid.topology->links[link].beside)
        owners |= work->solid.topology->links[link].facet < work->second ? 1 : 2;
    return owners;
}

static void find_approaches(Work *work)
{
    const Solid *solid = &work->solid;
    for (int i = 0; i < solid->topology->edge_count; i++) {
        const Seam *edge = &solid->topology->edges[i];
        Vec3 from = solid_point(solid, edge->low), to = solid_point(solid, edge->high);
        int owners = work->sheets[1].count ? owners_of(work, edge) : 2;
        for (int side = 0; side < 2; side++) {
            if (!(owners & (2 >> side)))
                continue;
            sheets_near(&work->sheets[side], segment_bounds(from, to, solid->tolerance), &work->found);
            each_item (number, work->found) {
                const Sheet *sheet = &work->sheets[side].items[*number];
                double first = sheet_height(sheet, from), last = sheet_height(sheet, to);
                double reach = solid->tolerance + sheet->thickness;
                if (lesser(first, last) <= reach && greater(first, last) >= -reach)
                    seq_push(work->approaches, (Approach){i, *number + side * work->second});
            }
        }
    }
}

/* The points between which a place along an edge lies. */
static void span_at(const Work *work, int number, double along, int ends[2])
{
    const Halts *halts = &work->halts[number];
    int low = 0, high = halts->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (halts->items[middle].along < along)
            low = middle + 1;
        else
            high = middle;
    }
    ends[0] = low ? halts->items[low - 1].point : work->solid.topology->edges[number].low;
    ends[1] = low < halts->count ? halts->items[low].point : work->solid.topology->edges[number].high;
}

static void cross_edges(Work *work, int first, int second)
{
    const Solid *solid = &work->solid;
    const Seam *a = &solid->topology->edges[first], *b = &solid->topology->edges[second];
    Vec3 from = solid_point(solid, a->low), to = solid_point(solid, a->high);
    double along[2];
    if (!segments_pass(from, to, solid_point(solid, b->low), solid_point(solid, b->high), solid->tolerance,
                       along))
        return;
    int one[2], other[2];
    span_at(work, first, along[0], one);
    span_at(work, second, along[1], other);
    if (one[0] == other[0] || one[0] == other[1] || one[1] == other[0] || one[1] == other[1])
        return; /* they have met already */
    int point = add_point(work, vec3_lerp(from, to, along[0]));
    put_on_edge(work, point, first, along[0]);
    put_on_edge(work, point, second, along[1]);
}

static void cross_rim(Work *work, Approach approach)
{
    const Solid *solid = &work->solid;
    const Seam *edge = &solid->topology->edges[approach.edge];
    const Sheet *sheet = sheet_at(work, approach.facet);
    Vec3 from = solid_point(solid, edge->low), to = solid_point(solid, edge->high);
    sheet_edges_near(sheet, from, to, solid->tolerance, &work->near);
    each_item (corner, work->near)
        if (edge_after(work, approach.facet, *corner) > approach.edge)
            cross_edges(work, approach.edge, edge_after(work, approach.facet, *corner));
}

static void pierce(Work *work, Approach approach)
{
    const Sheet *sheet = sheet_at(work, approach.facet);
    const Seam *edge = &work->solid.topology->edges[approach.edge];
    Vec3 from = solid_point(&work->solid, edge->low), to = solid_point(&work->solid, edge->high);
    double first = sheet_height(sheet, from), last = sheet_height(sheet, to);
    if (first * last >= 0)
        return;
    double along = first / (first - last);
    int ends[2];
    span_at(work, approach.edge, along, ends);
    Vec3 place = vec3_lerp(from, to, along);
    if (!sheet_covers(sheet, place) || lies_on(work, ends[0], approach.facet) ||
        lies_on(work, ends[1], approach.facet))
        return;
    int point = add_point(work, place);
    put_on_edge(work, point, approach.edge, along);
    put_on_facet(work, point, approach.facet);
}

static Vec3 halfway(const Work *work, int a, int b)
{
    return vec3_lerp(solid_point(&work->solid, a), solid_point(&work->solid, b), 0.5);
}

/* Cuts a facet along the stretches of an edge that lie on it. */
static void imprint(Work *work, Approach approach)
{
    const Seam *edge = &work->solid.topology->edges[approach.edge];
    const Halts *halts = &work->halts[approach.edge];
    for (int i = 0, from = edge->low; i <= halts->count; i++) {
        int to = i < halts->count ? halts->items[i].point : edge->high;
        if (lies_on(work, from, approach.facet) && lies_on(work, to, approach.facet) &&
            sheet_covers(sheet_at(work, approach.facet), halfway(work, from, to)))
            seq_push(work->cuts[approach.facet], (Stroke){from, to, true});
        from = to;
    }
}

static int by_along(const void *a, const void *b)
{
    const Halt *left = a, *right = b;
    return left->along != right->along ? (left->along < right->along ? -1 : 1) : left->point - right->point;
}

static Vec3 farthest(const Work *work, Halts points, Vec3 from)
{
    Vec3 best = from;
    each_item (halt, points)
        if (vec3_distance(solid_point(&work->solid, halt->point), from) > vec3_distance(best, from))
            best = solid_point(&work->solid, halt->point);
    return best;
}

/* Cuts two facets along the points that they share, unless those spread over an area. */
static void cut_both(Work *work, int first, int second, Halts shared)
{
    if (shared.count > 2) {
        Vec3 from = farthest(work, shared, solid_point(&work->solid, shared.items[0].point));
        Vec3 way = vec3_unit(vec3_sub(farthest(work, shared, from), from), UP);
        each_item (halt, shared) {
            Vec3 offset = vec3_sub(solid_point(&work->solid, halt->point), from);
            halt->along = vec3_dot(offset, way);
            if (vec3_length(vec3_step(offset, way, -halt->along)) > 8 * work->solid.tolerance)
                return;
        }
        qsort(shared.items, shared.count, sizeof(Halt), by_along);
    }
    for (int i = 1; i < shared.count; i++) {
        Stroke cut = {shared.items[i - 1].point, shared.items[i].point, true};
        Vec3 middle = halfway(work, cut.from, cut.to);
        if (sheet_covers(sheet_at(work, first), middle) && sheet_covers(sheet_at(work, second), middle)) {
            seq_push(work->cuts[first], cut);
            seq_push(work->cuts[second], cut);
        }
    }
}

/* Returns whether each point lies on both surfaces. */
static bool *cut_where_facets_meet(Work *work)
{
    bool *on_both = NEW_ZEROED(bool, work->first_contacts.count);
    Numbers *points = NEW_ZEROED(Numbers, work->second);
    for (int point = 0; point < work->first_contacts.count; point++) {
        int owners = 0;
        each_contact (facet, work, point)
            owners |= facet < work->second ? 1 : 2;
        on_both[point] = owners == 3;
        each_contact (facet, work, point)
            if (on_both[point] && facet < work->second)
                seq_push(points[facet], point);
    }
    Halts *shared = NEW_ZEROED(Halts, work->solid.facets.count);
    for (int first = 0; first < work->second; first++) {
        poll_host();
        work->found.count = 0;
        each_item (point, points[first])
            each_contact (second, work, *point)
                if (second >= work->second) {
                    if (shared[second].count == 0)
                        seq_push(work->found, second);
                    seq_push(shared[second], (Halt){0, *point});
                }
        each_item (second, work->found) {
            cut_both(work, first, *second, shared[*second]);
            shared[*second].count = 0;
        }
    }
    return on_both;
}

static void add_pieces(Facets *out, const Work *work, int number)
{
    Facet facet = facet_with_halts(&work->solid, number, work->halts);
    Strokes strokes = work->cuts[number];
    if (strokes.count) {
        strokes_add_facet(&strokes, &facet);
        regions_trace(out, &work->solid, &facet, strokes);
    } else if (facet.numbers != work->solid.facets.items[number].numbers) {
        regions_of_facet(out, &work->solid, &facet);
    } else {
        seq_push(*out, facet);
    }
}

/* For a piece all of whose corners lie on the other surface, which is `side`. */
static Lying lying_of_patch(const Work *work, const Facet *piece, int side)
{
    Vec3 inner = facet_inner_point(piece);
    each_contact (facet, work, piece->numbers[0]) {
        const Sheet *sheet = sheet_at(work, facet);
        double facing = vec3_dot(sheet->frame.z, piece->face.normal);
        bool on = (facet >= work->second) == side && fabs(facing) > 0.1;
        for (int i = 1; on && i < piece->face.count; i++)
            on = lies_on(work, piece->numbers[i], facet);
        if (on && sheet_covers(sheet, inner))
            return facing > 0 ? LYING_ALONG : LYING_AGAINST;
    }
    return sheets_winding(&work->sheets[side], inner) > 0 ? LYING_INSIDE : LYING_OUTSIDE;
}

static void find_lyings(Overlay *overlay, const Work *work, const bool *on_both)
{
    const Facets *pieces = &overlay->solid.facets;
    int *leaders = groups_apart(work->first_contacts.count), *clear = NEW_ARRAY(int, pieces->count);
    for (int i = 0; i < pieces->count; i++) {
        clear[i] = -1;
        for (int k = 0; k < pieces->items[i].face.count; k++) {
            int point = pieces->items[i].numbers[k];
            if (on_both[point])
                continue;
            if (clear[i] >= 0)
                group_join(leaders, clear[i], point);
            clear[i] = point;
        }
    }
    Lying *of_points = NEW_ZEROED(Lying, work->first_contacts.count);
    overlay->lyings = NEW_ARRAY(Lying, pieces->count);
    for (int i = 0; i < pieces->count; i++) {
        int other = i < overlay->second;
        if (clear[i] < 0) {
            overlay->lyings[i] = lying_of_patch(work, &pieces->items[i], other);
            continue;
        }
        Lying *known = &of_points[group_of(leaders, clear[i])];
        if (!*known)
            *known = sheets_winding(&work->sheets[other], solid_point(&work->solid, clear[i])) > 0
                         ? LYING_INSIDE
                         : LYING_OUTSIDE;
        overlay->lyings[i] = *known;
    }
}

/* Welds both surfaces into one solid, with each warped facet as its triangles. */
static void take_surfaces(Work *work, const Facets *const surfaces[2], double tolerance)
{
    int corners = 0, count = surfaces[0]->count + surfaces[1]->count;
    for (int side = 0; side < 2; side++)
        each_item (facet, *surfaces[side])
            corners += facet->face.count;
    Solid *solid = &work->solid;
    *solid = solid_begin(corners, tolerance);
    Facets all = {NEW_ARRAY(Facet, count), 0, count};
    for (int side = 0; side < 2; side++) {
        solid->facets = (Facets){NEW_ARRAY(Facet, surfaces[side]->count), 0, surfaces[side]->count};
        each_item (facet, *surfaces[side])
            solid_add(solid, &facet->face, facet->source);
        work->sheets[side] = sheets_of(&solid->facets);
        bool warped = false;
        each_item (sheet, work->sheets[side])
            warped |= sheet->thickness > tolerance / 4;
        if (warped) {
            solid->facets = facets_flat(solid, &work->sheets[side], tolerance / 4);
            work->sheets[side] = sheets_of(&solid->facets);
        }
        work->second = all.count;
        each_item (facet, solid->facets)
            seq_push(all, *facet);
    }
    solid->facets = all;
    solid->topology = topology_of(&all);
}

Overlay overlay_of(const Facets *first, const Facets *second, double tolerance)
{
    Work work = {0};
    take_surfaces(&work, (const Facets *const[]){first, second}, tolerance);
    const Topology *topology = work.solid.topology;
    int count = work.solid.facets.count;
    work.halts = NEW_ZEROED(Halts, topology->edge_count);
    work.cuts = NEW_ZEROED(Strokes, count);
    work.visitor = NEW_ZEROED(int, count);
    for (int point = 0; point < work.solid.weld.points.count; point++)
        seq_push(work.first_contacts, -1);
    for (const Link *link = topology->links; link < topology->links + topology->link_count; link++) {
        int latest = work.first_contacts.items[link->from];
        if (latest < 0 || work.contacts.items[latest].facet != link->facet)
            add_contact(&work, link->from, link->facet);
    }

    place_new_points(&work);
    find_approaches(&work);
    void (*const steps[])(Work *, Approach) = {cross_rim, pierce, imprint};
    for (int step = 0; step < COUNT_OF(steps); step++) {
        each_item (approach, work.approaches) {
            poll_host();
            steps[step](&work, *approach);
        }
        place_new_points(&work);
    }
    const bool *on_both = cut_where_facets_meet(&work);

    Overlay overlay = {work.solid};
    overlay.solid.facets = (Facets){NEW_ARRAY(Facet, 2 * (size_t)count), 0, 2 * count};
    overlay.solid.topology = NULL;
    for (int i = 0; i < count; i++) {
        add_pieces(&overlay.solid.facets, &work, i);
        if (i < work.second)
            overlay.second = overlay.solid.facets.count;
    }
    find_lyings(&overlay, &work, on_both);
    return overlay;
}
