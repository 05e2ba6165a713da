/* All is worked out in the plan's scope, where z is the height of the roof. */
#include "modelling/roofs/verges.h"

#include <stdlib.h>

#include "geometry/box_tree.h"
#include "geometry/clip.h"
#include "geometry/solid/solid.h"
#include "modelling/faces/slice.h"

#define NEAR (10 * EPSILON)

typedef SEQ(Vec3) Points;

typedef struct Closing {
    Mesh *out;
    const Overhang *overhang;
    Scope frame;
    Rings slopes; /* in convex parts */
    BoxTree tree;
    Ring window;
    Rings low, high; /* the slopes over the band at hand, below and above the thickness */
} Closing;

static Ring localized(const Closing *c, Ring ring)
{
    Vec3 *points = NEW_ARRAY(Vec3, ring.count);
    for (int i = 0; i < ring.count; i++)
        points[i] = scope_to_local(&c->frame, ring.points[i]);
    return ring_facing_up((Ring){points, ring.count});
}

static void add_local(const Closing *c, const Vec3 *points, int count, const Tag *tags)
{
    Vec3 *world = NEW_ARRAY(Vec3, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (vec3_distance(points[i], points[(i + 1) % count]) > EPSILON)
            world[kept++] = scope_to_world(&c->frame, points[i]);
    if (kept >= 3) {
        Face face = face_offshoot(c->overhang->plan, world, kept);
        mesh_add(c->out, &face)->tags = tags;
    }
}

static void keep(Rings *rings, Ring ring)
{
    double around = 0;
    for (int i = 0; i < ring.count; i++)
        around += vec3_distance(ring.points[i], ring.points[(i + 1) % ring.count]);
    if (ring.count >= 3 && ring_area(ring) > around * EPSILON / 2)
        seq_push(*rings, ring);
}

static bool clip_slope(int slope, void *data)
{
    Closing *c = data;
    Ring over = ring_clip_to(c->slopes.items[slope], c->window, 0);
    Vec3 level = {0, 0, c->overhang->thickness};
    keep(&c->low, ring_clip(over, level, vec3_scale(UP, -1)));
    keep(&c->high, ring_clip(over, level, UP));
    return false;
}

static double underside(const Closing *c, double roof)
{
    return roof < c->overhang->thickness + EPSILON ? 0 : roof - c->overhang->thickness;
}

static void add_soffits(const Closing *c, const Rings *rings)
{
    each_item (ring, *rings) {
        Vec3 *points = NEW_ARRAY(Vec3, ring->count);
        for (int i = 0; i < ring->count; i++) {
            points[i] = ring->points[ring->count - 1 - i];
            points[i].z = underside(c, points[i].z);
        }
        add_local(c, points, ring->count, c->overhang->soffit);
    }
}

static int by_x(const void *a, const void *b)
{
    return (((const Vec3 *)a)->x > ((const Vec3 *)b)->x) - (((const Vec3 *)a)->x < ((const Vec3 *)b)->x);
}

/* The roof over a line: x is the distance from `a`, and z the height. */
static Points skyline(const Closing *c, Vec3 a, Vec3 way)
{
    Points found = {0}, kept = {0};
    for (int part = 0; part < 2; part++)
        each_item (ring, *(part ? &c->high : &c->low))
            for (int i = 0; i < ring->count; i++) {
                Vec3 offset = vec3_sub(ring->points[i], a);
                if (fabs(vec3_cross(way, offset).z) < NEAR)
                    seq_push(found, (Vec3){vec3_dot(way, offset), 0, ring->points[i].z});
            }
    if (found.count > 1)
        qsort(found.items, found.count, sizeof(Vec3), by_x);
    each_item (point, found)
        if (kept.count == 0 || point->x > kept.items[kept.count - 1].x + EPSILON)
            seq_push(kept, *point);
    return kept;
}

static void push_bend(Points *ring, Vec3 point)
{
    const Vec3 *last = ring->count > 1 ? &ring->items[ring->count - 1] : NULL;
    if (last && vec3_length(vec3_cross(vec3_sub(*last, last[-1]), vec3_unit(vec3_sub(point, last[-1]), UP))) <
                    EPSILON)
        ring->count--;
    seq_push(*ring, point);
}

/* A verge reaches from the underside to the roof, and a gable from the plan to the underside. */
static void add_upright(const Closing *c, Vec3 from, Vec3 to, bool verge)
{
    Vec3 a = scope_to_local(&c->frame, from), b = scope_to_local(&c->frame, to);
    a.z = b.z = 0;
    Vec3 way = vec3_unit(vec3_sub(b, a), EAST);
    Points roof = skyline(c, a, way);
    double least = verge ? EPSILON : c->overhang->thickness + EPSILON;
    for (int first = 0, last = 1; last < roof.count; first = last++) {
        while (last + 1 < roof.count && roof.items[last].z > least)
            last++;
        if (last == first + 1 && greater(roof.items[first].z, roof.items[last].z) <= least)
            continue;
        Points ring = {0};
        for (int step = 0, half = last - first + 1; step < 2 * half; step++) {
            Vec3 at = roof.items[step < half ? first + step : last - (step - half)];
            double below = underside(c, at.z), z = step < half ? (verge ? below : 0) : (verge ? at.z : below);
            push_bend(&ring, vec3_step(vec3_step(a, way, at.x), UP, z));
        }
        add_local(c, ring.items, ring.count, verge ? c->overhang->verge : c->overhang->gable);
    }
}

static void index_slopes(Closing *c)
{
    each_face (slope, c->overhang->slopes) {
        Rings parts = convex_parts(slope);
        each_item (part, parts)
            seq_push(c->slopes, localized(c, *part));
    }
    Bounds *boxes = NEW_ARRAY(Bounds, c->slopes.count);
    for (int i = 0; i < c->slopes.count; i++)
        boxes[i] = ring_bounds(c->slopes.items[i]);
    c->tree = box_tree_build(boxes, c->slopes.count, false);
}

static void number_edges(Weld *middles, const Mesh *mesh)
{
    each_face (face, mesh)
        each_edge (a, b, face)
            weld_add(middles, vec3_lerp(face->points[a], face->points[b], 0.5));
}

/* Until the end, a part's index is its band's. Two bands stay apart, so that the plan keeps its corners. */
static bool of_one_kind(const Face *a, const Face *b)
{
    return a->tags == b->tags && a->index == b->index;
}

static bool add_if_closed(Mesh *out, Mesh *parts, const Face *plan)
{
    Face floor = face_reversed(plan);
    mesh_add(parts, &floor)->index = -1;
    Solid roof = solid_of(parts, NEAR);
    solid_merge(&roof, of_one_kind);
    if (roof.loose)
        return false;
    Mesh merged = {0};
    solid_mesh(&merged, &roof);
    each_face (face, &merged)
        if (face->index != -1) {
            Face *added = mesh_add(out, face);
            added->index = plan->index, added->siblings = plan->siblings;
        }
    return true;
}

bool add_overhanging(Mesh *out, const Overhang *overhang)
{
    Mesh parts = {0};
    mesh_append(&parts, overhang->slopes);
    number_pieces(&parts, 0);
    const Face *plan = overhang->plan;
    Closing c = {.out = &parts, .overhang = overhang, .frame = face_scope(plan)};
    index_slopes(&c);
    Weld middles = weld_begin(2 * plan->count, EPSILON);
    number_edges(&middles, overhang->eaves);
    int eaves = middles.points.count;

    each_face (band, overhang->bands) {
        poll_host();
        int first = parts.count;
        c.low = c.high = (Rings){0};
        Rings windows = convex_parts(band);
        each_item (part, windows) {
            c.window = localized(&c, *part);
            box_tree_search(&c.tree, bounds_column(ring_bounds(c.window)), clip_slope, &c);
        }
        if (c.high.count == 0) {
            mesh_add(&parts, band)->tags = overhang->soffit;
        } else {
            add_soffits(&c, &c.low);
            add_soffits(&c, &c.high);
        }
        /* A band faces down, so it runs against the eaves and along the plan. */
        each_edge (a, b, band)
            if (weld_add(&middles, vec3_lerp(band->points[a], band->points[b], 0.5)) < eaves)
                add_upright(&c, band->points[b], band->points[a], true);
        int start = band->index, ring = 0;
        while (ring_end(plan, ring) <= start)
            ring++;
        add_upright(&c, plan->points[start],
                    plan->points[start + 1 == ring_end(plan, ring) ? ring_start(plan, ring) : start + 1],
                    false);
        for (int i = first; i < parts.count; i++)
            parts.faces[i].index = band->index;
    }
    return add_if_closed(out, &parts, plan);
}
