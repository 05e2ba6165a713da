#include "formats/gltf/model.h"

#include "base/hash.h"
#include "formats/gltf/walk.h"
#include "geometry/color.h"
#include "geometry/planar/tidy.h"
#include "geometry/transform.h"

#define THINNEST 0.001

typedef struct Reading {
    Model model;
    const GltfInput *input;
    ModelMaterial *materials; /* for each of the file's, once it is used */
    int uv_sets;              /* of the material at hand */
    const char *name;
    const char **image_names; /* for each image, once it is used */
    size_t work;              /* triangles read, with those that have no area */
} Reading;

static double srgb_of_linear(double light)
{
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

static Color color_of_linear(const double *light, double alpha)
{
    return color_of_numbers(srgb_of_linear(light[0]), srgb_of_linear(light[1]), srgb_of_linear(light[2]),
                            255 * alpha);
}

static const char *use_image(Reading *reading, const json_t *index)
{
    if (!index)
        return NULL;
    gltf_item(reading->input, "images", index);
    int number = (int)json_number_value(index);
    if (!reading->image_names[number]) {
        Reader file = gltf_image(reading->input, index);
        size_t size = file.end - file.at;
        if (size < 4 || (memcmp(file.at, "\x89PNG", 4) != 0 && memcmp(file.at, "\xff\xd8\xff", 3) != 0))
            gltf_refuse("an image is neither PNG nor JPEG");
        reading->image_names[number] = text_printf("%s#%d", reading->name, number);
        seq_push(reading->model.images, (ModelImage){reading->image_names[number], file.at, size});
    }
    return reading->image_names[number];
}

static void each_texture(json_t *object, int depth, void (*visit)(json_t *reference, void *data), void *data)
{
    enum { DEEPEST = 3 }; /* extensions, one of them, and its texture */
    for (void *at = json_object_iter(object); at && depth < DEEPEST; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at), *suffix = strstr(key, "Texture");
        json_t *value = json_object_iter_value(at);
        if (suffix && strcmp(suffix, "Texture") == 0 && json_object_get(value, "index"))
            visit(value, data);
        else if (strcmp(key, "extras") != 0)
            each_texture(value, depth + 1, visit, data);
    }
}

void material_each_texture(json_t *material, void (*visit)(json_t *reference, void *data), void *data)
{
    each_texture(material, 0, visit, data);
}

static void use_texture(json_t *reference, void *data)
{
    Reading *reading = data;
    const json_t *texture = gltf_item(reading->input, "textures", json_object_get(reference, "index"));
    const json_t *transform =
        json_object_get(json_object_get(reference, "extensions"), "KHR_texture_transform");
    use_image(reading, json_object_get(texture, "source"));
    if (json_object_get(texture, "sampler"))
        gltf_item(reading->input, "samplers", json_object_get(texture, "sampler"));
    int sets = gltf_number(transform, "texCoord", gltf_number(reference, "texCoord", 0)) > 0 ? 2 : 1;
    reading->uv_sets = sets > reading->uv_sets ? sets : reading->uv_sets;
}

static const ModelMaterial *use_material(Reading *reading, const GltfMaterial *material)
{
    ModelMaterial *kept = &reading->materials[material->number];
    if (kept->json)
        return kept;
    Look *look = COPY(Look, &plain_look, 1);
    look->color = color_of_linear(material->tint, material->blended ? material->tint[3] : 1);
    look->texture = use_image(reading, material->image);
    look->emission = color_of_linear(material->emission, 1);
    look->alpha = material->blended ? ALPHA_BLEND : material->masked ? ALPHA_MASK : ALPHA_OPAQUE;
    look->cutoff = (float)clamped(gltf_number(material->json, "alphaCutoff", 0.5), 0, 1);
    if (!isnan(material->roughness))
        look->roughness = (float)material->roughness;
    if (!isnan(material->metalness))
        look->metalness = (float)material->metalness;
    reading->uv_sets = 0;
    material_each_texture((json_t *)material->json, use_texture, reading);
    *kept = (ModelMaterial){.json = material->json,
                            .root = reading->input->root,
                            .image_names = reading->image_names,
                            .name = json_string_value(json_object_get(material->json, "name")),
                            .identity = mix(mix_text(0, reading->name), material->number),
                            .uv_sets = reading->uv_sets,
                            .two_sided = material->two_sided,
                            .look = look};
    return kept;
}

static Color read_color(const GltfPart *part, size_t vertex, bool with_tint)
{
    double light[4] = {1, 1, 1, 1};
    gltf_row(&part->colors, vertex, light);
    for (int i = 0; with_tint && i < 4; i++)
        light[i] *= part->material.tint[i];
    return color_of_linear(light, part->material.blended || part->material.masked ? light[3] : 1);
}

static void read_source(const GltfPart *part, size_t vertex, ModelTriangle *source, int corner)
{
    for (int set = 0; set < 2; set++) {
        double uv[4] = {0};
        gltf_row(&part->uv_sets[set], vertex, uv);
        source->uvs[set][corner] = (Vec2){uv[0], 1 - uv[1]};
    }
    source->colors[corner] = part->colors.data ? read_color(part, vertex, false) : plain_look.color;
}

