/* Checks polygons first, then how they join, and last whether the surface passes through itself. */
#include "geometry/solid/validity.h"

#include "geometry/measure.h"
#include "geometry/planar/validity.h"
#include "geometry/solid/overlay.h"
#include "geometry/solid/sheet.h"

static Verdict flaw_at(Flaw flaw, Vec3 point)
{
    return (Verdict){flaw, point, point};
}

static Verdict flaw_along(Flaw flaw, const Solid *solid, const Seam *edge)
{
    return (Verdict){flaw, solid_point(solid, edge->low), solid_point(solid, edge->high)};
}

static bool one_side(Vec2 a, Vec2 b, Vec2 c, Vec2 d)
{
    double first = vec2_turn(a, b, c), second = vec2_turn(a, b, d);
    return lesser(first, second) > ROUNDING || greater(first, second) < -ROUNDING;
}

/* True of most polygons, which then need not go to GEOS. */
static bool is_plainly_simple(const Sheet *sheet, Numbers *near)
{
    const Face *face = &sheet->facet->face;
    const Vec2 *p = sheet->flat;
    if (face->rings > 1)
        return false;
    if (face->count == 4 && one_side(p[0], p[1], p[2], p[3]) && one_side(p[1], p[2], p[3], p[0]))
        return true;
    each_edge (a, b, face) {
        sheet_edges_near(sheet, face->points[a], face->points[b], ROUNDING, near);
        each_item (c, *near) {
            int d = sheet->onward[*c];
            if (*c > b && b && d != a && !one_side(p[a], p[b], p[*c], p[d]) &&
                !one_side(p[*c], p[d], p[a], p[b]))
                return false;
        }
    }
    return true;
}

static Flaw outline_flaw(const Sheet *sheet, Numbers *near)
{
    static const Flaw flaws[] = {[POLYGON_RING_CROSSES_ITSELF] = FLAW_RING_SELF_INTERSECTION,
                                 [POLYGON_RINGS_CROSS] = FLAW_INTERSECTION_RINGS,
                                 [POLYGON_FALLS_APART] = FLAW_POLYGON_DISCONNECTED,
                                 [POLYGON_HOLE_OUTSIDE] = FLAW_INNER_RING_OUTSIDE,
                                 [POLYGON_HOLES_NESTED] = FLAW_INNER_RINGS_NESTED};
    const Face *face = &sheet->facet->face;
    if (is_plainly_simple(sheet, near))
        return FLAW_NONE;
    Flaw flaw = flaws[polygon_fault(face, &sheet->frame)];
    for (int ring = 1; !flaw && ring < face->rings; ring++) {
        int start = ring_start(face, ring);
        Face hole = {.points = face->points + start, .count = ring_end(face, ring) - start, .rings = 1};
        if (vec3_dot(face_area_vector(&hole), face->normal) > 0)
            flaw = FLAW_RINGS_SAME_WAY;
    }
    return flaw;
}

/* Appends its triangles to `flat` if it is warped. */
static Flaw polygon_flaw(const Solid *solid, const Sheet *sheet, Numbers *near, Facets *flat)
{
    Flaw flaw = sheet->thickness > MOST_WARP ? FLAW_NON_PLANAR : outline_flaw(sheet, near);
    if (flaw || sheet->thickness <= ROUNDING)
        return flaw;
    return facet_triangles(flat, solid, sheet->facet) > MOST_FOLD_DEGREES ? FLAW_FOLDED : FLAW_NONE;
}

/* Also sets `panes` to the facets, with each warped one as its triangles. */
static Verdict check_polygons(const Solid *solid, Sheets *panes)
{
    *panes = sheets_of(&solid->facets);
    Numbers near = {0};
    Facets *flat = NEW(Facets);
    each_item (sheet, *panes) {
        Flaw flaw = polygon_flaw(solid, sheet, &near, flat);
        if (flaw)
            return flaw_at(flaw, sheet->facet->face.points[0]);
    }
    if (flat->count == 0)
        return (Verdict){0};
    each_item (sheet, *panes)
        if (sheet->thickness <= ROUNDING)
            seq_push(*flat, *sheet->facet);
    *panes = sheets_of(flat);
    return (Verdict){0};
}

