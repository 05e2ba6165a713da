/* A GLB's two chunks, and checked access to what they hold (glTF 2.0, sections 3.6 and 4.4). */
#pragma once

#include <jansson.h>

#include "base/bytes.h"

typedef struct GltfInput {
    const json_t *root;
    const char *binary;
    size_t binary_size;
    Reader *buffers;            /* those in data: URIs, once they are decoded */
    struct GltfRows *accessors; /* once they are read */
    size_t *expanded;           /* the bytes that sparse ones have taken */
} GltfInput;

/* Rows of numbers. Absent when zeroed. */
typedef struct GltfRows {
    const char *data;
    size_t count, stride;
    int component, width;
    bool normalized;
} GltfRows;

_Noreturn void gltf_refuse(const char *why);

/* Refuses a file whose JSON is longer than `max_json` bytes. */
GltfInput gltf_open(const char *glb, size_t size, size_t max_json);

/* The item of a top-level list that `index` refers to. */
const json_t *gltf_item(const GltfInput *input, const char *list, const json_t *index);

double gltf_number(const json_t *object, const char *key, double fallback);

/* Overwrites `numbers` if the object has that array. */
void gltf_numbers(const json_t *object, const char *key, double *numbers, size_t count);

/* The bytes of the buffer view that `index` refers to. */
Reader gltf_view(const GltfInput *input, const json_t *index);

/* The file of the image that `index` refers to. */
Reader gltf_image(const GltfInput *input, const json_t *index);

/* The accessor that `index` refers to, at least `width` wide and at most 4, or a matrix if that is 16. Absent
 * if `index` is NULL. */
GltfRows gltf_rows(const GltfInput *input, const json_t *index, int width);

/* Overwrites as many numbers as a row has: none if the rows are absent. */
void gltf_row(const GltfRows *rows, size_t row, double *numbers);
