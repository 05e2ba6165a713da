/* Fits a pattern of cracks, which fills a rectangle, to any polygon. */
#include "modelling/cracks/cracks.h"

#include "geometry/box_tree.h"
#include "geometry/clip.h"
#include "geometry/measure.h"
#include "geometry/planar/parts.h"

typedef struct Pane {
    Scope scope;
    double unit; /* the longer side */
    Face flat;   /* the polygon in its scope */
    BoxTree rim; /* its edges, but for those along the scope's sides */
    bool fills;  /* there are none such */
    const Planar *region;
    Cracks cracks;
} Pane;

static bool both_at(double a, double b, double size)
{
    return greater(a, b) < EPSILON / 10 || lesser(a, b) > size - EPSILON / 10;
}

static Pane pane_of(const Face *face, const CrackStyle *style, const Vec3 *origin, uint64_t seed)
{
    Pane pane = {.scope = face_scope(face), .flat = *face};
    Vec3 size = pane.scope.size, *points = NEW_ARRAY(Vec3, face->count);
    for (int i = 0; i < face->count; i++) {
        points[i] = scope_to_local(&pane.scope, face->points[i]);
        points[i].z = 0;
    }
    pane.flat.points = points;
    SEQ(Bounds) boxes = {0};
    each_edge (a, b, face)
        if (!both_at(points[a].x, points[b].x, size.x) && !both_at(points[a].y, points[b].y, size.y))
            seq_push(boxes, bounds_with((Bounds){points[a], points[a]}, points[b]));
    pane.fills = boxes.count == 0;
    if (!pane.fills) {
        pane.rim = box_tree_build(boxes.items, boxes.count, true);
        pane.region = planar_valid(planar_of_face(&pane.flat, NULL));
    }
    pane.unit = greater(size.x, size.y);
    Vec3 start = scope_to_local(&pane.scope, origin ? *origin : face_centre(face));
    /* Rounded, so that the pattern is the same at any rotation and easting. */
    Vec2 frame = {greater(rounded(size.x / pane.unit), 0.001), greater(rounded(size.y / pane.unit), 0.001)};
    Vec2 from = {rounded(start.x / pane.unit), rounded(start.y / pane.unit)};
    pane.cracks = cracks_grow(style, frame, from, seed);
    return pane;
}

static Vec3 in_scope(const Pane *pane, Vec2 at)
{
    Vec2 frame = pane->cracks.graph->size;
    return (Vec3){at.x / frame.x * pane->scope.size.x, at.y / frame.y * pane->scope.size.y, 0};
}

static bool any(int item, void *data)
{
    (void)item, (void)data;
    return true;
}

static bool near_rim(const Pane *pane, Ring ring)
{
    return !pane->fills && box_tree_search(&pane->rim, bounds_grown(ring_bounds(ring), EPSILON), any, NULL);
}

/* Of something that is not near the rim. */
static bool is_inside(const Pane *pane, Ring ring)
{
    Bounds bounds = ring_bounds(ring);
    return pane->fills || face_covers(&pane->flat, vec3_lerp(bounds.low, bounds.high, 0.5));
}

static void add_line(CrackLines *lines, const Pane *pane, CrackLine line)
{
    for (int i = 0; i < 2; i++)
        line.ends[i] = scope_to_world(&pane->scope, line.ends[i]);
    seq_push(*lines, line);
}

static void add_clipped_line(CrackLines *lines, const Pane *pane, CrackLine line)
{
    Face whole = {.form = FORM_LINE, .points = line.ends, .count = 2, .rings = 1};
    const Planar *parts = planar_intersection(planar_of_face(&whole, NULL), pane->region);
    for (int i = 0; i < planar_part_count(parts); i++) {
        const Planar *part = planar_part(parts, i);
        int count = planar_point_count(part);
        if (count < 2)
            continue;
        for (int end = 0; end < 2; end++) {
            Vec2 point = planar_point_at(part, end * (count - 1));
            line.ends[end].x = point.x, line.ends[end].y = point.y;
        }
        add_line(lines, pane, line);
    }
}

