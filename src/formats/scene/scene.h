/* What all the writers of one export share, and what a writer is. */
#pragma once

#include "formats/gltf/model.h"
#include "formats/text/stream.h"
#include "base/dictionary.h"
#include "geometry/mesh.h"

typedef enum PropertyType {
    PROPERTY_TEXT,
    PROPERTY_INT32,
    PROPERTY_INT64,
    PROPERTY_FLOAT,
    PROPERTY_BOOLEAN
} PropertyType;

typedef struct Property {
    const char *name;
    PropertyType type;
    bool nullable;
    bool huge; /* some integer is too large for a double */
} Property;

/* A source row, or a shape. */
typedef struct Feature {
    const char *name; /* unique */
    const char *layer;
    const char *const *values; /* as text, or NULL, for each of the scene's fields */
} Feature;

#define TEXTURE_FOLDER "pg3d_textures/"

/* A PNG or JPEG image. */
typedef struct Texture {
    const char *name;
    Bytes content;
    /* The scene fills in the rest. */
    const char *mime, *path;
    uint64_t hash;
    int side; /* the longer, in pixels */
    bool has_alpha, mean_known;
    Color mean;
    double spread; /* the standard deviation of its brightness, from 0 to 255 */
} Texture;

/* A model that instances show. */
typedef struct Prototype {
    const char *name;
    Model model;
    uint64_t hash;
} Prototype;

typedef struct SceneMaterial {
    const char *key;
    Look look;                                /* without its images, and never ALPHA_AUTO */
    const Texture *texture, *maps[MAP_KINDS]; /* each may be NULL */
    int texels;                               /* the longest side of those, or 0 */
    uint64_t hash;                            /* of their content */
    const ModelMaterial *source;              /* or NULL */
    bool faded;                               /* a tint has made its source translucent */
    bool see_through;                         /* by its texture */
    bool two_sided;
} SceneMaterial;

/* INSTANCE_LARGE gives nodes to large models, and copies the others. */
typedef enum Instancing { INSTANCE_NODES, INSTANCE_GPU, INSTANCE_NONE, INSTANCE_LARGE } Instancing;
typedef enum Asset { ASSET_TEXTURE, ASSET_MODEL } Asset;

typedef struct Scene {
    Arena *arena; /* lasts for the export */
    Output *output;
    const char *name; /* a safe_name(), for files */

    /* The texture or model that meshes call `*name`, which it changes to UTF-8. */
    Bytes (*load)(struct Scene *scene, Asset asset, const char **name);

    /* Text that a mesh holds, as UTF-8. NULL if it is that already. */
    const char *(*recode)(const char *text);

    int srid;
    const char *authority, *code; /* of the CRS, or NULL */
    Vec3 origin;
    struct Globe *globe; /* NULL: coordinates are the CRS's, less the origin */
    bool turned;         /* without a globe: the CRS's x runs west and its y south */
    const char *heights; /* what z is measured from, if the export is on the globe */

    SEQ(Property) fields; /* none: features are not told apart */
    bool by_feature;      /* a node for each feature, and not a mesh for each material */
    Instancing instancing;
    bool compress, embed;
    double precision;       /* how far a vertex may be moved so that it compresses better */
    bool colored_materials; /* in glTF, instead of vertices */

    Arena *batch_arena; /* one writer at a time has it, from this mark on */
    ArenaMark batch_mark;

    Dictionary textures, prototypes, materials;
    SEQ(const Texture *) used_textures;
} Scene;

/* Each is read once, and kept in the scene's arena. */
const Texture *scene_texture(Scene *scene, const char *name);
const Prototype *scene_prototype(Scene *scene, const Face *instance);
const SceneMaterial *scene_material(Scene *scene, const Look *look, bool blend, const ModelMaterial *source);

/* As glTF has it: roughness in green and metalness in blue. NULL if the material has neither map. */
const Texture *scene_finish_map(Scene *scene, const SceneMaterial *material);

Color texture_mean_color(const Texture *texture);

/* Whether it is opaque and so even, like plaster, that its mean colour can stand for it. */
bool texture_is_calm(const Texture *texture);

static inline const char *scene_text(const Scene *scene, const char *text)
{
    return scene->recode ? scene->recode(text) : text;
}

/* Gives the scene a texture that meshes call `key`. */
const Texture *scene_add_texture(Scene *scene, const char *key, Texture texture);

/* A copy in the current arena. */
Feature feature_copy(const Scene *scene, const Feature *feature);

/* Its values, as a JSON object. */
const char *feature_json(const Scene *scene, const Feature *feature);

Color face_mean_color(const Face *face);

/* Notes in `home` what a writer has written, under a copy of `key`. Returns `number`. */
int remember(Arena *home, Dictionary *known, const char *key, int number);

/* Writes the textures that were used as files. */
void scene_write_textures(const Scene *scene);

/* The generator's record of where the coordinates lie, as a JSON object's members. */
const char *scene_placement_json(const Scene *scene);

/* Features that get a node of their own. A chunk's coarser levels come before the chunk itself. */
typedef struct NodeGroup {
    const char *name; /* NULL for a tile */
    bool placed;      /* around `centre`, in the CRS */
    Vec3 centre;
    int level;
    const double *error; /* of that level, in metres, by the time the next group begins */
    double coarseness;   /* by how much its buildings' precision may be multiplied */
    bool collision;
} NodeGroup;

/*
 * A writer lives in the arena that was current when it was made. Each feature is announced, then given its
 * meshes. Those calls need another arena, for scratch, which the caller may reset after each.
 */
typedef struct Writer {
    void (*feature)(struct Writer *writer, const Feature *feature);
    void (*mesh)(struct Writer *writer, const Mesh *mesh);
    void (*finish)(struct Writer *writer);
    void (*group)(struct Writer *writer, const NodeGroup *group); /* of the features that follow; for glTF */
} Writer;
