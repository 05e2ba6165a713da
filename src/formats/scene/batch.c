#include "formats/scene/batch.h"

#include <cglm/quat.h>
#include <meshoptimizer.h>

#include "formats/scene/globe.h"
#include "geometry/color.h"
#include "geometry/triangulate.h"
#include "geometry/uv.h"

/* Within this many metres of its anchor, a float errs by a quarter of a millimetre at most. */
#define REACH 8000.0

enum {
    BATCH_BYTES = 40 << 20,
    BATCH_ROOM = 2 * BATCH_BYTES, /* with its indices, and what its writer makes of it */
    STRIP_VERTICES = 2048         /* welded together, while they are in the processor's cache */
};

static const Color white = {255, 255, 255, 255};

typedef struct Gathering {
    Scene *scene;
    Coloring coloring;
    bool two_sided;
    Globe *globe;
    Vec3 origin;
    Arena *arena; /* holds the batch */
    Batch batch;
    size_t weight;
    Dictionary primitives[FORM_INSTANCE], crowds;
    Arena *feature_arena;
    Feature feature;
    bool feature_listed;
} Gathering;

double linear_light(uint8_t part)
{
    double value = part / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void to_floats(float *to, Vec3 from)
{
    to[0] = (float)from.x + 0.0F; /* never -0, which would not weld with 0 */
    to[1] = (float)from.y + 0.0F;
    to[2] = (float)from.z + 0.0F;
}

static Vec3 local_point(const Gathering *gathering, Vec3 point)
{
    return y_up(gathering->globe ? globe_point(gathering->globe, point) : vec3_sub(point, gathering->origin));
}

static Vec3 local_vector(const Gathering *gathering, Vec3 point, Vec3 vector)
{
    return y_up(gathering->globe ? globe_vector(gathering->globe, point, vector) : vector);
}

/* Rounded, so that the pieces of one plane weld. */
static void set_normal(const Gathering *gathering, float *to, Vec3 point, Vec3 normal)
{
    Vec3 unit = vec3_unit(local_vector(gathering, point, normal), (Vec3){0, 1, 0});
    to_floats(to, unit);
    for (int i = 0; i < 3; i++)
        to[i] = (to[i] + 192.0F) - 192.0F; /* floats this large are 2^-16 apart */
}

static void weld(Gathering *gathering, Primitive *primitive)
{
    int loose = primitive->loose_vertices.count;
    if (loose == 0)
        return;
    Strip strip = {.index_count = primitive->loose_indices.count};
    unsigned *remap = NEW_ARRAY(unsigned, loose);
    strip.vertex_count = (int)meshopt_generateVertexRemap(remap, NULL, loose, primitive->loose_vertices.items,
                                                          loose, sizeof(Vertex));
    Arena *outer = arena_switch(gathering->arena);
    strip.vertices = NEW_ARRAY(Vertex, strip.vertex_count);
    strip.indices = NEW_ARRAY(uint32_t, strip.index_count);
    seq_push(primitive->strips, strip);
    arena_switch(outer);
    for (int i = 0; i < loose; i++)
        strip.vertices[remap[i]] = primitive->loose_vertices.items[i];
    for (int i = 0; i < strip.index_count; i++)
        strip.indices[i] = remap[primitive->loose_indices.items[i]] + primitive->vertex_count;
    primitive->vertex_count += strip.vertex_count;
    primitive->index_count += strip.index_count;
    primitive->loose_vertices.count = primitive->loose_indices.count = 0;
}

static void weld_all(Gathering *gathering)
{
    each_item (primitive, gathering->batch.primitives)
        weld(gathering, *primitive);
}

static void flush(Batcher *batcher)
{
    Gathering *gathering = batcher->gathering;
    if (gathering->weight == 0)
        return;
    ArenaMark mark = arena_mark(current_arena);
    weld_all(gathering);
    arena_release(current_arena, mark);
    Arena *outer = arena_switch(gathering->arena);
    batcher->take(batcher, &gathering->batch);
    arena_switch(outer);
    arena_release(gathering->arena, batcher->scene->batch_mark);
    gathering->batch = (Batch){0};
    gathering->weight = 0;
    memset(gathering->primitives, 0, sizeof gathering->primitives);
    gathering->crowds = (Dictionary){0};
    gathering->feature_listed = false;
}

/* The current feature's number. The batch's arena must be current. */
static float list_feature(Gathering *gathering)
{
    if (!gathering->feature.name)
        return 0;
    if (!gathering->feature_listed) {
        seq_push(gathering->batch.features, feature_copy(gathering->scene, &gathering->feature));
        for (int i = 0; i < gathering->scene->fields.count; i++)
            gathering->weight += gathering->feature.values[i] ? strlen(gathering->feature.values[i]) : 0;
    }
    gathering->feature_listed = true;
    return gathering->scene->fields.count ? (float)(gathering->batch.features.count - 1) : 0;
}

static Primitive *primitive_for(Gathering *gathering, const SceneMaterial *material, FaceForm form)
{
    Primitive *primitive = dictionary_get(&gathering->primitives[form], material->key);
    if (!primitive) {
        primitive = NEW(Primitive);
        *primitive = (Primitive){.material = material, .form = form};
        dictionary_set(&gathering->primitives[form], material->key, primitive);
        seq_push(gathering->batch.primitives, primitive);
    }
    return primitive;
}

/* For a face of one colour. */
static bool tints_vertices(const Gathering *gathering, const Face *face)
{
    return gathering->coloring == COLOR_VERTICES ||
           (gathering->coloring == COLOR_EITHER && face->form == FORM_POLYGON && face->look->texture);
}

static const SceneMaterial *material_for(const Gathering *gathering, const Face *face)
{
    const Color *colors = face->corners ? face->corners->colors : NULL;
    bool blend = !colors && face->look->color.a < 255;
    for (int i = 0; colors && i < face->count; i++)
        blend |= colors[i].a < 255;
    Look look = *face->look;
    if (gathering->coloring == COLOR_MATERIALS)
        look.color = face_mean_color(face);
    else if (colors || tints_vertices(gathering, face))
        look.color = white;
    look.texture = face->form == FORM_POLYGON ? look.texture : NULL;
    return scene_material(gathering->scene, &look, blend, gathering->two_sided);
}

static void add_vertices(const Gathering *gathering, Primitive *primitive, const Face *face, const Vec2 *uvs,
                         float feature)
{
    Corners corners = face->corners ? *face->corners : (Corners){0};
    Vertex vertex = {.color = tints_vertices(gathering, face) ? face->look->color : white,
                     .feature = feature};
    if (face->form == FORM_POLYGON)
        set_normal(gathering, vertex.normal, face->points[0], face->normal);
    for (int i = 0; i < face->count; i++) {
        to_floats(vertex.position,
                  vec3_sub(local_point(gathering, face->points[i]), gathering->batch.anchor));
        if (corners.normals && face->form == FORM_POLYGON)
            set_normal(gathering, vertex.normal, face->points[i], corners.normals[i]);
        if (corners.colors && gathering->coloring != COLOR_MATERIALS)
            vertex.color = corners.colors[i];
        if (uvs) {
            vertex.uv[0] = (float)uvs[i].x + 0.0F;
            vertex.uv[1] = (float)uvs[i].y + 0.0F;
        }
        primitive->colored |= memcmp(&vertex.color, &white, sizeof white) != 0;
        seq_push(primitive->loose_vertices, vertex);
    }
}

/* `previous` is the primitive of an earlier face of the batch that looks the same, or NULL. */
static Primitive *add_face(Gathering *gathering, const Face *face, Primitive *previous)
{
    Triangles triangles = triangulate(face);
    if (face->form == FORM_POLYGON && triangles.count == 0)
        return previous;
    const SceneMaterial *material = previous ? previous->material : material_for(gathering, face);
    const Vec2 *uvs = material->texture ? face_uvs(face) : NULL;

    Arena *outer = arena_switch(gathering->arena);
    Primitive *primitive = previous ? previous : primitive_for(gathering, material, face->form);
    uint32_t first = primitive->loose_vertices.count;
    add_vertices(gathering, primitive, face, uvs, list_feature(gathering));
    each_item (triangle, triangles)
        for (int i = 0; i < 3; i++)
            seq_push(primitive->loose_indices, first + triangle->corners[i]);
    for (int i = 0; face->form == FORM_LINE && i < 2 * (face->count - 1); i++)
        seq_push(primitive->loose_indices, first + (i + 1) / 2);
    if (face->form == FORM_POINT)
        seq_push(primitive->loose_indices, first);
    arena_switch(outer);
    gathering->weight += face->count * sizeof(Vertex);
    return primitive;
}

/* False for a box that is flat, sheared or mirrored, which a node cannot show. */
static bool place(const Gathering *gathering, const Face *face, Vec3 size, Placement *placement)
{
    Vec3 edges[3], units[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = vec3_sub(face->points[i + 1], face->points[0]);
        units[i] = vec3_unit(edges[i], (Vec3){0});
    }
    if (vec3_dot(vec3_cross(units[0], units[1]), units[2]) < 1 - 1e-10)
        return false;
    for (int i = 0; i < 3; i++)
        edges[i] = local_vector(gathering, face->points[0], edges[i]);
    Vec3 up = vec3_unit(edges[2], UP), south = vec3_unit(vec3_cross(edges[0], up), UP);
    mat3 turn;
    to_floats(turn[0], vec3_cross(up, south));
    to_floats(turn[1], up);
    to_floats(turn[2], south);
    versor rotation;
    glm_mat3_quat(turn, rotation);
    memcpy(placement->rotation, rotation, sizeof rotation);
    to_floats(placement->scale, (Vec3){vec3_length(edges[0]) / size.x, vec3_length(edges[2]) / size.z,
                                       vec3_length(edges[1]) / size.y});
    to_floats(placement->translation,
              vec3_sub(local_point(gathering, face->points[0]), gathering->batch.anchor));
    return true;
}

static bool add_instance(Gathering *gathering, const Face *face, const Prototype *prototype)
{
    Placement placement = {0};
    if (gathering->scene->instancing == INSTANCE_NONE ||
        !place(gathering, face, prototype->model.size, &placement))
        return false;
    const char *key = text_printf("%s %s", color_text(face->look->color), prototype->name);
    Arena *outer = arena_switch(gathering->arena);
    Crowd *crowd = dictionary_get(&gathering->crowds, key);
    if (!crowd) {
        crowd = COPY(Crowd, (&(Crowd){text_printf("%s", key), prototype, face->look->color}), 1);
        dictionary_set(&gathering->crowds, crowd->key, crowd);
        seq_push(gathering->batch.crowds, crowd);
    }
    placement.feature = list_feature(gathering);
    seq_push(crowd->placements, placement);
    arena_switch(outer);
    gathering->weight += 10 * sizeof placement; /* a node takes that much text */
    return true;
}

static bool within_reach(Vec3 offset)
{
    return fabs(offset.x) < REACH && fabs(offset.y) < REACH && fabs(offset.z) < REACH;
}

/* Sees that the batch can take a face at `point`. Returns whether it is a new batch. */
static bool make_room(Batcher *batcher, Vec3 point)
{
    Gathering *gathering = batcher->gathering;
    Vec3 local = local_point(gathering, point);
    if (gathering->weight >= BATCH_BYTES || !within_reach(vec3_sub(local, gathering->batch.anchor)))
        flush(batcher);
    if (gathering->weight == 0 && (batcher->scene->by_feature || !within_reach(local)))
        gathering->batch.anchor = (Vec3){rint(local.x), rint(local.y), rint(local.z)};
    return gathering->weight == 0;
}

static void take_mesh(Writer *writer, const Mesh *mesh)
{
    Batcher *batcher = (Batcher *)writer;
    Gathering *gathering = batcher->gathering;
    Primitive *primitive = NULL;
    const Look *look = NULL; /* of the faces that can go on in `primitive` */
    each_face (face, mesh) {
        bool plain = face->form == FORM_POLYGON && !(face->corners && face->corners->colors);
        if (make_room(batcher, face->points[0]) || !plain || face->look != look)
            primitive = NULL;
        look = plain ? face->look : NULL;
        ArenaMark mark = arena_mark(current_arena);
        const Prototype *prototype =
            face->form == FORM_INSTANCE ? scene_prototype(batcher->scene, face) : NULL;
        if (!prototype) {
            primitive = add_face(gathering, face, primitive);
        } else if (!add_instance(gathering, face, prototype)) {
            Mesh expanded = {0};
            model_place(&expanded, &prototype->model, face);
            gathering->two_sided = prototype->model.two_sided;
            take_mesh(writer, &expanded);
            gathering->two_sided = false;
        }
        if (primitive && primitive->loose_vertices.count >= STRIP_VERTICES)
            weld(gathering, primitive);
        arena_release(current_arena, mark);
    }
}

static void take_feature(Writer *writer, const Feature *feature)
{
    Batcher *batcher = (Batcher *)writer;
    Gathering *gathering = batcher->gathering;
    if (batcher->scene->by_feature)
        flush(batcher);
    arena_reset(gathering->feature_arena);
    Arena *outer = arena_switch(gathering->feature_arena);
    gathering->feature = feature_copy(batcher->scene, feature);
    gathering->feature_listed = false;
    arena_switch(outer);
}

static void finish(Writer *writer)
{
    Batcher *batcher = (Batcher *)writer;
    flush(batcher);
    batcher->finish(batcher);
}

static void *allocate_for_meshoptimizer(size_t size)
{
    return allocate(size, 1);
}

static void leave_to_arena(void *memory)
{
    (void)memory;
}

Writer *batcher_begin(Batcher *batcher)
{
    meshopt_setAllocator(allocate_for_meshoptimizer, leave_to_arena); /* its own would throw */
    Scene *scene = batcher->scene;
    if (!scene->batch_arena) {
        scene->batch_arena = arena_child(scene->arena);
        scene->batch_mark = arena_reserve(scene->batch_arena, BATCH_ROOM);
    }
    batcher->writer = (Writer){take_feature, take_mesh, finish};
    batcher->home = current_arena;
    batcher->gathering = NEW(Gathering);
    *batcher->gathering = (Gathering){.scene = scene,
                                      .coloring = batcher->coloring,
                                      .globe = scene->globe,
                                      .origin = scene->origin,
                                      .arena = scene->batch_arena,
                                      .feature_arena = arena_child(current_arena)};
    return &batcher->writer;
}

Batch batch_of_model(const Batcher *batcher, const Crowd *crowd)
{
    const Model *model = &crowd->prototype->model;
    Vec3 box[] = {{0}, {model->size.x, 0, 0}, {0, model->size.y, 0}, {0, 0, model->size.z}};
    Face instance = {.points = box, .count = 4, .rings = 1, .normal = UP, .x = EAST, .look = &plain_look};
    face_edit_look(&instance)->color = crowd->tint;
    Mesh mesh = {0};
    model_place(&mesh, model, &instance);
    Gathering gathering = {.scene = batcher->scene,
                           .coloring = batcher->coloring,
                           .two_sided = model->two_sided,
                           .arena = current_arena};
    each_face (face, &mesh)
        add_face(&gathering, face, NULL);
    weld_all(&gathering);
    return gathering.batch;
}
