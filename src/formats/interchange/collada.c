/* COLLADA 1.4.1. It has no primitive for points, so those are left out. */
#include "formats/scene/writers.h"

#include "formats/scene/listing.h"
#include "formats/text/spelling.h"

typedef enum Library { IMAGES, EFFECTS, MATERIALS, GEOMETRIES, MODELS, NODES, LIBRARY_COUNT } Library;

typedef struct Collada {
    Batcher batcher;
    Stream libraries[LIBRARY_COUNT];
    Dictionary images, materials, models;
    int geometries;
} Collada;

static int image_number(Collada *collada, const Texture *texture)
{
    const int *known = dictionary_get(&collada->images, texture->path);
    if (known)
        return *known;
    int number = collada->images.count;
    stream_printf(&collada->libraries[IMAGES],
                  "<image id=\"i%d\" name=\"i%d\"><init_from>%s</init_from></image>\n", number, number,
                  texture->path);
    return remember(collada->batcher.home, &collada->images, texture->path, number);
}

static void define_material(Collada *collada, const SceneMaterial *material)
{
    if (dictionary_get(&collada->materials, material->key))
        return;
    remember(collada->batcher.home, &collada->materials, material->key, 0);
    static const char sampled[] = "<texture texture=\"sampler\" texcoord=\"uv\"/>";
    Stream *effects = &collada->libraries[EFFECTS];
    const Look *look = &material->look;
    stream_printf(effects, "<effect id=\"e%s\"><profile_COMMON>", material->key);
    if (material->texture)
        stream_printf(effects,
                      "<newparam sid=\"surface\"><surface type=\"2D\"><init_from>i%d</init_from></surface>"
                      "</newparam><newparam sid=\"sampler\"><sampler2D><source>surface</source></sampler2D>"
                      "</newparam>",
                      image_number(collada, material->texture));
    stream_printf(effects,
                  "<technique sid=\"common\"><lambert><emission><color>%s 1</color></emission>"
                  "<diffuse>%s</diffuse>",
                  listed_color(look->emission),
                  material->texture ? sampled
                                    : text_printf("<color>%s 1</color>", listed_color(look->color)));
    if (look->color.a < 255 || material->see_through)
        stream_printf(effects,
                      "<transparent opaque=\"A_ONE\">%s</transparent>"
                      "<transparency><float>%.3g</float></transparency>",
                      material->see_through ? sampled : "<color>1 1 1 1</color>", look->color.a / 255.0);
    stream_printf(effects, "</lambert></technique></profile_COMMON></effect>\n");
    stream_printf(&collada->libraries[MATERIALS],
                  "<material id=\"%s\"><instance_effect url=\"#e%s\"/></material>\n", material->key,
                  material->key);
}

static const struct {
    const char *semantic, *parameters;
} sources[LISTED_COUNT] = {{"POSITION", "XYZ"}, {"NORMAL", "XYZ"}, {"TEXCOORD", "ST"}, {"COLOR", "RGBA"}};

static void put_source(Stream *out, int geometry, const Primitive *primitive, Listed what)
{
    const char *id = text_printf("g%d-%d", geometry, what), *parameters = sources[what].parameters;
    size_t stride = strlen(parameters);
    stream_printf(out, "<source id=\"%s\"><float_array id=\"%s-a\" count=\"%zu\">", id, id,
                  stride * primitive->vertex_count);
    list_vertices(out, primitive, what);
    stream_printf(out,
                  "</float_array><technique_common><accessor source=\"#%s-a\" count=\"%d\" stride=\"%zu\">",
                  id, primitive->vertex_count, stride);
    for (; *parameters; parameters++)
        stream_printf(out, "<param name=\"%c\" type=\"float\"/>", *parameters);
    stream_printf(out, "</accessor></technique_common></source>\n");
}

static int add_geometry(Collada *collada, const Primitive *primitive)
{
    Stream *out = &collada->libraries[GEOMETRIES];
    int number = collada->geometries++;
    const char *element = primitive->form == FORM_POLYGON ? "triangles" : "lines";
    stream_printf(out, "<geometry id=\"g%d\"><mesh>\n", number);
    for (Listed what = 0; what < LISTED_COUNT; what++)
        if (primitive_has(primitive, what))
            put_source(out, number, primitive, what);
    stream_printf(
        out,
        "<vertices id=\"g%d-v\"><input semantic=\"POSITION\" source=\"#g%d-0\"/></vertices>\n"
        "<%s material=\"%s\" count=\"%d\"><input semantic=\"VERTEX\" source=\"#g%d-v\" offset=\"0\"/>",
        number, number, element, primitive->material->key, primitive->index_count / corners_of(primitive),
        number);
    for (Listed what = LIST_NORMALS; what < LISTED_COUNT; what++)
        if (primitive_has(primitive, what))
            stream_printf(out, "<input semantic=\"%s\" source=\"#g%d-%d\" offset=\"0\"%s/>",
                          sources[what].semantic, number, what, what == LIST_NORMALS ? "" : " set=\"0\"");
    stream_printf(out, "<p>");
    list_indices(out, primitive, "");
    stream_printf(out, "</p></%s>\n</mesh></geometry>\n", element);
    return number;
}