static bool has_area(const Face *face)
{
    return face->form == FORM_POLYGON && face_area(face) > EPSILON;
}

CrackLines crack_lines(const Face *face, const CrackStyle *style, const Vec3 *origin, uint64_t seed)
{
    static const char *const kinds[] = {
        [CRACK_BRANCH] = "branch", [CRACK_RING] = "ring", [CRACK_LINK] = "link"};
    CrackLines lines = {0};
    if (!has_area(face))
        return lines;
    Pane pane = pane_of(face, style, origin, seed);
    const CrackGraph *graph = pane.cracks.graph;
    for (int i = 0; i < graph->ways.count; i += 2) {
        CrackWay way = graph->ways.items[i];
        if (way.kind == CRACK_FRAME)
            continue;
        CrackLine line = {{in_scope(&pane, way_start(graph, i)), in_scope(&pane, way_start(graph, i + 1))},
                          kinds[way.kind],
                          1 + style->growth *
                                  sqrt(way.owner == NO_NODE ? 0 : pane.cracks.descendants[way.owner])};
        if (near_rim(&pane, (Ring){line.ends, 2}))
            add_clipped_line(&lines, &pane, line);
        else if (is_inside(&pane, (Ring){line.ends, 2}))
            add_line(&lines, &pane, line);
    }
    each_item (attractor, pane.cracks.attractors) {
        Vec3 at = in_scope(&pane, *attractor);
        if (is_inside(&pane, (Ring){&at, 1}))
            add_line(&lines, &pane, (CrackLine){{at, at}, "attractor", 0});
    }
    return lines;
}

/* A ring is not `simple` if it goes round an island that hangs from it by one crack or point. */
static void add_fragment(Mesh *out, const Pane *pane, const Face *parent, Ring ring, bool simple)
{
    Vec3 *points = (Vec3 *)ring.points;
    if (simple && !near_rim(pane, ring)) {
        if (!is_inside(pane, ring))
            return;
        for (int i = 0; i < ring.count; i++)
            points[i] = scope_to_world(&pane->scope, points[i]);
        Face piece = face_piece(parent, points, ring.count);
        mesh_add(out, &piece);
        return;
    }
    const Planar *piece = planar_of_face(&(Face){.points = points, .count = ring.count, .rings = 1}, NULL);
    piece = simple ? piece : planar_valid(piece);
    planar_to_faces(out, pane->fills ? piece : planar_intersection(piece, pane->region), &pane->scope,
                    parent);
}

void crack_face(Mesh *out, const Face *face, CrackStyle style, const Vec3 *origin, uint64_t seed,
                const char *rule)
{
    if (!has_area(face)) {
        mesh_add(out, face);
        return;
    }
    style.islands = true;
    Pane pane = pane_of(face, &style, origin, seed);
    const CrackGraph *graph = pane.cracks.graph;
    Tagger tagger = TAGGER(face->tags, rule, "Fragment");
    Face parent = *face;
    parent.tags = tagger_give(&tagger, "Fragment");
    bool *traced = NEW_ZEROED(bool, graph->ways.count);
    int *visitor = NEW_ZEROED(int, graph->nodes.count), first = out->count;
    Vec3 *free_end = NEW_ARRAY(Vec3, graph->ways.count) + graph->ways.count;
    for (int start = 0; start < graph->ways.count; start++) {
        Ring ring = {0};
        bool simple = true;
        for (int way = start; !traced[way]; way = way_after(graph, way), ring.count++) {
            int node = graph->ways.items[way].from;
            simple &= visitor[node] != start + 1;
            traced[way] = true, visitor[node] = start + 1;
            *--free_end = in_scope(&pane, way_start(graph, way)); /* backwards, to run anticlockwise */
        }
        ring.points = free_end;
        if (ring.count >= 3 && ring_area(ring) > 0)
            add_fragment(out, &pane, &parent, ring, simple);
    }
    for (int i = first; i < out->count; i++)
        out->faces[i].index = i - first, out->faces[i].siblings = out->count - first;
}
