#include "modelling/faces/instances.h"

#include <inttypes.h>

#include "base/dictionary.h"
#include "base/hash.h"
#include "geometry/pack.h"
#include "geometry/transform.h"
#include "geometry/uv.h"
#include "modelling/faces/primitive.h"

/* A binary fraction, since the round numbers that people write never lie halfway between two of those. */
#define GRAIN (1.0 / 16384)

/* An instance's box must have room, even round a flat original. */
#define THINNEST 0.001

static double on_grain(double value)
{
    return round(value / GRAIN) * GRAIN + 0.0; /* -0 is 0 */
}

static Vec3 *all_on_grain(const Vec3 *values, int count)
{
    Vec3 *snapped = NEW_ARRAY(Vec3, count);
    for (int i = 0; i < count; i++)
        snapped[i] = (Vec3){on_grain(values[i].x), on_grain(values[i].y), on_grain(values[i].z)};
    return snapped;
}

/* Whole copies of a texture make no difference, and are taken off. */
static Vec2 *fixed_uvs(const Face *face)
{
    Vec2 *uvs = COPY(Vec2, face_uvs(face), face->count);
    Vec2 whole = {floor(on_grain(uvs[0].x)), floor(on_grain(uvs[0].y))};
    for (int i = 0; i < face->count; i++)
        uvs[i] = (Vec2){on_grain(uvs[i].x - whole.x), on_grain(uvs[i].y - whole.y)};
    return uvs;
}

/* Only its form and look, in the frame of `box`, and rounded so that like faces are equal. */
static Face seen_from(const Scope *box, const Face *face)
{
    Transform turn = {.x = {box->x.x, box->y.x, box->z.x},
                      .y = {box->x.y, box->y.y, box->z.y},
                      .z = {box->x.z, box->y.z, box->z.z}};
    Face moved = face_translated(face, vec3_scale(box->origin, -1));
    moved = face_transformed(&moved, &turn);
    Face local = face_new(all_on_grain(moved.points, moved.count), moved.count);
    local.ends = moved.ends, local.rings = moved.rings, local.look = moved.look;
    face_orient(&local, moved.normal);
    Corners given = moved.corners ? *moved.corners : (Corners){0};
    *face_edit_corners(&local) =
        (Corners){given.colors, given.normals ? all_on_grain(given.normals, moved.count) : NULL,
                  look_has_images(face->look) ? fixed_uvs(face) : NULL};
    return local;
}

static uint64_t hash_of(const Original *original)
{
    ArenaMark mark = arena_mark(current_arena);
    Bytes packed = {0};
    mesh_pack(&packed, &original->mesh, 0, false);
    uint64_t hash = mix_bytes(0, packed.data, packed.size);
    arena_release(current_arena, mark);
    return hash;
}

static void add_copy(Mesh *out, const Mesh *polygons, const char *rule, Dictionary *known)
{
    Scope box = mesh_scope(polygons);
    box.size = (Vec3){greater(on_grain(box.size.x), THINNEST), greater(on_grain(box.size.y), THINNEST),
                      greater(on_grain(box.size.z), THINNEST)};
    ArenaMark mark = arena_mark(current_arena);
    Original *original = NEW(Original);
    original->size = box.size;
    mesh_reserve(&original->mesh, polygons->count);
    each_face (face, polygons) {
        Face local = seen_from(&box, face);
        mesh_add(&original->mesh, &local);
    }
    const char *name = text_printf("%s_%016" PRIx64, rule, hash_of(original));
    const Face *first = dictionary_get(known, name);
    if (first)
        arena_release(current_arena, mark);
    add_instance(out, polygons->faces, &box, first ? first->model : name);
    Face *instance = &out->faces[out->count - 1];
    instance->original = first ? first->original : original;
    if (!first)
        dictionary_set(known, name, COPY(Face, instance, 1));
}

void make_instances(Mesh *out, const Mesh *in, const char *rule)
{
    Dictionary known = {0};
    Mesh polygons = {0};
    each_face (face, in) {
        mesh_add(face->form == FORM_POLYGON ? &polygons : out, face);
        bool last = face == in->faces + in->count - 1 || face[1].operand != face->operand ||
                    face[1].origin != face->origin;
        if (last && polygons.count) {
            poll_host();
            add_copy(out, &polygons, rule, &known);
            polygons.count = 0;
        }
    }
}
