#include "scene.h"

#include <stb/stb_image.h>
#include <stdio.h>

#include "formats/gltf/walk.h"

typedef struct Reading {
    Scene *scene;
    const Material **materials; /* the default, then each of the file's, once it is used */
    Material *images;
} Reading;

static void to_floats(float *floats, const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        floats[i] = (float)numbers[i];
}

static const Material *read_material(const Reading *reading, const GltfMaterial *source)
{
    Material *material = NEW(Material);
    if (source->image >= 0) {
        Reader file = source->image_file;
        Material *image = &reading->images[source->image];
        if (!image->texels)
            image->texels = stbi_load_from_memory((const uint8_t *)file.at, (int)(file.end - file.at),
                                                  &image->width, &image->height, NULL, 4);
        if (!image->texels)
            refuse(FAULT_CORRUPT, "a texture cannot be read: %s", stbi_failure_reason());
        *material = *image;
    }
    to_floats(material->color, source->tint, 4);
    to_floats(material->emission, source->emission, 3);
    material->two_sided = source->two_sided;
    material->opaque = !source->blended && !source->masked;
    return material;
}

/* `across` holds the axes by which normals turn. */
static Vertex read_vertex(const GltfPart *part, const GltfFrame *across, size_t row)
{
    double position[4] = {0}, normal[4] = {0}, color[4] = {1, 1, 1, 1};
    gltf_row(&part->positions, row, position);
    gltf_row(&part->normals, row, normal);
    gltf_row(&part->colors, row, color);
    Vec3 point = gltf_frame_point(&part->frame, (Vec3){position[0], position[1], position[2]});
    Vec3 facing = gltf_frame_point(across, (Vec3){normal[0], normal[1], normal[2]});
    Vec2 uv = gltf_uv(part, row);
    Vertex vertex = {{(float)point.x, (float)point.y, (float)point.z},
                     {(float)facing.x, (float)facing.y, (float)facing.z},
                     {(float)uv.x, (float)uv.y}};
    to_floats(vertex.color, color, 4);
    return vertex;
}

static void add_part(const GltfPart *part, void *data)
{
    const Reading *reading = data;
    const GltfFrame *frame = &part->frame;
    double volume = vec3_dot(frame->x, vec3_cross(frame->y, frame->z));
    if (part->triangles == 0)
        return;
    const Material **material = &reading->materials[part->material.number + 1];
    if (!*material)
        *material = read_material(reading, &part->material);

    GltfFrame across = {vec3_scale(vec3_cross(frame->y, frame->z), 1 / volume),
                        vec3_scale(vec3_cross(frame->z, frame->x), 1 / volume),
                        vec3_scale(vec3_cross(frame->x, frame->y), 1 / volume)};
    Scene *scene = reading->scene;
    uint32_t first = scene->vertices.count;
    for (size_t i = 0; i < part->positions.count; i++) {
        Vertex vertex = read_vertex(part, &across, i);
        scene->bounds = bounds_with(scene->bounds, vec3_of_floats(vertex.position));
        seq_push(scene->vertices, vertex);
    }
    for (size_t i = 0; i < part->triangles; i++) {
        Triangle triangle = {.material = *material};
        size_t rows[3];
        gltf_triangle(part, i, rows);
        for (int k = 0; k < 3; k++) {
            if (rows[k] >= part->positions.count)
                gltf_refuse("an index is out of range");
            triangle.vertices[volume < 0 ? 2 - k : k] = first + (uint32_t)rows[k];
        }
        seq_push(scene->triangles, triangle);
    }
}

static GltfInput open_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        refuse(FAULT_VALUE, "cannot open %s", path);
    uint32_t header[3] = {0};
    if (fread(header, sizeof header, 1, file) != 1 || memcmp(header, "glTF", 4) != 0 ||
        fseek(file, 0, SEEK_SET))
        refuse(FAULT_CORRUPT, "%s is no GLB", path);
    char *glb = allocate(header[2], 1);
    size_t size = fread(glb, 1, header[2], file);
    fclose(file);
    return gltf_open(glb, size, SIZE_MAX);
}

void scene_read(Scene *scene, const char *path)
{
    GltfInput input = open_file(path);
    Reading reading = {
        scene, NEW_ZEROED(const Material *, json_array_size(json_object_get(input.root, "materials")) + 1),
        NEW_ZEROED(Material, json_array_size(json_object_get(input.root, "images")))};
    gltf_walk(&input, add_part, &reading);
}
