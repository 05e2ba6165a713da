/*
 * How pg3d_generate_tiles parts its work; sql/generate/partitions.sql has the loop and the locks. A tile is
 * the rows of one layer whose boxes have their least corner in one cell of a grid. The grid is in the
 * source's own CRS, so that choosing a tile's rows is plain SQL that an index or a foreign server can answer.
 *
 * Planning copies what the rules read of the sources into `_tile_rows`. So tiles see one state of them
 * however long they take, and find their rows by an index even if the source is a view or has none.
 */
#pragma once

#include "server/generate/job.h"

/* Makes a job keep to the share that its arguments name. Returns the share's first feature id. */
int64 share_begin(Job *job);

/* SQL for a layer's rows in that share. */
const char *share_filter(Job *job, const Layer *layer);

bool tile_rows_are_copied(const Job *job);
void tile_rows_copy(Job *job, const char *generation, const Layer *layer);
/* From now on the job reads the copy. Take fingerprints first. */
void tile_rows_use(Job *job, const char *generation);

typedef struct TileCount {
    int64 tiles, rows;
} TileCount;

/* Records a layer's tiles, whose features are numbered from `first`. */
TileCount tiles_plan(Job *job, const char *generation, const Layer *layer, int64 first);
/* SQL for the rows of a tile, which is a row of `_tiles`. */
const char *tile_filter(const Layer *layer, Jsonb *tile);

const Layer *layer_named(const Run *run, const char *name);

/* Adds its rows to those that the job wants. Returns whether they are not as many as were planned. */
bool tile_want(Job *job, Jsonb *tile);
