#include "formats/gltf/walk.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

typedef struct Walk {
    const GltfInput *input;
    bool *visited; /* for each node */
    void (*visit)(const GltfPart *part, void *data);
    void *data;
} Walk;

static Vec3 as_vector(const double *numbers)
{
    return (Vec3){numbers[0], numbers[1], numbers[2]};
}

static Vec3 frame_vector(const GltfFrame *frame, Vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(frame->x, v.x), frame->y, v.y), frame->z, v.z);
}

Vec3 gltf_frame_point(const GltfFrame *frame, Vec3 point)
{
    return vec3_add(frame->origin, frame_vector(frame, point));
}

static GltfFrame frame_within(const GltfFrame *outer, GltfFrame inner)
{
    return (GltfFrame){frame_vector(outer, inner.x), frame_vector(outer, inner.y),
                       frame_vector(outer, inner.z), gltf_frame_point(outer, inner.origin)};
}

static GltfFrame frame_of_parts(const double *translation, const double *quaternion, const double *scale)
{
    Vec3 axis = vec3_unit(as_vector(quaternion), UP);
    double angle = 2 * atan2(vec3_length(as_vector(quaternion)), quaternion[3]);
    return (GltfFrame){vec3_rotate((Vec3){scale[0], 0, 0}, axis, angle),
                       vec3_rotate((Vec3){0, scale[1], 0}, axis, angle),
                       vec3_rotate((Vec3){0, 0, scale[2]}, axis, angle), as_vector(translation)};
}

static GltfFrame frame_of_node(const json_t *node)
{
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    gltf_numbers(node, "matrix", matrix, 16);
    gltf_numbers(node, "translation", translation, 3);
    gltf_numbers(node, "rotation", rotation, 4);
    gltf_numbers(node, "scale", scale, 3);
    if (json_object_get(node, "matrix"))
        return (GltfFrame){as_vector(matrix), as_vector(matrix + 4), as_vector(matrix + 8),
                           as_vector(matrix + 12)};
    return frame_of_parts(translation, rotation, scale);
}

static const json_t *extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

static void read_texture(const GltfInput *input, GltfMaterial *material, const json_t *reference)
{
    const json_t *source =
        json_object_get(gltf_item(input, "textures", json_object_get(reference, "index")), "source");
    const json_t *transform = extension(reference, "KHR_texture_transform");
    gltf_numbers(transform, "offset", material->uv_offset, 2);
    gltf_numbers(transform, "scale", material->uv_scale, 2);
    material->uv_turn = gltf_number(transform, "rotation", 0);
    material->uv_set =
        (int)clamped(gltf_number(transform, "texCoord", gltf_number(reference, "texCoord", 0)), 0, 99);
    if (source) {
        material->image_file =
            gltf_view(input, json_object_get(gltf_item(input, "images", source), "bufferView"));
        material->image = (int)json_number_value(source);
    }
}

static GltfMaterial read_material(const GltfInput *input, const json_t *index)
{
    const json_t *json = index ? gltf_item(input, "materials", index) : NULL;
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    const json_t *glossy = pbr ? NULL : extension(json, "KHR_materials_pbrSpecularGlossiness");
    const json_t *texture =
        glossy ? json_object_get(glossy, "diffuseTexture") : json_object_get(pbr, "baseColorTexture");
    const char *mode = json_string_value(json_object_get(json, "alphaMode"));
    GltfMaterial material = {.number = index ? (int)json_number_value(index) : -1,
                             .tint = {1, 1, 1, 1},
                             .roughness = NAN,
                             .metalness = NAN,
                             .blended = text_equal(mode, "BLEND"),
                             .masked = text_equal(mode, "MASK"),
                             .two_sided = json_is_true(json_object_get(json, "doubleSided")),
                             .image = -1,
                             .uv_scale = {1, 1}};
    gltf_numbers(pbr, "baseColorFactor", material.tint, 4);
    gltf_numbers(glossy, "diffuseFactor", material.tint, 4);
    if (texture)
        read_texture(input, &material, texture);
    /* A factor only scales its map. Without that it would make the whole model glow, or shine like metal. */
    if (!json_object_get(json, "emissiveTexture"))
        gltf_numbers(json, "emissiveFactor", material.emission, 3);
    if (glossy) {
        material.roughness = clamped(1 - gltf_number(glossy, "glossinessFactor", 1), 0, 1);
    } else if (!json_object_get(pbr, "metallicRoughnessTexture")) {
        material.roughness = clamped(gltf_number(pbr, "roughnessFactor", 1), 0, 1);
        material.metalness = clamped(gltf_number(pbr, "metallicFactor", 1), 0, 1);
    }
    return material;
}