Flaw *polygon_flaws(const Solid *solid)
{
    Sheets sheets = sheets_of(&solid->facets);
    Flaw *flaws = NEW_ARRAY(Flaw, sheets.count);
    Numbers near = {0};
    Facets flat = {0};
    for (int i = 0; i < sheets.count; i++, flat.count = 0)
        flaws[i] = polygon_flaw(solid, &sheets.items[i], &near, &flat);
    return flaws;
}

static Verdict check_closed(const Solid *solid)
{
    const Topology *topology = solid->topology;
    Verdict verdict = {0};
    for (const Seam *edge = topology->edges; edge < topology->edges + topology->edge_count; edge++) {
        if (edge->uses == 1)
            return flaw_along(FLAW_NOT_CLOSED, solid, edge);
        if (edge->balance && !verdict.flaw)
            verdict = flaw_along(edge->uses == 2 ? FLAW_POLYGON_WRONG_WAY : FLAW_NON_MANIFOLD, solid, edge);
    }
    return verdict;
}

static int shell_of(const Solid *solid, const Link *link)
{
    return solid->facets.items[link->facet].shell;
}

/* A shell has two facets along an edge, and one fan of them around a point. */
static Verdict check_manifold(const Solid *solid)
{
    const Topology *topology = solid->topology;
    const Link *links = topology->links;
    int *last_edge = NEW_ZEROED(int, solid->shells.count); /* from 1 */
    for (int i = 0; i < topology->edge_count; i++)
        for (int link = topology->edges[i].link; topology->edges[i].uses > 2 && link >= 0;
             link = links[link].beside) {
            int *last = &last_edge[shell_of(solid, &links[link])];
            if (links[link].from > links[link].to)
                continue;
            if (*last == i + 1)
                return flaw_along(FLAW_NON_MANIFOLD, solid, &topology->edges[i]);
            *last = i + 1;
        }

    int *fans = groups_apart(topology->link_count);
    const Link **latest = NEW_ZEROED(const Link *, solid->weld.points.count); /* to leave each point */
    for (const Link *link = links; link < links + topology->link_count; link++) {
        group_join(fans, link->next, link->mate);
        if (latest[link->from] && latest[link->from]->facet == link->facet) /* where two of its rings touch */
            group_join(fans, (int)(link - links), (int)(latest[link->from] - links));
        latest[link->from] = link;
    }
    int *last_shell = NEW_ZEROED(int, solid->weld.points.count); /* from 1 */
    for (int shell = 0; shell < solid->shells.count; shell++)
        each_item (facet, solid->shells.items[shell].facets)
            for (int i = 0, link = topology->first_link[*facet]; i < solid->facets.items[*facet].face.count;
                 i++, link++) {
                if (fans[link] != link)
                    continue;
                if (last_shell[links[link].from] == shell + 1)
                    return flaw_at(FLAW_NON_MANIFOLD, solid_point(solid, links[link].from));
                last_shell[links[link].from] = shell + 1;
            }
    return (Verdict){0};
}

static Verdict check_shells(const Solid *solid)
{
    each_item (shell, solid->shells) {
        Vec3 point = solid->facets.items[shell->facets.items[0]].face.points[0];
        if (shell->facets.count < 4)
            return flaw_at(FLAW_TOO_FEW_POLYGONS, point);
        if (shell->volume < 0 && shell->around == LOOSE)
            return flaw_at(solid_volume(solid) > 0 ? FLAW_INNER_SHELL_OUTSIDE : FLAW_SHELL_WRONG_WAY, point);
    }
    return (Verdict){0};
}

/* An edge against a flat facet. */
typedef struct Meeting {
    const Solid *solid;
    const Seam *edge;
    Vec3 ends[2];
    Numbers near;
    Verdict found;
} Meeting;

