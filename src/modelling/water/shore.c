#include "modelling/water/shore.h"

#include "geometry/raster_cover.h"
#include "geometry/segment.h"

#define SAMPLE 4.0       /* metres between the heights that are taken along a bank */
#define SHORE_PIECE 50.0 /* metres */
#define COARSE 8.0       /* a finer raster shows its quays and cliffs as they are */
#define QUAY 1.0         /* its height over the shore's line */
#define FAR_OUT 800.0    /* how far from its shore a sea bed is known for one */
#define NEAR 60.0        /* and a lake's */

static int steps_between(Vec3 a, Vec3 b, double step)
{
    return (int)clamped(ceil(vec3_distance(a, b) / step), 1, 10000);
}

double bank_level(Surface *ground, const Face *face)
{
    SEQ(float) heights = {0};
    each_edge (a, b, face) {
        poll_host();
        int steps = steps_between(face->points[a], face->points[b], SAMPLE);
        for (int i = 0; i < steps; i++) {
            ground->missed = false;
            double height =
                surface_height(ground, vec3_lerp(face->points[a], face->points[b], (double)i / steps));
            if (!ground->missed)
                seq_push(heights, (float)height);
        }
    }
    if (heights.count == 0)
        return NAN;
    /* Tukey's fence, which keeps all of an even slope. */
    double low = percentile_of(heights.items, heights.count, 25),
           high = percentile_of(heights.items, heights.count, 75);
    double level = low, fence = low - 1.5 * (high - low) - 0.1;
    each_item (height, heights)
        level = *height >= fence ? lesser(level, *height) : level;
    return level;
}

static double lowest_off(Surface *ground, Vec3 point, Vec3 out)
{
    double lowest = INFINITY;
    for (int i = 0; i < 4; i++)
        lowest = lesser(lowest, surface_height(ground, vec3_step(point, out, 20.0 * i)));
    return lowest;
}

void add_shores(Mesh *out, const Face *face, Surface *ground, double level)
{
    each_edge (a, b, face) {
        poll_host();
        Vec3 from = face->points[b], to = face->points[a];
        Vec3 right = vec3_unit(vec3_cross(vec3_sub(to, from), UP), EAST);
        int steps = steps_between(from, to, SHORE_PIECE);
        for (int i = 0; i < steps; i++) {
            Vec3 *ends = NEW_ARRAY(Vec3, 2);
            for (int end = 0; end < 2; end++) {
                ends[end] = vec3_lerp(from, to, (double)(i + end) / steps);
                ends[end].z = !isnan(level) ? level : ground ? lowest_off(ground, ends[end], right) : 0;
            }
            Face line = face_piece(face, ends, 2);
            line.form = FORM_LINE;
            mesh_add(out, &line);
        }
    }
}

typedef struct Nearest {
    Vec2 point;
    double distance, aside, level;
} Nearest;

/* At a corner, the edge that is surer of the side counts. */
static bool note_shore(const Other *other, void *data)
{
    Nearest *nearest = data;
    const Vec3 *p = other->face->points;
    for (int i = 1; other->face->form == FORM_LINE && i < other->face->count; i++) {
        Vec2 a = {p[i - 1].x, p[i - 1].y}, b = {p[i].x, p[i].y}, way = vec2_sub(b, a),
             to = vec2_sub(nearest->point, a);
        double length = vec2_length(way), distance = rounded(vec2_distance_to_segment(nearest->point, a, b));
        if (length < EPSILON || distance > nearest->distance)
            continue;
        double aside = rounded(vec2_cross(to, way) / length);
        double level = vec3_lerp(p[i - 1], p[i], clamped(vec2_dot(to, way) / (length * length), 0, 1)).z;
        bool surer = fabs(aside) != fabs(nearest->aside) ? fabs(aside) > fabs(nearest->aside)
                     : aside != nearest->aside           ? aside > 0
                                                         : level < nearest->level;
        if (distance < nearest->distance || surer)
            *nearest = (Nearest){nearest->point, distance, aside, level};
    }
    return false;
}

