#include "analysis/sight/hidden.h"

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

/* Most party walls are covered from end to end and from the foot up to one height, which a slice can do. */
static bool covered_up_to(const Mesh *covers, Bounds own, double *height)
{
    *height = -INFINITY;
    each_face (cover, covers) {
        Bounds box = face_bounds(cover);
        double full = (box.high.x - box.low.x) * (box.high.y - box.low.y);
        if (box.low.x > own.low.x || box.high.x < own.high.x || box.low.y > own.low.y ||
            face_area(cover) < full * (1 - EPSILON))
            return false;
        *height = greater(*height, box.high.y - own.low.y);
    }
    return true;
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
    double height = 0;
    if (!covered_up_to(&flat, own, &height)) {
        const Planar *whole = planar_valid(planar_of_face(face, &sight->frame)),
                     *cover = planar_cover(&flat, NULL);
        add_tagged(out, planar_intersection(whole, cover), sight, face, tags[0]);
        add_tagged(out, planar_difference(whole, cover), sight, face, tags[1]);
    } else if (height <= 0 || height >= own.high.y - own.low.y) {
        mesh_add(out, face)->tags = tags[height <= 0];
    } else {
        Scope scope = face_scope(face);
        slice_at(out, face, &scope, AXIS_Y, (double[]){height, scope.size.y}, tags, 2);
    }
}
