/* X3D 4.0 in its XML encoding, within the Interchange profile. Before 4.0, a texture replaces colours. */
#include "formats/scene/writers.h"

#include "formats/scene/listing.h"
#include "formats/text/spelling.h"

typedef struct X3d {
    Batcher batcher;
    Stream body;
    Dictionary materials, models;
} X3d;

/* Lines and points are unlit: they show their material's emission. */
static void put_appearance(X3d *x3d, const Primitive *primitive)
{
    const SceneMaterial *material = primitive->material;
    bool lit = primitive->form == FORM_POLYGON;
    const char *name = text_printf("%s%s", material->key, lit ? "" : "u");
    if (dictionary_get(&x3d->materials, name)) {
        stream_printf(&x3d->body, "<Appearance USE=\"%s\"/>", name);
        return;
    }
    remember(x3d->batcher.home, &x3d->materials, name, 0);
    const Look *look = &material->look;
    stream_printf(
        &x3d->body,
        "<Appearance DEF=\"%s\"><Material diffuseColor=\"%s\" emissiveColor=\"%s\" shininess=\"%.3g\" "
        "transparency=\"%.3g\"/>",
        name, listed_color(look->color), listed_color(lit ? look->emission : look->color),
        1.0 - look->roughness, 1 - look->color.a / 255.0);
    if (material->texture) /* without the inner quotes of an MFString, on which assimp 5.2 fails */
        stream_printf(&x3d->body, "<ImageTexture url=\"%s\"/>", material->texture->path);
    stream_printf(&x3d->body, "</Appearance>");
}

static void put_shape(X3d *x3d, const Primitive *primitive, const char *definition)
{
    static const char *const elements[] = {
        [FORM_POLYGON] = "IndexedFaceSet", [FORM_LINE] = "IndexedLineSet", [FORM_POINT] = "PointSet"};
    static const char *const lists[LISTED_COUNT] = {"Coordinate point", "Normal vector",
                                                    "TextureCoordinate point", "ColorRGBA color"};
    Stream *out = &x3d->body;
    stream_printf(out, "<Shape%s>", definition);
    put_appearance(x3d, primitive);
    stream_printf(out, "\n<%s%s", elements[primitive->form],
                  primitive->form == FORM_POLYGON && primitive->material->two_sided ? " solid=\"false\""
                                                                                    : "");
    if (primitive->form != FORM_POINT) {
        stream_printf(out, " coordIndex=\"");
        list_indices(out, primitive, "-1 ");
        stream_printf(out, "\"");
    }
    stream_printf(out, ">\n");
    for (Listed what = 0; what < LISTED_COUNT; what++)
        if (primitive_has(primitive, what)) {
            stream_printf(out, "<%s=\"", lists[what]);
            list_vertices(out, primitive, what);
            stream_printf(out, "\"/>\n");
        }
    stream_printf(out, "</%s></Shape>\n", elements[primitive->form]);
}

/* Shapes are shared one by one, since assimp 5.2 loses what follows a Group that is used again. */
static void put_model(X3d *x3d, const Crowd *crowd)
{
    const int *shapes = dictionary_get(&x3d->models, crowd->key);
    const char *name = safe_name(crowd->key);
    for (int i = 0; shapes && i < *shapes; i++)
        stream_printf(&x3d->body, "<Shape USE=\"%s-%d\"/>", name, i);
    if (shapes)
        return;
    Batch batch = batch_of_model(&x3d->batcher, crowd);
    remember(x3d->batcher.home, &x3d->models, crowd->key, batch.primitives.count);
    for (int i = 0; i < batch.primitives.count; i++)
        put_shape(x3d, batch.primitives.items[i], text_printf(" DEF=\"%s-%d\"", name, i));
}

/* As the one item of an MFString. */
static const char *string_field(const char *text)
{
    Bytes quoted = {0};
    bytes_u8(&quoted, '"');
    for (; *text; text++) {
        bytes_put(&quoted, "\\", *text == '"' || *text == '\\');
        bytes_u8(&quoted, *text);
    }
    bytes_u8(&quoted, '"');
    return xml_escaped(bytes_text(&quoted));
}

/* Not as a MetadataString, which assimp 5.2 cannot read. */
static void put_attributes(Stream *out, const Scene *scene, const Feature *feature)
{
    stream_printf(out, "<WorldInfo title=\"%s\" info=\"%s\"/>\n", xml_escaped(feature->name),
                  string_field(feature_json(scene, feature)));
}

static void take(Batcher *batcher, const Batch *batch)
{
    X3d *x3d = (X3d *)batcher;
    stream_printf(&x3d->body, "<Transform translation=\"%s\">\n", listed_vector(batch->anchor, 0));
    if (batcher->scene->by_feature && batcher->scene->fields.count)
        put_attributes(&x3d->body, batcher->scene, batch->features.items);
    each_item (primitive, batch->primitives)
        put_shape(x3d, *primitive, "");
    each_item (crowd, batch->crowds)
        each_item (placement, (*crowd)->placements) {
            stream_printf(&x3d->body, "<Transform translation=\"%s\" rotation=\"%s\" scale=\"%s\">",
                          listed_vector(vec3_of_floats(placement->translation), POSITION_PLACES),
                          listed_rotation(placement, 1),
                          listed_vector(vec3_of_floats(placement->scale), TURN_PLACES));
            put_model(x3d, *crowd);
            stream_printf(&x3d->body, "</Transform>\n");
        }
    stream_printf(&x3d->body, "</Transform>\n");
}

static void finish(Batcher *batcher)
{
    const Scene *scene = batcher->scene;
    const char *path = text_printf("%s.x3d", scene->name);
    output_puts(scene->output, path,
                text_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                            "<X3D profile=\"Interchange\" version=\"4.0\">\n"
                            "<head><meta name=\"generator\" content=\"pg3d\"/>"
                            "<meta name=\"placement\" content=\"{%s}\"/></head>\n<Scene>\n",
                            xml_escaped(scene_placement_json(scene))));
    stream_deliver(&((X3d *)batcher)->body, scene->output, path);
    output_puts(scene->output, path, "</Scene>\n</X3D>\n");
    scene_write_textures(scene);
}

Writer *x3d_writer(Scene *scene)
{
    X3d *x3d = NEW(X3d);
    x3d->batcher = (Batcher){.scene = scene, .coloring = COLOR_EITHER, .take = take, .finish = finish};
    x3d->body = stream_begin(scene->output);
    return batcher_begin(&x3d->batcher);
}
