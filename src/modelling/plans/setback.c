#include "modelling/plans/setback.h"

#include "geometry/bearing.h"
#include "geometry/planar/band.h"
#include "geometry/measure.h"
#include "modelling/faces/primitive.h"
#include "geometry/segment.h"
#include "geometry/planar/tidy.h"

enum { SMALL_RING = 24 };

Parting parting_for(const Face *face, const char *rule, const char *inside, const char *border)
{
    if (face->form != FORM_POLYGON)
        refuse(FAULT_VALUE, "it works on polygons only");
    Tagger tagger = TAGGER(face->tags, rule, inside, border);
    return (Parting){tagger_give(&tagger, inside), tagger_give(&tagger, border)};
}

double *depths_by_side(const Face *face, const double depths[4])
{
    double *result = NEW_ARRAY(double, face->count);
    each_edge (a, b, face)
        result[a] = depths[side_of_edge(face, vec3_sub(face->points[b], face->points[a]))];
    return result;
}

static void add_part(Mesh *out, const Planar *region, const Scope *scope, const Face *face, const Tag *tags)
{
    Face parent = *face;
    parent.tags = tags;
    add_tidied(out, region, scope, &parent);
}

static double distance_between(Vec2 a, Vec2 b, Vec2 c, Vec2 d)
{
    if (vec2_turn(a, b, c) * vec2_turn(a, b, d) < 0 && vec2_turn(c, d, a) * vec2_turn(c, d, b) < 0)
        return 0;
    return lesser(lesser(vec2_distance_to_segment(a, c, d), vec2_distance_to_segment(b, c, d)),
                  lesser(vec2_distance_to_segment(c, a, b), vec2_distance_to_segment(d, a, b)));
}

/* Most outlines are small, and their edges move in without vanishing or meeting. NULL for the others. */
static const Vec2 *plain_inset(const Face *face, const Vec2 *flat, const Flank *flanks)
{
    if (face->rings > 1 || face->count > SMALL_RING)
        return NULL;
    Vec2 *inset = NEW_ARRAY(Vec2, face->count);
    each_edge (a, b, face) {
        bool stays = flanks[a].depth == 0, band_ends = stays != (flanks[b].depth == 0);
        if ((!stays && flanks[a].depth < 10 * EPSILON) ||
            (band_ends && vec2_cross(flanks[a].along, flanks[b].along) < 0) ||
            !band_mitre(flanks[a], flanks[b], MITRE_LIMIT, &inset[b]))
            return NULL;
        inset[b] = vec2_add(inset[b], flat[b]);
    }
    for (int a = 0, n = face->count; a < n; a++) {
        int b = (a + 1) % n;
        if (vec2_dot(vec2_sub(inset[b], inset[a]), flanks[a].along) < 10 * EPSILON)
            return NULL;
        for (int c = 0; c < n; c++) {
            int d = (c + 1) % n;
            if (distance_between(inset[a], inset[b], flat[c], flat[d]) < flanks[c].depth - EPSILON ||
                (c > b && d != a && b > 0 &&
                 distance_between(inset[a], inset[b], inset[c], inset[d]) < 10 * EPSILON))
                return NULL;
        }
    }
    return inset;
}

Face piece_of_figure(const Face *face, const Scope *scope, const Vec2 *figure, int count)
{
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = scope_to_world(scope, (Vec3){figure[i].x, figure[i].y, 0});
    return face_piece(face, points, count);
}

/* For a polygon that lies strictly inside another. Each has one ring. */
static void add_island(Mesh *out, const Face *outer, const Face *inner, Parting parting)
{
    int count = outer->count + inner->count;
    Vec3 *both = NEW_ARRAY(Vec3, count);
    memcpy(both, outer->points, outer->count * sizeof(Vec3));
    for (int i = 0; i < inner->count; i++)
        both[count - 1 - i] = inner->points[i];
    Face border = face_piece(outer, both, count);
    border.ends = COPY(int, ((int[]){outer->count, count}), 2);
    border.rings = 2;
    mesh_add(out, inner)->tags = parting.inside;
    mesh_add(out, &border)->tags = parting.border;
}

