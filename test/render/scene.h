/* A GLB as one list of triangles, Z up, in floats. Unlike formats/gltf/model.h it is made for whole cities.
 */
#pragma once

#include "base/arena.h"
#include "geometry/vec.h"

typedef struct Material {
    float color[4], emission[3]; /* linear */
    const uint8_t *texels;       /* sRGB with alpha, from the top; or NULL */
    int width, height;
    bool two_sided, opaque;
} Material;

typedef struct Vertex {
    float position[3], normal[3], uv[2], color[4];
} Vertex;

typedef struct Triangle {
    uint32_t vertices[3];
    const Material *material;
} Triangle;

typedef struct Scene {
    SEQ(Vertex) vertices;
    SEQ(Triangle) triangles;
    Bounds bounds;
} Scene;

static inline Vec3 vec3_of_floats(const float *v)
{
    return (Vec3){v[0], v[1], v[2]};
}

/* Adds a file's default scene. */
void scene_read(Scene *scene, const char *path);