/* As face_reversed() orders its corners. */
static ModelTriangle reversed(const ModelTriangle *triangle)
{
    ModelTriangle back = *triangle;
    for (int set = 0; set < 2; set++) {
        Face face = face_new(NEW_ZEROED(Vec3, 3), 3);
        face.corners = &(Corners){triangle->colors, NULL, triangle->uvs[set]};
        face = face_reversed(&face);
        memcpy(back.uvs[set], face.corners->uvs, sizeof back.uvs[set]);
        memcpy(back.colors, face.corners->colors, sizeof back.colors);
    }
    return back;
}

static void add_triangle(Reading *reading, const GltfPart *part, const Face *blank, size_t triangle,
                         const ModelMaterial *material)
{
    const GltfFrame *frame = &part->frame;
    size_t vertices[3];
    gltf_triangle(part, triangle, vertices);
    Vec3 points[3], normals[3];
    Vec2 uvs[3];
    Color colors[3];
    for (int i = 0; i < 3; i++) {
        gltf_vertex(part, vertices[i], &points[i], &normals[i]);
        uvs[i] = gltf_uv(part, vertices[i]);
        uvs[i].y = 1 - uvs[i].y;
        colors[i] = part->colors.data ? read_color(part, vertices[i], true) : plain_look.color;
    }
    Face local = face_offshoot(blank, points, 3);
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
    if (!(vec3_length(face_area_vector(&placed)) > EPSILON * EPSILON))
        return;
    ModelTriangle source = {material};
    for (int i = 0; i < 3; i++)
        read_source(part, vertices[i], &source, i);
    if (vec3_dot(frame->x, vec3_cross(frame->y, frame->z)) < 0)
        source = reversed(&source);
    mesh_add(&reading->model.mesh, &placed);
    seq_push(reading->model.triangles, source);
}

static void add_part(const GltfPart *part, void *data)
{
    Reading *reading = data;
    reading->work += part->triangles ? part->triangles : 1;
    if (reading->work > MAX_MODEL_TRIANGLES)
        refuse(FAULT_LIMIT, "the model passes the limit of %d triangles", MAX_MODEL_TRIANGLES);
    const ModelMaterial *material =
        part->triangles && part->material.number >= 0 ? use_material(reading, &part->material) : NULL;
    Face blank = {.normal = UP, .x = EAST, .look = material ? material->look : &plain_look, .siblings = 1};
    for (size_t i = 0; i < part->triangles; i++) {
        add_triangle(reading, part, &blank, i, material);
        if (i % 4096 == 0)
            poll_host();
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
    if (size > MAX_MODEL_BYTES)
        refuse(FAULT_LIMIT, "the model passes the limit of %d MB", MAX_MODEL_BYTES >> 20);
    GltfInput input = gltf_open(glb, size, MAX_MODEL_JSON);
    Reading reading = {.name = name, .input = &input};
    reading.materials = NEW_ZEROED(ModelMaterial, json_array_size(json_object_get(input.root, "materials")));
    reading.image_names = NEW_ZEROED(const char *, json_array_size(json_object_get(input.root, "images")));
    gltf_walk(&input, add_part, &reading);
    if (reading.model.mesh.count == 0)
        gltf_refuse("its scene has no triangles");
    fit_to_unit_cube(&reading.model);
    return reading.model;
}

Mesh original_in_unit_cube(const Original *original)
{
    Vec3 size = original->size;
    Transform shrink = {.x = {1 / size.x, 0, 0}, .y = {0, 1 / size.y, 0}, .z = {0, 0, 1 / size.z}};
    Mesh mesh = {0};
    each_face (face, &original->mesh) {
        Face shrunk = face_transformed(face, &shrink);
        face_edit_corners(mesh_add(&mesh, &shrunk));
    }
    return mesh;
}

Model model_of_original(const Original *original)
{
    Original triangles = {.size = original->size};
    each_face (face, &original->mesh)
        split_into_triangles(&triangles.mesh, face);
    Model model = {original_in_unit_cube(&triangles), original->size};
    while (model.triangles.count < model.mesh.count)
        seq_push(model.triangles, (ModelTriangle){0});
    return model;
}

static void tint_face(Face *face, Color tint)
{
    Look *look = face_edit_look(face);
    look->color = color_tinted(look->color, tint);
    if (face->corners->colors) {
        Color *colors = COPY(Color, face->corners->colors, face->count);
        for (int i = 0; i < face->count; i++)
            colors[i] = color_tinted(colors[i], tint);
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
        placed.meaning = instance->meaning;
        if (!white)
            tint_face(&placed, instance->look->color);
        mesh_add(out, &placed);
    }
}

const ModelTriangle *model_unbake(Face *face, const ModelTriangle *source, const Face *instance)
{
    const Vec3 *p = instance->points;
    if (vec3_dot(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])), vec3_sub(p[3], p[0])) < 0) {
        ModelTriangle mirrored = reversed(source);
        source = COPY(ModelTriangle, &mirrored, 1);
    }
    Color tint = instance->look->color;
    Color *colors = face->corners->colors ? NEW_ARRAY(Color, 3) : NULL;
    for (int i = 0; colors && i < 3; i++)
        colors[i] = color_tinted(source->colors[i], tint);
    face_edit_look(face)->color = tint;
    Corners *corners = face_edit_corners(face);
    corners->colors = colors;
    corners->uvs = source->uvs[0];
    return source;
}
