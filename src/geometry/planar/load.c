#include "geometry/planar/load.h"

#include "geometry/planar/planar.h"

/* The mark that cadastres and shapefiles put on an unknown height. */
#define UNKNOWN_Z (-999.0)

static bool is_known(double z)
{
    return z > UNKNOWN_Z && z < MAX_COORDINATE;
}

/* An unknown height takes that of the last known point before it, or of the first after. */
static int settle_heights(const Mesh *mesh, double metres_per_z)
{
    double last = NAN;
    each_face (face, mesh)
        for (int i = 0; i < face->count && isnan(last); i++)
            if (is_known(face->points[i].z))
                last = face->points[i].z;
    last = isnan(last) ? 0 : last;

    int mended = 0;
    each_face (face, mesh)
        for (Vec3 *p = (Vec3 *)face->points; p < face->points + face->count; p++) {
            if (is_known(p->z))
                last = p->z;
            else
                mended = MENDED_Z;
            p->z = last * metres_per_z;
            if (!vec3_in_range(*p))
                refuse(FAULT_VALUE, "the geometry has a coordinate that is not finite, or is beyond %g m",
                       MAX_COORDINATE);
        }
    return mended;
}

/* Drops repeated points, and rings left with too few. Returns false if a ring was dropped. */
static bool drop_repeats(Face *face)
{
    Vec3 *p = (Vec3 *)face->points;
    int *ends = (int *)face->ends;
    int kept = 0, rings = 0, from = 0, stored = face->rings;
    bool closed = face->form == FORM_POLYGON;
    for (int ring = 0; ring < stored && (rings || !ring); ring++) {
        int start = kept;
        for (int end = ring_end(face, ring); from < end; from++)
            if (kept == start || vec3_distance(p[from], p[kept - 1]) > EPSILON)
                p[kept++] = p[from];
        while (closed && kept > start + 1 && vec3_distance(p[start], p[kept - 1]) <= EPSILON)
            kept--;
        if (kept - start < (closed ? 3 : face->form == FORM_LINE ? 2 : 1))
            kept = start;
        else if (rings++, ends)
            ends[rings - 1] = kept;
    }
    face->count = kept;
    face->rings = rings;
    face->ends = rings > 1 ? ends : NULL;
    return rings == stored;
}

static Face ring_of(const Face *face, int ring)
{
    int start = ring_start(face, ring);
    return (Face){.points = face->points + start, .count = ring_end(face, ring) - start, .rings = 1};
}

/* The normal of a flat 3D face, by its winding; up for any other. */
static Vec3 natural_normal(const Face *face, bool *flat)
{
    Face shell = ring_of(face, 0);
    Vec3 normal = vec3_unit(face_area_vector(&shell), UP);
    *flat = face_is_flat(face, normal);
    /* A warped wall has no plan to face up with. */
    return *flat || fabs(normal.z) < 0.1 ? normal : UP;
}

static void wind(Face *face)
{
    for (int ring = 0; ring < face->rings; ring++) {
        Face loop = ring_of(face, ring);
        if ((vec3_dot(face_area_vector(&loop), face->normal) < 0) == (ring == 0))
            memcpy((Vec3 *)loop.points, face_reversed(&loop).points, loop.count * sizeof(Vec3));
    }
}

/* The longest edge, pointing eastward. Of equals, the most eastward, so winding and start do not matter. */
static Vec3 longest_edge(const Face *face)
{
    Vec3 best = EAST;
    double longest = 0;
    each_edge (a, b, face) {
        Vec3 edge = vec3_sub(face->points[b], face->points[a]);
        edge.z = 0;
        double length = vec3_length(edge);
        if (a >= ring_end(face, 0) || (face->form == FORM_LINE && b < a) || length < longest - EPSILON ||
            length < EPSILON)
            continue;
        edge =
            vec3_scale(edge, (fabs(edge.x) > EPSILON ? edge.x > 0 : edge.y > 0) ? 1 / length : -1 / length);
        if (length > longest + EPSILON || edge.x > best.x + EPSILON ||
            (edge.x > best.x - EPSILON && edge.y > best.y + EPSILON))
            best = edge;
        longest = greater(longest, length);
    }
    return best;
}

static bool clearly_apart(Vec2 a, Vec2 b, Vec2 c, Vec2 d)
{
    if (lesser(a.x, b.x) > greater(c.x, d.x) + EPSILON || lesser(c.x, d.x) > greater(a.x, b.x) + EPSILON ||
        lesser(a.y, b.y) > greater(c.y, d.y) + EPSILON || lesser(c.y, d.y) > greater(a.y, b.y) + EPSILON)
        return true;
    double abc = vec2_turn(a, b, c), abd = vec2_turn(a, b, d), cda = vec2_turn(c, d, a),
           cdb = vec2_turn(c, d, b);
    return lesser(abc, abd) > EPSILON || greater(abc, abd) < -EPSILON || lesser(cda, cdb) > EPSILON ||
           greater(cda, cdb) < -EPSILON;
}

