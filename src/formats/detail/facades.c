/*
 * A facade is an upright plane whose faces, with those set back behind them, fill their convex hull. It
 * becomes that one polygon. A wall with an arch or a step in it does not, and stays as it is.
 */
#include "formats/detail/flattening.h"

#include <stdlib.h>

#include "base/hash.h"
#include "geometry/measure.h"

/* Faces in one upright plane, as a list through `next`. */
typedef struct Plane {
    int first, count;
    uint64_t key;
    Bounds bounds;
    double extent;
} Plane;

static int by_extent(const void *a, const void *b)
{
    const Plane *p = a, *q = b;
    return p->extent != q->extent ? (p->extent < q->extent) - (p->extent > q->extent) : p->first - q->first;
}

/* Those that span enough to be a facade, the largest first. Returns how many. */
static int find_planes(Flattening *work, Plane *planes)
{
    const Mesh *mesh = work->mesh;
    unsigned capacity = 16;
    while (capacity < 2U * mesh->count)
        capacity *= 2;
    int *slots = NEW_ZEROED(int, capacity), count = 0, large = 0;
    for (int i = mesh->count - 1; i >= 0; i--) {
        const Face *face = &mesh->faces[i];
        if (!is_flat_wall(face))
            continue;
        double offset = vec3_dot(face->normal, vec3_sub(face->points[0], mesh->faces->points[0]));
        uint64_t key = mix((uint64_t)(face->normal.x * 1e4 + 2e4 + 0.4171) << 16 ^
                               (uint64_t)(face->normal.y * 1e4 + 2e4 + 0.4171),
                           (uint64_t)(offset / SLACK + 1e12 + 0.4171));
        unsigned slot = key;
        while (slots[slot & (capacity - 1)] && planes[slots[slot & (capacity - 1)] - 1].key != key)
            slot++;
        if (!slots[slot & (capacity - 1)]) {
            planes[count] = (Plane){-1, 0, key, NO_BOUNDS};
            slots[slot & (capacity - 1)] = ++count;
        }
        Plane *plane = &planes[slots[slot & (capacity - 1)] - 1];
        work->next[i] = plane->first;
        *plane = (Plane){i, plane->count + 1, key, bounds_join(plane->bounds, work->boxes[i])};
    }
    for (int i = 0; i < count; i++) {
        Vec3 size = vec3_sub(planes[i].bounds.high, planes[i].bounds.low);
        double width = sqrt(size.x * size.x + size.y * size.y);
        planes[i].extent = width * size.z;
        if (width > work->depth / 2 && size.z > 2 * work->depth) /* more than a parapet */
            planes[large++] = planes[i];
    }
    qsort(planes, large, sizeof *planes, by_extent);
    return large;
}

static int by_x_then_y(const void *a, const void *b)
{
    const Vec2 *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->y > q->y) - (p->y < q->y);
}

/* Andrew's monotone chain (1979), anticlockwise. Most facades are rectangles, which need no sorting. */
static void find_hull(Flattening *work, Vec2 *points, int count)
{
    Vec2 low = points[0], high = points[0];
    for (int i = 1; i < count; i++) {
        low = (Vec2){lesser(low.x, points[i].x), lesser(low.y, points[i].y)};
        high = (Vec2){greater(high.x, points[i].x), greater(high.y, points[i].y)};
    }
    Vec2 *hull = work->hull = NEW_ARRAY(Vec2, 2 * count);
    int found = 0, outer = 0, size = 0;
    for (int i = 0; i < count; i++) {
        bool left = points[i].x<low.x + 1e-4, right = points[i].x> high.x - 1e-4;
        bool foot = points[i].y<low.y + 1e-4, top = points[i].y> high.y - 1e-4;
        found |= (left & foot) | (right & foot) << 1 | (right & top) << 2 | (left & top) << 3;
    }
    if (found == 15) {
        memcpy(hull, (Vec2[]){low, {high.x, low.y}, high, {low.x, high.y}}, 4 * sizeof *hull);
        work->corners = 4;
        return;
    }
    for (int i = 0; i < count; i++) /* noise must not decide the order along an upright side */
        points[i].x = rint(points[i].x * 1e5) / 1e5;
    qsort(points, count, sizeof *points, by_x_then_y);
    for (int i = 0; i < 2 * count - 1; i++) {
        Vec2 point = points[i < count ? i : 2 * count - 2 - i];
        outer = i == count ? size - 1 : outer;
        while (size >= outer + 2 && vec2_turn(hull[size - 2], hull[size - 1], point) < 1e-6)
            size--;
        hull[size++] = point;
    }
    work->corners = size - 1;
}

/* Decides what becomes of a face near the facade. */
static bool sort_face(int number, void *data)
{
    Flattening *work = data;
    const Face *face = &work->mesh->faces[number];
    if (work->fates[number] == TAKEN || face->form != FORM_POLYGON)
        return false;
    double nearest = INFINITY, farthest = -INFINITY;
    Vec3 middle = {0};
    for (int i = 0; i < face->count; i++) {
        Vec3 point = on_facade(work, face->points[i]);
        double within = fabs(point.z) > work->depth ? -1 : inset(work, point);
        if (within < -SLACK)
            return false;
        nearest = lesser(nearest, point.z), farthest = greater(farthest, point.z);
        middle = vec3_add(middle, point);
    }
    double facing = vec3_dot(face->normal, work->frame.z);
    middle = vec3_scale(middle, 1.0 / face->count);
    bool tall = work->boxes[number].high.z - work->boxes[number].low.z > 1.5 * work->depth;
    bool at_border = inset(work, middle) < SLACK;
    bool overlay = work->overlays == OVERLAYS_MIXED && farthest < 2 * LIFT * work->depth;
    if (facing > 1 - 1e-6 && (farthest < SLACK || overlay))
        seq_push(work->surface, number);

    /* At its border, a face behind it or a tall one before it may be all that closes the building. */
    else if (nearest > -SLACK ? farthest > SLACK && !(at_border && tall) : !at_border && facing > -0.5)
        seq_push(work->details, number);
    return false;
}

