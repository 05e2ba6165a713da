/* Chooses the pieces of an overlay, checks the result, and tries again with another tolerance if need be. */
#include "geometry/solid/boolean.h"

#include "base/hash.h"
#include "geometry/solid/overlay.h"
#include "geometry/solid/sheet.h"
#include "geometry/solid/validity.h"

/* A feature can only confuse the tolerances near its own size. */
static const double tolerances[] = {SNAP, 1.7 * SNAP, SNAP / 30, 2.9 * SNAP, SNAP / 1000, 5 * SNAP, 9 * SNAP};

static Facet reversed(const Facet *facet)
{
    Facet back = *facet;
    back.face.corners = NULL;
    back.face = face_reversed(&back.face);
    int *numbers = NEW_ARRAY(int, facet->face.count);
    for (int ring = 0; ring < facet->face.rings; ring++) {
        int start = ring_start(&facet->face, ring), end = ring_end(&facet->face, ring);
        for (int i = start; i < end; i++)
            numbers[i] = facet->numbers[i == start ? i : start + end - i];
    }
    back.numbers = numbers;
    return back;
}

/* Where a part was thinner than the tolerance, its two sides have become one outline. Both go. */
static void drop_membranes(Solid *solid)
{
    const Topology *topology = solid->topology;
    bool branches = false;
    for (int i = 0; i < topology->edge_count; i++)
        branches |= topology->edges[i].uses > 2;
    if (!branches && solid->shells.count < 2 && solid->facets.count > 2)
        return;
    int count = solid->facets.count, kept = 0;
    uint64_t *outlines = NEW_ZEROED(uint64_t, count);
    bool *gone = NEW_ZEROED(bool, count);
    for (const Link *link = topology->links; link < topology->links + topology->link_count; link++)
        outlines[link->facet] += mix(link->from, link->to) - mix(link->to, link->from);
    for (int i = 0; i < count; i++) {
        const Seam *edge = &topology->edges[topology->links[topology->first_link[i]].edge];
        for (int link = edge->link; !gone[i] && link >= 0; link = topology->links[link].beside) {
            int other = topology->links[link].facet;
            if (!gone[other] && outlines[i] + outlines[other] == 0)
                gone[i] = gone[other] = true;
        }
    }
    for (int i = 0; i < count; i++)
        if (!gone[i])
            solid->facets.items[kept++] = solid->facets.items[i];
    solid->facets.count = kept;
    if (kept < count)
        solid_connect(solid);
}

static bool never(const Face *a, const Face *b)
{
    return false;
}

/* Snapping has tilted a facet, so whoever reads its points will see it from another direction. */
static bool is_tilted(const Solid *solid)
{
    each_item (facet, solid->facets) {
        Vec3 normal = facet->face.normal;
        if (vec3_distance(vec3_unit(face_area_vector(&facet->face), normal), normal) > EPSILON)
            return true;
    }
    return false;
}

static Solid combine(const Solid *a, const Solid *b, BooleanKind operation, double tolerance)
{
    static const int kept[][2] = {[BOOLEAN_UNION] = {LYING_OUTSIDE | LYING_ALONG, LYING_OUTSIDE},
                                  [BOOLEAN_DIFFERENCE] = {LYING_OUTSIDE | LYING_AGAINST, LYING_INSIDE},
                                  [BOOLEAN_INTERSECTION] = {LYING_INSIDE | LYING_ALONG, LYING_INSIDE}};
    Overlay overlay = overlay_of(&a->facets, &b->facets, tolerance);
    Solid solid = overlay.solid;
    solid.facets.count = 0;
    for (int i = 0; i < overlay.solid.facets.count; i++) {
        const Facet *piece = &overlay.solid.facets.items[i];
        bool second = i >= overlay.second;
        if (overlay.lyings[i] & kept[operation][second])
            solid.facets.items[solid.facets.count++] =
                second && operation == BOOLEAN_DIFFERENCE ? reversed(piece) : *piece;
    }
    solid_connect(&solid);
    drop_membranes(&solid);
    solid_merge(&solid, b->facets.count ? faces_merge_unseen : never);
    if (tolerance < SNAP || is_tilted(&solid)) {
        solid = solid_rewelded(&solid, 1);
        drop_membranes(&solid);
    }
    return solid;
}

/* Snapping can warp a facet so that a narrow part of it stands out. Such a one goes as its triangles. */
static Verdict judge(Solid *solid)
{
    Verdict verdict = solid->facets.count ? solid_check(solid) : (Verdict){0};
    if (verdict.flaw != FLAW_FOLDED)
        return verdict;
    Facets unfolded = {0};
    each_item (facet, solid->facets) {
        int first = unfolded.count;
        if (facet_triangles(&unfolded, solid, facet) <= MOST_FOLD_DEGREES / 2.0) {
            unfolded.count = first;
            seq_push(unfolded, *facet);
        }
    }
    solid->facets = unfolded;
    solid_connect(solid);
    return solid_check(solid);
}

