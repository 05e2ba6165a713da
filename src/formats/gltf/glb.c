#include "formats/gltf/glb.h"

#include "formats/gltf/gltf.h"
#include "formats/text/spelling.h"

typedef SEQ(int) Nodes;

typedef struct Coarser {
    int node;
    double error;
} Coarser;

typedef struct Glb {
    Batcher batcher;
    Gltf gltf;
    const char *path;
    bool is_tile;
    Dictionary models;    /* to their meshes' numbers */
    Nodes grouped;        /* the current group's batches */
    SEQ(Coarser) coarser; /* the levels of the group to come, the coarsest first */
} Glb;

static const char *json_floats(const float *values, int count)
{
    Bytes json = {0};
    for (int i = 0; i < count; i++)
        bytes_printf(&json, "%s%.9g", i ? "," : "", values[i]);
    return bytes_text(&json);
}

static void list_number(Bytes *list, int number)
{
    bytes_printf(list, "%s%d", list->size ? "," : "", number);
}

static void put_children(Bytes *node, Bytes *children)
{
    if (children->size)
        bytes_printf(node, ",\"children\":[%s]", bytes_text(children));
}

/* Of the batch's primitives on that lattice. -1 if there are none. */
static int add_mesh(Glb *glb, const Batch *batch, Lattice lattice, const char *name, int table)
{
    Bytes json = {0};
    each_item (primitive, batch->primitives)
        if ((*primitive)->lattice == lattice)
            bytes_printf(&json, "%s%s", json.size ? "," : "",
                         gltf_primitive(&glb->gltf, *primitive, batch->steps[lattice] > 0,
                                        batch->group && batch->group->collision, table));
    return json.size ? gltf_add(&glb->gltf, GLTF_MESHES, "{\"name\":%s,\"primitives\":[%s]}",
                                json_quoted(name), bytes_text(&json))
                     : -1;
}

