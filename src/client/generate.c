/* pg3d generate and pg3d refresh: long calls, watched from a second connection. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client/database.h"

enum { MAX_JOBS = MAX_CONNECTIONS - 1, BAR_WIDTH = 30, REDRAW_MS = 200 };

typedef struct Work {
    PGconn *jobs[MAX_JOBS];
    int count;
    PGconn *watcher; /* NULL without a terminal to draw on */
    json_t *tiled;   /* the project and generation, if the work is tiles */
} Work;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static long long number_in(const PGresult *result, const char *column)
{
    return strtoll(cell(result, 0, column), NULL, 10);
}

static void draw_progress(const Work *work, double elapsed)
{
    char *own = formatted("WHERE pid OPERATOR(pg_catalog.=) %d", PQbackendPID(work->jobs[0]));
    send_call(work->watcher, "SELECT * FROM", work->tiled ? "pg3d_tile_progress" : "pg3d_progress",
              work->tiled, work->tiled ? "" : own, false);
    free(own);
    for (PGresult *row; (row = PQgetResult(work->watcher)); PQclear(row)) {
        if (PQntuples(row) == 0)
            continue;
        long long done = number_in(row, "rows_done"),
                  total = number_in(row, work->tiled ? "rows" : "rows_total");
        fprintf(stderr, "\r%-9s [",
                !work->tiled   ? cell(row, 0, "phase")
                : done < total ? "tiles"
                               : "indexing");
        for (int i = 0; i < BAR_WIDTH; i++)
            fputc(total && i < done * BAR_WIDTH / total ? '#' : '.', stderr);
        fprintf(stderr, total ? "] %lld of %lld rows" : "] %lld rows", done, total);
        fprintf(stderr, ", %.0f s\033[K", elapsed);
    }
}

/* Waits for every job, and returns the last rows. One that fails ends the program, and with it the others. */
static PGresult *finish(const Work *work)
{
    struct pollfd sockets[MAX_JOBS];
    for (int i = 0; i < work->count; i++)
        sockets[i] = (struct pollfd){PQsocket(work->jobs[i]), POLLIN, 0};
    PGresult *last = NULL;
    double began = seconds_now(), drawn = began;
    for (int running = work->count; running;) {
        poll(sockets, work->count, REDRAW_MS);
        for (int i = 0; i < work->count; i++) {
            PGconn *db = work->jobs[i];
            while (sockets[i].fd >= 0 && (!PQconsumeInput(db) || !PQisBusy(db))) {
                PGresult *result = PQgetResult(db);
                if (result)
                    last = required(db, result);
                else
                    sockets[i].fd = -1, running--;
            }
        }
        if (work->watcher && running && seconds_now() - drawn >= REDRAW_MS / 1e3) {
            drawn = seconds_now();
            draw_progress(work, drawn - began);
        }
    }
    if (work->watcher)
        fputs("\r\033[K", stderr);
    return last;
}

static PGresult *run(const Work *work, const char *verb, const char *function, const json_t *arguments)
{
    for (int i = 0; i < work->count; i++)
        if (!send_call(work->jobs[i], verb, function, arguments, "", false))
            required(work->jobs[i], NULL);
    return finish(work);
}

/* Also adds the operands to the arguments. */
static Work begin(const Invocation *invocation, int jobs)
{
    const char *names[] = {"project", "generation", "rules"};
    for (int i = 0; i < invocation->count && i < COUNT_OF(names); i++)
        if (json_object_set_new(invocation->options, names[i], json_string(invocation->operands[i])))
            fail(EXIT_USAGE, "\"%s\" is not UTF-8 text", invocation->operands[i]);
    Work work = {.count = jobs};
    for (int i = 0; i < jobs; i++)
        work.jobs[i] = database_connect();
    bool quiet = take_option(invocation, "quiet");
    if (!quiet && isatty(STDERR_FILENO))
        work.watcher = database_connect();
    hide_progress = quiet || work.watcher;
    return work;
}

/* One connection plans, or finds the run to resume; then all take tiles until none is left. */
static PGresult *generate_tiles(Work *work, json_t *arguments)
{
    json_t *generation = json_pack("{sO sO}", "project", json_object_get(arguments, "project"), "generation",
                                   json_object_get(arguments, "generation"));
    Work planning = *work;
    planning.count = 1;
    json_object_set_new(arguments, "max_tiles", json_integer(0));
    run(&planning, "CALL", "pg3d_generate_tiles", arguments);

    json_object_del(arguments, "max_tiles");
    json_object_del(arguments, "replace");
    if (work->count > 1 && !json_object_get(arguments, "workers"))
        json_object_set_new(arguments, "workers", json_integer(0));
    work->tiled = generation;
    hide_notes = true; /* a job that comes late is told that the generation is finished */
    run(work, "CALL", "pg3d_generate_tiles", arguments);
    return call(work->jobs[0], "pg3d_get_generation", generation);
}

