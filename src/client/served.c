#include "client/served.h"

#include <microhttpd.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { CONNECTIONS = 4 }; /* for the tiles that the cache lacks */

typedef struct Served {
    const char *name;
    char *stamp; /* changes when the generation does */

    /* Under the lock, and NULL while there is no such generation. */
    Cached *tileset;
    json_t *since;  /* what pg3d_export needs of it */
    json_t *former; /* the files before the last change, which viewers may still ask for */
} Served;

static struct {
    json_t *arguments;
    Served *all;
    int count;
    PGconn *watcher, *idle[CONNECTIONS];
    int idle_count;
    sem_t free_connections;
} server;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void ignore_notice(void *unused, const PGresult *notice)
{
}

static PGconn *read_only(PGconn *db)
{
    PQclear(PQexec(db, "SET default_transaction_read_only = on"));
    return db;
}

static PGconn *connect_anew(PGconn *old)
{
    PQfinish(old);
    PGconn *db = database_reconnect();
    PQsetNoticeReceiver(db, ignore_notice, NULL);
    return read_only(db);
}

typedef void (*Receive)(const char *path, Cached *file, void *data);

typedef struct Arriving {
    char *path, *data;
    size_t size;
    FILE *stream;
} Arriving;

static void deliver(Arriving *file, Receive receive, void *data)
{
    if (!file->path)
        return;
    Cached *whole = file->stream && fclose(file->stream) == 0 ? cached_of(file->data, file->size) : NULL;
    receive(file->path, whole, data);
    cached_release(whole);
    free(file->path);
    *file = (Arriving){0};
}

/* Gives `receive` each file, or NULL for one that is gone. The first time, a failure ends the program. */
static bool export_files(PGconn *db, const json_t *arguments, bool first, Receive receive, void *data)
{
    bool good = send_call(db, "SELECT path, content FROM", "pg3d_export", arguments, "", true) &&
                PQsetSingleRowMode(db);
    Arriving file = {0};
    for (PGresult *row; (row = PQgetResult(db)); PQclear(row)) {
        if (!succeeded(first ? required(db, row) : row) && good && !interrupted)
            fprintf(stderr, "pg3d: %s", PQerrorMessage(db));
        good &= succeeded(row);
        if (PQntuples(row) == 0)
            continue;
        if (!file.path || strcmp(file.path, PQgetvalue(row, 0, 0)) != 0) {
            deliver(&file, receive, data);
            file.path = formatted("%s", PQgetvalue(row, 0, 0));
            file.stream = PQgetisnull(row, 0, 1) ? NULL : open_memstream(&file.data, &file.size);
        }
        if (file.stream)
            fwrite(PQgetvalue(row, 0, 1), 1, PQgetlength(row, 0, 1), file.stream);
    }
    if (!good && file.stream) {
        fclose(file.stream);
        free(file.data);
        file.stream = NULL;
    }
    deliver(&file, receive, data);
    return good;
}

static json_t *arguments_for(const Served *served)
{
    json_t *arguments = json_deep_copy(server.arguments);
    json_object_set_new(arguments, "generation", json_string(served->name));
    return arguments;
}

static void keep_file(const char *path, Cached *file, void *kept)
{
    if (strcmp(path, "tileset.json") != 0) {
        char *key = formatted("%s/%s", ((const Served *)kept)->name, path);
        cache_put(key, file,
                  strncmp(path, "tiles/0-", 8) != 0); /* the finest are the quickest to make again */
        free(key);
    } else if (file) {
        ((Served *)kept)->tileset = cached_hold(file);
    }
}

static json_t *files_of(const json_t *since)
{
    return json_object_get(json_object_get(since, "extras"), "files");
}

static void forget(const Served *served, json_t *files, const json_t *unless_in)
{
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        char *key = formatted("%s/%s", served->name, json_object_iter_key(at));
        if (!json_object_get(unless_in, json_object_iter_key(at)))
            cache_put(key, NULL, false);
        free(key);
    }
}

/* Only this thread changes what is served, so it reads that without the lock. */
static void publish(Served *served, Cached *tileset)
{
    json_t *since = tileset ? json_loadb(tileset->data, tileset->size, 0, NULL) : NULL;
    json_object_del(since, "root");
    Served before = *served;
    pthread_mutex_lock(&lock);
    served->tileset = tileset;
    served->since = since;
    served->former = since ? json_incref(files_of(before.since)) : NULL;
    pthread_mutex_unlock(&lock);
    forget(served, files_of(before.since), files_of(since));
    forget(served, before.former, files_of(since));
    cached_release(before.tileset);
    json_decref(before.since);
    json_decref(before.former);
}

