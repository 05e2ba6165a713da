#include "formats/gltf/walk.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

typedef struct Walk {
    const GltfInput *input;
    bool *visited;                   /* for each node */
    GltfFrame *frames;               /* likewise, in the file's own axes */
    SEQ(const json_t *) with_meshes; /* their numbers */
    void (*visit)(const GltfPart *part, void *data);
    void *data;
} Walk;

enum { MAX_MORPHS = 256 };

static const GltfFrame z_up = {.x = {1, 0, 0}, .y = {0, 0, 1}, .z = {0, -1, 0}};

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

static GltfFrame frame_of_matrix(const double *matrix)
{
    return (GltfFrame){as_vector(matrix), as_vector(matrix + 4), as_vector(matrix + 8),
                       as_vector(matrix + 12)};
}

static GltfFrame frame_of_node(const json_t *node)
{
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    gltf_numbers(node, "matrix", matrix, 16);
    gltf_numbers(node, "translation", translation, 3);
    gltf_numbers(node, "rotation", rotation, 4);
    gltf_numbers(node, "scale", scale, 3);
    if (json_object_get(node, "matrix"))
        return frame_of_matrix(matrix);
    return frame_of_parts(translation, rotation, scale);
}

static const json_t *extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

static void read_texture(const GltfInput *input, GltfMaterial *material, const json_t *reference)
{
    material->image =
        json_object_get(gltf_item(input, "textures", json_object_get(reference, "index")), "source");
    const json_t *transform = extension(reference, "KHR_texture_transform");
    gltf_numbers(transform, "offset", material->uv_offset, 2);
    gltf_numbers(transform, "scale", material->uv_scale, 2);
    material->uv_turn = gltf_number(transform, "rotation", 0);
    material->uv_set =
        (int)clamped(gltf_number(transform, "texCoord", gltf_number(reference, "texCoord", 0)), 0, 99);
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
                             .json = json,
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

static void read_morphs(GltfPart *part, const json_t *targets, const json_t *weights)
{
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        double weight = json_number_value(json_array_get(weights, i));
        if (weight != 0)
            seq_push(part->morphs,
                     (GltfMorph){gltf_rows(part->input, json_object_get(target, "POSITION"), 3),
                                 gltf_rows(part->input, json_object_get(target, "NORMAL"), 3), weight});
    }
    if (part->morphs.count > MAX_MORPHS)
        refuse(FAULT_LIMIT, "a mesh of the model passes the limit of %d morph targets in use", MAX_MORPHS);
}

/* `part` has its frame and its bones. */
static void visit_part(const Walk *walk, GltfPart part, const json_t *json, const json_t *weights)
{
    const GltfInput *input = walk->input;
    const json_t *attributes = json_object_get(json, "attributes");
    part.mode = gltf_number(json, "mode", MODE_TRIANGLES);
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
        for (int i = 0; i < 2; i++) {
            part.uv_sets[i] =
                gltf_rows(input, json_object_get(attributes, i ? "TEXCOORD_1" : "TEXCOORD_0"), 2);
            part.joints[i] = gltf_rows(input, json_object_get(attributes, i ? "JOINTS_1" : "JOINTS_0"), 4);
            part.weights[i] = gltf_rows(input, json_object_get(attributes, i ? "WEIGHTS_1" : "WEIGHTS_0"), 4);
        }
        read_morphs(&part, json_object_get(json, "targets"), weights);
    }
    poll_host();
    walk->visit(&part, walk->data);
}

/* A skin's joints place its mesh, and the node that has it does not. */
static void read_skin(const Walk *walk, GltfPart *part, const json_t *skin)
{
    const json_t *joints = json_object_get(skin, "joints");
    GltfRows inverses = gltf_rows(walk->input, json_object_get(skin, "inverseBindMatrices"), 16);
    GltfFrame *bones = NEW_ARRAY(GltfFrame, json_array_size(joints));
    for (size_t i = 0; i < json_array_size(joints); i++) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        gltf_row(&inverses, i, matrix);
        gltf_item(walk->input, "nodes", json_array_get(joints, i));
        bones[i] = frame_within(&walk->frames[(size_t)json_number_value(json_array_get(joints, i))],
                                frame_of_matrix(matrix));
    }
    *part = (GltfPart){
        .frame = z_up, .input = walk->input, .bones = bones, .bone_count = json_array_size(joints)};
}

