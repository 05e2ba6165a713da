/* Reads the binary glTF models that rules insert. */
#pragma once

#include "geometry/mesh.h"

enum { MAX_MODEL_BYTES = 64 << 20, MAX_MODEL_JSON = 8 << 20, MAX_MODEL_TRIANGLES = 500000 };

/* A PNG or JPEG within the model's own bytes. */
typedef struct ModelImage {
    const char *name; /* as the faces' looks call it: the model's name, `#` and a number */
    const char *data;
    size_t size;
} ModelImage;

/* A material as the file has it, which a glTF export passes on whole. */
typedef struct ModelMaterial {
    const struct json_t *json, *root;
    const char *const *image_names; /* for each of the file's images that is in use */
    const char *name;
    uint64_t identity;
    int uv_sets;
    bool two_sided;
    const Look *look; /* as near as a look comes to it */
} ModelMaterial;

/* What a triangle was before its material's colour and texture transform were worked into its face. */
typedef struct ModelTriangle {
    const ModelMaterial *material; /* or NULL */
    Vec2 uvs[2][3];
    Color colors[3];
} ModelTriangle;

typedef struct Model {
    Mesh mesh; /* triangles that fill the unit cube, Z up. As everywhere, v runs up an image. */
    Vec3 size; /* as it was modelled, in metres; at least a millimetre each way */
    SEQ(ModelImage) images;
    SEQ(ModelTriangle) triangles; /* for each face */
} Model;

/* Checks everything, and refuses what is not a self-contained GLB. The images point into `glb`. */
Model model_read(const char *glb, size_t size, const char *name);

/* Shares the original's looks and corners. */
Model model_of_original(const Original *original);
Mesh original_in_unit_cube(const Original *original);

/* Appends the model's triangles where an instance puts them, with its tags and row, tinted by its colour. */
void model_place(Mesh *out, const Model *model, const Face *instance);

/* Gives a placed triangle the colours and texture coordinates that its own material expects. Returns
 * `source`, with its corners in the face's order. */
const ModelTriangle *model_unbake(Face *face, const ModelTriangle *source, const Face *instance);

/* Visits each object within a material that refers to a texture. */
void material_each_texture(struct json_t *material, void (*visit)(struct json_t *reference, void *data),
                           void *data);

static inline Color color_tinted(Color color, Color tint)
{
    return (Color){color.r * tint.r / 255, color.g * tint.g / 255, color.b * tint.b / 255,
                   color.a * tint.a / 255};
}
