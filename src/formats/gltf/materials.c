/* Materials, with their textures, samplers and images: from a look, or as a model has them. */
#include "formats/gltf/gltf.h"

#include "formats/text/document.h"
#include "formats/text/spelling.h"

#define TRILINEAR "{\"magFilter\":9729,\"minFilter\":9987}"

/* Adds an item to a list, unless it has the same. */
static int add_once(Gltf *gltf, GltfList list, Dictionary *known, const char *json)
{
    const int *number = dictionary_get(known, json);
    return number ? *number : remember(gltf->home, known, json, gltf_add(gltf, list, "%s", json));
}

static int image_number(Gltf *gltf, const Texture *texture)
{
    const int *known = dictionary_get(&gltf->images, texture->path);
    if (known)
        return *known;
    const char *source =
        gltf->scene->embed
            ? text_printf("\"name\":%s,\"mimeType\":\"%s\",\"bufferView\":%d", json_quoted(texture->name),
                          texture->mime, gltf_add_view(gltf, texture->content.data, texture->content.size))
            : text_printf("\"uri\":\"%s%s\"", gltf->to_textures, texture->path);
    return remember(gltf->home, &gltf->images, texture->path, gltf_add(gltf, GLTF_IMAGES, "{%s}", source));
}

/* `texture` is NULL for a model's that has no PNG or JPEG. */
static int texture_number(Gltf *gltf, const Texture *texture, const char *sampler)
{
    const char *source = texture ? text_printf(",\"source\":%d", image_number(gltf, texture)) : "";
    return add_once(
        gltf, GLTF_TEXTURES, &gltf->textures,
        text_printf("{\"sampler\":%d%s}", add_once(gltf, GLTF_SAMPLERS, &gltf->samplers, sampler), source));
}

static void set_texture(Gltf *gltf, json_t *object, const char *key, const Texture *texture)
{
    if (texture)
        document_set(object, key, document_pack("{si}", "index", texture_number(gltf, texture, TRILINEAR)));
}

static json_t *short_number(double value)
{
    return document_number(rint(value * 1e6) / 1e6);
}

static json_t *linear_factor(Color color, const double *times, int count)
{
    double parts[] = {linear_light(color.r), linear_light(color.g), linear_light(color.b), color.a / 255.0};
    json_t *factor = document_pack("[]");
    for (int i = 0; i < count; i++)
        document_append(factor, short_number(parts[i] * (times ? times[i] : 1)));
    return factor;
}

static json_t *material_of_look(Gltf *gltf, const SceneMaterial *material)
{
    const Look *look = &material->look;
    json_t *pbr = document_pack("{sO sO}", "metallicFactor", short_number(look->metalness), "roughnessFactor",
                                short_number(look->roughness));
    json_t *json = document_pack("{sO}", "pbrMetallicRoughness", pbr);
    if (gltf->scene->colored_materials)
        document_set(pbr, "baseColorFactor", linear_factor(look->color, NULL, 4));
    set_texture(gltf, pbr, "baseColorTexture", material->texture);
    set_texture(gltf, pbr, "metallicRoughnessTexture", scene_finish_map((Scene *)gltf->scene, material));
    set_texture(gltf, json, "normalTexture", material->maps[MAP_NORMAL]);
    set_texture(gltf, json, "occlusionTexture", material->maps[MAP_OCCLUSION]);
    set_texture(gltf, json, "emissiveTexture", material->maps[MAP_EMISSION]);
    if (look->emission.r || look->emission.g || look->emission.b)
        document_set(json, "emissiveFactor", linear_factor(look->emission, NULL, 3));
    if (look->alpha != ALPHA_OPAQUE)
        document_set(json, "alphaMode", document_pack("s", look->alpha == ALPHA_BLEND ? "BLEND" : "MASK"));
    if (look->alpha == ALPHA_MASK && look->cutoff != 0.5F)
        document_set(json, "alphaCutoff", short_number(look->cutoff));
    if (material->two_sided)
        document_set(json, "doubleSided", json_true());
    return json;
}