/* Once, or once for each of the node's own instances. */
static void visit_mesh(const Walk *walk, const json_t *number)
{
    const GltfInput *input = walk->input;
    const json_t *node = gltf_item(input, "nodes", number), *skin = json_object_get(node, "skin");
    const json_t *mesh = gltf_item(input, "meshes", json_object_get(node, "mesh"));
    const json_t *primitives = json_object_get(mesh, "primitives");
    const json_t *weights = json_object_get(json_object_get(node, "weights") ? node : mesh, "weights");
    const json_t *copies = json_object_get(extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    GltfRows rows[] = {gltf_rows(input, json_object_get(copies, "TRANSLATION"), 3),
                       gltf_rows(input, json_object_get(copies, "ROTATION"), 4),
                       gltf_rows(input, json_object_get(copies, "SCALE"), 3)};
    GltfPart part = {.frame = frame_within(&z_up, walk->frames[(size_t)json_number_value(number)]),
                     .input = input};
    if (skin)
        read_skin(walk, &part, gltf_item(input, "skins", skin));
    GltfFrame frame = part.frame;
    size_t count = json_array_size(primitives) > 0;
    for (int k = 0; k < 3 && count; k++)
        count = rows[k].count > count ? rows[k].count : count;
    for (size_t copy = 0; copy < count; copy++) {
        double parts[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
        for (int k = 0; k < 3; k++)
            gltf_row(&rows[k], copy, parts[k]);
        part.frame = frame_within(&frame, frame_of_parts(parts[0], parts[1], parts[2]));
        for (size_t i = 0; i < json_array_size(primitives); i++)
            visit_part(walk, part, json_array_get(primitives, i), weights);
    }
}

static void place_nodes(Walk *walk, const json_t *indices, const GltfFrame *outer, int depth)
{
    if (depth > MAX_MODEL_DEPTH)
        refuse(FAULT_LIMIT, "the model's nodes pass the limit of %d levels", MAX_MODEL_DEPTH);
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *node = gltf_item(walk->input, "nodes", json_array_get(indices, i));
        size_t number = (size_t)json_number_value(json_array_get(indices, i));
        if (walk->visited[number])
            gltf_refuse("its nodes do not form a tree");
        walk->visited[number] = true;
        walk->frames[number] = frame_within(outer, frame_of_node(node));
        if (json_object_get(node, "mesh"))
            seq_push(walk->with_meshes, json_array_get(indices, i));
        place_nodes(walk, json_object_get(node, "children"), &walk->frames[number], depth + 1);
    }
}

void gltf_walk(const GltfInput *input, void (*visit)(const GltfPart *part, void *data), void *data)
{
    static const GltfFrame unmoved = {.x = {1, 0, 0}, .y = {0, 1, 0}, .z = {0, 0, 1}};
    size_t nodes = json_array_size(json_object_get(input->root, "nodes"));
    Walk walk = {input, NEW_ZEROED(bool, nodes), NEW_ZEROED(GltfFrame, nodes), {0}, visit, data};
    const json_t *scene = gltf_item(input, "scenes", json_object_get(input->root, "scene"));
    place_nodes(&walk, json_object_get(scene, "nodes"), &unmoved, 0);
    each_item (number, walk.with_meshes)
        visit_mesh(&walk, *number);
}

static Vec3 vector_at(const GltfRows *rows, size_t row)
{
    double numbers[4] = {0};
    gltf_row(rows, row, numbers);
    return as_vector(numbers);
}

void gltf_vertex(const GltfPart *part, size_t vertex, Vec3 *position, Vec3 *normal)
{
    *position = vector_at(&part->positions, vertex);
    *normal = vector_at(&part->normals, vertex);
    each_item (morph, part->morphs) {
        *position = vec3_step(*position, vector_at(&morph->positions, vertex), morph->weight);
        *normal = vec3_step(*normal, vector_at(&morph->normals, vertex), morph->weight);
    }
    if (!part->bones || !part->weights[0].data)
        return;
    Vec3 posed = {0}, facing = {0};
    for (int set = 0; set < 2; set++) {
        double joints[4] = {0}, weights[4] = {0};
        gltf_row(&part->joints[set], vertex, joints);
        gltf_row(&part->weights[set], vertex, weights);
        for (int i = 0; i < 4; i++) {
            if (weights[i] == 0)
                continue;
            if (joints[i] < 0 || joints[i] >= (double)part->bone_count)
                gltf_refuse("a vertex names a joint that its skin lacks");
            const GltfFrame *bone = &part->bones[(size_t)joints[i]];
            posed = vec3_step(posed, gltf_frame_point(bone, *position), weights[i]);
            facing = vec3_step(facing, frame_vector(bone, *normal), weights[i]);
        }
    }
    *position = posed;
    *normal = facing;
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