/* `inner` has a point for each of the face's. Where some edges stay, each run of the others has a border. */
static void add_inset(Mesh *out, const Face *face, const Face *inner, const double *depths, Parting parting)
{
    int n = face->count, stays = 0;
    while (stays < n && depths[stays] > 0)
        stays++;
    if (stays == n) {
        add_island(out, face, inner, parting);
        return;
    }
    mesh_add(out, inner)->tags = parting.inside;
    for (int first = stays + 1, edges = 0; first < stays + n; first += edges + 1) {
        for (edges = 0; depths[(first + edges) % n] > 0;)
            edges++;
        if (edges == 0)
            continue;
        int count = 2 * edges + 2;
        Vec3 *points = NEW_ARRAY(Vec3, count);
        for (int i = 0; i <= edges; i++) {
            points[i] = face->points[(first + i) % n];
            points[count - 1 - i] = inner->points[(first + i) % n];
        }
        Face wing = face_piece(face, points, count);
        mesh_add(out, &wing)->tags = parting.border;
    }
}

void setback(Mesh *out, const Face *face, const double *depths, Parting parting)
{
    Scope scope = face_scope(face);
    double deepest = 0, shallowest = INFINITY;
    for (int i = 0; i < face->count; i++) {
        if (depths[i] < 0 || depths[i] > MAX_COORDINATE)
            refuse(FAULT_VALUE, "a distance must be from 0 to %g m", MAX_COORDINATE);
        deepest = greater(deepest, depths[i]), shallowest = lesser(shallowest, depths[i]);
    }
    if (deepest < EPSILON || 2 * shallowest >= lesser(scope.size.x, scope.size.y)) {
        mesh_add(out, face)->tags = deepest < EPSILON ? parting.inside : parting.border;
        return;
    }
    const Vec2 *flat = face_flat_points(face, &scope);
    const Flank *flanks = band_flanks(face, flat, depths);
    const Vec2 *inset = scope.size.z < EPSILON ? plain_inset(face, flat, flanks) : NULL;
    if (inset) {
        Face inner = piece_of_figure(face, &scope, inset, face->count);
        add_inset(out, face, &inner, depths, parting);
        return;
    }
    const Planar *whole = planar_valid(planar_of_face(face, &scope)),
                 *band = band_of_edges(face, flat, flanks);
    int before = out->count;
    add_part(out, planar_difference(whole, band), &scope, face, parting.inside);
    if (out->count == before)
        mesh_add(out, face)->tags = parting.border;
    else
        add_part(out, planar_intersection(whole, band), &scope, face, parting.border);
}

static const double *even_depths(const Face *face, double depth)
{
    return depths_by_side(face, (double[]){depth, depth, depth, depth});
}

static double area_left(const Face *face, double depth)
{
    static const Tag inside;
    ArenaMark mark = arena_mark(current_arena);
    Mesh parts = {0};
    double area = 0;
    setback(&parts, face, even_depths(face, depth), (Parting){&inside, NULL});
    each_face (part, &parts)
        area += part->tags ? face_area(part) : 0;
    arena_release(current_arena, mark);
    return area;
}

void setback_to_area(Mesh *out, const Face *face, double area, Parting parting)
{
    if (area < 0)
        refuse(FAULT_VALUE, "the area must not be negative");
    /* Secants on the area's root, which falls nearly evenly; halving where they stray or stall. */
    double left = face_area(face), low = 0, high = sqrt(left), depth = 0;
    double slope = -face_length(face) / (2 * high);
    area = lesser(area, left);
    for (int step = 0; step < 60 && fabs(left - area) > EPSILON / 10; step++) {
        double next = area > 0 ? depth + (sqrt(area) - sqrt(left)) / slope : high;
        if (area > 0 && !(next > low && next < high && step < 20))
            next = (low + high) / 2;
        double then = area_left(face, next);
        slope = (sqrt(then) - sqrt(left)) / (next - depth);
        depth = next, left = then;
        *(left > area ? &low : &high) = depth;
        if (high - low < EPSILON / 1000)
            break;
    }
    setback(out, face, even_depths(face, depth), parting);
}

