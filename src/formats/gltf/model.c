#include "formats/gltf/model.h"

#include "formats/gltf/input.h"
#include "geometry/color.h"
#include "geometry/transform.h"

#define THINNEST 0.001

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };

/* Where a node's axes and origin lie. */
typedef struct Frame {
    Vec3 x, y, z, origin;
} Frame;

typedef struct Reading {
    GltfInput input;
    Model model;
    const char *name;
    const char **image_names; /* for each image, once it is used */
    bool *visited;            /* for each node */
    size_t work;              /* triangles read, with those that have no area */
} Reading;

/* A primitive's material, and its vertices. */
typedef struct Part {
    Face blank;
    double tint[4]; /* linear */
    bool opaque;
    double uv_offset[2], uv_scale[2], uv_turn;
    int uv_set;
    GltfRows positions, normals, uvs, colors, indices;
} Part;

static Vec3 as_vector(const double *numbers)
{
    return (Vec3){numbers[0], numbers[1], numbers[2]};
}

static Vec3 frame_vector(const Frame *frame, Vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(frame->x, v.x), frame->y, v.y), frame->z, v.z);
}

static Vec3 frame_point(const Frame *frame, Vec3 point)
{
    return vec3_add(frame->origin, frame_vector(frame, point));
}

static Frame frame_within(const Frame *outer, Frame inner)
{
    return (Frame){frame_vector(outer, inner.x), frame_vector(outer, inner.y), frame_vector(outer, inner.z),
                   frame_point(outer, inner.origin)};
}

static Frame frame_of_parts(const double *translation, const double *quaternion, const double *scale)
{
    Vec3 axis = vec3_unit(as_vector(quaternion), UP);
    double angle = 2 * atan2(vec3_length(as_vector(quaternion)), quaternion[3]);
    return (Frame){vec3_rotate((Vec3){scale[0], 0, 0}, axis, angle),
                   vec3_rotate((Vec3){0, scale[1], 0}, axis, angle),
                   vec3_rotate((Vec3){0, 0, scale[2]}, axis, angle), as_vector(translation)};
}

static Frame frame_of_node(const json_t *node)
{
    double matrix[16] = {0}, translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    gltf_numbers(node, "matrix", matrix, 16);
    gltf_numbers(node, "translation", translation, 3);
    gltf_numbers(node, "rotation", rotation, 4);
    gltf_numbers(node, "scale", scale, 3);
    if (json_object_get(node, "matrix"))
        return (Frame){as_vector(matrix), as_vector(matrix + 4), as_vector(matrix + 8),
                       as_vector(matrix + 12)};
    return frame_of_parts(translation, rotation, scale);
}

