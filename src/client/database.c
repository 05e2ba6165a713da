#include "client/database.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile sig_atomic_t interrupted;
bool hide_progress, hide_notes;

static json_t *settings;
static const Option *options;
static char *password, *schema;
static PGcancel *volatile cancels[MAX_CONNECTIONS];
static int connections;

void database_configure(json_t *connection_options, const Option *command_options)
{
    settings = connection_options;
    options = command_options;
}

static void interrupt(int signal_number)
{
    char why[256];
    interrupted = signal_number;
    for (int i = 0; i < MAX_CONNECTIONS && cancels[i]; i++)
        PQcancel(cancels[i], why, sizeof why); /* NOLINT(bugprone-signal-handler): libpq allows this */
}

static void print_message(const char *severity, const PGresult *result)
{
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
               *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL),
               *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    fprintf(stderr, "%spg3d: %s: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", severity, message);
    if (detail)
        fprintf(stderr, "%s\n", detail + (*detail == '\n'));
    if (hint)
        fprintf(stderr, "hint: %s\n", hint);
    if (hint && (strstr(hint, "pg3d_create_project") || strstr(hint, "pg3d_set_rules")))
        fputs("hint: `pg3d load` does that from files\n", stderr);
    for (const Option *option = options; option && option->name; option++) {
        char *argument = formatted(" %s =>", option->key);
        if ((message && strstr(message, argument)) || (hint && strstr(hint, argument)))
            fprintf(stderr, "hint: this command takes %s as --%s\n", option->key, option->name);
        free(argument);
    }
}

static void print_notice(void *unused, const PGresult *notice)
{
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED),
               *origin = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
    if (severity && strcmp(severity, "WARNING") == 0)
        print_message("warning", notice);
    else if (origin && strcmp(origin, "progress_show") == 0 ? !hide_progress : !hide_notes)
        print_message("note", notice);
}

