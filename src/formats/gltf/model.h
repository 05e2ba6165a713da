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

typedef struct Model {
    Mesh mesh; /* triangles that fill the unit cube, Z up. As everywhere, v runs up an image. */
    Vec3 size; /* as it was modelled, in metres; at least a millimetre each way */
    SEQ(ModelImage) images;
    bool two_sided; /* some material asks to be seen from behind too */
} Model;

/* Checks everything, and refuses what is not a self-contained GLB. The images point into `glb`. */
Model model_read(const char *glb, size_t size, const char *name);

/* Shares the original's looks and corners. */
Model model_of_original(const Original *original);

/* Appends the model's triangles where an instance puts them, with its tags and row, tinted by its colour. */
void model_place(Mesh *out, const Model *model, const Face *instance);