static double srgb_of_linear(double light)
{
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

static Color color_of_linear(const double *light, double alpha)
{
    return color_of_numbers(srgb_of_linear(light[0]), srgb_of_linear(light[1]), srgb_of_linear(light[2]),
                            255 * alpha);
}

static const json_t *extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

static const char *use_image(Reading *reading, const json_t *index)
{
    const json_t *image = gltf_item(&reading->input, "images", index);
    int number = (int)json_number_value(index);
    if (!reading->image_names[number]) {
        Reader view = gltf_view(&reading->input, json_object_get(image, "bufferView"));
        size_t size = view.end - view.at;
        if (size < 4 || (memcmp(view.at, "\x89PNG", 4) != 0 && memcmp(view.at, "\xff\xd8\xff", 3) != 0))
            gltf_refuse("an image is neither PNG nor JPEG");
        reading->image_names[number] = text_printf("%s#%d", reading->name, number);
        seq_push(reading->model.images, (ModelImage){reading->image_names[number], view.at, size});
    }
    return reading->image_names[number];
}

static const char *read_texture(Reading *reading, Part *part, const json_t *reference)
{
    const json_t *source = json_object_get(
        gltf_item(&reading->input, "textures", json_object_get(reference, "index")), "source");
    const json_t *transform = extension(reference, "KHR_texture_transform");
    gltf_numbers(transform, "offset", part->uv_offset, 2);
    gltf_numbers(transform, "scale", part->uv_scale, 2);
    part->uv_turn = gltf_number(transform, "rotation", 0);
    part->uv_set =
        (int)clamped(gltf_number(transform, "texCoord", gltf_number(reference, "texCoord", 0)), 0, 99);
    return source ? use_image(reading, source) : NULL;
}

static void read_material(Reading *reading, Part *part, const json_t *material)
{
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    const json_t *glossy = pbr ? NULL : extension(material, "KHR_materials_pbrSpecularGlossiness");
    const json_t *texture =
        glossy ? json_object_get(glossy, "diffuseTexture") : json_object_get(pbr, "baseColorTexture");
    const char *mode = json_string_value(json_object_get(material, "alphaMode"));
    double emission[3] = {0};
    gltf_numbers(pbr, "baseColorFactor", part->tint, 4);
    gltf_numbers(glossy, "diffuseFactor", part->tint, 4);
    part->opaque = !text_equal(mode, "BLEND");
    reading->model.two_sided |= json_is_true(json_object_get(material, "doubleSided"));

    Look *look = face_edit_look(&part->blank);
    look->color = color_of_linear(part->tint, part->opaque ? 1 : part->tint[3]);
    look->texture = texture ? read_texture(reading, part, texture) : NULL;
    /* A factor only scales its map. Without the map it would make the whole model glow, or shine like metal.
     */
    if (!json_object_get(material, "emissiveTexture"))
        gltf_numbers(material, "emissiveFactor", emission, 3);
    look->emission = color_of_linear(emission, 1);
    if (glossy) {
        look->roughness = (float)clamped(1 - gltf_number(glossy, "glossinessFactor", 1), 0, 1);
    } else if (!json_object_get(pbr, "metallicRoughnessTexture")) {
        look->roughness = (float)clamped(gltf_number(pbr, "roughnessFactor", 1), 0, 1);
        look->metalness = (float)clamped(gltf_number(pbr, "metallicFactor", 1), 0, 1);
    }
}

static Vec2 read_uv(const Part *part, size_t vertex)
{
    double uv[4] = {0};
    gltf_row(&part->uvs, vertex, uv);
    double u = uv[0] * part->uv_scale[0], v = uv[1] * part->uv_scale[1];
    double cosine = cos(part->uv_turn), sine = sin(part->uv_turn);
    Vec2 turned = {part->uv_offset[0] + cosine * u + sine * v, part->uv_offset[1] - sine * u + cosine * v};
    if (!vec3_in_range((Vec3){turned.x, turned.y, 0}))
        gltf_refuse("a texture coordinate is out of range");
    return (Vec2){turned.x, 1 - turned.y};
}

static Color read_color(const Part *part, size_t vertex)
{
    double light[4] = {1, 1, 1, 1};
    gltf_row(&part->colors, vertex, light);
    for (int i = 0; i < 4; i++)
        light[i] *= part->tint[i];
    return color_of_linear(light, part->opaque ? 1 : light[3]);
}

static void add_triangle(Reading *reading, const Part *part, const Frame *frame, const size_t *vertices)
{
    Vec3 points[3], normals[3];
    Vec2 uvs[3];
    Color colors[3];
    for (int i = 0; i < 3; i++) {
        double position[4] = {0}, normal[4] = {0};
        gltf_row(&part->positions, vertices[i], position);
        gltf_row(&part->normals, vertices[i], normal);
        points[i] = as_vector(position), normals[i] = as_vector(normal);
        uvs[i] = read_uv(part, vertices[i]);
        colors[i] = part->colors.data ? read_color(part, vertices[i]) : plain_look.color;
    }
    Face local = face_offshoot(&part->blank, points, 3);
    for (int i = 0; i < 3; i++)
        normals[i] = vec3_unit(normals[i], local.normal);
    Corners corners = {part->colors.data ? COPY(Color, colors, 3) : NULL, part->normals.data ? normals : NULL,
                       part->uvs.data ? COPY(Vec2, uvs, 3) : NULL};
    local.corners = COPY(Corners, &corners, 1);

    /* Turning copies the points and normals, which until then are on the stack. */
    Face placed = face_transformed(&local, &(Transform){.x = frame->x, .y = frame->y, .z = frame->z});
    placed = face_translated(&placed, frame->origin);
    for (int i = 0; i < 3; i++)
        if (!vec3_in_range(placed.points[i]))
            gltf_refuse("a point lies too far from its origin");
    if (vec3_length(face_area_vector(&placed)) > EPSILON * EPSILON)
        mesh_add(&reading->model.mesh, &placed);
}

static void count_work(Reading *reading, size_t triangles)
{
    reading->work += triangles;
    if (reading->work > MAX_MODEL_TRIANGLES)
        refuse(FAULT_LIMIT, "the model passes the limit of %d triangles", MAX_MODEL_TRIANGLES);
}

static size_t vertex_at(const Part *part, size_t place)
{
    double index[4] = {(double)place};
    gltf_row(&part->indices, place, index);
    return index[0] >= 0 && index[0] <= UINT32_MAX ? (size_t)index[0] : SIZE_MAX;
}

static void add_part(Reading *reading, const json_t *json, const Frame *frame)
{
    const GltfInput *input = &reading->input;
    const json_t *attributes = json_object_get(json, "attributes"),
                 *material = json_object_get(json, "material");
    double mode = gltf_number(json, "mode", MODE_TRIANGLES);
    Part part = {.blank = {.normal = UP, .x = EAST, .look = &plain_look, .siblings = 1},
                 .tint = {1, 1, 1, 1},
                 .opaque = true,
                 .uv_scale = {1, 1}};
    part.positions = gltf_rows(input, json_object_get(attributes, "POSITION"), 3);
    part.indices = gltf_rows(input, json_object_get(json, "indices"), 1);
    size_t places = part.indices.data ? part.indices.count : part.positions.count;
    size_t triangles = mode < MODE_TRIANGLES || places < 3 || !part.positions.data ? 0
                       : mode == MODE_TRIANGLES                                    ? places / 3
                                                                                   : places - 2;
    count_work(reading, triangles ? triangles : 1);
    if (triangles == 0)
        return;
    if (material)
        read_material(reading, &part, gltf_item(input, "materials", material));
    part.normals = gltf_rows(input, json_object_get(attributes, "NORMAL"), 3);
    part.colors = gltf_rows(input, json_object_get(attributes, "COLOR_0"), 3);
    part.uvs = gltf_rows(input, json_object_get(attributes, text_printf("TEXCOORD_%d", part.uv_set)), 2);

    for (size_t i = 0; i < triangles; i++) {
        size_t vertices[3] = {3 * i, 3 * i + 1, 3 * i + 2};
        if (mode == MODE_STRIP)
            vertices[0] = i, vertices[1] = i + 1 + i % 2, vertices[2] = i + 2 - i % 2;
        else if (mode != MODE_TRIANGLES)
            vertices[0] = i + 1, vertices[1] = i + 2, vertices[2] = 0;
        for (int k = 0; k < 3; k++)
            vertices[k] = vertex_at(&part, vertices[k]);
        add_triangle(reading, &part, frame, vertices);
    }
}

/* Once, or once for each of the node's own instances. */
static void add_mesh(Reading *reading, const json_t *node, const Frame *frame)
{
    const GltfInput *input = &reading->input;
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
        Frame placed = frame_within(frame, frame_of_parts(parts[0], parts[1], parts[2]));
        for (size_t i = 0; i < json_array_size(primitives); i++)
            add_part(reading, json_array_get(primitives, i), &placed);
    }
}

