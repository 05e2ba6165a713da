#include "modelling/terrain/surface.h"

#include <stdlib.h>

#include "geometry/box_tree.h"
#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "geometry/transform.h"

/* A polygon that is steeper than this has no plan worth standing on. */
#define UPRIGHT 0.01

#define UNCOVERED (100 * EPSILON) /* the width of a strip that facets may leave out along an outline */
#define MOST_IN_VAIN 2000.0       /* square metres of ground that may be fetched and not used */

static Ring facet_ring(const GroundFacet *facet)
{
    return (Ring){facet->corners, 3};
}

static bool is_upright(const Face *face)
{
    return face->form == FORM_POLYGON && fabs(face->normal.z) < UPRIGHT;
}

void facets_add(GroundFacets *facets, const Face *face)
{
    Rings parts = convex_parts(face);
    each_item (part, parts) {
        Ring ring = ring_facing_up(*part);
        for (int i = 2; i < ring.count; i++) {
            GroundFacet facet = {{ring.points[0], ring.points[i - 1], ring.points[i]}};
            if (ring_area(facet_ring(&facet)) > EPSILON * EPSILON)
                seq_push(*facets, facet);
        }
    }
}

static double facet_height(const GroundFacet *facet, Vec3 point)
{
    const Vec3 *c = facet->corners;
    Vec3 normal = vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]));
    return c[0].z - (normal.x * (point.x - c[0].x) + normal.y * (point.y - c[0].y)) / normal.z;
}

static double plan_distance(Vec3 a, Vec3 b)
{
    return vec2_length((Vec2){a.x - b.x, a.y - b.y});
}

Vec3 facet_nearest(const GroundFacet *facet, Vec3 point)
{
    Vec3 best = facet->corners[0];
    bool inside = true;
    for (int i = 0; i < 3; i++) {
        Vec3 a = facet->corners[i], b = facet->corners[(i + 1) % 3];
        Vec2 edge = {b.x - a.x, b.y - a.y}, to = {point.x - a.x, point.y - a.y};
        Vec3 foot = vec3_lerp(a, b, clamped(vec2_dot(edge, to) / vec2_dot(edge, edge), 0, 1));
        inside &= vec2_cross(edge, to) >= 0;
        if (plan_distance(foot, point) < plan_distance(best, point))
            best = foot;
    }
    return inside ? (Vec3){point.x, point.y, facet_height(facet, point)} : best;
}

/* On the facets themselves; where they lie one over another, on the highest. */
static double faceted_height(Surface *surface, Vec3 point)
{
    GroundFacets facets = surface->facets(surface, (Ring){&point, 1});
    double height = -INFINITY;
    each_item (facet, facets) {
        Vec3 nearest = facet_nearest(facet, point);
        if (plan_distance(nearest, point) <= 10 * EPSILON)
            height = greater(height, nearest.z);
    }
    if (isfinite(height))
        return height;
    surface->missed = true;
    return surface->nearest(surface, point);
}

double surface_height(Surface *surface, Vec3 point)
{
    return surface->height ? surface->height(surface, point) : faceted_height(surface, point);
}

static Vec3 on_facet(const GroundFacet *facet, Vec3 point, double offset)
{
    return (Vec3){point.x, point.y, facet_height(facet, point) + offset};
}

/* Convex parts of one polygon, as they are cut along facets. */
typedef struct Cutting {
    const Ring *parts;
    const GroundFacet *facet;
    Rings pieces; /* over that facet */
    double area;  /* theirs, in plan */
} Cutting;

/* Slivers count for their area, but make no piece. */
static bool cut_part(int part, void *data)
{
    Cutting *cutting = data;
    Ring clipped = ring_clip_to(cutting->parts[part], facet_ring(cutting->facet), 0);
    if (clipped.count < 3)
        return false;
    Vec3 *points = NEW_ARRAY(Vec3, clipped.count);
    int count = 0;
    double length = 0;
    for (int i = 0; i < clipped.count; i++) {
        double step = plan_distance(clipped.points[i], clipped.points[(i + 1) % clipped.count]);
        length += step;
        if (step > EPSILON)
            points[count++] = clipped.points[i];
    }
    double area = fabs(ring_area((Ring){points, count}));
    if (count >= 3 && area > length * EPSILON / 4)
        seq_push(cutting->pieces, (Ring){points, count});
    cutting->area += area;
    return false;
}

static void add_pieces(Mesh *out, const Face *parent, Cutting *cutting, double offset)
{
    const Vec3 *c = cutting->facet->corners;
    Vec3 normal = vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]));
    if (cutting->pieces.count > 1 && parent->normal.z > 0 && cutting->area > normal.z / 2 - EPSILON / 100)
        cutting->pieces.items[0] = facet_ring(cutting->facet), cutting->pieces.count = 1;
    rings_join_convex(&cutting->pieces);
    each_item (ring, cutting->pieces) {
        Vec3 *points = NEW_ARRAY(Vec3, ring->count);
        for (int i = 0; i < ring->count; i++)
            points[i] = on_facet(cutting->facet, ring->points[i], offset);
        Face piece = face_piece(parent, points, ring->count);
        face_orient(&piece, vec3_scale(vec3_unit(normal, UP), ring_area(*ring) < 0 ? -1 : 1));
        mesh_add(out, &piece);
    }
}

