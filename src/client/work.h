/* Long calls, watched from a second connection. */
#pragma once

#include "client/database.h"

enum { MAX_JOBS = MAX_CONNECTIONS - 1 };

typedef struct Work {
    PGconn *jobs[MAX_JOBS];
    int count;
    PGconn *watcher;  /* NULL without a terminal to draw on */
    json_t *tiled;    /* the project and generation, if the work is tiles */
    const char *unit; /* what its progress counts */
} Work;

/* Connects, and adds the operands to the arguments: a project, a generation and rules. */
Work work_begin(const Invocation *invocation, int jobs);

/* Has each connection make the call, and returns the last rows. */
PGresult *work_run(const Work *work, const char *verb, const char *function, const json_t *arguments);

double seconds_now(void);
long long number_in(const PGresult *result, const char *column);