static bool met_at(Meeting *meeting, Vec3 from, Vec3 to)
{
    meeting->found.from = from, meeting->found.to = to;
    return true;
}

/* 1 inside the polygon, 0 on an edge and -1 outside; 2 if it is the corner of that number. */
static int place_on(const Sheet *sheet, Vec3 point, int number, double reach, Numbers *near)
{
    const Facet *facet = sheet->facet;
    bool on_edge = false;
    double along = 0;
    sheet_edges_near(sheet, point, point, reach, near);
    each_item (corner, *near) {
        if (facet->numbers[*corner] == number)
            return 2;
        Vec3 from = facet->face.points[*corner], to = facet->face.points[sheet->onward[*corner]];
        on_edge |= lies_along(point, from, to, reach, &along) || vec3_distance(point, from) <= reach;
    }
    return on_edge ? 0 : sheet_covers(sheet, point) ? 1 : -1;
}

/* Whether an edge that lies in a facet's plane enters it, or touches it other than at a shared corner. */
static bool lies_on(Meeting *meeting, const Sheet *sheet)
{
    const Facet *facet = sheet->facet;
    const Seam *edge = meeting->edge;
    Vec3 from = meeting->ends[0], to = meeting->ends[1];
    double along[2];
    sheet_edges_near(sheet, from, to, ROUNDING, &meeting->near);
    each_item (corner, meeting->near) {
        int a = facet->numbers[*corner], b = facet->numbers[sheet->onward[*corner]];
        int shared = (a == edge->low || a == edge->high) + (b == edge->low || b == edge->high);
        if (shared == 2)
            return false;
        if (!shared && segments_pass(from, to, solid_point(meeting->solid, a), solid_point(meeting->solid, b),
                                     ROUNDING, along))
            return met_at(meeting, from, to);
    }
    return sheet_covers(sheet, vec3_lerp(from, to, 0.5)) && met_at(meeting, from, to);
}

static bool touches(Meeting *meeting, const Sheet *sheet, const double heights[2])
{
    const int numbers[] = {meeting->edge->low, meeting->edge->high};
    bool on[] = {fabs(heights[0]) <= 2 * ROUNDING, fabs(heights[1]) <= 2 * ROUNDING};
    if (on[0] && on[1] && lies_on(meeting, sheet))
        return true;
    for (int i = 0; i < 2; i++) {
        int place = on[i] ? place_on(sheet, meeting->ends[i], numbers[i], ROUNDING, &meeting->near) : -1;
        if (place == 0 || place == 1)
            return met_at(meeting, meeting->ends[i], meeting->ends[i]);
    }
    return false;
}

/* Shells may touch each other, so only a crossing that is deeper than the tolerance counts between two. */
static bool meets(Meeting *meeting, const Sheet *sheet, bool same_shell)
{
    double heights[] = {sheet_height(sheet, meeting->ends[0]), sheet_height(sheet, meeting->ends[1])};
    double low = lesser(heights[0], heights[1]), high = greater(heights[0], heights[1]);
    double reach = same_shell ? 2 * ROUNDING : meeting->solid->tolerance;
    if (low > reach || high < -reach)
        return false;
    if (low >= -reach || high <= reach)
        return same_shell && touches(meeting, sheet, heights);
    Vec3 point = vec3_lerp(meeting->ends[0], meeting->ends[1], heights[0] / (heights[0] - heights[1]));
    return place_on(sheet, point, -1, reach, &meeting->near) >= !same_shell && met_at(meeting, point, point);
}

static int outer_shell(const Solid *solid, int shell)
{
    return solid->shells.items[shell].around == LOOSE ? shell : solid->shells.items[shell].around;
}

