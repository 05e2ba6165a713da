/* A batch while faces are being added to it. */
#pragma once

#include "formats/scene/batch.h"
#include "formats/scene/globe.h"

/* Of the scene's precision, what rounding to the upright lattice may use. Its tilt has the rest. */
#define UPRIGHT_SHARE 0.85

/* What a look of the mesh at hand came to. */
typedef struct Outfit {
    const Look *look;
    Primitive *primitive;
    Color color;
} Outfit;

typedef struct Gathering {
    Scene *scene;
    Coloring coloring;
    bool whole_models, turned;
    Globe *globe;
    Vec3 origin;
    double step;  /* of the shared lattice, or 0 */
    Arena *arena; /* holds the batch */
    Batch batch;
    size_t weight;
    int copied; /* the triangles of models that the whole file has as copies by choice */
    Dictionary primitives[LATTICES][FORM_INSTANCE], crowds;

    Arena *feature_arena, *group_arena;
    Feature feature;
    bool feature_listed;
    NodeGroup group;

    /* Of the mesh at hand. On the upright lattice, `centre` goes to `place.origin`, and so on, in steps. */
    Vec3 centre;
    Scope place;
    Lattice lattice;
    bool leans;           /* so much that each point must be placed exactly instead */
    double longest_motif; /* in steps: a longer one would stray by standing level */
    Outfit outfits[2];    /* the last motif's, and the last narrow one's */

    SEQ(struct Motif *) motifs;
    Dictionary motif_keys;
} Gathering;

static inline void to_floats(float *to, Vec3 from)
{
    to[0] = (float)from.x + 0.0F; /* never -0, which would not weld with 0 */
    to[1] = (float)from.y + 0.0F;
    to[2] = (float)from.z + 0.0F;
}

static inline Vec3 local_vector(const Gathering *gathering, Vec3 point, Vec3 vector)
{
    return y_up(gathering->globe    ? globe_vector(gathering->globe, point, vector)
                : gathering->turned ? (Vec3){-vector.x, -vector.y, vector.z}
                                    : vector);
}

static inline Vec3 local_point(const Gathering *gathering, Vec3 point)
{
    return gathering->globe ? y_up(globe_point(gathering->globe, point))
                            : local_vector(gathering, point, vec3_sub(point, gathering->origin));
}

/* In steps. */
static inline Vec3 upright_vector(const Gathering *gathering, Vec3 vector)
{
    const Scope *place = &gathering->place;
    return (Vec3){place->x.x * vector.x + place->y.x * vector.y, place->z.y * vector.z,
                  place->x.z * vector.x + place->y.z * vector.y};
}

static inline Vec3 upright_point(const Gathering *gathering, Vec3 point)
{
    const Batch *batch = &gathering->batch;
    if (gathering->leans)
        return vec3_scale(
            scope_to_local(&batch->upright, vec3_sub(local_point(gathering, point), batch->anchor)),
            1 / batch->steps[LATTICE_UPRIGHT]);
    const Scope *place = &gathering->place;
    Vec3 offset = vec3_sub(point, gathering->centre),
         at = vec3_add(place->origin, upright_vector(gathering, offset));
    at.y += place->x.y * offset.x + place->y.y * offset.y;
    return at;
}

/* To the nearest whole number, below 2^51. */
static inline double whole(double value)
{
    return (value + 0x1.8p52) - 0x1.8p52;
}

static inline void primitive_round_uv(const Primitive *primitive, float *to, Vec2 uv)
{
    if (primitive->uv_bits) {
        double steps = 1 << primitive->uv_bits;
        uv = (Vec2){whole(uv.x * steps) / steps, whole(uv.y * steps) / steps};
    }
    to[0] = (float)uv.x + 0.0F;
    to[1] = (float)uv.y + 0.0F;
}

/* Lists the triangles of a flat, convex quadrilateral whose loose vertices begin at `first`. */
void primitive_close_quad(Primitive *primitive, int first);

/* The one that takes the face. `source` is NULL but for a model's triangle. */
Primitive *gathering_primitive(Gathering *gathering, const Face *face, const ModelMaterial *source);

/* The current feature's number. The batch's arena must be current. */
float gathering_feature(Gathering *gathering);

/* For the faces that follow, which are `mesh`'s. With NULL, the shared lattice. */
void gathering_choose_lattice(Gathering *gathering, const Mesh *mesh, Bounds bounds);

/*
 * `source` is NULL but for a model's triangle. `previous` is what this returned for an earlier face of the
 * batch that looks the same, or NULL.
 */
Primitive *gathering_add(Gathering *gathering, const Face *face, const ModelTriangle *source,
                         Primitive *previous);

/* Makes the batch ready for its writer. */
void gathering_close(Gathering *gathering);

/* motifs.c: takes the first of `most` faces that make one motif, and returns how many. */
int motifs_add(Gathering *gathering, const Face *faces, int most);
void motifs_close(Gathering *gathering);
