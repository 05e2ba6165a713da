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

static const Material *read_material(const Reading *reading, const GltfPart *part)
{
    const GltfMaterial *source = &part->material;
    Material *material = NEW(Material);
    if (source->image) {
        Reader file = gltf_image(part->input, source->image);
        Material *image = &reading->images[(size_t)json_number_value(source->image)];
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
    double color[4] = {1, 1, 1, 1};
    Vec3 position, normal;
    gltf_vertex(part, row, &position, &normal);
    gltf_row(&part->colors, row, color);
    Vec3 point = gltf_frame_point(&part->frame, position);
    Vec3 facing = gltf_frame_point(across, normal);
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
        *material = read_material(reading, part);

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
