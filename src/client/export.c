/* pg3d export: pg3d_export's rows, as files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/export.h"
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
         "cannot tell the format from \"%s\"; give --format, or end it in .glb, .city.json, .city.jsonl, "
         ".dae, .obj, .x3d, or / for 3D Tiles",
         basename(target));
}

void add_export_options(PGconn *db, json_t *arguments, json_t *options)
{
    if (!options)
        return;
    PGresult *names =
        required(db, PQexec(db, "SELECT pg_catalog.unnest(proargnames[1:pronargs]) FROM pg_catalog.pg_proc "
                                "WHERE proname OPERATOR(pg_catalog.=) 'pg3d_export'"));
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        int row = 0;
        while (row < PQntuples(names) && strcmp(PQgetvalue(names, row, 0), json_object_iter_key(at)) != 0)
            row++;
        if (row == PQntuples(names))
            fail(EXIT_USAGE, "unknown --option \"%s\"; docs/export.md lists the arguments of pg3d_export",
                 json_object_iter_key(at));
    }
    PQclear(names);
    json_object_update(arguments, options);
}

/* Those that are not given again, unless what is given rules them out. */
static void repeat_options(json_t *arguments, json_t *earlier)
{
    if (!earlier)
        fputs("pg3d: warning: this tileset does not record its options, so only those given now apply\n",
              stderr);
    if (json_object_get(arguments, "lods"))
        json_object_del(earlier, "levels");
    if (json_object_get(arguments, "levels"))
        json_object_del(earlier, "lods");
    if (json_is_string(json_object_get(arguments, "compress"))) /* by --option, so it may be off */
        json_object_del(earlier, "quantize");
    json_object_update_missing(arguments, earlier);
}

/* An earlier export of pg3d's is brought up to date, or else loses the files that are not written again. */
static void follow_earlier_tileset(const char *folder, bool update, json_t *arguments)
{
    json_t *earlier = json_load_file(formatted("%s/%s", folder, tileset_name), 0, NULL), *files = NULL;
    const char *generator = "";
    if (json_unpack(earlier, "{s{s{ss}} s{so}}", "asset", "extras", "generator", &generator, "extras",
                    "files", &files) ||
        strcmp(generator, "pg3d") != 0)
        return;
    output_claim(tileset_name);
    json_t *present = json_object();
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *path = json_object_iter_key(at);
        char *file = formatted("%s/%s", folder, path);
        output_claim(path);
        if (!update)
            output_delete(path);
        else if (access(file, F_OK) == 0)
            json_object_set(present, path, json_object_iter_value(at));
        free(file);
    }
    if (update)
        repeat_options(arguments, json_object_get(json_object_get(earlier, "extras"), "options"));
    if (update)
        json_object_set_new(
            arguments, "since",
            json_pack("{sO s{so}}", "asset", json_object_get(earlier, "asset"), "extras", "files", present));
}

/* Either a folder of tiles, or a file with others beside it, or with no folder the standard output. */
typedef struct Target {
    const char *folder, *file;
} Target;