/* The SRID, then when it and its levels last changed; "" if it is gone. NULL if the database does not say. */
static char *stamp_of(const Served *served, bool first)
{
    PGconn *db = server.watcher;
    const char *project = json_string_value(json_object_get(server.arguments, "project"));
    char *schema = PQescapeIdentifier(db, project, strlen(project));
    char *sql = formatted(
        "SELECT pg_catalog.concat(g.srid, ' ', g.xmin, ' ', ARRAY(SELECT l.xmin FROM %1$s.pg3d_generations l "
        "WHERE $2::pg_catalog.jsonb OPERATOR(pg_catalog.?) l.name ORDER BY l.name)) "
        "FROM %1$s.pg3d_generations g WHERE g.name OPERATOR(pg_catalog.=) $1",
        schema ? schema : "\"\"");
    char *lods = json_dumps(json_object_get(server.arguments, "lods"), 0);
    PGresult *result = PQexecParams(db, sql, 2, NULL, (const char *[]){served->name, lods}, NULL, NULL, 0);
    bool refused = !first && !succeeded(result) && PQstatus(db) == CONNECTION_OK && !interrupted;
    char *stamp = succeeded(result) || refused
                      ? formatted("%s", PQntuples(result) ? PQgetvalue(result, 0, 0) : "")
                      : NULL;
    PQclear(result);
    PQfreemem(schema);
    free(sql);
    free(lods);
    return stamp;
}

/* A change that cannot be exported, as while tiles are being generated, leaves the city as it was. */
static void follow(Served *served, bool first)
{
    char *stamp = stamp_of(served, first);
    if (!first && (!stamp || (served->stamp && strcmp(stamp, served->stamp) == 0))) {
        free(stamp);
        return;
    }
    if (!first && (!*stamp || (served->stamp && strncmp(stamp, served->stamp, strcspn(stamp, " ") + 1) != 0)))
        publish(served, NULL);
    json_t *arguments = arguments_for(served);
    if (served->since)
        json_object_set(arguments, "since", served->since);
    Served arrived = {served->name};
    if ((first || *stamp) && export_files(server.watcher, arguments, first, keep_file, &arrived))
        publish(served, arrived.tileset);
    else
        cached_release(arrived.tileset);
    json_decref(arguments);
    if (PQstatus(server.watcher) == CONNECTION_OK) {
        free(served->stamp);
        served->stamp = stamp;
    } else {
        free(stamp);
    }
}

void served_begin(PGconn *db, json_t *arguments, char **generations, int count)
{
    server.arguments = arguments;
    server.watcher = read_only(db);
    server.all = calloc(count, sizeof *server.all);
    if (!server.all)
        fail(EXIT_FAILURE, "out of memory");
    server.count = count;
    sem_init(&server.free_connections, 0, CONNECTIONS);
    for (int i = 0; i < count; i++) {
        server.all[i].name = generations[i];
        follow(&server.all[i], true);
        if (!server.all[i].tileset)
            required(db, NULL);
    }
    PQsetNoticeReceiver(db, ignore_notice, NULL);
}

void served_follow(void)
{
    if (PQstatus(server.watcher) != CONNECTION_OK)
        server.watcher = connect_anew(server.watcher);
    for (int i = 0; i < server.count && !interrupted; i++)
        follow(&server.all[i], false);
}

static void take_file(const char *path, Cached *file, void *taken)
{
    *(Cached **)taken = file ? cached_hold(file) : NULL;
}

/* A file to be made, from a listed path. */
typedef struct Wanted {
    const Served *served;
    const char *path;
    double origin[3];
} Wanted;

static Cached *make_file(void *data)
{
    const Wanted *wanted = data;
    json_t *arguments = arguments_for(wanted->served);
    json_object_set_new(arguments, "paths", json_pack("[s]", wanted->path));
    json_object_set_new(
        arguments, "origin",
        json_sprintf("POINT Z(%.17g %.17g %.17g)", wanted->origin[0], wanted->origin[1], wanted->origin[2]));
    while (sem_wait(&server.free_connections))
        ;
    pthread_mutex_lock(&lock);
    PGconn *db = server.idle_count ? server.idle[--server.idle_count] : NULL;
    pthread_mutex_unlock(&lock);
    Cached *file = NULL;
    if (db)
        export_files(db, arguments, false, take_file, &file);
    if (!file && !interrupted && (!db || PQstatus(db) != CONNECTION_OK)) /* it may have closed while idle */
        export_files(db = connect_anew(db), arguments, false, take_file, &file);
    pthread_mutex_lock(&lock);
    server.idle[server.idle_count++] = db;
    pthread_mutex_unlock(&lock);
    sem_post(&server.free_connections);
    json_decref(arguments);
    return file;
}

Cached *served_file(const char *path, unsigned *status)
{
    Wanted wanted = {0};
    for (const Served *served = server.all; served < server.all + server.count && !wanted.served; served++)
        if (strncmp(path, served->name, strlen(served->name)) == 0 && path[strlen(served->name)] == '/')
            wanted = (Wanted){served, path + strlen(served->name) + 1};
    *status = MHD_HTTP_NOT_FOUND;
    if (!wanted.served)
        return NULL;
    pthread_mutex_lock(&lock);
    const Served *served = wanted.served;
    Cached *tileset =
        served->tileset && strcmp(wanted.path, "tileset.json") == 0 ? cached_hold(served->tileset) : NULL;
    bool listed =
        json_object_get(files_of(served->since), wanted.path) || json_object_get(served->former, wanted.path);
    if (listed)
        json_unpack(served->since, "{s{s{s[FFF]}}}", "asset", "extras", "origin", wanted.origin,
                    wanted.origin + 1, wanted.origin + 2);
    pthread_mutex_unlock(&lock);
    if (!listed)
        return tileset;
    *status = MHD_HTTP_SERVICE_UNAVAILABLE;
    return cache_get(path, make_file, &wanted);
}
