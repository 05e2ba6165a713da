/* What the leader and each worker do alike: derive a chunk of spooled rows, and put the results in an outbox.
 */
#pragma once

#include "server/generate/reach.h"
#include "server/pg/spool.h"
#include "server/storage/tuples.h"

/* Rows of one layer that lie near each other. */
typedef struct Chunk {
    Extent extent;
    int layer, count;
    int64 first;    /* the number of its first row */
    Symbols spared; /* what nothing needs of them */
} Chunk;

typedef SEQ(Chunk) Chunks;

static inline int64 chunks_rows(Chunks chunks)
{
    int64 rows = 0;
    each_item (chunk, chunks)
        rows += chunk->count;
    return rows;
}

typedef struct ChunkReport {
    int layer, rows, iterations;
    int64 polygons, vertices;
    double drift;
    Reach reach;
    Habits habits;
    Chunk unfinished; /* from the first row with more to publish to the last */
} ChunkReport;

/* A unit that searched where not all was known. */
typedef struct Miss {
    Chunk rows;
    Bounds place, search;
    int symbol;
} Miss;

typedef struct Deriver {
    Run *run;
    Spool *spool;
    Outbox outbox; /* set its `deliver` before deriving */
    Sink *writer;
    Arena *chunk_arena, *unit_arena;
} Deriver;

/* The run must have its layers and CRS. */
Deriver *deriver_create(Run *run, Spool *spool);
void derive_chunk(Deriver *deriver, const Chunk *chunk);

/* Derives its first unit on what is published so far, waiting for nothing. The rule that then never ends, if
 * any. */
const Definition *deriver_run_ahead(Deriver *deriver, const Chunk *chunk);