static void add_nodes(Reading *reading, const json_t *indices, const Frame *outer, int depth)
{
    if (depth > MAX_MODEL_DEPTH)
        refuse(FAULT_LIMIT, "the model's nodes pass the limit of %d levels", MAX_MODEL_DEPTH);
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *node = gltf_item(&reading->input, "nodes", json_array_get(indices, i));
        bool *visited = &reading->visited[(size_t)json_number_value(json_array_get(indices, i))];
        if (*visited)
            gltf_refuse("its nodes do not form a tree");
        *visited = true;
        Frame frame = frame_within(outer, frame_of_node(node));
        if (json_object_get(node, "mesh"))
            add_mesh(reading, node, &frame);
        add_nodes(reading, json_object_get(node, "children"), &frame, depth + 1);
    }
}

static void fit_to_unit_cube(Model *model)
{
    Bounds bounds = mesh_bounds(&model->mesh);
    Vec3 size = vec3_sub(bounds.high, bounds.low);
    model->size = size =
        (Vec3){greater(size.x, THINNEST), greater(size.y, THINNEST), greater(size.z, THINNEST)};
    Transform shrink = {.x = {1 / size.x, 0, 0}, .y = {0, 1 / size.y, 0}, .z = {0, 0, 1 / size.z}};
    for (int i = 0; i < model->mesh.count; i++) {
        Face moved = face_translated(&model->mesh.faces[i], vec3_scale(bounds.low, -1));
        model->mesh.faces[i] = face_transformed(&moved, &shrink);
    }
}