/* A copy in which whole numbers are integers again, and whose extensions are noted. */
static json_t *taken_over(Gltf *gltf, const json_t *value, bool are_extensions)
{
    if (json_is_number(value))
        return document_number(json_number_value(value));
    if (json_is_array(value)) {
        json_t *array = document_pack("[]");
        for (size_t i = 0; i < json_array_size(value); i++)
            document_append(array, taken_over(gltf, json_array_get(value, i), false));
        return array;
    }
    if (!json_is_object(value))
        return (json_t *)value;
    json_t *from = (json_t *)value, *object = document_pack("{}");
    for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at)) {
        const char *key = json_object_iter_key(at);

        /* Other extensions may refer to parts of the file that do not come along. */
        if (are_extensions && strncmp(key, "KHR_materials_", 14) != 0 &&
            strcmp(key, "KHR_texture_transform") != 0)
            continue;
        if (are_extensions)
            gltf_use(gltf, key);
        document_set(object, key,
                     taken_over(gltf, json_object_iter_value(at), strcmp(key, "extensions") == 0));
    }
    return object;
}

typedef struct Passing {
    Gltf *gltf;
    const ModelMaterial *source;
} Passing;

static const json_t *item_of(const ModelMaterial *source, const char *list, const json_t *index)
{
    return index ? json_array_get(json_object_get(source->root, list), (size_t)json_number_value(index))
                 : NULL;
}

/* A vertex keeps two sets of texture coordinates. */
static void limit_set(json_t *object)
{
    if (json_number_value(json_object_get(object, "texCoord")) > 1)
        document_set(object, "texCoord", document_number(1));
}

static void pass_texture(json_t *reference, void *data)
{
    const Passing *passing = data;
    const json_t *texture = item_of(passing->source, "textures", json_object_get(reference, "index"));
    const json_t *sampler = item_of(passing->source, "samplers", json_object_get(texture, "sampler"));
    const json_t *image = json_object_get(texture, "source");
    const char *name = image ? passing->source->image_names[(size_t)json_number_value(image)] : NULL;
    int number = texture_number(passing->gltf, scene_texture((Scene *)passing->gltf->scene, name),
                                sampler ? document_text(taken_over(passing->gltf, sampler, false)) : "{}");
    document_set(reference, "index", document_number(number));
    limit_set(reference);
    limit_set(json_object_get(json_object_get(reference, "extensions"), "KHR_texture_transform"));
}

static json_t *material_of_model(Gltf *gltf, const SceneMaterial *material)
{
    json_t *json = taken_over(gltf, material->source->json, false);
    material_each_texture(json, pass_texture, &(Passing){gltf, material->source});
    if (memcmp(&material->look.color, &plain_look.color, sizeof(Color)) != 0) {
        if (!json_is_object(json_object_get(json, "pbrMetallicRoughness")))
            document_set(json, "pbrMetallicRoughness", document_pack("{}"));
        json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
        const json_t *own = json_object_get(pbr, "baseColorFactor");
        double times[] = {1, 1, 1, 1};
        for (size_t i = 0; i < json_array_size(own) && i < 4; i++)
            times[i] = json_number_value(json_array_get(own, i));
        document_set(pbr, "baseColorFactor", linear_factor(material->look.color, times, 4));
    }
    if (material->faded)
        document_set(json, "alphaMode", document_pack("s", "BLEND"));
    return json;
}

/* Engines save materials by name, so two must not share one. */
static const char *material_name(Gltf *gltf, const SceneMaterial *material)
{
    const char *name = material->look.material               ? material->look.material
                       : material->texture                   ? material->texture->name
                       : material->look.alpha == ALPHA_BLEND ? "translucent"
                                                             : "opaque";
    while (dictionary_get(&gltf->material_names, name))
        name = text_printf("%s %d", name, gltf->materials.count);
    remember(gltf->home, &gltf->material_names, name, 0);
    return name;
}

int gltf_material(Gltf *gltf, const SceneMaterial *material)
{
    if (!material)
        return add_once(gltf, GLTF_MATERIALS, &gltf->materials,
                        "{\"name\":\"pg3d collision\",\"alphaMode\":\"MASK\","
                        "\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,1,1,0]}}");
    const int *known = dictionary_get(&gltf->materials, material->key);
    if (known)
        return *known;
    json_t *json = material->source ? material_of_model(gltf, material) : material_of_look(gltf, material);
    document_set(json, "name", document_pack("s", material_name(gltf, material)));
    return remember(gltf->home, &gltf->materials, material->key,
                    gltf_add(gltf, GLTF_MATERIALS, "%s", document_text(json)));
}
