/*
 * Cuts a city into 3D Tiles. Portions arrive along the Hilbert curve and wait in a window until it is full.
 * The cut falls, within the window's second half, on the border of the largest square of the curve: so tiles
 * are compact and at least half full, and an edit seldom moves a cut.
 *
 * As a tile is cut, its rows' coarser stand-ins go into the next level's window, which is cut only between
 * such tiles. So one reading makes all levels. Levels that are generations of their own are read the coarsest
 * first instead, and each finer tile ends where a coarser one does.
 */
#include "server/export/tiler.h"

#include "base/hash.h"
#include "formats/detail/detail.h"
#include "formats/gltf/glb.h"
#include "formats/scene/globe.h"
#include "geometry/pack.h"
#include "server/export/window.h"

/* A coarse tile with more than this share of the corners that it replaces is not worth its download. */
#define WORTHWHILE 0.75

/* Of lod_error, how far rounding may move buildings at level 1. Each further level has eight times that. */
#define ROUNDING_SHARE 0.05

enum { MOST_CHILDREN = 6 };

/* A level while it is being cut. */
typedef struct Stage {
    Window window;
    Tile tile; /* the one being filled */
} Stage;

typedef struct Tiler {
    Export *export;
    TileFiles *files;  /* NULL while one tile is made again */
    uint64_t settings; /* a hash of those that shape every tile */
    Tiles *levels;
    Stage stages[COARSE_LEVELS + 1]; /* the first takes what is read */
    int last_stage;
    int parent; /* the tile of the next coarser generation that the first stage's lies in */
    Arena *work;
} Tiler;

static uint64_t mix_assets(uint64_t hash, Scene *scene, const Mesh *mesh)
{
    const Look *look = NULL;
    each_face (face, mesh) {
        if (face->form == FORM_INSTANCE)
            hash = mix(hash, scene_prototype(scene, face)->hash);
        if (face->form != FORM_POLYGON || face->look == look)
            continue;
        look = face->look;
        if (look->texture)
            hash = mix(hash, scene_texture(scene, look->texture)->hash);
        for (MapKind kind = 0; kind < MAP_KINDS; kind++)
            hash = look->maps[kind] ? mix(hash, scene_texture(scene, look->maps[kind])->hash) : hash;
        if (look->maps[MAP_ROUGHNESS] || look->maps[MAP_METALNESS]) /* so that its file is listed */
            scene_finish_map(scene, scene_material(scene, look, false, NULL));
    }
    return hash;
}

/* Quicker than mix_bytes() on a whole city, since its four chains of products run side by side. */
static uint64_t mix_long(uint64_t hash, const char *data, size_t size)
{
    uint64_t lanes[4] = {1, 2, 3, 4}, words[4];
    for (; size >= sizeof words; data += sizeof words, size -= sizeof words) {
        memcpy(words, data, sizeof words);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            lanes[i] = (lanes[i] ^ words[i]) * 0x9e3779b97f4a7c15ULL;
            lanes[i] ^= lanes[i] >> 32;
        }
    }
    return mix_bytes(mix_bytes(hash, lanes, sizeof lanes), data, size);
}

static size_t corners_in(const Mesh *mesh)
{
    size_t corners = 0;
    each_face (face, mesh)
        corners += face->count;
    return corners;
}

static double rounding_of(const Tiler *tiler, int stage)
{
    const Export *export = tiler->export;
    double own =
        stage && export->scene.precision > 0 ? ROUNDING_SHARE * export->lod_error * pow(8, stage - 1) : 0;
    return greater(own, export->scene.precision);
}

/* A tile while its rows are gone over. */
typedef struct Making {
    int stage;
    bool surveying, writing;
    uint64_t fingerprint;
    size_t corners;
    Writer *writer; /* once there is something to write */
} Making;