static Verdict check_crossings(const Solid *solid, const Sheets *panes)
{
    const Topology *topology = solid->topology;
    Meeting meeting = {solid};
    Numbers found = {0};
    for (const Link *link = topology->links; link < topology->links + topology->link_count; link++) {
        if (link->from > link->to)
            continue;
        const Facet *own = &solid->facets.items[link->facet];
        const Facet *mate = &solid->facets.items[topology->links[link->mate].facet];
        meeting.edge = &topology->edges[link->edge];
        meeting.ends[0] = solid_point(solid, link->from), meeting.ends[1] = solid_point(solid, link->to);
        sheets_near(panes, segment_bounds(meeting.ends[0], meeting.ends[1], ROUNDING), &found);
        each_item (number, found) {
            const Facet *facet = panes->items[*number].facet;
            if (facet->numbers == own->numbers || facet->numbers == mate->numbers ||
                !meets(&meeting, &panes->items[*number], facet->shell == own->shell))
                continue;
            meeting.found.flaw = facet->shell == own->shell ? FLAW_SELF_INTERSECTION
                                 : outer_shell(solid, facet->shell) == outer_shell(solid, own->shell)
                                     ? FLAW_INTERSECTION_SHELLS
                                     : FLAW_INTERSECTION_SOLIDS;
            return meeting.found;
        }
    }
    return (Verdict){0};
}

/* The facets of those shells whose solids meet a box. */
static Facets facets_within(const Solid *solid, const int *shells, int count, Bounds box)
{
    Facets facets = {0};
    for (int i = 0; i < count; i++)
        if (bounds_meet(solid->shells.items[outer_shell(solid, shells[i])].bounds, box))
            each_item (number, solid->shells.items[shells[i]].facets)
                seq_push(facets, solid->facets.items[*number]);
    return facets;
}

/* Lays one half of the shells over the other. `runs` says where each solid's begin among them. */
static Verdict check_overlaps(const Solid *solid, const int *shells, const int *runs, int count)
{
    if (count < 2)
        return (Verdict){0};
    const int *starts[] = {shells + runs[0], shells + runs[count / 2], shells + runs[count]};
    Bounds boxes[] = {NO_BOUNDS, NO_BOUNDS};
    for (const int *shell = starts[0]; shell < starts[2]; shell++)
        boxes[shell >= starts[1]] =
            bounds_join(boxes[shell >= starts[1]], solid->shells.items[*shell].bounds);
    ArenaMark mark = arena_mark(current_arena);
    Facets halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = facets_within(solid, starts[i], (int)(starts[i + 1] - starts[i]),
                                  bounds_grown(boxes[!i], -solid->tolerance));
    Overlay overlay =
        halves[0].count && halves[1].count ? overlay_of(halves, halves + 1, solid->tolerance) : (Overlay){0};
    Verdict verdict = {0};
    for (int i = 0; i < overlay.solid.facets.count && !verdict.flaw; i++) {
        const Facet *piece = &overlay.solid.facets.items[i];
        if (overlay.lyings[i] & (LYING_INSIDE | LYING_ALONG) &&
            face_area(&piece->face) > face_length(&piece->face) * solid->tolerance)
            verdict = flaw_at(FLAW_INTERSECTION_SOLIDS, facet_inner_point(piece));
    }
    arena_release(current_arena, mark);
    verdict = verdict.flaw ? verdict : check_overlaps(solid, shells, runs, count / 2);
    return verdict.flaw ? verdict : check_overlaps(solid, shells, runs + count / 2, count - count / 2);
}

/* Just behind a void's facet there is matter, and no two solids have any in common. */
static Verdict check_nesting(const Solid *solid, const Sheets *panes)
{
    Numbers *families = NEW_ZEROED(Numbers, solid->shells.count), shells = {0}, runs = {0};
    Bounds *boxes = NEW_ARRAY(Bounds, solid->shells.count);
    for (int i = 0; i < solid->shells.count; i++) {
        const Hull *shell = &solid->shells.items[i];
        boxes[i] = shell->bounds;
        seq_push(families[outer_shell(solid, i)], i);
        for (int k = 0; shell->around != LOOSE && k < shell->facets.count; k++) {
            const Facet *facet = &solid->facets.items[shell->facets.items[k]];
            Vec3 point = vec3_step(facet_inner_point(facet), facet->face.normal, -solid->tolerance / 2);
            if (sheets_winding(panes, point) < 1)
                return flaw_at(FLAW_INTERSECTION_SHELLS, point);
        }
    }
    BoxTree tree = box_tree_build(boxes, solid->shells.count, false);
    seq_push(runs, 0);
    for (int i = 0; i < solid->shells.count; i++) {
        each_item (shell, families[tree.order[i]])
            seq_push(shells, *shell);
        if (families[tree.order[i]].count)
            seq_push(runs, shells.count);
    }
    return check_overlaps(solid, shells.items, runs.items, runs.count - 1);
}

