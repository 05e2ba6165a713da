/*
 * A facade is an upright plane whose faces, with those set back behind them, fill their convex hull. It
 * becomes that one polygon. A wall with an arch or a step in it does not, and stays as it is.
 */
#include "formats/detail/detail.h"

#include <stdlib.h>

#include "base/hash.h"
#include "geometry/box_tree.h"
#include "geometry/measure.h"
#include "geometry/uv.h"

#define SLACK 0.01

/* Of the depth, how far an overlay stands before its wall: enough for a depth buffer, from afar. */
#define LIFT 0.2

enum { MAX_CORNERS = 16 };

/* Faces in one upright plane, as a list through `next`. */
typedef struct Plane {
    int first, count;
    uint64_t key;
    Bounds bounds;
    double extent;
} Plane;

typedef SEQ(int) Numbers;

typedef struct Flattening {
    const Mesh *mesh;
    double depth, error;
    Overlays overlays;
    Bounds *boxes;
    BoxTree tree;
    int *next;
    enum { FREE, DETAIL, WALL, TAKEN } * fates; /* a WALL could not be flattened, and is no other's detail */
    double *reaches;                            /* how far a DETAIL lies from its facade */
    Mesh out, laid;                             /* the second has the overlays */

    /* Of the facade at hand. Its frame has x along it, y up and z out. */
    Scope frame;
    Vec2 *hull;
    Vec3 sides[MAX_CORNERS]; /* the equation of each of its sides */
    int corners;
    Numbers surface, details; /* what makes up its area, and what else may go */
} Flattening;

static bool is_flat_wall(const Face *face)
{
    return face->form == FORM_POLYGON && fabs(face->normal.z) < 1e-4 &&
           !(face->corners && (face->corners->colors || face->corners->normals));
}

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

static inline Vec3 on_facade(const Flattening *work, Vec3 point)
{
    return scope_to_local(&work->frame, point);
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

/* How far within the hull a point lies; negative outside. */
static inline double inset(const Flattening *work, Vec3 point)
{
    double least = INFINITY;
    for (const Vec3 *side = work->sides; side < work->sides + work->corners; side++)
        least = lesser(least, side->x * point.x + side->y * point.y + side->z);
    return least;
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

static bool is_opening(const Face *face)
{
    const char *surface = face_meaning(face).surface;
    return text_equal(surface, "Window") || text_equal(surface, "Door");
}

static bool lies_in_plane(const Flattening *work, const Face *face)
{
    return fabs(on_facade(work, face->points[0]).z) < SLACK;
}

/* The largest face of the look that covers most of the plane, by a vote (Boyer and Moore, 1981). */
static const Face *main_face(const Flattening *work, const double *areas)
{
    const Face *faces = work->mesh->faces, *best = NULL, *any = &faces[work->surface.items[0]];
    double lead = 0, largest = 0;
    for (int i = 0; i < work->surface.count; i++) {
        const Face *face = &faces[work->surface.items[i]];
        if (!lies_in_plane(work, face) || is_opening(face) || !is_flat_wall(face))
            continue;
        bool agrees = best && looks_equal(best->look, face->look);
        lead += agrees ? areas[i] : -areas[i];
        if (lead < 0 || (agrees && areas[i] > largest))
            best = face, largest = areas[i], lead = fabs(lead);
    }
    return best ? best : any;
}

/* A face's texture coordinates, continued over the whole facade. */
typedef struct Laying {
    Vec2 at, uv, along, up;
} Laying;

static Laying laying_of(const Flattening *work, const Face *face)
{
    if (!look_has_images(face->look))
        return (Laying){0};
    const Vec2 *uvs = face_uvs(face), *flat = face_flat_points(face, &work->frame);
    Laying laying = {flat[0], uvs[0]};
    double widest = EPSILON;
    for (int i = 2; i < face->count; i++) {
        Vec2 a = vec2_sub(flat[i - 1], flat[0]), b = vec2_sub(flat[i], flat[0]);
        Vec2 p = vec2_sub(uvs[i - 1], uvs[0]), q = vec2_sub(uvs[i], uvs[0]);
        double area = vec2_cross(a, b);
        if (fabs(area) <= widest)
            continue;
        widest = fabs(area);
        laying.along = vec2_scale(vec2_sub(vec2_scale(p, b.y), vec2_scale(q, a.y)), 1 / area);
        laying.up = vec2_scale(vec2_sub(vec2_scale(q, a.x), vec2_scale(p, b.x)), 1 / area);
    }
    return laying;
}

static Vec2 laid(const Laying *laying, Vec2 point)
{
    return vec2_add(laying->uv, vec2_add(vec2_scale(laying->along, point.x - laying->at.x),
                                         vec2_scale(laying->up, point.y - laying->at.y)));
}

static bool looks_like_wall(const Flattening *work, const Face *face, const Face *main, const Laying *laying)
{
    if (!looks_equal(face->look, main->look) || !is_flat_wall(face))
        return false;
    const Vec2 *uvs = look_has_images(face->look) ? face_uvs(face) : NULL;
    for (int i = 0; uvs && i < face->count; i += 2) {
        Vec3 point = on_facade(work, face->points[i]);
        Vec2 miss = vec2_sub(laid(laying, (Vec2){point.x, point.y}), uvs[i]);
        if (fabs(miss.x) > 0.05 || fabs(miss.y) > 0.05)
            return false;
    }
    return true;
}

static void add_overlay(const Flattening *work, Mesh *overlays, const Face *face)
{
    Face *moved = mesh_add(overlays, face);
    if (look_has_images(face->look))
        face_edit_corners(moved)->uvs = face_uvs(face);
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    Vec3 shift = vec3_scale(work->frame.z, LIFT * work->depth - on_facade(work, face->points[0]).z);
    for (int i = 0; i < face->count; i++)
        points[i] = vec3_add(face->points[i], shift);
    moved->points = points;
}

static Face piece_of_facade(const Flattening *work, const Face *like, const Laying *laying,
                            const Vec2 *outline, int count, double lift)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    Vec2 *uvs = NEW_ARRAY(Vec2, count);
    for (int i = 0; i < count; i++) {
        points[i] = scope_to_world(&work->frame, (Vec3){outline[i].x, outline[i].y, lift});
        uvs[i] = laid(laying, outline[i]);
    }
    Face piece = face_piece(like, points, count);
    if (look_has_images(like->look))
        face_edit_corners(&piece)->uvs = uvs;
    return piece;
}

/* Moves the faces that look like `like` to the front of `faces`, and returns how many. */
static int gather_alike(const Flattening *work, const Face **faces, int count, const Face *like,
                        const Laying *laying)
{
    int alike = 0;
    const Face **others = NEW_ARRAY(const Face *, count);
    for (int i = 0; i < count; i++)
        if (faces[i] == like || looks_like_wall(work, faces[i], like, laying))
            faces[alike++] = faces[i];
        else
            others[i - alike] = faces[i];
    memcpy(faces + alike, others, (count - alike) * sizeof *faces);
    return alike;
}

static Bounds span_of(const Flattening *work, const Face **faces, int count)
{
    Bounds span = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < faces[i]->count; k++)
            span = bounds_with(span, on_facade(work, faces[i]->points[k]));
    return span;
}