/* Returns the area in plan that the facets cover of the parts. */
static double cut_along(Mesh *out, const Face *parent, Rings parts, GroundFacets facets, double offset)
{
    Bounds *boxes = NEW_ARRAY(Bounds, parts.count);
    for (int i = 0; i < parts.count; i++)
        boxes[i] = ring_bounds(parts.items[i]);
    BoxTree tree = box_tree_build(boxes, parts.count, false);
    Cutting cutting = {parts.items};
    double covered = 0;
    each_item (facet, facets) {
        poll_host();
        cutting.facet = facet, cutting.pieces.count = 0, cutting.area = 0;
        box_tree_search(&tree, bounds_column(ring_bounds(facet_ring(facet))), cut_part, &cutting);
        add_pieces(out, parent, &cutting, offset);
        covered += cutting.area;
    }
    return covered;
}

/* What the facets leave uncovered takes the nearest ground's heights. */
static void add_overhang(Mesh *out, Surface *surface, const Face *part, int first_piece, double offset)
{
    Mesh covered = mesh_tail(out, first_piece), rest = {0};
    planar_to_faces(&rest,
                    planar_difference(planar_valid(planar_of_face(part, NULL)), planar_cover(&covered, NULL)),
                    NULL, part);
    GroundFacets facets = {0};
    for (int i = 0; i < rest.count; i++) {
        face_orient(&rest.faces[i], UP);
        facets_add(&facets, &rest.faces[i]);
    }
    each_item (facet, facets) {
        for (int i = 0; i < 3; i++)
            facet->corners[i].z = faceted_height(surface, facet->corners[i]) + offset;
        Face piece = face_offshoot(part, facet->corners, 3);
        piece = part->normal.z < 0 ? face_reversed(&piece) : piece;
        mesh_add(out, &piece);
    }
    surface->missed |= facets.count > 0;
}

/* Together, so that pieces over one facet can join; unless the ground around them is mostly empty, or ends.
 */
static bool drape_together(Mesh *out, Surface *surface, const Face *face, Rings parts, double offset)
{
    double area = 0, length = 0;
    each_item (part, parts)
        area += fabs(ring_area(*part)),
            length += face_length(&(Face){.points = part->points, .count = part->count, .rings = 1});
    Ring round = rings_octagon(parts);
    if (ring_area(round) > MOST_IN_VAIN + 4 * area)
        return false;
    bool missed = surface->missed;
    int before = out->count;
    surface->missed = false;
    GroundFacets facets = surface->facets(surface, round);
    bool whole = !surface->missed && area - cut_along(out, face, parts, facets, offset) <= length * UNCOVERED;
    surface->missed = missed;
    out->count = whole ? out->count : before;
    return whole;
}

static void drape_part(Mesh *out, Surface *surface, const Face *face, Ring *ring, double offset)
{
    Face part = face_piece(face, ring->points, ring->count);
    int first_piece = out->count;
    double covered = cut_along(out, face, (Rings){ring, 1, 0}, surface->facets(surface, *ring), offset);
    if (fabs(ring_area(*ring)) - covered > face_length(&part) * UNCOVERED)
        add_overhang(out, surface, &part, first_piece, offset);
}

static void drape_parts(Mesh *out, Surface *surface, const Face *face, Rings parts, double offset, int depth)
{
    enum { MOST_HALVINGS = 8 };
    if (parts.count > 1 && drape_together(out, surface, face, parts, offset))
        return;
    int half = depth < MOST_HALVINGS ? rings_halve(parts) : 0;
    if (half) {
        drape_parts(out, surface, face, (Rings){parts.items, half, 0}, offset, depth + 1);
        drape_parts(out, surface, face, (Rings){parts.items + half, parts.count - half, 0}, offset,
                    depth + 1);
        return;
    }
    each_item (part, parts)
        drape_part(out, surface, face, part, offset);
}

static int by_fraction(const void *a, const void *b)
{
    return (((const Vec2 *)a)->x > ((const Vec2 *)b)->x) - (((const Vec2 *)a)->x < ((const Vec2 *)b)->x);
}

typedef SEQ(Vec3) Path;

/* Appends the points where a segment crosses from facet to facet, and its end. */
static void follow(Path *path, Surface *surface, Vec3 a, Vec3 b, double offset)
{
    SEQ(Vec2) crossings = {0}; /* how far along, and how high */
    GroundFacets facets = surface->facets(surface, (Ring){(Vec3[]){a, b}, 2});
    each_item (facet, facets) {
        double ends[] = {0, 1};
        bool meets = segment_clip_to(a, b, facet_ring(facet), &ends[0], &ends[1]);
        for (int i = 0; meets && i < 2; i++)
            seq_push(crossings, (Vec2){ends[i], facet_height(facet, vec3_lerp(a, b, ends[i]))});
    }
    if (crossings.count)
        qsort(crossings.items, crossings.count, sizeof(Vec2), by_fraction);
    each_item (crossing, crossings) {
        Vec3 point = vec3_lerp(a, b, crossing->x);
        if (plan_distance(point, path->items[path->count - 1]) > 100 * EPSILON &&
            plan_distance(point, b) > 100 * EPSILON)
            seq_push(*path, (Vec3){point.x, point.y, crossing->y + offset});
    }
    seq_push(*path, (Vec3){b.x, b.y, faceted_height(surface, b) + offset});
}

