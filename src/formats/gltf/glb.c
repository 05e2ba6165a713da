#include "formats/gltf/glb.h"

#include "formats/gltf/gltf.h"
#include "formats/text/spelling.h"

typedef struct Glb {
    Batcher batcher;
    Gltf gltf;
    const char *path;
    bool is_tile;
    Dictionary materials, textures, models; /* to their numbers in the file */
    Dictionary material_names;
    uint16_t linear[256];
} Glb;

static const char *json_floats(const float *values, int count)
{
    Bytes json = {0};
    for (int i = 0; i < count; i++)
        bytes_printf(&json, "%s%.9g", i ? "," : "", values[i]);
    return bytes_text(&json);
}

static int texture_number(Glb *glb, const Texture *texture)
{
    const int *known = dictionary_get(&glb->textures, texture->path);
    if (known)
        return *known;
    Gltf *gltf = &glb->gltf;
    const char *source = gltf->scene->embed || texture->of_model
                             ? text_printf("\"bufferView\":%d",
                                           gltf_add_view(gltf, texture->content.data, texture->content.size))
                             : text_printf("\"uri\":\"%s%s\"", glb->is_tile ? "../" : "", texture->path);
    int image = gltf_add(gltf, GLTF_IMAGES, "{\"name\":%s,\"mimeType\":\"%s\",%s}",
                         json_quoted(texture->name), texture->mime, source);
    return remember(glb->batcher.home, &glb->textures, texture->path,
                    gltf_add(gltf, GLTF_TEXTURES, "{\"sampler\":0,\"source\":%d}", image));
}

/* Engines save materials by name, so two must not share one. */
static const char *material_name(Glb *glb, const SceneMaterial *material)
{
    const char *name = material->texture ? material->texture->name
                       : material->blend ? "translucent"
                                         : "opaque";
    while (dictionary_get(&glb->material_names, name))
        name = text_printf("%s %d", name, glb->materials.count);
    remember(glb->batcher.home, &glb->material_names, name, 0);
    return name;
}

static int material_number(Glb *glb, const SceneMaterial *material)
{
    const int *known = dictionary_get(&glb->materials, material->key);
    if (known)
        return *known;
    const Texture *texture = material->texture;
    Color color = material->look.color, glow = material->look.emission;
    Bytes json = {0};
    bytes_printf(&json, "\"name\":%s,\"pbrMetallicRoughness\":{\"metallicFactor\":%g,\"roughnessFactor\":%g",
                 json_quoted(material_name(glb, material)), material->look.metalness,
                 material->look.roughness);
    if (glb->batcher.coloring == COLOR_MATERIALS)
        bytes_printf(&json, ",\"baseColorFactor\":[%g,%g,%g,%g]", linear_light(color.r),
                     linear_light(color.g), linear_light(color.b), color.a / 255.0);
    if (texture)
        bytes_printf(&json, ",\"baseColorTexture\":{\"index\":%d}", texture_number(glb, texture));
    bytes_u8(&json, '}');
    if (glow.r || glow.g || glow.b)
        bytes_printf(&json, ",\"emissiveFactor\":[%g,%g,%g]", linear_light(glow.r), linear_light(glow.g),
                     linear_light(glow.b));
    if (material->blend)
        bytes_puts(&json, ",\"alphaMode\":\"BLEND\"");
    else if (texture && texture->has_alpha)
        bytes_puts(&json, ",\"alphaMode\":\"MASK\"");
    if (material->two_sided)
        bytes_puts(&json, ",\"doubleSided\":true");
    return remember(glb->batcher.home, &glb->materials, material->key,
                    gltf_add(&glb->gltf, GLTF_MATERIALS, "{%s}", bytes_text(&json)));
}

/* The `components` floats at `offset` in each vertex. `room` has space for three of each. */
static inline Accessor float_attribute(const Primitive *primitive, size_t offset, int components, float *room)
{
    float *next = room;
    each_vertex (vertex, primitive) {
        memcpy(next, (const char *)vertex + offset, components * sizeof *next);
        next += components;
    }
    return (Accessor){room, primitive->vertex_count, GL_FLOAT, components, VIEW_VERTICES, NULL};
}

