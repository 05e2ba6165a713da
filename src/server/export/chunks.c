/* A GLB's nodes: one for each chunk of the map, feature or object, with its coarser levels and what collides.
 */
#include "server/export/window.h"

#include "formats/detail/detail.h"
#include "formats/gltf/glb.h"

/* Ungrouped portions are written when so many bytes of them wait. */
enum { WAITING_BYTES = 256 << 10 };

typedef struct Chunker {
    Export *export;
    Writer *writer;
    Window window;
    Arena *work;
    int shift; /* from a key to its chunk */
    int chunks;
} Chunker;

static const char *object_of(const Face *face)
{
    const CityObject *object = face_meaning(face).object;
    return object && object->id ? object->id : "";
}

static Coarse at_level(Export *export, Mesh tidied, int level)
{
    Coarse coarse = {tidied};
    for (int i = 1; i <= level; i++)
        coarse = coarsen(&export->scene, coarse, i, export->lod_error);
    return coarse;
}

/* Gives the writer a row as the group shows it, and returns its error. */
static double write_row(const Chunker *chunker, const NodeGroup *group, const Row *row)
{
    Export *export = chunker->export;
    Writer *writer = chunker->writer;
    Mesh tidied = mesh_tidied(export, &row->mesh);
    if (!group->collision && group->level == 0) {
        row_write(row, export, &tidied, writer);
        return 0;
    }
    Coarse coarse = group->collision ? (Coarse){collision_mesh(&tidied, export->lod_error)}
                                     : at_level(export, tidied, group->level);
    Feature feature = export->scene.by_feature ? row->portions->feature : row_feature(row, export);
    writer->feature(writer, &feature);
    writer->mesh(writer, &coarse.mesh);
    return coarse.error;
}

/* With `only`, just that row of the window. */
static void write_group(Chunker *chunker, NodeGroup group, const Row *only)
{
    const Export *export = chunker->export;
    for (int level = export->coarse_levels; level >= -(int)export->collision; level--) {
        double error = 0;
        group.level = Max(level, 0);
        group.collision = level < 0;
        group.error = &error;
        if (group.name)
            chunker->writer->group(chunker->writer, &group);
        for (int at = 0; at < (only ? 1 : chunker->window.portions.count); at += only != NULL) {
            ArenaMark mark = arena_mark(current_arena);
            Row row =
                only ? *only : window_row(&chunker->window, export, &at, chunker->window.portions.count);
            error = greater(error, write_row(chunker, &group, &row));
            arena_release(current_arena, mark);
        }
        if (group.name)
            chunker->writer->group(chunker->writer, &(NodeGroup){0});
    }
}

static NodeGroup group_around(const char *name, const Mesh *mesh)
{
    Bounds bounds = mesh_bounds(mesh);
    Vec3 centre = vec3_lerp(bounds.low, bounds.high, 0.5);
    return (NodeGroup){name, true, {centre.x, centre.y, bounds.low.z}};
}

typedef struct Part {
    const char *id;
    Mesh mesh;
} Part;

static void write_objects(Chunker *chunker, const Row *row)
{
    const Export *export = chunker->export;
    Dictionary by_id = {0};
    SEQ(Part *) parts = {0};
    each_face (face, &row->mesh) {
        const char *id = export->grouping == GROUP_OBJECT ? object_of(face) : "";
        Part *part = dictionary_get(&by_id, id);
        if (!part) {
            dictionary_set(&by_id, id, part = COPY(Part, &(Part){id}, 1));
            seq_push(parts, part);
        }
        mesh_add(&part->mesh, face);
    }
    each_item (part, parts) {
        const char *name = row->portions->feature.name, *id = (*part)->id;
        Portion portion = *row->portions;
        portion.begins = true;
        write_group(chunker,
                    group_around(*id ? text_printf("%s/%s", name, utf8_of(id)) : name, &(*part)->mesh),
                    &(Row){&portion, 1, &(*part)->mesh.count, (*part)->mesh});
    }
}

static void write_window(Chunker *chunker)
{
    Export *export = chunker->export;
    Window *window = &chunker->window;
    Arena *outer = arena_switch(chunker->work);
    if (export->grouping == GROUP_CHUNK && window->portions.count)
        write_group(chunker,
                    (NodeGroup){text_printf("%s_%d", export->scene.name, ++chunker->chunks), true,
                                window_centre(window, export, window->portions.count)},
                    NULL);
    if (export->grouping == GROUP_MATERIAL)
        write_group(chunker, (NodeGroup){0}, NULL);
    for (int at = 0; export->scene.by_feature && at < window->portions.count; arena_reset(chunker->work)) {
        Row row = window_row(window, export, &at, window->portions.count);
        write_objects(chunker, &row);
    }
    arena_switch(outer);
    arena_reset(chunker->work);
    window_drop(window, &export->scene, window->portions.count);
}

static void take_portion(const Portion *portion, void *data)
{
    Chunker *chunker = data;
    const Window *window = &chunker->window;
    const Portion *last =
        window->portions.count ? &window->portions.items[window->portions.count - 1] : portion;
    if (chunker->export->grouping == GROUP_CHUNK
            ? last->key >> chunker->shift != portion->key >> chunker->shift
            : last->row != portion->row && window->weight > WAITING_BYTES)
        write_window(chunker);
    window_keep(&chunker->window, &chunker->export->scene, portion);
}

void chunks_export(Export *export)
{
    Chunker chunker = {export, glb_writer(&export->scene), window_begin(), arena_child(current_arena),
                       2 * (int)ceil(log2(export->chunk_size))};
    Tile all = {0, 0, END_OF_KEYS};
    selection_read(export, export->levels.items, export->grouping == GROUP_CHUNK ? &all : NULL, take_portion,
                   &chunker);
    write_window(&chunker);
    Arena *outer = arena_switch(chunker.work);
    chunker.writer->finish(chunker.writer);
    arena_switch(outer);
}
