#include "analysis/roofs/fit.h"

#include "analysis/roofs/closing.h"
#include "geometry/measure.h"
#include "geometry/raster_cover.h"
#include "geometry/solid/validity.h"
#include "geometry/transform.h"
#include "modelling/faces/extrude.h"

#define SHORTEST_EDGE 0.004

typedef struct Fitting {
    const Face *outline;
    Face local; /* the outline, from its first point */
    Samples samples;
    const int *nearest;
    RoofPlanes planes;
    Borders borders;
    RoofTags tags;
    double snap, thrift;
    Mesh solid;
    double error;
} Fitting;

static double error_of(const Fitting *fitting, const Partition *partition, const RoofPlanes *planes,
                       const int *labels)
{
    double squares = 0, weight = 0;
    each_item (cell, partition->cells)
        for (int i = 0; i < cell->count; i++) {
            const Sample *sample = &fitting->samples.items[cell->samples[i]];
            double off = sample->z - plane_height(&planes->items[labels[cell->region]], sample->at);
            squares += off * off * sample->weight, weight += sample->weight;
        }
    return sqrt(squares / weight);
}

static void require_sound(const Mesh *solid, const Face *outline)
{
    double shortest = SHORTEST_EDGE;
    each_edge (a, b, outline)
        shortest = lesser(shortest, vec3_distance(outline->points[a], outline->points[b]) - EPSILON);
    each_face (face, solid)
        each_edge (a, b, face)
            if (vec3_distance(face->points[a], face->points[b]) < shortest)
                refuse(FAULT_VALUE, "an edge of the roof would not survive rounding");
    Solid welded = solid_of(solid, SNAP);
    Verdict verdict = solid_check(&welded);
    if (verdict.flaw)
        refuse(FAULT_VALUE, "%s", verdict_text(verdict));
}

static void build(void *argument)
{
    Fitting *fitting = argument;
    Borders borders = {fitting->borders.items, fitting->borders.count, 0};
    RoofPlanes planes;
    Partition partition;
    const int *labels = NULL;
    for (int round = 0, known = -1; round < 2 && known < borders.count; round++) {
        known = borders.count;
        planes = (RoofPlanes){fitting->planes.items, fitting->planes.count, 0};
        partition = partition_make(&fitting->local, &fitting->samples, &borders, fitting->snap);
        labels = labels_choose(&partition, &fitting->samples, fitting->nearest, &planes, fitting->thrift,
                               &borders);
    }
    fitting->solid = (Mesh){0};
    roof_solid(&fitting->solid, fitting->outline, &partition, &planes, labels, fitting->tags);
    require_sound(&fitting->solid, fitting->outline);
    fitting->error = error_of(fitting, &partition, &planes, labels);
}

/* Borders that all but meet can leave a sliver that is no valid face. Coarser tries close those. */
static bool build_valid(Fitting *fitting)
{
    static const double snaps[] = {EPSILON, 0.01, 0.03, 0.005, 0.08, 0.02, 0.2};
    for (int i = 0; i < COUNT_OF(snaps); i++) {
        Failure failure;
        fitting->snap = snaps[i], fitting->thrift = 1 + i * (i - 1) / 8.0;
        if (attempt(build, fitting, &failure))
            return true;
        if (failure.fault != FAULT_VALUE)
            refuse(failure.fault, "%s", failure.message);
    }
    return false;
}

static FitResult measure(Fitting *fitting)
{
    Samples *samples = &fitting->samples;
    if (samples->known == 0 || samples->known < 0.2 * samples->inside)
        return FIT_NO_DATA;
    if (samples->raised < 0.35 * samples->known)
        return FIT_NOT_THERE;
    fitting->planes = planes_find(samples);
    bool *planar = NEW_ARRAY(bool, samples->count);
    int count = 0;
    for (int i = 0; i < samples->count; i++)
        count += planar[i] = samples->items[i].plane != NO_PLANE;
    if (count < 0.15 * samples->raised)
        return FIT_NO_PLANES;
    fitting->nearest = samples_nearest(samples, planar);
    fitting->borders = borders_find(samples, fitting->nearest, &fitting->planes, &fitting->local);
    return build_valid(fitting) ? FIT_MEASURED : FIT_NO_PLANES;
}

/* Where nothing is flat, most of what shows may be a tree, so it goes by the lower cells. */
static void build_block(Fitting *fitting, bool seen, double usual_height, const char *rule)
{
    SEQ(float) heights = {0};
    each_item (sample, fitting->samples)
        if (seen && sample->raised)
            seq_push(heights, (float)sample->z);
    double height = seen ? percentile_of(heights.items, heights.count, 30) : usual_height, squares = 0;
    each_item (z, heights)
        squares += (*z - height) * (*z - height);
    fitting->error = seen ? sqrt(squares / heights.count) : NAN;
    fitting->solid = (Mesh){0};
    extrude(&fitting->solid, fitting->outline, (Vec3){0, 0, height}, rule);
}

RoofFit roof_fit(Mesh *out, const Face *outline, const RoofSurvey *survey, const char *rule)
{
    if (outline->form != FORM_POLYGON || outline->normal.z < 1 - 1e-9)
        refuse(FAULT_VALUE, "it works on level polygons that face up");
    Vec3 origin = outline->points[0];
    Tagger tagger = TAGGER(outline->tags, rule, "Top", "Side", "Step", "Bottom");
    Fitting fitting = {outline, face_translated(outline, vec3_scale(origin, -1)),
                       .tags = {tagger_give(&tagger, "Top"), tagger_give(&tagger, "Side"),
                                tagger_give(&tagger, "Step"), tagger_give(&tagger, "Bottom")}};
    Moments ground = {0};
    for (int i = 0; i < outline->count; i++)
        moments_add(&ground, (Vec2){fitting.local.points[i].x, fitting.local.points[i].y},
                    survey->ground ? survey->ground[i] - origin.z : 0);
    RoofPlane slope = moments_plane(&ground);
    fitting.samples = samples_gather(survey->surface, origin, &fitting.local, &slope);

    FitResult result = measure(&fitting);
    if (result != FIT_MEASURED)
        build_block(&fitting, result == FIT_NO_PLANES, survey->usual_height, rule);
    double plan = 0, slopes = 0;
    each_face (face, &fitting.solid)
        if (face->normal.z > 0.01) {
            plan += face_area(face) * face->normal.z;
            slopes += face_area(face) * face->normal.z * to_degrees(acos(lesser(face->normal.z, 1)));
        }
    mesh_append(out, &fitting.solid);
    return (RoofFit){result, fitting.error, slopes / plan, mesh_bounds(&fitting.solid).high.z - origin.z,
                     plan};
}

RoofFit roof_fits_joined(RoofFit a, RoofFit b)
{
    double share = b.area / (a.area + b.area);
    double error = isnan(a.error) || isnan(b.error)
                       ? (share > 0.5 ? b : a).error
                       : sqrt(a.error * a.error * (1 - share) + b.error * b.error * share);
    return (RoofFit){(share > 0.5 ? b : a).result, error, a.slope + (b.slope - a.slope) * share,
                     greater(a.height, b.height), a.area + b.area};
}