void offset(Mesh *out, const Face *face, double distance, Parting parting)
{
    const double *depths = even_depths(face, fabs(distance));
    if (distance < EPSILON || distance > MAX_COORDINATE) {
        setback(out, face, depths, parting);
        return;
    }
    Scope scope = face_scope(face);
    Face back = face_reversed(face);
    const Vec2 *flat = face_flat_points(&back, &scope);
    const Flank *flanks = band_flanks(&back, flat, depths);
    const Vec2 *outset = scope.size.z < EPSILON ? plain_inset(&back, flat, flanks) : NULL;
    if (outset) {
        Face from_behind = piece_of_figure(&back, &scope, outset, face->count),
             outer = face_reversed(&from_behind);
        outer = face_piece(face, outer.points, outer.count);
        add_island(out, &outer, face, parting);
        return;
    }
    const Planar *band = band_of_edges(&back, flat, flanks);
    mesh_add(out, face)->tags = parting.inside;
    add_part(out, planar_difference(band, planar_valid(planar_of_face(face, &scope))), &scope, face,
             parting.border);
}

static bool holds_figure(const Face *face, const Scope *scope, const Vec2 *figure, int count)
{
    if (face->count > SMALL_RING || scope->size.z > EPSILON || !face_is_convex(face))
        return false;
    const Vec2 *flat = face_flat_points(face, scope);
    each_edge (a, b, face)
        for (int i = 0; i < count; i++)
            if (vec2_turn(flat[a], flat[b], figure[i]) <=
                10 * EPSILON * vec2_length(vec2_sub(flat[b], flat[a])))
                return false;
    return true;
}

void part_by_figure(Mesh *out, const Face *face, const Scope *scope, const Vec2 *figure, int count,
                    Parting parting)
{
    if (holds_figure(face, scope, figure, count)) {
        Face inner = piece_of_figure(face, scope, figure, count);
        add_island(out, face, &inner, parting);
        return;
    }
    /* A hair larger, so that a side which lies along an edge is not left just short of it by rounding. */
    Vec2 centre = {0};
    for (int i = 0; i < count; i++)
        centre = vec2_add(centre, vec2_scale(figure[i], 1.0 / count));
    Vec3 *points = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        points[i] = (Vec3){figure[i].x + copysign(1e-8, figure[i].x - centre.x),
                           figure[i].y + copysign(1e-8, figure[i].y - centre.y), NAN};
    const Planar *window =
        planar_valid(planar_of_face(&(Face){.points = points, .count = count, .rings = 1}, NULL));
    const Planar *whole = planar_valid(planar_of_face(face, scope));
    add_part(out, planar_intersection(whole, window), scope, face, parting.inside);
    add_part(out, planar_difference(whole, window), scope, face, parting.border);
}

void cut_out(Mesh *out, const Face *face, int64_t sides, Vec2 size, Parting parting)
{
    if (sides < 3 || sides > MAX_SIDES)
        refuse(FAULT_VALUE, "there must be from 3 to %d sides", MAX_SIDES);
    if (lesser(size.x, size.y) < 10 * EPSILON || greater(size.x, size.y) > MAX_COORDINATE)
        refuse(FAULT_VALUE, "the width and height must be above 0, and at most %g m", MAX_COORDINATE);
    Scope scope = face_scope(face);
    Vec3 centre = scope_to_local(&scope, face_centre(face));
    Vec2 *figure = NEW_ARRAY(Vec2, sides);
    Bounds box = NO_BOUNDS;
    for (int i = 0; i < sides; i++) {
        double angle = M_PI * (2 * i - 1) / (double)sides;
        figure[i] = (Vec2){sin(angle), -cos(angle)};
        box = bounds_with(box, (Vec3){figure[i].x, figure[i].y, 0});
    }
    for (int i = 0; i < sides; i++)
        figure[i] = (Vec2){centre.x + size.x * ((figure[i].x - box.low.x) / (box.high.x - box.low.x) - 0.5),
                           centre.y + size.y * ((figure[i].y - box.low.y) / (box.high.y - box.low.y) - 0.5)};
    part_by_figure(out, face, &scope, figure, (int)sides, parting);
}
