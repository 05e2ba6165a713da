/*
 * Gathers features into welded, indexed triangles, a primitive for each material, and hands them over a batch
 * at a time. Y is up here: x is east and z is south.
 */
#pragma once

#include "formats/scene/scene.h"

/*
 * With a precision, positions are whole steps of a lattice. The shared one is the same in every batch, so
 * ground that spans tiles has no cracks. On the globe it tilts away from the origin, so buildings have one
 * that is upright at the anchor: a corner that lay on an upright or level edge still does.
 */
typedef enum Lattice { LATTICE_SHARED, LATTICE_UPRIGHT, LATTICES } Lattice;

typedef struct Vertex {
    float position[3]; /* from the batch's anchor */
    float normal[3];
    float uv[2][2]; /* v runs up the image. Only a model can have the second set */
    Color color;
    float feature; /* a number among the batch's */
} Vertex;

/* A piece of a primitive. Indices count from the primitive's first vertex. */
typedef struct Strip {
    Vertex *vertices;
    uint32_t *indices;
    int vertex_count, index_count;
} Strip;

typedef struct Primitive {
    const SceneMaterial *material;
    FaceForm form; /* triangles, segments or points */
    Lattice lattice;
    int uv_sets;
    int uv_bits;  /* after the point, if texture coordinates are rounded */
    bool colored; /* some vertex is not white */
    SEQ(Strip) strips;
    int vertex_count, index_count;
    SEQ(Vertex) loose_vertices; /* not yet welded into a strip */
    SEQ(uint32_t) loose_indices;
} Primitive;

#define each_vertex(vertex, primitive)                                                                       \
    each_item (strip_, (primitive)->strips)                                                                  \
        for (const Vertex *vertex = strip_->vertices; vertex < strip_->vertices + strip_->vertex_count;      \
             vertex++)

#define each_index(index, primitive)                                                                         \
    each_item (strip_, (primitive)->strips)                                                                  \
        for (const uint32_t *index = strip_->indices; index < strip_->indices + strip_->index_count; index++)

static inline int corners_of(const Primitive *primitive)
{
    return primitive->form == FORM_POLYGON ? 3 : primitive->form == FORM_LINE ? 2 : 1;
}

typedef struct Placement {
    float translation[3], rotation[4], scale[3]; /* as glTF has them, from the batch's anchor */
    float feature;
} Placement;

typedef struct Crowd {
    const char *key;
    const Prototype *prototype;
    Color tint;
    SEQ(Placement) placements;
    const Primitive *motif; /* in place of a prototype: in the unit cube, placed on the upright lattice */
} Crowd;

typedef struct Batch {
    Vec3 anchor; /* from the scene's origin */
    const NodeGroup *group;
    bool ends_group;
    double steps[LATTICES]; /* in metres, or 0 */
    Scope upright;          /* that lattice's axes */
    SEQ(Primitive *) primitives;
    SEQ(Crowd *) crowds;
    SEQ(Feature) features;
} Batch;

typedef enum Coloring {
    COLOR_VERTICES,
    COLOR_EITHER,   /* a face of one colour has it in its material, unless a texture takes that place */
    COLOR_MATERIALS /* any other face has its mean colour there */
} Coloring;

/* A writer that sees batches. Its own struct begins with this. */
typedef struct Batcher {
    Writer writer;
    Scene *scene;
    Arena *home;
    Coloring coloring;
    bool whole_models; /* their colours and texture coordinates stay as their own materials expect them */
    void (*end_group)(struct Batcher *batcher, const NodeGroup *group); /* or NULL */
    void (*take)(struct Batcher *batcher, const Batch *batch);
    void (*finish)(struct Batcher *batcher);
    struct Gathering *gathering;
} Batcher;

/* Set `scene`, `coloring`, `take` and `finish` first. */
Writer *batcher_begin(Batcher *batcher);

/* What each of a crowd looks like, as one batch in the current arena. */
Batch batch_of_model(const Batcher *batcher, const Crowd *crowd);

/* Its feature's, if each has a node, or else the scene's. */
static inline const char *batch_name(const Batcher *batcher, const Batch *batch)
{
    return batcher->scene->by_feature ? batch->features.items[0].name : batcher->scene->name;
}

static inline Vec3 y_up(Vec3 point)
{
    return (Vec3){point.x, point.z, -point.y};
}

static inline Vec3 vec3_of_floats(const float *values)
{
    return (Vec3){values[0], values[1], values[2]};
}

/* An sRGB part as linear light, from 0 to 1. */
double linear_light(uint8_t part);

/* The quaternion that turns x, y and z into these. */
void rotation_of_axes(float *rotation, Vec3 x, Vec3 y, Vec3 z);

/* Call it before the library, whose own allocator would throw. */
void meshoptimizer_use_arenas(void);