static void save(Target target, const char *path, bool is_main, const char *data, size_t size)
{
    if (!target.folder && !is_main)
        fail(EXIT_FAILURE, "the export has a second file, %s; name a file to write, and not -", path);
    if (!target.folder && fwrite(data, 1, size, stdout) != size)
        fail(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    if (!target.folder)
        return;
    if (ends_with(path, ".mtl") && file_head_has(formatted("%s/%s", target.folder, path), "# pg3d\n"))
        output_claim(path);
    output_write(is_main && target.file ? target.file : path, data, size);
}

/* Returns the bytes written. */
static size_t receive(PGconn *db, const json_t *arguments, Target target)
{
    if (!send_call(db, "SELECT path, content FROM", "pg3d_export", arguments, "", true))
        required(db, NULL);
    PQsetSingleRowMode(db);
    size_t bytes = 0;
    char *first = NULL;
    for (PGresult *row; (row = PQgetResult(db)); PQclear(row)) {
        if (interrupted)
            required(db, NULL);
        if (PQntuples(required(db, row)) == 0)
            continue;
        const char *path = PQgetvalue(row, 0, 0);
        first = first ? first : formatted("%s", path);
        if (PQgetisnull(row, 0, 1))
            output_delete(path);
        else
            save(target, path, strcmp(path, first) == 0, PQgetvalue(row, 0, 1), PQgetlength(row, 0, 1));
        bytes += PQgetlength(row, 0, 1);
    }
    free(first);
    return bytes;
}

/* A link that the user names is followed, as by any program. */
static Target target_of(const char *given, bool tiles)
{
    if (!*given || (tiles ? strcmp(given, "-") == 0 : ends_with(given, "/")))
        fail(EXIT_USAGE, "name the %s to write, not \"%s\"", tiles ? "folder" : "file", given);
    if (strcmp(given, "-") == 0)
        return (Target){0};
    if (tiles && strcmp(basename(given), tileset_name) != 0)
        return (Target){formatted("%.*s", (int)strlen(given) - (given[1] && ends_with(given, "/")), given)};
    struct stat there;
    char *real = lstat(given, &there) == 0 && S_ISLNK(there.st_mode) ? realpath(given, NULL) : NULL;
    const char *path = real && !tiles ? real : given, *file = basename(path);
    return (Target){file > path ? formatted("%.*s", (int)(file - path) - (file > path + 1), path) : ".",
                    tiles ? NULL : file};
}

static int export(const Invocation *invocation)
{
    const char *given = invocation->operands[2];
    json_t *arguments = invocation->options, *more = take_option(invocation, "option");
    bool update = take_option(invocation, "update");
    if (!json_object_get(arguments, "format"))
        json_object_set_new(arguments, "format", json_string(format_of(formatted("./%s", given))));
    const char *format = json_string_value(json_object_get(arguments, "format"));
    bool tiles = strcasecmp(format, "3dtiles") == 0;
    if (update && !tiles)
        fail(EXIT_USAGE, "--update is for 3D Tiles");
    if (strcmp(given, "-") == 0 && strcasecmp(format, "obj") == 0)
        fail(EXIT_USAGE, "OBJ takes two files; name one to write, and not -");
    Target target = target_of(given, tiles);
    const char *dot = target.file ? strrchr(target.file, '.') : NULL;
    if (dot && dot > target.file)
        json_object_set_new(arguments, "name", json_stringn(target.file, dot - target.file));
    if (json_object_set_new(arguments, "project", json_string(invocation->operands[0])) ||
        json_object_set_new(arguments, "generation", json_string(invocation->operands[1])))
        fail(EXIT_USAGE, "a name is not UTF-8 text");

    PGconn *db = database_connect();
    add_export_options(db, arguments, more);
    if (!target.folder) {
        receive(db, arguments, target);
        return EXIT_SUCCESS;
    }
    output_begin(target.folder, tiles);
    if (tiles)
        follow_earlier_tileset(target.folder, update, arguments);
    else
        output_claim(target.file);
    size_t bytes = receive(db, arguments, target), files = output_finish(tiles ? tileset_name : target.file);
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
    "Materials and textures go beside the file, but never over a file that pg3d did not write.\n"
    "If it fails, what was there stays as it was. An OUTPUT of - is the standard output.\n",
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
        {"group-by", 0, OPTION_TEXT, "group_by", "WHAT", "chunk, feature, object or material"},
        {"identify", 0, OPTION_TEXT, "identify", "WHAT", "what a feature is: row, shape or none"},
        {"instancing", 0, OPTION_TEXT, "instancing", "HOW", "auto, nodes, gpu or none"},
        {"colors", 0, OPTION_TEXT, "colors", "WHERE", "vertex, or material"},
        {"compress", 0, OPTION_FLAG, "compress", NULL, "quantise, and use meshopt compression"},
        {"quantize", 0, OPTION_TEXT, "quantize", "METRES",
         "how far that may move a vertex: 0.005; 0 for not at all"},
        {"levels", 0, OPTION_NUMBER, "levels", "N", "how many coarser levels to make, up to 3"},
        {"chunk-size", 0, OPTION_NUMBER, "chunk_size", "METRES", "the side of a GLB's chunks: 256"},
        {"collision", 0, OPTION_FLAG, "collision", NULL, "add collision meshes to a GLB"},
        {"weld", 0, OPTION_FLAG, "weld", NULL, "close seams, so that faces share their corners"},
        {"symbol", 's', OPTION_LIST, "symbols", "NAME", "only the faces of this symbol; may be repeated"},
        {"height-offset", 0, OPTION_TEXT, "height_offset", "METRES", "raise 3D Tiles on the globe"},
        {"lod", 0, OPTION_LIST, "lods", "GENERATION", "a generation to use as a level; may be repeated"},
        {"tile-size", 0, OPTION_NUMBER, "tile_size", "KB", "how much of the stored meshes fills a tile"},
        {"vertical-crs", 0, OPTION_TEXT, "vertical_crs", "CRS", "what heights are measured from"},
        {"unfinished", 0, OPTION_FLAG, "unfinished", NULL, "export an unfinished generation"},
        {"update", 'u', OPTION_FLAG, "update", NULL, "rewrite changed 3D Tiles, with the earlier options"},
        {"option", 'o', OPTION_PAIRS, "option", "NAME=VALUE", "any other argument of pg3d_export"},
        {0}},
    export};
