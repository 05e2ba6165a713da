/* pg3d check and pg3d load: rule files and their parts, from disk to the database. */
#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "client/database.h"
#include "client/model_files.h"

enum { MAX_FILE_BYTES = 256 << 20 };

typedef enum PartKind { TEXTURE, MODEL, WEATHER, BOUNDARY, RULES, LAYER, NOT_A_PART } PartKind;

/* In the order of loading: rules are checked against the parts that they name. */
static const struct {
    const char *noun, *function, *argument;
} kinds[] = {[TEXTURE] = {"texture", "pg3d_set_texture", "image"},
             [MODEL] = {"model", "pg3d_set_model", "glb"},
             [WEATHER] = {"weather", "pg3d_set_weather", "epw"},
             [BOUNDARY] = {"boundary", "pg3d_set_boundary", "geom"},
             [RULES] = {"rule set", NULL, NULL},
             [LAYER] = {"layer", "pg3d_set_layer", "source"}};

/* `folder` is a name after a slash. */
static bool is_in_folder(const char *path, const char *folder)
{
    char *full = realpath(path, NULL);
    bool inside = full && ends_with(dirname(full), folder);
    free(full);
    return inside;
}

static PartKind kind_of(const char *path)
{
    static const struct {
        const char *ending;
        PartKind kind;
    } endings[] = {{".png", TEXTURE}, {".jpg", TEXTURE},  {".jpeg", TEXTURE}, {".glb", MODEL},
                   {".epw", WEATHER}, {".wkt", BOUNDARY}, {".layer", LAYER},  {".pg3d", RULES}};
    for (int i = 0; i < COUNT_OF(endings); i++)
        if (ends_with(path, endings[i].ending))
            return endings[i].kind == RULES && is_in_folder(path, "/layers") ? LAYER : endings[i].kind;
    return NOT_A_PART;
}

/* NULL, after saying why, if it cannot be read. "-" is the standard input. */
static char *read_file(const char *path, size_t *size)
{
    char *data = NULL, block[1 << 16];
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb"), *copy = open_memstream(&data, size);
    size_t total = 0;
    for (size_t got; file && total <= MAX_FILE_BYTES && (got = fread(block, 1, sizeof block, file)) > 0;)
        total += fwrite(block, 1, got, copy);
    const char *why = !file || ferror(file)    ? strerror(errno)
                      : total > MAX_FILE_BYTES ? "it is larger than 256 MB"
                                               : NULL;
    fclose(copy);
    if (file)
        fclose(file);
    if (!why)
        return data;
    fprintf(stderr, "pg3d: cannot read %s: %s\n", path, why);
    free(data);
    return NULL;
}

static json_t *read_text(const char *path)
{
    size_t size = 0;
    char *data = read_file(path, &size);
    size_t mark = data && strncmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* of byte order */
    json_t *text = data && strlen(data) == size ? json_string(data + mark) : NULL;
    if (data && !text) {
        int line = 1;
        for (char *at = data, *end; (end = strchr(at, '\n')) && json_stringn(at, end - at); at = end + 1)
            line++;
        fprintf(stderr, "%s:%d:1: error: this is not UTF-8 text; save the file as UTF-8\n", path, line);
    }
    free(data);
    return text;
}

static json_t *read_bytea(const char *path)
{
    size_t size = 0;
    unsigned char *data = (unsigned char *)(kind_of(path) == MODEL ? model_with_files(path, &size, read_file)
                                                                   : read_file(path, &size));
    char *hex = data ? malloc(size * 2 + 2) : NULL;
    for (size_t i = 0; hex && i <= size; i++) {
        hex[i * 2] = i ? "0123456789abcdef"[data[i - 1] >> 4] : '\\';
        hex[i * 2 + 1] = i ? "0123456789abcdef"[data[i - 1] & 15] : 'x';
    }
    json_t *text = hex ? json_stringn_nocheck(hex, size * 2 + 2) : NULL;
    free(hex);
    free(data);
    return text;
}

