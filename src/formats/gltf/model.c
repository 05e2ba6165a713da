#include "formats/gltf/model.h"

#include "formats/gltf/walk.h"
#include "geometry/color.h"
#include "geometry/planar/tidy.h"
#include "geometry/transform.h"

#define THINNEST 0.001

typedef struct Reading {
    Model model;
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

static const char *use_image(Reading *reading, int number, Reader file)
{
    if (!reading->image_names[number]) {
        size_t size = file.end - file.at;
        if (size < 4 || (memcmp(file.at, "\x89PNG", 4) != 0 && memcmp(file.at, "\xff\xd8\xff", 3) != 0))
            gltf_refuse("an image is neither PNG nor JPEG");
        reading->image_names[number] = text_printf("%s#%d", reading->name, number);
        seq_push(reading->model.images, (ModelImage){reading->image_names[number], file.at, size});
    }
    return reading->image_names[number];
}

static void apply_material(Reading *reading, Look *look, const GltfMaterial *material)
{
    reading->model.two_sided |= material->two_sided;
    look->color = color_of_linear(material->tint, material->blended ? material->tint[3] : 1);
    look->texture = material->image >= 0 ? use_image(reading, material->image, material->image_file) : NULL;
    look->emission = color_of_linear(material->emission, 1);
    if (!isnan(material->roughness))
        look->roughness = (float)material->roughness;
    if (!isnan(material->metalness))
        look->metalness = (float)material->metalness;
}

static Color read_color(const GltfPart *part, size_t vertex)
{
    double light[4] = {1, 1, 1, 1};
    gltf_row(&part->colors, vertex, light);
    for (int i = 0; i < 4; i++)
        light[i] *= part->material.tint[i];
    return color_of_linear(light, part->material.blended ? light[3] : 1);
}

static void add_triangle(Reading *reading, const GltfPart *part, const Face *blank, size_t triangle)
{
    const GltfFrame *frame = &part->frame;
    size_t vertices[3];
    gltf_triangle(part, triangle, vertices);
    Vec3 points[3], normals[3];
    Vec2 uvs[3];
    Color colors[3];
    for (int i = 0; i < 3; i++) {
        double position[4] = {0}, normal[4] = {0};
        gltf_row(&part->positions, vertices[i], position);
        gltf_row(&part->normals, vertices[i], normal);
        points[i] = (Vec3){position[0], position[1], position[2]};
        normals[i] = (Vec3){normal[0], normal[1], normal[2]};
        uvs[i] = gltf_uv(part, vertices[i]);
        uvs[i].y = 1 - uvs[i].y;
        colors[i] = part->colors.data ? read_color(part, vertices[i]) : plain_look.color;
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
    if (vec3_length(face_area_vector(&placed)) > EPSILON * EPSILON)
        mesh_add(&reading->model.mesh, &placed);
}

static void add_part(const GltfPart *part, void *data)
{
    Reading *reading = data;
    reading->work += part->triangles ? part->triangles : 1;
    if (reading->work > MAX_MODEL_TRIANGLES)
        refuse(FAULT_LIMIT, "the model passes the limit of %d triangles", MAX_MODEL_TRIANGLES);
    Face blank = {.normal = UP, .x = EAST, .look = &plain_look, .siblings = 1};
    if (part->triangles && part->material.number >= 0)
        apply_material(reading, face_edit_look(&blank), &part->material);
    for (size_t i = 0; i < part->triangles; i++)
        add_triangle(reading, part, &blank, i);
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
    Reading reading = {.name = name};
    reading.image_names = NEW_ZEROED(const char *, json_array_size(json_object_get(input.root, "images")));
    gltf_walk(&input, add_part, &reading);
    if (reading.model.mesh.count == 0)
        gltf_refuse("its scene has no triangles");
    fit_to_unit_cube(&reading.model);
    return reading.model;
}

Model model_of_original(const Original *original)
{
    Vec3 size = original->size;
    Model model = {.size = size};
    Transform shrink = {.x = {1 / size.x, 0, 0}, .y = {0, 1 / size.y, 0}, .z = {0, 0, 1 / size.z}};
    each_face (face, &original->mesh)
        split_into_triangles(&model.mesh, face);
    for (Face *face = model.mesh.faces; face < model.mesh.faces + model.mesh.count; face++) {
        *face = face_transformed(face, &shrink);
        face_edit_corners(face);
    }
    return model;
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
        placed.meaning = instance->meaning;
        if (!white)
            tint_face(&placed, instance->look->color);
        mesh_add(out, &placed);
    }
}