Model model_read(const char *glb, size_t size, const char *name)
{
    static const Frame z_up = {.x = {1, 0, 0}, .y = {0, 0, 1}, .z = {0, -1, 0}};
    Reading reading = {.input = gltf_open(glb, size), .name = name};
    const json_t *root = reading.input.root;
    reading.image_names = NEW_ZEROED(const char *, json_array_size(json_object_get(root, "images")));
    reading.visited = NEW_ZEROED(bool, json_array_size(json_object_get(root, "nodes")));
    const json_t *scene = gltf_item(&reading.input, "scenes", json_object_get(root, "scene"));
    add_nodes(&reading, json_object_get(scene, "nodes"), &z_up, 0);
    if (reading.model.mesh.count == 0)
        gltf_refuse("its scene has no triangles");
    fit_to_unit_cube(&reading.model);
    return reading.model;
}

static Color tinted(Color color, Color tint)
{
    return (Color){color.r * tint.r / 255, color.g * tint.g / 255, color.b * tint.b / 255,
                   color.a * tint.a / 255};
}

static void tint_face(Face *face, Color tint)
{
    Look *look = face_edit_look(face);
    look->color = tinted(look->color, tint);
    if (face->corners->colors) {
        Color *colors = COPY(Color, face->corners->colors, face->count);
        for (int i = 0; i < face->count; i++)
            colors[i] = tinted(colors[i], tint);
        face_edit_corners(face)->colors = colors;
    }
}

void model_place(Mesh *out, const Model *model, const Face *instance)
{
    const Vec3 *p = instance->points;
    Transform fit = {.x = vec3_sub(p[1], p[0]), .y = vec3_sub(p[2], p[0]), .z = vec3_sub(p[3], p[0])};
    bool white = memcmp(&instance->look->color, &plain_look.color, sizeof(Color)) == 0;
    mesh_reserve(out, model->mesh.count);
    each_face (triangle, &model->mesh) {
        Face placed = face_transformed(triangle, &fit);
        placed = face_translated(&placed, p[0]);
        placed.tags = instance->tags, placed.origin = instance->origin, placed.symbol = instance->symbol;
        if (!white)
            tint_face(&placed, instance->look->color);
        mesh_add(out, &placed);
    }
}