static void visit_part(const Walk *walk, const json_t *json, const GltfFrame *frame)
{
    const GltfInput *input = walk->input;
    const json_t *attributes = json_object_get(json, "attributes");
    GltfPart part = {.frame = *frame, .mode = gltf_number(json, "mode", MODE_TRIANGLES)};
    part.positions = gltf_rows(input, json_object_get(attributes, "POSITION"), 3);
    part.indices = gltf_rows(input, json_object_get(json, "indices"), 1);
    size_t places = part.indices.data ? part.indices.count : part.positions.count;
    if (part.mode >= MODE_TRIANGLES && places >= 3 && part.positions.data) {
        part.triangles = part.mode == MODE_TRIANGLES ? places / 3 : places - 2;
        part.material = read_material(input, json_object_get(json, "material"));
        part.normals = gltf_rows(input, json_object_get(attributes, "NORMAL"), 3);
        part.colors = gltf_rows(input, json_object_get(attributes, "COLOR_0"), 3);
        part.uvs = gltf_rows(
            input, json_object_get(attributes, text_printf("TEXCOORD_%d", part.material.uv_set)), 2);
    }
    walk->visit(&part, walk->data);
}

/* Once, or once for each of the node's own instances. */
static void visit_mesh(const Walk *walk, const json_t *node, const GltfFrame *frame)
{
    const GltfInput *input = walk->input;
    const json_t *primitives =
        json_object_get(gltf_item(input, "meshes", json_object_get(node, "mesh")), "primitives");
    const json_t *copies = json_object_get(extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    GltfRows rows[] = {gltf_rows(input, json_object_get(copies, "TRANSLATION"), 3),
                       gltf_rows(input, json_object_get(copies, "ROTATION"), 4),
                       gltf_rows(input, json_object_get(copies, "SCALE"), 3)};
    size_t count = json_array_size(primitives) > 0;
    for (int k = 0; k < 3 && count; k++)
        count = rows[k].count > count ? rows[k].count : count;
    for (size_t copy = 0; copy < count; copy++) {
        double parts[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int k = 0; k < 3; k++)
            gltf_row(&rows[k], copy, parts[k]);
        GltfFrame placed = frame_within(frame, frame_of_parts(parts[0], parts[1], parts[2]));
        for (size_t i = 0; i < json_array_size(primitives); i++)
            visit_part(walk, json_array_get(primitives, i), &placed);
    }
}

static void visit_nodes(const Walk *walk, const json_t *indices, const GltfFrame *outer, int depth)
{
    if (depth > MAX_MODEL_DEPTH)
        refuse(FAULT_LIMIT, "the model's nodes pass the limit of %d levels", MAX_MODEL_DEPTH);
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *node = gltf_item(walk->input, "nodes", json_array_get(indices, i));
        bool *visited = &walk->visited[(size_t)json_number_value(json_array_get(indices, i))];
        if (*visited)
            gltf_refuse("its nodes do not form a tree");
        *visited = true;
        GltfFrame frame = frame_within(outer, frame_of_node(node));
        if (json_object_get(node, "mesh"))
            visit_mesh(walk, node, &frame);
        visit_nodes(walk, json_object_get(node, "children"), &frame, depth + 1);
    }
}

void gltf_walk(const GltfInput *input, void (*visit)(const GltfPart *part, void *data), void *data)
{
    static const GltfFrame z_up = {.x = {1, 0, 0}, .y = {0, 0, 1}, .z = {0, -1, 0}};
    Walk walk = {input, NEW_ZEROED(bool, json_array_size(json_object_get(input->root, "nodes"))), visit,
                 data};
    const json_t *scene = gltf_item(input, "scenes", json_object_get(input->root, "scene"));
    visit_nodes(&walk, json_object_get(scene, "nodes"), &z_up, 0);
}

static size_t vertex_at(const GltfPart *part, size_t place)
{
    double index[4] = {(double)place};
    gltf_row(&part->indices, place, index);
    return index[0] >= 0 && index[0] <= UINT32_MAX ? (size_t)index[0] : SIZE_MAX;
}

void gltf_triangle(const GltfPart *part, size_t triangle, size_t vertices[3])
{
    size_t i = triangle, places[3] = {3 * i, 3 * i + 1, 3 * i + 2};
    if (part->mode == MODE_STRIP)
        places[0] = i, places[1] = i + 1 + i % 2, places[2] = i + 2 - i % 2;
    else if (part->mode != MODE_TRIANGLES)
        places[0] = i + 1, places[1] = i + 2, places[2] = 0;
    for (int k = 0; k < 3; k++)
        vertices[k] = vertex_at(part, places[k]);
}

Vec2 gltf_uv(const GltfPart *part, size_t vertex)
{
    const GltfMaterial *material = &part->material;
    double uv[4] = {0};
    gltf_row(&part->uvs, vertex, uv);
    double u = uv[0] * material->uv_scale[0], v = uv[1] * material->uv_scale[1];
    double cosine = cos(material->uv_turn), sine = sin(material->uv_turn);
    Vec2 turned = {material->uv_offset[0] + cosine * u + sine * v,
                   material->uv_offset[1] - sine * u + cosine * v};
    if (!vec3_in_range((Vec3){turned.x, turned.y, 0}))
        gltf_refuse("a texture coordinate is out of range");
    return turned;
}
