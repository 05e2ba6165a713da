/*
 * Faces are cut off at the ground, and joined as the sun sees them. That outline is then carried along the
 * sun's rays, point by point, to where they land.
 */
#include "analysis/sun/shadow.h"

#include "analysis/sun/silhouette.h"

#define LYING 0.2        /* metres over the ground within which a road or a lawn lies */
#define OUTLINE_STEP 2.0 /* metres between the points that are carried to uneven ground */

static double above_ground(const Lighting *lighting, Vec3 point)
{
    return point.z - (lighting->ground ? surface_height(lighting->ground, point) : lighting->level);
}

/* Where the ray through `point` first meets the ground after it; or, from under the ground, last did. */
static Vec3 landing(const Lighting *lighting, Vec3 point)
{
    double height = above_ground(lighting, point);
    if (!lighting->ground)
        return vec3_step(point, lighting->sun, -lesser(height / lighting->sun.z, MAX_SHADOW_METRES));
    double sign = height > 0 ? -1 : 1, gone = 0;
    while (fabs(height) > 0.001 && gone < MAX_SHADOW_METRES) {
        /* Short enough not to step through a slope of 45 degrees. */
        double step = greater(fabs(height) / (lighting->sun.z + 1), 0.5 + gone / 50);
        double next = above_ground(lighting, vec3_step(point, lighting->sun, sign * (gone + step)));
        if ((next > 0) != (height > 0))
            return vec3_step(point, lighting->sun, sign * (gone + step * height / (height - next)));
        gone += step, height = next;
    }
    return vec3_step(point, lighting->sun, sign * gone);
}

static Face landed(const Lighting *lighting, const Face *outline)
{
    SEQ(Vec3) points = {0};
    int *ends = NEW_ARRAY(int, outline->rings);
    each_edge (a, b, outline) {
        poll_host();
        Vec3 from = outline->points[a], to = outline->points[b];
        int steps = lighting->ground ? (int)lesser(vec3_distance(from, to) / OUTLINE_STEP, 1000) + 1 : 1;
        for (int i = 0; i < steps; i++)
            seq_push(points, landing(lighting, vec3_lerp(from, to, (double)i / steps)));
        ends[a_ring] = points.count;
    }
    Face face = face_piece(outline, points.items, points.count);
    face.ends = ends, face.rings = outline->rings;
    return face;
}

/* Appends what is above the ground, and returns its greatest height. A ring that is cut may double back. */
static double add_exposed(Mesh *out, const Lighting *lighting, const Face *face)
{
    double *heights = NEW_ARRAY(double, face->count), highest = -INFINITY;
    for (int i = 0; i < face->count; i++)
        highest = greater(highest, heights[i] = above_ground(lighting, face->points[i]));
    Vec3 *points = NEW_ARRAY(Vec3, 2 * (size_t)face->count);
    int *ends = NEW_ARRAY(int, face->rings), count = 0, rings = 0;
    each_edge (a, b, face) {
        if (heights[a] >= 0)
            points[count++] = face->points[a];
        if (heights[a] * heights[b] < 0)
            points[count++] =
                vec3_lerp(face->points[a], face->points[b], heights[a] / (heights[a] - heights[b]));
        if (b > a)
            continue;
        int start = rings ? ends[rings - 1] : 0;
        if (count - start >= 3 && (rings || a_ring == 0))
            ends[rings++] = count;
        else
            count = start;
    }
    Face exposed = face_piece(face, points, count);
    exposed.ends = ends, exposed.rings = rings;
    if (rings)
        mesh_add(out, &exposed);
    return highest;
}

static Mesh polygons_of(const Mesh *object, const Lighting *lighting)
{
    Mesh polygons = {0};
    each_face (face, object)
        if (face->form == FORM_POLYGON)
            mesh_add(&polygons, face);
        else if (face->form == FORM_INSTANCE)
            silhouette_add(&polygons, face, lighting->model(face, lighting->data), lighting->sun);
    return polygons;
}

const Planar *shadow_of(const Mesh *object, const Lighting *lighting)
{
    Mesh polygons = polygons_of(object, lighting), exposed = {0}, outlines = {0};
    double highest = 0;
    each_face (face, &polygons)
        highest = greater(highest, add_exposed(&exposed, lighting, face));
    if (highest > LYING && exposed.count) {
        Scope view = sun_view(exposed.faces[0].points[0], lighting->sun);
        planar_to_faces(&outlines, planar_cover(&exposed, &view), &view, exposed.faces);
    }
    SEQ(const Planar *) parts = {0};
    each_face (outline, &outlines) {
        Face face = landed(lighting, outline);
        seq_push(parts, planar_valid(planar_of_face(&face, NULL)));
    }
    return planar_union(parts.items, parts.count);
}
