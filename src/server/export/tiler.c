/*
 * Cuts a city into 3D Tiles. Portions arrive along the Hilbert curve and wait in a window until it is full.
 * The cut falls, within the window's second half, on the border of the largest square of the curve: so tiles
 * are compact and at least half full, and an edit seldom moves a cut.
 */
#include "server/export/export.h"

#include <inttypes.h>

#include "formats/gltf/glb.h"
#include "formats/scene/globe.h"
#include "formats/text/spelling.h"
#include "base/hash.h"
#include "geometry/pack.h"
#include "server/export/rows.h"
#include "server/pg/query.h"

#define MAX_WINDOW ((size_t)1 << 30)

typedef SEQ(Portion) Portions;

typedef struct Tiler {
    Export *export;
    bool cutting, writing;
    uint64_t settings; /* a hash of those that shape every tile */
    Tiles *levels;
    Bytes files;        /* members of a JSON object: each path, and a fingerprint of its content */
    Dictionary present; /* the same paths */
    Jsonb *earlier;     /* the like, of `since` */

    Tile tile;  /* the one being filled */
    int parent; /* the tile of the next coarser level that it lies in */
    Arena *window, *spare, *work;
    Portions portions;
    size_t weight;
} Tiler;

static void keep(Tiler *tiler, const Portion *portion)
{
    Arena *outer = arena_switch(tiler->window);
    Portion kept = *portion;
    kept.begins |= tiler->portions.count == 0;
    kept.feature = feature_copy(&tiler->export->scene, &portion->feature);
    kept.mesh = duplicate(portion->mesh, portion->size, 1);
    seq_push(tiler->portions, kept);
    tiler->weight += portion->size;
    arena_switch(outer);
}

/* Lists a file. Returns whether the caller lacks it. */
static bool list_file(Tiler *tiler, const char *path, uint64_t fingerprint)
{
    Arena *outer = arena_switch(tiler->export->scene.arena);
    const char *digits = text_printf("%016" PRIx64, fingerprint);
    bytes_printf(&tiler->files, "%s\"%s\":\"%s\"", tiler->files.size ? "," : "", path, digits);
    dictionary_set(&tiler->present, text_printf("%s", path), tiler);
    arena_switch(outer);
    return !text_equal(json_member_text(tiler->earlier, path), digits);
}

static uint64_t mix_assets(uint64_t hash, Scene *scene, const Mesh *mesh)
{
    const Look *look = NULL;
    each_face (face, mesh) {
        if (face->form == FORM_INSTANCE)
            hash = mix(hash, scene_prototype(scene, face)->hash);
        if (face->form == FORM_POLYGON && face->look != look && face->look->texture) {
            hash = mix(hash, scene_texture(scene, face->look->texture)->hash);
            look = face->look;
        }
    }
    return hash;
}

/* Adds a portion to the tile's bounds and fingerprint, and to `writer` unless that is NULL. */
static void add_portion(Tiler *tiler, const Portion *portion, uint64_t *fingerprint, Writer *writer)
{
    Scene *scene = &tiler->export->scene;
    Mesh mesh = mesh_unpack(portion->mesh, portion->size, &(int){0});
    Bounds bounds = mesh_bounds(&mesh);
    if (mesh.count)
        tiler->tile.bounds =
            bounds_join(tiler->tile.bounds, scene->globe ? globe_bounds(scene->globe, bounds)
                                                         : (Bounds){vec3_sub(bounds.low, scene->origin),
                                                                    vec3_sub(bounds.high, scene->origin)});
    uint64_t hash = mix_bytes(mix(*fingerprint, portion->begins), portion->mesh, portion->size);
    for (int i = 0; portion->begins && i < scene->fields.count; i++)
        hash = portion->feature.values[i] ? mix_text(hash, portion->feature.values[i]) : mix(hash, i);
    *fingerprint = mix_assets(hash, scene, &mesh);
    if (writer && portion->begins)
        writer->feature(writer, &portion->feature);
    if (writer)
        writer->mesh(writer, &mesh);
}

/* Goes over the window's first `count` portions, and returns their fingerprint. */
static uint64_t make_tile(Tiler *tiler, int count, bool writing)
{
    Arena *outer = arena_switch(tiler->work);
    Writer *writer = writing ? glb_tile_writer(&tiler->export->scene, tile_path(&tiler->tile)) : NULL;
    arena_switch(arena_child(tiler->work));
    uint64_t fingerprint = tiler->settings;
    for (int i = 0; i < count; i++) {
        add_portion(tiler, &tiler->portions.items[i], &fingerprint, writer);
        arena_reset(current_arena);
        poll_host();
    }
    if (writer)
        writer->finish(writer);
    arena_switch(outer);
    arena_reset(tiler->work);
    return fingerprint;
}

