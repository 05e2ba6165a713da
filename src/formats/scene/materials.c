/* The textures, models and materials that an export uses, each read once. */
#include "formats/scene/scene.h"

#include "base/hash.h"
#include "formats/image/image.h"
#include "formats/image/picture.h"
#include "formats/image/png.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"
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
    ImageHeader header = image_check(texture.content.data, texture.content.size);
    texture.mime = header.mime;
    texture.side = header.width > header.height ? header.width : header.height;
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
    const Texture *known = name ? dictionary_get(&scene->textures, name) : NULL;
    if (known || !name)
        return known;
    if (!scene->load)
        refuse(FAULT_VALUE, "there is no texture \"%s\"", name);
    Arena *outer = arena_switch(scene->arena);
    Texture texture = {.name = text_printf("%s", name)};
    texture.content = scene->load(scene, ASSET_TEXTURE, &texture.name);
    arena_switch(outer);
    return scene_add_texture(scene, name, texture);
}

static Picture picture_of(const Texture *texture)
{
    return texture ? picture_read(texture->content.data, texture->content.size)
                   : (Picture){COPY(Color, &plain_look.color, 1), 1, 1};
}

Color texture_mean_color(const Texture *texture)
{
    if (texture->mean_known)
        return texture->mean;
    ArenaMark mark = arena_mark(current_arena);
    Picture picture = picture_of(texture);
    size_t count = (size_t)picture.width * picture.height;
    double sums[4] = {0}, sum = 0, squares = 0;
    for (const Color *pixel = picture.pixels; pixel < picture.pixels + count; pixel++) {
        sums[0] += pixel->r * pixel->a, sums[1] += pixel->g * pixel->a, sums[2] += pixel->b * pixel->a;
        sums[3] += pixel->a;
        double brightness = (pixel->r + pixel->g + pixel->b) / 3.0;
        sum += brightness, squares += brightness * brightness;
    }
    arena_release(current_arena, mark);
    double weight = greater(sums[3], 1);
    Texture *kept = (Texture *)texture;
    kept->mean =
        color_of_numbers(sums[0] / weight, sums[1] / weight, sums[2] / weight, sums[3] / (double)count);
    kept->spread = sqrt(greater(squares / (double)count - pow(sum / (double)count, 2), 0));
    kept->mean_known = true;
    return kept->mean;
}

bool texture_is_calm(const Texture *texture)
{
    enum { CALM = 24 };
    return texture_mean_color(texture).a == 255 && texture->spread < CALM;
}

static Color texel(Picture picture, Picture whole, int x, int y)
{
    return picture.pixels[(size_t)y * picture.height / whole.height * picture.width +
                          (size_t)x * picture.width / whole.width];
}

const Texture *scene_finish_map(Scene *scene, const SceneMaterial *material)
{
    const Texture *rough = material->maps[MAP_ROUGHNESS], *metal = material->maps[MAP_METALNESS];
    if (rough == metal || (!metal && material->look.metalness == 0))
        return rough;
    const char *key = text_printf("\x02%s %s", rough ? rough->path : "", metal ? metal->path : "");
    const Texture *known = dictionary_get(&scene->textures, key);
    if (known)
        return known;
    Picture green = picture_of(rough), blue = picture_of(metal);
    Picture both = {NULL, (int)greater(green.width, blue.width), (int)greater(green.height, blue.height)};
    Color *next = both.pixels = NEW_ARRAY(Color, (size_t)both.width * both.height);
    for (int y = 0; y < both.height; y++, poll_host())
        for (int x = 0; x < both.width; x++)
            *next++ = (Color){255, texel(green, both, x, y).g, texel(blue, both, x, y).b, 255};
    Bytes png = {0};
    picture_write_png(&png, both.pixels, both.width, both.height);
    Arena *outer = arena_switch(scene->arena);
    Texture texture = {"metal_and_roughness", {duplicate(png.data, png.size, 1), png.size}};
    arena_switch(outer);
    return scene_add_texture(scene, key, texture);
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
        scene_add_texture(scene, image->name, (Texture){image->name + 1, {(char *)image->data, image->size}});
    arena_switch(outer);
    return prototype;
}

static uint64_t mix_optional(uint64_t hash, const char *text)
{
    return text ? mix_text(hash, text) : hash + 1;
}

static void find_images(Scene *scene, SceneMaterial *material)
{
    Look *look = &material->look;
    material->texture = scene_texture(scene, look->texture);
    material->texels = material->texture ? material->texture->side : 0;
    material->hash = material->texture ? material->texture->hash : 0;
    look->texture = NULL;
    for (MapKind kind = 0; kind < MAP_KINDS; kind++) {
        const Texture *map = material->maps[kind] = scene_texture(scene, look->maps[kind]);
        material->texels = map && map->side > material->texels ? map->side : material->texels;
        material->hash = mix(material->hash, map ? map->hash : 0);
        look->maps[kind] = NULL;
    }
}

const SceneMaterial *scene_material(Scene *scene, const Look *look, bool blend, const ModelMaterial *source)
{
    uint64_t hash = mix_bytes(mix_bytes(2 * look->alpha + blend, &look->color, sizeof(Color)),
                              &look->emission, sizeof(Color));
    hash = mix_bytes(hash, (float[]){look->roughness, look->metalness, look->cutoff}, 3 * sizeof(float));
    hash = mix_optional(mix_optional(hash, look->texture), look->material);
    for (MapKind kind = 0; kind < MAP_KINDS; kind++)
        hash = mix_optional(hash, look->maps[kind]);
    hash = source ? mix(hash, source->identity) : hash;
    char key[18] = "m";
    for (int i = 0; i < 16; i++)
        key[i + 1] = "0123456789abcdef"[hash >> 4 * i & 15];
    SceneMaterial *material = dictionary_get(&scene->materials, key);
    if (material)
        return material;

    Arena *outer = arena_switch(scene->arena);
    material = NEW(SceneMaterial);
    *material = (SceneMaterial){.key = text_printf("%s", key), .look = *look, .source = source};
    material->look.material = look->material ? text_printf("%s", scene_text(scene, look->material)) : NULL;
    find_images(scene, material);
    bool holed = material->texture && material->texture->has_alpha;
    if (look->alpha == ALPHA_AUTO) {
        material->look.alpha = blend ? ALPHA_BLEND : holed ? ALPHA_MASK : ALPHA_OPAQUE;
        material->look.cutoff = 0.5F;
    }
    material->see_through = holed && material->look.alpha != ALPHA_OPAQUE;
    material->two_sided = source ? source->two_sided : material->see_through; /* leaves and railings */
    material->faded = source && blend && look->alpha == ALPHA_OPAQUE;
    if (material->faded)
        material->look.alpha = ALPHA_BLEND;
    if (source)
        material->look.material = source->name;
    dictionary_set(&scene->materials, material->key, material);
    arena_switch(outer);
    return material;
}
