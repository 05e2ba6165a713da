/* Walks a GLB's default scene: its nodes, their instances, and the primitives and materials of those. */
#pragma once

#include "formats/gltf/input.h"
#include "geometry/vec.h"

enum { MAX_MODEL_DEPTH = 100 };

/* Where a node's axes and origin lie, Z up. */
typedef struct GltfFrame {
    Vec3 x, y, z, origin;
} GltfFrame;

Vec3 gltf_frame_point(const GltfFrame *frame, Vec3 point);

typedef struct GltfMaterial {
    int number;                  /* -1 if the primitive has none */
    double tint[4], emission[3]; /* linear */
    double roughness, metalness; /* NaN where a map gives them */
    bool blended, masked, two_sided;
    int image; /* the base colour's, or -1 */
    Reader image_file;
    double uv_offset[2], uv_scale[2], uv_turn;
    int uv_set;
} GltfMaterial;

/* A primitive, at one of its places. If it has no triangles, its material and vertices are not read. */
typedef struct GltfPart {
    GltfFrame frame;
    GltfMaterial material;
    GltfRows positions, normals, uvs, colors, indices;
    size_t triangles;
    double mode;
} GltfPart;

void gltf_walk(const GltfInput *input, void (*visit)(const GltfPart *part, void *data), void *data);

/* The rows of a triangle's corners, which may lie past the last. */
void gltf_triangle(const GltfPart *part, size_t triangle, size_t vertices[3]);

/* With the texture's transform applied. As in glTF, v runs down the image. */
Vec2 gltf_uv(const GltfPart *part, size_t vertex);
