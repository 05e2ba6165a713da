/* The leader's reading of source rows into a spool, in chunks. */
#pragma once

#include "server/generate/deriver.h"
#include "server/pg/progress.h"
#include "server/source/coverage.h"

typedef struct PlacedRow {
    Extent extent;
    Bounds place;
    const char *key; /* or NULL */
} PlacedRow;

typedef SEQ(PlacedRow) PlacedRows;

/* A layer, as the leader reads it. */
typedef struct Input {
    bool is_context; /* rules may ask about its shapes */
    Srids srids;     /* these two are found when first needed */
    const char *filter;
    int64 first, count; /* the numbers of the rows that were wanted */
    PlacedRows places;  /* those that still are, if other rows may serve as context */
} Input;

typedef struct Inputs {
    Run *run;
    Progress *progress;
    Spool *spool;
    Arena *scratch;
    Input *layers; /* one for each of the run's */
    bool partial;  /* other rows than the wanted may serve as context */
    Chunks wanted;
} Inputs;

Inputs *inputs_create(Run *run, Progress *progress);

static inline Input *input_of(const Inputs *inputs, const Layer *layer)
{
    return &inputs->layers[layer - inputs->run->layers.items];
}

/* Which rows of a layer to read, within the boundaries. All of them, when zeroed. */
typedef struct Selection {
    const char *filter;                           /* SQL, on the alias `t` */
    bool (*accept)(const Bytes *row, void *data); /* asked of each row that meets it */
    void *data;
} Selection;

/* Spools rows that are to be stored, numbering them from `first`. Returns how many. */
int64 inputs_want(Inputs *inputs, const Layer *layer, Selection selection, int64 first);

/* Spools rows as context, and appends their chunks. Those of a layer that goes by row are listed too, and
 * numbered so. */
void inputs_read_context(Inputs *inputs, const Layer *layer, Selection selection, Chunks *chunks,
                         PlacedRows *rows);

/* SQL for the rows that the layer's and the generation's boundaries call for. */
const char *inputs_filter(Inputs *inputs, const Layer *layer);

/* SQL for those that may meet `area` and the layer's own boundary. */
const char *inputs_area_filter(Inputs *inputs, const Layer *layer, const Area *area);

Srids inputs_srids(Inputs *inputs, const Layer *layer);

/* A packed row's box in the generation's CRS, and whether it is outside the boundaries. */
Bounds inputs_locate(const Inputs *inputs, const Layer *layer, const Bytes *row, bool *outside);
