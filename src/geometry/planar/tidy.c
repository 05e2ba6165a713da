#include "geometry/planar/tidy.h"

#include "geometry/clip.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"
#include "geometry/uv.h"

static bool is_needless(Vec3 before, Vec3 point, Vec3 after)
{
    Vec3 in = vec3_sub(point, before), out = vec3_sub(after, point);
    return vec3_length(vec3_cross(in, out)) <= EPSILON / 10 * greater(vec3_length(in), vec3_length(out));
}

static int keep_needed(Vec3 *kept, Ring ring)
{
    int first = 0, end = 0;
    for (int i = 0; i < ring.count; i++) {
        while (end >= 2 && is_needless(kept[end - 2], kept[end - 1], ring.points[i]))
            end--;
        kept[end++] = ring.points[i];
    }
    while (end - first >= 3) {
        if (is_needless(kept[end - 2], kept[end - 1], kept[first]))
            end--;
        else if (is_needless(kept[end - 1], kept[first], kept[first + 1]))
            first++;
        else
            break;
    }
    memmove(kept, kept + first, (end - first) * sizeof(Vec3));
    return end - first >= 3 ? end - first : 0;
}

static Face without_needless_points(const Face *face)
{
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    int *ends = NEW_ARRAY(int, face->rings);
    Face result = face_piece(face, points, keep_needed(points, face_ring(face, 0)));
    ends[0] = result.count;
    for (int ring = 1; ring < face->rings && result.count; ring++) {
        int count = keep_needed(points + result.count, face_ring(face, ring));
        if (count)
            ends[result.rings++] = result.count += count;
    }
    result.ends = result.rings > 1 ? ends : NULL;
    return result;
}

void add_tidied(Mesh *out, const Planar *region, const Scope *scope, const Face *parent)
{
    Mesh pieces = {0};
    planar_to_faces(&pieces, region, scope, parent);
    each_face (piece, &pieces) {
        Face tidied = without_needless_points(piece);
        if (tidied.count)
            mesh_add(out, &tidied);
    }
}

/* GEOS never drops a ring's first point, so each starts at a sure corner: its farthest out. */
static Face with_rings_to_keep(const Face *face, double tolerance)
{
    Vec3 *points = NEW_ARRAY(Vec3, face->count);
    int *ends = NEW_ARRAY(int, face->rings);
    Face result = face_piece(face, points, 0);
    result.rings = 0;
    for (int number = 0; number < face->rings && (result.rings || !number); number++) {
        Ring ring = face_ring(face, number);
        Face loop = {.points = ring.points, .count = ring.count, .rings = 1, .normal = face->normal};
        if (2 * face_area(&loop) <= tolerance * face_length(&loop))
            continue;
        Vec3 centre = face_centre(&loop);
        int far = 0;
        for (int i = 1; i < ring.count; i++)
            if (vec3_distance(ring.points[i], centre) > vec3_distance(ring.points[far], centre) + EPSILON)
                far = i;
        for (int i = 0; i < ring.count; i++)
            points[result.count++] = ring.points[(far + i) % ring.count];
        ends[result.rings++] = result.count;
    }
    result.ends = result.rings > 1 ? ends : NULL;
    return result;
}

static void clean_line(Mesh *out, const Face *line, double tolerance)
{
    const Planar *simple = planar_own(GEOSSimplify_r(geos(), planar_of_face(line, NULL), tolerance));
    int count = GEOSGetNumCoordinates_r(geos(), simple);
    if (count < 2)
        return;
    Vec3 *points = NEW_ARRAY(Vec3, count);
    GEOSCoordSeq_copyToBuffer_r(geos(), GEOSGeom_getCoordSeq_r(geos(), simple), &points->x, true, false);
    Face result = face_piece(line, points, count);
    result.form = FORM_LINE;
    if (face_length(&result) > tolerance)
        mesh_add(out, &result);
}

/* Whether each corner of its one ring stands well off the line between its neighbours. */
static bool is_clean(const Face *face, double tolerance)
{
    for (int i = 0; i < face->count; i++) {
        Vec3 before = face->points[(i + face->count - 1) % face->count];
        Vec3 chord = vec3_sub(face->points[(i + 1) % face->count], before);
        if (vec3_length(vec3_cross(chord, vec3_sub(face->points[i], before))) <=
            2 * tolerance * vec3_length(chord))
            return false;
    }
    return face->rings == 1;
}

void cleanup(Mesh *out, const Face *face, double tolerance)
{
    if (tolerance < 0)
        refuse(FAULT_VALUE, "the tolerance must not be negative");
    tolerance = greater(tolerance, EPSILON);
    if (face->form == FORM_LINE) {
        clean_line(out, face, tolerance);
    } else if (face->form != FORM_POLYGON || is_clean(face, tolerance)) {
        mesh_add(out, face);
    } else {
        Scope scope = face_scope(face);
        Face kept = with_rings_to_keep(face, tolerance);
        if (kept.count == 0)
            return;
        const Planar *simple =
            planar_own(GEOSTopologyPreserveSimplify_r(geos(), planar_of_face(&kept, &scope), tolerance));
        planar_to_faces(out, planar_valid(simple), &scope, &kept);
    }
}

static Face levelled(const Face *face, double z)
{
    Face level = *face;
    Vec3 *points = COPY(Vec3, face->points, face->count);
    for (int i = 0; i < face->count; i++)
        points[i].z = face->form == FORM_INSTANCE ? points[i].z + z - face->points[0].z : z;
    level.points = points;
    face_orient(&level, UP);
    return level;
}

void flatten(Mesh *out, const Mesh *in, double z)
{
    for (int first = 0, end = 0; first < in->count; first = end) {
        Mesh polygons = {0};
        for (; end < in->count && in->faces[end].origin == in->faces[first].origin; end++) {
            Face level = levelled(&in->faces[end], z);
            mesh_add(level.form == FORM_POLYGON ? &polygons : out, &level);
        }
        if (polygons.count)
            add_tidied(out, planar_cover(&polygons, NULL), NULL, polygons.faces);
    }
}

static void *at_corners(const void *items, size_t size, const Triangle *triangle)
{
    char *picked = items ? allocate(3, size) : NULL;
    for (int i = 0; picked && i < 3; i++)
        memcpy(picked + i * size, (const char *)items + triangle->corners[i] * size, size);
    return picked;
}

void split_into_triangles(Mesh *out, const Face *face)
{
    if (face->form != FORM_POLYGON) {
        mesh_add(out, face);
        return;
    }
    Face whole = *face;
    bool flat = face_scope(face).size.z < EPSILON;
    if (face->look->texture && !face->mapping) {
        Mapping mapping = mapping_stretched(face);
        whole.mapping = COPY(Mapping, &mapping, 1);
    }
    Triangles triangles = triangulate(face);
    mesh_reserve(out, triangles.count);
    each_item (triangle, triangles) {
        Face *piece = mesh_add(out, &whole);
        piece->points = at_corners(face->points, sizeof(Vec3), triangle);
        piece->count = 3, piece->rings = 1, piece->ends = NULL;
        piece->index = (int)(triangle - triangles.items), piece->siblings = triangles.count;
        if (!flat)
            face_orient(piece, vec3_unit(face_area_vector(piece), face->normal));
        if (face->corners)
            *face_edit_corners(piece) = (Corners){at_corners(face->corners->colors, sizeof(Color), triangle),
                                                  at_corners(face->corners->normals, sizeof(Vec3), triangle),
                                                  at_corners(face->corners->uvs, sizeof(Vec2), triangle)};
    }
}