static void survey_row(Tiler *tiler, Making *making, const Row *row)
{
    Scene *scene = &tiler->export->scene;
    Tile *tile = &tiler->stages[making->stage].tile;
    Bounds bounds = bounds_grown(mesh_bounds(&row->mesh), rounding_of(tiler, making->stage));
    tile->bounds = bounds_join(tile->bounds, scene->globe ? globe_bounds(scene->globe, bounds)
                                                          : (Bounds){vec3_sub(bounds.low, scene->origin),
                                                                     vec3_sub(bounds.high, scene->origin)});
    uint64_t hash = making->fingerprint;
    for (const Portion *portion = row->portions; portion < row->portions + row->count; portion++) {
        hash = mix_long(mix(hash, portion->begins), portion->mesh, portion->size);
        for (int i = 0; portion->begins && i < scene->fields.count; i++)
            hash = portion->feature.values[i] ? mix_text(hash, portion->feature.values[i]) : mix(hash, i);
    }
    making->fingerprint = mix_assets(mix(hash, row->mesh.count), scene, &row->mesh);
    if (making->stage)
        tile->error = greater(tile->error, row->portions->error + rounding_of(tiler, making->stage));
}

/* Puts the row's stand-in into the next stage's window. */
static void pass_up(Tiler *tiler, int stage, const Row *row, Mesh tidied)
{
    Export *export = tiler->export;
    Coarse coarse =
        coarsen(&export->scene, (Coarse){tidied, row->portions->error}, stage + 1, export->lod_error);
    Bytes packed = {0};
    mesh_pack(&packed, &coarse.mesh, 0, false);
    window_keep(&tiler->stages[stage + 1].window, &export->scene,
                &(Portion){.feature = row_feature(row, export),
                           .begins = true,
                           .row = row->portions->row,
                           .key = tiler->stages[stage].tile.from,
                           .mesh = packed.data,
                           .size = packed.size,
                           .weight = 2 * packed.size, /* they are seen many at a time */
                           .coarse = true,
                           .error = coarse.error,
                           .corners = corners_in(&coarse.mesh)});
}

static void begin_writing(Tiler *tiler, Making *making, int count)
{
    Export *export = tiler->export;
    const Stage *stage = &tiler->stages[making->stage];
    Vec3 centre = window_centre(&stage->window, export, count);
    Arena *scratch = arena_switch(tiler->work);
    making->writer = glb_tile_writer(&export->scene, tile_path(&stage->tile));
    arena_switch(scratch);
    double coarseness =
        export->scene.precision > 0 ? rounding_of(tiler, making->stage) / export->scene.precision : 1;
    making->writer->group(making->writer,
                          &(NodeGroup){.placed = true, .centre = centre, .coarseness = coarseness});
}

/* Goes over a window's first `count` portions. */
static Making go_over(Tiler *tiler, Making making, int count)
{
    Export *export = tiler->export;
    Arena *outer = arena_switch(arena_child(tiler->work));
    making.fingerprint = tiler->settings;
    if (making.writing && !tiler->files)
        begin_writing(tiler, &making, count);
    for (int at = 0; at < count; arena_reset(current_arena)) {
        Row row = window_row(&tiler->stages[making.stage].window, export, &at, count);
        if (row.mesh.count == 0)
            continue;
        bool passing = making.surveying && making.stage < tiler->last_stage;
        Mesh tidied =
            making.stage == 0 && (making.writing || passing) ? mesh_tidied(export, &row.mesh) : row.mesh;
        making.corners += corners_in(&tidied);
        if (making.surveying && tiler->files)
            survey_row(tiler, &making, &row);
        if (making.writing && !making.writer)
            begin_writing(tiler, &making, count);
        if (making.writing)
            row_write(&row, export, &tidied, making.writer);
        if (passing)
            pass_up(tiler, making.stage, &row, tidied);
    }
    if (making.writer)
        making.writer->finish(making.writer);
    arena_switch(outer);
    arena_reset(tiler->work);
    return making;
}

