#include "client/studio_call.h"

#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* PL/pgSQL never frees what it compiled for a draft, megabytes each time, so a backend serves only so many.
 */
enum { MAX_IDLE = 6, MAX_DRAFTS = 30 };

typedef struct Pooled {
    PGconn *db;
    int drafts;
} Pooled;

/* A stack, so that the backend with warm caches is used again. */
static Pooled idle[MAX_IDLE];
static int idle_count;
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;

/* A server that went away while the connection was idle has left something to read. */
static bool is_alive(PGconn *db)
{
    return poll(&(struct pollfd){PQsocket(db), POLLIN, 0}, 1, 0) == 0;
}

static Pooled take_connection(void)
{
    for (;;) {
        pthread_mutex_lock(&idle_lock);
        Pooled taken = idle_count ? idle[--idle_count] : (Pooled){0};
        pthread_mutex_unlock(&idle_lock);
        if (!taken.db)
            return (Pooled){database_reconnect()};
        if (is_alive(taken.db))
            return taken;
        PQfinish(taken.db);
    }
}

static void ignore_notice(void *unused, const PGresult *notice)
{
}

static void give_back(Pooled used)
{
    PGconn *db = used.db;
    PQsetNoticeReceiver(db, ignore_notice, NULL);
    pthread_mutex_lock(&idle_lock);
    bool kept = idle_count < MAX_IDLE && used.drafts < MAX_DRAFTS && PQtransactionStatus(db) == PQTRANS_IDLE;
    if (kept)
        idle[idle_count++] = used;
    pthread_mutex_unlock(&idle_lock);
    if (!kept)
        PQfinish(db);
}

static void put_sized(FILE *answer, const char *data, uint32_t size)
{
    fwrite(&size, sizeof size, 1, answer);
    fwrite(data, 1, size, answer);
}

static void put_frame(FILE *answer, const char *name, const char *data, size_t size)
{
    put_sized(answer, name, strlen(name));
    put_sized(answer, data, size);
}

static void put_message(FILE *answer, const char *name, const PGresult *result, const char *otherwise)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    json_t *fields = json_object();
    json_object_set_new(fields, "message", json_string(message ? message : otherwise));
    json_object_set_new(fields, "code", json_string(PQresultErrorField(result, PG_DIAG_SQLSTATE)));
    json_object_set_new(fields, "detail", json_string(PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL)));
    json_object_set_new(fields, "hint", json_string(PQresultErrorField(result, PG_DIAG_MESSAGE_HINT)));
    char *text = json_dumps(fields, JSON_COMPACT);
    if (text)
        put_frame(answer, name, text, strlen(text));
    free(text);
    json_decref(fields);
}

static void put_notice(void *answer, const PGresult *notice)
{
    put_message(answer, ":notice", notice, "");
}

static void cancel(PGconn *db)
{
    char why[256];
    PGcancel *request = PQgetCancel(db);
    PQcancel(request, why, sizeof why);
    PQfreeCancel(request);
}

/* The next result. While the browser is gone it keeps cancelling, since a cancel can come too early. */
static PGresult *next_result(PGconn *db, int browser)
{
    for (bool gone = false; PQisBusy(db);) {
        struct pollfd sockets[] = {{PQsocket(db), POLLIN, 0}, {gone ? -1 : browser, POLLRDHUP, 0}};
        poll(sockets, COUNT_OF(sockets), 250);
        gone |= sockets[1].revents || interrupted;
        if (gone && (sockets[1].revents || !sockets[0].revents))
            cancel(db);
        if (!PQconsumeInput(db))
            break;
    }
    return PQgetResult(db);
}

static void put_rows(const StudioCall *call, const PGresult *result, FILE *answer)
{
    for (int row = 0; row < PQntuples(result); row++)
        put_frame(answer, call->files ? PQgetvalue(result, row, 0) : ":rows",
                  PQgetvalue(result, row, call->files), PQgetlength(result, row, call->files));
}

unsigned studio_call(const StudioCall *call, FILE *answer)
{
    Pooled pooled = take_connection();
    PGconn *db = pooled.db;
    pooled.drafts += json_object_get(call->arguments, "draft") != NULL;
    PQsetNoticeReceiver(db, put_notice, answer);
    const char *select = call->files ? "SELECT path, content FROM"
                                     : "SELECT COALESCE(pg_catalog.json_agg(r), '[]') FROM (SELECT * FROM";
    bool good = PQstatus(db) == CONNECTION_OK &&
                send_call(db, select, call->function, call->arguments, call->files ? "" : ") r", true) &&
                PQsetSingleRowMode(db);
    if (!good)
        put_message(answer, ":error", NULL, PQerrorMessage(db));
    for (PGresult *result; (result = next_result(db, call->browser)); PQclear(result)) {
        if (succeeded(result))
            put_rows(call, result, answer);
        else if (good)
            put_message(answer, ":error", result, PQerrorMessage(db));
        good &= succeeded(result);
    }
    bool connected = PQstatus(db) == CONNECTION_OK;
    give_back(pooled);
    return good ? MHD_HTTP_OK : connected ? MHD_HTTP_UNPROCESSABLE_CONTENT : MHD_HTTP_SERVICE_UNAVAILABLE;
}
