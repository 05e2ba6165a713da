/*
 * A generation's work, or part of it. The leader spools the source rows, in chunks of rows that lie near each
 * other. In each pass it and its workers claim chunks, derive them, and hand the leader records of what came
 * of them.
 */
#pragma once

#include "server/pg/progress.h"
#include "server/pg/spool.h"
#include "server/storage/store.h"
#include "server/source/coverage.h"
#include "server/storage/tuples.h"

/* The drift that is reckoned with for rows that other tiles derive, and for those that nothing here does. */
enum { TILE_DRIFT = 16, UNSEEN_DRIFT = 100 };

typedef struct Chunk {
    Extent extent;
    int layer, count;
    int64 first; /* the number of its first row */
} Chunk;

typedef SEQ(Chunk) Chunks;

/* How far beyond their boxes rows searched, of those that did. */
typedef struct Reach {
    double rows, sum, most; /* the sum leaves out the very far */
} Reach;

static inline void reach_add(Reach *reach, Reach more)
{
    *reach = (Reach){reach->rows + more.rows, reach->sum + more.sum, greater(reach->most, more.most)};
}

typedef struct ChunkReport {
    int rows, iterations;
    int64 polygons, vertices;
    double drift;
    Reach reach;
    Chunk unfinished; /* from the first row with more to publish to the last */
} ChunkReport;

typedef struct PlacedRow {
    Extent extent;
    Bounds place;
} PlacedRow;

typedef SEQ(PlacedRow) PlacedRows;

/* A unit that searched where not all was known. */
typedef struct Miss {
    Chunk rows;
    Bounds place, search;
} Miss;

/* A layer, as the leader reads it. */
typedef struct Input {
    bool is_context; /* rules may ask about its shapes */
    Srids srids;     /* these two are found when first needed */
    const char *filter;
    int64 first, count; /* the numbers of the rows that were wanted */
} Input;

/* What has been done. The tallies of tiles add up. */
typedef struct Tally {
    int64 stored[TABLE_COUNT];
    int iterations;
    int passes;          /* that published: the longest chain of rows by which one can affect another */
    double drift;        /* no published shape lies farther than this from its row's box */
    Reach reach[2];      /* in the last pass, and before it */
    Bounds surroundings; /* of the rows that were read only as context */
} Tally;

typedef struct Job {
    Run *run;
    Jsonb *arguments; /* from which a worker opens the same run */
    Spool *spool;
    Chunks chunks; /* of the pass at hand */
    Outbox outbox;
    Sink *writer;
    Arena *arena, *chunk_arena, *unit_arena;

    /* The leader's. */
    Store *store;
    Progress *progress;
    Input *inputs;      /* one for each layer */
    bool partial;       /* other rows than the wanted may serve as context */
    double least_drift; /* to reckon with for those, if the tally may not cover them */
    Chunks wanted;
    Chunks unfinished;        /* what the last publishing pass left to the next */
    Boxes places;             /* of the wanted rows, if partial */
    SEQ(Miss) misses, doubts; /* of the last pass, and of those before it */
    double assumed_drift;     /* the least on which a stored row relies */
    int64 context_rows;       /* the most that a publishing pass derived */
    int64 rows, rows_done, runaways;
    Tally tally;
} Job;

/* The run must have its layers and CRS. Its records go to job_receive(). A worker's has no `progress`. */
Job *job_create(Run *run, Jsonb *arguments, Progress *progress);

static inline Input *job_input(const Job *job, const Layer *layer)
{
    return &job->inputs[layer - job->run->layers.items];
}

static inline double job_drift(const Job *job)
{
    return greater(job->tally.drift, job->least_drift);
}

/* reading.c */

/* Which rows of a layer to read, within the boundaries. All of them, when zeroed. */
typedef struct Selection {
    const char *filter;                           /* SQL, on the alias `t` */
    bool (*accept)(const Bytes *row, void *data); /* asked of each row that meets it */
    void *data;
} Selection;

/* Spools rows that are to be stored, numbering them from `first`. Returns how many. */
int64 job_want(Job *job, const Layer *layer, Selection selection, int64 first);

/* Spools the rows that may publish shapes and lie within `area`. Those of layers that go by row are listed.
 */
Chunks job_read_context(Job *job, const Area *area, PlacedRows *rows);

/* SQL for the rows that the layer's and the generation's boundaries call for. */
const char *job_filter(Job *job, const Layer *layer);

/* SQL for those that may meet `area`, unless it is NULL, and the layer's own boundary. */
const char *job_area_filter(Job *job, const Layer *layer, const Area *area);

Srids job_srids(Job *job, const Layer *layer);

/* A packed row's box in the generation's CRS, and whether it is outside the boundaries. */
Bounds job_locate(const Job *job, const Layer *layer, const Bytes *row, bool *outside);

/* job.c */

/* Where its unit may have put shapes. */
Bounds job_range(const Job *job, const Miss *miss);

void job_derive_chunk(Job *job, const Chunk *chunk);
void job_receive(const Bytes *records, void *job);

/* passes.c: derives and stores the wanted rows, in every pass that the rules need. Finish all DDL first. */
void job_run(Job *job);

/* workers.c: one pass over those chunks. */
void job_pass(Job *job, Chunks chunks);
