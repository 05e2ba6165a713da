#include "formats/scene/scene.h"

#include "formats/image/image.h"
#include "formats/text/document.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"
#include "base/hash.h"
#include "geometry/pack.h"

/* By its colour type, or a chunk of transparency before its pixels. */
static bool png_has_alpha(const Bytes *png)
{
    enum { COLOR_TYPE_AT = 25, WITH_ALPHA = 4 };
    const char *pixels = memmem(png->data, png->size, "IDAT", 4);
    return png->data[COLOR_TYPE_AT] & WITH_ALPHA || memmem(png->data, pixels - png->data, "tRNS", 4);
}

const Texture *scene_add_texture(Scene *scene, const char *key, Texture texture)
{
    Arena *outer = arena_switch(scene->arena);
    texture.mime = image_check(texture.content.data, texture.content.size).mime;
    bool png = text_equal(texture.mime, "image/png");
    texture.has_alpha = png && png_has_alpha(&texture.content);
    texture.hash = mix_bytes(0, texture.content.data, texture.content.size);

    /* With its content in its name, a texture never replaces another export's, or goes stale in a cache. */
    texture.path = text_printf(TEXTURE_FOLDER "%s-%08x.%s", safe_name(texture.name), (uint32_t)texture.hash,
                               png ? "png" : "jpg");
    Texture *kept = COPY(Texture, &texture, 1);
    dictionary_set(&scene->textures, text_printf("%s", key), kept);
    seq_push(scene->used_textures, kept);
    arena_switch(outer);
    return kept;
}

const Texture *scene_texture(Scene *scene, const char *name)
{
    const Texture *known = dictionary_get(&scene->textures, name);
    if (known)
        return known;
    if (!scene->load)
        refuse(FAULT_VALUE, "there is no texture \"%s\"", name);
    Arena *outer = arena_switch(scene->arena);
    Texture texture = {.name = text_printf("%s", name)};
    texture.content = scene->load(scene, ASSET_TEXTURE, &texture.name);
    arena_switch(outer);
    return scene_add_texture(scene, name, texture);
}

/* The mesh that holds the original is gone before the scene is, so this copies it. */
static void read_original(Prototype *prototype, const Original *original)
{
    Bytes packed = {0};
    mesh_pack(&packed, &original->mesh, 0, false);
    Original copy = {mesh_unpack(packed.data, packed.size, &(int){0}), original->size};
    prototype->model = model_of_original(&copy);
    prototype->hash = mix_bytes(0, packed.data, packed.size);
}

const Prototype *scene_prototype(Scene *scene, const Face *instance)
{
    const char *name = instance->model;
    Prototype *prototype = dictionary_get(&scene->prototypes, name);
    if (prototype)
        return prototype;
    Arena *outer = arena_switch(scene->arena);
    prototype = NEW(Prototype);
    prototype->name = text_printf("%s", name);
    dictionary_set(&scene->prototypes, prototype->name, prototype);
    if (instance->original) {
        read_original(prototype, instance->original);
        arena_switch(outer);
        return prototype;
    }
    if (!scene->load)
        refuse(FAULT_VALUE, "there is no model \"%s\"", name);
    Bytes glb = scene->load(scene, ASSET_MODEL, &prototype->name);

    /* The prefix keeps its images apart from the project's textures. */
    prototype->model = model_read(glb.data, glb.size, text_printf("\x01%s", prototype->name));
    prototype->hash = mix_bytes(0, glb.data, glb.size);
    each_item (image, prototype->model.images)
        scene_add_texture(scene, image->name,
                          (Texture){image->name + 1, {(char *)image->data, image->size}, .of_model = true});
    arena_switch(outer);
    return prototype;
}

const SceneMaterial *scene_material(Scene *scene, const Look *look, bool blend, bool two_sided)
{
    uint64_t hash = mix_bytes(mix_bytes(2 * two_sided + blend, &look->color, sizeof(Color)), &look->emission,
                              sizeof(Color));
    hash = mix_bytes(hash, (float[]){look->roughness, look->metalness}, 2 * sizeof(float));
    hash = look->texture ? mix_text(hash, look->texture) : hash;
    char key[18] = "m";
    for (int i = 0; i < 16; i++)
        key[i + 1] = "0123456789abcdef"[hash >> 4 * i & 15];

    SceneMaterial *material = dictionary_get(&scene->materials, key);
    if (!material) {
        Arena *outer = arena_switch(scene->arena);
        material = NEW(SceneMaterial);
        *material =
            (SceneMaterial){text_printf("%s", key), *look,
                            look->texture ? scene_texture(scene, look->texture) : NULL, blend, two_sided};
        material->look.texture = NULL;
        material->two_sided |= material->texture && material->texture->has_alpha; /* leaves and railings */
        dictionary_set(&scene->materials, material->key, material);
        arena_switch(outer);
    }
    return material;
}

static const char *optional_copy(const char *text)
{
    return text ? text_copy(text, strlen(text)) : NULL;
}

Feature feature_copy(const Scene *scene, const Feature *feature)
{
    const char **values = NEW_ARRAY(const char *, scene->fields.count);
    for (int i = 0; i < scene->fields.count; i++)
        values[i] = optional_copy(feature->values[i]);
    return (Feature){optional_copy(feature->name), optional_copy(feature->layer), values};
}

const char *feature_json(const Scene *scene, const Feature *feature)
{
    Bytes json = {0};
    bytes_u8(&json, '{');
    for (int i = 0; i < scene->fields.count; i++) {
        PropertyType type = scene->fields.items[i].type;
        const char *text = feature->values[i];
        bytes_put(&json, ",", i > 0);
        put_json_text(&json, scene->fields.items[i].name);
        bytes_u8(&json, ':');
        if (type == PROPERTY_TEXT || !text)
            put_json_text(&json, text);
        else /* JSON has no NaN or infinity */
            bytes_puts(&json, type != PROPERTY_FLOAT || text_to_number(text, &(double){0}) ? text : "null");
    }
    bytes_u8(&json, '}');
    return bytes_text(&json);
}

Color face_mean_color(const Face *face)
{
    double r = 0, g = 0, b = 0, a = 0;
    for (int i = 0; i < face->count; i++) {
        Color color = corner_color(face, i);
        r += color.r, g += color.g, b += color.b, a += color.a;
    }
    return color_of_numbers(r / face->count, g / face->count, b / face->count, a / face->count);
}

int remember(Arena *home, Dictionary *known, const char *key, int number)
{
    Arena *outer = arena_switch(home);
    dictionary_set(known, text_printf("%s", key), COPY(int, &number, 1));
    arena_switch(outer);
    return number;
}

void scene_write_textures(const Scene *scene, bool all)
{
    each_item (texture, scene->used_textures)
        if (all || !(*texture)->of_model)
            scene->output->write(scene->output, (*texture)->path, (*texture)->content.data,
                                 (*texture)->content.size);
}

const char *scene_placement_json(const Scene *scene)
{
    const char *crs = scene->authority ? text_printf("%s:%s", scene->authority, scene->code) : NULL;
    return document_members(document_pack("{si sO ss* ss*}", "srid", scene->srid, "origin",
                                          document_numbers(&scene->origin.x, 3), "crs", crs, "heights",
                                          scene->heights));
}