Verdict solid_check(const Solid *solid)
{
    if (solid->facets.count == 0)
        return (Verdict){FLAW_TOO_FEW_POLYGONS, {NAN, NAN, NAN}, {NAN, NAN, NAN}};
    Sheets panes;
    Verdict verdict = check_polygons(solid, &panes);
    verdict = verdict.flaw ? verdict : check_closed(solid);
    verdict = verdict.flaw ? verdict : check_manifold(solid);
    verdict = verdict.flaw ? verdict : check_crossings(solid, &panes);
    verdict = verdict.flaw ? verdict : check_shells(solid);
    return verdict.flaw || solid->shells.count == 1 ? verdict : check_nesting(solid, &panes);
}

static const char *flaw_text(Flaw flaw)
{
    switch (flaw) {
    case FLAW_NONE: break;
    case FLAW_RING_SELF_INTERSECTION: return "RING_SELF_INTERSECTION: a ring crosses itself";
    case FLAW_INTERSECTION_RINGS: return "INTERSECTION_RINGS: a polygon's rings cross";
    case FLAW_NON_PLANAR: return "NON_PLANAR_POLYGON_DISTANCE_PLANE: a polygon is not flat";
    case FLAW_FOLDED: return "NON_PLANAR_POLYGON_NORMALS_DEVIATION: a polygon has a fold";
    case FLAW_POLYGON_DISCONNECTED: return "POLYGON_INTERIOR_DISCONNECTED: holes part a polygon";
    case FLAW_INNER_RING_OUTSIDE: return "INNER_RING_OUTSIDE: a hole lies outside its polygon";
    case FLAW_INNER_RINGS_NESTED: return "INNER_RINGS_NESTED: a hole lies in a hole";
    case FLAW_RINGS_SAME_WAY: return "ORIENTATION_RINGS_SAME: a hole runs the same way as its polygon";
    case FLAW_TOO_FEW_POLYGONS: return "TOO_FEW_POLYGONS: a shell has fewer than four polygons";
    case FLAW_NOT_CLOSED: return "SHELL_NOT_CLOSED: the surface is open";
    case FLAW_NON_MANIFOLD: return "NON_MANIFOLD_CASE: the surface branches or is pinched";
    case FLAW_SELF_INTERSECTION: return "SHELL_SELF_INTERSECTION: the surface crosses or touches itself";
    case FLAW_POLYGON_WRONG_WAY: return "POLYGON_WRONG_ORIENTATION: a polygon faces against its neighbour";
    case FLAW_INTERSECTION_SHELLS: return "INTERSECTION_SHELLS: a void crosses another shell";
    case FLAW_INNER_SHELL_OUTSIDE: return "INNER_SHELL_OUTSIDE: a void lies outside every solid";
    case FLAW_SHELL_WRONG_WAY: return "WRONG_ORIENTATION_SHELL: the surface faces inward";
    case FLAW_INTERSECTION_SOLIDS: return "INTERSECTION_SOLIDS: two solids overlap";
    }
    return "";
}

const char *verdict_text(Verdict verdict)
{
    if (!verdict.flaw)
        return NULL;
    Vec3 place = vec3_lerp(verdict.from, verdict.to, 0.5);
    const char *text = text_printf("%d %s", verdict.flaw, flaw_text(verdict.flaw));
    return isnan(place.x) ? text : text_printf("%s at (%.3f %.3f %.3f)", text, place.x, place.y, place.z);
}
