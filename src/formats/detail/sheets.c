/* Terrain and other sheets of many small faces, by meshoptimizer's edge collapses. Borders stay. */
#include "formats/detail/detail.h"

#include <meshoptimizer.h>

#include "formats/scene/batch.h"
#include "geometry/triangulate.h"
#include "geometry/uv.h"

enum { FEWEST_FACES = 48, MAX_SHEETS = 16 };

/* meshoptimizer estimates its error from planes, so it is asked for this share of what is allowed. */
#define CAUTION 0.25

/* Corners that are equal in this are one vertex. */
typedef struct Spot {
    float position[3], uv[2];
    Color color;
} Spot;

typedef struct Corner {
    const Face *face;
    int number;
} Corner;

static bool may_be_sheet(const Face *face)
{
    return face->form == FORM_POLYGON && fabs(face->normal.z) > 1e-4;
}

static bool alike_but_for_color(const Look *a, const Look *b)
{
    if (a == b)
        return true;
    Look tinted = *a;
    tinted.color = b->color;
    return looks_equal(&tinted, b);
}

static void add_triangle(Mesh *out, const Corner *corners, const unsigned *numbers, const Spot *spots)
{
    const Face *first = corners[numbers[0]].face;
    Vec3 *points = NEW_ARRAY(Vec3, 3), *normals = NEW_ARRAY(Vec3, 3);
    Vec2 *uvs = NEW_ARRAY(Vec2, 3);
    Color *colors = NEW_ARRAY(Color, 3);
    for (int i = 0; i < 3; i++) {
        const Corner *corner = &corners[numbers[i]];
        points[i] = corner->face->points[corner->number];
        normals[i] = corner_normal(corner->face, corner->number);
        colors[i] = spots[numbers[i]].color;
        uvs[i] = (Vec2){spots[numbers[i]].uv[0], spots[numbers[i]].uv[1]};
    }
    Face triangle = face_offshoot(first, points, 3);
    Corners had = first->corners ? *first->corners : (Corners){0};
    triangle.look = first->look;
    triangle.mapping = NULL;
    *face_edit_corners(&triangle) = (Corners){had.colors ? colors : NULL, had.normals ? normals : NULL,
                                              look_has_images(first->look) ? uvs : NULL};
    mesh_add(out, &triangle);
}

/* Appends fewer faces that look the same, and returns whether there are such. */
static bool simplify(Mesh *out, const Mesh *sheet, double tolerance, double *error)
{
    SEQ(Spot) spots = {0};
    SEQ(Corner) corners = {0};
    SEQ(unsigned) indices = {0};
    each_face (face, sheet) {
        Triangles triangles = triangulate(face);
        each_item (triangle, triangles)
            for (int i = 0; i < 3; i++)
                seq_push(indices, spots.count + triangle->corners[i]);
        const Vec2 *uvs = look_has_images(face->look) ? face_uvs(face) : NULL;
        for (int i = 0; i < face->count; i++) {
            Vec3 at = vec3_sub(face->points[i], sheet->faces->points[0]);
            Vec2 uv = uvs ? uvs[i] : (Vec2){0};
            seq_push(spots, (Spot){{(float)at.x, (float)at.y, (float)at.z},
                                   {(float)uv.x, (float)uv.y},
                                   corner_color(face, i)});
            seq_push(corners, (Corner){face, i});
        }
    }
    if (indices.count == 0)
        return false;
    meshoptimizer_use_arenas();
    unsigned *remap = NEW_ARRAY(unsigned, spots.count), *kept = NEW_ARRAY(unsigned, indices.count);
    size_t distinct =
        meshopt_generateVertexRemap(remap, NULL, spots.count, spots.items, spots.count, sizeof(Spot));
    meshopt_remapIndexBuffer(indices.items, indices.items, indices.count, remap);
    meshopt_remapVertexBuffer(spots.items, spots.items, spots.count, sizeof(Spot), remap);
    meshopt_remapVertexBuffer(corners.items, corners.items, corners.count, sizeof(Corner), remap);
    float scale = meshopt_simplifyScale(spots.items->position, distinct, sizeof(Spot)), estimate = 0;
    size_t count =
        meshopt_simplify(kept, indices.items, indices.count, spots.items->position, distinct, sizeof(Spot), 0,
                         (float)(CAUTION * tolerance / scale), meshopt_SimplifyLockBorder, &estimate);
    if (count == 0 || 10 * count > 9 * (size_t)indices.count)
        return false;
    for (size_t i = 0; i < count; i += 3)
        add_triangle(out, corners.items, kept + i, spots.items);
    *error = greater(*error, estimate * scale / CAUTION);
    return true;
}

Mesh sheets_simplify(const Mesh *mesh, double tolerance, double *error)
{
    int candidates = 0;
    each_face (face, mesh)
        candidates += may_be_sheet(face);
    Mesh out = {0}, sheets[MAX_SHEETS] = {0};
    mesh_reserve(&out, mesh->count);
    each_face (face, mesh) {
        int sheet = candidates >= FEWEST_FACES && may_be_sheet(face) ? 0 : MAX_SHEETS;
        while (sheet < MAX_SHEETS && sheets[sheet].count &&
               !alike_but_for_color(sheets[sheet].faces->look, face->look))
            sheet++;
        mesh_add(sheet < MAX_SHEETS ? &sheets[sheet] : &out, face);
    }
    for (const Mesh *sheet = sheets; sheet < sheets + MAX_SHEETS; sheet++)
        if (sheet->count < FEWEST_FACES || !simplify(&out, sheet, tolerance, error))
            mesh_append(&out, sheet);
    return out;
}
