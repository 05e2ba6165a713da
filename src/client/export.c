/* pg3d export: pg3d_export's rows, as files. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "client/database.h"
#include "client/output.h"

static const char tileset_name[] = "tileset.json";

static const char *format_of(const char *target)
{
    static const char *const endings[][2] = {{"/", "3dtiles"},          {"/tileset.json", "3dtiles"},
                                             {".3dtiles", "3dtiles"},   {".glb", "glb"},
                                             {".json", "cityjson"},     {".cityjson", "cityjson"},
                                             {".jsonl", "cityjsonseq"}, {".dae", "collada"},
                                             {".obj", "obj"},           {".x3d", "x3d"}};
    for (int i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(target, endings[i][0]))
            return endings[i][1];
    fail(EXIT_USAGE,
         "cannot tell the format from \"%s\"; end it in .glb, .city.json, .city.jsonl, .dae, .obj, .x3d, or "
         "/ for "
         "3D Tiles, or give --format",
         strrchr(target, '/') + 1);
}

static void delete_contents(const json_t *tile)
{
    const char *uri = json_string_value(json_object_get(json_object_get(tile, "content"), "uri"));
    const json_t *children = json_object_get(tile, "children");
    if (uri)
        output_delete(uri);
    for (size_t i = 0; i < json_array_size(children); i++)
        delete_contents(json_array_get(children, i));
}

/* An earlier export of pg3d's is brought up to date, or else loses the tiles that are not written again. */
static void follow_earlier_tileset(const char *folder, bool update, json_t *arguments)
{
    json_t *earlier = json_load_file(formatted("%s/%s", folder, tileset_name), 0, NULL);
    const char *asset = json_dumps(json_object_get(earlier, "asset"), 0);
    if (!asset || !strstr(asset, "pg3d"))
        return;
    if (update)
        json_object_set(arguments, "since", earlier);
    else
        delete_contents(json_object_get(earlier, "root"));
}

/* The export's first file takes the name `first`, if there is one. Returns the bytes written. */
static size_t receive(PGconn *db, const json_t *arguments, const char *first)
{
    if (!send_call(db, "SELECT path, content FROM", "pg3d_export", arguments, "", true))
        required(db, NULL);
    PQsetSingleRowMode(db);
    size_t bytes = 0;
    char *first_path = NULL;
    for (PGresult *row; (row = PQgetResult(db)); PQclear(row)) {
        if (interrupted)
            required(db, NULL);
        if (PQntuples(required(db, row)) == 0)
            continue;
        const char *path = PQgetvalue(row, 0, 0);
        first_path = first_path ? first_path : formatted("%s", path);
        if (PQgetisnull(row, 0, 1))
            output_delete(path);
        else
            output_write(first && strcmp(path, first_path) == 0 ? first : path, PQgetvalue(row, 0, 1),
                         PQgetlength(row, 0, 1));
        bytes += PQgetlength(row, 0, 1);
    }
    free(first_path);
    return bytes;
}

static int export(const Invocation *invocation)
{
    const char *given = invocation->operands[2];
    char *target = formatted("%s%s", strchr(given, '/') ? "" : "./", given);
    json_t *arguments = invocation->options, *more = take_option(invocation, "option");
    bool update = take_option(invocation, "update");
    if (!json_object_get(arguments, "format"))
        json_object_set_new(arguments, "format", json_string(format_of(target)));
    bool tiles = strcasecmp(json_string_value(json_object_get(arguments, "format")), "3dtiles") == 0;
    if (update && !tiles)
        fail(EXIT_USAGE, "--update is for 3D Tiles");
    if (!*given || (!tiles && ends_with(target, "/")))
        fail(EXIT_USAGE, "name the file to write, not \"%s\"", given);

    const char *file = tiles ? NULL : strrchr(target, '/') + 1, *folder = target;
    if (!tiles || ends_with(target, "/tileset.json"))
        folder = dirname(formatted("%s", target));
    if (file && *file != '.')
        json_object_set_new(arguments, "name", json_stringn(file, strcspn(file, ".")));
    if (json_object_set_new(arguments, "project", json_string(invocation->operands[0])) ||
        json_object_set_new(arguments, "generation", json_string(invocation->operands[1])))
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    json_object_update(arguments, more);

    PGconn *db = database_connect();
    output_begin(folder, tiles);
    if (tiles)
        follow_earlier_tileset(folder, update, arguments);
    size_t bytes = receive(db, arguments, file), files = output_finish(tiles ? tileset_name : file);
    printf("%s: %zu file%s, %zu bytes\n", given, files, files == 1 ? "" : "s", bytes);
    return EXIT_SUCCESS;
}

const Command export_command = {
    "export",
    "PROJECT GENERATION OUTPUT",
    "Writes a generation as files, in the format that the output's name implies.",
    "  city.glb        glTF          city.dae  COLLADA     city/  3D Tiles, in that folder\n"
    "  city.city.json  CityJSON      city.obj  OBJ\n"
    "  city.city.jsonl CityJSONSeq   city.x3d  X3D\n"
    "Materials and textures go beside the file. If it fails, what was there stays as it was.\n",
    3,
    3,
    (const Option[]){
        {"format", 'f', OPTION_TEXT, "format", "NAME",
         "glb, 3dtiles, cityjson, cityjsonseq, collada, obj or x3d"},
        {"layer", 'l', OPTION_LIST, "layers", "NAME", "only this layer; may be repeated"},
        {"boundary", 'b', OPTION_TEXT, "boundary", "AREA", "a boundary's name, or EWKT"},
        {"iteration", 'i', OPTION_NUMBER, "iteration", "N", "the city as it was then; needs a trace"},
        {"attribute", 'a', OPTION_LIST, "attributes", "COLUMN",
         "a source column to include; may be repeated"},
        {"origin", 0, OPTION_TEXT, "origin", "POINT", "what coordinates are relative to, as EWKT"},
        {"group-by", 0, OPTION_TEXT, "group_by", "WHAT", "material, or feature"},
        {"compress", 0, OPTION_FLAG, "compress", NULL, "use meshopt compression"},
        {"lod", 0, OPTION_LIST, "lods", "GENERATION", "a coarser level of detail; may be repeated"},
        {"vertical-crs", 0, OPTION_TEXT, "vertical_crs", "CRS", "what heights are measured from"},
        {"unfinished", 0, OPTION_FLAG, "unfinished", NULL, "export an unfinished generation"},
        {"update", 'u', OPTION_FLAG, "update", NULL, "rewrite only the 3D Tiles that have changed"},
        {"option", 'o', OPTION_PAIRS, "option", "NAME=VALUE", "any other argument of pg3d_export"},
        {0}},
    export};