/* Ends the tile at the key `to`, with the window's first `count` portions. */
static void cut(Tiler *tiler, int count, int64 to)
{
    tiler->tile.to = to;
    uint64_t fingerprint = make_tile(tiler, count, tiler->writing && !tiler->earlier);
    if (list_file(tiler, tile_path(&tiler->tile), fingerprint) && tiler->writing && tiler->earlier)
        make_tile(tiler, count, true);
    Arena *outer = arena_switch(tiler->export->scene.arena);
    if (!bounds_empty(tiler->tile.bounds))
        seq_push(tiler->levels[tiler->tile.level], tiler->tile);
    arena_switch(outer);
    tiler->tile = (Tile){tiler->tile.level, to, END_OF_KEYS, NO_BOUNDS};

    Portions before = tiler->portions;
    Arena *emptied = tiler->window;
    tiler->window = tiler->spare;
    tiler->spare = emptied;
    tiler->portions = (Portions){0};
    tiler->weight = 0;
    for (int i = count; i < before.count; i++)
        keep(tiler, &before.items[i]);
    arena_reset(emptied);
}

/* The bits within the largest square of the curve whose border parts two different keys. */
static int border_bits(int64 before, int64 after)
{
    return 63 - __builtin_clzll(before ^ after);
}

static int64 border(int64 before, int64 after)
{
    return after >> border_bits(before, after) << border_bits(before, after);
}

/* The window is full, and a portion with the key `next` is at hand. */
static void cut_best(Tiler *tiler, int64 next)
{
    const Portion *portions = tiler->portions.items;
    int best = tiler->portions.count;
    int64 after = next;
    size_t weight = tiler->weight;
    for (int i = best - 1; i > 0; i--) {
        weight -= portions[i].size;
        if (2 * weight < tiler->export->tile_bytes)
            break;
        if (portions[i - 1].key != portions[i].key &&
            border_bits(portions[i - 1].key, portions[i].key) > border_bits(portions[best - 1].key, after))
            best = i, after = portions[i].key;
    }
    cut(tiler, best, border(portions[best - 1].key, after));
}

/* Where the coarser tile that holds `key` begins, or 0. Keys must not fall from call to call. */
static int64 parent_start(Tiler *tiler, int64 key)
{
    int coarser = tiler->tile.level + 1;
    while (coarser < tiler->export->levels.count && tiler->levels[coarser].count == 0)
        coarser++;
    if (coarser == tiler->export->levels.count)
        return 0;
    const Tiles *parents = &tiler->levels[coarser];
    while (tiler->parent + 1 < parents->count && parents->items[tiler->parent + 1].from <= key)
        tiler->parent++;
    return parents->items[tiler->parent].from;
}

static void take_portion(const Portion *portion, void *data)
{
    Tiler *tiler = data;
    int64 start = tiler->cutting ? parent_start(tiler, portion->key) : 0;
    int64 last = tiler->portions.count ? tiler->portions.items[tiler->portions.count - 1].key : portion->key;
    if (tiler->cutting && last != portion->key) {
        if (start > last)
            cut(tiler, tiler->portions.count, start);
        else if (tiler->weight + portion->size > tiler->export->tile_bytes)
            cut_best(tiler, portion->key);
    }
    tiler->tile.from = Max(tiler->tile.from, start);
    keep(tiler, portion);
}

static void read_stretch(Tiler *tiler, Tile stretch)
{
    tiler->tile = stretch;
    tiler->parent = 0;
    selection_read(tiler->export, &tiler->export->levels.items[stretch.level], &stretch, take_portion, tiler);
    if (tiler->portions.count)
        cut(tiler, tiler->portions.count, stretch.to);
}

static bool is_texture_path(const char *path)
{
    static const char folder[] = TEXTURE_FOLDER;
    if (strncmp(path, folder, strlen(folder)) != 0)
        return false;
    const char *name = path + strlen(folder),
               *end = name + strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
    return end > name && (strcmp(end, ".png") == 0 || strcmp(end, ".jpg") == 0);
}

