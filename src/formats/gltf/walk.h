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
    const json_t *json;
    bool blended, masked, two_sided;
    const json_t *image; /* the number of the base colour's, or NULL */
    double uv_offset[2], uv_scale[2], uv_turn;
    int uv_set;
} GltfMaterial;

typedef struct GltfMorph {
    GltfRows positions, normals;
    double weight;
} GltfMorph;

/* A primitive, at one of its places. If it has no triangles, its material and vertices are not read. */
typedef struct GltfPart {
    GltfFrame frame;
    GltfMaterial material;
    const GltfInput *input;
    GltfRows positions, normals, uvs, colors, indices;
    GltfRows uv_sets[2];
    SEQ(GltfMorph) morphs;
    GltfRows joints[2], weights[2];
    const GltfFrame *bones; /* from the mesh to the file's own axes, for each joint of its skin */
    size_t bone_count;
    size_t triangles;
    double mode;
} GltfPart;

void gltf_walk(const GltfInput *input, void (*visit)(const GltfPart *part, void *data), void *data);

/* The rows of a triangle's corners, which may lie past the last. */
void gltf_triangle(const GltfPart *part, size_t triangle, size_t vertices[3]);

/* In the part's frame, with its default morph weights and its skin's pose. The normal may be zero. */
void gltf_vertex(const GltfPart *part, size_t vertex, Vec3 *position, Vec3 *normal);

/* With the texture's transform applied. As in glTF, v runs down the image. */
Vec2 gltf_uv(const GltfPart *part, size_t vertex);
