#include "client/work.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30, REDRAW_MS = 200 };

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

long long number_in(const PGresult *result, const char *column)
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
        fprintf(stderr, total ? "] %lld of %lld" : "] %lld", done, total);
        fprintf(stderr, " %s, %.0f s\033[K", work->unit, elapsed);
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

PGresult *work_run(const Work *work, const char *verb, const char *function, const json_t *arguments)
{
    for (int i = 0; i < work->count; i++)
        if (!send_call(work->jobs[i], verb, function, arguments, "", false))
            required(work->jobs[i], NULL);
    return finish(work);
}

Work work_begin(const Invocation *invocation, int jobs)
{
    const char *names[] = {"project", "generation", "rules"};
    for (int i = 0; i < invocation->count && i < COUNT_OF(names); i++)
        if (json_object_set_new(invocation->options, names[i], json_string(invocation->operands[i])))
            fail(EXIT_USAGE, "\"%s\" is not UTF-8 text", invocation->operands[i]);
    Work work = {.count = jobs, .unit = "rows"};
    for (int i = 0; i < jobs; i++)
        work.jobs[i] = database_connect();
    bool quiet = take_option(invocation, "quiet");
    if (!quiet && isatty(STDERR_FILENO))
        work.watcher = database_connect();
    hide_progress = quiet || work.watcher;
    return work;
}