static void cut_best(Tiler *tiler, int number, int64 next);

/* The next stage's window has got a tile's rows, from `first` on. A viewer loads `shown` corners for them. */
static void close_child(Tiler *tiler, int number, int first, size_t shown, int64 to)
{
    Window *window = &tiler->stages[number].window;
    size_t full = tiler->export->tile_bytes, weight = 0;
    for (int i = first; i < window->portions.count; i++)
        weight += window->portions.items[i].weight;
    if (first < window->portions.count) {
        size_t padding = weight < full / MOST_CHILDREN ? full / MOST_CHILDREN - weight + 1 : 0;
        window->portions.items[first].replaces = shown;
        window->portions.items[first].weight += padding;
        window->weight += padding;
    }
    bool has_siblings = first > 0;
    if (window->weight > full && to < END_OF_KEYS &&
        (tiler->files ? has_siblings : number < tiler->last_stage))
        cut_best(tiler, number, to);
}

/* Ends a stage's tile at the key `to`, with its window's first `count` portions. */
static void cut(Tiler *tiler, int number, int count, int64 to)
{
    Scene *scene = &tiler->export->scene;
    Stage *stage = &tiler->stages[number];
    TileFiles *files = tiler->files;
    size_t corners = 0, replaced = 0;
    for (int i = 0; i < count; i++)
        corners += stage->window.portions.items[i].corners,
            replaced += stage->window.portions.items[i].replaces;
    stage->tile.to = to;
    stage->tile.skipped =
        files ? (double)corners > WORTHWHILE * (double)replaced : number < tiler->last_stage;
    bool writing = !stage->tile.skipped && (!files || (files->with_content && !files->known_before));
    int first_passed = number < tiler->last_stage ? stage[1].window.portions.count : 0;
    Making made = go_over(tiler, (Making){number, true, writing}, count);
    if (files && !bounds_empty(stage->tile.bounds)) {
        if (!stage->tile.skipped && files->wanted(files, tile_path(&stage->tile), made.fingerprint) &&
            files->with_content && !writing)
            go_over(tiler, (Making){number, false, true}, count);
        if (number) /* what only changes colours must also give way, when the viewer is near */
            stage->tile.error =
                greater(stage->tile.error, level_tolerance(tiler->export->lod_error, number) / 4);
        Arena *outer = arena_switch(scene->arena);
        seq_push(tiler->levels[stage->tile.level], stage->tile);
        arena_switch(outer);
    }
    size_t shown = stage->tile.skipped ? replaced : made.corners;
    stage->tile = (Tile){stage->tile.level, to, END_OF_KEYS, NO_BOUNDS, number ? 0 : stage->tile.error};
    window_drop(&stage->window, scene, count);
    if (number < tiler->last_stage)
        close_child(tiler, number + 1, first_passed, shown, to);
}

/* The roundest key after `before`, up to `after`: the border of the largest square of the curve between. */
static int64 border(int64 before, int64 after)
{
    int bits = 63 - __builtin_clzll(before ^ after);
    return after >> bits << bits;
}

/* The window is full, and what follows it has the key `next`. A coarse portion's key is a border already. */
static void cut_best(Tiler *tiler, int number, int64 next)
{
    const Window *window = &tiler->stages[number].window;
    const Portion *portions = window->portions.items;
    int best = window->portions.count;
    int64 to = number ? next : border(portions[best - 1].key, next);
    size_t weight = window->weight;
    for (int i = best - 1; i > 0; i--) {
        weight -= portions[i].weight;
        if (2 * weight < tiler->export->tile_bytes || (number && portions[i - 1].key == portions[0].key))
            break;
        if (portions[i - 1].key == portions[i].key)
            continue;
        int64 here = number ? portions[i].key : border(portions[i - 1].key, portions[i].key);
        if (__builtin_ctzll(here) > __builtin_ctzll(to))
            best = i, to = here;
    }
    cut(tiler, number, best, to);
}