PGconn *database_reconnect(void)
{
    /* A connection string in dbname overrides what comes before it, and not the encoding. */
    const char *keys[] = {
        "host", "port", "user", "password", "fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {NULL, NULL, NULL, password, "pg3d", NULL, "UTF8", NULL};
    for (int i = 0; keys[i]; i++)
        if (!values[i])
            values[i] = json_string_value(json_object_get(settings, keys[i]));
    PGconn *db = PQconnectdbParams(keys, values, true);
    if (PQstatus(db) == CONNECTION_OK) /* so that the server stops if this program is killed */
        PQclear(PQexec(db, "SET client_connection_check_interval = '1s'"));
    return db;
}

static void ask_password(void)
{
    const char *typed = getpass("Password: ");
    password = formatted("%s", typed ? typed : "");
}

PGconn *database_connect(void)
{
    if (!password && json_object_get(settings, "ask-password"))
        ask_password();
    PGconn *db = database_reconnect();
    if (PQstatus(db) != CONNECTION_OK && PQconnectionNeedsPassword(db) && !password &&
        !json_object_get(settings, "no-password")) {
        PQfinish(db);
        ask_password();
        db = database_reconnect();
    }
    if (PQstatus(db) != CONNECTION_OK)
        fail(EXIT_NO_DATABASE, "%.*s", (int)strlen(PQerrorMessage(db)) - 1, PQerrorMessage(db));
    PQsetNoticeReceiver(db, print_notice, NULL);
    cancels[connections++] = PQgetCancel(db);
    if (schema)
        return db;

    PGresult *found =
        required(db, PQexec(db, "SELECT extnamespace::pg_catalog.regnamespace FROM "
                                "pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'pg3d'"));
    if (PQntuples(found) == 0)
        fail(EXIT_FAILURE, "database \"%s\" has no pg3d; run CREATE EXTENSION pg3d CASCADE in it", PQdb(db));
    schema = formatted("%s", PQgetvalue(found, 0, 0));
    PQclear(found);
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction earlier;
        sigaction(signals[i], NULL, &earlier);
        if (signals[i] != SIGHUP || earlier.sa_handler != SIG_IGN) /* nohup keeps its meaning */
            sigaction(signals[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* a full quota is then an error, which cleans up */
    return db;
}

bool is_plain_name(const char *name)
{
    return *name && strlen(name) < 64 && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

/* As PostgreSQL reads it. The caller frees it. */
static char *sql_value(const json_t *value)
{
    if (json_is_null(value))
        return NULL;
    if (json_is_string(value))
        return formatted("%s", json_string_value(value));
    if (!json_is_array(value))
        return json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    char *text = NULL;
    size_t size = 0;
    FILE *array = open_memstream(&text, &size);
    fputc('{', array);
    for (size_t i = 0; i < json_array_size(value); i++) {
        char *item = sql_value(json_array_get(value, i));
        fprintf(array, "%s%s", i ? "," : "", item ? "\"" : "NULL");
        for (const char *c = item; c && *c; c++)
            fprintf(array, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        fputs(item ? "\"" : "", array);
        free(item);
    }
    fputc('}', array);
    fclose(array);
    return text;
}

typedef struct Blob {
    const char *name, *data; /* no name: there is none */
    size_t size;
} Blob;

static bool send_with(PGconn *db, const char *before, const char *function, const json_t *arguments,
                      Blob blob, const char *after, bool binary)
{
    size_t most = json_object_size(arguments) + 1;
    char *text = NULL, **values = calloc(most, sizeof *values);
    int *sizes = calloc(most, sizeof(int)), *formats = calloc(most, sizeof(int));
    size_t size = 0;
    int count = 0;
    FILE *sql = open_memstream(&text, &size);
    if (!values || !sizes || !formats || !sql)
        fail(EXIT_FAILURE, "out of memory");
    fprintf(sql, "%s %s.%s%s", before, schema, function, arguments ? "(" : "");
    for (void *at = json_object_iter((json_t *)arguments); at;
         at = json_object_iter_next((json_t *)arguments, at)) {
        const char *key = json_object_iter_key(at);
        char *name = PQescapeIdentifier(db, key, strlen(key));
        fprintf(sql, "%s%s => $%d", count ? ", " : "", name ? name : "\"\"", count + 1);
        PQfreemem(name);
        values[count++] = sql_value(json_object_iter_value(at));
    }
    if (blob.name) {
        fprintf(sql, "%s%s => $%d", count ? ", " : "", blob.name, count + 1);
        values[count] = (char *)blob.data, sizes[count] = (int)blob.size, formats[count] = 1;
    }
    fprintf(sql, "%s %s", arguments ? ")" : "", after);
    fclose(sql);
    bool sent = !interrupted && PQsendQueryParams(db, text, count + (blob.name != NULL), NULL,
                                                  (const char *const *)values, sizes, formats, binary);
    for (int i = 0; i < count; i++)
        free(values[i]);
    free(values);
    free(sizes);
    free(formats);
    free(text);
    return sent;
}

bool send_call(PGconn *db, const char *before, const char *function, const json_t *arguments,
               const char *after, bool binary)
{
    return send_with(db, before, function, arguments, (Blob){0}, after, binary);
}

bool succeeded(const PGresult *result)
{
    ExecStatusType status = PQresultStatus(result);
    return status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK || status == PGRES_SINGLE_TUPLE;
}

PGresult *required(PGconn *db, PGresult *result)
{
    if (succeeded(result))
        return result;
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (interrupted)
        fail(EXIT_INTERRUPTED, "cancelled");
    if (!PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY))
        fail(PQstatus(db) == CONNECTION_OK ? EXIT_FAILURE : EXIT_NO_DATABASE, "%.*s",
             (int)strcspn(PQerrorMessage(db), "\n"), PQerrorMessage(db));
    print_message("error", result);
    exit(EXIT_FAILURE);
}

PGresult *call(PGconn *db, const char *function, const json_t *arguments)
{
    return call_with_bytes(db, function, arguments, NULL, NULL, 0);
}

PGresult *call_with_bytes(PGconn *db, const char *function, const json_t *arguments, const char *name,
                          const char *data, size_t size)
{
    if (!arguments)
        fail(EXIT_USAGE, "a name is not UTF-8 text");
    send_with(db, "SELECT * FROM", function, arguments, (Blob){name, data, size}, "", false);
    PGresult *result = required(db, PQgetResult(db));
    for (PGresult *more; (more = PQgetResult(db));) /* the commit can still fail */
        PQclear(required(db, more));
    return result;
}

const char *cell(const PGresult *result, int row, const char *column)
{
    const char *value = PQgetvalue(result, row, PQfnumber(result, column));
    return value ? value : "";
}