/* Each has a node, since Godot reads only one of a node's geometries. */
static void put_geometries(Collada *collada, Stream *node, const Batch *batch)
{
    each_item (primitive, batch->primitives) {
        const SceneMaterial *material = (*primitive)->material;
        if ((*primitive)->form == FORM_POINT)
            continue;
        define_material(collada, material);
        stream_printf(node,
                      "<node><instance_geometry url=\"#g%d\"><bind_material><technique_common>"
                      "<instance_material symbol=\"%s\" target=\"#%s\">%s</instance_material>"
                      "</technique_common></bind_material></instance_geometry></node>\n",
                      add_geometry(collada, *primitive), material->key, material->key,
                      material->texture
                          ? "<bind_vertex_input semantic=\"uv\" input_semantic=\"TEXCOORD\" input_set=\"0\"/>"
                          : "");
    }
}

static int model_number(Collada *collada, const Crowd *crowd)
{
    const int *known = dictionary_get(&collada->models, crowd->key);
    if (known)
        return *known;
    Stream *models = &collada->libraries[MODELS];
    Batch batch = batch_of_model(&collada->batcher, crowd);
    stream_printf(models, "<node id=\"n%d\">\n", collada->models.count);
    put_geometries(collada, models, &batch);
    stream_printf(models, "</node>\n");
    return remember(collada->batcher.home, &collada->models, crowd->key, collada->models.count);
}

static void put_attributes(Stream *out, const Scene *scene, const Feature *feature)
{
    stream_printf(out, "<extra><technique profile=\"pg3d\">");
    for (int i = 0; i < scene->fields.count; i++)
        if (feature->values[i])
            stream_printf(out, "<attribute name=\"%s\">%s</attribute>",
                          xml_escaped(scene->fields.items[i].name), xml_escaped(feature->values[i]));
    stream_printf(out, "</technique></extra>\n");
}

static void take(Batcher *batcher, const Batch *batch)
{
    Collada *collada = (Collada *)batcher;
    Stream *nodes = &collada->libraries[NODES];

    /* The schema allows a node's name no more than an id. */
    stream_printf(nodes, "<node name=\"%s\"><translate>%s</translate>\n",
                  safe_name(batch_name(batcher, batch)), listed_vector(batch->anchor, 0));
    put_geometries(collada, nodes, batch);
    each_item (crowd, batch->crowds)
        each_item (placement, (*crowd)->placements)
            stream_printf(nodes,
                          "<node><translate>%s</translate><rotate>%s</rotate><scale>%s</scale>"
                          "<instance_node url=\"#n%d\"/></node>\n",
                          listed_vector(vec3_of_floats(placement->translation), POSITION_PLACES),
                          listed_rotation(placement, to_degrees(1)),
                          listed_vector(vec3_of_floats(placement->scale), TURN_PLACES),
                          model_number(collada, *crowd));
    if (batcher->scene->by_feature && batcher->scene->fields.count)
        put_attributes(nodes, batcher->scene, batch->features.items);
    stream_printf(nodes, "</node>\n");
}

static void finish(Batcher *batcher)
{
    static const char *const names[] = {"images", "effects", "materials", "geometries", "nodes"};
    Collada *collada = (Collada *)batcher;
    const Scene *scene = batcher->scene;
    const char *path = text_printf("%s.dae", scene->name);

    /* The dates are required, and fixed so that a city always has the same bytes. */
    output_puts(
        scene->output, path,
        text_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<COLLADA xmlns=\"http://www.collada.org/2005/11/COLLADASchema\" version=\"1.4.1\">\n"
                    "<asset><contributor><authoring_tool>pg3d</authoring_tool><comments>{%s}</comments>"
                    "</contributor><created>2000-01-01T00:00:00Z</created>"
                    "<modified>2000-01-01T00:00:00Z</modified><unit name=\"meter\" meter=\"1\"/>"
                    "<up_axis>Y_UP</up_axis></asset>\n",
                    xml_escaped(scene_placement_json(scene))));
    for (Library library = 0; library < NODES; library++)
        stream_deliver_within(&collada->libraries[library], scene->output, path,
                              text_printf("<library_%s>\n", names[library]),
                              text_printf("</library_%s>\n", names[library]));
    output_puts(scene->output, path,
                "<library_visual_scenes><visual_scene id=\"scene\"><node id=\"city\">\n");
    stream_deliver(&collada->libraries[NODES], scene->output, path);
    output_puts(scene->output, path,
                "</node></visual_scene></library_visual_scenes>\n"
                "<scene><instance_visual_scene url=\"#scene\"/></scene>\n</COLLADA>\n");
    scene_write_textures(scene);
}

Writer *collada_writer(Scene *scene)
{
    Collada *collada = NEW(Collada);
    collada->batcher = (Batcher){.scene = scene, .coloring = COLOR_EITHER, .take = take, .finish = finish};
    for (Library library = 0; library < LIBRARY_COUNT; library++)
        collada->libraries[library] = stream_begin(scene->output);
    return batcher_begin(&collada->batcher);
}