static int generate(const Invocation *invocation)
{
    const json_t *asked = take_option(invocation, "jobs");
    json_int_t jobs = asked ? json_integer_value(asked) : 1;
    if (jobs < 1 || jobs > MAX_JOBS)
        fail(EXIT_USAGE, "--jobs takes a number from 1 to %d", MAX_JOBS);
    Work work = begin(invocation, (int)jobs);
    double began = seconds_now();
    PGresult *summary = asked || json_object_get(invocation->options, "tile_size")
                            ? generate_tiles(&work, invocation->options)
                            : run(&work, "SELECT * FROM", "pg3d_generate", invocation->options);
    printf("%s.%s: %lld features, %lld shapes, %lld polygons, %lld problems, SRID %lld, %.1f s\n",
           invocation->operands[0], invocation->operands[1], number_in(summary, "features"),
           number_in(summary, "shapes"), number_in(summary, "polygons"), number_in(summary, "problems"),
           number_in(summary, "srid"), seconds_now() - began);
    return EXIT_SUCCESS;
}

const Command generate_command = {
    "generate",
    "PROJECT GENERATION RULES",
    "Derives a city and stores it.",
    "Ctrl-C cancels it and leaves nothing. With --jobs or --tile-size it commits a tile at a time,\n"
    "and the same command, without --replace, resumes it.\n",
    3,
    3,
    (const Option[]){
        {"source", 's', OPTION_TEXT, "source", "TABLE", "its rows start at the first rule"},
        {"layer", 'l', OPTION_LIST, "layers", "NAME", "run only this layer; may be repeated"},
        {"start", 0, OPTION_TEXT, "start", "SYMBOL", "start at this rule instead"},
        {"param", 'a', OPTION_PAIRS, "params", "NAME=VALUE", "set an attribute; a list is JSON, as in [1,2]"},
        {"boundary", 'b', OPTION_TEXT, "boundary", "AREA", "a boundary's name, or EWKT"},
        {"seed", 0, OPTION_NUMBER, "seed", "N", "for chance; 0 unless given"},
        {"key", 'k', OPTION_TEXT, "key", "COLUMN", "the rows' lasting key; or an expression"},
        {"geom", 0, OPTION_TEXT, "geom", "COLUMN", "the geometry column, among several"},
        {"z-unit", 0, OPTION_TEXT, "z_unit", "UNIT", "of the source's Z: m, ft, us-ft..."},
        {"srid", 0, OPTION_NUMBER, "srid", "N", "the result's CRS, in metres"},
        {"max-iterations", 0, OPTION_NUMBER, "max_iterations", "N", "stop the derivation there"},
        {"store", 0, OPTION_TEXT, "store", "WHAT", "all, shapes or merged"},
        {"trace", 0, OPTION_FLAG, "trace", NULL, "keep the whole derivation tree"},
        {"on-problem", 0, OPTION_TEXT, "on_problem", "WHAT", "record, or error"},
        {"replace", 'r', OPTION_FLAG, "replace", NULL, "replace the generation if it exists"},
        {"workers", 0, OPTION_NUMBER, "workers", "N", "parallel workers for each connection"},
        {"jobs", 'j', OPTION_NUMBER, "jobs", "N", "share tiles among N connections"},
        {"tile-size", 0, OPTION_TEXT, "tile_size", "METRES", "the side of a tile"},
        {"quiet", 'q', OPTION_FLAG, "quiet", NULL, "show no progress"},
        {0}},
    generate};

static int refresh(const Invocation *invocation)
{
    Work work = begin(invocation, 1);
    PGresult *changes = run(&work, "SELECT * FROM", "pg3d_refresh", invocation->options);
    printf("%s.%s: %lld added, %lld changed, %lld deleted, %lld rederived\n", invocation->operands[0],
           invocation->operands[1], number_in(changes, "added"), number_in(changes, "changed"),
           number_in(changes, "deleted"), number_in(changes, "rederived"));
    return EXIT_SUCCESS;
}

const Command refresh_command = {
    "refresh",
    "PROJECT GENERATION",
    "Brings a generation up to date with its sources.",
    "",
    2,
    2,
    (const Option[]){{"key", 'k', OPTION_LIST, "keys", "VALUE", "look only at this row; may be repeated"},
                     {"workers", 0, OPTION_NUMBER, "workers", "N", "parallel workers"},
                     {"quiet", 'q', OPTION_FLAG, "quiet", NULL, "show no progress"},
                     {0}},
    refresh};
