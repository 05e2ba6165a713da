#include "geometry/mesh.h"

const Look plain_look = {.color = {255, 255, 255, 255}, .emission = {0, 0, 0, 255}, .roughness = 0.9F};

enum { MAX_FACES = 1 << 28 };

bool looks_equal(const Look *a, const Look *b)
{
    if (a == b)
        return true;
    bool same = memcmp(&a->color, &b->color, sizeof(Color)) == 0 &&
                memcmp(&a->emission, &b->emission, sizeof(Color)) == 0 && a->roughness == b->roughness &&
                a->metalness == b->metalness && text_equal(a->texture, b->texture) &&
                text_equal(a->material, b->material) && a->alpha == b->alpha && a->cutoff == b->cutoff;
    for (MapKind kind = 0; same && kind < MAP_KINDS; kind++)
        same = text_equal(a->maps[kind], b->maps[kind]);
    return same;
}

void mesh_reserve(Mesh *mesh, int more)
{
    if (more > MAX_FACES - mesh->count)
        refuse(FAULT_LIMIT, "a mesh would pass the limit of %d polygons", MAX_FACES);
    int needed = mesh->count + more;
    if (needed <= mesh->capacity)
        return;
    int capacity = needed > mesh->count * 2 ? needed : mesh->count * 2;
    Face *faces = NEW_ARRAY(Face, capacity);
    if (mesh->count)
        memcpy(faces, mesh->faces, mesh->count * sizeof(Face));
    mesh->faces = faces;
    mesh->capacity = capacity;
}

void mesh_append(Mesh *mesh, const Mesh *more)
{
    int count = more->count;
    if (count == 0)
        return;
    mesh_reserve(mesh, count);
    memcpy(mesh->faces + mesh->count, more->faces, count * sizeof(Face));
    mesh->count += count;
}

#define ADOPT(field, count) ((field) = (field) ? duplicate(field, count, sizeof *(field)) : NULL)

void mesh_adopt(Mesh *mesh, const Mesh *made, const Face *parent)
{
    int first = mesh->count;
    mesh_append(mesh, made);
    each_face_from (face, mesh, first) {
        ADOPT(face->points, face->count);
        ADOPT(face->ends, face->rings);
        if (face->look != parent->look)
            ADOPT(face->look, 1);
        if (face->mapping != parent->mapping)
            ADOPT(face->mapping, 1);
        if (face->bearing != parent->bearing)
            ADOPT(face->bearing, 1);
        if (face->corners) {
            Corners *corners = face_edit_corners(face);
            ADOPT(corners->colors, face->count);
            ADOPT(corners->normals, face->count);
            ADOPT(corners->uvs, face->count);
        }
    }
}

Face face_new(const Vec3 *points, int count)
{
    Face blank = {.normal = UP, .x = EAST, .look = &plain_look, .siblings = 1};
    return face_offshoot(&blank, points, count);
}

void face_blend_colors(Face *piece, const Face *parent)
{
    size_t sum[4] = {0};
    size_t count = parent->count;
    for (size_t i = 0; i < count; i++) {
        Color color = parent->corners->colors[i];
        sum[0] += color.r, sum[1] += color.g, sum[2] += color.b, sum[3] += color.a;
    }
    if (count)
        face_edit_look(piece)->color =
            (Color){sum[0] / count, sum[1] / count, sum[2] / count, sum[3] / count};
}

Face face_offshoot(const Face *parent, const Vec3 *points, int count)
{
    Face face = face_piece(parent, points, count);
    if (face.mapping && face.mapping->stretched && !face.mapping->overhead)
        face.mapping = NULL;
    face_orient(&face, vec3_unit(face_area_vector(&face), UP));
    const Bearing *bearing = face.bearing;
    if (bearing && bearing->axes && axes_lie_in(bearing->axes, &face))
        face.x = vec3_unit(vec3_cross(vec3_cross(face.normal, bearing->axes->x), face.normal), face.x);
    else if (bearing && bearing->axes)
        face.bearing = COPY(Bearing, (&(Bearing){NULL, bearing->wall, bearing->side}), 1);
    return face;
}

void face_orient(Face *face, Vec3 normal)
{
    double tilt = normal.x * normal.x + normal.y * normal.y;
    if (tilt < 1e-12) {
        face->normal = (Vec3){0, 0, normal.z < 0 ? -1 : 1};
        face->x = vec3_unit((Vec3){face->x.x, face->x.y, 0}, EAST);
    } else {
        double length = sqrt(tilt);
        face->normal = normal;
        face->x = (Vec3){-normal.y / length, normal.x / length, 0};
    }
}

