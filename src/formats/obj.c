/* Wavefront OBJ, with its MTL file. It has no instances and no colours for vertices. */
#include "formats/writers.h"

#include "formats/listing.h"
#include "formats/spelling.h"

enum { PIECE_BYTES = 32 << 10 };

typedef struct Obj {
    Batcher batcher;
    const char *path;
    Stream library;
    Dictionary materials;
    int64_t written[LISTED_COUNT];
} Obj;

/* Without what would end a name or its line, or continue the line. */
static const char *one_word(const char *name)
{
    char *word = text_printf("%s", *name ? name : "_");
    for (char *at = word; *at; at++)
        if ((uint8_t)*at <= ' ' || *at == '\\' || *at == '#')
            *at = '_';
    return word;
}

static void drain(const Obj *obj, Bytes *text, size_t least)
{
    Output *output = obj->batcher.scene->output;
    if (text->size >= least) {
        output->write(output, obj->path, text->data, text->size);
        text->size = 0;
    }
}

static void define_material(Obj *obj, const Substance *material)
{
    if (dictionary_get(&obj->materials, material->key))
        return;
    remember(obj->batcher.home, &obj->materials, material->key, 0);
    const Look *look = &material->look;
    double smoothness = 1.0 - look->roughness;
    stream_printf(&obj->library, "\nnewmtl %s\nKd %s\nKe %s\nKs 0.04 0.04 0.04\nNs %.0f\nd %.3g\nillum 2\n",
                  material->key, listed_color(look->color), listed_color(look->emission),
                  1000 * smoothness * smoothness, look->color.a / 255.0);
    if (material->texture)
        stream_printf(&obj->library, "map_Kd %s\n", material->texture->path);
}

static void put_line(Bytes *text, const char *keyword, Vec3 values, int count, int places)
{
    bytes_puts(text, keyword);
    put_decimals(text, (double[]){values.x, values.y, values.z}, count, places);
    text->data[text->size - 1] = '\n';
}

static void put_corner(const Obj *obj, Bytes *text, const Primitive *primitive, uint32_t index)
{
    bytes_u8(text, ' ');
    put_integer(text, obj->written[LIST_POSITIONS] + index + 1);
    if (primitive->form != FORM_POLYGON)
        return;
    bytes_u8(text, '/');
    if (primitive_has(primitive, LIST_UVS))
        put_integer(text, obj->written[LIST_UVS] + index + 1);
    bytes_u8(text, '/');
    put_integer(text, obj->written[LIST_NORMALS] + index + 1);
}

static void put_primitive(Obj *obj, Bytes *text, const Primitive *primitive, Vec3 anchor)
{
    define_material(obj, primitive->material);
    bytes_printf(text, "usemtl %s\n", primitive->material->key);
    each_vertex (vertex, primitive) {
        put_line(text, "v ", vec3_add(anchor, vec3_of_floats(vertex->position)), 3, POSITION_PLACES);
        if (primitive_has(primitive, LIST_NORMALS))
            put_line(text, "vn ", vec3_of_floats(vertex->normal), 3, NORMAL_PLACES);
        if (primitive_has(primitive, LIST_UVS))
            put_line(text, "vt ", (Vec3){vertex->uv[0], vertex->uv[1], 0}, 2, UV_PLACES);
        drain(obj, text, PIECE_BYTES);
    }
    int corners = corners_of(primitive), listed = 0;
    each_index (index, primitive) {
        bytes_put(text, &"plf"[corners - 1], listed % corners == 0);
        put_corner(obj, text, primitive, *index);
        bytes_put(text, "\n", ++listed % corners == 0);
        drain(obj, text, PIECE_BYTES);
    }
    for (Listed what = 0; what < LISTED_COUNT; what++)
        obj->written[what] += primitive_has(primitive, what) ? primitive->vertex_count : 0;
}

static void take(Batcher *batcher, const Batch *batch)
{
    Obj *obj = (Obj *)batcher;
    Bytes text = {0};
    bytes_printf(&text, "o %s\n", one_word(batch_name(batcher, batch)));
    each_item (primitive, batch->primitives)
        put_primitive(obj, &text, *primitive, batch->anchor);
    drain(obj, &text, 0);
}

static void finish(Batcher *batcher)
{
    const Scene *scene = batcher->scene;
    stream_deliver(&((Obj *)batcher)->library, scene->output, text_printf("%s.mtl", scene->name));
    scene_write_textures(scene, true);
}

Writer *obj_writer(Scene *scene)
{
    scene->instancing = INSTANCE_NONE;
    Obj *obj = NEW(Obj);
    obj->batcher = (Batcher){.scene = scene, .coloring = COLOR_MATERIALS, .take = take, .finish = finish};
    obj->path = text_printf("%s.obj", scene->name);
    obj->library = stream_begin(scene->output);
    stream_printf(&obj->library, "# pg3d\n");
    output_puts(scene->output, obj->path,
                text_printf("# pg3d {%s}\nmtllib %s.mtl\n", scene_placement_json(scene), scene->name));
    return batcher_begin(&obj->batcher);
}