static int add_positions(Glb *glb, const Primitive *primitive, float *room)
{
    Accessor accessor = float_attribute(primitive, offsetof(Vertex, position), 3, room);
    Bounds bounds = NO_BOUNDS;
    for (size_t i = 0; i < (size_t)accessor.count; i++)
        bounds = bounds_with(bounds, vec3_of_floats(room + 3 * i));
    accessor.more = text_printf(",\"min\":[%.17g,%.17g,%.17g],\"max\":[%.17g,%.17g,%.17g]", bounds.low.x,
                                bounds.low.y, bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z);
    return gltf_add_accessor(&glb->gltf, accessor);
}

static int add_uvs(Glb *glb, const Primitive *primitive, float *room)
{
    Accessor accessor = float_attribute(primitive, offsetof(Vertex, uv), 2, room);
    for (int i = 0; i < accessor.count; i++)
        room[2 * i + 1] = 1 - room[2 * i + 1];
    return gltf_add_accessor(&glb->gltf, accessor);
}

/* Linear light needs more than eight bits to keep dark colours apart. */
static int add_colors(Glb *glb, const Primitive *primitive, void *room)
{
    char *next = room;
    each_vertex (vertex, primitive) {
        Color color = vertex->color;
        uint16_t parts[] = {glb->linear[color.r], glb->linear[color.g], glb->linear[color.b], color.a * 257};
        memcpy(next, parts, sizeof parts);
        next += sizeof parts;
    }
    return gltf_add_accessor(&glb->gltf, (Accessor){room, primitive->vertex_count, GL_UNSIGNED_SHORT, 4,
                                                    VIEW_VERTICES, ",\"normalized\":true"});
}

static int add_indices(Glb *glb, const Primitive *primitive)
{
    bool wide = primitive->vertex_count > UINT16_MAX;
    uint32_t *longs = NEW_ARRAY(uint32_t, wide ? primitive->index_count : 0);
    uint16_t *shorts = NEW_ARRAY(uint16_t, wide ? 0 : primitive->index_count);
    int count = 0;
    each_index (index, primitive)
        if (wide)
            longs[count++] = *index;
        else
            shorts[count++] = *index;
    return gltf_add_accessor(
        &glb->gltf,
        (Accessor){wide ? (void *)longs : shorts, count, wide ? GL_UNSIGNED_INT : GL_UNSIGNED_SHORT, 1,
                   primitive->form == FORM_POLYGON ? VIEW_TRIANGLES : VIEW_INDICES, NULL});
}

/* As EXT_mesh_features and EXT_instance_features both have it. A feature's ids are consecutive. */
static const char *feature_ids_json(const float *ids, int count, int table)
{
    int distinct = 1;
    for (int i = 1; i < count; i++)
        distinct += ids[i] != ids[i - 1];
    return text_printf("{\"featureIds\":[{\"featureCount\":%d,\"attribute\":0,\"propertyTable\":%d}]}",
                       distinct, table);
}

