#include "analysis/sight/hidden.h"

#include <stdlib.h>

#include "geometry/measure.h"
#include "geometry/planar/planar.h"
#include "modelling/faces/slice.h"

/* Surveyed neighbours miss each other's corners by about this much; so narrow a strip is not worth a polygon.
 */
#define SNAP 0.02

static double snapped(double value, double low, double high)
{
    return fabs(value - low) < SNAP && value - low < high - value ? low - SNAP
           : fabs(value - high) < SNAP                            ? high + SNAP
                                                                  : value;
}

/* The covers in the plane, reaching past the face wherever they nearly end with it. */
static Mesh snapped_covers(const Mesh *covers, Bounds own)
{
    Mesh flat = {0};
    each_face (cover, covers) {
        Vec3 *points = NEW_ARRAY(Vec3, cover->count);
        for (int i = 0; i < cover->count; i++)
            points[i] = (Vec3){snapped(cover->points[i].x, own.low.x, own.high.x),
                               snapped(cover->points[i].y, own.low.y, own.high.y), 0};
        Face moved = *cover;
        moved.points = points;
        moved.normal = UP;
        Bounds box = face_bounds(&moved);
        if (box.low.x < own.high.x - SNAP && box.high.x > own.low.x + SNAP && box.low.y < own.high.y - SNAP &&
            box.high.y > own.low.y + SNAP)
            mesh_add(&flat, &moved);
    }
    return flat;
}

/* Stretches of a wall, each covered from its foot up to one height. */
typedef struct Skyline {
    double *ends, *heights;
    int count;
} Skyline;

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Most party walls are covered by a few rectangles that reach their foot, which slices can do. */
static bool find_skyline(Skyline *skyline, const Mesh *covers, Bounds own)
{
    enum { MOST_COVERS = 16 };
    if (covers->count > MOST_COVERS)
        return false;
    Bounds boxes[MOST_COVERS];
    double places[2 * MOST_COVERS + 1] = {own.high.x};
    int count = 1;
    for (int i = 0; i < covers->count; i++) {
        Bounds box = boxes[i] = face_bounds(&covers->faces[i]);
        double full = (box.high.x - box.low.x) * (box.high.y - box.low.y);
        if (box.low.y > own.low.y || face_area(&covers->faces[i]) < full * (1 - EPSILON))
            return false;
        places[count++] = lesser(box.low.x, own.high.x), places[count++] = lesser(box.high.x, own.high.x);
    }
    qsort(places, count, sizeof *places, by_value);
    *skyline = (Skyline){NEW_ARRAY(double, count), NEW_ARRAY(double, count), 0};
    double from = own.low.x;
    for (int k = 0; k < count; k++) {
        if (places[k] < from + SNAP / 2 && (skyline->count || k + 1 < count))
            continue;
        double middle = (from + places[k]) / 2, top = own.low.y;
        for (int i = 0; i < covers->count; i++)
            if (boxes[i].low.x < middle && boxes[i].high.x > middle)
                top = greater(top, lesser(boxes[i].high.y, own.high.y));
        skyline->count += skyline->count == 0 || skyline->heights[skyline->count - 1] != top - own.low.y;
        skyline->heights[skyline->count - 1] = top - own.low.y;
        skyline->ends[skyline->count - 1] = (from = places[k]) - own.low.x;
    }
    return true;
}

static void cut_by_skyline(Mesh *out, const Face *face, const Skyline *skyline, double full,
                           const Tag *const *tags)
{
    Mesh stretches = mesh_of(face);
    Scope scope = skyline->count > 1 || (*skyline->heights > 0 && *skyline->heights < full) ? face_scope(face)
                                                                                            : (Scope){0};
    if (skyline->count > 1) {
        stretches = (Mesh){0};
        slice_at(&stretches, face, &scope, AXIS_X, skyline->ends, NEW_ZEROED(const Tag *, skyline->count),
                 skyline->count);
    }
    each_face (stretch, &stretches) {
        double height = skyline->heights[skyline->count > 1 ? stretch->index : 0];
        if (height <= 0 || height >= full)
            mesh_add(out, stretch)->tags = tags[height <= 0];
        else
            slice_at(out, stretch, &scope, AXIS_Y, (double[]){height, scope.size.y}, tags, 2);
    }
}

static void add_tagged(Mesh *out, const Planar *region, const Sight *sight, const Face *face, const Tag *tags)
{
    Face parent = *face;
    parent.tags = tags;
    planar_to_faces(out, region, &sight->frame, &parent);
}

void cut_hidden(Mesh *out, const Face *face, const Sight *sight, const Mesh *covers, const char *rule)
{
    Tagger tagger = TAGGER(face->tags, rule, "Hidden", "Exposed");
    const Tag *tags[] = {tagger_give(&tagger, "Hidden"), tagger_give(&tagger, "Exposed")};
    Bounds own = ring_bounds(sight_ring(sight, face_ring(face, 0)));
    Mesh flat = snapped_covers(covers, own);
    Skyline skyline;
    if (find_skyline(&skyline, &flat, own)) {
        cut_by_skyline(out, face, &skyline, own.high.y - own.low.y, tags);
        return;
    }
    const Planar *whole = planar_valid(planar_of_face(face, &sight->frame)),
                 *cover = planar_cover(&flat, NULL);
    add_tagged(out, planar_intersection(whole, cover), sight, face, tags[0]);
    add_tagged(out, planar_difference(whole, cover), sight, face, tags[1]);
}
