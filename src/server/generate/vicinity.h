/*
 * The rows whose shapes can bear on the searches in some boxes. Those that may put a shape in a box are one
 * step away; those that may put one where these search, two; and so on. A pass sees only what earlier ones
 * published, so each pass needs one step fewer than the one before.
 *
 * How far rows search is a guess. Rows that are left out are put in doubt, so a wrong guess costs a miss.
 */
#pragma once

#include "server/generate/job.h"

typedef struct Vicinity {
    Job *job;
    Area trusted;    /* every row that may put a shape there was read */
    Chunks chunks;   /* numbered by their places in `rows` */
    PlacedRows rows; /* those of the chunks whose layers go by row */
    int *steps;      /* for each of those */
    int needed;      /* how many of them are within so many steps */
    int passes;      /* that are expected to publish */
} Vicinity;

/* Reads them. Each is taken to search within `reach` of itself. */
Vicinity vicinity_read(Job *job, Boxes searches, int passes, double reach);

/* Those of its rows to derive in a publishing pass, counted from 0. The others are put in doubt. */
Chunks vicinity_select(const Vicinity *vicinity, Chunks unfinished, int pass);