static double cell_near(Waterside *side, Vec3 point)
{
    if (isnan(side->cell)) {
        Raster frame = side->ground->lattice ? side->ground->lattice(side->ground, point).frame : (Raster){0};
        side->cell = rint(sqrt(fabs(vec2_cross(frame.across, frame.down))) * 2) / 2;
    }
    return side->cell;
}

static double reach_near(Waterside *side, Vec3 point)
{
    return greater(3 * cell_near(side, point), NEAR);
}

/* Of a corner of the ground's facets. */
static double eased(Waterside *side, Vec3 point)
{
    double cell = cell_near(side, point), reach = reach_near(side, point);
    Nearest nearest = {{point.x, point.y}, reach, 0, NAN};
    for (int turn = 0; isnan(nearest.level) && turn < (point.z < 0 ? 2 : 1); turn++) {
        nearest.distance = turn ? greater(FAR_OUT, reach) : reach;
        others_search(side->shores, bounds_column(bounds_grown((Bounds){point, point}, nearest.distance)),
                      note_shore, &nearest);
    }
    if (isnan(nearest.level))
        return point.z;
    if (point.z < nearest.level)
        return nearest.aside > 0 || nearest.distance < 1.5 * cell + 1 ? nearest.level : point.z;
    if (cell < COARSE)
        return point.z;
    double excess = clamped(point.z - nearest.level - QUAY, 0, cell);
    return point.z - excess * clamped((3 - nearest.distance / cell) / 2, 0, 1);
}

static bool any_other(const Other *other, void *data)
{
    return true;
}

/* Whether the ground is as it was within a box, where it is no lower than `low`. */
static bool is_inland(Waterside *side, Bounds box, double low)
{
    double reach = (low < 0 ? FAR_OUT : reach_near(side, box.low)) + 1.5 * cell_near(side, box.low);
    return !others_search(side->shores, bounds_column(bounds_grown(box, reach)), any_other, NULL);
}

static GroundFacets waterside_facets(Surface *surface, Ring over)
{
    Waterside *side = (Waterside *)surface;
    GroundFacets facets = side->ground->facets(side->ground, over);
    surface_inherit_miss(surface, side->ground);
    Bounds box = NO_BOUNDS;
    each_item (facet, facets)
        box = bounds_join(box, ring_bounds((Ring){facet->corners, 3}));
    if (facets.count == 0 || is_inland(side, box, box.low.z))
        return facets;
    each_item (facet, facets)
        for (int i = 0; i < 3; i++)
            facet->corners[i].z = eased(side, facet->corners[i]);
    return facets;
}

static double waterside_height(Surface *surface, Vec3 point)
{
    Waterside *side = (Waterside *)surface;
    double height = surface_height(side->ground, point);
    surface_inherit_miss(surface, side->ground);
    if (is_inland(side, (Bounds){point, point}, height))
        return height;
    GroundFacets facets = side->ground->facets(side->ground, (Ring){&point, 1});
    each_item (facet, facets) {
        Vec3 before = facet_nearest(facet, point);
        if (hypot(before.x - point.x, before.y - point.y) > 10 * EPSILON)
            continue;
        for (int i = 0; i < 3; i++)
            facet->corners[i].z = eased(side, facet->corners[i]);
        return height + facet_nearest(facet, point).z - before.z;
    }
    return height;
}

static Range waterside_range(Surface *surface, const Face *face)
{
    Waterside *side = (Waterside *)surface;
    Range range = surface_range(side->ground, face);
    surface_inherit_miss(surface, side->ground);
    if (is_inland(side, face_bounds(face), range.low))
        return range;
    Waterside faceted = *side;
    faceted.surface.range = NULL;
    return surface_range(&faceted.surface, face);
}

Waterside waterside_of(Surface *ground, const Others *shores)
{
    return (Waterside){{.facets = waterside_facets,
                        .nearest = waterside_height,
                        .height = waterside_height,
                        .range = waterside_range},
                       ground,
                       shores,
                       NAN};
}