/*
 * A second stretch of wall, such as a stone ground floor, becomes one rectangle under the other overlays.
 * The first `plain` faces are the main wall's. Returns how many more it has taken.
 */
static int add_second_wall(Flattening *work, const Face **faces, int plain, int count)
{
    const Face *like = NULL;
    double largest = 0;
    for (int i = plain; i < count; i++) {
        double area = lies_in_plane(work, faces[i]) && is_flat_wall(faces[i]) ? face_area(faces[i]) : 0;
        if (area > largest + EPSILON)
            like = faces[i], largest = area;
    }
    if (!like)
        return 0;
    Laying laying = laying_of(work, like);
    int alike = gather_alike(work, faces + plain, count - plain, like, &laying);
    Bounds span = span_of(work, faces + plain, alike);
    Vec2 outline[] = {{span.low.x, span.low.y},
                      {span.high.x, span.low.y},
                      {span.high.x, span.high.y},
                      {span.low.x, span.high.y}};
    bool fits = alike > 2;
    for (int i = 0; fits && i < 4; i++)
        fits = inset(work, (Vec3){outline[i].x, outline[i].y, 0}) > -SLACK;
    for (int i = 0; fits && i < plain; i++)
        fits = !bounds_meet(bounds_column(bounds_grown(span, -SLACK)), span_of(work, faces + i, 1));
    if (!fits)
        return 0;
    Face wall = piece_of_facade(work, like, &laying, outline, 4, LIFT * work->depth / 2);
    mesh_add(&work->laid, &wall);
    return alike;
}

static void add_facade(Flattening *work, const double *areas, double area)
{
    int count = work->surface.count;
    const Face *main = main_face(work, areas), **faces = NEW_ARRAY(const Face *, count);
    for (int i = 0; i < count; i++) {
        faces[i] = &work->mesh->faces[work->surface.items[i]];
        work->error = greater(work->error, LIFT * work->depth - on_facade(work, faces[i]->points[0]).z);
    }
    Laying laying = laying_of(work, main);
    Face wall = piece_of_facade(work, main, &laying, work->hull, work->corners, 0);
    int done = work->overlays == OVERLAYS_DROPPED ? count : gather_alike(work, faces, count, main, &laying);
    if (work->overlays == OVERLAYS_KEPT)
        done += add_second_wall(work, faces, done, count);
    Blend blend = {0};
    for (const Face **face = faces + done; face < faces + count; face++) {
        if (work->overlays == OVERLAYS_KEPT || look_has_images((*face)->look) ||
            look_has_images(main->look)) {
            add_overlay(work, &work->laid, *face);
            continue;
        }
        Bounds bounds = face_bounds(*face);
        blend_add(&blend, (*face)->look->color, face_area(*face));
        work->error = greater(work->error, vec3_distance(bounds.low, bounds.high));
    }
    if (blend.area > 0) {
        blend_add(&blend, main->look->color, greater(area - blend.area, 0));
        Color mixed = blend_color(&blend);
        mixed.a = main->look->color.a;
        face_edit_look(&wall)->color = mixed;
    }
    mesh_add(&work->out, &wall);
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
    add_facade(work, areas, area);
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
