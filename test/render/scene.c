#include "scene.h"

#include <cglm/cglm.h>
#include <stb/stb_image.h>
#include <stdio.h>

#include "formats/gltf/input.h"

#define member json_object_get

typedef struct Reading {
    GltfInput input;
    Scene *scene;
    Material *materials, *images;
} Reading;

static void read_floats(const json_t *object, const char *key, float *floats, size_t count)
{
    for (size_t i = 0; i < count && i < json_array_size(member(object, key)); i++)
        floats[i] = (float)json_number_value(json_array_get(member(object, key), i));
}

static void read_row(const GltfRows *rows, size_t row, float *floats, int count)
{
    double numbers[4];
    gltf_row(rows, row, numbers);
    for (int i = 0; rows->data && i < count && i < rows->width; i++)
        floats[i] = (float)numbers[i];
}

static Material read_material(const Reading *reading, const json_t *json)
{
    const GltfInput *input = &reading->input;
    const json_t *pbr = member(json, "pbrMetallicRoughness"), *texture = member(pbr, "baseColorTexture");
    Material material = {0};
    if (texture) {
        const json_t *source = member(gltf_item(input, "textures", member(texture, "index")), "source");
        Reader file = gltf_view(input, member(gltf_item(input, "images", source), "bufferView"));
        Material *image = &reading->images[json_integer_value(source)];
        if (!image->texels)
            image->texels = stbi_load_from_memory((const uint8_t *)file.at, (int)(file.end - file.at),
                                                  &image->width, &image->height, NULL, 4);
        if (!image->texels)
            refuse(FAULT_CORRUPT, "a texture cannot be read: %s", stbi_failure_reason());
        material = *image;
    }
    for (int i = 0; i < 4; i++)
        material.color[i] = 1;
    read_floats(pbr, "baseColorFactor", material.color, 4);
    read_floats(json, "emissiveFactor", material.emission, 3);
    material.two_sided = json_is_true(member(json, "doubleSided"));
    material.opaque =
        !member(json, "alphaMode") || text_equal(json_string_value(member(json, "alphaMode")), "OPAQUE");
    return material;
}

static void add_primitive(const Reading *reading, const json_t *json, mat4 matrix)
{
    const GltfInput *input = &reading->input;
    const json_t *attributes = member(json, "attributes"), *material = member(json, "material");
    if (gltf_number(json, "mode", 4) != 4)
        return;
    GltfRows positions = gltf_rows(input, member(attributes, "POSITION"), 3),
             normals = gltf_rows(input, member(attributes, "NORMAL"), 3),
             uvs = gltf_rows(input, member(attributes, "TEXCOORD_0"), 2),
             colors = gltf_rows(input, member(attributes, "COLOR_0"), 3),
             indices = gltf_rows(input, member(json, "indices"), 1);
    mat4 for_normals;
    glm_mat4_inv(matrix, for_normals);
    glm_mat4_transpose(for_normals);

    Scene *scene = reading->scene;
    uint32_t first = scene->vertices.count;
    for (size_t i = 0; i < positions.count; i++) {
        Vertex vertex = {.color = {1, 1, 1, 1}};
        read_row(&positions, i, vertex.position, 3);
        read_row(&normals, i, vertex.normal, 3);
        read_row(&uvs, i, vertex.uv, 2);
        read_row(&colors, i, vertex.color, 4);
        glm_mat4_mulv3(matrix, vertex.position, 1, vertex.position);
        glm_mat4_mulv3(for_normals, vertex.normal, 0, vertex.normal);
        scene->bounds = bounds_with(scene->bounds, vec3_of_floats(vertex.position));
        seq_push(scene->vertices, vertex);
    }
    bool mirrored = glm_mat4_det(matrix) < 0;
    if (material)
        gltf_item(input, "materials", material);
    for (size_t i = 0; i + 2 < (indices.data ? indices.count : positions.count); i += 3) {
        Triangle triangle = {.material =
                                 &reading->materials[material ? json_integer_value(material) + 1 : 0]};
        for (int k = 0; k < 3; k++) {
            double index[4] = {(double)(i + k)};
            gltf_row(&indices, i + k, index);
            if (index[0] >= (double)positions.count)
                gltf_refuse("an index is out of range");
            triangle.vertices[mirrored ? 2 - k : k] = first + (uint32_t)index[0];
        }
        seq_push(scene->triangles, triangle);
    }
}