/* `table` is the features' property table, or -1. */
static void put_primitive(Glb *glb, Bytes *json, const Primitive *primitive, int table)
{
    static const int modes[] = {[FORM_POLYGON] = 4, [FORM_LINE] = 1, [FORM_POINT] = 0};
    Gltf *gltf = &glb->gltf;
    float *room = NEW_ARRAY(float, 3 * (size_t)primitive->vertex_count);
    bytes_printf(json, "{\"attributes\":{\"POSITION\":%d", add_positions(glb, primitive, room));
    if (primitive->form == FORM_POLYGON)
        bytes_printf(json, ",\"NORMAL\":%d",
                     gltf_add_accessor(gltf, float_attribute(primitive, offsetof(Vertex, normal), 3, room)));
    if (primitive->material->texture)
        bytes_printf(json, ",\"TEXCOORD_0\":%d", add_uvs(glb, primitive, room));
    if (primitive->colored)
        bytes_printf(json, ",\"COLOR_0\":%d", add_colors(glb, primitive, room));
    if (table >= 0) {
        int ids = gltf_add_accessor(gltf, float_attribute(primitive, offsetof(Vertex, feature), 1, room));
        bytes_printf(json, ",\"_FEATURE_ID_0\":%d},\"extensions\":{\"EXT_mesh_features\":%s", ids,
                     feature_ids_json(room, primitive->vertex_count, table));
        gltf->uses_mesh_features = true;
    }
    bytes_printf(json, "},\"indices\":%d", add_indices(glb, primitive));
    bytes_printf(json, ",\"material\":%d,\"mode\":%d}", material_number(glb, primitive->material),
                 modes[primitive->form]);
}

static int add_mesh(Glb *glb, const Batch *batch, const char *name, int table)
{
    Bytes json = {0};
    each_item (primitive, batch->primitives) {
        bytes_put(&json, ",", json.size > 0);
        put_primitive(glb, &json, *primitive, table);
    }
    return gltf_add(&glb->gltf, GLTF_MESHES, "{\"name\":%s,\"primitives\":[%s]}", json_quoted(name),
                    bytes_text(&json));
}

static int model_number(Glb *glb, const Crowd *crowd)
{
    const int *known = dictionary_get(&glb->models, crowd->key);
    if (known)
        return *known;
    Batch batch = batch_of_model(&glb->batcher, crowd);
    return remember(glb->batcher.home, &glb->models, crowd->key,
                    add_mesh(glb, &batch, crowd->prototype->name, -1));
}

static int add_instance_attribute(Glb *glb, const Crowd *crowd, size_t offset, int components, float *room)
{
    for (int i = 0; i < crowd->placements.count; i++)
        memcpy(room + (size_t)i * components, (const char *)&crowd->placements.items[i] + offset,
               components * sizeof *room);
    return gltf_add_accessor(&glb->gltf,
                             (Accessor){room, crowd->placements.count, GL_FLOAT, components, VIEW_INSTANCES});
}