/* Each ring of a polygon keeps its first point. */
static void *reversed_items(const Face *face, const void *items, size_t size)
{
    if (!items)
        return NULL;
    char *reversed = allocate(face->count, size);
    for (int ring = 0; ring < face->rings; ring++) {
        int start = ring_start(face, ring), end = ring_end(face, ring);
        for (int i = start; i < end; i++) {
            int from = face->form == FORM_LINE ? end - 1 - i : i == start ? start : start + end - i;
            memcpy(reversed + i * size, (const char *)items + from * size, size);
        }
    }
    return reversed;
}

Face face_reversed(const Face *face)
{
    Face back = *face;
    if (face->form == FORM_POINT || face->form == FORM_INSTANCE)
        return back;
    back.points = reversed_items(face, face->points, sizeof(Vec3));
    if (face->form == FORM_POLYGON)
        face_orient(&back, vec3_scale(face->normal, -1));
    if (face->corners) {
        Corners *corners = face_edit_corners(&back);
        Vec3 *normals = reversed_items(face, corners->normals, sizeof(Vec3));
        for (int i = 0; normals && i < face->count; i++)
            normals[i] = vec3_scale(normals[i], -1);
        *corners = (Corners){reversed_items(face, corners->colors, sizeof(Color)), normals,
                             reversed_items(face, corners->uvs, sizeof(Vec2))};
    }
    return back;
}

Vec3 face_area_vector(const Face *face)
{
    Vec3 sum = {0};
    if (face->form != FORM_POLYGON)
        return sum;
    const Vec3 *p = face->points;
    each_edge (a, b, face)
        sum = vec3_add(sum, vec3_cross(vec3_sub(p[a], p[0]), vec3_sub(p[b], p[0])));
    return vec3_scale(sum, 0.5);
}

bool face_is_flat(const Face *face, Vec3 normal)
{
    for (int i = 1; i < face->count; i++)
        if (fabs(vec3_dot(vec3_sub(face->points[i], face->points[0]), normal)) > 0.01)
            return false;
    return true;
}

bool face_is_convex(const Face *face)
{
    if (face->rings > 1)
        return false;
    const Vec3 *p = face->points;
    Vec3 before = vec3_sub(p[0], p[face->count - 1]);
    each_edge (a, b, face) {
        Vec3 edge = vec3_sub(p[b], p[a]);
        if (vec3_dot(vec3_cross(before, edge), face->normal) < 0)
            return false;
        before = edge;
    }
    return true;
}

void mesh_add_box(Mesh *out, const Face *parent, Vec3 corner, const Vec3 edges[3])
{
    /* Bit i of a corner's number says whether it lies at the far end of edge i. Top first, bottom last. */
    static const int sides[6][4] = {{4, 5, 7, 6}, {0, 1, 5, 4}, {1, 3, 7, 5},
                                    {3, 2, 6, 7}, {2, 0, 4, 6}, {0, 2, 3, 1}};
    bool mirrored = vec3_dot(vec3_cross(edges[0], edges[1]), edges[2]) < 0;
    for (int side = 0; side < 6; side++) {
        Vec3 *points = NEW_ARRAY(Vec3, 4);
        for (int i = 0; i < 4; i++) {
            points[i] = corner;
            for (int axis = 0; axis < 3; axis++)
                if (sides[side][mirrored ? 3 - i : i] >> axis & 1)
                    points[i] = vec3_add(points[i], edges[axis]);
        }
        Face face = face_offshoot(parent, points, 4);
        mesh_add(out, &face);
    }
}

Mesh mesh_surfaces(const Mesh *mesh)
{
    int polygons = 0;
    each_face (face, mesh)
        polygons += face->form == FORM_POLYGON;
    if (polygons == mesh->count)
        return *mesh;

    Mesh surfaces = {0};
    each_face (face, mesh) {
        const Vec3 *p = face->points;
        if (face->form == FORM_POLYGON)
            mesh_add(&surfaces, face);
        else if (face->form == FORM_INSTANCE)
            mesh_add_box(&surfaces, face, p[0],
                         (Vec3[]){vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]), vec3_sub(p[3], p[0])});
    }
    return surfaces;
}

Look *face_edit_look(Face *face)
{
    Look *look = COPY(Look, face->look, 1);
    face->look = look;
    return look;
}

Semantics *face_edit_meaning(Face *face)
{
    Semantics *meaning = face->meaning ? COPY(Semantics, face->meaning, 1) : NEW(Semantics);
    face->meaning = meaning;
    return meaning;
}

Corners *face_edit_corners(Face *face)
{
    Corners *corners = face->corners ? COPY(Corners, face->corners, 1) : NEW(Corners);
    face->corners = corners;
    return corners;
}
