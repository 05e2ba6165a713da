/* Wavefront OBJ, with its MTL file. It has no instances and no colours for vertices. */
#include "formats/scene/writers.h"

#include <meshoptimizer.h>

#include "formats/scene/listing.h"
#include "formats/text/spelling.h"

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

static void define_material(Obj *obj, const SceneMaterial *material)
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
    if (material->see_through)
        stream_printf(&obj->library, "map_d %s\n", material->texture->path);
}

/* OBJ numbers positions, normals and UVs apart, so each is listed once. Returns each vertex's number. */
static const int64_t *put_values(Obj *obj, Bytes *text, const Strip *strip, Listed what, Vec3 anchor)
{
    static const struct {
        const char *keyword;
        size_t offset;
        int parts, places;
    } lists[] = {[LIST_POSITIONS] = {"v ", offsetof(Vertex, position), 3, POSITION_PLACES},
                 [LIST_NORMALS] = {"vn ", offsetof(Vertex, normal), 3, NORMAL_PLACES},
                 [LIST_UVS] = {"vt ", offsetof(Vertex, uv), 2, UV_PLACES}};
    int count = strip->vertex_count, parts = lists[what].parts;
    float(*values)[3] = allocate_zeroed(count, sizeof *values);
    for (int i = 0; i < count; i++)
        memcpy(values[i], (const char *)&strip->vertices[i] + lists[what].offset, parts * sizeof(float));
    unsigned *remap = NEW_ARRAY(unsigned, count), listed = 0;
    meshopt_generateVertexRemap(remap, NULL, count, values, count, sizeof *values);
    int64_t *numbers = NEW_ARRAY(int64_t, count);
    for (int i = 0; i < count; i++) {
        numbers[i] = obj->written[what] + remap[i] + 1;
        if (remap[i] < listed)
            continue;
        Vec3 value = vec3_add(vec3_of_floats(values[i]), what == LIST_POSITIONS ? anchor : (Vec3){0});
        bytes_puts(text, lists[what].keyword);
        put_decimals(text, (double[]){value.x, value.y, value.z}, parts, lists[what].places);
        text->data[text->size - 1] = '\n';
        listed++;
    }
    obj->written[what] += listed;
    return numbers;
}

/* `first` is the number of the strip's first vertex within its primitive. */
static void put_strip(Obj *obj, const Primitive *primitive, const Strip *strip, uint32_t first, Vec3 anchor)
{
    Bytes text = {0};
    const int64_t *numbers[LIST_COLORS] = {0};
    for (Listed what = 0; what < LIST_COLORS; what++)
        if (primitive_has(primitive, what))
            numbers[what] = put_values(obj, &text, strip, what, anchor);
    int corners = corners_of(primitive);
    for (int i = 0; i < strip->index_count; i += corners) {
        bytes_u8(&text, "plf"[corners - 1]);
        for (int corner = i; corner < i + corners; corner++) {
            uint32_t vertex = strip->indices[corner] - first;
            bytes_u8(&text, ' ');
            put_integer(&text, numbers[LIST_POSITIONS][vertex]);
            if (!numbers[LIST_NORMALS])
                continue;
            bytes_u8(&text, '/');
            if (numbers[LIST_UVS])
                put_integer(&text, numbers[LIST_UVS][vertex]);
            bytes_u8(&text, '/');
            put_integer(&text, numbers[LIST_NORMALS][vertex]);
        }
        bytes_u8(&text, '\n');
    }
    Output *output = obj->batcher.scene->output;
    output->write(output, obj->path, text.data, text.size);
}

static void take(Batcher *batcher, const Batch *batch)
{
    Obj *obj = (Obj *)batcher;
    Output *output = batcher->scene->output;
    output_puts(output, obj->path, text_printf("o %s\n", one_word(batch_name(batcher, batch))));
    each_item (primitive, batch->primitives) {
        define_material(obj, (*primitive)->material);
        output_puts(output, obj->path, text_printf("usemtl %s\n", (*primitive)->material->key));
        uint32_t first = 0;
        each_item (strip, (*primitive)->strips) {
            ArenaMark mark = arena_mark(current_arena);
            put_strip(obj, *primitive, strip, first, batch->anchor);
            arena_release(current_arena, mark);
            first += strip->vertex_count;
        }
    }
}

static void finish(Batcher *batcher)
{
    const Scene *scene = batcher->scene;
    stream_deliver(&((Obj *)batcher)->library, scene->output, text_printf("%s.mtl", scene->name));
    scene_write_textures(scene);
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