static Face drape_line(Surface *surface, const Face *face, double offset)
{
    Path path = {0};
    const Vec3 *p = face->points;
    seq_push(path, (Vec3){p[0].x, p[0].y, faceted_height(surface, p[0]) + offset});
    for (int i = 1; i < face->count; i++)
        follow(&path, surface, p[i - 1], p[i], offset);
    Face line = face_piece(face, path.items, path.count);
    line.form = FORM_LINE;
    return line;
}

static Face drape_wall(Surface *surface, const Face *face, double offset)
{
    Path path = {0};
    const Vec3 *p = face->points;
    int *ends = NEW_ARRAY(int, face->rings);
    double foot = face_bounds(face).low.z;
    each_edge (a, b, face) {
        Path edge = {0};
        seq_push(edge, (Vec3){p[a].x, p[a].y, faceted_height(surface, p[a]) + offset});
        follow(&edge, surface, p[a], p[b], offset);
        for (int i = 0; i < edge.count - 1; i++) {
            double along = i ? plan_distance(p[a], edge.items[i]) / plan_distance(p[a], p[b]) : 0;
            seq_push(path, vec3_step(edge.items[i], UP, vec3_lerp(p[a], p[b], along).z - foot));
        }
        ends[a_ring] = path.count;
    }
    Face wall = face_piece(face, path.items, path.count);
    wall.rings = face->rings;
    wall.ends = face->ends ? ends : NULL;
    return wall;
}

/* Where a point or instance stands. */
static Vec3 foot_of(const Face *face)
{
    Bounds box = face_bounds(face);
    Vec3 centre = vec3_lerp(box.low, box.high, 0.5);
    return (Vec3){centre.x, centre.y, box.low.z};
}

static Face moved_up(const Face *face, double by)
{
    return face_translated(face, (Vec3){0, 0, by});
}

void drape(Mesh *out, Surface *surface, const Face *face, double offset)
{
    Face draped = *face;
    if (face->form == FORM_POINT || face->form == FORM_INSTANCE) {
        draped = moved_up(face, faceted_height(surface, foot_of(face)) + offset - foot_of(face).z);
    } else if (face->form == FORM_LINE || is_upright(face)) {
        draped = (face->form == FORM_LINE ? drape_line : drape_wall)(surface, face, offset);
    } else {
        if (face->mapping && !face->mapping->overhead) { /* the pieces lie in many planes */
            Mapping *mapping = COPY(Mapping, face->mapping, 1);
            mapping->overhead = true;
            mapping->angle += atan2(face->x.y, face->x.x);
            draped.mapping = mapping;
        }
        drape_parts(out, surface, &draped, convex_parts(&draped), offset, 0);
        return;
    }
    mesh_add(out, &draped);
}

Range surface_range(Surface *surface, const Face *face)
{
    Range range = NO_RANGE;
    if (face->form == FORM_POINT || face->form == FORM_INSTANCE)
        return range_with(range, surface_height(surface, foot_of(face)));
    if (surface->range)
        return surface->range(surface, face);
    Mesh draped = {0};
    Face outline = *face;
    outline.form = is_upright(face) ? FORM_LINE : face->form;
    drape(&draped, surface, &outline, 0);
    Bounds box = mesh_bounds(&draped);
    return draped.count ? (Range){box.low.z, box.high.z}
                        : range_with(range, surface_height(surface, face->points[0]));
}

static Face with_points(const Face *face, const Vec3 *points)
{
    Face moved = *face;
    moved.points = points;
    if (face->corners)
        face_edit_corners(&moved)->normals = NULL;
    if (face->form == FORM_POLYGON)
        face_orient(&moved, (Vec3){0, 0, face->normal.z < 0 ? -1 : 1});
    return moved;
}

Face place_level(Surface *surface, const Face *face)
{
    double level = surface_range(surface, face).low;
    if (is_upright(face) || face->form == FORM_INSTANCE)
        return moved_up(face, level - face_bounds(face).low.z);
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = level;
    return with_points(face, points);
}

Face place_points(Surface *surface, const Face *face)
{
    if (face->form == FORM_INSTANCE)
        return place_level(surface, face);
    Vec3 *points = COPY(Vec3, face->points, face->count);
    double foot = face_bounds(face).low.z;
    for (int i = 0; i < face->count; i++)
        points[i].z = surface_height(surface, points[i]) + (is_upright(face) ? points[i].z - foot : 0);
    Face placed = with_points(face, points);
    Vec3 normal = vec3_unit(face_area_vector(&placed), face->normal);
    if (is_upright(face) || face_is_flat(&placed, normal))
        face_orient(&placed, normal);
    return placed;
}
