#include "geometry/solid/sheet.h"

#include "geometry/delaunay.h"
#include "geometry/triangulate.h"

enum { FEW_EDGES = 32, FEW_SHEETS = 64 };

/* Nearly upright, so that its box is slim, but in no plane that a building is likely to have. */
#define RAY ((Vec3){0.0137035999, 0.0271828183, 1})

Scope plane_frame(Vec3 origin, Vec3 normal)
{
    Vec3 x = vec3_unit(vec3_cross(fabs(normal.z) < 0.9 ? UP : EAST, normal), EAST);
    return (Scope){.origin = origin, .x = x, .y = vec3_cross(normal, x), .z = normal};
}

static Vec3 flattened(const Sheet *sheet, Vec3 point)
{
    Vec3 offset = vec3_sub(point, sheet->frame.origin);
    return (Vec3){vec3_dot(offset, sheet->frame.x), vec3_dot(offset, sheet->frame.y), 0};
}

static Sheet sheet_across(const Facet *facet, Vec3 normal)
{
    const Face *face = &facet->face;
    Vec2 *flat = NEW_ARRAY(Vec2, face->count);
    int *onward = NEW_ARRAY(int, face->count);
    Sheet sheet = {facet, plane_frame(face->points[0], normal), 0, NO_BOUNDS, flat, onward, NULL};
    double low = 0, high = 0;
    each_edge (a, b, face) {
        Vec3 local = scope_to_local(&sheet.frame, face->points[a]);
        flat[a] = (Vec2){local.x, local.y};
        onward[a] = b;
        low = lesser(low, local.z), high = greater(high, local.z);
        sheet.bounds = bounds_with(sheet.bounds, face->points[a]);
    }
    sheet.thickness = (high - low) / 2;
    sheet.frame.origin = vec3_step(sheet.frame.origin, sheet.frame.z, (high + low) / 2);
    if (face->count > FEW_EDGES) {
        Bounds *boxes = NEW_ARRAY(Bounds, face->count);
        each_edge (a, b, face)
            boxes[a] = segment_bounds((Vec3){flat[a].x, flat[a].y, 0}, (Vec3){flat[b].x, flat[b].y, 0}, 0);
        BoxTree tree = box_tree_build(boxes, face->count, face->rings < FEW_EDGES);
        sheet.edges = COPY(BoxTree, &tree, 1);
    }
    return sheet;
}

/* A face that is all but level is given an upright normal, and snapping can turn a small one. */
static Sheet sheet_of(const Facet *facet)
{
    Sheet sheet = sheet_across(facet, facet->face.normal);
    if (sheet.thickness < ROUNDING / 10)
        return sheet;
    Vec3 normal = vec3_unit(face_area_vector(&facet->face), sheet.frame.z);
    return vec3_dot(normal, sheet.frame.z) > 0 ? sheet_across(facet, normal) : sheet;
}

Sheets sheets_of(const Facets *facets)
{
    Sheets sheets = {NEW_ARRAY(Sheet, facets->count), facets->count};
    Bounds *boxes = NEW_ARRAY(Bounds, facets->count);
    for (int i = 0; i < facets->count; i++) {
        sheets.items[i] = sheet_of(&facets->items[i]);
        boxes[i] = sheets.items[i].bounds;
    }
    sheets.tree = box_tree_build(boxes, facets->count, facets->count <= FEW_SHEETS);
    return sheets;
}

typedef struct Parity {
    const Sheet *sheet;
    Vec3 point;
    bool inside;
} Parity;

static inline bool count_crossing(int corner, void *data)
{
    Parity *parity = data;
    Vec2 a = parity->sheet->flat[corner], b = parity->sheet->flat[parity->sheet->onward[corner]];
    Vec3 point = parity->point;
    if ((a.y > point.y) != (b.y > point.y))
        parity->inside ^= point.x - a.x < (b.x - a.x) * (point.y - a.y) / (b.y - a.y);
    return false;
}

bool sheet_covers(const Sheet *sheet, Vec3 point)
{
    Parity parity = {sheet, flattened(sheet, point), false};
    if (sheet->edges)
        box_tree_search(sheet->edges, (Bounds){parity.point, {INFINITY, parity.point.y, 0}}, count_crossing,
                        &parity);
    else
        for (int i = 0; i < sheet->facet->face.count; i++)
            count_crossing(i, &parity);
    return parity.inside;
}

static bool note(int item, void *found)
{
    seq_push(*(Numbers *)found, item);
    return false;
}

