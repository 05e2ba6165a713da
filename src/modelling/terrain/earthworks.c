#include "modelling/terrain/earthworks.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "geometry/segment.h"
#include "modelling/terrain/creases.h"

#define REACH (2.5 * SLOPE_WIDTH) /* from a bed to its farthest crease */
#define LEVEL_CELL 64.0           /* the facets of land that has no table */
#define SLIGHT 0.2                /* a bed that is this near to the ground needs no slope of its own */
#define LONGEST_MITRE 1.5
#define ON_EDGE 0.001
#define SAME_END 0.02
enum { CACHE_BYTES = 48 << 20 };

static Vec2 plan(Vec3 point)
{
    return (Vec2){point.x, point.y};
}

static Vec3 heading(Vec3 from, Vec3 to)
{
    return vec3_unit((Vec3){to.x - from.x, to.y - from.y, 0}, EAST);
}

void add_beds(Mesh *out, const Face *line, double width)
{
    const Vec3 *p = line->points;
    for (int i = 0; i + 1 < line->count; i++) {
        if (vec2_length(vec2_sub(plan(p[i + 1]), plan(p[i]))) < ON_EDGE)
            continue;
        Vec3 *corners = NEW_ARRAY(Vec3, 4), right = vec3_cross(heading(p[i], p[i + 1]), UP);
        for (int end = 0; end < 2; end++) {
            int other = end ? i + 1 : i - 1;
            Vec3 aside = right;
            if (other >= 0 && other + 1 < line->count) {
                Vec3 half =
                    vec3_unit(vec3_add(right, vec3_cross(heading(p[other], p[other + 1]), UP)), right);
                if (vec3_dot(half, right) * LONGEST_MITRE > 1)
                    aside = vec3_scale(half, 1 / vec3_dot(half, right));
            }
            corners[end] = vec3_step(p[i + end], aside, width / 2);
            corners[3 - end] = vec3_step(p[i + end], aside, -width / 2);
        }
        Face bed = face_piece(line, corners, 4);
        bed.normal = UP;
        mesh_add(out, &bed);
    }
}

typedef struct Bed {
    Vec3 corners[4];
    int goes_on[2]; /* at its start and its end, as far as it matters to the facet at hand */

    Vec3 ends[2]; /* the rest follows from the corners */
    Vec2 way;     /* of length 1 */
    double length, half;
} Bed;

typedef SEQ(Bed) Beds;

static bool is_bed(const Face *face)
{
    return face->form == FORM_POLYGON && face->count == 4;
}

static bool note_bed(const Other *other, void *data)
{
    const Vec3 *p = other->face->points;
    if (!is_bed(other->face))
        return false;
    Bed bed = {{p[0], p[1], p[2], p[3]}, .ends = {vec3_lerp(p[0], p[3], 0.5), vec3_lerp(p[1], p[2], 0.5)}};
    Vec2 way = vec2_sub(plan(bed.ends[1]), plan(bed.ends[0]));
    bed.length = greater(vec2_length(way), EPSILON);
    bed.way = vec2_scale(way, 1 / bed.length);
    bed.half = fabs(vec2_cross(vec2_sub(plan(p[0]), plan(bed.ends[0])), bed.way));
    seq_push(*(Beds *)data, bed);
    return false;
}

static int by_corners(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(Bed, goes_on)); /* any order will do that is repeatable */
}

static Beds beds_near(const Earthworks *works, Bounds box, double reach)
{
    Beds beds = {0};
    others_search(works->beds, bounds_column(bounds_grown(box, reach)), note_bed, &beds);
    if (beds.count > 1)
        qsort(beds.items, beds.count, sizeof(Bed), by_corners);
    return beds;
}