static int model_number(Glb *glb, const Crowd *crowd)
{
    if (crowd->motif)
        return gltf_add(&glb->gltf, GLTF_MESHES, "{\"primitives\":[%s]}",
                        gltf_primitive(&glb->gltf, crowd->motif, true, false, -1));
    const int *known = dictionary_get(&glb->models, crowd->key);
    if (known)
        return *known;
    Batch batch = batch_of_model(&glb->batcher, crowd);
    return remember(glb->batcher.home, &glb->models, crowd->key,
                    add_mesh(glb, &batch, LATTICE_SHARED, crowd->prototype->name, -1));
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

static void add_crowd(Glb *glb, Bytes *children, const Crowd *crowd, bool coarse, int table)
{
    if (glb->gltf.scene->instancing != INSTANCE_GPU) {
        each_item (placement, crowd->placements)
            list_number(children, add_instance_node(glb, crowd, placement, table));
        return;
    }
    const char *name = crowd->motif ? "" : text_printf("\"name\":%s,", json_quoted(crowd->prototype->name));
    int mesh = model_number(glb, crowd);
    list_number(children, gltf_add(&glb->gltf, GLTF_NODES, "{%s\"mesh\":%d,\"extensions\":{%s}}", name, mesh,
                                   gltf_instances(&glb->gltf, crowd, coarse, table)));
}

/* A node that turns steps into metres, if anything lies on the lattice. */
static void add_lattice(Glb *glb, Bytes *children, const Batch *batch, Lattice lattice, const char *name,
                        int table)
{
    Bytes node = {0}, motifs = {0};
    double step = batch->steps[lattice];
    bytes_printf(&node, "\"scale\":[%s]", JSON_NUMBERS(step, step, step));
    if (lattice == LATTICE_UPRIGHT) {
        float rotation[4];
        rotation_of_axes(rotation, batch->upright.x, batch->upright.y, batch->upright.z);
        bytes_printf(&node, ",\"rotation\":[%s]", json_floats(rotation, 4));
        each_item (crowd, batch->crowds)
            if ((*crowd)->motif)
                add_crowd(glb, &motifs, *crowd, batch->group->coarseness > 2, table);
        put_children(&node, &motifs);
    }
    int mesh = add_mesh(glb, batch, lattice, name, table);
    if (mesh >= 0)
        bytes_printf(&node, ",\"mesh\":%d", mesh);
    if (mesh >= 0 || motifs.size)
        list_number(children, gltf_add(&glb->gltf, GLTF_NODES, "{%s}", bytes_text(&node)));
}

/* Unity's names for levels of detail, and Godot's for what only collides. */
static const char *group_name(const NodeGroup *group)
{
    return group->collision ? text_printf("%s-colonly", group->name)
           : group->level   ? text_printf("%s_LOD%d", group->name, group->level)
                            : group->name;
}

/* What ties a group's own node to its coarser levels. */
static void put_levels(Glb *glb, Bytes *node, Bytes *extras)
{
    if (glb->coarser.count == 0)
        return;
    Bytes ids = {0}, errors = {0};
    for (int i = glb->coarser.count - 1; i >= 0; i--) {
        list_number(&ids, glb->coarser.items[i].node);
        bytes_printf(&errors, ",%.3f", ceil(glb->coarser.items[i].error * 1000) / 1000);
    }
    bytes_printf(node, ",\"extensions\":{\"MSFT_lod\":{\"ids\":[%s]}}", bytes_text(&ids));
    bytes_printf(extras, "%s\"geometricErrors\":[0%s]", extras->size ? "," : "", bytes_text(&errors));
    gltf_use(&glb->gltf, "MSFT_lod");
    glb->coarser.count = 0;
}

/* Lists a group's own node, which is `node` and `extras` so far. */
static void add_top(Glb *glb, const NodeGroup *group, Bytes *node, Bytes *extras)
{
    bool coarse = group->name && group->level > 0 && !group->collision;
    if (group->collision)
        bytes_printf(extras, "%s\"collision\":true", extras->size ? "," : "");
    else if (!coarse)
        put_levels(glb, node, extras);
    if (extras->size)
        bytes_printf(node, ",\"extras\":{%s}", bytes_text(extras));
    int number = gltf_add(&glb->gltf, GLTF_NODES, "{%s}", bytes_text(node));
    if (!coarse) {
        gltf_add(&glb->gltf, GLTF_ROOTS, "%d", number);
        return;
    }
    Arena *outer = arena_switch(glb->batcher.home);
    seq_push(glb->coarser, (Coarser){number, *group->error});
    arena_switch(outer);
}

static void take(Batcher *batcher, const Batch *batch)
{
    Glb *glb = (Glb *)batcher;
    const Scene *scene = batcher->scene;
    const NodeGroup *group = batch->group;
    const char *name = group->name ? group_name(group) : batch_name(batcher, batch);
    int table = scene->fields.count && !scene->by_feature ? gltf_add_table(&glb->gltf, batch) : -1;
    Bytes node = {0}, children = {0}, extras = {0};
    bytes_printf(&node, "\"name\":%s", json_quoted(name));
    if (vec3_length(batch->anchor) > 0)
        bytes_printf(&node, ",\"translation\":[%s]", json_numbers(&batch->anchor.x, 3));
    for (Lattice lattice = 0; scene->precision > 0 && lattice < LATTICES; lattice++)
        add_lattice(glb, &children, batch, lattice, name, table);
    if (scene->precision == 0 && batch->primitives.count)
        bytes_printf(&node, ",\"mesh\":%d", add_mesh(glb, batch, LATTICE_SHARED, name, table));
    each_item (crowd, batch->crowds)
        if (!(*crowd)->motif)
            add_crowd(glb, &children, *crowd, false, table);
    put_children(&node, &children);
    gltf_settle(&glb->gltf);
    if (scene->by_feature && scene->fields.count) {
        const char *values = feature_json(scene, batch->features.items);
        bytes_put(&extras, values + 1, strlen(values) - 2);
    }
    if (!group->name || (batch->ends_group && glb->grouped.count == 0)) {
        add_top(glb, group, &node, &extras);
        return;
    }
    if (extras.size)
        bytes_printf(&node, ",\"extras\":{%s}", bytes_text(&extras));
    int number = gltf_add(&glb->gltf, GLTF_NODES, "{%s}", bytes_text(&node));
    Arena *outer = arena_switch(batcher->home);
    seq_push(glb->grouped, number);
    arena_switch(outer);
}

/* A group that took several batches gets a node above theirs. */
static void end_group(Batcher *batcher, const NodeGroup *group)
{
    Glb *glb = (Glb *)batcher;
    Bytes node = {0}, children = {0};
    each_item (number, glb->grouped)
        list_number(&children, *number);
    glb->grouped.count = 0;
    if (!group->name)
        return;
    if (children.size == 0 && (group->level > 0 || group->collision || glb->coarser.count == 0))
        return;
    bytes_printf(&node, "\"name\":%s", json_quoted(group_name(group)));
    put_children(&node, &children);
    add_top(glb, group, &node, &(Bytes){0});
}

static void finish(Batcher *batcher)
{
    Glb *glb = (Glb *)batcher;
    gltf_deliver(&glb->gltf, batcher->scene->output, glb->path);
    if (!batcher->scene->embed && !glb->is_tile)
        scene_write_textures(batcher->scene);
}

static Writer *begin(Scene *scene, const char *path, bool is_tile)
{
    Glb *glb = NEW(Glb);
    glb->batcher = (Batcher){.scene = scene,
                             .coloring = scene->colored_materials ? COLOR_MATERIALS : COLOR_VERTICES,
                             .whole_models = true,
                             .end_group = end_group,
                             .take = take,
                             .finish = finish};
    glb->gltf = gltf_begin(scene, scene->output->spill ? scene->output : NULL);
    glb->gltf.to_textures = is_tile ? "../" : "";
    glb->path = path;
    glb->is_tile = is_tile;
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
