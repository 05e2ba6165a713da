/* pg3d import: city models, from files to a table. A sequence goes in batches, each behind its first line. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "client/database.h"

enum { BATCH_BYTES = 1 << 20, MOST_BYTES = 1000 << 20 };

typedef struct Import {
    PGconn *db;
    json_t *arguments, *project;
    json_t *images; /* by name, each one's file; or null if it is not to be had */
    long long objects, problems;
    const char *srid;
} Import;

typedef struct Batch {
    char *data;
    size_t size, capacity;
} Batch;

static const char *reading;

static void name_failed_file(void)
{
    if (reading)
        fprintf(stderr, "pg3d: that was in %s; nothing was imported\n", reading);
}

/* A model names its images, so only those within its own folder are read. */
static json_t *image_file(const char *folder, const char *path)
{
    char *joined = formatted("%s/%s", folder, path);
    for (char *at = joined + strlen(folder); (at = strchr(at, '\\'));)
        *at = '/';
    char *file = realpath(joined, NULL);
    size_t length = strlen(folder);
    json_t *found = file && strncmp(file, folder, length) == 0 && (length == 1 || file[length] == '/')
                        ? json_string_nocheck(file)
                        : json_null();
    free(file);
    free(joined);
    return found;
}

static void send_batch(Import *import, const Batch *batch, const char *folder, bool more)
{
    json_object_set_new(import->arguments, "more", json_boolean(more));
    PGresult *result = call_with_bytes(import->db, "pg3d_import", import->arguments, "content",
                                       batch->data ? batch->data : "", batch->size);
    json_object_set_new(import->arguments, "existing", json_string("append"));
    import->objects += strtoll(cell(result, 0, "objects"), NULL, 10);
    import->problems += strtoll(cell(result, 0, "problems"), NULL, 10);
    if (!import->srid)
        import->srid = formatted("%s", cell(result, 0, "srid"));
    json_t *images = json_loads(cell(result, 0, "images"), 0, NULL);
    for (void *at = json_object_iter(images); at; at = json_object_iter_next(images, at))
        json_object_set_new(import->images, json_object_iter_key(at),
                            image_file(folder, json_string_value(json_object_iter_value(at))));
    json_decref(images);
    PQclear(result);
}

static void add_line(Batch *batch, const char *line, size_t size)
{
    if (batch->size + size > MOST_BYTES)
        fail(EXIT_FAILURE,
             "a CityJSON file may have at most 1,000 MB; make it a CityJSONSeq, which may have any length");
    if (batch->size + size > batch->capacity &&
        !(batch->data = realloc(batch->data, batch->capacity = 2 * (batch->size + size))))
        fail(EXIT_FAILURE, "out of memory");
    memcpy(batch->data + batch->size, line, size);
    batch->size += size;
}

/* In a sequence the second value begins a line. In a file of one, which may be laid out in any way, none
 * does. */
static bool is_feature(const char *line)
{
    return line[strspn(line, "\x1e \t")] == '{' && strstr(line, "\"CityJSONFeature\"") &&
           !strstr(line, "\"CityJSON\"");
}

static void import_file(Import *import, const char *path, bool last)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *file = piped ? stdin : fopen(path, "rb");
    char *copy = formatted("%s", path), *folder = realpath(piped ? "." : dirname(copy), NULL), *line = NULL;
    if (!file || !folder)
        fail(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    json_object_set_new(import->arguments, "folder", json_string(folder));
    reading = path;
    Batch batch = {0};
    size_t room = 0, header = 0; /* 0 until a feature is met */
    for (ssize_t size; (size = getline(&line, &room, file)) > 0;) {
        if (!header && batch.size && is_feature(line))
            header = batch.size;
        if (header && batch.size - header > BATCH_BYTES) {
            send_batch(import, &batch, folder, true);
            batch.size = header;
        }
        add_line(&batch, line, size);
    }
    if (!feof(file))
        fail(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    free(line);
    send_batch(import, &batch, folder, !last);
    reading = NULL;
    fclose(file);
    free(batch.data);
}

static void load_textures(const Import *import)
{
    size_t missing = 0, all = json_object_size(import->images);
    if (all && !import->project)
        fprintf(stderr, "pg3d: note: the model has %zu texture%s; --project loads them\n", all,
                all == 1 ? "" : "s");
    if (!import->project)
        return;
    require_project(import->db, import->project);
    for (void *at = json_object_iter(import->images); at; at = json_object_iter_next(import->images, at)) {
        reading = json_string_value(json_object_iter_value(at));
        bool usable = reading && (ends_with(reading, ".png") || ends_with(reading, ".jpg") ||
                                  ends_with(reading, ".jpeg"));
        missing += !usable || !load_texture(import->db, import->project, json_object_iter_key(at), reading);
    }
    reading = NULL;
    if (missing)
        fprintf(stderr,
                "pg3d: warning: %zu of %zu textures are not PNG or JPEG files in the model's folder\n",
                missing, all);
}

static int import(const Invocation *invocation)
{
    const char *table = invocation->operands[invocation->count - 1];
    Import import = {.arguments = invocation->options,
                     .project = take_option(invocation, "project"),
                     .images = json_object()};
    if (json_object_set_new(import.arguments, "target", json_string(table)))
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    import.db = database_connect();
    atexit(name_failed_file);
    required(import.db, PQexec(import.db, "BEGIN"));
    for (int i = 0; i < invocation->count - 1; i++)
        import_file(&import, invocation->operands[i], i == invocation->count - 2);
    load_textures(&import);
    if (interrupted)
        fail(EXIT_INTERRUPTED, "nothing was imported");
    required(import.db, PQexec(import.db, "COMMIT"));
    printf("%s: %lld objects, %lld problems, SRID %s\n", table, import.objects, import.problems, import.srid);
    if (import.problems)
        fprintf(
            stderr,
            "pg3d: warning: to see what was left out: SELECT id, problem FROM %s WHERE problem IS NOT NULL\n",
            table);
    return EXIT_SUCCESS;
}

const Command import_command = {
    "import",
    "FILE... TABLE",
    "Makes a table of CityJSON or CityJSONSeq files, all or nothing.",
    "A FILE of - is the standard input. The rule set as_is makes a generation of the table.\n",
    2,
    INT_MAX,
    (const Option[]){
        {"srid", 0, OPTION_NUMBER, "srid", "N", "the files' CRS, whatever they say"},
        {"lod", 0, OPTION_TEXT, "lod", "LOD", "the highest level of detail to take, such as 1.2; or all"},
        {"existing", 0, OPTION_TEXT, "existing", "WHAT", "append to the table or replace it, if it exists"},
        {"project", 'P', OPTION_TEXT, "project", "NAME", "load the textures into this project"},
        {0}},
    import};