/* How far a point lies outside a bed, or less than 0 inside its sides; and in y, the bed's height there. */
static Vec2 bed_reading(const Bed *bed, Vec2 point)
{
    Vec2 to = vec2_sub(point, plan(bed->ends[0]));
    double beyond = fabs(vec2_cross(to, bed->way)) - bed->half, along = vec2_dot(to, bed->way);
    if (beyond >= SLOPE_WIDTH ||
        fabs(along - bed->length / 2) >= bed->length / 2 + LONGEST_MITRE * bed->half + SLOPE_WIDTH)
        return (Vec2){SLOPE_WIDTH, 0};
    const Vec3 *c = bed->corners;
    for (int i = 1; i < 4; i += 2) {
        Vec2 a = plan(c[i]), b = plan(c[(i + 1) % 4]);
        if (vec2_turn(a, b, point) < -ON_EDGE * 2 * bed->half)
            beyond = greater(beyond, vec2_distance_to_segment(point, a, b));
    }
    return (Vec2){beyond, vec3_lerp(bed->ends[0], bed->ends[1], clamped(along / bed->length, 0, 1)).z};
}

/* The bed that a point lies deepest in sets its height. Those that come close share in that. */
static double height_among(Vec3 natural, const void *data)
{
    const Beds *beds = data;
    ArenaMark mark = arena_mark(current_arena);
    Vec2 *readings = NEW_ARRAY(Vec2, beds->count);
    double nearest = SLOPE_WIDTH, sum = 0, weights = 0;
    for (int i = 0; i < beds->count; i++) {
        readings[i] = bed_reading(&beds->items[i], plan(natural));
        nearest = lesser(nearest, readings[i].x);
    }
    for (int i = 0; i < beds->count; i++) {
        if (readings[i].x >= SLOPE_WIDTH)
            continue;
        double weight = greater(1 - (readings[i].x - nearest) / (0.5 + greater(nearest, 0)), 0) *
                        clamped(1 - readings[i].x / SLOPE_WIDTH, 0, 1);
        sum += weight * readings[i].y, weights += weight;
    }
    arena_release(current_arena, mark);
    return weights > 0 ? natural.z + (sum / weights - natural.z) * lesser(1 - nearest / SLOPE_WIDTH, 1)
                       : natural.z;
}

static Vec3 on_ground(const Earthworks *works, Vec3 point)
{
    return (Vec3){point.x, point.y, works->ground ? surface_height(works->ground, point) : 0};
}

static bool two_end_at(const Beds *beds, Vec3 at)
{
    int ends = 0;
    each_item (bed, *beds)
        for (int i = 0; i < 2; i++)
            ends += fabs(bed->ends[i].x - at.x) < SAME_END && vec3_distance(bed->ends[i], at) < SAME_END;
    return ends > 1;
}

/* A free end has a slope round it. What goes on from there may lie beyond the beds that reach the facet. */
static void find_free_ends(const Earthworks *works, Beds *beds, Bounds facet)
{
    each_item (bed, *beds)
        for (int end = 0; end < 2; end++) {
            Vec3 at = bed->ends[end];
            bed->goes_on[end] =
                bounds_plan_gap(facet, at) > bed->half + SLOPE_WIDTH + SAME_END || two_end_at(beds, at);
            if (!bed->goes_on[end]) {
                Beds there = beds_near(works, (Bounds){at, at}, SAME_END);
                bed->goes_on[end] = two_end_at(&there, at);
            }
        }
}

/* A bed's outline, and the foot of each slope that is worth having. */
static void add_creases(Creases *creases, const Earthworks *works, const Bed *bed)
{
    const Vec3 *c = bed->corners;
    Vec3 feet[4], forward = heading(bed->ends[0], bed->ends[1]);
    bool sloped[4];
    for (int i = 0; i < 4; i++) {
        Vec3 out = heading(c[3 - i], c[i]);
        double slant = greater(fabs(vec3_cross(out, forward).z), 1 / LONGEST_MITRE);
        feet[i] = vec3_step(c[i], out, SLOPE_WIDTH / slant);
        sloped[i] = fabs(on_ground(works, c[i]).z - c[i].z) > SLIGHT;
        seq_push(*creases, (Crease){c[i], c[(i + 1) % 4]});
    }
    for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4;
        if (!sloped[i] && !sloped[next])
            continue;
        if (i % 2 == 0) {
            seq_push(*creases, (Crease){feet[i], feet[next]});
        } else if (!bed->goes_on[i == 1]) {
            Vec3 on = vec3_scale(forward, i == 1 ? SLOPE_WIDTH : -SLOPE_WIDTH);
            Vec3 rim[] = {feet[i], vec3_add(c[i], on), vec3_add(c[next], on), feet[next]};
            for (int j = 0; j < 3; j++)
                seq_push(*creases, (Crease){rim[j], rim[j + 1]});
        }
    }
}

