/* A glTF file while it is being written: its binary buffer, and the lists of its JSON. */
#pragma once

#include "formats/scene/batch.h"

typedef enum GltfList {
    GLTF_ROOTS,
    GLTF_NODES,
    GLTF_MESHES,
    GLTF_MATERIALS,
    GLTF_TEXTURES,
    GLTF_SAMPLERS,
    GLTF_IMAGES,
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_TABLES,
    GLTF_LISTS
} GltfList;

enum { GL_BYTE = 5120, GL_UNSIGNED_BYTE, GL_SHORT, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT = 5125, GL_FLOAT };

typedef enum ViewUse { VIEW_VERTICES, VIEW_TRIANGLES, VIEW_INDICES, VIEW_INSTANCES } ViewUse;

/* Of EXT_meshopt_compression, which its items are already encoded for. */
typedef enum Filter { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL } Filter;

typedef struct Accessor {
    const void *items; /* each is padded to four bytes, unless it is an index */
    int count;
    int component, components;
    ViewUse use;
    Filter filter;
    const char *more; /* further members of its JSON, each after a comma; or NULL */
} Accessor;

/* Compressed accessors of one kind share a view, whose JSON would often outweigh a single one. */
typedef struct Pool {
    Accessor kind;
    Bytes items;
    int view;
} Pool;

typedef struct Pooled {
    Accessor accessor;
    int pool;
    size_t offset;
} Pooled;

typedef struct Gltf {
    const Scene *scene;
    Arena *home;
    Stream binary, lists[GLTF_LISTS];
    uint64_t decoded_size; /* of the compressed views */
    SEQ(const char *) extensions;
    SEQ(Pool) pools; /* these three are in the arena that was current, until gltf_settle() */
    SEQ(Pooled) pooled;
    Dictionary small; /* from the content of small ones among those to their numbers */

    const char *to_textures;                                          /* from the file's folder */
    Dictionary materials, material_names, textures, samplers, images; /* to their numbers in the file */
} Gltf;

Gltf gltf_begin(const Scene *scene, Output *scratch);

/* These return the number of what they add. */
int gltf_add(Gltf *gltf, GltfList list, const char *format, ...) PRINTF_LIKE(3, 4);
int gltf_add_view(Gltf *gltf, const void *data, size_t size);
int gltf_add_accessor(Gltf *gltf, Accessor accessor);

/* Stores the accessors that are waiting in pools. */
void gltf_settle(Gltf *gltf);

/* Notes an extension. */
void gltf_use(Gltf *gltf, const char *extension);

void gltf_deliver(const Gltf *gltf, Output *output, const char *path);

/* metadata.c: the features' values as a property table of EXT_structural_metadata, and its schema. */
int gltf_add_table(Gltf *gltf, const Batch *batch);
const char *gltf_schema(const Scene *scene);

/* materials.c: adds it once. NULL is the one that nothing shows. */
int gltf_material(Gltf *gltf, const SceneMaterial *material);

/* primitives.c. `table` is the features' property table, or -1. */
const char *gltf_primitive(Gltf *gltf, const Primitive *primitive, bool in_steps, bool hidden, int table);

/* The extensions of the node that shows a whole crowd. A `coarse` one's motifs go to whole steps. */
const char *gltf_instances(Gltf *gltf, const Crowd *crowd, bool coarse, int table);