/* Only paths that pg3d could have written: the caller will delete them. */
static void withdraw_the_rest(const Tiler *tiler)
{
    JsonbIterator *members = JsonbIteratorInit(&tiler->earlier->root);
    for (JsonbValue key, value; json_next_member(&members, &key, &value);) {
        const char *path = json_text(&key);
        if (!dictionary_get(&tiler->present, path) &&
            (tile_of_path(path, &(Tile){0}) || is_texture_path(path)))
            rows_withdraw(tiler->export->scene.output, path);
    }
}

static void write_texture(const Scene *scene, const Texture *texture)
{
    scene->output->write(scene->output, texture->path, texture->content.data, texture->content.size);
}

static void write_tileset(Tiler *tiler, bool with_content)
{
    const Export *export = tiler->export;
    const Scene *scene = &export->scene;
    tiler->cutting = true;
    tiler->writing = with_content;
    for (int level = export->levels.count - 1; level >= 0; level--)
        read_stretch(tiler, (Tile){level, 0, END_OF_KEYS, NO_BOUNDS});
    each_item (texture, scene->used_textures)
        if (!scene->embed && !(*texture)->of_model && list_file(tiler, (*texture)->path, (*texture)->hash) &&
            with_content)
            write_texture(scene, *texture);
    tileset_write(scene, tiler->levels, export->levels.count, export->lod_error,
                  text_printf("\"files\":{%s}", bytes_text(&tiler->files)));
    if (tiler->earlier)
        withdraw_the_rest(tiler);
}

static const Texture *texture_at(Export *export, const char *path)
{
    Answer names = query_read(text_printf("SELECT name FROM %s UNION SELECT name FROM pg3d_core.textures",
                                          qualified_name(export->project, "pg3d_textures")),
                              NULL);
    for (int i = 0; i < names.rows; i++) {
        const char *stem = text_printf(TEXTURE_FOLDER "%s-", safe_name(utf8_of(names.cells[i])));
        if (strncmp(path, stem, strlen(stem)) == 0 &&
            text_equal(scene_texture(&export->scene, names.cells[i])->path, path))
            return scene_texture(&export->scene, names.cells[i]);
    }
    return NULL;
}

static void write_path(Tiler *tiler, const char *path)
{
    Export *export = tiler->export;
    Tile tile = {0};
    const Texture *texture = is_texture_path(path) ? texture_at(export, path) : NULL;
    if (texture)
        write_texture(&export->scene, texture);
    else if (tile_of_path(path, &tile) && tile.level < export->levels.count)
        read_stretch(tiler, tile);
    else if (strcmp(path, TILESET_PATH) != 0)
        raise_error(ERRCODE_UNDEFINED_FILE, "the tileset has no file \"%s\"", path);
}

static Jsonb *earlier_files(Jsonb *since)
{
    const JsonbValue *extras = json_member(since, "extras");
    const JsonbValue *files = extras ? json_member(JsonbValueToJsonb((JsonbValue *)extras), "files") : NULL;
    if (since && (!files || files->type != jbvBinary))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "since must be a tileset.json that pg3d wrote");
    return files ? JsonbValueToJsonb((JsonbValue *)files) : NULL;
}

static Tiler tiler_begin(Export *export)
{
    const Scene *scene = &export->scene;
    uint64_t settings =
        mix(mix(mix(scene->instancing, scene->compress), scene->embed), scene->colored_materials);
    each_item (field, scene->fields)
        settings = mix_text(mix(mix(settings, field->type), field->nullable), field->name);
    Tiler tiler = {.export = export,
                   .writing = true,
                   .settings = mix_text(settings, scene_placement_json(scene)),
                   .levels = NEW_ZEROED(Tiles, export->levels.count),
                   .earlier = earlier_files(export->since),
                   .window = arena_child(current_arena),
                   .spare = arena_child(current_arena),
                   .work = arena_child(current_arena)};
    tiler.window->limit = tiler.spare->limit = MAX_WINDOW;
    return tiler;
}

void tiles_export(Export *export)
{
    Tiler tiler = tiler_begin(export);
    if (!export->paths) {
        write_tileset(&tiler, true);
        return;
    }

    /* First, while the scene knows only the textures that the city uses. */
    each_item (path, *export->paths)
        if (strcmp(*path, TILESET_PATH) == 0) {
            write_tileset(&tiler, false);
            tiler = tiler_begin(export);
        }
    each_item (path, *export->paths)
        write_path(&tiler, *path);
}