/* Where the coarser generation's tile that holds `key` begins, or 0. Keys must not fall from call to call. */
static int64 parent_start(Tiler *tiler, int64 key)
{
    int coarser = tiler->stages->tile.level + 1;
    while (coarser < tiler->export->levels.count && tiler->levels[coarser].count == 0)
        coarser++;
    if (coarser >= tiler->export->levels.count)
        return 0;
    const Tiles *parents = &tiler->levels[coarser];
    while (tiler->parent + 1 < parents->count && parents->items[tiler->parent + 1].from <= key)
        tiler->parent++;
    return parents->items[tiler->parent].from;
}

static void take_portion(const Portion *portion, void *data)
{
    Tiler *tiler = data;
    Stage *stage = tiler->stages;
    const Window *window = &stage->window;
    int64 start = tiler->files ? parent_start(tiler, portion->key) : 0;
    int64 last =
        window->portions.count ? window->portions.items[window->portions.count - 1].key : portion->key;
    if ((tiler->files || tiler->last_stage) && last != portion->key) {
        if (start > last)
            cut(tiler, 0, window->portions.count, start);
        else if (window->weight + portion->weight > tiler->export->tile_bytes)
            cut_best(tiler, 0, portion->key);
    }
    stage->tile.from = Max(stage->tile.from, start);
    window_keep(&stage->window, &tiler->export->scene, portion);
}

/* Reads a stretch of one generation, whose tiles have the stretch's level. */
static void read_stretch(Tiler *tiler, Tile stretch)
{
    const Export *export = tiler->export;
    for (int i = 0; i <= tiler->last_stage; i++)
        tiler->stages[i].tile = (Tile){stretch.level + i, stretch.from, stretch.to, NO_BOUNDS};
    if (stretch.level)
        tiler->stages->tile.error = export->lod_error * pow(4, stretch.level - 1);
    tiler->parent = 0;
    selection_read(export, &export->levels.items[stretch.level], &stretch, take_portion, tiler);
    for (int i = 0; i <= tiler->last_stage; i++)
        if (tiler->stages[i].window.portions.count || !tiler->files)
            cut(tiler, i, tiler->stages[i].window.portions.count, stretch.to);
}

static Tiler tiler_begin(Export *export, TileFiles *files, int last_stage)
{
    enum { EDITION = 2 }; /* changes when the same meshes come out as other bytes */
    const Scene *scene = &export->scene;
    uint64_t settings =
        mix_bytes(EDITION,
                  (double[]){scene->instancing, scene->compress, scene->embed, scene->colored_materials,
                             scene->precision, export->weld, export->height_offset, export->lod_error},
                  8 * sizeof(double));
    each_item (field, scene->fields)
        settings = mix_text(mix(mix(settings, field->type), field->nullable + field->huge), field->name);
    for (int i = 0; export->symbols && i < export->symbols->count; i++)
        settings = mix_text(settings, export->symbols->items[i]);
    Tiler tiler = {.export = export,
                   .files = files,
                   .settings = mix_text(settings, scene_placement_json(scene)),
                   .last_stage = last_stage,
                   .work = arena_child(current_arena)};
    for (int i = 0; i <= last_stage; i++)
        tiler.stages[i].window = window_begin();
    return tiler;
}

const Tiles *tiler_run(Export *export, TileFiles *files)
{
    Tiler tiler = tiler_begin(export, files, export->coarse_levels);
    tiler.levels = NEW_ZEROED(Tiles, tile_levels(export));
    for (int level = export->levels.count - 1; level >= 0; level--)
        read_stretch(&tiler, (Tile){level, 0, END_OF_KEYS});
    return tiler.levels;
}

void tiler_write(Export *export, Tile tile)
{
    Tiler tiler = tiler_begin(export, NULL, export->coarse_levels ? tile.level : 0);
    tile.level -= tiler.last_stage;
    read_stretch(&tiler, tile);
}
