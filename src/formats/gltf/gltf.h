/* A glTF file while it is being written: its binary buffer, and the lists of its JSON. */
#pragma once

#include "formats/scene/batch.h"

typedef enum GltfList {
    GLTF_ROOTS,
    GLTF_NODES,
    GLTF_MESHES,
    GLTF_MATERIALS,
    GLTF_TEXTURES,
    GLTF_IMAGES,
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_TABLES,
    GLTF_LISTS
} GltfList;

typedef struct Gltf {
    const Scene *scene;
    Stream binary, lists[GLTF_LISTS];
    uint64_t decoded_size; /* of the compressed views */
    bool uses_mesh_features, uses_gpu_instances, uses_instance_features;
} Gltf;

enum { GL_UNSIGNED_SHORT = 5123, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };

typedef enum ViewUse { VIEW_VERTICES, VIEW_TRIANGLES, VIEW_INDICES, VIEW_INSTANCES } ViewUse;

typedef struct Accessor {
    const void *items;
    int count;
    int component, components;
    ViewUse use;
    const char *more; /* further members of its JSON, each after a comma; or NULL */
} Accessor;

Gltf gltf_begin(const Scene *scene, Output *scratch);

/* These return the number of what they add. */
int gltf_add(Gltf *gltf, GltfList list, const char *format, ...) PRINTF_LIKE(3, 4);
int gltf_add_view(Gltf *gltf, const void *data, size_t size);
int gltf_add_accessor(Gltf *gltf, Accessor accessor);

void gltf_deliver(const Gltf *gltf, Output *output, const char *path);

/* gltf_metadata.c: the features' values as a property table of EXT_structural_metadata, and its schema. */
int gltf_add_table(Gltf *gltf, const Batch *batch);
const char *gltf_schema(const Scene *scene);