/* A thin box around a pinch, which takes after a facet there. Along an edge, it ends where the edge does. */
static Solid rod_around(const Solid *solid, Verdict pinch, double radius)
{
    Vec3 length = vec3_sub(pinch.to, pinch.from), way = vec3_unit(length, UP);
    const Facet *nearest = solid->facets.items;
    double least = INFINITY;
    each_item (facet, solid->facets)
        for (int i = 0; i < facet->face.count; i++) {
            double gap = vec3_distance(facet->face.points[i], pinch.from) +
                         fabs(vec3_dot(facet->face.normal, way)) * SNAP;
            if (gap < least)
                least = gap, nearest = facet;
        }
    Scope frame = plane_frame(pinch.from, way);
    Vec3 x = vec3_unit(vec3_cross(way, nearest->face.normal), frame.x), y = vec3_cross(way, x);
    if (vec3_length(length) < SNAP / 2) {
        frame.origin = vec3_step(frame.origin, way, -radius);
        length = vec3_scale(way, 2 * radius);
    }
    Mesh box = {0};
    Face parent = *nearest->source;
    parent.corners = NULL;
    mesh_add_box(&box, &parent, vec3_step(vec3_step(frame.origin, x, -radius), y, -radius),
                 (Vec3[]){vec3_scale(x, 2 * radius), vec3_scale(y, 2 * radius), length});
    Solid rod = solid_begin(8, SNAP);
    each_face (face, &box)
        solid_add(&rod, face, nearest->source);
    return rod;
}

static bool is_pinch(Verdict verdict, const Solid *solid)
{
    return solid->loose == 0 && (verdict.flaw == FLAW_NON_MANIFOLD || verdict.flaw == FLAW_SELF_INTERSECTION);
}

/*
 * A solid may not touch itself along a line or at a point, though the exact result often does: two houses
 * that share a wall, and a corner too. A few millimetres are added there, or else taken away.
 */
static Verdict ease_pinches(Solid *solid, Verdict verdict, BooleanKind operation)
{
    enum { MOST_PINCHES = 64 };
    int tries = 0;
    for (int eased = 0; eased < MOST_PINCHES && tries < 4 && is_pinch(verdict, solid);) {
        Solid rod = rod_around(solid, verdict, (tries < 2 ? 3 : 8) * SNAP);
        bool add = (operation == BOOLEAN_UNION) == (tries % 2 == 0);
        Solid changed = combine(solid, &rod, add ? BOOLEAN_UNION : BOOLEAN_DIFFERENCE, SNAP);
        Verdict next = judge(&changed);
        bool moved_on = vec3_distance(vec3_lerp(next.from, next.to, 0.5),
                                      vec3_lerp(verdict.from, verdict.to, 0.5)) > 20 * SNAP;
        if (!next.flaw || (is_pinch(next, &changed) && moved_on))
            *solid = changed, verdict = next, tries = 0, eased++;
        else
            tries++;
    }
    return verdict;
}

Solid solid_boolean(const Solid *a, const Solid *b, BooleanKind operation)
{
    if (a->facets.count == 0 && (operation != BOOLEAN_UNION || b->facets.count == 0))
        return *a;
    Verdict first = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < COUNT_OF(tolerances); i++) {
            ArenaMark mark = arena_mark(current_arena);
            Solid solid = combine(a, b, operation, tolerances[i]);
            Verdict verdict = judge(&solid);
            /* At first, a pinch is only eased if a finer look does not part it. */
            if (verdict.flaw && (round || tolerances[i] == SNAP / 30))
                verdict = ease_pinches(&solid, verdict, operation);
            if (!verdict.flaw)
                return solid;
            first = first.flaw ? first : verdict;
            arena_release(current_arena, mark);
        }
    }
    for (int i = 0; i < 2; i++) {
        const Solid *operand = i ? b : a;
        Verdict given = operand->facets.count ? solid_check(operand) : (Verdict){0};
        if (given.flaw)
            refuse(FAULT_VALUE, "a shape is not a valid solid: %s", verdict_text(given));
    }
    refuse(FAULT_VALUE, "the result would not be a valid solid: %s", verdict_text(first));
}

bool solid_drop_fins(Solid *solid)
{
    Solid trimmed = combine(solid, &(Solid){0}, BOOLEAN_UNION, SNAP);
    if (solid_check(&trimmed).flaw)
        return false;
    *solid = trimmed;
    return true;
}

Solid solid_valid(Solid solid)
{
    return judge(&solid).flaw ? solid_boolean(&solid, &(Solid){0}, BOOLEAN_UNION) : solid;
}

Solid surface_clipped(const Solid *surface, const Solid *solid, int lyings)
{
    if (surface->facets.count == 0)
        return *surface;
    Overlay overlay = overlay_of(&surface->facets, &solid->facets, SNAP);
    Solid kept = overlay.solid;
    kept.facets.count = 0;
    for (int i = 0; i < overlay.second; i++)
        if (overlay.lyings[i] & lyings)
            kept.facets.items[kept.facets.count++] = kept.facets.items[i];
    if (kept.facets.count == overlay.second)
        return *surface;
    solid_connect(&kept);
    solid_merge(&kept, never);
    return kept;
}
