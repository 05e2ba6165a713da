#include "formats/scene/batch.h"

#include <cglm/quat.h>
#include <meshoptimizer.h>
#include <stdlib.h>

#include "formats/scene/gathering.h"
#include "geometry/color.h"

/* Within this many metres of its anchor, a float errs by a quarter of a millimetre at most. */
#define REACH 8000.0

/* A float holds whole numbers, and meshoptimizer's filter does, up to twice this. */
#define MOST_STEPS 0x1p22

enum {
    BATCH_BYTES = 48 << 20,
    BATCH_ROOM = 2 * BATCH_BYTES, /* with its indices, and what its writer makes of it */

    /* A model this small costs less as a copy than as a draw call, until copies would swell the file. */
    MAX_COPIED_MODEL = 1000,
    MAX_COPIED_TRIANGLES = 4000000
};

double linear_light(uint8_t part)
{
    double value = part / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void flush(Batcher *batcher)
{
    Gathering *gathering = batcher->gathering;
    if (gathering->weight == 0)
        return;
    ArenaMark mark = arena_mark(current_arena);
    gathering_close(gathering);
    arena_release(current_arena, mark);
    Arena *outer = arena_switch(gathering->arena);
    if (gathering->batch.primitives.count || gathering->batch.crowds.count)
        batcher->take(batcher, &gathering->batch);
    arena_switch(outer);
    arena_release(gathering->arena, batcher->scene->batch_mark);
    gathering->batch = (Batch){0};
    gathering->weight = 0;
    memset(gathering->primitives, 0, sizeof gathering->primitives);
    gathering->crowds = (Dictionary){0};
    gathering->feature_listed = false;
}

void rotation_of_axes(float *rotation, Vec3 x, Vec3 y, Vec3 z)
{
    mat3 turn;
    to_floats(turn[0], x);
    to_floats(turn[1], y);
    to_floats(turn[2], z);
    versor quaternion;
    glm_mat3_quat(turn, quaternion);
    memcpy(rotation, quaternion, sizeof quaternion);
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
    rotation_of_axes(placement->rotation, vec3_cross(up, south), up, south);
    to_floats(placement->scale, (Vec3){vec3_length(edges[0]) / size.x, vec3_length(edges[2]) / size.z,
                                       vec3_length(edges[1]) / size.y});
    to_floats(placement->translation,
              vec3_sub(local_point(gathering, face->points[0]), gathering->batch.anchor));
    return true;
}

static bool add_instance(Gathering *gathering, const Face *face, const Prototype *prototype)
{
    Placement placement = {0};
    Instancing instancing = gathering->scene->instancing;
    int triangles = prototype->model.mesh.count;
    if (instancing == INSTANCE_LARGE && triangles <= MAX_COPIED_MODEL &&
        gathering->copied < MAX_COPIED_TRIANGLES) {
        gathering->copied += triangles;
        return false;
    }
    if (instancing == INSTANCE_NONE || !place(gathering, face, prototype->model.size, &placement))
        return false;
    const char *key = text_printf("%s %s", color_text(face->look->color), prototype->name);
    Arena *outer = arena_switch(gathering->arena);
    Crowd *crowd = dictionary_get(&gathering->crowds, key);
    if (!crowd) {
        crowd = COPY(Crowd, (&(Crowd){text_printf("%s", key), prototype, face->look->color}), 1);
        dictionary_set(&gathering->crowds, crowd->key, crowd);
        seq_push(gathering->batch.crowds, crowd);
    }
    placement.feature = gathering_feature(gathering);
    seq_push(crowd->placements, placement);
    arena_switch(outer);
    gathering->weight += 10 * sizeof placement; /* a node takes that much text */
    return true;
}

static bool within_reach(const Gathering *gathering, Vec3 offset)
{
    double reach = gathering->step > 0 ? lesser(REACH, MOST_STEPS * gathering->step) : REACH;
    return fabs(offset.x) < reach && fabs(offset.y) < reach && fabs(offset.z) < reach;
}

/* Anchors a new batch for a face at `point`. */
static void begin_batch(Gathering *gathering, Vec3 point)
{
    Batch *batch = &gathering->batch;
    Vec3 local = local_point(gathering, point);
    const NodeGroup *group = &gathering->group;
    if (group->placed && within_reach(gathering, vec3_sub(local, local_point(gathering, group->centre)))) {
        point = group->centre;
        local = local_point(gathering, point);
    }
    double step = gathering->step, unit = step > 0 ? step : 1;
    if (gathering->scene->by_feature || (group->placed && (step > 0 || group->name)) ||
        !within_reach(gathering, local))
        batch->anchor =
            (Vec3){rint(local.x / unit) * unit, rint(local.y / unit) * unit, rint(local.z / unit) * unit};
    Vec3 up = vec3_unit(local_vector(gathering, point, UP), (Vec3){0, 1, 0});
    Vec3 south = vec3_unit(vec3_cross(EAST, up), UP);
    batch->upright = (Scope){.x = vec3_cross(up, south), .y = up, .z = south};
    batch->steps[LATTICE_SHARED] = step;
    batch->steps[LATTICE_UPRIGHT] = UPRIGHT_SHARE * step * greater(group->coarseness, 1);
    batch->group = group;
}

/* Sees that the batch can take a face at `point`. Returns whether it is a new batch. */
static bool make_room(Batcher *batcher, Vec3 point)
{
    Gathering *gathering = batcher->gathering;
    if (gathering->weight >= BATCH_BYTES ||
        !within_reach(gathering, vec3_sub(local_point(gathering, point), gathering->batch.anchor)))
        flush(batcher);
    if (gathering->weight == 0)
        begin_batch(gathering, point);
    return gathering->weight == 0;
}

static void add_model(Gathering *gathering, const Model *model, const Face *instance)
{
    Mesh mesh = {0};
    model_place(&mesh, model, instance);
    Primitive *primitive = NULL;
    for (int i = 0; i < mesh.count; i++) {
        const ModelTriangle *source = &model->triangles.items[i];
        if (i > 0 && (!source->material || source->material != source[-1].material ||
                      mesh.faces[i].corners->colors || mesh.faces[i - 1].corners->colors))
            primitive = NULL;
        if (gathering->whole_models && source->material)
            source = model_unbake(&mesh.faces[i], source, instance);
        primitive = gathering_add(gathering, &mesh.faces[i], source, primitive);
        if (i % 4096 == 0)
            poll_host();
    }
}

/* A face that waits for its turn. */
typedef struct Waiting {
    uint64_t order;
    const Face *face;
    Primitive *primitive;
} Waiting;

static int by_order(const void *a, const void *b)
{
    const Waiting *p = a, *q = b;
    return (p->order > q->order) - (p->order < q->order);
}

/* Round the compass. Faces that look one way have vertices that differ least from each other. */
static uint64_t bearing_order(Vec3 normal)
{
    double share = normal.x / (fabs(normal.x) + fabs(normal.y) + EPSILON);
    return fabs(normal.z) > 0.01 ? 5000 : (uint64_t)(1000 * (normal.y < 0 ? 1 + share : 3 - share) + 0.4171);
}

static void take_mesh(Writer *writer, const Mesh *mesh)
{
    Batcher *batcher = (Batcher *)writer;
    Gathering *gathering = batcher->gathering;
    Primitive *primitive = NULL;
    const Look *look = NULL; /* of the faces that can go on in `primitive` */
    if (mesh->count == 0)
        return;
    Bounds bounds = mesh_bounds(mesh);
    bool compact = within_reach(gathering, vec3_scale(vec3_sub(bounds.high, bounds.low), 16));
    make_room(batcher, mesh->faces->points[0]);
    gathering_choose_lattice(gathering, compact ? mesh : NULL, bounds);
    bool upright = gathering->lattice == LATTICE_UPRIGHT;
    Waiting *waiting = NEW_ARRAY(Waiting, upright ? mesh->count : 0);
    int count = 0;
    each_face (face, mesh) {
        bool plain = face->form == FORM_POLYGON && !(face->corners && face->corners->colors);
        bool fresh =
            !upright && (!compact || gathering->weight >= BATCH_BYTES) && make_room(batcher, face->points[0]);
        if (fresh || !plain || face->look != look)
            primitive = NULL;
        look = plain ? face->look : NULL;
        ArenaMark mark = arena_mark(current_arena);
        int taken = motifs_add(gathering, face, (int)(mesh->faces + mesh->count - face));
        if (taken) {
            face += taken - 1;
        } else if (face->form == FORM_INSTANCE) {
            const Prototype *prototype = scene_prototype(batcher->scene, face);
            if (!add_instance(gathering, face, prototype))
                add_model(gathering, &prototype->model, face);
        } else if (upright) {
            primitive = primitive ? primitive : gathering_primitive(gathering, face, NULL);
            waiting[count] = (Waiting){bearing_order(face->normal) << 32 | count, face, primitive};
            count++;
        } else {
            primitive = gathering_add(gathering, face, NULL, primitive);
        }
        arena_release(current_arena, mark);
    }
    qsort(waiting, count, sizeof *waiting, by_order);
    for (int i = 0; i < count; i++)
        gathering_add(gathering, waiting[i].face, NULL, waiting[i].primitive);
}

static void take_feature(Writer *writer, const Feature *feature)
{
    Batcher *batcher = (Batcher *)writer;
    Gathering *gathering = batcher->gathering;
    if (batcher->scene->by_feature && !batcher->end_group)
        flush(batcher);
    arena_reset(gathering->feature_arena);
    Arena *outer = arena_switch(gathering->feature_arena);
    gathering->feature = feature_copy(batcher->scene, feature);
    gathering->feature_listed = false;
    arena_switch(outer);
}

static void end_group(Batcher *batcher)
{
    batcher->gathering->batch.ends_group = batcher->gathering->weight > 0;
    flush(batcher);
    if (batcher->end_group)
        batcher->end_group(batcher, &batcher->gathering->group);
}

static void take_group(Writer *writer, const NodeGroup *group)
{
    Batcher *batcher = (Batcher *)writer;
    Gathering *gathering = batcher->gathering;
    end_group(batcher);
    arena_reset(gathering->group_arena);
    Arena *outer = arena_switch(gathering->group_arena);
    gathering->group = *group;
    gathering->group.name = group->name ? text_printf("%s", group->name) : NULL;
    arena_switch(outer);
}

static void finish(Writer *writer)
{
    Batcher *batcher = (Batcher *)writer;
    end_group(batcher);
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

void meshoptimizer_use_arenas(void)
{
    meshopt_setAllocator(allocate_for_meshoptimizer, leave_to_arena);
}

Writer *batcher_begin(Batcher *batcher)
{
    meshoptimizer_use_arenas();
    Scene *scene = batcher->scene;
    if (!scene->batch_arena) {
        scene->batch_arena = arena_child(scene->arena);
        scene->batch_mark = arena_reserve(scene->batch_arena, BATCH_ROOM);
    }
    batcher->writer =
        (Writer){.feature = take_feature, .mesh = take_mesh, .finish = finish, .group = take_group};
    batcher->home = current_arena;
    batcher->gathering = NEW(Gathering);

    /* Rounding moves a point by half a cube's diagonal at most. */
    *batcher->gathering = (Gathering){.scene = scene,
                                      .coloring = batcher->coloring,
                                      .whole_models = batcher->whole_models,
                                      .globe = scene->globe,
                                      .origin = scene->origin,
                                      .turned = scene->turned,
                                      .step = 2 * scene->precision / sqrt(3) * (1 - 1e-3),
                                      .arena = scene->batch_arena,
                                      .feature_arena = arena_child(current_arena),
                                      .group_arena = arena_child(current_arena)};
    return &batcher->writer;
}

Batch batch_of_model(const Batcher *batcher, const Crowd *crowd)
{
    const Model *model = &crowd->prototype->model;
    Vec3 box[] = {{0}, {model->size.x, 0, 0}, {0, model->size.y, 0}, {0, 0, model->size.z}};
    Face instance = {.points = box, .count = 4, .rings = 1, .normal = UP, .x = EAST, .look = &plain_look};
    face_edit_look(&instance)->color = crowd->tint;
    Gathering gathering = {.scene = batcher->scene,
                           .coloring = batcher->coloring,
                           .whole_models = batcher->whole_models,
                           .arena = current_arena};
    add_model(&gathering, model, &instance);
    gathering_close(&gathering);
    return gathering.batch;
}
