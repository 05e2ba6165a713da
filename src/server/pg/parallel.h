/* Numbered tasks, shared out between the leader and PostgreSQL's parallel workers where those would help. */
#pragma once

#include "server/pg/module.h"

#include "storage/dsm.h"
#include "storage/shm_toc.h"

/* As a number of workers: as many as the server's settings and the size of the job suggest. */
enum { AUTOMATIC = -1 };

/* The leader's side. Each function is given `data`. */
typedef struct Tasks {
    int count;
    int workers;
    const char *entry; /* the name of the WORKER_ENTRY that workers start in */
    void *data;
    void (*run)(int task, void *data);
    int64 (*weight)(int task, void *data);             /* as time goes; NULL if workers surely help */
    bool (*can_share)(void *data);                     /* NULL: always */
    Bytes (*plan)(void *data);                         /* all that a worker needs to know */
    void (*receive)(const Bytes *message, void *data); /* what a worker sent */
} Tasks;

/* Has each task run once. */
void tasks_run(const Tasks *tasks);

/* A worker's side. */
typedef struct Worker {
    Reader plan;
    struct SharedTasks *shared;
    struct shm_mq_handle *queue;
} Worker;

/* False when none is left. */
bool worker_claim(Worker *worker, int *task);
void worker_send(const Bytes *message, void *worker);

void worker_start(dsm_segment *segment, shm_toc *contents, void (*body)(void *worker));

/* Defines where workers start. `body` is given the Worker, under with_arena(). */
#define WORKER_ENTRY(name, body)                                                                             \
    extern PGDLLEXPORT void name(dsm_segment *segment, shm_toc *contents);                                   \
    void name(dsm_segment *segment, shm_toc *contents)                                                       \
    {                                                                                                        \
        worker_start(segment, contents, body);                                                               \
    }