/* Most outlines are a small ring that plainly does not touch itself; they need not go to GEOS. */
static bool plainly_valid(const Face *face, const Scope *frame)
{
    int n = face->count;
    if (face->rings > 1 || n > 48 || vec3_length(face_area_vector(face)) < EPSILON)
        return false;
    const Vec2 *p = face_flat_points(face, frame);
    for (int i = 0; i < n; i++)
        for (int j = i + 2; j < n - (i == 0); j++)
            if (!clearly_apart(p[i], p[i + 1], p[j], p[j + 1 == n ? 0 : j + 1]))
                return false;
    return true;
}

static Scope frame_of(const Face *face)
{
    return (Scope){face->points[0], face->x, vec3_cross(face->normal, face->x), face->normal, {0, 0, 0}};
}

bool face_is_plainly_valid(const Face *face)
{
    Scope frame = frame_of(face);
    return plainly_valid(face, &frame);
}

static int add_polygon(Mesh *out, Face *face)
{
    Scope frame = frame_of(face);
    if (!plainly_valid(face, &frame)) {
        const Scope *plane = face->normal.z == 1 ? NULL : &frame;
        const Planar *given = planar_of_face(face, plane), *valid = planar_valid(given);
        if (valid != given) {
            planar_to_faces(out, valid, plane, face);
            return MENDED_POLYGON;
        }
    }
    wind(face);
    mesh_add(out, face);
    return 0;
}

/* Joins the parts of a flat multipolygon if they overlap. Parts that only share an edge stay apart. */
static int join_overlaps(Mesh *mesh)
{
    double sum = 0;
    each_face (face, mesh)
        sum += face_area_vector(face).z;
    const Planar *cover = planar_cover(mesh, NULL);
    if (sum - planar_area(cover) <= EPSILON * (1 + sum))
        return 0;
    Face parent = mesh->faces[0];
    *mesh = (Mesh){0};
    planar_to_faces(mesh, cover, NULL, &parent);
    return MENDED_POLYGON;
}

int load_sketch(Mesh *out, const Sketch *sketch, double metres_per_z)
{
    int mended = settle_heights(&sketch->mesh, metres_per_z);
    Bounds bounds = mesh_bounds(&sketch->mesh);
    bool level = bounds.high.z == bounds.low.z, all_down = true;
    Mesh mesh = {0};
    each_face (given, &sketch->mesh) {
        Face face = *given;
        if (!drop_repeats(&face))
            mended |= MENDED_COLLAPSE;
        if (face.count == 0)
            continue;
        bool flat = true;
        face.look = &plain_look;
        face.siblings = 1;
        face_orient(&face, level || face.form != FORM_POLYGON ? UP : natural_normal(&face, &flat));
        if (face.form == FORM_POLYGON) {
            all_down &= face.normal.z < -EPSILON || !flat;
            mended |= add_polygon(&mesh, &face);
        } else {
            mesh_add(&mesh, &face);
        }
    }
    if (level && sketch->multipolygon && mesh.count > 1)
        mended |= join_overlaps(&mesh);

    mesh_reserve(out, mesh.count);
    each_face (face, &mesh) {
        Face loaded = all_down && face->normal.z < 0 ? face_reversed(face) : *face;
        if (fabs(loaded.normal.z) == 1)
            loaded.x = longest_edge(&loaded);
        mesh_add(out, &loaded);
    }
    return mended;
}

void load_as_wound(Mesh *out, const Sketch *sketch)
{
    settle_heights(&sketch->mesh, 1);
    each_face (given, &sketch->mesh) {
        Face face = *given;
        drop_repeats(&face);
        if (face.count == 0)
            continue;
        Face shell = ring_of(&face, 0);
        face.look = &plain_look;
        face_orient(&face, vec3_unit(face_area_vector(&shell), UP));
        if (face.form == FORM_POLYGON)
            wind(&face);
        mesh_add(out, &face);
    }
}

void load_stored(Mesh *mesh, double metres_per_z)
{
    each_face_from (face, mesh, 0) {
        for (Vec3 *p = (Vec3 *)face->points; p < face->points + face->count; p++) {
            p->z *= metres_per_z;
            if (!vec3_in_range(*p))
                refuse(FAULT_VALUE, "the mesh has a coordinate beyond %g m", MAX_COORDINATE);
        }
        face->symbol = NULL;
        face_orient(face, vec3_unit(face_area_vector(face), UP));
        if (fabs(face->normal.z) == 1)
            face->x = longest_edge(face);
    }
}