/* `points` are the corners of a stretch of one plane. */
static void try_facade(Flattening *work, Vec2 *points, int count)
{
    find_hull(work, points, count);
    if (work->corners < 3 || work->corners > MAX_CORNERS)
        return;
    Bounds box = NO_BOUNDS;
    double area = 0, covered = 0, depth = work->depth;
    for (int i = 0; i < work->corners; i++) {
        Vec2 side = vec2_sub(work->hull[(i + 1) % work->corners], work->hull[i]);
        side = vec2_scale(side, 1 / greater(vec2_length(side), EPSILON));
        work->sides[i] = (Vec3){-side.y, side.x, vec2_cross(work->hull[i], side)};
        box = bounds_with(box, scope_to_world(&work->frame, (Vec3){work->hull[i].x, work->hull[i].y, 0}));
        area += vec2_turn(work->hull[0], work->hull[i], work->hull[(i + 1) % work->corners]) / 2;
    }
    if (area < 2 * depth * depth || box.high.z - box.low.z < 2 * depth)
        return;
    work->surface.count = work->details.count = 0;
    box_tree_search(&work->tree, bounds_grown(box, depth), sort_face, work);
    double *areas = NEW_ARRAY(double, work->surface.count);
    for (int i = 0; i < work->surface.count; i++)
        covered += areas[i] = face_area(&work->mesh->faces[work->surface.items[i]]);
    if (covered < area - lesser(0.02 * area, depth * depth)) {
        for (int i = 0; 2 * covered > area && i < work->surface.count; i++)
            work->fates[work->surface.items[i]] = WALL;
        return;
    }
    work->error = greater(work->error, sqrt(greater(area - covered, 0)));
    facade_add(work, areas, area);
    each_item (number, work->surface)
        work->fates[*number] = TAKEN;
    each_item (number, work->details) {
        const Face *face = &work->mesh->faces[*number];
        if (work->fates[*number] != FREE)
            continue;
        work->fates[*number] = DETAIL;
        work->reaches[*number] = 0;
        for (int i = 0; i < face->count; i++)
            work->reaches[*number] =
                greater(work->reaches[*number], fabs(on_facade(work, face->points[i]).z));
    }
}

typedef struct Span {
    double from, to;
    const Face *face;
} Span;

static int by_start(const void *a, const void *b)
{
    const Span *p = a, *q = b;
    return p->from != q->from ? (p->from > q->from) - (p->from < q->from)
                              : (p->face > q->face) - (p->face < q->face);
}

/* Each stretch of the plane that has no gap from foot to top may be a facade. */
static void flatten_plane(Flattening *work, const Plane *plane)
{
    const Face *faces = work->mesh->faces;
    Vec3 out = vec3_unit((Vec3){faces[plane->first].normal.x, faces[plane->first].normal.y, 0}, EAST);
    work->frame = (Scope){faces[plane->first].points[0], vec3_cross(UP, out), UP, out};
    Span *spans = NEW_ARRAY(Span, plane->count);
    int count = 0, corners = 0;
    bool any_free = false;
    for (int i = plane->first; i >= 0; i = work->next[i]) {
        if (work->fates[i] == TAKEN)
            continue;
        any_free |= work->fates[i] == FREE;
        Span span = {INFINITY, -INFINITY, &faces[i]};
        for (int k = 0; k < faces[i].count; k++) {
            double x = on_facade(work, faces[i].points[k]).x;
            span.from = lesser(span.from, x), span.to = greater(span.to, x);
        }
        spans[count++] = span;
        corners += faces[i].count;
    }
    if (!any_free)
        return;
    qsort(spans, count, sizeof *spans, by_start);
    Vec2 *points = NEW_ARRAY(Vec2, corners);
    for (int i = 0; i < count;) {
        int held = 0;
        for (double end = spans[i].from; i < count && spans[i].from < end + SLACK; i++) {
            end = greater(end, spans[i].to);
            for (int k = 0; k < spans[i].face->count; k++) {
                Vec3 point = on_facade(work, spans[i].face->points[k]);
                points[held++] = (Vec2){point.x, point.y};
            }
        }
        try_facade(work, points, held);
    }
}

Mesh facades_flatten(const Mesh *mesh, double depth, Overlays overlays, Mesh *laid_on, double *error)
{
    Flattening work = {.mesh = mesh,
                       .depth = depth,
                       .error = *error,
                       .overlays = overlays,
                       .boxes = NEW_ARRAY(Bounds, mesh->count),
                       .next = NEW_ARRAY(int, mesh->count),
                       .fates = allocate_zeroed(mesh->count, sizeof *work.fates),
                       .reaches = NEW_ARRAY(double, mesh->count)};
    for (int i = 0; i < mesh->count; i++)
        work.boxes[i] = face_bounds(&mesh->faces[i]);
    Plane *planes = NEW_ARRAY(Plane, mesh->count);
    int count = find_planes(&work, planes);
    if (count)
        work.tree = box_tree_build(work.boxes, mesh->count, mesh->count < 1000);
    for (int i = 0; i < count; i++) {
        flatten_plane(&work, &planes[i]);
        poll_host();
    }
    for (int i = 0; i < mesh->count; i++)
        if (work.fates[i] == DETAIL)
            work.error = greater(work.error, work.reaches[i]);
        else if (work.fates[i] != TAKEN)
            mesh_add(&work.out, &mesh->faces[i]);
    *laid_on = work.laid;
    *error = work.error;
    return work.out;
}
