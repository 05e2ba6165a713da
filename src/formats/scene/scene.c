#include "formats/scene/scene.h"

#include "formats/text/document.h"
#include "formats/text/spelling.h"
#include "geometry/color.h"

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

void scene_write_textures(const Scene *scene)
{
    each_item (texture, scene->used_textures)
        scene->output->write(scene->output, (*texture)->path, (*texture)->content.data,
                             (*texture)->content.size);
}

const char *scene_placement_json(const Scene *scene)
{
    const char *crs = scene->authority ? text_printf("%s:%s", scene->authority, scene->code) : NULL;
    return document_members(document_pack("{si sO ss* ss* sO*}", "srid", scene->srid, "origin",
                                          document_numbers(&scene->origin.x, 3), "crs", crs, "heights",
                                          scene->heights, "turned", scene->turned ? json_true() : NULL));
}