static bool lie_at(const Beds *beds, const GroundFacet *facet)
{
    bool level = facet->corners[0].z == facet->corners[1].z && facet->corners[0].z == facet->corners[2].z;
    each_item (bed, *beds)
        level &= fabs(bed->corners[0].z - facet->corners[0].z) < EPSILON &&
                 fabs(bed->corners[1].z - facet->corners[0].z) < EPSILON;
    return level;
}

/* What is known of the beds near a facet without reading them. */
typedef struct Survey {
    uint64_t hash; /* the same in any order */
    double widest; /* the square of an end's length */
    int count;
} Survey;

static bool survey_bed(const Other *other, void *data)
{
    Survey *survey = data;
    const Vec3 *p = other->face->points;
    if (is_bed(other->face)) {
        Vec2 end = vec2_sub(plan(p[3]), plan(p[0]));
        survey->hash += mix_bytes(0, p, 4 * sizeof *p);
        survey->widest = greater(survey->widest, vec2_dot(end, end));
        survey->count++;
    }
    return false;
}

/* Of all the beds that decide how a facet is cut: those that reach it, and those that go on from them. */
static Survey survey_near(const Earthworks *works, Bounds facet)
{
    Survey survey = {0}, wider = {0};
    others_search(works->beds, bounds_column(bounds_grown(facet, REACH)), survey_bed, &survey);
    double reach = sqrt(survey.widest) / 2 + SLOPE_WIDTH + 2 * SAME_END;
    if (reach > REACH)
        others_search(works->beds, bounds_column(bounds_grown(facet, reach)), survey_bed, &wider);
    survey.hash = mix(survey.hash, wider.hash);
    return survey;
}

static GroundFacets cut_facet(const Earthworks *works, const GroundFacet *facet, Bounds box)
{
    GroundFacets cut = {0};
    Beds beds = beds_near(works, box, REACH);
    if (lie_at(&beds, facet)) {
        seq_push(cut, *facet);
        return cut;
    }
    find_free_ends(works, &beds, box);
    Creases creases = {0};
    each_item (bed, beds)
        add_creases(&creases, works, bed);
    facet_crease(&cut, facet, &creases, height_among, &beds);
    return cut;
}

/* Good until the next call. */
static GroundFacets pieces_of(Earthworks *works, GroundFacet *facet)
{
    Bounds box = ring_bounds((Ring){facet->corners, 3});
    Survey survey = survey_near(works, box);
    if (survey.count == 0)
        return (GroundFacets){facet, 1, 0};
    CutFacets *known = works->known;
    char key[24];
    snprintf(key, sizeof key, "%llx", (unsigned long long)mix_bytes(survey.hash, facet, sizeof *facet));
    const GroundFacets *found = dictionary_get(&known->by_content, key);
    if (found)
        return *found;
    ArenaMark mark = arena_mark(current_arena);
    GroundFacets cut = cut_facet(works, facet, box);
    if (known->arena->held > CACHE_BYTES) {
        arena_reset(known->arena);
        known->by_content = (Dictionary){0};
    }
    Arena *outer = arena_switch(known->arena);
    cut = (GroundFacets){COPY(GroundFacet, cut.items, cut.count), cut.count, 0};
    dictionary_set(&known->by_content, COPY(char, key, sizeof key), COPY(GroundFacets, &cut, 1));
    arena_switch(outer);
    arena_release(current_arena, mark);
    return cut;
}

static GroundFacets level_facets(Bounds box)
{
    GroundFacets facets = {0};
    for (int64_t row = (int64_t)floor(box.low.y / LEVEL_CELL); (double)row * LEVEL_CELL <= box.high.y; row++)
        for (int64_t column = (int64_t)floor(box.low.x / LEVEL_CELL);
             (double)column * LEVEL_CELL <= box.high.x; column++) {
            Vec3 c[4];
            for (int i = 0; i < 4; i++)
                c[i] =
                    (Vec3){(double)(column + (i & 1)) * LEVEL_CELL, (double)(row + (i >> 1)) * LEVEL_CELL, 0};
            seq_push(facets, (GroundFacet){{c[0], c[1], c[3]}});
            seq_push(facets, (GroundFacet){{c[0], c[3], c[2]}});
        }
    return facets;
}

