/* A facade as one wall, and overlays: the faces that look different, laid just before it. */
#include "formats/detail/flattening.h"

#include "geometry/measure.h"
#include "geometry/uv.h"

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

void facade_add(Flattening *work, const double *areas, double area)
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