static void apply_parts(mat4 matrix, vec4 parts[3])
{
    glm_translate(matrix, parts[0]);
    glm_quat_rotate(matrix, parts[1], matrix);
    glm_scale(matrix, parts[2]);
}

static void add_mesh(const Reading *reading, const json_t *node, mat4 matrix)
{
    const GltfInput *input = &reading->input;
    const json_t *primitives = member(gltf_item(input, "meshes", member(node, "mesh")), "primitives");
    const json_t *instances =
        member(member(member(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
    GltfRows moves = gltf_rows(input, member(instances, "TRANSLATION"), 3),
             turns = gltf_rows(input, member(instances, "ROTATION"), 4),
             scales = gltf_rows(input, member(instances, "SCALE"), 3);
    for (size_t i = 0; i == 0 || i < moves.count; i++) {
        vec4 parts[3] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        read_row(&moves, i, parts[0], 3);
        read_row(&turns, i, parts[1], 4);
        read_row(&scales, i, parts[2], 3);
        mat4 placed;
        glm_mat4_copy(matrix, placed);
        apply_parts(placed, parts);
        for (size_t k = 0; k < json_array_size(primitives); k++)
            add_primitive(reading, json_array_get(primitives, k), placed);
    }
}

static void add_nodes(const Reading *reading, const json_t *indices, mat4 outer)
{
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *node = gltf_item(&reading->input, "nodes", json_array_get(indices, i));
        mat4 matrix = GLM_MAT4_IDENTITY_INIT;
        vec4 parts[3] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        read_floats(node, "matrix", (float *)matrix, 16);
        read_floats(node, "translation", parts[0], 3);
        read_floats(node, "rotation", parts[1], 4);
        read_floats(node, "scale", parts[2], 3);
        apply_parts(matrix, parts);
        glm_mat4_mul(outer, matrix, matrix);
        if (member(node, "mesh"))
            add_mesh(reading, node, matrix);
        add_nodes(reading, member(node, "children"), matrix);
    }
}

/* gltf_open() would hold the file to the size of a model. */
static GltfInput open_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        refuse(FAULT_VALUE, "cannot open %s", path);
    uint32_t header[5] = {0};
    if (fread(header, sizeof header, 1, file) != 1 || memcmp(header, "glTF", 4) != 0)
        refuse(FAULT_CORRUPT, "%s is no GLB", path);
    char *rest = allocate(header[2], 1);
    size_t size = fread(rest, 1, header[2], file), json_size = header[3];
    fclose(file);
    const json_t *root = json_size <= size ? json_loadb(rest, json_size, 0, NULL) : NULL;
    if (!root)
        refuse(FAULT_CORRUPT, "%s is damaged", path);
    return (GltfInput){root, rest + json_size + 8, size > json_size + 8 ? size - json_size - 8 : 0};
}

void scene_read(Scene *scene, const char *path)
{
    Reading reading = {.input = open_file(path), .scene = scene};
    const json_t *root = reading.input.root, *materials = member(root, "materials");
    reading.images = NEW_ZEROED(Material, json_array_size(member(root, "images")));
    reading.materials = NEW_ARRAY(Material, json_array_size(materials) + 1);
    for (size_t i = 0; i <= json_array_size(materials); i++)
        reading.materials[i] = read_material(&reading, i ? json_array_get(materials, i - 1) : NULL);
    mat4 z_up = {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}, {0, 0, 0, 1}};
    add_nodes(&reading, member(gltf_item(&reading.input, "scenes", member(root, "scene")), "nodes"), z_up);
}