static int add_gpu_node(Glb *glb, const Crowd *crowd, int table)
{
    float *room = NEW_ARRAY(float, 4 * (size_t)crowd->placements.count);
    int mesh = model_number(glb, crowd);
    int translation = add_instance_attribute(glb, crowd, offsetof(Placement, translation), 3, room);
    int rotation = add_instance_attribute(glb, crowd, offsetof(Placement, rotation), 4, room);
    int scale = add_instance_attribute(glb, crowd, offsetof(Placement, scale), 3, room);
    const char *rest = "}}";
    if (table >= 0) {
        int ids = add_instance_attribute(glb, crowd, offsetof(Placement, feature), 1, room);
        rest = text_printf(",\"_FEATURE_ID_0\":%d}},\"EXT_instance_features\":%s", ids,
                           feature_ids_json(room, crowd->placements.count, table));
        glb->gltf.uses_instance_features = true;
    }
    glb->gltf.uses_gpu_instances = true;
    return gltf_add(&glb->gltf, GLTF_NODES,
                    "{\"name\":%s,\"mesh\":%d,\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":{"
                    "\"TRANSLATION\":%d,\"ROTATION\":%d,\"SCALE\":%d%s}}",
                    json_quoted(crowd->prototype->name), mesh, translation, rotation, scale, rest);
}

static int add_instance_node(Glb *glb, const Crowd *crowd, const Placement *placement, int table)
{
    const char *extras = table < 0 ? ""
                                   : text_printf(",\"extras\":{\"propertyTable\":%d,\"featureId\":%d}", table,
                                                 (int)placement->feature);
    return gltf_add(&glb->gltf, GLTF_NODES,
                    "{\"name\":%s,\"mesh\":%d,\"translation\":[%s],\"rotation\":[%s],\"scale\":[%s]%s}",
                    json_quoted(crowd->prototype->name), model_number(glb, crowd),
                    json_floats(placement->translation, 3), json_floats(placement->rotation, 4),
                    json_floats(placement->scale, 3), extras);
}

static void put_children(Glb *glb, Bytes *node, const Batch *batch, int table)
{
    const char *before = ",\"children\":[";
    each_item (crowd, batch->crowds) {
        bool at_once = glb->gltf.scene->instancing == INSTANCE_GPU;
        for (int i = 0; i < (at_once ? 1 : (*crowd)->placements.count); i++, before = ",")
            bytes_printf(node, "%s%d", before,
                         at_once ? add_gpu_node(glb, *crowd, table)
                                 : add_instance_node(glb, *crowd, &(*crowd)->placements.items[i], table));
    }
    bytes_put(node, "]", batch->crowds.count > 0);
}

static void take(Batcher *batcher, const Batch *batch)
{
    Glb *glb = (Glb *)batcher;
    const Scene *scene = batcher->scene;
    const char *name = batch_name(batcher, batch);
    int table = scene->fields.count && !scene->by_feature ? gltf_add_table(&glb->gltf, batch) : -1;
    Bytes node = {0};
    bytes_printf(&node, "\"name\":%s", json_quoted(name));
    if (vec3_length(batch->anchor) > 0)
        bytes_printf(&node, ",\"translation\":[%s]", json_numbers(&batch->anchor.x, 3));
    if (batch->primitives.count)
        bytes_printf(&node, ",\"mesh\":%d", add_mesh(glb, batch, name, table));
    put_children(glb, &node, batch, table);
    if (scene->by_feature && scene->fields.count)
        bytes_printf(&node, ",\"extras\":%s", feature_json(scene, batch->features.items));
    gltf_add(&glb->gltf, GLTF_ROOTS, "%d", gltf_add(&glb->gltf, GLTF_NODES, "{%s}", bytes_text(&node)));
}

static void finish(Batcher *batcher)
{
    Glb *glb = (Glb *)batcher;
    gltf_deliver(&glb->gltf, batcher->scene->output, glb->path);
    if (!batcher->scene->embed && !glb->is_tile)
        scene_write_textures(batcher->scene, false);
}

static Writer *begin(Scene *scene, const char *path, bool is_tile)
{
    Glb *glb = NEW(Glb);
    glb->batcher = (Batcher){.scene = scene,
                             .coloring = scene->colored_materials ? COLOR_MATERIALS : COLOR_VERTICES,
                             .take = take,
                             .finish = finish};
    glb->gltf = gltf_begin(scene, scene->output->spill ? scene->output : NULL);
    glb->path = path;
    glb->is_tile = is_tile;
    for (int i = 0; i < COUNT_OF(glb->linear); i++)
        glb->linear[i] = (uint16_t)lrint(linear_light(i) * UINT16_MAX);
    return batcher_begin(&glb->batcher);
}

Writer *glb_writer(Scene *scene)
{
    return begin(scene, text_printf("%s.glb", scene->name), false);
}

Writer *glb_tile_writer(Scene *scene, const char *path)
{
    return begin(scene, path, true);
}

typedef struct InMemory {
    Output output;
    Stream file;
} InMemory;

static void write_to_memory(Output *output, const char *path, const void *data, size_t size)
{
    (void)path;
    stream_put(&((InMemory *)output)->file, data, size);
}

Bytes glb_of_mesh(const Mesh *mesh, const Texture *textures, int count)
{
    InMemory memory = {{.write = write_to_memory}, stream_begin(NULL)};
    Scene scene = {.arena = current_arena, .output = &memory.output, .name = "model", .embed = true};
    for (int i = 0; i < count; i++)
        scene_add_texture(&scene, textures[i].name, textures[i]);
    Writer *writer = glb_writer(&scene);
    Arena *outer = arena_switch(arena_child(current_arena));
    writer->mesh(writer, mesh);
    writer->finish(writer);
    arena_switch(outer);
    return memory.file.tail;
}