/* Returns whether it is an error. */
static bool print_finding(const char *path, const PGresult *findings, int row)
{
    fprintf(stderr, "%s:%s:%s: %s: %s\n", path, cell(findings, row, "line"), cell(findings, row, "col"),
            cell(findings, row, "severity"), cell(findings, row, "message"));
    return strcmp(cell(findings, row, "severity"), "error") == 0;
}

static bool passes_check(PGconn *db, const char *path, json_t *text, json_t *project, bool layer, bool strict)
{
    PGresult *findings =
        call(db, "pg3d_check", json_pack("{sO sO* sb}", "source", text, "project", project, "layer", layer));
    bool good = true;
    for (int row = 0; row < PQntuples(findings); row++)
        good &= !print_finding(path, findings, row) && !strict;
    PQclear(findings);
    return good;
}

static int check(const Invocation *invocation)
{
    PGconn *db = database_connect();
    json_t *project = take_option(invocation, "project");
    bool good = true, layer = take_option(invocation, "layer"), strict = take_option(invocation, "strict");
    for (int i = 0; i < invocation->count; i++) {
        const char *path = invocation->operands[i];
        struct stat there;
        if (stat(path, &there) == 0 && S_ISDIR(there.st_mode))
            fail(EXIT_USAGE,
                 "%s is a folder; name its files, or check them together with pg3d load --dry-run", path);
        json_t *text = read_text(path);
        good &= text && passes_check(db, path, text, project, layer || kind_of(path) == LAYER, strict);
    }
    return !good;
}

const Command check_command = {
    "check",
    "FILE...",
    "Finds the mistakes in rule files, and prints them as FILE:LINE:COLUMN: messages.",
    "It stores nothing. A FILE of - is the standard input.\n",
    1,
    INT_MAX,
    (const Option[]){
        {"project", 'P', OPTION_TEXT, "project", "NAME", "look for imports, textures and models there too"},
        {"layer", 0, OPTION_FLAG, "layer", NULL, "the files are layers, as are *.layer and layers/*.pg3d"},
        {"strict", 0, OPTION_FLAG, "strict", NULL, "fail on warnings too"},
        {0}},
    check};

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Exports often land beside the rules. One is loaded only if it is named, or put in a folder of models. */
static bool is_export(const FTSENT *entry)
{
    if (entry->fts_info == FTS_D)
        return strcmp(entry->fts_name, "pg3d_textures") == 0;
    return kind_of(entry->fts_path) == MODEL && !is_in_folder(entry->fts_path, "/models") &&
           file_head_has(entry->fts_path, "\"generator\":\"pg3d\"");
}

/* Fills an object for each kind, from part names to paths. */
static void find_parts(char **paths, json_t **found)
{
    FTS *walk = fts_open(paths, FTS_LOGICAL, by_name);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        PartKind kind = kind_of(entry->fts_path);
        if (entry->fts_level > 0 && (entry->fts_name[0] == '.' || is_export(entry))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
                   (entry->fts_info == FTS_SLNONE && kind != NOT_A_PART)) {
            fail(EXIT_FAILURE, "cannot read %s: %s", entry->fts_path,
                 strerror(entry->fts_errno ? entry->fts_errno : ENOENT));
        } else if (entry->fts_info == FTS_F && kind != NOT_A_PART) {
            const char *file = basename(entry->fts_path);
            size_t length = strrchr(file, '.') - file;
            const json_t *earlier = json_object_getn(found[kind], file, length);
            if (earlier)
                fail(EXIT_FAILURE, "%s and %s would be the same %s", json_string_value(earlier),
                     entry->fts_path, kinds[kind].noun);
            if (json_object_setn_new(found[kind], file, length, json_string_nocheck(entry->fts_path)))
                fail(EXIT_FAILURE, "the name of %s is not UTF-8 text", entry->fts_path);
        }
    }
    if (walk)
        fts_close(walk);
}

static const char *loading;

static void name_failed_file(void)
{
    if (loading)
        fprintf(stderr, "pg3d: that was in %s; nothing was loaded\n", loading);
}

