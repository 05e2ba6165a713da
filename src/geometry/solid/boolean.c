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

static Solid rewelded(const Solid *solid)
{
    Solid coarse = solid_begin(solid->weld.points.count, SNAP);
    each_item (facet, solid->facets)
        solid_add(&coarse, &facet->face, facet->source);
    solid_connect(&coarse);
    drop_membranes(&coarse);
    return coarse;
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
    solid_merge(&solid, faces_merge_unseen);
    return tolerance < SNAP ? rewelded(&solid) : solid;
}

static Verdict judge(const Solid *solid)
{
    return solid->facets.count ? solid_check(solid) : (Verdict){0};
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
    mesh_add_box(&box, &nearest->face, vec3_step(vec3_step(frame.origin, x, -radius), y, -radius),
                 (Vec3[]){vec3_scale(x, 2 * radius), vec3_scale(y, 2 * radius), length});
    return solid_of(&box, SNAP);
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
        Verdict given = judge(i ? b : a);
        if (given.flaw)
            refuse(FAULT_VALUE, "a shape is not a valid solid: %s", verdict_text(given));
    }
    refuse(FAULT_VALUE, "the result would not be a valid solid: %s", verdict_text(first));
}

static void add_shell(Solid *part, const Solid *solid, const Hull *shell)
{
    each_item (number, shell->facets)
        seq_push(part->facets, solid->facets.items[*number]);
}

/* Each outer shell with its voids. They are only fit to be operands, or to be connected. */
static Solid *parts_of(const Solid *solid)
{
    Solid *parts = NEW_ARRAY(Solid, solid->shells.count);
    for (int i = 0; i < solid->shells.count; i++)
        parts[i] = (Solid){.weld = solid->weld, .tolerance = solid->tolerance};
    each_item (shell, solid->shells)
        add_shell(&parts[shell->around == LOOSE ? shell - solid->shells.items : shell->around], solid, shell);
    return parts;
}

typedef struct Gathering {
    int *leaders;
    int shell;
} Gathering;

static bool gather(int other, void *data)
{
    const Gathering *gathering = data;
    group_join(gathering->leaders, gathering->shell, other);
    return false;
}

static Solid unite_parts(Solid *parts, const int *numbers, int count)
{
    if (count == 1) {
        solid_connect(&parts[*numbers]);
        return parts[*numbers];
    }
    Solid a = unite_parts(parts, numbers, count / 2);
    Solid b = unite_parts(parts, numbers + count / 2, count - count / 2);
    return solid_boolean(&a, &b, BOOLEAN_UNION);
}

Solid solid_united(const Solid *solid)
{
    int count = solid->shells.count;
    if (count < 2 && solid->loose == 0)
        return *solid;
    Solid *parts = parts_of(solid);
    Bounds *boxes = NEW_ARRAY(Bounds, count);
    for (int i = 0; i < count; i++)
        boxes[i] = bounds_grown(solid->shells.items[i].bounds, SNAP);
    BoxTree tree = box_tree_build(boxes, count, count <= 16);
    Gathering gathering = {groups_apart(count)};
    for (; gathering.shell < count; gathering.shell++) {
        poll_host();
        box_tree_search(&tree, boxes[gathering.shell], gather, &gathering);
    }
    Numbers *groups = NEW_ZEROED(Numbers, count);
    for (int i = 0; i < count; i++) {
        int shell = tree.order ? tree.order[i] : i;
        if (parts[shell].facets.count)
            seq_push(groups[group_of(gathering.leaders, shell)], shell);
    }

    Solid united = solid_begin(solid->weld.points.count, SNAP);
    for (const Numbers *group = groups; group < groups + count; group++) {
        Solid part = group->count ? unite_parts(parts, group->items, group->count) : (Solid){0};
        each_item (facet, part.facets)
            solid_add(&united, &facet->face, facet->source);
    }
    solid_connect(&united);
    return united;
}

static Solid operand_of(const Mesh *mesh)
{
    Solid solid = solid_of(mesh, SNAP);
    if (solid.loose)
        refuse(FAULT_VALUE, "a shape is not a closed solid: %s", verdict_text(solid_check(&solid)));
    each_item (shell, solid.shells)
        if (shell->volume < -EPSILON && shell->around == LOOSE)
            refuse(FAULT_VALUE, "a shape is not a valid solid: %s", verdict_text(solid_check(&solid)));
    return solid_united(&solid);
}

void mesh_boolean(Mesh *out, const Mesh *a, const Mesh *b, BooleanKind operation)
{
    Solid first = operand_of(a), second = operand_of(b);
    Solid result = solid_boolean(&first, &second, operation);
    solid_mesh(out, &result);
}