/* Whether a convex ring lies wholly beyond one side of a facet. */
static bool lies_apart(const GroundFacet *facet, Ring ring)
{
    for (int side = 0; side < 3; side++) {
        Vec2 a = plan(facet->corners[side]), b = plan(facet->corners[(side + 1) % 3]);
        int beyond = 0;
        while (beyond < ring.count && vec2_turn(a, b, plan(ring.points[beyond])) < -ON_EDGE)
            beyond++;
        if (beyond == ring.count)
            return true;
    }
    return false;
}

static bool reaches(const GroundFacet *facet, Bounds box)
{
    const Vec3 *c = facet->corners;
    return greater(c[0].x, greater(c[1].x, c[2].x)) >= box.low.x &&
           lesser(c[0].x, lesser(c[1].x, c[2].x)) <= box.high.x &&
           greater(c[0].y, greater(c[1].y, c[2].y)) >= box.low.y &&
           lesser(c[0].y, lesser(c[1].y, c[2].y)) <= box.high.y;
}

static GroundFacets shaped_facets(Surface *surface, Ring over)
{
    Earthworks *works = (Earthworks *)surface;
    Bounds box = bounds_column(bounds_grown(ring_bounds(over), ON_EDGE));
    GroundFacets natural = works->ground ? works->ground->facets(works->ground, over) : level_facets(box),
                 facets = {0};
    surface_inherit_miss(surface, works->ground);
    each_item (facet, natural) {
        poll_host();
        if (lies_apart(facet, over))
            continue;
        GroundFacets pieces = pieces_of(works, facet);
        each_item (piece, pieces)
            if (reaches(piece, box) && !lies_apart(piece, over))
                seq_push(facets, *piece);
    }
    if (works->ground)
        works->ground->missed = false; /* beds that only pass by may have looked beyond it */
    return facets;
}

static double height_with(Earthworks *works, const Beds *beds, Vec3 point)
{
    double height = height_among(on_ground(works, point), beds);
    surface_inherit_miss(&works->surface, works->ground);
    return height;
}

static double shaped_height(Surface *surface, Vec3 point)
{
    Beds beds = beds_near((Earthworks *)surface, (Bounds){point, point}, SLOPE_WIDTH);
    return height_with((Earthworks *)surface, &beds, point);
}

/* Near a bed, the outline is sampled. Cutting the ground for each building would cost far more. */
static Range shaped_range(Surface *surface, const Face *face)
{
    Earthworks *works = (Earthworks *)surface;
    Beds beds = beds_near(works, face_bounds(face), SLOPE_WIDTH);
    if (beds.count == 0 && works->ground) {
        Range range = surface_range(works->ground, face);
        surface_inherit_miss(surface, works->ground);
        return range;
    }
    Range range = range_with(NO_RANGE, height_with(works, &beds, face->points[face->count - 1]));
    each_edge (a, b, face) {
        poll_host();
        Vec3 from = face->points[a], to = face->points[b];
        int steps = (int)lesser(ceil(vec2_length(vec2_sub(plan(to), plan(from))) / (SLOPE_WIDTH / 2)), 1000);
        for (int i = 0; i < steps && beds.count && (face->form == FORM_POLYGON || a < b); i++)
            range = range_with(range, height_with(works, &beds, vec3_lerp(from, to, (double)i / steps)));
    }
    return range;
}

Earthworks earthworks_of(Surface *ground, const Others *beds, CutFacets *known)
{
    return (Earthworks){
        {.facets = shaped_facets, .nearest = shaped_height, .height = shaped_height, .range = shaped_range},
        ground,
        beds,
        known};
}

static bool is_off_level(const Other *other, void *data)
{
    return is_bed(other->face) &&
           greater(fabs(other->face->points[0].z), fabs(other->face->points[1].z)) >= EPSILON;
}

bool earthworks_are_level(const Earthworks *works, Bounds box)
{
    return !works->ground &&
           !others_search(works->beds, bounds_column(bounds_grown(box, REACH)), is_off_level, NULL);
}

bool surface_is_earthworks(const Surface *surface)
{
    return surface->facets == shaped_facets;
}
