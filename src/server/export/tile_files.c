/* The files of a tileset: all of them, those that differ from an earlier one's, or those that are named. */
#include "server/export/tiler.h"

#include <inttypes.h>

#include "formats/text/spelling.h"
#include "server/export/rows.h"
#include "server/pg/query.h"

typedef struct Listing {
    TileFiles files;
    Export *export;
    Bytes members;      /* of a JSON object: each path, and a fingerprint of its content */
    Dictionary present; /* the same paths */
    Jsonb *earlier;     /* the like, of `since` */
} Listing;

/* Lists a file. Returns whether the caller lacks it. */
static bool list_file(TileFiles *files, const char *path, uint64_t fingerprint)
{
    Listing *listing = (Listing *)files;
    Arena *outer = arena_switch(listing->export->scene.arena);
    const char *digits = text_printf("%016" PRIx64, fingerprint);
    bytes_printf(&listing->members, "%s\"%s\":\"%s\"", listing->members.size ? "," : "", path, digits);
    dictionary_set(&listing->present, text_printf("%s", path), listing);
    arena_switch(outer);
    return !text_equal(json_member_text(listing->earlier, path), digits);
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
static void withdraw_the_rest(const Listing *listing)
{
    JsonbIterator *members = JsonbIteratorInit(&listing->earlier->root);
    for (JsonbValue key, value; json_next_member(&members, &key, &value);) {
        const char *path = json_text(&key);
        if (!dictionary_get(&listing->present, path) &&
            (tile_of_path(path, &(Tile){0}) || is_texture_path(path)))
            rows_withdraw(listing->export->scene.output, path);
    }
}

static void write_texture(const Scene *scene, const Texture *texture)
{
    scene->output->write(scene->output, texture->path, texture->content.data, texture->content.size);
}

static Jsonb *earlier_files(Jsonb *since)
{
    const JsonbValue *extras = json_member(since, "extras");
    const JsonbValue *files = extras ? json_member(JsonbValueToJsonb((JsonbValue *)extras), "files") : NULL;
    if (since && (!files || files->type != jbvBinary))
        raise_error(ERRCODE_INVALID_PARAMETER_VALUE, "since must be a tileset.json that pg3d wrote");
    return files ? JsonbValueToJsonb((JsonbValue *)files) : NULL;
}

static void write_tileset(Export *export, bool with_content)
{
    const Scene *scene = &export->scene;
    Listing listing = {
        {export->since, with_content, list_file}, export, .earlier = earlier_files(export->since)};
    const Tiles *levels = tiler_run(export, &listing.files);
    for (int i = 0; !scene->embed && i < scene->used_textures.count; i++) {
        const Texture *texture = scene->used_textures.items[i];
        if (list_file(&listing.files, texture->path, texture->hash) && with_content)
            write_texture(scene, texture);
    }
    tileset_write(
        scene, levels, tile_levels(export),
        text_printf("\"options\":{%s},\"files\":{%s}", export->options, bytes_text(&listing.members)));
    if (listing.earlier)
        withdraw_the_rest(&listing);
}

static const Texture *used_texture(const Scene *scene, const char *path)
{
    each_item (texture, scene->used_textures)
        if (text_equal((*texture)->path, path))
            return *texture;
    return NULL;
}

static bool want_nothing(TileFiles *files, const char *path, uint64_t fingerprint)
{
    return false;
}

/* The project's own are found by name. A model's, or one made of two maps, takes a reading of the city. */
static const Texture *texture_at(Export *export, const char *path)
{
    Answer names = query_read(text_printf("SELECT name FROM %s UNION SELECT name FROM pg3d_core.textures",
                                          qualified_name(export->project, "pg3d_textures")),
                              NULL);
    for (int i = 0; i < names.rows; i++) {
        const char *stem = text_printf(TEXTURE_FOLDER "%s-", safe_name(utf8_of(names.cells[i])));
        if (strncmp(path, stem, strlen(stem)) == 0)
            scene_texture(&export->scene, names.cells[i]);
    }
    if (!used_texture(&export->scene, path))
        tiler_run(export, &(TileFiles){.wanted = want_nothing});
    return used_texture(&export->scene, path);
}

static void write_path(Export *export, const char *path)
{
    Tile tile = {0};
    const Texture *texture = is_texture_path(path) ? texture_at(export, path) : NULL;
    if (texture)
        write_texture(&export->scene, texture);
    else if (tile_of_path(path, &tile) && tile.level < tile_levels(export))
        tiler_write(export, tile);
    else if (strcmp(path, TILESET_PATH) != 0)
        raise_error(ERRCODE_UNDEFINED_FILE, "the tileset has no file \"%s\"", path);
}

void tiles_export(Export *export)
{
    if (!export->paths) {
        write_tileset(export, true);
        return;
    }

    /* First, while the scene knows only the textures that the city uses. */
    each_item (path, *export->paths)
        if (strcmp(*path, TILESET_PATH) == 0)
            write_tileset(export, false);
    each_item (path, *export->paths)
        write_path(export, *path);
}
