/*
 * A generation's work. The leader spools the source rows, in chunks of rows that lie near each other. In each
 * pass it and its workers claim chunks, derive them, and hand the leader parcels of what came of them.
 */
#pragma once

#include "server/progress.h"
#include "server/spool.h"
#include "server/store.h"
#include "server/tuples.h"

typedef struct Chunk {
    Extent extent;
    int layer, count;
    int64 first; /* the number of its first row */
} Chunk;

typedef struct ChunkReport {
    int rows, iterations;
} ChunkReport;

typedef struct Job {
    Run *run;
    Jsonb *arguments; /* from which a worker opens the same run */
    Spool *spool;
    SEQ(Chunk) chunks;
    Parcel parcel;
    Sink *writer;
    Arena *chunk_arena, *unit_arena;

    /* The leader's. */
    Store *store;
    Progress *progress;
    int64 rows, rows_done, runaways;
    int64 stored[TABLE_COUNT];
    int iterations;
} Job;

/* The run must have its layers and CRS. Its parcels go to job_receive(). */
Job *job_create(Run *run, Jsonb *arguments);

/* Spools the rows of a layer that meet `filter` (SQL, or NULL), numbering them from `first`. Returns how
 * many. */
int64 job_read_layer(Job *job, const Layer *layer, const char *filter, int64 first);

/* The filter that the layer's and the generation's boundaries call for, with the rows needed as context. */
const char *job_boundary_filter(const Job *job, const Layer *layer);

void job_derive_chunk(Job *job, const Chunk *chunk);
void job_receive(const Bytes *parcel, void *job);

/* Takes every pass that the rules need. Finish all DDL first. */
void job_run(Job *job);

/* workers.c: one pass over every chunk. */
void job_pass(Job *job);