static bool load_part(PGconn *db, json_t *project, PartKind kind, const char *name, const char *path)
{
    json_t *content = kind <= WEATHER ? read_bytea(path) : read_text(path);
    if (!content || (kind == LAYER && !passes_check(db, path, content, project, true, false)))
        return false;
    json_t *arguments =
        json_pack("{sO ss so}", "project", project, "name", name, kinds[kind].argument, content);
    loading = path;
    PQclear(call(db, kinds[kind].function, arguments));
    loading = NULL;
    json_decref(arguments);
    return true;
}

static bool load_rules(PGconn *db, json_t *project, json_t *paths)
{
    json_t *sources = json_object();
    bool good = true;
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at))
        good &= !json_object_set_new(sources, json_object_iter_key(at),
                                     read_text(json_string_value(json_object_iter_value(at))));
    PGresult *findings =
        call(db, "pg3d_load_rules", json_pack("{sO so}", "project", project, "sources", sources));
    for (int row = 0; row < PQntuples(findings); row++)
        good &= !print_finding(json_string_value(json_object_get(paths, cell(findings, row, "name"))),
                               findings, row);
    return good;
}

bool load_texture(PGconn *db, json_t *project, const char *name, const char *path)
{
    return load_part(db, project, TEXTURE, name, path);
}

void require_project(PGconn *db, json_t *project)
{
    PGresult *projects = call(db, "pg3d_projects", json_object());
    for (int row = 0; row < PQntuples(projects); row++)
        if (strcmp(cell(projects, row, "project"), json_string_value(project)) == 0)
            return;
    call(db, "pg3d_create_project", json_pack("{sO}", "project", project));
}

static int load(const Invocation *invocation)
{
    json_t *found[NOT_A_PART], *project = json_string(invocation->operands[0]);
    size_t files = 0;
    for (PartKind kind = 0; kind < NOT_A_PART; kind++)
        found[kind] = json_object();
    find_parts(invocation->operands + 1, found);
    for (PartKind kind = 0; kind < NOT_A_PART; kind++)
        files += json_object_size(found[kind]);
    if (files == 0)
        fail(EXIT_FAILURE, "found no .pg3d, .layer, .png, .jpg, .glb, .epw or .wkt file in %s",
             invocation->operands[1]);

    PGconn *db = database_connect();
    atexit(name_failed_file);
    required(db, PQexec(db, "BEGIN"));
    if (!project)
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    require_project(db, project);
    bool good = true, dry = take_option(invocation, "dry-run");
    for (PartKind kind = 0; kind < NOT_A_PART; kind++) {
        if (kind == RULES)
            good &= load_rules(db, project, found[kind]);
        else
            for (void *at = json_object_iter(found[kind]); at; at = json_object_iter_next(found[kind], at))
                good &= load_part(db, project, kind, json_object_iter_key(at),
                                  json_string_value(json_object_iter_value(at)));
    }
    if (!good || interrupted)
        fail(interrupted ? EXIT_INTERRUPTED : EXIT_FAILURE, "nothing was loaded");
    required(db, PQexec(db, dry ? "ROLLBACK" : "COMMIT"));
    for (PartKind kind = 0; kind < NOT_A_PART; kind++)
        for (void *at = json_object_iter(found[kind]); at; at = json_object_iter_next(found[kind], at))
            printf("%s %s %s\n", dry ? "would load" : "loaded", kinds[kind].noun, json_object_iter_key(at));
    return EXIT_SUCCESS;
}

const Command load_command = {
    "load",
    "PROJECT FOLDER|FILE...",
    "Loads rules, layers, textures, models, weather and boundaries into a project, all or nothing.",
    "The project is made if it is missing. Each part takes its file's name:\n"
    "  *.pg3d  rule sets       *.layer, layers/*.pg3d  layers\n"
    "  *.glb   models          *.png, *.jpg            textures\n"
    "  *.epw   weather\n"
    "  *.wkt   boundaries, as in SRID=4326;POLYGON((...))\n"
    "In folders it passes over hidden files, and over pg3d's own exports unless they are in models/.\n",
    2,
    INT_MAX,
    (const Option[]){{"dry-run", 'n', OPTION_FLAG, "dry-run", NULL, "check everything, and store nothing"},
                     {0}},
    load};