void sheet_edges_near(const Sheet *sheet, Vec3 from, Vec3 to, double reach, Numbers *corners)
{
    Bounds box = segment_bounds(flattened(sheet, from), flattened(sheet, to), reach);
    corners->count = 0;
    if (sheet->edges) {
        box_tree_search(sheet->edges, box, note, corners);
        return;
    }
    for (int i = 0; i < sheet->facet->face.count; i++) {
        Vec2 a = sheet->flat[i], b = sheet->flat[sheet->onward[i]];
        if (greater(a.x, b.x) >= box.low.x && lesser(a.x, b.x) <= box.high.x &&
            greater(a.y, b.y) >= box.low.y && lesser(a.y, b.y) <= box.high.y)
            seq_push(*corners, i);
    }
}

void sheets_near(const Sheets *sheets, Bounds bounds, Numbers *found)
{
    poll_host();
    found->count = 0;
    box_tree_search(&sheets->tree, bounds, note, found);
}

void sheets_above(const Sheets *sheets, Vec3 point, Numbers *found)
{
    double top = point.z;
    for (int i = 0, level = sheets->tree.height - 1; i < sheets->tree.counts[level]; i++)
        top = greater(top, sheets->tree.levels[level][i].high.z);
    sheets_near(sheets, segment_bounds(point, vec3_step(point, RAY, top - point.z), EPSILON), found);
    int kept = 0;
    each_item (number, *found) {
        const Sheet *sheet = &sheets->items[*number];
        double climb = vec3_dot(sheet->frame.z, RAY), height = sheet_height(sheet, point);
        if (climb * height < 0 && sheet_covers(sheet, vec3_step(point, RAY, -height / climb)))
            found->items[kept++] = *number;
    }
    found->count = kept;
}

int sheets_winding(const Sheets *sheets, Vec3 point)
{
    ArenaMark mark = arena_mark(current_arena);
    Numbers crossed = {0};
    sheets_above(sheets, point, &crossed);
    int winding = 0;
    each_item (number, crossed)
        winding += sheet_height(&sheets->items[*number], point) < 0 ? 1 : -1;
    arena_release(current_arena, mark);
    return winding;
}

Vec3 facet_inner_point(const Facet *facet)
{
    const Vec3 *p = facet->face.points;
    Triangles triangles = triangulate(&facet->face);
    Vec3 best = p[0];
    double widest = -1;
    each_item (triangle, triangles) {
        Vec3 a = p[triangle->corners[0]], u = vec3_sub(p[triangle->corners[1]], a),
             v = vec3_sub(p[triangle->corners[2]], a);
        double width =
            vec3_length(vec3_cross(u, v)) / (vec3_length(u) + vec3_length(v) + vec3_distance(u, v));
        if (width > widest)
            widest = width, best = vec3_step(vec3_step(a, u, 0.3183), v, 0.3466);
    }
    return best;
}

/* The normal, among the facets from `first` on, that differs most from one. */
static Vec3 most_turned(const Facets *facets, int first, Vec3 normal)
{
    Vec3 most = normal;
    for (int i = first; i < facets->count; i++)
        if (vec3_dot(facets->items[i].face.normal, normal) < vec3_dot(most, normal))
            most = facets->items[i].face.normal;
    return most;
}

double facet_triangles(Facets *out, const Solid *solid, const Facet *facet)
{
    Scope frame = plane_frame(facet->face.points[0], facet->face.normal);
    Triangles triangles = {0};
    delaunay(&triangles, &facet->face, face_flat_points(&facet->face, &frame));
    int first = out->count;
    each_item (triangle, triangles) {
        int *numbers = NEW_ARRAY(int, 3);
        for (int i = 0; i < 3; i++)
            numbers[i] = facet->numbers[triangle->corners[i]];
        Facet part = facet_reshaped(solid, facet, numbers, 3, NULL, 1);
        face_orient(&part.face, vec3_unit(face_area_vector(&part.face), facet->face.normal));
        seq_push(*out, part);
    }
    Vec3 outlier = most_turned(out, first, facet->face.normal);
    return to_degrees(acos(clamped(vec3_dot(outlier, most_turned(out, first, outlier)), -1, 1)));
}

Facets facets_flat(const Solid *solid, const Sheets *sheets, double thickness)
{
    Facets flat = {0};
    each_item (sheet, *sheets)
        if (sheet->thickness > thickness)
            facet_triangles(&flat, solid, sheet->facet);
        else
            seq_push(flat, *sheet->facet);
    return flat;
}
